// bytecodes.c: one instruction at a time: the simple ones here, the rest by way of the other files.
#include <math.h>

#include "jit/build/builder.h"
#include "runtime/exception.h"
#include "runtime/vm.h"

static enum ir_type type_of_letter(char letter) {
    static const uint8_t types[128] = {
        ['I'] = IR_I32, ['J'] = IR_I64, ['F'] = IR_F32, ['D'] = IR_F64, ['A'] = IR_REF};
    return types[(uint8_t)letter];
}

enum ir_type result_type_of(enum opcode opcode) {
    return type_of_letter(opcode_table[opcode].results[0]);
}

static enum ir_type operand_type_of(enum opcode opcode) {
    return type_of_letter(opcode_table[opcode].operands[0]);
}

static struct node *small_constant(struct emitter *emitter, enum opcode opcode) {
    if (opcode >= OP_DCONST_0)
        return emit_constant(emitter, IR_F64, double_slot(opcode - OP_DCONST_0).j);
    if (opcode >= OP_FCONST_0)
        return emit_constant(emitter, IR_F32, float_slot((float)(opcode - OP_FCONST_0)).j);
    if (opcode >= OP_LCONST_0) return emit_long(emitter, opcode - OP_LCONST_0);
    return emit_int(emitter, (int)opcode - OP_ICONST_0);
}

static void store_local(struct builder *builder, unsigned local, enum ir_type type) {
    struct node **locals = builder->scope->values;
    locals[local] = pop(builder, type);
    if (ir_slot_count(type) == 2) locals[local + 1] = NULL;
}

static void shuffle(struct builder *builder, const struct opcode_info *info) {
    struct node **stack = pop_slots(builder, info->pops), *operands[4];
    for (unsigned i = 0; i < info->pops; i++) operands[i] = stack[i];
    for (unsigned i = 0; i < info->pushes; i++) stack[i] = operands[info->results[i] - '0'];
    builder->scope->stack_count += info->pushes;
}

// Scripting languages keep integers in doubles, and fmod takes a step for each bit of the quotient.
static double double_remainder(double a, double b) {
    if (!(fabs(a) < 0x1p62 && fabs(b) < 0x1p62)) return fmod(a, b);
    int64_t dividend = (int64_t)a, divisor = (int64_t)b;
    if ((double)dividend != a || (double)divisor != b || divisor == 0) return fmod(a, b);
    return copysign((double)(dividend % divisor), a);
}

static void parse_binary(struct builder *builder, enum opcode opcode, enum op op) {
    struct emitter *emitter = builder->emitter;
    enum ir_type type = result_type_of(opcode);
    struct node *b = pop(builder, op >= IR_SHL ? IR_I32 : type), *a = pop(builder, type);
    if (opcode_has(opcode, OPCODE_THROWS))
        check(builder, test_of(b, IF_NE, emit_constant(emitter, type, 0)), TRAP_ARGUMENT,
              C_FUNCTION(throw_divide_by_zero, 0), NULL, 0);
    if (opcode == OP_FREM)
        push(builder, call_leaf(builder, C_FUNCTION(fmodf, PURE_FUNCTION), type, NODES(a, b)));
    else if (opcode == OP_DREM)
        push(builder,
             call_leaf(builder, C_FUNCTION(double_remainder, PURE_FUNCTION), type, NODES(a, b)));
    else
        push(builder, emit_binary(emitter, op, a, b));
}

static void parse_unary(struct builder *builder, enum opcode opcode, enum op op) {
    struct node *a = pop(builder, operand_type_of(opcode));
    push(builder, emit_unary(builder->emitter, op, result_type_of(opcode), a));
}

static void parse_monitor(struct builder *builder, enum opcode opcode) {
    bool enters = opcode == OP_MONITORENTER;
    struct node *object = pop(builder, IR_REF);
    struct node *node =
        node_new(builder->graph, enters ? IR_MONITOR_ENTER : IR_MONITOR_EXIT, IR_VOID, 1);
    node->inputs[0] = object;
    if (enters) {
        check_not_null(builder, object);
        emit_throwing(builder, node, state_during(builder));
        return;
    }
    guard(builder, test_of(object, IF_NE, emit_null(builder->emitter)), TRAP_INTERPRET);
    node->state = state_before(builder);
    node->reason = TRAP_INTERPRET;
    emit(builder->emitter, node);
}

static void parse_object_instruction(struct builder *builder, enum opcode opcode) {
    struct node *object = pop(builder, IR_REF);
    check_not_null(builder, object);
    if (opcode == OP_ATHROW)
        throw_in_scope(builder, object);
    else
        push(builder, length_of(builder, object));
}

