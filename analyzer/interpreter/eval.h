/*
 * The evaluator: Python over symbolic sizes, on one path. This header is what its files share.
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
} Loops;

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
    const Raise *handling;      /* inside an `except` */
    size_t speculating;         /* if not 0, it must neither split the path nor change anything */
    bool may_run_ahead;         /* a generator may be run to its end, as all can be taken back */
    int loop_start;             /* as in Step */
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

    Loops loops;
    int indices;         /* that loops have taken */
    bool declaring;      /* the free sizes have no symbols yet */
    bool opens_no_file;  /* while skipped code is looked through */
    bool assumed_absent; /* an optional package, or a GPU */
    bool settles_lists; /* a parameter with a short list of values is split by value, as it may be a
                           stride */
    bool wants_lists_settled;
    bool rounds_halves_down;
    bool summarises_few;  /* turns too */
    bool has_asked_data;  /* the test of this `assert` is about the values of the input */
    bool wants_summaries; /* LOOPS_SHORT met a long one */
    bool is_left_out;     /* the run ended at sizes at which a loop is too long to unroll */
    bool is_model;        /* weights have been made, or a layer has run */
} Eval;

typedef struct {
    Value value;
    const char *keyword; /* NULL if positional */
    Span span;
} Argument;

typedef VEC(Argument) CallArguments;

typedef enum {
    FLOW_NEXT,
    FLOW_BREAK,
    FLOW_CONTINUE,
    FLOW_RETURN,
    FLOW_YIELD
} Flow;

/* eval.c: stopping, limits and questions about the sizes */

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

/* lifetimes.c. What is held is let go by setting `eval->held.count` back. */

void hold_value(Eval *eval, Value value);
void hold_frame(Eval *eval, Env *frame);

/* Sets the `live` of a step that has just run. */
void note_live_bytes(Eval *eval, const Step *step);

/* names.c */

/* Among what the spec and its files define. name_lookup goes on to the usual meanings. */
bool name_find(Eval *eval, const char *name, Value *value);
Value name_lookup(Eval *eval, const char *name);
_Noreturn void name_refuse(Eval *eval, const char *name, bool called);
Value *name_variable(const Eval *eval, const char *name);
bool name_parameter(Eval *eval, const char *name, Value *value);
Value parameter_value(Eval *eval, size_t index);

/* These two follow `global` and `nonlocal`. */
void name_assign(Eval *eval, const char *name, Value value);
void name_delete(Eval *eval, const char *name);

/* imports.c */

/* Runs the file, unless it has run. */
Namespace *namespace_of(Eval *eval, const ProjectPath *path);
bool namespace_find(Eval *eval, Namespace *space, const char *name, Value *value);

/* With the files in its folder, as `package.name` sees it. */
bool namespace_attribute(Eval *eval, Namespace *space, const char *name, Value *value);
void namespace_set(Eval *eval, Namespace *space, const char *name, Value value);
Value import_by_name(Eval *eval, const char *name);
void execute_import(Eval *eval, const PyNode *node);

/* lenient.c */

/* An unknown value that goes by `name`, if the expression is not understood. */
Value evaluate_or_defer(Eval *eval, const PyNode *node, const char *name);

/* After a guard has failed: goes on, and takes all that `node` may have set for unknown. */
Value lenient_skip(Eval *eval, const PyNode *node, const char *name);
Flow execute_leniently(Eval *eval, const PyNode *node, Value *returned);

/* What a clock, a path or a lock gives. `what` goes into the refusal if the code comes to need it.
 */
Value lenient_harmless(Eval *eval, const char *what);

/* The value, or an unknown one if skipped code may have changed it. */
Value lenient_checked(Eval *eval, Value value);

/* operators.c */

Sym truth_of(Eval *eval, Value value);
Sym integer_of(Eval *eval, Value value);
Value operate_unary(Eval *eval, PyOperator op, Value operand);
Value operate(Eval *eval, PyOperator op, Value left, Value right);
Value operate_in_place(Eval *eval, PyOperator op, Value left, Value right);

