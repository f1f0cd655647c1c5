/* Where Python's values meet the table of operations. */
#ifndef MULLION_INTERPRETER_TENSORS_TENSORS_H
#define MULLION_INTERPRETER_TENSORS_TENSORS_H

#include "analyzer/interpreter/eval.h"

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

/* weights.c: what the code asks about the values of tensors that hold no data */

Sym tensor_truth(Eval *eval, Value tensor);

/* A vector of integers whose length depends on the sizes, as a series; None for any other tensor.
 */
Value tensor_integers(Eval *eval, Value tensor);

/* strict.c: holds a call to what the real library accepts, where the table takes more or less */

/* Whether the real library has no such name, though a spec's own steps may use it. */
bool strict_lacks(const Eval *eval, const char *full_name);

/* These raise if it has none. */
void strict_check_name(Eval *eval, const char *full_name);
void strict_check_attribute(Eval *eval, Value tensor, const char *name);

/* As tensor_apply and tensor_call_method. */
Value strict_call(Eval *eval, const Op *op, const char *full_name, CallArguments arguments);
Value strict_call_method(Eval *eval, const char *name, CallArguments arguments);

#endif
