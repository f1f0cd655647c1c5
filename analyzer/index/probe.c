/* A probe is an index such as "all zeros" or "the last on this loop", which means something at
 * every size. The prover is asked about all indices only where no such probe will do. */
#include "analyzer/index/probe.h"

#include "analyzer/sym/reduce.h"

enum {
    MAX_PROBES = 12
};

Sym probe_apply(const Probe *probe, Sym e) {
    return sym_substitute(e, probe->indices, probe->values, probe->count);
}

static Sym extent_of(Sym index) {
    return sym_operand(index, 0);
}

static Probe first_index(Nest *nest) {
    Probe probe = {ARENA_ARRAY(nest->arena, Sym, nest->variables.count),
                   ARENA_ARRAY(nest->arena, Sym, nest->variables.count), 0};
    for (size_t i = 0; i < nest->variables.count; i++) {
        const Variable *variable = nest->variables.items[i];
        if (!variable->is_remap && !variable->outer) {
            probe.indices[probe.count] = variable_index(variable);
            probe.values[probe.count++] = sym_int(nest->pool, 0);
        }
    }
    return probe;
}

/* That the probe is an index of the nest, and makes the condition true. */
static Sym probe_shows(const Probe *probe, Sym condition) {
    Sym shows = probe_apply(probe, condition);
    for (size_t i = 0; i < probe->count; i++) {
        Sym value = probe->values[i];
        if (!sym_is_int(value, 0)) {
            shows = sym_and(shows, sym_ge_int(value, 0));
            shows = sym_and(shows, sym_lt(value, extent_of(probe->indices[i])));
        }
    }
    return shows;
}

static bool shows_at(const Probe *probe, Sym condition, Point sizes) {
    return sym_evaluate(probe_shows(probe, condition), sizes) != 0;
}

/* Tries the probe, and then each loop alone one further on and at its end. Two linear maps that
 * agree on these agree everywhere. */
static bool try_around(Probe *probe, Sym condition, Point sizes) {
    if (shows_at(probe, condition, sizes)) {
        return true;
    }
    for (int last = 0; last <= 1; last++) {
        for (size_t i = probe->count; i-- > 0;) {
            Sym index = probe->indices[i];
            Sym value = probe->values[i];
            if (!sym_mentions(condition, index)) {
                continue;
            }
            probe->values[i] = last ? sym_add_int(extent_of(index), -1) : sym_add_int(value, 1);
            if (shows_at(probe, condition, sizes)) {
                return true;
            }
            probe->values[i] = value;
        }
    }
    return false;
}

/* Starts from the first index, and then from the middle, as the corners may all be padding. */
static bool try_corners(Probe *probe, Sym condition, Point sizes) {
    if (try_around(probe, condition, sizes)) {
        return true;
    }
    for (size_t i = 0; i < probe->count; i++) {
        if (sym_mentions(condition, probe->indices[i])) {
            Sym extent = extent_of(probe->indices[i]);
            probe->values[i] = sym_floor_div(extent, sym_int(sym_pool(extent), 2));
        }
    }
    return try_around(probe, condition, sizes);
}

Sym probe_corners(Nest *nest, Sym condition, Sym among) {
    if (!sym_has_index(condition)) {
        return condition;
    }
    Sym shown = sym_bool(nest->pool, false);
    for (int i = 0; i < MAX_PROBES; i++) {
        Point sizes = {0};
        Probe probe = first_index(nest);
        if (path_find(nest->path, sym_and(among, sym_not(shown)), &sizes) != ANSWER_YES ||
            !try_corners(&probe, condition, sizes)) {
            break;
        }
        shown = sym_or(shown, probe_shows(&probe, condition));
    }
    return shown;
}

Sym probe_for_some_index(Nest *nest, Sym condition) {
    Sym shown = probe_corners(nest, condition, sym_bool(nest->pool, true));
    if (!sym_has_index(condition) || sym_is_true(shown)) {
        return shown;
    }
    Sym left = sym_and(path_condition(nest->path), sym_not(shown));
    Projection rest = reduce_to_sizes(path_prover(nest->path), left, condition);
    return sym_or(shown, rest.exact ? rest.condition : condition);
}

bool probe_find(Nest *nest, Sym condition, Probe *found) {
    Point point = {0};
    *found = first_index(nest);
    if (try_corners(found, condition, point)) {
        return true;
    }
    if (path_find(nest->path, condition, &point) != ANSWER_YES) {
        return false;
    }
    for (size_t i = 0; i < found->count; i++) {
        found->values[i] = sym_int(nest->pool, sym_evaluate(found->indices[i], point));
    }
    return true;
}
