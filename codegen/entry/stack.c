#include "codegen/entry/stack.h"

#include "codegen/entry/geometry.h"
#include "codegen/entry/scatter.h"
#include "codegen/entry/selection.h"

enum {
    FRAME = 160,        /* saved registers, a return address and padding */
    VARIABLE = 12,      /* each may be spilled, and so may a running sum for every other one */
    VECTOR_LOOP = 1024, /* vector registers that are spilled, and their alignment */
    TUNED_FRAMES = 4096,
    STITCH_AXIS = 768
};

int64_t stack_of_plain_kernel(const Variant *variant, size_t variables) {
    return VARIABLE * (int64_t)(variables + variant->map->changes.count);
}

int64_t stack_of_file(const Target *target, const StitchPlan *stitch, int64_t kernels) {
    Wide deepest = kernels;
    if (!target->options.small &&
        (is_selected(target, "gather") || is_selected(target, "gather_range"))) {
        deepest += TUNED_FRAMES;
    }
    if (is_selected(target, "gather_range") || is_selected(target, "origin")) {
        deepest += FRAME + geometry_bytes(target);
    }
    if (is_selected(target, "scatter_add")) {
        deepest = wide_max(deepest, VECTOR_LOOP + scatter_stack_bytes(target));
    }
    if (stitch) {
        deepest = wide_max(deepest, VECTOR_LOOP + STITCH_AXIS * stitch->rank);
    }
    Wide bytes = FRAME + geometry_bytes(target) + deepest;
    return (int64_t)wide_ceil_div(bytes, 32) * 32;
}
