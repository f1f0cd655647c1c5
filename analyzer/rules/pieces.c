/* uncovered, zero-divisor and empty-slice: code that cuts a tensor into pieces and puts them back.
 */
#include <string.h>

#include "analyzer/axes/meaning.h"
#include "analyzer/elements/sample.h"
#include "analyzer/rules/evidence.h"

static const Step *input_of(const RuleRun *run) {
    return run->trace->graph->steps.items[0];
}

static const Move *move_of_kind(const Step *step, MoveKind kind) {
    for (size_t i = 0; i < step->moves.count; i++) {
        if (step->moves.items[i]->kind == kind) {
            return step->moves.items[i];
        }
    }
    return NULL;
}

/* The last slice on the way to the step that is taken since `since`, or NULL. */
static const Step *slice_behind(const Step *step, const Step *since) {
    for (; step && step != since; step = step->previous) {
        if (step_makes_move(step, MOVE_BIT(MOVE_SLICE))) {
            return step;
        }
    }
    return NULL;
}

static bool thins_windows(const Step *step) {
    bool skips = false;
    for (size_t i = 0; i < step->moves.count; i++) {
        const Move *move = step->moves.items[i];
        skips |= move->kind == MOVE_SLICE && sym_bounds(move->slice.step).high > 1;
    }
    const Step *source = step->previous;
    while (skips && source && source->effect == EFFECT_VIEW && !(source->traits & TRAIT_WINDOW)) {
        source = source->previous;
    }
    return skips && source && (source->traits & TRAIT_WINDOW);
}

static bool are_side_by_side(const Step *a, const Step *b) {
    const Step *first = slice_behind(a, NULL);
    const Step *second = slice_behind(b, NULL);
    return first && second && first != second && a->has_data && b->has_data;
}

/* The slice that a loop has taken on the way to a piece, which lies beside those of other turns. */
static const Step *slice_in_loop(const Step *piece) {
    const Step *slice = piece->has_data ? slice_behind(piece, NULL) : NULL;
    return slice && slice->loop_start > 0 ? slice : NULL;
}

/* The slice that cuts one of the pieces which the step joins or writes side by side; or NULL. */
static const Step *joined_slice(Steps behind, size_t at) {
    const Step *step = behind.items[at];
    const Move *join = move_of_kind(step, MOVE_JOIN);
    for (size_t i = 1; join && !join->join.stacks && i < join->join.count; i++) {
        if (are_side_by_side(join->join.pieces[i - 1].step, join->join.pieces[i].step)) {
            return slice_behind(join->join.pieces[i - 1].step, NULL);
        }
    }
    bool joins_turns =
        join && !join->join.stacks && (join->join.count == 1 || join->join.pieces[0].turns);
    if (joins_turns && slice_in_loop(join->join.pieces[0].step)) {
        return slice_in_loop(join->join.pieces[0].step);
    }
    bool writes_part = (step->traits & TRAIT_WRITES) && step->operands.count > 0 &&
                       slice_behind(step, step->owner);
    if (writes_part && step->owner->id < step->loop_start &&
        slice_in_loop(step->operands.items[0])) {
        return slice_in_loop(step->operands.items[0]);
    }
    for (size_t i = 0; writes_part && i < at; i++) {
        const Step *other = behind.items[i];
        if ((other->traits & TRAIT_WRITES) && other->owner == step->owner &&
            other->operands.count > 0 &&
            are_side_by_side(other->operands.items[0], step->operands.items[0])) {
            return slice_behind(other->operands.items[0], NULL);
        }
    }
    return NULL;
}

/* Whether any step takes a part of the input, and not only of the features that layers made. */
static bool cuts_before_layers(Arena *arena, Steps behind) {
    const bool *is_raw = steps_before_layers(arena, behind);
    for (size_t i = 0; i < behind.count; i++) {
        const Step *step = behind.items[i];
        if (is_raw[step->id] &&
            step_makes_move(step, MOVE_BIT(MOVE_SLICE) | MOVE_BIT(MOVE_STRIDED))) {
            return true;
        }
    }
    return false;
}

