// known_memory.c: load elimination.
//
// Each block has a short list of the loads and stores whose value memory still holds at its end.
// An access that is on the lists of all predecessors dominates the block, so merging is just
// intersection. Lists are shared between blocks until one of them writes.
#include <string.h>

#include "jit/emit/emitter.h"

enum { KNOWN_LIMIT = 30 };

struct known_memory {
    const struct block *owner;
    uint32_t count;
    struct node *accesses[KNOWN_LIMIT]; // oldest first
};

static struct known_memory *writable(struct emitter *emitter, struct block *block) {
    const struct known_memory *shared = block->memory;
    if (shared && shared->owner == block) return block->memory;
    struct known_memory *own = ARENA_NEW(emitter->graph->arena, struct known_memory, 1);
    if (shared) *own = *shared;
    own->owner = block;
    return block->memory = own;
}

static bool same_shape(const struct node *a, const struct node *b) {
    return a->inputs[INPUT_INDEX] == b->inputs[INPUT_INDEX] &&
           a->access.memory == b->access.memory && a->access.scale == b->access.scale;
}

// Whether `other` existed before `object` was allocated, or is another allocation.
static bool is_newer_than(const struct node *object, const struct node *other) {
    return is_allocation(object) && other != object &&
           (is_allocation(other) || other->op == IR_PARAMETER || other->op == IR_OBJECT);
}

static bool may_overlap(const struct node *a, const struct node *b) {
    if (a->access.location >= LOCATION_FIELD || a->access.location == LOCATION_FINAL ||
        same_shape(a, b))
        if (a->access.offset != b->access.offset) return false;
    const struct node *first = a->inputs[INPUT_BASE], *second = b->inputs[INPUT_BASE];
    return !is_newer_than(first, second) && !is_newer_than(second, first);
}

static void forget(struct emitter *emitter, struct block *block, uint32_t writes,
                   const struct node *store) {
    const struct known_memory *before = block->memory;
    uint32_t kept = 0, count = before ? before->count : 0;
    struct known_memory *after = NULL;
    for (uint32_t i = 0; i < count; i++) {
        struct node *access = before->accesses[i];
        if (writes >> access->access.location & 1 && (!store || may_overlap(access, store))) {
            after = writable(emitter, block);
            continue;
        }
        if (after) after->accesses[kept] = access;
        kept++;
    }
    if (after) after->count = kept;
}

static bool is_tracked(const struct node *node) {
    return (node->op == IR_LOAD || node->op == IR_STORE) && node->access.location != LOCATION_ANY &&
           !(node->flags & (NODE_ORDERED | NODE_WEAK_REFERENT));
}

struct node *memory_find(struct emitter *emitter, const struct node *load) {
    const struct known_memory *known = emitter->block->memory;
    if (!known || !is_tracked(load)) return NULL;
    for (uint32_t i = known->count; i-- > 0;) {
        struct node *access = known->accesses[i];
        if (access->access.offset != load->access.offset ||
            access->inputs[INPUT_BASE] != load->inputs[INPUT_BASE] || !same_shape(access, load))
            continue;
        if (access->op == IR_LOAD) return access;
        return emit_narrowed(emitter, access->inputs[INPUT_VALUE], load->access.memory);
    }
    return NULL;
}

void memory_update(struct emitter *emitter, struct node *node) {
    uint32_t writes = node_writes(node);
    bool tracked = is_tracked(node);
    if (writes) forget(emitter, emitter->block, writes, tracked ? node : NULL);
    if (!tracked) return;
    struct known_memory *known = writable(emitter, emitter->block);
    if (known->count == KNOWN_LIMIT)
        memmove(known->accesses, known->accesses + 1, --known->count * sizeof node);
    known->accesses[known->count++] = node;
}

static bool knows(const struct known_memory *known, const struct node *access) {
    for (uint32_t i = 0; known && i < known->count; i++)
        if (known->accesses[i] == access) return true;
    return false;
}

void memory_merge(struct emitter *emitter, struct block *block, uint32_t writes) {
    block->memory = block->predecessors.items[0]->memory;
    uint32_t visited = block_is_loop_header(block) ? 1 : block->predecessors.count;
    for (uint32_t edge = 1; edge < visited && block->memory && block->memory->count; edge++) {
        const struct known_memory *other = block->predecessors.items[edge]->memory;
        if (other == block->memory) continue;
        struct known_memory *known = writable(emitter, block);
        uint32_t kept = 0;
        for (uint32_t i = 0; i < known->count; i++)
            if (knows(other, known->accesses[i])) known->accesses[kept++] = known->accesses[i];
        known->count = kept;
    }
    if (writes) forget(emitter, block, writes, NULL);
}
