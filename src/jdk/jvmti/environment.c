// environment.c: making environments, and their storage, capabilities and events.
#include "jdk/jvmti/environment.h"

#include <string.h>

#include "base/os.h"
#include "jdk/jvmti/transform.h"
#include "runtime/exception.h"

struct environment *first_environment;
jvmtiPhase jvmti_phase = JVMTI_PHASE_LIVE;

static const jvmtiCapabilities potential_capabilities = {
    .can_redefine_classes = 1,
    .can_retransform_classes = 1,
    .can_maintain_original_method_order = 1,
};

static struct environment *environment_of(jvmtiEnv *env) {
    return CONTAINER_OF(env, struct environment, functions);
}

static jvmtiError Allocate(UNUSED jvmtiEnv *env, jlong bytes, unsigned char **memory) {
    if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    *memory = malloc((size_t)bytes);
    return *memory ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError Deallocate(UNUSED jvmtiEnv *env, unsigned char *memory) {
    free(memory);
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetPhase(UNUSED jvmtiEnv *env, jvmtiPhase *phase) {
    *phase = jvmti_phase;
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetEnvironmentLocalStorage(jvmtiEnv *env, void **data) {
    *data = environment_of(env)->storage;
    return JVMTI_ERROR_NONE;
}

static jvmtiError SetEnvironmentLocalStorage(jvmtiEnv *env, const void *data) {
    environment_of(env)->storage = (void *)data;
    return JVMTI_ERROR_NONE;
}

// Here and below, a null thread is the caller, or all threads. No other can be named.
static jvmtiError GetThreadLocalStorage(jvmtiEnv *env, jthread thread, void **data) {
    if (thread) return JVMTI_ERROR_NOT_AVAILABLE;
    *data = pthread_getspecific(environment_of(env)->thread_storage);
    return JVMTI_ERROR_NONE;
}

static jvmtiError SetThreadLocalStorage(jvmtiEnv *env, jthread thread, const void *data) {
    if (thread) return JVMTI_ERROR_NOT_AVAILABLE;
    return pthread_setspecific(environment_of(env)->thread_storage, data)
               ? JVMTI_ERROR_OUT_OF_MEMORY
               : JVMTI_ERROR_NONE;
}

static jvmtiError GetPotentialCapabilities(UNUSED jvmtiEnv *env, jvmtiCapabilities *capabilities) {
    *capabilities = potential_capabilities;
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetCapabilities(jvmtiEnv *env, jvmtiCapabilities *capabilities) {
    *capabilities = environment_of(env)->capabilities;
    return JVMTI_ERROR_NONE;
}

static jvmtiError AddCapabilities(jvmtiEnv *env, const jvmtiCapabilities *capabilities) {
    const uint8_t *wanted = (const uint8_t *)capabilities;
    const uint8_t *potential = (const uint8_t *)&potential_capabilities;
    uint8_t *held = (uint8_t *)&environment_of(env)->capabilities;
    for (size_t i = 0; i < sizeof *capabilities; i++)
        if (wanted[i] & ~potential[i]) return JVMTI_ERROR_NOT_AVAILABLE;
    for (size_t i = 0; i < sizeof *capabilities; i++) held[i] |= wanted[i];
    return JVMTI_ERROR_NONE;
}

static jvmtiError SetEventCallbacks(jvmtiEnv *env, const jvmtiEventCallbacks *given, jint bytes) {
    if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    jvmtiEventCallbacks callbacks = {0};
    if (given) memcpy(&callbacks, given, MIN((size_t)bytes, sizeof callbacks));
    environment_of(env)->vm_init = callbacks.VMInit;
    STORE_RELEASE(&environment_of(env)->load_hook, callbacks.ClassFileLoadHook);
    return JVMTI_ERROR_NONE;
}

static jvmtiError SetEventNotificationMode(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event,
                                           jthread thread, ...) {
    if (thread) return JVMTI_ERROR_NOT_AVAILABLE;
    switch (event) {
    case JVMTI_EVENT_VM_INIT: environment_of(env)->vm_init_enabled = mode == JVMTI_ENABLE; break;
    case JVMTI_EVENT_CLASS_FILE_LOAD_HOOK:
        STORE_RELEASE(&environment_of(env)->load_hook_enabled, mode == JVMTI_ENABLE);
        STORE_RELEASE(&class_define_hook, transform_and_define);
        break;
    default: return JVMTI_ERROR_NOT_AVAILABLE;
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError DisposeEnvironment(jvmtiEnv *env) {
    SetEventCallbacks(env, NULL, 0);
    pthread_key_delete(environment_of(env)->thread_storage);
    return JVMTI_ERROR_NONE;
}

static jvmtiError not_available(void) {
    return JVMTI_ERROR_NOT_AVAILABLE;
}

static void fill_table(struct jvmtiInterface_1_ *table) {
    for (void **entry = (void **)table; entry < (void **)(table + 1); entry++)
        *entry = not_available;
    INSTALL_JVMTI(Allocate);
    INSTALL_JVMTI(Deallocate);
    INSTALL_JVMTI(GetPhase);
    INSTALL_JVMTI(GetEnvironmentLocalStorage);
    INSTALL_JVMTI(SetEnvironmentLocalStorage);
    INSTALL_JVMTI(GetThreadLocalStorage);
    INSTALL_JVMTI(SetThreadLocalStorage);
    INSTALL_JVMTI(GetPotentialCapabilities);
    INSTALL_JVMTI(GetCapabilities);
    INSTALL_JVMTI(AddCapabilities);
    INSTALL_JVMTI(SetEventCallbacks);
    INSTALL_JVMTI(SetEventNotificationMode);
    INSTALL_JVMTI(DisposeEnvironment);
    jvmti_install_classes(table);
    jvmti_install_redefinition(table);
}

jint jvmti_get_environment(void **result, jint version) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct jvmtiInterface_1_ table;
    static struct environment **last_link = &first_environment;

    if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) != JVMTI_VERSION_INTERFACE_JVMTI ||
        version > JVMTI_VERSION)
        return JNI_EVERSION;
    pthread_key_t thread_storage;
    if (pthread_key_create(&thread_storage, NULL)) return JNI_ENOMEM;
    struct environment *environment = xmalloc(sizeof *environment);
    *environment = (struct environment){.functions = &table, .thread_storage = thread_storage};
    LOCK_SCOPE(&lock);
    if (!first_environment) fill_table(&table);
    STORE_RELEASE(last_link, environment);
    last_link = &environment->next;
    *result = &environment->functions;
    return JNI_OK;
}

jvmtiError jvmti_error_for_exception(struct thread *thread) {
    static const struct {
        const char *class;
        jvmtiError error;
    } errors[] = {
        {JAVA_LANG(OutOfMemoryError), JVMTI_ERROR_OUT_OF_MEMORY},
        {JAVA_LANG(UnsupportedClassVersionError), JVMTI_ERROR_UNSUPPORTED_VERSION},
        {JAVA_LANG(ClassFormatError), JVMTI_ERROR_INVALID_CLASS_FORMAT},
        {JAVA_LANG(LinkageError), JVMTI_ERROR_FAILS_VERIFICATION},
    };
    struct object *exception = exception_take(thread);
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (exception_is(exception, errors[i].class)) return errors[i].error;
    return JVMTI_ERROR_INTERNAL;
}