/* The first step that cuts a piece on the way to the result; NULL if the code cuts none. */
static const Step *first_cut(RuleRun *run, const Step *result) {
    const Graph *graph = run->trace->graph;
    Steps behind = steps_behind(run->arena, result);
    if (graph->has_layers && result->has_data && !cuts_before_layers(run->arena, behind)) {
        return NULL;
    }
    for (size_t i = 0; i < behind.count; i++) {
        const Step *step = behind.items[i];
        /* A lone tile may be the whole. */
        bool may_slice = step_makes_move(step, MOVE_BIT(MOVE_SLICE)) ||
                         (step->effect == EFFECT_VIEW && step->moves.count == 0);
        bool is_tile = step->loop_start > 0 && step->owner->id < step->loop_start && may_slice;
        if (step->has_data &&
            (is_tile || step_makes_move(step, MOVE_BIT(MOVE_STRIDED)) || thins_windows(step)) &&
            step->owner->has_data) {
            return step;
        }
        const Step *slice = joined_slice(behind, i);
        if (slice) {
            return slice;
        }
    }
    /* A loop may have no turns. */
    return graph->has_counted_loop && !result->has_data ? result : NULL;
}

static Example examine_cover(RuleRun *run, const Step *result) {
    return example_unreached(run->arena, run->path, result, input_of(run));
}

/* Where a window step loses data, `dropped-edge` or `gap` says so. */
static Sym windows_lose_nothing(RuleRun *run, const Step *result) {
    Sym loses = run_never(run);
    Steps behind = steps_behind(run->arena, result);
    for (size_t i = 0; i < behind.count; i++) {
        const Step *step = behind.items[i];
        for (int kind = 0;
             kind < 2 && step->has_data && !step->turn && (step->traits & TRAIT_WINDOW); kind++) {
            Sym condition = (kind ? &GAP_RULE : &DROPPED_EDGE_RULE)->holds(run, step);
            loses = condition && !sym_has_index(condition) ? sym_or(loses, condition) : loses;
        }
    }
    return sym_not(loses);
}

static Sym leaves_uncovered(RuleRun *run, const Step *result) {
    Sym matters = first_cut(run, result) ? windows_lose_nothing(run, result) : run_never(run);
    if (sym_is_false(matters)) {
        return matters;
    }
    if (run->is_fixed) {
        return evidence_condition(run, evidence_of(run, RULE_UNCOVERED, examine_cover));
    }
    Claim claim = claim_unreached(run->arena, run->path, result, input_of(run));
    return claim_condition(
        run, (Claim){.sure = sym_and(matters, claim.sure), .doubt = sym_and(matters, claim.doubt)});
}

static bool may_cut(const Spec *spec, const Step *result) {
    Steps behind = steps_behind(sym_arena(result->bytes), result);
    (void)spec;
    for (size_t i = 0; i < behind.count; i++) {
        const Step *step = behind.items[i];
        if (step->loop_start > 0 || step->operands.count > 0 || thins_windows(step) ||
            step_makes_move(step, MOVE_BIT(MOVE_STRIDED))) {
            return true;
        }
    }
    return !result->has_data;
}

/* "rows 960 to 999", "column 7" or "positions 3 to 4 of axis t" */
static const char *range_text(RuleRun *run, int axis, int64_t first, int64_t last) {
    const char *name = meaning_input_name(run->arena, run->spec, axis);
    const char *noun = NULL;
    if (str_lists("h H y height", name)) {
        noun = "row";
    } else if (str_lists("w W x width", name)) {
        noun = "column";
    }
    const char *numbers =
        first == last ? str_format(run->arena, " %lld", (long long)first)
                      : str_format(run->arena, "s %lld to %lld", (long long)first, (long long)last);
    return noun ? str_format(run->arena, "%s%s", noun, numbers)
                : str_format(run->arena, "position%s of axis %s", numbers, name);
}

