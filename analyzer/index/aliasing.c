/*
 * Two indices share an element if their difference d is not 0 and the sum of d[k] * stride[k] is.
 * Differences on one or two axes have closed forms. An axis whose stride outreaches all the others
 * can have no part in the sum, and only what is left after those goes to the prover.
 */
#include "analyzer/index/aliasing.h"

#include "analyzer/index/probe.h"

typedef struct {
    int axis;
    Sym size, stride;
} StridedAxis;

typedef struct {
    StridedAxis items[MAX_RANK];
    int count;
} StridedAxes;

static StridedAxes moving_axes(Path *path, const Tensor *tensor) {
    StridedAxes axes = {.count = 0};
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        Sym size = path_simplify(path, tensor->shape.sizes[axis]);
        if (!sym_is_int(size, 1)) {
            Sym stride = path_simplify(path, tensor->strides[axis]);
            axes.items[axes.count++] = (StridedAxis){axis, size, stride};
        }
    }
    return axes;
}

/* The fewest steps along `a` and along `b` that go equally far. False if that is not known. */
static bool equal_strides(StridedAxis a, StridedAxis b, Sym *steps_a, Sym *steps_b) {
    SymPool *pool = sym_pool(a.size);
    if (sym_is_constant(a.stride) && sym_is_constant(b.stride)) {
        Wide common = wide_max(1, wide_gcd(sym_value(a.stride), sym_value(b.stride)));
        *steps_a = sym_int(pool, sym_value(b.stride) / common);
        *steps_b = sym_int(pool, sym_value(a.stride) / common);
        return !sym_is_int(*steps_a, 0);
    }
    *steps_a = sym_int(pool, 1);
    *steps_b = sym_exact_div(a.stride, b.stride);
    return *steps_b != NULL;
}

static Sym is_within(Sym steps, Sym size) {
    return sym_and(sym_lt(steps, size), sym_lt(sym_neg(steps), size));
}

static Sym aliases_on_two_axes(SymPool *pool, const StridedAxes *axes) {
    Sym aliases = sym_bool(pool, false);
    for (int i = 0; i < axes->count; i++) {
        StridedAxis a = axes->items[i];
        aliases = sym_or(aliases, sym_and(sym_eq_int(a.stride, 0), sym_gt_int(a.size, 1)));
        for (int j = 0; j < axes->count; j++) {
            Sym steps_a = NULL;
            Sym steps_b = NULL;
            if (i != j && equal_strides(a, axes->items[j], &steps_a, &steps_b)) {
                aliases = sym_or(aliases, sym_and(is_within(steps_a, a.size),
                                                  is_within(steps_b, axes->items[j].size)));
            }
        }
    }
    return aliases;
}

static bool outreaches_others(const Nest *nest, const StridedAxes *axes, int at) {
    Sym reach = sym_int(nest->pool, 0);
    for (int i = 0; i < axes->count; i++) {
        if (i != at) {
            Sym stride = stride_magnitude(nest->path, axes->items[i].stride);
            reach = sym_add(reach, sym_mul(sym_add_int(axes->items[i].size, -1), stride));
        }
    }
    StridedAxis axis = axes->items[at];
    return nest_proves(nest, sym_or(sym_eq_int(axis.size, 1),
                                    sym_gt(stride_magnitude(nest->path, axis.stride), reach)));
}

static void drop_outreaching_axes(const Nest *nest, StridedAxes *axes) {
    int at = 0;
    while (at < axes->count) {
        if (outreaches_others(nest, axes, at)) {
            axes->items[at] = axes->items[--axes->count];
            at = 0;
        } else {
            at++;
        }
    }
}

/* Makes a loop over each axis's difference, and gives the condition that they cancel. */
static Sym differences_cancel(Nest *nest, const StridedAxes *axes, Sym *differences) {
    Sym sum = sym_int(nest->pool, 0);
    Sym moves = sym_bool(nest->pool, false);
    for (int i = 0; i < axes->count; i++) {
        StridedAxis axis = axes->items[i];
        Form loop = form_loop(nest, sym_add_int(sym_mul_int(axis.size, 2), -1));
        differences[i] = sym_sub(form_sym(nest, loop, NULL), sym_add_int(axis.size, -1));
        sum = sym_add(sum, sym_mul(differences[i], axis.stride));
        moves = sym_or(moves, sym_gt_int(differences[i], 0));
    }
    return sym_and(moves, sym_eq_int(sum, 0));
}

Sym tensor_aliases_itself(Arena *arena, Path *path, const Tensor *tensor) {
    Nest *nest = nest_new(arena, path);
    StridedAxes axes = moving_axes(path, tensor);
    Sym has_elements = sym_not(shape_is_empty(nest->pool, &tensor->shape));
    Sym plainly = sym_and(has_elements, aliases_on_two_axes(nest->pool, &axes));
    nest->vacuous = sym_or(sym_not(has_elements), plainly);
    if (sym_is_true(nest->vacuous)) {
        return plainly;
    }
    drop_outreaching_axes(nest, &axes);
    Sym differences[MAX_RANK];
    Sym otherwise = sym_and(sym_not(nest->vacuous), differences_cancel(nest, &axes, differences));
    return sym_or(plainly, probe_for_some_index(nest, otherwise));
}

/* Sets the two indices apart by `steps` along the axis, in whichever direction that takes. */
static void set_apart(Sym *first, Sym *second, int axis, Sym steps) {
    Sym zero = sym_int(sym_pool(steps), 0);
    first[axis] = sym_max(sym_neg(steps), zero);
    second[axis] = sym_max(steps, zero);
}

static bool find_on_two_axes(const StridedAxes *axes, Sym *first, Sym *second) {
    for (int i = 0; i < axes->count; i++) {
        StridedAxis a = axes->items[i];
        if (sym_is_int(a.stride, 0)) {
            set_apart(first, second, a.axis, sym_int(sym_pool(a.size), 1));
            return true;
        }
        for (int j = i + 1; j < axes->count; j++) {
            StridedAxis b = axes->items[j];
            Sym steps_a = NULL;
            Sym steps_b = NULL;
            if (equal_strides(a, b, &steps_a, &steps_b) &&
                sym_is_true(sym_and(is_within(steps_a, a.size), is_within(steps_b, b.size)))) {
                set_apart(first, second, a.axis, steps_a);
                set_apart(first, second, b.axis, sym_neg(steps_b));
                return true;
            }
        }
    }
    return false;
}

bool tensor_find_aliases(Arena *arena, Path *path, const Tensor *tensor, Sym *first, Sym *second) {
    Nest *nest = nest_new(arena, path);
    StridedAxes axes = moving_axes(path, tensor);
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        set_apart(first, second, axis, sym_int(nest->pool, 0));
    }
    if (find_on_two_axes(&axes, first, second)) {
        return true;
    }
    drop_outreaching_axes(nest, &axes);
    Sym differences[MAX_RANK];
    Probe probe;
    if (!probe_find(nest, differences_cancel(nest, &axes, differences), &probe)) {
        return false;
    }
    for (int i = 0; i < axes.count; i++) {
        set_apart(first, second, axes.items[i].axis, probe_apply(&probe, differences[i]));
    }
    return true;
}
