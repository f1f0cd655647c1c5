/* Builds a nest: reads off the coefficients, merges loops and finds what each remap depends on. */
#include "codegen/plan/nest.h"

#include <math.h>
#include <string.h>

int nest_variables(const LoopNest *nest) {
    return nest->loop_count + nest->remap_count;
}

Sym nest_elements(const LoopNest *nest) {
    return sym_mul(nest->loops[0].extent, nest->loops[0].result_stride);
}

double nest_typical(const LoopNest *nest, Sym e) {
    return (double)sym_evaluate(e, nest->typical);
}

double nest_dependable_steps(const LoopNest *nest, int loop) {
    Sym extent = nest->loops[loop].extent;
    return fmax((double)sym_bounds(extent).low, nest_typical(nest, extent) / 4);
}

bool nest_equal(const LoopNest *nest, Sym a, Sym b) {
    if (a == b) {
        return true;
    }
    bool both_constant = sym_is_constant(a) && sym_is_constant(b);
    return !both_constant && path_proves(nest->path, sym_eq(a, b));
}

bool linear_has(Linear linear, int variable) {
    return !sym_is_int(linear.coefficients[variable], 0);
}

bool remap_depends_on(const LoopNest *nest, const Remap *remap, const bool *loops) {
    for (int k = 0; k < nest->loop_count; k++) {
        if (loops[k] && remap->depends[k]) {
            return true;
        }
    }
    return false;
}

Linear nest_straighten(const LoopNest *nest, Linear linear, const bool *loops) {
    size_t bytes = (size_t)nest_variables(nest) * sizeof(Sym);
    Linear result = {linear.constant, arena_copy(nest->arena, linear.coefficients, bytes)};
    for (int b = nest->remap_count - 1; b >= 0; b--) {
        const Remap *remap = &nest->remaps[b];
        int variable = nest->loop_count + b;
        if (remap->hard || (loops && !remap_depends_on(nest, remap, loops))) {
            continue;
        }
        Sym factor = result.coefficients[variable];
        result.coefficients[variable] = sym_int(sym_pool(factor), 0);
        result.constant = sym_add(result.constant, sym_mul(factor, remap->position.constant));
        for (int v = 0; v < variable; v++) {
            Sym part = sym_mul(factor, remap->position.coefficients[v]);
            result.coefficients[v] = sym_add(result.coefficients[v], part);
        }
    }
    return result;
}

/* Reading the map. */

static Sym variable_index(const LoopNest *nest, int variable) {
    return variable < nest->loop_count ? nest->loops[variable].index
                                       : nest->remaps[variable - nest->loop_count].source->index;
}

static Linear linear_of(const LoopNest *nest, Sym e) {
    SymPool *pool = path_pool(nest->path);
    Linear linear = {.coefficients = ARENA_ARRAY(nest->arena, Sym, (size_t)nest_variables(nest))};
    for (int v = 0; v < nest_variables(nest); v++) {
        Sym index = variable_index(nest, v);
        Sym coefficient = sym_int(pool, 0);
        if (index && sym_mentions(e, index)) {
            sym_linear_in(e, index, &coefficient, &e);
        }
        linear.coefficients[v] = path_simplify(nest->path, coefficient);
    }
    linear.constant = path_simplify(nest->path, e);
    return linear;
}

static void read_loops(LoopNest *nest) {
    const IndexMap *map = nest->map;
    Sym stride = sym_int(path_pool(nest->path), 1);
    nest->loop_count = map->loops.count ? (int)map->loops.count : 1;
    nest->loops = ARENA_ARRAY(nest->arena, NestLoop, (size_t)nest->loop_count);
    nest->loops[0] = (NestLoop){.extent = stride, .result_stride = stride};
    for (size_t k = map->loops.count; k-- > 0;) {
        const IndexLoop *loop = &map->loops.items[k];
        Sym extent = path_simplify(nest->path, loop->extent);
        nest->loops[k] = (NestLoop){loop->index, extent, stride, (int)k, (int)k, false};
        stride = sym_mul(stride, extent);
    }
}

static bool remap_is_needed(const LoopNest *nest, const IndexRemap *remap) {
    bool needed = remap->kind == REMAP_FILL || sym_mentions(nest->map->offset, remap->index);
    for (size_t i = 0; i < nest->map->changes.count; i++) {
        Sym offset = nest->map->changes.items[i].constant_offset;
        needed = needed || (offset && sym_mentions(offset, remap->index));
    }
    for (int b = 0; b < nest->remap_count; b++) {
        needed = needed || sym_mentions(nest->remaps[b].source->position, remap->index);
    }
    return needed;
}

/* Works from the last remap to the first, to leave out those that nothing uses. */
static void read_remaps(LoopNest *nest) {
    size_t count = nest->map->remaps.count;
    nest->remaps = ARENA_ARRAY(nest->arena, Remap, count + 1) + count;
    for (size_t b = count; b-- > 0;) {
        if (remap_is_needed(nest, &nest->map->remaps.items[b])) {
            *--nest->remaps = (Remap){.source = &nest->map->remaps.items[b]};
            nest->remap_count++;
        }
    }
}

static void read_positions(LoopNest *nest) {
    for (int b = 0; b < nest->remap_count; b++) {
        nest->remaps[b].position = linear_of(nest, nest->remaps[b].source->position);
    }
    nest->offset = linear_of(nest, nest->map->offset);
    for (size_t i = 0; i < nest->map->changes.count; i++) {
        Sym offset = nest->map->changes.items[i].constant_offset;
        if (offset) {
            VEC_PUSH(nest->arena, nest->operands, linear_of(nest, offset));
        }
    }
}

