// calls.c: finding out what a call runs: from the receiver's type, the hierarchy or the profile.
#include "class/loader.h"
#include "jit/build/builder.h"
#include "jit/intrinsics/intrinsics.h"
#include "runtime/classes.h"

struct node *emit_call(struct builder *builder, enum op op, const struct invocation *call,
                       uint32_t slots, struct node *extra) {
    struct method *method = call->method;
    struct node *node = node_new(builder->graph, op, ir_type_of(method->result_type), slots + 1);
    node->input_count = 0;
    for (uint32_t slot = 0; slot < slots; slot += ir_slot_count(call->arguments[slot]->type))
        node->inputs[node->input_count++] = call->arguments[slot];
    if (extra) node->inputs[node->input_count++] = extra;
    struct call *target = ARENA_NEW(builder->graph->arena, struct call, 1);
    target->method = method;
    node->call = target;
    if (node->type == IR_REF)
        node->ref = declared_type(method->holder, descriptor_result(method->descriptor));
    mention_class(builder, method->holder);
    return emit_throwing(builder, node, state_during(builder));
}

static void call_out_of_line(struct builder *builder, enum op op, const struct invocation *call) {
    if (!is_live(builder)) return;
    join_add_value(builder, call->results,
                   emit_call(builder, op, call, call->method->argument_slots, NULL));
}

void invoke_exact(struct builder *builder, const struct invocation *call) {
    if (!is_live(builder)) return;
    enum method_kind kind = call->method->kind;
    if (kind >= METHOD_INVOKE_BASIC) return invoke_primitive(builder, call);
    if (kind >= METHOD_ABSTRACT) return trap(builder, TRAP_INTERPRET);
    if (invoke_intrinsic(builder, call)) return;
    struct invocation current = *call;
    if (kind == METHOD_REPLACED) current.method = call->method->replacement;
    if (should_inline(builder, &current))
        parse_inlined(builder, &current);
    else
        call_out_of_line(builder, IR_CALL, &current);
}

static void invoke_selected(struct builder *builder, const struct invocation *call,
                            struct method *selected, float share) {
    struct invocation exact = *call;
    exact.method = selected;
    exact.frequency *= share;
    exact.count = (uint32_t)((float)call->count * share);
    if (selected)
        invoke_exact(builder, &exact);
    else
        trap(builder, TRAP_INTERPRET);
}

// The only method that the call can run, given the classes loaded so far.
static struct method *select_by_hierarchy(struct builder *builder, struct method *method,
                                          struct class *class) {
    if (!class || class_is_interface(class) || !class_is_subtype(class, method->holder))
        class = method->holder;
    if (class_is_interface(class)) return NULL;
    struct method *selected = class_select_method(class, method);
    if (!selected || selected->kind >= METHOD_ABSTRACT) return NULL;
    if (selected->access & ACC_FINAL || class_is_array(class)) return selected;
    // A default method can also be displaced by one from another interface.
    struct assumption assumption =
        class_is_interface(selected->holder)
            ? (struct assumption){ASSUME_LEAF_CLASS, .class = class}
            : (struct assumption){ASSUME_NOT_OVERRIDDEN, .class = class, .method = selected};
    return assume(builder, assumption) ? selected : NULL;
}

// The identity hash is a few instructions here, but a trip through C behind the vtable.
static void catch_identity_hash(struct builder *builder, const struct invocation *call) {
    struct emitter *emitter = builder->emitter;
    struct node *vtable = emit_load(emitter, emit_address(emitter, type_vtables),
                                    type_id_of(builder, call->arguments[0]),
                                    (struct access){0, 3, MEMORY_I64, LOCATION_IMMUTABLE});
    struct node *selected = load_metadata(
        builder, vtable, (size_t)call->method->vtable_index * sizeof call->method, MEMORY_I64);
    struct fork fork =
        emit_branch(emitter, test_of(selected, IF_EQ, emit_address(emitter, call->method)), 0.3f);
    emit_enter(emitter, fork.yes);
    invoke_exact(builder, call);
    emit_enter(emitter, fork.no);
}

static void dispatch(struct builder *builder, const struct invocation *call) {
    if (call->method->holder == core_classes.object && call->method->name == SYMBOL("hashCode"))
        catch_identity_hash(builder, call);
    if (!is_live(builder)) return;
    bool is_interface = class_is_interface(call->method->holder);
    report_call(builder, call->method, is_interface ? "interface call" : "virtual call");
    call_out_of_line(builder, is_interface ? IR_CALL_INTERFACE : IR_CALL_VIRTUAL, call);
}

struct receiver_guess {
    struct class *class;
    float count;
};

// Fills in the classes that are worth a test, likeliest first. Returns the count of all others.
static float guess_receivers(struct builder *builder, const struct invocation *call,
                             const struct type_profile *profile, struct receiver_guess guesses[2]) {
    struct type_profile seen = *profile;
    float others = (float)seen.others,
          total = others + (float)seen.counts[0] + (float)seen.counts[1];
    struct receiver_guess *next = guesses;
    unsigned first = seen.counts[1] > seen.counts[0];
    for (unsigned n = 0, i = first; n < 2; n++, i ^= 1) {
        struct class *class = profiled_class(builder, seen.type_ids[i], call->method->holder);
        if (!class || decide_instance(builder->emitter, call->arguments[0], class) == ANSWER_NO)
            continue;
        float count = (float)seen.counts[i];
        if (seen.others && count < 0.3f * total)
            others += count;
        else
            *next++ = (struct receiver_guess){class, count + 0.1f};
    }
    return others;
}

