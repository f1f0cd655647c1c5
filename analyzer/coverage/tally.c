/* Terms that share no loop are independent, so their tallies convolve. A loop alone repeats the
 * line, and a remap alone folds the line of its position. Terms that depend on one another are
 * taken a row at a time if a division ties them, and are otherwise enumerated. */
#include "analyzer/coverage/tally.h"

#include "analyzer/index/remap.h"
#include <stdlib.h>

typedef VEC(Train) Trains;

static int64_t fixed(Sym e) {
    return (int64_t)sym_value(e);
}

static void join_groups(size_t *groups, size_t count, size_t a, size_t b) {
    size_t kept = a < b ? a : b;
    for (size_t i = 0; i < count; i++) {
        groups[i] = groups[i] == a || groups[i] == b ? kept : groups[i];
    }
}

const size_t *tally_groups(Nest *nest, const Form *forms, size_t count) {
    size_t variables = nest->variables.count;
    size_t *groups = ARENA_ARRAY(nest->arena, size_t, count);
    size_t *users = ARENA_ARRAY(nest->arena, size_t, variables); /* counted from 1 */
    for (size_t i = 0; i < count; i++) {
        groups[i] = i;
        bool *used = ARENA_ARRAY(nest->arena, bool, variables);
        nest_mark_used(nest, forms[i], used);
        for (size_t n = 0; n < variables; n++) {
            if (used[n] && users[n]) {
                join_groups(groups, i + 1, groups[i], groups[users[n] - 1]);
            } else if (used[n]) {
                users[n] = i + 1;
            }
        }
    }
    return groups;
}

static void add_wrapped(Counting *counting, CountLine *remapped, CountLine line, FormRange range,
                        int64_t length) {
    Wide first = wide_floor_div(sym_value(range.low), length);
    Wide last = wide_floor_div(sym_value(range.high), length);
    for (Wide period = first; period <= last && counting_spend(counting, 1); period++) {
        int64_t start = (int64_t)period * length;
        line_add(counting, remapped, line_clip(counting, line, start, start + length), 1, -start);
    }
}

static CountLine tally_remap(Tally *tally, const Variable *remap) {
    Counting *counting = tally->counting;
    Nest *nest = tally->nest;
    Form position = form_tidy(nest, remap->position);
    CountLine line = tally_form(tally, position);
    int64_t length = fixed(remap->length);
    if (remap->kind == REMAP_WRAP || remap->kind == REMAP_REMAINDER) {
        CountLine wrapped = {.is_edges = line.is_edges};
        add_wrapped(counting, &wrapped, line, form_range(nest, position), length);
        return wrapped;
    }
    CountLine remapped = line_clip(counting, line, 0, length);
    if (remap->kind == REMAP_FILL) {
        return remapped;
    }
    CountLine below = line_clip(counting, line, -LINE_REACH, 0);
    CountLine above = line_clip(counting, line, length, LINE_REACH);
    if (remap->kind == REMAP_CLAMP) {
        line_add_point(counting, &remapped, 0, line_total(below));
        line_add_point(counting, &remapped, length - 1, line_total(above));
    } else {
        int64_t gap = remap->kind == REMAP_SYMMETRIC;
        line_add(counting, &remapped, below, -1, -gap);
        line_add(counting, &remapped, above, -1, 2 * (length - 1) + gap);
    }
    return remapped;
}

static CountLine scale(Counting *counting, CountLine line, int64_t factor) {
    if (factor == 0) {
        CountLine point = {.is_edges = false};
        line_add_point(counting, &point, 0, line_total(line));
        return point;
    }
    line = factor == 1 || factor == -1 ? line : line_as_counts(counting, line);
    CountLine scaled = {.is_edges = line.is_edges};
    line_add(counting, &scaled, line, factor, 0);
    return scaled;
}

static CountLine convolve(Counting *counting, CountLine a, CountLine b) {
    if (b.is_edges && !a.is_edges) {
        return convolve(counting, b, a);
    }
    b = line_as_counts(counting, b);
    CountLine sum = {.is_edges = a.is_edges};
    for (size_t i = 0; i < b.trains.count && counting->work_left >= 0; i++) {
        line_merge(counting, &sum, line_repeat(counting, a, b.trains.items[i]));
    }
    return sum;
}

static int by_period_then_longest(const void *a, const void *b) {
    const Train *first = a;
    const Train *second = b;
    if (first->period != second->period) {
        return first->period < second->period ? -1 : 1;
    }
    return (first->count < second->count) - (first->count > second->count);
}

