/* What a step of a summarised loop is in one turn. */
#ifndef MULLION_GRAPH_INSTANCE_H
#define MULLION_GRAPH_INSTANCE_H

#include "analyzer/graph/graph.h"

Quantity quantity_substituted(Quantity quantity, const Substitution *substitution);
Shape shape_substituted(const Shape *shape, const Substitution *substitution);

/* The sizes and places of the move itself. The steps that it refers to stay as they are. */
const Move *move_substituted(Arena *arena, const Move *move, const Substitution *substitution);

/* A copy with the same id, whose `previous` and `owner` are such copies too as far as need be. */
const Step *step_substituted(Arena *arena, const Step *step, const Substitution *substitution);

/* The same for the turn whose indices the point has. */
const Step *step_in_turn(Arena *arena, const Step *step, Point point);

/* The same, with a `previous` that has been copied already. */
Step *step_alone_in_turn(Arena *arena, const Step *step, Point point, const Step *previous);

/* These add the implicit steps of loops, as MoveKind describes them. */
const Step *graph_instance(Graph *graph, const Step *step, const Substitution *turn);
const Step *graph_cases(Graph *graph, CaseSteps cases, const Tensor *tensor);
const Step *graph_carried(Graph *graph, const Step *before, bool has_data);
const Step *graph_looped(Graph *graph, const Step *before, Looped looped);

/* Forgets the steps that were added since the graph was as `earlier`. */
void graph_rewind(Graph *graph, const Graph *earlier);

/* Whether the step is outside loops, or in turns that are still running. */
bool graph_is_in_turn(const Graph *graph, const Step *step);

#endif
