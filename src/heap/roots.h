// roots.h: references from outside the heap.
//
// Long-lived ones are slots in a root set. A slot's address is stable, it holds a full pointer or
// NULL, and a strong or owned one is read with a plain `*slot`. Sets remember which of their slots
// may hold young objects, so a young pause does not pay for the rest. Short-lived roots (stacks,
// handles) are shown to a root_visitor when the heap asks.
//
// Any running mutator may call these functions, and none of them is a safepoint.
#pragma once

#include "heap/object.h"

struct heap;
struct root_set;

enum root_kind {
    ROOTS_STRONG,
    ROOTS_WEAK, // a slot becomes NULL when its object dies, as a phantom reference does
    // Strong until a full marking finds nothing that keeps the set alive: no instance that names
    // it (see struct layout) and no keep_alive call. Then the client hears of it, and the set's
    // slots are all NULL. With -XX:-ClassUnloading these sets are simply strong.
    ROOTS_OWNED,
};

struct root_set *root_set_create(struct heap *heap, enum root_kind kind, void *client_data);
void root_set_destroy(struct root_set *set);
void *root_set_client_data(const struct root_set *set);
// Whether `address` is a slot in use in this set. Takes time in proportion to the set's size.
bool root_set_contains(struct root_set *set, const void *address);

// Returns a new slot holding `object`, which may be NULL.
struct object **root_set_add(struct root_set *set, struct object *object);
void root_release(struct object **slot);
struct root_set *root_set_of(struct object **slot);

void root_store(struct object **slot, struct object *object);
// Returns the value found, which is `expected` if the store was made.
struct object *root_compare_exchange(struct object **slot, struct object *expected,
                                     struct object *object);
// Reads a weak slot and keeps its object alive. A plain read is enough to test or compare it.
struct object *root_load_weak(struct object **slot);

// Shows every object that a set holds. The world is stopped.
void heap_for_each_root(struct heap *heap,
                        void (*visit)(struct root_set *set, enum root_kind kind,
                                      struct object *object, void *argument),
                        void *argument);

struct root_visitor {
    void (*visit)(struct root_visitor *visitor, struct object **slot);
    // NULL when the collection cannot unload, so that the client may skip looking for sets.
    void (*keep_alive)(struct root_visitor *visitor, struct root_set *set);
    // Whether only young objects can move or die, so that roots known to be old may be skipped.
    bool young_only;
};

// Whether a young collection may move or free the object. An old object never becomes young.
bool heap_is_young(const struct heap *heap, const struct object *object);

// Shows one root, which the visitor may update. Show each slot exactly once in each visit.
static inline void visit_root(struct root_visitor *visitor, struct object **slot) {
    if (*slot) visitor->visit(visitor, slot);
}

// Keeps a set alive, such as that of a running method's loader. Repeats are harmless.
static inline void visit_root_set(struct root_visitor *visitor, struct root_set *set) {
    if (visitor->keep_alive && set) visitor->keep_alive(visitor, set);
}
