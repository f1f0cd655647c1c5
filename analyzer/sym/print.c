/*
 * Prints expressions as Python or as C. An expression is shown as it was written where that is
 * short, and otherwise from its normal form, with factors and remainders put back together.
 */
#include "analyzer/sym/printer.h"

/* Deeper than this only normal forms are printed, which cannot lead in a circle. */
enum {
    MAX_DRESSED_DEPTH = 24
};

const char *print_enclosed(SymPrinter *printer, Printed piece, Precedence needed) {
    return piece.binding >= needed ? piece.text : str_format(printer->arena, "(%s)", piece.text);
}

const char *print_operand(SymPrinter *printer, Sym e, Precedence needed) {
    return print_enclosed(printer, print_piece(printer, e), needed);
}

static void note_range(SymPrinter *printer, Sym e) {
    if (printer->c && (e->bounds.low <= INT64_MIN || e->bounds.high > INT64_MAX)) {
        printer->c->may_overflow = true;
    }
}

static const char *given_name(const SymPrinter *printer, Sym e) {
    return printer->c && printer->c->name ? printer->c->name(printer->c->context, e) : NULL;
}

Printed print_number(SymPrinter *printer, Wide value) {
    return (Printed){str_from_wide(printer->arena, value), BINDS_AS_ATOM};
}

static Printed call(SymPrinter *printer, const char *name, SymCHelper helper, Sym first,
                    Sym second) {
    if (printer->c) {
        printer->c->helpers_used |= helper;
    }
    const char *prefix = printer->c ? printer->c->helper_prefix : "";
    const char *first_text = print_piece(printer, first).text;
    return (Printed){str_format(printer->arena, "%s%s(%s%s%s)", prefix, name, first_text,
                                second ? ", " : "",
                                second ? print_piece(printer, second).text : ""),
                     BINDS_AS_ATOM};
}

static Printed division(SymPrinter *printer, Sym a, Sym b, bool is_remainder) {
    if (printer->c && (a->bounds.low < 0 || b->bounds.low < 1)) {
        return is_remainder ? call(printer, "floor_mod", SYM_C_FLOOR_MOD, a, b)
                            : call(printer, "floor_div", SYM_C_FLOOR_DIV, a, b);
    }
    const char *sign = is_remainder ? "%" : printer->c ? "/" : "//";
    const char *dividend = print_operand(printer, a, BINDS_AS_PRODUCT);
    return (Printed){str_format(printer->arena, "%s %s %s", dividend, sign,
                                print_operand(printer, b, BINDS_AS_ATOM)),
                     BINDS_AS_QUOTIENT};
}

/* A size is `multiple_of` times its atom. This is `share` times the atom, for a divisor of that. */
static Printed size_share(SymPrinter *printer, Sym atom, Wide share) {
    Sym size = sym_times(atom, sym_int(atom->pool, atom->multiple_of));
    if (share != atom->multiple_of) {
        return division(printer, size, sym_int(atom->pool, atom->multiple_of / share), false);
    }
    const char *name = given_name(printer, size);
    return (Printed){name ? name : atom->name, BINDS_AS_ATOM};
}

/* One factor of a product, with what it can take of the coefficient. */
static Printed factor_of(SymPrinter *printer, Sym factor, Wide *coefficient, bool is_alone) {
    if (factor->kind == SYM_SIZE) {
        Wide share = wide_gcd(*coefficient, factor->multiple_of);
        if (share == factor->multiple_of || (is_alone && share == wide_abs(*coefficient))) {
            *coefficient /= share;
            return size_share(printer, factor, share);
        }
    }
    if (!printer->c && *coefficient < 0 && factor->kind == SYM_QUOTIENT &&
        sym_degree(factor->operands[0]) > 0 && factor->operands[0]->terms[0].coefficient < 0) {
        *coefficient = -*coefficient;
        return call(printer, "ceil_div", 0, sym_neg(factor->operands[0]), factor->operands[1]);
    }
    return print_piece(printer, factor);
}

