#include "codegen/entry/scatter_plan.h"

enum {
    SHORT_LOOP = 8,
    LONG_LOOP = 16,
    ROW_BYTES = 128, /* of each column, that are staged at a time */
    MOST_WARMED_BYTES = 256 << 10,
    AHEAD_BYTES = 4096,
    ENOUGH_ROWS = 16,  /* a band axis this long shares out evenly */
    MERGED_SLOT = 4096 /* above those of any map */
};

typedef struct {
    const Target *target;
    const Variant *variant;
    const IndexMap *map;
    ScatterPlan plan;
} Planner;

/* `e` where no remap remaps, as far as that is linear. */
static Sym straightened(const IndexMap *map, Sym e) {
    for (size_t i = map->remaps.count; i-- > 0;) {
        e = sym_substitute(e, &map->remaps.items[i].index, &map->remaps.items[i].position, 1);
    }
    return e;
}

/* About how far a round of the loop moves in the image. */
static Wide image_stride(const Planner *planner, Sym offset, const IndexLoop *loop) {
    Sym zero = sym_int(sym_pool(offset), 0);
    Sym one = sym_int(sym_pool(offset), 1);
    Sym step = sym_sub(sym_substitute(offset, &loop->index, &one, 1),
                       sym_substitute(offset, &loop->index, &zero, 1));
    return wide_abs(sym_evaluate(step, planner->variant->typical));
}

static Wide rounds_of(const Planner *planner, const IndexLoop *loop) {
    return sym_evaluate(loop->extent, planner->variant->typical);
}

/* The loop that takes the shortest steps in the image; of equals, the last that is long enough. */
static const IndexLoop *tightest_loop(const Planner *planner, Sym offset) {
    const IndexMap *map = planner->map;
    const IndexLoop *tightest = &map->loops.items[map->loops.count - 1];
    for (size_t i = map->loops.count; i-- > 0;) {
        const IndexLoop *loop = &map->loops.items[i];
        Wide stride = image_stride(planner, offset, loop);
        Wide best = image_stride(planner, offset, tightest);
        bool is_longer =
            rounds_of(planner, tightest) < SHORT_LOOP && rounds_of(planner, loop) >= LONG_LOOP;
        if (stride > 0 && (stride < best || (stride == best && is_longer))) {
            tightest = loop;
        }
    }
    return tightest;
}

static void plan_stage(Planner *planner, const IndexLoop *last) {
    const IndexMap *map = planner->map;
    size_t place = (size_t)(last - map->loops.items);
    if (planner->target->options.small || place + 1 == map->loops.count ||
        rounds_of(planner, last) < SHORT_LOOP) {
        return;
    }
    SymPool *pool = target_pool(planner->target);
    ScatterStage stage = {.stride = sym_int(pool, 1), .row = sym_int(pool, 0), .depth = place};
    for (size_t i = place + 1; i < map->loops.count; i++) {
        const IndexLoop *loop = &map->loops.items[i];
        stage.row = sym_add(sym_mul(stage.row, loop->extent), loop->index);
        stage.stride = sym_mul(stage.stride, loop->extent);
    }
    stage.corner =
        sym_sub(planner->plan.from, sym_add(sym_mul(last->index, stage.stride), stage.row));
    int size = dtype_size(planner->target->src_dtype);
    stage.most_rows =
        (int64_t)wide_max(4, wide_min(sym_bounds(stage.stride).high, ROW_BYTES / size));
    stage.most_columns = SCATTER_STAGE_BYTES / size / stage.most_rows / LONG_LOOP * LONG_LOOP;
    Wide columns = wide_min(stage.most_columns, rounds_of(planner, last));
    Wide rows = sym_evaluate(stage.stride, planner->variant->typical);
    stage.warms_next_block = wide_mul(rows, columns * size) <= MOST_WARMED_BYTES;
    planner->plan.stage = stage;
}

/* Scattered sums cost more than scattered reads, so the tightest loop goes innermost. If it is
 * long and there is no stage, loops that go over the same stretch of the image again move next to
 * it, to find that stretch in the cache. The rest keep the windows' order. */
static void order_loops(Planner *planner) {
    const IndexMap *map = planner->map;
    if (map->loops.count == 0) {
        return;
    }
    Sym offset = straightened(map, map->offset);
    const IndexLoop *last = tightest_loop(planner, offset);
    plan_stage(planner, last);
    Wide reach = image_stride(planner, offset, last);
    bool may_sink = rounds_of(planner, last) >= LONG_LOOP && !planner->plan.stage.stride;
    for (int sinks = 0; sinks < 2; sinks++) {
        for (size_t i = 0; i < map->loops.count; i++) {
            const IndexLoop *loop = &map->loops.items[i];
            if (loop != last &&
                (may_sink && image_stride(planner, offset, loop) <= reach) == sinks) {
                VEC_PUSH(planner->target->arena, planner->plan.loops, *loop);
            }
        }
    }
    VEC_PUSH(planner->target->arena, planner->plan.loops, *last);
}

