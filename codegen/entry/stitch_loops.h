/* Prints NAME_blend_tiles, the loops that add weighted tiles to the image or to a band of it. */
#ifndef MULLION_CODEGEN_STITCH_LOOPS_H
#define MULLION_CODEGEN_STITCH_LOOPS_H

#include "codegen/entry/stitch_plan.h"

void stitch_write_loops(const Target *target, const StitchPlan *plan, Definitions *definitions,
                        Writer *writer);

#endif
