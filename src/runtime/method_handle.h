// method_handle.h: what resolution and the engines need of java.lang.invoke. The JDK layer defines
// these functions.
#pragma once

#include "runtime/resolve.h"

// Links one invokedynamic instruction. The interpreter keeps the first result or LinkageError.
bool link_invoke_dynamic(struct thread *thread, struct class *from, unsigned index,
                         struct call_target *target);
// Links a call of a signature-polymorphic method of MethodHandle or VarHandle, given as `declared`:
// to a primitive, or to an adapter with an appendix. The adapter is static, yet its dispatch is
// DISPATCH_DIRECT, since its first argument is the receiver.
bool link_polymorphic_call(struct thread *thread, struct class *from, struct method *declared,
                           const struct symbol *descriptor, struct call_target *target);
// Makes the value of a MethodType, MethodHandle or Dynamic entry; the caller keeps it.
struct object *link_invoke_constant(struct thread *thread, struct class *from, unsigned index);

// These reach no safepoint. A MemberName's method is dispatched with class_select_method.
struct method *method_handle_target(struct object *method_handle); // form.vmentry's method
struct method *member_name_method(struct object *member_name);
