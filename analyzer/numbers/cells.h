/* The numbers of a simulation, and what each kind of move does to a grid of them. */
#ifndef MULLION_NUMBERS_CELLS_H
#define MULLION_NUMBERS_CELLS_H

#include "analyzer/graph/step.h"

enum {
    MAX_SIMULATED_CELLS = 1 << 21
};

typedef enum {
    CELL_UNKNOWN = 1,   /* the value is not followed */
    CELL_BY_ZERO = 2,   /* it was divided by a zero that does not depend on data */
    CELL_NONLINEAR = 4, /* data went through more than sums, products and quotients */
    CELL_UNSET = 8      /* it comes from memory that was never written */
} CellFlag;

typedef struct {
    double value;
    double bare;     /* the value without a tiny constant that was added to it, or clamped it */
    uint32_t origin; /* 0 if it holds no data; see Simulation.origins */
    unsigned flags;
} Cell;

/* Cells in row-major order. */
typedef struct {
    int rank;
    int64_t sizes[MAX_RANK];
    int64_t count;
    Cell *cells;
} Grid;

typedef struct {
    uint32_t first, second;
} OriginPair;

typedef struct {
    Arena *arena;
    Path *path;
    bool is_exact;     /* in real numbers, and not with each dtype's rounding */
    bool may_split;    /* the sizes, to make them fixed */
    int64_t work_left; /* in cells; below 0 once it has given up */
    int64_t work_done;
    bool has_met_formula; /* so the outcome may hold on this path alone */
    /* Origin n + 1 is place n of the input's storage. Those past its end each join two others. */
    int64_t input_places;
    DType input_dtype;
    VEC(OriginPair) origins;
} Simulation;

/* Gives up if the integer is not fixed. */
int64_t simulation_fix(Simulation *simulation, Sym integer);

/* NULL once the work has run out. */
Cell *simulation_cells(Simulation *simulation, Wide count);
bool simulation_grid(Simulation *simulation, const Shape *shape, Grid *grid);

/* Steps to the next index in row-major order. */
void grid_advance(const Grid *grid, int64_t *index);

typedef const Grid *OperandReader(void *context, const Step *operand);

/* Replaces the grid by what the move makes of it. */
bool simulate_move(Simulation *simulation, const Step *step, const Move *move, Grid *grid,
                   OperandReader *read, void *context);

#endif
