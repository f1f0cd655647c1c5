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

#include "analyzer/interpreter/module.h"
#include "analyzer/interpreter/value.h"

enum {
    MAX_CALL_DEPTH = 64,
    MAX_EVAL_DEPTH = 1000,
    MAX_ITEMS = 10000, /* of a list; also a loop's turns and a string's bytes */
    MAX_VARIABLES = 1000,
    MAX_OPERATIONS = 4096,
    PROOF_WORK = 100,     /* what a question to the prover counts for */
    SUGGESTION_WORK = 200 /* and a search of the library for a near name */
};

struct Env {
    Bindings variables;
    Env *parent;          /* of the enclosing function */
    const Module *module; /* NULL in the spec */
    const PyNode *code;   /* the body that runs in it, or NULL */
    const Closure *owner; /* the class whose body this is */
    size_t statement;     /* and which statement of that body runs in it */
    bool in_comprehension;
    bool in_library; /* a recipe, whose steps and errors belong to the call that led to it */
};

typedef struct {
    const Definition *definition;
    Value value;
} Global;

typedef struct {
    const Step *step;
    Site site;
} Dropped;

#define PYTHON_RAISE "python" /* Raise.op, when the code itself raises */

/* Where evaluation is. A call changes it, and puts it back on return. */
typedef struct {
    Env *env;
    Span at;
    const Site *caller;
    int depth, call_depth;
    Sym branches; /* what the enclosing `if`s say of the sizes, or NULL */
    size_t visible_params;
    const Definition *defining; /* the file's constant that is being computed, or NULL */
    const Module *defining_in;
    bool speculating;  /* it must neither split the path nor change anything */
    bool catching;     /* inside a `try` with handlers */
    bool constructing; /* inside an `__init__` */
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
    size_t overflows;        /* the pool's count at the start */

    Value *params;
    bool *params_known;
    bool declaring; /* the free sizes have no symbols yet */
    VEC(Global) globals;
    Value self;

    const PyNode *headless;     /* the call in a list's item that may leave `x` out */
    const Step *latest;         /* the last step that ran on the input's data */
    size_t operations, changes; /* all steps, and those that save or work in place */

    VEC(Dropped) dropped;
    Dropped assigned; /* the block's last assignment that ran a step, if none to `x` followed */
    Waivers block_waivers, waivers;

    const Raise *raised;
    Error error;
} Eval;

typedef struct {
    Value value;
    const char *keyword; /* NULL if positional */
    Span span;
} Argument;

typedef VEC(Argument) Arguments;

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

/* Stops with what an operation raised, or with NULL for the error that it set. */
_Noreturn void eval_stop(Eval *eval, const Raise *raised);

/* Refuses `value` where the code needs something else, as in "expected an integer, not a list". */
_Noreturn void eval_mismatch(Eval *eval, Value value, const char *expected);
_Noreturn void eval_unsupported(Eval *eval, const char *what);
_Noreturn void eval_too_large(Eval *eval);

void eval_locate(Eval *eval, Span span);
Site eval_site(const Eval *eval);
void eval_spend(Eval *eval, size_t work);

/* Brackets each recursion, with `eval->place.depth--` after it. */
void eval_descend(Eval *eval);

/* Comes before anything that a speculation could not take back. */
void eval_commit(Eval *eval);

bool eval_decide(Eval *eval, Sym condition);
Wide eval_constant(Eval *eval, Sym integer, const char *what);

/* Refuses an unknown value, and returns any other. */
Value eval_known(Eval *eval, Value value);

Value eval_int(const Eval *eval, Wide integer);
Value eval_bool(const Eval *eval, bool truth);
void eval_bind(Eval *eval, Bindings *bindings, const char *name, Value value);
Env *env_inside(Eval *eval, Env *parent);

/* names.c */

/* Among what the spec and its files define. name_lookup goes on to the usual meanings. */
bool name_find(Eval *eval, const char *name, Value *value);
Value name_lookup(Eval *eval, const char *name);
_Noreturn void name_refuse(Eval *eval, const char *name, bool called);
Value *name_variable(const Eval *eval, const char *name);
bool name_parameter(Eval *eval, const char *name, Value *value);
Value parameter_value(Eval *eval, size_t index);

/* Whether the statement, or one in a block of it, may give the name a value in its own scope. */
bool code_binds(Eval *eval, const PyNode *statement, const char *name);

/* What a name in another module means: a definition in one of the spec's files, or a symbol. */
Value name_imported(Eval *eval, const char *full_name);

/* operators.c */

Sym truth_of(Eval *eval, Value value);
Sym integer_of(Eval *eval, Value value);
Value operate_unary(Eval *eval, PyOperator op, Value operand);
Value operate(Eval *eval, PyOperator op, Value left, Value right);
Value operate_in_place(Eval *eval, PyOperator op, Value left, Value right);

/* compare.c */

Sym compare_values(Eval *eval, PyOperator op, Value left, Value right);
Sym compare_integers(PyOperator op, Sym left, Sym right);

/* collection.c */

void collection_add(Eval *eval, Value collection, Value item);
void collection_extend(Eval *eval, Value collection, Value iterable);
Value collection_from(Eval *eval, Type type, Value iterable);

/* The items, for a use to which their order does not matter: a set has none that is known. */
const Items *collection_members(Eval *eval, Value iterable);
Value collection_of_integers(Eval *eval, const Sym *integers, int count);
Value collection_range(Eval *eval, Sym start, Sym stop, Sym step);
Value collection_get(Eval *eval, Value collection, Value index);

/* With NULL for `item`, deletes. */
void collection_set(Eval *eval, Value collection, Value index, const Value *item);

/* iterator.c */

