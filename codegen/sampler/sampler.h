/* The body of a gather that resizes, picks from a list or adds up terms. */
#ifndef MULLION_CODEGEN_SAMPLER_SAMPLER_H
#define MULLION_CODEGEN_SAMPLER_SAMPLER_H

#include "codegen/kernel/kernel.h"
#include "codegen/sampler/plan.h"
#include "codegen/target.h"

/* As kernels_add, for a map for which sampler_is_needed. */
Kernel sampler_add(Kernels *kernels, const Target *target, const KernelRequest *request);

#endif
