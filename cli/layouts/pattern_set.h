/* Many patterns for paths. A search tries only those that could match, so that its time does not
 * grow with their number. */
#ifndef MULLION_CLI_LAYOUTS_PATTERN_SET_H
#define MULLION_CLI_LAYOUTS_PATTERN_SET_H

#include "analyzer/spec/spec.h"

typedef struct PatternSet PatternSet;
typedef VEC(size_t) PatternNumbers;

/* Gives NULL and sets the error if a pattern is faulty, or they are too many. */
const PatternSet *pattern_set_compile(Arena *arena, Words texts, Error *error);

/* Adds the number of each pattern that matches, in no order, to `found` in `scratch`. Gives false
 * if one runs away, or matches only when it is read as a glob. */
bool pattern_set_search(const PatternSet *set, Arena *scratch, const char *path,
                        PatternNumbers *found, Error *error);

#endif
