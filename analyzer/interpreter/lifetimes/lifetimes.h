/* How many bytes are live while a step runs. */
#ifndef MULLION_INTERPRETER_LIFETIMES_LIFETIMES_H
#define MULLION_INTERPRETER_LIFETIMES_LIFETIMES_H

#include "analyzer/interpreter/eval.h"

/* Sets the `live` of a step that has just run. */
void note_live_bytes(Eval *eval, const Step *step);

/* The bytes of all storages that the code can reach or that the step uses, but for the inputs. */
Sym holdings_bytes(Eval *eval, const Step *step);

#endif
