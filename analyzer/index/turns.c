/*
 * Every choice in a formula is made of clamps, which maps already have for shifted windows:
 *
 *     min(i * step, last)    is    clamp(i * step, 0, last)
 *     e >= 0                 is    clamp(e + 1, 0, 1)
 *     c ? a : b              is    b + c * (a - b), where a product with 0 or 1 is a clamp too
 */
#include "analyzer/index/turns.h"

static Form difference(Nest *nest, Form a, Form b) {
    return form_add_scaled(nest, a, b, sym_int(nest->pool, -1));
}

/* `high` is not below `low`. */
static Form clamped(Nest *nest, Form form, Sym low, Sym high) {
    Sym length = sym_add_int(sym_sub(high, low), 1);
    if (sym_is_int(length, 1)) {
        return form_constant(low);
    }
    return form_shift(form_remap(nest, REMAP_CLAMP, form_shift(form, sym_neg(low)), length, false),
                      low);
}

static Form at_least(Nest *nest, Form form, Sym low) {
    Sym high = form_range(nest, form_tidy(nest, form)).high;
    return clamped(nest, form, low, path_max(nest->path, high, low));
}

static Form at_most(Nest *nest, Form form, Sym high) {
    Sym low = form_range(nest, form_tidy(nest, form)).low;
    return clamped(nest, form, path_min(nest->path, low, high), high);
}

static Form extreme(Nest *nest, Form a, Form b, bool is_max) {
    if (a.count == 0 && b.count > 0) {
        return extreme(nest, b, a, is_max);
    }
    if (b.count == 0) {
        return (is_max ? at_least : at_most)(nest, a, b.constant);
    }
    Form zero = form_int(nest, 0);
    return form_add(nest, b, extreme(nest, difference(nest, a, b), zero, is_max));
}

static Form is_positive(Nest *nest, Form form) {
    return clamped(nest, form, sym_int(nest->pool, 0), sym_int(nest->pool, 1));
}

/* `flag` is 0 or 1. */
static Form times_flag(Nest *nest, Form form, Form flag) {
    form = form_tidy(nest, form);
    if (form.count == 0 || flag.count == 0) {
        return form.count == 0 ? form_scale(nest, flag, form.constant)
                               : form_scale(nest, form, flag.constant);
    }
    FormRange range = form_range(nest, form);
    Sym span = sym_sub(range.high, range.low);
    Form lowered = form_add_scaled(nest, form_shift(form, sym_neg(range.high)), flag, span);
    Form above_low = clamped(nest, lowered, sym_int(nest->pool, 0), span);
    return form_add_scaled(nest, above_low, flag, range.low);
}

static bool form_of_sum(Walk *walk, Sym e, Form *form) {
    Nest *nest = walk->nest;
    *form = form_int(nest, 0);
    for (size_t i = 0; i < sym_term_count(e); i++) {
        SymTerm term = sym_term(e, i);
        Sym coefficient = sym_int(nest->pool, term.coefficient);
        Form factor = form_int(nest, 1);
        for (size_t k = 0; k < term.factor_count; k++) {
            if (!sym_has_index(term.factors[k])) {
                coefficient = sym_mul(coefficient, term.factors[k]);
            } else if (factor.count > 0) {
                return false;
            } else {
                coefficient = sym_mul(coefficient, factor.constant);
                if (!walk_form_of(walk, term.factors[k], &factor)) {
                    return false;
                }
            }
        }
        *form = form_add_scaled(nest, *form, factor, coefficient);
    }
    return true;
}

static bool form_of_index(const Walk *walk, Sym index, Form *form) {
    const TurnValue *known = walk->turn;
    while (known && known->index != index) {
        known = known->earlier;
    }
    *form = known ? known->value : *form;
    return known;
}

static bool form_of_quotient(Nest *nest, Form dividend, Sym divisor, Form *form) {
    if (sym_has_index(divisor) || !nest_proves(nest, sym_ge_int(divisor, 0))) {
        return false;
    }
    Sym one = sym_int(nest->pool, 1);
    Sym is_real = path_select(nest->path, sym_gt_int(divisor, 0), one, sym_int(nest->pool, 0));
    *form = form_divide(nest, dividend, path_max(nest->path, divisor, one)).quotient;
    *form = form_scale(nest, *form, is_real);
    return true;
}

