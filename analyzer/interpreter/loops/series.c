/* Lists and tuples with families among their items. */
#include "analyzer/interpreter/loops/turn.h"
#include "analyzer/interpreter/objects/objects.h"

enum {
    MAX_UNROLLED_LENGTHS = 512,
    MAX_UNSUMMARISED_LENGTHS = 32, /* of a loop whose turns are likely to make many steps */
    FEW_TURNS = 4
};

void series_add(Eval *eval, Items *items, Family family) {
    VEC_PUSH(
        eval->arena, *items,
        (Value){.type = TYPE_FAMILY, .family = arena_copy(eval->arena, &family, sizeof family)});
    items->has_family = true;
}

static Sym entry_length(Eval *eval, Value entry) {
    if (entry.type == TYPE_FAMILY && !entry.family->turns) {
        eval_unsupported(eval, "a list that is read by the loop that builds it");
    }
    return entry.type == TYPE_FAMILY ? turns_count(entry.family->turns) : sym_int(eval->pool, 1);
}

static Sym length_with_repeats(Eval *eval, Value series) {
    Sym length = sym_int(eval->pool, 0);
    for (size_t i = 0; i < series.items->count; i++) {
        length = sym_add(length, entry_length(eval, series.items->items[i]));
    }
    return length;
}

Sym series_length(Eval *eval, Value series) {
    bool is_set = series.type == TYPE_SERIES && series.series_type == TYPE_SET;
    return length_with_repeats(eval, is_set ? series_sorted(eval, series) : series);
}

const Family *series_family(Eval *eval, Value series) {
    if (series.series_type == TYPE_SET) {
        eval_unsupported(eval, "the order of a set");
    }
    series_length(eval, series);
    return series.items->count == 1 ? series.items->items[0].family : NULL;
}

static Value family_item(Eval *eval, const Family *family, Sym position) {
    const Turns *turns = family->turns;
    Substitution turn = {0};
    if (turns->position) {
        substitution_add(&turn, turns->position, position);
        position = sym_add(position, turns->first);
    }
    turns_add_numbered(&turn, eval->path, turns, position);
    return value_in_turn(eval, family->item, &turn);
}

Value series_item(Eval *eval, Value series, Sym position) {
    VEC(Alternative) alternatives = {0};
    Sym start = sym_int(eval->pool, 0);
    for (size_t i = 0; i < series.items->count; i++) {
        Value entry = series.items->items[i];
        Sym end = sym_add(start, entry_length(eval, entry));
        bool is_last = i + 1 == series.items->count;
        if ((is_last && alternatives.count == 0) ||
            !path_proves(eval->path, sym_or(sym_lt(position, start), sym_ge(position, end)))) {
            Value item = entry.type == TYPE_FAMILY
                             ? family_item(eval, entry.family, sym_sub(position, start))
                             : entry;
            VEC_PUSH(eval->arena, alternatives, (Alternative){sym_lt(position, end), item});
        }
        start = end;
    }
    return eval_known(eval, value_of_alternatives(eval, alternatives.items, alternatives.count));
}

static Value series_of(Eval *eval, Type type, Family family) {
    Value series = value_collection(eval->arena, type);
    series_add(eval, series.items, family);
    return value_refreshed(series);
}

/* The items at `count` positions, `step` apart. */
static Value series_part(Eval *eval, Value series, Type type, const Range *positions) {
    Sym count = path_tightened(eval->path, positions->length);
    if (!eval_decide(eval, sym_gt_int(count, 0))) {
        return value_collection(eval->arena, type);
    }
    const Family *whole = series.items->count == 1 ? series.items->items[0].family : NULL;
    if (whole && whole->turns->rank > 1 && !whole->turns->position &&
        sym_is_int(positions->step, 1)) {
        Turns *turns = arena_copy(eval->arena, whole->turns, sizeof *turns);
        turns->first = positions->start;
        turns->length = path_tightened(eval->path, count);
        turns->position = loop_index(eval, turns->length);
        return series_of(eval, type, (Family){turns, whole->item, whole->kept});
    }
    const Turns *turns =
        turns_renewed(eval, (Turns){.rank = 1, .counts = {path_tightened(eval->path, count)}});
    Path *outer = eval->path;
    eval->path =
        path_within(path_prover(outer), sym_and(path_condition(outer), turns_in_range(turns)));
    Value item = series_item(eval, series, range_item(positions, turns->indices[0]).sym);
    eval->path = outer;
    return series_of(eval, type, (Family){turns, item, whole ? whole->kept : NULL});
}

Value series_get(Eval *eval, Value series, Value index) {
    series_family(eval, series);
    if (eval->loop && index.type == TYPE_SLICE) {
        eval->loop->has_batches = true;
    }
    Sym length = series_length(eval, series);
    Range all = {sym_int(eval->pool, 0), length, sym_int(eval->pool, 1), length};
    Value picked = range_get(eval, &all, index);
    return picked.type == TYPE_RANGE
               ? series_part(eval, series, (Type)series.series_type, picked.range)
               : series_item(eval, series, picked.sym);
}

