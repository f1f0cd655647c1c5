/* What a program holds at its peak, and what it could let go of. */
#ifndef MULLION_MEMORY_PEAK_H
#define MULLION_MEMORY_PEAK_H

#include "analyzer/interpreter/trace.h"

typedef struct {
    const Step *made; /* the step that allocated it, or a stand-in for earlier turns of a loop */
    Wide bytes;
    const char *variable; /* `.name` for an attribute; NULL if only a temporary holds it */
    const char *function; /* whose variable that is; NULL in the spec */
    /* If nothing reads it from the peak on, and only that variable holds it: its last use. */
    const Step *unused_after;
    bool is_in_container;
} PeakTensor;

/* With all the modules under it that have no row of their own. */
typedef struct {
    const char *path; /* as in `named_modules()`, after the class of the model */
    Wide weights, activations;
    Wide highest; /* the most that is live while it runs; 0 if it never does */
} PeakModule;

typedef struct {
    const Step *step;
    const char *module;      /* the innermost that is running, or NULL */
    VEC(PeakTensor) tensors; /* largest first, without the inputs and the weights */
    Wide input_bytes, weight_bytes, workspace_bytes;
    VEC(PeakModule) modules; /* in the order of the model */
} Peak;

/* For the step of a trace at fixed sizes, in that turn of its loops. NULL unless the peak is in a
 * block of steps or in Python, and something is allocated. */
const Peak *peak_of(const Program *program, Path *path, const Trace *trace, const Step *step,
                    Point turn);

#endif
