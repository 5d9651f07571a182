// layout.c: turns a client's layouts into shapes, and hands out type ids.
#include "heap/state.h"

static const size_t TABLE_BYTES = TYPE_ID_LIMIT * sizeof(struct shape);

bool shape_table_init(struct heap *heap) {
    struct shape_table *table = &heap->types;
    pthread_mutex_init(&table->lock, NULL);
    table->next_type = TYPE_FIRST_CLIENT;
    table->shapes = os_map(TABLE_BYTES);
    if (!table->shapes) return false;
    struct root_set *owner = &heap->roots.immortal;
    table->shapes[TYPE_FILLER_WORD] =
        (struct shape){.kind = SHAPE_PLAIN, .bytes = OBJECT_ALIGNMENT, .owner = owner};
    table->shapes[TYPE_FILLER_ARRAY] =
        (struct shape){.kind = SHAPE_PRIMITIVE_ARRAY, .element_shift = 3, .owner = owner};
    return true;
}

void shape_table_destroy(struct shape_table *table) {
    if (table->shapes) {
        for (uint32_t type = 0; type < table->next_type; type++) free(table->shapes[type].layout);
        os_release(table->shapes, TABLE_BYTES);
    }
    VECTOR_FREE(&table->free_types);
}

static struct shape instance_shape(const struct layout *layout) {
    CHECK(layout->instance_bytes >= sizeof(struct object) &&
              layout->instance_bytes % OBJECT_ALIGNMENT == 0,
          "a layout's size, %u, is not a positive multiple of 8", layout->instance_bytes);
    struct layout *copy = xmalloc(sizeof *copy + layout->reference_count * sizeof(uint32_t));
    uint32_t *far_offsets = (uint32_t *)(copy + 1);
    *copy = *layout;
    copy->reference_offsets = far_offsets;
    copy->reference_count = 0;

    struct shape shape = {.bytes = layout->kind == LAYOUT_SIZED ? 0 : layout->instance_bytes};
    for (uint32_t i = 0; i < layout->reference_count; i++) {
        uint32_t offset = layout->reference_offsets[i];
        CHECK(offset >= OBJECT_FIELDS_OFFSET && offset < layout->instance_bytes && offset % 4 == 0,
              "a layout has a reference at the impossible offset %u", offset);
        if (layout_is_reference(layout) && offset == layout->referent_offset) continue;
        if (offset <= SHAPE_MAP_LAST_OFFSET)
            shape.reference_map |= UINT64_C(1) << (SHAPE_MAP_LAST_OFFSET - offset) / 4;
        else
            far_offsets[copy->reference_count++] = offset;
    }

    bool plain = layout->kind == LAYOUT_FIXED && !copy->reference_count && !layout->owner_offset;
    shape.kind = plain ? SHAPE_PLAIN : SHAPE_COMPLEX;
    if (plain)
        free(copy);
    else
        shape.layout = copy;
    return shape;
}

static struct shape shape_for(const struct heap *heap, const struct layout *layout) {
    switch (layout->kind) {
    case LAYOUT_PRIMITIVE_ARRAY:
        return (struct shape){.kind = SHAPE_PRIMITIVE_ARRAY,
                              .element_shift = (uint8_t)layout->element_shift};
    case LAYOUT_REFERENCE_ARRAY:
        return (struct shape){.kind = SHAPE_REFERENCE_ARRAY,
                              .element_shift = heap->format.bytes_log2};
    default: return instance_shape(layout);
    }
}

uint32_t layout_register(struct heap *heap, const struct layout *layout) {
    struct shape_table *table = &heap->types;
    LOCK_SCOPE(&table->lock);
    if (!table->free_types.count && table->next_type == TYPE_ID_LIMIT) return 0;
    uint32_t type = table->free_types.count ? VECTOR_POP(&table->free_types) : table->next_type++;
    table->shapes[type] = shape_for(heap, layout);
    table->shapes[type].owner = layout->owner ? layout->owner : &heap->roots.immortal;
    return type;
}

// The id can be reused at once, since nothing reads an object that a marking has found dead.
void layout_unregister(struct heap *heap, uint32_t type) {
    struct shape_table *table = &heap->types;
    LOCK_SCOPE(&table->lock);
    free(table->shapes[type].layout);
    table->shapes[type] = (struct shape){0};
    VECTOR_PUSH(&table->free_types, type);
}

size_t object_bytes(const struct heap *heap, const struct object *object) {
    return shape_bytes(shape_of(heap->types.shapes, object), object);
}
