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
} CountLine;

/* Once the work is spent, all that is made from then on is meaningless. */
typedef struct {
    Arena *arena;
    int64_t work_left;
} Counting;

/* Gives false if there was not that much left. */
bool counting_spend(Counting *counting, Wide work);

int64_t train_last(Train train);
void line_add_train(Counting *counting, CountLine *line, Train train);

/* Adds `weight` to the count at one position. */
void line_add_point(Counting *counting, CountLine *line, int64_t position, int64_t weight);

/* Adds a line of the same kind, with its position x at `factor * x + shift`. For edges, the factor
 * is 1 or -1. */
void line_add(Counting *counting, CountLine *line, CountLine more, int64_t factor, int64_t shift);

/* Adds a line of either kind, as it is. */
void line_merge(Counting *counting, CountLine *line, CountLine more);

/* The sum of `copies.count` copies, each moved by one of the train's positions. */
CountLine line_repeat(Counting *counting, CountLine line, Train copies);

/* The counts from `start` up to `end`, and zero elsewhere. */
CountLine line_clip(Counting *counting, CountLine line, int64_t start, int64_t end);
int64_t line_total(CountLine line);

CountLine line_as_edges(Counting *counting, CountLine line);

/* It takes work for each run of equal counts. */
CountLine line_as_counts(Counting *counting, CountLine line);

typedef struct {
    int64_t fewest, most;
    int64_t zeros;
} LineSummary;

/* Of the counts from `start` up to `end`, which is past it. A stretch that repeats is not visited.
 */
LineSummary line_summary(Counting *counting, CountLine line, int64_t start, int64_t end);

#endif
