// class_load.c: from a name to a class (JVMS 5.3), by the boot path, a ClassLoader or an array's
// element.
//
// The VM takes no lock of its own while it loads. Threads that race each build the class, and the
// dictionary picks the winner.
#include "runtime/class_load.h"

#include "base/os.h"
#include "class/class_build.h"
#include "class/dictionary.h"
#include "runtime/boot_path.h"
#include "runtime/call.h"
#include "runtime/known.h"
#include "runtime/linkage_error.h"
#include "runtime/load_request.h"
#include "runtime/mirror.h"

#include "runtime/string.h"
#include "runtime/vm.h"

KNOWN_METHOD(load_class, "java/lang/ClassLoader", "loadClass",
             "(Ljava/lang/String;)Ljava/lang/Class;");
KNOWN_METHOD(package_access_check, "java/lang/ClassLoader", "checkPackageAccess",
             "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V");
KNOWN_FIELD(security_manager, "java/lang/System", "security");

// What a running thread last saw, for those that may not look at the heap.
static bool security_manager_seen;

static bool security_manager_is_set(void) {
    if (vm.phase < VM_MODULES_READY) return false;
    static struct class *system;
    if (!LOAD_ACQUIRE(&system))
        STORE_RELEASE(&system, dictionary_find(boot_loader, SYMBOL("java/lang/System")));
    bool set = ref_field(class_mirror(system), security_manager()) != NULL;
    if (set) STORE_RELAXED(&security_manager_seen, true);
    return set;
}

bool check_package_access(struct thread *thread, struct loader *loader, const struct class *from,
                          const struct class *class) {
    if (loader == boot_loader) return true;
    if (!thread) return !LOAD_RELAXED(&security_manager_seen);
    if (!security_manager_is_set() || !class_protection_domain(from)) return true;
    class = class_element(class);
    CALL(thread, package_access_check(thread), ref_slot(loader_object(loader)),
         ref_slot(class_mirror(class)), ref_slot(class_protection_domain(from)));
    return !thread->exception;
}

struct class *class_record(struct thread *thread, struct loader *loader, struct class *class) {
    struct class *obstacle;
    switch (dictionary_record(loader, class, &obstacle)) {
    case DICTIONARY_RECORDED: return class;
    case DICTIONARY_DUPLICATE: throw_duplicate_definition(thread, loader, obstacle); break;
    case DICTIONARY_VIOLATION:
        THROW_ERROR(
            thread, LinkageError,
            "loader constraint violation: loader %s wants to load %s %s. A different %s with the "
            "same name was previously loaded by %s. (%s)",
            loader->name, class_kind_name(class), NAME(class), class_kind_name(obstacle),
            obstacle->loader->name, PART(class_describe_with_parent(obstacle)));
        break;
    }
    return NULL;
}

void throw_duplicate_definition(struct thread *thread, const struct loader *loader,
                                const struct class *existing) {
    THROW_ERROR(thread, LinkageError, "loader %s attempted duplicate %s definition for %s. (%s)",
                loader->name, class_kind_name(existing), NAME(existing),
                PART(class_describe_with_parent(existing)));
}

// The named module in which the boot loader would look for a class, or NULL.
static const struct module *boot_module_of(const struct symbol *name) {
    if (!LOAD_ACQUIRE(&java_base->object)) return java_base;
    const struct package *package = package_find(boot_loader, name);
    return package && package->module->name ? package->module : NULL;
}

// `module` is as boot_path_find takes it.
static struct class *load_directly(struct thread *thread, struct loader *loader,
                                   const struct module *module, struct object **domain,
                                   const struct symbol *name) {
    struct class_definition definition = {.loader = loader,
                                          .name = name->text,
                                          .protection_domain = root_handle(domain),
                                          .may_exist = true};
    if (!boot_path_find(thread, module, name, &definition)) return NULL;
    struct class *class = class_define(thread, &definition);
    if (class && !LOAD_ACQUIRE(&class->package->source))
        STORE_RELEASE(&class->package->source, definition.source);
    if (!definition.in_image) free((void *)definition.bytes);
    return class;
}

// The first class of a package goes through its loader's Java code, which records the package and
// makes a protection domain. For the rest, that code would only copy bytes out of the image.
void class_note_defined_by_loader(const struct class *class) {
    struct package *package = class->package;
    if (class->loader->kind != LOADER_USER && !LOAD_ACQUIRE(&package->image_domain) &&
        boot_path_has_module(package->module))
        STORE_RELEASE(&package->image_domain,
                      class_add_root(class, class_protection_domain(class)));
}

