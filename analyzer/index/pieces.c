#include "analyzer/index/pieces.h"

#include <math.h>

#include "analyzer/index/aliasing.h"
#include "analyzer/index/patterns.h"
#include "analyzer/index/turns.h"

#define VARYING "the turns of its loop differ in more than where they cut"
#define WRITES_IN_A_LOOP "it is written in a loop; collect the pieces in a list and join them"
#define HALVED_PIECES "its pieces are viewed as complex or as real"

/* A branch is taken where its position is in [0, length). */
typedef struct {
    Form position;
    Sym length;
} FormBound;

typedef VEC(FormBound) FormBounds;

static bool refuse(Forking *forking, const Step *step, const char *reason) {
    forking->why = (NotAGather){step, reason};
    return false;
}

bool link_has_pieces(const Link *link) {
    MoveKind kind = link->move->kind;
    return kind == MOVE_JOIN || kind == MOVE_ASSIGN || kind == MOVE_MAKE || kind == MOVE_CASES ||
           kind == MOVE_INSTANCE || kind == MOVE_CARRIED || kind == MOVE_LOOPED ||
           link->step->is_refresh ||
           (link->step->turn && (kind == MOVE_STRIDED || move_varies(link->move)));
}

/* What `torch.empty` holds is anyone's choice, so it is 0. */
bool filling_of(const Move *move, Scalar *fill) {
    bool is_made = move->kind == MOVE_MAKE;
    if (is_made && move->making.kind == MADE_UNSET) {
        *fill = (Scalar){0};
        return true;
    }
    Quantity quantity = is_made ? move->making.first : move->quantity;
    *fill = (Scalar){.is_float = true, .real = quantity.scale};
    if (quantity.scale != 0 && fabs(quantity.scale) < 0x1p53 &&
        quantity.scale == floor(quantity.scale)) {
        *fill = (Scalar){.real = quantity.scale, .integer = (int64_t)quantity.scale};
    }
    /* A larger integer may have lost its last bits on the way. */
    bool is_exact =
        fabs(quantity.scale) < 0x1p53 || fabs(quantity.scale) > 0x1p64 || isnan(quantity.scale);
    return is_exact && !quantity.numerator &&
           (is_made ? move->making.kind == MADE_FILLED
                    : move->kind == MOVE_ASSIGN && !move->operand && !move->mask);
}

/* Whether all of the tensor is one number. */
static bool is_filled(Arena *arena, const Step *step, Scalar *fill) {
    const MoveKinds only_move = MOVE_BIT(MOVE_PERMUTE) | MOVE_BIT(MOVE_RESHAPE) |
                                MOVE_BIT(MOVE_SLICE) | MOVE_BIT(MOVE_WINDOW) | MOVE_BIT(MOVE_ROLL);
    Route route = route_to(arena, step);
    size_t end = route.count;
    while (end > 0 && MOVE_BIT(route.links[end - 1].move->kind) & only_move) {
        end--;
    }
    return end > 0 && filling_of(route.links[end - 1].move, fill);
}

/* Keeps the bound unless it always holds. Gives the position, as it is where the bound holds. */
static Form bounded(Nest *nest, FormBounds *bounds, Form position, Sym length) {
    if (form_is_within(nest, position, length)) {
        return position;
    }
    VEC_PUSH(nest->arena, *bounds, (FormBound){position, length});
    Form value = form_remap(nest, REMAP_FILL, position, length, false);
    return sym_is_int(length, 1) ? form_int(nest, 0) : value;
}

static bool never_hold(Nest *nest, const FormBounds *bounds) {
    for (size_t i = 0; i < bounds->count; i++) {
        FormRange range = form_range(nest, form_tidy(nest, bounds->items[i].position));
        Sym length = bounds->items[i].length;
        if (nest_proves(nest, sym_or(sym_or(sym_lt_int(range.high, 0), sym_ge(range.low, length)),
                                     sym_le_int(length, 0)))) {
            return true;
        }
    }
    return false;
}

static void add_guards(Walk *walk, const FormBounds *bounds, Guard guard) {
    for (size_t i = 0; i < bounds->count; i++) {
        const FormBound *bound = &bounds->items[i];
        Form value = form_remap(walk->nest, REMAP_FILL, bound->position, bound->length, false);
        guard.remap = value.terms[0].variable;
        guard.changes_after = walk->changes.count;
        VEC_PUSH(walk->nest->arena, walk->guards, guard);
    }
}

