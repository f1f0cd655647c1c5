/*
 * Starts that are spread evenly, `i * L // m`, multiply two unknowns, which the solver cannot
 * follow far. What matters about them is linear:
 *
 *     they run from 0 at i = 0 to L at i = m, and if L <= 62m, neighbours are at most 62 apart
 *
 * So each such quotient becomes a new unknown, of which only those facts are known.
 */
#include "analyzer/sym/node.h"

enum {
    MAX_SPREADS = 12,
    HEAVIEST_CONDITION = 20000,
    FIRST_SLOT = 1 << 28
};

typedef struct {
    Sym quotient, unknown;
    Sym slope, turn, rest; /* the dividend is slope * turn + rest */
    Sym span, gaps;        /* the slope and the divisor, halved if `round` has doubled both */
} Spread;

static Sym implies(Sym given, Sym follows) {
    return sym_or(sym_not(given), follows);
}

static bool find_spread(Sym atom, Syms atoms, Spread *spread) {
    if (atom->kind != SYM_QUOTIENT || sym_is_constant(atom->operands[1]) ||
        atom->operands[1]->has_index) {
        return false;
    }
    for (size_t i = 0; i < atoms.count; i++) {
        Sym slope = NULL;
        Sym rest = NULL;
        if (atoms.items[i]->kind == SYM_INDEX &&
            sym_linear_in(atom->operands[0], atoms.items[i], &slope, &rest) &&
            !sym_is_constant(slope) && !slope->has_index) {
            Divided parts = sym_long_division(atom->operands[0], slope);
            Sym two = sym_int(atom->pool, 2);
            Sym span = sym_exact_div(slope, two);
            Sym gaps = sym_exact_div(atom->operands[1], two);
            *spread = (Spread){atom,
                               NULL,
                               slope,
                               parts.whole,
                               parts.rest,
                               span && gaps ? span : slope,
                               span && gaps ? gaps : atom->operands[1]};
            return true;
        }
    }
    return false;
}

static Sym end_facts(Spread spread) {
    Sym divisor = spread.quotient->operands[1];
    Sym is_plain = sym_and(sym_ge_int(spread.slope, 0), sym_in_range(spread.rest, divisor));
    Sym facts = implies(sym_ge_int(spread.turn, 0), sym_ge_int(spread.unknown, 0));
    facts = sym_and(facts, implies(sym_le_int(spread.turn, 0), sym_le_int(spread.unknown, 0)));
    facts = sym_and(facts,
                    implies(sym_le(spread.turn, spread.gaps), sym_le(spread.unknown, spread.span)));
    facts = sym_and(facts,
                    implies(sym_ge(spread.turn, spread.gaps), sym_ge(spread.unknown, spread.span)));
    return implies(is_plain, facts);
}

/* The likely bounds on the distance are the numbers that the divisor was worked out with. */
static Sym neighbour_facts(Spread low, Spread high) {
    Sym divisor = low.quotient->operands[1];
    Sym distance = sym_sub(high.unknown, low.unknown);
    Sym facts = sym_ge_int(distance, 0);
    Syms inside = sym_atoms(sym_arena(divisor), divisor);
    for (size_t i = 0; i < inside.count; i++) {
        Sym stride = inside.items[i]->kind == SYM_QUOTIENT ? inside.items[i]->operands[1] : NULL;
        if (stride && sym_is_constant(stride)) {
            facts = sym_and(facts, implies(sym_le(low.slope, sym_mul(stride, divisor)),
                                           sym_le(distance, stride)));
        }
    }
    return implies(sym_and(sym_ge_int(low.slope, 0), sym_gt_int(divisor, 0)), facts);
}

Sym sym_without_spreads(Sym condition) {
    if (!condition->has_index || !condition->has_size || condition->weight > HEAVIEST_CONDITION) {
        return NULL;
    }
    Arena *scratch = arena_child(sym_arena(condition));
    Syms atoms = sym_atoms(scratch, condition);
    Spread spreads[MAX_SPREADS];
    size_t count = 0;
    for (size_t i = 0; i < atoms.count && count < MAX_SPREADS; i++) {
        count += find_spread(atoms.items[i], atoms, &spreads[count]);
    }
    arena_free(scratch);
    Sym quotients[MAX_SPREADS];
    Sym unknowns[MAX_SPREADS];
    for (size_t i = 0; i < count; i++) {
        Interval range = spreads[i].quotient->bounds;
        if (!wide_fits_int64(range.high - range.low + 1)) {
            return NULL;
        }
        quotients[i] = spreads[i].quotient;
        unknowns[i] = sym_add_int(
            sym_index(FIRST_SLOT + (int)i, sym_int(condition->pool, range.high - range.low + 1)),
            range.low);
        spreads[i].unknown = unknowns[i];
    }
    for (size_t i = 0; i < count; i++) {
        condition = sym_and(condition, end_facts(spreads[i]));
        for (size_t k = 0; k < count; k++) {
            const Sym *low = spreads[i].quotient->operands;
            const Sym *high = spreads[k].quotient->operands;
            if (low[1] == high[1] && sym_sub(high[0], low[0]) == spreads[i].slope) {
                condition = sym_and(condition, neighbour_facts(spreads[i], spreads[k]));
            }
        }
    }
    return count ? sym_substitute(condition, quotients, unknowns, count) : NULL;
}
