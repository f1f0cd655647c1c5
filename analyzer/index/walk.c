/*
 * Each kind of move, read backwards: from an index into its result to one into its source. For
 * `F.pad(x, (1, 1)).unfold(1, 4, 3).reshape(6, 12)` on a [6, 8]:
 *
 *     the result     (r, j)           a loop for each axis
 *     reshape        (r, a, b)        the loop j is split as 4*a + b, so nothing is divided
 *     unfold         (r, 3*a + b)
 *     pad            (r, p)           p is a remap of 3*a + b - 1: a fill outside [0, 8)
 *     the input      8*r + p          by its strides
 */
#include "analyzer/index/walk.h"

#include "analyzer/graph/resize.h"
#include "analyzer/index/aliasing.h"
#include "analyzer/index/windows.h"

static const Scalar ZERO = {0};

static bool is_complex(DType dtype) {
    return dtype_kind(dtype) == NUMBER_COMPLEX;
}

static Sym size_of(const Walk *walk, const Shape *shape, int axis) {
    return path_simplify(walk->nest->path, shape->sizes[axis]);
}

static bool refuse(Walk *walk, const Link *link, const char *reason) {
    walk->failure = (NotAGather){link->step, reason};
    return false;
}

/* The position, on condition that it is in [0, length). */
static Form guarded(Walk *walk, const Link *link, Form position, Sym length, Scalar fill) {
    if (form_is_within(walk->nest, position, length)) {
        return position;
    }
    Form value = form_remap(walk->nest, REMAP_FILL, position, length, link->move->kind == MOVE_PAD);
    Variable *remap = value.terms[0].variable;
    VEC_PUSH(walk->nest->arena, walk->guards,
             (Guard){remap, fill, link->dtype, walk->changes.count, false});
    return sym_is_int(length, 1) ? form_int(walk->nest, 0) : value;
}

static bool back_permute(Walk *walk, const Link *link) {
    Form moved[MAX_RANK];
    for (int axis = 0; axis < link->move->to.rank; axis++) {
        moved[axis] = walk->at[axis];
    }
    for (int axis = 0; axis < link->move->to.rank; axis++) {
        walk->at[link->move->order[axis]] = moved[axis];
    }
    return true;
}

/* Takes the innermost axis off a flat position. The outermost takes all that is left. */
static Form take_axis(Walk *walk, Form *flat, Sym size, bool outermost) {
    if (sym_is_int(size, 1)) {
        return form_int(walk->nest, 0);
    }
    if (outermost) {
        return *flat;
    }
    Division parts = form_divide(walk->nest, *flat, size);
    *flat = parts.quotient;
    return parts.remainder;
}

static bool back_reshape(Walk *walk, const Link *link) {
    const Move *move = link->move;
    AxisGroups groups = reshape_groups(walk->nest->path, move);
    Form from[MAX_RANK];
    for (int g = 0; g < groups.count; g++) {
        AxisGroup group = groups.items[g];
        Form flat = form_int(walk->nest, 0);
        for (int axis = group.to_start; axis < group.to_end; axis++) {
            flat =
                form_add_scaled(walk->nest, walk->at[axis], flat, size_of(walk, &move->to, axis));
        }
        for (int axis = group.from_end; axis-- > group.from_start;) {
            Sym size = size_of(walk, &move->from, axis);
            from[axis] = take_axis(walk, &flat, size, axis == group.from_start);
        }
    }
    for (int axis = 0; axis < move->from.rank; axis++) {
        walk->at[axis] = from[axis];
    }
    return true;
}

static bool back_slice(Walk *walk, const Link *link) {
    Path *path = walk->nest->path;
    Form *at = &walk->at[link->move->axis];
    *at = form_add_scaled(walk->nest, form_constant(path_simplify(path, link->move->slice.start)),
                          *at, path_simplify(path, link->move->slice.step));
    return true;
}

