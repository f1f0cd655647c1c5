#include "codegen/entry/scatter_plan.h"

enum {
    ENOUGH_ROWS = 16 /* a band axis this long shares out evenly */
};

typedef struct {
    const Target *target;
    const Variant *variant;
    const IndexMap *map;
    ScatterPlan plan;
} ScatterPlanner;

static const ScatterLoop *last_loop(const ScatterPlanner *planner) {
    return &planner->plan.order.loops.items[planner->plan.order.loops.count - 1];
}

/* The loops that must be open to know `e`. An index that was merged away needs them all. */
static size_t depth_of(const ScatterPlanner *planner, Sym e, size_t remaps_known) {
    const ScatterPlan *plan = &planner->plan;
    size_t depth = 0;
    for (size_t i = 0; i < planner->map->loops.count; i++) {
        Sym index = planner->map->loops.items[i].index;
        size_t place = 1;
        while (place < plan->order.loops.count &&
               (plan->order.loops.items[place - 1].index != index ||
                plan->order.loops.items[place - 1].counts_blocks)) {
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
static bool elements_are_distinct(const ScatterPlanner *planner) {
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

/* Whether the loops can skip what lies outside a band of this coordinate, known at this depth. */
static bool can_skip(const ScatterOrder *order, Sym coordinate, size_t depth) {
    if (order->transposes && depth + 1 == order->loops.count) {
        Sym row = order->loops.items[depth - 1].index;
        return !sym_mentions(sym_sub(coordinate, row), row);
    }
    return depth > 0 && depth < order->loops.count;
}

/* The axis that is known soonest among those long enough, or else the longest. */
static void choose_band(ScatterPlanner *planner) {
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
        if (better && can_skip(&plan->order, coordinate, depth)) {
            best = rows;
            plan->band = coordinate;
            plan->band_extent = shape->sizes[axis];
            plan->band_depth = depth;
        }
    }
}

/* Narrows [begin, end) to the rounds in which 0 <= position < length. */
static bool keep_inside(const ScatterPlanner *planner, Sym position, Sym length, Sym *begin,
                        Sym *end) {
    const ScatterLoop *last = last_loop(planner);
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

static Sym ends_are_inside(const ScatterLoop *loop, Sym position, Sym length) {
    const Sym ends[] = {sym_int(sym_pool(length), 0), sym_add_int(loop->extent, -1)};
    Sym first = sym_substitute(position, &loop->index, &ends[0], 1);
    Sym last = sym_substitute(position, &loop->index, &ends[1], 1);
    return sym_and(sym_ge_int(sym_min(first, last), 0), sym_lt(sym_max(first, last), length));
}

static void find_interior(ScatterPlanner *planner) {
    ScatterPlan *plan = &planner->plan;
    const IndexMap *map = planner->map;
    const ScatterLoop *last = last_loop(planner);
    Sym extent = last->extent;
    Sym begin = sym_int(sym_pool(extent), 0);
    Sym end = extent;
    Sym inside = sym_bool(sym_pool(extent), true);
    VEC(Sym) indices = {0};
    VEC(Sym) positions = {0};
    for (size_t i = 0; i < map->remaps.count; i++) {
        const IndexRemap *remap = &map->remaps.items[i];
        if (plan->remap_depths[i] < plan->order.loops.count) {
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
    plan->all_interior = sym_bounds(extent).high <= SCATTER_LONG_LOOP ? inside : NULL;
    plan->interior_to =
        sym_substitute(plan->order.to, indices.items, positions.items, indices.count);
}

static bool interleaves(const ScatterPlanner *planner) {
    const ScatterPlan *plan = &planner->plan;
    size_t count = plan->order.loops.count;
    if (count < plan->order.outer_loops + 2 || plan->order.stage.width > 0) {
        return false;
    }
    bool has_tests = plan->band && plan->band_depth + 1 >= count;
    for (size_t i = 0; i < planner->map->remaps.count; i++) {
        has_tests = has_tests || plan->remap_depths[i] + 1 >= count;
    }
    const ScatterLoop *channels = last_loop(planner);
    const ScatterLoop *pixels = channels - 1;
    return !has_tests && sym_is_constant(channels->extent) && !channels->first &&
           sym_value(channels->extent) < SCATTER_SHORT_LOOP &&
           sym_evaluate(pixels->extent, planner->variant->typical) >= SCATTER_LONG_LOOP &&
           sym_is_int(pixels->from_step, 1) &&
           pixels->to_step == sym_mul(channels->to_step, channels->extent);
}

ScatterPlan scatter_plan(const Target *target, const Variant *variant) {
    const IndexMap *map = variant->map;
    ScatterPlanner planner = {target, variant, map, {.order = scatter_order(target, variant)}};
    ScatterPlan *plan = &planner.plan;
    plan->remap_depths = ARENA_ARRAY(target->arena, size_t, map->remaps.count);
    for (size_t i = 0; i < map->remaps.count; i++) {
        plan->remap_depths[i] = depth_of(&planner, map->remaps.items[i].position, i);
    }
    choose_band(&planner);
    if (plan->order.loops.count > 0) {
        find_interior(&planner);
        plan->interleaves = interleaves(&planner);
    }
    return planner.plan;
}
