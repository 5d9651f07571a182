// class_init.c: linking (JVMS 5.4) and initialization (JVMS 5.5).
//
// One lock and one condition serve every class: they are held only to change a state.
#include "class/constant_pool.h"
#include "class/dictionary.h"
#include "class/dispatch.h"
#include "class/verifier/verifier.h"
#include "runtime/call.h"
#include "runtime/classes.h"
#include "runtime/hierarchy.h"
#include "runtime/known.h"
#include "runtime/linkage_error.h"
#include "runtime/resolve.h"
#include "runtime/string.h"
#include "runtime/vm.h"

#define INITIALIZER_ERROR JAVA_LANG(ExceptionInInitializerError)
KNOWN_METHOD(error_from_cause, INITIALIZER_ERROR, "<init>", "(Ljava/lang/Throwable;)V");
KNOWN_METHOD(get_stack_trace, JAVA_LANG(Throwable), "getOurStackTrace",
             "()[Ljava/lang/StackTraceElement;");
KNOWN_FIELD(stack_trace, JAVA_LANG(Throwable), "stackTrace");
KNOWN_FIELD(backtrace, JAVA_LANG(Throwable), "backtrace");
KNOWN_FIELD(thread_name, JAVA_LANG(Thread), "name");

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t state_changed = PTHREAD_COND_INITIALIZER;

struct linking {
    struct thread *thread;
    const struct class *class;
};

static bool constrain_override(struct method *declared, struct method *selected, void *argument) {
    const struct linking *linking = argument;
    const struct class *super = declared->holder, *holder = selected->holder;
    if (selected->kind == METHOD_CONFLICT || selected->kind == METHOD_INACCESSIBLE) return true;
    const char *type = dictionary_constrain(super->loader, holder->loader, declared->descriptor);
    if (!type) return true;
    bool inherited = holder == linking->class && class_is_subtype(holder->super, super);
    if (class_is_interface(super) && !inherited)
        return THROW_ERROR(linking->thread, LinkageError,
                           "loader constraint violation in interface itable initialization for "
                           "class %s: when selecting "
                           "method '%s' the class loader %s for super interface %s, and the class "
                           "loader %s of the selected "
                           "method's %s, %s have different Class objects for the type %s used in "
                           "the signature (%s; %s)",
                           NAME(linking->class), PART(method_external_name(declared)),
                           super->loader->name, NAME(super), holder->loader->name,
                           class_kind_name(holder), NAME(holder), PART(type_external_name(type)),
                           PART(class_describe_with_parent(super)),
                           PART(class_describe_with_parent(holder)));
    return THROW_ERROR(linking->thread, LinkageError,
                       "loader constraint violation for class %s: when selecting overriding method "
                       "'%s' the class loader %s "
                       "of the selected method's type %s, and the class loader %s for its super "
                       "type %s have different "
                       "Class objects for the type %s used in the signature (%s; %s)",
                       NAME(linking->class), PART(method_external_name(selected)),
                       holder->loader->name, NAME(holder), super->loader->name, NAME(super),
                       PART(type_external_name(type)), PART(class_describe_with_parent(holder)),
                       PART(class_describe_with_parent(super)));
}

bool class_link(struct thread *thread, struct class *class) {
    if (LOAD_ACQUIRE(&class->state) != CLASS_LOADED) return true;
    if (!check_stack_room(thread) || (class->super && !class_link(thread, class->super)))
        return false;
    for (unsigned i = 0; i < class->interface_count; i++)
        if (!class_link(thread, class->interfaces[i])) return false;
    if (!(class->traits & CLASS_TRUSTED) && !class_verify(thread, class)) return false;
    if (class->loader != boot_loader &&
        !class_for_each_override(class, constrain_override, &(struct linking){thread, class}))
        return false;
    hierarchy_add(thread, class);
    return true;
}

static bool store_constant_values(struct thread *thread, struct class *class) {
    FOR_EACH_FIELD (field, class) {
        if (!(field->access & ACC_STATIC)) continue;
        const uint8_t *index = attribute_find(class, field->attributes, "ConstantValue").data;
        if (!index) continue;
        union slot value;
        if (field->type != TYPE_REFERENCE)
            value.bits = constant_number(class, read_u2(index));
        else if (!(value.ref = string_constant(thread, class, read_u2(index))))
            return false;
        field_store(NULL, field, value);
    }
    return true;
}

