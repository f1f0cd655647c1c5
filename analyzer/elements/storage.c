/*
 * What a storage holds after its writes. Each write asks the opposite of a view: given an element
 * of the storage, which element of the view is it, if any? For `out[a:b] += v` and element q, that
 * is q - a where 0 <= q - a < b - a, which gives SUM(that guard: v[q - a]) on top of the older
 * value.
 */
#include "analyzer/elements/builder.h"
#include "analyzer/graph/instance.h"

static bool enter_slice(Builder *builder, const Move *move, Coordinates *at, Sym *guard) {
    Nest *nest = builder->nest;
    Form *along = &at->axes[move->axis];
    Sym step = move->slice.step;
    *along = form_shift(*along, sym_neg(move->slice.start));
    if (nest_proves(nest, sym_lt_int(step, 0))) {
        *along = form_scale(nest, *along, sym_int(nest->pool, -1));
        step = sym_neg(step);
    } else if (!nest_proves(nest, sym_gt_int(step, 0))) {
        return false;
    }
    Division parts = form_divide(nest, *along, step);
    builder_within(builder, parts.remainder, sym_int(nest->pool, 1), guard);
    *along = builder_within(builder, parts.quotient, move->to.sizes[move->axis], guard);
    return true;
}

/* One move of a view, forwards. False if two of its elements may be the same one. */
static bool enter_move(Builder *builder, const Where *where, const Step *step, const Move *move,
                       Coordinates *at, Sym *guard) {
    if (move->kind == MOVE_SLICE) {
        return enter_slice(builder, move, at, guard);
    }
    if (move->kind != MOVE_PERMUTE && move->kind != MOVE_WINDOW && move->kind != MOVE_RESHAPE) {
        return false;
    }
    Move *opposite = ARENA_NEW(builder->arena, Move);
    *opposite = move_reversed(move);
    opposite->kind = move->kind == MOVE_WINDOW ? MOVE_FOLD : move->kind;
    Sym inside = builder_move(builder, where, step, opposite, at);
    *guard = inside ? sym_and(*guard, inside) : *guard;
    return inside != NULL;
}

static bool enter_view(Builder *builder, const Where *where, const Step *view, Coordinates *at,
                       Sym *guard) {
    if (view == view->owner) {
        return true;
    }
    bool entered = enter_view(builder, where, view->previous, at, guard);
    bool has_same_layout = view->is_refresh || (view->traits & TRAIT_WRITES);
    for (size_t i = 0;
         entered && !has_same_layout && i < view->moves.count && !sym_is_false(*guard); i++) {
        const Move *move = move_substituted(builder->arena, view->moves.items[i], &where->turn);
        builder_use_context(builder, where);
        entered = enter_move(builder, where, view, move, at, guard);
    }
    return entered;
}

static bool is_same_view(const Step *a, const Step *b) {
    bool same = a->owner == b->owner && a->written == b->written &&
                a->tensor.offset == b->tensor.offset &&
                a->tensor.shape.rank == b->tensor.shape.rank;
    for (int axis = 0; same && axis < a->tensor.shape.rank; axis++) {
        same = a->tensor.shape.sizes[axis] == b->tensor.shape.sizes[axis] &&
               a->tensor.strides[axis] == b->tensor.strides[axis];
    }
    return same;
}

static bool only_adds(const Step *step) {
    const Move *move = step->moves.count ? step->moves.items[0] : NULL;
    bool adds = move && (move->kind == MOVE_VALUE || move->kind == MOVE_COMBINE) &&
                !move->function && move->value.operation == VALUE_ADD &&
                step->tensor.dtype != DTYPE_BOOL;
    for (size_t i = 1; adds && i < step->moves.count; i++) {
        adds = step->moves.items[i]->kind == MOVE_VALUE &&
               step->moves.items[i]->value.operation == VALUE_CAST;
    }
    return adds;
}

/* What `a += v` or `a[...] = a[...] + v` adds, or NULL for any other write. */
static const Element *build_addend(Builder *builder, Where where, const Step *write,
                                   const Coordinates *at) {
    const Move *move = write->moves.items[0];
    const Step *sum = move->kind == MOVE_ASSIGN && !move->mask ? move->operand : write;
    if (!sum || !only_adds(sum) || (sum != write && (sum->effect != EFFECT_COPY || sum->written))) {
        return NULL;
    }
    move = sum->moves.items[0];
    if (is_same_view(sum->previous, write->previous)) {
        return build_operand(builder, where, move_substituted(builder->arena, move, &where.turn),
                             at);
    }
    bool is_reversed = move->operand && is_same_view(move->operand, write->previous) &&
                       sum->tensor.shape.rank == write->tensor.shape.rank;
    return is_reversed ? build_tensor(builder, where, sum->previous, *at) : NULL;
}

