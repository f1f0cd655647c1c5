/* How many bytes are live as a chain runs. */
#ifndef MULLION_MEMORY_LIVE_H
#define MULLION_MEMORY_LIVE_H

#include "analyzer/interpreter/trace.h"

/* Whether the live bytes can be higher than at the step before. */
bool step_needs_memory(const Step *step);

/* All that is live while the step runs. */
Sym step_live_bytes(const Trace *trace, const Step *step);

/* The most bytes that are ever live in a trace at fixed sizes. */
Wide trace_peak_bytes(const Trace *trace);

/* At fixed sizes: the turn of its loops in which most is live at the step. */
Point fullest_turn(const Step *step);

/* At fixed sizes, for reports: each step of a loop has the numbers of that turn. */
const Trace *trace_in_fullest_turns(Arena *arena, const Trace *trace);

#endif
