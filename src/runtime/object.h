// object.h: making Java objects, and reading and writing their fields.
#pragma once

#include "class/class.h"
#include "heap/object.h"
#include "runtime/handle.h"

static inline struct class *class_of(const struct object *object) {
    return type_classes[object_type(object)];
}

// False for null.
static inline bool instance_of(const struct object *object, const struct class *class) {
    return object && class_is_subtype(class_of(object), class);
}

// A primitive field, or a native pointer in a long field, as an lvalue.
#define FIELD(type, object, offset) (*(type *)((char *)(object) + (offset)))
// A primitive array's elements.
#define ELEMENTS(type, array) ((type *)((char *)(array) + ARRAY_ELEMENTS_OFFSET))

// References in the heap, with the collector's barriers. None checks bounds or types.
struct object *ref_field(struct object *object, size_t offset);
void set_ref_field(struct object *object, size_t offset, struct object *value);
struct object *ref_element(struct object *array, int32_t index);
void set_ref_element(struct object *array, int32_t index, struct object *value);

// A value of any type at `offset` in `object`, widened to a slot.
union slot object_load(struct object *object, size_t offset, enum type type);
void object_store(struct object *object, size_t offset, enum type type, union slot value);
// The same for a field, honouring volatile and weak referents. A static ignores `object`.
union slot field_load(struct object *object, const struct field *field);
void field_store(struct object *object, const struct field *field, union slot value);

// The size of an element or field of this type.
unsigned type_bytes(enum type type);

int32_t identity_hash(struct object *object);

// Allocates without running a constructor. Initializes the class first, and throws
// InstantiationError if it is abstract. A NULL class, from a lookup that threw, gives NULL.
struct object *new_instance(struct thread *thread, struct class *class);
bool check_instantiable(struct thread *thread, const struct class *class);
// Throws NegativeArraySizeException or OutOfMemoryError. Likewise accepts a NULL class.
struct object *new_array(struct thread *thread, struct class *array_class, int32_t length);
struct object *new_array_of(struct thread *thread, struct class *component, int32_t length);
struct object *new_primitive_array(struct thread *thread, enum type type, int32_t length);
struct object *new_byte_array(struct thread *thread, const void *bytes, size_t length);
struct object *new_multi_array(struct thread *thread, struct class *array_class,
                               unsigned dimensions, const union slot *lengths);
// Zeroed memory with a header, or OutOfMemoryError.
struct object *allocate_object(struct thread *thread, uint32_t type_id, size_t bytes);

// Object.clone.
struct object *object_clone(struct thread *thread, struct handle *original);
// Called when Object.<init> returns, for an instance of a CLASS_FINALIZABLE class.
void register_finalizer(struct thread *thread, struct object *object);
// System.arraycopy. Reaches a safepoint only to throw.
void array_copy(struct thread *thread, struct object *from, int32_t from_index, struct object *to,
                int32_t to_index, int32_t count);

// Boxes a primitive in a new wrapper, as reflection does. A reference is returned as it is.
struct object *box(struct thread *thread, enum type type, union slot value);
// Returns the wrapper's primitive type, or TYPE_REFERENCE if `object` is null or not a wrapper.
enum type unbox(struct object *object, union slot *value);
// NULL for a type that has none.
const struct class *wrapper_class(enum type type);
// Called at boot, before any of these three.
bool wrappers_load(struct thread *thread);
