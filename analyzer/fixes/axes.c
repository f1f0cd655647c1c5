/*
 * Fixes that put axes in the order that was meant. For a scrambling reshape that order is a guess.
 * Each usual order is proposed if the reshape would then only merge neighbours, and the trial keeps
 * the first that no longer scrambles. For [n, c, gh, gw, k, k] reshaped to [n, gh * gw, c * k * k],
 * putting the grid first gives `permute(0, 2, 3, 1, 4, 5)`.
 */
#include "analyzer/axes/order.h"
#include "analyzer/axes/scramble.h"
#include "analyzer/fixes/proposal.h"

typedef struct {
    int rank;
    int axis[MAX_RANK];
} Order;

/* The axes by rising key, those with the same key as they are. */
static Order order_by(const int *keys, int rank) {
    Order order = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        int place = axis;
        for (; place > 0 && keys[order.axis[place - 1]] > keys[axis]; place--) {
            order.axis[place] = order.axis[place - 1];
        }
        order.axis[place] = axis;
    }
    return order;
}

/* The method call that reorders the axes so, or NULL if they stay. */
static const char *reordering(Arena *arena, Order order, bool numpy) {
    Text all = {.arena = arena}, moved = {.arena = arena};
    int count = 0;
    for (int i = 0; i < order.rank; i++) {
        text_add_format(&all, "%s%d", i == 0 ? "" : ", ", order.axis[i]);
        if (order.axis[i] != i) {
            text_add_format(&moved, "%s%d", count++ == 0 ? "" : ", ", i);
        }
    }
    if (count == 0) {
        return NULL;
    }
    const char *names[2][2] = {{"permute", "transpose"}, {"transpose", "swapaxes"}};
    return str_format(arena, ".%s(%s)", names[numpy][count == 2],
                      text_string(count == 2 ? &moved : &all));
}

static void swap_text(Repair *repair, Proposal *proposal, const CallSite *first_call,
                      const PyNode *first, const CallSite *second_call, const PyNode *second) {
    Arena *arena = repair->arena;
    change_text(repair, proposal, first_call, range_of(first),
                call_site_text(arena, second_call, range_of(second)));
    change_text(repair, proposal, second_call, range_of(second),
                call_site_text(arena, first_call, range_of(first)));
}

static bool is_unfold(const Step *step) {
    return str_equal(step->op, "unfold") && step->moves.count == 1;
}

static void propose_swapping_unfolds(Repair *repair) {
    static const char *const KEYWORDS[] = {"dimension", "size", "step"};
    const Step *steps[] = {repair->previous, repair->step};
    const CallSite *calls[] = {
        is_unfold(steps[0]) && is_unfold(steps[1]) ? call_of_step(repair, steps[0]) : NULL,
        repair->call};
    if (!calls[0] || calls[0]->code.source != calls[1]->code.source) {
        return;
    }
    Proposal *proposal = propose(repair, true, "cut the axes in the order that the input has them");
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++) {
        const PyNode *nodes[] = {call_site_argument(calls[0], i, KEYWORDS[i]),
                                 call_site_argument(calls[1], i, KEYWORDS[i])};
        if (!nodes[0] || !nodes[1]) {
            withdraw_proposal(repair);
            return;
        }
        if (i > 0) {
            swap_text(repair, proposal, calls[0], nodes[0], calls[1], nodes[1]);
        }
        for (int k = 0; i == 0 && k < 2; k++) {
            change_text(repair, proposal, calls[k], range_of(nodes[k]),
                        str_format(repair->arena, "%d", steps[1 - k]->moves.items[0]->axis));
        }
    }
}

static bool is_one_inside(Factors axis) {
    return axis.count == 1 && axis.items[0].role == ROLE_INSIDE;
}

/* The insides in the input's order, in the places that they have; the other axes stay. */
static Order insides_sorted(Axes axes) {
    int places[MAX_RANK], origins[MAX_RANK], count = 0;
    Order order = {.rank = axes.rank};
    for (int i = 0; i < axes.rank; i++) {
        order.axis[i] = i;
        if (is_one_inside(axes.axis[i])) {
            places[count] = i;
            origins[count++] = axes.axis[i].items[0].line->origin;
        }
    }
    Order sorted = order_by(origins, count);
    for (int i = 0; i < count; i++) {
        order.axis[places[i]] = places[sorted.axis[i]];
    }
    return order;
}

