// The interned strings: an open-addressed table of weak roots.
//
// The collector clears the roots of dead strings and never sees the table. Their entries are
// dropped when the table fills up and is rebuilt.
#include <string.h>

#include "base/hash.h"
#include "base/os.h"
#include "heap/roots.h"
#include "runtime/string.h"
#include "runtime/vm.h"

enum { MIN_CAPACITY = 2048 };

struct entry {
    struct object **root; // NULL in an empty entry
    uint32_t hash;
};

// The lock is held only by running threads, and never across a safepoint.
static struct {
    pthread_mutex_t lock;
    struct root_set *roots;
    struct entry *entries;
    size_t capacity, used;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

void string_table_init(void) {
    table.roots = root_set_create(vm.heap, ROOTS_WEAK, NULL);
    table.capacity = MIN_CAPACITY;
    table.entries = xcalloc(table.capacity, sizeof *table.entries);
}

static bool matches(struct object *string, struct string_contents wanted) {
    if (!string) return false;
    struct string_contents found = string_contents(string);
    return found.utf16 == wanted.utf16 && found.length == wanted.length &&
           memcmp(found.bytes, wanted.bytes, wanted.length) == 0;
}

static struct object *find(struct string_contents wanted, uint32_t hash) {
    for (size_t at = hash;; at++) {
        const struct entry *entry = &table.entries[at & (table.capacity - 1)];
        if (!entry->root) return NULL;
        if (entry->hash == hash && matches(*entry->root, wanted)) {
            struct object *string = root_load_weak(entry->root);
            if (string) return string;
        }
    }
}

static void insert(struct entry entry) {
    size_t at = entry.hash & (table.capacity - 1);
    while (table.entries[at].root) at = (at + 1) & (table.capacity - 1);
    table.entries[at] = entry;
    table.used++;
}

static void rebuild(void) {
    AUTO_FREE struct entry *old = table.entries;
    size_t old_capacity = table.capacity, live = 0;
    for (size_t i = 0; i < old_capacity; i++) live += old[i].root && *old[i].root;
    for (table.capacity = MIN_CAPACITY; table.capacity < live * 2;) table.capacity *= 2;
    table.entries = xcalloc(table.capacity, sizeof *table.entries);
    table.used = 0;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].root && *old[i].root)
            insert(old[i]);
        else if (old[i].root)
            root_release(old[i].root);
    }
}

// Returns the interned string with these contents; if there is none, `candidate` becomes it.
static struct object *find_or_add(struct string_contents contents, struct object *candidate) {
    uint32_t hash = (uint32_t)hash_bytes(contents.bytes, contents.length);
    LOCK_SCOPE(&table.lock);
    struct object *interned = find(contents, hash);
    if (interned || !candidate) return interned;
    if (table.used >= table.capacity / 4 * 3) rebuild();
    insert((struct entry){root_set_add(table.roots, candidate), hash});
    return candidate;
}

struct object *string_intern(UNUSED struct thread *thread, struct object *string) {
    return string ? find_or_add(string_contents(string), string) : NULL;
}

struct object *string_intern_symbol(struct thread *thread, const struct symbol *symbol) {
    if (text_is_ascii(symbol->text, symbol->length)) {
        struct string_contents contents = {(const uint8_t *)symbol->text, symbol->length, false};
        struct object *interned = find_or_add(contents, NULL);
        if (interned) return interned;
    }
    return string_intern(thread, string_from_utf8(thread, symbol->text, symbol->length));
}