/* compare.c */

Sym compare_values(Eval *eval, PyOperator op, Value left, Value right);
/* As a list, a set or a dict compares what it holds: a value is equal to itself. */
Sym compare_keys(Eval *eval, Value left, Value right);
Sym compare_integers(PyOperator op, Sym left, Sym right);

/* collection.c */

void collection_add(Eval *eval, Value collection, Value item);
void collection_extend(Eval *eval, Value collection, Value iterable);
Value collection_from(Eval *eval, Type type, Value iterable);

/* The same, where the length need not be a number. */
Value collection_or_series(Eval *eval, Type type, Value iterable);

/* The items, for a use to which their order does not matter: a set has none that is known. */
const Items *collection_members(Eval *eval, Value iterable);
/* A dict, from anything that `**` takes. */
Value collection_mapping(Eval *eval, Value mapping);
Value collection_of_integers(Eval *eval, const Sym *integers, int count);
Value collection_get(Eval *eval, Value collection, Value index);

/* With NULL for `item`, deletes. */
void collection_set(Eval *eval, Value collection, Value index, const Value *item);

/* range.c */

Value range_new(Eval *eval, Sym start, Sym stop, Sym step);
Value range_item(const Range *range, Sym position);
Value range_get(Eval *eval, const Range *range, Value index);
Sym range_contains(Eval *eval, const Range *range, Sym integer);
Sym range_equal(const Range *a, const Range *b);

/* iterator.c: every loop, comprehension, unpacking and built-in goes through the first two. */

Iterator *iterator_of(Eval *eval, Value iterable);
bool iterator_next(Eval *eval, Iterator *iterator, Value *item);

/* Adds all that is left to the collection. A generator then runs through without stopping. */
void iterator_drain(Eval *eval, Iterator *iterator, Value collection);
Value iterator_new(Eval *eval, IteratorKind kind, Value source);

/* generator.c */

Value generator_new(Eval *eval, const PyNode *body, Env *env);
Value evaluate_comprehension(Eval *eval, const PyNode *node);

/* Runs it to its next `yield`. False if it ends first. Either way `passed` has the value. */
bool generator_resume(Eval *eval, Iterator *iterator);
void generator_check_cleanups(Eval *eval);

/* exception.c */

_Noreturn void execute_raise(Eval *eval, const PyNode *node);
void execute_assert(Eval *eval, const PyNode *node);

/* The raise that this exception came from, or a new one for it. */
const Raise *exception_raise_of(Eval *eval, Value exception);

/* Whether `except types:` takes it. */
bool exception_matches(Eval *eval, const Raise *raised, Value types);
bool exception_is(Eval *eval, const Raise *raised, const char *type);
Value exception_object(Eval *eval, const Raise *raised);

/* Runs `work`, and returns what it raised, or NULL. A refusal goes on. */
const Raise *exception_catch(Eval *eval, void (*work)(Eval *eval, void *context), void *context);

/* strings.c */

const char *string_of(Eval *eval, Value value);

/* Python's str(). */
Value string_from(Eval *eval, Value value);
Value string_repr(Eval *eval, Value value);

/* `format(value, spec)`, `text.format(*values, **named)` and `text % values`. */
Value string_format(Eval *eval, Value value, const char *spec);
Value string_fill(Eval *eval, Value text, Value values, Value named);
Value string_interpolate(Eval *eval, Value text, Value values);

/* `{value!r:>8}`, where `rest` is what follows the value. */
Value string_field(Eval *eval, Value value, const char *rest);
Value string_characters(Eval *eval, Value string);
Value string_join(Eval *eval, Value left, Value right);

/* expression.c */

Value evaluate(Eval *eval, const PyNode *node);
Sym evaluate_condition(Eval *eval, const PyNode *node);

