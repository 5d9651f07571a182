// resolve.h: from constant-pool entries to classes, members and values, for both engines.
//
// Each resolve function does all of JVMS 5.4.3, with access checks and loader constraints, and
// remembers a linkage error. None initializes the class. Each peek function gives the same answer
// where that needs no Java code, no exception and no safepoint, and otherwise fails quietly.
#pragma once

#include "class/constant_pool.h"
#include "runtime/object.h"

enum dispatch {
    DISPATCH_STATIC,
    DISPATCH_DIRECT,    // has a receiver, which must not be null
    DISPATCH_VIRTUAL,   // through `method->vtable_index`
    DISPATCH_INTERFACE, // through the receiver's entry for `method->holder`
};

struct call_target {
    struct method *method;
    // If not NULL, the receiver must be checked to be an instance of this interface.
    struct class *receiver_check;
    // If not NULL, a root slot whose object is pushed as a last argument (method handles).
    struct object **appendix;
    enum dispatch dispatch;
};

struct class *resolve_class(struct thread *thread, struct class *from, unsigned index);
// `opcode` is the instruction that uses the entry.
struct field *resolve_field(struct thread *thread, const struct method *from, unsigned index,
                            unsigned opcode);
// For all but invokedynamic.
bool resolve_call(struct thread *thread, struct class *from, unsigned index, unsigned opcode,
                  struct call_target *target);
// A String, Class, MethodType, MethodHandle or Dynamic entry (a primitive is boxed): returns a root
// slot that holds it, which may hold null for a Dynamic one.
struct object **resolve_object_constant(struct thread *thread, struct class *from, unsigned index);

// A member named by something other than a constant pool.
struct member_query {
    struct class *class;
    const struct symbol *name, *descriptor;
    unsigned opcode;    // the instruction whose rules apply; a put does not refuse a final field
    struct class *from; // NULL for no checks of access or loader constraints
    bool skip_access_check;
};

// These throw what the instruction would. A signature-polymorphic method resolves to its
// declaration, whatever the descriptor.
struct field *resolve_named_field(struct thread *thread, const struct member_query *query);
bool resolve_named_call(struct thread *thread, const struct member_query *query,
                        struct call_target *target);

// The interned string of a String entry, which is not remembered.
struct object *string_constant(struct thread *thread, const struct class *from, unsigned index);

// The caller may be in a safe region.

static inline struct class *peek_class(struct class *from, unsigned index) {
    return resolve_class(NULL, from, index);
}

static inline struct field *peek_field(const struct method *from, unsigned index, unsigned opcode) {
    return resolve_field(NULL, from, index, opcode);
}

static inline bool peek_call(struct class *from, unsigned index, unsigned opcode,
                             struct call_target *target) {
    return resolve_call(NULL, from, index, opcode, target);
}

static inline struct object **peek_object_constant(struct class *from, unsigned index) {
    return resolve_object_constant(NULL, from, index);
}
