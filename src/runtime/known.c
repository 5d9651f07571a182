#include "runtime/known.h"

#include "runtime/classes.h"

#define UNSUPPORTED_LIBRARY "this JDK's class library is not one that Tenure supports: it has no "

uint32_t known_field_offset(const char *class_name, const char *name) {
    const struct class *class = class_find_loaded(boot_loader, symbol_from(class_name));
    CHECK(class, "%s.%s is needed before its class is loaded", class_name, name);
    for (; class; class = class->super) {
        const struct field *field = class_declared_field(class, symbol_from(name), NULL);
        if (field) return field->offset;
    }
    FATAL(UNSUPPORTED_LIBRARY "field %s.%s", class_name, name);
}

struct class *known_class_load(struct thread *thread, const char *name) {
    struct class *class = class_load_boot(thread, symbol_from(name));
    CHECK(class || thread->exception, UNSUPPORTED_LIBRARY "class %s", name);
    return class;
}

struct method *known_method_find(struct thread *thread, const char *class_name, const char *name,
                                 const char *descriptor) {
    struct class *class = known_class_load(thread, class_name);
    if (!class) return NULL;
    struct method *method = class_find_method(class, symbol_from(name), symbol_from(descriptor));
    CHECK(method, UNSUPPORTED_LIBRARY "method %s.%s%s", class_name, name, descriptor);
    return method;
}
