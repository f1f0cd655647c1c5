/* PCRE2 patterns that users write, matched under limits. They need no freeing. */
#ifndef MULLION_CLI_LAYOUTS_PATTERN_H
#define MULLION_CLI_LAYOUTS_PATTERN_H

#include "analyzer/spec/spec.h"

typedef struct Pattern Pattern;

/* Gives NULL and sets the error if the text is no pattern. The span may be zeroed. `sharers` is how
 * many patterns are tried on each subject, since they share the limit on work. */
const Pattern *pattern_compile(Arena *arena, Word text, size_t sharers, Error *error);

size_t pattern_bytes(const Pattern *pattern);

/* Searches anywhere in the subject. A runaway pattern gives false and sets the error. */
bool pattern_search(const Pattern *pattern, Arena *arena, const char *subject, bool *found,
                    Error *error);

#endif
