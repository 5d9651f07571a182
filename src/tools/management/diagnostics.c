// diagnostics.c: flags, heap dumps and commands, for the two diagnostic beans.

#include <inttypes.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "runtime/string.h"
#include "runtime/vm.h"
#include "tools/command.h"
#include "tools/heap_dump.h"
#include "tools/manageable.h"
#include "tools/management/jmm.h"

static const int jmm_origins[] = {
    [FLAG_DEFAULT] = 1,     [FLAG_COMMAND_LINE] = 2, [FLAG_MANAGEMENT] = 3, [FLAG_ENVIRONMENT] = 4,
    [FLAG_CONFIG_FILE] = 5, [FLAG_ERGONOMIC] = 6,    [FLAG_ATTACH] = 7,
};

// Throws NullPointerException for null.
static char *required_text(struct thread *thread, struct object *string) {
    if (!string) throw_null_pointer(thread);
    return string_to_utf8(string);
}

static jobjectArray new_names(JNIEnv *env, const char *const *texts, int32_t count) {
    ENTER_VM(env);
    jobjectArray names = local_ref(thread, new_array_of(thread, core_classes.string, count));
    for (int32_t i = 0; i < count && !thread->exception; i++) {
        struct object *name = string_from(thread, texts[i]);
        set_ref_element(object_of_ref(names), i, name);
    }
    return names;
}

jobjectArray jmm_get_flag_names(JNIEnv *env) {
    const char *names[FLAG_COUNT];
    for (size_t i = 0; i < FLAG_COUNT; i++) names[i] = flag_table[i].name;
    return new_names(env, names, FLAG_COUNT);
}

static struct jmm_flag describe_flag(struct thread *thread, const struct flag *flag) {
    struct jmm_flag described = {
        .name = local_ref(thread, string_from(thread, flag->name)),
        .origin = jmm_origins[vm.flags.origins[flag - flag_table]],
        .writeable = flag_is_manageable(flag),
        .external = flag_is_manageable(flag),
    };
    if (thread->exception) return (struct jmm_flag){0};
    if (flag->type == FLAG_TYPE_ccstr) {
        described.type = JMM_STRING;
        described.value.l = local_ref(thread, string_from(thread, flag_string(&vm.flags, flag)));
        return described;
    }
    long double number = flag_number(&vm.flags, flag);
    if (flag->type == FLAG_TYPE_double) {
        described.type = JMM_DOUBLE;
        described.value.d = (double)number;
    } else {
        described.type = flag->type == FLAG_TYPE_bool ? JMM_BOOLEAN : JMM_LONG;
        described.value.j = (jlong)(__int128)number;
    }
    return described;
}

// NULL `names` asks for all. An entry is left empty for a name that is no flag's.
jint jmm_get_flags(JNIEnv *env, jobjectArray names, struct jmm_flag *flags, jint count) {
    ENTER_VM(env);
    jint found = 0;
    count = MIN(count, names ? array_length(object_of_ref(names)) : FLAG_COUNT);
    for (jint i = 0; i < count && !thread->exception; i++) {
        AUTO_FREE char *name =
            names ? required_text(thread, ref_element(object_of_ref(names), i)) : NULL;
        if (thread->exception) break;
        const struct flag *flag = name ? flag_find(name) : &flag_table[i];
        if (!flag) continue;
        flags[i] = describe_flag(thread, flag);
        found++;
    }
    return thread->exception ? 0 : found;
}

static char *text_of_value(const struct flag *flag, jvalue value) {
    switch (flag ? flag->type : FLAG_TYPE_bool) {
    case FLAG_TYPE_bool: return xstrdup(value.z ? "true" : "false");
    case FLAG_TYPE_double: return xformat("%a", value.d);
    case FLAG_TYPE_ccstr: return string_to_utf8(object_of_ref(value.l)) ?: xstrdup("");
    default: return xformat("%" PRId64, value.j);
    }
}

