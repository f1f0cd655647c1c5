/* Where the tiles of a loop lie in the input, at the sizes that a report shows. */
#ifndef MULLION_CLI_REPORT_TILES_H
#define MULLION_CLI_REPORT_TILES_H

#include "cli/report/figures.h"

/* The input positions from `start` up to `end`. Padding is below 0, or past the length. */
typedef struct {
    int64_t start, end;
} Stretch;

typedef VEC(Stretch) Stretches;

/* The lists are in order. There is a tile for each choice of one of `tiles` on every axis. */
typedef struct {
    int64_t length;
    bool is_cut;
    Stretches tiles, overlaps, holes;
} TiledAxis;

/* One for each input axis. NULL unless a loop cuts a grid of tiles, all of which can be placed. */
const TiledAxis *tiled_axes_of(const Figures *figures);

/* A read is a tile that holds the position. `fewest` is not set. */
ReadBuckets tiled_axis_buckets(Arena *arena, const TiledAxis *axis, size_t max_buckets);

/* "2 tiles of 512, at 0, 448; in no tile: 960 to 999" */
const char *tiled_axis_text(Arena *arena, const TiledAxis *axis);

#endif
