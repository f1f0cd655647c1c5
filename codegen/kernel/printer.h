/*
 * What the printers of a gather share.
 *
 * In the generated code, a block has steps `h_from` up to `h_to` of each of its loops `h`, and goes
 * to `to`, which is its place in the result or the stage on the stack.
 */
#ifndef MULLION_CODEGEN_KERNEL_PRINTER_H
#define MULLION_CODEGEN_KERNEL_PRINTER_H

#include "codegen/kernel/instructions.h"
#include "codegen/kernel/kernel.h"
#include "codegen/kernel/vectors.h"
#include "codegen/names.h"
#include "codegen/values.h"

struct Kernels {
    Arena *arena;
    KernelNames names;
    Vectors *vectors; /* the helpers of each width */
    Text code;        /* of all the gathers so far */
    bool wants_f16c;  /* the versions for AVX2 and wider convert with F16C */
    bool wants_threads;
    bool wants_vectoriser; /* some loop is left to the compiler to vectorise */
};

/* Each is a name or a number in C. */
typedef struct {
    const char *index;
    const char *low, *high; /* of the steps that the call makes */
    const char *from, *to;  /* of those that the block makes */
} LoopText;

typedef struct {
    Sym value;
    const char *hint, *name;
} Local;

typedef struct {
    Arena *arena;
    Kernels *kernels;
    const Plan *plan;
    const LoopNest *nest;
    const InstructionSet *set;
    Vectors *vectors; /* the widest that the set has: what `$$` stands for in `out` */
    Writer out;
    Names names;
    VEC(Local) locals; /* formulas in the sizes, worked out once a call */
    LoopText *loops;
    const char **remap_names;
    const bool *in_block;
    ValueSteps steps;
    const char *source_type, *result_type;
    Sym source_length;
    int64_t stack_bytes;
    const char *tile_function, *box_function;
} KernelPrinter;

/* Where a block's elements go. */
typedef struct {
    const char *base;
    const char *row_pitch; /* the stride of the plan's row loop */
} BlockBuffer;

/* C for each variable of the nest; NULL stands for 0. */
typedef const char **VariableTexts;

#define FORMAT(printer, ...) str_format((printer)->arena, __VA_ARGS__)

/* printer.c: expressions. */

/* For the version of the request's gather that the plan makes for the set. */
void printer_start(KernelPrinter *printer, Kernels *kernels, const KernelRequest *request,
                   const Plan *plan, const InstructionSet *set);

/* What lets a function use the instructions of the set, and a space; or "". */
const char *set_attribute(const KernelPrinter *printer);

/* A number, or a local that is named after the hint. Equal sizes with other meanings stay apart. */
const char *size_text(KernelPrinter *printer, Sym size, const char *hint);
/* The same, named as the loop's "stride", "pitch" or the like. */
const char *loop_size_text(KernelPrinter *printer, Sym size, int loop, const char *meaning);
void declare_locals(const KernelPrinter *printer, const char *body, Writer *writer);

const char *sum_text(const KernelPrinter *printer, const char *a, const char *b);
const char *difference_text(const KernelPrinter *printer, const char *a, const char *b);
const char *product_text(const KernelPrinter *printer, const char *a, const char *b);
const char *joined_text(const KernelPrinter *printer, const char *a, const char *joint,
                        const char *b);

/* Two conditions, either of which may be NULL. */
const char *both_text(const KernelPrinter *printer, const char *a, const char *b);

/* That `a` is a multiple of the factor; or NULL if it is a number, and is one. */
const char *multiple_text(const KernelPrinter *printer, const char *a, int factor);
const char *number_text(const KernelPrinter *printer, int64_t value);
const char *source_bytes_text(const KernelPrinter *printer, const char *elements);

/* Each variable by its name; or with the block's loops at their first step. */
VariableTexts values_by_name(const KernelPrinter *printer);
VariableTexts values_at_block_start(const KernelPrinter *printer);
const char *linear_text(KernelPrinter *printer, Linear linear, VariableTexts values);

/* The lowest or highest value of a straight form, over the block's loops from `first` on. */
const char *extreme_text(KernelPrinter *printer, Linear linear, int first, bool highest);

/* Steps from one block to the next. */
const char *tile_text(KernelPrinter *printer, int loop);

/* As it runs around the blocks, which differs in the two loops of an overlap. */
LoopText outer_loop_text(const KernelPrinter *printer, int loop);

/* In the source, away from the borders. */
const char *stride_text(KernelPrinter *printer, int loop);

/* The block's steps of one loop, and the elements in its loops from `first` on, rows apart. */
const char *steps_text(const KernelPrinter *printer, int loop);
const char *elements_text(const KernelPrinter *printer, int first);

void open_block_loop(KernelPrinter *printer, int loop);

/* Opens the block's loops before `end`. The rest stay at their first step. */
VariableTexts open_block_loops(KernelPrinter *printer, int end);
void close_blocks(KernelPrinter *printer, int depth);

/* buffers.c */

