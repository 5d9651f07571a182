// class_build.c: a class's constant pool, fields and methods, which point into its file.
#include "class/class_build.h"

#include "base/os.h"
#include "class/dispatch.h"
#include "class/field_layout.h"
#include "class/member_lookup.h"
#include "class/vm_annotations.h"

struct class **type_classes;
struct method ***type_vtables;

static struct heap *class_heap;
const void *first_method_entry;

void class_model_init(struct heap *heap, const void *entry) {
    class_heap = heap;
    first_method_entry = entry;
    type_classes = os_map(TYPE_ID_LIMIT * sizeof(void *));
    type_vtables = os_map(TYPE_ID_LIMIT * sizeof(void *));
    CHECK(type_classes && type_vtables, "no address space for the type tables");
    field_layout_init(heap);
}

static void *copy_into(const struct class *class, const void *data, size_t bytes) {
    return bytes ? memcpy(class_alloc(class, bytes), data, bytes) : NULL;
}

struct bytes class_keep_bytes(const struct class *class, struct bytes bytes) {
    return (struct bytes){copy_into(class, bytes.data, bytes.length), bytes.length};
}

static void build_constants(struct class *class, const struct class_file *file) {
    size_t count = file->constant_count;
    struct constant_pool *pool = class_alloc(class, sizeof *pool + count * sizeof(void *));
    pool->file = file->start;
    pool->count = file->constant_count;
    pool->offsets = copy_into(class, file->offsets, count * sizeof *file->offsets);
    pool->resolved[file->this_index] = class;
    class->constants = pool;
}

static void index_bootstraps(struct class *class) {
    const uint8_t *at = attribute_find(class, class->attributes, "BootstrapMethods").data;
    if (!at) return;
    size_t count = read_u2(at);
    class->constants->bootstraps = class_alloc(class, count * sizeof at);
    at += 2;
    for (size_t i = 0; i < count; i++, at += 4 + 2 * (size_t)read_u2(at + 2))
        class->constants->bootstraps[i] = at;
}

static const uint8_t *build_fields(struct class *class, const uint8_t *at, bool privileged) {
    unsigned declared = read_u2(at);
    at += 2;
    class->field_count = declared + injected_field_count(class);
    class->fields = class_alloc(class, class->field_count * sizeof(struct field));
    for (unsigned i = 0; i < declared; i++, at = attributes_end(at + 6)) {
        struct field *field = &class->fields[i];
        field->holder = class;
        field->access = read_u2(at) & RECOGNIZED_FIELD_FLAGS;
        field->name = constant_symbol(class, read_u2(at + 2));
        field->descriptor = constant_symbol(class, read_u2(at + 4));
        field->type = (uint8_t)type_of_descriptor(field->descriptor->text[0]);
        field->attributes = at + 6;
        if (privileged) field->traits = (uint8_t)vm_annotations(class, field->attributes, OF_FIELD);
    }
    inject_fields(class, class->fields + declared);
    return at;
}

static void read_descriptor(struct method *method) {
    unsigned slots = !(method->access & ACC_STATIC);
    const char *at = method->descriptor->text + 1;
    for (; *at != ')'; at = descriptor_skip(at)) slots += type_slots(type_of_descriptor(*at));
    method->argument_slots = (uint16_t)slots;
    method->result_type = (uint8_t)type_of_descriptor(at[1]);
}

static void read_code(struct method *method) {
    FOR_EACH_ATTRIBUTE (attribute, method->attributes) {
        if (!constant_is(method->holder, attribute.name_index, "Code")) continue;
        method->max_stack = read_u2(attribute.body.data);
        method->max_locals = read_u2(attribute.body.data + 2);
        method->code_length = (uint16_t)read_u4(attribute.body.data + 4);
        method->code = attribute.body.data + 8;
    }
}

