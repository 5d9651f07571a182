#include "runtime/access.h"

#include "base/text.h"
#include "runtime/classes.h"
#include "runtime/linkage_error.h"
#include "runtime/resolve.h"

static bool modules_allow(const struct class *from, const struct class *class) {
    return module_reads(class_module(from), class_module(class)) &&
           package_is_exported(class->package, class_module(from));
}

bool class_is_accessible(const struct class *from, const struct class *class) {
    if (class_same_package(from, class) || from->traits & CLASS_MAGIC_ACCESSOR) return true;
    class = class_element(class);
    return class_is_primitive(class) || (class->access & ACC_PUBLIC && modules_allow(from, class));
}

static char *module_title(const struct module *module) {
    if (module->name) return xformat("module %s", module->name->text);
    struct object *object = module->object ? *module->object : NULL;
    return xformat("unnamed module @0x%x", object ? (unsigned)identity_hash(object) : 0);
}

char *explain_module_access(const struct class *from, const struct class *class) {
    class = class_element(class);
    if (!(class->access & ACC_PUBLIC)) return NULL;
    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *from_module = module_title(class_module(from));
    AUTO_FREE char *module = module_title(class_module(class));
    AUTO_FREE char *package = name_with_dots(class->package->name->text);
    struct text out = {0};
    text_printf(&out, "class %s (in %s) cannot access class %s (in %s) because ", from_name,
                from_module, name, module);
    if (module_reads(class_module(from), class_module(class)))
        text_printf(&out, "%s does not export %s to %s", module, package, from_module);
    else
        text_printf(&out, "%s does not read %s", from_module, module);
    return text_take(&out);
}

bool check_class_access(struct thread *thread, const struct class *from,
                        const struct class *class) {
    if (class_is_accessible(from, class)) return true;
    class = class_element(class);
    if (class->access & ACC_PUBLIC)
        return THROW_ERROR(thread, IllegalAccessError, "%s",
                           PART(explain_module_access(from, class)));
    return THROW_ERROR(thread, IllegalAccessError, "failed to access class %s from class %s (%s)",
                       NAME(class), NAME(from), PART(class_describe_pair(class, from)));
}

bool member_is_accessible(struct thread *thread, struct class *from, const struct class *named,
                          struct class *holder, unsigned access) {
    if (access & ACC_PUBLIC || from == holder || from->traits & CLASS_MAGIC_ACCESSOR) return true;
    if (access & ACC_PRIVATE) return class_are_nestmates(thread, from, holder);
    return class_same_package(from, holder) ||
           (access & ACC_PROTECTED && class_is_subtype(from, holder) &&
            (access & ACC_STATIC || class_is_subtype(from, named) ||
             class_is_subtype(named, from)));
}

// The malloc'ed reason why `host` does not accept the class, or NULL.
static char *nest_objection(const struct class *class, const struct class *host) {
    const char *reason =
        class_is_array(host) ? "host is not an instance class" : "types are in different packages";
    if (!class_is_array(host) && class_same_package(class, host)) {
        if (class_list_contains(host, attribute_find(host, host->attributes, "NestMembers"),
                                class->name))
            return NULL;
        reason = "current type is not listed as a nest member";
    }
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *host_name = class_external_name(host);
    return xformat("Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s", name,
                   class->loader->name, host_name, host->loader->name, reason);
}

static char *describe_missing_host(const struct class *class, unsigned index,
                                   struct object *exception) {
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *host_name = name_with_dots(constant_symbol(class, index)->text);
    AUTO_FREE char *error = class_external_name(class_of(exception));
    AUTO_FREE char *message = exception_message(exception);
    return xformat("Nest host resolution of %s with host %s failed: %s%s%s", name, host_name, error,
                   message ? ": " : "", message ? message : "");
}

struct class *class_nest_host(struct thread *thread, struct class *class) {
    struct class *host = LOAD_ACQUIRE(&class->nest_host);
    if (host) return host;
    const uint8_t *claim = attribute_find(class, class->attributes, "NestHost").data;
    host = claim ? resolve_class(thread, class, read_u2(claim)) : class;
    if (!host && (!thread || exception_is(thread->exception, JAVA_LANG(VirtualMachineError))))
        return NULL;
    AUTO_FREE char *objection =
        !claim ? NULL
        : host ? nest_objection(class, host)
               : describe_missing_host(class, read_u2(claim), exception_take(thread));
    if (objection) {
        STORE_RELEASE(&class->nest_error, class_group_text(class->group, objection));
        host = class;
    }
    STORE_RELEASE(&class->nest_host, host);
    return host;
}

bool class_are_nestmates(struct thread *thread, struct class *first, struct class *second) {
    const struct class *host = class_nest_host(thread, first);
    return host && host == class_nest_host(thread, second);
}
