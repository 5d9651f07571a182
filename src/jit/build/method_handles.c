// method_handles.c: the primitives that lambda forms are made of.
//
// With a constant handle or member they vanish, and the chain of forms is inlined down to its
// target. Otherwise the target is found at run time and called through its entry point.
#include "jit/build/builder.h"
#include "runtime/known.h"
#include "runtime/method_handle.h"

KNOWN_FIELD(handle_form, "java/lang/invoke/MethodHandle", "form");
KNOWN_FIELD(form_entry, "java/lang/invoke/LambdaForm", "vmentry");
KNOWN_FIELD(member_target, "java/lang/invoke/MemberName", "vmtarget");

static struct node *follow(struct builder *builder, struct node *object, uint32_t offset,
                           enum memory_type memory) {
    return emit_load(builder->emitter, object, NULL,
                     (struct access){(int32_t)offset, 0, memory, LOCATION_ANY});
}

static struct method *select_for_receiver(struct object *receiver, struct method *method) {
    return class_select_method(class_of(receiver), method);
}

static bool dispatches(enum method_kind kind) {
    return kind == METHOD_LINK_TO_VIRTUAL || kind == METHOD_LINK_TO_INTERFACE;
}

static void invoke_unknown(struct builder *builder, const struct invocation *call, uint32_t slots,
                           struct node *key) {
    enum method_kind kind = call->method->kind;
    if (kind == METHOD_INVOKE_BASIC)
        key = follow(builder, follow(builder, key, handle_form(), MEMORY_REF), form_entry(),
                     MEMORY_REF);
    struct node *method = follow(builder, key, member_target(), MEMORY_I64);
    if (dispatches(kind)) {
        method = call_leaf(builder, C_FUNCTION(select_for_receiver, 0), IR_I64,
                           NODES(call->arguments[0], method));
        guard(builder, test_of(method, IF_NE, emit_long(builder->emitter, 0)), TRAP_INTERPRET);
    }
    report_call(builder, call->method, "target not constant");
    join_add_value(builder, call->results,
                   emit_call(builder, IR_CALL_INDIRECT, call, slots, method));
}

void invoke_primitive(struct builder *builder, const struct invocation *call) {
    enum method_kind kind = call->method->kind;
    uint32_t slots = call->method->argument_slots - (kind != METHOD_INVOKE_BASIC);
    struct node *key = call->arguments[kind == METHOD_INVOKE_BASIC ? 0 : slots];
    if (kind != METHOD_LINK_TO_STATIC) check_not_null(builder, call->arguments[0]);
    struct object *constant = constant_object(builder, key);
    if (!constant) return invoke_unknown(builder, call, slots, key);

    struct invocation linked = *call;
    linked.method =
        kind == METHOD_INVOKE_BASIC ? method_handle_target(constant) : member_name_method(constant);
    // On a path that cannot run, a handle may meet a call of another shape.
    if (!linked.method || linked.method->argument_slots != slots ||
        ir_type_of(linked.method->result_type) != ir_type_of(call->method->result_type))
        return invoke_unknown(builder, call, slots, key);
    if (dispatches(kind) && linked.method->vtable_index != NO_VTABLE_INDEX)
        invoke_virtual(builder, &linked, NULL);
    else
        invoke_exact(builder, &linked);
}
