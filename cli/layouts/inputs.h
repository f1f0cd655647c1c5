/* Turns the paths of a command line into the list of files to read. */
#ifndef MULLION_CLI_LAYOUTS_INPUTS_H
#define MULLION_CLI_LAYOUTS_INPUTS_H

#include "cli/run.h"

typedef struct {
    const char *path;     /* NULL for standard input and for a layout on the command line */
    const Source *source; /* the layout on the command line */
    bool found;           /* in a folder, so it is skipped if it is no spec */
    const char *identity; /* the same for every path to one file; NULL if that is not known */
    int folder_fault;     /* if it is a folder that cannot be searched, the errno value */
    const char
        *linked_spec; /* if it is a link to a folder, a spec there that is not otherwise read */
} Input;

typedef VEC(Input) Inputs;

/* In the order given, and each folder sorted by name. A file may be there several times. A search
 * for Python leaves out virtual environments and what git ignores. */
Inputs inputs_collect(Run *run, bool for_python);

#endif
