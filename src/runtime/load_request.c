#include "runtime/load_request.h"

#include "base/os.h"
#include "class/dictionary.h"
#include "runtime/known.h"
#include "runtime/linkage_error.h"
#include "runtime/monitor.h"

KNOWN_FIELD(thread_interrupted, JAVA_LANG(Thread), "interrupted");

// On its thread's stack, and in its loader's list under class_table_lock.
struct load_request {
    struct thread *thread;
    const struct symbol *name;
    const struct symbol *super_name; // that it waits for; NULL for a call of loadClass
    bool awaited;
    struct load_request *next;
};

static void begin(struct loader *loader, struct load_request *request) {
    LOCK_SCOPE(&class_table_lock);
    request->next = loader->requests;
    loader->requests = request;
}

static void end(struct loader *loader, const struct load_request *request) {
    LOCK_SCOPE(&class_table_lock);
    struct load_request **link = &loader->requests;
    while (*link != request) link = &(*link)->next;
    *link = request->next;
}

// A counted reference to the supertype that `name` is waiting for, on this thread or on another.
static const struct symbol *acquire_awaited_supertype(const struct thread *thread,
                                                      const struct loader *loader,
                                                      const struct symbol *name,
                                                      bool on_this_thread) {
    LOCK_SCOPE(&class_table_lock);
    for (const struct load_request *each = loader->requests; each; each = each->next) {
        if (each->name != name || !each->super_name || (each->thread == thread) != on_this_thread)
            continue;
        symbol_retain(each->super_name);
        return each->super_name;
    }
    return NULL;
}

static bool check_not_circular(struct thread *thread, const struct loader *loader,
                               const struct symbol *name) {
    AUTO_SYMBOL *awaited = acquire_awaited_supertype(thread, loader, name, true);
    return !awaited || THROW_ERROR(thread, ClassCircularityError, "%s", name->text);
}

struct class *load_supertype_of(struct thread *thread, struct loader *loader,
                                const struct symbol *name, const struct symbol *super_name) {
    struct class *super = dictionary_find(loader, super_name);
    if (super) return super;
    if (!check_stack_room(thread) || !check_not_circular(thread, loader, name)) return NULL;
    struct load_request request = {.thread = thread, .name = name, .super_name = super_name};
    begin(loader, &request);
    if (check_not_circular(thread, loader, super_name))
        super = class_require(thread, loader, super_name);
    end(loader, &request);
    return super;
}

// Whether another thread is inside loadClass for this name. It will then notify when it leaves.
static bool subscribe_to_rival(const struct thread *thread, const struct loader *loader,
                               const struct symbol *name) {
    LOCK_SCOPE(&class_table_lock);
    for (struct load_request *each = loader->requests; each; each = each->next)
        if (each->name == name && !each->super_name && each->thread != thread)
            return each->awaited = true;
    return false;
}

// The caller holds the loader's lock, so a rival has given it up by waiting on it, as old loaders
// do to avoid deadlock. Loading is not interruptible.
static void wait_for_rivals(struct thread *thread, const struct loader *loader,
                            const struct symbol *name) {
    bool interrupted = false;
    while (!thread->exception && subscribe_to_rival(thread, loader, name)) {
        monitor_notify(thread, loader_object(loader), true);
        monitor_wait(thread, root_handle(loader->group.keeper), 0);
        if (thread->exception && exception_is(thread->exception, JAVA_LANG(InterruptedException)))
            interrupted = exception_take(thread);
    }
    if (interrupted)
        STORE_RELEASE(&FIELD(uint8_t, thread->java_thread, thread_interrupted()), true);
}

struct class *load_in_turn(struct thread *thread, struct loader *loader, const struct symbol *name,
                           struct class *(*load)(struct thread *, struct loader *,
                                                 const struct symbol *)) {
    if (loader->parallel_capable) {
        // Two threads that start at different classes of a cycle would each wait for the other's
        // lock. Going ahead to the supertype makes this thread see the whole cycle.
        AUTO_SYMBOL *super_name = acquire_awaited_supertype(thread, loader, name, false);
        if (super_name && !load_supertype_of(thread, loader, name, super_name)) return NULL;
        return load(thread, loader, name);
    }
    monitor_enter(thread, loader_object(loader));
    if (thread->exception) return NULL;
    wait_for_rivals(thread, loader, name);
    struct load_request request = {.thread = thread, .name = name};
    begin(loader, &request);
    struct class *class = thread->exception ? NULL : load(thread, loader, name);
    end(loader, &request);
    if (request.awaited) monitor_notify(thread, loader_object(loader), true);
    monitor_exit(thread, loader_object(loader));
    return class;
}
