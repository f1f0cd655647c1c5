/* The interval that an expression stays in, from those of its parts. */
#include "analyzer/sym/node.h"

static const Interval UNBOUNDED = {-WIDE_LIMIT, WIDE_LIMIT};

static Interval interval_add(Interval a, Interval b) {
    /* Where limits of both signs meet, the one that widens the interval must win. */
    return (Interval){a.low == -WIDE_LIMIT || b.low == -WIDE_LIMIT
                          ? -WIDE_LIMIT
                          : wide_max(-WIDE_LIMIT, wide_min(a.low + b.low, WIDE_LIMIT)),
                      a.high == WIDE_LIMIT || b.high == WIDE_LIMIT
                          ? WIDE_LIMIT
                          : wide_max(-WIDE_LIMIT, wide_min(a.high + b.high, WIDE_LIMIT))};
}

static Interval span_of(Wide a, Wide b, Wide c, Wide d) {
    return (Interval){wide_min(wide_min(a, b), wide_min(c, d)),
                      wide_max(wide_max(a, b), wide_max(c, d))};
}

static Interval interval_mul(Interval a, Interval b) {
    return span_of(wide_mul(a.low, b.low), wide_mul(a.low, b.high), wide_mul(a.high, b.low),
                   wide_mul(a.high, b.high));
}

static Interval quotient_bounds(Interval a, Interval b) {
    if (!wide_is_exact(a.low) || !wide_is_exact(a.high)) {
        return a.low >= 0 && b.low >= 0 ? (Interval){0, WIDE_LIMIT} : UNBOUNDED;
    }
    if (b.low > 0 || b.high < 0) {
        return span_of(wide_floor_div(a.low, b.low), wide_floor_div(a.low, b.high),
                       wide_floor_div(a.high, b.low), wide_floor_div(a.high, b.high));
    }
    Wide most = wide_max(wide_abs(a.low), wide_abs(a.high));
    return (Interval){a.low >= 0 && b.low >= 0 ? 0 : -most, most};
}

static Interval termwise_bounds(Sym e) {
    Interval sum = {0, 0};
    for (size_t i = 0; i < e->term_count; i++) {
        Interval product = {e->terms[i].coefficient, e->terms[i].coefficient};
        for (size_t j = 0; j < e->terms[i].factor_count; j++) {
            product = interval_mul(product, e->terms[i].factors[j]->bounds);
        }
        sum = interval_add(sum, product);
    }
    return sum;
}

static Interval sum_bounds(Sym e) {
    Interval bounds = termwise_bounds(e);
    RemainderForm form;
    if (e->depth > 1 && sym_find_remainder(e, &form) &&
        form.quotient->operands[1]->bounds.low > 0) {
        Interval remainder = {0, wide_add(form.quotient->operands[1]->bounds.high, -1)};
        Interval scaled = interval_mul(remainder, (Interval){form.scale, form.scale});
        Interval tighter = interval_add(scaled, form.rest->bounds);
        bounds = (Interval){wide_max(bounds.low, tighter.low), wide_min(bounds.high, tighter.high)};
    }
    return bounds;
}

Interval sym_compute_bounds(Sym e) {
    if (e->kind == SYM_SUM) {
        return sum_bounds(e);
    }
    if (e->kind >= SYM_NONNEGATIVE) {
        bool is_constant = e->operand_count == 0;
        return (Interval){is_constant && e->kind == SYM_AND, !is_constant || e->kind == SYM_AND};
    }
    Interval a = e->operands[e->kind == SYM_SELECT]->bounds;
    Interval b = e->operands[e->operand_count - 1]->bounds;
    switch (e->kind) {
    case SYM_INDEX:
        return (Interval){0, wide_max(0, wide_add(a.high, -1))};
    case SYM_QUOTIENT:
        return quotient_bounds(a, b);
    case SYM_MIN:
        return (Interval){wide_min(a.low, b.low), wide_min(a.high, b.high)};
    case SYM_MAX:
        return (Interval){wide_max(a.low, b.low), wide_max(a.high, b.high)};
    case SYM_ISQRT:
        return (Interval){wide_isqrt(a.low), wide_is_exact(a.high) ? wide_isqrt(a.high) : a.high};
    default:
        return span_of(a.low, a.high, b.low, b.high);
    }
}
