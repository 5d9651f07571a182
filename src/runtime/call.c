#include "runtime/call.h"

#include "runtime/classes.h"
#include "runtime/exception.h"

bool call_prepare(struct thread *thread, struct method *method) {
    return method && (!(method->access & ACC_STATIC) || class_initialize(thread, method->holder));
}

struct method *call_select(struct thread *thread, struct method *method, struct object *receiver) {
    if (UNLIKELY(!receiver)) {
        throw_null_pointer(thread);
        return NULL;
    }
    struct method *selected = class_select_method(class_of(receiver), method);
    if (UNLIKELY(!selected)) throw_not_implementor(thread, class_of(receiver), method->holder);
    return selected;
}

union slot call_virtual(struct thread *thread, struct method *method, const union slot *arguments) {
    if (!(method->access & ACC_STATIC)) method = call_select(thread, method, arguments[0].ref);
    return method ? call_method(thread, method, arguments) : NO_RESULT;
}
