#include "analyzer/sym/path.h"

#include "analyzer/sym/node.h"

enum {
    WORK_PER_PATH = 150, /* bounds the number of paths, and with it the memory that traces take */
    MAX_VALUES_TO_LIST = 512
};

/* An answer that split the sizes, and those before it. */
typedef struct Split {
    Sym taken;
    const struct Split *earlier;
    size_t count;
} Split;

/* Sizes that wait for a run of their own. */
typedef struct {
    const Split *splits;
    Sym region;
} Pending;

struct Explorer {
    Prover *prover;
    Sym within;
    VEC(Pending) pending;
    Path *outer; /* or NULL */
    Syms indices;
    bool has_started;
    int64_t pool_work; /* at the start of the last path */
};

/* A later run knows only what the first did at the same place, so that both come to the same
 * formulas there; `region` is where it is bound for. */
struct Path {
    Prover *prover;
    Explorer *explorer; /* NULL if it cannot split */
    Sym region, known;
    const Split **replay;
    size_t replay_count;
    const Split *splits;
    VEC(SymRewrite) rewrites;
    Syms unstudied; /* known conditions that have yet to be searched for equalities */
};

static void learn(Path *path, Sym condition) {
    path->known = sym_and(path->known, condition);
    VEC_PUSH(sym_arena(condition), path->unstudied, condition);
}

Path *path_within(Prover *prover, Sym condition) {
    Path *path = ARENA_NEW(sym_arena(condition), Path);
    *path = (Path){.prover = prover, .region = condition, .known = condition};
    Sym given = sym_and(prover_allowed(prover), condition);
    if (!sym_is_constant(given)) {
        VEC_PUSH(sym_arena(condition), path->unstudied, given);
    }
    return path;
}

Explorer *explorer_new(Prover *prover, Sym within) {
    Explorer *explorer = ARENA_NEW(sym_arena(within), Explorer);
    *explorer = (Explorer){.prover = prover, .within = within};
    VEC_PUSH(sym_arena(within), explorer->pending, (Pending){NULL, within});
    return explorer;
}

Explorer *explorer_of_indices(Path *outer, const Sym *indices, size_t count, Sym within) {
    Explorer *explorer = explorer_new(outer->prover, within);
    explorer->outer = outer;
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(sym_arena(within), explorer->indices, indices[i]);
    }
    return explorer;
}

static Path *outer_of(const Path *path) {
    return path->explorer ? path->explorer->outer : NULL;
}

static Sym all_known(const Path *path) {
    return outer_of(path) ? sym_and(all_known(outer_of(path)), path->known) : path->known;
}

static bool belongs_outside(const Path *path, Sym e) {
    for (size_t i = 0; outer_of(path) && i < path->explorer->indices.count; i++) {
        if (sym_mentions(e, path->explorer->indices.items[i])) {
            return false;
        }
    }
    return outer_of(path) != NULL;
}

/* The outermost explorer pays for the arithmetic of those inside it. */
static bool pay_for_last_path(const Explorer *explorer) {
    if (explorer->outer) {
        return prover_spend(explorer->prover, 1);
    }
    return prover_spend(explorer->prover, WORK_PER_PATH) &&
           prover_spend_since(explorer->prover, explorer->pool_work);
}

Path *explorer_next(Explorer *explorer) {
    if (explorer->pending.count == 0 || (explorer->has_started && !pay_for_last_path(explorer))) {
        return NULL;
    }
    explorer->pool_work = sym_pool_work(prover_pool(explorer->prover));
    explorer->has_started = true;
    Pending pending = explorer->pending.items[--explorer->pending.count];
    Path *path = path_within(explorer->prover, explorer->within);
    path->explorer = explorer;
    path->region = pending.region;
    path->replay_count = pending.splits ? pending.splits->count : 0;
    path->replay = ARENA_ARRAY(sym_arena(path->region), const Split *, path->replay_count);
    for (const Split *split = pending.splits; split; split = split->earlier) {
        path->replay[split->count - 1] = split;
    }
    return path;
}

Sym explorer_unexplored(const Explorer *explorer) {
    Sym unexplored = sym_bool(prover_pool(explorer->prover), false);
    for (size_t i = 0; i < explorer->pending.count; i++) {
        unexplored = sym_or(unexplored, explorer->pending.items[i].region);
    }
    return unexplored;
}

SymPool *path_pool(const Path *path) {
    return prover_pool(path->prover);
}

