/*
 * Each form of the map is an equation in variables with known ranges. The variable with the largest
 * coefficient is solved first: the others add up to something between 0 and a known most, which
 * leaves it a range of values. For windows of 3 at a step of 2, `offset = 2 * i + k` gives
 *
 *     for (i = offset > 2 ? (offset - 3) / 2 + 1 : 0; i < count && 2 * i <= offset; i++) {
 *         k = offset - 2 * i;
 *
 * Where the others stay below one step, the range is one value and there is no loop. A remap whose
 * value is known gives one more equation, for its position. Any order of solving is right, since
 * every variable is held to its range and every equation to 0; the order only saves turns.
 */
#include "codegen/plain/inverse.h"

enum {
    HELPER_SLOT = 16384 /* above those of any map or nest */
};

typedef struct {
    Sym index, extent;
    const IndexRemap *remap; /* NULL for a loop or a helper */
    bool is_known;
    bool is_settled; /* a remap: its value is tied to its position, or an equation will do that */
} SolverVariable;

typedef struct {
    PlainNest *nest;
    Formulas *formulas;
    Point typical;
    Writer *writer;
    VEC(SolverVariable) variables;
    VEC(Sym) equations; /* forms that must be 0; the last is being solved */
} Solver;

#define FORMAT(solver, ...) str_format((solver)->formulas->arena, __VA_ARGS__)

static const char *text(Solver *solver, Sym e) {
    return formula_text(solver->formulas, e, "bound");
}

static const char *name_of(const Solver *solver, const SolverVariable *variable) {
    return plain_name(solver->nest, variable->index);
}

static bool proves_at_least(const Solver *solver, Sym e, Wide least) {
    return path_proves(solver->formulas->path, sym_ge_int(e, least));
}

static Sym coefficient_of(Sym form, Sym index) {
    Sym coefficient = NULL;
    sym_linear_in(form, index, &coefficient, &form);
    return coefficient;
}

static Sym without(Sym form, Sym index) {
    return sym_sub(form, sym_mul(coefficient_of(form, index), index));
}

/* How many unknowns the form has, and the last of them. */
static size_t unknowns_in(Solver *solver, Sym form, SolverVariable **last) {
    size_t count = 0;
    for (size_t i = 0; i < solver->variables.count; i++) {
        SolverVariable *variable = &solver->variables.items[i];
        if (!variable->is_known && sym_mentions(form, variable->index)) {
            *last = variable;
            count++;
        }
    }
    return count;
}

/* A new variable, whose magnitude is at most `reach`. It is the caller's to declare. */
static Sym bind_helper(Solver *solver, const char *name, Sym reach) {
    Sym index =
        sym_index(HELPER_SLOT + (int)solver->formulas->variables.count, sym_add_int(reach, 1));
    formulas_must_hold(solver->formulas, sym_add_int(reach, 1));
    formulas_bind(solver->formulas,
                  (FormulaVariable){index, formulas_claim(solver->formulas, name), reach, false});
    return index;
}

static Sym add_unknown(Solver *solver, const char *name, Sym extent) {
    Sym index = bind_helper(solver, name, sym_add_int(extent, -1));
    VEC_PUSH(solver->formulas->arena, solver->variables,
             (SolverVariable){index, extent, NULL, 0, 0});
    return index;
}

static void declare(Solver *solver, const char *name, const char *value) {
    writer_line(solver->writer, "const Index %s = %s;", name, value);
}

/* Declares a variable for the text, unless that is one word. */
static const char *named(Solver *solver, const char *value, const char *role) {
    if (text_operand(solver->formulas->arena, value) == value) {
        return value;
    }
    const char *name = formulas_claim(solver->formulas, role);
    declare(solver, name, value);
    return name;
}

static void open_loop(Solver *solver, const char *name, const char *first, const char *condition) {
    writer_open(solver->writer, "for (Index %s = %s; %s; %s++)", name, first, condition, name);
}

