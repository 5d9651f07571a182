// vm_commands.c: the diagnostic commands that describe the VM, its threads and its heap's size.
#include <inttypes.h>

#include "base/os.h"
#include "heap/heap.h"
#include "jdk/arguments.h"
#include "jdk/identity.h"
#include "jdk/thread_dump.h"
#include "runtime/call.h"
#include "runtime/known.h"
#include "runtime/string.h"
#include "runtime/vm.h"
#include "tools/command.h"
#include "tools/manageable.h"

#define VM_SUPPORT "jdk/internal/vm/VMSupport"

KNOWN_METHOD(system_properties, VM_SUPPORT, "serializePropertiesToByteArray", "()[B");
KNOWN_METHOD(agent_properties, VM_SUPPORT, "serializeAgentPropertiesToByteArray", "()[B");
KNOWN_METHOD(run_finalization, "java/lang/System", "runFinalization", "()V");
KNOWN_METHOD(finalizer_histogram, "java/lang/ref/FinalizerHistogram", "getFinalizerHistogram",
             "()[Ljava/lang/ref/FinalizerHistogram$Entry;");
KNOWN_FIELD(entry_count, "java/lang/ref/FinalizerHistogram$Entry", "instanceCount");
KNOWN_FIELD(entry_class_name, "java/lang/ref/FinalizerHistogram$Entry", "className");

static const char *property_or(const char *key, const char *absent) {
    const char *value = arguments_property(vm.arguments, key);
    return value ? value : absent;
}

COMMAND(print_version, "VM.version", "Print the versions of the VM and the class library.") {
    AUTO_FREE char *library = library_version();
    text_printf(call->out, VM_NAME " version %s\nJDK %s\n", property_or("java.vm.version", ""),
                library);
}

COMMAND(print_uptime, "VM.uptime", "Print how long the VM has run.",
        .options = COMMAND_OPTIONS({"-date", "Begin with the date", OPTION_BOOLEAN,
                                    .default_value = "false"})) {
    if (command_boolean(call, "-date")) {
        log_append_date(call->out);
        text_append(call->out, ": ");
    }
    int64_t ms = (os_monotonic_ns() - vm.start_ns) / NS_PER_MS;
    text_printf(call->out, "%" PRId64 ".%03" PRId64 " s\n", ms / 1000, ms % 1000);
}

COMMAND(print_command_line, "VM.command_line", "Print the command line that started the VM.") {
    text_append(call->out, "VM Arguments:\n");
    AUTO_FREE char *options = joined_options();
    if (*options) text_printf(call->out, "jvm_args: %s \n", options);
    text_printf(call->out, "java_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
                property_or("sun.java.command", "<unknown>"),
                property_or("java.class.path", "<not set>"),
                property_or("sun.java.launcher", "generic"));
}

COMMAND(print_flags, "VM.flags", "Print the flags that are not at their defaults.",
        .options = COMMAND_OPTIONS({"-all", "Print every flag", OPTION_BOOLEAN,
                                    .default_value = "false"})) {
    (command_boolean(call, "-all") ? flags_print_table : flags_print_changed)(&vm.flags, call->out);
}

COMMAND(set_flag, "VM.set_flag", "Change a manageable flag.",
        .options = COMMAND_OPTIONS({"flag name", "The flag", OPTION_STRING, .positional = true,
                                    .mandatory = true},
                                   {"string value", "Its value", OPTION_STRING, .default_value = "",
                                    .positional = true})) {
    if (!flag_set_while_running(command_string(call, "flag name"),
                                command_string(call, "string value"), FLAG_MANAGEMENT, call->out))
        text_append_char(call->out, '\n');
}

static void append_result(struct thread *thread, struct method *method, struct text *out) {
    struct object *bytes = CALL(thread, method).ref;
    if (!thread->exception)
        text_append_bytes(out, array_elements(bytes), (size_t)array_length(bytes));
}

COMMAND(print_system_properties, "VM.system_properties", "Print the system properties.") {
    append_result(thread, system_properties(thread), call->out);
}

COMMAND(print_agent_properties, "VM.agent_properties",
        "Print the properties through which tools find the management agent.") {
    append_result(thread, agent_properties(thread), call->out);
}

COMMAND(print_libraries, "VM.dynlibs", "Print the process's memory map, with its libraries.") {
    if (!text_append_file(call->out, "/proc/self/maps", SIZE_MAX))
        text_append(call->out, "The memory map cannot be read.\n");
}

COMMAND(print_threads, "Thread.print", "Print every thread's stack and locks, and any deadlocks.",
        .impact = "Medium: Depends on the number of threads.",
        .options = COMMAND_OPTIONS({"-l", "List java.util.concurrent locks", OPTION_BOOLEAN,
                                    .default_value = "false"},
                                   {"-e", "Add the bytes that each thread has allocated",
                                    OPTION_BOOLEAN, .default_value = "false"})) {
    thread_dump(thread,
                (command_boolean(call, "-l") ? DUMP_SYNCHRONIZERS : 0) |
                    (command_boolean(call, "-e") ? DUMP_ALLOCATION : 0),
                call->out);
}

COMMAND(collect, "GC.run", "Collect the whole heap.",
        .impact = "Medium: Depends on the size of the heap and what is in it.") {
    heap_collect(&thread->mutator, GC_CAUSE_DIAGNOSTIC_COMMAND);
}

COMMAND(finalize, "GC.run_finalization", "Call System.runFinalization().",
        .impact = "Medium: Depends on the finalizers.") {
    CALL(thread, run_finalization(thread));
}

COMMAND(print_heap, "GC.heap_info", "Print the size and use of each space of the heap.") {
    heap_describe(vm.heap, call->out);
}

COMMAND(print_finalizer_queue, "GC.finalizer_info",
        "Count, by class, the objects that wait to be finalized.", .impact = "Medium") {
    struct object *entries = CALL(thread, finalizer_histogram(thread)).ref;
    if (thread->exception) return;
    text_append(call->out, array_length(entries)
                               ? "Unreachable instances waiting for finalization\n"
                                 "#instances  class name\n-----------------------\n"
                               : "No instances waiting for finalization found\n");
    for (int32_t index = 0; index < array_length(entries); index++) {
        struct object *entry = ref_element(entries, index);
        AUTO_FREE char *name = string_to_utf8(ref_field(entry, entry_class_name()));
        text_printf(call->out, "%10d  %s\n", FIELD(int32_t, entry, entry_count()), name);
    }
}
