/* Lays out a few axes in storage, pads and windows each, and shuffles the loops. */
#include "tests/kernels/random_map.h"

#include "tests/support/unit.h"

enum {
    MOST_ELEMENTS = 60000
};

typedef struct {
    Arena *arena;
    uint64_t *seed;
    SymPool *pool;
    RandomMap result;
    bool has_free_sizes, has_remaps;
    int slots;
    int channel_axis; /* counted from the fastest in the source; or -1 */
    Sym channel;      /* its loop, which goes last in the result */
} Builder;

static int64_t between(Builder *builder, int64_t low, int64_t high) {
    return random_between(builder->seed, low, high);
}

static bool one_in(Builder *builder, int odds) {
    return between(builder, 1, odds) == 1;
}

#define PICK(builder, choices) (choices)[between(builder, 0, (int64_t)COUNT_OF(choices) - 1)]

static Sym random_length(Builder *builder) {
    static const int64_t LENGTHS[] = {2, 2, 3, 3, 4, 5, 7, 8, 14, 16, 17, 32, 37, 64, 70, 131, 300};
    static const char *const NAMES[MAX_FREE_SIZES] = {"A", "B"};
    int64_t length = PICK(builder, LENGTHS);
    RandomMap *result = &builder->result;
    if (!builder->has_free_sizes || result->size_count == MAX_FREE_SIZES || one_in(builder, 2)) {
        return sym_int(builder->pool, length);
    }
    Sym size = sym_size(builder->pool, NAMES[result->size_count], between(builder, 1, length),
                        length + 9, 1);
    result->sizes[result->size_count++] = size;
    return size;
}

static Sym new_loop(Builder *builder, Sym extent) {
    if (sym_is_int(extent, 1)) {
        return sym_int(builder->pool, 0);
    }
    Sym index = sym_index(builder->slots++, extent);
    VEC_PUSH(builder->arena, builder->result.map.loops, (IndexLoop){index, extent, 0});
    return index;
}

static Sym remap_formula(RemapKind kind, Sym position, Sym length) {
    Sym last = sym_add_int(length, -1);
    Sym zero = sym_int(sym_pool(length), 0);
    Sym turn = kind == REMAP_REFLECT ? sym_mul_int(last, 2) : sym_add(length, last);
    Sym folded = sym_select(sym_lt(position, length), position, sym_sub(turn, position));
    switch (kind) {
    case REMAP_REFLECT:
        return sym_select(sym_lt(position, zero), sym_neg(position), folded);
    case REMAP_SYMMETRIC:
        return sym_select(sym_lt(position, zero), sym_add_int(sym_neg(position), -1), folded);
    case REMAP_CLAMP:
        return sym_max(zero, sym_min(position, last));
    case REMAP_WRAP:
    case REMAP_REMAINDER:
        return sym_mod(position, length);
    case REMAP_QUOTIENT:
        return sym_floor_div(position, length);
    default:
        return position;
    }
}

/* The index's extent is far too wide, so that no formula is simplified on the strength of it. */
static Sym new_remap(Builder *builder, RemapKind kind, Sym position, Sym length) {
    IndexMap *map = &builder->result.map;
    IndexRemap remap = {
        .kind = kind,
        .index = sym_index(builder->slots++, sym_int(builder->pool, 1 << 20)),
        .position = position,
        .length = length,
        .formula = remap_formula(kind, position, length),
        .fill = {.integer = between(builder, 0, 3) / 3},
        .fill_dtype = map->source_dtype,
    };
    VEC_PUSH(builder->arena, map->remaps, remap);
    return remap.index;
}

/* One loop over the axis, or two that make windows; perhaps strided, flipped or repeated. */
static Sym random_walk(Builder *builder, Sym length) {
    static const int64_t WINDOWS[] = {2, 3, 3, 4, 5, 7, 8, 16, 40};
    int64_t size = one_in(builder, 2) ? 1 : PICK(builder, WINDOWS);
    int64_t dilation = one_in(builder, 6) ? 2 : 1;
    size = (Wide)(size - 1) * dilation < sym_bounds(length).low ? size : 1;
    int64_t step = one_in(builder, 3)   ? size
                   : one_in(builder, 2) ? 1
                                        : between(builder, 1, size + 2);
    Sym room = sym_add_int(length, (Wide)(1 - size) * dilation - 1);
    Sym count = sym_add_int(sym_floor_div(room, sym_int(builder->pool, step)), 1);
    Sym start = sym_mul_int(new_loop(builder, count), step);
    Sym at = sym_add(start, sym_mul_int(new_loop(builder, sym_int(builder->pool, size)), dilation));
    if (one_in(builder, 30)) {
        new_loop(builder, sym_int(builder->pool, between(builder, 2, 20)));
    }
    return one_in(builder, 12) ? sym_sub(sym_add_int(length, -1), at) : at;
}

