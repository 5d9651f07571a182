#include "jit/compile_command.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/vector.h"

static const char *const command_names[COMMAND_COUNT] = {"exclude", "compileonly", "inline",
                                                         "dontinline", "print"};

// Patterns for fnmatch, of the form java.lang.String::indexOf(I)I.
static VECTOR(char *) patterns[COMMAND_COUNT];

static void append_dotted(struct text *out, const char *name, size_t length, bool escape) {
    for (size_t i = 0; i < length; i++) {
        if (escape && strchr("[?\\", name[i])) text_append_char(out, '\\');
        text_append_char(out, name[i] == '/' ? '.' : name[i]);
    }
}

// Returns NULL if the text names no class and method.
static char *parse_pattern(const char *text) {
    size_t name_length = strcspn(text, "(");
    const char *descriptor = text + name_length;
    while (name_length && strchr(" ,", text[name_length - 1])) name_length--;
    const char *separator = memmem(text, name_length, "::", 2);
    size_t separator_length = separator ? 2 : 1;
    if (!separator) separator = memrchr(text, '.', name_length);
    if (!separator) separator = memchr(text, ',', name_length);
    if (!separator) separator = memchr(text, ' ', name_length);
    if (!separator || separator == text) return NULL;
    const char *method_name = separator + separator_length;
    if (method_name == text + name_length) return NULL;

    struct text pattern = {0};
    append_dotted(&pattern, text, separator - text, true);
    text_append(&pattern, "::");
    append_dotted(&pattern, method_name, text + name_length - method_name, true);
    append_dotted(&pattern, descriptor, strlen(descriptor), true);
    text_append(&pattern, *descriptor ? "*" : "(*");
    return text_take(&pattern);
}

static void parse_command(const char *line, struct text *warnings) {
    // HotSpot echoes commands unless told this; Tenure never does.
    if (strcasecmp(line, "quiet") == 0) return;
    size_t name_length = strcspn(line, ", ");
    for (int command = 0; command < COMMAND_COUNT; command++) {
        if (strlen(command_names[command]) != name_length ||
            strncasecmp(line, command_names[command], name_length) != 0)
            continue;
        char *pattern = parse_pattern(line + name_length + strspn(line + name_length, ", "));
        if (pattern)
            VECTOR_PUSH(&patterns[command], pattern);
        else
            text_printf(warnings, "CompileCommand '%s' is ignored: expected %s,Class::method\n",
                        line, command_names[command]);
        return;
    }
    text_printf(warnings, "CompileCommand '%s' has no effect in Tenure\n", line);
}

void compile_commands_parse(const char *commands, struct text *warnings) {
    AUTO_FREE char *copy = xstrdup(commands);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
        if (*line) parse_command(line, warnings);
}

static bool matches(enum compile_command command, const struct method *method) {
    if (!patterns[command].count) return false;
    AUTO_TEXT name = {0};
    append_dotted(&name, method->holder->name->text, method->holder->name->length, false);
    text_printf(&name, "::%s", method->name->text);
    append_dotted(&name, method->descriptor->text, method->descriptor->length, false);
    for (uint32_t i = 0; i < patterns[command].count; i++)
        if (fnmatch(patterns[command].items[i], text_string(&name), 0) == 0) return true;
    return false;
}

bool compile_command_applies(enum compile_command command, const struct method *method) {
    if (command == COMMAND_EXCLUDE && patterns[COMMAND_COMPILE_ONLY].count &&
        !matches(COMMAND_COMPILE_ONLY, method))
        return true;
    return matches(command, method) ||
           (command == COMMAND_DONT_INLINE && matches(COMMAND_EXCLUDE, method));
}
