/*
 * A channel of an 8-bit source has 256 results, whatever the steps. They are worked out here.
 *
 * If the steps start with `+ - * /` and end in a narrow dtype, one addition and one multiplication
 * mostly give all 256, though they round otherwise on the way. Such constants are looked for near
 * the exact ones. Failing that, costly steps become a table, and in others a first division becomes
 * two multiplications. For every byte:
 *
 *     ((x / 255 - 0.48) / 0.27).half()    is    ((x - 122.4) * 0.014524328).half()
 *     x / 255                             is    x * 3 * (1 / 765)
 */
#include "codegen/bytes.h"

#include <math.h>

#include "analyzer/numbers/compute.h"
#include "analyzer/numbers/constants.h"
#include "analyzer/numbers/promote.h"
#include "codegen/element.h"
#include "codegen/kernel/lanes.h"

enum {
    BYTE_VALUES = 256,
    MOST_CHANNELS = 16,
    SPARE_RESULTS = 3, /* after the last, so that 4 bytes can be read at any */
    MOST_NUDGES = 4,   /* floats on each side of an exact constant that are tried */
    /* Estimates, in half cycles for 8 elements. */
    COST_OF_DIVIDING = 8,
    COST_OF_NARROWING = 4,
    COST_OF_LOOKUP = 24
};

typedef struct {
    Arena *arena;
    const IndexMap *map;
    int64_t channels;
    Sym channel;     /* the offset into every constant, or NULL if there are none */
    double *results; /* for each channel and byte */
} Bytes;

static double element_of_byte(const Bytes *bytes, int byte) {
    return constant_round(byte, bytes->map->source_dtype);
}

static double operand_of(const ValueChange *change, int64_t channel) {
    return change->constant ? change->constant->values[channel] : change->number.real;
}

/* The result of the changes from `first` on; NaN where doubles might not give the kernel's. */
static double run_from(const IndexMap *map, size_t first, int64_t channel, double value) {
    for (size_t i = first; i < map->changes.count && !isnan(value); i++) {
        const ValueChange *change = &map->changes.items[i].value;
        double operand = operand_of(change, channel);
        bool is_exact =
            dtype_is_inexact(change->to)
                ? change->operation != VALUE_FLOOR_DIVIDE
                : fabs(value) < 0x1p26 && fabs(operand) < 0x1p26 &&
                      (change->operation != VALUE_SHIFT_LEFT || (operand >= 0 && operand < 26)) &&
                      (change->operation < VALUE_FLOOR_DIVIDE || !change->reversed) &&
                      (operand != 0 || change->operation < VALUE_FLOOR_DIVIDE ||
                       change->operation > VALUE_TRUNCATED_DIVIDE);
        bool wraps_far = dtype_kind(change->to) == NUMBER_UNSIGNED && dtype_size(change->to) > 2;
        value = is_exact && !wraps_far ? compute_change(change, value, operand) : NAN;
    }
    return isfinite(value) ? value : NAN;
}

static bool are_same(double a, double b) {
    return a == b && !signbit(a) == !signbit(b);
}

static bool find_channels(Bytes *bytes) {
    const IndexMap *map = bytes->map;
    bytes->channels = 1;
    for (size_t i = 0; i < map->changes.count; i++) {
        const IndexChange *change = &map->changes.items[i];
        const Constant *constant = change->value.constant;
        if (dtype_kind(change->value.to) == NUMBER_COMPLEX) {
            return false;
        }
        if (constant && bytes->channel &&
            (change->constant_offset != bytes->channel ||
             constant_count(constant) != bytes->channels)) {
            return false;
        }
        bytes->channel = constant ? change->constant_offset : bytes->channel;
        bytes->channels = constant ? constant_count(constant) : bytes->channels;
    }
    return bytes->channels <= MOST_CHANNELS;
}

static bool work_out_results(Bytes *bytes) {
    bytes->results =
        ARENA_ARRAY(bytes->arena, double, (size_t)(bytes->channels * BYTE_VALUES + SPARE_RESULTS));
    for (int64_t at = 0; at < bytes->channels * BYTE_VALUES; at++) {
        bytes->results[at] = run_from(bytes->map, 0, at / BYTE_VALUES,
                                      element_of_byte(bytes, (int)(at % BYTE_VALUES)));
        if (isnan(bytes->results[at])) {
            return false;
        }
    }
    return true;
}

