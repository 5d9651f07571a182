// class_define.c: deriving a class from its file (JVMS 5.3.5).
//
// All that can be is checked on an outline on the stack, so that a class that is refused takes no
// Metaspace.
#include "base/os.h"
#include "class/class_build.h"
#include "class/dictionary.h"
#include "class/dispatch.h"
#include "heap/roots.h"
#include "runtime/access.h"
#include "runtime/boot_path.h"
#include "runtime/class_load.h"
#include "runtime/class_unload.h"
#include "runtime/linkage_error.h"
#include "runtime/load_request.h"
#include "runtime/mirror.h"
#include "runtime/vm.h"

static bool is_permitted(const struct class *class, const struct class *super) {
    struct bytes permitted = attribute_find(super, super->attributes, "PermittedSubclasses");
    if (!permitted.data) return true;
    if (class_module(class) != class_module(super)) return false;
    if (!(class->access & ACC_PUBLIC) && !class_same_package(class, super)) return false;
    return class_list_contains(super, permitted, class->name);
}

static bool check_supertype_access(struct thread *thread, const struct class *class,
                                   const struct class *super) {
    if (class_is_accessible(class, super)) return true;
    const char *role = class_is_interface(super) ? "superinterface" : "superclass";
    AUTO_FREE char *explanation = explain_module_access(class, super);
    if (explanation)
        return THROW_ERROR(thread, IllegalAccessError, "%s %s failed: %s", role,
                           class_is_interface(super) ? "check" : "access check", explanation);
    return THROW_ERROR(
        thread, IllegalAccessError, "class %s cannot access its %s%s %s (%s)", NAME(class),
        !class_is_interface(super) && super->access & ACC_ABSTRACT ? "abstract " : "", role,
        NAME(super), PART(class_describe_pair(class, super)));
}

static bool check_superclass(struct thread *thread, const struct class *class) {
    const struct class *super = class->super;
    if (class_is_interface(super))
        return THROW_ERROR(thread, IncompatibleClassChangeError,
                           "class %s has interface %s as super class", NAME(class), NAME(super));
    if (super->access & ACC_FINAL)
        return THROW_ERROR(thread, IncompatibleClassChangeError,
                           "class %s cannot inherit from final class %s", NAME(class), NAME(super));
    if (!is_permitted(class, super))
        return THROW_ERROR(thread, IncompatibleClassChangeError,
                           "class %s cannot inherit from sealed class %s", NAME(class),
                           NAME(super));
    if (super->traits & CLASS_MAGIC_ACCESSOR && class->loader != boot_loader &&
        class->loader->resolver == class->loader)
        return THROW_ERROR(thread, IllegalAccessError,
                           "class %s loaded by %s cannot access jdk/internal/reflect superclass %s",
                           NAME(class), class->loader->name, NAME(super));
    return check_supertype_access(thread, class, super);
}

static bool check_superinterface(struct thread *thread, const struct class *class,
                                 const struct class *super) {
    if (!is_permitted(class, super))
        return THROW_ERROR(thread, IncompatibleClassChangeError,
                           "class %s cannot %s sealed interface %s", NAME(class),
                           class_is_interface(class) ? "extend" : "implement", NAME(super));
    return check_supertype_access(thread, class, super);
}

static struct class *load_supertype(struct thread *thread, const struct class *class,
                                    const struct class_file *file, unsigned index) {
    AUTO_SYMBOL *name = class_file_acquire_name(file, index);
    return load_supertype_of(thread, class->loader, class->name, name);
}

static bool load_supertypes(struct thread *thread, struct class *class,
                            const struct class_file *file) {
    for (size_t i = 0; i < class->interface_count; i++) {
        const struct class *interface = class->interfaces[i] =
            load_supertype(thread, class, file, class_file_interface(file, i));
        if (!interface) return false;
        if (!class_is_interface(interface))
            return THROW_ERROR(thread, IncompatibleClassChangeError,
                               "class %s can not implement %s, because it is not an interface (%s)",
                               NAME(class), NAME(interface), PART(class_describe(interface)));
    }
    return !file->super_index ||
           (class->super = load_supertype(thread, class, file, file->super_index));
}

static bool check_supertypes(struct thread *thread, const struct class *class) {
    if (class->super && !check_superclass(thread, class)) return false;
    for (unsigned i = 0; i < class->interface_count; i++)
        if (!check_superinterface(thread, class, class->interfaces[i])) return false;
    return true;
}

static bool check_package_is_allowed(struct thread *thread, const struct class *class) {
    if (loader_is_jdk(class->loader) || strncmp(class->name->text, "java/", strlen("java/")) != 0)
        return true;
    return THROW_ERROR(thread, SecurityException, "Prohibited package name: %s",
                       PART(name_with_dots(class->package->name->text)));
}

static bool check_no_final_is_overridden(struct thread *thread, const struct class *class) {
    const struct method *final = class_overridden_final_method(class);
    return !final || THROW_ERROR(thread, IncompatibleClassChangeError,
                                 "class %s overrides final method %s.%s%s", NAME(class),
                                 NAME(final->holder), final->name->text, final->descriptor->text);
}

// Gives the class its mirror and its type. A group of its own gets its roots only now: before, a
// collection would have found nothing to keep them alive.
static bool complete(struct thread *thread, struct class *class,
                     const struct class_definition *definition) {
    struct object *mirror = NULL;
    if (core_classes.class && !(mirror = mirror_allocate(thread, class))) return false;
    struct class_group *group = class->group;
    if (!group->roots) group->roots = root_set_create(vm.heap, ROOTS_OWNED, group);
    if (!class_complete(class)) {
        // Throwing may collect, and this set must not be reported dead.
        if (group != &class->loader->group) {
            root_set_destroy(group->roots);
            group->roots = NULL;
        }
        throw_out_of_memory(thread, SHORT_OF_METASPACE);
        return false;
    }
    if (mirror)
        mirror_attach(class, mirror, deref(definition->protection_domain),
                      deref(definition->class_data));
    return true;
}

