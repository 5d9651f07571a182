// numbers.c: intrinsics for arithmetic. Each gives exactly what the library's Java code would.
#include <math.h>

#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/library_math.h"

static struct node *second_argument(const struct invocation *call) {
    return call->arguments[ir_slot_count(call->arguments[0]->type)];
}

INTRINSIC(unary) {
    enum ir_type type = ir_type_of(call->method->result_type);
    return give(builder, call, emit_unary(builder->emitter, variant, type, call->arguments[0]));
}

INTRINSIC(choose) {
    struct node *a = call->arguments[0], *b = second_argument(call);
    return give(builder, call, emit_select(builder->emitter, test_of(a, variant, b), a, b));
}

INTRINSIC(absolute) {
    struct emitter *emitter = builder->emitter;
    struct node *a = call->arguments[0];
    if (ir_is_float(a->type)) return give(builder, call, emit_unary(emitter, IR_ABS, a->type, a));
    struct test is_negative = test_of(a, IF_LT, emit_constant(emitter, a->type, 0));
    return give(builder, call,
                emit_select(emitter, is_negative, emit_unary(emitter, IR_NEG, a->type, a), a));
}

INTRINSIC(strict_math) {
    const struct symbol *name = call->method->name;
    if (call->method->kind != METHOD_NATIVE) return false;
    struct call function = {NULL, library_math_function(name->text), name->text, PURE_FUNCTION};
    struct node *unused = emit_long(builder->emitter, 0);
    struct node *arguments[] = {unused, unused, call->arguments[0],
                                variant == 2 ? second_argument(call) : NULL};
    return give(builder, call,
                call_leaf(builder, &function, IR_F64, arguments, 2 + (size_t)variant));
}

INTRINSIC(multiply_high) {
    return give(
        builder, call,
        emit_binary(builder->emitter, IR_MUL_HIGH, call->arguments[0], second_argument(call)));
}

INTRINSIC(multiply_exact) {
    struct emitter *emitter = builder->emitter;
    struct node *a = call->arguments[0], *b = second_argument(call),
                *product = emit_binary(emitter, IR_MUL, a, b);
    require(builder, emit_binary(emitter, IR_MUL_HIGH, a, b), IF_EQ,
            emit_immediate(emitter, IR_SHR, product, 63));
    return give(builder, call, product);
}

INTRINSIC(fma) {
    struct node **slots = call->arguments;
    enum ir_type type = slots[0]->type;
    size_t step = ir_slot_count(type);
    struct node *node = node_new(builder->graph, IR_FMA, type, 3);
    for (size_t i = 0; i < 3; i++) node->inputs[i] = slots[i * step];
    if (has_fused_multiply_add()) return give(builder, call, emit(builder->emitter, node));
    return give(
        builder, call,
        call_leaf(builder,
                  type == IR_F32 ? C_FUNCTION(fmaf, PURE_FUNCTION) : C_FUNCTION(fma, PURE_FUNCTION),
                  type, node->inputs, 3));
}

// The box is new or from a cache, but holds the value either way, so unboxing need not keep it.
INTRINSIC(box) {
    if (!should_inline(builder, call)) return false;
    struct join boxes = {0};
    struct invocation inlined = *call;
    inlined.results = &boxes;
    parse_inlined(builder, &inlined);
    struct node *box = join_merge_value(builder, &boxes, IR_REF);
    if (box->op == IR_PHI) {
        box->boxed = narrow(builder, call->arguments[0], variant);
        box->ref = (struct ref_type){call->method->holder, .exact = true, .non_null = true};
    }
    return give(builder, call, box);
}

INTRINSIC(check_index) {
    struct node *index = call->arguments[0], *length = second_argument(call);
    require(builder, length, IF_GE, emit_constant(builder->emitter, length->type, 0));
    require(builder, index, IF_BELOW, length);
    return give(builder, call, index);
}
