// Writes the records that jit/site.h describes.
#include <string.h>

#include "jit/lower/lowering.h"

// The details that list no references, objects or locks.
static const uint8_t EMPTY_DETAILS[] = {0, 0, 0, 0};

struct object **object_root(struct lowering *lowering, uint32_t index) {
    struct code_object *object = &lowering->objects[index];
    if (!object->root) {
        struct object_constant constant = lowering->compilation->objects.items[index];
        *object =
            (struct code_object){class_add_root(constant.owner, *constant.handle), constant.owner};
    }
    return object->root;
}

// Returns the end of the data, with room for this many more numbers.
static uint8_t *open_record(struct lowering *lowering, size_t number_count) {
    size_t bytes = sizeof EMPTY_DETAILS + number_count * MOST_NUMBER_BYTES;
    while (lowering->data.capacity - lowering->data.count < bytes)
        lowering->data.items =
            vector_grow(lowering->arena, lowering->data.items, &lowering->data.capacity, 1);
    // Arena memory starts as zero, so these need no writing.
    if (!lowering->data.count) lowering->data.count = sizeof EMPTY_DETAILS;
    return lowering->data.items + lowering->data.count;
}

// Keeps the new record, unless it is the same as `last`.
static uint32_t close_record(struct lowering *lowering, const uint8_t *end,
                             struct written_record *last) {
    const uint8_t *start = lowering->data.items + lowering->data.count;
    uint32_t bytes = end - start;
    if (bytes != last->bytes || memcmp(start, lowering->data.items + last->offset, bytes) != 0) {
        *last = (struct written_record){.offset = lowering->data.count, .bytes = bytes};
        lowering->data.count += bytes;
    }
    return last->offset;
}

static uint8_t *write_location(uint8_t *to, enum location_kind kind, uint64_t value) {
    return write_number(to, value << LOCATION_KIND_BITS | kind);
}

static uint32_t biased(int32_t slot) {
    return (uint32_t)(slot - LOWEST_SLOT);
}

// `top` is the state that lists the virtual objects.
static uint8_t *write_value(struct lowering *lowering, uint8_t *to, const struct node *node,
                            const struct frame_state *top) {
    if (!is_floating(node)) {
        struct value *value = value_of(lowering, node);
        ASSERT(value->place.stored || value->place.reg != NO_REGISTER, "v%u is nowhere", node->id);
        int32_t slot = value->place.stored ? spill_slot(lowering, value)
                                           : saved_register_slot(value->place.reg);
        return write_location(to, node->type == IR_REF ? LOCATED_REFERENCE : LOCATED_BITS,
                              biased(slot));
    }
    if (node->op == IR_OBJECT) {
        object_root(lowering, node->object);
        return write_location(to, LOCATED_OBJECT, node->object);
    }
    if (node->op == IR_VIRTUAL) {
        uint32_t index = 0;
        while (top->objects[index].identity != node) index++;
        return write_location(to, LOCATED_VIRTUAL, index);
    }
    if (width_of(node->type) == W32 || node->bits == (uint32_t)node->bits)
        return write_location(to, LOCATED_SMALL, (uint32_t)node->bits);
    return write_number(write_location(to, LOCATED_LARGE, 0), (uint64_t)node->bits);
}

static uint32_t write_scope(struct lowering *lowering, const struct frame_state *state,
                            const struct frame_state *top) {
    enum { HEADER_NUMBERS = 6 };
    if (!state) return 0;
    struct written_record *last = &lowering->scopes[state->id];
    if (last->epoch == lowering->epoch) return last->offset;

    uint32_t caller = write_scope(lowering, state->caller, top), count = state_value_count(state);
    uint8_t *to = open_record(lowering, HEADER_NUMBERS + 2 * count);
    to = mempcpy(to, &state->method, sizeof state->method);
    to = write_number(to, caller);
    to = write_number(to, state->bci);
    to = write_number(to, state->resume);
    to = write_number(to, state->local_count);
    to = write_number(to, state->stack_count);
    for (uint32_t i = 0; i < count;) {
        uint32_t first = i;
        while (i < count && !state->values[i]) i++;
        if (i > first) to = write_location(to, LOCATED_NOWHERE, i - first);
        if (i < count) to = write_value(lowering, to, state->values[i++], top);
    }
    close_record(lowering, to, last);
    last->epoch = lowering->epoch;
    return last->offset;
}

