// options.c: what each option means. Most -X options are another spelling of some -XX flags.

#include "jdk/options.h"

#include <inttypes.h>
#include <string.h>

#include "base/parse.h"

enum { SMALLEST_STACK_KB = 136 };

bool option_fail(struct option_parser *parser, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&parser->error, format, arguments);
    va_end(arguments);
    return false;
}

void option_warn(struct option_parser *parser, const char *format, ...) {
    AUTO_TEXT message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    log_print_stderr(parser->log, VM_NAME " warning: %s\n", text_string(&message));
}

static bool has_no_effect(struct option_parser *parser, UNUSED const char *rest) {
    option_warn(parser, "Ignoring %s: it has no effect in Tenure", parser->option);
    return true;
}

static bool refuse_recording(struct option_parser *parser, UNUSED const char *rest) {
    return option_fail(parser, "Cannot obey %s: Tenure has no Flight Recorder", parser->option);
}

// -XX flags

static bool is_hotspot_flag(const char *name) {
    for (size_t i = 0; i < hotspot_flag_count; i++)
        if (!strcmp(name, hotspot_flag_names[i])) return true;
    return false;
}

static bool refuse_unknown_flag(struct option_parser *parser, const char *name,
                                const char *setting) {
    struct spelling spelling = {.word = name};
    for (size_t i = 0; i < FLAG_COUNT; i++) spelling_offer(&spelling, flag_table[i].name);
    for (size_t i = 0; i < hotspot_flag_count; i++)
        spelling_offer(&spelling, hotspot_flag_names[i]);
    option_fail(parser, "Unrecognized VM option '%s'", setting);
    if (!spelling.nearest) return false;
    const struct flag *flag = flag_find(spelling.nearest);
    bool is_switch = flag && flag->type == FLAG_TYPE_bool;
    return option_fail(parser, "\nDid you mean '%s%s%s'?", is_switch ? "(+/-)" : "",
                       spelling.nearest, flag && !is_switch ? "=<value>" : "");
}

static bool set_flag(struct option_parser *parser, const struct flag *flag, const char *value) {
    const char *earlier_commands = parser->flags->CompileCommand;
    if (flag == &flag_table[FLAG_ID_CompileCommand] && earlier_commands)
        value = arena_format(&parser->arguments->strings, "%s\n%s", earlier_commands, value);
    AUTO_TEXT reason = {0};
    return flag_parse(parser->flags, flag, value, parser->origin, &reason) ||
           option_fail(parser, "%s\nImproperly specified VM option '%s'", text_string(&reason),
                       skip_prefix(parser->option, "-XX:") ?: parser->option);
}

// `setting` is +Name, -Name or Name=value.
static bool apply_flag(struct option_parser *parser, const char *setting) {
    bool has_sign = *setting == '+' || *setting == '-';
    const char *value = *setting == '+' ? "true" : "false";
    setting += has_sign;
    const char *equals = strchrnul(setting, '=');
    AUTO_FREE char *name = xformat("%.*s", (int)(equals - setting), setting);

    const struct flag *flag = flag_find(strcmp(name, "PermSize") ? name : "MetaspaceSize");
    if (!flag) {
        if (is_hotspot_flag(name)) return has_no_effect(parser, NULL);
        return parser->ignore_unrecognized || refuse_unknown_flag(parser, name, setting);
    }
    if (flag->type == FLAG_TYPE_bool) {
        if (!has_sign || *equals)
            return option_fail(parser,
                               "Missing +/- setting for VM option '%s': write -XX:+%s or -XX:-%s",
                               setting, name, name);
        return set_flag(parser, flag, value);
    }
    if (has_sign || !*equals)
        return option_fail(parser, "%s VM option '%s': write -XX:%s=<value>",
                           has_sign ? "Unexpected +/- setting in" : "Improperly specified", setting,
                           name);
    return set_flag(parser, flag, equals + 1);
}

// Sizes

static bool read_size(struct option_parser *parser, const char *what, const char *text,
                      uint64_t least, uint64_t *bytes) {
    return (parse_size(text, bytes) && *bytes >= least) ||
           option_fail(parser, "Invalid %s size: %s", what, parser->option);
}