static Remark describe_uncovered(RuleRun *run, const Step *result) {
    const Example *hole = &evidence_of(run, RULE_UNCOVERED, examine_cover)->example;
    const Shape *shape = &input_of(run)->tensor.shape;
    Text region = {.arena = run->arena};
    int ranges = 0;
    bool is_one = true;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (hole->first[axis] > 0 || hole->last[axis] + 1 < sym_value(shape->sizes[axis])) {
            text_add(&region, ranges++ ? ", " : "");
            text_add(&region, range_text(run, axis, hole->first[axis], hole->last[axis]));
            is_one = hole->first[axis] == hole->last[axis];
        }
    }
    const char *piece = first_cut(run, result)->loop_start > 0 ? "tile" : "piece";
    const char *first = coordinates_text(run->arena, hole->first, shape->rank);
    const char *message = "no element of the input reaches the result";
    if (ranges == 1) {
        message = str_format(run->arena, "%s %s in no %s", text_string(&region),
                             is_one ? "is" : "are", piece);
    } else if (ranges > 1) {
        message = str_format(run->arena, "input%s is in no %s; the hole runs on through %s", first,
                             piece, text_string(&region));
    } else if (result->has_data) {
        message = str_format(run->arena, "input%s is in no %s", first, piece);
    }
    return (Remark){
        message,
        str_format(run->arena, "input%s reaches no element of the result", first),
        "let the last piece end at the edge, as with a last start of `max(size - tile, 0)`, or pad "
        "first",
    };
}

const Rule UNCOVERED_RULE = {
    .name = "uncovered",
    .severity = SEVERITY_WARNING,
    .last_only = true,
    .holds = leaves_uncovered,
    .may_hold = may_cut,
    .describe = describe_uncovered,
    .points_at = first_cut,
    .summary = "The code cuts the input into pieces, and some of it is in none.",
    .details =
        "Pieces come from a loop, from slices that are joined or written side by side, from "
        "`as_strided`, or from windows thinned by a slice. An element of the input that "
        "reaches no element of the result is a strip that the model never sees. A plain crop "
        "is not reported, nor are crops written out one by one as the items of a `stack`. All "
        "that goes into a layer counts as reaching the result.",
    .example = "params:\n"
               "  H: {min: 512, max: 4096}\n"
               "input:\n"
               "  shape: [3, H, 512]\n"
               "  axes: [c, h, w]\n"
               "steps: |\n"
               "  half = H // 2\n"
               "  x = torch.cat([x[:, :half], x[:, half:2 * half]])\n",
    .remedy = "Add a last piece that is flush with the end, as in "
              "`sorted(set([*range(0, size - tile, stride), max(size - tile, 0)]))`, let the last "
              "piece be short, or pad to a whole number of pieces. If the rest is not wanted, "
              "waive the rule.",
};

static Example examine_divisors(RuleRun *run, const Step *result) {
    return example_by_zero(run->arena, run->path, result);
}

static Sym divides_by_zero(RuleRun *run, const Step *result) {
    if (!last_division_by_weights(run->arena, result)) {
        return run_never(run);
    }
    return run->is_fixed
               ? evidence_condition(run, evidence_of(run, RULE_ZERO_DIVISOR, examine_divisors))
               : claim_condition(run, claim_by_zero(run->arena, run->path, result));
}

static bool may_divide(const Spec *spec, const Step *result) {
    (void)spec;
    return last_division_by_weights(sym_arena(result->bytes), result) != NULL;
}

static const Step *guilty_division(RuleRun *run, const Step *result) {
    const Evidence *evidence = evidence_of(run, RULE_ZERO_DIVISOR, examine_divisors);
    const Step *division = NULL;
    if (evidence->example.has_element) {
        division = sample_of(run->arena, run->path, trace_result(evidence->run.trace),
                             evidence->example.first)
                       .division;
    }
    return division ? division : last_division_by_weights(run->arena, result);
}

static Remark describe_zero_divisor(RuleRun *run, const Step *result) {
    const Example *example = &evidence_of(run, RULE_ZERO_DIVISOR, examine_divisors)->example;
    const char *element =
        example->has_element
            ? str_format(run->arena, "result%s",
                         coordinates_text(run->arena, example->first, result->tensor.shape.rank))
            : "an element of the result";
    return (Remark){
        str_format(
            run->arena,
            "%s is divided by a weight of 0, so it is NaN or infinite whatever the input holds",
            element),
        "the divisor is 0 there",
        "cover every element with a piece whose weight is above 0 there: a taper such as "
        "`hann_window` is 0 at its end"};
}

