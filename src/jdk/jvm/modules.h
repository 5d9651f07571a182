// modules.h: defining modules to the VM, for the library and for the boot image.
//
// None of these reaches a safepoint.
#pragma once

#include "runtime/classes.h"

// Makes a handle in the caller's scope.
struct loader *loader_of_module(struct thread *thread, struct object *module);
// NULL until the java.lang.Module has been defined.
struct module *named_module_of(struct object *module);

// The caller of these holds class_table_lock, and knows that the name is free.
struct module *define_named_module(struct loader *loader, const struct symbol *name,
                                   struct object *object);
struct package *define_package(struct module *module, const struct symbol *name);
