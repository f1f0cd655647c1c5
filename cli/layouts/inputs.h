/* Turns the paths of a command line into the list of files to read. */
#ifndef MULLION_CLI_LAYOUTS_INPUTS_H
#define MULLION_CLI_LAYOUTS_INPUTS_H

#include "cli/run.h"

typedef struct {
    const char *path;     /* NULL for standard input and for a layout on the command line */
    const Source *source; /* the layout on the command line */
    bool found;           /* in a folder, so it is passed over if it is no spec */
} Input;

typedef VEC(Input) Inputs;

/* In the order given, each folder sorted by name, and each file once. */
Inputs inputs_collect(Run *run);

#endif
