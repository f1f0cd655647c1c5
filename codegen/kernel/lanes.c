#include "codegen/kernel/lanes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "analyzer/numbers/compute.h"
#include "analyzer/numbers/constants.h"
#include "codegen/kernel/printer.h"
#include "codegen/kernel/vectors/lanes.c.inc"

enum {
    LANE_BITS = 32,
    SHORT_BODY = 16 /* statements, up to which a loop is unrolled */
};

#define FOR_BOTH_WIDTHS(part)                                                                      \
    { AVX2_##part, AVX512_##part }

static const struct {
    const char *name;
    const char *code[2];
} HELPERS[] = {
    {"floats", FOR_BOTH_WIDTHS(FLOATS)},
    {"load_8", FOR_BOTH_WIDTHS(LOAD_8)},
    {"load_16", FOR_BOTH_WIDTHS(LOAD_16)},
    {"store_8", FOR_BOTH_WIDTHS(STORE_8)},
    {"store_16", FOR_BOTH_WIDTHS(STORE_16)},
    {"store_float16", FOR_BOTH_WIDTHS(STORE_FLOAT16)},
    {"round_to_float16", FOR_BOTH_WIDTHS(ROUND_TO_FLOAT16)},
    {"byte", FOR_BOTH_WIDTHS(BYTE)},
};

static bool is_float(DType dtype) {
    return dtype_kind(dtype) == NUMBER_FLOAT;
}

static bool is_signed(DType dtype) {
    return dtype_kind(dtype) == NUMBER_SIGNED;
}

static int bits_in(DType dtype) {
    return 8 * dtype_size(dtype);
}

static bool fits_a_lane(DType dtype) {
    return bits_in(dtype) <= LANE_BITS && dtype != DTYPE_BOOL && dtype != DTYPE_UINT32;
}

/* The number of a change with no constant, as an element of an integer dtype. */
static int64_t whole_operand(const ValueChange *change) {
    return (int64_t)constant_round((double)(int32_t)change->number.integer, change->to);
}

static bool change_suits(const IndexChange *step) {
    const ValueChange *change = &step->value;
    if (!fits_a_lane(change->from) || !fits_a_lane(change->to)) {
        return false;
    }
    bool has_number = !change->constant && !change->reversed;
    switch (change->operation) {
    case VALUE_FLOOR_DIVIDE: {
        int64_t divisor = whole_operand(change);
        return has_number && !is_float(change->to) && divisor > 0 && (divisor & (divisor - 1)) == 0;
    }
    case VALUE_TRUNCATED_DIVIDE:
        return false;
    case VALUE_SHIFT_LEFT:
    case VALUE_SHIFT_RIGHT:
        return has_number && whole_operand(change) >= 0 &&
               whole_operand(change) < bits_in(change->to);
    case VALUE_AT_LEAST:
    case VALUE_AT_MOST:
        return !value_operand_has_nan(change);
    default:
        return true;
    }
}

bool lanes_can_compute(const IndexMap *map) {
    bool can = fits_a_lane(map->source_dtype);
    for (size_t i = 0; i < map->changes.count; i++) {
        can = can && change_suits(&map->changes.items[i]);
    }
    for (size_t i = 0; map->sum && i < map->sum->terms.count; i++) {
        can = can && lanes_can_compute(map->sum->terms.items[i]);
    }
    return can;
}

bool lanes_suit(const InstructionSet *set, const IndexMap *map) {
    return set->unit.vector_bytes > LANE_BYTES && lanes_can_compute(map);
}

LanePrinter lanes_start(Kernels *kernels, const InstructionSet *set) {
    int bytes = set->unit.vector_bytes;
    LanePrinter printer = {.arena = kernels->arena,
                           .kernels = kernels,
                           .vectors = vectors_of_width(kernels->vectors, bytes),
                           .body = writer_new(kernels->arena, kernels->names.prefix),
                           .count = 8 * bytes / LANE_BITS};
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        vectors_define(printer.vectors, HELPERS[i].name, HELPERS[i].code[printer.count > 8]);
    }
    return printer;
}

/* Expressions. The intrinsics of the two widths differ in their numbers alone. */

static int width_of(const LanePrinter *printer) {
    return printer->count * LANE_BITS;
}