static Sym random_coordinate(Builder *builder, Sym length, int pads) {
    if (pads == 0 || !builder->has_remaps || one_in(builder, 2)) {
        return random_walk(builder, length);
    }
    static const RemapKind KINDS[] = {REMAP_FILL,      REMAP_FILL,  REMAP_FILL, REMAP_REFLECT,
                                      REMAP_SYMMETRIC, REMAP_CLAMP, REMAP_WRAP};
    RemapKind kind = PICK(builder, KINDS);
    int64_t most = one_in(builder, 5) ? 40 : 3;
    if (kind == REMAP_REFLECT || kind == REMAP_SYMMETRIC) {
        most = (int64_t)wide_min(most, sym_bounds(length).low - 1);
    }
    int64_t before = between(builder, 0, most);
    Sym padded = sym_add_int(length, before + between(builder, 0, most));
    Sym position = sym_add_int(random_coordinate(builder, padded, pads - 1), -before);
    return new_remap(builder, kind, position, length);
}

/* A few channels, mostly three, and perhaps with more padded on. */
static Sym channel_coordinate(Builder *builder, Sym *length) {
    static const RemapKind KINDS[] = {REMAP_FILL,      REMAP_FILL,  REMAP_REFLECT,
                                      REMAP_SYMMETRIC, REMAP_CLAMP, REMAP_WRAP};
    *length = sym_int(builder->pool, one_in(builder, 4) ? between(builder, 2, 6) : 3);
    int64_t before = builder->has_remaps ? between(builder, 0, 1) : 0;
    int64_t after = builder->has_remaps ? between(builder, 0, 1) : 0;
    builder->channel = new_loop(builder, sym_add_int(*length, before + after));
    if (before + after == 0) {
        return builder->channel;
    }
    return new_remap(builder, PICK(builder, KINDS), sym_add_int(builder->channel, -before),
                     *length);
}

/* Two axes that are flattened although a gap lies between their rows. */
static Sym uneven_offset(Builder *builder, Sym *span) {
    Sym columns = random_length(builder);
    Sym rows = random_length(builder);
    Sym pitch = sym_add_int(columns, between(builder, 1, 5));
    Sym position = random_coordinate(builder, sym_mul(rows, columns), 1);
    Sym row = new_remap(builder, REMAP_QUOTIENT, position, columns);
    Sym column = new_remap(builder, REMAP_REMAINDER, position, columns);
    *span = sym_mul(rows, pitch);
    return sym_add(sym_mul(row, pitch), column);
}

static void add_axes(Builder *builder) {
    Sym stride = sym_int(builder->pool, 1);
    Sym offset = sym_int(builder->pool, 0);
    Sym length = stride;
    int axes = (int)between(builder, builder->channel_axis < 0 ? 1 : 3, 4);
    for (int axis = 0; axis < axes; axis++) {
        Sym span = NULL;
        Sym at = NULL;
        if (axis == builder->channel_axis) {
            at = channel_coordinate(builder, &span);
        } else if (builder->has_remaps && one_in(builder, 14)) {
            at = uneven_offset(builder, &span);
        } else {
            span = random_length(builder);
            at = random_coordinate(builder, span, 2);
        }
        offset = sym_add(offset, sym_mul(at, stride));
        length = sym_add(length, sym_mul(sym_add_int(span, -1), stride));
        stride =
            sym_add_int(sym_mul(stride, span), one_in(builder, 8) ? between(builder, 1, 9) : 0);
    }
    builder->result.map.offset = offset;
    builder->result.source_length = length;
}

