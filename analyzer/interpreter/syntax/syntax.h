/* Runs Python's statements and expressions. */
#ifndef MULLION_INTERPRETER_SYNTAX_SYNTAX_H
#define MULLION_INTERPRETER_SYNTAX_SYNTAX_H

#include "analyzer/interpreter/eval.h"

typedef enum {
    FLOW_NEXT,
    FLOW_BREAK,
    FLOW_CONTINUE,
    FLOW_RETURN,
    FLOW_YIELD
} Flow;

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

#endif
