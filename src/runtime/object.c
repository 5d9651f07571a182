// Fields and elements of Java objects, and boxes.
#include "runtime/object.h"

#include "heap/access.h"
#include "runtime/classes.h"
#include "runtime/known.h"
#include "runtime/vm.h"

struct object *ref_field(struct object *object, size_t offset) {
    return ref_load(&current_thread->mutator, object_field(object, offset));
}

void set_ref_field(struct object *object, size_t offset, struct object *value) {
    ref_store(&current_thread->mutator, object_field(object, offset), value);
}

static size_t element_offset(int32_t index) {
    return ARRAY_ELEMENTS_OFFSET + ((size_t)index << vm.ref_format.bytes_log2);
}

struct object *ref_element(struct object *array, int32_t index) {
    return ref_field(array, element_offset(index));
}

void set_ref_element(struct object *array, int32_t index, struct object *value) {
    set_ref_field(array, element_offset(index), value);
}

union slot object_load(struct object *object, size_t offset, enum type type) {
    switch (type) {
    case TYPE_BOOLEAN: return int_slot(LOAD_ACQUIRE(&FIELD(uint8_t, object, offset)));
    case TYPE_BYTE: return int_slot(LOAD_ACQUIRE(&FIELD(int8_t, object, offset)));
    case TYPE_CHAR: return int_slot(LOAD_ACQUIRE(&FIELD(uint16_t, object, offset)));
    case TYPE_SHORT: return int_slot(LOAD_ACQUIRE(&FIELD(int16_t, object, offset)));
    case TYPE_INT:
    case TYPE_FLOAT: return int_slot(LOAD_ACQUIRE(&FIELD(int32_t, object, offset)));
    case TYPE_LONG:
    case TYPE_DOUBLE: return long_slot(LOAD_ACQUIRE(&FIELD(int64_t, object, offset)));
    default: return ref_slot(ref_field(object, offset));
    }
}

void object_store(struct object *object, size_t offset, enum type type, union slot value) {
    switch (type) {
    case TYPE_BOOLEAN: STORE_RELEASE(&FIELD(int8_t, object, offset), value.i & 1); break;
    case TYPE_BYTE: STORE_RELEASE(&FIELD(int8_t, object, offset), (int8_t)value.i); break;
    case TYPE_CHAR:
    case TYPE_SHORT: STORE_RELEASE(&FIELD(int16_t, object, offset), (int16_t)value.i); break;
    case TYPE_INT:
    case TYPE_FLOAT: STORE_RELEASE(&FIELD(int32_t, object, offset), value.i); break;
    case TYPE_LONG:
    case TYPE_DOUBLE: STORE_RELEASE(&FIELD(int64_t, object, offset), value.j); break;
    default: set_ref_field(object, offset, value.ref); break;
    }
}

static struct object *field_base(struct object *object, const struct field *field) {
    return field->access & ACC_STATIC ? class_mirror(field->holder) : object;
}

union slot field_load(struct object *object, const struct field *field) {
    if (field->traits & FIELD_REFERENT) {
        void *slot = object_field(object, field->offset);
        return ref_slot(ref_load_referent(&current_thread->mutator, slot));
    }
    return object_load(field_base(object, field), field->offset, field->type);
}

void field_store(struct object *object, const struct field *field, union slot value) {
    object_store(field_base(object, field), field->offset, field->type, value);
    if (field->access & ACC_VOLATILE) __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

unsigned type_bytes(enum type type) {
    return type == TYPE_REFERENCE ? vm.ref_format.bytes : 1U << type_size_log2(type);
}

int32_t identity_hash(struct object *object) {
    return object_hash(&current_thread->mutator, object);
}

static const char *const wrapper_names[] = {
    [TYPE_BOOLEAN] = "java/lang/Boolean", [TYPE_CHAR] = "java/lang/Character",
    [TYPE_FLOAT] = "java/lang/Float",     [TYPE_DOUBLE] = "java/lang/Double",
    [TYPE_BYTE] = "java/lang/Byte",       [TYPE_SHORT] = "java/lang/Short",
    [TYPE_INT] = "java/lang/Integer",     [TYPE_LONG] = "java/lang/Long",
};

static struct {
    struct class *class;
    uint32_t value_offset;
} wrappers[COUNT_OF(wrapper_names)];

bool wrappers_load(struct thread *thread) {
    for (enum type type = TYPE_BOOLEAN; type <= TYPE_LONG; type++) {
        wrappers[type].class = known_class_load(thread, wrapper_names[type]);
        if (!wrappers[type].class) return false;
        wrappers[type].value_offset = known_field_offset(wrapper_names[type], "value");
    }
    return true;
}

const struct class *wrapper_class(enum type type) {
    return type <= TYPE_LONG ? wrappers[type].class : NULL;
}

struct object *box(struct thread *thread, enum type type, union slot value) {
    if (type == TYPE_REFERENCE) return value.ref;
    if (type == TYPE_VOID) return NULL;
    struct object *wrapper = new_instance(thread, wrappers[type].class);
    if (wrapper) object_store(wrapper, wrappers[type].value_offset, type, value);
    return wrapper;
}

enum type unbox(struct object *object, union slot *value) {
    for (enum type type = TYPE_BOOLEAN; object && type <= TYPE_LONG; type++) {
        if (class_of(object) != wrappers[type].class) continue;
        *value = object_load(object, wrappers[type].value_offset, type);
        return type;
    }
    return TYPE_REFERENCE;
}
