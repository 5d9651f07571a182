#include "tools/command.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "base/parse.h"
#include "runtime/exception.h"

#define REJECT(thread, ...) throw_new(thread, JAVA_LANG(IllegalArgumentException), __VA_ARGS__)

const struct command *command_find(const char *name) {
    for (const struct command *command = first_command; command < commands_end; command++)
        if (!strcmp(command->name, name)) return command;
    return NULL;
}

unsigned command_option_count(const struct command *command) {
    unsigned count = 0;
    while (command->options && command->options[count].name) count++;
    return count;
}

const char *command_option_type_name(enum command_option_type type) {
    return type == OPTION_BOOLEAN ? "BOOLEAN" : type == OPTION_INT ? "INT" : "STRING";
}

const char *command_string(const struct command_call *call, const char *option) {
    for (unsigned index = 0; call->command->options[index].name; index++)
        if (!strcmp(call->command->options[index].name, option)) return call->values[index];
    FATAL("%s has no option %s", call->command->name, option);
}

bool command_boolean(const struct command_call *call, const char *option) {
    const char *value = command_string(call, option);
    return value && strcasecmp(value, "false") != 0;
}

int64_t command_integer(const struct command_call *call, const char *option) {
    const char *value = command_string(call, option);
    return value ? strtoll(value, NULL, 10) : 0;
}

static bool check_type(struct thread *thread, const struct command_option *option,
                       const char *value) {
    if (option->type == OPTION_BOOLEAN && *value && strcasecmp(value, "true") != 0 &&
        strcasecmp(value, "false") != 0) {
        REJECT(thread, "Boolean parsing error in command arguments. Could not parse boolean: %s.",
               value);
    } else if (option->type == OPTION_INT) {
        char *end;
        errno = 0;
        (void)!strtoll(value, &end, 10);
        if (errno || *end || end == value)
            REJECT(thread,
                   "Integer parsing error in command arguments. Could not parse integer: %s.",
                   value);
    }
    return !thread->exception;
}

// The named option that `word` sets, or else the first positional one that is free; or -1.
static int match_option(const struct command_call *call, const char *word, const char **value) {
    const struct command_option *options = call->command->options;
    unsigned count = command_option_count(call->command);
    for (unsigned index = 0; index < count; index++) {
        const char *rest =
            options[index].positional ? NULL : skip_prefix(word, options[index].name);
        if (!rest || (*rest && *rest != '=')) continue;
        *value = *rest ? rest + 1 : rest;
        return (int)index;
    }
    *value = word;
    for (unsigned index = 0; index < count; index++)
        if (options[index].positional && !call->values[index]) return (int)index;
    return -1;
}

static bool parse_arguments(struct thread *thread, const struct command_call *call,
                            const char *const *words) {
    const struct command_option *options = call->command->options;
    for (; *words; words++) {
        const char *value;
        int index = match_option(call, *words, &value);
        if (index < 0)
            REJECT(thread, "Unknown argument '%s' in diagnostic command.", *words);
        else if (call->values[index])
            REJECT(thread, "Duplicates in diagnostic command arguments");
        else if (check_type(thread, &options[index], value))
            call->values[index] = value;
        if (thread->exception) return false;
    }
    for (unsigned index = 0; index < command_option_count(call->command); index++) {
        if (call->values[index]) continue;
        if (options[index].mandatory) {
            REJECT(thread, "The argument '%s' is mandatory.", options[index].name);
            return false;
        }
        call->values[index] = options[index].default_value;
    }
    return true;
}

void command_run(struct thread *thread, const char *const *words, struct text *out) {
    const struct command *command = command_find(words[0]);
    if (!command) {
        REJECT(thread, "Unknown diagnostic command");
        return;
    }
    HANDLE_SCOPE(thread);
    AUTO_FREE const char **values = xcalloc(command_option_count(command) + 1, sizeof(char *));
    struct command_call call = {command, values, out};
    if (parse_arguments(thread, &call, words + 1)) command->run(thread, &call);
}

