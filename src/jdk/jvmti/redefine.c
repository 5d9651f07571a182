// redefine.c: giving loaded classes new method bodies.
//
// No code or constant is ever changed. The new file becomes a second struct class, a version, and
// the class's own methods forward to the version's. So vtables, call sites, method handles and JNI
// ids stay valid, and a running frame keeps its bytecode, its constants and its line numbers.
#include <string.h>

#include "class/class_build.h"
#include "class/verifier/verifier.h"
#include "jdk/jvmti/environment.h"
#include "jdk/jvmti/schema.h"
#include "jdk/jvmti/transform.h"
#include "runtime/access.h"
#include "runtime/boot_path.h"
#include "runtime/class_unload.h"
#include "runtime/compiled.h"
#include "runtime/exception.h"
#include "runtime/mirror.h"
#include "runtime/vm.h"

static bool is_modifiable(const struct class *class) {
    return !(class->traits & (CLASS_ARRAY | CLASS_PRIMITIVE | CLASS_HIDDEN));
}

static const struct class *newest_version(const struct class *class) {
    return LOAD_ACQUIRE(&class->newest_version) ?: class;
}

static struct bytes file_of(const struct class *version) {
    return (struct bytes){version->constants->file, version->file_bytes};
}

// libinstrument passes on only the kind of error.
static jvmtiError explain_exception(struct thread *thread, const struct class *class) {
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *message = exception_message(thread->exception);
    LOG_INFO(&vm.log, CLASS_LOAD, "%s was not redefined: %s", name, message ? message : "");
    return jvmti_error_for_exception(thread);
}

// Runs the code of the file as code of `class`: with its type, its statics and its nest.
static struct class *build_version(struct class *class, struct class_file *file) {
    struct class outline = {
        .name = class->name,
        .super = class->super,
        .loader = class->loader,
        .group = class->group,
        .package = class->package,
        .access = file->access,
        .traits = class->traits,
        .interfaces = class->interfaces,
        .interface_count = class->interface_count,
        .interface_table = class->interface_table,
        .interface_mask = class->interface_mask,
        .mirror = class->mirror,
        .nest_host = class->nest_host,
        .state = CLASS_LINKED,
        .original = class,
    };
    file->start = class_keep_bytes(class, (struct bytes){file->start, (uint32_t)file->length}).data;
    struct class *version = class_build(&outline, file, loader_is_jdk(class->loader));
    memcpy(version->display, class->display, sizeof class->display);
    version->constants->resolved[file->this_index] = class;
    return version;
}

// The caller installs or discards *version, whatever the outcome.
static jvmtiError load_version(struct thread *thread, struct class *class, struct bytes bytes,
                               struct class **version) {
    bool verifies = vm.flags.BytecodeVerificationRemote && !(class->traits & CLASS_MAGIC_ACCESSOR);
    AUTO_CLASS_FILE file = {
        .start = bytes.data,
        .length = bytes.length,
        .checks = verifies ? FORMAT_STRICT : FORMAT_ANY_NAMES,
        .preview_enabled = preview_is_enabled(),
    };
    if (!class_file_read(&file)) {
        throw_new(thread, file.error_class, "%s", file.error);
        return explain_exception(thread, class);
    }
    jvmtiError error = schema_compare_header(class, &file);
    if (error) return error;
    if (!class_link(thread, class) || !class_nest_host(thread, class) ||
        !metaspace_make_room(thread, bytes.length))
        return explain_exception(thread, class);
    *version = build_version(class, &file);
    error = schema_compare(class, *version);
    return !error && verifies && !class_verify(thread, *version) ? explain_exception(thread, class)
                                                                 : error;
}

