#include "jdk/thread_dump.h"

#include <inttypes.h>
#include <time.h>

#include "base/os.h"
#include "jdk/arguments.h"
#include "jdk/thread_locks.h"
#include "runtime/classes.h"
#include "runtime/known.h"
#include "runtime/string.h"
#include "runtime/vm.h"

KNOWN_FIELD(thread_name, "java/lang/Thread", "name");
KNOWN_FIELD(thread_id, "java/lang/Thread", "tid");
KNOWN_FIELD(thread_priority, "java/lang/Thread", "priority");

#define ADDRESS "0x%016" PRIxPTR

struct status_text {
    const char *activity, *state;
    const char *relation; // of the top frame to the thread's blocker
};

static struct status_text describe_status(enum thread_status status) {
    switch (status) {
    case THREAD_SLEEPING:
        return (struct status_text){"waiting on condition", "TIMED_WAITING (sleeping)", NULL};
    case THREAD_WAITING:
        return (struct status_text){"in Object.wait()", "WAITING (on object monitor)",
                                    "waiting on"};
    case THREAD_TIMED_WAITING:
        return (struct status_text){"in Object.wait()", "TIMED_WAITING (on object monitor)",
                                    "waiting on"};
    case THREAD_PARKED:
        return (struct status_text){"waiting on condition", "WAITING (parking)",
                                    "parking to wait for "};
    case THREAD_TIMED_PARKED:
        return (struct status_text){"waiting on condition", "TIMED_WAITING (parking)",
                                    "parking to wait for "};
    case THREAD_BLOCKED:
        return (struct status_text){"waiting for monitor entry", "BLOCKED (on object monitor)",
                                    "waiting to lock"};
    default: return (struct status_text){"runnable", "RUNNABLE", NULL};
    }
}

static void print_class_name(const struct class *class, struct text *out) {
    AUTO_FREE char *name = class_external_name(class);
    text_append(out, name);
}

static void print_object(struct object *object, struct text *out) {
    text_printf(out, "<" ADDRESS "> (a ", (uintptr_t)object);
    print_class_name(class_of(object), out);
    if (class_of(object) == core_classes.class) {
        text_append(out, " for ");
        print_class_name(mirror_class(object), out);
    }
    text_append(out, ")\n");
}

static void print_frame(const struct method *method, int bci, struct text *out) {
    text_append(out, "\tat ");
    print_class_name(method->holder, out);
    text_printf(out, ".%s(", method->name->text);
    const struct module *module = class_module(method->holder);
    if (module->name)
        text_printf(out, "%s%s%s/", module->name->text, module->version ? "@" : "",
                    module->version ? module->version : "");
    const struct symbol *file = class_source_file(method->holder);
    int line = bci < 0 ? -1 : method_line_number(method, (unsigned)bci);
    text_append(out, bci < 0 ? "Native Method" : file ? file->text : "Unknown Source");
    if (file && line >= 0) text_printf(out, ":%d", line);
    text_append(out, ")\n");
}

void thread_print_stack(const struct thread *thread, struct text *out) {
    intptr_t limit = vm.flags.MaxJavaStackTraceDepth, depth = 0;
    struct object *blocker = thread_blocker(thread);
    const char *relation = describe_status(thread->status).relation;
    for (struct lock_walk walk = lock_walk_start(thread); lock_walk_next_frame(&walk);) {
        print_frame(walk.stack.method, walk.stack.bci, out);
        if (walk.at_top && blocker && relation) {
            text_printf(out, "\t- %s ", relation);
            print_object(blocker, out);
        }
        for (struct object *lock; (lock = lock_walk_next_lock(&walk));) {
            text_append(out, "\t- locked ");
            print_object(lock, out);
        }
        if (++depth == limit) break;
    }
}

static void print_name(const struct thread *thread, struct text *out) {
    AUTO_FREE char *name =
        thread->java_thread ? string_to_utf8(ref_field(thread->java_thread, thread_name())) : NULL;
    text_printf(out, "\"%s\"", name ? name : thread->name ? thread->name : "");
}

// A thread that has not begun to run has no clock.
static double cpu_ms(const struct thread *thread) {
    return thread->os_id ? (double)os_thread_cpu_ns(thread->os_id, false) / NS_PER_MS : 0;
}

