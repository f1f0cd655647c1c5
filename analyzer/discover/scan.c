/*
 * A function is tried in these ways, until one runs its window code: with its inverse; on its own,
 * with its attributes as parameters and then with its `__init__`; from a caller; and as fragments.
 */
#include "analyzer/discover/scan.h"

#include "analyzer/base/suggest.h"

enum {
    MOST_SHAPES = 3,
    MOST_CALLERS = 3,
    MOST_FRAGMENTS = 4,
    LONGEST_CALLER = 6000, /* in bytes */
    MOST_FUNCTION_BYTES = 256 << 20
};

typedef struct {
    Arena *arena;
    const Outline *outline;
    const ScanOptions *options;
    const Callable *callable;
    VEC(Review) reviews; /* those that ran or have findings */
    Review failed;       /* of the function on its own */
    ScanResult result;
} Check;

static Request request_for(const Check *check, const Callable *callable) {
    return (Request){{check->outline, callable, .is_tiler = check->callable->is_tiler},
                     check->callable->sites,
                     .shape = 0};
}

static bool can_construct(const Check *check, const Callable *callable) {
    return callable->owner && !is_decorated(callable->function, "staticmethod") &&
           outline_method(check->outline, check->arena, callable->owner, "__init__");
}

/* Where `__init__` can run, what it sets is no guess, so it may clear a finding. */
static Review review_either_way(const Check *check, Request request) {
    Review plain = review(check->arena, check->options, request);
    if ((plain.ran && plain.findings.count == 0) ||
        !can_construct(check, request.subject.callable)) {
        return plain;
    }
    request.subject.constructs = true;
    Review constructed = review(check->arena, check->options, request);
    bool clears_it = constructed.findings.count == 0 &&
                     !constructed.inference.sketch.has_fitted_sides &&
                     (!request.subject.inverse || constructed.round_trip == ROUND_TRIP_HOLDS);
    return constructed.ran && (!plain.ran || clears_it) ? constructed : plain;
}

static bool keep(Check *check, Review review) {
    if (review.ran || review.findings.count > 0) {
        VEC_PUSH(check->arena, check->reviews, review);
    }
    if (review.ran && !check->result.checked) {
        check->result.checked = true;
        check->result.accepts = review.accepts;
    }
    return review.ran || review.findings.count > 0;
}

/* Once for each rank that the code states, since each may have a branch of its own. */
static bool review_each_shape(Check *check, Request request) {
    Review first = review_either_way(check, request);
    bool has_more = keep(check, first) && first.has_other_shapes;
    check->failed = request.subject.inverse ? check->failed : first;
    request.keeps_shape = true;
    for (request.shape = 1; has_more && request.shape < MOST_SHAPES; request.shape++) {
        Review next = review_either_way(check, request);
        has_more = next.has_other_shapes;
        if (next.ran) {
            keep(check, next);
        }
    }
    return first.ran || first.findings.count > 0;
}

/* Whether that settles it. */
static bool review_with_partner(Check *check) {
    const Callable *callable = check->callable;
    if (!callable->undoes) {
        return false;
    }
    Request request = request_for(check, callable->undoes);
    request.subject.inverse = callable;
    if (!review_each_shape(check, request)) {
        return false;
    }
    const Review *first = &check->reviews.items[0];
    if (first->round_trip == ROUND_TRIP_HOLDS && first->findings.count == 0) {
        check->result.inverse = callable->undoes;
    }
    return check->result.inverse || first->findings.count + first->waived.count > 0;
}

static bool is_short(const Callable *callable) {
    return callable->function->span.end - callable->function->span.start <= LONGEST_CALLER;
}

/* Each caller of a tiler may give it other starts. */
static bool review_from_callers(Check *check) {
    const Callable *callable = check->callable;
    bool ran = false;
    for (size_t i = 0; i < callable->callers.count && i < MOST_CALLERS; i++) {
        const Callable *caller = callable->callers.items[i];
        if (!is_short(caller) || (ran && !callable->is_tiler)) {
            continue;
        }
        Review from = review_either_way(check, request_for(check, caller));
        if (from.ran) {
            check->result.from = check->result.checked ? check->result.from : caller;
            ran = keep(check, from);
        }
    }
    return ran;
}

static size_t line_of(Span span, size_t offset) {
    return source_position(span.source, offset).line;
}

