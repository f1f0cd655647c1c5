/*
 * Follows an element back into a loop that was not unrolled. Its place among the joined pieces
 * tells the turn, and what the body works out from the turn's indices becomes forms and remaps.
 */
#ifndef MULLION_INDEX_TURNS_H
#define MULLION_INDEX_TURNS_H

#include "analyzer/index/walk.h"

/* A list, the latest first, that is shared and never changed. */
typedef struct TurnValue {
    Sym index;
    Form value;
    const struct TurnValue *earlier;
} TurnValue;

/* Goes to the turn of that number, or to the one that the substitution names. */
bool walk_to_turn(Walk *walk, const Turns *turns, Form number);
bool walk_to_instance(Walk *walk, const Substitution *instance);

/* A number's value in the walk's turn, or 1 or 0 for a condition. False if no form gives it. */
bool walk_form_of(Walk *walk, Sym e, Form *form);

/* The value that `e` has in all of the step's turns, or NULL if it may vary. */
Sym same_in_all_turns(const Nest *nest, const Step *step, Sym e);

bool move_varies(const Move *move);

/* Goes back through a move that varies. What is left of it, if anything, is set in `steady`. */
bool walk_back_in_turn(Walk *walk, const Link *link, const Move **steady);

#endif
