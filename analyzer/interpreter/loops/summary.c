/*
 * Runs a loop for all its turns at once.
 *
 *     n = 0
 *     for y in range(0, H, 6):
 *         out[y:y + 8] += tiles[n]
 *         n += 1
 *
 * The first pass runs the body with y = 6i, and finds that it sets `y`, adds 1 to `n` and writes to
 * `out`. The next begins with n = i, with `y` unreadable and with `out` as any earlier turns left
 * it, and runs the body once for each way through it. If that ends with n = i + 1 and no other
 * change, it holds for every turn, by induction. If it finds more, there is another pass.
 *
 * A loop that ends by a test or a `break` is first run as if it did not. That gives the condition
 * under which it ends, and the first turn to meet that is its length.
 */
#include "analyzer/graph/instance.h"
#include "analyzer/interpreter/loops/turn.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/sym/reduce.h"

enum {
    MAX_PASSES = 6,
    MAX_WAYS = 48,
    MAX_FAILURES = 4, /* after which a loop is unrolled without trying */
    ENDLESS = 1 << 30
};

/* The loop, and what has to be put back if a pass or the whole summary is thrown away. */
typedef struct {
    Loop loop;
    Eval before;
    Graph graph;
    TurnEnd end;
    bool is_done, has_raised;
} Summary;

static _Noreturn void give_up(Eval *eval) {
    eval_unsupported(eval, "this loop");
}

static void note_start(Eval *eval, Summary *summary) {
    summary->loop.start = snapshot_take(eval);
    summary->loop.first_step = (int)eval->graph->steps.count;
    summary->before = *eval;
    summary->graph = *eval->graph;
}

static void go_back(Eval *eval, const Summary *summary) {
    snapshot_restore(&summary->loop.start);
    graph_rewind(eval->graph, &summary->graph);
    eval->path = summary->before.path;
    eval->latest = summary->before.latest;
    eval->operations = summary->before.operations;
    eval->changes = summary->before.changes;
    eval->dropped.count = summary->before.dropped.count;
    eval->assigned = summary->before.assigned;
}

static void run_body(Eval *eval, void *context) {
    Summary *summary = context;
    const PyNode *node = summary->loop.node;
    turn_begin(eval, &summary->loop);
    summary->end = TURN_IS_NOT_TAKEN;
    if (summary->loop.iterator) {
        Turns turns = *summary->loop.turns;
        turns.indices[0] = sym_add_int(turns.indices[0], summary->loop.skipped);
        assign_to(eval, node->left, iterator_item(eval, summary->loop.iterator, &turns));
    } else if (!eval_decide(eval, evaluate_condition(eval, node->test))) {
        return;
    }
    Value returned;
    Flow flow = execute(eval, node->body, &returned);
    if (flow == FLOW_RETURN || flow == FLOW_YIELD) {
        give_up(eval);
    }
    summary->end = flow == FLOW_BREAK ? TURN_BREAKS : TURN_ENDS;
}

static TurnCase *enter_turns(Eval *eval, const Summary *summary) {
    TurnCase turn = {summary->loop.turns, summary->graph.turn, sym_bool(eval->pool, true)};
    TurnCase *entered = arena_copy(eval->arena, &turn, sizeof turn);
    eval->graph->turn = entered;
    return entered;
}

static void run_way(Eval *eval, Summary *summary) {
    Loop *loop = &summary->loop;
    TurnCase *turn = enter_turns(eval, summary);
    size_t writes = eval->graph->writes.count;
    Path *path = eval->path;
    const Raise *raised = exception_catch(eval, run_body, summary);
    eval->path = path;
    eval->graph->turn = turn;
    if (raised) {
        VEC_PUSH(eval->arena, loop->raising,
                 (RaisingTurns){sym_and(path_condition(path), turn_condition(turn)), raised});
    } else {
        VEC_PUSH(eval->arena, loop->ways, turn_end(eval, loop, summary->end));
    }
    turn->guard = path_own_condition(path);
    eval->graph->writes.count = writes;
}

