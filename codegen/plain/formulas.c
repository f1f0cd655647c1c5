#include "codegen/plain/formulas.h"

#include <string.h>

Formulas *formulas_new(const Target *target, const Variant *variant, const char *const *taken) {
    Prover *prover = prover_with_limit(target->prover, DEFAULT_WORK_LIMIT / 4);
    Formulas *formulas = ARENA_NEW(target->arena, Formulas);
    *formulas = (Formulas){.arena = target->arena,
                           .scope = scope_new(target, taken),
                           .path = path_within(prover, path_condition(variant->path))};
    formulas_claim(formulas, "Index");
    return formulas;
}

const char *formulas_claim(Formulas *formulas, const char *wanted) {
    return names_claim(&formulas->scope->names, wanted);
}

const FormulaVariable *formulas_variable(const Formulas *formulas, Sym index) {
    for (size_t i = 0; i < formulas->variables.count; i++) {
        if (formulas->variables.items[i].index == index) {
            return &formulas->variables.items[i];
        }
    }
    return NULL;
}

void formulas_bind(Formulas *formulas, FormulaVariable variable) {
    const FormulaVariable *known = formulas_variable(formulas, variable.index);
    if (known) {
        formulas->variables.items[known - formulas->variables.items] = variable;
    } else {
        VEC_PUSH(formulas->arena, formulas->variables, variable);
    }
}

void formulas_must_hold(Formulas *formulas, Sym reach) {
    for (size_t i = 0; i < formulas->reaches.count; i++) {
        if (formulas->reaches.items[i] == reach) {
            return;
        }
    }
    if (sym_bounds(reach).high > INT32_MAX) {
        VEC_PUSH(formulas->arena, formulas->reaches, reach);
    }
}

Sym formulas_fit_32_bits(const Formulas *formulas) {
    Sym fit = sym_bool(path_pool(formulas->path), true);
    for (size_t i = 0; i < formulas->reaches.count; i++) {
        Sym fits = sym_le_int(formulas->reaches.items[i], INT32_MAX);
        if (!path_proves(formulas->path, fits)) {
            fit = sym_and(fit, fits);
        }
    }
    return fit;
}

static Sym magnitude(const Formulas *formulas, Sym e) {
    if (sym_bounds(e).high <= 0) {
        return sym_neg(e);
    }
    if (sym_bounds(e).low >= 0 || path_proves(formulas->path, sym_ge_int(e, 0))) {
        return e;
    }
    return sym_max(e, sym_neg(e));
}

/* Takes the variable's term out of `e`, and gives its coefficient, or NULL if there is none. */
static Sym take_term(Sym *e, const FormulaVariable *variable) {
    Sym coefficient = NULL;
    if (!sym_mentions(*e, variable->index)) {
        return NULL;
    }
    sym_linear_in(*e, variable->index, &coefficient, e);
    return variable->name ? coefficient : NULL;
}

Sym formula_reach(const Formulas *formulas, Sym e) {
    Sym reach = sym_int(sym_pool(e), 0);
    for (size_t i = 0; i < formulas->variables.count; i++) {
        const FormulaVariable *variable = &formulas->variables.items[i];
        Sym coefficient = take_term(&e, variable);
        if (coefficient) {
            reach = sym_add(reach, sym_mul(magnitude(formulas, coefficient), variable->reach));
        }
    }
    return sym_add(reach, magnitude(formulas, e));
}

static const char *name_of(const NamedValues *values, Sym value) {
    for (size_t i = 0; i < values->count; i++) {
        if (values->items[i].value == value) {
            return values->items[i].name;
        }
    }
    return NULL;
}

/* A number, or the name of a value that depends on the sizes alone. */
static const char *size_text(Formulas *formulas, Sym e, const char *role) {
    formulas_must_hold(formulas, magnitude(formulas, e));
    if (sym_is_constant(e)) {
        return c_integer(formulas->arena, (int64_t)sym_value(e));
    }
    const char *name = name_of(&formulas->sizes, e);
    if (name) {
        return name;
    }
    const Target *target = formulas->scope->target;
    for (size_t i = 0; i < target->fields.count; i++) {
        if (target->fields.items[i].size->symbol == e) {
            role = target->fields.items[i].name;
        }
    }
    name = formulas_claim(formulas, role);
    VEC_PUSH(formulas->arena, formulas->sizes,
             (NamedValue){e, name, scope_text(formulas->scope, e)});
    return name;
}

