/* The tables of a report, which each format draws in its own way. Nothing here is escaped. */
#ifndef MULLION_CLI_REPORT_GRID_H
#define MULLION_CLI_REPORT_GRID_H

#include "cli/report/figures.h"

enum {
    MAX_COLUMNS = 8
};

typedef enum {
    COLUMN_TEXT,
    COLUMN_CODE,
    COLUMN_NUMBER,
    COLUMN_BELOW /* code that goes under the cell to its left, where there is no room beside it */
} ColumnKind;

typedef struct {
    const char *title; /* NULL after the last column */
    ColumnKind kind;
} Column;

typedef struct {
    const char *cells[MAX_COLUMNS];
    const char *heading; /* to go above it, across the table; or NULL */
} Row;

typedef struct {
    const Column *columns;
    VEC(Row) rows;
    const char *note; /* to go under it, with code in backticks; or NULL */
} TextTable;

/* Of a long program, its lines instead, unless the detail is asked for. */
TextTable steps_grid(const Figures *figures);

TextTable every_step_grid(const Figures *figures);

/* It has no rows at fixed sizes. */
TextTable formulas_grid(const Figures *figures);

/* Eager PyTorch, the generated gather and batches; no rows if the result is no gather. */
TextTable peaks_grid(const Figures *figures);

#endif
