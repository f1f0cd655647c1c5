/* expect-failed: each key under `expect` is one check on the result. */
#include "analyzer/elements/sample.h"
#include "analyzer/index/compare.h"
#include "analyzer/index/route.h"
#include "analyzer/rules/evidence.h"
#include "analyzer/sym/print.h"

/* NULL after an error. */
static const Sym *expected_sizes(RuleRun *run) {
    const Expressions *shape = &run->spec->expect.shape;
    Sym *sizes = ARENA_ARRAY(run->arena, Sym, shape->count);
    for (size_t i = 0; i < shape->count; i++) {
        sizes[i] = trace_integer(run->trace, shape->items[i], run->path, run->error);
        if (!sizes[i]) {
            return NULL;
        }
    }
    return sizes;
}

static Sym shape_fails(RuleRun *run, const Step *result) {
    const ExpectSpec *expect = &run->spec->expect;
    if (!expect->has_shape) {
        return run_never(run);
    }
    const Sym *sizes = expected_sizes(run);
    if (!sizes) {
        return NULL;
    }
    const Shape *shape = &result->tensor.shape;
    Sym fails = sym_bool(path_pool(run->path), (size_t)shape->rank != expect->shape.count);
    for (int axis = 0; axis < shape->rank && !sym_is_true(fails); axis++) {
        Sym is_given = sym_ne_int(sizes[axis], -1);
        fails = sym_or(fails, sym_and(is_given, sym_ne(shape->sizes[axis], sizes[axis])));
    }
    return fails;
}

static const char *describe_shape(RuleRun *run, const Step *result) {
    int rank = (int)run->spec->expect.shape.count;
    return str_format(run->arena, "the result's shape is %s, but should be %s",
                      shape_text(run->arena, &result->tensor.shape),
                      sym_list_text(run->arena, expected_sizes(run), rank));
}

static Sym contiguity_fails(RuleRun *run, const Step *result) {
    const ExpectSpec *expect = &run->spec->expect;
    if (!expect->has_contiguous) {
        return run_never(run);
    }
    Sym contiguous = tensor_is_contiguous(&result->tensor);
    return expect->contiguous ? sym_not(contiguous) : contiguous;
}

static const char *describe_contiguity(RuleRun *run, const Step *result) {
    const Tensor *tensor = &result->tensor;
    if (!run->spec->expect.contiguous) {
        return "the result is contiguous, but should not be";
    }
    return str_format(run->arena, "the result should be contiguous, but %s has strides %s",
                      shape_text(run->arena, &tensor->shape),
                      sym_list_text(run->arena, tensor->strides, tensor->shape.rank));
}

/* Those of the chain, and those that make its other operands from data. */
static Wide copies_made(Arena *arena, const Step *result) {
    Steps behind = steps_behind(arena, result);
    const Step *on_chain = result;
    Wide copies = 0;
    for (size_t i = behind.count; i-- > 0;) {
        const Step *step = behind.items[i];
        if (step == on_chain) {
            on_chain = step->previous;
        } else if (!step->has_data || step->is_implicit) {
            continue;
        }
        copies += step->effect == EFFECT_COPY;
    }
    return copies;
}

static Sym copies_fail(RuleRun *run, const Step *result) {
    if (!run->spec->expect.copies) {
        return run_never(run);
    }
    Sym allowed = trace_integer(run->trace, run->spec->expect.copies, run->path, run->error);
    return allowed ? sym_lt_int(allowed, copies_made(run->arena, result)) : NULL;
}

static const char *describe_copies(RuleRun *run, const Step *result) {
    Wide copies = copies_made(run->arena, result);
    Sym allowed = trace_integer(run->trace, run->spec->expect.copies, run->path, run->error);
    return str_format(run->arena, "%s %s, but at most %s should", str_from_wide(run->arena, copies),
                      copies == 1 ? "step allocates" : "steps allocate", sym_text(allowed));
}

static const Trace *other_chain(RuleRun *run) {
    return trace_run_beside(run->trace, &run->spec->expect.same_as, run->path, run->error);
}

static const Step *last_step(const Trace *trace) {
    return trace->steps.items[trace->steps.count - 1];
}

static bool shapes_agree(RuleRun *run, const Step *a, const Step *b) {
    SymPool *pool = path_pool(run->path);
    return path_decide(run->path, shapes_equal(pool, &a->tensor.shape, &b->tensor.shape));
}

static Example examine_sameness(RuleRun *run, const Step *result) {
    const Trace *other = other_chain(run);
    return other && !other->raised
               ? example_differs(run->arena, run->path, result, last_step(other))
               : (Example){.answer = ANSWER_UNKNOWN};
}

/* Index maps decide most chains, and soonest. NULL for any other program. */
static Sym maps_differ(RuleRun *run, const Step *result, const Step *wanted) {
    bool are_chains = route_is_whole(route_to(run->arena, result)) &&
                      route_is_whole(route_to(run->arena, wanted));
    return are_chains ? results_differ(run->arena, run->path, result, wanted) : NULL;
}

static Sym sameness_fails(RuleRun *run, const Step *result) {
    if (!run->spec->expect.has_same_as) {
        return run_never(run);
    }
    const Trace *other = other_chain(run);
    if (!other) {
        return NULL;
    }
    if (other->raised || !shapes_agree(run, result, last_step(other))) {
        return sym_not(run_never(run));
    }
    Sym differ = maps_differ(run, result, last_step(other));
    if (differ) {
        return differ;
    }
    return run->is_fixed
               ? evidence_condition(run, evidence_of(run, RULE_EXPECT_FAILED, examine_sameness))
               : claim_condition(run,
                                 claim_differs(run->arena, run->path, result, last_step(other)));
}

