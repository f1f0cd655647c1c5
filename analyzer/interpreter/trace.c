/* Runs a chain: makes the input, runs the items or the block, and follows the result back. */
#include <string.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/lifetimes/census.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/trace.h"

struct Scope {
    const Program *program;
    const int64_t *sizes;
    const Chain *chain;
    Strategy strategy;
};

typedef struct {
    const Chain *chain;
    const Step *input, *result;
} ChainRun;

static Sym evaluate_integer(Eval *eval, const PyNode *node) {
    eval_locate(eval, node->span);
    return integer_of(eval, evaluate(eval, node));
}

/* The inputs are the first steps of the graph, though a parameter or a size may run others. */
static void reserve_input(Eval *eval) {
    Sym zero = sym_int(eval->pool, 0);
    graph_add(eval->graph,
              &(Step){.op = "input", .effect = EFFECT_INPUT, .tensor.offset = zero, .bytes = zero});
}

static void make_input(Eval *eval, const InputSpec *input, size_t id) {
    eval_locate(eval, input->span);
    if (input->shape.count > MAX_RANK) {
        eval_refuse(eval, NULL, "a tensor may have at most %d axes", MAX_RANK);
    }
    Shape shape = {.rank = (int)input->shape.count};
    Sym strides[MAX_RANK] = {0};
    bool strided = input->layout == LAYOUT_STRIDED;
    for (int i = 0; i < shape.rank; i++) {
        shape.sizes[i] = evaluate_integer(eval, input->shape.items[i]);
        strides[i] = strided ? evaluate_integer(eval, input->strides.items[i]) : NULL;
    }
    OpRun run = {
        .arena = eval->arena, .path = eval->path, .graph = eval->graph, .error = &eval->error};
    const Step *step = op_input(&run, input, &shape, strided ? strides : NULL);
    if (!step) {
        eval_stop(eval, run.raised);
    }
    Step *reserved = eval->graph->steps.items[id];
    *reserved = *step;
    reserved->id = (int)id;
    reserved->owner = reserved;
    eval->graph->steps.count--;
}

static void settle_lists(Eval *eval) {
    for (size_t i = 0; eval->strategy.settles_lists && i < eval->program->spec->params.count; i++) {
        Value *param = &eval->params[i];
        if (param->type == TYPE_INT && loop_listed_size(eval, param->sym) &&
            sym_term_count(param->sym) == 1 &&
            sym_kind(sym_term(param->sym, 0).factors[0]) == SYM_SIZE) {
            param->sym = sym_int(eval->pool, eval_constant(eval, param->sym, "this parameter"));
        }
    }
}

/* Also at the steps that have run before they were made. */
static void count_inputs_as_live(Eval *eval) {
    const Spec *spec = eval->program->spec;
    Step **steps = eval->graph->steps.items;
    eval->always_live = sym_int(eval->pool, spec->overhead);
    for (size_t i = 0; i <= spec->tensors.count; i++) {
        eval->always_live = sym_add(eval->always_live, steps[i]->bytes);
    }
    for (size_t i = 0; i < eval->graph->steps.count; i++) {
        steps[i]->live = steps[i]->live ? sym_add(steps[i]->live, eval->always_live) : NULL;
    }
    steps[0]->live = eval->always_live;
}

/* The input, and then those under `tensors`. */
static void make_inputs(Eval *eval, void *context) {
    const Spec *spec = eval->program->spec;
    for (size_t i = 0; i <= spec->tensors.count; i++) {
        reserve_input(eval);
    }
    for (size_t i = 0; i < spec->params.count; i++) {
        parameter_value(eval, i);
    }
    settle_lists(eval);
    make_input(eval, &spec->input, 0);
    for (size_t i = 0; i < spec->tensors.count; i++) {
        make_input(eval, &spec->tensors.items[i], i + 1);
    }
    count_inputs_as_live(eval);
    ((ChainRun *)context)->input = eval->graph->steps.items[0];
}

/* A run that has not made all its inputs has no steps. */
static void drop_steps(Eval *eval) {
    eval->graph = graph_new(eval->arena);
    eval->dropped.count = 0;
    if (eval->raised) {
        Raise *raised = arena_copy(eval->arena, eval->raised, sizeof *raised);
        raised->previous = NULL;
        raised->moves = (Moves){0};
        eval->raised = raised;
    }
}

