/* A hash table from strings to entries. Start one as `Table table = {.arena = arena};`. */
#ifndef MULLION_CLI_TEXT_TABLE_H
#define MULLION_CLI_TEXT_TABLE_H

#include "analyzer/base/text.h"

typedef struct {
    const char *key;
    size_t uses; /* how often table_use has been given the key */
    const char *note;
    void *value;
} TableEntry;

typedef struct {
    Arena *arena;
    TableEntry *entries;
    size_t count, capacity;
} Table;

/* The key's entry, made with a copy of the key if it is new. It lasts until the next call. */
TableEntry *table_use(Table *table, const char *key);

/* NULL if the key has none. */
const TableEntry *table_find(const Table *table, const char *key);

#endif
