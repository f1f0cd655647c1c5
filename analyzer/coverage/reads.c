/* Leaves out the moves at both ends that cannot change the counts, walks the rest, and tallies
 * each group of axes that shares no loop with another. */
#include "analyzer/coverage/reads.h"

#include "analyzer/coverage/tally.h"
#include "analyzer/index/walk.h"
#include "analyzer/index/windows.h"

typedef VEC(Form) Forms;

static int64_t size_at(const Shape *shape, int axis) {
    return (int64_t)sym_value(shape->sizes[axis]);
}

static bool only_rearranges(const Move *move) {
    return move->kind == MOVE_PERMUTE || move->kind == MOVE_RESHAPE || move->kind == MOVE_ROLL ||
           move->kind == MOVE_VALUE || move->kind == MOVE_COMBINE;
}

/* Its result holds nothing but elements of its source, and none twice. */
static bool only_selects(Path *path, const Move *move) {
    if (move->kind == MOVE_WINDOW && move->window.starts == STARTS_EVEN) {
        Windows windows = windows_of(path, move);
        WindowOverlap overlap;
        return windows_overlap(&windows, &overlap) &&
               sym_is_false(sym_and(overlap.enough_windows, overlap.long_enough));
    }
    if (move->kind == MOVE_PAD) {
        return sym_value(move->pad.before) <= 0 && sym_value(move->pad.after) <= 0;
    }
    return only_rearranges(move) || (move->kind == MOVE_SLICE && !sym_is_int(move->slice.step, 0));
}

/* How often its result holds each element of its source, or 0 if that varies. */
static int64_t even_copies(Path *path, const Move *move) {
    switch (move->kind) {
    case MOVE_TO_REAL:
    case MOVE_TO_COMPLEX:
    case MOVE_FOLD:
    case MOVE_REDUCE:
    case MOVE_WRITE:
    case MOVE_ASSIGN:
        return 1;
    case MOVE_SLICE:
        if (sym_is_int(move->slice.step, 0)) {
            return size_at(&move->from, move->axis) == 1 ? size_at(&move->to, move->axis) : 0;
        }
        break;
    case MOVE_PAD:
        return move->pad.mode == PAD_CONSTANT && sym_value(move->pad.before) >= 0 &&
               sym_value(move->pad.after) >= 0;
    default:
        break;
    }
    SymPool *pool = path_pool(path);
    return only_selects(path, move) &&
           shape_elements(pool, &move->from) == shape_elements(pool, &move->to);
}

static Route trim_route(Path *path, Route route, bool from_input, int64_t *copies) {
    size_t start = 0;
    size_t end = route.count;
    for (int64_t more; end > 0 && (more = even_copies(path, route.links[end - 1].move)) > 0;
         end--) {
        *copies = (int64_t)wide_min(INT64_MAX, (Wide)*copies * more);
    }
    /* One link stays, for its shapes. */
    while (!from_input && start + 1 < end && only_selects(path, route.links[start].move)) {
        start++;
    }
    return route_part(route, start, end);
}

static Form guard_within(Walk *walk, Form position, Sym length) {
    if (form_is_within(walk->nest, position, length)) {
        return position;
    }
    Form value = form_remap(walk->nest, REMAP_FILL, position, length, false);
    VEC_PUSH(walk->nest->arena, walk->guards, (Guard){.remap = value.terms[0].variable});
    return value;
}

static int widest_axis(const Tensor *input, const bool *placed) {
    int widest = -1;
    for (int axis = 0; axis < input->shape.rank; axis++) {
        if (!placed[axis] && size_at(&input->shape, axis) != 1 &&
            (widest < 0 || sym_value(input->strides[axis]) > sym_value(input->strides[widest]))) {
            widest = axis;
        }
    }
    return widest;
}

/* Turns an offset into an input with holes into coordinates. An offset in a hole reads no element.
 * False if the axes do not nest, each within one step of the next. */
static bool locate_among_holes(Walk *walk, const Tensor *input) {
    bool placed[MAX_RANK] = {false};
    Wide reach = 0;
    for (int axis = 0; axis < input->shape.rank; axis++) {
        walk->at[axis] = form_int(walk->nest, 0);
        reach += sym_value(input->strides[axis]) * (size_at(&input->shape, axis) - 1);
    }
    Form rest = walk->offset;
    for (int axis; (axis = widest_axis(input, placed)) >= 0; placed[axis] = true) {
        reach -= sym_value(input->strides[axis]) * (size_at(&input->shape, axis) - 1);
        if (sym_value(input->strides[axis]) <= wide_max(reach, 0)) {
            return false;
        }
        Division parts = form_divide(walk->nest, rest, input->strides[axis]);
        walk->at[axis] = guard_within(walk, parts.quotient, input->shape.sizes[axis]);
        rest = parts.remainder;
    }
    guard_within(walk, rest, sym_int(walk->nest->pool, 1));
    return true;
}