bool series_replace(Eval *eval, Value series, Value index, Value item) {
    const Value *parts = index.type == TYPE_SLICE ? index.items->items : NULL;
    if (series.series_type != TYPE_LIST) {
        return false;
    }
    if (parts && parts[0].type == TYPE_NONE && parts[1].type == TYPE_NONE &&
        parts[2].type == TYPE_NONE) {
        *series.items = *collection_or_series(eval, TYPE_LIST, item).items;
        return true;
    }
    if (index.type != TYPE_INT || !sym_is_int(index.sym, -1)) {
        return false;
    }
    series_get(eval, series, index);
    Sym rest = sym_add_int(series_length(eval, series), -1);
    Value changed =
        series_part(eval, series, TYPE_LIST,
                    &(Range){sym_int(eval->pool, 0), rest, sym_int(eval->pool, 1), rest});
    collection_add(eval, changed, item);
    *series.items = *changed.items;
    return true;
}

Sym series_contains(Eval *eval, Value series, Value item) {
    Sym contains = sym_bool(eval->pool, false);
    for (size_t i = 0; i < series.items->count; i++) {
        Value entry = series.items->items[i];
        Sym length = entry_length(eval, entry);
        if (entry.type != TYPE_FAMILY) {
            contains = sym_or(contains, compare_keys(eval, entry, item));
            continue;
        }
        const Family *family = entry.family;
        Sym at = family->turns->rank == 1 && family->item.type == TYPE_INT && item.type == TYPE_INT
                     ? first_turn_where(eval, family->turns->indices[0],
                                        sym_ge(family->item.sym, item.sym), length)
                     : NULL;
        Sym found =
            at ? sym_and(sym_lt(at, length), sym_eq(family_item(eval, family, at).sym, item.sym))
               : NULL;
        if (!found ||
            !path_proves(eval->path,
                         sym_or(found, sym_not(sym_and(turns_in_range(family->turns),
                                                       sym_eq(family->item.sym, item.sym)))))) {
            eval_unsupported(eval, "a search in this list");
        }
        contains = sym_or(contains, found);
    }
    return contains;
}

void loop_leave_out(Eval *eval) {
    eval->error = (Error){eval->place.at, LOOP_LEFT_OUT,
                          "narrow the sizes that it depends on, or fix them with --set"};
    eval->is_left_out = true;
    eval_stop(eval, NULL);
}

Wide loop_unrolled_length(Eval *eval, Sym length) {
    Interval range = sym_bounds(length);
    if (eval->strategy.loops == LOOPS_SHORT && range.low > MAX_SHORT_TURNS &&
        !eval->place.constructing) {
        eval->wants_summaries = true;
        eval_unsupported(eval, "so long a loop, turn by turn");
    }
    if (range.low < range.high && path_proves(eval->path, sym_eq_int(length, 1))) {
        return 1;
    }
    bool has_many = range.high - range.low >
                    (eval->failed_loops.count > 0 && eval->strategy.loops == LOOPS_SUMMARISED
                         ? MAX_UNSUMMARISED_LENGTHS
                         : MAX_UNROLLED_LENGTHS);
    if (has_many && !sym_has_index(length) && !eval->graph->turn) {
        Maximum fewest =
            prover_maximize(path_prover(eval->path), sym_bool(eval->pool, true), sym_neg(length));
        if (!eval_decide(
                eval, sym_le_int(length, (fewest.found ? -fewest.value : range.low) + FEW_TURNS)) &&
            !sym_is_constant(path_simplify(eval->path, length))) {
            loop_leave_out(eval);
        }
    }
    if (range.high - range.low > FEW_TURNS && !eval->graph->split_loop.source) {
        eval->graph->split_loop = eval->place.at;
    }
    return eval_constant(eval, length, "the length of this loop");
}

Value series_listed(Eval *eval, Value series) {
    series_family(eval, series);
    Value list = value_collection(eval->arena, (Type)series.series_type);
    Wide length = loop_unrolled_length(eval, series_length(eval, series));
    for (Wide i = 0; i < length; i++) {
        collection_add(eval, list, series_item(eval, series, sym_int(eval->pool, i)));
    }
    return list;
}

/* Repeats can only be at the end, as where the last starts are all held at `size - tile`. */
Value series_sorted(Eval *eval, Value series) {
    Sym length = length_with_repeats(eval, series);
    Range all = {sym_int(eval->pool, 0), length, sym_int(eval->pool, 1), length};
    Value list = series_part(eval, series, TYPE_LIST, &all);
    if (list.type != TYPE_SERIES) {
        return list;
    }
    const Family *family = list.items->items[0].family;
    if (family->turns->rank == 1 && family->item.type == TYPE_INT) {
        Sym index = family->turns->indices[0];
        Sym item = family->item.sym;
        Sym next = family_item(eval, family, sym_add_int(index, 1)).sym;
        Sym is_last = sym_ge(sym_add_int(index, 1), length);
        bool is_set = series.series_type == TYPE_SET;
        if (path_proves(eval->path,
                        sym_or(is_last, is_set ? sym_lt(item, next) : sym_le(item, next)))) {
            return list;
        }
        Sym highest =
            path_tightened(eval->path, family_item(eval, family, sym_add_int(length, -1)).sym);
        Sym end =
            is_set ? first_turn_where(eval, index, sym_ge(item, highest), sym_add_int(length, -1))
                   : NULL;
        if (end &&
            path_proves(eval->path,
                        sym_or(is_last, sym_or(sym_and(sym_lt(index, end), sym_lt(item, next)),
                                               sym_and(sym_ge(index, end), sym_eq(item, next)))))) {
            all.length = sym_add_int(end, 1);
            return series_part(eval, list, TYPE_LIST, &all);
        }
    }
    eval_unsupported(eval, "sorting a list whose length depends on the sizes");
}
