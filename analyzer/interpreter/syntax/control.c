/*
 * Compound statements. A branch on the sizes is a question to the path. Each of them can be left by
 * a `yield` and entered again, as generator.c describes.
 */
#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

/* Where the statement had come to, or all zeros if it is only starting. */
static Progress resume(Eval *eval) {
    Generator *generator = eval->place.generator;
    if (!generator || generator->suspended.count == 0) {
        return (Progress){0};
    }
    return generator->suspended.items[--generator->suspended.count];
}

static Flow leave(Eval *eval, Flow flow, Progress progress) {
    if (flow == FLOW_YIELD) {
        VEC_PUSH(eval->arena, eval->place.generator->suspended, progress);
    }
    return flow;
}

static Flow execute_block(Eval *eval, const PyNode *node, Value *returned) {
    Progress at = resume(eval);
    for (at.stage += at.stage == 0; at.stage <= node->items.count; at.stage++) {
        const PyNode *statement = node->items.items[at.stage - 1];
        Flow flow = eval->place.env->lenient ? execute_leniently(eval, statement, returned)
                                             : execute(eval, statement, returned);
        if (flow != FLOW_NEXT) {
            return leave(eval, flow, at);
        }
    }
    return FLOW_NEXT;
}

static bool takes_branch(Eval *eval, const PyNode *condition) {
    note_waivers(eval, condition->span);
    Sym test = evaluate_condition(eval, condition);
    bool holds = eval_decide(eval, test);
    if (!sym_is_constant(test)) {
        Sym taken = holds ? test : sym_not(test);
        eval->place.branches = eval->place.branches ? sym_and(eval->place.branches, taken) : taken;
    }
    return holds;
}

/* The stage is the number of the branch. A long row of `elif`s takes no recursion. */
static Flow execute_if(Eval *eval, const PyNode *node, Value *returned) {
    Sym outer = eval->place.branches;
    size_t resumed = resume(eval).stage;
    size_t branch = 1;
    for (; node && node->kind == PY_IF; node = node->otherwise, branch++) {
        if (resumed ? branch == resumed : takes_branch(eval, node->test)) {
            node = node->body;
            break;
        }
    }
    Flow flow = node ? execute(eval, node, returned) : FLOW_NEXT;
    eval->place.branches = outer;
    return leave(eval, flow, (Progress){.stage = branch});
}

/* The stages of a loop and of a `try`. */
enum {
    IN_BODY = 1,
    IN_ELSE,
    IN_FINALLY,
    IN_FIRST_HANDLER
};

enum {

    MAX_SHORT_STEPS = 800,
    MAX_UNSETTLED_TURNS = 64 /* of a `while` that splits the sizes at each */
};

static bool start_turn(Eval *eval, const PyNode *node, Progress *loop) {
    eval_locate(eval, (node->kind == PY_FOR ? node->right : node->test)->span);
    if (loop->turns++ > MAX_ITEMS) {
        eval_refuse(eval, NULL, "a loop may have at most %d turns", MAX_ITEMS);
    }
    const Graph *graph = eval->graph;
    if (eval->strategy.loops == LOOPS_SHORT && eval->place.loop_start > 0 &&
        !eval->place.constructing &&
        (loop->turns > MAX_SHORT_TURNS ||
         graph->steps.count > (size_t)eval->place.loop_start + MAX_SHORT_STEPS)) {
        eval->wants_summaries = true;
        eval_unsupported(eval, "so long a loop, turn by turn");
    }
    if (node->kind == PY_WHILE) {
        Sym goes_on = evaluate_condition(eval, node->test);
        if (loop->turns > MAX_UNSETTLED_TURNS && sym_has_size(goes_on) &&
            !path_proves(eval->path, sym_not(goes_on))) {
            loop_leave_out(eval);
        }
        return !eval_decide(eval, sym_not(goes_on));
    }
    Value item;
    if (!iterator_next(eval, loop->held.iterator, &item)) {
        return false;
    }
    assign_to(eval, node->left, item);
    return true;
}

