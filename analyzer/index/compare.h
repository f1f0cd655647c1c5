/* Whether two chains on one input give the same elements, decided without touching any. */
#ifndef MULLION_INDEX_COMPARE_H
#define MULLION_INDEX_COMPARE_H

#include "analyzer/graph/step.h"

/*
 * The condition under which some input makes two results of equal shape differ. It may have
 * indices in it, and is NULL if it cannot be told. It may split the path.
 */
Sym results_differ(Arena *arena, Path *path, const Step *result, const Step *wanted);

/* At fixed sizes: "result[0, 7] is input[0, 14], but should be input[0, 7]", or NULL. */
const char *results_difference(Arena *arena, Path *path, const Step *result, const Step *wanted);

#endif
