// The calling conventions: both sides of a call, and the frame that lies between them.
//
// Argument slot i of a Java method is in argument_register(i), or after those on the stack. Floats
// travel as bits, a 32-bit value has an undefined upper half, and no register survives a call.
#include "jit/x64/generate.h"
#include "runtime/vm.h"

// A method that calls nothing may go this far past the stack limit, which leaves room for C.
enum { UNCHECKED_FRAME_BYTES = 512 };

uint32_t locate_arguments(const struct node *call, uint32_t *locations) {
    uint32_t next = 0, floats = 0, stack_slots = 0;
    for (uint32_t i = 0; i < call->input_count; i++) {
        enum ir_type type = call->inputs[i]->type;
        if (call->op == IR_CALL_INDIRECT && i + 1 == call->input_count) {
            locations[i] = METHOD_REGISTER;
        } else if (call->op != IR_CALL_RUNTIME && call->op != IR_CALL_LEAF) {
            locations[i] = next < ARGUMENT_REGISTER_COUNT
                               ? argument_register(next)
                               : slot_location((int32_t)next - ARGUMENT_REGISTER_COUNT);
            next += ir_slot_count(type);
            if (next > ARGUMENT_REGISTER_COUNT) stack_slots = next - ARGUMENT_REGISTER_COUNT;
        } else if (ir_is_float(type)) {
            locations[i] = XMM0 + floats++;
        } else {
            // The stub of a runtime call puts the thread first, and a return address on the stack.
            uint32_t index = next++ + (call->op == IR_CALL_RUNTIME);
            ASSERT(index < C_ARGUMENT_REGISTER_COUNT || call->op == IR_CALL_LEAF,
                   "too many arguments");
            locations[i] = index < C_ARGUMENT_REGISTER_COUNT
                               ? c_argument_register(index)
                               : slot_location((int32_t)stack_slots++);
        }
    }
    return stack_slots;
}

// Takes a parameter or a result from where the convention puts it.
static void receive(struct lowering *lowering, const struct node *node, enum reg from) {
    if (node->type == IR_VOID || !value_of(lowering, node)->defined_until) return;
    if (ir_is_float(node->type) && !is_xmm(from)) {
        asm_copy(&lowering->as, width_of(node->type), define_apart(lowering, node), from);
        return;
    }
    define_in(lowering, node, from);
    if (node->type == IR_I32) asm_load(&lowering->as, W32, from, in_register(from));
}

// Leaves the receiver's entry of a table that is indexed by type id in rax.
static void look_up_receiver(struct assembler *as, const void *table) {
    load_type_id(as, RAX, argument_register(0));
    asm_load_pointer(as, SCRATCH, table);
    asm_load(as, W64, RAX, at_index(SCRATCH, RAX, 3, 0));
}

static void select_method(struct assembler *as, enum reg methods, const struct method *declared) {
    asm_load(as, W64, METHOD_REGISTER,
             at(methods, declared->vtable_index * (int32_t)sizeof declared));
}

static void call_selected(struct lowering *lowering, const struct node *node) {
    asm_unary(&lowering->as, X_CALL, W32, AT_FIELD(METHOD_REGISTER, struct method, entry));
    record_site(lowering, node, 0);
}

static void call_through_interface_stub(struct lowering *lowering, const struct node *node) {
    asm_load_pointer(&lowering->as, METHOD_REGISTER, node->call->method);
    asm_call_address(&lowering->as, stubs.call_interface);
    record_site(lowering, node, 0);
}

// A call that is not rare probes the table itself, and so has its own branch to be predicted.
static void call_interface(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    if (lowering->block->deferred) return call_through_interface_stub(lowering, node);
    const struct method *method = node->call->method;
    struct label collided = asm_new_label(as);
    look_up_receiver(as, type_classes);
    probe_interface_table(as, RAX, method->holder);
    asm_load_pointer(as, RAX, method->holder);
    asm_alu(as, ALU_CMP, W64, AT_FIELD(SCRATCH, struct interface_entry, interface),
            in_register(RAX));
    asm_jump(as, CC_NOT_EQUAL, collided);
    asm_load(as, W64, RAX, AT_FIELD(SCRATCH, struct interface_entry, methods));
    select_method(as, RAX, method);
    call_selected(lowering, node);
    struct label returned = asm_here(as);
    begin_slow_path(lowering, collided);
    call_through_interface_stub(lowering, node);
    end_slow_path(lowering, returned);
}

void generate_call(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    uint32_t locations[MOST_CALL_INPUTS];
    locate_arguments(node, locations);
    struct moves moves = move_buffer(lowering, node->input_count);
    for (uint32_t i = 0; i < node->input_count; i++)
        add_move(lowering, &moves, locations[i], node->inputs[i],
                 value_of(lowering, node->inputs[i])->place);
    bool is_leaf = node->op == IR_CALL_LEAF;
    prepare_call(lowering, is_leaf ? ~REGISTERS_KEPT_BY_C : ALL_REGISTERS, &moves);

    if (is_leaf) {
        asm_load_pointer(as, SCRATCH, node->call->function);
        asm_unary(as, X_CALL, W32, in_register(SCRATCH));
        return receive(lowering, node, ir_is_float(node->type) ? XMM0 : RAX);
    }
    if (node->op == IR_CALL_RUNTIME) {
        ASSERT(!ir_is_float(node->type),
               "a runtime call returns the bits of a floating-point value");
        asm_load_pointer(as, SCRATCH, node->call->function);
        asm_call_address(as, stubs.call_runtime);
        record_site(lowering, node, 0);
    } else if (node->op == IR_CALL_INTERFACE) {
        call_interface(lowering, node);
    } else {
        if (node->op == IR_CALL) asm_load_pointer(as, METHOD_REGISTER, node->call->method);
        if (node->op == IR_CALL_VIRTUAL) {
            look_up_receiver(as, type_vtables);
            select_method(as, RAX, node->call->method);
        }
        call_selected(lowering, node);
    }
    lowering->calls_java = true;
    receive(lowering, node, RESULT_REGISTER);
}