static Flow unroll(Eval *eval, const PyNode *node, Progress loop, Value *returned) {
    while (loop.stage == IN_BODY || (loop.stage == 0 && start_turn(eval, node, &loop))) {
        loop.stage = IN_BODY;
        Flow flow = execute(eval, node->body, returned);
        if (flow != FLOW_NEXT && flow != FLOW_CONTINUE) {
            return flow == FLOW_BREAK ? FLOW_NEXT : leave(eval, flow, loop);
        }
        loop.stage = 0;
    }
    loop.stage = IN_ELSE;
    return node->otherwise ? leave(eval, execute(eval, node->otherwise, returned), loop)
                           : FLOW_NEXT;
}

/* All turns at once, or all but the first, or else one by one. */
static Flow run_turns(Eval *eval, const PyNode *node, Progress loop, Value *returned) {
    Iterator *iterator = node->kind == PY_FOR ? loop.held.iterator : NULL;
    Value item;
    if (loop_summarise(eval, node, iterator, 0)) {
        loop.stage = IN_ELSE;
    } else if (loop_first_item(eval, node, iterator, &item)) {
        assign_to(eval, node->left, item);
        iterator_set_lost(iterator, true); /* it has yet to give up that item */
        Flow flow = execute(eval, node->body, returned);
        iterator_set_lost(iterator, false);
        if (flow == FLOW_BREAK || flow == FLOW_RETURN) {
            iterator_pass_over(iterator, false);
            return flow == FLOW_BREAK ? FLOW_NEXT : flow;
        }
        if (flow == FLOW_YIELD) {
            eval_unsupported(eval, "this loop");
        }
        if (loop_summarise(eval, node, iterator, 1)) {
            loop.stage = IN_ELSE;
        } else {
            iterator_next(eval, iterator, &item);
        }
    }
    return unroll(eval, node, loop, returned);
}

/* A loop over a model's layers cuts no pieces. */
static bool is_over_layers(Eval *eval, const Iterator *iterator) {
    if (iterator->kind == ITERATE_ENUMERATE && !iterator->finished) {
        return is_over_layers(eval, iterator->source.iterator);
    }
    const Items *items = value_is_sequence(iterator->source) ? iterator->source.items : NULL;
    return items && items->count > 0 &&
           (items->items[0].type == TYPE_FUNCTION ||
            object_has_method(eval, items->items[0], "forward"));
}

/* `for` and `while`, those of comprehensions included. */
static Flow execute_loop(Eval *eval, const PyNode *node, Value *returned) {
    Progress loop = resume(eval);
    if (node->kind == PY_FOR && loop.held.type == TYPE_NONE) {
        note_waivers(eval, node->right->span);
        eval_locate(eval, node->right->span);
        loop.held = (Value){.type = TYPE_ITERATOR,
                            .iterator = iterator_of(eval, evaluate(eval, node->right))};
    }
    hold_value(eval, loop.held);
    Iterator *iterator = node->kind == PY_FOR ? loop.held.iterator : NULL;
    int outer_start = eval->place.loop_start;
    if (!outer_start && !eval->place.env->in_library &&
        !(iterator && is_over_layers(eval, iterator))) {
        eval->place.loop_start = (int)eval->graph->steps.count;
        eval->graph->has_counted_loop = true;
    }
    const RunningLoop *outer = eval->place.running;
    if (iterator && eval->place.loop_start && !eval->place.env->in_library) {
        eval->place.running = arena_copy(
            eval->arena, &(RunningLoop){node->left, eval->place.env, outer}, sizeof *outer);
    }
    bool is_new = loop.stage == 0 && loop.turns == 0;
    Flow flow = is_new ? run_turns(eval, node, loop, returned) : unroll(eval, node, loop, returned);
    eval->place.loop_start = outer_start;
    eval->place.running = outer;
    return flow;
}

