/* Prints conditions as people put them: `H % 4 != 0`, not `H - 4*(H // 4) - 1 >= 0`. */
#include <string.h>

#include "analyzer/sym/printer.h"

static Printed compared(SymPrinter *printer, Printed left, const char *sign, Printed right) {
    return (Printed){str_format(printer->arena, "%s %s %s",
                                print_enclosed(printer, left, BINDS_AS_SUM), sign,
                                print_enclosed(printer, right, BINDS_AS_SUM)),
                     BINDS_AS_COMPARISON};
}

static const char *sign_of(SymKind kind, bool mirrored) {
    return kind == SYM_ZERO ? "==" : kind == SYM_NONZERO ? "!=" : mirrored ? "<=" : ">=";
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
        text_add(&text, i == 0 ? "" : printer->c ? c : python);
        text_add(&text, print_operand(printer, e->operands[i], BINDS_AS_COMPARISON));
    }
    return (Printed){text_string(&text), is_and ? BINDS_AS_AND : BINDS_AS_OR};
}

Printed print_condition(SymPrinter *printer, Sym e, bool dressed) {
    if (e->kind == SYM_AND || e->kind == SYM_OR) {
        return junction(printer, e);
    }
    return dressed ? written_comparison(printer, e) : comparison(printer, e->kind, e->operands[0]);
}
