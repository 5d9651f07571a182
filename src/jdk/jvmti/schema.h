// schema.h: what a redefinition may not change.
#pragma once

#include <jvmti.h>

#include "class/class_file.h"

// Compares the name and the supertypes, which `class_build` takes on trust.
jvmtiError schema_compare_header(const struct class *class, const struct class_file *file);
// Compares the modifiers, the members, and the attributes that tie the class to others.
jvmtiError schema_compare(const struct class *class, const struct class *version);
