// arguments.h: from the launcher's options and the environment to flags, logs and properties.
//
// Sources are read in HotSpot's order, and a later one wins: the -XX:Flags file,
// JAVA_TOOL_OPTIONS, the command line, _JAVA_OPTIONS. The result is read-only afterwards.
#pragma once

#include <jni.h>
#include <stdio.h>

#include "base/flags.h"
#include "base/log.h"
#include "base/vector.h"

#define VM_NAME "Tenure 64-Bit Server VM"

struct property {
    const char *key;
    const char *value;
};

// One -ea:NAME or -da:NAME. Names are dotted; a package's has lost its "...".
struct assertion_option {
    const char *name;
    bool enabled;
};

struct arguments {
    const char *java_home;
    VECTOR(struct property) properties;          // all that JVM_GetProperties returns
    VECTOR(const char *) options;                // as RuntimeMXBean.getInputArguments gives them
    VECTOR(const char *) boot_class_path_append; // -Xbootclasspath/a, one folder or jar each
    VECTOR(struct property) patched_modules;     // --patch-module: a module and its path list
    bool enable_preview;

    struct {
        bool user_default, system_default;
        VECTOR(struct assertion_option) classes, packages; // in the order given
    } assertions;

    // The embedder's hooks, or NULL.
    jint (*vfprintf_hook)(FILE *stream, const char *format, va_list arguments);
    void (*exit_hook)(jint status);
    void (*abort_hook)(void);

    struct arena strings;
};

// Initializes `arguments`, `flags` and `log`, then fills them. Returns JNI_OK, or else a JNI error
// after printing the reason. -XX:+PrintFlagsInitial and -Xlog:help print and exit the process.
jint arguments_parse(struct arguments *arguments, struct flags *flags, struct log *log,
                     const JavaVMInitArgs *init_args);

// Obeys PrintFlagsFinal and PrintCommandLineFlags. Call it once ergonomics have set the flags.
void arguments_print_final_flags(const struct flags *flags, struct log *log);

// Returns NULL if there is no such system property.
const char *arguments_property(const struct arguments *arguments, const char *key);
bool arguments_have_property_prefix(const struct arguments *arguments, const char *prefix);

// The answer of JVM_DesiredAssertionStatus. `class_name` may be dotted or have slashes.
bool arguments_assertions_enabled(const struct arguments *arguments, const char *class_name,
                                  bool in_boot_loader);