/* A block that runs under exception_catch. */
typedef struct {
    const PyNode *node;
    Value *returned;
    Flow flow;
    size_t manager; /* of a `with`: the next to enter */
    Progress at;    /* of a `try` */
} Attempt;

static void attempt_body(Eval *eval, void *context) {
    Attempt *attempt = context;
    attempt->flow = execute(eval, attempt->node->body, attempt->returned);
}

static bool manager_is_transparent(Eval *eval, const PyNode *manager) {
    const PyNode *callee = manager->kind == PY_CALL ? manager->left : manager;
    const char *name = py_dotted_name(eval->arena, callee);
    Value found = value_none();
    if (!name || (try_evaluate(eval, callee, &found) && found.type >= TYPE_FUNCTION &&
                  found.type <= TYPE_OBJECT)) {
        return false;
    }
    return library_is_transparent(name) ||
           (found.type == TYPE_SYMBOL && library_is_transparent(found.text));
}

/* None if there will be nothing to do at the end of the block. */
static Value enter_manager(Eval *eval, const PyNode *item) {
    eval_locate(eval, item->left->span);
    Value manager = value_none();
    Value entered = value_symbol("mullion.ignore");
    if (!manager_is_transparent(eval, item->left)) {
        manager = evaluate(eval, item->left);
        if (object_has_method(eval, manager, "__enter__")) {
            entered =
                call_value(eval, attribute_of(eval, manager, "__enter__"), (CallArguments){0});
        } else if (value_is_harmless(manager) ||
                   (manager.type == TYPE_SYMBOL && library_is_transparent(manager.text))) {
            manager = value_none();
        } else {
            eval_known(eval, manager);
            eval_unsupported(eval, "this context manager");
        }
    }
    if (item->right) {
        assign_to(eval, item->right, entered);
    }
    return manager;
}

static void exit_manager(Eval *eval, Value manager, const Raise *raised) {
    Value error = raised ? exception_object(eval, raised) : value_none();
    Value arguments[] = {raised ? type_of(eval, error) : value_none(), error, value_none()};
    Value swallowed = call_with_all(eval, attribute_of(eval, manager, "__exit__"), arguments, 3);
    if (raised && !eval_decide(eval, truth_of(eval, swallowed))) {
        eval_stop(eval, raised);
    }
}

/* `with a, b:` is a `with b:` inside a `with a:`. */
static void attempt_with(Eval *eval, void *context) {
    Attempt *attempt = context;
    if (attempt->manager == attempt->node->items.count) {
        attempt_body(eval, attempt);
        return;
    }
    eval_descend(eval);
    Progress at = resume(eval);
    if (at.stage == 0) {
        at.held = enter_manager(eval, attempt->node->items.items[attempt->manager]);
        at.stage = IN_BODY;
        at.owes_cleanup = at.held.type == TYPE_OBJECT && !at.held.object->of_class->env->in_library;
    }
    attempt->manager++;
    if (at.held.type == TYPE_NONE) {
        attempt_with(eval, attempt);
    } else {
        bool was_managed = eval->place.is_managed;
        eval->place.is_managed = true;
        const Raise *raised = exception_catch(eval, attempt_with, attempt);
        eval->place.is_managed = was_managed;
        attempt->flow = raised ? FLOW_NEXT : attempt->flow;
        if (attempt->flow != FLOW_YIELD) {
            exit_manager(eval, at.held, raised);
        }
    }
    leave(eval, attempt->flow, at);
    eval->place.depth--;
}

static Flow execute_with(Eval *eval, const PyNode *node, Value *returned) {
    Attempt attempt = {.node = node, .returned = returned};
    attempt_with(eval, &attempt);
    return attempt.flow;
}