static int cost_from(const IndexMap *map, size_t first) {
    int cost = 0;
    for (size_t i = first; i < map->changes.count; i++) {
        const ValueChange *change = &map->changes.items[i].value;
        ValueOperation operation = change->operation;
        bool divides = operation == VALUE_SQRT ||
                       (operation >= VALUE_DIVIDE && operation <= VALUE_TRUNCATED_DIVIDE);
        bool narrows = dtype_is_inexact(change->to) && dtype_size(change->to) == 2;
        int own = 1 + (divides ? COST_OF_DIVIDING : 0) + (narrows ? COST_OF_NARROWING : 0);
        cost += dtype_size(change->to) > 4 ? 2 * own : own;
    }
    return cost;
}

/* Fills. */

/* Restates a fill that goes on through changes: as the byte that ends as it does, or as its end. */
static bool restate_fill(const Bytes *bytes, IndexRemap *remap, size_t change_count) {
    const IndexMap *map = bytes->map;
    if (remap->changes_before == map->changes.count) {
        remap->changes_before = change_count;
        return true;
    }
    double ends[MOST_CHANNELS];
    bool is_one_value = true;
    for (int64_t channel = 0; channel < bytes->channels; channel++) {
        ends[channel] = run_from(map, remap->changes_before, channel,
                                 constant_round(remap->fill.real, remap->fill_dtype));
        is_one_value = is_one_value && are_same(ends[channel], ends[0]);
    }
    if (is_one_value) {
        remap->fill = (Scalar){.is_float = true, .real = ends[0]};
        remap->fill_dtype = map->result_dtype;
        remap->changes_before = change_count;
        return true;
    }
    for (int byte = 0; byte < BYTE_VALUES; byte++) {
        int64_t channel = 0;
        while (channel < bytes->channels &&
               are_same(ends[channel], bytes->results[channel * BYTE_VALUES + byte])) {
            channel++;
        }
        if (channel == bytes->channels) {
            remap->fill = (Scalar){.is_float = true, .real = element_of_byte(bytes, byte)};
            remap->fill_dtype = map->source_dtype;
            remap->changes_before = 0;
            return true;
        }
    }
    return false;
}

/* The map with these changes before its own from `kept` on, or as it is if a fill cannot follow. */
static const IndexMap *with_changes(const Bytes *bytes, const IndexChange *changes, size_t count,
                                    size_t kept) {
    const IndexMap *old = bytes->map;
    IndexMap *map = arena_copy(bytes->arena, old, sizeof *old);
    map->changes.items = NULL;
    map->changes.count = map->changes.capacity = 0;
    for (size_t i = 0; i < count + old->changes.count - kept; i++) {
        VEC_PUSH(bytes->arena, map->changes,
                 i < count ? changes[i] : old->changes.items[i - count + kept]);
    }
    map->remaps.items = NULL;
    map->remaps.count = map->remaps.capacity = 0;
    for (size_t b = 0; b < old->remaps.count; b++) {
        IndexRemap remap = old->remaps.items[b];
        if (remap.kind == REMAP_FILL && !restate_fill(bytes, &remap, map->changes.count)) {
            return old;
        }
        VEC_PUSH(bytes->arena, map->remaps, remap);
    }
    return map;
}

static Constant *constant_by_channel(const Bytes *bytes, DType dtype, const double *values) {
    Constant *constant = ARENA_NEW(bytes->arena, Constant);
    *constant = (Constant){.dtype = dtype, .rank = 1, .sizes = {bytes->channels}};
    constant->values = arena_copy(bytes->arena, values, (size_t)bytes->channels * sizeof *values);
    return constant;
}

/* A line. */

static size_t count_linear_changes(const IndexMap *map) {
    size_t count = 0;
    for (; count < map->changes.count; count++) {
        const ValueChange *change = &map->changes.items[count].value;
        bool is_linear = change->operation < VALUE_DIVIDE ||
                         (change->operation == VALUE_DIVIDE && !change->reversed);
        if (!is_linear || change->to != DTYPE_FLOAT32) {
            break;
        }
    }
    return count;
}

