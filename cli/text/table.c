#include "cli/text/table.h"

#include "analyzer/base/text.h"

static TableEntry *find_slot(const Table *table, const char *key) {
    size_t i = (size_t)(hash_string(key) >> 16) % table->capacity;
    while (table->entries[i].key && !str_equal(table->entries[i].key, key)) {
        i = (i + 1) % table->capacity;
    }
    return &table->entries[i];
}

static void grow(Table *table) {
    Table grown = *table;
    grown.capacity = 2 * table->capacity + 31;
    grown.entries = ARENA_ARRAY(table->arena, TableEntry, grown.capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->entries[i].key) {
            *find_slot(&grown, table->entries[i].key) = table->entries[i];
        }
    }
    *table = grown;
}

TableEntry *table_use(Table *table, const char *key) {
    if (2 * table->count >= table->capacity) {
        grow(table);
    }
    TableEntry *entry = find_slot(table, key);
    if (!entry->key) {
        entry->key = str_format(table->arena, "%s", key);
        table->count++;
    }
    entry->uses++;
    return entry;
}

const TableEntry *table_find(const Table *table, const char *key) {
    const TableEntry *entry = table->capacity ? find_slot(table, key) : NULL;
    return entry && entry->key ? entry : NULL;
}