bool walk_form_of(Walk *walk, Sym e, Form *form) {
    Nest *nest = walk->nest;
    SymKind kind = sym_kind(e);
    Form one = form_int(nest, 1);
    *form = form_int(nest, 0);
    if (!sym_has_index(e)) {
        bool is_condition = kind >= SYM_NONNEGATIVE;
        *form = form_constant(
            is_condition ? path_select(nest->path, e, one.constant, form->constant) : e);
        return true;
    }
    if (kind == SYM_SUM || kind == SYM_INDEX) {
        return kind == SYM_SUM ? form_of_sum(walk, e, form) : form_of_index(walk, e, form);
    }
    size_t count = sym_operand_count(e);
    Form *operands = ARENA_ARRAY(nest->arena, Form, count);
    Form total = *form;
    for (size_t i = 0; i < count; i++) {
        if (!walk_form_of(walk, sym_operand(e, i), &operands[i])) {
            return false;
        }
        total = form_add(nest, total, operands[i]);
    }
    switch (kind) {
    case SYM_QUOTIENT:
        return form_of_quotient(nest, operands[0], sym_operand(e, 1), form);
    case SYM_MIN:
    case SYM_MAX:
        *form = extreme(nest, operands[0], operands[1], kind == SYM_MAX);
        return true;
    case SYM_SELECT:
        *form = form_add(nest, operands[2],
                         times_flag(nest, difference(nest, operands[1], operands[2]), operands[0]));
        return true;
    case SYM_NONNEGATIVE:
        *form = is_positive(nest, form_add(nest, total, one));
        return true;
    case SYM_ZERO:
    case SYM_NONZERO:
        *form = difference(nest, is_positive(nest, form_add(nest, total, one)),
                           is_positive(nest, total));
        *form = kind == SYM_ZERO ? *form : difference(nest, one, *form);
        return true;
    case SYM_AND:
    case SYM_OR:
        *form = is_positive(
            nest, form_shift(total, sym_int(nest->pool, kind == SYM_AND ? 1 - (Wide)count : 0)));
        return true;
    default:
        return false;
    }
}

static void know(Walk *walk, Sym index, Form value) {
    TurnValue known = {index, value, walk->turn};
    walk->turn = arena_copy(walk->nest->arena, &known, sizeof known);
}

bool walk_to_turn(Walk *walk, const Turns *turns, Form number) {
    Nest *nest = walk->nest;
    if (turns->position) {
        Form first;
        if (!walk_form_of(walk, turns->first, &first)) {
            return false;
        }
        know(walk, turns->position, number);
        number = form_add(nest, number, first);
    }
    for (int i = turns->rank - 1; i > 0; i--) {
        if (sym_has_index(turns->counts[i])) {
            return false;
        }
        Division parts = form_divide(nest, number, path_simplify(nest->path, turns->counts[i]));
        know(walk, turns->indices[i], parts.remainder);
        number = parts.quotient;
    }
    know(walk, turns->indices[0], number);
    return true;
}

bool walk_to_instance(Walk *walk, const Substitution *instance) {
    Walk outside = *walk;
    for (size_t i = instance->from.count; i-- > 0;) {
        Form value;
        if (!walk_form_of(&outside, instance->to.items[i], &value)) {
            return false;
        }
        know(walk, instance->from.items[i], value);
    }
    return true;
}

Sym same_in_all_turns(const Nest *nest, const Step *step, Sym e) {
    if (!sym_has_index(e) || !step->turn) {
        return sym_has_index(e) ? NULL : e;
    }
    Sym first = e;
    for (const TurnCase *turn = step->turn; turn; turn = turn->outer) {
        first = turns_at_first(turn->turns, first);
    }
    Sym agrees = sym_or(sym_not(turn_condition(step->turn)), sym_eq(e, first));
    return !sym_has_index(first) && nest_proves(nest, agrees) ? first : NULL;
}