/* Loops that run on from one another are joined first, as that leaves the fewest trains. */
static CountLine repeat_by_loops(Counting *counting, CountLine line, Trains loops) {
    if (loops.count > 1) {
        qsort(loops.items, loops.count, sizeof *loops.items, by_period_then_longest);
    }
    for (size_t i = 0; i < loops.count; i++) {
        Train loop = loops.items[i];
        for (size_t j = i + 1; j < loops.count; j++) {
            Train *outer = &loops.items[j];
            if (outer->period == (Wide)loop.period * loop.count) {
                loop.start += outer->start;
                loop.count *= outer->count;
                *outer = (Train){0, 1, 1, 1};
            }
        }
        line = line_repeat(counting, line, loop);
    }
    return line;
}

static Train loop_train(FormTerm term) {
    int64_t step = fixed(term.coefficient);
    int64_t count = fixed(term.variable->extent);
    return (Train){step < 0 ? step * (count - 1) : 0, step < 0 ? -step : step, count, 1};
}

static Form group_terms(Nest *nest, Form form, const size_t *groups, size_t group) {
    VEC(FormTerm) terms = {0};
    for (size_t i = group; i < form.count; i++) {
        if (groups[i] == group) {
            VEC_PUSH(nest->arena, terms, form.terms[i]);
        }
    }
    return (Form){terms.items, terms.count, sym_int(nest->pool, 0)};
}

static bool fits_on_a_line(Form form) {
    Wide reach = wide_abs(sym_value(form.constant));
    for (size_t i = 0; i < form.count; i++) {
        FormTerm term = form.terms[i];
        Wide step = wide_max(1, wide_abs(sym_value(term.coefficient)));
        reach = wide_add(reach, wide_mul(step, sym_value(term.variable->extent)));
    }
    return reach < LINE_REACH;
}

/*
 * An uneven reshape divides a position into a row and a column. If nothing else depends on the
 * position's loops, then within one row the quotient is a constant and the remainder is like a
 * loop, whose counts are that row of the position's line. The terms are then independent again.
 */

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

/* As tally_form, for one value of a quotient at a time. False if no quotient allows that. */
static bool tally_by_rows(Tally *tally, Form form, CountLine *line) {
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

static CountLine tally_tied(Tally *tally, Form form) {
    CountLine line = {.is_edges = false};
    if (tally->rows_open > 0) {
        counting_spend(tally->counting, tally_by_rows(tally, form, &line) ? 0 : INT64_MAX);
        return line;
    }
    /* Rows may turn out not to come apart, so half of the work is kept for enumeration. */
    int64_t kept = tally->counting->work_left / 2;
    tally->counting->work_left -= kept;
    bool done = tally_by_rows(tally, form, &line) && tally->counting->work_left >= 0;
    tally->counting->work_left += kept;
    return done ? line : tally_by_enumeration(tally->counting, tally->nest, form);
}

static CountLine tally_group(Tally *tally, Form group) {
    const Variable *variable = group.terms[0].variable;
    if (group.count > 1 || (variable->is_remap &&
                            (variable->kind == REMAP_QUOTIENT || variable->kind == REMAP_PICK))) {
        return tally_tied(tally, group);
    }
    CountLine line =
        variable->is_remap ? tally_remap(tally, variable) : *tally->given[variable->number];
    return scale(tally->counting, line, fixed(group.terms[0].coefficient));
}

CountLine tally_form(Tally *tally, Form form) {
    Counting *counting = tally->counting;
    Nest *nest = tally->nest;
    CountLine line = {.is_edges = false};
    if (!counting_spend(counting, fits_on_a_line(form) ? 1 : INT64_MAX)) {
        return line;
    }
    Form *variables = ARENA_ARRAY(nest->arena, Form, form.count);
    for (size_t i = 0; i < form.count; i++) {
        variables[i] = form_of(nest, form.terms[i].variable);
    }
    const size_t *groups = tally_groups(nest, variables, form.count);
    Trains loops = {0};
    line_add_point(counting, &line, fixed(form.constant), 1);
    for (size_t i = 0; i < form.count; i++) {
        Form group = group_terms(nest, form, groups, i);
        FormTerm term = form.terms[i];
        if (group.count == 1 && !term.variable->is_remap && !tally->given[term.variable->number]) {
            VEC_PUSH(nest->arena, loops, loop_train(term));
        } else if (group.count > 0) {
            line = convolve(counting, tally_group(tally, group), line);
        }
    }
    return repeat_by_loops(counting, line, loops);
}
