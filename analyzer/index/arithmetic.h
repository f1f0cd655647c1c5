/* What can be told about the value steps that two chains put an element through. */
#ifndef MULLION_INDEX_ARITHMETIC_H
#define MULLION_INDEX_ARITHMETIC_H

#include "analyzer/index/walk.h"

/* A value of dtype `start`, and the changes that it undergoes, the last one first. */
typedef struct {
    DType start;
    const WalkChange *changes;
    size_t count;
} Arithmetic;

/* The result for one starting value, or NaN if it is not sure to be just what PyTorch gives. */
double arithmetic_result(Arithmetic arithmetic, double value);

/* Whether the result is sure to depend on the starting value, whatever the constants' index. */
bool arithmetic_keeps_apart(Arithmetic arithmetic);

/* Whether some starting value is sure to give different results. */
bool arithmetic_differs(Arithmetic a, Arithmetic b);

/* A condition on the indices under which both compute the same; false if none is known. */
Sym arithmetic_matches(Nest *nest, Arithmetic a, Arithmetic b, const Sym *values);

double scalar_value(Scalar scalar);

#endif
