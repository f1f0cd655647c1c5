/* What the files of the printer share. */
#ifndef MULLION_SYM_PRINTER_H
#define MULLION_SYM_PRINTER_H

#include "analyzer/base/text.h"
#include "analyzer/sym/node.h"
#include "analyzer/sym/print.h"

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

/* print.c */

Printed print_piece(SymPrinter *printer, Sym e);
Printed print_number(SymPrinter *printer, Wide value);

/* The text, in brackets if it binds more loosely than is needed. */
const char *print_enclosed(SymPrinter *printer, Printed piece, Precedence needed);
const char *print_operand(SymPrinter *printer, Sym e, Precedence needed);

/* `scale` times the quotient's remainder. */
Printed print_remainder(SymPrinter *printer, Sym quotient, Wide scale);

/* What to multiply by so that each size shows as `H`, not as `H // 32`. */
Wide print_scale_of(Sym e);

/* The scale at which a quotient's operands read best. */
Wide print_scale_of_quotient(Sym quotient);

static inline Sym sym_scaled(Sym e, Wide scale) {
    return sym_times(sym_int(e->pool, scale), e);
}

/* print_condition.c */

/* If it is `dressed`, a comparison may be shown as it was written. */
Printed print_condition(SymPrinter *printer, Sym e, bool dressed);

#endif
