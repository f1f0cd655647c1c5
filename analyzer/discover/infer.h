/* Searches the choices of a survey for a sketch under which the code runs. */
#ifndef MULLION_DISCOVER_INFER_H
#define MULLION_DISCOVER_INFER_H

#include "analyzer/discover/probe.h"

typedef struct {
    Sketch sketch;
    ProbeOutcome outcome; /* of the sketch that got furthest */
} Inference;

/* Starts from one of the survey's shapes. With `keeps_shape` it tries no other. */
Inference infer(Prober *prober, const Survey *survey, size_t shape, bool keeps_shape);

/* Sets the sketch's ending to the tensor that the code gives back, if there is one. */
void infer_ending(Prober *prober, Inference *inference);

typedef enum {
    ROUND_TRIP_RAISES,      /* or is refused, under every way to call the inverse */
    ROUND_TRIP_UNCLEAR,     /* it runs, and gives something that is not to be compared */
    ROUND_TRIP_OTHER_SHAPE, /* as many axes and elements, in another shape */
    ROUND_TRIP_DIFFERS,
    ROUND_TRIP_HOLDS
} RoundTrip;

/* round_trip.c: extends a sketch that runs by the call of the inverse that does best. */
RoundTrip infer_inverse(Prober *prober, Inference *inference);

/* Whether the result is the input's size, or that at another scale, and no stack of pieces. */
bool is_stitched(const ProbeOutcome *outcome);

#endif
