/* Prints the NAME_stitch functions, which blend a model's outputs back into one image. */
#ifndef MULLION_CODEGEN_STITCH_H
#define MULLION_CODEGEN_STITCH_H

#include "codegen/entry/stitch_plan.h"

/* The types and the functions, for the header. */
void stitch_declare(const Target *target, const StitchPlan *plan, Writer *writer);

void stitch_write(const Target *target, const StitchPlan *plan, Definitions *definitions,
                  Writer *writer);

#endif
