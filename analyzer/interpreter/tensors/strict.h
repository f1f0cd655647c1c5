/* Holds a call to what the real library accepts, where the table of operations takes more or less.
 */
#ifndef MULLION_INTERPRETER_TENSORS_STRICT_H
#define MULLION_INTERPRETER_TENSORS_STRICT_H

#include "analyzer/interpreter/eval.h"

/* Whether the real library has no such name, though a spec's own steps may use it. */
bool strict_lacks(const Eval *eval, const char *full_name);

/* These raise if it has none. */
void strict_check_name(Eval *eval, const char *full_name);
void strict_check_attribute(Eval *eval, Value tensor, const char *name);

/* As tensor_apply and tensor_call_method. */
Value strict_call(Eval *eval, const Op *op, const char *full_name, CallArguments arguments);
Value strict_call_method(Eval *eval, const char *name, CallArguments arguments);

#endif