static void bind_tensors(Eval *eval, const Graph *graph, const Step *current) {
    const Spec *spec = eval->program->spec;
    const Step *input = graph->steps.items[0]->owner;
    Value tensor = value_tensor(eval->arena, input);
    Bindings *variables = &eval->place.env->variables;
    for (size_t i = 0; i < spec->tensors.count; i++) {
        const char *name = spec->tensors.items[i].name.text;
        Value further = value_tensor(eval->arena, graph->steps.items[i + 1]->owner);
        eval_bind(eval, variables, name, further);
        object_store(eval, eval->self, name, further);
    }
    eval_bind(eval, variables, "input", tensor);
    eval_bind(eval, variables, "x", current == input ? tensor : value_tensor(eval->arena, current));
    eval->latest = current;
}

/* In `unfold(2, 3, 1).permute(0, 2, 1)[0]`, the call of `unfold`. */
static const PyNode *headless_call(const Eval *eval, const PyNode *node) {
    const PyNode *call = NULL;
    bool is_called = false; /* as `tiled(net, 64)` is in `tiled(net, 64)(x)` */
    while (node->kind == PY_CALL || node->kind == PY_ATTRIBUTE || node->kind == PY_SUBSCRIPT ||
           node->kind == PY_BINARY) {
        if (node->kind != PY_ATTRIBUTE) {
            call = node->kind == PY_CALL && !is_called ? node : NULL;
        }
        is_called = node->kind == PY_CALL;
        node = node->left;
    }
    return node->kind == PY_NAME && !name_variable(eval, node->text) ? call : NULL;
}

/* A bare name, or a layer such as `nn.Unfold(3)`, is called with `x`. */
static Value evaluate_item(Eval *eval, const PyNode *node) {
    eval->headless = headless_call(eval, node);
    Value value = node->kind == PY_NAME ? evaluate_step_name(eval, node) : evaluate(eval, node);
    eval_locate(eval, node->span);
    if (value.type == TYPE_METHOD && value.method->receiver.type == TYPE_TENSOR) {
        return call_value(eval, value, (CallArguments){0});
    }
    return value_is_callable(value) ? call_with(eval, value, name_lookup(eval, "x")) : value;
}

static Value require_tensor(Eval *eval, Value value) {
    if (value_is_sequence(value) && value.items->count > 0 &&
        value.items->items[0].type == TYPE_TENSOR) {
        eval_refuse(eval, "pick the tensor, as with `[0]`", "the result is %s, not one tensor",
                    value_kind(value));
    }
    if (value.type != TYPE_TENSOR) {
        eval_mismatch(eval, value, "a tensor as the result");
    }
    if (!graph_current(eval->graph, value.handle->step)->has_data &&
        !eval->program->spec->steps.block && !eval->graph->has_counted_loop) {
        eval_refuse(eval, NULL, "the result does not come from the input");
    }
    return value;
}

/* An item reads as `x = ITEM`. A pasted statement that makes no tensor just runs. */
static void run_item(Eval *eval, const PyNode *node) {
    Bindings *variables = &eval->place.env->variables;
    const PyNode *assignment = NULL;
    Value value;
    if (node->kind == PY_MODULE) {
        const PyNodes *statements = &node->body->items;
        if (statements->count != 1 || statements->items[0]->kind != PY_ASSIGN) {
            if (execute_body(eval, node->body, &value)) {
                eval_bind(eval, variables, "x", value);
            }
            return;
        }
        assignment = statements->items[0];
    }
    node = assignment ? assignment->right : node;
    value = !assignment || statement_binds(assignment, "x") ? evaluate_item(eval, node)
                                                            : evaluate(eval, node);
    if (!assignment || value.type == TYPE_TENSOR) {
        eval_bind(eval, variables, "x", require_tensor(eval, value));
    }
    for (size_t i = 0; assignment && i < assignment->items.count; i++) {
        assign_to(eval, assignment->items.items[i], value);
    }
}