static void invoke_by_profile(struct builder *builder, const struct invocation *call,
                              const struct type_profile *profile) {
    struct receiver_guess guesses[3] = {0};
    float others = guess_receivers(builder, call, profile, guesses);
    float total = guesses[0].count + guesses[1].count + others, left = total;
    bool is_complete =
        others == 0 && total >= ENOUGH_SAMPLES && may_speculate(builder, TRAP_TYPE_PROFILE);
    if (total < ENOUGH_SAMPLES) return dispatch(builder, call);
    for (const struct receiver_guess *guess = guesses; guess->class; guess++) {
        struct test test = exact_class_test(builder, call->arguments[0], guess->class);
        struct fork fork = {0};
        if (is_complete && !guess[1].class) {
            guard(builder, test, TRAP_TYPE_PROFILE);
        } else {
            fork = emit_branch(builder->emitter, test, MIN(guess->count / left, 0.999f));
            emit_enter(builder->emitter, fork.yes);
        }
        invoke_selected(builder, call, class_select_method(guess->class, call->method),
                        guess->count / total);
        emit_enter(builder->emitter, fork.no);
        left -= guess->count;
    }
    dispatch(builder, call);
}

// Any object can pass for an interface, so the receiver is tested, and that also covers a second
// implementor coming later. Returns false if the interface has several, or that guess has failed.
static bool invoke_only_implementor(struct builder *builder, const struct invocation *call) {
    struct class *interface = call->method->holder, *class = LOAD_RELAXED(&interface->implementor);
    if (!class_is_interface(interface) || !class || class_is_interface(class) ||
        class_is_dead(class) || !may_speculate(builder, TRAP_TYPE_PROFILE))
        return false;
    mention_class(builder, class);
    struct method *only = select_by_hierarchy(builder, call->method, class);
    if (!only) return false;
    check_cast(builder, call->arguments[0], class, TRAP_TYPE_PROFILE);
    invoke_selected(builder, call, only, 1);
    return true;
}

void invoke_virtual(struct builder *builder, const struct invocation *call,
                    const struct type_profile *profile) {
    if (!is_live(builder)) return;
    struct ref_type receiver = ref_type_of(builder->emitter, call->arguments[0]);
    if (receiver.exact && !class_is_subtype(receiver.class, call->method->holder))
        return trap(builder, TRAP_INTERPRET);
    if (receiver.exact)
        return invoke_selected(builder, call, class_select_method(receiver.class, call->method), 1);
    struct method *only = select_by_hierarchy(builder, call->method, receiver.class);
    if (only) return invoke_selected(builder, call, only, 1);
    bool profile_will_do = profile && !profile->others && profile->counts[0] >= ENOUGH_SAMPLES;
    if (!profile_will_do && invoke_only_implementor(builder, call)) return;
    if (profile)
        invoke_by_profile(builder, call, profile);
    else
        dispatch(builder, call);
}

// Without a profile, every call is taken to run once each time its method does.
static float call_frequency(const struct builder *builder, uint32_t count) {
    const struct scope *scope = builder->scope;
    if (!has_profile(builder)) return scope->frequency;
    return scope->frequency * (float)count / (float)scope->prepared->invocations;
}

void parse_invoke(struct builder *builder, enum opcode opcode) {
    const struct scope *scope = builder->scope;
    const struct call_site *site = call_site_at(scope->prepared, scope->bci);
    struct call_target target;
    if (!call_site_target(site, &target) &&
        (opcode == OP_INVOKEDYNAMIC ||
         !peek_call(scope->method->holder, constant_index(builder), opcode, &target)))
        return trap(builder, unresolved_reason(builder));

    struct join results = {0};
    uint32_t slots = target.method->argument_slots, count = site->count;
    struct invocation call = {target.method, pop_slots(builder, slots - (target.appendix != NULL)),
                              call_frequency(builder, count), count, &results};
    // A scope has room for one more than its operands.
    if (target.appendix)
        call.arguments[slots - 1] =
            object_constant(builder, *target.appendix, scope->method->holder);
    if (target.dispatch != DISPATCH_STATIC)
        check_not_null(builder, call.arguments[0]);
    else if (!target.appendix && target.method->kind < METHOD_INVOKE_BASIC)
        require_initialized(builder, target.method->holder);
    if (target.receiver_check)
        check_cast(builder, call.arguments[0], target.receiver_check, TRAP_INTERPRET);

    if (target.dispatch == DISPATCH_VIRTUAL || target.dispatch == DISPATCH_INTERFACE)
        invoke_virtual(builder, &call, &site->receivers);
    else
        invoke_exact(builder, &call);
    push_results(builder, &results, ir_type_of(target.method->result_type));
}
