/*
 * Branch and bound. At each node the system is narrowed until nothing more follows (narrow.c and
 * eliminate.c), and its origin is tried. If that fails, the node branches on a constraint that the
 * origin breaks: by the parts of an `or`, or by the range of an unknown. An unknown is first tried
 * at the end that the constraint favours, and from then on halved.
 *
 * Is there a point with x*y == 6 and x + y <= 5, both in [0, 100]? Narrowing gives x, y <= 5, and
 * from the product x, y >= 2, and so x, y <= 3. With u = x - 2 and v = y - 2 that leaves
 * u*v + 2*u + 2*v == 2, which the origin breaks. The branch u = 1 gives v = 0: x = 3 and y = 2.
 *
 * To maximize, each point that is found sets the goal of beating it, which narrows like a
 * constraint.
 */
#include "analyzer/sym/solver/search.h"

#include "analyzer/sym/node.h"
#include "analyzer/sym/solver/system.h"

enum {
    MAX_TIGHTENINGS = 4, /* in a row: two inequalities can shave each other a unit at a time */
    MAX_ROUNDS = 200,
    MAX_SEARCH_DEPTH = 600,
    FIRST_ALLOWANCE = 150
};

/* No one way of branching suits every system, so they take turns with a growing allowance. */
typedef struct {
    bool narrowest_first;
    bool straightens;
    Wide lists_divisors_below;
} Strategy;

static const Strategy STRATEGIES[] = {
    {false, false, 32}, {true, true, 0}, {false, true, 4096}, {true, false, 4096}};

typedef struct {
    PolyMaker maker;
    Lowering lowering;
    bool maximizing;
    Strategy strategy;
    int64_t stop_at; /* in terms handled */
    bool cut_short;
    int depth;
    SearchOutcome outcome;
} Search;

static bool is_over(Search *search) {
    if (search->maker.overflowed || search->maker.terms_handled > search->stop_at) {
        search->cut_short = true;
    }
    return search->cut_short || (search->outcome.found && !search->maximizing);
}

static void record_origin(Search *search, const System *system) {
    Wide values[MAX_UNKNOWNS];
    system_origin(system, values);
    SearchOutcome *outcome = &search->outcome;
    outcome->found = true;
    outcome->value = system->objective.constant;
    outcome->assignments.count = 0;
    for (size_t i = 0; i < search->lowering.atoms.count; i++) {
        Lowered lowered = search->lowering.atoms.items[i];
        Sym atom = lowered.atom;
        if (atom->kind == SYM_SIZE || atom->kind == SYM_INDEX) {
            Wide value = poly_evaluate(lowered.value, values);
            value *= atom->kind == SYM_SIZE ? atom->multiple_of : 1;
            search->maker.overflowed |= !wide_fits_int64(value);
            outcome->found &= wide_fits_int64(value);
            VEC_PUSH(sym_arena(atom), outcome->assignments, (Assignment){atom, (int64_t)value});
        }
    }
}

/* The first constraint that the origin breaks, a choice among the fewest parts if there is one. */
static const Constraint *broken_constraint(const System *system) {
    const Constraint *broken = NULL;
    for (size_t i = 0; i < system->constraints.count; i++) {
        const Constraint *constraint = &system->constraints.items[i];
        bool is_better =
            !broken ||
            (constraint->relation == ANY_OF &&
             (broken->relation != ANY_OF || constraint->part_count < broken->part_count));
        if (is_better && !constraint_holds_at_origin(constraint)) {
            broken = constraint;
        }
    }
    return broken;
}

static void try_origin(Search *search, System *system) {
    bool is_good = !search->outcome.found || system->objective.constant > search->outcome.value;
    if (is_good && !search->maker.overflowed && !broken_constraint(system)) {
        record_origin(search, system);
    }
    system->has_goal = search->outcome.found;
    system->goal = search->outcome.value + 1;
}

/* The narrowest unknown in a divisor, if its values are few enough to list; or 0. */
static UnknownId divisor_to_list(const Search *search, const System *system) {
    UnknownId best = 0;
    Wide narrowest = search->strategy.lists_divisors_below;
    UnknownSet left = system->divisors;
    for (UnknownId x; (x = set_take(&left));) {
        if (system->widths[x] > 0 && system->widths[x] < narrowest) {
            best = x;
            narrowest = system->widths[x];
        }
    }
    return best;
}

/* Narrows the system as far as it goes without branching. False if nothing is left to search. */
static bool narrow(Search *search, System *system) {
    int tightenings = 0;
    for (int round = 0; !system->is_empty; round++) {
        search->maker.terms_handled += TERMS_PER_STEP / 4;
        try_origin(search, system);
        if (is_over(search)) {
            return false;
        }
        system_tidy(system);
        if (system->is_empty || round == MAX_ROUNDS) {
            break;
        }
        if (tightenings++ < MAX_TIGHTENINGS && system_tighten_ranges(system)) {
            continue;
        }
        bool changed =
            system->is_empty || system_compare_pairs(system) || system_fix_monotone(system);
        if (!changed && !divisor_to_list(search, system)) {
            changed = system_solve_equation(system) ||
                      (search->strategy.straightens && system_straighten_inequality(system));
        }
        if (!changed) {
            break;
        }
        tightenings = 0;
    }
    return !system->is_empty;
}

static void explore(Search *search, System *system);

