#include "jdk/instance.h"

#include "runtime/call.h"
#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/known.h"

KNOWN_FIELD(buffer_address, "java/nio/Buffer", "address");
KNOWN_FIELD(buffer_capacity, "java/nio/Buffer", "capacity");
KNOWN_METHOD(direct_buffer_constructor, "java/nio/DirectByteBuffer", "<init>", "(JI)V");

struct object *instance_without_constructor(struct thread *thread, struct class *class) {
    if (!class || class_is_primitive(class)) {
        throw_new(thread, JAVA_LANG(InstantiationException), NULL);
        return NULL;
    }
    bool is_abstract = class_is_array(class) || (class->access & (ACC_ABSTRACT | ACC_INTERFACE));
    if (is_abstract || class == core_classes.class) {
        AUTO_FREE char *name = class_external_name(class);
        throw_new(thread,
                  is_abstract ? JAVA_LANG(InstantiationException)
                              : JAVA_LANG(IllegalAccessException),
                  "%s", name);
        return NULL;
    }
    return new_instance(thread, class);
}

struct object *new_direct_buffer(struct thread *thread, void *address, int32_t capacity) {
    return CONSTRUCT(thread, direct_buffer_constructor(thread), long_slot((intptr_t)address),
                     NO_RESULT, int_slot(capacity));
}

void *direct_buffer_address(struct object *buffer) {
    return FIELD(void *, buffer, buffer_address());
}

int32_t direct_buffer_capacity(struct object *buffer) {
    return FIELD(int32_t, buffer, buffer_capacity());
}
