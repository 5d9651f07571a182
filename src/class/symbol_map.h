// symbol_map.h: a hash table from symbols to pointers. A zeroed map is empty. Not thread-safe.
#pragma once

#include "class/symbol.h"

struct symbol_map_entry {
    const struct symbol *key; // NULL in an empty slot; the map holds a reference to it
    void *value;
};

struct symbol_map {
    struct symbol_map_entry *entries;
    uint32_t count, capacity;
};

void *symbol_map_get(const struct symbol_map *map, const struct symbol *key);
// The place of the key's value, which is NULL if the key is new. Valid until the next insertion.
void **symbol_map_slot(struct symbol_map *map, const struct symbol *key);
void symbol_map_free(struct symbol_map *map);

#define FOR_EACH_IN_SYMBOL_MAP(entry, map)                           \
    for (struct symbol_map_entry *entry = (map)->entries;            \
         entry && entry < (map)->entries + (map)->capacity; entry++) \
        if (entry->value)