static void review_fragments(Check *check) {
    const PyNodes sites = check->callable->sites;
    size_t covered = 0;
    for (size_t i = 0, tried = 0;
         !check->callable->is_tiler && i < sites.count && tried < MOST_FRAGMENTS; i++) {
        Request request = request_for(check, check->callable);
        Fragment fragment =
            fragment_around(check->arena, check->outline, check->callable, sites.items[i]);
        if (!fragment.tensor || sites.items[i]->span.end <= covered) {
            continue;
        }
        tried++;
        request.subject.fragment = fragment;
        request.wanted = (PyNodes){.items = sites.items + i, .count = 1};
        Review part = review(check->arena, check->options, request);
        if (keep(check, part) && part.ran) {
            Span first = fragment.statements.items[0]->span;
            size_t line = line_of(first, first.start);
            covered = fragment.statements.items[fragment.statements.count - 1]->span.end;
            if (!check->result.first_line || line < check->result.first_line) {
                check->result.first_line = line;
            }
            check->result.last_line = line_of(first, covered);
        }
    }
}

static bool has_rule(const Review *review, RuleId rule) {
    for (size_t i = 0; i < review->findings.count; i++) {
        if (review->findings.items[i].rule == rule) {
            return true;
        }
    }
    return false;
}

/* A finding that needs certain sizes is dropped if a caller makes sure that they never come. */
static void consult_callers(Check *check, Review *own) {
    const Callable *callable = own->inference.sketch.survey->subject.callable;
    if (!own->has_free_sizes || own->findings.count == 0 || has_rule(own, RULE_EXPECT_FAILED)) {
        return;
    }
    for (size_t i = 0; i < callable->callers.count && i < MOST_CALLERS; i++) {
        const Callable *caller = callable->callers.items[i];
        Review from = is_short(caller) ? review_either_way(check, request_for(check, caller))
                                       : (Review){.ran = false};
        if (from.ran && from.has_free_sizes && !from.may_lose_data &&
            is_stitched(&from.inference.outcome) && !has_rule(&from, own->findings.items[0].rule)) {
            own->findings.count = 0;
            return;
        }
    }
}

static const char *reason_of(Arena *arena, const ProbeOutcome *outcome, const Source *file) {
    if (!outcome->span.source) {
        return outcome->message;
    }
    bool is_here = outcome->span.source == file;
    return str_format(arena, "%s%s%zu: %s%s", is_here ? "" : outcome->span.source->path,
                      is_here ? "line " : ":", line_of(outcome->span, outcome->span.start),
                      outcome->raised ? "it raises for all inferred inputs: " : "",
                      outcome->message);
}

static void check_function(Check *check) {
    const Callable *callable = check->callable;
    check->result = (ScanResult){.callable = callable};
    bool ran = review_with_partner(check) || review_each_shape(check, request_for(check, callable));
    if (!ran ||
        (callable->is_tiler && guesses_tile_places(&check->reviews.items[0].inference.sketch))) {
        ran = review_from_callers(check) || ran;
    }
    if (!ran) {
        review_fragments(check);
    }
    for (size_t i = 0; i < check->reviews.count; i++) {
        consult_callers(check, &check->reviews.items[i]);
    }
    if (!check->result.checked) {
        const Review *failed = check->reviews.count ? &check->reviews.items[0] : &check->failed;
        check->result.reason =
            reason_of(check->arena, &failed->inference.outcome, check->outline->module->source);
    }
}

typedef struct {
    Check check;
    ScanVisitor visitor;
} Visit;

/* A function that calls both of a pair may put the windows back in another place. */
static PyNodes sites_of_called_pair(const Outline *outline, Arena *arena, const Callable *caller) {
    PyNodes calls =
        is_short(caller) ? nodes_of_kind(arena, caller->function, PY_CALL) : (PyNodes){0};
    for (size_t i = 0; i < calls.count; i++) {
        const Callable *callee = outline_callee(outline, arena, caller->owner, calls.items[i]);
        for (size_t k = 0; callee && callee->undoes && k < i; k++) {
            if (outline_callee(outline, arena, caller->owner, calls.items[k]) == callee->undoes) {
                return callee->sites;
            }
        }
    }
    return (PyNodes){0};
}

