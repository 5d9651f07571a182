// conversion.h: the conversions that reflection applies to arguments and array elements.
#pragma once

#include "runtime/object.h"

// Both return false after throwing IllegalArgumentException, and otherwise reach no safepoint.

// An identity or widening primitive conversion (JLS 5.1.2).
bool widen_primitive(struct thread *thread, enum type from, enum type to, union slot *value);
// Unboxes and widens `object` for a primitive `class`; for any other, checks that it fits.
bool convert_argument(struct thread *thread, struct object *object, const struct class *class,
                      union slot *value);