static Printed product(SymPrinter *printer, Wide coefficient, const Sym *factors, size_t count) {
    const char *times = printer->c ? " * " : "*";
    Text text = {.arena = printer->arena};
    Printed last = print_number(printer, coefficient);
    for (size_t i = 0; i < count; i++) {
        last = factor_of(printer, factors[i], &coefficient, count == 1);
        text_add_format(&text, "%s%s", i ? times : "",
                        print_enclosed(printer, last, BINDS_AS_PRODUCT));
    }
    if (count == 0 || (count == 1 && coefficient == 1)) {
        return last;
    }
    const char *lead = coefficient == -1 ? "-" : "";
    if (wide_abs(coefficient) != 1) {
        lead = str_format(printer->arena, "%s%s", print_number(printer, coefficient).text, times);
    }
    return (Printed){str_format(printer->arena, "%s%s", lead, text_string(&text)),
                     BINDS_AS_PRODUCT};
}

static Printed joined(SymPrinter *printer, Printed left, bool subtract, Printed right) {
    return (Printed){
        str_format(printer->arena, "%s %c %s", print_enclosed(printer, left, BINDS_AS_SUM),
                   subtract ? '-' : '+',
                   print_enclosed(printer, right, subtract ? BINDS_AS_QUOTIENT : BINDS_AS_SUM)),
        BINDS_AS_SUM};
}

static Printed signed_sum(SymPrinter *printer, Printed left, bool subtract, Sym right) {
    if (sym_is_constant(right) && sym_value(right) < 0) {
        return joined(printer, left, !subtract, print_number(printer, -sym_value(right)));
    }
    return joined(printer, left, subtract, print_piece(printer, right));
}

static Printed expanded(SymPrinter *printer, Sym e) {
    size_t first = 0;
    while (first + 1 < e->term_count && e->terms[first].coefficient < 0) {
        first++;
    }
    first = e->terms[first].coefficient < 0 ? 0 : first;
    SymTerm term = e->terms[first];
    Printed sum = product(printer, term.coefficient, term.factors, term.factor_count);
    Sym so_far = printer->c ? sym_from_term(e->pool, term) : e;
    note_range(printer, so_far);
    for (size_t i = 0; i < e->term_count; i++) {
        if (i == first) {
            continue;
        }
        term = e->terms[i];
        Printed next =
            product(printer, wide_abs(term.coefficient), term.factors, term.factor_count);
        sum = joined(printer, sum, term.coefficient < 0, next);
        if (printer->c) {
            Sym added = sym_from_term(e->pool, term);
            so_far = sym_add_scaled(so_far, 1, added);
            note_range(printer, added);
            note_range(printer, so_far);
        }
    }
    return sum;
}

Wide print_scale_of(Sym e) {
    Wide scale = 1;
    for (size_t i = 0; i < e->term_count; i++) {
        Wide needed = 1;
        for (size_t j = 0; j < e->terms[i].factor_count; j++) {
            Sym atom = e->terms[i].factors[j];
            needed = wide_mul(needed, atom->kind == SYM_SIZE ? atom->multiple_of : 1);
        }
        needed /= wide_gcd(needed, e->terms[i].coefficient);
        scale = wide_mul(scale / wide_gcd(scale, needed), needed);
    }
    return scale < 1 << 20 ? scale : 1;
}

Wide print_scale_of_quotient(Sym quotient) {
    return quotient->written_dividend ? quotient->written_scale
                                      : print_scale_of(quotient->operands[0]);
}

Printed print_remainder(SymPrinter *printer, Sym quotient, Wide scale) {
    bool as_written = quotient->written_dividend && scale == quotient->written_scale;
    Sym dividend =
        as_written ? quotient->written_dividend : sym_scaled(quotient->operands[0], scale);
    return division(printer, dividend, sym_scaled(quotient->operands[1], scale), true);
}