static const char *unary(const LanePrinter *printer, const char *operation, const char *a) {
    return FORMAT(printer, "_mm%d_%s(%s)", width_of(printer), operation, a);
}

static const char *binary(const LanePrinter *printer, const char *operation, const char *a,
                          const char *b) {
    return unary(printer, operation, FORMAT(printer, "%s, %s", a, b));
}

static const char *bitwise(const LanePrinter *printer, const char *operation, const char *a,
                           const char *b) {
    return binary(printer, FORMAT(printer, "%s_si%d", operation, width_of(printer)), a, b);
}

static const char *shifted(const LanePrinter *printer, const char *way, const char *a, int bits) {
    return binary(printer, FORMAT(printer, "%s_epi32", way), a, FORMAT(printer, "%d", bits));
}

static const char *integers(const LanePrinter *printer, const char *number) {
    return unary(printer, "set1_epi32", number);
}

static const char *as_bits(const LanePrinter *printer, const char *floats) {
    return unary(printer, FORMAT(printer, "castps_si%d", width_of(printer)), floats);
}

static const char *as_floats(const LanePrinter *printer, const char *bits) {
    return unary(printer, FORMAT(printer, "castsi%d_ps", width_of(printer)), bits);
}

static const char *helper(const LanePrinter *printer, const char *name, const char *arguments) {
    return FORMAT(printer, "%s%s(%s)", printer->vectors->prefix, name, arguments);
}

static Lanes named(LanePrinter *printer, const char *value, DType dtype, bool is_raw) {
    const char *name = FORMAT(printer, "$v%d", printer->names_used++);
    name = writer_expand(&printer->body, name);
    writer_line(&printer->body, "const %s%s %s = %s;", printer->vectors->prefix,
                is_float(dtype) ? "floats" : "vector", name, value);
    return (Lanes){name, dtype, is_raw && bits_in(dtype) < LANE_BITS};
}

/* Narrow dtypes. */

/* A lane whose high half is the nearest bfloat16. */
static const char *rounded_to_bfloat16(LanePrinter *printer, const char *floats) {
    const char *bits = named(printer, as_bits(printer, floats), DTYPE_INT32, false).name;
    const char *odd =
        bitwise(printer, "and", shifted(printer, "srli", bits, 16), integers(printer, "1"));
    const char *half =
        named(printer, binary(printer, "add_epi32", odd, integers(printer, "0x7FFF")), DTYPE_INT32,
              false)
            .name;
    const char *size = bitwise(printer, "and", bits, integers(printer, "0x7FFFFFFF"));
    const char *room =
        named(printer, binary(printer, "sub_epi32", integers(printer, "0x7F800000"), size),
              DTYPE_INT32, false)
            .name;
    return bitwise(printer, "or", binary(printer, "add_epi32", bits, half),
                   shifted(printer, "srai", room, 31));
}

/* Leaves in each lane just what an element of its dtype holds. */
static Lanes settled(LanePrinter *printer, Lanes value) {
    if (!value.is_raw) {
        return value;
    }
    int spare = LANE_BITS - bits_in(value.dtype);
    const char *text = NULL;
    if (value.dtype == DTYPE_FLOAT16) {
        printer->kernels->wants_f16c = true;
        text = helper(printer, "round_to_float16", value.name);
    } else if (value.dtype == DTYPE_BFLOAT16) {
        text = as_floats(printer, bitwise(printer, "and", rounded_to_bfloat16(printer, value.name),
                                          integers(printer, "-0x10000")));
    } else {
        text = shifted(printer, is_signed(value.dtype) ? "srai" : "srli",
                       shifted(printer, "slli", value.name, spare), spare);
    }
    return named(printer, text, value.dtype, false);
}

Lanes lanes_load(LanePrinter *printer, const char *address, DType dtype) {
    int bits = bits_in(dtype);
    const char *text = helper(printer, FORMAT(printer, "load_%d", bits), address);
    if (dtype == DTYPE_FLOAT32) {
        text = unary(printer, "loadu_ps", address);
    } else if (dtype == DTYPE_INT32) {
        text = helper(printer, "load", FORMAT(printer, "(const unsigned char *)%s", address));
    } else if (dtype == DTYPE_FLOAT16) {
        printer->kernels->wants_f16c = true;
        text = unary(printer, "cvtph_ps", text);
    } else {
        text = unary(printer,
                     FORMAT(printer, "cvtep%c%d_epi32", is_signed(dtype) ? 'i' : 'u', bits), text);
    }
    if (dtype == DTYPE_BFLOAT16) {
        text = as_floats(printer, shifted(printer, "slli", text, 16));
    }
    return named(printer, text, dtype, false);
}

