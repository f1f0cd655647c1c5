#include "analyzer/ops/layouts/layouts.h"

#include "analyzer/ops/strides.h"

static void remove_size(Shape *shape, int axis) {
    shape->rank--;
    for (; axis < shape->rank; axis++) {
        shape->sizes[axis] = shape->sizes[axis + 1];
    }
}

/* Takes out the sizes that both have, so that conditions speak only of those that matter. */
static void cancel_common_sizes(Shape *a, Shape *b) {
    for (int i = a->rank - 1; i >= 0; i--) {
        for (int j = b->rank - 1; j >= 0; j--) {
            if (a->sizes[i] == b->sizes[j]) {
                remove_size(a, i);
                remove_size(b, j);
                break;
            }
        }
    }
}

/* `a == b` for two positive numbers, divided by one of them where that leaves a polynomial. */
static Sym positives_equal(Sym a, Sym b) {
    if (sym_is_constant(a) || sym_is_constant(b)) {
        return sym_eq(a, b);
    }
    Sym quotient = sym_exact_div(a, b);
    quotient = quotient ? quotient : sym_exact_div(b, a);
    return quotient ? sym_eq_int(quotient, 1) : sym_eq(a, b);
}

/*
 * Where each size of `from` is cut into a run of sizes that can only fall short of it, as H is into
 * H // 7 and 7, the products agree just if each run is exact. NULL if the shapes are not like that.
 */
static Sym each_cut_is_exact(Call *call, const Shape *from, const Shape *to) {
    Sym exact = sym_bool(call->pool, true);
    int next = 0;
    for (int axis = 0; axis < from->rank; axis++) {
        Sym size = from->sizes[axis];
        Sym run = call_int(call, 1);
        while (next < to->rank &&
               path_proves(call->path, sym_le(sym_mul(run, to->sizes[next]), size))) {
            run = sym_mul(run, to->sizes[next++]);
        }
        exact = sym_and(exact, sym_eq(run, size));
    }
    return next == to->rank ? exact : NULL;
}

static Sym same_count(Call *call, Shape from, Shape to) {
    Sym have = shape_elements(call->pool, &from);
    Sym want = shape_elements(call->pool, &to);
    if (have == want || (sym_is_constant(have) && sym_is_constant(want))) {
        return sym_eq(have, want);
    }
    if (call_decide(call, shape_is_empty(call->pool, &from))) {
        return shape_is_empty(call->pool, &to);
    }
    cancel_common_sizes(&from, &to);
    Sym exact = each_cut_is_exact(call, &from, &to);
    return exact ? exact
                 : sym_eq(shape_elements(call->pool, &from), shape_elements(call->pool, &to));
}

/* Finds the -1, if there is one. */
static bool find_wildcard(Call *call, const Shape *shape, int *wildcard) {
    *wildcard = -1;
    for (int axis = 0; axis < shape->rank; axis++) {
        Sym size = shape->sizes[axis];
        if (!call_decide(call, sym_lt_int(size, 0))) {
            continue;
        }
        if (!call->numpy && call_decide(call, sym_lt_int(size, -1))) {
            return call_invalid(call, "a size cannot be %s", sym_text(size));
        }
        if (*wildcard >= 0) {
            return call_invalid(call, "only one size in %s can be -1",
                                shape_text(call->arena, shape));
        }
        *wildcard = axis;
    }
    return true;
}

static bool raise_mismatch(Call *call, const Shape *from, const Shape *to) {
    return call_raise(call, RAISE_SHAPE_MISMATCH, "the %s elements of %s do not fit the shape %s",
                      sym_text(shape_elements(call->pool, from)), shape_text(call->arena, from),
                      shape_text(call->arena, to));
}

static bool infer_wildcard(Call *call, const Shape *from, Shape *to, int wildcard) {
    Shape have = *from;
    Shape known = *to;
    remove_size(&known, wildcard);
    if (call_decide(call, shape_is_empty(call->pool, &known))) {
        raise_mismatch(call, from, to);
        return call_label(call, "beside a size of 0, -1 could stand for anything");
    }
    Shape divisors = known;
    cancel_common_sizes(&have, &divisors);
    Sym count = shape_elements(call->pool, &have);
    Sym divisor = shape_elements(call->pool, &divisors);
    Sym size = sym_exact_div(count, divisor);
    if (!size && !call_decide(call, sym_eq_int(path_mod(call->path, count, divisor), 0))) {
        raise_mismatch(call, from, to);
        return call_label(call, "%s is not a multiple of %s",
                          sym_text(shape_elements(call->pool, from)),
                          sym_text(shape_elements(call->pool, &known)));
    }
    to->sizes[wildcard] = size ? size : path_floor_div(call->path, count, divisor);
    return true;
}

