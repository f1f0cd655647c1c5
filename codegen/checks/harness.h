/* What NAME_test.c and NAME_bench.c share: cases, their references, input data and comparison. */
#ifndef MULLION_CODEGEN_HARNESS_H
#define MULLION_CODEGEN_HARNESS_H

#include "codegen/checks/reference.h"
#include "codegen/samples.h"

typedef struct {
    const Target *target;
    Definitions *definitions;
    Writer body;
    bool is_cpp;
} Harness;

Harness harness_new(const Target *target);

/* Writes lines in which `$` is the prefix, `@` is "&test->sizes, " and `~` is "&test->sizes". With
 * fixed sizes, the last two are empty. A line that starts with "?origin " is left out unless that
 * function is selected, and one that starts with "!origin " if it is. */
void harness_write(Harness *harness, const char *lines);

/* The same for a series of static functions, each of which is written only if it is used. */
void harness_offer(Harness *harness, const char *functions);

/* Writes the sample's reference, its corner assertions if asked, and `static Case NAME_case`. */
void harness_write_case(Harness *harness, const SampleSizes *sample, bool with_corners);

/* The whole file: the banner, the comment, the directives, and the body with what it needs. */
const char *harness_text(Harness *harness, const char *comment, const char *directives);

#endif