/* For a remap whose position is known: works out its value, or checks the one that it has. */
static void settle_forwards(Solver *solver, SolverVariable *variable) {
    const IndexRemap *remap = variable->remap;
    const char *name = name_of(solver, variable);
    const char *position =
        named(solver, text(solver, remap->position), FORMAT(solver, "%s raw", name));
    const char *value = remap->kind == REMAP_FILL
                            ? position
                            : plain_remap_value(solver->formulas, remap, position, name);
    if (variable->is_known) {
        writer_open(solver->writer, "if (%s == %s)", name,
                    text_operand(solver->formulas->arena, value));
    } else {
        declare(solver, name, value);
    }
    if (!variable->is_known && remap->kind == REMAP_FILL) {
        writer_open(solver->writer, "if (%s >= 0 && %s < %s)", name, name,
                    text(solver, remap->length));
    }
    variable->is_known = variable->is_settled = true;
}

/* The least that the form can be, or with `sign` at -1, the least that its negation can. */
static Sym lowest(const Solver *solver, Sym form, Wide sign) {
    form = sym_mul_int(form, sign);
    Sym least = sym_int(sym_pool(form), 0);
    for (size_t i = 0; i < solver->variables.count; i++) {
        const SolverVariable *variable = &solver->variables.items[i];
        Sym step = path_min(solver->formulas->path, coefficient_of(form, variable->index),
                            sym_int(sym_pool(form), 0));
        least = sym_add(least, sym_mul(step, sym_add_int(variable->extent, -1)));
        form = without(form, variable->index);
    }
    return sym_add(least, form);
}

/* The form without the loops that were merged away, which stay at 0. */
static Sym as_merged(const Solver *solver, Sym form) {
    for (size_t i = 0; i < solver->nest->map->loops.count; i++) {
        Sym index = solver->nest->map->loops.items[i].index;
        form = plain_name(solver->nest, index) ? form : without(form, index);
    }
    return form;
}

/* The remainder that goes with a quotient, or the other way round; or NULL. */
static SolverVariable *partner_of(Solver *solver, const IndexRemap *remap) {
    bool divides = remap->kind == REMAP_QUOTIENT || remap->kind == REMAP_REMAINDER;
    RemapKind wanted = remap->kind == REMAP_QUOTIENT ? REMAP_REMAINDER : REMAP_QUOTIENT;
    for (size_t i = 0; divides && i < solver->variables.count; i++) {
        const IndexRemap *other = solver->variables.items[i].remap;
        if (other && other->kind == wanted && other->position == remap->position &&
            other->length == remap->length) {
            return &solver->variables.items[i];
        }
    }
    return NULL;
}

/* Loops over the place itself and its mirror images in the two borders. */
static Sym open_mirrors(Solver *solver, const IndexRemap *remap, const char *name) {
    int gap = remap->kind == REMAP_SYMMETRIC;
    Sym place = bind_helper(solver, FORMAT(solver, "%s raw", name), sym_mul_int(remap->length, 2));
    const char *raw = plain_name(solver->nest, place);
    const char *side = formulas_claim(solver->formulas, FORMAT(solver, "%s side", name));
    Sym mirror = sym_add_int(sym_mul_int(remap->length, 2), gap - 2);
    open_loop(solver, side, "0", FORMAT(solver, "%s < 3", side));
    declare(solver, raw,
            FORMAT(solver, "%s == 0 ? %s : %s == 1 ? %s : %s", side,
                   text(solver, sym_sub(sym_int(sym_pool(place), -gap), remap->index)), side, name,
                   text(solver, sym_sub(mirror, remap->index))));
    writer_open(solver->writer, "if (%s == 1 || %s < 0 || %s >= %s)", side, raw, raw,
                text(solver, remap->length));
    return place;
}

static bool is_resize(const IndexRemap *remap) {
    return remap->kind == REMAP_PICK && remap->pick->kind == MOVE_RESIZE;
}

/* Opens a bisection for the first value of `name`, from `first` up to `end`, that is not too low.
 */
