/*
 * Memory is fast only in long runs, and the windows and the image each have their own idea of what
 * a run is. So the loops are cut into blocks that have long runs in both. The blocks come in the
 * windows' order, and the loops inside one follow the image.
 *
 * Take 8 x 8 windows of 96 planes of 64 x 64 floats, whose loops are (y, x, c, i, j). A run of
 * 1 KiB in the image takes j, x and i; one in the windows takes j, i and 4 rounds of c. That gives
 *
 *     for y, for each block of c:    for c in the block, for i, for x, for j
 */
#include "codegen/entry/scatter_order.h"

enum {
    RUN_BYTES = 1024,
    BLOCK_BYTES = 4096, /* at least, so that a prefetch of the next block has time to arrive */
    STAGE_BYTES = 16384,
    /* Of each column, in a block that is transposed. */
    COLUMN_BYTES = 128,
    STAGED_COLUMN_BYTES = 64,
    CACHED_BYTES = 1 << 20, /* buffers up to this are taken to be in the cache already */
    MERGED_ROUNDS = 128,    /* a loop this long gains little by merging, which may cost a band */
    MERGED_SLOT = 4096,     /* above those of any map */
    BLOCK_SLOT = 8192
};

typedef struct {
    const Target *target;
    const Variant *variant;
    int element_bytes;
    VEC(ScatterLoop) loops; /* each once, in the windows' order */
    ScatterLoop *last;      /* the one that goes innermost */
    bool follows_windows;   /* inside a block too */
    ScatterOrder order;
} Orderer;

static Wide usual(const Orderer *orderer, Sym e) {
    return sym_evaluate(e, orderer->variant->typical);
}

static Wide rounds_of(const Orderer *orderer, const ScatterLoop *loop) {
    return wide_max(usual(orderer, loop->extent), 1);
}

static Wide rounds_in_block(const Orderer *orderer, const ScatterLoop *loop) {
    return loop->block ? wide_min(loop->block, rounds_of(orderer, loop)) : rounds_of(orderer, loop);
}

static Wide image_stride(const Orderer *orderer, const ScatterLoop *loop) {
    return wide_abs(usual(orderer, loop->to_step));
}

/* The offset as if the image went on past its borders. What a list picks counts as its first. */
static Sym straightened(const IndexMap *map, Sym e) {
    for (size_t i = map->remaps.count; i-- > 0;) {
        const IndexRemap *remap = &map->remaps.items[i];
        Sym value = remap->kind <= REMAP_WRAP ? remap->position : remap->formula;
        value = value == remap->index ? sym_int(sym_pool(e), 0) : value;
        e = sym_substitute(e, &remap->index, &value, 1);
    }
    return e;
}

/* The offset in the first round of all loops but one, which is in its second; or in none. */
static Sym offset_after(const IndexMap *map, Sym offset, Sym index) {
    for (size_t i = 0; i < map->loops.count; i++) {
        Sym round = sym_int(sym_pool(offset), map->loops.items[i].index == index);
        offset = sym_substitute(offset, &map->loops.items[i].index, &round, 1);
    }
    return offset;
}

static void list_loops(Orderer *orderer) {
    const IndexMap *map = orderer->variant->map;
    ScatterOrder *order = &orderer->order;
    order->to = map->offset;
    order->straight_to = straightened(map, map->offset);
    order->from = sym_int(target_pool(orderer->target), 0);
    for (size_t i = 0; i < map->loops.count; i++) {
        const IndexLoop *loop = &map->loops.items[i];
        order->from = sym_add(sym_mul(order->from, loop->extent), loop->index);
    }
    Sym origin = offset_after(map, order->straight_to, NULL);
    for (size_t i = 0; i < map->loops.count; i++) {
        const IndexLoop *loop = &map->loops.items[i];
        ScatterLoop listed = {
            .index = loop->index,
            .extent = loop->extent,
            .axis = loop->axis,
            .from_step = offset_after(map, order->from, loop->index),
            .to_step = sym_sub(offset_after(map, order->straight_to, loop->index), origin),
            .block = 1};
        VEC_PUSH(orderer->target->arena, orderer->loops, listed);
    }
}

/* The loop that takes the shortest steps in the image; of equals, the last that is long enough. */
static size_t tightest_loop(const Orderer *orderer) {
    const ScatterLoop *loops = orderer->loops.items;
    size_t tightest = orderer->loops.count - 1;
    for (size_t i = orderer->loops.count; i-- > 0;) {
        Wide stride = image_stride(orderer, &loops[i]);
        Wide best = image_stride(orderer, &loops[tightest]);
        bool is_longer = rounds_of(orderer, &loops[tightest]) < SCATTER_SHORT_LOOP &&
                         rounds_of(orderer, &loops[i]) >= SCATTER_LONG_LOOP;
        if (stride > 0 && (stride < best || (stride == best && is_longer))) {
            tightest = i;
        }
    }
    return tightest;
}

