/* Sums up the storages that are live, without searching a model's weights at each step. */
#ifndef MULLION_INTERPRETER_LIFETIMES_HOLDINGS_H
#define MULLION_INTERPRETER_LIFETIMES_HOLDINGS_H

#include "analyzer/interpreter/eval.h"

/* The bytes of all storages that the code can reach or that the step uses, but for the inputs. */
Sym holdings_bytes(Eval *eval, const Step *step);

/* What the step's own storage takes. */
Sym storage_bytes(const Step *owner);

#endif
