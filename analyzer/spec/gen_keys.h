/* `gen:`, with which a spec says once what would else be flags of every `mullion gen`. */
#ifndef MULLION_SPEC_GEN_KEYS_H
#define MULLION_SPEC_GEN_KEYS_H

#include "analyzer/spec/keys.h"

extern const ValueType GEN_TYPE; /* GenSpec */

/* What `only` may list, ended by NULL. `stitch` stands for all the stitcher's functions. */
extern const char *const GEN_FUNCTIONS[];

/* The function's bit in a GenSpec's `only`, or 0 if there is no such function. */
unsigned gen_function_bit(const char *name);

#endif