void propose_window_order(Repair *repair) {
    propose_swapping_unfolds(repair);
    Order order = insides_sorted(meanings_at_witness(repair)->steps.items[repair->step->id]);
    const char *method = reordering(repair->arena, order, repair->step->numpy);
    PyNodes dimensions = one_per_axis(repair->call->arguments, order.rank);
    if (!method) {
        return;
    }
    Proposal *proposal =
        propose(repair, true, "put the insides of the windows in the input's order");
    if (!str_equal(repair->op, "permute") || dimensions.count == 0) {
        add_step(repair, proposal, CHANGE_AFTER, repair->call, "", method);
        return;
    }
    for (int i = 0; i < order.rank; i++) {
        if (order.axis[i] != i) {
            change_text(repair, proposal, repair->call, range_of(dimensions.items[i]),
                        call_site_text(repair->arena, repair->call,
                                       range_of(dimensions.items[order.axis[i]])));
        }
    }
}

static bool is_uncut(Axes axes, int axis) {
    return axis >= 0 && axis < axes.rank && !factors_have_role(axes.axis[axis], ROLE_GRID) &&
           !factors_have_role(axes.axis[axis], ROLE_INSIDE);
}

void propose_other_dimension(Repair *repair) {
    const Window *window = nested_window_at(meanings_at_witness(repair), repair->step);
    const char *keyword = str_equal(repair->op, "window") ? "dim" : "dimension";
    const PyNode *argument = call_site_argument(repair->call, 0, keyword);
    if (!window || !argument || (!is_unfold(repair->step) && !str_equal(repair->op, "window"))) {
        return;
    }
    Axes axes = window->before;
    int rank = axes.rank, outer = window->whole.window->axis;
    while (rank > 0 && is_one_inside(axes.axis[rank - 1])) {
        rank--;
    }
    /* First what a negative dimension meant before the insides were added, then the neighbours. */
    int guesses[] = {window->axis - axes.rank + rank, outer + 1, outer - 1};
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        if (is_uncut(axes, guesses[i]) && (i == 0 || guesses[i] != guesses[0])) {
            Proposal *proposal =
                propose(repair, true, "cut axis %s, which is dimension %d",
                        factors_text(repair->arena, axes.axis[guesses[i]]), guesses[i]);
            change_text(repair, proposal, repair->call, range_of(argument),
                        str_format(repair->arena, "%d", guesses[i]));
        }
    }
}

/* Whether the new shape only merges neighbouring axes, once they are in this order. */
static bool only_merges(const Shape *from, Order order, const Shape *to) {
    int next = 0;
    for (int i = 0; i < to->rank; i++) {
        Wide size = 1;
        while (size < sym_value(to->sizes[i]) && next < order.rank) {
            size = wide_mul(size, sym_value(from->sizes[order.axis[next++]]));
        }
        if (size != sym_value(to->sizes[i])) {
            return false;
        }
    }
    return true;
}

/* Whether each axis, once they are in this order, is split on its own or merged whole. */
static bool splits_or_merges(const Shape *from, Order order, const Shape *to) {
    int taken = 0, made = 0;
    while (taken < order.rank && made < to->rank) {
        Wide have = sym_value(from->sizes[order.axis[taken++]]),
             want = sym_value(to->sizes[made++]);
        bool merges = have < want;
        while (merges && have < want && taken < order.rank) {
            have = wide_mul(have, sym_value(from->sizes[order.axis[taken++]]));
        }
        while (!merges && want < have && made < to->rank) {
            want = wide_mul(want, sym_value(to->sizes[made++]));
        }
        if (have != want) {
            return false;
        }
    }
    return true;
}

typedef enum {
    AXIS_BATCH,
    AXIS_PLAIN,
    AXIS_GRID,
    AXIS_INSIDE,
    AXIS_KIND_COUNT
} AxisKind;

static AxisKind kind_of_axis(Axes axes, int axis, bool has_batch) {
    if (factors_have_role(axes.axis[axis], ROLE_GRID)) {
        return AXIS_GRID;
    }
    if (factors_have_role(axes.axis[axis], ROLE_INSIDE)) {
        return AXIS_INSIDE;
    }
    return axis == 0 && has_batch ? AXIS_BATCH : AXIS_PLAIN;
}

/* The usual ways to lay out windows, as the rank of each AxisKind. */
static const int WINDOW_LAYOUTS[][AXIS_KIND_COUNT] = {
    {0, 2, 1, 2}, /* the grid first, and the rest as it is */
    {0, 2, 1, 3}, /* tokens of [c, k, k] */
    {0, 3, 1, 2}, /* tokens of [k, k, c] */
    {0, 1, 2, 3}, /* a grid of windows for each channel */
    {0, 1, 3, 2}, /* the columns of F.unfold */
};

/* Each inside after its grid, in the input's order: the windows put back. */
static Order image_order(Axes axes) {
    int keys[MAX_RANK];
    for (int i = 0; i < axes.rank; i++) {
        Factors axis = axes.axis[i];
        keys[i] = axis.count == 0 ? -1 : 2 * axis.items[0].line->origin + is_one_inside(axis);
    }
    return order_by(keys, axes.rank);
}