static const char *open_bisection(Solver *solver, const char *name, const char *first,
                                  const char *end, const char **high) {
    const char *low = formulas_claim(solver->formulas, FORMAT(solver, "%s low", name));
    *high = formulas_claim(solver->formulas, FORMAT(solver, "%s high", name));
    writer_line(solver->writer, "Index %s = %s;", low, first);
    writer_open(solver->writer, "for (Index %s = %s; %s < %s;)", *high, end, low, *high);
    declare(solver, name, FORMAT(solver, "%s + ((%s - %s) >> 1)", low, *high, low));
    return low;
}

/* Ends it, and loops on from the value that it found. */
static void close_bisection(Solver *solver, const char *name, const char *is_too_low,
                            const char *low, const char *high, const char *end) {
    writer_line(solver->writer, "if (%s) {\n    %s = %s + 1;\n} else {\n    %s = %s;\n}",
                is_too_low, low, name, high, name);
    writer_close(solver->writer);
    open_loop(solver, name, low, FORMAT(solver, "%s < %s", name, end));
}

/* Loops over the positions that give the remap's value. A list has them all tried. */
static Sym open_positions(Solver *solver, const IndexRemap *remap, const char *name) {
    Sym position = as_merged(solver, remap->position);
    Sym reach = sym_add(formula_reach(solver->formulas, position), remap->length);
    Sym place = bind_helper(solver, FORMAT(solver, "%s raw", name), reach);
    const char *raw = plain_name(solver->nest, place);
    const char *low = text(solver, lowest(solver, position, 1));
    const char *high = text(solver, sym_neg(lowest(solver, position, -1)));
    if (is_resize(remap)) {
        const char *value = plain_remap_value(solver->formulas, remap, raw, name);
        const char *end = FORMAT(solver, "%s + 1", high);
        low = open_bisection(solver, raw, low, end, &high);
        close_bisection(solver, raw, FORMAT(solver, "%s < %s", value, name), low, high, end);
        writer_line(solver->writer, "if (%s > %s) {\n    break;\n}", value, name);
        return place;
    }
    if (remap->kind != REMAP_CLAMP) {
        open_loop(solver, raw, low, FORMAT(solver, "%s <= %s", raw, high));
        writer_open(solver->writer, "if (%s == (%s))", name,
                    plain_remap_value(solver->formulas, remap, raw, name));
        return place;
    }
    open_loop(solver, raw, FORMAT(solver, "%s == 0 ? %s : %s", name, low, name),
              FORMAT(solver, "%s <= (%s == %s ? %s : %s)", raw, name,
                     text(solver, sym_add_int(remap->length, -1)), high, name));
    return place;
}

/* For a remap whose value is known: what its position must be. It may bring in an unknown. */
static Sym position_for_value(Solver *solver, const IndexRemap *remap) {
    const char *name = plain_name(solver->nest, remap->index);
    SolverVariable *partner = partner_of(solver, remap);
    Sym other = partner ? partner->index : NULL;
    if (partner) {
        partner->is_settled = true;
    }
    switch (remap->kind) {
    case REMAP_FILL:
        return remap->index;
    case REMAP_REFLECT:
    case REMAP_SYMMETRIC:
        return open_mirrors(solver, remap, name);
    case REMAP_QUOTIENT:
        other = other ? other : add_unknown(solver, FORMAT(solver, "%s rest", name), remap->length);
        return sym_add(sym_mul(remap->length, remap->index), other);
    case REMAP_WRAP:
    case REMAP_REMAINDER:
        if (!other) {
            Sym position = as_merged(solver, remap->position);
            Sym first = sym_floor_div(lowest(solver, position, 1), remap->length);
            Sym last = sym_floor_div(sym_neg(lowest(solver, position, -1)), remap->length);
            Sym laps = sym_add_int(sym_sub(last, first), 1);
            other = sym_add(first, add_unknown(solver, FORMAT(solver, "%s lap", name), laps));
        }
        return sym_add(sym_mul(remap->length, other), remap->index);
    default:
        return open_positions(solver, remap, name);
    }
}

