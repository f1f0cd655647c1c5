#include "analyzer/elements/sample.h"

#include <math.h>
#include <string.h>

#include "analyzer/base/text.h"
#include "analyzer/elements/builder.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/strides.h"

enum {
    MAX_TURNS_TRIED = 1 << 20,
    MAX_SHARES = 256,
    SHARES_SHOWN = 3
};

typedef struct {
    Arena *arena;
    int64_t *values; /* of the indices, by their numbers */
    Point point;
    int64_t work_left;
} Sampler;

static Sample evaluate(Sampler *sampler, const Element *element);

static Sample number(double value) {
    return (Sample){.constant = value};
}

static bool is_number(Sample sample) {
    return sample.kind == SAMPLE_LINEAR && sample.shares.count == 0;
}

static int64_t integer(const Sampler *sampler, Sym e) {
    return (int64_t)sym_evaluate(e, sampler->point);
}

static bool cancels(double a, double b) {
    return fabs(a + b) <= 1e-9 * (fabs(a) + fabs(b));
}

/* a + scale * b */
static Sample added(Arena *arena, Sample a, double scale, Sample b) {
    if (a.kind != SAMPLE_LINEAR || b.kind != SAMPLE_LINEAR) {
        return a.kind > b.kind ? a : b;
    }
    Sample sum =
        number(cancels(a.constant, scale * b.constant) ? 0 : a.constant + scale * b.constant);
    for (size_t i = 0; i < a.shares.count; i++) {
        VEC_PUSH(arena, sum.shares, a.shares.items[i]);
    }
    for (size_t i = 0; i < b.shares.count && scale != 0; i++) {
        Share share = b.shares.items[i];
        share.weight *= scale;
        size_t k = 0;
        while (k < sum.shares.count &&
               (sum.shares.items[k].input != share.input ||
                memcmp(sum.shares.items[k].at, share.at, sizeof share.at) != 0)) {
            k++;
        }
        if (k == sum.shares.count) {
            VEC_PUSH(arena, sum.shares, share);
        } else if (cancels(sum.shares.items[k].weight, share.weight)) {
            sum.shares.items[k] = sum.shares.items[--sum.shares.count];
        } else {
            sum.shares.items[k].weight += share.weight;
        }
    }
    return sum.shares.count > MAX_SHARES ? (Sample){.kind = SAMPLE_UNKNOWN} : sum;
}

/* A tiny constant that only guards against 0 does not count where the rest is positive. */
static Sample divisor_of(Sampler *sampler, const Element *divisor) {
    bool may_guard = divisor->kind == ELEMENT_APPLY && !divisor->function &&
                     (divisor->operation == VALUE_ADD || divisor->operation == VALUE_AT_LEAST);
    for (int side = 0; may_guard && side < 2; side++) {
        const Element *guard = side ? divisor->left : divisor->right;
        if (guard->kind == ELEMENT_NUMBER && !guard->number.numerator && guard->number.scale > 0 &&
            guard->number.scale <= TINY_CONSTANT) {
            Sample bare = evaluate(sampler, side ? divisor->right : divisor->left);
            if (is_number(bare) && bare.constant > 0) {
                return bare;
            }
        }
    }
    return evaluate(sampler, divisor);
}

static bool is_one_element(Sample sample) {
    return sample.kind == SAMPLE_LINEAR && sample.shares.count == 1 && sample.constant == 0 &&
           cancels(sample.shares.items[0].weight, -1);
}

