#include "base/table.h"

#include <stdlib.h>

// Fibonacci hashing: the product's top bits depend on all bits of the key, aligned or not.
static size_t home_of(const struct table *table, uintptr_t key) {
    return (key * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - __builtin_ctzl(table->capacity));
}

// Returns the key's entry, or the free one where it belongs.
static struct table_entry *probe(const struct table *table, uintptr_t key) {
    size_t at = home_of(table, key);
    while (table->entries[at].value && table->entries[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

static void grow(struct table *table) {
    AUTO_TABLE old = *table;
    table->capacity = MAX(2 * old.capacity, 16);
    table->entries = xcalloc(table->capacity, sizeof *table->entries);
    TABLE_FOR_EACH (entry, &old) *probe(table, entry->key) = *entry;
}

void *table_get(const struct table *table, uintptr_t key) {
    return table->count ? probe(table, key)->value : NULL;
}

void *table_put(struct table *table, uintptr_t key, void *value) {
    ASSERT(value, "a table cannot hold NULL");
    if (2 * table->count >= table->capacity) grow(table);
    struct table_entry *entry = probe(table, key);
    void *previous = entry->value;
    *entry = (struct table_entry){key, value};
    table->count += !previous;
    return previous;
}

void *table_remove(struct table *table, uintptr_t key) {
    if (!table->count) return NULL;
    size_t mask = table->capacity - 1;
    size_t hole = (size_t)(probe(table, key) - table->entries);
    void *previous = table->entries[hole].value;
    if (!previous) return NULL;
    for (size_t at = (hole + 1) & mask; table->entries[at].value; at = (at + 1) & mask) {
        size_t distance_from_home = (at - home_of(table, table->entries[at].key)) & mask;
        if (distance_from_home < ((at - hole) & mask)) continue;
        table->entries[hole] = table->entries[at];
        hole = at;
    }
    table->entries[hole].value = NULL;
    table->count--;
    return previous;
}

struct table_entry *table_next(const struct table *table, struct table_entry *entry) {
    for (size_t at = entry ? (size_t)(entry - table->entries) + 1 : 0; at < table->capacity; at++)
        if (table->entries[at].value) return &table->entries[at];
    return NULL;
}

void table_free(struct table *table) {
    free(table->entries);
    *table = (struct table){0};
}
