// primitive.c: making the method-handle primitives.
//
// A primitive has no code: the engines know its kind, and need only the shape of its arguments.
// So descriptors are erased to basic types, and one method serves every call of the same shape.
#include "jdk/invoke/primitive.h"

#include <string.h>

#include "base/os.h"
#include "base/table.h"
#include "base/text.h"
#include "runtime/compiled.h"

static struct primitive {
    const char *name;
    enum method_kind kind;
    struct table methods; // by erased descriptor; guarded by primitives_lock
} primitives[] = {
    {.name = "invokeBasic", .kind = METHOD_INVOKE_BASIC},
    {.name = "linkToStatic", .kind = METHOD_LINK_TO_STATIC},
    {.name = "linkToSpecial", .kind = METHOD_LINK_TO_SPECIAL},
    {.name = "linkToVirtual", .kind = METHOD_LINK_TO_VIRTUAL},
    {.name = "linkToInterface", .kind = METHOD_LINK_TO_INTERFACE},
};

static pthread_mutex_t primitives_lock = PTHREAD_MUTEX_INITIALIZER;

static const char *basic_type(const char *descriptor) {
    switch (type_of_descriptor(*descriptor)) {
    case TYPE_REFERENCE: return "Ljava/lang/Object;";
    case TYPE_LONG: return "J";
    case TYPE_FLOAT: return "F";
    case TYPE_DOUBLE: return "D";
    case TYPE_VOID: return "V";
    default: return "I";
    }
}

static const struct symbol *erase(const struct symbol *descriptor) {
    AUTO_TEXT erased = {0};
    text_append_char(&erased, '(');
    FOR_EACH_PARAMETER(at, descriptor) text_append(&erased, basic_type(at));
    text_append_char(&erased, ')');
    text_append(&erased, basic_type(descriptor_result(descriptor)));
    return symbol_intern(erased.bytes, erased.length);
}

static struct method *new_primitive(const struct method *declared, enum method_kind kind,
                                    const struct symbol *descriptor) {
    unsigned slots = declared->access & ACC_STATIC ? 0 : 1;
    FOR_EACH_PARAMETER(at, descriptor) slots += type_slots(type_of_descriptor(*at));
    struct method *method = class_alloc(declared->holder, sizeof *method);
    *method = (struct method){
        .entry = interpreter_bridge,
        .holder = declared->holder,
        .name = declared->name,
        .descriptor = descriptor,
        .vtable_index = NO_VTABLE_INDEX,
        .max_locals = (uint16_t)slots,
        .argument_slots = (uint16_t)slots,
        .access = (declared->access & ACC_STATIC) | ACC_NATIVE | ACC_FINAL | ACC_SYNTHETIC,
        .traits = METHOD_HIDDEN,
        .kind = kind,
        .result_type = type_of_descriptor(*descriptor_result(descriptor)),
    };
    return method;
}

struct method *primitive_method(const struct method *declared, const struct symbol *descriptor) {
    for (struct primitive *each = primitives; each < primitives + COUNT_OF(primitives); each++) {
        if (strcmp(each->name, declared->name->text) != 0) continue;
        const struct symbol *erased = erase(descriptor);
        LOCK_SCOPE(&primitives_lock);
        struct method *method = table_get(&each->methods, (uintptr_t)erased);
        if (!method) {
            method = new_primitive(declared, each->kind, erased);
            table_put(&each->methods, (uintptr_t)erased, method);
        }
        return method;
    }
    return NULL;
}
