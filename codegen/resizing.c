/* analyzer/graph/resize.c works out the same formulas. */
#include "codegen/resizing.h"

#include <inttypes.h>

#include "analyzer/graph/resize.h"
#include "codegen/values.h"

static const char *listed_text(Definitions *definitions, const Move *move, const char *position) {
    Arena *arena = definitions->arena;
    int64_t count = (int64_t)sym_value(move->to.sizes[move->axis]);
    Text list = {.arena = arena};
    int64_t highest = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i > 0) {
            text_add(&list, i % 16 ? ", " : ",\n        ");
        }
        text_add(&list, c_integer(arena, move->positions[i]));
        highest = (int64_t)wide_max(highest, move->positions[i]);
    }
    const char *code =
        str_format(arena,
                   "static inline int64_t @(int64_t i) {\n"
                   "    static const %s positions[] = {%s};\n"
                   "    return i >= 0 && i < %" PRId64 " ? positions[i] : 0;\n"
                   "}\n",
                   highest > INT32_MAX ? "int64_t" : "int32_t", text_string(&list), count);
    return str_format(arena, "%s(%s)", definitions_add_numbered(definitions, "listed", code),
                      position);
}

static DType place_dtype(const Resizing *resize) {
    return resize->rounding == ROUNDED_IN_DOUBLE ? DTYPE_FLOAT64 : DTYPE_FLOAT32;
}

static const char *place_statements(Definitions *definitions, const Resizing *resize) {
    Arena *arena = definitions->arena;
    const char *type = c_type(place_dtype(resize));
    const char *f = place_dtype(resize) == DTYPE_FLOAT32 ? "f" : "";
    if (resize->mode == RESIZE_NEAREST || resize->mode == RESIZE_LINEAR_CORNERS) {
        const char *place = str_format(arena, "(%s)i", type);
        return str_format(arena, "return %s;",
                          value_arithmetic(definitions, place_dtype(resize), place, '*', "scale"));
    }
    if (resize->rounding == ROUNDED_ONCE) {
        return str_format(arena, "return (float)%s;",
                          value_arithmetic(definitions, DTYPE_FLOAT64, "((double)i + 0.5)", '*',
                                           "(double)scale"));
    }
    const char *shift =
        resize->mode == RESIZE_NEAREST_EXACT ? str_format(arena, " + 0.5%s", f) : "";
    return str_format(arena,
                      "const %s place = fma%s((%s)i + 0.5%s, scale, -0.5%s);\n"
                      "    return (place < 0 ? 0 : place)%s;",
                      type, f, type, f, f, shift);
}

static const char *place_text(Definitions *definitions, const Resizing *resize,
                              const char *position, SizePrinter sizes) {
    Arena *arena = definitions->arena;
    const char *type = c_type(place_dtype(resize));
    const char *code =
        str_format(arena,
                   "/* Where F.interpolate reads for position i, rounded as in PyTorch. */\n"
                   "static inline %s @(int64_t i, %s scale) {\n    %s\n}\n",
                   type, type, place_statements(definitions, resize));
    const char *scale = NULL;
    if (resize_has_fixed_scale(resize)) {
        double value =
            (double)sym_value(resize->numerator) / (double)sym_value(resize->denominator);
        scale = value_of_scalar(definitions, (Scalar){true, value, 0}, place_dtype(resize));
    } else {
        const char *numerator = sizes.text(sizes.context, resize->numerator);
        scale = str_format(arena, "(%s)(%s) / (%s)(%s)", type, numerator, type,
                           sizes.text(sizes.context, resize->denominator));
    }
    return str_format(arena, "%s(%s, %s)", definitions_add_numbered(definitions, "place", code),
                      position, scale);
}

static const char *last_text(const Move *move, SizePrinter sizes) {
    return sizes.text(sizes.context, sym_add_int(move->from.sizes[move->axis], -1));
}

const char *pick_text(Definitions *definitions, const Move *move, const char *position,
                      SizePrinter sizes) {
    if (move->kind == MOVE_PICK) {
        return listed_text(definitions, move, position);
    }
    const Resizing *resize = &move->resize;
    bool narrows = place_dtype(resize) == DTYPE_FLOAT64 && !resize_is_linear(resize);
    const char *place = place_text(definitions, resize, position, sizes);
    return str_format(definitions->arena, "%smin((int64_t)%s%s, %s)", definitions->prefix,
                      narrows ? "(float)" : "", place, last_text(move, sizes));
}

static const char *size_in_scope(void *scope, Sym size) {
    return scope_text(scope, size);
}

SizePrinter scope_sizes(Scope *scope) {
    return (SizePrinter){size_in_scope, scope};
}

const char *scope_remap_text(Scope *scope, Definitions *definitions, const IndexRemap *remap) {
    if (remap->kind == REMAP_PICK) {
        return pick_text(definitions, remap->pick, scope_text(scope, remap->position),
                         scope_sizes(scope));
    }
    return scope_text(scope, remap->kind == REMAP_FILL ? remap->position : remap->formula);
}

const char *weight_text(Definitions *definitions, const Move *move, DType dtype,
                        const char *position, SizePrinter sizes) {
    Arena *arena = definitions->arena;
    DType own = place_dtype(&move->resize);
    const char *type = c_type(own);
    const char *code = str_format(arena,
                                  "static inline %s @(%s place, int64_t last) {\n"
                                  "    const %s weight = place - (%s)$min((int64_t)place, last);\n"
                                  "    return weight < 1 ? weight : 1;\n"
                                  "}\n",
                                  type, type, type, type);
    const char *place = place_text(definitions, &move->resize, position, sizes);
    const char *call =
        str_format(arena, "%s(%s, %s)", definitions_add_numbered(definitions, "weight", code),
                   place, last_text(move, sizes));
    return value_cast(definitions, call, own, dtype);
}

static const char *blend_function(Definitions *definitions, DType dtype) {
    const char *type = c_type(dtype);
    ValueChange times = {.operation = VALUE_MULTIPLY, .from = dtype, .to = dtype};
    ValueChange plus = {.operation = VALUE_ADD, .from = dtype, .to = dtype};
    const char *lower = value_combined(definitions, &times, "a", "(1 - weight)");
    const char *upper = value_combined(definitions, &times, "b", "weight");
    const char *code = str_format(
        definitions->arena, "static inline %s @(%s a, %s b, %s weight) {\n    return %s;\n}\n",
        type, type, type, type, value_combined(definitions, &plus, lower, upper));
    return definitions_add_numbered(definitions, "blend", code);
}

const char *sum_of_terms(Definitions *definitions, DType dtype, const char *const *terms,
                         size_t count, const char *weight) {
    if (weight) {
        return str_format(definitions->arena, "%s(\n    %s,\n    %s, %s)",
                          blend_function(definitions, dtype), terms[0], terms[1], weight);
    }
    ValueChange plus = {.operation = VALUE_ADD, .from = dtype, .to = dtype};
    const char *sum = value_of_scalar(definitions, (Scalar){0}, dtype);
    for (size_t i = 0; i < count; i++) {
        sum = value_combined(definitions, &plus, sum, terms[i]);
    }
    return sum;
}
