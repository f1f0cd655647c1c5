/*
 * Generator functions and comprehensions. A `yield` leaves the body as a `return` does, and on the
 * way out each enclosing statement notes its progress. To resume, control.c enters the body again,
 * and each statement takes its note back and goes straight to where it was:
 *
 *     for y in rows:          suspended: {the yield}, {block: statement 2}, {loop: its iterator}
 *         top = y * 2
 *         yield top
 */
#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

Value generator_new(Eval *eval, const PyNode *body, Env *env) {
    Value value = iterator_new(eval, ITERATE_GENERATOR, value_none());
    value.iterator->generator = ARENA_NEW(eval->arena, Generator);
    *value.iterator->generator = (Generator){.body = body, .env = env, .is_function = true};
    return value;
}

Value evaluate_comprehension(Eval *eval, const PyNode *node) {
    /* What the first `for` runs over is evaluated now, and outside. */
    Iterator *first = iterator_of(eval, evaluate(eval, node->body->right));
    Env *env = env_inside(eval, eval->place.env);
    env->in_comprehension = true;
    Value items = generator_new(eval, node->body, env);
    Generator *generator = items.iterator->generator;
    generator->is_function = false;
    VEC_PUSH(eval->arena, generator->suspended,
             {.held = {.type = TYPE_ITERATOR, .iterator = first}});
    switch (node->text[0]) {
    case '[':
        return collection_or_series(eval, TYPE_LIST, items);
    case '{':
        return collection_from(eval, TYPE_SET, items);
    case ':':
        return collection_from(eval, TYPE_DICT, items);
    default:
        return items;
    }
}

static void run_generator(Eval *eval, void *context) {
    Iterator *iterator = context;
    Generator *generator = iterator->generator;
    if (generator->is_function && !generator->env->in_library) {
        Site site = eval_site(eval);
        eval->place.caller = arena_copy(eval->arena, &site, sizeof site);
    }
    size_t held = eval->held.count;
    hold_value(eval, (Value){.type = TYPE_ITERATOR, .iterator = iterator});
    eval->place.env = generator->env;
    eval->place.generator = generator;
    Value returned = value_none();
    if (execute(eval, generator->body, &returned) != FLOW_YIELD) {
        generator->passed = returned;
        iterator->finished = true;
    }
    eval->held.count = held;
}

static size_t cleanups_of(const Generator *generator) {
    size_t count = 0;
    for (size_t i = 0; i < generator->suspended.count; i++) {
        count += generator->suspended.items[i].owes_cleanup;
    }
    return count;
}

/* CPython runs them when it drops the last reference, which is a moment that is not followed. */
void generator_check_cleanups(Eval *eval) {
    if (eval->owed_cleanups > 0) {
        eval_refuse(eval, "run the generator to its end",
                    "a generator is left inside `try` or `with`, and Mullion does not follow when "
                    "it is closed");
    }
}

bool generator_resume(Eval *eval, Iterator *iterator) {
    Generator *generator = iterator->generator;
    if (generator->running) {
        eval_unsupported(eval, "a generator that is already running");
    }
    generator->running = true;
    eval->owed_cleanups -= cleanups_of(generator);
    const Raise *raised = exception_catch(eval, run_generator, iterator);
    generator->running = false;
    eval->owed_cleanups += cleanups_of(generator);
    iterator->finished |= raised != NULL;
    if (iterator->finished) {
        generator->env = NULL;
        generator->sink = value_none();
    }
    if (raised && exception_is(eval, raised, "StopIteration")) {
        eval_raise_as(eval, "RuntimeError", "%s, inside a generator", raised->remark.message);
    }
    if (raised) {
        eval_stop(eval, raised);
    }
    return !iterator->finished;
}
