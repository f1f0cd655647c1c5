/*
 * Loops that are not unrolled. The body runs once for each way through it, with the turn as an
 * unknown. What it appends to a list becomes one family of items, and the list a series, whose
 * length may depend on the sizes.
 */
#ifndef MULLION_INTERPRETER_LOOPS_H
#define MULLION_INTERPRETER_LOOPS_H

#include "analyzer/interpreter/eval.h"

enum {
    MAX_SHORT_TURNS = 500 /* at fixed sizes, a longer loop is summarised */
};

/* One item for each turn. With no `turns`, it stands for what a running loop has appended so far.
 */
typedef struct Family {
    const Turns *turns;
    Value item;
    Handle *kept; /* the storages that the turns made and the items keep alive, as one; or NULL */
} Family;

/* summary.c */

/* Runs all turns of a `for` or `while` but the first `skipped`. If it cannot, it changes nothing.
 */
bool loop_summarise(Eval *eval, const PyNode *node, Iterator *iterator, int skipped);

/* The first item, which the iterator keeps, if the loop may have a summary once that turn has run:
 * it may make the canvas, for one. */
bool loop_first_item(Eval *eval, const PyNode *node, Iterator *iterator, Value *item);

/* course.c: the turns of iterators */

/* `tile = min(tile, H, W)` before a loop makes its stride a formula. This splits the sizes so that
 * it is a number, where it is the given one or has few values. */
Sym loop_settle_tile(Eval *eval, Sym least, const Value *values, size_t count);

/* Whether it depends on a parameter that has a short list of values. */
bool loop_listed_size(const Eval *eval, Sym e);

bool loop_is_worth_summary(const Eval *eval, Sym count);
Sym loop_count(Eval *eval, Sym count); /* as short as the path allows */
Sym loop_index(Eval *eval, Sym count);

/* The same counts with new indices. */
const Turns *turns_renewed(Eval *eval, Turns turns);

/* Whether it goes backward through a series that has changed since it began. */
bool iterator_is_outgrown(const Iterator *iterator);

/* After a summary has taken all its items, or only some. */
void iterator_pass_over(Iterator *iterator, bool is_to_the_end);
void iterator_set_lost(Iterator *iterator, bool is_lost); /* and those under it */

/* Fills in all but the indices. False if the items cannot be had out of order. */
bool iterator_turns(Eval *eval, Iterator *iterator, Turns *turns);
Value iterator_item(Eval *eval, const Iterator *iterator, const Turns *turns);

/* Adds all its items to the collection as one family, if they are many. */
bool iterator_drain_family(Eval *eval, Iterator *iterator, Value collection);

/* The first value of the index at which the condition holds, or `limit` if that is less. NULL if
 * no formula is found. `limit` may be NULL. */
Sym first_turn_where(Eval *eval, Sym index, Sym condition, Sym limit);

/* turn_values.c */

/* What the value is in one turn. Its lists and objects are copies, and cannot be changed. */
Value value_in_turn(Eval *eval, Value value, const Substitution *turn);

typedef struct {
    Sym guard;
    Value value;
} Alternative;

/* The first whose guard holds, or else the last. It is an unknown value if they are too unlike. */
Value value_of_alternatives(Eval *eval, const Alternative *alternatives, size_t count);

/* A stand-in for storages of that many bytes, which were made where `like` was. NULL for none. */
Handle *kept_storage(Eval *eval, const Step *like, Sym bytes);

/* series.c */

void series_add(Eval *eval, Items *items, Family family);
Sym series_length(Eval *eval, Value series);

/* The family that is all of it, or NULL. */
const Family *series_family(Eval *eval, Value series);
Value series_item(Eval *eval, Value series, Sym position);
Value series_get(Eval *eval, Value series, Value index);

/* `series[:] = items` and `series[-1] = item`. False for any other index. */
bool series_replace(Eval *eval, Value series, Value index, Value item);
Sym series_contains(Eval *eval, Value series, Value item);

/* As a plain list or tuple. It splits the sizes by its length. */
Value series_listed(Eval *eval, Value series);

/* Integers that are in order already, as a list; those of a set come without their repeats. */
Value series_sorted(Eval *eval, Value series);

/* The number of turns of a loop that is unrolled. It splits the sizes, and leaves out those with
 * many. */
Wide loop_unrolled_length(Eval *eval, Sym length);
_Noreturn void loop_leave_out(Eval *eval);

/* snapshot.c: all that the code can reach and change, to compare with and to go back to */

typedef struct {
    VEC(struct {
        Bindings *at;
        Bindings was;
    }) bindings;
    VEC(struct {
        Items *at;
        Items was;
        Type type;
    }) items;
    VEC(struct {
        Iterator *at;
        Iterator was;
        Generator generator;
    }) iterators;
    VEC(struct {
        Handle *at;
        Handle was;
    }) handles;
    Arena *arena;
} Snapshot;

Snapshot snapshot_take(Eval *eval);
void snapshot_restore(const Snapshot *snapshot);

/* As a search calls them: the context is the snapshot. */
void snapshot_add_bindings(void *context, Bindings *bindings);
void snapshot_add_items(void *context, Items *items, Type type);

/* What a turn makes and appends stands for that of every turn, so it must not change any more. */
void freeze_if_new(Eval *eval, const Snapshot *start, Value value);

/* Whether they are one value, or tensors with the same elements of the same storage. */
bool values_are_one(Value a, Value b);

/* backdate.c */

/* For `meta["shape"] = tile.shape` in each turn. If the entry is older than a running loop and
 * holds only numbers, makes it unknown from the start of that loop on, in place of storing the
 * item. Code that reads it then has the loop unrolled. */
bool loops_forget_entry(Eval *eval, Items *dict, Value *entry, Value item);

/* A file's names are bound when they are first read, which may be in a turn. This has the running
 * loops take the binding for one from before they began, and not for a change. */
void loops_backdate(Eval *eval, Bindings *bindings, const char *name, Value value);

#endif