static double exactly(const IndexMap *map, size_t count, int64_t channel, double value) {
    for (size_t i = 0; i < count; i++) {
        const ValueChange *change = &map->changes.items[i].value;
        double operand = constant_round(operand_of(change, channel), DTYPE_FLOAT32);
        value = change->reversed ? compute_operation(change->operation, operand, value)
                                 : compute_operation(change->operation, value, operand);
    }
    return value;
}

/* 0, 1, -1, 2... floats away from the number. */
static double nudged(double number, int turn) {
    float value = (float)number;
    for (int i = 0; i < (turn + 1) / 2; i++) {
        value = nextafterf(value, turn % 2 ? INFINITY : -INFINITY);
    }
    return value;
}

/* The two operations of a line, in order, and their operands for each channel. */
typedef struct {
    size_t replaced; /* changes of the map */
    ValueOperation operations[2];
    double operands[2][MOST_CHANNELS];
} Line;

static bool line_gives_results(const Bytes *bytes, const Line *line, int64_t channel) {
    bool gives = true;
    for (int byte = 0; gives && byte < BYTE_VALUES; byte++) {
        double value = element_of_byte(bytes, byte);
        for (int i = 0; i < 2; i++) {
            value =
                (float)compute_operation(line->operations[i], value, line->operands[i][channel]);
        }
        gives = are_same(run_from(bytes->map, line->replaced, channel, value),
                         bytes->results[channel * BYTE_VALUES + byte]);
    }
    return gives;
}

static bool fit_channel(const Bytes *bytes, Line *line, int64_t channel) {
    enum {
        TURNS = 2 * MOST_NUDGES + 1
    };
    double start = exactly(bytes->map, line->replaced, channel, 0);
    double slope = exactly(bytes->map, line->replaced, channel, 1) - start;
    bool adds_first = line->operations[0] == VALUE_ADD;
    bool only_scales = line->operations[0] == line->operations[1];
    for (int factor = 1; only_scales && factor < BYTE_VALUES; factor += 2) {
        line->operands[0][channel] = factor;
        line->operands[1][channel] = (float)(slope / factor);
        if (line_gives_results(bytes, line, channel)) {
            return true;
        }
    }
    for (int turn = 0; !only_scales && turn < TURNS * TURNS; turn++) {
        line->operands[adds_first][channel] = nudged(slope, turn % TURNS);
        line->operands[!adds_first][channel] =
            nudged(adds_first ? start / slope : start, turn / TURNS);
        if (line_gives_results(bytes, line, channel)) {
            return true;
        }
    }
    return false;
}

static const IndexMap *as_line(const Bytes *bytes, size_t replaced, ValueOperation first,
                               ValueOperation second) {
    Line line = {.replaced = replaced, .operations = {first, second}};
    for (int64_t channel = 0; channel < bytes->channels; channel++) {
        if (!fit_channel(bytes, &line, channel)) {
            return bytes->map;
        }
    }
    IndexChange changes[2];
    for (int i = 0; i < 2; i++) {
        bool varies = false;
        for (int64_t channel = 1; channel < bytes->channels; channel++) {
            varies = varies || !are_same(line.operands[i][channel], line.operands[i][0]);
        }
        changes[i] =
            (IndexChange){.value = {.operation = line.operations[i],
                                    .from = i ? DTYPE_FLOAT32 : bytes->map->source_dtype,
                                    .to = DTYPE_FLOAT32,
                                    .number = {.is_float = true, .real = line.operands[i][0]},
                                    .constant = varies ? constant_by_channel(bytes, DTYPE_FLOAT32,
                                                                             line.operands[i])
                                                       : NULL},
                          .constant_offset = varies ? bytes->channel : NULL};
    }
    return with_changes(bytes, changes, 2, replaced);
}

/* A table. */

