#include "jdk/jvmti/agents.h"

#include <string.h>

#include "base/parse.h"
#include "jdk/arguments.h"
#include "jdk/jvmti/environment.h"
#include "jdk/library.h"
#include "runtime/vm.h"

typedef jint agent_entry(JavaVM *java_vm, const char *options, void *reserved);

// Fails with an exception if the JDK has no java.instrument.
static jint call_libinstrument(struct thread *thread, const char *name, const char *options) {
    if (!jdk_module_load(thread, "java.instrument")) return JNI_ERR;
    agent_entry *entry = jdk_library_find("instrument", name);
    struct jni_frame frame;
    jni_frame_open(thread, &frame);
    thread_enter_safe(thread);
    JavaVM *java_vm;
    thread->jni_env->GetJavaVM(&thread->jni_env, &java_vm);
    jint status = entry(java_vm, options, NULL);
    thread_leave_safe(thread);
    jni_frame_close(thread, &frame);
    return status;
}

static void post_vm_init(struct thread *thread, struct environment *environment) {
    struct jni_frame frame;
    jni_frame_open(thread, &frame);
    jthread java_thread = local_ref(thread, thread->java_thread);
    thread_enter_safe(thread);
    environment->vm_init(&environment->functions, &thread->jni_env, java_thread);
    thread_leave_safe(thread);
    jni_frame_close(thread, &frame);
}

void agents_start(struct thread *thread) {
    jvmti_phase = JVMTI_PHASE_ONLOAD;
    for (uint32_t i = 0; i < vm.arguments->options.count; i++) {
        const char *option = vm.arguments->options.items[i];
        const char *agent = skip_prefix(option, "-javaagent:");
        if (!agent || call_libinstrument(thread, "Agent_OnLoad", agent) == JNI_OK) continue;
        if (thread->exception) return;
        vm_fail_to_start("agent library failed to init: instrument (%s)", option);
    }
    jvmti_phase = JVMTI_PHASE_LIVE;
    FOR_EACH_ENVIRONMENT(environment) {
        if (environment->vm_init_enabled && environment->vm_init) post_vm_init(thread, environment);
    }
}

bool agent_attach(struct thread *thread, const char *library, const char *options,
                  struct text *out) {
    if (!vm.flags.EnableDynamicAgentLoading) {
        text_append(out, "Dynamic agent loading is not enabled. "
                         "Use -XX:+EnableDynamicAgentLoading to launch target VM.\n");
        return false;
    }
    if (strcmp(library, "instrument") != 0) {
        text_printf(out, "%s was not loaded: Tenure runs Java agents, but no native ones\n",
                    library);
        return false;
    }
    jint status = call_libinstrument(thread, "Agent_OnAttach", options);
    if (!thread->exception) text_printf(out, "return code: %d\n", status);
    return !thread->exception;
}
