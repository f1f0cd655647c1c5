/* What the files of the reference share: the tensors that lead to the result, a move apart. */
#ifndef MULLION_CODEGEN_STAGES_H
#define MULLION_CODEGEN_STAGES_H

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

/* reference.c */

const char *stage_element(Reference *reference, size_t stage, const Index *index);

/* The element at an offset into the storage that `owner` allocated, before any write to it. */
const char *stored_element(Reference *reference, const Step *owner, Sym offset);

/* reference_pieces.c */

/* Notes the indices of the step's loops. */
void add_turn_indices(Reference *reference, const Step *step);

/* Starts a scope in which those have their names. */
void start_scope(Reference *reference);

/* For a stage that makes, joins or assigns, or sees a write by way of another tensor. */
const char *pieced_element(Reference *reference, size_t stage, const Index *index);

#endif