/* The coordinates of the group as one row-major position, with a term for each of its guards. */
static Form group_form(Nest *nest, Forms forms, const Sym *sizes, size_t rank, const size_t *groups,
                       ReadGroup *group, size_t label, bool *used) {
    Form position = form_int(nest, 0);
    for (size_t axis = label; axis < rank; axis++) {
        if (groups[axis] == label) {
            position = form_add_scaled(nest, forms.items[axis], position, sizes[axis]);
            group->axes |= (uint64_t)1 << axis;
            group->length *= (int64_t)sym_value(sizes[axis]);
        }
    }
    position = form_tidy(nest, position);
    nest_mark_used(nest, position, used);
    VEC(FormTerm) terms = {0};
    for (size_t i = 0; i < position.count; i++) {
        VEC_PUSH(nest->arena, terms, position.terms[i]);
    }
    for (size_t i = forms.count; i-- > rank;) {
        Variable *guard = forms.items[i].terms[0].variable;
        if (groups[i] == label && !used[guard->number]) {
            VEC_PUSH(nest->arena, terms, (FormTerm){guard, sym_int(nest->pool, 0)});
            nest_mark_used(nest, forms.items[i], used);
        }
    }
    return (Form){terms.items, terms.count, position.constant};
}

static void tally_walk(Arena *arena, Reads *reads, const Walk *walk, const Shape *source,
                       bool with_halves) {
    Nest *nest = walk->nest;
    Forms forms = {0};
    Sym sizes[MAX_RANK + 1];
    size_t rank = (size_t)source->rank + with_halves;
    for (int axis = 0; axis < (int)rank; axis++) {
        sizes[axis] = axis < source->rank ? source->sizes[axis] : sym_int(nest->pool, 2);
        VEC_PUSH(nest->arena, forms, axis < source->rank ? walk->at[axis] : walk->half);
    }
    for (size_t i = 0; i < walk->guards.count; i++) {
        VEC_PUSH(nest->arena, forms, form_of(nest, walk->guards.items[i].remap));
    }
    const size_t *groups = tally_groups(nest, forms.items, forms.count);
    bool *used = ARENA_ARRAY(nest->arena, bool, nest->variables.count);
    Counting counting = {arena, READS_WORK_LIMIT};
    Tally tally = {&counting, nest,
                   ARENA_ARRAY(nest->arena, const CountLine *, nest->variables.count), 0};
    for (size_t label = 0; label < forms.count; label++) {
        if (groups[label] == label) {
            ReadGroup group = {.length = 1};
            Form form = group_form(nest, forms, sizes, rank, groups, &group, label, used);
            group.line = tally_form(&tally, form);
            group.known = counting.work_left >= 0;
            VEC_PUSH(nest->arena, reads->groups, group);
        }
    }
    for (size_t n = 0; n < nest->variables.count; n++) {
        const Variable *variable = nest->variables.items[n];
        if (!used[n] && !variable->is_remap && !variable->outer) {
            reads->copies =
                (int64_t)wide_min(INT64_MAX, sym_value(variable->extent) * reads->copies);
        }
    }
}

static bool passes_an_empty_tensor(SymPool *pool, Route route) {
    bool is_empty = sym_is_true(shape_is_empty(pool, &route.input->tensor.shape));
    for (size_t i = 0; i < route.count; i++) {
        is_empty = is_empty || sym_is_true(shape_is_empty(pool, &route.links[i].move->to));
    }
    return is_empty;
}

Reads reads_of(Arena *arena, Path *path, Route route, ReadsOptions options) {
    if (!route_is_whole(route)) {
        return (Reads){.known = false};
    }

    Reads reads = {.known = true, .copies = 1};
    if (passes_an_empty_tensor(path_pool(path), route)) {
        return (Reads){.known = true, .copies = 0};
    }
    const Tensor *input = &route.input->tensor;
    const Link *first = route.links;
    route = trim_route(path, route, options.from_input, &reads.copies);
    const Link *last = route.count > 0 ? &route.links[route.count - 1] : NULL;
    DType source_dtype = last && route.links != first ? route.links[-1].dtype : input->dtype;
    WalkOptions how = {
        .sums = true, .needs_no_formulas = true, .counts_halves = route_has_halves(route)};
    Walk walk =
        walk_start(nest_new(arena_child(arena), path), last ? &last->move->to : &input->shape,
                   last ? last->dtype : input->dtype, how);
    if (!walk_back(&walk, route) || (walk.only_offset && !locate_among_holes(&walk, input))) {
        return (Reads){.known = false};
    }
    reads.has_halves = how.counts_halves && dtype_kind(source_dtype) == NUMBER_COMPLEX;
    tally_walk(arena, &reads, &walk, last ? link_source(&route.links[0]) : &input->shape,
               reads.has_halves && !options.joins_halves);
    return reads;
}
