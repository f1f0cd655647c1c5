/* A file's names are bound when they are first read, which may be in a turn of a loop. */
#ifndef MULLION_INTERPRETER_LATE_NAMES_H
#define MULLION_INTERPRETER_LATE_NAMES_H

#include "analyzer/interpreter/eval.h"

/* Has the running loops take the binding for one from before they began, and not for a change. */
void loops_backdate(Eval *eval, Bindings *bindings, const char *name, Value value);

#endif
