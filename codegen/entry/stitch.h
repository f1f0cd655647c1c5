/* Prints the NAME_stitch functions, which blend a model's outputs back into one image. */
#ifndef MULLION_CODEGEN_STITCH_H
#define MULLION_CODEGEN_STITCH_H

#include "codegen/entry/stitch_plan.h"

void stitch_write(const Target *target, const StitchPlan *plan, Writer *writer);

#endif
