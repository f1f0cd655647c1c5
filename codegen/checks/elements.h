/* For the reference: C for an element of each tensor that leads to the result, a move apart. */
#ifndef MULLION_CODEGEN_CHECKS_ELEMENTS_H
#define MULLION_CODEGEN_CHECKS_ELEMENTS_H

#include "codegen/checks/reference.h"

/* The tensor after a move of the stage before. Stage 0 is the input. */
typedef struct {
    const Step *step;
    const Move *move; /* NULL where a branch starts: it is then the stage `same_as` again */
    size_t same_as;
    DType dtype;
    const char *table; /* of the move's constant, once it is defined */
} Stage;

struct Reference {
    Arena *arena;
    SymPool *pool;
    const Target *target;
    Definitions *definitions;
    Definitions *functions; /* as_strided and padding can leave earlier ones unused */
    const char *name;
    VEC(Stage) stages;
    size_t *stage_of; /* by a step's id: the one that is its result */
    VEC(Sym) turns;   /* the indices of loops, each of which is kept in a variable of the file */
    Scope *scope;
    bool inlines; /* follow an element all the way back, instead of calling the stage before */
};

typedef struct {
    Sym at[MAX_RANK];
} Index;

/* Notes the indices of the step's loops. */
void add_turn_indices(Reference *reference, const Step *step);

/* Starts a scope in which those have their names. */
void start_scope(Reference *reference);

const Shape *stage_shape(const Reference *reference, size_t stage);
const char *stage_function(const Reference *reference, size_t stage);

/* C for an element of the stage: a call of its function, unless the reference inlines. */
const char *stage_element(Reference *reference, size_t stage, const Index *index);

/* The body of that function, unless its move adds terms. */
const char *moved_element(Reference *reference, size_t stage, Index out);
bool move_adds_terms(const Move *move);

/* What a MOVE_PICK or MOVE_RESIZE reads first: a number if it can be, and else named by its C. */
Sym picked_position(Reference *reference, const Move *move, Sym position);

#endif
