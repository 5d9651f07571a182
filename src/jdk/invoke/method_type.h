// method_type.h: between descriptors and java.lang.invoke.MethodType.
#pragma once

#include "runtime/object.h"

// The MethodType of a method descriptor, or the Class of a field descriptor. Loads each class that
// it names, and checks that `from` may use it (JVMS 5.4.3.5).
struct object *type_of_symbol(struct thread *thread, struct class *from,
                              const struct symbol *descriptor);

// These return a counted reference, or NULL if the text is too long for a symbol. They reach no
// safepoint. `type` is a MethodType, a Class, or the descriptor itself as a String.
const struct symbol *descriptor_of_type(struct object *type);
const struct symbol *symbol_of_string(struct object *string);

// The classes of a method descriptor, with room for a receiver.
struct signature {
    struct class *result;
    unsigned count;
    struct class *parameters[UINT8_MAX + 1];
};

// Loads them and checks access, as resolving a MethodType does.
bool resolve_signature(struct thread *thread, struct class *from, const struct symbol *descriptor,
                       struct signature *signature);
