// resolve_constant.c: resolving classes and the constants that are objects (JVMS 5.4.3).
//
// An entry's first outcome is every thread's for good, even if it is a LinkageError. A NULL thread
// resolves only what needs no Java code.
#include "heap/roots.h"
#include "runtime/access.h"
#include "runtime/class_load.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/method_handle.h"
#include "runtime/string.h"

KNOWN_FIELD(cause_field, JAVA_LANG(Throwable), "cause");

// Not the error itself, whose backtrace would keep every class on the stack from being unloaded.
struct failure {
    struct class *class, *cause_class;
    const char *message, *cause_message;
};

enum { FAILED_TAG = 1 };

static const char *keep_message(const struct class *from, struct object *throwable) {
    AUTO_FREE char *message = exception_message(throwable);
    class_group_keep(from->group, class_of(throwable));
    return class_group_text(from->group, message);
}

static const struct symbol *name_of_entry(const struct class *from, unsigned index) {
    switch (constant_tag(from, index)) {
    case CONSTANT_DYNAMIC: return constant_member(from, index).name;
    case CONSTANT_METHOD_HANDLE:
        return constant_member(from, read_u2(constant_data(from, index) + 1)).name;
    default: return constant_symbol(from, index);
    }
}

// The outcome to record for the pending exception, or NULL if a later attempt may succeed.
static void *record_failure(struct thread *thread, const struct class *from, unsigned index) {
    if (!thread || !exception_is(thread->exception, JAVA_LANG(LinkageError))) return NULL;
    struct failure *failure = class_alloc(from, sizeof *failure);
    failure->class = class_of(thread->exception);
    failure->message = keep_message(from, thread->exception);
    if (!failure->message) failure->message = name_of_entry(from, index)->text;
    struct object *cause = ref_field(thread->exception, cause_field());
    if (cause && cause != thread->exception) {
        failure->cause_class = class_of(cause);
        failure->cause_message = keep_message(from, cause);
    }
    return (char *)failure + FAILED_TAG;
}

static void throw_again(struct thread *thread, const struct failure *failure) {
    HANDLE_SCOPE(thread);
    if (failure->cause_class) throw_class(thread, failure->cause_class, failure->cause_message);
    struct handle *cause = handle_new(thread, exception_take(thread));
    throw_class(thread, failure->class, failure->message);
    if (cause->object && class_of(cause->object) == failure->cause_class &&
        class_of(thread->exception) == failure->class)
        set_ref_field(thread->exception, cause_field(), cause->object);
}

static void *outcome_of(struct thread *thread, void *recorded) {
    if (LIKELY(!((uintptr_t)recorded & FAILED_TAG))) return recorded;
    if (thread) throw_again(thread, (const struct failure *)((char *)recorded - FAILED_TAG));
    return NULL;
}

// Records `result`, or if that is NULL the pending error, unless another thread was first.
static void *settle(struct thread *thread, struct class *from, unsigned index, void *result) {
    void *outcome = result ? result : record_failure(thread, from, index), *earlier = NULL;
    if (!outcome || COMPARE_AND_SWAP(&from->constants->resolved[index], &earlier, outcome))
        return result;
    if (thread) thread->exception = NULL;
    return outcome_of(thread, earlier);
}

struct class *resolve_class(struct thread *thread, struct class *from, unsigned index) {
    void *recorded = LOAD_ACQUIRE(&from->constants->resolved[index]);
    if (LIKELY(recorded)) return outcome_of(thread, recorded);
    const struct symbol *name = constant_symbol(from, index);
    struct class *class = thread ? class_require(thread, from->loader, name)
                                 : class_find_without_loading(from->loader, name);
    bool allowed = class && check_package_access(thread, from->loader->resolver, from, class) &&
                   check_class_access(thread, from, class);
    return settle(thread, from, index, allowed ? class : NULL);
}

struct object *string_constant(struct thread *thread, const struct class *from, unsigned index) {
    const uint8_t *utf8 = constant_data(from, read_u2(constant_data(from, index)));
    struct object *string = string_from_utf8(thread, (const char *)utf8 + 2, read_u2(utf8));
    return string ? string_intern(thread, string) : NULL;
}

struct object **resolve_object_constant(struct thread *thread, struct class *from, unsigned index) {
    enum constant_tag tag = constant_tag(from, index);
    if (tag == CONSTANT_CLASS) {
        const struct class *class = resolve_class(thread, from, index);
        return class ? class->mirror : NULL;
    }
    void *recorded = LOAD_ACQUIRE(&from->constants->resolved[index]);
    if (recorded || !thread) return outcome_of(thread, recorded);
    struct object *object = tag == CONSTANT_STRING ? string_constant(thread, from, index)
                                                   : link_invoke_constant(thread, from, index);
    struct object **root = thread->exception ? NULL : class_add_root(from, object);
    struct object **winner = settle(thread, from, index, root);
    if (root && root != winner) root_release(root);
    return winner;
}
