// primitive.h: invokeBasic and linkTo*, the calls from which the library builds method handles.
#pragma once

#include "class/class.h"

// The method that stands for `declared`, a signature-polymorphic method, at a call with this
// descriptor. NULL if `declared` is not a primitive. Reaches no safepoint.
struct method *primitive_method(const struct method *declared, const struct symbol *descriptor);
