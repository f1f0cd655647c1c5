/* Prints the NAME_stitch functions, which blend a model's outputs back into one image. */
#ifndef MULLION_CODEGEN_STITCH_H
#define MULLION_CODEGEN_STITCH_H

#include "codegen/entry/stitch_plan.h"

/* The types and the functions, for the header. */
void stitch_declare(const Target *target, const StitchPlan *plan, Writer *writer);

void stitch_write(const Target *target, const StitchPlan *plan, Definitions *definitions,
                  Writer *writer);

/* The parts that the twins for CUDA share. `in_bands` is C for a bool. */

/* Picks by the number in `variant`. Each variant's statements return. */
void stitch_write_cases(const Target *target, const StitchPlan *plan, const char *variant,
                        const char *(*statements)(const Target *, const StitchPlan *, size_t),
                        Writer *writer);

/* The canvas's types, and the functions that place a window on it and check a batch. */
void stitch_write_canvas(const Target *target, const StitchPlan *plan, Writer *writer);

/* Each declares `g` and `canvas`, and the last two `sizes`, after refusing what is out of place. */
void stitch_check_begin(const Target *target, const char *buffer, const char *in_bands,
                        Writer *writer);
void stitch_open(const Target *target, const char *stitcher, const char *in_bands, Writer *writer);
void stitch_check_finish(const Target *target, const char *in_bands, Writer *writer);

#endif