static const uint8_t *build_methods(struct class *class, const uint8_t *at, bool privileged) {
    class->method_count = read_u2(at);
    at += 2;
    class->methods = class_alloc(class, class->method_count * sizeof(struct method));
    FOR_EACH_METHOD (method, class) {
        method->entry = first_method_entry;
        method->holder = class;
        method->name = constant_symbol(class, read_u2(at + 2));
        method->descriptor = constant_symbol(class, read_u2(at + 4));
        method->access =
            method->name == SYMBOL("<clinit>") ? ACC_STATIC : read_u2(at) & RECOGNIZED_METHOD_FLAGS;
        method->attributes = at + 6;
        method->vtable_index = NO_VTABLE_INDEX;
        method->kind = method->access & ACC_NATIVE     ? METHOD_NATIVE
                       : method->access & ACC_ABSTRACT ? METHOD_ABSTRACT
                                                       : METHOD_BYTECODE;
        read_descriptor(method);
        read_code(method);
        if (privileged)
            method->traits = (uint16_t)vm_annotations(class, method->attributes, OF_METHOD);
        if (class->traits & CLASS_HIDDEN) method->traits |= METHOD_HIDDEN;
        if (class_is_interface(class) && !(method->access & (ACC_ABSTRACT | ACC_STATIC)))
            class->traits |= CLASS_DECLARES_DEFAULTS;
        at = attributes_end(method->attributes);
    }
    return at;
}

static void derive_traits(struct class *class) {
    const unsigned inherited =
        CLASS_FINALIZABLE | CLASS_CLONEABLE | CLASS_REFERENCE | CLASS_INHERITS_DEFAULTS;
    if (class->super) class->traits |= class->super->traits & inherited;
    for (unsigned i = 0; i < class->interface_count; i++) {
        unsigned traits = class->interfaces[i]->traits;
        class->traits |= traits & inherited;
        if (traits & CLASS_DECLARES_DEFAULTS) class->traits |= CLASS_INHERITS_DEFAULTS;
    }
    if (class->loader->kind == LOADER_BOOT) {
        if (class->name == SYMBOL("java/lang/Cloneable")) class->traits |= CLASS_CLONEABLE;
        if (class->name == SYMBOL("java/lang/ref/Reference")) class->traits |= CLASS_REFERENCE;
        if (class->name == SYMBOL("jdk/internal/reflect/MagicAccessorImpl"))
            class->traits |= CLASS_MAGIC_ACCESSOR;
    }
    const struct method *finalizer =
        class_declared_method(class, SYMBOL("finalize"), SYMBOL("()V"));
    if (finalizer && !class_is_interface(class)) {
        class->traits &= (uint16_t)~CLASS_FINALIZABLE;
        // The only valid one-byte body of a void method is `return`.
        if (finalizer->code_length != 1) class->traits |= CLASS_FINALIZABLE;
    }
    if (class->access & ACC_FINAL && class->super &&
        class->super->name == SYMBOL("java/lang/Record") &&
        attribute_find(class, class->attributes, "Record").data)
        class->traits |= CLASS_RECORD;
}

static uint16_t source_modifiers(const struct class *class) {
    unsigned access = class->access;
    const uint8_t *table = attribute_find(class, class->attributes, "InnerClasses").data;
    for (size_t i = 0; table && i < read_u2(table); i++) {
        const uint8_t *row = table + 2 + 8 * i;
        if (!constant_names_class(class, read_u2(row), class->name)) continue;
        access = read_u2(row + 6);
        break;
    }
    if (access & ACC_INTERFACE) access |= ACC_ABSTRACT; // old compilers left it out
    return access & (ACC_VISIBILITY | ACC_STATIC | (RECOGNIZED_CLASS_FLAGS & ~ACC_SUPER));
}

static void place_in_display(struct class *class, unsigned depth) {
    class->display_depth = (uint8_t)MIN(depth, NOT_IN_DISPLAY);
    if (depth < DISPLAY_SIZE) class->display[depth] = class;
}

