/*
 * Runs the code from before and after a fix side by side, on each path through the sizes.
 *
 * A plain copy changes no value, only where the values are stored. So the plain copies are left out
 * of both runs, the steps that remain must pair up, and nothing may have noticed the storage:
 *
 *     before                      after
 *     y = x.t()                   y = x.t()          a pair
 *     y = y.contiguous()                             left out
 *     n = y.stride(0)             n = y.stride(0)    4 and 1, so the fix is not safe
 *     x = y.flip(0)               x = y.flip(0)      a pair, and `flip` is blind to strides
 *
 * Storage is noticed by code that asks for strides or contiguity, by a write or `as_strided`, by a
 * sum, which rounds in the order of the strides, and by the caller that gets the result.
 */
#include "analyzer/fixes/safety.h"

#include <string.h>

/* These give the same elements whatever the strides are. */
static const MoveKinds BLIND_MOVES =
    MOVE_BIT(MOVE_PERMUTE) | MOVE_BIT(MOVE_RESHAPE) | MOVE_BIT(MOVE_SLICE) | MOVE_BIT(MOVE_WINDOW) |
    MOVE_BIT(MOVE_PAD) | MOVE_BIT(MOVE_ROLL) | MOVE_BIT(MOVE_VALUE);

/* One run without its plain copies. */
typedef struct {
    Steps steps;
    size_t copies; /* all steps that allocate */
    bool
        shares_after_copy; /* a step depends on what is shared, after a copy that a fix may touch */
} BareRun;

static bool only_passes_on(const Step *step) {
    return step->previous && step->moves.count == 0 && step->operands.count == 0 &&
           step->tensor.dtype == step->previous->tensor.dtype &&
           !(step->traits & (TRAIT_WRITES | TRAIT_SAVES));
}

static bool depends_on_sharing(const Step *step) {
    return step->traits & TRAIT_WRITES || step_makes_move(step, MOVE_BIT(MOVE_STRIDED));
}

static BareRun outline_of(Arena *arena, const Trace *trace) {
    BareRun outline = {0};
    bool has_copied = false;
    for (size_t i = 0; i < trace->graph->steps.count; i++) {
        const Step *step = trace->graph->steps.items[i];
        bool copies = step->effect == EFFECT_COPY;
        outline.shares_after_copy |= has_copied && depends_on_sharing(step);
        outline.copies += copies;
        has_copied |= copies && (only_passes_on(step) || step->traits & TRAIT_MAY_HIDE_COPY);
        if (!only_passes_on(step) && !step->is_refresh) {
            VEC_PUSH(arena, outline.steps, step);
        }
    }
    return outline;
}

static bool same_shape(Path *path, const Shape *a, const Shape *b) {
    return path_proves(path, shapes_equal(path_pool(path), a, b));
}

/* The stride of an axis of size 1 moves no element, but code that asks for it is told it. */
static bool same_strides(Path *path, const Step *a, const Step *b, bool are_read) {
    const Tensor *first = &a->tensor, *second = &b->tensor;
    bool same = same_shape(path, &first->shape, &second->shape) &&
                (!are_read || path_proves(path, sym_eq(first->offset, second->offset)));
    for (int axis = 0; same && axis < first->shape.rank; axis++) {
        Sym equal = sym_eq(first->strides[axis], second->strides[axis]);
        Sym is_idle = sym_le_int(first->shape.sizes[axis], 1);
        same = path_proves(path, are_read ? equal : sym_or(equal, is_idle));
    }
    return same;
}

/* The arguments are the same, so a move can differ only if its step goes by the strides. */
static bool same_moves(Path *path, Moves a, Moves b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++) {
        const Move *first = a.items[i], *second = b.items[i];
        same = first->kind == second->kind && same_shape(path, &first->to, &second->to) &&
               (first->kind != MOVE_PERMUTE ||
                memcmp(first->order, second->order, (size_t)first->to.rank * sizeof(int)) == 0);
    }
    return same;
}

static bool read_same_strides(Path *path, const Step *a, const Step *b) {
    bool same = a->operands.count == b->operands.count && !a->previous == !b->previous &&
                (!a->previous || same_strides(path, a->previous, b->previous, false));
    for (size_t i = 0; same && i < a->operands.count; i++) {
        same = same_strides(path, a->operands.items[i], b->operands.items[i], false);
    }
    return same;
}

static bool give_same_elements(Path *path, const Step *a, const Step *b) {
    return a->tensor.dtype == b->tensor.dtype && a->numpy == b->numpy &&
           same_shape(path, &a->tensor.shape, &b->tensor.shape) &&
           same_moves(path, a->moves, b->moves) &&
           (!step_makes_move(a, ~BLIND_MOVES) || read_same_strides(path, a, b));
}

static bool are_told_the_same(Path *path, Steps a, Steps b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++) {
        same = same_strides(path, a.items[i], b.items[i], true) &&
               (a.items[i]->owner->effect == EFFECT_INPUT) ==
                   (b.items[i]->owner->effect == EFFECT_INPUT);
    }
    return same;
}

/* The caller may `view` the result, or write to it. An added copy may only make it contiguous. */
static bool serves_as_result(Path *path, const Step *before, const Step *after, bool adds_copy) {
    return before->tensor.dtype == after->tensor.dtype && before->numpy == after->numpy &&
           (after->owner->effect != EFFECT_INPUT || before->owner->effect == EFFECT_INPUT) &&
           (same_strides(path, before, after, false) ||
            (adds_copy && path_proves(path, tensor_is_contiguous(&after->tensor))));
}

static bool behave_alike(Arena *arena, Path *path, const Trace *before, const Trace *after) {
    BareRun old = outline_of(arena, before), new = outline_of(arena, after);
    /* There is no value to keep, but a write that was meant for a view must not go to a copy. */
    if (before->raised) {
        return !after->raised && !new.shares_after_copy;
    }
    if (after->raised || old.steps.count != new.steps.count ||
        !are_told_the_same(path, before->graph->layout_reads, after->graph->layout_reads)) {
        return false;
    }
    bool stored_alike = old.copies == new.copies;
    for (size_t i = 0; i < old.steps.count; i++) {
        const Step *a = old.steps.items[i], *b = new.steps.items[i];
        if (!give_same_elements(path, a, b)) {
            return false;
        }
        stored_alike = stored_alike && a->effect == b->effect && same_strides(path, a, b, true);
    }
    return (stored_alike || !(old.shares_after_copy || new.shares_after_copy)) &&
           serves_as_result(path, trace_result(before), trace_result(after),
                            new.copies > old.copies);
}

bool fix_keeps_behaviour(const Analysis *original, const Analysis *fixed) {
    /* The old code, over the new analysis's sizes. */
    Program old = *fixed->program;
    old.spec = original->spec;
    old.modules = original->program->modules;
    SymPool *pool = old.pool;
    size_t overflows = sym_pool_overflows(pool);
    Prover *prover = prover_with_limit(fixed->prover, fixed->options.work_limit);
    Explorer *explorer = explorer_new(prover, sym_bool(pool, true));
    for (Path *path; (path = explorer_next(explorer));) {
        Error error = {0};
        const Trace *before = trace_run(&old, &old.spec->steps, path, NULL, &error);
        const Trace *after =
            before ? trace_run(fixed->program, &fixed->spec->steps, path, NULL, &error) : NULL;
        if (!after || !behave_alike(fixed->arena, path, before, after)) {
            return false;
        }
    }
    return sym_is_false(explorer_unexplored(explorer)) && sym_pool_overflows(pool) == overflows;
}