static Printed with_remainder(SymPrinter *printer, RemainderForm form) {
    Wide inner = form.scale % print_scale_of_quotient(form.quotient) == 0
                     ? print_scale_of_quotient(form.quotient)
                     : 1;
    Printed piece = print_remainder(printer, form.quotient, inner);
    form.scale /= inner;
    bool has_rest = !sym_is_int(form.rest, 0);
    Wide scale = has_rest ? wide_abs(form.scale) : form.scale;
    if (scale != 1) {
        piece = (Printed){str_format(printer->arena, "%s%s(%s)", print_number(printer, scale).text,
                                     printer->c ? " * " : "*", piece.text),
                          BINDS_AS_PRODUCT};
    }
    if (!has_rest) {
        return piece;
    }
    return sym_is_constant(form.rest) && form.scale > 0
               ? signed_sum(printer, piece, false, form.rest)
               : joined(printer, print_piece(printer, form.rest), form.scale < 0, piece);
}

static void gather_factors(SymPrinter *printer, Sym e, Wide *coefficient, Syms *factors) {
    if (sym_is_constant(e)) {
        *coefficient = wide_mul(*coefficient, sym_value(e));
    } else if (e->spelling.kind == SPELT_PRODUCT) {
        gather_factors(printer, e->spelling.left, coefficient, factors);
        gather_factors(printer, e->spelling.right, coefficient, factors);
    } else if (e->term_count == 1 && e->spelling.kind == SPELT_PLAINLY) {
        *coefficient = wide_mul(*coefficient, e->terms[0].coefficient);
        for (size_t i = 0; i < e->terms[0].factor_count; i++) {
            VEC_PUSH(printer->arena, *factors, e->terms[0].factors[i]);
        }
    } else {
        Wide content = e->depth > 1 ? 1 : wide_gcd(sym_content(e), sym_constant_term(e));
        content = print_scale_of(sym_scale_down(e, content)) == 1 ? content : 1;
        *coefficient = wide_mul(*coefficient, content);
        VEC_PUSH(printer->arena, *factors, sym_scale_down(e, content));
    }
}

static Printed product_of(SymPrinter *printer, const Sym *parts, size_t count) {
    Wide coefficient = 1;
    Syms factors = {0};
    for (size_t i = 0; i < count; i++) {
        gather_factors(printer, parts[i], &coefficient, &factors);
    }
    /* In the order in which the sizes were declared. */
    for (size_t i = 1; i < factors.count; i++) {
        Sym factor = factors.items[i];
        size_t at = i;
        for (; at > 0 && factors.items[at - 1]->variables > factor->variables; at--) {
            factors.items[at] = factors.items[at - 1];
        }
        factors.items[at] = factor;
    }
    return product(printer, coefficient, factors.items, factors.count);
}

static Printed as_spelt(SymPrinter *printer, Spelling spelling) {
    Sym a = spelling.left;
    Sym b = spelling.right;
    switch (spelling.kind) {
    case SPELT_SUM:
    case SPELT_DIFFERENCE:
        return signed_sum(printer, print_piece(printer, a), spelling.kind == SPELT_DIFFERENCE, b);
    case SPELT_PRODUCT:
        return product_of(printer, (Sym[]){a, b}, 2);
    case SPELT_CEILING:
        return call(printer, "ceil_div", 0, a, b);
    default:
        return division(printer, a, b, spelling.kind == SPELT_REMAINDER);
    }
}

/* C is evaluated at all sizes, so it does not divide where the normal form need not. */
static bool may_use_spelling(const SymPrinter *printer, Sym e) {
    SpellingKind kind = e->spelling.kind;
    bool risks_zero = kind >= SPELT_QUOTIENT && e->spelling.right->bounds.low < 1;
    return kind != SPELT_PLAINLY && kind < SPELT_AT_LEAST &&
           !(printer->c && (kind == SPELT_CEILING || risks_zero));
}

