#include "analyzer/sym/algebra/samples.h"

#include <string.h>

enum {
    SHORT_CLIMB = 6, /* moves of one point */
    LONG_CLIMB = 80,
    LONG_CLIMBS = 4
};

static uint64_t below(SamplePoints *samples, uint64_t count) {
    samples->seed = samples->seed * 6364136223846793005U + 1442695040888963407U;
    return (samples->seed >> 16) % count;
}

static Wide value_at(const SamplePoints *samples, Sym e, const int64_t *point) {
    e->pool->work += 1 + (int64_t)(e->weight / NODES_PER_TERM);
    return sym_evaluate(e, (Point){point, samples->length});
}

/* False guesses tend to fail at the ends of a range, and where two variables meet. */
static void redraw(SamplePoints *samples, int64_t *point, Sym variable) {
    Wide low = variable->bounds.low;
    Wide high = wide_min(variable->bounds.high, INT64_MAX);
    Wide scale = variable->kind == SYM_SIZE ? variable->multiple_of : 1;
    if (variable->kind == SYM_INDEX) {
        high = wide_max(0, wide_min(high, value_at(samples, variable->operands[0], point) - 1));
    }
    Sym other = samples->variables.items[below(samples, samples->variables.count)];
    Wide anywhere = (Wide)below(samples, (uint64_t)(high - low) + 1);
    uint64_t bits = 64 - (uint64_t)__builtin_clzll((uint64_t)(high - low) | 1);
    Wide values[] = {low,
                     high,
                     low + anywhere,
                     low + (anywhere >> below(samples, bits)),
                     point[other->number] / scale,
                     (Wide)point[other->number] / scale + (below(samples, 2) ? 1 : -1),
                     (Wide)point[variable->number] / scale + (Wide)below(samples, 5) - 2};
    Wide value = values[below(samples, COUNT_OF(values))];
    point[variable->number] = (int64_t)(wide_max(low, wide_min(value, high)) * scale);
}

SamplePoints samples_new(Arena *arena, SymPool *pool, Syms atoms) {
    SamplePoints samples = {.length = pool->variable_count, .arena = arena};
    for (size_t i = 0; i < atoms.count; i++) {
        if (atoms.items[i]->kind == SYM_SIZE || atoms.items[i]->kind == SYM_INDEX) {
            VEC_PUSH(arena, samples.variables, atoms.items[i]);
        }
    }
    for (size_t p = 0; p < SAMPLE_COUNT; p++) {
        samples.points[p] = ARENA_ARRAY(arena, int64_t, samples.length);
        for (size_t i = 0; i < samples.variables.count; i++) {
            redraw(&samples, samples.points[p], samples.variables.items[i]);
        }
    }
    return samples;
}

/* Redraws some of the variables in `among`. Gives those of them that were. */
static uint64_t move(SamplePoints *samples, int64_t *point, uint64_t among) {
    uint64_t changed = 0;
    uint64_t odds = 2 + below(samples, 3);
    while (!changed) {
        for (size_t i = 0; i < samples->variables.count; i++) {
            Sym variable = samples->variables.items[i];
            if (variable->variables & among && below(samples, odds) == 0) {
                redraw(samples, point, variable);
                changed |= variable->variables;
            }
        }
    }
    return changed;
}

static bool still_satisfies(const SamplePoints *samples, const int64_t *point, uint64_t changed) {
    for (size_t i = 0; i < samples->satisfied.count; i++) {
        Sym condition = samples->satisfied.items[i];
        if (condition->variables & changed && !value_at(samples, condition, point)) {
            return false;
        }
    }
    return true;
}

/* At least 0 where the condition holds. For an inequality, it is nearer 0 the nearer that is. */
static Wide closeness(const SamplePoints *samples, Sym condition, const int64_t *point) {
    if (condition->kind == SYM_NONNEGATIVE) {
        return value_at(samples, condition->operands[0], point);
    }
    return value_at(samples, condition, point) - 1;
}

