/*
 * Scalar C for value steps and fills, whose bytes are PyTorch's: IEEE arithmetic a step at a time.
 * The functions are static inline and free of branches, so that loops over them vectorise.
 */
#ifndef MULLION_CODEGEN_VALUES_H
#define MULLION_CODEGEN_VALUES_H

#include "analyzer/index/map.h"
#include "codegen/casts.h"

/* A constant tensor that a step takes: the element at hand is `table[offset]`. */
typedef struct {
    const char *table;
    const char *type; /* of the table's elements */
    DType dtype;
    Sym offset;
} ValueOperand;

typedef struct {
    const char *function; /* DST function(SRC value, TYPE operand...); NULL if nothing changes */
    VEC(ValueOperand) operands;
} ValueSteps;

/* All of a map's changes as one function. */
ValueSteps values_of_map(Definitions *definitions, const IndexMap *map);

/*
 * An expression of the result's type for a REMAP_FILL's elements. `operands` has C for each of
 * values_of_map's operands, and may be NULL unless the fill goes on to meet a constant tensor.
 */
const char *value_of_fill(Definitions *definitions, const IndexMap *map, const IndexRemap *remap,
                          const char *const *operands);

/* The parts that those are made of. Each expression binds as tightly as a cast does. */

/* The table of a change's constant, with `offset` left NULL. */
ValueOperand value_operand(Definitions *definitions, const ValueChange *change);

/* The name of the `table` of a change that has one. */
const char *value_results_table(Definitions *definitions, const IndexChange *change);

bool value_operand_has_nan(const ValueChange *change);

/* Why no C is generated for the change, or NULL. */
const char *value_obstacle(const ValueChange *change);

/* The element after the change. `operand` is an element of its table, or NULL for a number. */
const char *value_changed(Definitions *definitions, const ValueChange *change, const char *element,
                          const char *operand);

/* The same for an element that has the change's dtype, and an operand in its table's. */
const char *value_combined(Definitions *definitions, const ValueChange *change, const char *element,
                           const char *operand);

/* One of + - * / in float32 or float64. On a device it is an intrinsic, which is never fused. */
const char *value_arithmetic(Definitions *definitions, DType dtype, const char *left, char sign,
                             const char *right);

/* Directives for the top of a file with arithmetic: no multiply and add may be fused into one. */
extern const char VALUE_PRAGMAS[];

#endif
