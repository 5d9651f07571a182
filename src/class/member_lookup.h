// member_lookup.h: what the class layer shares of member lookup; class.h declares the rest.
#pragma once

#include "base/vector.h"
#include "class/class.h"

// Makes the hash tables that the lookups use, once the members are in place.
void class_index_members(struct class *class);

struct method_list {
    VECTOR(struct method *) methods;
};

// Appends the maximally specific superinterface methods (JVMS 5.4.3.3).
void class_most_specific_methods(const struct class *class, const struct symbol *name,
                                 const struct symbol *descriptor, struct method_list *found);