/* Merging. */

static int linear_count(const LoopNest *nest) {
    return nest->remap_count + (int)nest->operands.count + 1;
}

/* The remaps' positions, the operands' offsets, and last the source offset. */
static Linear linear_at(const LoopNest *nest, int i) {
    if (i < nest->remap_count) {
        return nest->remaps[i].position;
    }
    size_t operand = (size_t)(i - nest->remap_count);
    return operand < nest->operands.count ? nest->operands.items[operand] : nest->offset;
}

static bool merges_with_next(const LoopNest *nest, int k) {
    for (int i = 0; i < linear_count(nest); i++) {
        Linear linear = linear_at(nest, i);
        Sym span = sym_mul(linear.coefficients[k + 1], nest->loops[k + 1].extent);
        if (!nest_equal(nest, linear.coefficients[k], span)) {
            return false;
        }
    }
    return true;
}

static void merge_with_next(LoopNest *nest, int k) {
    NestLoop *inner = &nest->loops[k + 1];
    if (k + 1 == nest->ranged_loops) {
        nest->steps_per_window = sym_mul(nest->steps_per_window, inner->extent);
    } else if (k < nest->ranged_loops) {
        nest->ranged_loops--;
    }
    inner->extent = sym_mul(inner->extent, nest->loops[k].extent);
    inner->first_part = nest->loops[k].first_part;
    size_t later_variables = (size_t)(nest_variables(nest) - k - 1);
    for (int i = 0; i < linear_count(nest); i++) {
        Sym *coefficients = linear_at(nest, i).coefficients;
        memmove(&coefficients[k], &coefficients[k + 1], later_variables * sizeof(Sym));
    }
    memmove(&nest->loops[k], inner, (size_t)(nest->loop_count - k - 1) * sizeof(NestLoop));
    nest->loop_count--;
}

/* Remaps. */

static void find_dependencies(LoopNest *nest) {
    for (int b = 0; b < nest->remap_count; b++) {
        Remap *remap = &nest->remaps[b];
        remap->depends = ARENA_ARRAY(nest->arena, bool, (size_t)nest->loop_count);
        for (int k = 0; k < nest->loop_count; k++) {
            remap->depends[k] = linear_has(remap->position, k);
            for (int earlier = 0; earlier < b; earlier++) {
                remap->depends[k] |= linear_has(remap->position, nest->loop_count + earlier) &&
                                     nest->remaps[earlier].depends[k];
            }
        }
    }
}

/* A remap that indexes a constant tensor is hard too: ignoring it would read outside the table. */
static void find_hard_remaps(LoopNest *nest) {
    for (int b = nest->remap_count - 1; b >= 0; b--) {
        Remap *remap = &nest->remaps[b];
        int variable = nest->loop_count + b;
        remap->hard = remap->source->kind > REMAP_WRAP;
        for (size_t i = 0; i < nest->operands.count; i++) {
            remap->hard |= linear_has(nest->operands.items[i], variable);
        }
        for (int later = b + 1; later < nest->remap_count; later++) {
            remap->hard |=
                nest->remaps[later].hard && linear_has(nest->remaps[later].position, variable);
        }
        for (int k = 0; k < nest->loop_count; k++) {
            nest->loops[k].hard |= remap->hard && remap->depends[k];
        }
    }
}

/* Moves a wrapping position by whole turns, so that most of it needs no wrapping. */
static void centre_wrap(const LoopNest *nest, Remap *remap) {
    Linear position = nest_straighten(nest, remap->position, NULL);
    Wide twice_middle = 2 * sym_evaluate(position.constant, nest->typical);
    for (int k = 0; k < nest->loop_count; k++) {
        Sym reach = sym_mul(position.coefficients[k], sym_add_int(nest->loops[k].extent, -1));
        twice_middle += sym_evaluate(reach, nest->typical);
    }
    Wide length = wide_max(1, sym_evaluate(remap->source->length, nest->typical));
    Wide turns = wide_max(-1, wide_min(wide_floor_div(twice_middle, 2 * length), 1));
    remap->position.constant =
        sym_sub(remap->position.constant, sym_mul_int(remap->source->length, turns));
}

const LoopNest *nest_of_map(Arena *arena, Path *path, const IndexMap *map, int window_axes,
                            Point typical) {
    LoopNest *nest = ARENA_NEW(arena, LoopNest);
    *nest = (LoopNest){.arena = arena, .map = map, .path = path, .typical = typical};
    nest->steps_per_window = sym_int(path_pool(path), 1);
    read_loops(nest);
    read_remaps(nest);
    read_positions(nest);
    for (size_t k = 0; k < map->loops.count; k++) {
        nest->ranged_loops += map->loops.items[k].axis < window_axes;
    }
    for (int k = nest->loop_count - 2; k >= 0; k--) {
        if (merges_with_next(nest, k)) {
            merge_with_next(nest, k);
        }
    }
    find_dependencies(nest);
    find_hard_remaps(nest);
    for (int b = 0; b < nest->remap_count; b++) {
        if (nest->remaps[b].source->kind == REMAP_WRAP) {
            centre_wrap(nest, &nest->remaps[b]);
        }
    }
    return nest;
}