/* Makes one loop of this and the one before it, if they are one run in both buffers. */
static bool merge_outwards(Orderer *orderer, size_t place) {
    const IndexMap *map = orderer->variant->map;
    ScatterOrder *order = &orderer->order;
    ScatterLoop *outer = &orderer->loops.items[place - 1];
    ScatterLoop *inner = outer + 1;
    if (rounds_of(orderer, inner) >= MERGED_ROUNDS || feeds_a_remap(map, outer->index) ||
        feeds_a_remap(map, inner->index) ||
        outer->to_step != sym_mul(inner->to_step, inner->extent)) {
        return false;
    }
    Sym extent = sym_mul(outer->extent, inner->extent);
    Sym merged = sym_index(MERGED_SLOT + (int)place, extent);
    const Sym old[] = {outer->index, inner->index};
    const Sym new[] = {sym_int(sym_pool(extent), 0), merged};
    order->from = sym_substitute(order->from, old, new, 2);
    order->to = sym_substitute(order->to, old, new, 2);
    order->straight_to = sym_substitute(order->straight_to, old, new, 2);
    inner->index = merged;
    inner->extent = extent;
    inner->axis = outer->axis;
    for (size_t i = place; i < orderer->loops.count; i++) {
        orderer->loops.items[i - 1] = orderer->loops.items[i];
    }
    orderer->loops.count--;
    return true;
}

/* Scattered sums cost more than scattered reads, so the tightest loop goes innermost. */
static void choose_last(Orderer *orderer) {
    size_t place = tightest_loop(orderer);
    while (place > 0 && merge_outwards(orderer, place)) {
        place--;
    }
    for (bool merged = true; merged && place + 2 < orderer->loops.count;) {
        merged = merge_outwards(orderer, orderer->loops.count - 1);
    }
    orderer->last = &orderer->loops.items[place];
}

/* Has a block hold at least so many rounds of the loop. A power of two keeps vectors whole. */
static void take_rounds(const Orderer *orderer, ScatterLoop *loop, Wide wanted) {
    while (loop->block > 0 && loop->block < wanted) {
        loop->block *= 2;
    }
    if (2 * (Wide)loop->block > rounds_of(orderer, loop) && loop->block > 1) {
        loop->block = 0;
    }
}

static ScatterLoop *last_in_windows(const Orderer *orderer) {
    return &orderer->loops.items[orderer->loops.count - 1];
}

/* Whether the loop makes the rows or the columns of what is transposed. */
static bool is_transposed(const Orderer *orderer, const ScatterLoop *loop) {
    if (orderer->order.transposes) {
        return loop == orderer->last || loop == last_in_windows(orderer);
    }
    return orderer->order.stage.width > 0 && loop >= orderer->last;
}

/* Has a block hold at most so many rounds of the loop, at any size. Gives how many that is. Blocks
 * are about equal, since each prefetches only as much of the next as it has itself. */
static int64_t limit_rounds(const Orderer *orderer, ScatterLoop *loop, int64_t most, int64_t unit) {
    Wide high = wide_max(sym_bounds(loop->extent).high, 1);
    if (high <= most) {
        loop->block = 0;
        return (int64_t)high;
    }
    unit = most < 2 * unit ? 1 : unit;
    Wide units = wide_ceil_div(rounds_of(orderer, loop), unit);
    Wide blocks = wide_ceil_div(units, most / unit);
    loop->block = (int64_t)(blocks == 1 ? most / unit : wide_ceil_div(units, blocks)) * unit;
    return loop->block;
}

/* Gives the stage as many rows as it can take that are one run in the windows, up to `most`. */
static int64_t take_rows(Orderer *orderer, int64_t most) {
    int64_t rows = 1;
    bool is_one_run = true;
    for (ScatterLoop *loop = last_in_windows(orderer); loop > orderer->last; loop--) {
        rows *= limit_rounds(orderer, loop, is_one_run ? most / rows : 1, rows == 1 ? 4 : 1);
        is_one_run = is_one_run && loop->block == 0;
    }
    return rows;
}

static void size_stage(Orderer *orderer) {
    ScatterStage *stage = &orderer->order.stage;
    ScatterLoop *last = orderer->last;
    int64_t room = STAGE_BYTES / orderer->element_bytes;
    Wide rows =
        wide_min(usual(orderer, last->from_step), STAGED_COLUMN_BYTES / orderer->element_bytes);
    Wide columns = wide_min(room / wide_max(rows, 4), RUN_BYTES / orderer->element_bytes);
    stage->most_columns = limit_rounds(orderer, last, (int64_t)columns, SCATTER_SHORT_LOOP);
    stage->width =
        (int64_t)wide_ceil_div(stage->most_columns, SCATTER_SHORT_LOOP) * SCATTER_SHORT_LOOP;
    stage->most_rows = take_rows(orderer, room / stage->width);
    stage->length = (int64_t)wide_max(stage->most_rows, 4) * stage->width;
}

