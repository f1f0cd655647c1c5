/*
 * Nearest resizing reads floor(i * scale), which in exact arithmetic is a division. In floats, a
 * product that should be whole may fall just short: from 2 elements to 82, 41 * (2 / 82) gives
 * 0.99999994. With a fixed scale, each position is tried, and the formula is the division plus the
 * few runs of such exceptions. With a scale that depends on the sizes, there is no formula.
 */
#include "analyzer/index/picks.h"

#include <string.h>

#include "analyzer/graph/resize.h"

enum {
    MOST_POSITIONS_TRIED = 1 << 20,
    MOST_EXCEPTIONS = 32,
    EXACT_IN_FLOATS = 1 << 23
};

/* `count` positions, `step` apart, that read `shift` past the division. */
typedef struct {
    int64_t first, step, count, shift;
} Deviation;

typedef struct {
    Wide slope, offset, divisor; /* the division is (slope * i + offset) // divisor */
    Deviation exceptions[MOST_EXCEPTIONS];
    int exception_count;
} PickRule;

static bool add_exception(PickRule *rule, int64_t position, int64_t shift) {
    Deviation *last = rule->exception_count ? &rule->exceptions[rule->exception_count - 1] : NULL;
    if (last && last->shift == shift &&
        (last->count == 1 || position == last->first + last->count * last->step)) {
        last->step = (position - last->first) / last->count;
        last->count++;
        return true;
    }
    if (rule->exception_count == MOST_EXCEPTIONS) {
        return false;
    }
    rule->exceptions[rule->exception_count++] = (Deviation){position, 1, 1, shift};
    return true;
}

static bool find_rule(const Move *move, PickRule *rule) {
    const Resizing *resize = &move->resize;
    if (move->kind != MOVE_RESIZE || resize_is_linear(resize) || !resize_has_fixed_scale(resize)) {
        return false;
    }
    Wide common = wide_gcd(sym_value(resize->numerator), sym_value(resize->denominator));
    Wide top = sym_value(resize->numerator) / common;
    Wide bottom = sym_value(resize->denominator) / common;
    Wide count = sym_bounds(move->to.sizes[move->axis]).high;
    /* (i + 1/2) * top / bottom has the floor of (i * top + top // 2) / bottom. */
    *rule = (PickRule){top, resize->mode == RESIZE_NEAREST_EXACT ? top / 2 : 0, bottom,
                       .exception_count = 0};
    if ((bottom & (bottom - 1)) == 0 && wide_mul(count, top) < EXACT_IN_FLOATS) {
        return true;
    }
    if (count > MOST_POSITIONS_TRIED) {
        return false;
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t divided = (int64_t)((i * top + rule->offset) / bottom);
        int64_t shift = resize_source(resize, i) - divided;
        if (shift != 0 && !add_exception(rule, i, shift)) {
            return false;
        }
    }
    return true;
}

bool pick_divides(const Move *move, PickDivision *division) {
    PickRule rule;
    if (!find_rule(move, &rule) || rule.exception_count > 0 || rule.slope > EXACT_IN_FLOATS) {
        return false;
    }
    *division = (PickDivision){rule.slope, rule.offset, rule.divisor};
    return true;
}

/* Halves the list, so that the formula is only as deep as its logarithm. */
static Sym listed(const int64_t *positions, Wide first, Wide end, Sym position) {
    if (end - first == 1) {
        return sym_int(sym_pool(position), positions[first]);
    }
    Wide middle = (first + end) / 2;
    return sym_select(sym_lt_int(position, middle), listed(positions, first, middle, position),
                      listed(positions, middle, end, position));
}

Sym pick_formula(const Move *move, Sym position) {
    SymPool *pool = sym_pool(position);
    PickRule rule;
    if (move->kind == MOVE_PICK) {
        return listed(move->positions, 0, sym_value(move->to.sizes[move->axis]), position);
    }
    Sym last = sym_add_int(move->from.sizes[move->axis], -1);
    if (sym_is_constant(position) && resize_has_fixed_scale(&move->resize)) {
        int64_t source = resize_source(&move->resize, (int64_t)sym_value(position));
        return sym_min(sym_int(pool, source), last);
    }
    if (!find_rule(move, &rule)) {
        return NULL;
    }
    Sym source = sym_floor_div(sym_add_int(sym_mul_int(position, rule.slope), rule.offset),
                               sym_int(pool, rule.divisor));
    for (int i = 0; i < rule.exception_count; i++) {
        Deviation run = rule.exceptions[i];
        Sym along = sym_add_int(position, -run.first);
        Sym is_in_run =
            sym_and(sym_and(sym_ge_int(along, 0), sym_lt_int(along, (Wide)run.count * run.step)),
                    sym_eq_int(sym_mod(along, sym_int(pool, run.step)), 0));
        source = sym_add(source, sym_select(is_in_run, sym_int(pool, run.shift), sym_int(pool, 0)));
    }
    return sym_min(source, last);
}

bool picks_are_alike(const Move *a, const Move *b) {
    Sym count = a->to.sizes[a->axis];
    if (a->kind != b->kind || count != b->to.sizes[b->axis]) {
        return false;
    }
    if (a->kind == MOVE_PICK) {
        return memcmp(a->positions, b->positions, (size_t)sym_value(count) * sizeof(int64_t)) == 0;
    }
    return a->resize.mode == b->resize.mode && a->resize.rounding == b->resize.rounding &&
           a->resize.numerator == b->resize.numerator &&
           a->resize.denominator == b->resize.denominator;
}
