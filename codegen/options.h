/* What to generate: the command's flags, together with the spec's `gen:`. */
#ifndef MULLION_CODEGEN_OPTIONS_H
#define MULLION_CODEGEN_OPTIONS_H

#include <stdbool.h>

typedef struct {
    bool python;    /* also the module and its pytest file */
    bool benchmark; /* also NAME_bench.c, a program that checks and times the gather */
    bool small;     /* plain loops, in a file that is also C++ and needs no hosted C library */
    bool cuda;     /* also NAME.cu, its header and its tests; the benchmark is then NAME_bench.cu */
    unsigned only; /* gen_function_bit of each function to write; 0 for all that there are */
    unsigned without; /* the same for functions to leave out */
} GenerateOptions;

#endif