static void run_pass(Eval *eval, Summary *summary) {
    Loop *loop = &summary->loop;
    go_back(eval, summary);
    loop->ways.count = loop->raising.count = 0;
    loop->has_learnt = false;
    for (size_t i = 0; i < loop->written.count; i++) {
        loop->written.items[i].before = graph_current(eval->graph, loop->written.items[i].owner);
    }
    const TurnCase *all = enter_turns(eval, summary);
    for (size_t i = 0; i < loop->written.count; i++) {
        Written *storage = &loop->written.items[i];
        storage->carried = graph_carried(eval->graph, storage->before, storage->has_data);
    }
    TurnIndices indices = turn_indices(eval->arena, &(TurnCase){.turns = loop->turns});
    Explorer *explorer =
        explorer_of_indices(eval->path, indices.items, indices.count, turns_in_range(loop->turns));
    int ways = 0;
    for (Path *path; !loop->has_learnt && (path = explorer_next(explorer));) {
        if (++ways > MAX_WAYS) {
            give_up(eval);
        }
        eval->path = path;
        if (path_find(path, sym_bool(eval->pool, true), NULL) != ANSWER_NO) {
            run_way(eval, summary);
        }
    }
    eval->path = summary->before.path;
    eval->graph->turn = all;
    if (!loop->has_learnt && !sym_is_false(explorer_unexplored(explorer))) {
        give_up(eval);
    }
}

static void run_passes(Eval *eval, Summary *summary) {
    int passes = 0;
    do {
        if (++passes > MAX_PASSES) {
            give_up(eval);
        }
        run_pass(eval, summary);
    } while (summary->loop.has_learnt);
}

static Sym ways_that_end(const Eval *eval, const Loop *loop, TurnEnd end) {
    Sym where = sym_bool(eval->pool, false);
    for (size_t i = 0; i < loop->ways.count; i++) {
        where = loop->ways.items[i].end == end ? sym_or(where, loop->ways.items[i].guard) : where;
    }
    return where;
}

/* False if some count is 0. */
static bool set_turns(Eval *eval, Loop *loop, Turns turns) {
    for (int i = 0; i < turns.rank; i++) {
        if (!eval_decide(eval, sym_gt_int(turns.counts[i], 0))) {
            return false;
        }
        turns.counts[i] = loop_count(eval, turns.counts[i]);
    }
    loop->turns = turns_renewed(eval, turns);
    return turns.length ? eval_decide(eval, sym_gt_int(turns.length, 0))
                        : !sym_is_int(turns_count(&turns), 1) || loop->skipped;
}

/* If the loop ends early, runs it again with its true length. False if that is not worth it. */
static bool cut_short(Eval *eval, Summary *summary) {
    Loop *loop = &summary->loop;
    Sym skips = ways_that_end(eval, loop, TURN_IS_NOT_TAKEN);
    Sym breaks = ways_that_end(eval, loop, TURN_BREAKS);
    if (sym_is_false(skips) && sym_is_false(breaks)) {
        return loop->iterator != NULL;
    }
    Turns turns = *loop->turns;
    if (turns.rank > 1 || loop->node->otherwise ||
        (loop->iterator && !sym_is_false(skips) && !sym_is_false(breaks))) {
        return false;
    }
    Sym limit = loop->iterator ? sym_add_int(turns.counts[0], sym_is_false(breaks) ? 0 : -1) : NULL;
    Sym last = first_turn_where(eval, turns.indices[0], sym_or(skips, breaks), limit);
    if (!last) {
        return false;
    }
    bool takes_last =
        !sym_is_false(breaks) &&
        (sym_is_false(skips) || eval_decide(eval, sym_substitute(breaks, turns.indices, &last, 1)));
    turns.counts[0] = sym_add_int(last, takes_last);
    go_back(eval, summary);
    if (!loop_is_worth_summary(eval, turns.counts[0]) || !set_turns(eval, loop, turns)) {
        return false;
    }
    for (size_t i = 0; i < loop->assigned.count; i++) {
        loop->assigned.items[i].kept = (Kept){sym_int(eval->pool, 0), NULL};
        loop->assigned.items[i].is_set_later = !takes_last && loop->assigned.items[i].is_set_early;
    }
    loop->ends_early = true;
    loop->grown.count = 0;
    run_passes(eval, summary);
    return sym_is_false(ways_that_end(eval, loop, TURN_IS_NOT_TAKEN));
}