/* Each old axis where the new shape has its size: a permute that was written as a reshape. */
static Order order_of_sizes(const Shape *from, const Shape *to) {
    int keys[MAX_RANK];
    bool taken[MAX_RANK] = {false};
    for (int i = 0; i < from->rank; i++) {
        int k = 0;
        while (k < to->rank && (taken[k] || to->sizes[k] != from->sizes[i])) {
            k++;
        }
        if (k < to->rank) {
            keys[i] = k;
            taken[k] = true;
        } else {
            keys[i] = i > 0 ? keys[i - 1] : 0;
        }
    }
    return order_by(keys, from->rank);
}

static void propose_reordering(Repair *repair, Order order) {
    const char *method = reordering(repair->arena, order, repair->previous->numpy);
    if (!method) {
        return;
    }
    const char *summary = str_format(repair->arena, "reorder the axes with %s first", method + 1);
    for (size_t i = 0; i < repair->proposals.count; i++) {
        if (str_equal(repair->proposals.items[i]->summary, summary)) {
            return;
        }
    }
    Proposal *proposal = propose(repair, true, "%s", summary);
    add_step(repair, proposal, CHANGE_BEFORE, repair->call, "", method);
    if (str_starts_with(repair->op, "view")) {
        change_view_to_reshape(repair, proposal);
    }
}

static void propose_permute(Repair *repair, Order order) {
    if (only_merges(&repair->previous->tensor.shape, order, &repair->step->tensor.shape)) {
        propose_reordering(repair, order);
    }
}

/* The usual `transpose(1, 2)` between tokens and channels, columns or heads. */
static void propose_transposing_tokens(Repair *repair) {
    const Shape *from = &repair->previous->tensor.shape;
    Order order = {.rank = from->rank, .axis = {0, 2, 1, 3}};
    if ((from->rank == 3 || from->rank == 4) &&
        splits_or_merges(from, order, &repair->step->tensor.shape)) {
        propose_reordering(repair, order);
    }
}

static void propose_swapping_sizes(Repair *repair, Scramble scramble) {
    const Regrouping *group = scramble.group;
    const Shape *shape = &repair->step->tensor.shape;
    int first = (int)(group->to.axis - group->result.axis), wrong[MAX_RANK], count = 0;
    const PyNode *parts =
        str_equal(repair->op, "unflatten") ? call_site_argument(repair->call, 1, "sizes") : NULL;
    PyNodes sizes = parts ? one_per_axis((PyNodes){&parts, 1, 1}, group->to.rank)
                          : one_per_axis(repair->call->arguments, shape->rank);
    const Factor *factor = group->factors.items;
    for (int axis = first; axis < first + group->to.rank; axis++) {
        if (!sym_is_int(shape->sizes[axis], 1) && factor++->size != shape->sizes[axis]) {
            wrong[count++] = parts ? axis - first : axis;
        }
    }
    if (count == 2 && sizes.count > 0) {
        swap_text(repair, propose(repair, true, "give the sizes in the order that the axes have"),
                  repair->call, sizes.items[wrong[0]], repair->call, sizes.items[wrong[1]]);
    }
}

void propose_unscrambling(Repair *repair) {
    const Meanings *meanings = meanings_at_witness(repair);
    Scramble scramble = scramble_at(meanings, repair->step);
    Axes axes = meanings->steps.items[repair->previous->id];
    const Shape *from = &repair->previous->tensor.shape, *to = &repair->step->tensor.shape;
    if (scramble.condition && scramble.kind == SCRAMBLE_SWAPPED && scramble.group->from.rank == 1) {
        propose_swapping_sizes(repair, scramble);
    }
    if (sym_is_true(shapes_equal(repair->analysis->program->pool, to,
                                 &repair->finding->fixed->steps.items[0]->tensor.shape))) {
        propose_permute(repair, image_order(axes));
    }
    for (size_t i = 0; i < 2 * COUNT_OF(WINDOW_LAYOUTS); i++) {
        int keys[MAX_RANK];
        for (int axis = 0; axis < axes.rank; axis++) {
            AxisKind kind = kind_of_axis(axes, axis, i < COUNT_OF(WINDOW_LAYOUTS));
            keys[axis] = WINDOW_LAYOUTS[i % COUNT_OF(WINDOW_LAYOUTS)][kind];
        }
        propose_permute(repair, order_by(keys, axes.rank));
    }
    propose_permute(repair, order_of_sizes(from, to));
    propose_transposing_tokens(repair);
}
