#include "jit/x64/generate.h"

static bool is_comparison(const struct node *node) {
    return node->op == IR_GUARD || node->op == IR_BRANCH || node->op == IR_SELECT;
}

static bool is_tested_for_zero(const struct node *user, const struct node *input) {
    return is_comparison(user) && user->inputs[0] == input && !ir_is_float(input->type) &&
           is_constant_of(user->inputs[1], 0);
}

static bool can_fold_load(const struct lowering *lowering, const struct node *user,
                          const struct node *load) {
    if (load->flags & NODE_WEAK_REFERENT) return false;
    if (load->access.memory < MEMORY_I32 && masked_width(user) == memory_width(load->access.memory))
        return user->inputs[0] == load && !is_folded(lowering, user);
    if (load->access.memory < MEMORY_I32 || load->access.memory > MEMORY_F64)
        return is_tested_for_zero(user, load) && user->condition <= IF_NE;
    switch (user->op) {
    case IR_GUARD:
    case IR_BRANCH:
    case IR_SELECT:
    case IR_ADD:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return user->inputs[0] == load || user->inputs[1] == load;
    case IR_SUB: return user->inputs[1] == load;
    default: return false;
    }
}

// `input` comes just before `user`.
static bool can_fold(const struct lowering *lowering, const struct node *user,
                     const struct node *input) {
    if (input->use_count != 1) return false;
    switch (input->op) {
    case IR_LOAD: return can_fold_load(lowering, user, input);
    case IR_AND: return is_tested_for_zero(user, input);
    case IR_SHL:
        return user->op == IR_ADD && (user->inputs[0] == input || user->inputs[1] == input) &&
               is_constant(input->inputs[1]) && (uint64_t)input->inputs[1]->bits <= 3;
    default: return false;
    }
}

static void hint(struct lowering *lowering, const struct node *node, uint32_t location) {
    if (!is_floating(node) && location < REGISTER_COUNT &&
        registers_for(node->type) & REGISTER_BIT(location))
        value_of(lowering, node)->hint = location;
}

// Goes backward, so that a value's first use has the last word on its hint.
void select_instructions(struct lowering *lowering, struct block *block) {
    const struct node *user = block->end;
    if (user->op == IR_RETURN && user->input_count)
        hint(lowering, user->inputs[0], RESULT_REGISTER);
    for (uint32_t i = block->nodes.count; i--;) {
        const struct node *node = block->nodes.items[i];
        value_of(lowering, node)->folded = can_fold(lowering, user, node);
        user = node;
        if (!is_call(node)) continue;
        uint32_t locations[MOST_CALL_INPUTS];
        uint32_t stack_slots = locate_arguments(node, locations);
        lowering->outgoing_slots = MAX(lowering->outgoing_slots, stack_slots);
        for (uint32_t input = 0; input < node->input_count; input++)
            hint(lowering, node->inputs[input], locations[input]);
    }
}

struct operand constant_in_memory(struct lowering *lowering, uint64_t bits) {
    struct assembler *as = &lowering->as;
    uint32_t section = as->section;
    asm_switch_section(as, data_section(lowering));
    asm_align(as, sizeof bits, sizeof bits - 1);
    struct label label = asm_here(as);
    asm_data(as, &bits, sizeof bits);
    asm_switch_section(as, section);
    return at_label(label);
}

static bool is_within_reach_of_code(const void *address) {
    intptr_t distance = (intptr_t)address - (intptr_t)code_cache.executable;
    return fits_int32(distance) && fits_int32(distance - code_cache.capacity_bytes);
}

static void load_object(struct lowering *lowering, enum reg to, uint32_t index) {
    struct assembler *as = &lowering->as;
    struct object **root = object_root(lowering, index);
    if (is_within_reach_of_code(root)) {
        asm_load(as, W64, to, at_address(as, root));
    } else {
        asm_load_pointer(as, to, root);
        asm_load(as, W64, to, at(to, 0));
    }
}

void generate_constant(struct lowering *lowering, struct operand to, const struct node *constant) {
    struct assembler *as = &lowering->as;
    enum width width = width_of(constant->type);
    int64_t bits = width == W32 ? (uint32_t)constant->bits : constant->bits;
    if (to.kind != OPERAND_REGISTER) {
        if (is_constant(constant) && (width == W32 || fits_int32(bits))) {
            asm_store_imm(as, width, to, (int32_t)bits);
        } else {
            generate_constant(lowering, in_register(SCRATCH), constant);
            asm_store(as, width, to, SCRATCH);
        }
    } else if (constant->op == IR_OBJECT) {
        load_object(lowering, to.base, constant->object);
    } else if (constant->op == IR_THREAD) {
        asm_copy(as, W64, to.base, THREAD_REGISTER);
    } else if (!is_xmm(to.base)) {
        bits ? asm_load_imm(as, to.base, bits) : asm_clear(as, to.base);
    } else if (bits) {
        asm_move(as, width, to, constant_in_memory(lowering, (uint64_t)bits));
    } else {
        asm_sse(as, X_XORPS, W128, to.base, to.base, to);
    }
}

