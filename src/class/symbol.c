// symbol.c: the symbol table: open addressing under one lock, which constant pools seldom take
// twice for the same entry.
#include "class/symbol.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/os.h"

// A count that reaches PERMANENT stays there.
enum { PERMANENT = UINT16_MAX, FIRST_CAPACITY = 16 * 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// Probing and growing read only the hashes, which are dense. A hash of 0 marks an empty slot.
static uint32_t *hashes;
static struct symbol **slots;
static size_t capacity, count;
static struct arena permanent_symbols;

static uint32_t hash_text(const char *text, size_t length) {
    return (uint32_t)hash_bytes(text, length) | UINT32_C(1) << 31;
}

static void grow(void) {
    AUTO_FREE uint32_t *old_hashes = hashes;
    AUTO_FREE struct symbol **old_slots = slots;
    size_t old_capacity = capacity;
    capacity = capacity ? capacity * 2 : FIRST_CAPACITY;
    hashes = xcalloc(capacity, sizeof *hashes);
    slots = xmalloc(capacity * sizeof(struct symbol *));
    for (size_t i = 0; i < old_capacity; i++) {
        if (!old_hashes[i]) continue;
        size_t at = old_hashes[i] & (capacity - 1);
        while (hashes[at]) at = (at + 1) & (capacity - 1);
        hashes[at] = old_hashes[i];
        slots[at] = old_slots[i];
    }
}

// The slot that holds the text, or the empty one where it belongs.
static size_t find_slot(const char *text, size_t length, uint32_t hash) {
    if (UNLIKELY(count * 4 >= capacity * 3)) grow();
    size_t at = hash & (capacity - 1);
    while (hashes[at] && (hashes[at] != hash || slots[at]->length != length ||
                          memcmp(slots[at]->text, text, length) != 0))
        at = (at + 1) & (capacity - 1);
    return at;
}

static void add_reference(struct symbol *symbol) {
    if (symbol->references != PERMANENT) symbol->references++;
}

static const struct symbol *intern(const char *text, size_t length, bool permanent) {
    CHECK(length <= SYMBOL_MAX_LENGTH, "a symbol of %zu bytes", length);
    uint32_t hash = hash_text(text, length);
    LOCK_SCOPE(&lock);
    size_t at = find_slot(text, length, hash);
    struct symbol **slot = &slots[at];
    if (!hashes[at]) {
        size_t bytes = sizeof(struct symbol) + length + 1;
        struct symbol *symbol = permanent ? arena_alloc(&permanent_symbols, bytes) : xmalloc(bytes);
        *symbol = (struct symbol){.hash = hash, .length = (uint16_t)length};
        memcpy(symbol->text, text, length);
        symbol->text[length] = '\0';
        *slot = symbol;
        hashes[at] = hash;
        count++;
    }
    if (permanent) (*slot)->references = PERMANENT;
    add_reference(*slot);
    return *slot;
}

const struct symbol *symbol_intern(const char *text, size_t length) {
    return intern(text, length, true);
}

const struct symbol *symbol_from(const char *text) {
    return intern(text, strlen(text), true);
}

const struct symbol *symbol_acquire(const char *text, size_t length) {
    return intern(text, length, false);
}

const struct symbol *symbol_find(const char *text, size_t length) {
    uint32_t hash = hash_text(text, length);
    LOCK_SCOPE(&lock);
    size_t at = find_slot(text, length, hash);
    return hashes[at] ? slots[at] : NULL;
}

void symbol_retain(const struct symbol *symbol) {
    LOCK_SCOPE(&lock);
    add_reference((struct symbol *)symbol);
}

// Shifts later entries back into the gap, so that no probe sequence is broken.
static void remove_symbol(const struct symbol *symbol) {
    size_t mask = capacity - 1, gap = symbol->hash & mask;
    while (slots[gap] != symbol) gap = (gap + 1) & mask;
    for (size_t at = (gap + 1) & mask; hashes[at]; at = (at + 1) & mask) {
        if (((at - hashes[at]) & mask) < ((at - gap) & mask)) continue;
        hashes[gap] = hashes[at];
        slots[gap] = slots[at];
        gap = at;
    }
    hashes[gap] = 0;
    count--;
}

void symbol_release(const struct symbol *symbol) {
    if (!symbol) return;
    LOCK_SCOPE(&lock);
    struct symbol *counted = (struct symbol *)symbol;
    if (counted->references == PERMANENT || --counted->references) return;
    remove_symbol(counted);
    free(counted);
}

void symbol_release_at_scope_exit(const struct symbol *const *variable) {
    symbol_release(*variable);
}
