/* Notes that each turn leaves in a dict, as with `meta["shape"] = tile.shape`. */
#ifndef MULLION_INTERPRETER_ENTRIES_H
#define MULLION_INTERPRETER_ENTRIES_H

#include "analyzer/interpreter/eval.h"

/* If the entry is older than a running loop and holds only numbers, makes it unknown from the start
 * of that loop on, in place of storing the item. Code that reads it then has the loop unrolled. */
bool loops_forget_entry(Eval *eval, Items *dict, Value *entry, Value item);

#endif
