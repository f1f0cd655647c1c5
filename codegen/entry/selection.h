/* Which of the public functions a layout gets. */
#ifndef MULLION_CODEGEN_SELECTION_H
#define MULLION_CODEGEN_SELECTION_H

#include "codegen/target.h"

/*
 * Sets the target's options from the flags and the spec's `gen:`, and makes their `only` the exact
 * list of functions. False if one that was asked for cannot be had.
 */
bool selection_make(Target *target, GenerateOptions flags, Error *error);

/* Whether NAME_`function` is written. */
bool is_selected(const Target *target, const char *function);

#endif