static void publish_hidden(struct class *class, const struct class_definition *definition) {
    class->nest_host = definition->nest_host ? definition->nest_host : class;
    class_group_keep(class->group, class->nest_host);
    LOCK_SCOPE(&class_table_lock);
    if (class->group != &class->loader->group) {
        class->group->keeper = class->mirror;
        class_group_open(class->group);
    }
    class_group_add(class);
}

static void log_load(const struct class *class, const struct class_definition *definition) {
    AUTO_FREE char *name = class_external_name(class);
    LOG_INFO(&vm.log, CLASS_LOAD, "%s source: %s", name,
             definition->source ? definition->source : class->loader->name);
}

static void abandon(struct class *class) {
    struct class_group *group = class->group;
    class_discard(class);
    if (group != &class->loader->group) {
        LOCK_SCOPE(&class_table_lock);
        class_group_free(group);
    } else if (class->mirror) {
        root_release(class->mirror);
    }
}

static struct class *build(struct thread *thread, struct class *outline, struct class_file *file,
                           const struct class_definition *definition) {
    if (!metaspace_make_room(thread, file->length)) return NULL;
    if (definition->hidden && !definition->strong) {
        outline->group = xcalloc(1, sizeof *outline->group);
        outline->group->loader = outline->loader;
    }
    if (!definition->in_image)
        file->start = memcpy(class_alloc(outline, file->length), file->start, file->length);
    outline->retransform_input = class_keep_bytes(outline, definition->retransform_input);
    struct class *class =
        class_build(outline, file, definition->privileged || loader_is_jdk(outline->loader));

    struct class *winner = NULL;
    if ((file->checks == FORMAT_TRUSTED || check_no_final_is_overridden(thread, class)) &&
        complete(thread, class, definition)) {
        if (definition->hidden)
            publish_hidden(winner = class, definition);
        else if (!(winner = class_record(NULL, class->loader, class)))
            winner = definition->may_exist ? dictionary_find(class->loader, class->name) : NULL;
        if (!winner) class_record(thread, class->loader, class);
    }
    if (winner != class)
        abandon(class);
    else if (LOG_ENABLED(&vm.log, INFO, CLASS_LOAD))
        log_load(class, definition);
    return winner;
}

// A hidden class's name ends in a number that no other has.
static const struct symbol *acquire_name(struct thread *thread, const struct class_file *file) {
    static uint64_t hidden_count;
    const struct symbol *declared = class_file_acquire_name(file, file->this_index);
    if (!file->hidden) return declared;
    AUTO_FREE char *name =
        xformat("%s+0x%016zx", file->expected_name ? file->expected_name : declared->text,
                (size_t)__atomic_add_fetch(&hidden_count, 1, __ATOMIC_RELAXED));
    symbol_release(declared);
    return check_name_length(thread, name, true) ? symbol_acquire(name, strlen(name)) : NULL;
}

static bool needs_verification(const struct class_definition *definition) {
    if (definition->loader == boot_loader) return vm.flags.BytecodeVerificationLocal;
    return vm.flags.BytecodeVerificationRemote;
}

static enum format_checks checks_for(const struct class_definition *definition) {
    if (vm.flags.BytecodeVerificationLocal) return FORMAT_STRICT;
    if (definition->in_image || definition->privileged) return FORMAT_TRUSTED;
    return needs_verification(definition) ? FORMAT_STRICT : FORMAT_ANY_NAMES;
}

struct class *class_define_unchanged(struct thread *thread,
                                     const struct class_definition *definition) {
    if (definition->name && !check_name_length(thread, definition->name, true)) return NULL;
    AUTO_CLASS_FILE file = {
        .start = definition->bytes,
        .length = definition->length,
        .expected_name = definition->name,
        .checks = checks_for(definition),
        .hidden = definition->hidden,
        .preview_enabled = preview_is_enabled(),
    };
    if (!class_file_read(&file)) {
        throw_new(thread, file.error_class, "%s", file.error);
        return NULL;
    }
    AUTO_SYMBOL *name = acquire_name(thread, &file);
    if (!name) return NULL;
    AUTO_FREE struct class **interfaces =
        xcalloc(file.interface_count + 1u, sizeof(struct class *));
    struct class outline = {
        .name = name,
        .loader = definition->loader,
        .group = &definition->loader->group,
        .package = package_for(definition->loader, name),
        .access = file.access,
        .traits = (definition->hidden ? CLASS_HIDDEN : 0) |
                  (needs_verification(definition) ? 0 : CLASS_TRUSTED),
        .interfaces = interfaces,
        .interface_count = file.interface_count,
    };
    if (!load_supertypes(thread, &outline, &file) || !check_package_is_allowed(thread, &outline))
        return NULL;
    if (outline.super && outline.super->traits & CLASS_MAGIC_ACCESSOR)
        outline.traits |= CLASS_MAGIC_ACCESSOR | CLASS_TRUSTED;
    if (!definition->in_image && !check_supertypes(thread, &outline)) return NULL;

    struct class *existing = dictionary_find(definition->loader, name);
    if (!existing) return build(thread, &outline, &file, definition);
    if (definition->may_exist) return existing;
    throw_duplicate_definition(thread, definition->loader, existing);
    return NULL;
}

class_definer *class_define_hook;

struct class *class_define(struct thread *thread, const struct class_definition *definition) {
    class_definer *hook = LOAD_ACQUIRE(&class_define_hook);
    return (hook && !definition->hidden ? hook : class_define_unchanged)(thread, definition);
}