static void print_heading(const struct thread *thread, unsigned details, struct text *out) {
    struct object *peer = thread->java_thread;
    struct status_text status = describe_status(thread->status);
    print_name(thread, out);
    if (peer)
        text_printf(out, " #%" PRId64 "%s prio=%d", FIELD(int64_t, peer, thread_id()),
                    thread->daemon ? " daemon" : "", FIELD(int32_t, peer, thread_priority()));
    text_printf(out, " os_prio=0 cpu=%.2fms", cpu_ms(thread));
    if (details & DUMP_ALLOCATION)
        text_printf(out, " allocated=%" PRIu64 "B", mutator_allocated_bytes(&thread->mutator));
    text_printf(out, " tid=" ADDRESS " nid=0x%x %s  [" ADDRESS "]\n", (uintptr_t)thread,
                (unsigned)thread->os_id, status.activity, (uintptr_t)thread->stack_high);
    if (peer) text_printf(out, "   java.lang.Thread.State: %s\n", status.state);
}

static void print_synchronizers(const struct thread *thread,
                                const struct owned_synchronizers *owned, struct text *out) {
    text_append(out, "   Locked ownable synchronizers:\n");
    size_t empty_length = out->length;
    for (uint32_t index = 0; index < owned->all.count; index++) {
        if (synchronizer_owner(owned->all.items[index]) != thread->java_thread) continue;
        text_append(out, "\t- ");
        print_object(owned->all.items[index], out);
    }
    text_append(out, out->length == empty_length ? "\t- None\n\n" : "\n");
}

// Returns what follows the cycle's terminator.
static struct thread **print_deadlock(struct thread **cycle, struct text *out) {
    text_append(out, "Found one Java-level deadlock:\n=============================\n");
    for (struct thread **member = cycle; *member; member++) {
        struct object *lock = thread_blocker(*member);
        print_name(*member, out);
        if ((*member)->status == THREAD_BLOCKED)
            text_printf(out, ":\n  waiting to lock monitor " ADDRESS " (object " ADDRESS ", a ",
                        (uintptr_t)lock, (uintptr_t)lock);
        else
            text_printf(out, ":\n  waiting for ownable synchronizer " ADDRESS ", (a ",
                        (uintptr_t)lock);
        print_class_name(class_of(lock), out);
        text_append(out, "),\n  which is held by ");
        print_name(member[1] ? member[1] : *cycle, out);
        text_append(out, "\n\n");
    }
    text_append(out, "Java stack information for the threads listed above:\n"
                     "===================================================\n");
    for (; *cycle; cycle++) {
        print_name(*cycle, out);
        text_append(out, ":\n");
        thread_print_stack(*cycle, out);
    }
    text_append_char(out, '\n');
    return cycle + 1;
}

static void print_deadlocks(struct text *out) {
    struct deadlocks deadlocks = deadlocks_find(true);
    struct thread **cycle = deadlocks.threads.items;
    for (unsigned index = 0; index < deadlocks.count; index++) cycle = print_deadlock(cycle, out);
    if (deadlocks.count)
        text_printf(out, "Found %u deadlock%s.\n\n", deadlocks.count,
                    deadlocks.count == 1 ? "" : "s");
    VECTOR_FREE(&deadlocks.threads);
}

static void print_title(struct text *out) {
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%F %T", localtime_r(&now, &(struct tm){0}));
    text_printf(out, "%s\nFull thread dump " VM_NAME " (%s %s):\n\n", date,
                arguments_property(vm.arguments, "java.vm.version"),
                arguments_property(vm.arguments, "java.vm.info"));
}

void thread_dump(struct thread *thread, unsigned details, struct text *out) {
    bool list_synchronizers = details & DUMP_SYNCHRONIZERS;
    print_title(out);
    world_stop(thread);
    struct owned_synchronizers owned = {0};
    if (list_synchronizers) owned = synchronizers_find_owned(thread);
    struct thread *oldest = first_thread;
    while (oldest->next) oldest = oldest->next;
    for (const struct thread *each = oldest; each; each = each->previous) {
        print_heading(each, details, out);
        thread_print_stack(each, out);
        text_append_char(out, '\n');
        if (list_synchronizers && each->java_thread) print_synchronizers(each, &owned, out);
    }
    print_deadlocks(out);
    world_resume(thread);
    VECTOR_FREE(&owned.all);
}
