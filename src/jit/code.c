#include "jit/code.h"

#include "base/os.h"
#include "class/loader.h"
#include "heap/roots.h"
#include "jit/code_log.h"
#include "jit/compile_queue.h"
#include "jit/compiled_frame.h"
#include "jit/dependencies.h"
#include "jit/method_state.h"
#include "jit/policy.h"
#include "jit/statistics.h"
#include "jit/x64/stubs.h"
#include "runtime/crash.h"
#include "runtime/frame.h"

enum { RECLAIM_THRESHOLD_BYTES = 1024 * 1024 };

pthread_mutex_t jit_lock = PTHREAD_MUTEX_INITIALIZER;
struct code_cache code_cache;
struct compiled_code *all_code;
uint32_t redefinition_count;

static size_t newly_retired_bytes, retired_count;
static uint32_t hook_round; // changed with the world stopped

// The interpreter calls `entry` whenever `compiled` is set, so that must never be the bridge back.
static void set_method_code(struct method *method, struct compiled_code *code) {
    STORE_RELEASE(&method->compiled, NULL);
    STORE_RELEASE(&method->entry, code ? code->entry : interpreter_bridge);
    STORE_RELEASE(&method->compiled, code);
}

bool code_install(struct compiled_code *code) {
    if (!dependencies_register(code)) return false;
    code->next = all_code;
    all_code = code;
    if (code->osr_bci == NORMAL_ENTRY) {
        set_method_code(code->method, code);
    } else {
        struct jit_method *state = jit_method_of(code->method);
        code->next_loop_entry = state->loop_entries;
        STORE_RELEASE(&state->loop_entries, code);
    }
    code_log_installed(code);
    return true;
}

void code_free(struct compiled_code *code) {
    for (uint32_t i = 0; i < code->object_count; i++) {
        const struct code_object *object = &code->objects[i];
        if (object->root && !class_is_dead(object->owner)) root_release(object->root);
    }
    if (code->entry) code_cache_free(&code_cache, code->entry, code->code_bytes);
    free(code);
}

void code_retire(struct compiled_code *code, const char *why) {
    if (code->retired) return;
    code->retired = true;
    retired_count++;
    jit_count(&jit_counts.invalidations, 1);
    newly_retired_bytes += code->code_bytes;
    if (code->osr_bci == NORMAL_ENTRY) {
        set_method_code(code->method, NULL);
    } else {
        struct compiled_code **link = &jit_method_of(code->method)->loop_entries;
        while (*link != code) link = &(*link)->next_loop_entry;
        STORE_RELEASE(link, code->next_loop_entry);
    }
    policy_code_retired(code->method);
    code_log_retired(code, why);
}

bool code_invalidate(struct compiled_code *code, const char *why) {
    if (!code->invalid) code->hook_round = hook_round;
    code->invalid = true;
    code_retire(code, why);
    return code->hook_round == hook_round;
}

static void for_each_compiled_frame(void (*visit)(const struct compiled_frame *frame)) {
    FOR_EACH_THREAD(thread) {
        for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next_physical(&walk);)
            if (walk.in_compiled) visit(&walk.compiled);
    }
}

static void hook_if_invalid(const struct compiled_frame *frame) {
    if (frame->code->invalid) compiled_frame_hook(frame);
}

void code_hook_invalid_frames(struct thread *thread) {
    world_stop(thread);
    for_each_compiled_frame(hook_if_invalid);
    hook_round++;
    world_resume(thread);
}

static void free_code_if(bool (*condition)(const struct compiled_code *code), const char *why) {
    for (struct compiled_code **link = &all_code, *code; (code = *link);) {
        if (!condition(code)) {
            code->has_frames = false;
            link = &code->next;
            continue;
        }
        code_retire(code, why);
        dependencies_unregister(code);
        *link = code->next;
        retired_count--;
        code_free(code);
    }
}

static void note_frame(const struct compiled_frame *frame) {
    frame->code->has_frames = true;
}

static bool is_unused(const struct compiled_code *code) {
    return code->retired && !code->has_frames;
}

// The world is stopped, and the lock held.
static void sweep(void) {
    for_each_compiled_frame(note_frame);
    free_code_if(is_unused, NULL);
    newly_retired_bytes = 0;
}

static void free_unused_code(struct thread *thread) {
    world_stop(thread);
    pthread_mutex_lock(&jit_lock);
    sweep();
    pthread_mutex_unlock(&jit_lock);
    world_resume(thread);
}

void code_reclaim(struct thread *thread) {
    if (LOAD_RELAXED(&newly_retired_bytes) >= RECLAIM_THRESHOLD_BYTES) free_unused_code(thread);
}

void code_evict(struct thread *thread) {
    pthread_mutex_lock(&jit_lock);
    policy_cache_filled();
    size_t kept_bytes = 0;
    for (struct compiled_code *code = all_code; code; code = code->next) {
        if (!code->retired) kept_bytes += code->code_bytes;
        if (kept_bytes > code_cache.capacity_bytes / 2) code_retire(code, "code cache full");
    }
    pthread_mutex_unlock(&jit_lock);
    free_unused_code(thread);
}

// Such code has no frames, since a frame keeps the classes of its code alive.
static bool mentions_dead_class(const struct compiled_code *code) {
    for (uint32_t i = 0; i < code->class_count; i++)
        if (class_is_dead(code->classes[i])) return true;
    return false;
}

void jit_classes_unloaded(void) {
    LOCK_SCOPE(&jit_lock);
    free_code_if(mentions_dead_class, "class unloaded");
    compile_queue_drop_dead_methods();
    // The constants of retired code may be all that keeps a loader from going next time.
    if (retired_count) sweep();
}

static bool mentions(const struct compiled_code *code, const struct class *class) {
    for (uint32_t i = 0; i < code->class_count; i++)
        if (code->classes[i] == class) return true;
    return false;
}

void jit_class_redefined(const struct class *class) {
    LOCK_SCOPE(&jit_lock);
    for (struct compiled_code *code = all_code; code; code = code->next) {
        if (redefinition_count && !mentions(code, class)) continue;
        code->invalid = true;
        code_retire(code, "class redefined");
    }
    STORE_RELAXED(&redefinition_count, redefinition_count + 1);
    for_each_compiled_frame(hook_if_invalid);
}

struct method *compiled_method_at(const void *pc) {
    if (!code_cache_contains(&code_cache, pc) || (const uint8_t *)pc < stubs.start) return NULL;
    const struct compiled_code *code = code_cache_owner(&code_cache, pc);
    return code && (const uint8_t *)pc < code->entry + code->code_bytes ? code->method : NULL;
}
