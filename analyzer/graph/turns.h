/*
 * Loops that are not unrolled. The body runs once, with its indices as unknowns, and each of its
 * steps stands for that step in every turn.
 */
#ifndef MULLION_GRAPH_TURNS_H
#define MULLION_GRAPH_TURNS_H

#include "analyzer/base/vec.h"
#include "analyzer/sym/path.h"

enum {
    MAX_TURN_RANK = 8
};

/*
 * The turns of a loop: all values of the indices, the last one fastest. A loop over
 * `product(ys, xs)` has two. A loop over a slice of such a list takes only `length` of the turns,
 * from the one numbered `first`, and `position` counts those.
 */
typedef struct {
    int rank;
    Sym indices[MAX_TURN_RANK], counts[MAX_TURN_RANK];
    Sym position, first, length; /* NULL if it takes them all */
} Turns;

/* The turns in which the body goes one way. */
typedef struct TurnCase {
    const Turns *turns;
    const struct TurnCase *outer; /* of the enclosing loop, or NULL */
    Sym guard;

} TurnCase;

/* Values for some indices. */
typedef struct {
    VEC(Sym) from, to;
} Substitution;

Sym substituted(Sym e, const Substitution *substitution);
void substitution_add(Substitution *substitution, Sym from, Sym to);

/* How many turns there are, and the number of the present one among them. */
Sym turns_count(const Turns *turns);
Sym turns_number(const Turns *turns);

/* The same among all values of the indices, even if the loop takes only some. */
Sym turns_full_count(const Turns *turns);
Sym turns_full_number(const Turns *turns);

/* That each index is in its range. */
Sym turns_in_range(const Turns *turns);

typedef VEC(Sym) TurnIndices;

/* Those of the case's loop and of the loops around it, the outermost first. None for NULL. */
TurnIndices turn_indices(Arena *arena, const TurnCase *turn);

/* The ranges and guards of the case's loop and of those around it. */
Sym turn_condition(const TurnCase *turn);

/* The substitution for the first of all values of the indices, and what it makes of `e`. */
Substitution turns_first(const Turns *turns);
Sym turns_at_first(const Turns *turns, Sym e);

/* Adds the indices that have that number among all their values. */
void turns_add_numbered(Substitution *turn, Path *path, const Turns *turns, Sym number);

bool turns_mentioned(const Turns *turns, Sym e);

#endif
