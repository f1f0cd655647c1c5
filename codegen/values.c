#include "codegen/values.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/numbers/compute.h"
#include "analyzer/numbers/constants.h"

const char VALUE_PRAGMAS[] =
    "/* Each step rounds on its own, as in PyTorch: no multiply may fuse with the next add. */\n"
    "#if defined(__clang__)\n"
    "#pragma STDC FP_CONTRACT OFF\n"
    "#elif defined(__GNUC__)\n"
    "#pragma GCC optimize(\"fp-contract=off\", \"no-trapping-math\")\n"
    "#endif\n";

/* The bits of a finite number that a 16-bit float holds. */
static unsigned half_bits(double value, DType dtype) {
    int fraction_bits = dtype == DTYPE_FLOAT16 ? 10 : 7;
    int lowest = dtype == DTYPE_FLOAT16 ? -14 : -126;
    int exponent = value == 0 || ilogb(value) < lowest ? lowest : ilogb(value);
    unsigned significand = (unsigned)ldexp(fabs(value), fraction_bits - exponent);
    return (signbit(value) ? 0x8000U : 0) + ((unsigned)(exponent - lowest) << fraction_bits) +
           significand;
}

static const char *define_table(Definitions *definitions, const char *name,
                                const Constant *constant, DType dtype) {
    enum {
        PER_LINE = 6
    };
    int64_t count = constant_count(constant);
    Text code = {.arena = definitions->arena};
    text_add_format(&code, "static const %s @[%" PRId64 "] = {", c_type(dtype), count);
    for (int64_t i = 0; i < count; i++) {
        Scalar number = {.is_float = true, .real = constant->values[i]};
        bool breaks = count > PER_LINE && i % PER_LINE == 0;
        const char *space = i ? " " : "";
        text_add_format(&code, "%s%s", i ? "," : "", breaks ? "\n    " : space);
        if (dtype_is_half(dtype)) {
            text_add_format(&code, "0x%04X", half_bits(number.real, dtype));
        } else {
            text_add(&code, value_of_scalar(definitions, number, dtype));
        }
    }
    text_add(&code, "};\n");
    return definitions_add_numbered(definitions, name, text_string(&code));
}

ValueOperand value_operand(Definitions *definitions, const ValueChange *change) {
    DType dtype =
        change->operation == VALUE_CAST ? change->constant->dtype : working_dtype(change->to);
    const char *table = define_table(definitions, "constant", change->constant, dtype);
    return (ValueOperand){.table = table, .type = c_type(dtype), .dtype = dtype};
}

static const char OPERATORS[] = {[VALUE_ADD] = '+',
                                 [VALUE_SUBTRACT] = '-',
                                 [VALUE_MULTIPLY] = '*',
                                 [VALUE_DIVIDE] = '/',
                                 [VALUE_BIT_AND] = '&'};

static const char *wrapping_type(DType dtype) {
    return dtype_size(dtype) == 8 ? "uint64_t" : "uint32_t";
}

/* A function of `a` and `b` in the dtype, for a formula that names them more than once. */
static const char *call_formula(Definitions *definitions, const char *name, DType dtype,
                                const char *body, const char *a, const char *b) {
    Arena *arena = definitions->arena;
    const char *type = c_type(dtype);
    const char *code = str_format(arena, "static inline %s @(%s a%s) {\n    %s\n}\n", type, type,
                                  b ? str_format(arena, ", %s b", type) : "", body);
    const char *function =
        definitions_add(definitions, str_format(arena, "%s_%s", name, dtype_name(dtype)), code);
    return call_text(definitions, function, b ? str_format(arena, "%s, %s", a, b) : a);
}

/* A divisor of 0, at which PyTorch raises, gives 0 as in NumPy. */
static const char *integer_quotient(Arena *arena, DType dtype, bool floors) {
    const char *type = c_type(dtype);
    if (dtype_kind(dtype) != NUMBER_SIGNED) {
        return str_format(arena, "return (%s)(b == 0 ? 0 : a / b);", type);
    }
    return str_format(arena,
                      "if (b == 0 || b == -1) {\n"
                      "        return (%s)((%s)a * (%s)b);\n"
                      "    }\n"
                      "    return (%s)(a / b%s);",
                      type, wrapping_type(dtype), wrapping_type(dtype), type,
                      floors ? " - ((a % b != 0) & ((a < 0) != (b < 0)))" : "");
}

