// classes.h: finding, initializing and reflecting classes, as the rest of the VM needs them.
#pragma once

#include "class/module.h"
#include "runtime/object.h"

// Loaded, with their mirrors, by classes_bootstrap.
struct core_classes {
    struct class *object, *class, *string, *throwable;
    struct class *primitives[TYPE_LIMIT];       // with void
    struct class *primitive_arrays[TYPE_LIMIT]; // at TYPE_REFERENCE, Object[]
    struct class *array_interfaces[2];
};

extern struct core_classes core_classes;
extern struct loader *boot_loader;
// The boot, platform and application loaders, by kind. NULL until the VM has met them.
extern struct loader *builtin_loaders[LOADER_USER];

// Opens the JDK's image and loads the core classes. Runs no Java code.
void classes_bootstrap(struct thread *thread);

// The loader behind a java.lang.ClassLoader (null: the boot loader), made on first use.
struct loader *loader_of(struct thread *thread, struct handle *class_loader);
struct object *loader_object(const struct loader *loader);

// `name` is in internal form, and may name an array. Throws ClassNotFoundException.
struct class *class_load(struct thread *thread, struct loader *loader, const struct symbol *name);
// The same, but throws NoClassDefFoundError in its place.
struct class *class_require(struct thread *thread, struct loader *loader,
                            const struct symbol *name);
// Returns NULL with no exception if the boot loader has no such class.
struct class *class_load_boot(struct thread *thread, const struct symbol *name);
// The type of the field descriptor (or V) that starts at `descriptor`.
struct class *class_require_descriptor(struct thread *thread, struct loader *loader,
                                       const char *descriptor);
// Only if `loader` has already loaded it. Any thread may call it; it reaches no safepoint.
struct class *class_find_loaded(struct loader *loader, const struct symbol *name);
// Class.forName and FindClass: `name` is internal text of any length. Throws
// ClassNotFoundException, or with `required` NoClassDefFoundError.
struct class *class_load_text(struct thread *thread, struct loader *loader, const char *name,
                              bool required);
// Throws IllegalArgumentException for void, or past 255 dimensions.
struct class *class_array_of(struct thread *thread, struct class *component);

struct class_definition {
    struct loader *loader;
    const char *name; // internal; NULL takes the one in the file
    const uint8_t *bytes;
    size_t length;
    bool in_image;      // part of the JDK, and mapped for good: neither checked nor copied
    bool may_exist;     // return the class of another thread that defines it first
    const char *source; // for the log; may be NULL
    struct handle *protection_domain;
    struct bytes retransform_input; // see struct class
    // Lookup.defineHiddenClass:
    bool hidden, strong, privileged; // the last honours the VM's annotations
    struct class *nest_host;
    struct handle *class_data;
};

// `bytes` must not move at a safepoint.
struct class *class_define(struct thread *thread, const struct class_definition *definition);
// Once agents want to see class files, class_define hands all but hidden classes to the hook.
typedef struct class *class_definer(struct thread *thread,
                                    const struct class_definition *definition);
extern class_definer *class_define_hook;
class_definer class_define_unchanged;

bool class_link(struct thread *thread, struct class *class);
bool class_initialize_slow(struct thread *thread, struct class *class);

// JVMS 5.5. Also succeeds while this thread is initializing the class.
static inline bool class_initialize(struct thread *thread, struct class *class) {
    return LIKELY(class_is_initialized(class)) || class_initialize_slow(thread, class);
}

static inline struct object *class_mirror(const struct class *class) {
    return *class->mirror;
}

// A mirror's injected fields are vmClass (long), protectionDomain and signers.
struct class *mirror_class(struct object *mirror);
uint32_t mirror_class_offset(void);

// For struct heap_client. They only mark classes dead; the next definition purges them.
struct root_set;
void classes_root_set_died(struct root_set *set);
void classes_collection_finished(bool unloading);

// Frees the classes that collections have found dead, if there are any. Stops the world.
void classes_purge(struct thread *thread);

// From a frame's root scan: the class of a running method must not be unloaded.
struct root_visitor;
void class_keep_alive(const struct class *class, struct root_visitor *visitor);