static Form spread_start(Nest *nest, const Windows *windows, Form index) {
    SpreadRule rule = windows_spread_rule(nest->path, windows);
    Sym even_step = nest_exact_quotient(nest, windows->last_start, rule.gaps);
    if (even_step) {
        return form_scale(nest, index, even_step);
    }
    Form start = form_int(nest, 0);
    for (size_t i = 0; i < COUNT_OF(rule.offsets); i++) {
        Form dividend = form_add_scaled(nest, form_constant(rule.offsets[i]), index, rule.slope);
        start = form_add(nest, start, form_divide(nest, dividend, rule.divisor).quotient);
    }
    return start;
}

static bool back_window(Walk *walk, const Link *link) {
    Nest *nest = walk->nest;
    Windows windows = windows_of(nest->path, link->move);
    Form *at = &walk->at[link->move->axis];
    Form start = windows.starts == STARTS_SPREAD ? spread_start(nest, &windows, *at)
                                                 : form_scale(nest, *at, windows.step);
    if (windows.starts == STARTS_SHIFTED) {
        start = form_remap(nest, REMAP_CLAMP, start, sym_add_int(windows.last_start, 1), false);
    }
    *at = form_add_scaled(nest, start, walk->at[link->move->to.rank - 1], windows.dilation);
    return true;
}

/* A complex fill has no imaginary part. These two guards catch the imaginary halves on each side;
 * for real halves their positions are pushed well inside. */
static void guard_imaginary_halves(Walk *walk, const Link *link, Form position, Sym length) {
    Nest *nest = walk->nest;
    Sym reach = sym_add(length, size_of(walk, &link->move->to, link->move->axis));
    Form push = form_add_scaled(nest, form_constant(reach), walk->half, sym_neg(reach));
    Form from_end =
        form_shift(form_scale(nest, position, sym_int(nest->pool, -1)), sym_add_int(length, -1));
    guarded(walk, link, form_add(nest, position, push), sym_mul_int(reach, 3), ZERO);
    guarded(walk, link, form_add(nest, from_end, push), sym_mul_int(reach, 3), ZERO);
}

static bool back_pad(Walk *walk, const Link *link) {
    static const RemapKind REMAPS[] = {
        [PAD_CONSTANT] = REMAP_FILL,       [PAD_REFLECT] = REMAP_REFLECT,
        [PAD_SYMMETRIC] = REMAP_SYMMETRIC, [PAD_REPLICATE] = REMAP_CLAMP,
        [PAD_CIRCULAR] = REMAP_WRAP,
    };
    const Move *move = link->move;
    Form *at = &walk->at[move->axis];
    Form position = form_shift(*at, sym_neg(path_simplify(walk->nest->path, move->pad.before)));
    Sym length = size_of(walk, &move->from, move->axis);
    if (move->pad.mode != PAD_CONSTANT && !walk->options.all_padding_fills) {
        *at = form_remap(walk->nest, REMAPS[move->pad.mode], position, length, true);
        return true;
    }
    Scalar fill = move->pad.fill;
    bool is_zero = fill.is_float ? fill.real == 0 : fill.integer == 0;
    if (walk->options.counts_halves && is_complex(link->dtype) && !is_zero) {
        guard_imaginary_halves(walk, link, position, length);
    }
    *at = guarded(walk, link, position, length, fill);
    return true;
}

static bool back_roll(Walk *walk, const Link *link) {
    const Move *move = link->move;
    Form position = form_shift(walk->at[move->axis], sym_neg(move->shift));
    walk->at[move->axis] = form_wrap(walk->nest, position, size_of(walk, &move->from, move->axis));
    return true;
}

bool dense_axis_order(const Nest *nest, const Tensor *tensor, int *order) {
    const Shape *shape = &tensor->shape;
    bool placed[MAX_RANK] = {false};
    Sym stride = sym_int(nest->pool, 1);
    for (int count = 0; count < shape->rank; count++) {
        int axis = shape->rank - 1;
        while (axis >= 0 && (placed[axis] ||
                             !nest_proves(nest, sym_or(sym_eq_int(shape->sizes[axis], 1),
                                                       sym_eq(tensor->strides[axis], stride))))) {
            axis--;
        }
        if (axis < 0) {
            return false;
        }
        placed[axis] = true;
        order[count] = axis;
        stride = sym_mul(stride, shape->sizes[axis]);
    }
    return true;
}

