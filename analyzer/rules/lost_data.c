/* dropped-edge and gap: data that a window step leaves in no window. */
#include "analyzer/coverage/loss.h"
#include "analyzer/rules/advice.h"
#include "analyzer/rules/evidence.h"
#include "analyzer/sym/print.h"

static Sym any_loss(RuleRun *run, const Step *step, LossKind kind) {
    Losses losses = losses_of(run->arena, run->path, step, kind);
    Sym loses = run_never(run);
    bool is_known = true;
    for (size_t i = 0; i < losses.count; i++) {
        Sym condition = losses.items[i].condition;
        is_known = is_known && condition;
        loses = condition ? sym_or(loses, condition) : loses;
    }
    return is_known || sym_is_true(loses) ? loses : NULL;
}

static Sym drops_edge(RuleRun *run, const Step *step) {
    return any_loss(run, step, LOSS_AT_EDGE);
}

static bool is_layer(const Step *step) {
    return step_makes_move(step, MOVE_BIT(MOVE_LAYER));
}

/* Every model that halves an odd size loses one element, and its authors know. */
static Sym drops_much(RuleRun *run, const Step *step) {
    Sym much = sym_bool(path_pool(run->path), !is_layer(step));
    Losses losses =
        is_layer(step) ? losses_of(run->arena, run->path, step, LOSS_AT_EDGE) : (Losses){0};
    for (size_t i = 0; i < losses.count; i++) {
        DataAxis data = losses.items[i].data;
        Sym kept_end = sym_max(data.low, windows_end(&losses.items[i].windows));
        much = sym_or(much, sym_gt_int(sym_sub(data.high, kept_end), 1));
    }
    return much;
}

/* A layer may skip what another branch reads, as the shortcut of a ResNet does. */
static bool may_leave_gap(const Spec *spec, const Step *step) {
    (void)spec;
    return !is_layer(step) || step->previous->readers.count < 2;
}

static Sym leaves_gap(RuleRun *run, const Step *step) {
    if (!may_leave_gap(run->spec, step)) {
        return run_never(run);
    }
    return any_loss(run, step, LOSS_IN_GAP);
}

static const char *axis_name(RuleRun *run, const Step *step, const AxisLoss *loss) {
    return loss->axis < 0 ? "0" : meaning_axis_text(run_meanings(run), step->previous, loss->axis);
}

typedef Remark DescribeAxis(RuleRun *run, const Step *step, const AxisLoss *loss);

/* One message for all axes that lose data, with the first one's label and help. */
static Remark describe_axes(RuleRun *run, const Step *step, LossKind kind, DescribeAxis *describe) {
    Losses losses = losses_of(run->arena, run->path, step, kind);
    Remark remark = {0};
    for (size_t i = 0; i < losses.count; i++) {
        Remark one = describe(run, step, &losses.items[i]);
        if (i == 0) {
            remark = one;
        } else if (losses.items[i].condition) {
            remark.message = str_format(run->arena, "%s; %s", remark.message, one.message);
        }
    }
    return remark;
}

static const char *cover_label(RuleRun *run, const AxisLoss *loss) {
    const Windows *windows = &loss->windows;
    Sym last = sym_add_int(sym_sub(windows_end(windows), loss->data.low), -1);
    if (sym_value(last) < 0) {
        return "the windows end before the data begins";
    }
    return str_format(run->arena, "%s %s 0..%s", sym_text(windows->count),
                      sym_is_int(windows->count, 1) ? "window covers" : "windows cover",
                      sym_text(last));
}

/* Enough at the end of each axis with a tail that one more window fits. */
static const char *padding_to_fit(RuleRun *run, const Step *step) {
    Losses losses = losses_of(run->arena, run->path, step, LOSS_AT_EDGE);
    PadAmounts amounts = {0};
    for (size_t i = 0; i < losses.count; i++) {
        const Windows *windows = &losses.items[i].windows;
        if (losses.items[i].axis >= 0) {
            amounts.after[losses.items[i].axis] =
                sym_text(sym_sub(sym_add(windows_end(windows), windows->step), windows->length));
        }
    }
    return pad_amounts_text(run->arena, &amounts, step->previous);
}

static const char *edge_help(RuleRun *run, const Step *step, const AxisLoss *loss) {
    const Windows *windows = &loss->windows;
    const char *pad = str_format(
        run->arena, "%spad first with %s", run->program->sizes.count ? "at these sizes, " : "",
        advice_call(run, step, pad_function(step->previous), padding_to_fit(run, step)));
    /* `window` is a step of specs, which the user's own Python cannot call. */
    if (step->site.span.source != run->spec->source || !str_lists("unfold window", step->op)) {
        return pad;
    }
    const char *dilation = sym_is_int(windows->dilation, 1)
                               ? ""
                               : str_format(run->arena, ", %s", sym_text(windows->dilation));
    return str_format(run->arena, "%s, or use window(%d, %s, %s%s, edge='shift')", pad, loss->axis,
                      sym_text(windows->size), sym_text(windows->step), dilation);
}

