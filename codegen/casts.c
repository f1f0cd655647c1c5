#include "codegen/casts.h"

#include <inttypes.h>

/* On x86, the processor's conversions are in codegen/kernel/lanes.c. */
#define IF_FLOAT16_IS_NATIVE                                                                       \
    "#if defined(__aarch64__) && defined(__ARM_FP16_FORMAT_IEEE) && !defined(__CUDACC__)\n"

static const HelperDefinition HELPERS[] = {
    {"bits_of", "static inline uint32_t @(float value) {\n"
                "    uint32_t bits;\n"
                "    memcpy(&bits, &value, sizeof bits);\n"
                "    return bits;\n"
                "}\n"},
    {"float_of", "static inline float @(uint32_t bits) {\n"
                 "    float value;\n"
                 "    memcpy(&value, &bits, sizeof value);\n"
                 "    return value;\n"
                 "}\n"},
    {"from_float16",
     "static inline float @(uint16_t half) {\n" IF_FLOAT16_IS_NATIVE "    __fp16 narrow;\n"
     "    memcpy(&narrow, &half, sizeof narrow);\n"
     "    return (float)narrow;\n"
     "#else\n"
     "    const uint32_t rest = (half & 0x7FFFu) << 13;\n"
     "    const uint32_t subnormal = $bits_of($float_of(rest + 0x38800000u) - 0x1p-14f);\n"
     "    const uint32_t normal = rest + (rest >= 0x0F800000u ? 0x70000000u : 0x38000000u);\n"
     "    const uint32_t if_tiny = 0u - (uint32_t)(rest < 0x00800000u);\n"
     "    return $float_of((half & 0x8000u) << 16 | (subnormal & if_tiny) | (normal & ~if_tiny));\n"
     "#endif\n"
     "}\n"},
    {"to_float16",
     "/* Rounds to nearest, ties to even. */\n"
     "static inline uint16_t @(float value) {\n" IF_FLOAT16_IS_NATIVE
     "    const __fp16 narrow = (__fp16)value;\n"
     "    uint16_t half;\n"
     "    memcpy(&half, &narrow, sizeof half);\n"
     "    return half;\n"
     "#else\n"
     "    const uint32_t bits = $bits_of(value), rest = bits & 0x7FFFFFFFu;\n"
     "    const uint32_t subnormal = $bits_of($float_of(rest) + 0.5f) - 0x3F000000u;\n"
     "    const uint32_t normal = (rest - 0x37FFF001u + (rest >> 13 & 1u)) >> 13;\n"
     "    const uint32_t beyond = rest > 0x7F800000u ? 0x7E00u | (rest >> 13 & 0x3FFu) : 0x7C00u;\n"
     "    const uint32_t large = rest >= 0x47800000u ? beyond : normal;\n"
     "    const uint32_t if_tiny = 0u - (uint32_t)(rest < 0x38800000u);\n"
     "    return (uint16_t)((bits >> 16 & 0x8000u) | (subnormal & if_tiny) | (large & ~if_tiny));\n"
     "#endif\n"
     "}\n"},
    {"to_odd_float",
     "/* Rounds to odd, after which a second rounding is as good as one. */\n"
     "static inline float @(double value) {\n"
     "    const float near = (float)value;\n"
     "    const uint32_t inexact = (double)near < value || (double)near > value;\n"
     "    return $float_of(($bits_of(near) - (fabs((double)near) > fabs(value))) | inexact);\n"
     "}\n"},
    {"from_bfloat16", "static inline float @(uint16_t half) {\n"
                      "    return $float_of((uint32_t)half << 16);\n"
                      "}\n"},
    {"to_bfloat16",
     "/* Rounds to nearest, ties to even. */\n"
     "static inline uint16_t @(float value) {\n"
     "    const uint32_t bits = $bits_of(value);\n"
     "    const uint32_t rounded = (bits + 0x7FFFu + (bits >> 16 & 1u)) >> 16;\n"
     "    return (uint16_t)((bits & 0x7FFFFFFFu) > 0x7F800000u ? 0xFFFFu : rounded);\n"
     "}\n"},
};

static void define_helpers(Definitions *definitions) {
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        definitions_add(definitions, HELPERS[i].name, HELPERS[i].code);
    }
}

DType working_dtype(DType dtype) {
    if (dtype_is_half(dtype) || dtype == DTYPE_COMPLEX64) {
        return DTYPE_FLOAT32;
    }
    return dtype == DTYPE_COMPLEX128 ? DTYPE_FLOAT64 : dtype;
}

static const char *call_half(Definitions *definitions, const char *way, DType dtype,
                             const char *argument) {
    define_helpers(definitions);
    return str_format(definitions->arena, "%s%s_%s(%s)", definitions->prefix, way,
                      dtype_name(dtype), argument);
}

const char *value_complex(Definitions *definitions, DType dtype, const char *real,
                          const char *imaginary) {
    Arena *arena = definitions->arena;
    const char *part = c_type(working_dtype(dtype));
    const char *code = str_format(arena,
                                  "static inline %s @(%s re, %s im) {\n"
                                  "    const %s parts[2] = {re, im};\n"
                                  "    %s value;\n"
                                  "    memcpy((void *)&value, parts, sizeof value);\n"
                                  "    return value;\n"
                                  "}\n",
                                  c_type(dtype), part, part, part, c_type(dtype));
    return call_text(definitions, definitions_add(definitions, dtype_name(dtype), code),
                     str_format(arena, "%s, %s", real, imaginary));
}