/* Makes one loop of the last two while they are one run in both buffers, and a short one. */
static void merge_last_loops(Planner *planner) {
    ScatterPlan *plan = &planner->plan;
    while (plan->loops.count >= 2 && !plan->stage.stride) {
        IndexLoop *outer = &plan->loops.items[plan->loops.count - 2];
        const IndexLoop *inner = outer + 1;
        if (rounds_of(planner, inner) >= LONG_LOOP || feeds_a_remap(planner->map, outer->index) ||
            feeds_a_remap(planner->map, inner->index) || !runs_on(plan->from, outer, inner) ||
            !runs_on(plan->to, outer, inner)) {
            return;
        }
        Sym extent = sym_mul(outer->extent, inner->extent);
        Sym merged = sym_index(MERGED_SLOT + (int)plan->loops.count, extent);
        const Sym old[] = {outer->index, inner->index};
        const Sym new[] = {sym_int(sym_pool(extent), 0), merged};
        plan->from = sym_substitute(plan->from, old, new, 2);
        plan->to = sym_substitute(plan->to, old, new, 2);
        *outer = (IndexLoop){merged, extent, outer->axis};
        plan->loops.count--;
    }
}

/* The loops that must be open to know `e`. An index that was merged away needs them all. */
static size_t depth_of(const Planner *planner, Sym e, size_t remaps_known) {
    const ScatterPlan *plan = &planner->plan;
    size_t depth = 0;
    for (size_t i = 0; i < planner->map->loops.count; i++) {
        Sym index = planner->map->loops.items[i].index;
        size_t place = 1;
        while (place < plan->loops.count && plan->loops.items[place - 1].index != index) {
            place++;
        }
        depth = sym_mentions(e, index) && place > depth ? place : depth;
    }
    for (size_t i = 0; i < remaps_known; i++) {
        if (sym_mentions(e, planner->map->remaps.items[i].index) && plan->remap_depths[i] > depth) {
            depth = plan->remap_depths[i];
        }
    }
    return depth;
}

/* Whether each axis's stride passes all the axes with shorter strides, so no two indices meet. */
static bool elements_are_distinct(const Planner *planner) {
    const Tensor *input = &planner->variant->input->tensor;
    if (planner->target->spec->input.layout != LAYOUT_STRIDED) {
        return true;
    }
    for (int axis = 0; axis < input->shape.rank; axis++) {
        Wide stride = sym_evaluate(input->strides[axis], planner->variant->typical);
        Sym passed = sym_int(target_pool(planner->target), 0);
        for (int other = 0; other < input->shape.rank; other++) {
            Wide other_stride = sym_evaluate(input->strides[other], planner->variant->typical);
            if (other_stride < stride || (other_stride == stride && other > axis)) {
                Sym last = sym_add_int(input->shape.sizes[other], -1);
                passed = sym_add(passed, sym_mul(last, input->strides[other]));
            }
        }
        Sym apart =
            sym_or(sym_le_int(input->shape.sizes[axis], 1), sym_gt(input->strides[axis], passed));
        if (!path_proves(planner->variant->path, apart)) {
            return false;
        }
    }
    return true;
}

/* The axis that is known soonest among those long enough, or else the longest. */
static void choose_band(Planner *planner) {
    ScatterPlan *plan = &planner->plan;
    const Shape *shape = &planner->variant->input->tensor.shape;
    if (!planner->map->coordinates || !elements_are_distinct(planner)) {
        return;
    }
    Wide best = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        Sym coordinate = planner->map->coordinates[axis];
        size_t depth = depth_of(planner, coordinate, planner->map->remaps.count);
        Wide rows =
            wide_min(sym_evaluate(shape->sizes[axis], planner->variant->typical), ENOUGH_ROWS);
        bool better = rows > best || (rows == best && plan->band && depth < plan->band_depth);
        if (depth > 0 && depth < plan->loops.count && better) {
            best = rows;
            plan->band = coordinate;
            plan->band_extent = shape->sizes[axis];
            plan->band_depth = depth;
        }
    }
}

/* Narrows [begin, end) to the rounds in which 0 <= position < length. */
static bool keep_inside(const Planner *planner, Sym position, Sym length, Sym *begin, Sym *end) {
    const IndexLoop *last = &planner->plan.loops.items[planner->plan.loops.count - 1];
    Sym step;
    Sym start;
    if (!sym_linear_in(position, last->index, &step, &start) || sym_has_index(step)) {
        return false;
    }
    if (sym_bounds(step).high < 0) {
        step = sym_neg(step);
        start = sym_sub(sym_add_int(length, -1), start);
    }
    if (sym_bounds(step).low <= 0) {
        return false;
    }
    *begin = sym_max(*begin, sym_ceil_div(sym_neg(start), step));
    *end = sym_min(*end, sym_ceil_div(sym_sub(length, start), step));
    return true;
}

