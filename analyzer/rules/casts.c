#include "analyzer/rules/families.h"

#include <math.h>

#include "analyzer/numbers/constants.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/numbers/ranges.h"
#include "analyzer/rules/rule.h"

static bool casts_to_integers(const Step *step) {
    DType to = step->tensor.dtype;
    const Move *first = step->moves.count > 0 ? step->moves.items[0] : NULL;
    return first && first->kind == MOVE_VALUE && first->value.operation == VALUE_CAST &&
           first->value.to == to && !dtype_is_inexact(to) && to != DTYPE_BOOL;
}

/* An end of the range that the dtype lacks, or 0. The largest int32 passes, rounded to a float. */
static double overflowing_end(Arena *arena, const Step *cast, ValueRange *range) {
    DType from = cast->previous->tensor.dtype;
    Interval own = dtype_range(cast->tensor.dtype);
    double highest = (double)own.high;
    if (dtype_is_inexact(from) && dtype_size(cast->tensor.dtype) >= 4) {
        highest = constant_round(highest, from);
    }
    *range = value_range_of(arena, cast->previous);
    if (isfinite(range->high) && trunc(range->high) > highest) {
        return range->high;
    }
    return isfinite(range->low) && trunc(range->low) < (double)own.low ? range->low : 0;
}

static Sym cast_overflows(RuleRun *run, const Step *step) {
    SymPool *pool = path_pool(run->path);
    ValueRange range;
    if (!casts_to_integers(step) || overflowing_end(run->arena, step, &range) == 0) {
        return sym_bool(pool, false);
    }
    return sym_not(shape_is_empty(pool, &step->tensor.shape));
}

static bool may_overflow(const Spec *spec, const Step *step) {
    (void)spec;
    return casts_to_integers(step);
}

/* The bound must be one that the dtype before the cast holds exactly; NULL if it needs none. */
static const char *bound_text(Arena *arena, Wide bound, DType from) {
    if (!dtype_is_inexact(from)) {
        Interval own = dtype_range(from);
        return bound > own.low && bound < own.high ? str_from_wide(arena, bound) : NULL;
    }
    if (!dtype_holds_number(from, (double)bound)) {
        return NULL;
    }
    Wide held = bound;
    for (Wide step = 1; held > 0 && (Wide)constant_round((double)held, from) > bound; step *= 2) {
        held = bound + 1 - 2 * step;
    }
    return str_from_wide(arena, held);
}

const char *saturating_call(Arena *arena, const Step *cast) {
    Interval own = dtype_range(cast->tensor.dtype);
    const char *low = bound_text(arena, own.low, cast->previous->tensor.dtype);
    const char *high = bound_text(arena, own.high, cast->previous->tensor.dtype);
    if (cast->previous->numpy) {
        return str_format(arena, "clip(%s, %s)", low ? low : "None", high ? high : "None");
    }
    if (low && high) {
        return str_format(arena, "clamp(%s, %s)", low, high);
    }
    return str_format(arena, "clamp(%s=%s)", low ? "min" : "max", low ? low : high);
}

static const char *number_text(Arena *arena, double number) {
    if (fabs(number) >= 0x1p53) {
        return str_format(arena, "%.2g", number);
    }
    return str_format(arena, number == trunc(number) ? "%.0f" : "%.6g", number + 0.0);
}

static Remark describe_overflow(RuleRun *run, const Step *step) {
    Arena *arena = run->arena;
    DType to = step->tensor.dtype;
    Interval own = dtype_range(to);
    ValueRange range;
    double end = overflowing_end(arena, step, &range);
    const char *outcome = "is undefined";
    if (!dtype_is_inexact(step->previous->tensor.dtype)) {
        outcome = fabs(end) < 0x1p53
                      ? str_format(arena, "becomes %s", number_text(arena, constant_round(end, to)))
                      : "wraps around";
    }
    return (Remark){
        str_format(arena, "values can reach %s here, and %s holds only %s to %s",
                   number_text(arena, end), dtype_name(to), str_from_wide(arena, own.low),
                   str_from_wide(arena, own.high)),
        str_format(arena, "%s %s", number_text(arena, end), outcome),
        str_format(arena, "call `%s` first, or scale the values to fit",
                   saturating_call(arena, step)),
    };
}

const Rule CAST_OVERFLOW_RULE = {
    .name = "cast-overflow",
    .severity = SEVERITY_WARNING,
    .best_effort = true,
    .moves = MOVE_BIT(MOVE_VALUE),
    .holds = cast_overflows,
    .may_hold = may_overflow,
    .describe = describe_overflow,
    .summary = "A cast to an integer dtype can overflow, for values that the input's dtype allows.",
    .details =
        "A cast does not saturate. An integer wraps around, so 200 as an int8 is -56, and a "
        "float that is out of range gives whatever the processor does. The range is followed "
        "from an integer input, or from a `clamp`, through arithmetic with numbers and "
        "constants. The rule is quiet where it is not known, as for an input of floats.",
    .example = "input: {shape: [3, 8, 8], dtype: uint8}\n"
               "steps:\n"
               "  - x / 255\n"
               "  - (x / 0.0075).round()\n"
               "  - to(torch.int8)\n",
    .remedy = "`clamp` before the cast. If many values are out of range, the scale or the zero "
              "point is wrong.",
};