void parse_instruction(struct builder *builder, unsigned bci) {
    struct emitter *emitter = builder->emitter;
    struct scope *scope = builder->scope;
    const uint8_t *code = scope->method->code;
    enum opcode opcode = bytecode_opcode(code, bci);
    scope->bci = bci;
    scope->next_bci = bci + bytecode_length(code, bci);
    scope->stack_count_before = scope->stack_count;
    scope->state_before = NULL;
    if (vm.flags.PrintEscapeAnalysis)
        ARENA_PUSH(builder->graph->arena, &builder->compilation->origins,
                   (struct origin){builder->graph->node_count, bci, scope->method});
    switch (opcode) {
    case OP_NOP: return;
    case OP_ACONST_NULL: return push(builder, emit_null(emitter));
    case OP_ICONST_M1 ... OP_DCONST_1: return push(builder, small_constant(emitter, opcode));
    case OP_BIPUSH: return push(builder, emit_int(emitter, (int8_t)code[bci + 1]));
    case OP_SIPUSH: return push(builder, emit_int(emitter, (int16_t)read_u2(code + bci + 1)));
    case OP_LDC ... OP_LDC2_W: return parse_ldc(builder);
    case OP_ILOAD ... OP_ALOAD_3: return push(builder, scope->values[bytecode_local(code, bci)]);
    case OP_IALOAD ... OP_SALOAD: return parse_array_load(builder, opcode);
    case OP_ISTORE ... OP_ASTORE_3:
        return store_local(builder, bytecode_local(code, bci), operand_type_of(opcode));
    case OP_IASTORE ... OP_SASTORE: return parse_array_store(builder, opcode);
    case OP_POP ... OP_SWAP: return shuffle(builder, &opcode_table[opcode]);
    case OP_IADD ... OP_DADD: return parse_binary(builder, opcode, IR_ADD);
    case OP_ISUB ... OP_DSUB: return parse_binary(builder, opcode, IR_SUB);
    case OP_IMUL ... OP_DMUL: return parse_binary(builder, opcode, IR_MUL);
    case OP_IDIV ... OP_DDIV: return parse_binary(builder, opcode, IR_DIV);
    case OP_IREM ... OP_DREM: return parse_binary(builder, opcode, IR_REM);
    case OP_INEG ... OP_DNEG: return parse_unary(builder, opcode, IR_NEG);
    case OP_ISHL ... OP_LSHL: return parse_binary(builder, opcode, IR_SHL);
    case OP_ISHR ... OP_LSHR: return parse_binary(builder, opcode, IR_SHR);
    case OP_IUSHR ... OP_LUSHR: return parse_binary(builder, opcode, IR_USHR);
    case OP_IAND ... OP_LAND: return parse_binary(builder, opcode, IR_AND);
    case OP_IOR ... OP_LOR: return parse_binary(builder, opcode, IR_OR);
    case OP_IXOR ... OP_LXOR: return parse_binary(builder, opcode, IR_XOR);
    case OP_IINC: {
        struct node **local = &scope->values[bytecode_local(code, bci)];
        *local = emit_immediate(emitter, IR_ADD, *local, bytecode_increment(code, bci));
        return;
    }
    case OP_I2L ... OP_D2F: return parse_unary(builder, opcode, IR_CONVERT);
    case OP_I2B: return push(builder, narrow(builder, pop(builder, IR_I32), TYPE_BYTE));
    case OP_I2C: return push(builder, narrow(builder, pop(builder, IR_I32), TYPE_CHAR));
    case OP_I2S: return push(builder, narrow(builder, pop(builder, IR_I32), TYPE_SHORT));
    case OP_LCMP ... OP_DCMPG: return parse_compare(builder, opcode);
    case OP_IFEQ ... OP_IF_ACMPNE:
    case OP_IFNULL ... OP_IFNONNULL: return parse_if(builder, opcode);
    case OP_GOTO:
    case OP_GOTO_W: return go_to(builder, bytecode_branch_target(code, bci));
    case OP_TABLESWITCH ... OP_LOOKUPSWITCH: return parse_switch(builder);
    case OP_IRETURN ... OP_ARETURN:
        return return_from_scope(builder, pop(builder, operand_type_of(opcode)));
    case OP_RETURN: return return_from_scope(builder, NULL);
    case OP_GETSTATIC ... OP_PUTFIELD: return parse_field_access(builder, opcode);
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: return parse_invoke(builder, opcode);
    case OP_NEW: return parse_new(builder);
    case OP_NEWARRAY ... OP_ANEWARRAY: return parse_new_array(builder, opcode);
    case OP_MULTIANEWARRAY: return parse_new_multi_array(builder);
    case OP_ARRAYLENGTH ... OP_ATHROW: return parse_object_instruction(builder, opcode);
    case OP_CHECKCAST ... OP_INSTANCEOF: return parse_type_check(builder, opcode);
    case OP_MONITORENTER ... OP_MONITOREXIT: return parse_monitor(builder, opcode);
    default: FATAL("%s in a method that has no subroutines", opcode_name(opcode));
    }
}

static bool next_consumes_boolean(const struct builder *builder) {
    const struct scope *scope = builder->scope;
    enum opcode next = scope->method->code[scope->next_bci];
    return next_is_in_block(builder) &&
           (next == OP_IFEQ || next == OP_IFNE || (next == OP_IRETURN && scope->caller));
}

// Where the next instruction tests the result, it is parsed once for the paths that give false,
// once for true and once for the rest. The first two then need no test, and keep their facts.
void push_results(struct builder *builder, struct join *results, enum ir_type type) {
    if (type != IR_I32 || results->count < 2 || !next_consumes_boolean(builder)) {
        struct node *result = join_merge_value(builder, results, type);
        if (result) push(builder, result);
        return;
    }
    struct scope *scope = builder->scope;
    struct join groups[3] = {0};
    for (struct edge *edge = results->first, *next; edge; edge = next) {
        next = edge->next;
        const struct node *value = edge->values[0];
        join_add_edge(&groups[is_constant_of(value, 0)   ? 0
                              : is_constant_of(value, 1) ? 1
                                                         : 2],
                      edge);
    }
    uint32_t next_bci = scope->next_bci, stack_count = scope->stack_count;
    for (struct join *group = groups; group < groups + COUNT_OF(groups); group++) {
        if (!group->count) continue;
        scope->stack_count = stack_count;
        push(builder, join_merge_value(builder, group, IR_I32));
        parse_instruction(builder, next_bci);
    }
}