// What the platform or application loader would do, where the VM can tell.
static struct class *load_for_builtin(struct thread *thread, const struct symbol *name) {
    if (boot_module_of(name)) return class_load_boot(thread, name);
    for (enum loader_kind kind = LOADER_PLATFORM; kind < LOADER_USER; kind++) {
        struct loader *owner = LOAD_ACQUIRE(&builtin_loaders[kind]);
        const struct package *package = owner ? package_find(owner, name) : NULL;
        struct object **domain = package ? LOAD_ACQUIRE(&package->image_domain) : NULL;
        if (!domain) continue;
        struct class *class = dictionary_find(owner, name);
        return class ? class : load_directly(thread, owner, package->module, domain, name);
    }
    return NULL;
}

static struct class *ask_loader(struct thread *thread, struct loader *loader,
                                const struct symbol *name) {
    struct class *class = dictionary_find(loader, name);
    if (class) return class;
    AUTO_FREE char *dotted = name_with_dots(name->text);
    struct handle *string = handle_new(thread, string_from(thread, dotted));
    if (!string->object) return NULL;
    struct object *mirror =
        CALL(thread, load_class(thread), ref_slot(loader_object(loader)), ref_slot(string->object))
            .ref;
    if (thread->exception || !mirror) return NULL;
    class = mirror_class(mirror);
    if (class->name != name || class->traits & (CLASS_PRIMITIVE | CLASS_HIDDEN)) return NULL;
    class_group_keep(&loader->group, class);
    return class_record(thread, loader, class);
}

static struct class *load_through(struct thread *thread, struct loader *loader,
                                  const struct symbol *name) {
    if (loader->kind != LOADER_USER && !security_manager_is_set()) {
        struct class *class = load_for_builtin(thread, name);
        if (class || thread->exception) return class ? class_record(thread, loader, class) : NULL;
    }
    HANDLE_SCOPE(thread);
    return load_in_turn(thread, loader, name, ask_loader);
}

// Here and below, a NULL thread loads nothing, and NULL with no exception means "not found".
static struct class *find_plain(struct thread *thread, struct loader *loader,
                                const struct symbol *name) {
    struct class *class = dictionary_find(loader, name);
    if (class || !thread) return class;
    return loader == boot_loader ? load_directly(thread, loader, boot_module_of(name), NULL, name)
                                 : load_through(thread, loader, name);
}

static struct class *find_type(struct thread *thread, struct loader *loader, const char *at,
                               const char *end) {
    size_t dimensions = strspn(at, "[");
    at += dimensions;
    struct class *class = NULL;
    if (dimensions > MAX_ARRAY_DIMENSIONS) return NULL;
    if (end - at == 1) {
        class = dimensions && *at == 'V' ? NULL : core_classes.primitives[type_of_descriptor(*at)];
    } else if (end - at > 2 && *at == 'L' && end[-1] == ';' && at[1] != '[') {
        AUTO_SYMBOL *name = symbol_acquire(at + 1, (size_t)(end - at - 2));
        class = find_plain(thread, loader, name);
    }
    while (class && dimensions--)
        class = thread ? class_array_of(thread, class) : LOAD_ACQUIRE(&class->array_class);
    return class;
}

static struct class *find(struct thread *thread, struct loader *loader, const struct symbol *name) {
    if (name->text[0] != '[') return find_plain(thread, loader, name);
    return find_type(thread, loader, name->text, name->text + name->length);
}

struct class *class_find_loaded(struct loader *loader, const struct symbol *name) {
    return find(NULL, loader, name);
}

struct class *class_find_without_loading(struct loader *loader, const struct symbol *name) {
    loader = loader->resolver;
    struct class *class = find(NULL, loader, name);
    if (class || loader == boot_loader || name->text[0] == '[' || loader->kind == LOADER_USER ||
        !boot_module_of(name))
        return class;
    class = dictionary_find(boot_loader, name);
    return class ? class_record(NULL, loader, class) : NULL;
}

struct class *class_load_boot(struct thread *thread, const struct symbol *name) {
    return find(thread, boot_loader, name);
}