/* False if it stopped, as for eval_guard. try_evaluate also forgets why. */
bool evaluate_guarded(Eval *eval, const PyNode *node, Value *value);
bool try_evaluate(Eval *eval, const PyNode *node, Value *value);

/* statement.c */

void assign_to(Eval *eval, const PyNode *target, Value value);

void execute_simple(Eval *eval, const PyNode *node);
void note_waivers(Eval *eval, Span span);

/* pattern.c */

bool pattern_matches(Eval *eval, const PyNode *pattern, Value subject);

/* control.c */

/* Runs a statement. After FLOW_RETURN, `returned` has the value. */
Flow execute(Eval *eval, const PyNode *node, Value *returned);

/* Runs statements that are in no loop. True if they return. */
bool execute_body(Eval *eval, const PyNode *block, Value *returned);

/* call.c */

Value evaluate_call(Eval *eval, const PyNode *node);

/* An item of `steps` that is a bare name. */
Value evaluate_step_name(Eval *eval, const PyNode *name);
bool name_is_opaque(Eval *eval, const char *dotted);

/* Whether it is an attribute that the spec lists as opaque: a layer, and so not None. */
bool is_opaque_layer(Eval *eval, Value value);
Value call_value(Eval *eval, Value callee, CallArguments arguments);
Value call_with_all(Eval *eval, Value callee, const Value *values, size_t count);
Value call_with(Eval *eval, Value callee, Value argument);
CallArguments arguments_with(Eval *eval, CallArguments arguments, size_t position, Value value);

/* function.c */

/* A `def`, with its decorators applied, a lambda or a class. */
Value function_define(Eval *eval, const PyNode *node);
Value function_default(Eval *eval, const Closure *function, size_t index);
Value function_call(Eval *eval, const Closure *function, CallArguments arguments);

/* class.c */

Value class_define(Eval *eval, const PyNode *node);

/* Searches the lineage, after the class `after` unless that is NULL. */
bool class_find(Eval *eval, const Closure *of_class, const Closure *after, const char *name,
                Value *member);
void class_set(Eval *eval, const Closure *of_class, const char *name, Value value);

/* The list of an `Enum`'s members. */
Value class_members(Eval *eval, Value type);

/* Comes before the `__init__` of the bases after `after`, which may not all be known. */
void class_before_init(Eval *eval, Value object, const Closure *after);
Value class_construct(Eval *eval, const Closure *of_class, CallArguments arguments);

/* object.c */

Value object_new(Eval *eval, const Closure *of_class);

/* The same object, now of this class if it was of none. */
Value object_as(Eval *eval, Value object, const Closure *of_class);
bool object_find(Eval *eval, Value object, const char *name, Value *found);
bool object_find_own(Eval *eval, Value object, const char *name, Value *found);
void object_set(Eval *eval, Value object, const char *name, Value value);

/* As `object.__setattr__` does it: a `__setattr__` of the class is not asked. */
void object_store(Eval *eval, Value object, const char *name, Value value);
bool object_has_method(Eval *eval, Value object, const char *name);

/* Calls a special method, such as `__getitem__`, with `count` values. False if there is none. */
bool object_try(Eval *eval, Value object, const char *name, const Value *values, size_t count,
                Value *result);

/* Whether an attribute that it does not have is sure to be missing in Python too. */
bool object_is_complete(const Eval *eval, Value object);
Sym object_truth(Eval *eval, Value object);
Value object_call(Eval *eval, Value object, CallArguments arguments);

/* A class's member as `owner.name` gives it, where the owner is an object or the class. */
Value member_bind(Eval *eval, Value member, Value owner, const Closure *of_class, const char *name);

/* `super()`, or with two values, `super(Class, object)`. */
Value object_super(Eval *eval, const Value *values, size_t count);

/* attributes.c */

Value attribute_of(Eval *eval, Value value, const char *name);
bool attribute_find(Eval *eval, Value value, const char *name, Value *found);

