/* What an iterator gives in any one turn, without going through those before it. */
#include "analyzer/interpreter/loops/turn.h"
#include "analyzer/interpreter/objects/objects.h"

enum {
    FIRST_LOOP_SLOT = 1 << 16, /* past those of nests */
    FEW_TURNS = 4,
    MAX_GUESSES = 24,
    MAX_LISTED_VALUES = 8,
    MAX_TILE_VALUES = 16
};

bool loop_is_worth_summary(const Eval *eval, Sym count) {
    const Place *place = &eval->place;
    return eval->strategy.loops == LOOPS_SUMMARISED && !place->speculating &&
           !place->constructing && !place->env->lenient &&
           (!count || !sym_is_constant(count) ||
            sym_value(count) > ((eval->strategy.summarises_few && !place->env->in_library) ||
                                        (eval->loop && eval->loop->has_batches)
                                    ? 1
                                    : FEW_TURNS));
}

static bool has_loop_after(const PyNode *node, size_t place) {
    bool has = node && (node->kind == PY_FOR || node->kind == PY_WHILE) && node->span.start > place;
    for (size_t i = 0; node && node->kind == PY_BLOCK && i < node->items.count && !has; i++) {
        has = has_loop_after(node->items.items[i], place);
    }
    return has ||
           (node && (has_loop_after(node->body, place) || has_loop_after(node->otherwise, place)));
}

Sym loop_settle_tile(Eval *eval, Sym least, const Value *values, size_t count) {
    if (!sym_has_size(least) || eval->place.loop_start || eval->place.env->in_library ||
        !loop_is_worth_summary(eval, NULL) ||
        !has_loop_after(eval->place.env->code, eval->place.at.start)) {
        return least;
    }
    for (size_t i = 0; i < count; i++) {
        if (values[i].type != TYPE_INT || !sym_is_constant(values[i].sym)) {
            continue;
        }
        if (eval_decide(eval, sym_eq(least, values[i].sym))) {
            return values[i].sym;
        }
        bool has_few = sym_value(values[i].sym) - sym_bounds(least).low <= MAX_TILE_VALUES;
        return has_few ? sym_int(eval->pool, eval_constant(eval, least, "this size"))
                       : path_tightened(eval->path, least);
    }
    return least;
}

bool loop_listed_size(const Eval *eval, Sym e) {
    bool mentions = false;
    for (size_t i = 0; i < eval->program->sizes.count; i++) {
        const FreeSize *size = &eval->program->sizes.items[i];
        mentions |= size->values.count > 0 && size->values.count <= MAX_LISTED_VALUES &&
                    !sym_is_constant(size->symbol) &&
                    sym_mentions(e, sym_term(size->symbol, 0).factors[0]);
    }
    return mentions;
}

Sym loop_count(Eval *eval, Sym count) {
    if (!eval->strategy.settles_lists && loop_listed_size(eval, count)) {
        eval->wants_lists_settled = true;
        eval_unsupported(eval, "a stride that is not a number");
    }
    return path_proves(eval->path, sym_eq_int(count, 1)) ? sym_int(eval->pool, 1)
                                                         : path_tightened(eval->path, count);
}

Sym loop_index(Eval *eval, Sym count) {
    Sym extent = sym_has_index(count) ? sym_int(eval->pool, sym_bounds(count).high) : count;
    eval->graph->has_summary = true;
    return sym_index(FIRST_LOOP_SLOT + eval->indices++,
                     path_max(eval->path, extent, sym_int(eval->pool, 1)));
}

const Turns *turns_renewed(Eval *eval, Turns turns) {
    for (int i = 0; i < turns.rank; i++) {
        turns.indices[i] = loop_index(eval, turns.counts[i]);
    }
    turns.position = turns.length ? loop_index(eval, turns.length) : NULL;
    return arena_copy(eval->arena, &turns, sizeof turns);
}