struct operand use_operand(struct lowering *lowering, const struct node *node) {
    if (is_folded(lowering, node)) return use_address(lowering, node);
    if (is_constant(node) && ir_is_float(node->type))
        return constant_in_memory(lowering, (uint64_t)node->bits);
    return use_register_or_slot(lowering, node);
}

void begin_slow_path(struct lowering *lowering, struct label entry) {
    asm_switch_section(&lowering->as, slow_section(lowering));
    asm_bind(&lowering->as, entry);
}

void end_slow_path(struct lowering *lowering, struct label resume) {
    if (resume.id) asm_jump(&lowering->as, CC_ALWAYS, resume);
    asm_switch_section(&lowering->as, lowering->block->section);
}

struct label branch_to_slow_path(struct lowering *lowering, enum cc cc) {
    struct label entry = asm_new_label(&lowering->as);
    asm_jump(&lowering->as, cc, entry);
    struct label resume = asm_here(&lowering->as);
    begin_slow_path(lowering, entry);
    return resume;
}

void generate_trap(struct lowering *lowering, const struct node *node, enum trap_reason reason) {
    asm_call_address(&lowering->as, stubs.deoptimize);
    record_trap(lowering, node, reason);
}

static void generate_type_id(struct lowering *lowering, const struct node *node) {
    enum reg object = use_register(lowering, node->inputs[0]);
    load_type_id(&lowering->as, define(lowering, node), object);
}

// Loads and stores are ordered as they are, except for a store before a load.
static void generate_fence(struct assembler *as, enum fence fence) {
    if (fence == FENCE_SPIN) asm_pause(as);
    if (fence != FENCE_FULL) return;
    asm_lock(as);
    asm_alu_imm(as, ALU_ADD, W32, at_slot(-8), 0);
}

void generate_node(struct lowering *lowering, struct node *node) {
    switch ((enum op)node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return generate_binary(lowering, node);
    case IR_DIV:
    case IR_REM:
        return ir_is_float(node->type) ? generate_binary(lowering, node)
                                       : generate_division(lowering, node);
    case IR_MUL_HIGH: return generate_multiply_high(lowering, node);
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
    case IR_ROTATE_RIGHT: return generate_shift(lowering, node);
    case IR_NEG:
    case IR_ABS:
    case IR_SQRT:
    case IR_REVERSE_BYTES:
    case IR_EXTEND_BYTE:
    case IR_EXTEND_SHORT:
    case IR_BIT_CAST: return generate_unary(lowering, node);
    case IR_FLOOR:
    case IR_CEIL:
    case IR_RINT: return generate_rounding(lowering, node);
    case IR_FMA: return generate_fused_multiply_add(lowering, node);
    case IR_BIT_COUNT:
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS: return generate_bit_scan(lowering, node);
    case IR_CONVERT: return generate_convert(lowering, node);
    case IR_SELECT: return generate_select(lowering, node);
    case IR_TYPE_ID: return generate_type_id(lowering, node);
    case IR_IS_SUBTYPE: return generate_is_subtype(lowering, node);
    case IR_LOAD: return generate_load(lowering, node);
    case IR_STORE: return generate_store(lowering, node);
    case IR_SWAP:
    case IR_FETCH_ADD:
    case IR_COMPARE_AND_EXCHANGE: return generate_atomic(lowering, node);
    case IR_VECTOR_LOOP: return generate_vector_loop(lowering, node);
    case IR_FENCE: return generate_fence(&lowering->as, node->fence);
    case IR_NEW: return generate_new(lowering, node);
    case IR_NEW_ARRAY: return generate_new_array(lowering, node);
    case IR_MONITOR_ENTER: return generate_monitor_enter(lowering, node);
    case IR_MONITOR_EXIT: return generate_monitor_exit(lowering, node);
    case IR_POLL: return generate_poll(lowering, node);
    case IR_GUARD: return generate_guard(lowering, node);
    case IR_CALL:
    case IR_CALL_VIRTUAL:
    case IR_CALL_INTERFACE:
    case IR_CALL_INDIRECT:
    case IR_CALL_RUNTIME:
    case IR_CALL_LEAF: return generate_call(lowering, node);
    case IR_EXCEPTION: return generate_exception(lowering, node);
    case IR_BRANCH: return generate_branch(lowering, node);
    case IR_SWITCH: return generate_switch(lowering, node);
    case IR_CATCH: return asm_jump(&lowering->as, CC_ALWAYS, successor_of(lowering, 0)->label);
    case IR_RETURN:
    case IR_THROW: return generate_exit(lowering, node);
    case IR_TRAP: return generate_trap(lowering, node, node->reason);
    case IR_KEEP_ALIVE:
    case IR_JUMP: return;
    default: FATAL("%s cannot be in a block's code", op_name(node->op));
    }
}
