/* The Python files of a run. Each is read and parsed once, however many layouts use it. */
#ifndef MULLION_CLI_LAYOUTS_PYTHON_FILES_H
#define MULLION_CLI_LAYOUTS_PYTHON_FILES_H

#include "analyzer/interpreter/trace.h"

typedef struct PythonFiles PythonFiles;

PythonFiles *python_files_new(Arena *arena);
SourceLoader python_files_loader(PythonFiles *files);

/* Frees the files that were used longest ago, if too many are kept. No analysis may be in use. */
void python_files_trim(PythonFiles *files);

#endif
