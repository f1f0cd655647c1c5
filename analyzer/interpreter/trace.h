/* Evaluates a spec's parameters and steps, on one path through the allowed sizes. */
#ifndef MULLION_INTERPRETER_TRACE_H
#define MULLION_INTERPRETER_TRACE_H

#include "analyzer/ops/ops.h"

typedef struct Module Module;

typedef enum {
    PATH_NOTHING,
    PATH_FILE,
    PATH_FOLDER
} PathKind;

/* Finds and reads Python files, since the library itself opens none. */
typedef struct {
    /* The parsed file, which other layouts may share and which outlasts `arena`'s analysis. If it
     * cannot be read the error is at `named_at`, and if it is not Python, in the file. */
    const Module *(*load)(void *context, Arena *arena, const char *path, Span named_at,
                          Error *error);
    PathKind (*kind_of)(void *context, const char *path); /* NULL: there are no folders to search */
    void *context;
} SourceLoader;

/* `--set NAME=VALUE`. One that names no parameter of this layout is passed over. */
typedef struct {
    const char *name;
    int64_t value;
} Setting;

typedef struct {
    const char *name;
    Span span;
    Sym symbol; /* a size, numbered in order among those that are not set; else a constant */
    int64_t low, high, multiple_of;
    VEC(int64_t) values; /* ascending; empty for a range */
    bool is_set;         /* by `--set` */
    bool has_default;
    int64_t default_value;
} FreeSize;

/* How many values the spec gives it, and each of them in ascending order. */
Wide free_size_count(const FreeSize *size);
int64_t free_size_value(const FreeSize *size, Wide number);

/* A spec with its Python files read and its free parameters declared. */
typedef struct {
    Arena *arena;
    const Spec *spec;
    SymPool *pool;
    VEC(FreeSize) sizes; /* in the spec's order, those that are set included */
    Sym allowed;         /* the lists of values and `assume` */
    struct Modules *modules;
    const Graph **refused; /* gets the steps that ran before a refusal; or NULL */
    struct Census *census; /* is told of each step; or NULL */
} Program;

const Program *program_load(Arena *arena, const Spec *spec, SourceLoader loader,
                            const Setting *settings, size_t setting_count, Error *error);

/* What happens on one path. */
typedef struct {
    const Graph *graph;
    Steps steps;  /* the chain from the input to the result, or to the step before the raise */
    Steps others; /* the steps beside that chain, in the order of their numbers */
    const Raise *raised; /* or NULL; its number is steps.count */
    VEC(const Raise *)
    possible_raises;     /* in some turn of a loop, at sizes that could not be split off */
    VEC(Site) discarded; /* steps whose result is thrown away */
    Waivers waivers;     /* `# mullion: allow` comments in the code that ran */
    struct Scope *scope; /* the parameters and the input, for later questions */
    const struct Stitching *stitching; /* added by the analysis for `stitch`; or NULL */
} Trace;

/*
 * Runs `chain`, usually the spec's steps. `values` fixes each of program->sizes, or is NULL to keep
 * them symbolic. Gives NULL and sets the error if the spec is unusable.
 */
const Trace *trace_run(const Program *program, const Chain *chain, Path *path,
                       const int64_t *values, Error *error);

/* The message of the error if the sizes are too large for a loop that has to be unrolled. */
extern const char LOOP_LEFT_OUT[];

bool trace_is_fixed(const Trace *trace);

/* The same run with its loops unrolled if they were summarised, and else summarised. NULL if it has
 * none, or cannot be run so. */
const Trace *trace_with_other_loops(const Trace *trace, Path *path);

/* The second run of one whose graph `has_halves`. NULL if it is refused. */
const Trace *trace_with_halves_down(const Trace *trace, Path *path);

/* Runs the steps of a trace at fixed sizes again, to see what is live at one. NULL if it cannot. */
const struct Census *trace_census(const Trace *trace, Path *path, int step_id);

/* NULL if it raises. */
const Step *trace_result(const Trace *trace);

/* Runs another chain from the same input step, as `same_as` needs. */
const Trace *trace_run_beside(const Trace *trace, const Chain *chain, Path *path, Error *error);

/* An integer expression of the spec, such as a size under `expect`, with `x` as the result. */
Sym trace_integer(const Trace *trace, const PyNode *expression, Path *path, Error *error);

#endif