void jmm_set_flag(JNIEnv *env, jstring flag_name, jvalue value) {
    ENTER_VM(env);
    AUTO_FREE char *name = required_text(thread, object_of_ref(flag_name));
    if (!name) return;
    AUTO_FREE char *text = text_of_value(flag_find(name), value);
    AUTO_TEXT error = {0};
    if (!flag_set_while_running(name, text, FLAG_MANAGEMENT, &error))
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "%s", text_string(&error));
}

jint jmm_dump_heap(JNIEnv *env, jstring file_name, jboolean live) {
    ENTER_VM(env);
    AUTO_FREE char *path = required_text(thread, object_of_ref(file_name));
    AUTO_TEXT outcome = {0};
    if (path && !heap_dump(thread, (struct heap_dump_request){.path = path, .collect_first = live},
                           &outcome))
        throw_new(thread, "java/io/IOException", "%s", text_string(&outcome));
    return thread->exception ? -1 : 0;
}

// As on HotSpot, a JMX client, which may be remote, can neither write any file that it likes nor
// reconfigure the agent that checks its credentials.
static bool is_offered(const struct command *command) {
    return strcmp(command->name, "GC.heap_dump") != 0 &&
           !skip_prefix(command->name, "ManagementAgent.") &&
           strcmp(command->name, "VM.agent_properties") != 0;
}

jobjectArray jmm_get_command_names(JNIEnv *env) {
    AUTO_FREE const char **names = xcalloc(commands_end - first_command, sizeof *names);
    int32_t count = 0;
    for (const struct command *command = first_command; command < commands_end; command++)
        if (is_offered(command)) names[count++] = command->name;
    return new_names(env, names, count);
}

static const struct command *require_command(struct thread *thread, struct object *string) {
    AUTO_FREE char *name = required_text(thread, string);
    const struct command *command = name ? command_find(name) : NULL;
    if (name && !command)
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "Unknown diagnostic command %s",
                  name);
    return command;
}

void jmm_get_commands(JNIEnv *env, jobjectArray names, struct jmm_command *commands) {
    ENTER_VM(env);
    for (int32_t i = 0; i < array_length(object_of_ref(names)); i++) {
        const struct command *command =
            require_command(thread, ref_element(object_of_ref(names), i));
        // Any command may change the VM or show its data, so each needs the stronger permission.
        commands[i] = !command
                          ? (struct jmm_command){0}
                          : (struct jmm_command){
                                .name = command->name,
                                .description = command->description,
                                .impact = command->impact ?: "Low",
                                .permission_class = "java.lang.management.ManagementPermission",
                                .permission_name = "control",
                                .option_count = (int)command_option_count(command),
                                .enabled = true,
                            };
    }
}

void jmm_get_command_options(JNIEnv *env, jstring name, struct jmm_command_option *options,
                             jint count) {
    ENTER_VM(env);
    const struct command *command = require_command(thread, object_of_ref(name));
    for (int i = 0, position = 0; command && i < count; i++) {
        const struct command_option *option = &command->options[i];
        options[i] = (struct jmm_command_option){
            .name = option->name,
            .description = option->description,
            .type = command_option_type_name(option->type),
            .default_value = option->default_value,
            .mandatory = option->mandatory,
            .named = !option->positional,
            .position = option->positional ? position++ : -1,
        };
    }
}

jstring jmm_execute_command(JNIEnv *env, jstring command_line) {
    ENTER_VM(env);
    AUTO_FREE char *line = required_text(thread, object_of_ref(command_line));
    AUTO_TEXT out = {0};
    // The bean runs only commands that it was offered, but a line break would start another.
    if (line && strchr(line, '\n'))
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "An argument holds a line break");
    if (!thread->exception) commands_execute(thread, line, &out);
    return thread->exception ? NULL : local_ref(thread, string_from(thread, text_string(&out)));
}
