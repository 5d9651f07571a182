#include "class/field_layout.h"

#include <string.h>

#include "class/loader.h"
#include "heap/access.h"

enum { CACHE_LINE_BYTES = 64, WORD_LOG2 = 3 };

static const struct {
    const char *class_name, *name, *descriptor;
} injected[] = {
    {"java/lang/Class", "vmClass", "J"},
    {"java/lang/Class", "vmRoots", "J"},
    {"java/lang/Class", "vmBytes", "I"},
    {"java/lang/Class", "vmStaticReferences", "I"},
    {"java/lang/Class", "protectionDomain", "Ljava/lang/Object;"},
    {"java/lang/Class", "signers", "Ljava/lang/Object;"},
    {"java/lang/ClassLoader", "vmRoots", "J"},
    {"java/lang/Module", "vmModule", "J"},
    {"java/lang/invoke/MemberName", "vmtarget", "J"},
};

static unsigned reference_log2;
static uint32_t mirror_bytes; // of java.lang.Class's own fields, after which statics go

void field_layout_init(const struct heap *heap) {
    reference_log2 = heap_ref_format(heap).bytes_log2;
}

static bool is_injected_into(const struct class *class, size_t row) {
    return class->loader->kind == LOADER_BOOT &&
           !strcmp(class->name->text, injected[row].class_name);
}

unsigned injected_field_count(const struct class *class) {
    unsigned count = 0;
    for (size_t row = 0; row < COUNT_OF(injected); row++) count += is_injected_into(class, row);
    return count;
}

void inject_fields(struct class *class, struct field *fields) {
    for (size_t row = 0; fields < class->fields + class->field_count; row++)
        if (is_injected_into(class, row))
            *fields++ = (struct field){
                .holder = class,
                .name = symbol_from(injected[row].name),
                .descriptor = symbol_from(injected[row].descriptor),
                .access = ACC_PRIVATE | ACC_SYNTHETIC,
                .type = (uint8_t)type_of_descriptor(injected[row].descriptor[0]),
                .traits = FIELD_INJECTED,
            };
}

static unsigned size_log2(enum type type) {
    return type == TYPE_REFERENCE ? reference_log2 : type_size_log2(type);
}

static uint32_t take_space(struct instance_shape *shape, unsigned log2) {
    uint32_t offset;
    if (log2 == WORD_LOG2) {
        offset = shape->layout.instance_bytes;
        shape->layout.instance_bytes += 8;
    } else if (shape->gaps[log2]) {
        offset = shape->gaps[log2];
        shape->gaps[log2] = 0;
    } else {
        offset = take_space(shape, log2 + 1);
        shape->gaps[log2] = offset + (1u << log2);
    }
    return offset;
}

// Places the fields of one kind (ACC_STATIC or 0) that have no place yet.
static void place_fields(struct class *class, struct instance_shape *shape, unsigned kind) {
    for (unsigned log2 = WORD_LOG2 + 1; log2--;) {
        FOR_EACH_FIELD (field, class) {
            if ((field->access & ACC_STATIC) == kind && !field->offset &&
                size_log2(field->type) == log2)
                field->offset = take_space(shape, log2);
        }
    }
}

static bool is_instance_reference(const struct field *field) {
    return field->type == TYPE_REFERENCE && !(field->access & ACC_STATIC);
}

static void list_references(struct class *class, struct layout *layout) {
    uint32_t count = layout->reference_count;
    FOR_EACH_FIELD (field, class) count += is_instance_reference(field);
    if (count == layout->reference_count) return;
    uint32_t *offsets = class_alloc(class, count * sizeof *offsets);
    for (uint32_t i = 0; i < layout->reference_count; i++)
        offsets[i] = layout->reference_offsets[i];
    FOR_EACH_FIELD (field, class) {
        if (is_instance_reference(field)) offsets[layout->reference_count++] = field->offset;
    }
    layout->reference_offsets = offsets;
}

static struct field *own_field(const struct class *class, const char *name) {
    struct field *field = class_declared_field(class, symbol_from(name), NULL);
    CHECK(field, "the class library has no field %s.%s", class->name->text, name);
    return field;
}