static bool are_integers(const Items *items) {
    bool are = items->count > 0;
    for (size_t i = 0; i < items->count; i++) {
        are &= items->items[i].type == TYPE_INT;
    }
    return are;
}

static bool sequence_turns(Eval *eval, Value source, bool may_be_listed, Turns *turns) {
    const Family *family = source.type == TYPE_SERIES ? series_family(eval, source) : NULL;
    if (family) {
        *turns = *family->turns;
        return true;
    }
    if (source.type != TYPE_RANGE && source.type != TYPE_SERIES &&
        !(may_be_listed && value_is_sequence(source) && are_integers(source.items))) {
        return false;
    }
    *turns = (Turns){
        .rank = 1,
        .counts = {source.type == TYPE_RANGE ? source.range->length : series_length(eval, source)}};
    return true;
}

static Value sequence_item_at(Eval *eval, Value source, Sym position) {
    return source.type == TYPE_RANGE ? range_item(source.range, position)
                                     : series_item(eval, source, position);
}

/* The turns are its own, from the dimension `*used` on. */
static Value sequence_item(Eval *eval, Value source, const Turns *turns, int *used) {
    const Family *family = source.type == TYPE_SERIES ? series_family(eval, source) : NULL;
    if (!family) {
        return sequence_item_at(eval, source, turns->indices[(*used)++]);
    }
    Substitution turn = {0};
    for (int i = 0; i < family->turns->rank; i++) {
        substitution_add(&turn, family->turns->indices[i], turns->indices[(*used)++]);
    }
    if (family->turns->position) {
        substitution_add(&turn, family->turns->position, turns->position);
    }
    return value_in_turn(eval, family->item, &turn);
}

static bool product_turns(Eval *eval, const Items *groups, Turns *turns) {
    *turns = (Turns){0};
    for (size_t i = 0; i < groups->count; i++) {
        Turns own;
        if (!sequence_turns(eval, value_refreshed(groups->items[i]), true, &own) || own.position ||
            turns->rank + own.rank > MAX_TURN_RANK) {
            return false;
        }
        for (int k = 0; k < own.rank; k++) {
            turns->counts[turns->rank++] = own.counts[k];
        }
    }
    return turns->rank > 0;
}

/* The place of the one with the most dimensions, whose turns the others share. */
static size_t leader_of(Eval *eval, const Items *groups, Turns *turns) {
    size_t leader = 0;
    Sym shortest = NULL;
    for (size_t i = 0; i < groups->count; i++) {
        Turns own;
        if (!iterator_turns(eval, groups->items[i].iterator, &own)) {
            return groups->count;
        }
        shortest = shortest ? path_min(eval->path, shortest, turns_count(&own)) : turns_count(&own);
        if (i == 0 || own.rank > turns->rank) {
            *turns = own;
            leader = i;
        }
    }
    if (shortest && turns->rank == 1) {
        turns->counts[0] = shortest;
    }
    return shortest && path_proves(eval->path, sym_eq(shortest, turns_count(turns)))
               ? leader
               : groups->count;
}

bool iterator_is_outgrown(const Iterator *iterator) {
    Value source = value_refreshed(iterator->source);
    return iterator->kind == ITERATE_REVERSED && source.type == TYPE_SERIES &&
           source.items->count != iterator->length;
}

void iterator_pass_over(Iterator *iterator, bool is_to_the_end) {
    if (iterator->finished || iterator->is_lost) {
        return;
    }
    iterator->finished = is_to_the_end;
    iterator->is_lost = !is_to_the_end;
    if (iterator->kind == ITERATE_ENUMERATE) {
        iterator_pass_over(iterator->source.iterator, is_to_the_end);
    }
    for (size_t i = 0; iterator->kind == ITERATE_ZIP && i < iterator->source.items->count; i++) {
        iterator_pass_over(iterator->source.items->items[i].iterator, false);
    }
}