static bool set_maximum_heap(struct option_parser *parser, const char *size) {
    uint64_t bytes;
    if (!read_size(parser, "maximum heap", size, 1, &bytes)) return false;
    FLAG_SET(parser->flags, MaxHeapSize, bytes, parser->origin);
    return true;
}

static bool set_initial_heap(struct option_parser *parser, const char *size) {
    uint64_t bytes;
    if (!read_size(parser, "initial heap", size, 0, &bytes)) return false;
    FLAG_SET(parser->flags, MinHeapSize, bytes, parser->origin);
    FLAG_SET(parser->flags, InitialHeapSize, bytes, parser->origin);
    return true;
}

static bool set_young_size(struct option_parser *parser, const char *size) {
    uint64_t bytes;
    if (!read_size(parser, "initial young generation", size, 1, &bytes)) return false;
    FLAG_SET(parser->flags, NewSize, bytes, parser->origin);
    FLAG_SET(parser->flags, MaxNewSize, bytes, parser->origin);
    return true;
}

static bool set_stack_size(struct option_parser *parser, const char *size) {
    uint64_t bytes;
    if (!read_size(parser, "thread stack", size, 0, &bytes)) return false;
    AUTO_FREE char *kilobytes = xformat("%" PRIu64, bytes / KB + (bytes % KB != 0));
    return set_flag(parser, &flag_table[FLAG_ID_ThreadStackSize], kilobytes);
}

// Logs

static bool configure_log(struct option_parser *parser, const char *specification) {
    if (!strcmp(specification, "help")) {
        AUTO_TEXT help = {0};
        log_describe(&help);
        log_print_stdout(parser->log, "%s", text_string(&help));
        exit(0);
    }
    AUTO_TEXT reason = {0};
    return log_configure(parser->log, specification, &reason) ||
           option_fail(parser, "Invalid -Xlog option '%s': %s", parser->option,
                       text_string(&reason));
}

static bool set_gc_log_path(struct option_parser *parser, const char *path) {
    parser->gc_log_path = path;
    return true;
}

// The file gets JDK 8's format if its flags ask for that, and else the unified one.
static bool open_gc_log(struct option_parser *parser) {
    struct flags *flags = parser->flags;
    struct log_rotation rotation = {0};
    if (flags->UseGCLogFileRotation)
        rotation = (struct log_rotation){flags->NumberOfGCLogFiles, flags->GCLogFileSize};
    if (flags->PrintGC || flags->PrintGCDetails) {
        if (FLAG_IS_DEFAULT(flags, PrintGCTimeStamps))
            FLAG_SET_ERGONOMIC(flags, PrintGCTimeStamps, true);
        return log_redirect_plain(parser->log, parser->gc_log_path, rotation, &parser->error);
    }
    AUTO_FREE char *specification =
        flags->UseGCLogFileRotation
            ? xformat("gc:file=\"%s\"::filecount=%lu,filesize=%lu", parser->gc_log_path,
                      rotation.file_count, rotation.file_bytes)
            : xformat("gc:file=\"%s\"", parser->gc_log_path);
    return log_configure(parser->log, specification, &parser->error);
}

// Classes

static bool add_assertion_option(struct option_parser *parser, const char *pattern, bool enabled) {
    struct arguments *arguments = parser->arguments;
    size_t length = strlen(pattern);
    bool is_package = length >= 3 && !strcmp(pattern + length - 3, "...");
    const char *name =
        arena_format(&arguments->strings, "%.*s", (int)length - 3 * is_package, pattern);
    if (!length)
        arguments->assertions.user_default = enabled;
    else
        VECTOR_PUSH(is_package ? &arguments->assertions.packages : &arguments->assertions.classes,
                    (struct assertion_option){name, enabled});
    return true;
}

static bool enable_assertions(struct option_parser *parser, const char *pattern) {
    return add_assertion_option(parser, pattern, true);
}

static bool disable_assertions(struct option_parser *parser, const char *pattern) {
    return add_assertion_option(parser, pattern, false);
}

static bool set_system_assertions(struct option_parser *parser, UNUSED const char *rest) {
    parser->arguments->assertions.system_default = parser->option[1] == 'e';
    return true;
}

