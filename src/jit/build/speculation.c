// speculation.c: when to trust the profile and the class hierarchy, and what to do if they lie.
//
// A guess that has failed is not made again at that instruction. A method in which guesses keep
// failing, or whose code keeps being discarded, gets none at all.
#include "class/loader.h"
#include "jit/build/builder.h"
#include "jit/compile.h"
#include "jit/dependencies.h"
#include "runtime/classes.h"
#include "runtime/vm.h"

enum { MOST_FAILED_SITES = 6, MOST_FAILED_COMPILATIONS = 5 };

bool has_profile(const struct builder *builder) {
    return builder->scope->prepared->invocations > 0 && vm.flags.UseInterpreter;
}

static uint32_t traps_here(const struct builder *builder, enum trap_reason reason) {
    return trap_count_at(builder->scope->method, builder->scope->bci, reason);
}

bool has_failed(const struct builder *builder, enum trap_reason reason) {
    return traps_here(builder, reason) ||
           trap_site_count(builder->scope->method, reason) >= MOST_FAILED_SITES;
}

bool may_speculate(const struct builder *builder, enum trap_reason reason) {
    return builder->compilation->failures < MOST_FAILED_COMPILATIONS &&
           !has_failed(builder, reason);
}

void guard(struct builder *builder, struct test test, enum trap_reason reason) {
    if (is_live(builder) && decide(builder->emitter, &test) != ANSWER_YES)
        emit_guard(builder->emitter, test, reason, state_before(builder));
}

void trap(struct builder *builder, enum trap_reason reason) {
    if (!is_live(builder)) return;
    struct node *end = node_new(builder->graph, IR_TRAP, IR_VOID, 0);
    end->reason = reason;
    end->state = state_before(builder);
    emit_end(builder->emitter, end);
}

// A site that the interpreter has been given and that is still unresolved throws every time.
enum trap_reason unresolved_reason(const struct builder *builder) {
    return traps_here(builder, TRAP_UNRESOLVED) > 1 ? TRAP_INTERPRET : TRAP_UNRESOLVED;
}

bool assume(struct builder *builder, struct assumption assumption) {
    struct compilation *compilation = builder->compilation;
    for (uint32_t i = 0; i < compilation->assumptions.count; i++) {
        const struct assumption *made = &compilation->assumptions.items[i];
        if (made->kind == assumption.kind && made->class == assumption.class &&
            made->method == assumption.method && made->holder == assumption.holder &&
            made->value == assumption.value)
            return true;
    }
    if (assumption.class) {
        if (!assumption_holds(&assumption)) return false;
        mention_class(builder, assumption.class);
    }
    ARENA_PUSH(&compilation->arena, &compilation->assumptions, assumption);
    return true;
}

void mention_class(struct builder *builder, struct class *class) {
    struct compilation *compilation = builder->compilation;
    if (!class_can_unload(class) && !compilation->redefinition_count) return;
    class = class_original(class);
    FOR_EACH_IN (mentioned, compilation->classes)
        if (mentioned == class) return;
    ARENA_PUSH(&compilation->arena, &compilation->classes, class);
    keep_class_loaded(compilation->thread, class);
}

struct class *profiled_class(struct builder *builder, uint32_t type_id, const struct class *bound) {
    struct class *class = type_id ? type_classes[type_id] : NULL;
    if (!class || class_is_dead(class) || !class_is_subtype(class, bound)) return NULL;
    mention_class(builder, class);
    return class;
}
