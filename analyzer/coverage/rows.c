/*
 * An uneven reshape divides a position into a row and a column. If nothing else depends on the
 * position's loops, then within one row the quotient is a constant and the remainder is like a
 * loop, whose counts are that row of the position's line. The terms are then independent again.
 */
#include "analyzer/coverage/tally.h"
#include "analyzer/index/remap.h"

enum {
    WORK_PER_ROW = 128,
    WORK_PER_VARIABLE = 8
};

typedef struct {
    Variable *quotient, *remainder;
} Cut;

/* While a cut is open, its remainder passes for a loop. */
static void open_cut(Nest *nest, Cut cut) {
    cut.quotient->pinned = sym_int(nest->pool, 0);
    cut.remainder->is_remap = false;
}

static void close_cut(Cut cut) {
    cut.quotient->pinned = NULL;
    cut.remainder->is_remap = true;
}

static bool frees_its_loops(Nest *nest, Form form, Cut cut) {
    const bool *below = nest_used_by_terms(nest, form_tidy(nest, cut.quotient->position));
    open_cut(nest, cut);
    const bool *above = nest_used_by_terms(nest, form);
    close_cut(cut);
    bool is_shared = false;
    for (size_t n = 0; n < nest->variables.count; n++) {
        is_shared = is_shared || (below[n] && above[n]);
    }
    return !is_shared;
}

static bool find_cut(Nest *nest, Form form, Cut *cut) {
    const bool *used = nest_used_by_terms(nest, form);
    for (size_t n = 0; n < nest->variables.count; n++) {
        Variable *remainder = nest->variables.items[n];
        *cut = (Cut){remainder->quotient, remainder};
        if (cut->quotient && used[cut->quotient->number] && frees_its_loops(nest, form, *cut)) {
            return true;
        }
    }
    return false;
}

/* Pins each remap that has become a constant, but for fills, which must still be tested. */
static const bool *pin_constant_remaps(Nest *nest, Cut cut, const bool *used) {
    bool *pinned = ARENA_ARRAY(nest->arena, bool, nest->variables.count);
    for (size_t n = cut.remainder->number + 1; n < nest->variables.count; n++) {
        Variable *remap = nest->variables.items[n];
        if (used[n] && remap->is_remap && remap->kind != REMAP_FILL) {
            Form position = form_tidy(nest, remap->position);
            pinned[n] = position.count == 0;
            remap->pinned = pinned[n] ? remap_formula(remap, position.constant) : NULL;
        }
    }
    return pinned;
}

/* The form without its pinned terms. The remainder's counts matter even if its value does not. */
static Form row_form(Nest *nest, Form form, Cut cut) {
    VEC(FormTerm) terms = {0};
    Sym constant = form.constant;
    for (size_t i = 0; i < form.count; i++) {
        FormTerm term = form.terms[i];
        if (term.variable->pinned) {
            constant = sym_add(constant, sym_mul(term.coefficient, term.variable->pinned));
        } else {
            VEC_PUSH(nest->arena, terms, term);
        }
    }
    if (!nest_used_by_terms(nest, form)[cut.remainder->number]) {
        VEC_PUSH(nest->arena, terms, (FormTerm){cut.remainder, sym_int(nest->pool, 0)});
    }
    return (Form){terms.items, terms.count, constant};
}

static CountLine tally_row(Tally *tally, Form form, Cut cut, int64_t row,
                           const CountLine *columns) {
    Nest *nest = tally->nest;
    ArenaMark mark = arena_mark(nest->arena);
    cut.quotient->pinned = sym_int(nest->pool, row);
    tally->given[cut.remainder->number] = columns;
    const bool *pinned = pin_constant_remaps(nest, cut, nest_used_by_terms(nest, form));
    CountLine line = tally_form(tally, row_form(nest, form, cut));
    for (size_t n = 0; n < nest->variables.count; n++) {
        nest->variables.items[n]->pinned = pinned[n] ? NULL : nest->variables.items[n]->pinned;
    }
    tally->given[cut.remainder->number] = NULL;
    arena_rewind(nest->arena, mark);
    return line;
}

bool tally_by_rows(Tally *tally, Form form, CountLine *line) {
    Nest *nest = tally->nest;
    Counting *counting = tally->counting;
    Cut cut;
    if (!find_cut(nest, form, &cut)) {
        return false;
    }
    Form position = form_tidy(nest, cut.quotient->position);
    FormRange range = form_range(nest, position);
    int64_t length = (int64_t)sym_value(cut.quotient->length);
    Wide first = wide_floor_div(sym_value(range.low), length);
    Wide rows = wide_floor_div(sym_value(range.high), length) - first + 1;
    Wide work = wide_mul(rows, WORK_PER_ROW + WORK_PER_VARIABLE * (Wide)nest->variables.count);
    if (work > counting->work_left) {
        return false;
    }
    counting_spend(counting, work);
    CountLine positions = tally_form(tally, position);
    open_cut(nest, cut);
    tally->rows_open++;
    for (int64_t row = (int64_t)first; row < first + rows && counting->work_left >= 0; row++) {
        CountLine clipped = line_clip(counting, positions, row * length, (row + 1) * length);
        CountLine columns = {.is_edges = clipped.is_edges};
        line_add(counting, &columns, clipped, 1, -row * length);
        if (columns.trains.count > 0) {
            line_merge(counting, line, tally_row(tally, form, cut, row, &columns));
        }
    }
    tally->rows_open--;
    close_cut(cut);
    return true;
}