static Sym ends_are_inside(const IndexLoop *loop, Sym position, Sym length) {
    const Sym ends[] = {sym_int(sym_pool(length), 0), sym_add_int(loop->extent, -1)};
    Sym first = sym_substitute(position, &loop->index, &ends[0], 1);
    Sym last = sym_substitute(position, &loop->index, &ends[1], 1);
    return sym_and(sym_ge_int(sym_min(first, last), 0), sym_lt(sym_max(first, last), length));
}

static void find_interior(Planner *planner) {
    ScatterPlan *plan = &planner->plan;
    const IndexMap *map = planner->map;
    const IndexLoop *last = &plan->loops.items[plan->loops.count - 1];
    Sym extent = last->extent;
    Sym begin = sym_int(sym_pool(extent), 0);
    Sym end = extent;
    Sym inside = sym_bool(sym_pool(extent), true);
    VEC(Sym) indices = {0};
    VEC(Sym) positions = {0};
    for (size_t i = 0; i < map->remaps.count; i++) {
        const IndexRemap *remap = &map->remaps.items[i];
        if (plan->remap_depths[i] < plan->loops.count) {
            continue;
        }
        Sym position =
            sym_substitute(remap->position, indices.items, positions.items, indices.count);
        if (remap->kind > REMAP_WRAP ||
            !keep_inside(planner, position, remap->length, &begin, &end)) {
            return;
        }
        inside = sym_and(inside, ends_are_inside(last, position, remap->length));
        VEC_PUSH(planner->target->arena, indices, remap->index);
        VEC_PUSH(planner->target->arena, positions, position);
        plan->has_border = plan->has_border || remap->kind != REMAP_FILL;
    }
    plan->interior_begin = begin;
    plan->interior_end = end;
    plan->all_interior = sym_bounds(extent).high <= LONG_LOOP ? inside : NULL;
    plan->interior_to = sym_substitute(plan->to, indices.items, positions.items, indices.count);
}

/* Goes a few rounds on in the innermost loop that has enough of them to give the prefetch time. */
static void plan_prefetch(Planner *planner) {
    ScatterPlan *plan = &planner->plan;
    Sym offset = straightened(planner->map, plan->to);
    Wide bytes = dtype_size(planner->target->src_dtype);
    plan->image_ahead = sym_int(sym_pool(offset), 0);
    for (size_t i = plan->loops.count; i-- > 0;) {
        const IndexLoop *loop = &plan->loops.items[i];
        Wide rounds = wide_max(rounds_of(planner, loop), 1);
        if (plan->stage.stride && i + 1 == plan->loops.count) {
            rounds = wide_min(rounds, plan->stage.most_columns);
        }
        Wide ahead = wide_ceil_div(AHEAD_BYTES, bytes);
        Sym stride;
        Sym rest;
        if (rounds >= 4 * ahead && sym_linear_in(offset, loop->index, &stride, &rest) &&
            !sym_has_index(stride)) {
            plan->image_ahead = sym_mul_int(stride, ahead);
            return;
        }
        bytes = wide_mul(bytes, rounds);
    }
}

static bool interleaves(const Planner *planner) {
    const ScatterPlan *plan = &planner->plan;
    size_t count = plan->loops.count;
    if (count < 2 || plan->stage.stride || planner->target->options.small) {
        return false;
    }
    bool has_tests = plan->band && plan->band_depth + 1 >= count;
    for (size_t i = 0; i < planner->map->remaps.count; i++) {
        has_tests = has_tests || plan->remap_depths[i] + 1 >= count;
    }
    const IndexLoop *pixels = &plan->loops.items[count - 2];
    const IndexLoop *channels = pixels + 1;
    return !has_tests && sym_is_constant(channels->extent) &&
           sym_value(channels->extent) < SHORT_LOOP && rounds_of(planner, pixels) >= LONG_LOOP &&
           runs_on(plan->to, pixels, channels);
}

ScatterPlan scatter_plan(const Target *target, const Variant *variant) {
    const IndexMap *map = variant->map;
    Planner planner = {.target = target, .variant = variant, .map = map};
    ScatterPlan *plan = &planner.plan;
    plan->to = map->offset;
    plan->from = sym_int(target_pool(target), 0);
    for (size_t i = 0; i < map->loops.count; i++) {
        plan->from =
            sym_add(sym_mul(plan->from, map->loops.items[i].extent), map->loops.items[i].index);
    }
    order_loops(&planner);
    merge_last_loops(&planner);
    plan->remap_depths = ARENA_ARRAY(target->arena, size_t, map->remaps.count);
    for (size_t i = 0; i < map->remaps.count; i++) {
        plan->remap_depths[i] = depth_of(&planner, map->remaps.items[i].position, i);
    }
    choose_band(&planner);
    if (plan->loops.count > 0) {
        find_interior(&planner);
        plan_prefetch(&planner);
        plan->interleaves = interleaves(&planner);
    }
    return planner.plan;
}