/* NULL if no element can be named. */
static const char *element_difference(RuleRun *run) {
    const Evidence *evidence = evidence_of(run, RULE_EXPECT_FAILED, examine_sameness);
    RuleRun shown = evidence->run;
    const int64_t *index = evidence->example.first;
    const Step *result = trace_result(shown.trace);
    if (!evidence->example.has_element) {
        return NULL;
    }
    const char *own = sample_text(run->arena, sample_of(run->arena, run->path, result, index));
    const char *wanted = sample_text(
        run->arena, sample_of(run->arena, run->path, last_step(other_chain(&shown)), index));
    const char *element = coordinates_text(run->arena, index, result->tensor.shape.rank);
    return own && wanted
               ? str_format(run->arena, "result%s is %s, but should be %s", element, own, wanted)
               : str_format(run->arena, "result%s is not %s", element,
                            wanted ? wanted : "as it should be");
}

static const char *describe_sameness(RuleRun *run, const Step *result) {
    const Trace *other = other_chain(run);
    if (other->raised) {
        return str_format(run->arena, "the chain under `same_as` raises: %s",
                          other->raised->remark.message);
    }
    const Step *wanted = last_step(other);
    const char *owner = wanted->id > 0 ? "the chain under `same_as`" : "the input";
    if (!shapes_agree(run, result, wanted)) {
        return str_format(run->arena, "the result's shape is %s, but that of %s is %s",
                          shape_text(run->arena, &result->tensor.shape), owner,
                          shape_text(run->arena, &wanted->tensor.shape));
    }
    const char *difference = maps_differ(run, result, wanted)
                                 ? results_difference(run->arena, run->path, result, wanted)
                                 : element_difference(run);
    return difference ? difference : str_format(run->arena, "the result differs from %s", owner);
}

static const struct {
    const char *label;
    Sym (*fails)(RuleRun *run, const Step *result); /* NULL if that cannot be told */
    const char *(*describe)(RuleRun *run, const Step *result);
} CHECKS[] = {
    {"the shape is not as expected", shape_fails, describe_shape},
    {"the strides are not as expected", contiguity_fails, describe_contiguity},
    {"the chain copies more than expected", copies_fail, describe_copies},
    {"the elements are not as expected", sameness_fails, describe_sameness},
};

static Sym expect_fails(RuleRun *run, const Step *result) {
    Sym fails = run_never(run);
    bool is_known = true;
    for (size_t i = 0; i < COUNT_OF(CHECKS) && !run->error->message; i++) {
        Sym condition = CHECKS[i].fails(run, result);
        is_known = is_known && condition;
        fails = condition ? sym_or(fails, condition) : fails;
    }
    /* Where one check is sure to fail, it does not matter that another cannot be told. */
    return is_known || (!sym_has_index(fails) && path_decide(run->path, fails)) ? fails : NULL;
}

static bool expects_something(const Spec *spec, const Step *result) {
    (void)result;
    const ExpectSpec *expect = &spec->expect;
    return expect->has_shape || expect->has_contiguous || expect->copies || expect->has_same_as;
}

static Remark describe_failures(RuleRun *run, const Step *result) {
    Text message = {.arena = run->arena};
    const char *label = NULL;
    for (size_t i = 0; i < COUNT_OF(CHECKS); i++) {
        Sym fails = CHECKS[i].fails(run, result);
        if (fails && path_find(run->path, fails, NULL) == ANSWER_YES) {
            text_add(&message, label ? "; " : "");
            text_add(&message, CHECKS[i].describe(run, result));
            label = label ? label : CHECKS[i].label;
        }
    }
    return (Remark){label ? text_string(&message) : "the result is not as expected", label, NULL};
}

const Rule EXPECT_FAILED_RULE = {
    .name = "expect-failed",
    .severity = SEVERITY_ERROR,
    .last_only = true,
    .holds = expect_fails,
    .may_hold = expects_something,
    .describe = describe_failures,
    .summary = "Something under `expect` does not hold.",
    .details =
        "`expect` states what the result must be: its `shape`, whether it is `contiguous`, "
        "how many `copies` may lead to it, and that it equals the input (`round_trip`) or "
        "another chain (`same_as`) element for element. Equality is decided in exact "
        "arithmetic, for every input and every allowed size, and a failure names one element "
        "that differs. `opaque` of the same shape counts as the identity. A weighted mean of "
        "copies of one element is that element, and a NaN equals nothing. Where rounding decides "
        "the matter, the finding is `unknown`.",
    .example = "input:\n"
               "  shape: [1, 14, 21]\n"
               "steps:\n"
               "  - view(1, 2, 7, 3, 7).transpose(2, 3).reshape(-1, 7, 7)\n"
               "  - view(1, 3, 2, 7, 7).transpose(2, 3).reshape(1, 14, 21)\n"
               "expect:\n"
               "  round_trip: true\n",
    .remedy = "Follow the element that the message names through `mullion report`. The usual "
              "causes are a missing `permute`, and two sizes swapped in a `view`, which passes "
              "every test on square inputs.",
};
