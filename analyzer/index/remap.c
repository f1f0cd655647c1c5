/* Division, wrapping and reflection of forms, and the formulas of the remaps that they leave. */
#include "analyzer/index/remap.h"

#include "analyzer/graph/resize.h"
#include "analyzer/index/picks.h"

/* How often each kind's formula mentions its position. */
static size_t mentions(RemapKind kind) {
    switch (kind) {
    case REMAP_REFLECT:
    case REMAP_SYMMETRIC:
    case REMAP_PICK:
        return 4;
    case REMAP_WRAP:
    case REMAP_REMAINDER:
        return 2;
    default:
        return 1;
    }
}

/* The same variable if the nest has such a remap already, so that equal forms are alike. */
static Variable *share_remap(Nest *nest, Variable remap) {
    for (size_t i = 0; i < nest->variables.count; i++) {
        Variable *known = nest->variables.items[i];
        if (known->is_remap && known->kind == remap.kind && known->is_padding == remap.is_padding &&
            (!remap.pick || picks_are_alike(known->pick, remap.pick)) &&
            form_equal(nest, known->position, remap.position) &&
            nest_same(nest, known->length, remap.length)) {
            return known;
        }
    }
    remap.is_remap = true;
    remap.extent = remap.length;
    if (remap.kind == REMAP_QUOTIENT) {
        Sym highest =
            path_floor_div(nest->path, form_range(nest, remap.position).high, remap.length);
        remap.extent = sym_add_int(highest, 1);
    }
    remap.weight = 1;
    for (size_t i = 0; i < remap.position.count; i++) {
        remap.weight += mentions(remap.kind) * remap.position.terms[i].variable->weight;
    }
    return nest_add(nest, remap);
}

static Variable *nest_remap(Nest *nest, RemapKind kind, Form position, Sym length,
                            bool is_padding) {
    return share_remap(
        nest,
        (Variable){.kind = kind, .position = position, .length = length, .is_padding = is_padding});
}

Form form_remap_by(Nest *nest, const Move *pick, Form position, Sym length) {
    Variable remap = {.kind = REMAP_PICK, .position = position, .length = length, .pick = pick};
    return form_of(nest, share_remap(nest, remap));
}

bool form_is_within(Nest *nest, Form form, Sym length) {
    FormRange range = form_range(nest, form_tidy(nest, form));
    return nest_proves(nest, sym_and(sym_ge_int(range.low, 0), sym_lt(range.high, length)));
}

static Sym magnitude(Sym coefficient) {
    return sym_bounds(coefficient).high <= 0 ? sym_neg(coefficient) : coefficient;
}

/* Splits the term's loop so that its outer part moves by whole multiples of the divisor. */
static void split_at_divisor(Nest *nest, FormTerm term, Sym divisor) {
    Variable *loop = term.variable;
    Sym inner =
        loop->is_remap ? NULL : nest_exact_quotient(nest, divisor, magnitude(term.coefficient));
    if (!inner || sym_is_int(inner, 1) || !nest_proves(nest, sym_ge_int(inner, 1))) {
        return;
    }
    Sym outer = nest_exact_quotient(nest, loop->extent, inner);
    if (outer && !sym_is_int(outer, 1)) {
        nest->splits++;
        loop->outer = nest_add(nest, (Variable){.extent = outer, .weight = 1});
        loop->inner = nest_add(nest, (Variable){.extent = inner, .weight = 1});
    }
}

static Sym whole_multiples(Nest *nest, Sym coefficient, Sym divisor) {
    if (sym_is_constant(coefficient) && sym_is_constant(divisor)) {
        return sym_int(nest->pool, sym_value(coefficient) / sym_value(divisor));
    }
    return nest_exact_quotient(nest, coefficient, divisor);
}

/* Writes the form as quotient * divisor + remainder, with the remainder's lowest value in
 * [0, divisor). That is the division itself if its highest value is below the divisor too. */