/* At fixed sizes the failing turn is run by itself, so that the message has its numbers. */
static _Noreturn void raise_in_first_turn(Eval *eval, Summary *summary, Sym where) {
    Loop *loop = &summary->loop;
    TurnIndices indices = turn_indices(eval->arena, &(TurnCase){.turns = loop->turns});
    Point point;
    if (prover_find_smallest(path_prover(eval->path), where, indices.items, indices.count,
                             &point) != ANSWER_YES) {
        give_up(eval);
    }
    Turns *turns = arena_copy(eval->arena, loop->turns, sizeof *turns);
    for (int i = 0; i < turns->rank; i++) {
        turns->indices[i] = sym_int(eval->pool, sym_evaluate(turns->indices[i], point));
    }
    turns->position =
        turns->position ? sym_int(eval->pool, sym_evaluate(turns->position, point)) : NULL;
    for (size_t i = 0; i < loop->assigned.count; i++) {
        loop->assigned.items[i].kept.bytes = sym_int(eval->pool, 0);
    }
    loop->turns = turns;
    loop->grown.count = 0;
    go_back(eval, summary);
    eval->loop = loop->outer;
    summary->has_raised = true;
    run_body(eval, summary);
    give_up(eval);
}

static _Noreturn void raise_from(Eval *eval, Summary *summary, const Raise *raised) {
    Raise *outside = arena_copy(eval->arena, raised, sizeof *raised);
    outside->moves = (Moves){0};
    summary->has_raised = true;
    eval_stop(eval, outside);
}

/* A loop inside another hands its raising turns on. The outermost splits off the sizes that have
 * one. */
static void settle_raises(Eval *eval, Summary *summary) {
    Loop *loop = &summary->loop;
    Sym anywhere = sym_bool(eval->pool, false);
    if (loop->raising.count > 0 && (eval->place.trying || eval->place.is_managed)) {
        give_up(eval);
    }
    for (size_t i = 0; i < loop->raising.count; i++) {
        RaisingTurns raising = loop->raising.items[i];
        anywhere = sym_or(anywhere, raising.where);
        if (loop->outer) {
            VEC_PUSH(eval->arena, loop->outer->raising, raising);
        } else if (sym_has_size(raising.where) || eval_has_free_sizes(eval)) {
            Projection sizes =
                reduce_to_sizes(path_prover(eval->path), path_condition(eval->path), raising.where);
            if (eval_decide(eval, sizes.condition)) {
                raise_from(eval, summary, raising.raised);
            }
            if (!sizes.exact) {
                VEC_PUSH(eval->arena, eval->possible_raises, raising.raised);
            }
        }
    }
    if (!loop->outer && !eval_has_free_sizes(eval) &&
        path_find(eval->path, anywhere, NULL) != ANSWER_NO) {
        raise_in_first_turn(eval, summary, anywhere);
    }
    if (loop->ways.count == 0) {
        if (loop->raising.count == 0) {
            give_up(eval);
        }
        raise_from(eval, summary, loop->raising.items[0].raised);
    }
}

/* The turns of a loop and of one inside it, as those of one loop. */
static Family nested_in(Eval *eval, const Turns *outer, const Family *inner) {
    Turns turns = *outer;
    if (outer->position || inner->turns->position ||
        outer->rank + inner->turns->rank > MAX_TURN_RANK) {
        give_up(eval);
    }
    for (int i = 0; i < inner->turns->rank; i++) {
        if (turns_mentioned(outer, inner->turns->counts[i])) {
            give_up(eval);
        }
        turns.indices[turns.rank] = inner->turns->indices[i];
        turns.counts[turns.rank++] = inner->turns->counts[i];
    }
    return (Family){arena_copy(eval->arena, &turns, sizeof turns), inner->item, NULL};
}

/* Batches that are consecutive parts of one list add up to that list. */
static bool is_whole_in_batches(Eval *eval, const Turns *outer, const Turns *batch) {
    Sym end = sym_add(batch->first, batch->length);
    Sym next =
        sym_substitute(batch->first, outer->indices, (Sym[]){sym_add_int(outer->indices[0], 1)}, 1);
    Sym is_last = sym_eq(sym_add_int(outer->indices[0], 1), outer->counts[0]);
    return outer->rank == 1 && sym_is_int(turns_at_first(outer, batch->first), 0) &&
           path_proves(eval->path,
                       sym_or(sym_not(turns_in_range(outer)),
                              sym_eq(end, sym_select(is_last, turns_full_count(batch), next))));
}

