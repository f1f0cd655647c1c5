/* The moves that an element undergoes from the input to a step, and facts about single moves. */
#ifndef MULLION_INDEX_ROUTE_H
#define MULLION_INDEX_ROUTE_H

#include "analyzer/graph/step.h"

typedef struct {
    const Move *move;
    const Step *step;
    DType dtype; /* after the move */
} Link;

/* as_strided reads its owner's storage, so the views in between are left out. */
typedef struct {
    const Link *links; /* from the input on */
    size_t count;
    const Step *input;
} Route;

Route route_to(Arena *arena, const Step *step);

/* Whether all the data at its end has come this way, from the input. */
bool route_is_whole(Route route);

/* The links from `start` up to `end`. */
Route route_part(Route route, size_t start, size_t end);

/* The shape that a link reads: its move's, or for as_strided its owner's. */
const Shape *link_source(const Link *link);

/* Neighbouring axes of a reshape that hold the same elements before and after it. */
typedef struct {
    int from_start, from_end, to_start, to_end;
} AxisGroup;

typedef struct {
    AxisGroup items[2 * MAX_RANK];
    int count;
} AxisGroups;

/* As many groups as can be proved. An axis of size 1 between two groups is one of its own. */
AxisGroups reshape_groups(Path *path, const Move *reshape);

#endif