/* The loops start out in the source's order. */
static void shuffle_loops(Builder *builder) {
    IndexLoop *loops = builder->result.map.loops.items;
    int64_t count = (int64_t)builder->result.map.loops.count;
    for (int64_t k = 0; k < count / 2; k++) {
        IndexLoop moved = loops[k];
        loops[k] = loops[count - 1 - k];
        loops[count - 1 - k] = moved;
    }
    for (int64_t swaps = count ? between(builder, 0, 3) : 0; swaps > 0; swaps--) {
        int64_t a = between(builder, 0, count - 1);
        int64_t b = one_in(builder, 2) ? count - 1 : between(builder, 0, count - 1);
        IndexLoop moved = loops[a];
        loops[a] = loops[b];
        loops[b] = moved;
    }
    for (int k = 0; k < count; k++) {
        if (loops[k].index == builder->channel && k + 1 < count) {
            IndexLoop moved = loops[k];
            loops[k] = loops[k + 1];
            loops[k + 1] = moved;
        }
        loops[k].axis = k;
    }
}

/* A cast to float32, and perhaps a factor that varies along one loop or remap. */
static void add_changes(Builder *builder) {
    IndexMap *map = &builder->result.map;
    map->result_dtype = DTYPE_FLOAT32;
    ValueChange cast = {.operation = VALUE_CAST, .from = map->source_dtype, .to = DTYPE_FLOAT32};
    VEC_PUSH(builder->arena, map->changes, (IndexChange){.value = cast});
    if (map->loops.count == 0 || one_in(builder, 3)) {
        return;
    }
    const IndexLoop *loop = &map->loops.items[between(builder, 0, (int64_t)map->loops.count - 1)];
    Sym index = loop->index;
    Sym length = loop->extent;
    if (map->remaps.count > 0 && map->remaps.items[0].kind == REMAP_CLAMP) {
        index = map->remaps.items[0].index;
        length = map->remaps.items[0].length;
    }
    int64_t count = (int64_t)wide_min(sym_bounds(length).high, MOST_ELEMENTS);
    double *values = ARENA_ARRAY(builder->arena, double, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        values[i] = (double)(i + 2);
    }
    Constant *constant = ARENA_NEW(builder->arena, Constant);
    *constant = (Constant){DTYPE_FLOAT32, 1, {count}, values};
    ValueChange scale = {VALUE_MULTIPLY, DTYPE_FLOAT32, DTYPE_FLOAT32, .constant = constant};
    VEC_PUSH(builder->arena, map->changes, (IndexChange){.value = scale, .constant_offset = index});
}

static bool has_a_fair_size(Builder *builder) {
    Wide elements = 1;
    for (size_t k = 0; k < builder->result.map.loops.count; k++) {
        elements *= sym_bounds(builder->result.map.loops.items[k].extent).high;
    }
    bool tiny = elements < 200 && !one_in(builder, 20);
    return !tiny && elements <= MOST_ELEMENTS &&
           sym_bounds(builder->result.source_length).high <= MOST_ELEMENTS;
}

RandomMap random_map(Arena *arena, uint64_t *seed, bool of_pixels) {
    static const DType DTYPES[] = {DTYPE_UINT8,   DTYPE_UINT8,     DTYPE_INT16,
                                   DTYPE_FLOAT16, DTYPE_FLOAT32,   DTYPE_FLOAT32,
                                   DTYPE_INT64,   DTYPE_COMPLEX64, DTYPE_COMPLEX128};
    Builder builder;
    do {
        builder = (Builder){.arena = arena, .pool = sym_pool_new(arena)};
        builder.seed = seed;
        builder.has_free_sizes = one_in(&builder, 3);
        builder.has_remaps = one_in(&builder, 2);
        builder.channel_axis = of_pixels ? 2 * one_in(&builder, 3) : -1;
        builder.result.map.source_dtype =
            DTYPES[between(&builder, 0, of_pixels ? 4 : (int64_t)COUNT_OF(DTYPES) - 1)];
        builder.result.map.result_dtype = builder.result.map.source_dtype;
        add_axes(&builder);
    } while (!has_a_fair_size(&builder));
    shuffle_loops(&builder);
    if (builder.result.map.source_dtype <= DTYPE_UINT8 && one_in(&builder, 3)) {
        add_changes(&builder);
    }
    Sym always = sym_bool(builder.pool, true);
    builder.result.path = path_within(prover_new(builder.pool, always, DEFAULT_WORK_LIMIT), always);
    return builder.result;
}
