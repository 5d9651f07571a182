#include "jdk/jvmti/transform.h"

#include "jdk/jvmti/environment.h"
#include "runtime/call.h"
#include "runtime/known.h"

KNOWN_METHOD(transformed_by_agent, "jdk/internal/module/Modules", "transformedByAgent",
             "(Ljava/lang/Module;)V");

static void call_hook(struct thread *thread, struct environment *environment,
                      struct transformation *transformation, uint8_t **buffer) {
    jvmtiEventClassFileLoadHook hook = LOAD_ACQUIRE(&environment->load_hook);
    if (!hook || !LOAD_ACQUIRE(&environment->load_hook_enabled)) return;
    struct jni_frame frame;
    jni_frame_open(thread, &frame);
    jclass redefined = local_class_ref(thread, transformation->redefined);
    jobject loader = local_ref(thread, loader_object(transformation->loader));
    jobject domain = local_ref(thread, deref(transformation->protection_domain));
    jint length = 0;
    uint8_t *replacement = NULL;
    thread_enter_safe(thread);
    hook(&environment->functions, &thread->jni_env, redefined, loader, transformation->name, domain,
         (jint)transformation->file.length, transformation->file.data, &length, &replacement);
    thread_leave_safe(thread);
    jni_frame_close(thread, &frame);
    thread->exception = NULL;
    if (!replacement) return;
    free(*buffer);
    *buffer = replacement;
    transformation->file = (struct bytes){replacement, (uint32_t)length};
}

static bool run_group(struct thread *thread, struct transformation *transformation,
                      bool can_retransform) {
    uint8_t **buffer = &transformation->buffers[can_retransform];
    FOR_EACH_ENVIRONMENT(environment) {
        if (environment->capabilities.can_retransform_classes == can_retransform)
            call_hook(thread, environment, transformation, buffer);
    }
    return *buffer;
}

bool transformation_run(struct thread *thread, struct transformation *transformation) {
    bool replaced = !transformation->retransforms && run_group(thread, transformation, false);
    struct bytes input = transformation->file;
    if (!run_group(thread, transformation, true)) return replaced;
    transformation->retransform_input = input;
    return true;
}

void transformation_free(struct transformation *transformation) {
    free(transformation->buffers[0]);
    free(transformation->buffers[1]);
}

void module_admit_agents(struct thread *thread, struct module *module) {
    // Set first, since the call may itself load classes that are transformed.
    if (!module->name || __atomic_exchange_n(&module->reads_agents, true, __ATOMIC_RELAXED)) return;
    struct method *method = transformed_by_agent(thread);
    CALL(thread, method, ref_slot(*module->object));
    if (thread->exception) STORE_RELAXED(&module->reads_agents, false);
    thread->exception = NULL;
}

struct class *transform_and_define(struct thread *thread,
                                   const struct class_definition *definition) {
    AUTO_TRANSFORMATION transformation = {
        .loader = definition->loader,
        .name = definition->name,
        .protection_domain = definition->protection_domain,
        .file = {definition->bytes, (uint32_t)definition->length},
    };
    if (!transformation_run(thread, &transformation))
        return class_define_unchanged(thread, definition);

    struct class_definition changed = *definition;
    changed.bytes = transformation.file.data;
    changed.length = transformation.file.length;
    changed.in_image = false;
    changed.retransform_input = transformation.retransform_input;
    struct class *class = class_define_unchanged(thread, &changed);
    if (class) module_admit_agents(thread, class_module(class));
    return class;
}
