// vm_annotations.h: the annotations by which the JDK instructs the VM, such as @Stable.
#pragma once

#include "class/class.h"

enum annotated { OF_CLASS, OF_FIELD, OF_METHOD };

// Returns the field's or method's traits; for a class, whether it is @Contended.
unsigned vm_annotations(const struct class *class, const uint8_t *attributes, enum annotated kind);