static const Element *build_write(Builder *builder, Where where, const Step *write,
                                  Coordinates at) {
    Coordinates inside = at;
    Branch branch = {.guard = sym_bool(builder->nest->pool, true)};
    if (!enter_view(builder, &where, write, &inside, &branch.guard)) {
        return element_of_kind(builder->arena, ELEMENT_UNKNOWN, write);
    }
    ElementKind kind = ELEMENT_SUM;
    Where reached = where;
    reached.guards = sym_and(where.guards, branch.guard);
    branch.value = sym_is_false(branch.guard) ? element_number(builder->arena, 0)
                                              : build_addend(builder, reached, write, &inside);
    if (!branch.value) {
        kind = ELEMENT_LAST;
        branch.value = build_computed(builder, reached, write, inside);
        if (sym_is_true(branch.guard)) {
            return branch.value;
        }
    }
    return element_branch(
        builder->arena, kind, branch,
        build_storage(builder, where, write->owner, write->previous->written, at));
}

/* A loop that is being read: its turns begin with the storage as it is at `at`. */
typedef struct Carrying {
    const Step *start;
    Sym at[MAX_RANK];
    bool is_read_elsewhere;
    struct Carrying *outer;
} Carrying;

static const Element *build_carried(Builder *builder, const Where *where, const Step *start,
                                    const Coordinates *at) {
    Carrying *loop = builder->carrying;
    while (loop && loop->start != start) {
        loop = loop->outer;
    }
    if (!loop) {
        return builder_give_up(builder);
    }
    Sym elsewhere = sym_bool(builder->nest->pool, false);
    for (int axis = 0; axis < start->tensor.shape.rank; axis++) {
        elsewhere = sym_or(elsewhere, sym_ne(builder_sym(builder, at->axes[axis]), loop->at[axis]));
    }
    Sym reached = sym_and(where->context, where->guards);
    loop->is_read_elsewhere |= !reasoner_rules_out(builder->reasoner, sym_and(reached, elsewhere));
    return element_of_kind(builder->arena, ELEMENT_CARRIED, start);
}

/* The kind of the writes on top of the carried value: all SUM or all LAST, or else ELEMENT_UNKNOWN.
 */
static ElementKind kind_of_writes(const Element *turn, const Step *start, ElementKind so_far) {
    for (; turn->kind != ELEMENT_CARRIED || turn->step != start; turn = turn->base) {
        bool is_write =
            (turn->kind == ELEMENT_SUM || turn->kind == ELEMENT_LAST) && !turn->is_disjoint;
        ElementKind kind = is_write ? turn->kind : ELEMENT_LAST;
        so_far = so_far == ELEMENT_NOTHING || so_far == kind ? kind : ELEMENT_UNKNOWN;
        if (!is_write) {
            break;
        }
    }
    return so_far;
}

/* The formula with `base` for the carried value beneath its writes, and `read` for it elsewhere. */
static const Element *replace_carried(Arena *arena, const Element *element, const Step *start,
                                      const Element *base, const Element *read) {
    if (!element || !element->has_carried) {
        return element;
    }
    if (element->kind == ELEMENT_CARRIED) {
        return element->step == start ? base : element;
    }
    Element copy = *element;
    bool is_write = element->kind == ELEMENT_SUM || element->kind == ELEMENT_LAST;
    copy.base = replace_carried(arena, element->base, start, is_write ? base : read, read);
    copy.left = replace_carried(arena, element->left, start, read, read);
    copy.right = replace_carried(arena, element->right, start, read, read);
    copy.branches = (Branches){0};
    for (size_t i = 0; i < element->branches.count; i++) {
        Branch branch = element->branches.items[i];
        branch.value = replace_carried(arena, branch.value, start, read, read);
        VEC_PUSH(arena, copy.branches, branch);
    }
    return element_new(arena, copy);
}

static bool reads_carried(const Element *element, const Step *start) {
    if (!element || !element->has_carried) {
        return false;
    }
    bool reads = element->kind == ELEMENT_CARRIED && element->step == start;
    for (size_t i = 0; i < element->branches.count && !reads; i++) {
        reads = reads_carried(element->branches.items[i].value, start);
    }
    return reads || reads_carried(element->left, start) || reads_carried(element->right, start) ||
           reads_carried(element->base, start);
}

