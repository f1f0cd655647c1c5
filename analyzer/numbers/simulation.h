/*
 * Runs the steps that lead to a tensor on actual numbers, at fixed sizes. That lists a constant for
 * generated code, and settles on small tensors what no proof could.
 *
 * Storages are arrays of cells, and the steps run in their order, so a view needs only its strides.
 */
#ifndef MULLION_NUMBERS_SIMULATION_H
#define MULLION_NUMBERS_SIMULATION_H

#include "analyzer/numbers/cells.h"

/* False if a step cannot be followed, or the work runs out. An input holds arbitrary numbers, which
 * are the same in each call. */
bool simulate(Simulation *simulation, const Step *step, Grid *result);

/* For each place of the input's storage, whether some cell of the grid depends on it. */
const bool *simulation_reached(const Simulation *simulation, const Grid *grid);

#endif