// `seen` keeps a lattice of interfaces from being walked once for each path through it.
static bool initialize_default_interfaces(struct thread *thread, const struct class *class,
                                          struct table *seen) {
    if (!(class->traits & CLASS_INHERITS_DEFAULTS)) return true;
    if (!check_stack_room(thread)) return false;
    for (unsigned i = 0; i < class->interface_count; i++) {
        struct class *interface = class->interfaces[i];
        if (interface->traits & CLASS_INHERITS_DEFAULTS &&
            !table_put(seen, (uintptr_t)interface, interface) &&
            !initialize_default_interfaces(thread, interface, seen))
            return false;
        if (interface->traits & CLASS_DECLARES_DEFAULTS && !class_initialize(thread, interface))
            return false;
    }
    return true;
}

static bool initialize_supertypes(struct thread *thread, const struct class *class) {
    if (class_is_interface(class) || !class->super) return true;
    AUTO_TABLE seen = {0};
    return class_initialize(thread, class->super) &&
           initialize_default_interfaces(thread, class, &seen);
}

// Later failures give as their cause a description of the first. It is not the exception itself,
// whose backtrace would keep every class on the stack from being unloaded.
static void remember_failure(struct thread *thread, struct class *class, struct handle *exception) {
    if (!thread->java_thread) return;
    struct handle *trace =
        handle_new(thread, CALL(thread, get_stack_trace(thread), ref_slot(exception->object)).ref);
    if (exception_take(thread)) return;
    AUTO_FREE char *name = class_external_name(class_of(exception->object));
    AUTO_FREE char *message = exception_message(exception->object);
    AUTO_FREE char *where = string_to_utf8(ref_field(thread->java_thread, thread_name()));
    throw_new(thread, INITIALIZER_ERROR, "Exception %s%s%s [in thread \"%s\"]", name,
              message ? ": " : "", message ? message : "", where ? where : "");
    struct object *description = exception_take(thread);
    if (!exception_is(description, INITIALIZER_ERROR)) return;
    set_ref_field(description, stack_trace(), trace->object);
    set_ref_field(description, backtrace(), NULL);
    class->initialization_error = class_add_root(class, description);
}

static void finish(struct thread *thread, struct class *class, enum class_state state) {
    thread_lock(thread, &state_lock);
    class->initializing_thread = NULL;
    STORE_RELEASE(&class->state, state);
    pthread_cond_broadcast(&state_changed);
    pthread_mutex_unlock(&state_lock);
}

static COLD bool fail(struct thread *thread, struct class *class) {
    HANDLE_SCOPE(thread);
    struct handle *exception = handle_new(thread, exception_take(thread));
    remember_failure(thread, class, exception);
    finish(thread, class, CLASS_FAILED);
    if (!exception_is(exception->object, JAVA_LANG(Error)))
        exception->object =
            CONSTRUCT(thread, error_from_cause(thread), ref_slot(exception->object));
    if (exception->object) thread->exception = exception->object;
    return false;
}

static COLD bool throw_failed_before(struct thread *thread, const struct class *class) {
    AUTO_FREE char *name = class_external_name(class);
    if (class->initialization_error) thread->exception = *class->initialization_error;
    (thread->exception ? throw_wrapping : throw_new)(thread, JAVA_LANG(NoClassDefFoundError),
                                                     "Could not initialize class %s", name);
    return false;
}

// Waits for another thread that is initializing the class. CLASS_LINKED means that it is now this
// thread's to initialize.
static enum class_state claim(struct thread *thread, struct class *class) {
    thread_lock(thread, &state_lock);
    while (class->state == CLASS_INITIALIZING) thread_wait(thread, &state_changed, &state_lock);
    enum class_state state = class->state;
    if (state == CLASS_LINKED) {
        STORE_RELAXED(&class->initializing_thread, thread);
        STORE_RELEASE(&class->state, CLASS_INITIALIZING);
    }
    pthread_mutex_unlock(&state_lock);
    return state;
}

bool class_initialize_slow(struct thread *thread, struct class *class) {
    if (LOAD_RELAXED(&class->initializing_thread) == thread) return true;
    if (!check_stack_room(thread) || !class_link(thread, class)) return false;
    enum class_state state = claim(thread, class);
    if (state != CLASS_LINKED)
        return state == CLASS_INITIALIZED || throw_failed_before(thread, class);

    LOG_INFO(&vm.log, CLASS_INIT, "Initializing '%s'", class->name->text);
    if (store_constant_values(thread, class) && initialize_supertypes(thread, class)) {
        struct method *initializer =
            class_declared_method(class, SYMBOL("<clinit>"), SYMBOL("()V"));
        if (initializer) call_method(thread, initializer, &NO_RESULT);
    }
    if (thread->exception) return fail(thread, class);
    finish(thread, class, CLASS_INITIALIZED);
    return true;
}