bool call_infer_shape(Call *call, const Shape *from, Shape *to) {
    int wildcard = 0;
    if (!find_wildcard(call, to, &wildcard)) {
        return false;
    }
    if (wildcard >= 0) {
        return infer_wildcard(call, from, to, wildcard);
    }
    if (call_decide(call, same_count(call, *from, *to))) {
        return true;
    }
    raise_mismatch(call, from, to);
    return call_label(call, "that shape has %s elements", sym_text(shape_elements(call->pool, to)));
}

/* A reshape of a tensor that is not empty. */
typedef struct {
    Call *call;
    Tensor old;
    const Shape *shape;
    Sym old_tails[MAX_RANK + 1]; /* the product of the sizes from each axis on */
    Sym new_tails[MAX_RANK + 1];
} ViewSearch;

static void multiply_tails(Call *call, const Shape *shape, Sym *tails) {
    tails[shape->rank] = call_int(call, 1);
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        tails[axis] = sym_mul(tails[axis + 1], shape->sizes[axis]);
    }
    for (int axis = 0; axis < shape->rank && !sym_is_constant(tails[axis]); axis++) {
        tails[axis] = path_simplify(call->path, tails[axis]);
    }
}

/* Whether some axis of the new shape starts where the old `axis` does. */
static Sym is_shared_boundary(const ViewSearch *regrouping, int axis) {
    Sym shared = sym_bool(regrouping->call->pool, false);
    for (int i = 1; i < regrouping->shape->rank && !sym_is_true(shared); i++) {
        shared =
            sym_or(shared, positives_equal(regrouping->old_tails[axis], regrouping->new_tails[i]));
    }
    return shared;
}

static Sym axes_merge(const Tensor *tensor, int outer, int inner) {
    return sym_eq(tensor->strides[outer],
                  sym_mul(tensor->strides[inner], tensor->shape.sizes[inner]));
}

/* Whether `inner` and the nearest axis before it that is longer than 1 keep a view from working. */
static Sym blocks_view(const ViewSearch *regrouping, int inner) {
    const Sym *sizes = regrouping->old.shape.sizes;
    Sym blocks = sym_bool(regrouping->call->pool, false);
    Sym adjacent = sym_gt_int(sizes[inner], 1);
    for (int outer = inner - 1; outer >= 0 && !sym_is_false(adjacent); outer--) {
        Sym apart = sym_not(axes_merge(&regrouping->old, outer, inner));
        blocks = sym_or(blocks, sym_and(adjacent, sym_and(sym_gt_int(sizes[outer], 1), apart)));
        adjacent = sym_and(adjacent, sym_le_int(sizes[outer], 1));
    }
    return sym_is_false(blocks) ? blocks
                                : sym_and(blocks, sym_not(is_shared_boundary(regrouping, inner)));
}

/* One question for the whole reshape, so that all the sizes at which it copies stay together. */
static bool can_view(const ViewSearch *regrouping) {
    Sym blocked = sym_bool(regrouping->call->pool, false);
    for (int axis = regrouping->old.shape.rank - 1; axis > 0 && !sym_is_true(blocked); axis--) {
        Sym blocks = blocks_view(regrouping, axis);
        /* What cannot happen stays out of the condition, which findings go on to show. */
        if (!path_proves(regrouping->call->path, sym_not(blocks))) {
            blocked = sym_or(blocked, blocks);
        }
    }
    return !call_decide(regrouping->call, blocked);
}

/*
 * Whether a run of old axes that merge, which reaches as far as `reach`, ends at `axis`. Where the
 * new shape has a boundary anyway, ending it gives the same strides whether or not they merge.
 */
static bool run_ends_at(const ViewSearch *regrouping, int axis, Sym reach) {
    Call *call = regrouping->call;
    Sym merges = sym_eq(regrouping->old.strides[axis - 1], reach);
    Sym is_unit = sym_le_int(regrouping->old.shape.sizes[axis - 1], 1);
    if (path_proves(call->path, sym_or(merges, is_unit)) || call_decide(call, is_unit)) {
        return false;
    }
    return path_proves(call->path, is_shared_boundary(regrouping, axis)) ||
           !call_decide(call, merges);
}