/* As when an empty tensor is padded, a guard that never holds stands for the number. */
static bool end_in_fill(Walk *walk, Scalar fill, DType dtype) {
    Nest *nest = walk->nest;
    FormBound never = {form_int(nest, -1), sym_int(nest->pool, 0)};
    add_guards(walk, &(FormBounds){&never, 1, 1}, (Guard){.fill = fill, .dtype = dtype});
    walk_stop_reading(walk);
    return true;
}

/* Goes on in a step's tensor, whose elements become the dtype. */
static bool follow_step(Forking *forking, WalkTree *tree, const Step *step, DType dtype) {
    walk_meet_change(&tree->walk,
                     (ValueChange){.from = step->tensor.dtype, .to = dtype, .numpy = step->numpy});
    Route route = route_to(tree->walk.nest->arena, step);
    return route_has_halves(route) ? refuse(forking, step, HALVED_PIECES)
                                   : tree_walk_back(forking, tree, route);
}

/* Gives NULL if there are too many. The branch lasts only until the next is added. */
static WalkTree *add_branch(Forking *forking, WalkTree *tree, const Link *link,
                            const FormBounds *bounds) {
    if (tree->terms.count > 0 && ++forking->more_pieces == MAX_PIECES) {
        refuse(forking, link->step,
               str_format(tree->walk.nest->arena,
                          "it is made of more than %d pieces that form no even grid", MAX_PIECES));
        return NULL;
    }
    tree->chooses = true;
    tree->dtype = link->dtype;
    WalkTree *branch = tree_add_term(tree);
    add_guards(&branch->walk, bounds, (Guard){.selects = true, .dtype = link->dtype});
    return branch;
}

/* Joins. */

/* Takes a filled piece off one end of the list, as a guard on the others. */
static bool strip_filling(Walk *walk, const Link *link, Pieces *pieces, bool first) {
    Nest *nest = walk->nest;
    const Piece *piece = &pieces->items[first ? 0 : pieces->count - 1];
    Scalar fill;
    if (pieces->count < 2 || piece->step->tensor.dtype != link->dtype ||
        !is_filled(nest->arena, piece->step, &fill)) {
        return false;
    }
    Sym shift = first ? piece->length : sym_int(nest->pool, 0);
    Sym length = sym_sub(pieces_length(pieces), piece->length);
    pieces->items += first;
    pieces->count--;
    Form *at = &walk->at[link->move->axis];
    FormBounds bounds = {0};
    *at = bounded(nest, &bounds, form_shift(*at, sym_neg(shift)), length);
    add_guards(walk, &bounds, (Guard){.fill = fill, .dtype = link->dtype});
    return true;
}

static bool enter_piece(Walk *walk, const Move *move, const Piece *piece, Form position) {
    if (piece->turns) {
        Division parts = form_divide(walk->nest, position, piece->each);
        position = parts.remainder;
        if (!walk_to_turn(walk, piece->turns, parts.quotient)) {
            return false;
        }
    }
    walk->at[move->axis] = position;
    for (int axis = move->axis; move->join.stacks && axis + 1 < move->to.rank; axis++) {
        walk->at[axis] = walk->at[axis + 1];
    }
    return true;
}

static bool fork_at_join(Forking *forking, WalkTree *tree, const Link *link, const Pieces *pieces) {
    Nest *nest = tree->walk.nest;
    Form position = tree->walk.at[link->move->axis];
    for (size_t i = 0; i < pieces->count; i++) {
        const Piece *piece = &pieces->items[i];
        FormBounds bounds = {0};
        Form inside = bounded(nest, &bounds, position, piece->length);
        position = form_shift(position, sym_neg(piece->length));
        bool is_last = bounds.count == 0 || i + 1 == pieces->count;
        if (!is_last && never_hold(nest, &bounds)) {
            continue;
        }
        bool is_alone = is_last && tree->terms.count == 0;
        WalkTree *branch = is_alone ? tree : add_branch(forking, tree, link, &bounds);
        if (!branch) {
            return false;
        }
        if (is_alone) {
            add_guards(&tree->walk, &bounds, (Guard){.dtype = link->dtype});
        }
        if (!enter_piece(&branch->walk, link->move, piece, inside)) {
            return refuse(forking, link->step, VARYING);
        }
        if (!follow_step(forking, branch, piece->step, link->dtype)) {
            return false;
        }
        if (is_last) {
            break;
        }
    }
    return true;
}

