/*
 * Runs ordinary branching code for all allowed sizes.
 *
 *     Explorer *explorer = explorer_new(prover, sym_bool(pool, true));
 *     for (Path *path; (path = explorer_next(explorer));) {
 *         if (path_decide(path, sym_eq_int(size, 1))) { ... }
 *     }
 *
 * Where both answers can happen, path_decide takes one and the explorer later runs the code again
 * for the other. So the code must ask the same questions when it is given the same answers.
 */
#ifndef MULLION_SYM_PATH_H
#define MULLION_SYM_PATH_H

#include "analyzer/sym/prover.h"

typedef struct Explorer Explorer;
typedef struct Path Path;

Explorer *explorer_new(Prover *prover, Sym within);

/* Splits the values of some indices, as the turns of a loop, inside a path. A question that
 * mentions none of them splits that path instead. */
Explorer *explorer_of_indices(Path *outer, const Sym *indices, size_t count, Sym within);

/* The next part of the sizes, or NULL. */
Path *explorer_next(Explorer *explorer);

/* After the last path: the sizes that the work limit left out, which is false if none were. */
Sym explorer_unexplored(const Explorer *explorer);

/* A path for questions alone, about the sizes at which the condition holds. It cannot split. */
Path *path_within(Prover *prover, Sym condition);

SymPool *path_pool(const Path *path);
Prover *path_prover(const Path *path);

/* The answers so far, as one condition. */
Sym path_condition(const Path *path);

/* The same without those of the path that it is inside. */
Sym path_own_condition(const Path *path);

/* Splits the sizes if it must, which doubles the later work: use sym_select or path_proves where
 * that will do. The condition has no index in it but those of an explorer_of_indices. */
bool path_decide(Path *path, Sym condition);

/* Splits the sizes by the value of `e`. False if it has too many values for that. */
bool path_constant(Path *path, Sym e, int64_t *value);

/* The rest never split. */

/* Whether the condition is sure to hold on this path, for every index in it. */
bool path_proves(Path *path, Sym condition);
Answer path_find(Path *path, Sym condition, Point *found);

/* Rewrites `e` with the equalities on this path, such as `N == 1` or `H % 4 == 0`. */
Sym path_simplify(Path *path, Sym e);

/* As the sym_ functions, and simpler where the path allows. */
Sym path_floor_div(Path *path, Sym a, Sym b);
Sym path_mod(Path *path, Sym a, Sym b);
Sym path_min(Path *path, Sym a, Sym b);
Sym path_max(Path *path, Sym a, Sym b);
Sym path_select(Path *path, Sym condition, Sym if_true, Sym if_false);

/* The integer without the quotients, minima, maxima and choices that the path settles. */
Sym path_tightened(Path *path, Sym e);

#endif
