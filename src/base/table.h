// table.h: a hash map from an integer or pointer to a pointer that is not NULL.
//
// Open addressing with linear probing; removal shifts entries back, so there are no tombstones.
// A zeroed table is empty. The caller does any locking.
#pragma once

#include "base/base.h"

struct table_entry {
    uintptr_t key;
    void *value; // NULL in a free entry
};

struct table {
    struct table_entry *entries;
    size_t capacity; // zero or a power of two
    size_t count;
};

// Each returns the value that the key had, or NULL.
void *table_get(const struct table *table, uintptr_t key);
void *table_put(struct table *table, uintptr_t key, void *value);
void *table_remove(struct table *table, uintptr_t key);

// Returns the used entry after `entry` (the first if that is NULL), or NULL at the end.
struct table_entry *table_next(const struct table *table, struct table_entry *entry);
// The body must not add or remove keys.
#define TABLE_FOR_EACH(entry, table) \
    for (struct table_entry *entry = NULL; ((entry) = table_next(table, entry));)

void table_free(struct table *table);
#define AUTO_TABLE __attribute__((cleanup(table_free))) struct table