static void branch_on_parts(Search *search, System *system, size_t at) {
    Arena *arena = search->maker.arena;
    Constraint choice = system->constraints.items[at];
    for (size_t i = 0; i < choice.part_count && !is_over(search); i++) {
        ArenaMark mark = arena_mark(arena);
        System branch = system_copy(system);
        branch.constraints.items[at] = choice.parts[i];
        explore(search, &branch);
        arena_rewind(arena, mark);
        if (choice.parts[i].relation < ALL_OF && choice.part_count <= 8) {
            system_require(system, constraint_negated(&search->maker, &choice.parts[i]));
        }
    }
}

/* The end that `p` favours is tried alone first, since good points tend to lie at corners. */
static void branch_on_unknown(Search *search, System *system, UnknownId x, Poly p) {
    Interval slope = poly_slope(p, x, system->widths);
    bool upward = slope.high > -slope.low;
    Wide width = system->widths[x];
    Wide peel = upward ? width - 1 : 0;
    Wide cut = set_has(system->peeled, x) ? width / 2 : peel;
    system->peeled = set_with(system->peeled, x);
    for (int turn = 0; turn < 2 && !is_over(search); turn++) {
        ArenaMark mark = arena_mark(search->maker.arena);
        System branch = system_copy(system);
        bool upper = upward == (turn == 0);
        system_restrict(&branch, x, upper ? cut + 1 : 0, upper ? width : cut);
        explore(search, &branch);
        arena_rewind(search->maker.arena, mark);
    }
}

static UnknownId choose_unknown(const Search *search, const System *system, Poly p) {
    UnknownId best = 0;
    Wide best_score = 0;
    UnknownSet left = p.unknowns;
    for (UnknownId x; (x = set_take(&left));) {
        Interval slope = poly_slope(p, x, system->widths);
        Wide score = search->strategy.narrowest_first
                         ? -system->widths[x]
                         : wide_mul(wide_max(slope.high, -slope.low), system->widths[x]);
        if (!best || score > best_score) {
            best = x;
            best_score = score;
        }
    }
    return best;
}

static const Constraint *first_choice(const System *system) {
    for (size_t i = 0; i < system->constraints.count; i++) {
        if (system->constraints.items[i].relation == ANY_OF) {
            return &system->constraints.items[i];
        }
    }
    return NULL;
}

static void branch(Search *search, System *system) {
    UnknownId divisor = divisor_to_list(search, system);
    if (divisor) {
        branch_on_unknown(search, system, divisor, poly_constant(0));
        return;
    }
    const Constraint *broken = broken_constraint(system);
    const Constraint *choice = broken && broken->relation == ANY_OF ? broken : NULL;
    if (!choice && search->strategy.narrowest_first) {
        choice = first_choice(system);
    }
    if (choice) {
        branch_on_parts(search, system, (size_t)(choice - system->constraints.items));
        return;
    }
    bool seeks_better = search->maximizing && system->objective.count > 0 &&
                        !(broken && search->strategy.narrowest_first);
    Poly guide = seeks_better || !broken ? system->objective : broken->poly;
    UnknownId x = choose_unknown(search, system, guide);
    if (!x) {
        try_origin(search, system);
        return;
    }
    if (set_has(system->objective.unknowns, x)) {
        guide = system->objective;
    } else if (guide.constant > 0) {
        guide = poly_negate(&search->maker, guide);
    }
    branch_on_unknown(search, system, x, guide);
}

static void explore(Search *search, System *system) {
    search->cut_short |= ++search->depth > MAX_SEARCH_DEPTH;
    if (narrow(search, system)) {
        branch(search, system);
    }
    search->depth--;
}

static void take_turns(Search *search, const System *system, int64_t end) {
    PolyMaker *maker = &search->maker;
    int64_t allowance = (int64_t)FIRST_ALLOWANCE * TERMS_PER_STEP;
    for (size_t turn = 0; maker->terms_handled < end && allowance < INT64_MAX / 8; turn++) {
        ArenaMark mark = arena_mark(maker->arena);
        System start = system_copy(system);
        search->strategy = STRATEGIES[turn % COUNT_OF(STRATEGIES)];
        search->stop_at = (int64_t)wide_min((Wide)maker->terms_handled + allowance, end);
        search->cut_short = false;
        maker->overflowed = false;
        explore(search, &start);
        arena_rewind(maker->arena, mark);
        bool is_settled = search->outcome.found && !search->maximizing;
        if (is_settled || !(search->cut_short || maker->overflowed)) {
            search->outcome.complete = true;
            return;
        }
        allowance *= turn % COUNT_OF(STRATEGIES) == COUNT_OF(STRATEGIES) - 1 ? 6 : 1;
    }
}

SearchOutcome search_for(Arena *scratch, Sym condition, Sym objective, int64_t work_limit) {
    ArenaMark mark = arena_mark(scratch);
    Search state = {.maker = {.arena = scratch}, .maximizing = objective != NULL};
    System system = system_new(&state.maker);
    int64_t end = (int64_t)wide_min((Wide)work_limit * TERMS_PER_STEP, INT64_MAX);
    state.lowering = (Lowering){.system = &system, .stop_at = end};
    system_require(&system, lower_condition(&state.lowering, condition));
    system.objective = objective ? lower_integer(&state.lowering, objective) : poly_constant(0);
    if (!state.maker.overflowed) {
        take_turns(&state, &system, end);
    }
    state.outcome.work = 1 + state.maker.terms_handled / TERMS_PER_STEP;
    arena_rewind(scratch, mark);
    return state.outcome;
}