static Printed sum(SymPrinter *printer, Sym e, bool dressed) {
    if (dressed && e->term_count > 1 && sym_degree(e) > 1 && !e->has_index) {
        Syms factors = sym_factorize(printer->arena, e);
        if (factors.count > 2) {
            return product_of(printer, factors.items, factors.count);
        }
    }
    RemainderForm form;
    if (dressed && sym_find_remainder(e, &form)) {
        return with_remainder(printer, form);
    }
    return expanded(printer, e);
}

static Printed choice(SymPrinter *printer, Sym e) {
    const char *condition = print_operand(printer, e->operands[0], BINDS_AS_OR);
    const char *if_true = print_operand(printer, e->operands[1], BINDS_AS_OR);
    const char *if_false = print_operand(printer, e->operands[2], BINDS_AS_OR);
    if (printer->c) {
        /* The cast keeps a choice between two literals from being an int. */
        return (Printed){
            str_format(printer->arena, "(int64_t)(%s ? %s : %s)", condition, if_true, if_false),
            BINDS_AS_ATOM};
    }
    return (Printed){str_format(printer->arena, "%s if %s else %s", if_true, condition, if_false),
                     BINDS_AS_CHOICE};
}

static Printed square_root(SymPrinter *printer, Sym e) {
    if (printer->c) {
        return call(printer, "isqrt", SYM_C_ISQRT, e, NULL);
    }
    return (Printed){
        str_format(printer->arena, "%s**0.5 // 1", print_operand(printer, e, BINDS_AS_ATOM)),
        BINDS_AS_QUOTIENT};
}

static Printed in_normal_form(SymPrinter *printer, Sym e, bool dressed) {
    switch (e->kind) {
    case SYM_SUM:
        return sum(printer, e, dressed);
    case SYM_SIZE:
        return size_share(printer, e, 1);
    case SYM_INDEX:
        return (Printed){str_format(printer->arena, "i%d", e->slot), BINDS_AS_ATOM};
    case SYM_QUOTIENT: {
        Wide scale = print_scale_of(e->operands[0]);
        return division(printer, sym_scaled(e->operands[0], scale),
                        sym_scaled(e->operands[1], scale), false);
    }
    case SYM_MIN:
        return call(printer, "min", SYM_C_MIN, e->operands[0], e->operands[1]);
    case SYM_MAX:
        return call(printer, "max", SYM_C_MAX, e->operands[0], e->operands[1]);
    case SYM_ISQRT:
        return square_root(printer, e->operands[0]);
    case SYM_SELECT:
        return choice(printer, e);
    default:
        return print_condition(printer, e, dressed);
    }
}

Printed print_piece(SymPrinter *printer, Sym e) {
    note_range(printer, e);
    if (e->kind == SYM_SUM && sym_is_constant(e)) {
        return print_number(printer, sym_value(e));
    }
    const char *name = given_name(printer, e);
    if (name) {
        return (Printed){name, BINDS_AS_ATOM};
    }
    bool dressed = printer->depth++ < MAX_DRESSED_DEPTH;
    Printed piece = dressed && may_use_spelling(printer, e) ? as_spelt(printer, e->spelling)
                                                            : in_normal_form(printer, e, dressed);
    printer->depth--;
    return piece;
}

const char *sym_c_text(Sym e, SymCStyle *style) {
    SymPool *pool = e->pool;
    if (e->kind == SYM_SUM && sym_is_constant(e) && !style) {
        return str_from_wide(pool->arena, sym_value(e));
    }
    SymPrinter printer = {.arena = arena_child(pool->arena), .c = style};
    const char *text = str_format(pool->arena, "%s", print_piece(&printer, e).text);
    arena_free(printer.arena);
    return text;
}

const char *sym_text(Sym e) {
    return sym_c_text(e, NULL);
}

const char *sym_list_text(Arena *arena, const Sym *items, int count) {
    Text text = {.arena = arena};
    text_add_char(&text, '[');
    for (int i = 0; i < count; i++) {
        text_add_format(&text, "%s%s", i ? ", " : "", sym_text(items[i]));
    }
    text_add_char(&text, ']');
    return text_string(&text);
}
