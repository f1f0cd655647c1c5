/* Making, cutting and finding factors. */
#include "analyzer/axes/axes.h"

Axes axes_new(Arena *arena, int rank) {
    return (Axes){rank, ARENA_ARRAY(arena, Factors, (size_t)rank)};
}

Axes axes_resized(Arena *arena, Axes axes, int rank) {
    Axes copy = axes_new(arena, rank);
    for (int i = 0; i < rank && i < axes.rank; i++) {
        copy.axis[i] = axes.axis[i];
    }
    return copy;
}

Factors axes_factors(Arena *arena, Axes axes) {
    Factors all = {0};
    for (int i = 0; i < axes.rank; i++) {
        for (size_t k = 0; k < axes.axis[i].count; k++) {
            if (!sym_is_int(axes.axis[i].items[k].size, 1)) {
                VEC_PUSH(arena, all, axes.axis[i].items[k]);
            }
        }
    }
    return all;
}

Factors factors_of_one(Arena *arena, Factor factor) {
    return (Factors){arena_copy(arena, &factor, sizeof factor), 1, 1};
}

Sym factors_size(SymPool *pool, Factors factors) {
    Sym size = sym_int(pool, 1);
    for (size_t i = 0; i < factors.count; i++) {
        size = sym_mul(size, factors.items[i].size);
    }
    return size;
}

Sym factors_are_plural(SymPool *pool, Factors factors) {
    Sym plural = sym_bool(pool, true);
    for (size_t i = 0; i < factors.count; i++) {
        plural = sym_and(plural, sym_gt_int(factors.items[i].size, 1));
    }
    return plural;
}

bool factors_have_role(Factors factors, Role role) {
    for (size_t i = 0; i < factors.count; i++) {
        if (factors.items[i].role == role) {
            return true;
        }
    }
    return false;
}

int factors_find(Factors factors, const Window *window, Role role) {
    for (size_t i = 0; i < factors.count; i++) {
        if (factors.items[i].window == window && factors.items[i].role == role) {
            return (int)i;
        }
    }
    return -1;
}

static Factor whole_line(Arena *arena, Line line) {
    return (Factor){.line = arena_copy(arena, &line, sizeof line),
                    .size = line.extent,
                    .stride = sym_int(sym_pool(line.extent), 1),
                    .outermost = true};
}

Factor factor_named(Arena *arena, const char *name, int origin, Sym size) {
    return whole_line(arena,
                      (Line){.kind = LINE_NAMED, .name = name, .origin = origin, .extent = size});
}

Factor factor_unknown(Arena *arena, Sym size) {
    Factor factor = factor_named(arena, "?", -1, size);
    factor.line->blurred = true;
    return factor;
}

Factor factor_of_parts(Arena *arena, LineKind kind, Factors parts, Sym size) {
    Factor factor =
        whole_line(arena, (Line){.kind = kind, .origin = -1, .parts = parts, .extent = size});
    factor.line->blurred = kind == LINE_RECUT;
    for (size_t i = 0; i < parts.count; i++) {
        factor.line->blurred |= parts.items[i].line->blurred;
        factor.line->has_grid |= parts.items[i].role == ROLE_GRID || parts.items[i].line->has_grid;
    }
    if (parts.count == 1) {
        factor.line->origin = parts.items[0].line->origin;
        factor.role = parts.items[0].role;
        factor.window = parts.items[0].window;
    }
    return factor;
}

Factor factor_of_axis(Arena *arena, Factors axis, Sym size) {
    return axis.count == 1 ? axis.items[0] : factor_of_parts(arena, LINE_BUNDLE, axis, size);
}

bool factor_is_whole(Factor factor) {
    return factor.outermost && sym_is_int(factor.stride, 1);
}

bool factor_is_batch(Factor factor) {
    return factor.role == ROLE_NONE && factor.line->origin == 0;
}

void factor_split(Factor factor, Sym outer_size, Sym inner_size, Factor *outer, Factor *inner) {
    factor.padded = false;
    *outer = *inner = factor;
    outer->size = outer_size;
    outer->stride = sym_mul(factor.stride, inner_size);
    inner->size = inner_size;
    inner->outermost = false;
}

bool windows_abut(const Meanings *meanings, WindowShape shape) {
    return shape.starts == STARTS_EVEN && sym_is_int(shape.dilation, 1) &&
           sizes_equal(meanings, shape.size, shape.step);
}

void window_cut(Meanings *meanings, Window window, Factor *grid, Factor *inside) {
    Arena *arena = meanings->arena;
    if (windows_abut(meanings, window.shape)) {
        factor_split(window.whole, window.count, window.shape.size, grid, inside);
    } else {
        Factors parts = factors_of_one(arena, window.whole);
        *grid = factor_of_parts(arena, LINE_STARTS, parts, window.count);
        grid->line->step = window.shape.step;
        *inside = factor_of_parts(arena, LINE_OFFSETS, parts, window.shape.size);
        inside->line->step = window.shape.dilation;
        inside->line->has_grid = false;
    }
    grid->role = ROLE_GRID;
    inside->role = ROLE_INSIDE;
    grid->window = inside->window = arena_copy(arena, &window, sizeof window);
    VEC_PUSH(arena, meanings->windows, grid->window);
}
