#include "analyzer/interpreter/eval.h"

#include <string.h>

#include "analyzer/sym/print.h"

/* Work is counted in nodes evaluated, items copied and terms of formulas handled. Code runs once
 * for each part of the sizes, so long runs also draw on an allowance that they share. */
enum {
    MAX_RUN_WORK = 1000000,
    FREE_RUN_WORK = 20000,
    MAX_LONG_WORK = 10000000,
    TERMS_PER_WORK = 16,
    LONGEST_CONDITION = 120
};

/* What a run counts for in the prover's steps. An operation is charged for the memory it keeps. */
enum {
    WORK_PER_STEP = 32,
    CELLS_PER_STEP = 256,
    STEPS_PER_OPERATION = 10
};

/* A model's runs are long and few. The first ones are paid for, so its depth costs it no parts. */
enum {
    PAID_MODEL_RUNS = 64,
    PAID_STEPS_PER_OPERATION = 40
};

const char LOOP_LEFT_OUT[] = "this loop has no summary, and too many turns to follow one by one";

void hold_value(Eval *eval, Value value) {
    if (value.type >= TYPE_TUPLE) {
        VEC_PUSH(eval->arena, eval->held, (Held){.value = value});
    }
}

void hold_frame(Eval *eval, Env *frame) {
    VEC_PUSH(eval->arena, eval->held, (Held){.frame = frame});
}

Eval eval_start(const Program *program, Path *path, const int64_t *sizes) {
    size_t param_count = program->spec->params.count;
    Eval eval = {
        .arena = program->arena,
        .program = program,
        .pool = program->pool,
        .path = path,
        .graph = graph_new(program->arena),
        .sizes = sizes,
        .strategy = {.loops = LOOPS_UNROLLED},
        .place = {.at = program->spec->span, .visible_params = param_count},
        .overflows = sym_pool_overflows(program->pool),
        .pool_work = sym_pool_work(program->pool),
        .params = ARENA_ARRAY(program->arena, Value, param_count),
        .params_known = ARENA_ARRAY(program->arena, bool, param_count),
    };
    eval.place.env = ARENA_NEW(eval.arena, Env);
    eval.always_live = sym_int(eval.pool, 0);
    hold_frame(&eval, eval.place.env);
    eval.self = value_object(eval.arena, (Object){.attributes = ARENA_NEW(eval.arena, Bindings)});
    return eval;
}

bool eval_guard(Eval *eval, void (*work)(Eval *eval, void *context), void *context) {
    const Place outer = eval->place;
    const size_t held = eval->held.count;
    jmp_buf escape;
    eval->place.escape = &escape;
    if (setjmp(escape)) {
        eval->place = outer;
        eval->held.count = held;
        return false;
    }
    work(eval, context);
    eval->place = outer;
    return true;
}

void eval_finish(const Eval *eval) {
    if (eval->sizes || eval->program->sizes.count == 0) {
        return;
    }
    int64_t each = STEPS_PER_OPERATION;
    if (eval->is_model && eval->program->modules->model_runs++ < PAID_MODEL_RUNS) {
        each -= PAID_STEPS_PER_OPERATION;
    }
    prover_spend(path_prover(eval->path), eval->work / WORK_PER_STEP +
                                              eval->graph->listing_work / CELLS_PER_STEP +
                                              (int64_t)eval->operations * each);
}

bool eval_report(const Eval *eval, Error *error) {
    const Raise *raised = eval->raised;
    if (!error->message) {
        *error = raised ? (Error){raised->site.span, raised->remark.message, NULL} : eval->error;
    }
    return false;
}

bool eval_attempt(Eval *eval, void (*work)(Eval *eval, void *context), void *context) {
    bool finished = eval_guard(eval, work, context);
    eval->raised = NULL;
    eval->error = (Error){0};
    return finished;
}

static void add_targets(Text *text, const Env *env, const PyNode *target) {
    const Value *value =
        target->kind == PY_NAME ? bindings_find(&env->variables, target->text) : NULL;
    if (value && value->type == TYPE_INT && sym_is_constant(value->sym)) {
        text_add_format(text, "%s%s = %s", text->length ? ", " : "", target->text,
                        sym_text(value->sym));
    }
    for (size_t i = 0; target->kind == PY_TUPLE && i < target->items.count; i++) {
        add_targets(text, env, target->items.items[i]);
    }
}