/* A count that is negative or past the width shifts every bit out. */
static const char *integer_shift(Arena *arena, DType dtype, bool left) {
    const char *type = c_type(dtype);
    const char *wrapping = wrapping_type(dtype);
    int bits = 8 * dtype_size(dtype);
    if (left || dtype_kind(dtype) != NUMBER_SIGNED) {
        return str_format(arena, "return (%s)((%s)b < %d ? (%s)a %s b : 0);", type, wrapping, bits,
                          wrapping, left ? "<<" : ">>");
    }
    return str_format(arena, "return (%s)(a >> ((%s)b < %d ? b : %d));", type, wrapping, bits,
                      bits - 1);
}

/* Unsigned arithmetic wraps, as PyTorch's does, where signed arithmetic would be undefined. */
static const char *combine_integers(Definitions *definitions, const ValueChange *change,
                                    const char *left, const char *right) {
    Arena *arena = definitions->arena;
    ValueOperation operation = change->operation;
    DType dtype = change->to == DTYPE_BOOL ? DTYPE_UINT8 : change->to;
    const char *result = NULL;
    if (operation == VALUE_FLOOR_DIVIDE || operation == VALUE_TRUNCATED_DIVIDE) {
        bool floors = operation == VALUE_FLOOR_DIVIDE;
        result = call_formula(definitions, floors ? "floor_divide" : "divide", dtype,
                              integer_quotient(arena, dtype, floors), left, right);
    } else if (operation == VALUE_SHIFT_LEFT || operation == VALUE_SHIFT_RIGHT) {
        bool is_left = operation == VALUE_SHIFT_LEFT;
        result = call_formula(definitions, is_left ? "shift_left" : "shift_right", dtype,
                              integer_shift(arena, dtype, is_left), left, right);
    } else {
        const char *wrapping = wrapping_type(dtype);
        result = str_format(arena, "(%s)((%s)%s %c (%s)%s)", c_type(dtype), wrapping, left,
                            OPERATORS[operation], wrapping, right);
    }
    return value_cast(definitions, result, dtype, change->to);
}

/* "floorf" or "floor". */
static const char *call_math(Definitions *definitions, const char *function, DType dtype,
                             const char *arguments) {
    return str_format(definitions->arena, "%s%s(%s)", function, dtype == DTYPE_FLOAT32 ? "f" : "",
                      arguments);
}

/* Python's `//`, which is not floor(a / b) where the quotient rounds up to a whole number. */
static const char *float_quotient(Definitions *definitions, DType dtype) {
    const char *type = c_type(dtype);
    return str_format(
        definitions->arena,
        "const %s rest = %s;\n"
        "    const %s near = (a - rest) / b - (%s)(rest != 0 && (rest < 0) != (b < 0));\n"
        "    const %s whole = %s + (%s)(near - %s > (%s)0.5);\n"
        "    return b == 0 ? a / b : (near == 0 ? %s : whole);",
        type, call_math(definitions, "fmod", dtype, "a, b"), type, type, type,
        call_math(definitions, "floor", dtype, "near"), type,
        call_math(definitions, "floor", dtype, "near"), type,
        call_math(definitions, "copysign", dtype, "0, a / b"));
}

const char *value_arithmetic(Definitions *definitions, DType dtype, const char *left, char sign,
                             const char *right) {
    static const char *const NAMES[] = {['+'] = "add", ['-'] = "sub", ['*'] = "mul", ['/'] = "div"};
    if (definitions->on_device) {
        return str_format(definitions->arena, "__%c%s_rn(%s, %s)",
                          dtype == DTYPE_FLOAT32 ? 'f' : 'd', NAMES[(int)sign], left, right);
    }
    return str_format(definitions->arena, "(%s %c %s)", left, sign, right);
}

static const char *combine_floats(Definitions *definitions, const ValueChange *change,
                                  const char *left, const char *right) {
    Arena *arena = definitions->arena;
    DType dtype = working_dtype(change->to);
    switch (change->operation) {
    case VALUE_FLOOR_DIVIDE:
        return call_formula(definitions, "floor_divide", dtype, float_quotient(definitions, dtype),
                            left, right);
    case VALUE_TRUNCATED_DIVIDE:
        return call_math(definitions, "trunc", dtype, str_format(arena, "%s / %s", left, right));
    default:
        return value_arithmetic(definitions, dtype, left, OPERATORS[change->operation], right);
    }
}

