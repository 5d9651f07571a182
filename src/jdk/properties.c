// properties.c: the system properties that the VM gives the class library.

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

#include "base/parse.h"
#include "jdk/options.h"

// Debian's folders for JNI libraries, then the usual ones.
#define SYSTEM_LIBRARY_PATH                                                       \
    "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:" \
    "/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib"

// No -D changes these.
static const struct property fixed_properties[] = {
    {"java.vm.specification.name", "Java Virtual Machine Specification"},
    {"java.vm.specification.vendor", "Oracle Corporation"},
    {"java.vm.specification.version", "17"},
    {"java.vm.name", VM_NAME},
    {"java.vm.version", TENURE_VERSION},
    {"java.vm.vendor", "The Tenure authors"},
    {"jdk.debug", "release"},
};

// jdk.internal.module.ModuleBootstrap reads these. The first NUMBERED_MODULE_OPTIONS may be
// repeated, and become KEY.0, KEY.1 and so on.
static const struct {
    const char *option, *key;
} module_options[] = {
    {"--add-modules=", "jdk.module.addmods"},
    {"--add-reads=", "jdk.module.addreads"},
    {"--add-exports=", "jdk.module.addexports"},
    {"--add-opens=", "jdk.module.addopens"},
    {"--patch-module=", "jdk.module.patch"},
    {"--enable-native-access=", "jdk.module.enable.native.access"},
    {"--module-path=", "jdk.module.path"},
    {"--upgrade-module-path=", "jdk.module.upgrade.path"},
    {"--limit-modules=", "jdk.module.limitmods"},
};

static struct property *find(const struct arguments *arguments, const char *key) {
    for (uint32_t i = 0; i < arguments->properties.count; i++)
        if (!strcmp(arguments->properties.items[i].key, key))
            return &arguments->properties.items[i];
    return NULL;
}

bool arguments_have_property_prefix(const struct arguments *arguments, const char *prefix) {
    for (uint32_t i = 0; i < arguments->properties.count; i++)
        if (strncmp(arguments->properties.items[i].key, prefix, strlen(prefix)) == 0) return true;
    return false;
}

const char *arguments_property(const struct arguments *arguments, const char *key) {
    const struct property *property = find(arguments, key);
    return property ? property->value : NULL;
}

static void put(struct arguments *arguments, const char *key, const char *value) {
    struct property *property = find(arguments, key);
    if (property)
        property->value = value;
    else
        VECTOR_PUSH(&arguments->properties, (struct property){key, value});
}

// This library is HOME/lib/server/libjvm.so. Only the folder is resolved: were the file a link,
// its target would lie outside HOME.
static const char *find_java_home(struct arena *strings) {
    Dl_info library;
    CHECK(dladdr((void *)find_java_home, &library), "cannot find the path of libjvm.so");
    AUTO_FREE char *path = xformat(
        "%.*s../..", (int)(basename(library.dli_fname) - library.dli_fname), library.dli_fname);
    AUTO_FREE char *home = realpath(path, NULL);
    CHECK(home, "cannot find the JDK at %s: %m", path);
    return arena_format(strings, "%s", home);
}

void properties_set_defaults(struct arguments *arguments) {
    struct arena *strings = &arguments->strings;
    for (size_t i = 0; i < COUNT_OF(fixed_properties); i++)
        VECTOR_PUSH(&arguments->properties, fixed_properties[i]);
    arguments->java_home = find_java_home(strings);
    put(arguments, "java.home", arguments->java_home);
    put(arguments, "sun.boot.library.path", arena_format(strings, "%s/lib", arguments->java_home));
    put(arguments, "java.class.path", arena_format(strings, "%s", getenv("CLASSPATH") ?: ""));
    const char *user_path = getenv("LD_LIBRARY_PATH");
    put(arguments, "java.library.path",
        user_path ? arena_format(strings, "%s:" SYSTEM_LIBRARY_PATH, user_path)
                  : SYSTEM_LIBRARY_PATH);
}

static bool is_reserved(const char *key) {
    for (size_t i = 0; i < COUNT_OF(fixed_properties); i++)
        if (!strcmp(key, fixed_properties[i].key)) return true;
    for (size_t i = 0; i < COUNT_OF(module_options); i++) {
        const char *rest = skip_prefix(key, module_options[i].key);
        if (rest && (!*rest || *rest == '.')) return true;
    }
    return false;
}

bool properties_define(struct option_parser *parser, const char *definition) {
    struct arguments *arguments = parser->arguments;
    char *rest = arena_format(&arguments->strings, "%s", definition);
    const char *key = strsep(&rest, "=");
    const char *value = rest ?: "";
    bool is_empty = !*value || !strcmp(value, "\"\"");
    if (!is_empty && (!strcmp(key, "java.ext.dirs") || !strcmp(key, "java.endorsed.dirs")))
        return option_fail(parser, "%s is not supported. Use -classpath instead.", parser->option);
    if (is_reserved(key)) {
        option_warn(parser, "Ignoring %s: the VM sets that property", parser->option);
        return true;
    }
    if (!strcmp(key, "sun.boot.library.path"))
        value =
            arena_format(&arguments->strings, "%s:%s", arguments_property(arguments, key), value);
    put(arguments, key, value);
    if (!skip_prefix(key, "com.sun.management")) return true;
    parser->option = "--add-modules=jdk.management.agent";
    return properties_take_module_option(parser);
}

bool properties_take_module_option(struct option_parser *parser) {
    for (size_t i = 0; i < COUNT_OF(module_options); i++) {
        const char *value = skip_prefix(parser->option, module_options[i].option);
        if (!value) continue;
        const char *key = module_options[i].key;
        if (i < NUMBERED_MODULE_OPTIONS)
            key = arena_format(&parser->arguments->strings, "%s.%u", key,
                               parser->module_option_counts[i]++);
        put(parser->arguments, key, value);
        return true;
    }
    return false;
}

void properties_derive_from_options(struct arguments *arguments, const struct flags *flags) {
    const char *mode = flags->UseInterpreter ? "mixed mode" : "compiled mode";
    put(arguments, "java.vm.info", flags->UseCompiler ? mode : "interpreted mode");
    if (flags->UseCompiler) put(arguments, "sun.management.compiler", "Tenure 64-Bit Compiler");
    if (FLAG_IS_GIVEN(flags, MaxDirectMemorySize))
        put(arguments, "sun.nio.MaxDirectMemorySize",
            arena_format(&arguments->strings, "%" PRIu64, flags->MaxDirectMemorySize));

    AUTO_TEXT path = {0};
    for (uint32_t i = 0; i < arguments->boot_class_path_append.count; i++)
        text_printf(&path, "%s%s", i ? ":" : "", arguments->boot_class_path_append.items[i]);
    if (path.length)
        put(arguments, "jdk.boot.class.path.append",
            arena_format(&arguments->strings, "%s", path.bytes));
}
