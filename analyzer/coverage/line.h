/*
 * A count for each integer, zero outside a finite range, stored as arithmetic progressions.
 *
 * A train adds its weight at evenly spaced positions: either to the counts themselves, or, in a
 * line of edges, to the differences between neighbouring counts. Any number of windows of any size
 * is then two trains: one up at the starts, and one down at the ends.
 */
#ifndef MULLION_COVERAGE_LINE_H
#define MULLION_COVERAGE_LINE_H

#include "analyzer/base/vec.h"
#include "analyzer/base/wide.h"

/* Every position lies well within plus or minus this. */
#define LINE_REACH ((int64_t)1 << 61)

typedef struct {
    int64_t start, period, count, weight;
} Train;

typedef struct {
    VEC(Train) trains;
    bool is_edges;
} Line;

/* Once the work is spent, all that is made from then on is meaningless. */
typedef struct {
    Arena *arena;
    int64_t work_left;
} Workshop;

/* Gives false if there was not that much left. */
bool workshop_spend(Workshop *shop, Wide work);

int64_t train_last(Train train);
void line_add_train(Workshop *shop, Line *line, Train train);

/* Adds `weight` to the count at one position. */
void line_add_point(Workshop *shop, Line *line, int64_t position, int64_t weight);

/* Adds a line of the same kind, with its position x at `factor * x + shift`. For edges, the factor
 * is 1 or -1. */
void line_add(Workshop *shop, Line *line, Line more, int64_t factor, int64_t shift);

/* Adds a line of either kind, as it is. */
void line_merge(Workshop *shop, Line *line, Line more);

/* The sum of `copies.count` copies, each moved by one of the train's positions. */
Line line_repeat(Workshop *shop, Line line, Train copies);

/* The counts from `start` up to `end`, and zero elsewhere. */
Line line_clip(Workshop *shop, Line line, int64_t start, int64_t end);
int64_t line_total(Line line);

Line line_as_edges(Workshop *shop, Line line);

/* It takes work for each run of equal counts. */
Line line_as_counts(Workshop *shop, Line line);

typedef struct {
    int64_t fewest, most;
    int64_t zeros;
} LineSummary;

/* Of the counts from `start` up to `end`, which is past it. A stretch that repeats is not visited.
 */
LineSummary line_summary(Workshop *shop, Line line, int64_t start, int64_t end);

#endif
