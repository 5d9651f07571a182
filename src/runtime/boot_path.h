// boot_path.h: where the boot loader finds classes. The JDK layer defines these functions.
#pragma once

#include "runtime/classes.h"

// Opens the JDK's image, or fails to start.
void boot_path_init(void);

// Adds to -Xbootclasspath/a, from a safe region. False if the path is neither a folder nor a jar.
bool boot_path_append(const char *path);

// Looks in the module's patches and then in the image or, for a NULL module, in -Xbootclasspath/a.
// Fills in the bytes and their source. The caller frees the bytes unless they are `in_image`.
bool boot_path_find(struct thread *thread, const struct module *module, const struct symbol *name,
                    struct class_definition *found);

// Whether this is one of the JDK's own modules, and the image has all of it.
bool boot_path_has_module(const struct module *module);

// --enable-preview
bool preview_is_enabled(void);