/* The stage of the handler that takes what was raised. With none, it is raised again. */
static size_t enter_handler(Eval *eval, const PyNode *node, const Raise *raised) {
    for (size_t i = 0; i < node->items.count; i++) {
        const PyNode *handler = node->items.items[i];
        eval_locate(eval, (handler->left ? handler->left : handler)->span);
        if (handler->op == OP_STAR) {
            eval_unsupported(eval, "`except*`");
        }
        if (!handler->left || exception_matches(eval, raised, evaluate(eval, handler->left))) {
            if (handler->text) {
                name_assign(eval, handler->text, exception_object(eval, raised));
            }
            return IN_FIRST_HANDLER + i;
        }
    }
    eval_stop(eval, raised);
}

/* All of a `try` but its `finally`. */
static void attempt_try(Eval *eval, void *context) {
    Attempt *attempt = context;
    const PyNode *node = attempt->node;
    Progress *at = &attempt->at;
    if (at->stage <= IN_BODY) {
        at->stage = IN_BODY;
        const PyNode *outer = eval->place.trying;
        eval->place.trying = node;
        at->raised = exception_catch(eval, attempt_body, attempt);
        eval->place.trying = outer;
        if (!at->raised && (attempt->flow != FLOW_NEXT || !node->otherwise)) {
            return;
        }
        at->stage = at->raised ? enter_handler(eval, node, at->raised) : IN_ELSE;
    }
    if (at->stage == IN_ELSE) {
        attempt->flow = execute(eval, node->otherwise, attempt->returned);
        return;
    }
    const PyNode *handler = node->items.items[at->stage - IN_FIRST_HANDLER];
    eval->place.handling = at->raised;
    attempt->flow = execute(eval, handler->body, attempt->returned);
    if (handler->text && attempt->flow != FLOW_YIELD) {
        name_delete(eval, handler->text);
    }
}

static Flow execute_try(Eval *eval, const PyNode *node, Value *returned) {
    Attempt attempt = {.node = node, .returned = returned, .at = resume(eval)};
    if (attempt.at.stage == IN_FINALLY) {
        eval_unsupported(eval, "`yield` inside `finally`");
    }
    const Raise *raised = exception_catch(eval, attempt_try, &attempt);
    if (!raised && attempt.flow == FLOW_YIELD) {
        attempt.at.owes_cleanup = node->right != NULL;
        return leave(eval, FLOW_YIELD, attempt.at);
    }
    Flow last = node->right ? execute(eval, node->right, returned) : FLOW_NEXT;
    if (last != FLOW_NEXT) {
        return leave(eval, last, (Progress){.stage = IN_FINALLY});
    }
    if (raised) {
        eval_stop(eval, raised);
    }
    return attempt.flow;
}

/* The number of the first case that matches, or 0. */
static size_t matching_case(Eval *eval, const PyNode *node) {
    Value subject = evaluate(eval, node->left);
    for (size_t i = 0; i < node->items.count; i++) {
        const PyNode *option = node->items.items[i];
        if (pattern_matches(eval, option->left, subject) &&
            (!option->test || eval_decide(eval, evaluate_condition(eval, option->test)))) {
            return i + 1;
        }
    }
    return 0;
}

static Flow execute_match(Eval *eval, const PyNode *node, Value *returned) {
    Progress at = resume(eval);
    at.stage = at.stage ? at.stage : matching_case(eval, node);
    if (at.stage == 0) {
        return FLOW_NEXT;
    }
    return leave(eval, execute(eval, node->items.items[at.stage - 1]->body, returned), at);
}