void generate_exception(struct lowering *lowering, const struct node *node) {
    asm_load(&lowering->as, W64, define(lowering, node), AT_THREAD(exception));
    asm_store_imm(&lowering->as, W64, AT_THREAD(exception), 0);
}

void generate_exit(struct lowering *lowering, const struct node *node) {
    if (node->input_count) use_into(lowering, RESULT_REGISTER, node->inputs[0]);
    ARENA_PUSH(lowering->arena, &lowering->exits, lowering->block);
}

static bool is_loop_entry(const struct lowering *lowering) {
    return lowering->compilation->osr_bci != NORMAL_ENTRY;
}

static bool arrives_in_memory(const struct lowering *lowering, const struct node *parameter) {
    return is_loop_entry(lowering) || parameter->slot >= ARGUMENT_REGISTER_COUNT;
}

void generate_parameters(struct lowering *lowering) {
    FOR_EACH_IN (node, lowering->block->block->nodes) {
        if (node->op != IR_PARAMETER) continue;
        if (arrives_in_memory(lowering, node))
            define_in_slot(lowering, node);
        else
            receive(lowering, node, argument_register(node->slot));
    }
    finish_node(lowering);
}

static void check_stack(struct lowering *lowering) {
    struct assembler *as = &lowering->as;
    bool is_large = lowering->frame_bytes > UNCHECKED_FRAME_BYTES;
    if (is_loop_entry(lowering) || !(lowering->calls_java || is_large)) return;
    struct label overflow = asm_new_label(as);
    if (is_large) asm_lea(as, SCRATCH, at(RSP, -(int32_t)lowering->frame_bytes));
    asm_alu(as, ALU_CMP, W64, in_register(is_large ? SCRATCH : RSP), AT_THREAD(stack_limit));
    asm_jump(as, CC_BELOW, overflow);
    begin_slow_path(lowering, overflow);
    // The interpreter throws the error, unless the call may use the stack's reserve.
    asm_jump_address(as, interpreter_bridge);
    asm_switch_section(as, 0);
}

static void adjust_stack(struct lowering *lowering, enum alu op) {
    if (lowering->frame_bytes)
        asm_alu_imm(&lowering->as, op, W64, in_register(RSP), (int32_t)lowering->frame_bytes);
}

static void generate_prologue(struct lowering *lowering) {
    struct assembler *as = &lowering->as;
    asm_switch_section(as, 0);
    check_stack(lowering);
    adjust_stack(lowering, ALU_SUB);
    int32_t caller_slot = (int32_t)lowering->frame_bytes / SLOT_BYTES + 1;
    FOR_EACH_IN (node, lowering->graph->blocks.items[0]->nodes) {
        if (node->op != IR_PARAMETER || !arrives_in_memory(lowering, node)) continue;
        int32_t slot = (int32_t)node->slot;
        asm_load(as, W64, SCRATCH,
                 is_loop_entry(lowering) ? at(argument_register(0), slot * SLOT_BYTES)
                                         : at_slot(caller_slot + slot - ARGUMENT_REGISTER_COUNT));
        asm_store(as, W64, at_slot(spill_slot(lowering, value_of(lowering, node))), SCRATCH);
    }
    asm_jump(as, CC_ALWAYS, lowering->blocks[0].label);
}

// Recursion can run for ever without a loop, so a method that calls polls as it returns.
static void generate_epilogues(struct lowering *lowering) {
    struct assembler *as = &lowering->as;
    struct label poll = asm_new_label(as);
    bool polls = lowering->calls_java || vm.flags.ScavengeALot;
    if (polls) {
        begin_slow_path(lowering, poll);
        bool returns_reference = lowering->compilation->method->result_type == TYPE_REFERENCE;
        asm_jump_address(as, stubs.poll_on_return[returns_reference]);
    }
    FOR_EACH_IN (exit, lowering->exits) {
        asm_switch_section(as, exit->section);
        adjust_stack(lowering, ALU_ADD);
        if (exit->block->end->op == IR_THROW) {
            asm_store(as, W64, AT_THREAD(exception), RESULT_REGISTER);
            asm_jump_address(as, stubs.unwind);
            continue;
        }
        if (polls) asm_jump(as, test_poll(as), poll);
        asm_ret(as);
    }
}

void generate_frame(struct lowering *lowering) {
    uint32_t slots = lowering->outgoing_slots + lowering->slots.count + lowering->has_safepoint;
    // With the return address, an odd number of slots keeps the stack aligned.
    lowering->frame_bytes = (lowering->calls.count ? slots | 1 : slots) * SLOT_BYTES;
    generate_prologue(lowering);
    generate_epilogues(lowering);

    // The traps around it keep the hook's two addresses apart from any site's, and in the code.
    asm_switch_section(&lowering->as, slow_section(lowering));
    asm_trap(&lowering->as);
    lowering->hook = asm_here(&lowering->as);
    asm_call_address(&lowering->as, stubs.deoptimize);
    asm_trap(&lowering->as);
}
