/* Whether two indices of a strided tensor share an element. */
#ifndef MULLION_INDEX_ALIASING_H
#define MULLION_INDEX_ALIASING_H

#include "analyzer/graph/tensor.h"

#define WRITES_TWICE "it writes in place where two indices can share an element"

/* The exact condition, which may have indices in it. */
Sym tensor_aliases_itself(Arena *arena, Path *path, const Tensor *tensor);

/* At fixed sizes: two such indices, with a place for each axis. False if none is found. */
bool tensor_find_aliases(Arena *arena, Path *path, const Tensor *tensor, Sym *first, Sym *second);

#endif