/* Keeps each move that brings the point no further from the condition. True once that holds. */
static bool climb(SamplePoints *samples, int64_t *point, Sym condition, int tries) {
    ArenaMark mark = arena_mark(samples->arena);
    size_t bytes = samples->length * sizeof *point;
    int64_t *moved = arena_copy(samples->arena, point, bytes);
    Wide best = closeness(samples, condition, point);
    for (int i = 0; i < tries && best < 0; i++) {
        memcpy(moved, point, bytes);
        uint64_t changed = move(samples, moved, condition->variables);
        Wide reached = closeness(samples, condition, moved);
        if (reached >= best && still_satisfies(samples, moved, changed)) {
            best = reached;
            memcpy(point, moved, bytes);
        }
    }
    arena_rewind(samples->arena, mark);
    return best >= 0;
}

static void wander(SamplePoints *samples, int64_t *point, const int64_t *from) {
    ArenaMark mark = arena_mark(samples->arena);
    size_t bytes = samples->length * sizeof *point;
    int64_t *moved = arena_copy(samples->arena, from, bytes);
    memcpy(point, from, bytes);
    for (int i = 0; i < SHORT_CLIMB; i++) {
        memcpy(moved, point, bytes);
        if (still_satisfies(samples, moved, move(samples, moved, UINT64_MAX))) {
            memcpy(point, moved, bytes);
        }
    }
    arena_rewind(samples->arena, mark);
}

static Sym youngest_atom(Sym e) {
    Sym youngest = NULL;
    for (size_t i = 0; i < e->term_count && e->terms[i].factor_count; i++) {
        Sym atom = e->terms[i].factors[e->terms[i].factor_count - 1];
        youngest = !youngest || atom->id > youngest->id ? atom : youngest;
    }
    return youngest;
}

void samples_give_up(SamplePoints *samples, Sym condition) {
    Sym atom = condition->kind == SYM_ZERO ? youngest_atom(condition->operands[0]) : NULL;
    if (atom && atom->kind == SYM_QUOTIENT) {
        VEC_PUSH(samples->arena, samples->misfits, atom);
    }
}

bool samples_speak_for(const SamplePoints *samples, Sym e) {
    for (size_t i = 0; i < samples->misfits.count; i++) {
        if (sym_mentions(e, samples->misfits.items[i])) {
            return false;
        }
    }
    return true;
}

bool samples_require(SamplePoints *samples, Sym condition, bool try_hard) {
    size_t good = 0;
    for (size_t p = 0; p < SAMPLE_COUNT; p++) {
        int64_t *point = samples->points[p];
        bool is_long = try_hard && good == 0 && p >= SAMPLE_COUNT - LONG_CLIMBS;
        if (climb(samples, point, condition, is_long ? LONG_CLIMB : SHORT_CLIMB)) {
            samples->points[p] = samples->points[good];
            samples->points[good++] = point;
        }
    }
    if (good == 0) {
        return false;
    }
    VEC_PUSH(samples->arena, samples->satisfied, condition);
    for (size_t p = good; p < SAMPLE_COUNT; p++) {
        wander(samples, samples->points[p], samples->points[p % good]);
    }
    return true;
}

bool samples_reach(const SamplePoints *samples, int sign, Sym e, Wide least) {
    for (size_t p = 0; p < SAMPLE_COUNT; p++) {
        if (sign * value_at(samples, e, samples->points[p]) >= least) {
            return true;
        }
    }
    return false;
}

bool samples_climb_to(SamplePoints *samples, Sym e) {
    Sym condition = sym_intern(e->pool, SYM_NONNEGATIVE, &e, 1);
    return samples_reach(samples, 1, e, 0) ||
           climb(samples, samples->points[below(samples, SAMPLE_COUNT)], condition, LONG_CLIMB);
}
