/*
 * Reads a result's windows as boxes on a grid: along each axis of the input, a start that depends
 * on the window's number along that axis alone, plus an even step. Only such windows are stitched,
 * since their weights, and the sums of those, are products of one factor per axis.
 */
#ifndef MULLION_CODEGEN_STITCH_GRID_H
#define MULLION_CODEGEN_STITCH_GRID_H

#include "codegen/target.h"

/* In a StitchPlan, lengths and places are the image's, so they include the scale. */
typedef struct {
    int place;   /* among the image's axes */
    bool blends; /* windows were cut along it, so it takes the scale, margin and taper */
    Sym length, stride;
    Sym low, high;    /* what lies outside these is padding */
    Sym window;       /* an index: the window's number along this axis; NULL if there is one */
    Sym count, apart; /* that number is `number of the window // apart % count` */
    Sym start;        /* in terms of `window` */
    Sym size, step, margin, tile_stride;
    Sym weights_at, sums_at; /* in scratch */
    int order;               /* sorts the axes as a tile has them */
} StitchAxis;

/* Fills in an axis for each of the input's, in its order. False if there is no such grid. */
bool stitch_grid_find(const Target *target, const Variant *variant, StitchAxis *axes, Error *error);

/* An axis that is not cut into windows, before any loop has been placed on it. */
StitchAxis stitch_axis_new(Sym length);

/* Whether `axes` gives the input's axis one of the names for channels. */
bool stitch_is_named_channel(const Target *target, int axis);

/* Sets the error and gives false. */
bool stitch_refuse(const Target *target, Error *error, const char *reason);

#endif
