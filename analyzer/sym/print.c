/*
 * Prints expressions as Python or as C. An expression is shown as it was written where that is
 * short, and otherwise from its normal form, with factors and remainders put back together.
 */
#include "analyzer/sym/print.h"

#include <string.h>

#include "analyzer/base/text.h"
#include "analyzer/sym/node.h"

/* Deeper than this only normal forms are printed, which cannot lead in a circle. */
enum {
    MAX_DRESSED_DEPTH = 24
};

typedef enum {
    BINDS_AS_CHOICE,
    BINDS_AS_OR,
    BINDS_AS_AND,
    BINDS_AS_COMPARISON,
    BINDS_AS_SUM,
    BINDS_AS_QUOTIENT,
    BINDS_AS_PRODUCT,
    BINDS_AS_ATOM
} Precedence;

typedef struct {
    const char *text;
    Precedence binding;
} Printed;

typedef struct {
    Arena *arena;
    SymCStyle *c; /* NULL for Python */
    int depth;
} SymPrinter;

static Printed print_piece(SymPrinter *printer, Sym e);

static Sym sym_scaled(Sym e, Wide scale) {
    return sym_times(sym_int(e->pool, scale), e);
}

/* The text, in brackets if it binds more loosely than is needed. */
static const char *print_enclosed(SymPrinter *printer, Printed piece, Precedence needed) {
    return piece.binding >= needed ? piece.text : str_format(printer->arena, "(%s)", piece.text);
}

