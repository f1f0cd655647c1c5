/*
 * What the fuzz targets share. Each defines fuzz(); libFuzzer or replay.c calls it through here.
 * An input is one file, and a line such as `# code.py` in it starts a Python file of that name.
 */
#ifndef MULLION_TESTS_FUZZ_HARNESS_H
#define MULLION_TESTS_FUZZ_HARNESS_H

#include "analyzer/verdicts/analysis.h"

enum {
    FUZZ_WORK_LIMIT = 3000 /* low, so that runs are quick and often end in `unknown` */
};

typedef struct {
    const Source *first;
    VEC(const Module *) modules; /* the other files that are Python */
    SourceLoader loader;
} Files;

void fuzz(Arena *arena, const Files *files);

/* Analyses each layout of the first file within a limit on memory, as the command line does, and
 * passes on those that are usable. */
void for_each_analysis(Arena *arena, const Files *files, void (*use)(const Analysis *));
void for_each_layout(Arena *arena, const Files *files,
                     void (*use)(Arena *, const Files *, const Spec *));

/* Each of these aborts if a promise is broken. */
#define REQUIRE(promise) ((promise) ? (void)0 : broken(#promise))
_Noreturn void broken(const char *promise);
void require_placed(const Error *error);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