static void add_turn(Text *text, const RunningLoop *loop) {
    if (loop) {
        add_turn(text, loop->outer);
        add_targets(text, loop->env, loop->target);
    }
}

const char *eval_turn_text(const Eval *eval) {
    Text text = {.arena = eval->arena};
    add_turn(&text, eval->place.running);
    return text.length ? text_string(&text) : NULL;
}

void eval_stop(Eval *eval, const Raise *raised) {
    eval->raised = raised;
    longjmp(*eval->place.escape, 1);
}

/* Code that is refused at only some sizes can be ruled out with `assume`. */
static Error with_branches(const Eval *eval, Error error) {
    const char *where = eval->place.branches ? sym_text(eval->place.branches) : "";
    if (where[0] && strlen(where) <= LONGEST_CONDITION) {
        error.message =
            str_format(eval->arena, "%s, in a branch taken where %s", error.message, where);
        error.help = str_format(eval->arena, "rule those sizes out with `assume`%s%s",
                                error.help ? ", or " : "", error.help ? error.help : "");
    }
    return error;
}

void eval_refuse(Eval *eval, const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    eval->error = with_branches(
        eval, (Error){eval->place.at, str_vformat(eval->arena, format, arguments), help});
    va_end(arguments);
    eval_stop(eval, NULL);
}

static const Raise *raise_here(Eval *eval, const char *message) {
    Raise *raised = ARENA_NEW(eval->arena, Raise);
    *raised = (Raise){.kind = RAISE_INVALID_STEP,
                      .op = PYTHON_RAISE,
                      .site = eval_site(eval),
                      .previous = eval->latest,
                      .turn = eval_turn_text(eval),
                      .remark = {.message = message}};
    return raised;
}

void eval_raise(Eval *eval, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Raise *raised = raise_here(eval, str_vformat(eval->arena, format, arguments));
    va_end(arguments);
    eval_stop(eval, raised);
}

void eval_raise_as(Eval *eval, const char *type, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Raise *raised = raise_here(eval, str_vformat(eval->arena, format, arguments));
    va_end(arguments);
    VEC_PUSH(eval->arena, eval->exceptions, {raised, type, value_none()});
    eval_stop(eval, raised);
}

void eval_mismatch(Eval *eval, Value value, const char *expected) {
    eval_known(eval, value);
    if (value.type == TYPE_SYMBOL) {
        eval_refuse(eval, "list the file that defines it under `python:`",
                    "expected %s, and Mullion does not know the value of `%s`", expected,
                    value.text);
    }
    bool divided = value.type == TYPE_FLOAT;
    eval_refuse(eval,
                divided
                    ? "`/` gives a float: use `//` or `ceil_div(a, b)`, and write 512, not 512.0"
                    : NULL,
                "expected %s, not %s", expected, value_kind(value));
}

void eval_unsupported(Eval *eval, const char *what) {
    eval_refuse(eval, "write it another way, or list the function that holds it under `opaque:`",
                "Mullion does not follow %s", what);
}

void eval_too_large(Eval *eval) {
    bool has_free_sizes = !eval->sizes && eval->program->sizes.count > 0;
    eval_refuse(eval,
                has_free_sizes
                    ? "if it is a long formula in the free parameters, fix some with --set"
                    : NULL,
                "this number is too large to work with");
}

void eval_locate(Eval *eval, Span span) {
    if (!eval->place.env->in_library) {
        eval->place.at = span;
    }
}

Site eval_site(const Eval *eval) {
    return (Site){eval->place.at, eval->place.caller};
}

void eval_spend(Eval *eval, size_t work) {
    Modules *modules = eval->program->modules;
    int64_t arithmetic = (sym_pool_work(eval->pool) - eval->pool_work) / TERMS_PER_WORK;
    eval->pool_work += arithmetic * TERMS_PER_WORK;
    work += (size_t)arithmetic;
    eval->work += (int64_t)work;
    if (eval->place.work_allowed && eval->work > eval->place.work_allowed) {
        eval_refuse(eval, NULL, TOO_LONG_ON_IMPORT);
    }
    if (eval->work > FREE_RUN_WORK) {
        /* A model's runs are bounded by the prover's limit alone. */
        modules->long_work += eval->is_model ? 0 : (int64_t)work;
        int64_t most = (int64_t)MAX_RUN_WORK * (eval->is_model ? MODEL_ALLOWANCE : 1);
        if (eval->work > most || modules->long_work > MAX_LONG_WORK) {
            eval_refuse(eval, "shorten its loops, or narrow the sizes that it branches on",
                        "the Python code runs for too long to be followed");
        }
    }
}