const Rule ZERO_DIVISOR_RULE = {
    .name = "zero-divisor",
    .severity = SEVERITY_ERROR,
    .last_only = true,
    .holds = divides_by_zero,
    .may_hold = may_divide,
    .describe = describe_zero_divisor,
    .points_at = guilty_division,
    .summary = "An element of the result is divided by a count or a weight of zero.",
    .details =
        "Overlapping pieces are added up and divided by the sum of their weights. Where no "
        "piece lands, or only the end of a taper does, that is 0 / 0, and the result is NaN "
        "whatever the data. A divisor that is clamped, or has a constant added, is not zero.",
    .example = "input:\n"
               "  shape: [1, 1, 10, 10]\n"
               "steps: |\n"
               "  count = F.fold(F.unfold(torch.ones_like(x), 4, stride=4), 10, 4, stride=4)\n"
               "  x = x / count\n",
    .remedy = "Make the pieces cover the whole canvas, and use a taper that is above 0 throughout, "
              "such as `hann_window(n + 2, periodic=False)[1:-1]`. Clamping the divisor hides the "
              "NaN, and leaves a 0 where the data should be.",
};

/* `cat([x[-n:], x[:-n]])` is a roll, and right for an `n` of 0 too. */
static bool is_rejoined(RuleRun *run, const Step *step, const Move *slice) {
    for (size_t i = 0; i < step->readers.count; i++) {
        const Move *join = move_of_kind(step->readers.items[i], MOVE_JOIN);
        if (!join || join->join.stacks || join->axis != slice->axis ||
            !path_proves(run->path, sym_or(sym_not(slice->slice.ends_at_minus_zero),
                                           sym_eq(join->to.sizes[join->axis],
                                                  slice->from.sizes[slice->axis])))) {
            return false;
        }
    }
    return step->readers.count > 0;
}

static bool is_behind(Arena *arena, const Step *step, const Step *result) {
    Steps behind = steps_behind(arena, result);
    for (size_t i = 0; i < behind.count; i++) {
        if (behind.items[i] == step) {
            return true;
        }
    }
    return false;
}

static Sym slice_is_empty(RuleRun *run, const Step *step) {
    Sym is_empty = run_never(run);
    for (size_t i = 0; i < step->moves.count; i++) {
        const Move *move = step->moves.items[i];
        if (move->kind == MOVE_SLICE && move->slice.ends_at_minus_zero &&
            !is_rejoined(run, step, move)) {
            is_empty = sym_or(is_empty, move->slice.ends_at_minus_zero);
        }
    }
    const Step *result = trace_result(run->trace);
    return sym_is_false(is_empty) || !result ||
                   (step->has_data && is_behind(run->arena, step, result))
               ? is_empty
               : run_never(run);
}

static bool ends_at_negated(const Spec *spec, const Step *step) {
    (void)spec;
    for (size_t i = 0; i < step->moves.count; i++) {
        if (step->moves.items[i]->kind == MOVE_SLICE &&
            step->moves.items[i]->slice.ends_at_minus_zero) {
            return true;
        }
    }
    return false;
}

static Remark describe_empty_slice(RuleRun *run, const Step *step) {
    return (Remark){"this slice ends at `-n` where `n` is 0, so it is empty instead of whole",
                    str_format(run->arena, "%s becomes %s",
                               shape_text(run->arena, &step->previous->tensor.shape),
                               shape_text(run->arena, &step->tensor.shape)),
                    "end it at `-n or None`, or at `size - n`"};
}

const Rule EMPTY_SLICE_RULE = {
    .name = "empty-slice",
    .severity = SEVERITY_WARNING,
    .moves = MOVE_BIT(MOVE_SLICE),
    .any_tensor = true,
    .holds = slice_is_empty,
    .may_hold = ends_at_negated,
    .describe = describe_empty_slice,
    .summary = "A slice that ends at `-n` is empty because `n` is 0.",
    .details =
        "`x[:-pad]` takes the padding off again, unless none was needed: `-0` is 0, so the "
        "slice is then empty. That is reported if it reaches the result, or if the code raises.",
    .example = "params:\n"
               "  T: {min: 1, max: 48000}\n"
               "input:\n"
               "  shape: [1, T]\n"
               "steps: |\n"
               "  extra = -T % 256\n"
               "  x = F.pad(x, (0, extra))[:, :-extra]\n",
    .remedy = "End the slice at the length that you want, as in `x[:size]`, or at `-n or None`.",
};
