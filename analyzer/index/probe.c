/*
 * A probe is an index such as "all zeros" or "the last on this loop", which means something at
 * every size. The sizes at which some index makes a condition true are gathered probe by probe,
 * until the prover finds none left.
 */
#include "analyzer/index/probe.h"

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
        if (!variable->is_bend && !variable->outer) {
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

/* Tries the first index, and each loop alone at its second and last. Two linear maps that agree
 * on these agree everywhere. */
static bool try_corners(Probe *probe, Sym condition, Point sizes) {
    SymPool *pool = sym_pool(condition);
    if (shows_at(probe, condition, sizes)) {
        return true;
    }
    for (int last = 0; last <= 1; last++) {
        for (size_t i = probe->count; i-- > 0;) {
            Sym index = probe->indices[i];
            if (!sym_mentions(condition, index)) {
                continue;
            }
            probe->values[i] = last ? sym_add_int(extent_of(index), -1) : sym_int(pool, 1);
            if (shows_at(probe, condition, sizes)) {
                return true;
            }
            probe->values[i] = sym_int(pool, 0);
        }
    }
    return false;
}

/* Counts each of the prover's indices from the nearer end of its loop. */
static void adopt_point(Probe *probe, Sym condition, Point point) {
    for (size_t i = 0; i < probe->count; i++) {
        Sym index = probe->indices[i];
        if (sym_mentions(condition, index)) {
            Wide value = sym_evaluate(index, point);
            Wide from_end = sym_evaluate(extent_of(index), point) - value;
            probe->values[i] = value <= from_end ? sym_int(sym_pool(index), value)
                                                 : sym_add_int(extent_of(index), -from_end);
        }
    }
}

/* A probe that shows the condition at some of the sizes at which `among` holds. */
static Answer find_probe(Nest *nest, Sym condition, Sym among, Probe *probe) {
    Point point = {0};
    Answer answer = path_find(nest->path, among, &point);
    if (answer != ANSWER_YES) {
        return answer;
    }
    *probe = first_index(nest);
    if (try_corners(probe, condition, point)) {
        return ANSWER_YES;
    }
    answer = path_find(nest->path, sym_and(among, condition), &point);
    if (answer == ANSWER_YES) {
        adopt_point(probe, condition, point);
    }
    return answer;
}

Sym probe_for_some_index(Nest *nest, Sym condition) {
    if (!sym_has_index(condition)) {
        return condition;
    }
    Sym shown = sym_bool(nest->pool, false);
    for (int i = 0; i < MAX_PROBES; i++) {
        Probe probe;
        Answer answer = find_probe(nest, condition, sym_not(shown), &probe);
        if (answer != ANSWER_YES) {
            return answer == ANSWER_NO ? shown : sym_or(shown, condition);
        }
        shown = sym_or(shown, probe_shows(&probe, condition));
    }
    return sym_or(shown, condition);
}

bool probe_find(Nest *nest, Sym condition, Probe *found) {
    return find_probe(nest, condition, sym_bool(nest->pool, true), found) == ANSWER_YES;
}