static Division separate_multiples(Nest *nest, Form form, Sym divisor) {
    Division parts = {form_int(nest, 0), form_constant(form.constant)};
    for (size_t i = 0; i < form.count; i++) {
        Form variable = form_of(nest, form.terms[i].variable);
        Sym left = form.terms[i].coefficient;
        Sym multiples = whole_multiples(nest, left, divisor);
        if (multiples) {
            parts.quotient = form_add_scaled(nest, parts.quotient, variable, multiples);
            left = sym_sub(left, sym_mul(multiples, divisor));
        }
        if (!multiples || (sym_is_constant(left) && sym_is_constant(divisor))) {
            parts.remainder = form_add_scaled(nest, parts.remainder, variable, left);
        }
    }
    Sym lowest = form_range(nest, parts.remainder).low;
    if (!nest_proves(nest, sym_in_range(lowest, divisor))) {
        Sym carried = path_floor_div(nest->path, lowest, divisor);
        parts.quotient = form_shift(parts.quotient, carried);
        parts.remainder = form_shift(parts.remainder, sym_neg(sym_mul(carried, divisor)));
    }
    return parts;
}

static bool is_below(const Nest *nest, Form form, Sym limit) {
    return nest_proves(nest, sym_lt(form_range(nest, form).high, limit));
}

/* A factor of both that is neither 1 nor the divisor, or NULL. */
static Sym common_factor(const Nest *nest, Sym coefficient, Sym divisor) {
    Sym factor = magnitude(coefficient);
    if (sym_is_constant(factor) && sym_is_constant(divisor)) {
        factor = sym_int(nest->pool, wide_gcd(sym_value(factor), sym_value(divisor)));
    }
    bool proper = !sym_is_int(factor, 1) && factor != divisor && sym_exact_div(divisor, factor);
    return proper && nest_proves(nest, sym_ge_int(factor, 1)) ? factor : NULL;
}

/* (g * a + b) divided by g * d, where b is in [0, g), needs only a divided by d. That keeps inner
 * loops, such as one over channels, out of the remaps. */
static Division divide_unevenly(Nest *nest, Form form, Sym divisor) {
    for (size_t i = 0; i < form.count; i++) {
        Sym factor = common_factor(nest, form.terms[i].coefficient, divisor);
        if (!factor) {
            continue;
        }
        Division low = separate_multiples(nest, form, factor);
        if (is_below(nest, low.remainder, factor)) {
            Division high = form_divide(nest, low.quotient, sym_exact_div(divisor, factor));
            high.remainder = form_add_scaled(nest, low.remainder, high.remainder, factor);
            return high;
        }
    }
    Variable *quotient = nest_remap(nest, REMAP_QUOTIENT, form, divisor, false);
    Variable *remainder = nest_remap(nest, REMAP_REMAINDER, form, divisor, false);
    remainder->quotient = quotient;
    return (Division){form_of(nest, quotient), form_of(nest, remainder)};
}

Division form_divide(Nest *nest, Form form, Sym divisor) {
    if (sym_is_int(divisor, 0)) {
        return (Division){form_int(nest, 0), form_int(nest, 0)};
    }
    if (sym_is_int(divisor, 1)) {
        return (Division){form, form_int(nest, 0)};
    }
    form = form_tidy(nest, form);
    for (size_t i = 0; i < form.count; i++) {
        split_at_divisor(nest, form.terms[i], divisor);
    }
    Division parts = separate_multiples(nest, form_tidy(nest, form), divisor);
    if (is_below(nest, parts.remainder, divisor)) {
        return parts;
    }
    Division rest = divide_unevenly(nest, parts.remainder, divisor);
    rest.quotient = form_add(nest, parts.quotient, rest.quotient);
    return rest;
}

/* Inside a wrap, an earlier wrap by a multiple of the length changes nothing: a roll and its
 * inverse cancel. */
static Form drop_inner_wraps(Nest *nest, Form form, Sym length) {
    size_t at = 0;
    while (at < form.count) {
        FormTerm term = form.terms[at];
        const Variable *inner = term.variable;
        if (inner->is_remap && inner->kind == REMAP_WRAP && !inner->is_padding &&
            nest_exact_quotient(nest, sym_mul(term.coefficient, inner->length), length)) {
            form = form_without(nest, form, at);
            form = form_tidy(nest, form_add_scaled(nest, form, inner->position, term.coefficient));
            at = 0;
        } else {
            at++;
        }
    }
    return form;
}

