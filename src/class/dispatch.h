// dispatch.h: vtables and interface tables (JVMS 5.4.5 and 5.4.6).
//
// A vtable holds only methods that classes declare. Whatever an interface declares, default
// methods too, is dispatched through the receiver's interface table, whichever instruction calls
// it. A class shares each table with its superclass unless it changes it.
#pragma once

#include "class/class.h"

// The class has its type id.
void build_dispatch_tables(struct class *class);

// Whether a method of `class` with the same name and descriptor would override `method` directly.
bool method_is_overridable_from(const struct method *method, const struct class *class);

// A final method that the class overrides, or NULL.
struct method *class_overridden_final_method(const struct class *class);

// Shows each pair in which a call of `declared` selects another method for this class, unless it
// does so for the superclass too. Stops when `visit` returns false, and returns whether it did not.
bool class_for_each_override(const struct class *class,
                             bool (*visit)(struct method *declared, struct method *selected,
                                           void *argument),
                             void *argument);
