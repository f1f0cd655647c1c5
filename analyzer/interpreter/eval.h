/*
 * The evaluator: Python over symbolic sizes, on one path. This header has the state of a run.
 *
 * Evaluation stops in one of two ways, and both jump to the nearest eval_guard, so that the code
 * reads as if nothing failed. eval_raise says that Python would raise at these sizes, which is a
 * finding. eval_refuse says that Mullion cannot tell what the code does, which is an error.
 */
#ifndef MULLION_INTERPRETER_EVAL_H
#define MULLION_INTERPRETER_EVAL_H

#include <setjmp.h>

#include "analyzer/interpreter/files/project.h"
#include "analyzer/interpreter/value.h"

enum {
    MAX_CALL_DEPTH = 64,
    MAX_EVAL_DEPTH = 1000,
    MAX_ITEMS = 10000, /* of a list; also a loop's turns and a string's bytes */
    MAX_VARIABLES = 1000,
    MAX_OPERATIONS = 4096,
    MODEL_ALLOWANCE = 16, /* a model may run this many times as long */
    PROOF_WORK = 100,     /* what a question to the prover counts for */
    SUGGESTION_WORK = 200 /* and a search of the library for a near name */
};

struct Env {
    Bindings variables;
    Env *parent;             /* of the enclosing function, and in the end of the file */
    const Module *module;    /* NULL in the spec */
    struct Namespace *space; /* of that file */
    const PyNode *code;      /* the function, class or block that runs in it, or NULL */
    const Closure *owner;    /* the class whose body this is */
    bool in_comprehension;
    bool in_library; /* a recipe, whose steps and errors belong to the call that led to it */
    bool lenient;    /* a statement that is not understood matters only where its work is used */
};

/* A file or a folder that has been imported in this run. */
typedef struct Namespace {
    const ProjectPath *path;
    Env *env;                      /* its global variables; `env->module` is NULL for a folder */
    VEC(const char *) in_progress; /* the names that are being looked for, to end a circle */
    Bindings changed;              /* the names that were given a new value after it had run */
    PyNodes postponed;             /* definitions in statements that were skipped */
    bool has_run;
} Namespace;

/* A class or function of the library, once it has been made in this run. */
typedef struct {
    const struct Recipe *recipe;
    Value value;
} Global;

/* A list, dict, set or tensor that code which was not understood may have changed. */
typedef struct {
    const void *identity;
    Value unknown;
} Spoiled;

typedef struct {
    const Step *step;
    Site site;
} Dropped;

/* What `except` sees of a raise, where that is known. */
typedef struct {
    const Raise *raised;
    const char *type; /* the built-in exceptions that it may be, or NULL if the code gave one */
    Value object;
} Exception;

#define TOO_LONG_ON_IMPORT "this runs for too long to be followed on import"
#define PYTHON_RAISE "python" /* Raise.op, when the code itself raises */

/* A frame that is running, or a temporary that an expression has yet to use. */
typedef struct {
    Env *frame;
    Value value;
} Held;

typedef enum {
    LOOPS_SHORT, /* unrolled, and the run stops at a long one */
    LOOPS_SUMMARISED,
    LOOPS_UNROLLED
} LoopMode;

/* The choices that hold for a whole run. If one proves poor, trace.c runs again with another. */
typedef struct {
    LoopMode loops;
    bool summarises_few; /* loops of few turns are summarised too */
    bool settles_lists;  /* a parameter with few values is split by value, as it may be a stride */
    bool rounds_halves_down;
} Strategy;

/* A `for` loop of the user's that is running. */
typedef struct RunningLoop {
    const PyNode *target;
    const Env *env;
    const struct RunningLoop *outer;
} RunningLoop;

/* Where evaluation is. A call changes it, and puts it back on return. */
typedef struct {
    Env *env;
    Span at;
    const Site *caller;
    int depth, call_depth;
    Sym branches; /* what the enclosing `if`s say of the sizes, or NULL */
    size_t visible_params;
    Generator *generator;       /* whose body this is, or NULL */
    const RunningLoop *running; /* the innermost, or NULL */
    const PyNode *trying;       /* the innermost `try` whose body this is, or NULL */
    bool is_managed;            /* inside a `with` whose manager may swallow what is raised */
    const Raise *handling;      /* inside an `except` */
    size_t speculating;         /* if not 0, it must neither split the path nor change anything */
    struct Loop *ahead; /* the loop for which a generator may be run to its end now; or NULL */
    int loop_start;     /* as in Step */
    bool asserting;
    bool constructing;    /* inside an `__init__` */
    int64_t work_allowed; /* in a statement that runs on import; else 0 */
    jmp_buf *escape;
} Place;

