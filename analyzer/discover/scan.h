/* Checks the window code of a Python file with no spec, and writes the spec that does the same. */
#ifndef MULLION_DISCOVER_SCAN_H
#define MULLION_DISCOVER_SCAN_H

#include "analyzer/discover/review.h"

typedef struct {
    const Callable *callable;
    bool checked;
    const char *reason;           /* why it is not */
    const char *accepts;          /* or NULL */
    const Callable *from;         /* the caller that it was checked from, or NULL */
    const Callable *inverse;      /* with which its round trip holds, or NULL */
    size_t first_line, last_line; /* of the statements that ran, if the whole function did not */
} ScanResult;

/* What both are given lasts only for the call. */
typedef struct {
    bool (*wants)(void *context, const Callable *callable);
    void (*findings)(void *context, const Callable *callable, const Review *review);
    void (*result)(void *context, const ScanResult *result);
    void *context;
} ScanVisitor;

void scan_module(Arena *arena, const Module *module, const ScanOptions *options,
                 ScanVisitor visitor);

typedef struct {
    const char *text;
    const char *obstacle; /* why it does not run yet, or NULL */
} StartingSpec;

/* The spec that a scan checks the function with. `path` leads from its folder to the file. Its text
 * is NULL if the function takes no tensor. */
StartingSpec scan_spec_for(Arena *arena, const Outline *outline, const Callable *callable,
                           const ScanOptions *options, const char *path);

/* A method may go without its class if no other class has one of that name. */
const Callable *callable_named(Arena *arena, const Outline *outline, const char *name,
                               Error *error);

#endif
