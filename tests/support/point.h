/* For tests that make up a Point. The product only ever gets one from the prover. */
#ifndef MULLION_TESTS_SUPPORT_POINT_H
#define MULLION_TESTS_SUPPORT_POINT_H

#include "analyzer/sym/node.h"

static inline size_t place_in_point(Sym variable) {
    return variable->number;
}

#endif