static Form storage_position(const Walk *walk, const Tensor *tensor) {
    Nest *nest = walk->nest;
    Form position = form_constant(path_simplify(nest->path, tensor->offset));
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        Sym stride = path_simplify(nest->path, tensor->strides[axis]);
        position = form_add_scaled(nest, position, walk->at[axis], stride);
    }
    return position;
}

static bool back_strided(Walk *walk, const Link *link) {
    Nest *nest = walk->nest;
    if (link->step->written) {
        return refuse(walk, link, "it reads storage that was written in place");
    }
    const Tensor *owner = &link->step->owner->tensor;
    Form flat = storage_position(walk, &link->step->tensor);
    if (is_complex(link->dtype) && !is_complex(owner->dtype)) {
        flat = form_add_scaled(nest, walk->half, flat, sym_int(nest->pool, 2));
    } else if (is_complex(owner->dtype) && !is_complex(link->dtype)) {
        walk->half = take_axis(walk, &flat, sym_int(nest->pool, 2), false);
    }
    int order[MAX_RANK];
    if (!dense_axis_order(nest, owner, order)) {
        walk->only_offset = true;
        walk->offset = flat;
        return link->step->owner->effect == EFFECT_INPUT ||
               refuse(walk, link, "it reads a copy whose order in memory changes with the sizes");
    }
    int outermost = owner->shape.rank - 1;
    while (outermost > 0 && sym_is_int(owner->shape.sizes[order[outermost]], 1)) {
        outermost--;
    }
    for (int i = 0; i < owner->shape.rank; i++) {
        Sym size = size_of(walk, &owner->shape, order[i]);
        walk->at[order[i]] = take_axis(walk, &flat, size, i == outermost);
    }
    return true;
}

/* Solves position = outer * step + inner * dilation for the one solution with `inner` below the
 * step, once their common factor is out. The quotient is `outer` and the remainder `inner`. */
static Division solve_position(Walk *walk, const Link *link, Form position, Sym step,
                               Sym dilation) {
    Nest *nest = walk->nest;
    if (sym_is_int(dilation, 1)) {
        return form_divide(nest, position, step);
    }
    if (sym_is_int(step, 1)) {
        return (Division){position, form_int(nest, 0)};
    }
    Lattice lattice = lattice_of(sym_value(step), sym_value(dilation));
    Division reduced = form_divide(nest, position, sym_int(nest->pool, lattice.common));
    guarded(walk, link, reduced.remainder, sym_int(nest->pool, 1), ZERO);
    Form turned = form_scale(nest, reduced.quotient, sym_int(nest->pool, lattice.inverse));
    Division parts = form_divide(nest, turned, sym_int(nest->pool, lattice.step));
    Wide surplus = (lattice.inverse * lattice.dilation - 1) / lattice.step;
    Form outer = form_scale(nest, parts.quotient, sym_int(nest->pool, lattice.dilation));
    outer = form_add_scaled(nest, outer, reduced.quotient, sym_int(nest->pool, -surplus));
    return (Division){outer, parts.remainder};
}

/* The window (quotient) and the place in it (remainder), if no position has two of them. */
static bool find_only_term(Walk *walk, const Link *link, const Windows *windows, Division *term) {
    Form position = walk->at[link->move->axis];
    WindowOverlap overlap;
    if (!windows_overlap(windows, &overlap)) {
        return false;
    }
    if (nest_proves(walk->nest, sym_not(overlap.long_enough))) {
        *term = solve_position(walk, link, position, windows->step, windows->dilation);
        return true;
    }
    if (nest_proves(walk->nest, sym_not(overlap.enough_windows))) {
        Division swapped = solve_position(walk, link, position, windows->dilation, windows->step);
        *term = (Division){swapped.remainder, swapped.quotient};
        return true;
    }
    return false;
}