typedef struct {
    Arena *arena;
    const Program *program;
    SymPool *pool;
    Path *path;
    Graph *graph;
    const int64_t *sizes; /* or NULL */
    Place place;
    int64_t work, pool_work; /* the second is as much of the pool's as has been seen */
    size_t speculations;
    size_t owed_cleanups; /* in generators that are suspended */
    size_t overflows;     /* the pool's count at the start */

    Value *params;
    bool *params_known;
    VEC(Global) globals;
    VEC(Namespace *) spaces;
    VEC(Spoiled) spoiled;
    VEC(const Step *) leaves;      /* the tensors that `requires_grad_` was called on */
    const PyNode *failed_registry; /* the last `register` decorator that was not understood */
    Value self;
    VEC(Held) held;
    struct Reach *reach;
    struct Loop *loop;                  /* the innermost that is being summarised, or NULL */
    VEC(const PyNode *) failed_loops;   /* once for each summary that was given up */
    VEC(const Raise *) possible_raises; /* in some turn, at sizes that could not be split off */
    struct Holdings *holdings;
    Sym always_live;            /* the bytes of the inputs, and the overhead */
    const PyNode *headless;     /* the call in a list's item that may leave `x` out */
    const Step *latest;         /* the last step that ran on the input's data */
    size_t operations, changes; /* all steps, and those that save or work in place */

    VEC(Dropped) dropped;
    Dropped assigned; /* the block's last assignment that ran a step, if none to `x` followed */
    Waivers block_waivers, waivers;

    const Raise *raised;
    VEC(Exception) exceptions;
    Error error;

    Strategy strategy;
    bool wants_lists_settled;
    bool wants_summaries; /* it met a loop or a limit that LOOPS_SHORT cannot pass */
    bool is_left_out;     /* it ended at sizes at which a loop is too long to unroll */

    int indices;         /* that loops have taken */
    bool declaring;      /* the free sizes have no symbols yet */
    bool opens_no_file;  /* while skipped code is looked through */
    bool assumed_absent; /* an optional package, or a GPU */
    bool has_asked_data; /* the test of this `assert` is about the values of the input */
    bool is_model;       /* weights have been made, or a layer has run */
} Eval;

typedef struct {
    Value value;
    const char *keyword; /* NULL if positional */
    Span span;
} Argument;

typedef VEC(Argument) CallArguments;

Eval eval_start(const Program *program, Path *path, const int64_t *sizes);

/* False if `work` stopped. Then `raised` or `error` says why. */
bool eval_guard(Eval *eval, void (*work)(Eval *eval, void *context), void *context);

/* Counts the run against the prover's limit, so that long runs leave room for fewer parts. */
void eval_finish(const Eval *eval);

/* Hands on why evaluation stopped, where a raise too makes the spec unusable. Returns false. */
bool eval_report(const Eval *eval, Error *error);

/* As eval_guard, and forgets why it stopped. */
bool eval_attempt(Eval *eval, void (*work)(Eval *eval, void *context), void *context);

_Noreturn void eval_refuse(Eval *eval, const char *help, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void eval_raise(Eval *eval, const char *format, ...) PRINTF_LIKE(2, 3);

/* With the built-in exception that Python raises, so that an `except` can be followed. */
_Noreturn void eval_raise_as(Eval *eval, const char *type, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Stops with what an operation raised, or with NULL for the error that it set. */
_Noreturn void eval_stop(Eval *eval, const Raise *raised);

/* Refuses `value` where the code needs something else, as in "expected an integer, not a list". */
_Noreturn void eval_mismatch(Eval *eval, Value value, const char *expected);
_Noreturn void eval_unsupported(Eval *eval, const char *what);
_Noreturn void eval_too_large(Eval *eval);

void eval_locate(Eval *eval, Span span);
Site eval_site(const Eval *eval);
const char *eval_turn_text(const Eval *eval); /* for Raise.turn */
void eval_spend(Eval *eval, size_t work);

/* Brackets each recursion, with `eval->place.depth--` after it. */
void eval_descend(Eval *eval);

/* Starts a speculation, which lasts until the place is put back. */
void eval_speculate(Eval *eval);

/* Comes before anything that a speculation could not take back. */
void eval_commit(Eval *eval);

bool eval_has_free_sizes(const Eval *eval);
bool eval_decide(Eval *eval, Sym condition);
Wide eval_constant(Eval *eval, Sym integer, const char *what);

/* Refuses an unknown value, and returns any other. */
Value eval_known(Eval *eval, Value value);

Value eval_int(const Eval *eval, Wide integer);
Value eval_bool(const Eval *eval, bool truth);
void eval_bind(Eval *eval, Bindings *bindings, const char *name, Value value);
Env *env_inside(Eval *eval, Env *parent);

/* Goes to code that does not depend on where it is needed. Returns the place to come back to. */
Place eval_enter(Eval *eval, Env *env);

/* What is held is let go by setting `eval->held.count` back. */
void hold_value(Eval *eval, Value value);
void hold_frame(Eval *eval, Env *frame);

#endif
