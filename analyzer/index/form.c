/* Arithmetic on linear forms, and the nest that holds their variables. */
#include "analyzer/index/form.h"

enum {
    MAX_VARIABLES = 1024,
    MAX_WEIGHT = 100000
};

Nest *nest_new(Arena *arena, Path *path) {
    Nest *nest = ARENA_NEW(arena, Nest);
    SymPool *pool = path_pool(path);
    *nest = (Nest){.arena = arena, .path = path, .pool = pool, .vacuous = sym_bool(pool, false)};
    nest->overflows_before = sym_pool_overflows(pool);
    return nest;
}

Variable *nest_add(Nest *nest, Variable variable) {
    variable.number = nest->variables.count;
    Variable *added = arena_copy(nest->arena, &variable, sizeof variable);
    VEC_PUSH(nest->arena, nest->variables, added);
    added->weight = variable.weight > MAX_WEIGHT ? MAX_WEIGHT + 1 : variable.weight;
    nest->heaviest = added->weight > nest->heaviest ? added->weight : nest->heaviest;
    return added;
}

bool nest_is_too_intricate(const Nest *nest, bool needs_formulas) {
    return nest->variables.count > MAX_VARIABLES ||
           sym_pool_overflows(nest->pool) != nest->overflows_before ||
           (needs_formulas && (nest->heaviest > MAX_WEIGHT || nest->lacks_formula));
}

bool nest_proves(const Nest *nest, Sym condition) {
    if (sym_is_true(condition) || sym_is_false(condition)) {
        return sym_is_true(condition);
    }
    return path_proves(nest->path, sym_or(nest->vacuous, condition));
}

bool nest_same(Nest *nest, Sym a, Sym b) {
    if (a == b) {
        return true;
    }
    Sym equal = sym_eq(a, b);
    if (nest_proves(nest, equal)) {
        return true;
    }
    bool is_new = !sym_is_false(equal);
    for (size_t i = 0; is_new && i < nest->unproved.count; i++) {
        is_new = nest->unproved.items[i] != equal;
    }
    if (is_new) {
        VEC_PUSH(nest->arena, nest->unproved, equal);
    }
    return false;
}

Sym nest_exact_quotient(Nest *nest, Sym a, Sym b) {
    if (sym_is_int(b, 0)) {
        return NULL;
    }
    Sym quotient = sym_exact_div(a, b);
    if (quotient || (sym_is_constant(a) && sym_is_constant(b))) {
        return quotient;
    }
    if (nest_same(nest, a, b)) {
        return sym_int(nest->pool, 1);
    }
    if (sym_is_constant(b) && nest_proves(nest, sym_eq_int(sym_mod(a, b), 0))) {
        return path_floor_div(nest->path, a, b);
    }
    return NULL;
}

void nest_mark_used(Nest *nest, Form form, bool *used) {
    form = form_tidy(nest, form);
    for (size_t i = 0; i < form.count; i++) {
        const Variable *variable = form.terms[i].variable;
        if (!used[variable->number]) {
            used[variable->number] = true;
            if (variable->is_remap) {
                nest_mark_used(nest, variable->position, used);
            }
        }
    }
}

bool *nest_used_by_terms(Nest *nest, Form form) {
    bool *used = ARENA_ARRAY(nest->arena, bool, nest->variables.count);
    for (size_t i = 0; i < form.count; i++) {
        nest_mark_used(nest, form_of(nest, form.terms[i].variable), used);
    }
    return used;
}

Sym variable_index(const Variable *variable) {
    return sym_index((int)variable->number, variable->extent);
}

Form form_constant(Sym value) {
    return (Form){.constant = value};
}

Form form_int(const Nest *nest, Wide value) {
    return form_constant(sym_int(nest->pool, value));
}

Form form_of(Nest *nest, Variable *variable) {
    FormTerm *term = ARENA_NEW(nest->arena, FormTerm);
    *term = (FormTerm){variable, sym_int(nest->pool, 1)};
    return (Form){term, 1, sym_int(nest->pool, 0)};
}

Form form_loop(Nest *nest, Sym extent) {
    if (sym_is_int(extent, 1)) {
        return form_int(nest, 0);
    }
    return form_of(nest, nest_add(nest, (Variable){.extent = extent, .weight = 1}));
}

static size_t number_at(Form form, size_t term) {
    return term < form.count ? form.terms[term].variable->number : SIZE_MAX;
}