Lanes lanes_load_field(LanePrinter *printer, const char *address, DType dtype, const char *field) {
    int bits = bits_in(dtype);
    const char *records =
        helper(printer, "load", FORMAT(printer, "(const unsigned char *)%s", address));
    if (dtype == DTYPE_UINT8) {
        return named(printer, helper(printer, "byte", FORMAT(printer, "%s, %s", records, field)),
                     dtype, false);
    }
    const char *lead = FORMAT(printer, "%d - %d * (%s)", LANE_BITS - bits, bits, field);
    const char *high = binary(printer, "sllv_epi32", records, integers(printer, lead));
    return named(printer,
                 shifted(printer, is_signed(dtype) ? "srai" : "srli", high, LANE_BITS - bits),
                 dtype, false);
}

Lanes lanes_repeat(LanePrinter *printer, const char *element, DType dtype) {
    if (!is_float(dtype)) {
        return named(printer, integers(printer, FORMAT(printer, "(%s)%s", c_type(dtype), element)),
                     dtype, false);
    }
    element = value_cast(printer->kernels->names.definitions, element, dtype, DTYPE_FLOAT32);
    return named(printer, unary(printer, "set1_ps", element), dtype, false);
}

void lanes_store(LanePrinter *printer, const char *address, Lanes value) {
    const char *call = NULL;
    if (value.dtype == DTYPE_FLOAT32) {
        call = binary(printer, "storeu_ps", address, value.name);
    } else if (value.dtype == DTYPE_INT32) {
        call = helper(printer, "store",
                      FORMAT(printer, "(unsigned char *)%s, %s", address, value.name));
    } else if (value.dtype == DTYPE_FLOAT16) {
        printer->kernels->wants_f16c = true;
        call = helper(printer, "store_float16", FORMAT(printer, "%s, %s", address, value.name));
    } else {
        const char *low = value.name;
        if (value.dtype == DTYPE_BFLOAT16) {
            low = value.is_raw ? rounded_to_bfloat16(printer, low) : as_bits(printer, low);
            low = shifted(printer, "srli", low, 16);
        }
        call = helper(printer, FORMAT(printer, "store_%d", bits_in(value.dtype)),
                      FORMAT(printer, "%s, %s", address, low));
    }
    writer_line(&printer->body, "%s;", call);
}

const char *lanes_collect(Kernels *kernels, DType element, DType offset) {
    Arena *arena = kernels->arena;
    Vectors *vectors = vectors_of_width(kernels->vectors, COLLECTED_LANES * LANE_BITS / 8);
    const char *code = code_replace(arena, COLLECT, "ELEMENT", c_type(element));
    vectors_define(vectors, "repeat_record", REPEAT_RECORD);
    return vectors_define(
        vectors, str_format(arena, "collect_%s_by_%s", dtype_name(element), dtype_name(offset)),
        code_replace(arena, code, "OFFSET", c_type(offset)));
}

/* A lane's high bytes hold the next items of the table, and its store leaves those out. */
void lanes_store_looked_up(LanePrinter *printer, const char *address, const IndexChange *lookup,
                           const char *row, const char *bytes, int step) {
    DType dtype = lookup->value.to;
    const char *collect = lanes_collect(printer->kernels, dtype, DTYPE_UINT8);
    const char *table = value_results_table(printer->kernels->names.definitions, lookup);
    const char *call =
        FORMAT(printer, "%s(&%s[%s], (const uint8_t *)%s", collect, table, row, bytes);
    const char *text = FORMAT(printer, "%s, %d)", call, step);
    if (printer->count > COLLECTED_LANES) {
        text =
            FORMAT(printer, "_mm512_inserti64x4(_mm512_castsi256_si512(%s),\n    %s + %d, %d), 1)",
                   text, call, COLLECTED_LANES * step, step);
    }
    Lanes value = named(printer, text, DTYPE_INT32, false);
    if (dtype == DTYPE_FLOAT32) {
        value = named(printer, as_floats(printer, value.name), dtype, false);
    } else if (bits_in(dtype) < LANE_BITS) {
        value.dtype = bits_in(dtype) == 8 ? DTYPE_UINT8 : DTYPE_UINT16;
    }
    lanes_store(printer, address, value);
}