/* The loop over a fold's terms: the other walk's if it can be shared, so that terms pair up. */
static Form summed_loop(Walk *walk, Sym extent) {
    const Walk *other = walk->shares_sums_with;
    size_t at = walk->summed.count;
    bool shares = other && at < other->summed.count &&
                  nest_same(walk->nest, other->summed.items[at]->extent, extent);
    Variable *loop = shares ? other->summed.items[at]
                            : nest_add(walk->nest, (Variable){.extent = extent, .weight = 1});
    VEC_PUSH(walk->nest->arena, walk->summed, loop);
    return form_of(walk->nest, loop);
}

static bool back_fold(Walk *walk, const Link *link) {
    Nest *nest = walk->nest;
    Windows windows = windows_of(nest->path, link->move);
    Form *at = &walk->at[link->move->axis];
    Division term;
    if (!find_only_term(walk, link, &windows, &term)) {
        if (!walk->options.sums) {
            return refuse(walk, link, "it adds up windows that overlap");
        }
        term.remainder = summed_loop(walk, windows.size);
        Form start = form_add_scaled(nest, *at, term.remainder, sym_neg(windows.dilation));
        Division window = form_divide(nest, start, windows.step);
        guarded(walk, link, window.remainder, sym_int(nest->pool, 1), ZERO);
        term.quotient = window.quotient;
    }
    *at = guarded(walk, link, term.quotient, windows.count, ZERO);
    walk->at[link->move->from.rank - 1] = guarded(walk, link, term.remainder, windows.size, ZERO);
    return true;
}

static bool back_to_real(Walk *walk, const Link *link) {
    walk->half = walk->at[link->move->to.rank - 1];
    return true;
}

static bool back_to_complex(Walk *walk, const Link *link) {
    walk->at[link->move->from.rank - 1] = walk->half;
    return true;
}

static bool back_value(Walk *walk, const Link *link) {
    Nest *nest = walk->nest;
    const ValueChange *value = &link->move->value;
    if (walk->options.counts_halves && (is_complex(value->from) || is_complex(value->to))) {
        return refuse(walk, link, "it computes with complex numbers whose halves move apart");
    }
    if ((link->step->traits & TRAIT_WRITES) &&
        !nest_proves(
            nest, sym_not(tensor_aliases_itself(nest->arena, nest->path, &link->step->tensor)))) {
        return refuse(walk, link, WRITES_TWICE);
    }
    Form offset = form_int(nest, 0);
    for (int axis = 0; value->constant && axis < value->constant->rank; axis++) {
        int64_t size = value->constant->sizes[axis];
        if (size != 1) {
            Form at = walk->at[link->move->to.rank - value->constant->rank + axis];
            offset = form_add_scaled(nest, at, offset, sym_int(nest->pool, size));
        }
    }
    VEC_PUSH(nest->arena, walk->changes, (WalkChange){value, offset});
    return true;
}

static bool back_opaque(Walk *walk, const Link *link) {
    Sym same_shape = shapes_equal(walk->nest->pool, &link->move->from, &link->move->to);
    return (walk->options.opaque_is_identity && nest_proves(walk->nest, same_shape)) ||
           refuse(walk, link, "it stands for any computation");
}

static bool back_reduce(Walk *walk, const Link *link) {
    return refuse(walk, link, "it combines many elements into one");
}

static bool back_pick(Walk *walk, const Link *link) {
    if (move_interpolates(link->move)) {
        return back_reduce(walk, link);
    }
    Form *at = &walk->at[link->move->axis];
    *at = form_pick(walk->nest, link->move, *at);
    return true;
}

static bool back_write(Walk *walk, const Link *link) {
    return refuse(walk, link, "it writes values that Mullion does not follow");
}

static bool back_make(Walk *walk, const Link *link) {
    return refuse(walk, link, "it makes a tensor that does not come from the input");
}

static bool back_combine(Walk *walk, const Link *link) {
    return refuse(walk, link,
                  link->move->function
                      ? "no C is generated for that function"
                      : "its other operand is no fixed number or table of numbers");
}

static bool back_layer(Walk *walk, const Link *link) {
    return refuse(walk, link, "it is a layer, whose values are not followed");
}

static bool back_join(Walk *walk, const Link *link) {
    return refuse(walk, link, "it joins tensors");
}