IteratorTree iterator_tree(Iterator *iterator) {
    IteratorTree tree = {{iterator}, .count = 1, .is_simple = true};
    for (size_t at = 0; at < tree.count && tree.is_simple; at++) {
        const Iterator *next = tree.items[at];
        bool is_zip = next->kind == ITERATE_ZIP;
        tree.has_generator |= next->kind == ITERATE_GENERATOR;
        if (next->finished || !(is_zip || next->kind == ITERATE_ENUMERATE)) {
            continue;
        }
        for (size_t i = 0; tree.is_simple && i < (is_zip ? next->source.items->count : 1); i++) {
            Iterator *inner = (is_zip ? next->source.items->items[i] : next->source).iterator;
            tree.is_simple = tree.count < COUNT_OF(tree.items);
            for (size_t k = 0; k < tree.count; k++) {
                tree.is_simple &= tree.items[k] != inner;
            }
            if (tree.is_simple) {
                tree.items[tree.count++] = inner;
            }
        }
    }
    return tree;
}

void iterator_set_lost(Iterator *iterator, bool is_lost) {
    IteratorTree tree = iterator_tree(iterator);
    for (size_t i = 0; i < tree.count; i++) {
        tree.items[i]->is_lost = is_lost;
    }
}

bool iterator_turns(Eval *eval, Iterator *iterator, Turns *turns) {
    if (iterator->taken > 0 || iterator->finished || iterator->is_lost ||
        iterator_is_outgrown(iterator) || !iterator_tree(iterator).is_simple) {
        return false;
    }
    eval_spend(eval, 1);
    switch (iterator->kind) {
    case ITERATE_SEQUENCE:
        return sequence_turns(eval, value_refreshed(iterator->source),
                              eval->strategy.summarises_few, turns);
    case ITERATE_REVERSED:
        return sequence_turns(eval, value_refreshed(iterator->source), false, turns) &&
               turns->rank == 1;
    case ITERATE_ENUMERATE:
        return iterator_turns(eval, iterator->source.iterator, turns);
    case ITERATE_ZIP:
        return leader_of(eval, iterator->source.items, turns) < iterator->source.items->count &&
               !iterator->strict;
    case ITERATE_PRODUCT:
        return product_turns(eval, iterator->source.items, turns);
    case ITERATE_GENERATOR:
        return eval->place.ahead && generator_run_ahead(eval, iterator) &&
               iterator_turns(eval, iterator, turns);
    default:
        return false;
    }
}

/* What one of the iterators of a `zip` gives, whose own turns may be laid out in another way. */
static Value item_numbered(Eval *eval, Iterator *iterator, const Turns *shared) {
    Turns own;
    iterator_turns(eval, iterator, &own);
    bool is_alike = own.rank == shared->rank && own.first == shared->first;
    for (int i = 1; is_alike && i < own.rank; i++) {
        is_alike = own.counts[i] == shared->counts[i];
    }
    if (is_alike) {
        return iterator_item(eval, iterator, shared);
    }
    if (own.rank > 1) {
        eval_unsupported(eval, "a `zip` of loops that are nested in different ways");
    }
    own.indices[0] = turns_number(shared);
    return iterator_item(eval, iterator, &own);
}

Value iterator_item(Eval *eval, const Iterator *iterator, const Turns *turns) {
    Value source = value_refreshed(iterator->source);
    Value row = value_collection(eval->arena, TYPE_TUPLE);
    int used = 0;
    if (iterator->kind == ITERATE_SEQUENCE) {
        return sequence_item(eval, source, turns, &used);
    }
    if (iterator->kind == ITERATE_REVERSED) {
        Sym length = source.type == TYPE_RANGE ? source.range->length : series_length(eval, source);
        return sequence_item_at(eval, source, sym_sub(sym_add_int(length, -1), turns->indices[0]));
    }
    if (iterator->kind == ITERATE_ENUMERATE) {
        collection_add(eval, row, value_int(sym_add(iterator->start, turns_number(turns))));
        collection_add(eval, row, iterator_item(eval, source.iterator, turns));
        return row;
    }
    for (size_t i = 0; i < source.items->count; i++) {
        Value group = value_refreshed(source.items->items[i]);
        collection_add(eval, row,
                       iterator->kind == ITERATE_ZIP ? item_numbered(eval, group.iterator, turns)
                                                     : sequence_item(eval, group, turns, &used));
    }
    return row;
}

