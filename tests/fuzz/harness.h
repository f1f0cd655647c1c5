/* What the fuzz targets share. Each defines fuzz(); libFuzzer or replay.c calls it through here. */
#ifndef MULLION_TESTS_FUZZ_HARNESS_H
#define MULLION_TESTS_FUZZ_HARNESS_H

#include "analyzer/spec/spec.h"

/* Runs with a limit on memory, as the command line does. */
void fuzz(Arena *arena, const Source *source);

/* Reads each layout of the source, and passes on those that are usable. */
void for_each_layout(Arena *arena, const Source *source, void (*use)(Arena *, const Spec *));

/* Each of these aborts if a promise is broken. */
void require(bool promise);
void require_placed(const Error *error);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
