// null_pointer.c: the message of a NullPointerException, worked out when it is first asked for.
#include "class/null_message.h"
#include "jdk/entry.h"
#include "runtime/backtrace.h"
#include "runtime/string.h"
#include "runtime/vm.h"

JVM_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable exception) {
    if (!vm.flags.ShowCodeDetailsInExceptionMessages) return NULL;
    ENTER_VM(env);
    struct method *method;
    int bci;
    if (!backtrace_top(object_of_ref(exception), &method, &bci)) return NULL;
    if (!method->code || bci < 0) return NULL;
    AUTO_FREE char *message = null_pointer_message(method, (unsigned)bci);
    return local_ref(thread, string_from(thread, message));
}