Form form_add_scaled(Nest *nest, Form a, Form b, Sym factor) {
    FormTerm *terms = ARENA_ARRAY(nest->arena, FormTerm, a.count + b.count);
    Form sum = {terms, 0, sym_add(a.constant, sym_mul(b.constant, factor))};
    size_t i = 0;
    for (size_t j = 0; j < b.count; j++) {
        while (number_at(a, i) < number_at(b, j)) {
            terms[sum.count++] = a.terms[i++];
        }
        Sym coefficient = sym_mul(b.terms[j].coefficient, factor);
        if (number_at(a, i) == number_at(b, j)) {
            coefficient = sym_add(coefficient, a.terms[i++].coefficient);
        }
        if (!sym_is_int(coefficient, 0)) {
            terms[sum.count++] = (FormTerm){b.terms[j].variable, coefficient};
        }
    }
    while (i < a.count) {
        terms[sum.count++] = a.terms[i++];
    }
    return sum;
}

Form form_add(Nest *nest, Form a, Form b) {
    return form_add_scaled(nest, a, b, sym_int(nest->pool, 1));
}

Form form_scale(Nest *nest, Form a, Sym factor) {
    return form_add_scaled(nest, form_int(nest, 0), a, factor);
}

Form form_shift(Form a, Sym amount) {
    a.constant = sym_add(a.constant, amount);
    return a;
}

Form form_without(Nest *nest, Form form, size_t term) {
    Form alone = {&form.terms[term], 1, sym_int(nest->pool, 0)};
    return form_add_scaled(nest, form, alone, sym_int(nest->pool, -1));
}

/* Each of these three rewrites one term of the form, and says whether it could. */

static bool fold_pinned(Nest *nest, Form *form, size_t at) {
    FormTerm term = form->terms[at];
    if (term.variable->pinned) {
        Sym value = sym_mul(term.coefficient, term.variable->pinned);
        *form = form_shift(form_without(nest, *form, at), value);
    }
    return term.variable->pinned != NULL;
}

static bool expand_split(Nest *nest, Form *form, size_t at) {
    FormTerm term = form->terms[at];
    const Variable *loop = term.variable;
    if (!loop->outer) {
        return false;
    }
    Form parts = form_add_scaled(nest, form_of(nest, loop->inner), form_of(nest, loop->outer),
                                 loop->inner->extent);
    *form = form_add_scaled(nest, form_without(nest, *form, at), parts, term.coefficient);
    return true;
}

static bool rejoin_division(Nest *nest, Form *form, size_t at) {
    FormTerm term = form->terms[at];
    const Variable *remainder = term.variable;
    /* A quotient is made just before its remainder, so their terms are neighbours. */
    if (at == 0 || form->terms[at - 1].variable != remainder->quotient ||
        !nest_same(nest, form->terms[at - 1].coefficient,
                   sym_mul(term.coefficient, remainder->length))) {
        return false;
    }
    Form others = form_without(nest, form_without(nest, *form, at), at - 1);
    *form = form_add_scaled(nest, others, remainder->position, term.coefficient);
    return true;
}

Form form_tidy(Nest *nest, Form form) {
    size_t at = 0;
    while (at < form.count) {
        bool changed = fold_pinned(nest, &form, at) || expand_split(nest, &form, at) ||
                       rejoin_division(nest, &form, at);
        at = changed ? 0 : at + 1;
    }
    return form;
}

bool form_equal(Nest *nest, Form a, Form b) {
    a = form_tidy(nest, a);
    b = form_tidy(nest, b);
    if (a.count != b.count) {
        return false;
    }
    for (size_t i = 0; i < a.count; i++) {
        if (a.terms[i].variable != b.terms[i].variable ||
            !nest_same(nest, a.terms[i].coefficient, b.terms[i].coefficient)) {
            return false;
        }
    }
    return nest_same(nest, a.constant, b.constant);
}

FormRange form_range(const Nest *nest, Form form) {
    FormRange range = {form.constant, form.constant};
    Sym zero = sym_int(nest->pool, 0);
    for (size_t i = 0; i < form.count; i++) {
        Sym coefficient = form.terms[i].coefficient;
        Sym reach = sym_mul(coefficient, sym_add_int(form.terms[i].variable->extent, -1));
        if (nest_proves(nest, sym_ge_int(coefficient, 0))) {
            range.high = sym_add(range.high, reach);
        } else if (nest_proves(nest, sym_le_int(coefficient, 0))) {
            range.low = sym_add(range.low, reach);
        } else {
            range.low = sym_add(range.low, sym_min(reach, zero));
            range.high = sym_add(range.high, sym_max(reach, zero));
        }
    }
    return range;
}

Sym form_sym(Nest *nest, Form form, const Sym *values) {
    form = form_tidy(nest, form);
    Sym sum = form.constant;
    for (size_t i = 0; i < form.count; i++) {
        const Variable *variable = form.terms[i].variable;
        Sym value = values ? values[variable->number] : variable_index(variable);
        sum = sym_add(sum, sym_mul(form.terms[i].coefficient, value));
    }
    return sum;
}
