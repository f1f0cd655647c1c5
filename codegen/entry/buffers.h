/* The checks that an entry point makes of its buffers, which its twin for CUDA makes too. */
#ifndef MULLION_CODEGEN_BUFFERS_H
#define MULLION_CODEGEN_BUFFERS_H

#include "codegen/definitions.h"
#include "codegen/target.h"

/* Offers $to_size, $holds, $overlap and $report. */
void buffers_define_helpers(Definitions *definitions);

/* Refuses a `first` and `count` that are not among the windows of `g`. */
void buffers_check_range(Writer *writer);

/* Declares `wanted`, the elements of so many windows, and checks `src` and `dst`. */
void buffers_check_gather(const char *windows, Writer *writer);

/* Declares `wanted`, checks `windows` and `image`, and returns if there is nothing to add. */
void buffers_check_scatter(Writer *writer);

#endif
