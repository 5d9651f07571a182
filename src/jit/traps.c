// traps.c: each method's list of the speculations that have failed in it.
//
// Any thread may add an entry, and entries are never removed. Counts are hints, so races on them
// are harmless.
#include "jit/traps.h"

#include "interp/profile.h"

struct trap_entry {
    struct trap_entry *next;
    uint16_t bci;
    uint8_t reason;
    uint32_t count;
};

const char *trap_reason_name(enum trap_reason reason) {
    static const char *const names[] = {
#define X(name, text) text,
        TRAP_REASONS(X)
#undef X
    };
    return names[reason];
}

static struct trap_entry *first_entry(const struct method *method) {
    const struct prepared_method *prepared = LOAD_ACQUIRE(&method->prepared);
    return prepared ? LOAD_ACQUIRE(&prepared->traps) : NULL;
}

static struct trap_entry *find_entry(const struct method *method, uint32_t bci,
                                     enum trap_reason reason) {
    struct trap_entry *entry = first_entry(method);
    while (entry && (entry->bci != bci || entry->reason != reason)) entry = entry->next;
    return entry;
}

void trap_record(struct method *method, uint32_t bci, enum trap_reason reason) {
    struct trap_entry *entry = find_entry(method, bci, reason);
    if (entry) {
        __atomic_fetch_add(&entry->count, 1, __ATOMIC_RELAXED);
        return;
    }
    entry = class_alloc(method->holder, sizeof *entry);
    *entry = (struct trap_entry){.bci = (uint16_t)bci, .reason = reason, .count = 1};
    struct prepared_method *prepared = method_prepare(method);
    while (!COMPARE_AND_SWAP(&prepared->traps, &entry->next, entry)) continue;
}

uint32_t trap_count_at(const struct method *method, uint32_t bci, enum trap_reason reason) {
    const struct trap_entry *entry = find_entry(method, bci, reason);
    return entry ? LOAD_RELAXED(&entry->count) : 0;
}

uint32_t trap_site_count(const struct method *method, enum trap_reason reason) {
    uint32_t count = 0;
    for (const struct trap_entry *entry = first_entry(method); entry; entry = entry->next)
        count += entry->reason == reason;
    return count;
}
