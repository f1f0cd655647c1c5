/* Runs an index map backwards: loops over the elements of the result that hold one of the source.
 */
#ifndef MULLION_CODEGEN_PLAIN_INVERSE_H
#define MULLION_CODEGEN_PLAIN_INVERSE_H

#include "codegen/plain/nest.h"

/*
 * Opens blocks whose inside runs once for each element of the result that is read from `offset`, a
 * bound variable, in an order that depends on nothing else. The nest's loops are known there. The
 * caller closes the blocks. `typical` only bears on speed.
 *
 * `piece` is the nest's map, or else one of its pieces. It is then for the caller to test that the
 * element is of that piece, and no fill.
 */
void plain_open_inverse(PlainNest *nest, const IndexMap *piece, Sym offset, Point typical,
                        Writer *writer);

#endif