/* Every array on the stack is declared with this, which counts it. */
void declare_array(KernelPrinter *printer, const char *type, int element_bytes, const char *name,
                   int64_t count);

/* Room for a block, with `lead` more elements before it. */
void declare_block_buffer(KernelPrinter *printer, DType dtype, const char *name, int lead);
BlockBuffer block_target(KernelPrinter *printer);

/* The block's place in the result, which the variable `base` holds. */
BlockBuffer result_target(KernelPrinter *printer, const char *base);
int64_t stage_pitch(const Plan *plan);
const char *target_stride(KernelPrinter *printer, BlockBuffer target, int loop);
const char *target_index(KernelPrinter *printer, BlockBuffer target, VariableTexts values);

/* The block's target or, before value steps, a buffer of its own. */
BlockBuffer microkernel_target(KernelPrinter *printer);

/* The source offset as a microkernel takes it, and the addresses that it moves to and from. */
Linear straight_offset(const KernelPrinter *printer);
const char *microkernel_to_text(KernelPrinter *printer, VariableTexts values, const char *more);
const char *microkernel_from_text(KernelPrinter *printer, VariableTexts values);
const char *source_length_text(KernelPrinter *printer);

/* exact.c: loops that work out every remap. */

/* Declares the remaps that do not vary within a block. */
void print_outer_remaps(KernelPrinter *printer);

/* The rest of the block, where the loops that are set in `open` are open already. */
void print_exact_loops(KernelPrinter *printer, const bool *open);

const char *fill_text(KernelPrinter *printer, const Remap *remap, VariableTexts values);
const char *length_text(KernelPrinter *printer, const Remap *remap);
const char *outside_text(KernelPrinter *printer, const Remap *remap, const char *position);

/* borders.c */

/* That no padding has the whole block in it; or NULL if none can. */
const char *data_condition(KernelPrinter *printer);

/* That no element of the block is beyond a border; or NULL if none can be. */
const char *borderless_condition(KernelPrinter *printer);

/* Of the borders that the microkernel makes itself, or of the others. */
void print_border_repairs(KernelPrinter *printer, bool own);

/* changes.c: value steps after a microkernel. */

const char *operand_text(KernelPrinter *printer, size_t operand, VariableTexts values);
void print_change_setup(KernelPrinter *printer);
void print_changes(KernelPrinter *printer);

/* A loop that sets `target` to `source` after the value steps. Those and the operands are C. */
typedef struct {
    const char *index, *from, *to;
    const char *target, *source;
    const char *step; /* in the source, or NULL for 1 */
    const char **operands;
    int *operand_steps; /* 0 or 1; -1 for any other way of moving */
} ChangedRun;

/* All but the source, for the block's steps of the last loop. */
ChangedRun changed_run_along_last_loop(KernelPrinter *printer, VariableTexts values);
void print_changed_run(KernelPrinter *printer, const ChangedRun *run);

/* block.c */

void print_block(KernelPrinter *printer);

/* What a call sets up before its first block. */
void print_microkernel_setup(KernelPrinter *printer);

/* That all which the microkernel reads is in the source; or NULL if it always is. */
const char *inside_condition(KernelPrinter *printer);

/* runs.c */

void print_runs(KernelPrinter *printer);

/* Straight to `out`, which must start a line. */
void print_streamed_runs(KernelPrinter *printer);

/* tile_loops.c */

void print_column_table(KernelPrinter *printer);

/* If `checked`, a transpose tests its columns against the source's ends unless `inside` is set. */
void print_tiles(KernelPrinter *printer, bool checked);

/* Straight to `out`, where each row of the block must be whole lines. */
void print_streamed_tiles(KernelPrinter *printer);

/* That the block has room for a tile; or NULL if every block has. */
const char *tiles_room_condition(KernelPrinter *printer);

/* tile.c: defines the function that runs the microkernel's network once. */

void define_tile(const KernelPrinter *printer, Writer *writer);

/* The vectors of the tile, which may be narrower than the set's. */
Vectors *tile_vectors(const KernelPrinter *printer);

/* A parameter or index of the tile's function, and a pointer plus bytes that are made of such. */
Sym tile_variable(SymPool *pool, const char *name);
const char *tile_offset_text(Sym offset);
const char *tile_address_text(const KernelPrinter *printer, const char *base, Sym offset);

/* Starts the tile's function. */
void open_tile(const KernelPrinter *printer, const char *parameters, Writer *writer);

/* Declares `to` and `from`. `free_steps` is NULL, or the parameters that vary with the sizes. */
void print_tile_pointers(const char *const *free_steps, Writer *writer);

/* permute.c: the same for a permutation. */

void define_permute_tile(KernelPrinter *printer, Writer *writer);
void print_fill_vector(KernelPrinter *printer);

/* stage.c */

/* Before and after the loops of a gather that may stream. */
void print_stage(KernelPrinter *printer);
void print_stage_end(KernelPrinter *printer);
void print_placed_block(KernelPrinter *printer);

/* frame.c: the loops around the blocks. */

void print_frame(KernelPrinter *printer);

#endif