static Remark describe_edge(RuleRun *run, const Step *step, const AxisLoss *loss) {
    DataAxis data = loss->data;
    Sym lost = sym_sub(data.high, sym_max(data.low, windows_end(&loss->windows)));
    const char *message =
        str_format(run->arena, "the last %s of %s elements of axis %s %s in no window",
                   sym_text(lost), sym_text(sym_sub(data.high, data.low)),
                   axis_name(run, step, loss), sym_is_int(lost, 1) ? "is" : "are");
    return (Remark){message, cover_label(run, loss), edge_help(run, step, loss)};
}

static Remark describe_holes(RuleRun *run, const Windows *windows, const char *axis) {
    return (Remark){
        str_format(run->arena, "dilation %s with step %s leaves elements of axis %s in no window",
                   sym_text(windows->dilation), sym_text(windows->step), axis),
        str_format(run->arena, "a window holds %s of the %s elements that it spans",
                   sym_text(windows->size), sym_text(windows->span)),
        str_format(run->arena, "with a step of 1, any %s windows in a row fill one another's holes",
                   sym_text(windows->dilation)),
    };
}

static Remark describe_gap(RuleRun *run, const Step *step, const AxisLoss *loss) {
    const Windows *windows = &loss->windows;
    const char *axis = axis_name(run, step, loss);
    if (sym_is_false(windows_are_solid(windows))) {
        return describe_holes(run, windows, axis);
    }
    Sym apart = windows->starts == STARTS_SPREAD
                    ? sym_ceil_div(windows->last_start, sym_add_int(windows->count, -1))
                    : sym_min(windows->step, windows->last_start);
    Sym skipped = sym_sub(apart, windows->size);
    return (Remark){
        str_format(run->arena, "%s of every %s elements of axis %s %s in no window",
                   sym_text(skipped), sym_text(apart), axis, sym_is_int(skipped, 1) ? "is" : "are"),
        str_format(run->arena, "windows of %s start %s apart", sym_text(windows->size),
                   sym_text(apart)),
        str_format(run->arena, "use a step of at most %s, or a window of at least %s",
                   sym_text(windows->size), sym_text(windows->step)),
    };
}

static Remark describe_dropped_edges(RuleRun *run, const Step *step) {
    return describe_axes(run, step, LOSS_AT_EDGE, describe_edge);
}

static Remark describe_gaps(RuleRun *run, const Step *step) {
    return describe_axes(run, step, LOSS_IN_GAP, describe_gap);
}

const Rule DROPPED_EDGE_RULE = {
    .name = "dropped-edge",
    .severity = SEVERITY_WARNING,
    .traits = TRAIT_WINDOW,
    .holds = drops_edge,
    .is_severe = drops_much,
    .describe = describe_dropped_edges,
    .summary = "Data lies past the end of the last window.",
    .details =
        "`unfold` makes as many whole windows as fit and leaves the rest of the axis out, "
        "without a word. A tiled model then never sees the bottom and right of an image, "
        "or the end of a recording. Padding of any mode is not data, so a tail that is only "
        "padding is not reported, whichever step added it. Convolutions and poolings with a stride "
        "do the same. For them it is a note where no axis can lose more than one element.",
    .example = "input:\n"
               "  shape: [1, 3, 4096, 4096]\n"
               "  axes: [n, c, h, w]\n"
               "steps:\n"
               "  - unfold(2, 512, 384)\n",
    .remedy =
        "Pad the axis until the last window fits, with `F.pad` or `np.pad`. A spec's own steps may "
        "also use `window` with `edge='pad'`, or with `edge='shift'` for one more window flush "
        "with the end. If the tail is not wanted, slice it off first or waive the rule.",
};

const Rule GAP_RULE = {
    .name = "gap",
    .severity = SEVERITY_WARNING,
    .traits = TRAIT_WINDOW,
    .holds = leaves_gap,
    .may_hold = may_leave_gap,
    .describe = describe_gaps,
    .summary = "Data before the end of the last window is in no window.",
    .details = "A step longer than the window skips the elements between one window and the next. "
               "Most often `size` and `step` have been swapped. Dilated windows skip elements too, "
               "unless other windows fall into their holes. Padding of any mode is not data. With "
               "`stitch`, what windows hold only in the `margin` that is thrown away is a gap too.",
    .example = "input:\n"
               "  shape: [1, 16160]\n"
               "  axes: [n, t]\n"
               "steps:\n"
               "  - unfold(1, 160, 400)\n",
    .remedy = "Check the order of the arguments: it is `unfold(dimension, size, step)`. Use a step "
              "no longer than the window, or waive the rule if you mean to subsample.",
};