/* As attribute_find, and refuses where it cannot tell that Python would find none. */
bool attribute_test(Eval *eval, Value value, const char *name, Value *found);
void attribute_set(Eval *eval, Value owner, const char *name, Value value);
void attribute_delete(Eval *eval, Value owner, const char *name);

/* types.c */

bool is_instance(Eval *eval, Value value, Value types);
bool is_subclass(Eval *eval, Value type, Value types);
Value type_of(Eval *eval, Value value);

/* library.c */

/* What `torch`, `F` or `len` means without an import. */
bool library_usual(Eval *eval, const char *name, Value *value);
void library_suggest(Suggestion *suggestion);

/* A dtype, a constant, or else a symbol. */
Value library_value(Eval *eval, const char *full_name);
Value library_call(Eval *eval, const char *full_name, CallArguments arguments);

/* Whether a call that is not followed could do nothing with them that matters. */
bool arguments_are_plain(CallArguments arguments);

/* Whether calling it is understood. */
bool library_knows(const Eval *eval, const char *full_name);

/* A method or attribute of a built-in type, if a recipe gives it. */
bool library_method(Eval *eval, Value receiver, const char *name, Value *found);

/* A name without a module is a step as the spec writes it. */
const Op *library_op(const Eval *eval, const char *full_name);

/* Whether calling it has no bearing on tensors, as with `print`. */
bool library_is_output(const char *full_name);

/* Whether it is a part of a library whose attributes have no bearing on tensors. */
bool library_is_setting(Value value);

/* Whether it is known to be equal to nothing but itself, as a memory format is. */
bool library_is_constant(const char *full_name);

/* The dtype that Python's `float`, `int` or `bool` stands for. */
bool library_type_dtype(const char *full_name, DType *dtype);

/* Whether it changes nothing, as a decorator or after `with`. */
bool library_is_transparent(const char *name);

/* builtins.c */

/* The table's own copy of the name, or NULL. */
const char *builtin_named(const char *full_name);
Value builtin_call(Eval *eval, const char *full_name, CallArguments arguments);
void builtin_suggest(Suggestion *suggestion);

/* builtin_tensors.c */

/* The value of a tensor that has one element and no data, if it is known without splitting the
 * sizes. */
bool tensor_number(Eval *eval, Value tensor, Value *number);

/* Such a tensor as an integer, and such an element of an array as a NumPy scalar. Else the value.
 */
Value tensor_as_index(Eval *eval, Value value);
Value array_element(Eval *eval, Value indexed);

/* recipes.c */

typedef struct Recipe {
    const char *name;
    size_t number;            /* the same for each name of one recipe */
    const char *const *lines; /* up to a NULL */
} Recipe;

const Recipe *recipe_find(const char *full_name);

/* Whether it is a `def` or a lambda, and not a class or a constant. */
bool recipe_is_function(const Recipe *recipe);
Value recipe_value(Eval *eval, const Recipe *recipe);

/* weights.c: what the code asks about the values of tensors that hold no data */

Sym tensor_truth(Eval *eval, Value tensor);

/* A vector of integers whose length depends on the sizes, as a series; None for any other tensor.
 */
Value tensor_integers(Eval *eval, Value tensor);

/* tensors.c */

/* An attribute or method of a tensor. False if there is none. */
bool tensor_attribute(Eval *eval, Value tensor, const char *name, Value *found);
void tensor_set_data(Value tensor, Value data);
Value tensor_call_method(Eval *eval, const char *name, CallArguments arguments);
Value tensor_operator(Eval *eval, const char *method, Value tensor, Value operand);
Value tensor_compare(Eval *eval, PyOperator op, Value left, Value right);

/* `tensor[index] = value` */
void tensor_assign(Eval *eval, Value tensor, Value index, Value value);
Value tensor_apply(Eval *eval, const Op *op, CallArguments arguments);
_Noreturn void tensor_refuse_step(Eval *eval, const char *written, const char *name);

#endif