/* Value steps. */

static Lanes converted(LanePrinter *printer, Lanes value, DType to) {
    DType from = value.dtype;
    value = settled(printer, value);
    if (from == to) {
        return value;
    }
    if (is_float(from) != is_float(to)) {
        const char *operation = is_float(to) ? "cvtepi32_ps" : "cvttps_epi32";
        return named(printer, unary(printer, operation, value.name), to,
                     is_float(from) || bits_in(from) > 8);
    }
    bool widens =
        bits_in(to) > bits_in(from) && (is_float(to) || is_signed(to) || !is_signed(from));
    return (Lanes){value.name, to, !widens && bits_in(to) < LANE_BITS};
}

static const char *float_function(const LanePrinter *printer, ValueOperation operation,
                                  const char *a) {
    static const char *const WAYS[] = {[VALUE_ROUND] = "TO_NEAREST_INT",
                                       [VALUE_FLOOR] = "TO_NEG_INF",
                                       [VALUE_CEIL] = "TO_POS_INF",
                                       [VALUE_TRUNCATE] = "TO_ZERO"};
    if (operation == VALUE_ABS) {
        return as_floats(
            printer, bitwise(printer, "and", as_bits(printer, a), integers(printer, "0x7FFFFFFF")));
    }
    if (operation == VALUE_SQRT) {
        return unary(printer, "sqrt_ps", a);
    }
    const char *code = printer->count > COLLECTED_LANES ? AVX512_ROUND : AVX2_ROUND;
    code = code_replace(printer->arena, code, "_MM_FROUND_WAY",
                        FORMAT(printer, "_MM_FROUND_%s", WAYS[operation]));
    return FORMAT(
        printer, "%s(%s)",
        vectors_define(printer->vectors, FORMAT(printer, "ROUND_%s", WAYS[operation]), code), a);
}

static Lanes function_of(LanePrinter *printer, ValueOperation operation, Lanes value) {
    if (is_float(value.dtype)) {
        return named(printer, float_function(printer, operation, value.name), value.dtype,
                     operation == VALUE_SQRT);
    }
    return operation == VALUE_ABS
               ? named(printer, unary(printer, "abs_epi32", value.name), value.dtype, true)
               : value;
}

/* Of two that are equal or not ordered, `max` and `min` give the second: here, the element. */
static Lanes combined(LanePrinter *printer, ValueOperation operation, Lanes left, Lanes right,
                      DType dtype) {
    static const char *const NAMES[][2] = {
        [VALUE_ADD] = {"add_epi32", "add_ps"},        [VALUE_SUBTRACT] = {"sub_epi32", "sub_ps"},
        [VALUE_MULTIPLY] = {"mullo_epi32", "mul_ps"}, [VALUE_DIVIDE] = {NULL, "div_ps"},
        [VALUE_AT_LEAST] = {"max_epi32", "max_ps"},   [VALUE_AT_MOST] = {"min_epi32", "min_ps"}};
    const char *text =
        operation == VALUE_BIT_AND
            ? bitwise(printer, "and", left.name, right.name)
            : binary(printer, NAMES[operation][is_float(dtype)], left.name, right.name);
    return named(printer, text, dtype, operation <= VALUE_DIVIDE);
}

static Lanes shifted_by_number(LanePrinter *printer, const ValueChange *change, Lanes element) {
    int64_t number = whole_operand(change);
    bool is_left = change->operation == VALUE_SHIFT_LEFT;
    int bits = change->operation == VALUE_FLOOR_DIVIDE ? ilogb((double)number) : (int)number;
    return named(printer, shifted(printer, is_left ? "slli" : "srai", element.name, bits),
                 element.dtype, is_left);
}

/* Lanes of the dtype in which the change works, with its number. */
static Lanes repeated_number(LanePrinter *printer, const ValueChange *change) {
    DType dtype = is_float(change->to) ? DTYPE_FLOAT32 : change->to;
    return lanes_repeat(printer,
                        value_of_scalar(printer->kernels->names.definitions, change->number, dtype),
                        dtype);
}

