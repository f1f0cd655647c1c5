/*
 * Points that satisfy some conditions, found by trying. They tell a proof which of its guesses are
 * false. No answer rests on them.
 */
#ifndef MULLION_SYM_ALGEBRA_SAMPLES_H
#define MULLION_SYM_ALGEBRA_SAMPLES_H

#include "analyzer/sym/node.h"

enum {
    SAMPLE_COUNT = 24
};

typedef struct {
    Syms variables;
    Syms satisfied; /* by every point */
    Syms misfits;   /* quotients in equations that no point could be made to satisfy */
    int64_t *points[SAMPLE_COUNT]; /* as a Point holds them */
    size_t length;
    uint64_t seed; /* fixed, so that a verdict is the same in every run */
    Arena *arena;
} SamplePoints;

/* Points at which the variables among `atoms` are anywhere in their ranges. */
SamplePoints samples_new(Arena *arena, SymPool *pool, Syms atoms);

/* Moves the points so that they satisfy this condition too. False if none could be made to. */
bool samples_require(SamplePoints *samples, Sym condition, bool try_hard);

/* Whether `sign * e >= least` at some point. */
bool samples_reach(const SamplePoints *samples, int sign, Sym e, Wide least);

/* Whether `e >= 0` at some point, after a try at moving one there. */
bool samples_climb_to(SamplePoints *samples, Sym e);

/* Notes that the condition is a fact, although the points do not satisfy it. */
void samples_give_up(SamplePoints *samples, Sym condition);

/* False if `e` has a misfit inside, so that its values at the points tell nothing. */
bool samples_speak_for(const SamplePoints *samples, Sym e);

#endif
