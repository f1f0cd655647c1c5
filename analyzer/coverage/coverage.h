/* How much of the input a result holds, at fixed sizes, in memory that does not grow with them. */
#ifndef MULLION_COVERAGE_COVERAGE_H
#define MULLION_COVERAGE_COVERAGE_H

#include "analyzer/graph/step.h"

typedef struct {
    bool known;
    int64_t unread;    /* input elements that the result never holds */
    int64_t max_reads; /* the most times that it holds one */
} Coverage;

Coverage coverage_of(Arena *arena, Path *path, const Step *result);

#endif