static bool is_live_across(const struct lowering *lowering, const struct value *value) {
    // The node's own result has a register by now, but nothing in it.
    return value->dies_at > lowering->position && value->defined_at != lowering->position + 1;
}

// A reference that is both in a register and stored is listed twice.
static uint8_t *write_references(struct lowering *lowering, uint8_t *to) {
    uint32_t kept = 0, count = 0;
    FOR_EACH_IN (value, lowering->references) {
        if (value->dies_at > lowering->position) lowering->references.items[kept++] = value;
        if (is_live_across(lowering, value))
            count += value->place.stored + (value->place.reg != NO_REGISTER);
    }
    lowering->references.count = kept;
    to = write_number(to, count);
    FOR_EACH_IN (value, lowering->references) {
        if (!is_live_across(lowering, value)) continue;
        if (value->place.stored) to = write_number(to, biased(spill_slot(lowering, value)));
        if (value->place.reg != NO_REGISTER)
            to = write_number(to, biased(saved_register_slot(value->place.reg)));
    }
    return to;
}

static uint8_t *write_objects_and_locks(struct lowering *lowering, uint8_t *to,
                                        const struct frame_state *state) {
    to = write_number(to, state->object_count);
    for (uint32_t i = 0; i < state->object_count; i++) {
        const struct virtual_object *object = &state->objects[i];
        to = write_number(to, (uintptr_t)object->class);
        to = write_number(to, (uint32_t)(object->length + 1));
        to = write_number(to, object->field_count);
        for (uint32_t f = 0; f < object->field_count; f++) {
            to = write_number(to, (uint32_t)object->fields[f].offset);
            to = write_number(to, object->fields[f].memory);
            to = write_value(lowering, to, object->fields[f].value, state);
        }
    }
    to = write_number(to, state->lock_count);
    for (uint32_t i = 0; i < state->lock_count; i++)
        to = write_value(lowering, to, state->locks[i], state);
    return write_number(
        to, state->object_count || state->lock_count ? (uint32_t)lowering->lock_depth : 0);
}

static uint32_t write_details(struct lowering *lowering, const struct frame_state *state,
                              enum site_flag flags) {
    size_t number_count = 5 + 2 * (size_t)(lowering->references.count + state->lock_count);
    for (uint32_t i = 0; i < state->object_count; i++)
        number_count += 3 + 4 * (size_t)state->objects[i].field_count;
    uint8_t *start = open_record(lowering, number_count), *to = start;
    if (flags & SITE_CAUGHT) {
        to = write_number(to, lowering->handlers.count);
        ARENA_PUSH(lowering->arena, &lowering->handlers, successor_of(lowering, 1)->label);
    }
    to = flags & SITE_TRAP ? write_number(to, 0) : write_references(lowering, to);
    to = write_objects_and_locks(lowering, to, state);
    if (to - start == sizeof EMPTY_DETAILS &&
        memcmp(start, EMPTY_DETAILS, sizeof EMPTY_DETAILS) == 0)
        return 0;
    return close_record(lowering, to, &lowering->details);
}

static void add_site(struct lowering *lowering, const struct frame_state *state, struct site site) {
    // A scope that names virtual objects does so by their places in this site's list.
    lowering->epoch += state->object_count != 0;
    site.scope = write_scope(lowering, state, state);
    lowering->epoch += state->object_count != 0;
    site.details = write_details(lowering, state, site.flags);
    ARENA_PUSH(lowering->arena, &lowering->sites,
               (struct pending_site){asm_here(&lowering->as), site});
}

void record_site(struct lowering *lowering, const struct node *node, enum site_flag flags) {
    ASSERT(!(node->flags & NODE_CAUGHT && flags & SITE_SLOW_PATH), "only a call has a handler");
    if (node->flags & NODE_CAUGHT) flags |= SITE_CAUGHT;
    if (node->flags & NODE_TRAP_ON_THROW) flags |= SITE_TRAP_ON_THROW;
    if (node->type == IR_REF) flags |= SITE_RETURNS_REFERENCE;
    lowering->has_safepoint = true;
    add_site(lowering, node->state, (struct site){.flags = flags});
}

void record_trap(struct lowering *lowering, const struct node *node, enum trap_reason reason) {
    add_site(lowering, node->state, (struct site){.flags = SITE_TRAP, .reason = reason});
}