static COLD struct class *throw_missing(struct thread *thread, const char *name, size_t length,
                                        bool required) {
    if (!thread->exception)
        throw_new(thread,
                  required ? JAVA_LANG(NoClassDefFoundError) : JAVA_LANG(ClassNotFoundException),
                  "%.*s", (int)length, name);
    else if (required && exception_is(thread->exception, JAVA_LANG(ClassNotFoundException)))
        throw_wrapping(thread, JAVA_LANG(NoClassDefFoundError), "%.*s", (int)length, name);
    return NULL;
}

struct class *class_load(struct thread *thread, struct loader *loader, const struct symbol *name) {
    struct class *class = find(thread, loader->resolver, name);
    return class ? class : throw_missing(thread, name->text, name->length, false);
}

struct class *class_require(struct thread *thread, struct loader *loader,
                            const struct symbol *name) {
    struct class *class = find(thread, loader->resolver, name);
    return class ? class : throw_missing(thread, name->text, name->length, true);
}

bool check_name_length(struct thread *thread, const char *name, bool required) {
    if (strlen(name) <= SYMBOL_MAX_LENGTH) return true;
    throw_new(thread,
              required ? JAVA_LANG(NoClassDefFoundError) : JAVA_LANG(ClassNotFoundException),
              "Class name exceeds maximum length of %d: %s", SYMBOL_MAX_LENGTH, name);
    return false;
}

struct class *class_load_text(struct thread *thread, struct loader *loader, const char *name,
                              bool required) {
    if (!check_name_length(thread, name, required)) return NULL;
    // Native libraries give FindClass descriptors too, since HotSpot takes them.
    size_t length = strlen(name), wrapped = length > 2 && name[0] == 'L' && name[length - 1] == ';';
    AUTO_SYMBOL *symbol = symbol_acquire(name + wrapped, length - 2 * wrapped);
    return (required ? class_require : class_load)(thread, loader, symbol);
}

struct class *class_require_descriptor(struct thread *thread, struct loader *loader,
                                       const char *descriptor) {
    const char *end = descriptor_skip(descriptor);
    struct class *class = find_type(thread, loader->resolver, descriptor, end);
    if (class) return class;
    bool wrapped = *descriptor == 'L';
    return throw_missing(thread, descriptor + wrapped, (size_t)(end - descriptor - 2 * wrapped),
                         true);
}

// False if the type ids have run out.
static bool publish_array(struct class *component, struct object *mirror) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    LOCK_SCOPE(&lock);
    if (component->array_class) return true;
    struct class *array =
        class_build_array(component, core_classes.object, core_classes.array_interfaces);
    if (!class_complete(array)) {
        class_discard(array);
        return false;
    }
    mirror_attach(array, mirror, class_protection_domain(component), NULL);
    STORE_RELEASE(&component->array_class, array);
    LOCK_SCOPE(&class_table_lock);
    class_group_add(array);
    return true;
}

static struct class *make_array(struct thread *thread, struct class *component) {
    if (component == core_classes.primitives[TYPE_VOID] ||
        component->dimensions == MAX_ARRAY_DIMENSIONS) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException), NULL);
        return NULL;
    }
    if (component->name->length + strlen("[L;") > SYMBOL_MAX_LENGTH) {
        THROW_ERROR(thread, NoClassDefFoundError, "Class name exceeds maximum length of %d: [L%s;",
                    SYMBOL_MAX_LENGTH, component->name->text);
        return NULL;
    }
    for (unsigned depth = 0; depth + 1 < DISPLAY_SIZE; depth++) {
        struct class *super = component->display[depth];
        if (super && super != component && !class_array_of(thread, super)) return NULL;
    }
    struct object *mirror = mirror_allocate(thread, NULL);
    if (mirror && !publish_array(component, mirror))
        throw_out_of_memory(thread, SHORT_OF_METASPACE);
    return thread->exception ? NULL : component->array_class;
}

struct class *class_array_of(struct thread *thread, struct class *component) {
    struct class *array = LOAD_ACQUIRE(&component->array_class);
    return LIKELY(array) ? array : make_array(thread, component);
}

const struct symbol *acquire_internal_name(struct object *string) {
    AUTO_FREE char *text = string_to_utf8(string);
    if (!text || strlen(text) > SYMBOL_MAX_LENGTH) return NULL;
    for (char *dot = text; (dot = strchr(dot, '.'));) *dot = '/';
    return symbol_acquire(text, strlen(text));
}