static void settle_backwards(Solver *solver, SolverVariable *variable) {
    const IndexRemap *remap = variable->remap;
    variable->is_settled = true;
    Sym equation = sym_sub(as_merged(solver, remap->position), position_for_value(solver, remap));
    VEC_PUSH(solver->formulas->arena, solver->equations, equation);
}

/* Of an equation without one variable: the others add up to between 0 and `most` above `least`. */
typedef struct {
    Sym least; /* a form in what is known */
    Sym most;
} Others;

static Others others_in(Solver *solver, Sym form) {
    Sym known = form;
    for (size_t i = 0; i < solver->variables.count; i++) {
        const SolverVariable *variable = &solver->variables.items[i];
        known = variable->is_known ? known : without(known, variable->index);
    }
    Sym low = lowest(solver, sym_sub(form, known), 1);
    Sym high = sym_neg(lowest(solver, sym_sub(form, known), -1));
    return (Others){sym_add(known, low), sym_sub(high, low)};
}

/* The one unknown that a remap follows without ever turning back, or NULL. Such remaps are resized
 * places, and the starts of shifted and spread windows, which skip most values. */
static SolverVariable *followed_by(Solver *solver, const SolverVariable *remapped) {
    const IndexRemap *remap = remapped->remap;
    SolverVariable *only = NULL;
    bool follows =
        remap && !remapped->is_known && !remapped->is_settled && !remap->is_padding &&
        (remap->kind == REMAP_CLAMP || remap->kind == REMAP_QUOTIENT || is_resize(remap)) &&
        !partner_of(solver, remap) && unknowns_in(solver, remap->position, &only) == 1;
    return follows ? only : NULL;
}

/* The terms of an equation that a variable moves, itself or through remaps that follow it. */
typedef struct {
    Sym terms; /* NULL unless a remap is among them, and all go one way */
    bool falls;
} Followers;

static Followers followers_of(Solver *solver, Sym equation, const SolverVariable *variable) {
    Sym own = coefficient_of(equation, variable->index);
    Sym terms = sym_mul(own, variable->index);
    Sym rise = sym_ge_int(own, 0);
    Sym fall = sym_le_int(own, 0);
    bool has_remap = false;
    for (size_t i = 0; i < solver->variables.count; i++) {
        const SolverVariable *remapped = &solver->variables.items[i];
        if (sym_mentions(equation, remapped->index) && followed_by(solver, remapped) == variable) {
            Sym coefficient = coefficient_of(equation, remapped->index);
            Sym slope =
                sym_mul(coefficient, coefficient_of(remapped->remap->position, variable->index));
            terms = sym_add(terms, sym_mul(coefficient, remapped->index));
            rise = sym_and(rise, sym_ge_int(slope, 0));
            fall = sym_and(fall, sym_le_int(slope, 0));
            has_remap = true;
        }
    }
    bool rises = has_remap && path_proves(solver->formulas->path, rise);
    bool falls = has_remap && !rises && path_proves(solver->formulas->path, fall);
    return (Followers){rises || falls ? terms : NULL, falls};
}

/* Declares the variable from the count of turns, and the remaps among the terms from the variable.
 */
static void declare_followers(Solver *solver, const SolverVariable *variable, Followers followers,
                              const char *turn, bool for_good) {
    if (followers.falls) {
        declare(solver, name_of(solver, variable),
                FORMAT(solver, "%s - 1 - %s", text(solver, variable->extent), turn));
    }
    for (size_t i = 0; i < solver->variables.count; i++) {
        SolverVariable *remapped = &solver->variables.items[i];
        if (!remapped->is_known && sym_mentions(followers.terms, remapped->index)) {
            settle_forwards(solver, remapped);
            remapped->is_known = remapped->is_settled = for_good;
        }
    }
}