static const IndexMap *as_table(const Bytes *bytes) {
    const IndexMap *map = bytes->map;
    Constant *table = ARENA_NEW(bytes->arena, Constant);
    *table = (Constant){.dtype = map->result_dtype,
                        .rank = 1,
                        .sizes = {bytes->channels * BYTE_VALUES + SPARE_RESULTS},
                        .values = bytes->results};
    double starts[MOST_CHANNELS];
    for (int channel = 0; channel < MOST_CHANNELS; channel++) {
        starts[channel] = channel * BYTE_VALUES;
    }
    IndexChange lookup = {
        .value = {.from = map->source_dtype,
                  .to = map->result_dtype,
                  .constant =
                      bytes->channel ? constant_by_channel(bytes, DTYPE_INT32, starts) : NULL},
        .constant_offset = bytes->channel,
        .table = table};
    return with_changes(bytes, &lookup, 1, map->changes.count);
}

/* Where the channel changes with each element, lookups go one at a time. */
static int cost_of_table(const Bytes *bytes) {
    const IndexMap *map = bytes->map;
    if (!lanes_can_compute(map)) {
        return COST_OF_DIVIDING;
    }
    bool is_interleaved = bytes->channel && map->loops.count > 0 &&
                          sym_mentions(index_map_close(map, bytes->channel),
                                       map->loops.items[map->loops.count - 1].index);
    return is_interleaved ? 2 * COST_OF_LOOKUP : COST_OF_LOOKUP;
}

/* Compilers do not work `rint` out in advance, and would call it for each element of padding. */
static const IndexMap *with_final_fills(Arena *arena, const IndexMap *old) {
    IndexMap *map = arena_copy(arena, old, sizeof *old);
    map->remaps.items = ARENA_ARRAY(arena, IndexRemap, old->remaps.count);
    map->remaps.capacity = old->remaps.count;
    for (size_t b = 0; b < old->remaps.count; b++) {
        IndexRemap *remap = &map->remaps.items[b];
        *remap = old->remaps.items[b];
        bool rounds = false;
        bool is_number = remap_is_own_fill(remap);
        for (size_t i = remap->changes_before; is_number && i < map->changes.count; i++) {
            const ValueChange *change = &map->changes.items[i].value;
            rounds = rounds || change->operation == VALUE_ROUND;
            is_number = !change->constant && dtype_kind(change->from) != NUMBER_COMPLEX &&
                        dtype_kind(change->to) != NUMBER_COMPLEX;
        }
        double start = constant_round(remap->fill.real, remap->fill_dtype);
        double end = is_number && rounds && fabs(start) < 0x1p26
                         ? run_from(map, remap->changes_before, 0, start)
                         : NAN;
        if (!isnan(end)) {
            remap->fill = (Scalar){.is_float = true, .real = end};
            remap->fill_dtype = map->result_dtype;
            remap->changes_before = map->changes.count;
        }
    }
    return map;
}

const IndexMap *map_with_cheaper_changes(Arena *arena, const IndexMap *map) {
    map = with_final_fills(arena, map);
    Bytes bytes = {.arena = arena, .map = map};
    bool is_byte = map->source_dtype == DTYPE_UINT8 || map->source_dtype == DTYPE_INT8;
    int cost = cost_from(map, 0);
    if (!is_byte || map->sum || cost <= COST_OF_DIVIDING || !find_channels(&bytes) ||
        !work_out_results(&bytes)) {
        return map;
    }
    size_t linear = count_linear_changes(map);
    int cost_as_line = 2 + cost_from(map, linear);
    const IndexMap *cheaper = map;
    if (cost_as_line < cost - 1 && cost_as_line <= cost_of_table(&bytes)) {
        cheaper = as_line(&bytes, linear, VALUE_ADD, VALUE_MULTIPLY);
        cheaper = cheaper == map ? as_line(&bytes, linear, VALUE_MULTIPLY, VALUE_ADD) : cheaper;
    }
    if (cheaper == map && cost > cost_of_table(&bytes)) {
        cheaper = as_table(&bytes);
    }
    for (size_t i = 0; cheaper == map && i < linear; i++) {
        if (map->changes.items[i].value.operation == VALUE_DIVIDE) {
            return as_line(&bytes, i + 1, VALUE_MULTIPLY, VALUE_MULTIPLY);
        }
    }
    return cheaper;
}
