// bytecode_flow.c: basic blocks, and the reference maps that the analyses over them add up to.
#include "class/bytecode_flow.h"

#include <string.h>

// Leaves a 1 in `block_of` at each bci that starts a block, and returns how many there are.
static unsigned mark_leaders(struct bytecode_flow *flow) {
    const struct method *method = flow->method;
    const uint8_t *code = method->code;
    uint16_t *is_leader = flow->block_of;
    is_leader[0] = 1;
    FOR_EACH_BCI (bci, code, 0, method->code_length) {
        unsigned traits = opcode_table[bytecode_opcode(code, bci)].traits;
        if (!(traits & (OPCODE_BRANCHES | OPCODE_STOPS))) continue;
        is_leader[bci + bytecode_length(code, bci)] = 1;
        if (traits & OPCODE_SUBROUTINE) flow->has_subroutines = true;
        if (traits & OPCODE_BRANCHES) is_leader[bytecode_branch_target(code, bci)] = 1;
        if (traits & OPCODE_SWITCHES) {
            struct bytecode_switch cases = bytecode_switch_at(code, bci);
            for (unsigned i = 0; i < cases.case_count; i++) is_leader[switch_target(&cases, i)] = 1;
            is_leader[cases.default_target] = 1;
        }
    }
    for (unsigned i = 0; i < flow->handler_count; i++) {
        struct exception_handler handler = method_handler(method, i);
        is_leader[handler.start_bci] = is_leader[handler.end_bci] = 1;
        is_leader[handler.handler_bci] = 1;
    }
    unsigned count = 0;
    for (unsigned bci = 0; bci < method->code_length; bci++) count += is_leader[bci];
    return count;
}

static void number_blocks(struct bytecode_flow *flow) {
    const struct method *method = flow->method;
    struct bytecode_block *block = flow->blocks;
    for (unsigned bci = 0, next; bci < method->code_length; bci = next) {
        next = bci + bytecode_length(method->code, bci);
        if (flow->block_of[bci]) {
            block = &flow->blocks[flow->block_count++];
            block->start_bci = (uint16_t)bci;
        }
        block->last_bci = (uint16_t)bci;
        block->end_bci = (uint16_t)next;
        flow->block_of[bci] = (uint16_t)(flow->block_count - 1);
    }
    flow->block_of[method->code_length] = (uint16_t)flow->block_count;
}

static void add_successor(const struct bytecode_flow *flow, struct bytecode_block *block,
                          unsigned bci) {
    block->successors[block->successor_count++] = flow->block_of[bci];
}

static void link_block(struct arena *arena, const struct bytecode_flow *flow,
                       struct bytecode_block *block) {
    const uint8_t *code = flow->method->code;
    enum opcode opcode = bytecode_opcode(code, block->last_bci);
    if (opcode_has(opcode, OPCODE_SWITCHES)) {
        struct bytecode_switch cases = bytecode_switch_at(code, block->last_bci);
        block->successors = ARENA_NEW(arena, uint16_t, cases.case_count + 1);
        for (unsigned i = 0; i < cases.case_count; i++)
            add_successor(flow, block, switch_target(&cases, i));
        add_successor(flow, block, cases.default_target);
        return;
    }
    block->successors = ARENA_NEW(arena, uint16_t, 2);
    if (opcode_has(opcode, OPCODE_BRANCHES))
        add_successor(flow, block, bytecode_branch_target(code, block->last_bci));
    // The old verifier lets unreachable code run off the end.
    if (!opcode_has(opcode, OPCODE_STOPS) && block->end_bci < flow->method->code_length)
        add_successor(flow, block, block->end_bci);
}

static void link_handlers(struct arena *arena, struct bytecode_flow *flow) {
    flow->handlers = ARENA_NEW(arena, struct bytecode_handler, flow->handler_count);
    uint16_t *farthest_end = ARENA_NEW(arena, uint16_t, flow->block_count); // by first block
    for (unsigned i = 0; i < flow->handler_count; i++) {
        struct exception_handler row = method_handler(flow->method, i);
        struct bytecode_handler handler = {flow->block_of[row.start_bci],
                                           flow->block_of[row.end_bci],
                                           flow->block_of[row.handler_bci], row.class_index};
        flow->handlers[i] = handler;
        flow->blocks[handler.target_block].is_handler = true;
        farthest_end[handler.first_block] =
            MAX(farthest_end[handler.first_block], handler.end_block);
    }
    for (unsigned number = 0, covered_end = 0; number < flow->block_count; number++) {
        covered_end = MAX(covered_end, farthest_end[number]);
        flow->blocks[number].is_covered = number < covered_end;
    }
}

struct bytecode_flow *bytecode_flow_build(struct arena *arena, const struct method *method) {
    struct bytecode_flow *flow = ARENA_NEW(arena, struct bytecode_flow, 1);
    flow->method = method;
    flow->handler_count = method_handler_count(method);
    flow->block_of = ARENA_NEW(arena, uint16_t, method->code_length + 1);
    flow->blocks = ARENA_NEW(arena, struct bytecode_block, mark_leaders(flow));
    number_blocks(flow);
    for (unsigned i = 0; i < flow->block_count; i++) link_block(arena, flow, &flow->blocks[i]);
    if (flow->handler_count) link_handlers(arena, flow);
    return flow;
}

void bytecode_reference_map(const struct method *method, unsigned bci, uint64_t *bits) {
    AUTO_ARENA arena = {0};
    const struct bytecode_flow *flow = bytecode_flow_build(&arena, method);
    memset(bits, 0, bitmap_words(method->max_locals + method->max_stack) * sizeof *bits);
    if (!flow->has_subroutines) bytecode_live_locals_once(&arena, flow, LIVE_REFERENCES, bci, bits);
    const struct bytecode_operand *operand = bytecode_operands_at(&arena, flow, bci);
    for (; operand; operand = operand->below) {
        ASSERT(operand->depth <= method->max_stack, "the operands overflow their stack");
        if (operand->is_reference) bitmap_set(bits, method->max_locals + operand->depth - 1);
    }
}
