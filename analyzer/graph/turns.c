#include "analyzer/graph/turns.h"

Sym substituted(Sym e, const Substitution *substitution) {
    if (!e || !sym_has_index(e) || substitution->from.count == 0) {
        return e;
    }
    return sym_substitute(e, substitution->from.items, substitution->to.items,
                          substitution->from.count);
}

/* It never changes a list that a copy of the substitution shares. The new value goes first, and
 * wins. */
void substitution_add(Substitution *substitution, Sym from, Sym to) {
    Substitution longer = {0};
    Arena *arena = sym_arena(from);
    VEC_PUSH(arena, longer.from, from);
    VEC_PUSH(arena, longer.to, to);
    for (size_t i = 0; i < substitution->from.count; i++) {
        VEC_PUSH(arena, longer.from, substitution->from.items[i]);
        VEC_PUSH(arena, longer.to, substitution->to.items[i]);
    }
    *substitution = longer;
}

Sym turns_full_count(const Turns *turns) {
    return sym_product(sym_pool(turns->counts[0]), turns->counts, turns->rank);
}

Sym turns_full_number(const Turns *turns) {
    Sym number = turns->indices[0];
    for (int i = 1; i < turns->rank; i++) {
        number = sym_add(sym_mul(number, turns->counts[i]), turns->indices[i]);
    }
    return number;
}

Sym turns_count(const Turns *turns) {
    return turns->position ? turns->length : turns_full_count(turns);
}

Sym turns_number(const Turns *turns) {
    return turns->position ? turns->position : turns_full_number(turns);
}

Sym turns_in_range(const Turns *turns) {
    Sym inside = sym_bool(sym_pool(turns->counts[0]), true);
    for (int i = 0; i < turns->rank; i++) {
        inside = sym_and(inside, sym_lt(turns->indices[i], turns->counts[i]));
    }
    return turns->position ? sym_and(inside, sym_lt(turns->position, turns->length)) : inside;
}

/* That the position agrees with the indices. Proofs do without it if they can, as it ties all axes.
 */
static Sym turns_tie(const Turns *turns) {
    if (!turns->position) {
        return sym_bool(sym_pool(turns->counts[0]), true);
    }
    return sym_eq(sym_add(turns->first, turns->position), turns_full_number(turns));
}

bool turns_mentioned(const Turns *turns, Sym e) {
    bool mentioned = turns->position && sym_mentions(e, turns->position);
    for (int i = 0; i < turns->rank && !mentioned; i++) {
        mentioned = sym_mentions(e, turns->indices[i]);
    }
    return mentioned;
}

TurnIndices turn_indices(Arena *arena, const TurnCase *turn) {
    TurnIndices indices = turn ? turn_indices(arena, turn->outer) : (TurnIndices){0};
    for (int i = 0; turn && i < turn->turns->rank; i++) {
        VEC_PUSH(arena, indices, turn->turns->indices[i]);
    }
    if (turn && turn->turns->position) {
        VEC_PUSH(arena, indices, turn->turns->position);
    }
    return indices;
}

Sym turn_condition(const TurnCase *turn) {
    Sym own = sym_and(turn->guard, sym_and(turns_in_range(turn->turns), turns_tie(turn->turns)));
    return turn->outer ? sym_and(turn_condition(turn->outer), own) : own;
}

Substitution turns_first(const Turns *turns) {
    Substitution first = {0};
    Sym zero = sym_int(sym_pool(turns->counts[0]), 0);
    for (int i = 0; i < turns->rank; i++) {
        substitution_add(&first, turns->indices[i], zero);
    }
    if (turns->position) {
        substitution_add(&first, turns->position, zero);
    }
    return first;
}

Sym turns_at_first(const Turns *turns, Sym e) {
    Substitution first = turns_first(turns);
    return substituted(e, &first);
}

void turns_add_numbered(Substitution *turn, Path *path, const Turns *turns, Sym number) {
    const Substitution outer = *turn;
    for (int i = turns->rank; i-- > 1;) {
        Sym count = substituted(turns->counts[i], &outer);
        Sym rest = path_tightened(path, sym_floor_div(number, count));
        substitution_add(turn, turns->indices[i], sym_sub(number, sym_mul(rest, count)));
        number = rest;
    }
    substitution_add(turn, turns->indices[0], number);
}