static bool enable_preview(struct option_parser *parser, UNUSED const char *rest) {
    parser->arguments->enable_preview = true;
    return true;
}

static bool append_boot_class_path(struct option_parser *parser, const char *list) {
    char *rest = arena_format(&parser->arguments->strings, "%s", list);
    for (const char *entry; (entry = strsep(&rest, ":"));)
        if (*entry) VECTOR_PUSH(&parser->arguments->boot_class_path_append, entry);
    return true;
}

static bool patch_module(struct option_parser *parser, const char *patch) {
    char *paths = arena_format(&parser->arguments->strings, "%s", patch);
    const char *module = strsep(&paths, "=");
    if (!paths) return option_fail(parser, "Missing '=' after module name: %s", parser->option);
    VECTOR_PUSH(&parser->arguments->patched_modules, (struct property){module, paths});
    return properties_take_module_option(parser);
}

static bool refuse_boot_class_path(struct option_parser *parser, UNUSED const char *rest) {
    return option_fail(
        parser, "%s is no longer a supported option: use --patch-module or -Xbootclasspath/a",
        parser->option);
}

// agents_start finds it among the options.
static bool accept_java_agent(struct option_parser *parser, const char *jar) {
    return *jar || option_fail(parser, "Missing the agent's jar: %s", parser->option);
}

static bool refuse_agent(struct option_parser *parser, UNUSED const char *rest) {
    return option_fail(parser,
                       "Cannot load %s: Tenure runs Java agents (-javaagent), but no native ones, "
                       "and so no debugger",
                       parser->option);
}

// The tables

// These ask for what Tenure always does.
static const char *const satisfied_options[] = {
    "-server",
    "-client",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:+UseContainerSupport",
    "-XX:-TieredCompilation",
    "-XX:-UseBiasedLocking",
    "-XX:+CMSClassUnloadingEnabled",
    "-XX:+CMSParallelRemarkEnabled",
    "-XX:+UseCMSCompactAtFullCollection",
};

static const struct {
    const char *option;
    const char *meaning[2];
} synonyms[] = {
    {"-Xshare:auto", {"-XX:+UseSharedSpaces"}},
    {"-Xshare:on", {"-XX:+UseSharedSpaces"}},
    {"-Xshare:off", {"-XX:-UseSharedSpaces"}},
    {"-Xshare:dump", {"-XX:+DumpSharedSpaces"}},
    {"-Xint", {"-XX:+UseInterpreter", "-XX:-UseCompiler"}},
    {"-Xmixed", {"-XX:+UseInterpreter", "-XX:+UseCompiler"}},
    {"-Xcomp", {"-XX:-UseInterpreter", "-XX:+UseCompiler"}},
    {"-Xbatch", {"-XX:-BackgroundCompilation"}},
    {"-Xrs", {"-XX:+ReduceSignalUsage"}},
    {"-Xnoclassgc", {"-XX:-ClassUnloading"}},
    {"-Xverify:all", {"-XX:+BytecodeVerificationLocal", "-XX:+BytecodeVerificationRemote"}},
    {"-Xverify:remote", {"-XX:-BytecodeVerificationLocal", "-XX:+BytecodeVerificationRemote"}},
    {"-Xverify:none", {"-XX:-BytecodeVerificationLocal", "-XX:-BytecodeVerificationRemote"}},
    {"-Xverify", {"-Xverify:all"}},
    {"-Xfuture", {"-Xverify:all"}},
    {"-Xlog", {"-Xlog:all"}},
    {"-verbose", {"-verbose:class"}},
    {"-verbose:class", {"-Xlog:class+load,class+unload"}},
    {"-verbose:gc", {"-Xlog:gc"}},
    {"-verbose:jni", {"-Xlog:jni+resolve=debug"}},
    {"-verbose:module", {"-Xlog:module"}},
    {"-XX:+TraceClassLoading", {"-Xlog:class+load"}},
    {"-XX:+TraceClassUnloading", {"-Xlog:class+unload"}},
};

