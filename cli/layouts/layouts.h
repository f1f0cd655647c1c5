/*
 * Reads and analyses the layouts of a run one at a time, each in an arena of its own that has a
 * limit. Memory therefore does not grow with their number, and a runaway fails only itself.
 */
#ifndef MULLION_CLI_LAYOUTS_LAYOUTS_H
#define MULLION_CLI_LAYOUTS_LAYOUTS_H

#include "analyzer/fixes/fix.h"
#include "cli/layouts/config.h"
#include "cli/layouts/inputs.h"
#include "cli/layouts/selection.h"

enum {
    MAX_LAYOUT_BYTES = 160 << 20,
    MAX_PYTHON_LAYOUT_BYTES = 1 << 30 /* a whole model is run once for each part of the sizes */
};

typedef struct {
    Arena *arena;
    const Spec *spec;
    const Analysis *full;     /* with every finding */
    const Analysis *analysis; /* as the configuration and the command line leave it */
    bool has_other_budget;    /* `--budget` has replaced its own */
    Findings reported;        /* of `analysis`, one for each cause: for all formats but JSON */
    bool is_inferred; /* by a scan: `spec` then stands for the function, and `full` has the spec */
} Layout;

/* Where the layout starts. */
Span layout_span(const Layout *layout);

/* The fix to offer for one of its findings, or NULL. */
const Fix *layout_fix(const Layout *layout, const Finding *finding);

/* The layout is freed when `visit` returns, and `visit` is left early if its memory runs out. */
typedef struct {
    void (*visit)(void *context, const Layout *layout);
    void *context;
} Visitor;

typedef struct RunFiles RunFiles;

/* A file that is being read. */
typedef struct {
    Run *run;
    Selection *selection;
    RunFiles *all;
    Arena *arena;
    const Input *input;
    FileConfig config;
    const Source *source;
    const char *progress;
} SpecFile;

/* Is given each file before its layouts are visited, and may give it another source. */
typedef void FileHook(void *context, SpecFile *file);

/* Reports what is unusable, and a run that finds no layout. `hook` may be NULL. */
void layouts_visit(Run *run, Selection *selection, Visitor visitor, FileHook *hook);

/* Visits the layouts of another text for the file, in silence. Gives how many are unusable. */
size_t layouts_try(const SpecFile *file, const Source *source, Visitor visitor);

#endif