void eval_descend(Eval *eval) {
    eval_spend(eval, 1);
    if (++eval->place.depth > MAX_EVAL_DEPTH) {
        eval_refuse(eval, "break it up into several statements",
                    "the code is nested more than %d deep", MAX_EVAL_DEPTH);
    }
}

void eval_speculate(Eval *eval) {
    eval->place.speculating = ++eval->speculations;
}

void eval_commit(Eval *eval) {
    if (eval->place.speculating) {
        eval_stop(eval, NULL);
    }
}

bool eval_has_free_sizes(const Eval *eval) {
    for (size_t i = 0; !eval->sizes && i < eval->program->sizes.count; i++) {
        if (!eval->program->sizes.items[i].is_set) {
            return true;
        }
    }
    return false;
}

bool eval_decide(Eval *eval, Sym condition) {
    if (sym_is_true(condition) || sym_is_false(condition)) {
        return sym_is_true(condition);
    }
    eval_commit(eval);
    eval_spend(eval, PROOF_WORK);
    if (sym_has_index(condition) && !eval->loop) {
        eval_unsupported(eval, "a value that has outlived its turn of a loop");
    }
    return path_decide(eval->path, condition);
}

/* H * H spans many numbers, and has only as many values as H. */
static bool split_by_sizes(Eval *eval, Sym integer, int64_t *value) {
    for (size_t i = 0; i < eval->program->sizes.count; i++) {
        Sym size = eval->program->sizes.items[i].symbol;
        if (!sym_is_constant(size) && sym_mentions(integer, sym_term(size, 0).factors[0]) &&
            path_constant(eval->path, size, value) && path_constant(eval->path, integer, value)) {
            return true;
        }
    }
    return false;
}

Wide eval_constant(Eval *eval, Sym integer, const char *what) {
    if (sym_is_constant(integer)) {
        return sym_value(integer);
    }
    eval_commit(eval);
    int64_t value = 0;
    if (!path_constant(eval->path, integer, &value) && !split_by_sizes(eval, integer, &value)) {
        eval_refuse(eval, "narrow the sizes that it depends on, or fix them with --set",
                    "%s takes too many values to follow each one", what);
    }
    return value;
}

Value eval_known(Eval *eval, Value value) {
    if (value.type == TYPE_UNKNOWN) {
        eval->place.at = value.unknown->cause.source ? value.unknown->cause : eval->place.at;
        eval_refuse(eval, value.unknown->help, "%s", value.unknown->message);
    }
    return value;
}

Value eval_int(const Eval *eval, Wide integer) {
    return value_int(sym_int(eval->pool, integer));
}

Value eval_bool(const Eval *eval, bool truth) {
    return value_bool(sym_bool(eval->pool, truth));
}

void eval_bind(Eval *eval, Bindings *bindings, const char *name, Value value) {
    eval_spend(eval, bindings->count / 16);
    if (bindings->is_frozen) {
        eval_unsupported(eval, "a change to an object that a loop has made");
    }
    Value *bound = bindings_find(bindings, name);
    if (value.type >= TYPE_TUPLE || (bound && bound->type >= TYPE_TUPLE)) {
        holding_changed(bindings->holding);
    }
    if (bound) {
        *bound = value;
    } else if (bindings->count < MAX_VARIABLES || eval->place.env->lenient) {
        VEC_PUSH(eval->arena, *bindings, {name, value});
    } else {
        eval_refuse(eval, NULL, "a function may have at most %d variables", MAX_VARIABLES);
    }
}

Env *env_inside(Eval *eval, Env *parent) {
    eval_spend(eval, 8);
    Env *env = ARENA_NEW(eval->arena, Env);
    *env = (Env){.parent = parent,
                 .module = parent->module,
                 .space = parent->space,
                 .in_library = parent->in_library};
    return env;
}

Place eval_enter(Eval *eval, Env *env) {
    Place outer = eval->place;
    eval->place = (Place){.env = env,
                          .at = outer.at,
                          .depth = outer.depth,
                          .call_depth = outer.call_depth,
                          .visible_params = outer.visible_params,
                          .escape = outer.escape};
    eval_descend(eval);
    return outer;
}
