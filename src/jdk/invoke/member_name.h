// member_name.h: java.lang.invoke.MemberName, the library's name for a field or method.
//
// Once resolved, its injected `vmtarget` is the address of the `struct method` or `struct field`.
// Its `clazz` is that member's holder or a subtype, and so keeps the member alive.
#pragma once

#include "runtime/resolve.h"

static inline bool handle_kind_is_field(enum handle_kind kind) {
    return kind <= HANDLE_PUT_STATIC;
}

// Exactly one is set, unless resolution threw.
struct resolved_member {
    struct field *field;
    struct method *method;
};

// Resolves a method handle's reference to a member, as the instruction for `kind` would.
struct resolved_member resolve_reference(struct thread *thread, enum handle_kind kind,
                                         struct member_query query);

// The same for a MethodHandle constant, whose names it leaves in `query`.
struct resolved_member resolve_handle_member(struct thread *thread, struct class *from,
                                             unsigned index, struct member_query *query);

// Makes a MemberName name a method, as its own class would call it. Reaches no safepoint.
void member_name_set_method(struct object *member_name, struct method *method);