Prover *path_prover(const Path *path) {
    return path->prover;
}

Sym path_condition(const Path *path) {
    return outer_of(path) ? sym_and(path_condition(outer_of(path)), path->region) : path->region;
}

Sym path_own_condition(const Path *path) {
    return path->region;
}

static bool is_impossible(Path *path, Sym given, Sym condition) {
    return prover_find(path->prover, sym_and(given, condition), NULL) == ANSWER_NO;
}

static const Split *with_split(const Split *earlier, Sym taken) {
    Split split = {taken, earlier, earlier ? earlier->count + 1 : 1};
    return arena_copy(sym_arena(taken), &split, sizeof split);
}

static const Split *next_to_replay(const Path *path) {
    size_t done = path->splits ? path->splits->count : 0;
    return done < path->replay_count ? path->replay[done] : NULL;
}

static void replay_one(Path *path) {
    path->splits = next_to_replay(path);
    learn(path, path->splits->taken);
}

bool path_decide(Path *path, Sym condition) {
    if (sym_is_constant(condition)) {
        return sym_is_true(condition);
    }
    Sym opposite = sym_not(condition);
    const Split *next = next_to_replay(path);
    if (next && (next->taken == condition || next->taken == opposite)) {
        replay_one(path);
        return next->taken == condition;
    }
    Sym known = all_known(path);
    if (is_impossible(path, known, condition)) {
        return false;
    }
    if (is_impossible(path, known, opposite)) {
        return true;
    }
    if (belongs_outside(path, condition)) {
        return path_decide(outer_of(path), condition);
    }
    if (condition->has_index && !outer_of(path)) {
        /* It holds in some turns and not in others, which says nothing of the sizes. */
        return false;
    }
    if (next) {
        /* The code asks something that it did not ask before. The region holds all the same. */
        replay_one(path);
        return path_decide(path, condition);
    }
    if (path->explorer) {
        Pending other = {with_split(path->splits, opposite), sym_and(path->region, opposite)};
        VEC_PUSH(sym_arena(condition), path->explorer->pending, other);
    }
    path->splits = with_split(path->splits, condition);
    path->region = sym_and(path->region, condition);
    learn(path, condition);
    return true;
}

bool path_constant(Path *path, Sym e, int64_t *value) {
    Interval range = e->bounds;
    if (e->has_index && !outer_of(path)) {
        return false;
    }
    if (range.low < range.high) {
        Maximum highest = prover_maximize(path->prover, all_known(path), e);
        Maximum lowest = prover_maximize(path->prover, all_known(path), sym_neg(e));
        range.high = highest.found && highest.exact ? highest.value : range.high;
        range.low = lowest.found && lowest.exact ? -lowest.value : range.low;
    }
    if (!wide_fits_int64(range.low) || !wide_fits_int64(range.high) ||
        range.high - range.low > MAX_VALUES_TO_LIST * wide_max(sym_content(e), 1)) {
        return false;
    }
    while (range.low < range.high) {
        Wide middle = wide_floor_div(range.low + range.high, 2);
        range = path_decide(path, sym_le_int(e, middle)) ? (Interval){range.low, middle}
                                                         : (Interval){middle + 1, range.high};
    }
    if (!sym_is_constant(e)) {
        VEC_PUSH(sym_arena(e), path->unstudied, sym_eq_int(e, range.low));
    }
    *value = (int64_t)range.low;
    return true;
}

bool path_proves(Path *path, Sym condition) {
    if (sym_is_constant(condition)) {
        return sym_is_true(condition);
    }
    return is_impossible(path, all_known(path), sym_not(condition));
}

Answer path_find(Path *path, Sym condition, Point *found) {
    return prover_find(path->prover, sym_and(path_condition(path), condition), found);
}

static Sym rewritten(const Path *path, Sym e) {
    for (size_t i = 0; i < path->rewrites.count; i++) {
        const SymRewrite *rewrite = &path->rewrites.items[i];
        e = sym_substitute(e, rewrite->from, rewrite->to, rewrite->count);
    }
    return e;
}

static void study(Path *path, Sym fact) {
    if (fact->kind == SYM_AND) {
        for (size_t i = 0; i < fact->operand_count; i++) {
            study(path, fact->operands[i]);
        }
        return;
    }
    bool is_equality = fact->kind == SYM_ZERO ||
                       (fact->kind == SYM_NONNEGATIVE && fact->operands[0]->bounds.high == 0);
    if (!is_equality || fact->has_index) {
        return;
    }
    SymRewrite rewrite;
    if (sym_solve(rewritten(path, fact->operands[0]), &rewrite)) {
        VEC_PUSH(sym_arena(fact), path->rewrites, rewrite);
    }
}