static Family family_added(Eval *eval, const Loop *loop, size_t which) {
    Alternative *lists = ARENA_ARRAY(eval->arena, Alternative, loop->ways.count);
    for (size_t i = 0; i < loop->ways.count; i++) {
        lists[i] = (Alternative){loop->ways.items[i].guard,
                                 {.type = TYPE_TUPLE, .items = &loop->ways.items[i].added[which]}};
    }
    Value added = eval_known(eval, value_of_alternatives(eval, lists, loop->ways.count));
    if (added.items->count == 0) {
        give_up(eval);
    }
    Value entry = added.items->items[0];
    if (added.items->count > 1) {
        const Turns *inner =
            turns_renewed(eval, (Turns){.rank = 1, .counts = {series_length(eval, added)}});
        return nested_in(eval, loop->turns,
                         &(Family){inner, series_item(eval, added, inner->indices[0]), NULL});
    }
    if (entry.type != TYPE_FAMILY) {
        return (Family){loop->turns, entry, NULL};
    }
    const Turns *batch = entry.family->turns;
    Sym size = batch->position ? sym_exact_div(batch->first, loop->turns->indices[0]) : NULL;
    if (!size || !is_whole_in_batches(eval, loop->turns, batch)) {
        return nested_in(eval, loop->turns, entry.family);
    }
    Turns *whole = arena_copy(eval->arena, batch, sizeof *batch);
    whole->position = whole->first = whole->length = NULL;
    Substitution turn = {0};
    substitution_add(&turn, loop->turns->indices[0], sym_floor_div(turns_number(whole), size));
    substitution_add(&turn, batch->position, sym_mod(turns_number(whole), size));
    return (Family){whole, value_in_turn(eval, entry.family->item, &turn), NULL};
}

/* What the last turn leaves in a variable. TYPE_FAMILY if no way sets it. */
static Value value_after(Eval *eval, const Loop *loop, size_t which, const Substitution *last) {
    const Assigned *variable = &loop->assigned.items[which];
    VEC(Alternative) values = {0};
    bool is_always_set = !variable->is_set_later;
    for (size_t i = 0; i < loop->ways.count; i++) {
        const Way *way = &loop->ways.items[i];
        Sym guard = substituted(way->guard, last);
        if (loop->ways.count == 1 || !path_proves(eval->path, sym_not(guard))) {
            is_always_set &= way->values[which].type != TYPE_FAMILY;
            VEC_PUSH(eval->arena, values,
                     (Alternative){guard, is_always_set
                                              ? value_in_turn(eval, way->values[which], last)
                                              : value_none()});
        }
    }
    /* Some earlier turn may have left it, which matters if its size goes by the turn. */
    if (!is_always_set && !sym_has_size(turns_count(loop->turns)) &&
        !differs_only_at_ends(eval, loop->turns, variable->kept.bytes)) {
        give_up(eval);
    }
    Handle *kept = kept_storage(eval, variable->kept.like, substituted(variable->kept.bytes, last));
    Value value = {0};
    if (is_always_set && values.count > 0 && !loop->turns->position) {
        value = value_of_alternatives(eval, values.items, values.count);
        if (!kept) {
            return value;
        }
    }
    if (value.type == TYPE_TENSOR) {
        value.handle->kept = kept;
        return value;
    }
    return value_unknown(
        eval->arena,
        (Unknown){.name = variable->name,
                  .message = "Mullion does not follow what the last turn of a loop leaves here",
                  .kept = kept});
}

static void finish_storages(Eval *eval, const Loop *loop) {
    for (size_t which = 0; which < loop->written.count; which++) {
        const Written *storage = &loop->written.items[which];
        Looped looped = {.turns = loop->turns, .start = storage->carried};
        for (size_t i = 0; i < loop->ways.count; i++) {
            VEC_PUSH(eval->arena, looped.cases,
                     (CaseStep){loop->ways.items[i].guard, loop->ways.items[i].writes[which]});
        }
        graph_looped(eval->graph, storage->before, looped);
    }
}