// The library's classes that the collector treats specially. Their subclasses inherit it.
static void describe_special_class(struct class *class, struct layout *layout) {
    if (class->name == SYMBOL("java/lang/Class")) {
        layout->kind = LAYOUT_SIZED;
        layout->total_bytes_offset = own_field(class, "vmBytes")->offset;
        layout->trailing_count_offset = own_field(class, "vmStaticReferences")->offset;
        layout->owner_offset = own_field(class, "vmRoots")->offset;
        mirror_bytes = layout->instance_bytes;
    } else if (class->name == SYMBOL("java/lang/ClassLoader")) {
        layout->owner_offset = own_field(class, "vmRoots")->offset;
    } else if (class->name == SYMBOL("java/lang/ref/Reference")) {
        own_field(class, "referent")->traits |= FIELD_REFERENT;
        layout->referent_offset = own_field(class, "referent")->offset;
        layout->discovered_offset = own_field(class, "discovered")->offset;
        layout->next_offset = own_field(class, "next")->offset;
    } else if (class->name == SYMBOL("java/lang/ref/SoftReference")) {
        layout->kind = LAYOUT_SOFT_REFERENCE;
        layout->timestamp_offset = own_field(class, "timestamp")->offset;
    } else if (class->name == SYMBOL("java/lang/ref/WeakReference")) {
        layout->kind = LAYOUT_WEAK_REFERENCE;
    } else if (class->name == SYMBOL("java/lang/ref/FinalReference")) {
        layout->kind = LAYOUT_FINAL_REFERENCE;
    } else if (class->name == SYMBOL("java/lang/ref/PhantomReference")) {
        layout->kind = LAYOUT_PHANTOM_REFERENCE;
    }
}

static void add_padding(struct instance_shape *shape) {
    shape->layout.instance_bytes += CACHE_LINE_BYTES - OBJECT_ALIGNMENT;
    memset(shape->gaps, 0, sizeof shape->gaps);
}

static void lay_out_instances(struct class *class, bool contended) {
    struct instance_shape shape = {.layout.instance_bytes = OBJECT_FIELDS_OFFSET};
    if (class->super) shape = *class->super->shape;
    const struct instance_shape inherited = shape;
    if (contended) add_padding(&shape);
    place_fields(class, &shape, 0);
    if (contended) add_padding(&shape);
    list_references(class, &shape.layout);
    if (class->loader->kind == LOADER_BOOT) describe_special_class(class, &shape.layout);

    class->instance_bytes = shape.layout.instance_bytes;
    bool unchanged = class->super && shape.layout.kind == inherited.layout.kind &&
                     shape.layout.instance_bytes == inherited.layout.instance_bytes &&
                     !memcmp(shape.gaps, inherited.gaps, sizeof shape.gaps);
    class->shape = unchanged ? class->super->shape
                             : memcpy(class_alloc(class, sizeof shape), &shape, sizeof shape);
}

// References come first and together, which is how the collector finds them in the mirror.
static void lay_out_statics(struct class *class) {
    struct instance_shape shape = {.layout.instance_bytes = mirror_bytes};
    FOR_EACH_FIELD (field, class) {
        if (!(field->access & ACC_STATIC)) continue;
        CHECK(mirror_bytes, "%s has a static field, but is loaded before Class", class->name->text);
        if (field->type != TYPE_REFERENCE) continue;
        field->offset = take_space(&shape, reference_log2);
        class->static_reference_count++;
    }
    place_fields(class, &shape, ACC_STATIC);
    class->static_bytes = shape.layout.instance_bytes - mirror_bytes;
}

void lay_out_fields(struct class *class, bool contended) {
    lay_out_instances(class, contended);
    lay_out_statics(class);
}

struct layout class_heap_layout(const struct class *class) {
    struct layout layout = {.instance_bytes = OBJECT_FIELDS_OFFSET};
    if (class_is_array(class))
        layout = (struct layout){
            .kind = class->element_type == TYPE_REFERENCE ? LAYOUT_REFERENCE_ARRAY
                                                          : LAYOUT_PRIMITIVE_ARRAY,
            .element_shift = size_log2(class->element_type),
        };
    else if (class_is_concrete(class))
        layout = class->shape->layout;
    if (class_can_unload(class)) layout.owner = class->group->roots;
    return layout;
}
