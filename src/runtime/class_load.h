// class_load.h: what loading shares with definition and resolution; classes.h declares the rest.
#pragma once

#include "runtime/classes.h"

// Enters the class in the loader's dictionary, or throws LinkageError and returns NULL.
struct class *class_record(struct thread *thread, struct loader *loader, struct class *class);
void throw_duplicate_definition(struct thread *thread, const struct loader *loader,
                                const struct class *existing);
// For a class that Java code has just defined from the JDK's image. Reaches no safepoint.
void class_note_defined_by_loader(const struct class *class);
// Throws as class_load_text does.
bool check_name_length(struct thread *thread, const char *name, bool required);

// What class_require would return, where that needs no loading. The caller may be in a safe region.
struct class *class_find_without_loading(struct loader *loader, const struct symbol *name);

// Has the security manager, if there is one, check that `from` may use the class's package.
bool check_package_access(struct thread *thread, struct loader *loader, const struct class *from,
                          const struct class *class);

// The text of a string, with slashes for dots. NULL for null, or if no symbol could be so long.
const struct symbol *acquire_internal_name(struct object *string);