static const char *print_operand(SymPrinter *printer, Sym e, Precedence needed) {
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

static Printed print_number(SymPrinter *printer, Wide value) {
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
    const char *quotient_sign = printer->c ? "/" : "//";
    const char *sign = is_remainder ? "%" : quotient_sign;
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

/* What to multiply by so that each size shows as `H`, not as `H // 32`. */
static Wide print_scale_of(Sym e) {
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

/* The scale at which a quotient's operands read best. */
static Wide print_scale_of_quotient(Sym quotient) {
    return quotient->written_dividend ? quotient->written_scale
                                      : print_scale_of(quotient->operands[0]);
}

/* `scale` times the quotient's remainder. */
static Printed print_remainder(SymPrinter *printer, Sym quotient, Wide scale) {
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

/* Conditions are put as people put them: `H % 4 != 0`, not `H - 4*(H // 4) - 1 >= 0`. */

static Printed compared(SymPrinter *printer, Printed left, const char *sign, Printed right) {
    return (Printed){str_format(printer->arena, "%s %s %s",
                                print_enclosed(printer, left, BINDS_AS_SUM), sign,
                                print_enclosed(printer, right, BINDS_AS_SUM)),
                     BINDS_AS_COMPARISON};
}

static const char *sign_of(SymKind kind, bool mirrored) {
    if (kind == SYM_ZERO || kind == SYM_NONZERO) {
        return kind == SYM_ZERO ? "==" : "!=";
    }
    return mirrored ? "<=" : ">=";
}

/* n % d is d - 1 just where (n + 1) % d is 0, which is how people put it. */
static bool find_next_remainder(Sym quotient, RemainderForm *form) {
    Sym divisor = quotient->operands[1];
    Sym next = sym_add_scaled(quotient->operands[0], 1, sym_int(divisor->pool, 1));
    if (sym_constant_term(next) == sym_value(divisor)) {
        next = sym_add_scaled(next, -1, divisor);
    }
    return sym_find_remainder(sym_mod(next, divisor), form) && form->scale == 1 &&
           sym_is_int(form->rest, 0);
}

/* The remainder, times 1 or -1, plus a constant, against zero. */
static Printed remainder_comparison(SymPrinter *printer, SymKind kind, RemainderForm form) {
    Sym divisor = form.quotient->operands[1];
    bool mirrored = form.scale < 0;
    Wide limit = -form.scale * sym_value(form.rest);
    if (kind == SYM_NONNEGATIVE && limit == !mirrored && divisor->bounds.low > 0) {
        kind = mirrored ? SYM_ZERO : SYM_NONZERO;
        limit = 0;
    } else if (kind == SYM_NONNEGATIVE && limit >= 0 && sym_is_int(divisor, limit + 1 + mirrored)) {
        kind = mirrored ? SYM_NONZERO : SYM_ZERO;
        limit += mirrored;
    }
    RemainderForm next;
    if (kind != SYM_NONNEGATIVE && limit > 1 && sym_is_int(divisor, limit + 1) &&
        find_next_remainder(form.quotient, &next)) {
        form = next;
        limit = 0;
    }
    Wide scale = print_scale_of_quotient(form.quotient);
    return compared(printer, print_remainder(printer, form.quotient, scale),
                    sign_of(kind, mirrored), print_number(printer, limit * scale));
}

static Sym terms_with_sign(Sym e, bool positive) {
    Sym side = sym_int(e->pool, 0);
    for (size_t i = 0; i < e->term_count && e->terms[i].factor_count; i++) {
        if ((e->terms[i].coefficient > 0) == positive) {
            side = sym_add_scaled(side, positive ? 1 : -1, sym_from_term(e->pool, e->terms[i]));
        }
    }
    return side;
}

/* A quotient that is at one end of its range is a bound on its dividend. */
static Sym as_inequality(SymKind kind, Sym e) {
    if (kind == SYM_NONNEGATIVE || e->depth < 2 || (e->bounds.low != 0 && e->bounds.high != 0)) {
        return NULL;
    }
    Sym is_zero =
        sym_compare_with_zero(SYM_NONNEGATIVE, sym_scaled(e, e->bounds.low == 0 ? -1 : 1));
    return kind == SYM_ZERO ? is_zero : sym_not(is_zero);
}

static Printed comparison(SymPrinter *printer, SymKind kind, Sym e) {
    RemainderForm form;
    if (sym_find_remainder(e, &form) && sym_is_constant(form.rest) && wide_abs(form.scale) == 1) {
        return remainder_comparison(printer, kind, form);
    }
    Sym inequality = as_inequality(kind, e);
    if (inequality) {
        return print_piece(printer, inequality);
    }
    e = printer->c ? e : sym_scaled(e, print_scale_of(e));
    bool mirrored = e->terms[0].coefficient < 0;
    Sym oriented = sym_scaled(e, mirrored ? -1 : 1);
    Sym left = terms_with_sign(oriented, true);
    Sym right = sym_add_scaled(left, -1, oriented);
    const char *sign = sign_of(kind, mirrored);
    if (kind == SYM_NONNEGATIVE && !sym_is_constant(right) &&
        sym_constant_term(right) == (mirrored ? -1 : 1) * sym_content(e)) {
        sign = mirrored ? "<" : ">";
        right = sym_add_scaled(right, -1, sym_int(e->pool, sym_constant_term(right)));
    }
    Printed left_piece = print_piece(printer, left);
    return compared(printer, left_piece, sign, print_piece(printer, right));
}

/* Multiplied out, a comparison of products is hard to read; then it is shown as it was written. */
static Printed written_comparison(SymPrinter *printer, Sym e) {
    Sym difference = e->operands[0];
    Printed normal = comparison(printer, e->kind, difference);
    Spelling spelling = e->spelling;
    if (printer->c || spelling.kind == SPELT_PLAINLY || sym_degree(difference) < 2 ||
        difference->term_count < 3) {
        return normal;
    }
    static const char *const SIGNS[2][2] = {{">=", "<="}, {"<", ">"}};
    bool swapped = sym_degree(spelling.left) < sym_degree(spelling.right);
    Printed left = print_piece(printer, swapped ? spelling.right : spelling.left);
    Printed written = compared(printer, left, SIGNS[spelling.kind == SPELT_BELOW][swapped],
                               print_piece(printer, swapped ? spelling.left : spelling.right));
    return 2 * strlen(written.text) < 3 * strlen(normal.text) ? written : normal;
}

static Printed junction(SymPrinter *printer, Sym e) {
    bool is_and = e->kind == SYM_AND;
    if (e->operand_count == 0) {
        const char *python = is_and ? "True" : "False";
        return (Printed){printer->c ? print_number(printer, is_and).text : python, BINDS_AS_ATOM};
    }
    const char *python = is_and ? " and " : " or ";
    const char *c = is_and ? " && " : " || ";
    Text text = {.arena = printer->arena};
    for (size_t i = 0; i < e->operand_count; i++) {
        if (i > 0) {
            text_add(&text, printer->c ? c : python);
        }
        text_add(&text, print_operand(printer, e->operands[i], BINDS_AS_COMPARISON));
    }
    return (Printed){text_string(&text), is_and ? BINDS_AS_AND : BINDS_AS_OR};
}

/* If it is `dressed`, a comparison may be shown as it was written. */
static Printed print_condition(SymPrinter *printer, Sym e, bool dressed) {
    if (e->kind == SYM_AND || e->kind == SYM_OR) {
        return junction(printer, e);
    }
    return dressed ? written_comparison(printer, e) : comparison(printer, e->kind, e->operands[0]);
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

static Printed print_piece(SymPrinter *printer, Sym e) {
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
