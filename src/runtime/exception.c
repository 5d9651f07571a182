#include "runtime/exception.h"

#include <string.h>

#include "base/text.h"
#include "heap/heap.h"
#include "runtime/backtrace.h"
#include "runtime/call.h"
#include "runtime/classes.h"
#include "runtime/known.h"
#include "runtime/resolve.h"
#include "runtime/string.h"
#include "runtime/vm.h"

KNOWN_FIELD(throwable_message, "java/lang/Throwable", "detailMessage");
KNOWN_METHOD(throwable_init_cause, "java/lang/Throwable", "initCause",
             "(Ljava/lang/Throwable;)Ljava/lang/Throwable;");
KNOWN_CLASS(stack_overflow_error, JAVA_LANG(StackOverflowError));
KNOWN_CLASS(out_of_memory_error, JAVA_LANG(OutOfMemoryError));

// Until the library can construct an exception, the reason for one is all that there is to show.
static void fail_if_too_early(const char *class_name, const char *message) {
    if (core_classes.throwable && core_classes.throwable->state >= CLASS_INITIALIZING) return;
    vm_fail_to_start("%s%s%s", class_name, message ? ": " : "", message ? message : "");
}

void throw_class(struct thread *thread, struct class *class, const char *message) {
    HANDLE_SCOPE(thread);
    thread->exception = NULL;
    const struct symbol *descriptor = message ? SYMBOL("(Ljava/lang/String;)V") : SYMBOL("()V");
    struct method *constructor = class_declared_method(class, SYMBOL("<init>"), descriptor);
    if (!constructor) {
        AUTO_FREE char *name = class_external_name(class);
        throw_new(thread, JAVA_LANG(NoSuchMethodError), "%s: method 'void <init>(%s)' not found",
                  name, message ? "java.lang.String" : "");
        return;
    }
    struct handle *text = handle_new(thread, string_from(thread, message));
    if (thread->exception) return;
    struct object *exception = CONSTRUCT(thread, constructor, ref_slot(text->object));
    if (exception) thread->exception = exception;
}

PRINTF_LIKE(3, 0)
static void throw_formatted(struct thread *thread, const char *class_name, const char *format,
                            va_list arguments) {
    AUTO_TEXT text = {0};
    if (format) text_vprintf(&text, format, arguments);
    const char *message = format ? text_string(&text) : NULL;
    fail_if_too_early(class_name, message);
    thread->exception = NULL;
    struct class *class = known_class_load(thread, class_name);
    if (class) throw_class(thread, class, message);
}

void throw_new(struct thread *thread, const char *class_name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(thread, class_name, format, arguments);
    va_end(arguments);
}

void throw_wrapping(struct thread *thread, const char *class_name, const char *format, ...) {
    HANDLE_SCOPE(thread);
    struct handle *cause = handle_new(thread, exception_take(thread));
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(thread, class_name, format, arguments);
    va_end(arguments);
    if (!cause->object || !exception_is(thread->exception, class_name)) return;

    struct handle *wrapper = handle_new(thread, exception_take(thread));
    CALL(thread, throwable_init_cause(thread), ref_slot(wrapper->object), ref_slot(cause->object));
    thread->exception = wrapper->object;
}

void throw_null_pointer(struct thread *thread) {
    throw_new(thread, JAVA_LANG(NullPointerException), NULL);
}

void throw_divide_by_zero(struct thread *thread) {
    throw_new(thread, JAVA_LANG(ArithmeticException), "/ by zero");
}

void throw_array_index(struct thread *thread, int32_t index, int32_t length) {
    throw_new(thread, JAVA_LANG(ArrayIndexOutOfBoundsException),
              "Index %d out of bounds for length %d", index, length);
}

void throw_array_store(struct thread *thread, const struct class *stored) {
    AUTO_FREE char *name = class_external_name(stored);
    throw_new(thread, JAVA_LANG(ArrayStoreException), "%s", name);
}

void throw_class_cast(struct thread *thread, const struct class *actual,
                      const struct class *wanted) {
    AUTO_FREE char *actual_name = class_external_name(actual);
    AUTO_FREE char *wanted_name = class_external_name(wanted);
    AUTO_FREE char *places = class_describe_pair(actual, wanted);
    throw_new(thread, JAVA_LANG(ClassCastException), "class %s cannot be cast to class %s (%s)",
              actual_name, wanted_name, places);
}