/* Bisects for the first turn at which the terms are large enough, and goes on while they fit. */
static void solve_by_bisecting(Solver *solver, Sym equation, SolverVariable *variable,
                               Followers followers) {
    Others others = others_in(solver, sym_sub(equation, followers.terms));
    Sym least = sym_add(followers.terms, others.least);
    const char *turn = name_of(solver, variable);
    if (followers.falls) {
        turn = formulas_claim(solver->formulas, FORMAT(solver, "%s back", turn));
    }
    const char *extent = text(solver, variable->extent);
    const char *high = NULL;
    variable->is_known = true;
    const char *low = open_bisection(solver, turn, "0", extent, &high);
    declare_followers(solver, variable, followers, turn, false);
    const char *most = text(solver, sym_add(least, others.most));
    close_bisection(solver, turn, FORMAT(solver, "%s < 0", most), low, high, extent);
    declare_followers(solver, variable, followers, turn, true);
    writer_line(solver->writer, "if (%s > 0) {\n    break;\n}", text(solver, least));
}

static void solve_by_trying(Solver *solver, SolverVariable *variable) {
    const char *name = name_of(solver, variable);
    open_loop(solver, name, "0", FORMAT(solver, "%s < %s", name, text(solver, variable->extent)));
    variable->is_known = true;
}

/* `step * variable` must lie from `room - most` to `room`. Gives whether that took a loop. */
static bool solve_by_dividing(Solver *solver, Sym equation, SolverVariable *variable) {
    Formulas *formulas = solver->formulas;
    Sym step = coefficient_of(equation, variable->index);
    Others others = others_in(solver, without(equation, variable->index));
    const char *name = name_of(solver, variable);
    const char *role = FORMAT(solver, "%s step", name);
    const char *extent = text(solver, variable->extent);
    const char *room = text(solver, sym_neg(others.least));
    variable->is_known = true;
    if (sym_is_int(step, 1) && sym_is_int(others.most, 0)) {
        declare(solver, name, room);
        writer_open(solver->writer, "if (%s >= 0 && %s < %s)", name, name, extent);
        return false;
    }
    room = named(solver, room, FORMAT(solver, "%s room", name));
    const char *last = formula_quotient(formulas, room, step, role);
    writer_open(solver->writer, "if (%s >= 0)", room);
    if (proves_at_least(solver, sym_sub(step, others.most), 1)) {
        declare(solver, name, last);
        writer_open(solver->writer, "if (%s < %s)", name, extent);
        return false;
    }
    const char *most = text(solver, others.most);
    const char *first =
        formula_quotient(formulas, FORMAT(solver, "%s - %s - 1", room, most), step, role);
    last = named(solver, last, FORMAT(solver, "%s last", name));
    open_loop(solver, name, FORMAT(solver, "%s > %s ? %s + 1 : 0", room, most, first),
              FORMAT(solver, "%s <= %s && %s < %s", name, last, name, extent));
    return true;
}

/* About how far a step of the variable moves the equation. Of equals, one with followers wins. */
static Wide weight_of(Solver *solver, Sym equation, const SolverVariable *variable) {
    Sym terms = followers_of(solver, equation, variable).terms;
    Point typical = solver->typical;
    if (!terms) {
        return 2 * wide_abs(sym_evaluate(coefficient_of(equation, variable->index), typical));
    }
    Wide span =
        -sym_evaluate(sym_add(lowest(solver, terms, -1), lowest(solver, terms, 1)), typical);
    return 2 * (span / wide_max(sym_evaluate(variable->extent, typical) - 1, 1)) + 1;
}

static bool is_to_be_solved(Solver *solver, Sym equation, const SolverVariable *variable) {
    const SolverVariable *leader = followed_by(solver, variable);
    if (variable->is_known || (leader && followers_of(solver, equation, leader).terms)) {
        return false;
    }
    return sym_mentions(equation, variable->index) ||
           followers_of(solver, equation, variable).terms;
}

static SolverVariable *heaviest_unknown(Solver *solver, Sym equation) {
    SolverVariable *heaviest = NULL;
    Wide most = -1;
    for (size_t i = 0; i < solver->variables.count; i++) {
        SolverVariable *variable = &solver->variables.items[i];
        if (!is_to_be_solved(solver, equation, variable)) {
            continue;
        }
        Wide weight = weight_of(solver, equation, variable);
        if (weight > most) {
            most = weight;
            heaviest = variable;
        }
    }
    return heaviest;
}

