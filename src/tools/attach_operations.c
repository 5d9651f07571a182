// attach_operations.c: what attaching tools ask for. Most operations are older names for a
// diagnostic command.
#include <string.h>

#include "jdk/jvmti/agents.h"
#include "runtime/exception.h"
#include "runtime/vm.h"
#include "tools/attach.h"
#include "tools/command.h"
#include "tools/manageable.h"

#define RUN(thread, out, ...) command_run(thread, (const char *[]){__VA_ARGS__, NULL}, out)

static const char *all_unless_live(const char *scope) {
    return strcmp(scope, "-live") ? "-all=true" : "-all=false";
}

static void dump_heap(struct thread *thread, const char *const arguments[], struct text *out) {
    AUTO_FREE char *compression = *arguments[2] ? xformat("-gz=%s", arguments[2]) : NULL;
    RUN(thread, out, "GC.heap_dump", all_unless_live(arguments[1]), arguments[0], compression);
}

static bool inspect_heap(struct thread *thread, const char *const arguments[], struct text *out) {
    const char *path = arguments[1];
    if (!*path) {
        RUN(thread, out, "GC.class_histogram", all_unless_live(arguments[0]));
        return true;
    }
    AUTO_TEXT histogram = {0};
    RUN(thread, &histogram, "GC.class_histogram", all_unless_live(arguments[0]));
    FILE *file = fopen(path, "we");
    bool written = file && fputs(text_string(&histogram), file) >= 0;
    written = file && fclose(file) == 0 && written;
    text_printf(out, written ? "Heap inspection file created: %s\n" : "Cannot write %s\n", path);
    return written;
}

static void print_flag(const char *name, struct text *out) {
    const struct flag *flag = flag_find(name);
    if (flag)
        flag_print_option(&vm.flags, flag, out);
    else
        text_printf(out, "no such flag '%s'", name);
    text_append_char(out, '\n');
}

static bool perform(struct thread *thread, const char *operation, const char *const arguments[],
                    struct text *out) {
    if (!strcmp(operation, "jcmd")) {
        commands_execute(thread, arguments[0], out);
    } else if (!strcmp(operation, "threaddump")) {
        RUN(thread, out, "Thread.print", strchr(arguments[0], 'l') ? "-l=true" : "-l=false",
            strchr(arguments[0], 'e') ? "-e=true" : "-e=false");
    } else if (!strcmp(operation, "properties")) {
        RUN(thread, out, "VM.system_properties");
    } else if (!strcmp(operation, "agentProperties")) {
        RUN(thread, out, "VM.agent_properties");
    } else if (!strcmp(operation, "dumpheap")) {
        dump_heap(thread, arguments, out);
    } else if (!strcmp(operation, "inspectheap")) {
        return inspect_heap(thread, arguments, out);
    } else if (!strcmp(operation, "load")) {
        return agent_attach(thread, arguments[0], arguments[2], out);
    } else if (!strcmp(operation, "printflag")) {
        print_flag(arguments[0], out);
    } else if (!strcmp(operation, "setflag")) {
        return flag_set_while_running(arguments[0], arguments[1], FLAG_ATTACH, out);
    } else {
        text_printf(out, "Operation %s not recognized!", operation);
        return false;
    }
    return true;
}

bool attach_perform(struct thread *thread, const char *operation,
                    const char *const arguments[ATTACH_ARGUMENT_COUNT], struct text *out) {
    bool done = perform(thread, operation, arguments, out);
    if (!thread->exception) return done;
    struct object *exception = exception_take(thread);
    AUTO_FREE char *name = class_external_name(class_of(exception));
    AUTO_FREE char *message = exception_message(exception);
    text_printf(out, "%s%s%s\n", name, message ? ": " : "", message ? message : "");
    return false;
}