bool iterator_drain_family(Eval *eval, Iterator *iterator, Value collection) {
    Turns counts;
    bool is_many = collection.type != TYPE_DICT && loop_is_worth_summary(eval, NULL) &&
                   iterator_turns(eval, iterator, &counts) &&
                   loop_is_worth_summary(eval, turns_count(&counts));
    if (!is_many || !eval_decide(eval, sym_gt_int(turns_count(&counts), 0))) {
        return false;
    }
    counts.counts[0] = loop_count(eval, counts.counts[0]);
    const Turns *turns = turns_renewed(eval, counts);
    Path *outer = eval->path;
    eval->path =
        path_within(path_prover(outer), sym_and(path_condition(outer), turns_in_range(turns)));
    Value item = iterator_item(eval, iterator, turns);
    eval->path = outer;
    series_add(eval, collection.items, (Family){turns, item, NULL});
    iterator_pass_over(iterator, true);
    return true;
}

typedef VEC(Sym) Guesses;

/* Where `e >= 0` may change, for each way through its minima, maxima and choices. */
static void add_roots(Eval *eval, Guesses *guesses, Sym e, Sym index) {
    Sym slope = NULL;
    Sym rest = NULL;
    if (guesses->count >= MAX_GUESSES || !sym_mentions(e, index)) {
        return;
    }
    if (sym_linear_in(e, index, &slope, &rest)) {
        bool rises = path_proves(eval->path, sym_gt_int(slope, 0));
        VEC_PUSH(eval->arena, *guesses,
                 rises ? sym_ceil_div(sym_neg(rest), slope)
                       : sym_add_int(sym_floor_div(rest, sym_neg(slope)), 1));
        return;
    }
    Sym atom = sym_atom_around(e, index);
    size_t count = atom && sym_kind(atom) != SYM_QUOTIENT ? sym_operand_count(atom) : 0;
    for (size_t i = count >= 2 ? count - 2 : count; i < count; i++) {
        add_roots(eval, guesses, sym_substitute(e, &atom, (Sym[]){sym_operand(atom, i)}, 1), index);
    }
}

static void add_guesses(Eval *eval, Guesses *guesses, Sym condition, Sym index) {
    SymKind kind = sym_kind(condition);
    if (kind == SYM_AND || kind == SYM_OR) {
        for (size_t i = 0; i < sym_operand_count(condition); i++) {
            add_guesses(eval, guesses, sym_operand(condition, i), index);
        }
        return;
    }
    add_roots(eval, guesses, sym_operand(condition, 0), index);
    if (kind != SYM_NONNEGATIVE) {
        add_roots(eval, guesses, sym_neg(sym_operand(condition, 0)), index);
    }
}

Sym first_turn_where(Eval *eval, Sym index, Sym condition, Sym limit) {
    Guesses guesses = {0};
    Sym zero = sym_int(eval->pool, 0);
    add_guesses(eval, &guesses, condition, index);
    VEC_PUSH(eval->arena, guesses, limit ? limit : zero);
    for (size_t i = 0; i < guesses.count; i++) {
        Sym guess = path_max(eval->path, guesses.items[i], zero);
        guess = limit ? path_min(eval->path, guess, limit) : guess;
        Sym stops = sym_substitute(condition, &index, &guess, 1);
        eval_spend(eval, PROOF_WORK);
        if (path_proves(eval->path, limit ? sym_or(stops, sym_eq(guess, limit)) : stops) &&
            path_proves(eval->path, sym_or(sym_ge(index, guess), sym_not(condition)))) {
            return guess;
        }
    }
    return NULL;
}