static void solve_one(Solver *solver) {
    Sym equation = solver->equations.items[solver->equations.count - 1];
    SolverVariable *variable = heaviest_unknown(solver, equation);
    if (!variable) {
        writer_open(solver->writer, "if (%s == 0)", text(solver, equation));
        solver->equations.count--;
        return;
    }
    Followers followers = followers_of(solver, equation, variable);
    Sym step = coefficient_of(equation, variable->index);
    bool took_loop = true;
    if (followers.terms) {
        solve_by_bisecting(solver, equation, variable, followers);
    } else if (proves_at_least(solver, step, 1) || proves_at_least(solver, sym_neg(step), 1)) {
        equation = proves_at_least(solver, step, 1) ? equation : sym_neg(equation);
        took_loop = solve_by_dividing(solver, equation, variable);
        /* A last unknown with a step of 1 leaves nothing over. */
        SolverVariable *left = NULL;
        solver->equations.count -= unknowns_in(solver, equation, &left) == 0 &&
                                   sym_is_int(coefficient_of(equation, variable->index), 1);
    } else {
        solve_by_trying(solver, variable);
    }
    /* Most turns of such a loop may give no position: find that out before any loop inside it. */
    if (took_loop && variable->remap && !variable->is_settled &&
        !partner_of(solver, variable->remap)) {
        settle_backwards(solver, variable);
    }
}

/* Takes the next step, or gives false if all is known and holds. */
static bool solve_further(Solver *solver) {
    SolverVariable *unknown = NULL;
    for (size_t i = 0; i < solver->variables.count; i++) {
        SolverVariable *variable = &solver->variables.items[i];
        if (variable->remap && !variable->is_settled &&
            unknowns_in(solver, variable->remap->position, &unknown) == 0) {
            settle_forwards(solver, variable);
            return true;
        }
    }
    if (solver->equations.count > 0) {
        solve_one(solver);
        return true;
    }
    for (size_t i = solver->variables.count; i-- > 0;) {
        SolverVariable *variable = &solver->variables.items[i];
        if (variable->remap && variable->is_known && !variable->is_settled) {
            settle_backwards(solver, variable);
            return true;
        }
    }
    /* A loop that moves nothing in the source, as after `expand`. */
    for (size_t i = 0; i < solver->variables.count; i++) {
        if (!solver->variables.items[i].is_known) {
            solve_by_trying(solver, &solver->variables.items[i]);
            return true;
        }
    }
    return false;
}

static bool leads_to(const IndexMap *map, size_t remap, Sym offset) {
    Sym index = map->remaps.items[remap].index;
    bool leads = sym_mentions(offset, index);
    for (size_t i = remap + 1; !leads && i < map->remaps.count; i++) {
        leads = sym_mentions(map->remaps.items[i].position, index) && leads_to(map, i, offset);
    }
    return leads;
}

void plain_open_inverse(PlainNest *nest, const IndexMap *piece, Sym offset, Point typical,
                        Writer *writer) {
    Arena *arena = nest->formulas->arena;
    Solver solver = {
        .nest = nest, .formulas = nest->formulas, .typical = typical, .writer = writer};
    for (size_t i = 0; i < nest->loops.count; i++) {
        const IndexLoop *loop = &nest->loops.items[i];
        VEC_PUSH(arena, solver.variables,
                 (SolverVariable){.index = loop->index, .extent = loop->extent});
    }
    for (size_t i = 0; i < nest->map->remaps.count; i++) {
        const IndexRemap *remap = &nest->map->remaps.items[i];
        if (piece != nest->map && !leads_to(nest->map, i, piece->offset)) {
            continue;
        }
        VEC_PUSH(arena, solver.variables,
                 (SolverVariable){.index = remap->index,
                                  .extent = sym_operand(remap->index, 0),
                                  .remap = remap});
    }
    VEC_PUSH(arena, solver.equations, sym_sub(as_merged(&solver, piece->offset), offset));
    while (solve_further(&solver)) {
    }
}