/* Adds `coefficient * factor` to a sum, or the coefficient alone if there is no factor. */
static void add_term(Formulas *formulas, Text *sum, Sym coefficient, const char *factor,
                     const char *role) {
    if (sym_bounds(coefficient).high <= 0) {
        text_add(sum, sum->length ? " - " : "-");
        coefficient = sym_neg(coefficient);
    } else if (sum->length) {
        text_add(sum, " + ");
    }
    if (!factor) {
        text_add(sum, size_text(formulas, coefficient, role));
    } else if (sym_is_int(coefficient, 1)) {
        text_add(sum, factor);
    } else {
        const char *step = str_format(formulas->arena, "%s step", factor);
        text_add_format(sum, "%s * %s", factor, size_text(formulas, coefficient, step));
    }
}

/* Moves the row's variables and the constant out of `e`, into a member. NULL if it has none. */
static const char *take_row_share(Formulas *formulas, Sym *e, const char *role) {
    Sym share = *e;
    for (size_t i = 0; i < formulas->variables.count; i++) {
        const FormulaVariable *variable = &formulas->variables.items[i];
        if (!variable->in_row || !variable->name) {
            take_term(&share, variable);
        }
    }
    if (!sym_has_index(share)) {
        return NULL;
    }
    *e = sym_sub(*e, share);
    const char *row = formulas->row;
    const char *name = name_of(&formulas->row_members, share);
    if (!name) {
        formulas->row = NULL;
        const char *text = formula_text(formulas, share, role);
        formulas->row = row;
        name = strpbrk(text, " -") ? formulas_claim(formulas, role) : text;
        VEC_PUSH(formulas->arena, formulas->row_members, (NamedValue){share, name, text});
    }
    return str_format(formulas->arena, "%s.%s", row, name);
}

const char *formula_text(Formulas *formulas, Sym e, const char *role) {
    Text sum = {.arena = formulas->arena};
    if (!sym_has_index(e)) {
        return size_text(formulas, e, role);
    }
    formulas_must_hold(formulas, formula_reach(formulas, e));
    const char *share = formulas->row ? take_row_share(formulas, &e, role) : NULL;
    text_add(&sum, share ? share : "");
    for (size_t i = 0; i < formulas->variables.count; i++) {
        const FormulaVariable *variable = &formulas->variables.items[i];
        Sym coefficient = take_term(&e, variable);
        if (coefficient) {
            add_term(formulas, &sum, coefficient, variable->name, role);
        }
    }
    if (!sym_is_int(e, 0)) {
        add_term(formulas, &sum, e, NULL, str_format(formulas->arena, "%s shift", role));
    }
    return sum.length ? text_string(&sum) : "0";
}

const char *text_operand(Arena *arena, const char *text) {
    return strpbrk(text, " -") ? str_format(arena, "(%s)", text) : text;
}

static Sym at_least_one(const Formulas *formulas, Sym divisor) {
    return path_max(formulas->path, divisor, sym_int(sym_pool(divisor), 1));
}

/* On a device, a divisor that is no constant comes with its reciprocal. */
static const char *divisor_text(Formulas *formulas, Sym divisor, const char *role) {
    divisor = at_least_one(formulas, divisor);
    if (!formulas->on_device || sym_is_constant(divisor)) {
        return size_text(formulas, divisor, role);
    }
    formulas_must_hold(formulas, divisor);
    const char *name = name_of(&formulas->divisors, divisor);
    if (!name) {
        name = formulas_claim(formulas, str_format(formulas->arena, "by %s", role));
        VEC_PUSH(formulas->arena, formulas->divisors,
                 (NamedValue){divisor, name, scope_text(formulas->scope, divisor)});
    }
    return name;
}

static const char *division(Formulas *formulas, const char *dividend, bool is_remainder,
                            const char *divisor) {
    if (formulas->on_device) {
        return str_format(formulas->arena, "%s<Index>(%s, %s)",
                          is_remainder ? "modulo" : "quotient", dividend, divisor);
    }
    return str_format(formulas->arena, "%s %c %s", text_operand(formulas->arena, dividend),
                      is_remainder ? '%' : '/', divisor);
}

const char *formula_quotient(Formulas *formulas, const char *dividend, Sym divisor,
                             const char *role) {
    if (sym_is_int(divisor, 1)) {
        return dividend;
    }
    return division(formulas, dividend, false, divisor_text(formulas, divisor, role));
}

const char *formula_remainder(Formulas *formulas, const char *dividend, Sym divisor,
                              const char *role) {
    return division(formulas, dividend, true, divisor_text(formulas, divisor, role));
}
