/*
 * Prints NAME_geometry, the shapes and lengths that every entry point works from: a constant for
 * fixed sizes, and else the result of NAME_measure, which also refuses sizes that are not allowed.
 */
#ifndef MULLION_CODEGEN_GEOMETRY_H
#define MULLION_CODEGEN_GEOMETRY_H

#include "codegen/definitions.h"
#include "codegen/target.h"

void geometry_write(const Target *target, Definitions *definitions, Writer *writer);

/* No less than its size. */
int64_t geometry_bytes(const Target *target);

/* The first lines of a function, which declare `g`. If the sizes are refused it returns `refusal`,
 * or for NULL the status. */
void geometry_write_lookup(const Target *target, const char *refusal, Writer *writer);

/* Runs statements[i] for variant i, by `g.variant`. A NULL statement is left out. */
void geometry_write_dispatch(const Target *target, const char *const *statements, Writer *writer);

#endif
