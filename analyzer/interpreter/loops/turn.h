/* One loop while it is being summarised. For this folder alone. */
#ifndef MULLION_INTERPRETER_TURN_H
#define MULLION_INTERPRETER_TURN_H

#include "analyzer/interpreter/loops/loops.h"

/* Storages that one turn made and something keeps alive. */
typedef struct {
    Sym bytes;
    const Step *like; /* one of them, or NULL */
} Kept;

/* A variable or an attribute that the body assigns. */
typedef struct {
    Bindings *bindings;
    const char *name;
    Sym first, step; /* if it counts: its value before the loop, and what each turn adds */
    Kept before, kept;
    bool is_deleted;   /* when a turn ends */
    bool is_set_early; /* by a turn that is not taken, as the loop's own variable is */
    bool is_set_later; /* after the last whole turn, perhaps */
} Assigned;

/* A list or a set that the body adds to. */
typedef struct {
    Items *items;
    size_t count; /* before the loop */
    Kept kept;
} Grown;

/* A storage from before the loop that the body writes to. */
typedef struct {
    const Step *owner;
    bool has_data;
    const Step *before, *carried;
} Written;

typedef enum {
    TURN_ENDS,
    TURN_BREAKS,
    TURN_IS_NOT_TAKEN /* the test of a `while` fails, or it breaks before it does anything */
} TurnEnd;

/* What one way through the body leaves behind, in the order of the loop's own lists. */
typedef struct {
    Sym guard;
    TurnEnd end;
    Value *values; /* TYPE_FAMILY where it assigns none */
    Items *added;
    const Step **writes;
} Way;

typedef struct {
    Sym where; /* the turns, of this loop and of those around and inside it */
    const Raise *raised;
} RaisingTurns;

/* Something that a generator which has run ahead can see. */
typedef struct {
    const Bindings *bindings; /* or NULL, for a collection */
    const char *name;         /* NULL for all attributes of an object */
    Value value;              /* of the name, or the object or collection, at the start */
    Items before;             /* what the object or collection held */
} Watched;

typedef struct Loop {
    const PyNode *node;
    Iterator *iterator; /* NULL for a `while` */
    int skipped;        /* turns that have run */
    const Turns *turns;
    struct Loop *outer;
    Snapshot start;
    int first_step;
    VEC(Assigned) assigned;
    VEC(Grown) grown;
    VEC(Written) written;
    bool has_batches; /* it takes slices of a series, which are summarised however short they are */
    bool has_learnt;  /* the last pass found a change that it had not allowed for */
    VEC(Way) ways;
    VEC(RaisingTurns) raising;
    VEC(Watched) watched;
    bool ends_early; /* by a `break` */
} Loop;

/* An iterator and those under it, by way of `enumerate` and `zip`. */
typedef struct {
    Iterator *items[24];
    size_t count;
    bool is_simple; /* they are few, and none is there twice */
    bool has_generator;
} IteratorTree;

IteratorTree iterator_tree(Iterator *iterator);

/* Runs a generator to its end for `place.ahead`, and makes it an iterator over what it gave. False
 * if that has changed anything. */
bool generator_run_ahead(Eval *eval, Iterator *iterator);

/* Whether the body changes something that such a generator might have read later. */
bool loop_changes_watched(const Loop *loop);

/* Sets up what the turn finds: counters at their values, and nothing else that an earlier turn set.
 */
void turn_begin(Eval *eval, Loop *loop);

/* A number added up over the turns before the present one, and over all. */
typedef struct {
    Sym before, total;
} TurnSums;

TurnSums turn_sums(Eval *eval, const Turns *turns, Sym e);
bool differs_only_at_ends(Eval *eval, const Turns *turns, Sym e);

/* Compares with the snapshot, adds any new change to the loop's lists, and gives what the way left.
 */
Way turn_end(Eval *eval, Loop *loop, TurnEnd end);

#endif
