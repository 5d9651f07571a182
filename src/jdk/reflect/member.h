// member.h: java.lang.reflect's Field, Method and Constructor, to and from the VM's own records.
//
// A reflected member names its record by class and `slot`, the index in `fields` or `methods`.
#pragma once

#include "runtime/object.h"

// A new Method or, for <init>, a new Constructor. Loads the classes of the signature.
struct object *reflect_method(struct thread *thread, const struct method *method);
struct object *reflect_field(struct thread *thread, const struct field *field);

// These reach no safepoint. The first takes a Method or a Constructor.
struct method *reflected_method(struct object *executable);
struct field *reflected_field(struct object *field);

// Whether not even reflection may change the field.
static inline bool field_is_trusted_final(const struct field *field) {
    return (field->access & ACC_FINAL) && ((field->access & ACC_STATIC) ||
                                           (field->holder->traits & (CLASS_HIDDEN | CLASS_RECORD)));
}
