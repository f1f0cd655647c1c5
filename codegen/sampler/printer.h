/* What the printers of a sampler share. plan.h says how it works. */
#ifndef MULLION_CODEGEN_SAMPLER_PRINTER_H
#define MULLION_CODEGEN_SAMPLER_PRINTER_H

#include "codegen/kernel/instructions.h"
#include "codegen/kernel/kernel.h"
#include "codegen/sampler/plan.h"
#include "codegen/target.h"
#include "codegen/values.h"

/* An array on the stack, with `per_column` items for each column of a tile. */
typedef struct {
    const char *name;
    DType dtype;
    int per_column;
    const char *value; /* C for item `i`, if it is set once a tile; else NULL */
} ColumnArray;

/* One version of a sampler while it is printed. */
typedef struct {
    Arena *arena;
    Kernels *kernels;
    const SamplerPlan *plan;
    const InstructionSet *set;
    Scope *scope;
    Definitions *definitions;
    Definitions variables[SIDE_PLANE + 1]; /* of each side; those in use are declared */
    VEC(ColumnArray) arrays;
    const char **records;         /* their arrays' names */
    VEC(HelperDefinition) staged; /* the arrays that each plane sets, and C for their item `i` */
    const char *sums;             /* the array of a row's sums, if they get a loop of their own */
    const IndexMap *after_sums;   /* then, the steps that read it */
} SamplerPrinter;

static inline const char *sampler_text(const SamplerPrinter *printer, Sym e) {
    return scope_text(printer->scope, e);
}

/* arrays.c: the values that a row's loops read. */

/* Names the loops and remaps, and the records. */
void sampler_name_variables(SamplerPrinter *printer, const KernelRequest *request);

/* Gives its name. Arrays with the same value are one. */
const char *sampler_array(SamplerPrinter *printer, const char *name, DType dtype, int per_column,
                          const char *value);

/* An array of a linear form's values, in as few bytes as hold them. */
DType sampler_offset_dtype(Sym form);
const char *sampler_offsets(SamplerPrinter *printer, const char *name, Sym form);

/* C for a value at column `i`: a variable or an expression, or else an item of `array`. */
typedef struct {
    const char *text, *array;
} ColumnValue;

ColumnValue sampler_outside(SamplerPrinter *printer, const IndexRemap *fill);
ColumnValue sampler_weight(SamplerPrinter *printer, const IndexSum *sum);
ColumnValue sampler_operand(SamplerPrinter *printer, const ValueOperand *operand);

/* That one of the map's own fills on that side holds; or NULL if it has none there. */
const char *sampler_any_outside(SamplerPrinter *printer, Side side);

/* records.c */

/* Copies a row's records, for the columns from `first` up to `last`. */
void sampler_print_records(SamplerPrinter *printer, Sym source_length, Writer *out);

/* row.c */

/* Sets `to[i]` for each column of the tile, of which those from `first` up to `last` have records.
 */
void sampler_print_plane(SamplerPrinter *printer, Writer *out);

#endif
