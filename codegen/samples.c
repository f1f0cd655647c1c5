#include "codegen/samples.h"

enum {
    MOST_SAMPLES = 10,
    MOST_HALVINGS = 64,
    AWKWARD_STEPS = 151 /* how far above its lowest value an awkward size may be */
};

/* Sizes that the spec leaves open are kept small enough for both buffers to fit in this. */
static const Wide TYPICAL_BYTES = (Wide)96 << 20;
static const Wide AWKWARD_BYTES = (Wide)8 << 20;

/* Fixes one size after another, each at the nearest value that leaves the condition possible. */
static bool nearest(const Target *target, Sym condition, const int64_t *wanted, Point *sizes) {
    size_t count = target->fields.count;
    int64_t *values = ARENA_ARRAY(target->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        Sym symbol = target->fields.items[i].size->symbol;
        Sym distance =
            sym_max(sym_add_int(symbol, -(Wide)wanted[i]), sym_add_int(sym_neg(symbol), wanted[i]));
        Point found;
        Sym exact = sym_and(condition, sym_eq_int(symbol, wanted[i]));
        if (prover_find(target->prover, exact, &found) != ANSWER_YES &&
            prover_find_smallest(target->prover, condition, &distance, 1, &found) != ANSWER_YES) {
            return false;
        }
        values[i] = (int64_t)sym_evaluate(symbol, found);
        condition = sym_and(condition, sym_eq_int(symbol, values[i]));
    }
    *sizes = (Point){values, count};
    return true;
}

/* The sizes for the given choices, of which the highest is halved until the buffers fit. */
static const int64_t *shrunk(const Target *target, const Variant *variant, Wide *choices,
                             bool keep_defaults, Wide limit) {
    size_t count = target->fields.count;
    int64_t *values = ARENA_ARRAY(target->arena, int64_t, count);
    for (size_t round = 0; round < MOST_HALVINGS * count; round++) {
        size_t highest = 0;
        for (size_t i = 0; i < count; i++) {
            const FreeSize *size = target->fields.items[i].size;
            bool kept = keep_defaults && size->has_default;
            choices[i] = kept ? 0 : choices[i];
            values[i] = kept ? size->default_value : free_size_value(size, choices[i]);
            highest = choices[i] > choices[highest] ? i : highest;
        }
        if (choices[highest] == 0 || variant_bytes_at(variant, (Point){values, count}) <= limit) {
            break;
        }
        choices[highest] /= 2;
    }
    return values;
}

bool sample_typical(const Target *target, const Variant *variant, Sym condition, Point *sizes) {
    Wide *choices = ARENA_ARRAY(target->arena, Wide, target->fields.count);
    for (size_t i = 0; i < target->fields.count; i++) {
        choices[i] = free_size_count(target->fields.items[i].size) - 1;
    }
    return nearest(target, condition, shrunk(target, variant, choices, true, TYPICAL_BYTES), sizes);
}

/* Each size goes another share of the way up, so that no two are alike or round. */
static bool sample_awkward(const Target *target, const Variant *variant, size_t seed, Sym condition,
                           Point *sizes) {
    static const int PERCENT[] = {37, 71, 19, 53, 89};
    Wide *choices = ARENA_ARRAY(target->arena, Wide, target->fields.count);
    for (size_t i = 0; i < target->fields.count; i++) {
        Wide last = wide_min(free_size_count(target->fields.items[i].size) - 1, AWKWARD_STEPS);
        choices[i] = wide_min(last, (last * PERCENT[(seed + i) % COUNT_OF(PERCENT)] / 100) | 1);
    }
    return nearest(target, condition, shrunk(target, variant, choices, false, AWKWARD_BYTES),
                   sizes);
}

static void add_sample(const Target *target, Samples *samples, const char *name, Point sizes) {
    const char *text = sample_initializer(target, sizes);
    for (size_t i = 0; i < samples->count; i++) {
        if (str_equal(sample_initializer(target, samples->items[i].sizes), text)) {
            return;
        }
    }
    VEC_PUSH(target->arena, *samples, (SampleSizes){name, sizes});
}

static bool has_sample(const Target *target, const Samples *samples, const Variant *variant) {
    for (size_t i = 0; i < samples->count; i++) {
        if (target_variant_at(target, samples->items[i].sizes) == variant) {
            return true;
        }
    }
    return false;
}

Samples samples_of(const Target *target) {
    Samples samples = {0};
    const Variant *first = &target->variants.items[0];
    Sym anywhere = sym_bool(target_pool(target), true);
    Point sizes;
    if (sample_typical(target, first, anywhere, &sizes)) {
        add_sample(target, &samples, target_has_sizes(target) ? "default" : "fixed", sizes);
    }
    Wide *lowest = ARENA_ARRAY(target->arena, Wide, target->fields.count);
    if (nearest(target, anywhere, shrunk(target, first, lowest, false, 0), &sizes)) {
        add_sample(target, &samples, "smallest", sizes);
    }
    for (size_t seed = 0; seed < 2; seed++) {
        if (sample_awkward(target, first, seed, anywhere, &sizes)) {
            add_sample(target, &samples, seed ? "other_awkward" : "awkward", sizes);
        }
    }
    for (size_t i = 0; i < target->variants.count && samples.count < MOST_SAMPLES; i++) {
        const Variant *variant = &target->variants.items[i];
        if (!has_sample(target, &samples, variant) &&
            sample_awkward(target, variant, i, variant->condition, &sizes)) {
            add_sample(target, &samples, str_format(target->arena, "variant_%zu", i + 1), sizes);
        }
    }
    return samples;
}

static void add_changed(const Target *target, Samples *samples, Point allowed, size_t field,
                        Wide value, const char *fault) {
    if (wide_fits_int64(value)) {
        int64_t *values = arena_copy(target->arena, allowed.values, allowed.count * sizeof *values);
        values[field] = (int64_t)value;
        const char *name =
            str_format(target->arena, "%s is %s", target->fields.items[field].name, fault);
        add_sample(target, samples, name, (Point){values, allowed.count});
    }
}

Samples samples_refused(const Target *target, Point allowed) {
    Samples samples = {0};
    for (size_t i = 0; i < target->fields.count; i++) {
        const FreeSize *size = target->fields.items[i].size;
        add_changed(target, &samples, allowed, i, (Wide)size->low - size->multiple_of, "too small");
        add_changed(target, &samples, allowed, i, (Wide)size->high + size->multiple_of,
                    "too large");
        if (size->high < INT64_MAX) {
            add_changed(target, &samples, allowed, i, INT64_MAX, "as large as can be");
        }
        if (size->multiple_of > 1) {
            add_changed(target, &samples, allowed, i, (Wide)size->low + 1, "between two values");
        }
    }
    SymPool *pool = target_pool(target);
    Prover *in_ranges = prover_new(pool, sym_bool(pool, true), DEFAULT_WORK_LIMIT);
    Point found;
    if (prover_find(in_ranges, sym_not(prover_allowed(target->prover)), &found) == ANSWER_YES) {
        add_sample(target, &samples, "in range, and yet not allowed", found);
    }
    return samples;
}

const char *sample_initializer(const Target *target, Point sizes) {
    Text text = {.arena = target->arena};
    for (size_t i = 0; i < target->fields.count; i++) {
        const SizeField *field = &target->fields.items[i];
        int64_t value =
            i < sizes.count ? sizes.values[i] : (int64_t)sym_evaluate(field->size->symbol, sizes);
        text_add_format(&text, "%s.%s = %s", i ? ", " : "", field->name,
                        c_integer(target->arena, value));
    }
    return str_format(target->arena, "{%s}", text_string(&text));
}