static bool back_loop(Walk *walk, const Link *link) {
    return refuse(walk, link, "a loop makes it");
}

static bool (*const BACK[])(Walk *, const Link *) = {
    [MOVE_PERMUTE] = back_permute, [MOVE_RESHAPE] = back_reshape,
    [MOVE_SLICE] = back_slice,     [MOVE_WINDOW] = back_window,
    [MOVE_PAD] = back_pad,         [MOVE_ROLL] = back_roll,
    [MOVE_STRIDED] = back_strided, [MOVE_FOLD] = back_fold,
    [MOVE_TO_REAL] = back_to_real, [MOVE_TO_COMPLEX] = back_to_complex,
    [MOVE_VALUE] = back_value,     [MOVE_OPAQUE] = back_opaque,
    [MOVE_REDUCE] = back_reduce,   [MOVE_WRITE] = back_write,
    [MOVE_MAKE] = back_make,       [MOVE_COMBINE] = back_combine,
    [MOVE_ASSIGN] = back_write,    [MOVE_JOIN] = back_join,
    [MOVE_PICK] = back_pick,       [MOVE_RESIZE] = back_pick,
    [MOVE_LAYER] = back_layer,     [MOVE_CARRIED] = back_loop,
    [MOVE_LOOPED] = back_loop,     [MOVE_CASES] = back_loop,
    [MOVE_INSTANCE] = back_loop,
};

bool route_has_halves(Route route) {
    for (size_t i = 0; i < route.count; i++) {
        const Link *link = &route.links[i];
        MoveKind kind = link->move->kind;
        if (kind == MOVE_TO_REAL || kind == MOVE_TO_COMPLEX ||
            (kind == MOVE_STRIDED && link->dtype != link->step->owner->tensor.dtype)) {
            return true;
        }
    }
    return false;
}

Walk walk_start(Nest *nest, const Shape *shape, DType dtype, WalkOptions options) {
    Walk walk = {.nest = nest, .options = options};
    for (int axis = 0; axis < shape->rank; axis++) {
        walk.at[axis] = form_loop(nest, size_of(&walk, shape, axis));
    }
    walk.half =
        form_loop(nest, sym_int(nest->pool, options.counts_halves && is_complex(dtype) ? 2 : 1));
    return walk;
}

void walk_stop_reading(Walk *walk) {
    walk->reads_nothing = true;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        walk->at[axis] = form_int(walk->nest, 0);
    }
}

bool walk_back(Walk *walk, Route route) {
    Nest *nest = walk->nest;
    Sym vacuous = nest->vacuous;
    bool gathers = true;
    for (size_t i = route.count; gathers && !walk->reads_nothing && i-- > 0;) {
        const Link *link = &route.links[i];
        nest->vacuous = sym_or(nest->vacuous, shape_is_empty(nest->pool, &link->move->to));
        if (sym_is_true(nest->vacuous)) {
            walk_stop_reading(walk);
            break;
        }
        gathers = BACK[link->move->kind](walk, link);
        if (gathers && nest_is_too_intricate(nest, !walk->options.needs_no_formulas)) {
            gathers = refuse(walk, link, TOO_INTRICATE);
        }
    }
    nest->vacuous = vacuous;
    return gathers;
}

Form walk_offset(const Walk *walk, const Tensor *input) {
    Form offset = walk->only_offset ? walk->offset : storage_position(walk, input);
    if (walk->options.counts_halves && is_complex(input->dtype)) {
        offset = form_add_scaled(walk->nest, walk->half, offset, sym_int(walk->nest->pool, 2));
    }
    return form_tidy(walk->nest, offset);
}

Sym guard_is_inside(const Guard *guard, const Sym *values) {
    Sym position = values[guard->remap->number];
    return sym_in_range(position, guard->remap->length);
}

Sym walk_reads(const Walk *walk, const Sym *values) {
    Sym reads = sym_bool(walk->nest->pool, !walk->reads_nothing);
    for (size_t i = 0; i < walk->guards.count; i++) {
        reads = sym_and(reads, guard_is_inside(&walk->guards.items[i], values));
    }
    return reads;
}
