// access.h: who may use which class and member (JVMS 5.4.4), and nests.
#pragma once

#include "runtime/object.h"

// Any thread may call it; it reaches no safepoint. An array is as accessible as its element.
bool class_is_accessible(const struct class *from, const struct class *class);
// The same, but throws IllegalAccessError.
bool check_class_access(struct thread *thread, const struct class *from, const struct class *class);
// If a module is why `class` is not accessible, the malloc'ed explanation; otherwise NULL.
char *explain_module_access(const struct class *from, const struct class *class);

// Whether `from` may use a member of `holder` that it names through the class `named`. May load
// nest hosts, and throws only if that raises a VirtualMachineError. With a NULL thread it loads
// nothing, and answers false where it would have to.
bool member_is_accessible(struct thread *thread, struct class *from, const struct class *named,
                          struct class *holder, unsigned access);

// A class whose claim to a nest is invalid is its own host. NULL after a VirtualMachineError.
struct class *class_nest_host(struct thread *thread, struct class *class);
bool class_are_nestmates(struct thread *thread, struct class *first, struct class *second);
