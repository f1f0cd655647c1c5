/* codegen/resizing.c prints the same formulas. */
#include "analyzer/graph/resize.h"

#include <math.h>

bool move_interpolates(const Move *move) {
    return move->kind == MOVE_RESIZE && resize_is_linear(&move->resize);
}

bool resize_has_fixed_scale(const Resizing *resize) {
    return sym_is_constant(resize->numerator) && sym_is_constant(resize->denominator);
}

/* A product of two floats is exact in a double, so a cast rounds it as a fused operation would. */
static double source_place(const Resizing *resize, int64_t out) {
    double scale = (double)sym_value(resize->numerator) / (double)sym_value(resize->denominator);
    bool in_double = resize->rounding == ROUNDED_IN_DOUBLE;
    if (resize->mode == RESIZE_NEAREST || resize->mode == RESIZE_LINEAR_CORNERS) {
        return in_double ? (double)out * scale : (float)out * (float)scale;
    }
    if (resize->rounding == ROUNDED_ONCE) {
        return ((double)out + 0.5) * (float)scale;
    }
    double place = in_double ? fma((double)out + 0.5, scale, -0.5)
                             : (float)((double)((float)out + 0.5F) * (float)scale - 0.5);
    return fmax(place, 0) + (resize->mode == RESIZE_NEAREST_EXACT ? 0.5 : 0);
}

int64_t resize_source(const Resizing *resize, int64_t out) {
    double place = source_place(resize, out);
    return (int64_t)fmin(resize_is_linear(resize) ? place : (float)place, 0x1p62);
}

int64_t move_source(const Move *move, int64_t out) {
    if (move->kind == MOVE_PICK) {
        return move
            ->positions[wide_max(0, wide_min(out, sym_value(move->to.sizes[move->axis]) - 1))];
    }
    Wide last = sym_value(move->from.sizes[move->axis]) - 1;
    return (int64_t)wide_min(resize_source(&move->resize, out), last);
}