static bool follow_join(Forking *forking, WalkTree *tree, const Link *link) {
    Walk *walk = &tree->walk;
    Nest *nest = walk->nest;
    const Move *move = link->move;
    Pieces pieces = {0};
    for (size_t i = 0; i < move->join.count; i++) {
        const JoinPiece *piece = &move->join.pieces[i];
        Sym end = i + 1 < move->join.count ? piece[1].start : move->to.sizes[move->axis];
        Sym length = same_in_all_turns(nest, link->step, sym_sub(end, piece->start));
        Sym each = piece->each ? same_in_all_turns(nest, link->step, piece->each) : NULL;
        if (!length || (piece->turns && !each)) {
            return refuse(forking, link->step, "the pieces from its loop are not all equally long");
        }
        length = path_simplify(nest->path, length);
        if (!nest_proves(nest, sym_eq_int(length, 0))) {
            VEC_PUSH(nest->arena, pieces, (Piece){piece->step, length, piece->turns, each});
        }
    }
    if (pieces.count == 0) {
        return end_in_fill(walk, (Scalar){0}, link->dtype);
    }
    const Walk joined = *walk;
    Pieces rest = pieces;
    while (strip_filling(walk, link, &rest, true) || strip_filling(walk, link, &rest, false)) {
    }
    if (rest.count == 1) {
        return fork_at_join(forking, tree, link, &rest);
    }
    const Step *whole = walk_through_pattern(walk, move, &rest);
    if (whole) {
        return follow_step(forking, tree, whole, link->dtype);
    }
    *walk = joined;
    return fork_at_join(forking, tree, link, &pieces);
}

/* Loops. */

static bool follow_cases(Forking *forking, WalkTree *tree, const Link *link) {
    Nest *nest = tree->walk.nest;
    const CaseSteps *cases = &link->move->cases;
    for (size_t i = 0; i < cases->count; i++) {
        Form holds;
        if (!walk_form_of(&tree->walk, cases->items[i].guard, &holds)) {
            return refuse(forking, link->step, VARYING);
        }
        FormBound bound = {form_shift(holds, sym_int(nest->pool, -1)), sym_int(nest->pool, 1)};
        bool is_last = i + 1 == cases->count || form_is_within(nest, bound.position, bound.length);
        WalkTree *branch = add_branch(forking, tree, link, &(FormBounds){&bound, !is_last, 1});
        if (!branch || !follow_step(forking, branch, cases->items[i].step, link->dtype)) {
            return false;
        }
        if (is_last) {
            break;
        }
    }
    return true;
}

static bool follow_in_turn(Forking *forking, WalkTree *tree, const Link *link, Route before) {
    const Move *steady = NULL;
    if (link->move->kind == MOVE_STRIDED ||
        !(link->move->kind == MOVE_INSTANCE ? walk_to_instance(&tree->walk, &link->move->instance)
                                            : walk_back_in_turn(&tree->walk, link, &steady))) {
        return refuse(forking, link->step, VARYING);
    }
    Link *links = ARENA_ARRAY(tree->walk.nest->arena, Link, before.count + 1);
    for (size_t i = 0; i < before.count; i++) {
        links[i] = before.links[i];
    }
    links[before.count] = (Link){steady, link->step, link->dtype};
    return tree_walk_back(forking, tree,
                          (Route){links, before.count + (steady != NULL), before.input});
}

/* Writes. */

static bool follow_assignment(Forking *forking, WalkTree *tree, const Link *link) {
    Walk *walk = &tree->walk;
    Nest *nest = walk->nest;
    const Move *move = link->move;
    Scalar fill;
    if (filling_of(move, &fill)) {
        return end_in_fill(walk, fill, link->dtype);
    }
    if (move->kind == MOVE_MAKE || !move->operand || move->mask) {
        return refuse(forking, link->step,
                      move->mask ? "it writes through a mask"
                                 : "a piece is neither from the input nor one fixed number");
    }
    if (link->step->turn) {
        return refuse(forking, link->step, WRITES_IN_A_LOOP);
    }
    if (!nest_proves(
            nest, sym_not(tensor_aliases_itself(nest->arena, nest->path, &link->step->tensor)))) {
        return refuse(forking, link->step, WRITES_TWICE);
    }
    const Shape *shape = &move->operand->tensor.shape;
    const Walk target = *walk;
    for (int axis = 0; axis < shape->rank; axis++) {
        int own = move->to.rank - shape->rank + axis;
        Sym size = shape->sizes[axis];
        if (own < 0 || sym_is_int(size, 1)) {
            walk->at[axis] = form_int(nest, 0);
        } else if (nest_proves(nest, sym_eq(size, move->to.sizes[own]))) {
            walk->at[axis] = target.at[own];
        } else {
            /* The size is the target's at some sizes, and 1 at others. */
            walk->at[axis] = form_remap(nest, REMAP_CLAMP, target.at[own], size, false);
        }
    }
    return follow_step(forking, tree, move->operand, link->dtype);
}

