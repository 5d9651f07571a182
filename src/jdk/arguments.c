// arguments.c: gathers the options from all their sources, and applies them in order.

#include "jdk/arguments.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/parse.h"
#include "jdk/options.h"

#define LARGEST_OPTIONS_FILE_BYTES (1 * MB)

struct gathered_option {
    const char *text;
    enum flag_origin origin;
};

struct gatherer {
    struct option_parser *parser;
    struct arena *strings;
    VECTOR(struct gathered_option) options;
    bool in_options_file;
};

static bool gather(struct gatherer *gatherer, const char *option, enum flag_origin origin);

// Splits at white space outside quotes. In a -XX:Flags file, # starts a comment and the options
// lack their "-XX:".
static bool gather_words(struct gatherer *gatherer, const char *source, const char *next,
                         enum flag_origin origin) {
    bool is_flags_file = origin == FLAG_CONFIG_FILE;
    while (*(next += strspn(next, " \t\n\v\f\r"))) {
        if (is_flags_file && *next == '#') {
            next = strchrnul(next, '\n');
            continue;
        }
        AUTO_TEXT word = {0};
        if (is_flags_file) text_append(&word, "-XX:");
        for (; *next && !isspace((unsigned char)*next); next++) {
            if (*next != '"' && *next != '\'') {
                text_append_char(&word, *next);
                continue;
            }
            const char *closing = strchr(next + 1, *next);
            if (!closing) return option_fail(gatherer->parser, "Unmatched quote in %s", source);
            text_append_bytes(&word, next + 1, (size_t)(closing - next - 1));
            next = closing;
        }
        if (!gather(gatherer, text_string(&word), origin)) return false;
    }
    return true;
}

static bool gather_file(struct gatherer *gatherer, const char *path, enum flag_origin origin) {
    struct option_parser *parser = gatherer->parser;
    if (gatherer->in_options_file)
        return option_fail(parser, "An options file may not name another: '%s'", path);
    AUTO_TEXT contents = {0};
    if (!text_append_file(&contents, path, LARGEST_OPTIONS_FILE_BYTES))
        return option_fail(parser, "Could not read options file '%s': %m", path);
    const char *words = text_string(&contents);
    if (strlen(words) != contents.length)
        return option_fail(parser, "Options file '%s' holds NUL bytes: save it as UTF-8", path);
    gatherer->in_options_file = true;
    bool gathered =
        gather_words(gatherer, path, skip_prefix(words, "\xef\xbb\xbf") ?: words, origin);
    gatherer->in_options_file = false;
    return gathered;
}

static bool gather(struct gatherer *gatherer, const char *option, enum flag_origin origin) {
    const char *path;
    if ((path = skip_prefix(option, "-XX:VMOptionsFile=")))
        return gather_file(gatherer, path, origin);
    if ((path = skip_prefix(option, "-XX:Flags="))) {
        bool in_options_file = gatherer->in_options_file;
        gatherer->in_options_file = origin == FLAG_CONFIG_FILE;
        bool gathered = gather_file(gatherer, path, FLAG_CONFIG_FILE);
        gatherer->in_options_file = in_options_file;
        return gathered;
    }
    VECTOR_PUSH(&gatherer->options,
                (struct gathered_option){arena_format(gatherer->strings, "%s", option), origin});
    return true;
}

static bool gather_environment(struct gatherer *gatherer, const char *variable) {
    const char *words = secure_getenv(variable);
    if (!words) return true;
    log_print_stderr(gatherer->parser->log, "Picked up %s: %s\n", variable, words);
    return gather_words(gatherer, variable, words, FLAG_ENVIRONMENT);
}

// Returns whether the option is one of the embedder's hooks.
static bool take_hook(struct arguments *arguments, const JavaVMOption *option) {
    if (!strcmp(option->optionString, "vfprintf"))
        arguments->vfprintf_hook = option->extraInfo;
    else if (!strcmp(option->optionString, "exit"))
        arguments->exit_hook = option->extraInfo;
    else if (!strcmp(option->optionString, "abort"))
        arguments->abort_hook = option->extraInfo;
    else
        return false;
    return true;
}

PRINTF_LIKE(3, 4)
static void call_vfprintf_hook(const struct arguments *arguments, FILE *stream, const char *format,
                               ...) {
    va_list values;
    va_start(values, format);
    arguments->vfprintf_hook(stream, format, values);
    va_end(values);
}

static void print_through_hook(void *arguments, int file, const char *text) {
    call_vfprintf_hook(arguments, file == STDERR_FILENO ? stderr : stdout, "%s", text);
}