Lanes lanes_change(LanePrinter *printer, const ValueChange *change, Lanes element, Lanes operand) {
    ValueOperation operation = change->operation;
    DType dtype = change->to;
    element = converted(printer, element, dtype);
    if (operation == VALUE_CAST) {
        return element;
    }
    element = settled(printer, element);
    if (!operation_has_operand(operation)) {
        return function_of(printer, operation, element);
    }
    if (operation >= VALUE_FLOOR_DIVIDE && operation <= VALUE_SHIFT_RIGHT) {
        return shifted_by_number(printer, change, element);
    }
    int exponent = 0;
    if (operation == VALUE_DIVIDE && !change->constant && !change->reversed &&
        frexp(change->number.real, &exponent) == 0.5 && abs(exponent) < FLT_MAX_EXP / 2) {
        ValueChange product = {.to = dtype, .number = {true, 1 / change->number.real, 0}};
        return combined(printer, VALUE_MULTIPLY, element, repeated_number(printer, &product),
                        dtype);
    }
    if (!change->constant) {
        operand = repeated_number(printer, change);
    }
    if (!change_keeps_single(change)) {
        operand = settled(printer, converted(printer, operand, dtype));
    }
    if (operation == VALUE_DIVIDE && change->reversed && !change->constant) {
        /* PyTorch takes `number / x` as `x.reciprocal() * number`. */
        Lanes one = lanes_repeat(printer, "1.0f", DTYPE_FLOAT32);
        element = settled(printer, combined(printer, VALUE_DIVIDE, one, element, dtype));
        return combined(printer, VALUE_MULTIPLY, element, operand, dtype);
    }
    if (change->reversed || operation >= VALUE_AT_LEAST) {
        return combined(printer, operation, operand, element, dtype);
    }
    return combined(printer, operation, element, operand, dtype);
}

Lanes lanes_sum(LanePrinter *printer, const Lanes *terms, size_t count, Lanes weight) {
    DType dtype = terms[0].dtype;
    if (weight.name) {
        Lanes rest =
            combined(printer, VALUE_SUBTRACT, lanes_repeat(printer, "1.0f", dtype), weight, dtype);
        Lanes lower = combined(printer, VALUE_MULTIPLY, terms[0], rest, dtype);
        Lanes upper = combined(printer, VALUE_MULTIPLY, terms[1], weight, dtype);
        return combined(printer, VALUE_ADD, lower, upper, dtype);
    }
    Lanes sum = lanes_repeat(printer, "0", dtype);
    for (size_t i = 0; i < count; i++) {
        sum = combined(printer, VALUE_ADD, sum, terms[i], dtype);
    }
    return sum;
}

Lanes lanes_select(LanePrinter *printer, Lanes mask, Lanes chosen, Lanes otherwise) {
    bool floats = is_float(chosen.dtype);
    const char *kept =
        bitwise(printer, "and", mask.name, floats ? as_bits(printer, chosen.name) : chosen.name);
    const char *rest = bitwise(printer, "andnot", mask.name,
                               floats ? as_bits(printer, otherwise.name) : otherwise.name);
    const char *both = bitwise(printer, "or", kept, rest);
    return named(printer, floats ? as_floats(printer, both) : both, chosen.dtype,
                 chosen.is_raw || otherwise.is_raw);
}

/* Loops. */

void lanes_print_loop(const LanePrinter *printer, const char *index, const char *from,
                      const char *to, Writer *out) {
    const char *body = writer_string(&printer->body);
    int count = printer->count;
    writer_open(out, "if (%s + %d <= %s)", from, count, to);
    writer_line(out, "int64_t %s = %s;", index, from);
    writer_line(out, "#pragma GCC unroll %d", printer->names_used <= SHORT_BODY ? 4 : 1);
    writer_open(out, "for (; %s + %d <= %s; %s += %d)", index, count, to, index, count);
    writer_add(out, body);
    writer_close(out);
    writer_open(out, "if (%s < %s)", index, to);
    writer_line(out, "%s = %s - %d;", index, to, count);
    writer_add(out, body);
    writer_close(out);
    writer_reopen(out, "else");
    writer_open(out, "for (int64_t %s = %s; %s < %s; %s++)", index, from, index, to, index);
}
