// save_objects.c: writing the objects that the image's roots reach.
//
// An object that a class made for a static final field, such as an enum constant or an empty
// collection, is not copied: the image names the field, so that there is still only one.
#include "jdk/image/stream.h"
#include "runtime/classes.h"

struct saver {
    struct table *numbers;      // object -> number
    struct table constants;     // object -> struct constant
    struct table class_numbers; // class -> its number, from 1
    VECTOR(struct object *) objects;
    struct text names, headers, contents;
    struct arena arena;
    bool failed;
};

static bool is_named(const struct class *class, const char *name) {
    return strcmp(class->name->text, name) == 0;
}

// Classes whose constants are compared by identity, and whose initializers do not need the loaders.
static bool supplies_constants(const struct class *class) {
    static const char *const names[] = {
        "java/lang/Boolean",
        "java/lang/Integer$IntegerCache",
        "java/lang/Module",
        "java/lang/ModuleLayer",
        "java/lang/module/Configuration",
        "java/util/ArrayList",
        "java/util/Collections",
        "java/util/HashSet",
        "java/util/ImmutableCollections",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (is_named(class, names[i])) return true;
    return class->access & ACC_ENUM;
}

// The library sets these again at each start: the class path, and a cache.
static bool belongs_to_process(const struct field *field) {
    return (field->name == SYMBOL("ucp") &&
            is_named(field->holder, "jdk/internal/loader/BuiltinClassLoader")) ||
           (field->name == SYMBOL("classLoaderValueMap") &&
            is_named(field->holder, "java/lang/ClassLoader"));
}

struct constant {
    const struct field *field;
    int32_t element; // of the array in the field, or -1 for the field's own object
};

static void note_constant(struct saver *saver, struct object *object, struct constant constant) {
    if (!object || class_of(object) == core_classes.string ||
        table_get(&saver->constants, (uintptr_t)object))
        return;
    struct constant *kept = ARENA_NEW(&saver->arena, struct constant, 1);
    *kept = constant;
    table_put(&saver->constants, (uintptr_t)object, kept);
}

static void note_constants(struct class *class, void *saver) {
    if (!class_is_initialized(class) || !supplies_constants(class)) return;
    FOR_EACH_FIELD (field, class) {
        bool is_fixed = (field->access & ACC_FINAL) || (field->traits & FIELD_STABLE);
        if (field->type != TYPE_REFERENCE || !(field->access & ACC_STATIC) || !is_fixed) continue;
        struct object *value = field_load(NULL, field).ref;
        note_constant(saver, value, (struct constant){field, -1});
        if (!instance_of(value, core_classes.primitive_arrays[TYPE_REFERENCE])) continue;
        for (int32_t i = 0; i < array_length(value); i++)
            note_constant(saver, ref_element(value, i), (struct constant){field, i});
    }
}

static size_t class_number(struct saver *saver, struct class *class) {
    size_t number = (size_t)table_get(&saver->class_numbers, (uintptr_t) class);
    if (number) return number;
    saver->failed |= class->loader != boot_loader || class == core_classes.class ||
                     (class->traits & (CLASS_HIDDEN | CLASS_REFERENCE | CLASS_FINALIZABLE));
    put_name(&saver->names, class->name->text);
    number = saver->class_numbers.count + 1;
    table_put(&saver->class_numbers, (uintptr_t) class, (void *)number);
    return number;
}

static size_t object_number(struct saver *saver, struct object *object) {
    size_t number = (size_t)table_get(saver->numbers, (uintptr_t)object);
    if (number || !object) return number;
    VECTOR_PUSH(&saver->objects, object);
    number = saver->objects.count;
    table_put(saver->numbers, (uintptr_t)object, (void *)number);
    return number;
}

static void save_contents(struct saver *saver, struct object *object) {
    const struct class *class = class_of(object);
    struct text *out = &saver->contents;
    if (!class_is_array(class)) {
        FOR_EACH_SAVED_FIELD (field, class) {
            union slot value = belongs_to_process(field)
                                   ? NO_RESULT
                                   : object_load(object, field->offset, field->type);
            put_word(out,
                     field->type == TYPE_REFERENCE ? object_number(saver, value.ref) : value.bits);
            if (type_slots(field->type) == 2) put_word(out, value.bits >> 32);
        }
    } else if (class->element_type == TYPE_REFERENCE) {
        for (int32_t i = 0; i < array_length(object); i++)
            put_word(out, object_number(saver, ref_element(object, i)));
    } else {
        put_bytes(out, array_elements(object),
                  (size_t)array_length(object) * type_bytes(class->element_type));
    }
}

static void save_object(struct saver *saver, struct object *object) {
    const struct constant *constant = table_get(&saver->constants, (uintptr_t)object);
    struct class *class = constant ? constant->field->holder : class_of(object);
    put_word(&saver->headers, class_number(saver, class));
    put_word(&saver->headers, (uint32_t)object_installed_hash(object));
    if (constant) {
        put_word(&saver->headers, IN_STATIC_FIELD);
        put_word(&saver->headers, (size_t)(constant->field - class->fields));
        put_word(&saver->headers, (uint32_t)constant->element);
    } else {
        put_word(&saver->headers, class_is_array(class) ? (uint32_t)array_length(object) : 0);
        save_contents(saver, object);
    }
}

static void append_and_free(struct text *out, struct text *part) {
    text_append_bytes(out, text_string(part), part->length);
    text_free(part);
}

bool save_objects(struct text *out, struct table *numbers) {
    struct saver saver = {.numbers = numbers};
    classes_for_each(note_constants, &saver);
    size_t roots[IMAGE_ROOT_COUNT];
    for (unsigned i = 0; i < IMAGE_ROOT_COUNT; i++) {
        const struct class *holder =
            class_find_loaded(boot_loader, symbol_from(image_roots[i].holder));
        const struct field *field =
            holder ? class_declared_field(holder, symbol_from(image_roots[i].field), NULL) : NULL;
        roots[i] = field ? object_number(&saver, field_load(NULL, field).ref) : 0;
        saver.failed |= !roots[i];
    }
    for (uint32_t i = 0; i < saver.objects.count && !saver.failed; i++)
        save_object(&saver, saver.objects.items[i]);

    put_word(out, saver.class_numbers.count);
    append_and_free(out, &saver.names);
    put_word(out, saver.objects.count);
    append_and_free(out, &saver.headers);
    append_and_free(out, &saver.contents);
    for (unsigned i = 0; i < IMAGE_ROOT_COUNT; i++) put_word(out, roots[i]);
    arena_free(&saver.arena);
    table_free(&saver.constants);
    table_free(&saver.class_numbers);
    VECTOR_FREE(&saver.objects);
    return !saver.failed;
}