/* `yield from` is a loop that hands on each item. What it gives is what a generator returns. */
static Flow delegate(Eval *eval, const PyNode *node, Progress at, Value *result) {
    Generator *generator = eval->place.generator;
    if (at.stage == 0) {
        Iterator *inner = iterator_of(eval, evaluate(eval, node->left));
        at = (Progress){.stage = IN_BODY, .held = {.type = TYPE_ITERATOR, .iterator = inner}};
    } else if (generator->passed.type != TYPE_NONE) {
        eval_unsupported(eval, "`send` through `yield from`");
    }
    Iterator *inner = at.held.iterator;
    if (generator->sink.type != TYPE_NONE && !result) {
        iterator_drain(eval, inner, generator->sink);
        return FLOW_NEXT;
    }
    Value item = value_none();
    if (iterator_next(eval, inner, &item)) {
        generator->passed = item;
        return leave(eval, FLOW_YIELD, at);
    }
    if (result) {
        *result = inner->generator ? item : value_none();
    }
    return FLOW_NEXT;
}

/* `result` gets the value of the expression, unless it is NULL. */
static Flow execute_yield(Eval *eval, const PyNode *node, Value *result) {
    Generator *generator = eval->place.generator;
    if (!generator) {
        eval_refuse(eval, NULL, "`yield` is not inside a function");
    }
    Progress at = resume(eval);
    const Raise *thrown = generator->thrown;
    if (thrown) {
        generator->thrown = NULL;
        eval_stop(eval, thrown);
    }
    if (node->op == OP_STAR) {
        return delegate(eval, node, at, result);
    }
    if (at.stage == 0) {
        Value item = node->left ? evaluate(eval, node->left) : value_none();
        if (generator->sink.type == TYPE_NONE) {
            generator->passed = item;
            return leave(eval, FLOW_YIELD, (Progress){.stage = IN_BODY});
        }
        collection_add(eval, generator->sink, item);
    }
    if (result) {
        *result = generator->passed;
    }
    generator->passed = value_none();
    return FLOW_NEXT;
}

static Flow execute_assigned_yield(Eval *eval, const PyNode *node) {
    Value sent = value_none();
    Flow flow = execute_yield(eval, node->right, &sent);
    for (size_t i = 0; flow == FLOW_NEXT && i < node->items.count; i++) {
        assign_to(eval, node->items.items[i], sent);
    }
    return flow;
}

static Flow execute_node(Eval *eval, const PyNode *node, Value *returned) {
    if (!node->body && node->kind != PY_BLOCK && node->kind != PY_MATCH) {
        note_waivers(eval, node->span);
    }
    switch (node->kind) {
    case PY_BLOCK:
        return execute_block(eval, node, returned);
    case PY_IF:
        return execute_if(eval, node, returned);
    case PY_FOR:
    case PY_WHILE:
        return execute_loop(eval, node, returned);
    case PY_WITH:
        return execute_with(eval, node, returned);
    case PY_TRY:
        return execute_try(eval, node, returned);
    case PY_MATCH:
        return execute_match(eval, node, returned);
    case PY_YIELD:
        return execute_yield(eval, node, NULL);
    case PY_BREAK:
        return FLOW_BREAK;
    case PY_CONTINUE:
        return FLOW_CONTINUE;
    case PY_RETURN:
        *returned = node->left ? evaluate(eval, node->left) : value_none();
        return FLOW_RETURN;
    default:
        if (node->kind == PY_ASSIGN && node->right->kind == PY_YIELD) {
            return execute_assigned_yield(eval, node);
        }
        execute_simple(eval, node);
        return FLOW_NEXT;
    }
}

Flow execute(Eval *eval, const PyNode *node, Value *returned) {
    eval_locate(eval, node->span);
    eval_descend(eval);
    size_t held = eval->held.count;
    Flow flow = execute_node(eval, node, returned);
    eval->held.count = held;
    eval->place.depth--;
    return flow;
}

bool execute_body(Eval *eval, const PyNode *block, Value *returned) {
    Generator *outer = eval->place.generator;
    eval->place.generator = NULL;
    Flow flow = execute(eval, block, returned);
    eval->place.generator = outer;
    if (flow == FLOW_BREAK || flow == FLOW_CONTINUE) {
        eval_refuse(eval, NULL, "this is not inside a loop");
    }
    return flow == FLOW_RETURN;
}
