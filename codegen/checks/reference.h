/*
 * The chain as plain C at fixed sizes, for tests to hold the kernel against: one function for each
 * move, which finds an element by asking the move before it. It shares nothing with the index map
 * or the loop plan.
 */
#ifndef MULLION_CODEGEN_REFERENCE_H
#define MULLION_CODEGEN_REFERENCE_H

#include "codegen/definitions.h"
#include "codegen/target.h"

typedef struct Reference Reference;

/* `name` starts the names of its functions. */
Reference *reference_new(const Target *target, Definitions *definitions, const Trace *trace,
                         const char *name);

/* Writes the functions. Gives the last one's name: `DST NAME(Run *run, const int64_t *i)`. */
const char *reference_write(Reference *reference, Writer *writer);

/* One element of the result, with all numbers written out: "input(run, AT(0, 2, 3967))". */
const char *reference_element(Reference *reference, const int64_t *index);

/* Whether padding repeats the input, so that a place outside it is read from another inside. */
bool reference_repeats_edges(const Reference *reference);

/* The index, as "0, 2, 3967", of the input's element that the result holds unchanged; or NULL. */
const char *reference_source(Reference *reference, const int64_t *index);

#endif
