// method_type.c: between descriptors and java.lang.invoke.MethodType.
#include "jdk/invoke/method_type.h"

#include <string.h>

#include "base/text.h"
#include "jdk/invoke/class_writer.h"
#include "jdk/invoke/natives.h"
#include "jdk/reflect/values.h"
#include "runtime/access.h"
#include "runtime/call.h"
#include "runtime/known.h"
#include "runtime/string.h"

KNOWN_FIELD(type_result, "java/lang/invoke/MethodType", "rtype");
KNOWN_FIELD(type_parameters, "java/lang/invoke/MethodType", "ptypes");
KNOWN_METHOD(find_method_type, HANDLE_NATIVES, "findMethodHandleType",
             "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;");

static struct class *require_accessible(struct thread *thread, struct class *from,
                                        const char *descriptor) {
    struct class *class = class_require_descriptor(thread, from->loader, descriptor);
    return class && check_class_access(thread, from, class) ? class : NULL;
}

bool resolve_signature(struct thread *thread, struct class *from, const struct symbol *descriptor,
                       struct signature *signature) {
    signature->count = 0;
    FOR_EACH_PARAMETER(at, descriptor)
    if (!(signature->parameters[signature->count++] = require_accessible(thread, from, at)))
        return false;
    signature->result = require_accessible(thread, from, descriptor_result(descriptor));
    return signature->result;
}

struct object *type_of_symbol(struct thread *thread, struct class *from,
                              const struct symbol *descriptor) {
    if (descriptor->text[0] != '(')
        return mirror_or_null(require_accessible(thread, from, descriptor->text));

    HANDLE_SCOPE(thread);
    struct signature signature;
    if (!resolve_signature(thread, from, descriptor, &signature)) return NULL;
    struct handle *parameters =
        handle_new(thread, new_class_array(thread, signature.parameters, signature.count));
    if (!deref(parameters)) return NULL;
    union slot type = CALL(thread, find_method_type(thread),
                           ref_slot(class_mirror(signature.result)), ref_slot(deref(parameters)));
    return thread->exception ? NULL : type.ref;
}

static void append_descriptor(struct text *text, struct object *mirror) {
    AUTO_FREE char *descriptor = class_descriptor(mirror_class(mirror));
    text_append(text, descriptor);
}

static const struct symbol *acquire_if_short(const char *text, size_t length) {
    return length <= SYMBOL_MAX_LENGTH ? symbol_acquire(text, length) : NULL;
}

const struct symbol *symbol_of_string(struct object *string) {
    AUTO_FREE char *text = string_to_utf8(string);
    return acquire_if_short(text, strlen(text));
}

const struct symbol *descriptor_of_type(struct object *type) {
    if (class_of(type) == core_classes.string) return symbol_of_string(type);
    AUTO_TEXT text = {0};
    if (class_of(type) == core_classes.class) {
        append_descriptor(&text, type);
    } else {
        struct object *parameters = ref_field(type, type_parameters());
        text_append_char(&text, '(');
        for (int32_t i = 0; i < array_length(parameters); i++)
            append_descriptor(&text, ref_element(parameters, i));
        text_append_char(&text, ')');
        append_descriptor(&text, ref_field(type, type_result()));
    }
    return acquire_if_short(text.bytes, text.length);
}