static bool can_transpose_at_once(const Orderer *orderer) {
    const IndexMap *map = orderer->variant->map;
    const ScatterLoop *rows = last_in_windows(orderer);
    const ScatterLoop *columns = orderer->last;
    return !feeds_a_remap(map, rows->index) && !feeds_a_remap(map, columns->index) &&
           sym_is_int(columns->to_step, 1) && rounds_of(orderer, rows) >= SCATTER_LONG_LOOP &&
           image_stride(orderer, rows) >= rounds_of(orderer, columns);
}

/* Short columns are taken whole, which makes a block one run of the windows. Short rows keep the
 * columns in the first-level cache. */
static void size_transpose(Orderer *orderer) {
    ScatterLoop *rows = last_in_windows(orderer);
    int size = orderer->element_bytes;
    bool is_short = usual(orderer, orderer->last->from_step) <= RUN_BYTES / 2 / size;
    int column_bytes = is_short ? RUN_BYTES / 2 : COLUMN_BYTES;
    int row_bytes = is_short || !orderer->order.prefetches ? RUN_BYTES / 4 : RUN_BYTES;
    orderer->order.transposes = true;
    limit_rounds(orderer, rows, column_bytes / size, SCATTER_LONG_LOOP);
    limit_rounds(orderer, orderer->last, row_bytes / size, SCATTER_LONG_LOOP);
}

static void size_inner_loops(Orderer *orderer) {
    ScatterLoop *last = orderer->last;
    if (last == last_in_windows(orderer) || rounds_of(orderer, last) < SCATTER_SHORT_LOOP) {
        take_rounds(orderer, last, 2);
    } else if (can_transpose_at_once(orderer)) {
        size_transpose(orderer);
    } else {
        size_stage(orderer);
    }
}

/* Takes the loops that carry a run of the image on, until it is long enough. */
static void lengthen_image_runs(Orderer *orderer) {
    Wide wanted = RUN_BYTES / orderer->element_bytes;
    Wide run = wide_max(image_stride(orderer, orderer->last), 1);
    for (ScatterLoop *next = orderer->last; next;) {
        Wide stride = wide_max(image_stride(orderer, next), 1);
        if (!is_transposed(orderer, next)) {
            take_rounds(orderer, next, wide_ceil_div(wanted, stride));
        }
        run = wide_max(run, stride * rounds_in_block(orderer, next));
        next = NULL;
        Wide reach = run;
        for (size_t i = 0; run < wanted && i < orderer->loops.count; i++) {
            ScatterLoop *loop = &orderer->loops.items[i];
            Wide step = image_stride(orderer, loop);
            Wide span = wide_mul(step, rounds_of(orderer, loop));
            if (step <= run && span > reach && loop->block == 1 && !is_transposed(orderer, loop)) {
                reach = span;
                next = loop;
            }
        }
    }
}

static Wide block_bytes(const Orderer *orderer) {
    Wide bytes = orderer->element_bytes;
    for (size_t i = 0; i < orderer->loops.count; i++) {
        bytes = wide_mul(bytes, rounds_in_block(orderer, &orderer->loops.items[i]));
    }
    return bytes;
}

/* The same for the windows; and on, until a block lasts long enough to prefetch the next. */
static void lengthen_window_runs(Orderer *orderer) {
    Wide run = orderer->element_bytes;
    for (size_t i = orderer->loops.count; i-- > 0;) {
        ScatterLoop *loop = &orderer->loops.items[i];
        if (!is_transposed(orderer, loop)) {
            Wide round_bytes = block_bytes(orderer) / rounds_in_block(orderer, loop);
            take_rounds(orderer, loop, wide_ceil_div(RUN_BYTES, run));
            take_rounds(orderer, loop, wide_ceil_div(BLOCK_BYTES, round_bytes));
        }
        run = wide_mul(run, rounds_in_block(orderer, loop));
        if (loop->block > 0) {
            return;
        }
    }
}

/* Whether its next round goes over the same run of the image again. A load that straddles two
 * fresh stores has to wait for them, so such rounds are better kept apart. */
static bool shifts_the_run(const Orderer *orderer, const ScatterLoop *loop) {
    const ScatterLoop *last = orderer->last;
    Wide rounds = rounds_in_block(orderer, last);
    return rounds >= SCATTER_SHORT_LOOP &&
           image_stride(orderer, loop) < wide_mul(image_stride(orderer, last), rounds);
}