static bool leads_to(const Step *step, const Step *result) {
    while (result && result->id > step->id) {
        result = result->previous;
    }
    return result == step;
}

static void run_chain(Eval *eval, void *context) {
    ChainRun *run = context;
    const Chain *chain = run->chain;
    bind_tensors(eval, eval->graph, run->input);
    for (size_t i = 0; i < chain->items.count; i++) {
        size_t held = eval->held.count;
        run_item(eval, chain->items.items[i].node);
        eval->held.count = held;
    }
    Value result = name_lookup(eval, "x");
    if (chain->block) {
        eval->place.env->code = chain->block;
        if (!waivers_in_comments(eval->arena, chain->block, &eval->block_waivers, &eval->error)) {
            eval_stop(eval, NULL);
        }
        if (!execute_body(eval, chain->block->body, &result)) {
            result = name_lookup(eval, "x");
            /* Pasted code that ends with `patches = ...` must not pass unchecked. */
            if (eval->assigned.step == eval->latest) {
                VEC_PUSH(eval->arena, eval->dropped, eval->assigned);
            }
        }
    }
    generator_check_cleanups(eval);
    run->result = graph_current(eval->graph, require_tensor(eval, result).handle->step);
}

static const Trace *finish(Eval *eval, const Step *last, struct Scope *scope, Error *error) {
    if (eval->error.message) {
        if (eval->program->refused) {
            *eval->program->refused = eval->graph;
        }
        eval_report(eval, error);
        return NULL;
    }
    Trace *trace = ARENA_NEW(eval->arena, Trace);
    *trace = (Trace){.raised = eval->raised, .waivers = eval->waivers, .scope = scope};
    last = eval->raised ? eval->raised->previous : last;
    Numbering numbering = graph_finish(eval->graph, last, eval->raised != NULL);
    trace->graph = eval->graph;
    trace->steps = numbering.chain;
    trace->others = numbering.others;
    for (size_t i = 0; i < eval->possible_raises.count; i++) {
        VEC_PUSH(eval->arena, trace->possible_raises, eval->possible_raises.items[i]);
    }
    for (size_t i = 0; i < eval->dropped.count; i++) {
        if (eval->raised || !leads_to(eval->dropped.items[i].step, last)) {
            VEC_PUSH(eval->arena, trace->discarded, eval->dropped.items[i].site);
        }
    }
    return trace;
}

/*
 * Whether another strategy may get further than this run did. Loops go from short to summarised,
 * and where a run with summaries is refused, to summarising only the long ones and then none.
 */
static bool choose_again(const Eval *eval, Strategy *strategy) {
    if (eval->wants_lists_settled) {
        strategy->settles_lists = true;
        return true;
    }
    bool summary_failed = eval->error.message && !eval->is_left_out && eval->graph->has_summary;
    if (!eval->wants_summaries && !summary_failed) {
        return false;
    }
    if (strategy->loops == LOOPS_SHORT) {
        strategy->loops = LOOPS_SUMMARISED;
        strategy->summarises_few = true;
    } else if (strategy->summarises_few) {
        strategy->summarises_few = false;
    } else {
        strategy->loops = LOOPS_UNROLLED;
    }
    return true;
}

/* NULL with no error if it is worth running again, with the strategy that the scope then has. */
static const Trace *run_once(struct Scope *scope, Path *path, Error *error) {
    const Program *program = scope->program;
    Eval eval = eval_start(program, path, scope->sizes);
    eval.strategy = scope->strategy;
    ChainRun run = {.chain = scope->chain};
    if (eval_guard(&eval, make_inputs, &run)) {
        eval_guard(&eval, run_chain, &run);
    } else if (program->sizes.count == 0 && eval.raised &&
               str_equal(eval.raised->op, PYTHON_RAISE)) {
        eval_report(&eval, error);
        return NULL;
    } else {
        drop_steps(&eval);
    }
    eval_finish(&eval);
    if (choose_again(&eval, &scope->strategy)) {
        return NULL;
    }
    if (eval.is_left_out && eval.error.message != LOOP_LEFT_OUT) {
        eval.error = (Error){program->spec->span, LOOP_LEFT_OUT, NULL};
    }
    return finish(&eval, run.result, scope, error);
}