bool value_operand_has_nan(const ValueChange *change) {
    bool has_nan = !change->constant && isnan(change->number.real);
    for (int64_t i = change->constant ? constant_count(change->constant) : 0; i-- > 0;) {
        has_nan |= isnan(change->constant->values[i]);
    }
    return has_nan;
}

/* A comparison with NaN is false, so an element that is one stays. */
static const char *bounded(Definitions *definitions, const ValueChange *change, const char *element,
                           const char *bound) {
    Arena *arena = definitions->arena;
    bool from_below = change->operation == VALUE_AT_LEAST;
    bool has_nan = value_operand_has_nan(change);
    const char *name =
        str_format(arena, "%s%s", from_below ? "at_least" : "at_most", has_nan ? "_or_nan" : "");
    const char *body = str_format(arena, "return a %c b%s ? b : a;", from_below ? '<' : '>',
                                  has_nan ? " || b != b" : "");
    return call_formula(definitions, name, working_dtype(change->to), body, element, bound);
}

/* The operations that take no operand. */
static const char *function_of(Definitions *definitions, const ValueChange *change,
                               const char *element) {
    static const char *const FUNCTIONS[] = {
        [VALUE_ABS] = "fabs",    [VALUE_SQRT] = "sqrt", [VALUE_ROUND] = "rint",
        [VALUE_FLOOR] = "floor", [VALUE_CEIL] = "ceil", [VALUE_TRUNCATE] = "trunc"};
    DType dtype = change->to;
    if (dtype_kind(dtype) == NUMBER_FLOAT) {
        DType working = working_dtype(dtype);
        const char *result = call_math(definitions, FUNCTIONS[change->operation], working,
                                       value_cast(definitions, element, dtype, working));
        return value_cast(definitions, result, working, dtype);
    }
    if (change->operation != VALUE_ABS || dtype_kind(dtype) != NUMBER_SIGNED) {
        return element;
    }
    const char *body = str_format(definitions->arena, "return (%s)(a < 0 ? 0 - (%s)a : (%s)a);",
                                  c_type(dtype), wrapping_type(dtype), wrapping_type(dtype));
    return call_formula(definitions, "abs", dtype, body, element, NULL);
}

/* The operand is real. PyTorch treats it as complex all the same, and divides by Smith's method. */
static const char *combine_complex(Definitions *definitions, const ValueChange *change,
                                   const char *element, const char *operand) {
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
#define TIMES(a, b) value_arithmetic(definitions, working_dtype(change->to), a, '*', b)
    const char *real = change->operation == VALUE_ADD ? "a + c" : "a - c";
    const char *imaginary = change->operation == VALUE_ADD ? "b + d" : "b - d";
    if (change->operation == VALUE_MULTIPLY) {
        real = str_format(arena, "%s - %s", TIMES("a", "c"), TIMES("b", "d"));
        imaginary = str_format(arena, "%s + %s", TIMES("a", "d"), TIMES("b", "c"));
    } else if (change->operation == VALUE_DIVIDE) {
        writer_line(&code,
                    "const bool wide = (c < 0 ? -c : c) >= (d < 0 ? -d : d);\n"
                    "const %s ratio = d == 0 ? d : wide ? d / c : c / d;\n"
                    "const %s scale = 1 / (wide ? c + %s : d + %s);\n"
                    "const %s part_of_a = %s, part_of_b = %s;",
                    part, part, TIMES("d", "ratio"), TIMES("c", "ratio"), part, TIMES("a", "ratio"),
                    TIMES("b", "ratio"));
        real = TIMES("(wide ? a + part_of_b : part_of_a + b)", "scale");
        imaginary = TIMES("(wide ? b - part_of_a : part_of_b - a)", "scale");
    }
#undef TIMES
    writer_line(&code, "return %s;", value_complex(definitions, change->to, real, imaginary));
    writer_close(&code);
    return call_text(definitions,
                     definitions_add_numbered(definitions, "combine", writer_string(&code)),
                     str_format(arena, "%s, %s", element, operand));
}