// A pattern that ends in * takes any option that starts with it, and its handler gets the rest.
static const struct {
    const char *pattern;
    bool (*handle)(struct option_parser *parser, const char *rest);
} handlers[] = {
    {"-D*", properties_define},
    {"-XX:StartFlightRecording*", refuse_recording},
    {"-XX:*", apply_flag},
    {"-Xmx*", set_maximum_heap},
    {"-Xms*", set_initial_heap},
    {"-Xmn*", set_young_size},
    {"-Xss*", set_stack_size},
    {"-Xlog:*", configure_log},
    {"-Xloggc:*", set_gc_log_path},
    {"-ea", enable_assertions},
    {"-ea:*", enable_assertions},
    {"-enableassertions", enable_assertions},
    {"-enableassertions:*", enable_assertions},
    {"-da", disable_assertions},
    {"-da:*", disable_assertions},
    {"-disableassertions", disable_assertions},
    {"-disableassertions:*", disable_assertions},
    {"-esa", set_system_assertions},
    {"-enablesystemassertions", set_system_assertions},
    {"-dsa", set_system_assertions},
    {"-disablesystemassertions", set_system_assertions},
    {"--enable-preview", enable_preview},
    {"--patch-module=*", patch_module},
    {"-Xbootclasspath/a:*", append_boot_class_path},
    {"-Xbootclasspath*", refuse_boot_class_path},
    {"-agentlib:*", refuse_agent},
    {"-agentpath:*", refuse_agent},
    {"-javaagent:*", accept_java_agent},
    {"-Xrun*", refuse_agent},
    {"-Xcheck:jni", has_no_effect},
    {"-Xdebug", has_no_effect},
    {"-Xnoagent", has_no_effect},
    {"--illegal-access=*", has_no_effect},
};

// Returns the part of `option` that the pattern's * stands for, or NULL if it does not match.
static const char *match(const char *pattern, const char *option) {
    size_t length = strcspn(pattern, "*");
    if (strncmp(option, pattern, length) != 0) return NULL;
    return pattern[length] || !option[length] ? option + length : NULL;
}

static bool refuse_unknown_option(struct option_parser *parser) {
    struct spelling spelling = {.word = parser->option};
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) spelling_offer(&spelling, synonyms[i].option);
    option_fail(parser, "Unrecognized option: %s", parser->option);
    if (spelling.nearest && spelling.distance <= 2)
        option_fail(parser, "\nDid you mean '%s'?", spelling.nearest);
    return false;
}

bool option_apply(struct option_parser *parser) {
    for (size_t i = 0; i < COUNT_OF(satisfied_options); i++)
        if (!strcmp(parser->option, satisfied_options[i])) return true;
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        if (strcmp(parser->option, synonyms[i].option) != 0) continue;
        for (size_t j = 0; j < COUNT_OF(synonyms[i].meaning) && synonyms[i].meaning[j]; j++) {
            parser->option = synonyms[i].meaning[j];
            if (!option_apply(parser)) return false;
        }
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        const char *rest = match(handlers[i].pattern, parser->option);
        if (rest) return handlers[i].handle(parser, rest);
    }
    if (properties_take_module_option(parser)) return true;
    // The invocation API lets only the options that belong to some VM go unrecognized.
    bool vm_specific = skip_prefix(parser->option, "-X") || skip_prefix(parser->option, "_");
    return (parser->ignore_unrecognized && vm_specific) || refuse_unknown_option(parser);
}

bool options_finish(struct option_parser *parser) {
    struct flags *flags = parser->flags;
    if (flags->ThreadStackSize && flags->ThreadStackSize < SMALLEST_STACK_KB)
        return option_fail(
            parser, "The Java thread stack size specified is too small. Specify at least %dk",
            SMALLEST_STACK_KB);
    if (!flags->UseInterpreter && !flags->UseCompiler)
        return option_fail(parser,
                           "-XX:-UseInterpreter and -XX:-UseCompiler leave nothing to run code");
    if (!flags->UseInterpreter) FLAG_SET_ERGONOMIC(flags, BackgroundCompilation, false);
    if (FLAG_IS_GIVEN(flags, MaxPermSize)) {
        option_warn(parser, "MaxPermSize limits Metaspace in Tenure; JDK 8 ignored it");
        FLAG_SET_ERGONOMIC(flags, MaxMetaspaceSize,
                           MIN(flags->MaxMetaspaceSize, flags->MaxPermSize));
    }
    return !parser->gc_log_path || open_gc_log(parser);
}