typedef VEC(Link) Links;

/* The moves that place a view in its owner, last first. False if as_strided is among them. */
static bool list_view_moves(Arena *arena, const Step *view, Links *links) {
    for (const Step *step = view; step != view->owner; step = step->previous) {
        for (size_t i = step->moves.count;
             !step->is_refresh && !(step->traits & TRAIT_WRITES) && i-- > 0;) {
            if (step->moves.items[i]->kind == MOVE_STRIDED || step->is_implicit) {
                return false;
            }
            VEC_PUSH(arena, *links, (Link){step->moves.items[i], step, step->tensor.dtype});
        }
    }
    return true;
}

static bool enter_slice(Walk *walk, const Move *move, FormBounds *bounds) {
    Nest *nest = walk->nest;
    Sym count = path_simplify(nest->path, move->to.sizes[move->axis]);
    Sym step = path_simplify(nest->path, move->slice.step);
    Form *at = &walk->at[move->axis];
    *at = form_shift(*at, sym_neg(path_simplify(nest->path, move->slice.start)));
    if (nest_proves(nest, sym_le_int(count, 1))) {
        step = sym_int(nest->pool, 1);
    } else if (nest_proves(nest, sym_lt_int(step, 0))) {
        *at = form_scale(nest, *at, sym_int(nest->pool, -1));
        step = sym_neg(step);
    } else if (!nest_proves(nest, sym_gt_int(step, 0))) {
        return false;
    }
    Division parts = form_divide(nest, *at, step);
    bounded(nest, bounds, parts.remainder, sym_int(nest->pool, 1));
    *at = bounded(nest, bounds, parts.quotient, count);
    return true;
}

/* The other way from walk_back: from an index into a move's source to one into its result. */
static bool enter_view(Walk *walk, const Link *link, FormBounds *bounds) {
    const Move *move = link->move;
    if (move->kind == MOVE_SLICE) {
        return enter_slice(walk, move, bounds);
    }
    Move inverse = move_reversed(move);
    return (move->kind == MOVE_PERMUTE || move->kind == MOVE_RESHAPE) &&
           walk_back(walk, (Route){&(Link){&inverse, link->step, link->dtype}, 1, NULL});
}

/* If the bounds are one that cuts an end off an axis, turns it into that for the rest. */
static bool turn_inside_out(Nest *nest, FormBounds *bounds) {
    if (bounds->count != 1) {
        return false;
    }
    FormBound bound = bounds->items[0];
    FormRange range = form_range(nest, form_tidy(nest, bound.position));
    Sym none = sym_int(nest->pool, 0);
    if (nest_proves(nest, sym_ge_int(range.low, 0))) {
        Sym rest = sym_add_int(sym_sub(range.high, bound.length), 1);
        bound = (FormBound){form_shift(bound.position, sym_neg(bound.length)), rest};
    } else if (nest_proves(nest, sym_lt(range.high, bound.length))) {
        bound = (FormBound){form_shift(bound.position, sym_neg(range.low)), sym_neg(range.low)};
    } else {
        return false;
    }
    *bounds = (FormBounds){0};
    bounded(nest, bounds, bound.position, path_max(nest->path, bound.length, none));
    return true;
}