static void finish(Eval *eval, Summary *summary) {
    const Loop *loop = &summary->loop;
    snapshot_restore(&loop->start);
    for (size_t i = 0; i < loop->grown.count; i++) {
        const Grown *list = &loop->grown.items[i];
        Family family = family_added(eval, loop, i);
        family.kept = kept_storage(eval, list->kept.like,
                                   turn_sums(eval, loop->turns, list->kept.bytes).total);
        series_add(eval, list->items, family);
    }
    eval->graph->turn = summary->graph.turn;
    eval->graph->writes.count = summary->graph.writes.count;
    finish_storages(eval, loop);
    Substitution last = {0};
    for (int i = 0; i < loop->turns->rank; i++) {
        substitution_add(&last, loop->turns->indices[i], sym_add_int(loop->turns->counts[i], -1));
    }
    for (size_t i = 0; i < loop->assigned.count; i++) {
        const Assigned *variable = &loop->assigned.items[i];
        if (variable->is_deleted) {
            bindings_remove(variable->bindings, variable->name);
        } else {
            bool counts = variable->step && loop->turns->position;
            eval_bind(eval, variable->bindings, variable->name,
                      counts ? value_int(sym_add(variable->first,
                                                 sym_mul(turns_count(loop->turns), variable->step)))
                             : value_after(eval, loop, i, &last));
        }
    }
    if (loop->iterator) {
        iterator_pass_over(loop->iterator, !loop->ends_early);
    }
}

static void summarise(Eval *eval, void *context) {
    Summary *summary = context;
    Loop *loop = &summary->loop;
    Turns turns = {.rank = 1, .counts = {sym_int(eval->pool, ENDLESS)}};
    eval->place.ahead = loop;
    bool has_turns = !loop->iterator || iterator_turns(eval, loop->iterator, &turns);
    eval->place.ahead = NULL;
    turns.counts[0] = has_turns ? sym_add_int(turns.counts[0], -loop->skipped) : NULL;
    if (!has_turns || !loop_is_worth_summary(eval, turns_count(&turns)) ||
        !set_turns(eval, loop, turns)) {
        return;
    }
    note_start(eval, summary);
    eval->loop = loop;
    run_passes(eval, summary);
    if (loop_changes_watched(loop)) {
        give_up(eval);
    }
    if (loop->ways.count == 0 || cut_short(eval, summary)) {
        settle_raises(eval, summary);
        finish(eval, summary);
        summary->is_done = true;
    }
}

static size_t failures_of(const Eval *eval, const PyNode *node) {
    size_t count = 0;
    for (size_t i = 0; i < eval->failed_loops.count; i++) {
        count += eval->failed_loops.items[i] == node;
    }
    return count;
}

bool loop_first_item(Eval *eval, const PyNode *node, Iterator *iterator, Value *item) {
    Turns turns;
    size_t failures = eval->failed_loops.count;
    if (!iterator || !failures || eval->failed_loops.items[failures - 1] != node ||
        failures_of(eval, node) > MAX_FAILURES || iterator_tree(iterator).has_generator ||
        !iterator_turns(eval, iterator, &turns) || turns.rank > 1 ||
        !eval_decide(eval, sym_gt_int(turns.counts[0], 0))) {
        return false;
    }
    turns.indices[0] = sym_int(eval->pool, 0);
    *item = iterator_item(eval, iterator, &turns);
    return true;
}

bool loop_summarise(Eval *eval, const PyNode *node, Iterator *iterator, int skipped) {
    const Generator *generator = eval->place.generator;
    Turns turns;
    if (!loop_is_worth_summary(eval, NULL) || failures_of(eval, node) > MAX_FAILURES ||
        (generator && generator->sink.type == TYPE_NONE) ||
        (iterator && !iterator_tree(iterator).has_generator &&
         !(iterator_turns(eval, iterator, &turns) &&
           loop_is_worth_summary(eval, turns_count(&turns))))) {
        return false;
    }
    Summary whole = {0};
    note_start(eval, &whole);
    Summary summary = {
        .loop = {.node = node, .iterator = iterator, .skipped = skipped, .outer = eval->loop}};
    size_t outer_raises = eval->loop ? eval->loop->raising.count : 0;
    bool has_ended = eval_guard(eval, summarise, &summary);
    eval->loop = summary.loop.outer;
    eval->path = whole.before.path;
    eval->graph->turn = whole.graph.turn;
    if (!has_ended && (eval->wants_lists_settled || (eval->raised && summary.has_raised))) {
        eval_stop(eval, eval->raised);
    }
    if (!has_ended) {
        VEC_PUSH(eval->arena, eval->failed_loops, node);
    }
    if (!summary.is_done) {
        eval->raised = NULL;
        eval->error = (Error){0};
        eval->is_left_out = whole.before.is_left_out;
        go_back(eval, &whole);
        if (eval->loop) {
            eval->loop->raising.count = outer_raises;
        }
    }
    return summary.is_done;
}
