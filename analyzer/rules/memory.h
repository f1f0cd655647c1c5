/* How many bytes are live as a chain runs. */
#ifndef MULLION_RULES_MEMORY_H
#define MULLION_RULES_MEMORY_H

#include "analyzer/interpreter/trace.h"

/* The input's bytes, those of the storage that the step reads, and those that it allocates. */
Sym step_live_bytes(const Trace *trace, const Step *step);

/* The most bytes that are ever live in a trace at fixed sizes. */
Wide trace_peak_bytes(const Trace *trace);

#endif