const char *value_part(Definitions *definitions, DType dtype, const char *element,
                       const char *which) {
    Arena *arena = definitions->arena;
    const char *part = c_type(working_dtype(dtype));
    const char *code = str_format(arena,
                                  "static inline %s @(%s value, int64_t which) {\n"
                                  "    %s parts[2];\n"
                                  "    memcpy(parts, &value, sizeof parts);\n"
                                  "    return parts[which];\n"
                                  "}\n",
                                  part, c_type(dtype), part);
    const char *name = str_format(arena, "part_of_%s", dtype_name(dtype));
    return call_text(definitions, definitions_add(definitions, name, code),
                     str_format(arena, "%s, %s", element, which));
}

/* C leaves a number out of range undefined, so it gets what PyTorch gives on x86. */
static const char *truncated(Definitions *definitions, const char *element, DType from, DType to) {
    Arena *arena = definitions->arena;
    int bits = dtype_size(to) == 8 || to == DTYPE_UINT32 ? 64 : 32;
    const char *suffix = from == DTYPE_FLOAT32 ? "f" : "";
    const char *limit = str_format(arena, "0x1p%d%s", bits - 1, suffix);
    Writer code = writer_new(arena, NULL);
    writer_open(&code, "static inline %s @(%s value)", c_type(to), c_type(from));
    if (to == DTYPE_UINT64) {
        writer_open(&code, "if (value >= %s)", limit);
        writer_line(&code, "return value < 0x1p64%s ? (uint64_t)value : 0;", suffix);
        writer_close(&code);
    }
    writer_line(&code, "const bool fits = (value > -%s) & (value < %s);", limit, limit);
    writer_line(&code, "return (%s)(int%d_t)(fits ? value : -%s);", c_type(to), bits, limit);
    writer_close(&code);
    const char *name = str_format(arena, "%s_to_%s", dtype_name(from), dtype_name(to));
    return call_text(definitions, definitions_add(definitions, name, writer_string(&code)),
                     element);
}

static const char *cast_complex(Definitions *definitions, const char *element, DType from,
                                DType to) {
    Arena *arena = definitions->arena;
    const char *real = value_part(definitions, from, element, "0");
    if (to != DTYPE_BOOL && !dtype_is_complex(to)) {
        return value_cast(definitions, real, working_dtype(from), to);
    }
    const char *imaginary = value_part(definitions, from, element, "1");
    if (to == DTYPE_BOOL) {
        return str_format(arena, "(%s != 0 || %s != 0)", real, imaginary);
    }
    return value_complex(
        definitions, to, value_cast(definitions, real, working_dtype(from), working_dtype(to)),
        value_cast(definitions, imaginary, working_dtype(from), working_dtype(to)));
}

const char *value_cast(Definitions *definitions, const char *element, DType from, DType to) {
    Arena *arena = definitions->arena;
    if (from == to) {
        return element;
    }
    if (dtype_is_complex(from)) {
        return cast_complex(definitions, element, from, to);
    }
    if (dtype_is_half(from)) {
        const char *single = call_half(definitions, "from", from, element);
        return value_cast(definitions, single, DTYPE_FLOAT32, to);
    }
    if (dtype_is_half(to) || dtype_is_complex(to)) {
        const char *real = value_cast(definitions, element, from, working_dtype(to));
        return dtype_is_half(to) ? call_half(definitions, "to", to, real)
                                 : value_complex(definitions, to, real, "0");
    }
    if (to == DTYPE_BOOL) {
        return str_format(arena, "(%s != 0)", element);
    }
    if (dtype_kind(from) == NUMBER_FLOAT && dtype_kind(to) != NUMBER_FLOAT) {
        return truncated(definitions, element, from, to);
    }
    return str_format(arena, "(%s)%s", c_type(to), element);
}

const char *value_cast_as_numpy(Definitions *definitions, const char *element, DType from,
                                DType to) {
    if (working_dtype(from) != DTYPE_FLOAT64 || to != DTYPE_FLOAT16) {
        return value_cast(definitions, element, from, to);
    }
    define_helpers(definitions);
    element = str_format(definitions->arena, "%sto_odd_float(%s)", definitions->prefix,
                         value_cast(definitions, element, from, DTYPE_FLOAT64));
    return value_cast(definitions, element, DTYPE_FLOAT32, to);
}

/* Keeps the dtype's low bits, as PyTorch does with a number that does not fit. */
static const char *integer_literal(Arena *arena, int64_t number, DType dtype) {
    int spare = 64 - 8 * dtype_size(dtype);
    uint64_t high = (uint64_t)number << spare;
    if (dtype_kind(dtype) == NUMBER_UNSIGNED) {
        return str_format(arena, "%" PRIu64 "u", high >> spare);
    }
    return c_integer(arena, (int64_t)high >> spare);
}

static int64_t whole_number(Scalar number) {
    if (!number.is_float) {
        return number.integer;
    }
    if (number.real >= 0x1p63 && number.real < 0x1p64) {
        return (int64_t)(uint64_t)number.real;
    }
    return number.real > -0x1p63 && number.real < 0x1p63 ? (int64_t)number.real : INT64_MIN;
}

const char *value_of_scalar(Definitions *definitions, Scalar number, DType dtype) {
    Arena *arena = definitions->arena;
    if (dtype == DTYPE_BOOL) {
        bool is_true = number.is_float ? number.real != 0 : number.integer != 0;
        return is_true ? "true" : "false";
    }
    if (dtype == DTYPE_FLOAT32) {
        return c_float(arena, number.is_float ? (float)number.real : (float)number.integer);
    }
    if (dtype == DTYPE_FLOAT64) {
        return c_double(arena, number.is_float ? number.real : (double)number.integer);
    }
    if (working_dtype(dtype) != dtype) {
        const char *real = value_of_scalar(definitions, number, working_dtype(dtype));
        return value_cast(definitions, real, working_dtype(dtype), dtype);
    }
    return integer_literal(arena, whole_number(number), dtype);
}