static Sample evaluate_applied(Sampler *sampler, const Element *applied) {
    Arena *arena = sampler->arena;
    ValueOperation operation = applied->function ? VALUE_ABS : applied->operation;
    Sample left = evaluate(sampler, applied->left);
    Sample right = number(0);
    if (operation == VALUE_DIVIDE) {
        right = divisor_of(sampler, applied->right);
    } else if (applied->right) {
        right = evaluate(sampler, applied->right);
    }
    if (operation == VALUE_DIVIDE && is_number(right) && right.constant == 0) {
        return (Sample){.kind = SAMPLE_BY_ZERO, .division = applied->step};
    }
    if (is_number(left) && is_number(right)) {
        return number(element_apply(arena, applied, element_number(arena, left.constant),
                                    applied->right ? element_number(arena, right.constant) : NULL)
                          ->number.scale);
    }
    if (operation == VALUE_ADD || operation == VALUE_SUBTRACT) {
        return added(arena, left, operation == VALUE_ADD ? 1 : -1, right);
    }
    if ((operation == VALUE_MULTIPLY || operation == VALUE_DIVIDE) && is_number(right)) {
        return added(arena, number(0),
                     operation == VALUE_DIVIDE ? 1 / right.constant : right.constant, left);
    }
    if (operation == VALUE_MULTIPLY && is_number(left)) {
        return added(arena, number(0), left.constant, right);
    }
    if (operation == VALUE_CAST && is_one_element(left) &&
        dtype_holds_all(applied->dtype, left.shares.items[0].input->tensor.dtype)) {
        return left;
    }
    Sample unknown = {.kind = SAMPLE_UNKNOWN};
    return applied->function == FUNCTION_NAN_TO
               ? unknown
               : added(arena, added(arena, unknown, 1, left), 1, right);
}

/* Goes through the branch's turns from the last. A LAST stops at the first that has a value. */
static void add_turns(Sampler *sampler, ElementKind kind, const Branch *branch, size_t depth,
                      Sample *total) {
    if (--sampler->work_left < 0) {
        *total = (Sample){.kind = SAMPLE_UNKNOWN};
        return;
    }
    if (depth == branch->bounds.count) {
        if (integer(sampler, branch->guard)) {
            Sample value = evaluate(sampler, branch->value);
            *total = kind == ELEMENT_SUM ? added(sampler->arena, *total, 1, value) : value;
        }
        return;
    }
    const Bound *bound = &branch->bounds.items[depth];
    int64_t lowest = bound->equals ? integer(sampler, bound->equals) : 0;
    for (int64_t index = bound->equals ? lowest : integer(sampler, bound->count) - 1;
         index >= lowest && sampler->work_left >= 0 &&
         (kind == ELEMENT_SUM || total->kind == SAMPLE_NOTHING);
         index--) {
        sampler->values[sym_variable_number(bound->index)] = index;
        add_turns(sampler, kind, branch, depth + 1, total);
    }
}

static Sample evaluate_branches(Sampler *sampler, const Element *element) {
    Sample total = element->kind == ELEMENT_SUM ? evaluate(sampler, element->base)
                                                : (Sample){.kind = SAMPLE_NOTHING};
    for (size_t i = element->branches.count;
         i-- > 0 && (element->kind == ELEMENT_SUM || total.kind == SAMPLE_NOTHING);) {
        add_turns(sampler, element->kind, &element->branches.items[i], 0, &total);
    }
    return total.kind == SAMPLE_NOTHING ? evaluate(sampler, element->base) : total;
}

static Sample evaluate_read(Sampler *sampler, const Element *read) {
    Sample sample = number(0);
    Share share = {.input = read->step, .weight = 1};
    for (int axis = 0; axis < read->rank; axis++) {
        share.at[axis] = integer(sampler, read->at[axis]);
    }
    VEC_PUSH(sampler->arena, sample.shares, share);
    return sample;
}

