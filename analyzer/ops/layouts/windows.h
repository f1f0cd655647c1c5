/* Counting and cutting windows along one axis. */
#ifndef MULLION_OPS_LAYOUTS_WINDOWS_H
#define MULLION_OPS_LAYOUTS_WINDOWS_H

#include "analyzer/ops/call.h"

/* From a window's first element to its last. */
Sym window_extent(WindowShape window);

/* How many whole windows fit in a length that holds at least one. */
Sym call_count_windows(Call *call, Sym length, WindowShape window);

/* Windows that leave out the tail. Raises window-too-large if there is none. */
bool call_cut_windows(Call *call, int axis, WindowShape window);

#endif
