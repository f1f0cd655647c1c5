#include "codegen/values.h"

#include <inttypes.h>

const char VALUE_PRAGMAS[] =
    "/* Each step rounds on its own, as in PyTorch: no multiply may fuse with the next add. */\n"
    "#if defined(__clang__)\n"
    "#pragma STDC FP_CONTRACT OFF\n"
    "#elif defined(__GNUC__)\n"
    "#pragma GCC optimize(\"fp-contract=off\", \"no-trapping-math\")\n"
    "#endif\n";

static const Definition HELPERS[] = {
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
     "static inline float @(uint16_t half) {\n"
     "    const uint32_t rest = (half & 0x7FFFu) << 13;\n"
     "    const uint32_t subnormal = $bits_of($float_of(rest + 0x38800000u) - 0x1p-14f);\n"
     "    const uint32_t normal = rest + (rest >= 0x0F800000u ? 0x70000000u : 0x38000000u);\n"
     "    const uint32_t if_tiny = 0u - (uint32_t)(rest < 0x00800000u);\n"
     "    return $float_of((half & 0x8000u) << 16 | (subnormal & if_tiny) | (normal & ~if_tiny));\n"
     "}\n"},
    {"to_float16",
     "/* Rounds to nearest, ties to even. */\n"
     "static inline uint16_t @(float value) {\n"
     "    const uint32_t bits = $bits_of(value), rest = bits & 0x7FFFFFFFu;\n"
     "    const uint32_t subnormal = $bits_of($float_of(rest) + 0.5f) - 0x3F000000u;\n"
     "    const uint32_t normal = (rest - 0x37FFF001u + (rest >> 13 & 1u)) >> 13;\n"
     "    const uint32_t beyond = rest > 0x7F800000u ? 0x7E00u | (rest >> 13 & 0x3FFu) : 0x7C00u;\n"
     "    const uint32_t large = rest >= 0x47800000u ? beyond : normal;\n"
     "    const uint32_t if_tiny = 0u - (uint32_t)(rest < 0x38800000u);\n"
     "    return (uint16_t)((bits >> 16 & 0x8000u) | (subnormal & if_tiny) | (large & ~if_tiny));\n"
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

static bool is_half(DType dtype) {
    return dtype == DTYPE_FLOAT16 || dtype == DTYPE_BFLOAT16;
}

static bool is_complex(DType dtype) {
    return dtype_kind(dtype) == NUMBER_COMPLEX;
}

/* The real type in which PyTorch does a dtype's arithmetic. */
static DType working_dtype(DType dtype) {
    if (is_half(dtype) || dtype == DTYPE_COMPLEX64) {
        return DTYPE_FLOAT32;
    }
    return dtype == DTYPE_COMPLEX128 ? DTYPE_FLOAT64 : dtype;
}

static const char *call(Definitions *definitions, const char *function, const char *arguments) {
    return str_format(definitions->arena, "%s(%s)", function, arguments);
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
                                  "    memcpy(&value, parts, sizeof value);\n"
                                  "    return value;\n"
                                  "}\n",
                                  c_type(dtype), part, part, part, c_type(dtype));
    return call(definitions, definitions_add(definitions, dtype_name(dtype), code),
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
    return call(definitions, definitions_add(definitions, name, code),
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
    return call(definitions, definitions_add(definitions, name, writer_string(&code)), element);
}

static const char *cast_complex(Definitions *definitions, const char *element, DType from,
                                DType to) {
    Arena *arena = definitions->arena;
    if (to == DTYPE_BOOL) {
        return str_format(arena, "(%s != 0)", element);
    }
    if (is_complex(to)) {
        return str_format(arena, "(%s)%s", c_type(to), element);
    }
    return value_cast(definitions, value_part(definitions, from, element, "0"), working_dtype(from),
                      to);
}

const char *value_cast(Definitions *definitions, const char *element, DType from, DType to) {
    Arena *arena = definitions->arena;
    if (from == to) {
        return element;
    }
    if (is_complex(from)) {
        return cast_complex(definitions, element, from, to);
    }
    if (is_half(from)) {
        const char *single = call_half(definitions, "from", from, element);
        return value_cast(definitions, single, DTYPE_FLOAT32, to);
    }
    if (is_half(to) || is_complex(to)) {
        const char *real = value_cast(definitions, element, from, working_dtype(to));
        return is_half(to) ? call_half(definitions, "to", to, real)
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
        return (number.is_float ? number.real != 0 : number.integer != 0) ? "true" : "false";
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

ValueOperand value_operand(Definitions *definitions, const ValueChange *change) {
    enum {
        PER_LINE = 6
    };
    const Constant *constant = change->constant;
    DType dtype = working_dtype(change->to);
    int64_t count = 1;
    for (int axis = 0; axis < constant->rank; axis++) {
        count *= constant->sizes[axis];
    }
    Text code = {.arena = definitions->arena};
    text_add_format(&code, "static const %s @[%" PRId64 "] = {", c_type(dtype), count);
    for (int64_t i = 0; i < count; i++) {
        Scalar number = {.is_float = true, .real = constant->values[i]};
        bool breaks = count > PER_LINE && i % PER_LINE == 0;
        text_add(&code, i ? "," : "");
        text_add(&code, breaks ? "\n    " : (i ? " " : ""));
        text_add(&code, value_of_scalar(definitions, number, dtype));
    }
    text_add(&code, "};\n");
    const char *table = definitions_add_numbered(definitions, "constant", text_string(&code));
    return (ValueOperand){.table = table, .type = c_type(dtype)};
}

static const char OPERATORS[] = {
    [VALUE_ADD] = '+', [VALUE_SUBTRACT] = '-', [VALUE_MULTIPLY] = '*', [VALUE_DIVIDE] = '/'};

/* Unsigned arithmetic wraps, as PyTorch's does, where signed arithmetic would be undefined. */
static const char *combine_integers(Arena *arena, const ValueChange *change, const char *left,
                                    const char *right) {
    if (change->to == DTYPE_BOOL) {
        return str_format(arena, "(bool)(%s %c %s)", left,
                          change->operation == VALUE_MULTIPLY ? '&' : '|', right);
    }
    const char *wrapping = dtype_size(change->to) == 8 ? "uint64_t" : "uint32_t";
    return str_format(arena, "(%s)((%s)%s %c (%s)%s)", c_type(change->to), wrapping, left,
                      OPERATORS[change->operation], wrapping, right);
}

/* The operand is real. PyTorch treats it as complex all the same, and divides by Smith's method. */
static const char *combine_complex(Definitions *definitions, const ValueChange *change,
                                   const char *element, const char *operand) {
    static const char *const FORMULAS[][2] = {
        [VALUE_ADD] = {"a + c", "b + d"},
        [VALUE_SUBTRACT] = {"a - c", "b - d"},
        [VALUE_MULTIPLY] = {"a * c - b * d", "a * d + b * c"},
        [VALUE_DIVIDE] = {"(wide ? a + b * ratio : a * ratio + b) * scale",
                          "(wide ? b - a * ratio : b * ratio - a) * scale"},
    };
    Arena *arena = definitions->arena;
    const char *part = c_type(working_dtype(change->to));
    Writer code = writer_new(arena, NULL);
    writer_open(&code, "static inline %s @(%s value, %s operand)", c_type(change->to),
                c_type(change->to), part);
    const char *names = change->reversed ? "cdab" : "abcd";
    writer_line(&code, "const %s %c = %s, %c = %s;", part, names[0],
                value_part(definitions, change->to, "value", "0"), names[1],
                value_part(definitions, change->to, "value", "1"));
    writer_line(&code, "const %s %c = operand, %c = 0;", part, names[2], names[3]);
    if (change->operation == VALUE_DIVIDE) {
        writer_line(&code,
                    "const bool wide = (c < 0 ? -c : c) >= (d < 0 ? -d : d);\n"
                    "const %s ratio = d == 0 ? d : wide ? d / c : c / d;\n"
                    "const %s scale = 1 / (wide ? c + d * ratio : d + c * ratio);",
                    part, part);
    }
    const char *const *formula = FORMULAS[change->operation];
    writer_line(&code, "return %s;",
                value_complex(definitions, change->to, formula[0], formula[1]));
    writer_close(&code);
    return call(definitions, definitions_add_numbered(definitions, "combine", writer_string(&code)),
                str_format(arena, "%s, %s", element, operand));
}

/* With 16-bit floats, a single factor or divisor keeps its 32 bits, and all else is rounded. */
static bool operand_is_rounded(const ValueChange *change) {
    bool scales = change->operation == VALUE_MULTIPLY || change->operation == VALUE_DIVIDE;
    if (!is_half(change->to) || !scales) {
        return is_half(change->to);
    }
    return change->constant && (change->reversed || change->constant->rank > 0);
}

static const char *combine(Definitions *definitions, const ValueChange *change, const char *element,
                           const char *operand) {
    Arena *arena = definitions->arena;
    if (is_complex(change->to)) {
        return combine_complex(definitions, change, element, operand);
    }
    DType working = working_dtype(change->to);
    if (operand_is_rounded(change)) {
        operand = value_cast(definitions, operand, working, change->to);
        operand = value_cast(definitions, operand, change->to, working);
    }
    element = value_cast(definitions, element, change->to, working);
    const char *left = change->reversed ? operand : element;
    const char *right = change->reversed ? element : operand;
    if (dtype_kind(change->to) != NUMBER_FLOAT) {
        return combine_integers(arena, change, left, right);
    }
    const char *result = str_format(arena, "(%s %c %s)", left, OPERATORS[change->operation], right);
    return value_cast(definitions, result, working, change->to);
}

const char *value_changed(Definitions *definitions, const ValueChange *change, const char *element,
                          const char *operand) {
    element = value_cast(definitions, element, change->from, change->to);
    if (change->operation == VALUE_CAST) {
        return element;
    }
    if (change->constant) {
        return combine(definitions, change, element, operand);
    }
    operand = value_of_scalar(definitions, change->number, working_dtype(change->to));
    if (change->operation != VALUE_DIVIDE || !change->reversed) {
        return combine(definitions, change, element, operand);
    }
    /* PyTorch takes `number / x` as `x.reciprocal() * number`. */
    ValueChange scaling = {.operation = VALUE_MULTIPLY, .from = change->to, .to = change->to};
    return combine(definitions, &scaling, combine(definitions, change, element, "1"), operand);
}

ValueSteps values_of_map(Definitions *definitions, const IndexMap *map) {
    Arena *arena = definitions->arena;
    ValueSteps steps = {0};
    if (map->changes.count == 0) {
        return steps;
    }
    Text parameters = {.arena = arena};
    Writer body = writer_new(arena, NULL);
    for (size_t i = 0; i < map->changes.count; i++) {
        const IndexChange *change = &map->changes.items[i];
        const char *name = str_format(arena, "operand%zu", i + 1);
        if (change->value.constant) {
            ValueOperand operand = value_operand(definitions, &change->value);
            operand.offset = change->constant_offset;
            VEC_PUSH(arena, steps.operands, operand);
            text_add_format(&parameters, ", %s %s", operand.type, name);
        }
        const char *element = str_format(arena, "x%zu", i);
        writer_line(&body, "    const %s x%zu = %s;", c_type(change->value.to), i + 1,
                    value_changed(definitions, &change->value, element, name));
    }
    const char *code =
        str_format(arena,
                   "/* The value steps, for one element. */\n"
                   "static inline %s @(%s x0%s) {\n%s    return x%zu;\n}\n",
                   c_type(map->result_dtype), c_type(map->source_dtype), text_string(&parameters),
                   writer_string(&body), map->changes.count);
    steps.function = definitions_add_numbered(definitions, "convert", code);
    return steps;
}

const char *value_of_fill(Definitions *definitions, const IndexMap *map, const IndexBend *bend,
                          const char *const *operands) {
    const char *element = value_of_scalar(definitions, bend->fill, bend->fill_dtype);
    size_t operands_seen = 0;
    for (size_t i = 0; i < map->changes.count; i++) {
        const ValueChange *change = &map->changes.items[i].value;
        if (i >= bend->changes_before) {
            const char *operand = change->constant ? operands[operands_seen] : NULL;
            element = value_changed(definitions, change, element, operand);
        }
        operands_seen += change->constant != NULL;
    }
    return element;
}