/* One turn's writes: those of each case, under its guard. */
static const Element *merge_cases(Builder *builder, ElementKind kind, Branches cases,
                                  const Element *nothing) {
    const Element *merged = nothing;
    bool are_alike = true;
    for (size_t i = 0; i < cases.count; i++) {
        are_alike =
            are_alike && elements_equal(builder->arena, cases.items[i].value, cases.items[0].value);
        merged = element_branch(builder->arena, kind, cases.items[i], merged);
    }
    return are_alike ? cases.items[0].value : merged;
}

/* Where a turn writes, if that can be said without further indices; else NULL. */
static Sym where_written(const Element *turn, SymPool *pool) {
    Sym written = sym_bool(pool, false);
    for (; turn->kind == ELEMENT_LAST && !turn->is_disjoint; turn = turn->base) {
        if (turn->branches.items[0].bounds.count > 0) {
            return NULL;
        }
        written = sym_or(written, turn->branches.items[0].guard);
    }
    return turn->kind == ELEMENT_NOTHING ? written : sym_bool(pool, true);
}

static bool no_two_turns_write(Builder *builder, const Where *where, Branch loop) {
    SymPool *pool = builder->nest->pool;
    loop.guard = where_written(loop.value, pool);
    if (!loop.guard) {
        return false;
    }
    Branch other = branch_renamed(builder->reasoner, loop);
    Sym both = sym_and(sym_and(loop.guard, other.guard),
                       sym_and(where->context, bounds_hold(pool, other.bounds)));
    return reasoner_rules_out(builder->reasoner,
                              sym_and(both, bounds_differ(pool, loop.bounds, other.bounds)));
}

/*
 * All turns add, or all overwrite. A turn that overwrites may also read the element that it writes,
 * if no other turn has touched that: it is then still what it was before the loop.
 */
static const Element *build_looped(Builder *builder, Where outer, const Step *after,
                                   Coordinates at) {
    Arena *arena = builder->arena;
    const Looped *looped = &after->moves.items[0]->looped;
    const Element *before =
        build_storage(builder, outer, after->owner, after->previous->written, at);
    Carrying carrying = {.start = looped->start, .outer = builder->carrying};
    for (int axis = 0; axis < after->tensor.shape.rank; axis++) {
        carrying.at[axis] = builder_sym(builder, at.axes[axis]);
    }
    Where inside = outer;
    Branch loop = {.guard = sym_bool(builder->nest->pool, true)};
    builder_enter(builder, &inside, &loop, looped->turns);
    builder->carrying = &carrying;
    Branches cases = {0};
    ElementKind kind = ELEMENT_NOTHING;
    for (size_t i = 0; i < looped->cases.count; i++) {
        Where where = inside;
        Branch branch = {.guard = substituted(looped->cases.items[i].guard, &where.turn)};
        where.context = sym_and(where.context, branch.guard);
        branch.value = build_storage(builder, where, after->owner, looped->cases.items[i].step, at);
        kind = kind_of_writes(branch.value, looped->start, kind);
        VEC_PUSH(arena, cases, branch);
    }
    builder->carrying = carrying.outer;
    if (kind == ELEMENT_NOTHING) {
        return before;
    }
    const Element *nothing = kind == ELEMENT_SUM ? element_number(arena, 0)
                                                 : element_of_kind(arena, ELEMENT_NOTHING, NULL);
    const Element *start = element_of_kind(arena, ELEMENT_CARRIED, looped->start);
    for (size_t i = 0; i < cases.count; i++) {
        cases.items[i].value =
            replace_carried(arena, cases.items[i].value, looped->start, nothing, start);
    }
    loop.value = merge_cases(builder, kind, cases, nothing);
    if (kind == ELEMENT_UNKNOWN || carrying.is_read_elsewhere ||
        (reads_carried(loop.value, looped->start) &&
         (kind == ELEMENT_SUM || !no_two_turns_write(builder, &inside, loop)))) {
        return builder_give_up(builder);
    }
    loop.value = replace_carried(arena, loop.value, looped->start, before, before);
    return element_branch(arena, kind, loop, before);
}

const Element *build_storage(Builder *builder, Where where, const Step *owner, const Step *version,
                             Coordinates at) {
    if (!version) {
        return build_computed(builder, where, owner, at);
    }
    if (--builder->work_left < 0 || builder->depth >= MAX_BUILDER_DEPTH) {
        return builder_give_up(builder);
    }
    builder->depth++;
    MoveKind kind = version->moves.items[0]->kind;
    const Element *element = NULL;
    if (kind == MOVE_CARRIED) {
        element = build_carried(builder, &where, version, &at);
    } else if (kind == MOVE_LOOPED) {
        element = build_looped(builder, where, version, at);
    } else {
        element = build_write(builder, where, version, at);
    }
    builder->depth--;
    return element;
}
