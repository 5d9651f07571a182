// trace.c: stack traces as Java code sees them, of throwables and of other threads.
#include "jdk/stack/trace.h"

#include "jdk/entry.h"
#include "jdk/reflect/values.h"
#include "runtime/backtrace.h"
#include "runtime/exception.h"
#include "runtime/frame.h"
#include "runtime/known.h"
#include "runtime/native.h"
#include "runtime/string.h"
#include "runtime/vm.h"

#define ELEMENT "java/lang/StackTraceElement"
KNOWN_CLASS(element_class, ELEMENT);
KNOWN_FIELD(element_mirror, ELEMENT, "declaringClassObject");
KNOWN_FIELD(element_loader_name, ELEMENT, "classLoaderName");
KNOWN_FIELD(element_module_name, ELEMENT, "moduleName");
KNOWN_FIELD(element_module_version, ELEMENT, "moduleVersion");
KNOWN_FIELD(element_class_name, ELEMENT, "declaringClass");
KNOWN_FIELD(element_method_name, ELEMENT, "methodName");
KNOWN_FIELD(element_file_name, ELEMENT, "fileName");
KNOWN_FIELD(element_line, ELEMENT, "lineNumber");
KNOWN_FIELD(loader_name, "java/lang/ClassLoader", "name");

enum { NATIVE_LINE = -2 };

static bool fill_module(struct thread *thread, struct handle *element,
                        const struct module *module) {
    if (!module->name) return true;
    return fill_field(thread, element, element_module_name(),
                      string_intern_symbol(thread, module->name)) &&
           fill_field(thread, element, element_module_version(),
                      string_from(thread, module->version));
}

bool fill_trace_element(struct thread *thread, struct handle *element, const struct method *method,
                        int bci) {
    const struct class *class = method->holder;
    set_ref_field(deref(element), element_mirror(), class_mirror(class));
    FIELD(int32_t, deref(element), element_line()) =
        method->access & ACC_NATIVE ? NATIVE_LINE : method_line_number(method, (unsigned)bci);
    struct object *loader = loader_object(class->loader);
    if (loader)
        set_ref_field(deref(element), element_loader_name(), ref_field(loader, loader_name()));
    const struct symbol *file = class_source_file(class);
    return fill_field(thread, element, element_class_name(), class_name_string(thread, class)) &&
           fill_field(thread, element, element_method_name(),
                      string_intern_symbol(thread, method->name)) &&
           fill_field(thread, element, element_file_name(),
                      file ? string_intern_symbol(thread, file) : NULL) &&
           fill_module(thread, element, class_module(class));
}

JVM_EXPORT void JVM_FillInStackTrace(JNIEnv *env, jobject throwable) {
    ENTER_VM(env);
    backtrace_fill(thread, handle_of_ref(thread, throwable));
}

BUILTIN(fill_in_stack_trace, JAVA_LANG(Throwable), "fillInStackTrace", NULL) {
    backtrace_fill(thread, argument_handle(arguments, 0));
    return arguments[0];
}

JVM_EXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray elements,
                                               jobject throwable) {
    ENTER_VM(env);
    struct handle *element = handle_new(thread, NULL);
    struct method *method;
    int bci;
    for (int32_t i = 0; i < array_length(object_of_ref(elements)); i++) {
        if (!backtrace_frame(object_of_ref(throwable), i, &method, &bci)) {
            throw_new(thread, JAVA_LANG(IndexOutOfBoundsException), NULL);
            return;
        }
        element->object = ref_element(object_of_ref(elements), i);
        if (!fill_trace_element(thread, element, method, bci)) return;
    }
}

// Other threads

struct captured_stack capture_stack(struct thread *thread, const struct thread *target) {
    struct captured_stack stack = {0};
    size_t limit =
        vm.flags.MaxJavaStackTraceDepth ? (size_t)vm.flags.MaxJavaStackTraceDepth : SIZE_MAX;
    for (struct stack_walk walk = stack_walk_start(target);
         stack.frames.count < limit && stack_walk_next(&walk);) {
        VECTOR_PUSH(&stack.frames, (struct captured_frame){walk.method, walk.bci});
        if (class_can_unload(walk.method->holder))
            handle_new(thread, class_mirror(walk.method->holder));
    }
    return stack;
}

struct object *new_stack_trace(struct thread *thread, const struct captured_stack *stack) {
    HANDLE_SCOPE(thread);
    int32_t count = (int32_t)stack->frames.count;
    struct handle *trace = handle_new(thread, new_array_of(thread, element_class(thread), count));
    struct handle *element = handle_new(thread, NULL);
    for (int32_t i = 0; i < count && !thread->exception; i++) {
        struct captured_frame frame = stack->frames.items[i];
        element->object = new_instance(thread, element_class(thread));
        if (fill_element(thread, trace, i, deref(element)))
            fill_trace_element(thread, element, frame.method, frame.bci);
    }
    return thread->exception ? NULL : deref(trace);
}

// A thread that is not alive gets a null trace.
JVM_EXPORT jobjectArray JVM_DumpThreads(JNIEnv *env, UNUSED jclass class, jobjectArray threads) {
    ENTER_VM(env);
    int32_t count = array_length(object_of_ref(threads));
    struct class *element = element_class(thread);
    struct class *trace_class = element ? class_array_of(thread, element) : NULL;
    if (!trace_class) return NULL;
    struct handle *traces = handle_new(thread, new_array_of(thread, trace_class, count));
    if (!deref(traces)) return NULL;

    AUTO_FREE struct dump {
        struct captured_stack stack;
        bool alive;
    } *dumps = xcalloc((size_t)count + 1, sizeof *dumps);
    world_stop(thread);
    for (int32_t i = 0; i < count; i++) {
        struct object *java_thread = ref_element(object_of_ref(threads), i);
        const struct thread *target = java_thread ? thread_of_java(java_thread) : NULL;
        if (target) dumps[i] = (struct dump){capture_stack(thread, target), true};
    }
    world_resume(thread);

    for (int32_t i = 0; i < count; i++) {
        if (dumps[i].alive && !thread->exception)
            fill_element(thread, traces, i, new_stack_trace(thread, &dumps[i].stack));
        VECTOR_FREE(&dumps[i].stack.frames);
    }
    return local_ref(thread, deref(traces));
}