/* Moves a position by whole periods, so that as much of it as can be is in the interior. */
static Form center_on_interior(Nest *nest, Form position, Sym length) {
    FormRange range = form_range(nest, position);
    if (!sym_is_constant(range.low) || !sym_is_constant(range.high) || !sym_is_constant(length)) {
        return position;
    }
    Wide middle = wide_floor_div(sym_value(range.low) + sym_value(range.high), 2);
    return form_shift(position, sym_mul_int(length, -wide_floor_div(middle, sym_value(length))));
}

Form form_remap(Nest *nest, RemapKind kind, Form position, Sym length, bool is_padding) {
    position = form_tidy(nest, position);
    if (form_is_within(nest, position, length)) {
        return position;
    }
    return form_of(nest, nest_remap(nest, kind, position, length, is_padding));
}

Form form_wrap(Nest *nest, Form position, Sym length) {
    if (sym_is_int(length, 0)) {
        return form_int(nest, 0);
    }
    if (form_is_within(nest, position, length)) {
        return position;
    }
    position = drop_inner_wraps(nest, form_tidy(nest, position), length);
    return form_remap(nest, REMAP_WRAP, center_on_interior(nest, position, length), length, false);
}

/* `gap` is 1 if the edge repeats. No pad reaches further than one mirror image. */
static Sym mirrored(Sym position, Sym length, int gap) {
    Sym ahead = sym_max(position, sym_add_int(sym_neg(position), -gap));
    return sym_min(ahead, sym_sub(sym_add_int(sym_mul_int(length, 2), gap - 2), ahead));
}

Form form_pick(Nest *nest, const Move *move, Form position) {
    Sym length = path_simplify(nest->path, move->from.sizes[move->axis]);
    PickDivision division;
    position = form_tidy(nest, position);
    if (sym_is_int(length, 1)) {
        return form_int(nest, 0);
    }
    if (!pick_divides(move, &division)) {
        Sym known = position.count == 0 && !move_interpolates(move)
                        ? pick_formula(move, position.constant)
                        : NULL;
        return known ? form_constant(known) : form_remap_by(nest, move, position, length);
    }
    Form dividend = form_add_scaled(nest, form_int(nest, division.offset), position,
                                    sym_int(nest->pool, division.slope));
    Form divided = form_divide(nest, dividend, sym_int(nest->pool, division.divisor)).quotient;
    return form_remap(nest, REMAP_CLAMP, divided, length, false);
}

Sym remap_formula(const Variable *remap, Sym position) {
    switch (remap->kind) {
    case REMAP_REFLECT:
    case REMAP_SYMMETRIC:
        return mirrored(position, remap->length, remap->kind == REMAP_SYMMETRIC);
    case REMAP_CLAMP:
        return sym_min(sym_max(position, sym_int(sym_pool(position), 0)),
                       sym_add_int(remap->length, -1));
    case REMAP_WRAP:
    case REMAP_REMAINDER:
        return sym_mod(position, remap->length);
    case REMAP_QUOTIENT:
        return sym_floor_div(position, remap->length);
    case REMAP_PICK: {
        Sym formula = pick_formula(remap->pick, position);
        return formula ? formula : variable_index(remap);
    }
    default:
        return position;
    }
}

Sym *nest_close(Nest *nest) {
    Sym *values = ARENA_ARRAY(nest->arena, Sym, nest->variables.count);
    for (size_t i = 0; i < nest->variables.count; i++) {
        const Variable *variable = nest->variables.items[i];
        if (!variable->is_remap && !variable->outer) {
            values[i] = variable_index(variable);
        }
    }
    for (size_t i = 0; i < nest->variables.count; i++) {
        const Variable *variable = nest->variables.items[i];
        if (variable->is_remap) {
            values[i] = remap_formula(variable, form_sym(nest, variable->position, values));
            nest->lacks_formula |= values[i] == variable_index(variable);
        }
    }
    return values;
}
