/* Cheaper value steps for a source of 8 bits, which has few enough values to try them all. */
#ifndef MULLION_CODEGEN_BYTES_H
#define MULLION_CODEGEN_BYTES_H

#include "analyzer/index/map.h"

/* A map that gives the same bytes for every input: this one, or one with other changes. */
const IndexMap *map_with_cheaper_changes(Arena *arena, const IndexMap *map);

#endif
