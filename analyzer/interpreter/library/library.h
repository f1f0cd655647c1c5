/* What the names of Python's library, PyTorch and NumPy mean. */
#ifndef MULLION_INTERPRETER_LIBRARY_LIBRARY_H
#define MULLION_INTERPRETER_LIBRARY_LIBRARY_H

#include "analyzer/interpreter/eval.h"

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
bool library_is_memory_format(const char *full_name);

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

#endif