// With no bytes, retransforms; that makes no version if it changes nothing.
static jvmtiError make_version(struct thread *thread, const jvmtiClassDefinition *definition,
                               struct class **version) {
    struct class *class = class_of_ref(definition->klass);
    if (!class || LOAD_ACQUIRE(&class->state) == CLASS_FAILED) return JVMTI_ERROR_INVALID_CLASS;
    if (!is_modifiable(class)) return JVMTI_ERROR_UNMODIFIABLE_CLASS;

    const struct class *newest = newest_version(class);
    struct bytes current = file_of(newest);
    AUTO_TRANSFORMATION transformation = {
        .loader = class->loader,
        .name = class->name->text,
        .redefined = class,
        .protection_domain = handle_new(thread, class_protection_domain(class)),
        .retransforms = !definition->class_bytes,
        .file = {definition->class_bytes, (uint32_t)definition->class_byte_count},
    };
    if (transformation.retransforms)
        transformation.file = newest->retransform_input.data ? newest->retransform_input : current;
    if (transformation_run(thread, &transformation))
        module_admit_agents(thread, class_module(class));
    if (transformation.retransforms && transformation.file.length == current.length &&
        !memcmp(transformation.file.data, current.data, current.length))
        return JVMTI_ERROR_NONE;

    jvmtiError error = load_version(thread, class, transformation.file, version);
    if (error) return error;
    (*version)->retransform_input = transformation.retransforms
                                        ? transformation.retransform_input
                                        : class_keep_bytes(class, transformation.retransform_input);
    return JVMTI_ERROR_NONE;
}

// The world is stopped.
static void install(struct class *version) {
    struct class *class = version->original;
    jit_class_redefined(class);
    FOR_EACH_METHOD (method, class) {
        if (!method->code) continue;
        method->replacement = class_declared_method(version, method->name, method->descriptor);
        method->entry = replacement_bridge;
        STORE_RELEASE(&method->kind, METHOD_REPLACED);
    }
    version->next_in_group = class->newest_version;
    STORE_RELEASE(&class->newest_version, version);
    AUTO_FREE char *name = class_external_name(class);
    LOG_INFO(&vm.log, CLASS_LOAD, "%s source: __VM_RedefineClasses__", name);
}

// All of the classes change at one moment, or none does.
static jvmtiError redefine(jint count, const jvmtiClassDefinition *definitions) {
    if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    ENTER_VM_AS(current_thread);
    AUTO_FREE struct class **versions = xcalloc((size_t)count + 1, sizeof(struct class *));
    jvmtiError error = JVMTI_ERROR_NONE;
    size_t made = 0;
    for (jint i = 0; !error && i < count; i++) {
        error = make_version(thread, &definitions[i], &versions[made]);
        made += versions[made] != NULL;
    }
    if (error) {
        while (made) class_discard(versions[--made]);
    } else if (made) {
        world_stop(thread);
        for (size_t i = 0; i < made; i++) install(versions[i]);
        world_resume(thread);
    }
    return error;
}

static jvmtiError RedefineClasses(UNUSED jvmtiEnv *env, jint count,
                                  const jvmtiClassDefinition *definitions) {
    for (jint i = 0; i < count; i++) {
        if (!definitions[i].class_bytes) return JVMTI_ERROR_NULL_POINTER;
        if (definitions[i].class_byte_count <= 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    }
    return redefine(count, definitions);
}

static jvmtiError RetransformClasses(UNUSED jvmtiEnv *env, jint count, const jclass *classes) {
    AUTO_FREE jvmtiClassDefinition *definitions =
        xcalloc((size_t)MAX(count, 1), sizeof *definitions);
    for (jint i = 0; i < count; i++) definitions[i].klass = classes[i];
    return redefine(count, definitions);
}

static jvmtiError IsModifiableClass(UNUSED jvmtiEnv *env, jclass class, jboolean *modifiable) {
    ENTER_VM_AS(current_thread);
    if (!class_of_ref(class)) return JVMTI_ERROR_INVALID_CLASS;
    *modifiable = is_modifiable(class_of_ref(class));
    return JVMTI_ERROR_NONE;
}

void jvmti_install_redefinition(struct jvmtiInterface_1_ *table) {
    INSTALL_JVMTI(RedefineClasses);
    INSTALL_JVMTI(RetransformClasses);
    INSTALL_JVMTI(IsModifiableClass);
}