/* The walk is at an index into the owner, as it is after a write, or before any if that is NULL. */
static bool follow_storage(Forking *forking, WalkTree *tree, const Link *link, const Step *write) {
    Walk *walk = &tree->walk;
    Nest *nest = walk->nest;
    const Step *owner = link->step->owner;
    if (!write) {
        return follow_step(forking, tree, owner, link->dtype);
    }
    if (write->turn || write->is_implicit) {
        return refuse(forking, write, WRITES_IN_A_LOOP);
    }
    Links links = {0};
    FormBounds bounds = {0};
    Walk inside = *walk;
    bool is_followed = write->previous && list_view_moves(nest->arena, write, &links);
    for (size_t i = links.count; is_followed && i-- > 0;) {
        is_followed = enter_view(&inside, &links.items[i], &bounds);
    }
    if (!is_followed) {
        return refuse(forking, write, "it writes through a view that is more than slices");
    }
    const Step *earlier = write->previous->written;
    Scalar fill;
    if (inside.reads_nothing || never_hold(nest, &bounds)) {
        return follow_storage(forking, tree, link, earlier);
    }
    /* Once there is a choice, a fill is faster as one more piece, which is tested for once a run.
     */
    bool may_fill = forking->more_pieces == 0;
    if (may_fill && is_filled(nest->arena, write, &fill) && turn_inside_out(nest, &bounds)) {
        add_guards(walk, &bounds, (Guard){.fill = fill, .dtype = link->dtype});
        return follow_storage(forking, tree, link, earlier);
    }
    bool is_alone =
        bounds.count == 0 || (may_fill && !earlier && is_filled(nest->arena, owner, &fill));
    if (is_alone && bounds.count > 0) {
        add_guards(walk, &bounds, (Guard){.fill = fill, .dtype = link->dtype});
    }
    WalkTree *branch = is_alone ? tree : add_branch(forking, tree, link, &bounds);
    for (int axis = 0; branch && axis < MAX_RANK; axis++) {
        branch->walk.at[axis] = inside.at[axis];
    }
    if (!branch || !follow_step(forking, branch, write, link->dtype)) {
        return false;
    }
    branch = is_alone ? NULL : add_branch(forking, tree, link, &(FormBounds){0});
    return is_alone || (branch && follow_storage(forking, branch, link, earlier));
}

static bool follow_refresh(Forking *forking, WalkTree *tree, const Link *link) {
    Nest *nest = tree->walk.nest;
    const Step *owner = link->step->owner;
    const Step *write = link->step->written;
    if (link->step->turn) {
        return refuse(forking, write, WRITES_IN_A_LOOP);
    }
    if (!nest_proves(nest,
                     sym_not(tensor_aliases_itself(nest->arena, nest->path, &owner->tensor)))) {
        return refuse(forking, write, WRITES_TWICE);
    }
    Links links = {0};
    if (!list_view_moves(nest->arena, link->step, &links) || link->dtype != owner->tensor.dtype) {
        return refuse(forking, write, "it changes what as_strided or a complex view reads");
    }
    for (size_t i = 0; i < links.count; i++) {
        if (!walk_back(&tree->walk, (Route){&links.items[i], 1, NULL})) {
            forking->why = tree->walk.failure;
            return false;
        }
    }
    return tree->walk.reads_nothing || follow_storage(forking, tree, link, write);
}

bool follow_pieces(Forking *forking, WalkTree *tree, const Link *link, Route before) {
    if (tree->walk.options.counts_halves) {
        return refuse(forking, link->step, HALVED_PIECES);
    }
    if (sym_is_true(shape_is_empty(tree->walk.nest->pool, &link->move->to))) {
        walk_stop_reading(&tree->walk);
        return true;
    }
    if (link->step->is_refresh) {
        return follow_refresh(forking, tree, link);
    }
    switch (link->move->kind) {
    case MOVE_JOIN:
        return follow_join(forking, tree, link);
    case MOVE_CASES:
        return follow_cases(forking, tree, link);
    case MOVE_MAKE:
    case MOVE_ASSIGN:
        return follow_assignment(forking, tree, link);
    case MOVE_CARRIED:
    case MOVE_LOOPED:
        return refuse(forking, link->step, WRITES_IN_A_LOOP);
    default:
        return follow_in_turn(forking, tree, link, before);
    }
}

const bool *steps_in_result(Arena *arena, const Graph *graph, const Step *result) {
    bool *is_used = ARENA_ARRAY(arena, bool, graph->steps.count);
    is_used[result->id] = true;
    for (int id = result->id; id > 0; id--) {
        const Step *step = graph->steps.items[id];
        if (!is_used[id]) {
            continue;
        }
        is_used[step->owner->id] = true;
        is_used[step->previous ? step->previous->id : 0] = true;
        for (const Step *write = step->is_refresh ? step->written : NULL; write;
             write = write->previous ? write->previous->written : NULL) {
            is_used[write->id] = true;
        }
        for (size_t i = 0; i < step->moves.count; i++) {
            const Move *move = step->moves.items[i];
            for (size_t k = 0; move->kind == MOVE_JOIN && k < move->join.count; k++) {
                is_used[move->join.pieces[k].step->id] = true;
            }
            for (size_t k = 0; move->kind == MOVE_CASES && k < move->cases.count; k++) {
                is_used[move->cases.items[k].step->id] = true;
            }
            is_used[move->kind == MOVE_ASSIGN && move->operand ? move->operand->id : 0] = true;
        }
    }
    return is_used;
}