static bool gather_all(struct gatherer *gatherer, const JavaVMInitArgs *init_args) {
    struct option_parser *parser = gatherer->parser;
    for (jint i = 0; i < init_args->nOptions; i++)
        take_hook(parser->arguments, &init_args->options[i]);
    if (parser->arguments->vfprintf_hook) {
        parser->log->console = print_through_hook;
        parser->log->console_context = parser->arguments;
    }
    if (!gather_environment(gatherer, "JAVA_TOOL_OPTIONS")) return false;
    for (jint i = 0; i < init_args->nOptions; i++) {
        const JavaVMOption *option = &init_args->options[i];
        if (!take_hook(parser->arguments, option) &&
            !gather(gatherer, option->optionString, FLAG_COMMAND_LINE))
            return false;
    }
    return gather_environment(gatherer, "_JAVA_OPTIONS");
}

static bool was_given(const struct gatherer *gatherer, const char *option) {
    for (uint32_t i = 0; i < gatherer->options.count; i++)
        if (!strcmp(gatherer->options.items[i].text, option)) return true;
    return false;
}

static bool is_added_by_launcher(const char *option) {
    return skip_prefix(option, "-Djava.class.path") || skip_prefix(option, "-Dsun.java.command") ||
           skip_prefix(option, "-Dsun.java.launcher");
}

static bool apply_gathered(const struct gatherer *gatherer, bool from_flags_file) {
    struct option_parser *parser = gatherer->parser;
    for (uint32_t i = 0; i < gatherer->options.count; i++) {
        struct gathered_option option = gatherer->options.items[i];
        if ((option.origin == FLAG_CONFIG_FILE) != from_flags_file) continue;
        parser->option = option.text;
        parser->origin = option.origin;
        if (!option_apply(parser)) return false;
        if (!is_added_by_launcher(option.text))
            VECTOR_PUSH(&parser->arguments->options, option.text);
    }
    return true;
}

static void print_flags(const struct flags *flags, struct log *log,
                        void (*print)(const struct flags *, struct text *)) {
    AUTO_TEXT text = {0};
    print(flags, &text);
    log_print_stdout(log, "%s", text_string(&text));
}

static bool parse(struct gatherer *gatherer, const JavaVMInitArgs *init_args) {
    struct option_parser *parser = gatherer->parser;
    if (!gather_all(gatherer, init_args)) return false;
    if (was_given(gatherer, "-XX:+PrintFlagsInitial")) {
        print_flags(parser->flags, parser->log, flags_print_table);
        exit(0);
    }
    parser->ignore_unrecognized =
        init_args->ignoreUnrecognized || was_given(gatherer, "-XX:+IgnoreUnrecognizedVMOptions");
    return apply_gathered(gatherer, true) && apply_gathered(gatherer, false) &&
           options_finish(parser);
}

jint arguments_parse(struct arguments *arguments, struct flags *flags, struct log *log,
                     const JavaVMInitArgs *init_args) {
    *arguments = (struct arguments){0};
    flags_init(flags);
    log_init(log);
    properties_set_defaults(arguments);

    struct option_parser parser = {.arguments = arguments, .flags = flags, .log = log};
    struct gatherer gatherer = {.parser = &parser, .strings = &arguments->strings};
    bool parsed = parse(&gatherer, init_args);
    if (parsed)
        properties_derive_from_options(arguments, flags);
    else
        log_print_stderr(log, "%s\n", text_string(&parser.error));
    text_free(&parser.error);
    VECTOR_FREE(&gatherer.options);
    return parsed ? JNI_OK : JNI_EINVAL;
}

void arguments_print_final_flags(const struct flags *flags, struct log *log) {
    if (flags->PrintCommandLineFlags) print_flags(flags, log, flags_print_changed);
    if (flags->PrintFlagsFinal) print_flags(flags, log, flags_print_table);
}

// The latest option for the class wins; failing that, the latest for its innermost package.
bool arguments_assertions_enabled(const struct arguments *arguments, const char *class_name,
                                  bool in_boot_loader) {
    AUTO_FREE char *name = xstrdup(class_name);
    for (char *slash = name; (slash = strchr(slash, '/'));) *slash = '.';
    bool in_unnamed_package = !strchr(name, '.');
    __auto_type options = &arguments->assertions.classes;
    for (;; options = &arguments->assertions.packages) {
        for (uint32_t i = options->count; i-- > 0;)
            if (!strcmp(options->items[i].name, name)) return options->items[i].enabled;
        char *end = in_unnamed_package && *name ? name : strrchr(name, '.');
        if (!end) break;
        *end = '\0';
    }
    return in_boot_loader ? arguments->assertions.system_default
                          : arguments->assertions.user_default;
}