/* PyTorch's computeStride: each run of old axes is shared out among the new axes that it covers. */
static void set_view_strides(const ViewSearch *regrouping) {
    Call *call = regrouping->call;
    const Tensor *old = &regrouping->old;
    int next = regrouping->shape->rank - 1;
    Sym stride = old->shape.rank > 0 ? old->strides[old->shape.rank - 1] : call_int(call, 1);
    Sym reach = stride;
    for (int axis = old->shape.rank - 1; axis > 0; axis--) {
        reach = sym_mul(reach, old->shape.sizes[axis]);
        if (!run_ends_at(regrouping, axis, reach)) {
            continue;
        }
        Sym tail = regrouping->old_tails[axis];
        for (; next > 0; next--) {
            Sym size = regrouping->shape->sizes[next];
            Sym inside = regrouping->new_tails[next + 1] == tail
                             ? sym_le_int(size, 1)
                             : sym_le(regrouping->new_tails[next], tail);
            if (!call_decide(call, inside)) {
                break;
            }
            call->tensor.strides[next] = stride;
            stride = sym_mul(stride, size);
        }
        stride = reach = old->strides[axis - 1];
    }
    for (; next >= 0; next--) {
        call->tensor.strides[next] = stride;
        stride = next > 0 ? sym_mul(stride, regrouping->shape->sizes[next]) : stride;
    }
}

/* Records the reshape, and sets its strides if it can be a view. */
static bool try_view(Call *call, const Shape *shape, ViewSearch *regrouping) {
    *regrouping = (ViewSearch){.call = call, .old = call->tensor, .shape = shape};
    const Shape *old = &regrouping->old.shape;
    call_move(call, MOVE_RESHAPE, 0, shape)->inferred = call->inferred;
    if (call_decide(call, shape_is_empty(call->pool, old))) {
        if (!call_decide(call, shapes_equal(call->pool, old, shape))) {
            tensor_set_contiguous_strides(call->path, &call->tensor);
        }
        return true;
    }
    multiply_tails(call, old, regrouping->old_tails);
    multiply_tails(call, shape, regrouping->new_tails);
    if (!can_view(regrouping)) {
        return false;
    }
    set_view_strides(regrouping);
    return true;
}

/* Names the first two axes that are sure to be in the way. */
static void label_blocking_axes(const ViewSearch *regrouping) {
    const Tensor *old = &regrouping->old;
    for (int inner = 1; inner < old->shape.rank; inner++) {
        if (sym_is_true(blocks_view(regrouping, inner))) {
            int outer = inner - 1;
            while (outer > 0 && sym_is_int(old->shape.sizes[outer], 1)) {
                outer--;
            }
            call_label(regrouping->call,
                       "to merge axes %d and %d, the stride of axis %d must be %s, not %s", outer,
                       inner, outer,
                       sym_text(sym_mul(old->strides[inner], old->shape.sizes[inner])),
                       sym_text(old->strides[outer]));
            return;
        }
    }
}

bool call_view_to(Call *call, const Shape *shape) {
    ViewSearch regrouping;
    if (try_view(call, shape, &regrouping)) {
        return true;
    }
    const Tensor *old = &regrouping.old;
    call_raise(call, RAISE_VIEW_FAILS, "%s with strides %s cannot be viewed as %s",
               shape_text(call->arena, &old->shape),
               sym_list_text(call->arena, old->strides, old->shape.rank),
               shape_text(call->arena, shape));
    label_blocking_axes(&regrouping);
    return call_help(
        call, "%s",
        call->numpy ? "let `reshape` copy when it must, or call `copy()` first"
                    : "use `reshape`, which copies when it must, or call `contiguous()` first");
}

bool call_reshape_to(Call *call, const Shape *shape) {
    ViewSearch regrouping;
    return try_view(call, shape, &regrouping) || allocate_contiguous(call);
}

bool call_splice_shape(Call *call, int first, int last, const Shape *middle, Shape *result) {
    if (!call_allow_rank(call, call_rank(call) - (last - first + 1) + middle->rank)) {
        return false;
    }
    *result = call->tensor.shape;
    result->rank = first;
    for (int axis = 0; axis < middle->rank; axis++) {
        result->sizes[result->rank++] = middle->sizes[axis];
    }
    for (int axis = last + 1; axis < call_rank(call); axis++) {
        result->sizes[result->rank++] = call_size(call, axis);
    }
    return true;
}