const Trace *trace_run(const Program *program, const Chain *chain, Path *path,
                       const int64_t *values, Error *error) {
    struct Scope *scope = ARENA_NEW(program->arena, struct Scope);
    size_t bytes = program->sizes.count * sizeof *values;
    *scope = (struct Scope){.program = program,
                            .sizes = values ? arena_copy(program->arena, values, bytes) : NULL,
                            .chain = chain};
    if (eval_has_free_sizes(&(Eval){.program = program, .sizes = values})) {
        scope->strategy.loops = LOOPS_SUMMARISED;
    }
    const Trace *trace = NULL;
    while (!trace && !error->message) {
        trace = run_once(scope, path, error);
    }
    return trace;
}

bool trace_is_fixed(const Trace *trace) {
    return trace->scope->sizes != NULL;
}

const Trace *trace_with_other_loops(const Trace *trace, Path *path) {
    struct Scope *scope = arena_copy(trace->graph->arena, trace->scope, sizeof *scope);
    scope->strategy.loops = trace->graph->has_summary ? LOOPS_UNROLLED : LOOPS_SUMMARISED;
    scope->strategy.summarises_few = true;
    return trace->graph->has_counted_loop ? run_once(scope, path, &(Error){0}) : NULL;
}

const Trace *trace_with_halves_down(const Trace *trace, Path *path) {
    struct Scope *scope = arena_copy(trace->graph->arena, trace->scope, sizeof *scope);
    scope->strategy.rounds_halves_down = true;
    return run_once(scope, path, &(Error){0});
}

const Census *trace_census(const Trace *trace, Path *path, int step_id) {
    const struct Scope *scope = trace->scope;
    Program *watched = arena_copy(scope->program->arena, scope->program, sizeof *watched);
    watched->census = census_new(watched->arena, step_id);
    if (!trace_run(watched, scope->chain, path, scope->sizes, &(Error){0})) {
        return NULL;
    }
    census_finish(watched->census);
    return watched->census;
}

const Step *trace_result(const Trace *trace) {
    return trace->raised || trace->steps.count == 0 ? NULL
                                                    : trace->steps.items[trace->steps.count - 1];
}

/* A run that reads the steps of an earlier one. Its own graph has copies of them in their places.
 */
static Eval eval_beside(const Trace *trace, Path *path) {
    Eval eval = eval_start(trace->scope->program, path, trace->scope->sizes);
    for (size_t i = 0; i < trace->graph->steps.count; i++) {
        const Step *step = trace->graph->steps.items[i];
        if (step->effect != EFFECT_INPUT) {
            break;
        }
        Step *copy = graph_add(eval.graph, step);
        copy->owner = step;
        copy->readers = (Steps){0};
    }
    return eval;
}

const Trace *trace_run_beside(const Trace *trace, const Chain *chain, Path *path, Error *error) {
    if (trace->steps.count == 0) {
        return trace;
    }
    Eval eval = eval_beside(trace, path);
    if (trace->scope->strategy.loops == LOOPS_SUMMARISED) {
        eval.strategy.loops = LOOPS_SUMMARISED;
    }
    ChainRun run = {.chain = chain, .input = trace->steps.items[0]};
    eval_guard(&eval, run_chain, &run);
    eval_finish(&eval);
    return finish(&eval, run.result, trace->scope, error);
}

typedef struct {
    const Trace *trace;
    const PyNode *expression;
    Sym answer;
} Question;

static void answer(Eval *eval, void *context) {
    Question *question = context;
    size_t count = question->trace->steps.count;
    if (count > 0) {
        bind_tensors(eval, question->trace->graph, question->trace->steps.items[count - 1]);
    }
    question->answer = evaluate_integer(eval, question->expression);
}

Sym trace_integer(const Trace *trace, const PyNode *expression, Path *path, Error *error) {
    Eval eval = eval_start(trace->scope->program, path, trace->scope->sizes);
    Question question = {trace, expression, NULL};
    if (!eval_guard(&eval, answer, &question)) {
        eval_report(&eval, error);
    }
    return question.answer;
}