typedef struct {
    Sym *items[2 * MAX_RANK + 3];
    size_t count;
} Numbers;

/* Where a move keeps its sizes and places. */
static Numbers numbers_of(Move *move) {
    Numbers numbers = {.count = 0};
    for (int axis = 0; axis < move->from.rank; axis++) {
        numbers.items[numbers.count++] = &move->from.sizes[axis];
    }
    for (int axis = 0; axis < move->to.rank; axis++) {
        numbers.items[numbers.count++] = &move->to.sizes[axis];
    }
    Sym *own[3] = {NULL};
    if (move->kind == MOVE_SLICE) {
        own[0] = &move->slice.start;
        own[1] = &move->slice.step;
    } else if (move->kind == MOVE_WINDOW || move->kind == MOVE_FOLD) {
        own[0] = &move->window.size;
        own[1] = &move->window.step;
        own[2] = &move->window.dilation;
    } else if (move->kind == MOVE_RESIZE) {
        own[0] = &move->resize.numerator;
        own[1] = &move->resize.denominator;
    } else if (move->kind == MOVE_PAD || move->kind == MOVE_ROLL) {
        own[0] = move->kind == MOVE_PAD ? &move->pad.before : &move->shift;
    }
    for (size_t i = 0; i < COUNT_OF(own) && own[i]; i++) {
        numbers.items[numbers.count++] = own[i];
    }
    return numbers;
}

bool move_varies(const Move *move) {
    Move copy = *move;
    Numbers numbers = numbers_of(&copy);
    bool varies = false;
    for (size_t i = 0; i < numbers.count; i++) {
        varies = varies || sym_has_index(*numbers.items[i]);
    }
    return varies;
}

static void guard(Walk *walk, const Link *link, Form *position, Sym length) {
    if (!form_is_within(walk->nest, *position, length)) {
        *position = form_remap(walk->nest, REMAP_FILL, *position, length, true);
        VEC_PUSH(walk->nest->arena, walk->guards,
                 (Guard){position->terms[0].variable, link->move->pad.fill, link->dtype,
                         walk->changes.count, false});
    }
}

/* A length that varies takes a guard for each end. */
static bool back_pad(Walk *walk, const Link *link) {
    Nest *nest = walk->nest;
    const Move *move = link->move;
    Form before;
    Form length;
    if (move->pad.mode != PAD_CONSTANT || !walk_form_of(walk, move->pad.before, &before) ||
        !walk_form_of(walk, move->from.sizes[move->axis], &length)) {
        return false;
    }
    Form *at = &walk->at[move->axis];
    *at = difference(nest, *at, before);
    Sym most = path_max(nest->path, form_range(nest, form_tidy(nest, length)).high,
                        sym_int(nest->pool, 0));
    Form from_end = form_shift(difference(nest, length, *at), sym_int(nest->pool, -1));
    guard(walk, link, at, most);
    if (length.count > 0) {
        guard(walk, link, &from_end, most);
    }
    return true;
}

bool walk_back_in_turn(Walk *walk, const Link *link, const Move **steady) {
    Nest *nest = walk->nest;
    const Move *move = link->move;
    *steady = NULL;
    if (move->kind == MOVE_SLICE) {
        Form start;
        Sym step = same_in_all_turns(nest, link->step, move->slice.step);
        if (!step || !walk_form_of(walk, move->slice.start, &start)) {
            return false;
        }
        walk->at[move->axis] = form_add_scaled(nest, start, walk->at[move->axis], step);
        return true;
    }
    Move *copy = arena_copy(nest->arena, move, sizeof *move);
    Numbers numbers = numbers_of(copy);
    /* These two never look at their sizes. */
    bool is_blind = move->kind == MOVE_PERMUTE || move->kind == MOVE_VALUE;
    for (size_t i = 0; i < numbers.count; i++) {
        Sym *number = numbers.items[i];
        *number = is_blind ? sym_int(nest->pool, 1) : same_in_all_turns(nest, link->step, *number);
        if (!*number) {
            return move->kind == MOVE_PAD && back_pad(walk, link);
        }
    }
    *steady = copy;
    return true;
}
