// member.h: java.lang.reflect's Field, Method and Constructor, to and from the VM's own records.
//
// A reflected member names its record by class and `slot`, the index in `fields` or `methods`.
#pragma once

#include "runtime/object.h"

// The access flags that Java code is shown.
enum {
    MEMBER_MODIFIERS =
        ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SYNTHETIC,
    FIELD_MODIFIERS = MEMBER_MODIFIERS | ACC_VOLATILE | ACC_TRANSIENT | ACC_ENUM,
    METHOD_MODIFIERS = MEMBER_MODIFIERS | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE |
                       ACC_ABSTRACT | ACC_STRICT,
};

// <init> or <clinit>: no other name may start so.
static inline bool method_is_initializer(const struct method *method) {
    return method->name->text[0] == '<';
}

// A new Method or, for an initializer, a new Constructor. Loads the classes of the signature.
struct object *reflect_method(struct thread *thread, const struct method *method);
struct object *reflect_field(struct thread *thread, const struct field *field);

// These reach no safepoint. An executable is a Method or a Constructor.
struct object *reflected_parameter_types(struct object *executable);
struct method *reflected_method(struct object *executable);
struct field *reflected_field(struct object *field);

// Whether not even reflection may change the field.
static inline bool field_is_trusted_final(const struct field *field) {
    return (field->access & ACC_FINAL) && ((field->access & ACC_STATIC) ||
                                           (field->holder->traits & (CLASS_HIDDEN | CLASS_RECORD)));
}