/* For two loops inside a block. */
static bool goes_outside(const Orderer *orderer, const ScatterLoop *a, const ScatterLoop *b) {
    if (a == orderer->last || b == orderer->last) {
        return b == orderer->last;
    }
    if (is_transposed(orderer, a) != is_transposed(orderer, b)) {
        return is_transposed(orderer, b);
    }
    if (shifts_the_run(orderer, a) != shifts_the_run(orderer, b)) {
        return shifts_the_run(orderer, a);
    }
    if (orderer->follows_windows) {
        return a < b;
    }
    Wide further = image_stride(orderer, a) - image_stride(orderer, b);
    return further == 0 ? a < b : further > 0;
}

static void add_outer_loops(Orderer *orderer) {
    ScatterOrder *order = &orderer->order;
    for (size_t i = 0; i < orderer->loops.count; i++) {
        ScatterLoop *loop = &orderer->loops.items[i];
        if (loop->block > 1) {
            loop->first = sym_index(BLOCK_SLOT + (int)i, loop->extent);
        }
        if (loop->block > 0) {
            VEC_PUSH(orderer->target->arena, order->loops, *loop);
            order->loops.items[order->outer_loops++].counts_blocks = loop->block > 1;
        }
    }
}

static void add_inner_loops(Orderer *orderer) {
    Arena *arena = orderer->target->arena;
    ScatterOrder *order = &orderer->order;
    VEC(const ScatterLoop *) inner = {0};
    for (size_t i = 0; i < orderer->loops.count; i++) {
        const ScatterLoop *loop = &orderer->loops.items[i];
        if (loop->block == 1) {
            continue;
        }
        size_t place = inner.count;
        VEC_PUSH(arena, inner, loop);
        for (; place > 0 && goes_outside(orderer, loop, inner.items[place - 1]); place--) {
            inner.items[place] = inner.items[place - 1];
        }
        inner.items[place] = loop;
    }
    for (size_t i = 0; i < inner.count; i++) {
        VEC_PUSH(arena, order->loops, *inner.items[i]);
        if (!is_transposed(orderer, inner.items[i])) {
            order->stage.depth = order->loops.count;
        }
    }
    order->stage.depth = (size_t)wide_max(order->stage.depth, order->outer_loops);
}

Sym scatter_loop_begin(const ScatterLoop *loop) {
    return loop->first ? loop->first : sym_int(sym_pool(loop->extent), 0);
}

static Sym block_rounds(const ScatterLoop *loop) {
    if (!loop->first) {
        return loop->extent;
    }
    Sym block = sym_int(sym_pool(loop->extent), loop->block);
    bool divides = sym_is_int(sym_mod(loop->extent, block), 0);
    return divides ? block : sym_min(block, sym_sub(loop->extent, loop->first));
}

Sym scatter_loop_end(const ScatterLoop *loop) {
    return sym_add(scatter_loop_begin(loop), block_rounds(loop));
}

static void place_stage(Orderer *orderer) {
    ScatterOrder *order = &orderer->order;
    ScatterStage *stage = &order->stage;
    stage->corner = order->from;
    stage->rows = sym_int(sym_pool(order->from), 1);
    stage->row = sym_int(sym_pool(order->from), 0);
    for (size_t i = stage->depth; i < order->loops.count; i++) {
        const ScatterLoop *loop = &order->loops.items[i];
        Sym moved = sym_mul(sym_sub(loop->index, scatter_loop_begin(loop)), loop->from_step);
        stage->corner = sym_sub(stage->corner, moved);
        if (i + 1 < order->loops.count) {
            stage->rows = sym_mul(stage->rows, block_rounds(loop));
            stage->row = sym_add(stage->row, moved);
        }
    }
}

/* Whether they have the same runs as the image, and over twice its elements. */
static bool windows_are_larger(const Orderer *orderer) {
    const Variant *variant = orderer->variant;
    return orderer->last == last_in_windows(orderer) &&
           usual(orderer, variant_dst_len(variant)) / 2 > usual(orderer, variant_src_len(variant));
}

ScatterOrder scatter_order(const Target *target, const Variant *variant) {
    Orderer orderer = {
        .target = target, .variant = variant, .element_bytes = dtype_size(target->src_dtype)};
    list_loops(&orderer);
    if (orderer.loops.count == 0) {
        return orderer.order;
    }
    choose_last(&orderer);
    orderer.follows_windows = windows_are_larger(&orderer);
    orderer.order.prefetches =
        target_has_sizes(target) || variant_bytes_at(variant, variant->typical) > CACHED_BYTES;
    size_inner_loops(&orderer);
    lengthen_image_runs(&orderer);
    lengthen_window_runs(&orderer);
    add_outer_loops(&orderer);
    add_inner_loops(&orderer);
    if (orderer.order.stage.width > 0) {
        place_stage(&orderer);
    }
    return orderer.order;
}
