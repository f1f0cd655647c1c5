/*
 * Adds up a number that depends on the turn, such as the bytes that each turn appends to a list.
 *
 * Tiles differ only near the edges. So along each index the sum is a few turns at either end, and
 * one value for all those between. Tiles of 4 at a stride of 2 over 11 have the lengths
 * 4 4 4 4 3 1, which is 4 * (6 - 2) + 3 + 1.
 */
#include "analyzer/interpreter/loops/turn.h"

enum {
    MAX_EDGE_TURNS = 8
};

/* `e` is `middle` in all turns along the axis but the first `head` and the last `tail`. */
typedef struct {
    Sym e, index, count, middle;
    int head, tail;
} Profile;

static Sym at_turn(const Profile *profile, Sym turn) {
    return sym_substitute(profile->e, &profile->index, &turn, 1);
}

/* Takes these ends if `e` is the same between them. */
static bool try_ends(Eval *eval, Sym within, Profile *profile, int head, int tail) {
    Sym is_between = sym_and(sym_ge_int(profile->index, head),
                             sym_lt(profile->index, sym_add_int(profile->count, -tail)));
    Path *between = path_within(path_prover(eval->path), sym_and(within, is_between));
    Sym middle = path_find(between, sym_bool(eval->pool, true), NULL) == ANSWER_NO
                     ? sym_int(eval->pool, 0)
                     : path_tightened(between, profile->e);
    if (sym_mentions(middle, profile->index)) {
        return false;
    }
    profile->middle = middle;
    profile->head = head;
    profile->tail = tail;
    return true;
}

/* Where there are no such ends, each turn counts as the largest of the first, second and last. */
static Profile profile_of(Eval *eval, const Turns *turns, int axis, Sym e) {
    Profile profile = {e, turns->indices[axis], turns->counts[axis], e, 0, 0};
    Sym within = sym_and(path_condition(eval->path), turns_in_range(turns));
    if (!sym_mentions(e, profile.index) || try_ends(eval, within, &profile, 0, 0)) {
        return profile;
    }
    if (!turns->position && try_ends(eval, within, &profile, MAX_EDGE_TURNS, MAX_EDGE_TURNS)) {
        int head = 0;
        while (head < MAX_EDGE_TURNS && !try_ends(eval, within, &profile, head, MAX_EDGE_TURNS)) {
            head++;
        }
        int tail = 0;
        while (tail < MAX_EDGE_TURNS && !try_ends(eval, within, &profile, head, tail)) {
            tail++;
        }
        return profile;
    }
    Sym last = sym_add_int(profile.count, -1);
    Sym first = at_turn(&profile, sym_int(eval->pool, 0));
    Sym second = at_turn(&profile, sym_min(sym_int(eval->pool, 1), last));
    profile.middle =
        path_max(eval->path, path_max(eval->path, first, second), at_turn(&profile, last));
    if (path_find(eval->path, sym_and(within, sym_gt(e, profile.middle)), NULL) == ANSWER_YES) {
        eval_unsupported(eval, "a list of tensors of so many sizes");
    }
    return profile;
}

static Sym sum_below(Eval *eval, const Profile *profile, Sym limit) {
    Path *path = eval->path;
    Sym zero = sym_int(eval->pool, 0);
    Sym end = path_min(path, limit, sym_add_int(profile->count, -profile->tail));
    Sym sum = sym_mul(path_max(path, sym_add_int(end, -profile->head), zero), profile->middle);
    for (int i = 0; i < profile->head + profile->tail; i++) {
        bool is_head = i < profile->head;
        Sym turn =
            is_head ? sym_int(eval->pool, i) : sym_add_int(profile->count, profile->head - i - 1);
        Sym counts = sym_and(sym_lt(turn, limit), sym_ge_int(turn, is_head ? 0 : profile->head));
        sum = sym_add(sum, path_select(path, counts, at_turn(profile, turn), zero));
    }
    return sum;
}

bool differs_only_at_ends(Eval *eval, const Turns *turns, Sym e) {
    Sym within = sym_and(path_condition(eval->path), turns_in_range(turns));
    bool is_even = true;
    for (int axis = 0; is_even && axis < turns->rank; axis++) {
        Profile profile = {e, turns->indices[axis], turns->counts[axis], e, 0, 0};
        is_even = !sym_mentions(e, profile.index) ||
                  try_ends(eval, within, &profile, MAX_EDGE_TURNS, MAX_EDGE_TURNS);
    }
    return is_even;
}

TurnSums turn_sums(Eval *eval, const Turns *turns, Sym e) {
    Sym zero = sym_int(eval->pool, 0);
    if (turns->position || !turns_mentioned(turns, e)) {
        e = turns->position ? sym_substitute(e, &turns->position, &zero, 1) : e;
        for (int axis = 0; axis < turns->rank; axis++) {
            e = profile_of(eval, turns, axis, e).middle;
        }
        return (TurnSums){sym_mul(turns_number(turns), e), sym_mul(turns_count(turns), e)};
    }
    TurnSums sums = {zero, e};
    for (int axis = turns->rank; axis-- > 0;) {
        Profile profile = profile_of(eval, turns, axis, sums.total);
        sums.before = sym_add(sums.before, sum_below(eval, &profile, profile.index));
        sums.total = sum_below(eval, &profile, profile.count);
    }
    return sums;
}
