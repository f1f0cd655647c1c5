/*
 * Keeps a system in its one form, in which every unknown starts at 0. Each change is a
 * substitution, made in all the constraints and noted on the trail.
 *
 * Take H in [512, 4096] with H % 384 == 0, and ask for the smallest. H enters as 512 + x, with x of
 * width 3584, and its quotient as 1 + q:
 *
 *     the constraint             the change         the trail, latest first
 *     x - 384*q + 128 == 0       x := 384*q - 128   x = 384*q - 128
 *     384*q - 128 >= 0           q := q + 1         q = q + 1, x = 384*q - 128
 *     384*q + 256 >= 0
 *
 * The second constraint is what remains of x >= 0. The third holds at the origin, q = 0. Running
 * the trail from there gives q = 1, then x = 256, and so H = 768.
 */
#include "analyzer/sym/solver/system.h"

#include <string.h>

Constraint constraint_on(Relation relation, Poly poly) {
    return (Constraint){.relation = relation, .poly = poly, .unknowns = poly.unknowns};
}

Constraint constraint_joining(PolyMaker *maker, Relation relation, const Constraint *parts,
                              size_t count) {
    Constraint joined = {.relation = relation,
                         .parts = arena_copy(maker->arena, parts, count * sizeof *parts),
                         .part_count = count};
    maker->terms_handled += (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        joined.unknowns = set_union(joined.unknowns, parts[i].unknowns);
    }
    return joined;
}

Constraint constraint_negated(PolyMaker *maker, const Constraint *constraint) {
    Relation relation = constraint->relation;
    if (relation == IS_NONNEGATIVE) {
        return constraint_on(relation, poly_plus(poly_negate(maker, constraint->poly), -1));
    }
    if (relation == IS_ZERO || relation == IS_NONZERO) {
        return constraint_on(relation == IS_ZERO ? IS_NONZERO : IS_ZERO, constraint->poly);
    }
    Constraint *parts = ARENA_ARRAY(maker->arena, Constraint, constraint->part_count);
    for (size_t i = 0; i < constraint->part_count; i++) {
        parts[i] = constraint_negated(maker, &constraint->parts[i]);
    }
    return constraint_joining(maker, relation == ALL_OF ? ANY_OF : ALL_OF, parts,
                              constraint->part_count);
}

bool constraint_holds_at_origin(const Constraint *constraint) {
    Relation relation = constraint->relation;
    if (relation < ALL_OF) {
        Wide value = constraint->poly.constant;
        return relation == IS_NONNEGATIVE ? value >= 0 : (value == 0) == (relation == IS_ZERO);
    }
    bool deciding = relation == ANY_OF;
    for (size_t i = 0; i < constraint->part_count; i++) {
        if (constraint_holds_at_origin(&constraint->parts[i]) == deciding) {
            return deciding;
        }
    }
    return !deciding;
}

System system_new(PolyMaker *maker) {
    return (System){.maker = maker, .widths = ARENA_ARRAY(maker->arena, Wide, MAX_UNKNOWNS)};
}

System system_copy(const System *system) {
    Arena *arena = system->maker->arena;
    System copy = *system;
    size_t count = system->constraints.count;
    copy.widths = arena_copy(arena, system->widths, MAX_UNKNOWNS * sizeof(Wide));
    copy.constraints.items =
        arena_copy(arena, system->constraints.items, count * sizeof(Constraint));
    copy.constraints.capacity = count;
    return copy;
}

void system_require(System *system, Constraint constraint) {
    VEC_PUSH(system->maker->arena, system->constraints, constraint);
}

Poly system_add_unknown(System *system, Interval range) {
    Wide width = wide_add(range.high, -range.low);
    if (system->unknown_count + 1 == MAX_UNKNOWNS || !wide_is_exact(width)) {
        system->maker->overflowed = true;
        return poly_constant(0);
    }
    if (width <= 0) {
        return poly_constant(range.low);
    }
    UnknownId x = (UnknownId)++system->unknown_count;
    system->widths[x] = width;
    return poly_plus(poly_unknown(system->maker, x), range.low);
}

static void substitute_in(PolyMaker *maker, Constraint *constraint, UnknownId x, Poly value) {
    if (!set_has(constraint->unknowns, x)) {
        return;
    }
    if (constraint->relation < ALL_OF) {
        constraint->poly = poly_substitute(maker, constraint->poly, x, value);
        constraint->unknowns = constraint->poly.unknowns;
        return;
    }
    Constraint *parts =
        arena_copy(maker->arena, constraint->parts, constraint->part_count * sizeof *parts);
    constraint->parts = parts;
    constraint->unknowns = (UnknownSet){{0}};
    for (size_t i = 0; i < constraint->part_count; i++) {
        substitute_in(maker, &parts[i], x, value);
        constraint->unknowns = set_union(constraint->unknowns, parts[i].unknowns);
    }
}

static void substitute(System *system, UnknownId x, Poly value) {
    PolyMaker *maker = system->maker;
    for (size_t i = 0; i < system->constraints.count; i++) {
        substitute_in(maker, &system->constraints.items[i], x, value);
    }
    system->objective = poly_substitute(maker, system->objective, x, value);
    Trail step = {x, value, system->trail};
    system->trail = arena_copy(maker->arena, &step, sizeof step);
}

void system_substitute_within_range(System *system, UnknownId x, Poly value) {
    substitute(system, x, value);
    Poly room = poly_plus(poly_negate(system->maker, value), system->widths[x]);
    Constraint ends[] = {constraint_on(IS_NONNEGATIVE, value), constraint_on(IS_NONNEGATIVE, room)};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        ends[i].is_range = true;
        system_require(system, ends[i]);
    }
}

void system_restrict(System *system, UnknownId x, Wide low, Wide high) {
    if (low > high) {
        system->is_empty = true;
        return;
    }
    if (low == high) {
        substitute(system, x, poly_constant(low));
    } else if (low > 0) {
        substitute(system, x, poly_plus(poly_unknown(system->maker, x), low));
    }
    system->widths[x] = high - low;
}

void system_origin(const System *system, Wide *values) {
    memset(values, 0, MAX_UNKNOWNS * sizeof *values);
    for (const Trail *step = system->trail; step; step = step->earlier) {
        values[step->x] = poly_evaluate(step->value, values);
    }
}