// Ends the word at `*at` in place, without its quotes, and steps over it. NULL if a quote is open.
static char *cut_word(char **at) {
    char *word = *at, *to = word, *from = word, quote = 0;
    for (; *from && (quote || *from != ' '); from++) {
        if (quote ? *from == quote : *from == '"' || *from == '\'')
            quote = quote ? 0 : *from;
        else
            *to++ = *from;
    }
    *at = *from ? from + 1 : from;
    *to = '\0';
    return quote ? NULL : word;
}

static void execute_line(struct thread *thread, char *line, struct text *out) {
    AUTO_FREE const char **words = xcalloc(strlen(line) + 1, sizeof(char *));
    for (size_t count = 0; *(line += strspn(line, " ")); count++) {
        if (!(words[count] = cut_word(&line))) {
            REJECT(thread, "Format error in diagnostic command arguments");
            return;
        }
    }
    if (words[0] && words[0][0] != '#') command_run(thread, words, out);
}

void commands_execute(struct thread *thread, const char *lines, struct text *out) {
    AUTO_FREE char *copy = xstrdup(lines);
    for (char *rest = copy; rest && !thread->exception;)
        execute_line(thread, strsep(&rest, "\n"), out);
}

static void describe_options(const struct command *command, bool positional, const char *heading,
                             struct text *out) {
    for (unsigned index = 0; index < command_option_count(command); index++) {
        const struct command_option *option = &command->options[index];
        if (option->positional != positional) continue;
        text_printf(out, "%s\t%s : %s %s (%s, %s)\n", heading, option->name,
                    option->mandatory ? "" : "[optional]", option->description,
                    command_option_type_name(option->type),
                    option->default_value ? option->default_value : "no default value");
        heading = "";
    }
}

static void describe(const struct command *command, struct text *out) {
    text_printf(out, "%s\n%s\n\nImpact: %s\n\nSyntax : %s", command->name, command->description,
                command->impact ? command->impact : "Low", command->name);
    bool has_named = false;
    for (unsigned index = 0; index < command_option_count(command); index++)
        has_named |= !command->options[index].positional;
    if (has_named) text_append(out, " [options]");
    for (unsigned index = 0; index < command_option_count(command); index++) {
        const struct command_option *option = &command->options[index];
        if (option->positional)
            text_printf(out, option->mandatory ? " <%s>" : " [<%s>]", option->name);
    }
    text_append_char(out, '\n');
    describe_options(command, true, "\nArguments:\n", out);
    describe_options(command, false, "\nOptions: (give each as <key> or <key>=<value>)\n", out);
}

static int compare_names(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static void list_commands(bool with_descriptions, struct text *out) {
    size_t count = (size_t)(commands_end - first_command);
    const char *names[count];
    for (size_t index = 0; index < count; index++) names[index] = first_command[index].name;
    qsort(names, count, sizeof *names, compare_names);
    if (!with_descriptions) text_append(out, "The following commands are available:\n");
    for (size_t index = 0; index < count; index++) {
        text_printf(out, "%s\n", names[index]);
        if (with_descriptions)
            text_printf(out, "\t%s\n\n", command_find(names[index])->description);
    }
    if (!with_descriptions) text_append(out, "\n'help <command>' describes one of them.\n");
}

COMMAND(help, "help", "List the commands, or describe one.",
        .options = COMMAND_OPTIONS(
            {"-all", "Describe every command", OPTION_BOOLEAN, .default_value = "false"},
            {"command name", "The command to describe", OPTION_STRING, .positional = true})) {
    const char *name = command_string(call, "command name");
    if (!name)
        list_commands(command_boolean(call, "-all"), call->out);
    else if (command_find(name))
        describe(command_find(name), call->out);
    else
        text_printf(call->out, "Help unavailable : '%s' : No such command\n", name);
}