static Sample evaluate(Sampler *sampler, const Element *element) {
    switch (element->kind) {
    case ELEMENT_NUMBER: {
        Quantity quantity = element->number;
        return number(!quantity.numerator
                          ? quantity.scale
                          : quantity.scale * (double)integer(sampler, quantity.numerator) /
                                (double)integer(sampler, quantity.denominator));
    }
    case ELEMENT_TABLE: {
        int64_t place = integer(sampler, element->at[0]);
        return place >= 0 && place < integer(sampler, element->at[1])
                   ? number(element->table[place])
                   : (Sample){.kind = SAMPLE_UNKNOWN};
    }
    case ELEMENT_TAPER:
        return number(taper_at(element->making->taper, element->making->periodic,
                               integer(sampler, element->at[0]), integer(sampler, element->at[1])));
    case ELEMENT_READ:
        return evaluate_read(sampler, element);
    case ELEMENT_APPLY:
        return evaluate_applied(sampler, element);
    case ELEMENT_SELECT: {
        Sample mask = evaluate(sampler, element->base);
        return is_number(mask)
                   ? evaluate(sampler, mask.constant != 0 ? element->left : element->right)
                   : (Sample){.kind = SAMPLE_UNKNOWN};
    }
    case ELEMENT_SUM:
    case ELEMENT_LAST:
        return evaluate_branches(sampler, element);
    case ELEMENT_NOTHING:
        return (Sample){.kind = SAMPLE_NOTHING};
    case ELEMENT_UNSET:
        return (Sample){.kind = SAMPLE_UNSET};
    case ELEMENT_BY_ZERO:
        return (Sample){.kind = SAMPLE_BY_ZERO, .division = element->step};
    default:
        return (Sample){.kind = SAMPLE_UNKNOWN};
    }
}

Sample sample_of(Arena *arena, Path *path, const Step *step, const int64_t *index) {
    const Element *element = formula_at(reasoner_new(arena, path), step, index);
    size_t count = sym_variable_count(path_pool(path));
    int64_t *values = ARENA_ARRAY(arena, int64_t, count);
    Sampler sampler = {arena, values, {values, count}, MAX_TURNS_TRIED};
    Sample sample = element ? evaluate(&sampler, element) : (Sample){.kind = SAMPLE_UNKNOWN};
    return sampler.work_left < 0 || sample.kind == SAMPLE_NOTHING ? (Sample){.kind = SAMPLE_UNKNOWN}
                                                                  : sample;
}

Answer samples_differ(Arena *arena, Sample a, Sample b) {
    Sample difference = added(arena, a, -1, b);
    if (difference.kind != SAMPLE_LINEAR) {
        return difference.kind == SAMPLE_UNKNOWN ? ANSWER_UNKNOWN : ANSWER_YES;
    }
    if (difference.constant != 0) {
        return ANSWER_YES;
    }
    for (size_t i = 0; i < difference.shares.count; i++) {
        /* Two indices may name one place. */
        if (!sym_is_true(tensor_is_dense(&difference.shares.items[i].input->tensor))) {
            return ANSWER_UNKNOWN;
        }
    }
    return difference.shares.count > 0 ? ANSWER_YES : ANSWER_NO;
}

const char *coordinates_text(Arena *arena, const int64_t *index, int rank) {
    Text text = {.arena = arena};
    text_add(&text, "[");
    for (int axis = 0; axis < rank; axis++) {
        text_add_format(&text, "%s%lld", axis ? ", " : "", (long long)index[axis]);
    }
    text_add(&text, "]");
    return text_string(&text);
}

const char *sample_text(Arena *arena, Sample sample) {
    if (sample.kind == SAMPLE_BY_ZERO) {
        return "divided by zero";
    }
    if (sample.kind != SAMPLE_LINEAR) {
        return sample.kind == SAMPLE_UNSET ? "never written" : NULL;
    }
    if (sample.shares.count > SHARES_SHOWN) {
        return str_format(arena, "a mix of %zu input elements", sample.shares.count);
    }
    Text text = {.arena = arena};
    for (size_t i = 0; i < sample.shares.count; i++) {
        const Share *share = &sample.shares.items[i];
        text_add(&text, i ? " + " : "");
        if (!cancels(share->weight, -1)) {
            text_add_format(&text, "%.9g * ", share->weight);
        }
        text_add_format(&text, "%s%s", share->input->id ? "another input's " : "input",
                        coordinates_text(arena, share->at, share->input->tensor.shape.rank));
    }
    if (sample.constant != 0 || sample.shares.count == 0) {
        text_add_format(&text, "%s%.9g", sample.shares.count ? " + " : "", sample.constant);
    }
    return text_string(&text);
}
