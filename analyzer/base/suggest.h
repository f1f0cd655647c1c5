/* "Did you mean": the known name that is nearest to a misspelt one. */
#ifndef MULLION_BASE_SUGGEST_H
#define MULLION_BASE_SUGGEST_H

#include "analyzer/base/arena.h"

/* Start one as `Suggestion suggestion = {.typed = name};` and offer it each known name. */
typedef struct {
    const char *typed;
    const char *best; /* NULL while nothing is near enough */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *known);

/* "did you mean `best`?", or NULL. */
const char *suggestion_help(Arena *arena, const Suggestion *suggestion);

#endif
