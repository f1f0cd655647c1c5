/* `check --fix` and `--diff`: applies a fix to each layout, analyses the file, and repeats. */
#ifndef MULLION_CLI_FIX_FIXER_H
#define MULLION_CLI_FIX_FIXER_H

#include "cli/layouts/layouts.h"
#include "cli/text/table.h"

enum {
    MAX_FIX_ROUNDS = 64
};

typedef struct {
    Run *run;
    bool write;  /* else it prints diffs */
    bool unsafe; /* it also takes fixes that change the result */
    size_t fixes, files;
    size_t withheld; /* unsafe fixes that are left */
    size_t by_hand;  /* fixes for Python code and for `-e`, which are only shown */
    Table shown;
} Fixer;

/* Once it has written the file, it gives `file` the new source. */
void fixer_fix_file(Fixer *fixer, SpecFile *file);

/* Prints a diff for each of the layout's fixes that `--fix` does not write. */
void fixer_show_by_hand(Fixer *fixer, const Layout *layout);

/* Says on standard error what was done and what is left. */
void fixer_summarise(const Fixer *fixer);

#endif