void throw_not_implementor(struct thread *thread, const struct class *receiver,
                           const struct class *interface) {
    AUTO_FREE char *receiver_name = class_external_name(receiver);
    AUTO_FREE char *interface_name = class_external_name(interface);
    throw_new(thread, JAVA_LANG(IncompatibleClassChangeError),
              "Class %s does not implement the requested interface %s", receiver_name,
              interface_name);
}

bool exception_is(const struct object *throwable, const char *class_name) {
    const struct class *class = class_find_loaded(boot_loader, symbol_from(class_name));
    return class && instance_of(throwable, class);
}

char *exception_message(struct object *throwable) {
    return string_to_utf8(ref_field(throwable, throwable_message()));
}

int exception_find_handler(struct thread *thread, const struct method *method, unsigned bci) {
    for (unsigned i = 0; i < method_handler_count(method); i++) {
        struct exception_handler handler = method_handler(method, i);
        if (bci < handler.start_bci || bci >= handler.end_bci) continue;
        if (!handler.class_index) return handler.handler_bci;

        HANDLE_SCOPE(thread);
        struct handle *exception = handle_new(thread, exception_take(thread));
        const struct class *caught = resolve_class(thread, method->holder, handler.class_index);
        // The failure to find this handler's class goes on to the later handlers in its place.
        if (!caught) continue;
        thread->exception = exception->object;
        if (instance_of(exception->object, caught)) return handler.handler_bci;
    }
    return -1;
}

// Errors that are made without running Java code.

static struct object *new_bare_error(struct thread *thread, const struct class *class) {
    return allocate_object(thread, class->type_id, class->instance_bytes);
}

void throw_stack_overflow(struct thread *thread) {
    fail_if_too_early(JAVA_LANG(StackOverflowError), NULL);
    HANDLE_SCOPE(thread);
    thread->exception = NULL;
    struct handle *error = handle_new(thread, new_bare_error(thread, stack_overflow_error(thread)));
    if (!error->object) return;
    backtrace_fill(thread, error);
    thread->exception = error->object;
}

static const char *const shortage_messages[] = {
    [SHORT_OF_HEAP] = "Java heap space",
    [SHORT_OF_METASPACE] = "Metaspace",
    [SHORT_OF_ARRAY_LENGTH] = "Requested array size exceeds VM limit",
    [SHORT_OF_PERMANENT_GENERATION] = "PermGen space",
    [SHORT_OF_MUTATOR_TIME] = "GC overhead limit exceeded",
};

enum { SPARE_ERRORS = 4, SPARE_ERROR_FRAMES = 32 };

// A spare error has room for a trace, and is thrown once. After those, a shared one has none.
static struct handle *spare_errors[SPARE_ERRORS], *shared_errors[SHORTAGE_COUNT];
static unsigned spares_taken;

void throw_out_of_memory(struct thread *thread, enum shortage shortage) {
    if (shortage == SHORT_OF_HEAP && strcmp(heap_failure_message(&thread->mutator),
                                            shortage_messages[SHORT_OF_MUTATOR_TIME]) == 0)
        shortage = SHORT_OF_MUTATOR_TIME;
    if (!shared_errors[SHORTAGE_COUNT - 1])
        vm_fail_to_start("java.lang.OutOfMemoryError: %s", shortage_messages[shortage]);
    out_of_memory_raised(thread, shortage, shortage_messages[shortage]);

    struct object *error = shared_errors[shortage]->object;
    unsigned spare = LOAD_RELAXED(&spares_taken);
    if (spare < SPARE_ERRORS && COMPARE_AND_SWAP(&spares_taken, &spare, spare + 1)) {
        struct object *message = ref_field(error, throwable_message());
        error = spare_errors[spare]->object;
        global_handle_free(spare_errors[spare]);
        set_ref_field(error, throwable_message(), message);
        backtrace_fill_reserved(thread, error);
    }
    thread->exception = error;
}

bool exceptions_preallocate(struct thread *thread) {
    struct class *overflow = stack_overflow_error(thread), *class = out_of_memory_error(thread);
    if (thread->exception || !class_initialize(thread, overflow) ||
        !class_initialize(thread, class))
        return false;
    for (unsigned i = 0; i < SPARE_ERRORS; i++) {
        spare_errors[i] = global_handle_new(new_bare_error(thread, class));
        if (!backtrace_reserve(thread, spare_errors[i], SPARE_ERROR_FRAMES)) return false;
    }
    for (unsigned i = 0; i < SHORTAGE_COUNT; i++) {
        struct handle *error = global_handle_new(new_bare_error(thread, class));
        struct object *message = string_from(thread, shortage_messages[i]);
        set_ref_field(error->object, throwable_message(), message);
        shared_errors[i] = error;
    }
    return true;
}