struct class *class_build(const struct class *outline, const struct class_file *file,
                          bool privileged) {
    struct class *class = copy_into(outline, outline, sizeof *outline);
    symbol_retain(class->name);
    class->interfaces =
        copy_into(class, outline->interfaces, class->interface_count * sizeof(struct class *));
    class->major_version = file->major_version;
    class->minor_version = file->minor_version;
    class->file_bytes = (uint32_t)file->length;
    if (class->super) memcpy(class->display, class->super->display, sizeof class->display);
    place_in_display(class, class_is_interface(class) ? NOT_IN_DISPLAY
                            : class->super            ? class->super->display_depth + 1u
                                                      : 0);

    build_constants(class, file);
    const uint8_t *at = file->start + file->interfaces_offset + 2 * (size_t)file->interface_count;
    at = build_fields(class, at, privileged);
    class->attributes = build_methods(class, at, privileged);
    index_bootstraps(class);
    class_index_members(class);
    derive_traits(class);
    class->modifiers = source_modifiers(class);
    lay_out_fields(class, privileged && vm_annotations(class, class->attributes, OF_CLASS));
    return class;
}

static const struct symbol *acquire_array_name(const struct class *component) {
    AUTO_FREE char *name = class_is_primitive(component)
                               ? xformat("[%c", "ZCFDBSIJ"[component->element_type - TYPE_BOOLEAN])
                           : class_is_array(component) ? xformat("[%s", component->name->text)
                                                       : xformat("[L%s;", component->name->text);
    return symbol_acquire(name, strlen(name));
}

struct class *class_build_array(struct class *component, struct class *object,
                                struct class **interfaces) {
    struct class *class = class_alloc(component, sizeof *class);
    bool of_primitives = class_is_primitive(component);
    *class = (struct class){
        .display = {object},
        .state = CLASS_INITIALIZED,
        .element_type = of_primitives ? component->element_type : TYPE_REFERENCE,
        .dimensions = (uint8_t)(component->dimensions + 1),
        .access = (component->access & ACC_PUBLIC) | ACC_FINAL | ACC_ABSTRACT,
        .modifiers = (component->modifiers & ACC_VISIBILITY) | ACC_FINAL | ACC_ABSTRACT,
        .traits = CLASS_ARRAY | CLASS_CLONEABLE,
        .name = acquire_array_name(component),
        .super = object,
        .component = component,
        .loader = component->loader,
        .group = component->group,
        .package = component->package,
        .interfaces = interfaces,
        .interface_count = 2,
    };
    for (unsigned depth = 0; depth + 1 < DISPLAY_SIZE && component->display[depth]; depth++)
        class->display[depth + 1] = component->display[depth]->array_class;
    place_in_display(class, component->display_depth + 1u);
    return class;
}

struct class *class_build_primitive(enum type type, const struct class *object) {
    struct class *class = class_alloc(object, sizeof *class);
    *class = (struct class){
        .display = {class},
        .state = CLASS_INITIALIZED,
        .element_type = (uint8_t)type,
        .access = ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT,
        .modifiers = ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT,
        .traits = CLASS_PRIMITIVE,
        .name = symbol_from(type_name(type)),
        .loader = object->loader,
        .group = object->group,
        .package = object->package,
    };
    return class;
}

bool class_complete(struct class *class) {
    struct layout layout = class_heap_layout(class);
    class->type_id = layout_register(class_heap, &layout);
    if (!class->type_id) return false;
    build_dispatch_tables(class);
    type_classes[class->type_id] = class;
    type_vtables[class->type_id] = class->vtable;
    return true;
}

void class_discard(struct class *class) {
    for (struct class *version = class->newest_version; version; version = version->next_in_group)
        class_discard(version);
    if (class->type_id) {
        type_classes[class->type_id] = NULL;
        layout_unregister(class_heap, class->type_id);
    }
    for (unsigned i = 1; class->constants && i < constant_count(class); i++)
        if (constant_tag(class, i) == CONSTANT_UTF8) symbol_release(class->constants->resolved[i]);
    symbol_release(class->name);
}

bool class_is_subtype_slow(const struct class *class, const struct class *super) {
    if (class_is_array(super))
        return class_is_array(class) && class_is_subtype(class->component, super->component);
    while (class && class != super) class = class->super;
    return class != NULL;
}
