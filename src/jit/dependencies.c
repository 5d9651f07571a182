// Code is listed under each class or call site that it has an assumption about. A change is made
// before jit_lock is taken to look for dependents, and registration checks under that lock, so
// either the check sees the change or the search sees the code.
#include "jit/dependencies.h"

#include "base/os.h"
#include "base/table.h"
#include "jit/code.h"
#include "runtime/known.h"
#include "runtime/object.h"

KNOWN_FIELD(call_site_target_offset, "java/lang/invoke/CallSite", "target");

struct dependent {
    struct compiled_code *code;
    const struct assumption *assumption;
    struct dependent *next;
};

static struct table dependents;

// Odd, so that it is no class's address.
static uintptr_t call_site_key(struct object *call_site) {
    return (uintptr_t)identity_hash(call_site) << 1 | 1;
}

// `subclass` is a proper subtype of the assumption's class.
static bool is_refuted_by(const struct assumption *assumption, const struct class *subclass) {
    if (assumption->kind == ASSUME_LEAF_CLASS) return true;
    return class_select_method(subclass, assumption->method) != assumption->method;
}

static bool is_refuted_below(const struct assumption *assumption, const struct class *class) {
    for (const struct class *subclass = LOAD_ACQUIRE(&class->first_subclass); subclass;
         subclass = subclass->next_sibling)
        if (is_refuted_by(assumption, subclass) || is_refuted_below(assumption, subclass))
            return true;
    return false;
}

bool assumption_holds(const struct assumption *assumption) {
    if (assumption->kind == ASSUME_NOT_OVERRIDDEN &&
        !class_is_interface(assumption->method->holder) &&
        !LOAD_RELAXED(&assumption->method->overridden))
        return true;
    return !is_refuted_below(assumption, assumption->class);
}

static bool holds_for_code(const struct compiled_code *code, const struct assumption *assumption) {
    if (assumption->kind != ASSUME_CALL_SITE_TARGET) return assumption_holds(assumption);
    return ref_field(*code->objects[assumption->holder].root, call_site_target_offset()) ==
           *code->objects[assumption->value].root;
}

bool dependencies_register(struct compiled_code *code) {
    for (uint32_t i = 0; i < code->assumption_count; i++)
        if (!holds_for_code(code, &code->assumptions[i])) return false;
    for (uint32_t i = 0; i < code->assumption_count; i++) {
        const struct assumption *assumption = &code->assumptions[i];
        uintptr_t key = assumption->kind == ASSUME_CALL_SITE_TARGET
                            ? call_site_key(*code->objects[assumption->holder].root)
                            : (uintptr_t)assumption->class;
        struct dependent *dependent = xmalloc(sizeof *dependent);
        *dependent = (struct dependent){code, assumption, table_put(&dependents, key, dependent)};
        code->dependency_keys[i] = key;
    }
    return true;
}

void dependencies_unregister(struct compiled_code *code) {
    for (uint32_t i = 0; i < code->assumption_count; i++) {
        struct dependent *first = table_remove(&dependents, code->dependency_keys[i]);
        struct dependent **link = &first;
        while ((*link)->assumption != &code->assumptions[i]) link = &(*link)->next;
        struct dependent *removed = *link;
        *link = removed->next;
        free(removed);
        if (first) table_put(&dependents, code->dependency_keys[i], first);
    }
}

// Rechecks the assumptions under `key`: against `new_class` if there is one. Returns whether there
// are frames to hook.
static bool invalidate_refuted(uintptr_t key, const struct class *new_class) {
    bool found = false;
    for (const struct dependent *each = table_get(&dependents, key); each; each = each->next) {
        if (new_class ? !is_refuted_by(each->assumption, new_class)
                      : holds_for_code(each->code, each->assumption))
            continue;
        found |= code_invalidate(each->code, new_class ? "class loaded" : "call site changed");
    }
    return found;
}

void jit_class_added(struct thread *thread, struct class *class) {
    bool found = false;
    pthread_mutex_lock(&jit_lock);
    for (const struct class *super = class->super; super; super = super->super)
        found |= invalidate_refuted((uintptr_t)super, class);
    pthread_mutex_unlock(&jit_lock);
    if (found) code_hook_invalid_frames(thread);
}

void jit_call_site_changed(struct thread *thread, struct handle *call_site) {
    uintptr_t key = call_site_key(deref(call_site));
    pthread_mutex_lock(&jit_lock);
    bool found = invalidate_refuted(key, NULL);
    pthread_mutex_unlock(&jit_lock);
    if (found) code_hook_invalid_frames(thread);
}
