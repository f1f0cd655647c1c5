/*
 * How a gather runs if it resizes, picks from a list or adds up terms.
 *
 * Such a gather reads at offsets that are costly to work out, but they come apart: each is a part
 * that the *columns* give (the last loops) plus a part that the *rows* give (the others). So the
 * columns' parts and weights go into tables, a tile at a time, and serve every row. A row then
 * copies what it needs into *records* on the stack, and computes on those with whole vectors.
 *
 *     for each tile of w:                       at[i] = 3 * lower(w), at2[i] = 3 * upper(w)
 *         for each h:                           record[i] = 4 bytes at src + row(h) + at[i] ...
 *             for each c, the *plane* loop:     to[i] = steps(blend(record[i][2 - c], ...))
 *
 * A record of 4 bytes holds all the channels of a pixel, so one copy serves all planes.
 */
#ifndef MULLION_CODEGEN_SAMPLER_PLAN_H
#define MULLION_CODEGEN_SAMPLER_PLAN_H

#include "analyzer/index/map.h"

enum {
    NO_PLANE = -1,
    RECORD_BYTES = 4
};

typedef enum {
    SIDE_ROW,
    SIDE_COLUMN, /* the columns' own loops, and those around the tables that share a remap with them
                  */
    SIDE_PLANE
} Side;

typedef struct {
    IndexLoop loop;
    Sym stride; /* in the result */
    Side side;
} SampledLoop;

/* What is copied for each column of a row: `fields` elements, from `row + columns[table][i]`. */
typedef struct {
    Sym row;
    size_t table;
} Record;

/* Where a term finds its element. */
typedef struct {
    const IndexMap *term;
    size_t record;
    Sym field; /* in terms of the plane loop and its remaps */
} Read;

typedef struct {
    Arena *arena;
    const IndexMap *map;
    IndexMaps parts;
    SampledLoop *loops;
    int loop_count, ranged_loops; /* the leading loops that a run of windows cuts */
    int first_column, end_column; /* the loops that the columns count through, as one */
    int plane;                    /* or NO_PLANE */
    int shared_loop;              /* the loop that threads share out; first_column: the columns */
    Side *remap_sides;
    int fields;
    VEC(Sym) columns;   /* the columns' part of each distinct offset */
    int even_step;      /* if not 0, that part is this times the column, and needs no table */
    int neighbour_step; /* if not 0, there are two, and the second is mostly this much further */
    VEC(Record) records;
    VEC(Read) reads;
} SamplerPlan;

/* Whether the map is one for the sampler, and not for the planner. */
bool sampler_is_needed(const IndexMap *map);

const SamplerPlan *plan_sampler(Arena *arena, Path *path, const IndexMap *map, int window_axes,
                                Point typical);

/* The terms of a linear form whose variables are on that side. The rows' has its constant too. */
Sym sampler_part(const SamplerPlan *plan, Sym form, Side side);

/* The record with the same row and another table, or NULL. */
const Record *sampler_neighbour_of(const SamplerPlan *plan, const Record *record);

/* The side of a remap of the map, or of a term's copy of one. */
Side sampler_side_of(const SamplerPlan *plan, const IndexRemap *remap);

#endif
