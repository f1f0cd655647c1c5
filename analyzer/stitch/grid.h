/*
 * Reads a result's windows as boxes on a grid: along each axis of the input, a start that depends
 * on the window's number along that axis alone, plus an even step. Only such windows are stitched,
 * since their weights, and the sums of those, are products of one factor per axis.
 */
#ifndef MULLION_STITCH_GRID_H
#define MULLION_STITCH_GRID_H

#include "analyzer/index/map.h"
#include "analyzer/interpreter/trace.h"

/* The windows that are to be stitched, at the sizes of one path. They are not empty there. */
typedef struct {
    Arena *arena;
    const Spec *spec;
    Path *path;
    const Trace *trace;
    const Step *result;
    int window_axes; /* leading axes of the result that count windows */
    Error *error;
} StitchRequest;

/* How the starts run as the window's number grows. */
typedef enum {
    TREND_RISING,
    TREND_FALLING,
    TREND_UNKNOWN
} Trend;

/* As the names under `axes` tell it, or a resize. */
typedef enum {
    ROLE_UNKNOWN,
    ROLE_CHANNELS,
    ROLE_SPATIAL
} AxisRole;

/* In a Canvas, lengths and places are the image's, so they include the scale. */
typedef struct {
    int place;     /* among the image's axes */
    bool blends;   /* windows were cut along it, so it takes the scale, margin and taper */
    bool reversed; /* a tile holds it back to front, so `tile_stride` is negative */
    bool is_mixed; /* its places are not the input's; see outline.h */
    AxisRole role;
    Sym length, stride;
    Sym low, high;     /* what lies outside these is padding */
    Sym window;        /* an index: the window's number along this axis; NULL if there is one */
    Sym count, apart;  /* that number is `number of the window // apart % count` */
    Sym start;         /* of its lowest element, in terms of `window` */
    size_t first_loop; /* the map's outermost loop in `window` */
    Trend trend;
    Sym lowest, highest; /* the numbers of the windows at the two ends */
    Sym size, step, margin, tile_stride;
    Sym weights_at, sums_at; /* in scratch */
    Sym band_length, band_stride;
    int order;       /* sorts the axes as a tile has them; 0 if a tile has no loop for it */
    const Move *cut; /* the last window step along it, or NULL */
} StitchAxis;

typedef struct {
    const IndexMap *map;
    bool is_resized; /* so "the input" is the resized tensor */
    int rank;
    StitchAxis axes[MAX_RANK + 1]; /* in the input's order */
} StitchGrid;

/* False if there is no such grid. */
bool stitch_grid_find(const StitchRequest *request, StitchGrid *grid);

/* An axis that is not cut into windows, before any loop has been placed on it. */
StitchAxis stitch_axis_new(Sym length);

/* Where the window of that number starts. */
Sym stitch_axis_start(const StitchAxis *axis, Sym number);

/* Sets the error and gives false. */
bool stitch_refuse(const StitchRequest *request, const char *reason, const char *help);

#endif