static void visit_function(void *context, Arena *arena) {
    Visit *visit = context;
    Check check = visit->check;
    Callable caller = *check.callable;
    check.arena = arena;
    if (caller.sites.count == 0) {
        caller.sites = sites_of_called_pair(check.outline, arena, &caller);
        if (caller.sites.count == 0 || !visit->visitor.wants(visit->visitor.context, &caller)) {
            return;
        }
        check.callable = &caller;
        check.result.callable = &caller;
        review_each_shape(&check, request_for(&check, &caller));
    } else if (visit->visitor.wants(visit->visitor.context, check.callable)) {
        check_function(&check);
    }
    for (size_t i = 0; i < check.reviews.count; i++) {
        const Review *review = &check.reviews.items[i];
        if (review->judgement.analysis) {
            visit->visitor.findings(visit->visitor.context, check.callable, review);
        }
    }
    if (check.result.checked || check.result.reason) {
        visit->visitor.result(visit->visitor.context, &check.result);
    }
}

void scan_module(Arena *arena, const Module *module, const ScanOptions *options,
                 ScanVisitor visitor) {
    const Outline *outline = module_outline(arena, module);
    bool has_pairs = false;
    for (size_t i = 0; i < outline->callables.count; i++) {
        has_pairs = has_pairs || outline->callables.items[i]->undoes;
    }
    for (size_t i = 0; i < outline->callables.count; i++) {
        const Callable *callable = outline->callables.items[i];
        Visit visit = {{.outline = outline, .options = options, .callable = callable}, visitor};
        if ((callable->sites.count > 0 || has_pairs) &&
            !arena_run_within(arena, MOST_FUNCTION_BYTES, visit_function, &visit)) {
            visitor.result(visitor.context,
                           &(ScanResult){callable, .reason = "it takes too much memory to follow"});
        }
    }
}

StartingSpec scan_spec_for(Arena *arena, const Outline *outline, const Callable *callable,
                           const ScanOptions *options, const char *path) {
    Check check = {arena, outline, options, callable, .reviews = {0}};
    check_function(&check);
    const Review *chosen = check.reviews.count ? &check.reviews.items[0] : &check.failed;
    for (size_t i = check.reviews.count; i-- > 0;) {
        chosen = check.reviews.items[i].findings.count ? &check.reviews.items[i] : chosen;
    }
    Sketch sketch = chosen->inference.sketch;
    if (!sketch.survey->tensor) {
        return (StartingSpec){NULL, NULL};
    }
    if (chosen->raises_somewhere && chosen->accepts) {
        sketch.assume = chosen->accepts;
    }
    for (size_t i = 0; chosen->raises_somewhere && !chosen->accepts &&
                       chosen->findings.count == 0 && i < MAX_SIZES;
         i++) {
        sketch.sizes[i].high = 0;
    }
    const ProbeOutcome *outcome = &chosen->inference.outcome;
    return (StartingSpec){
        str_format(arena,
                   "# A starting point for %s. Each TODO marks a guess:\n"
                   "# put in your own sizes, as a number or as a range to check at every size.\n%s",
                   callable->name, sketch_text(arena, &sketch, path).text),
        outcome->ran || outcome->raised ? NULL : check.result.reason};
}

const Callable *callable_named(Arena *arena, const Outline *outline, const char *name,
                               Error *error) {
    const Entry *exact = outline_find(outline, name);
    const Callable *method = NULL;
    const Callable *member = NULL; /* of the class, if `name` is one */
    size_t methods = 0;
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < outline->callables.count; i++) {
        const Callable *callable = outline->callables.items[i];
        if (str_equal(callable->function->text, name)) {
            method = callable;
            methods++;
        }
        if (callable->owner && str_equal(callable->owner->text, name) &&
            (!member || member->sites.count == 0)) {
            member = callable;
        }
        suggestion_offer(&suggestion, callable->name);
    }
    if ((exact && exact->callable) || methods == 1) {
        return exact && exact->callable ? exact->callable : method;
    }
    Span file = {outline->module->source, 0, 0};
    if (member) {
        error_set(error, arena, file, "`%s` is a class", name);
        error->help = str_format(arena, "name a method, as in `%s`", member->name);
        return NULL;
    }
    error_set(error, arena, file,
              methods ? "several classes have a method `%s`" : "there is no function `%s`", name);
    error->help = method ? str_format(arena, "name the class too, as in `%s`", method->name)
                         : suggestion_help(arena, &suggestion);
    return NULL;
}