const char *value_combined(Definitions *definitions, const ValueChange *change, const char *element,
                           const char *operand) {
    if (dtype_is_complex(change->to)) {
        return combine_complex(definitions, change, element, operand);
    }
    DType working = working_dtype(change->to);
    if (dtype_is_half(change->to) && !change_keeps_single(change)) {
        operand = value_cast(definitions, operand, working, change->to);
        operand = value_cast(definitions, operand, change->to, working);
    }
    element = value_cast(definitions, element, change->to, working);
    const char *left = change->reversed ? operand : element;
    const char *right = change->reversed ? element : operand;
    const char *result = NULL;
    if (change->operation == VALUE_AT_LEAST || change->operation == VALUE_AT_MOST) {
        result = bounded(definitions, change, element, operand);
    } else if (dtype_kind(change->to) == NUMBER_FLOAT) {
        result = combine_floats(definitions, change, left, right);
    } else {
        result = combine_integers(definitions, change, left, right);
    }
    return value_cast(definitions, result, working, change->to);
}

const char *value_obstacle(const ValueChange *change) {
    if (change->operation > VALUE_DIVIDE &&
        (dtype_is_complex(change->from) || dtype_is_complex(change->to))) {
        return "complex numbers are only cast, added, subtracted, multiplied and divided";
    }
    bool is_whole_quotient =
        change->operation == VALUE_FLOOR_DIVIDE || change->operation == VALUE_TRUNCATED_DIVIDE;
    if (is_whole_quotient && dtype_is_half(change->to) && !change->numpy &&
        !change_keeps_single(change)) {
        return "PyTorch's whole quotients of two 16-bit float tensors depend on the processor";
    }
    return NULL;
}

const char *value_changed(Definitions *definitions, const ValueChange *change, const char *element,
                          const char *operand) {
    element = (change->numpy ? value_cast_as_numpy : value_cast)(definitions, element, change->from,
                                                                 change->to);
    if (change->operation == VALUE_CAST) {
        return element;
    }
    if (!operation_has_operand(change->operation)) {
        return function_of(definitions, change, element);
    }
    if (change->constant) {
        return value_combined(definitions, change, element, operand);
    }
    operand = value_of_scalar(definitions, change->number, working_dtype(change->to));
    if (change->operation != VALUE_DIVIDE || !change->reversed) {
        return value_combined(definitions, change, element, operand);
    }
    /* PyTorch takes `number / x` as `x.reciprocal() * number`. */
    ValueChange scaling = {.operation = VALUE_MULTIPLY, .from = change->to, .to = change->to};
    return value_combined(definitions, &scaling, value_combined(definitions, change, element, "1"),
                          operand);
}

const char *value_results_table(Definitions *definitions, const IndexChange *change) {
    return define_table(definitions, "results", change->table, change->value.to);
}

static const char *changed_in_map(Definitions *definitions, const IndexChange *change,
                                  const char *element, const char *operand) {
    if (!change->table) {
        return value_changed(definitions, &change->value, element, operand);
    }
    const char *table = value_results_table(definitions, change);
    const char *row = change->value.constant
                          ? str_format(definitions->arena, "(&%s[%s])", table, operand)
                          : table;
    return str_format(definitions->arena, "%s[(uint8_t)%s]", row, element);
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
                    changed_in_map(definitions, change, element, name));
    }
    const char *code =
        str_format(arena,
                   "/* The value steps, for one element. */\n"
                   "static inline %s @(%s x0%s) {\n%s    return x%zu;\n}\n",
                   c_type(map->result_dtype), c_type(map->changes.items[0].value.from),
                   text_string(&parameters), writer_string(&body), map->changes.count);
    steps.function = definitions_add_numbered(definitions, "convert", code);
    return steps;
}

const char *value_of_fill(Definitions *definitions, const IndexMap *map, const IndexRemap *remap,
                          const char *const *operands) {
    const char *element = value_of_scalar(definitions, remap->fill, remap->fill_dtype);
    size_t operands_seen = 0;
    for (size_t i = 0; i < map->changes.count; i++) {
        const ValueChange *change = &map->changes.items[i].value;
        if (i >= remap->changes_before) {
            const char *operand = change->constant ? operands[operands_seen] : NULL;
            element = changed_in_map(definitions, &map->changes.items[i], element, operand);
        }
        operands_seen += change->constant != NULL;
    }
    return element;
}
