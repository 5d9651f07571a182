// mirror.h: the java.lang.Class of each class, which also holds its static fields.
#pragma once

#include "runtime/classes.h"

// A mirror with room for the statics of `class` (NULL for none), that belongs to no class yet.
struct object *mirror_allocate(struct thread *thread, const struct class *class);

// These reach no safepoint. The class's group has its roots.
void mirror_attach(struct class *class, struct object *mirror, struct object *protection_domain,
                   struct object *class_data);
// For the classes that were loaded before their module had an object.
void mirror_update_module(const struct class *class);
struct object *class_protection_domain(const struct class *class);