Sym path_simplify(Path *path, Sym e) {
    if (!e->has_size) {
        return e;
    }
    e = outer_of(path) ? path_simplify(outer_of(path), e) : e;
    for (size_t i = 0; i < path->unstudied.count; i++) {
        study(path, path->unstudied.items[i]);
    }
    path->unstudied.count = 0;
    return rewritten(path, e);
}

Sym path_floor_div(Path *path, Sym a, Sym b) {
    if (sym_is_constant(b) || sym_exact_div(a, b)) {
        return sym_floor_div(a, b);
    }
    Sym simple_a = path_simplify(path, a);
    Sym simple_b = path_simplify(path, b);
    if (sym_exact_div(simple_a, simple_b)) {
        return sym_floor_div(simple_a, simple_b);
    }
    if (path_proves(path, sym_in_range(a, b))) {
        return sym_int(a->pool, 0);
    }
    /* What both have in common cancels: 6*N*H // (4*N) is 3*H // 2. */
    Syms factors = sym_factorize(sym_arena(b), b);
    for (size_t i = 1; i < factors.count; i++) {
        Sym smaller = sym_exact_div(a, factors.items[i]);
        if (smaller && path_proves(path, sym_gt_int(factors.items[i], 0))) {
            a = smaller;
            b = sym_exact_div(b, factors.items[i]);
        }
    }
    return sym_floor_div(a, b);
}

Sym path_mod(Path *path, Sym a, Sym b) {
    Sym plain = sym_mod(a, b);
    if (sym_is_constant(plain)) {
        return plain;
    }
    if (sym_is_int(path_simplify(path, plain), 0)) {
        return sym_int(a->pool, 0);
    }
    if (path_proves(path, sym_in_range(a, b))) {
        return a;
    }
    return sym_is_constant(b) ? plain : sym_sub(a, sym_mul(b, path_floor_div(path, a, b)));
}

static Sym smaller_if_proved(Path *path, Sym a, Sym b) {
    if (path_proves(path, sym_le(a, b))) {
        return a;
    }
    return path_proves(path, sym_le(b, a)) ? b : NULL;
}

Sym path_min(Path *path, Sym a, Sym b) {
    Sym smaller = smaller_if_proved(path, a, b);
    return smaller ? smaller : sym_min(a, b);
}

Sym path_max(Path *path, Sym a, Sym b) {
    Sym smaller = smaller_if_proved(path, b, a);
    if (!smaller) {
        return sym_max(a, b);
    }
    return smaller == a ? b : a;
}

Sym path_select(Path *path, Sym condition, Sym if_true, Sym if_false) {
    if (if_true == if_false || path_proves(path, condition)) {
        return if_true;
    }
    return path_proves(path, sym_not(condition)) ? if_false
                                                 : sym_select(condition, if_true, if_false);
}

static Sym atom_tightened(Path *path, Sym atom) {
    const Sym *operands = atom->operands;
    switch (atom->kind) {
    case SYM_QUOTIENT: {
        Sym divisor = path_tightened(path, operands[1]);
        Divided parts = sym_long_division(path_tightened(path, operands[0]), divisor);
        bool is_remainder = path_proves(path, sym_in_range(parts.rest, divisor));
        return is_remainder ? parts.whole
                            : sym_floor_div(path_tightened(path, operands[0]), divisor);
    }
    case SYM_MIN:
        return path_min(path, path_tightened(path, operands[0]), path_tightened(path, operands[1]));
    case SYM_MAX:
        return path_max(path, path_tightened(path, operands[0]), path_tightened(path, operands[1]));
    case SYM_SELECT:
        return path_select(path, operands[0], path_tightened(path, operands[1]),
                           path_tightened(path, operands[2]));
    default:
        return atom;
    }
}

Sym path_tightened(Path *path, Sym e) {
    Sym sum = sym_int(e->pool, 0);
    for (size_t i = 0; i < e->term_count; i++) {
        Sym product = sym_int(e->pool, e->terms[i].coefficient);
        for (size_t k = 0; k < e->terms[i].factor_count; k++) {
            product = sym_times(product, atom_tightened(path, e->terms[i].factors[k]));
        }
        sum = sym_add_scaled(sum, 1, product);
    }
    return sum;
}