/* Runs `work`, which adds to the iterator. */
void iterator_fill(Eval *eval, Value iterator, void (*work)(Eval *eval, void *context),
                   void *context);
bool iterator_next(Eval *eval, Value iterator, Value *item);
bool iterator_raises_next(Value iterator);

/* A walk that sees changes to a list, and takes from an iterator only what it reads. */
typedef struct {
    Value items;
    size_t taken;
} Loop;

Loop loop_over(Eval *eval, Value iterable);
bool loop_next(Eval *eval, Loop *loop, Value *item);

/* strings.c */

const char *string_of(Eval *eval, Value value);

/* Python's str(). */
Value string_from(Eval *eval, Value value);
Value string_join(Eval *eval, Value left, Value right);

/* expression.c */

Value evaluate(Eval *eval, const PyNode *node);
Sym evaluate_condition(Eval *eval, const PyNode *node);

/* False if it stopped, as for eval_guard. try_evaluate also forgets why. */
bool evaluate_guarded(Eval *eval, const PyNode *node, Value *value);
bool try_evaluate(Eval *eval, const PyNode *node, Value *value);

/* statement.c */

void assign_to(Eval *eval, const PyNode *target, Value value);

/* Runs statements. True if they return, and then `returned` has the value. */
bool execute_body(Eval *eval, const PyNode *block, Value *returned);

/* call.c */

Value evaluate_call(Eval *eval, const PyNode *node);

/* An item of `steps` that is a bare name. */
Value evaluate_step_name(Eval *eval, const PyNode *name);
bool name_is_opaque(Eval *eval, const char *dotted);

/* Whether it is an attribute that the spec lists as opaque: a layer, and so not None. */
bool is_opaque_layer(Eval *eval, Value value);
Value call_value(Eval *eval, Value callee, Arguments arguments);
Value call_with(Eval *eval, Value callee, Value argument);
Arguments arguments_with(Eval *eval, Arguments arguments, size_t position, Value value);

/* function.c */

/* A `def`, with its decorators applied, a lambda or a class. */
Value function_define(Eval *eval, const PyNode *node);
Value function_call(Eval *eval, const Closure *function, Arguments arguments);

/* Goes to where it was defined, with its file as it was then. Returns the place to come back to. */
Place closure_enter(Eval *eval, const Closure *closure);
bool function_has_decorator(const PyNode *function, const char *name);

/* class.c */

typedef struct {
    const char *name;
    const Closure *after; /* for `super()`: the search starts after this class; or NULL */
    bool setter;          /* the property's setter is wanted */
} MemberQuery;

typedef struct {
    Value value;
    const PyNode *statement; /* that defines it */
} Member;

Value class_define(Eval *eval, Closure *closure);
bool class_find(Eval *eval, const Closure *of_class, MemberQuery query, Member *member);

/* A name as a statement in a class's body sees it, if a statement above has bound it. */
bool class_variable(Eval *eval, const Env *scope, const char *name, Value *value);
Value class_construct(Eval *eval, const Closure *of_class, Arguments arguments);

/* object.c */

Value attribute_of(Eval *eval, Value value, const char *name);
bool attribute_find(Eval *eval, Value value, const char *name, Value *found);
Value object_new(Eval *eval, const Closure *of_class);

/* The same object, now of this class if it was of none. */
Value object_as(Eval *eval, Value object, const Closure *of_class);
void object_set(Eval *eval, Value object, const char *name, Value value);
bool object_has_method(Eval *eval, Value object, const char *name);
Sym object_truth(Eval *eval, Value object);
Value object_call(Eval *eval, Value object, Arguments arguments);

/* `super()`, or with two values, `super(Class, object)`. */
Value object_super(Eval *eval, const Value *values, size_t count);

/* library.c */

/* What `torch`, `F` or `len` means without an import. */
bool library_usual(Eval *eval, const char *name, Value *value);
void library_suggest(Suggestion *suggestion);

/* A dtype, a constant, or else a symbol. */
Value library_value(Eval *eval, const char *full_name);
Value library_call(Eval *eval, const char *full_name, Arguments arguments);

/* A method or attribute of a built-in type, if a recipe gives it. */
bool library_method(Eval *eval, Value receiver, const char *name, Value *found);

/* A name without a module is a step as the spec writes it. */
const Op *library_op(const Eval *eval, const char *full_name);

/* Whether calling it has no bearing on tensors, as with `print`. */
bool library_is_output(const char *full_name);

/* Whether it is known to be equal to nothing but itself, as a memory format is. */
bool library_is_constant(const char *full_name);

/* The dtype that Python's `float`, `int` or `bool` stands for. */
bool library_type_dtype(const char *full_name, DType *dtype);

/* Whether it changes nothing, as a decorator or after `with`. */
bool library_is_transparent(const char *name);

/* builtins.c */

bool builtin_exists(const char *full_name);
Value builtin_call(Eval *eval, const char *full_name, Arguments arguments);
void builtin_suggest(Suggestion *suggestion);

/* recipes.c */

typedef struct {
    const char *names; /* full names, with spaces between */
    const char *code;  /* a lambda or a `def` */
} Recipe;

extern const Recipe RECIPES[];
extern const size_t RECIPE_COUNT;

/* tensors.c */

/* An attribute or method of a tensor. False if there is none. */
bool tensor_attribute(Eval *eval, Value tensor, const char *name, Value *found);
Value tensor_call_method(Eval *eval, const char *name, Arguments arguments);
Value tensor_operator(Eval *eval, const char *method, Value tensor, Value operand);
Value tensor_apply(Eval *eval, const Op *op, Arguments arguments);
_Noreturn void tensor_refuse_step(Eval *eval, const char *written, const char *name);

#endif
