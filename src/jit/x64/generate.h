// generate.h: the instructions for each operation of the IR, and what their generators share.
//
// An I32 in a register always has a zero upper half, so it can serve as an index.
#pragma once

#include "jit/lower/registers.h"
#include "jit/x64/stubs.h"

// Whether the node is an integer or null that an instruction can hold.
static inline bool is_immediate(const struct node *node) {
    return is_constant(node) && !ir_is_float(node->type) && fits_int32(node->bits);
}

static inline bool is_folded(const struct lowering *lowering, const struct node *node) {
    return value_of(lowering, node)->folded;
}

// The width that an AND with 0xff or 0xffff keeps; otherwise W64.
static inline enum width masked_width(const struct node *node) {
    if (node->op != IR_AND) return W64;
    return is_constant_of(node->inputs[1], 0xff)     ? W8
           : is_constant_of(node->inputs[1], 0xffff) ? W16
                                                     : W64;
}

// A register, a spill slot, the memory of a folded load, or a floating-point constant.
struct operand use_operand(struct lowering *lowering, const struct node *node);
// The memory that a load, a store or an atomic operation names.
struct operand use_address(struct lowering *lowering, const struct node *node);
struct operand constant_in_memory(struct lowering *lowering, uint64_t bits);
enum width memory_width(enum memory_type memory);

// Out-of-line code: what is emitted between these two starts at `entry`, and ends by going to
// `resume` if that is a label.
void begin_slow_path(struct lowering *lowering, struct label entry);
void end_slow_path(struct lowering *lowering, struct label resume);
// Jumps out of line if `cc` holds. end_slow_path is given the label that this returns.
struct label branch_to_slow_path(struct lowering *lowering, enum cc cc);

static inline struct operand slow_argument(unsigned index) {
    return at_slot(slow_argument_slot(index));
}

static inline void call_slow_path(struct lowering *lowering, enum slow_path path) {
    asm_call_address(&lowering->as, stubs.slow_paths[path]);
}

// Leaves compiled code with the node's state.
void generate_trap(struct lowering *lowering, const struct node *node, enum trap_reason reason);

void generate_binary(struct lowering *lowering, const struct node *node);
void generate_division(struct lowering *lowering, const struct node *node);
void generate_multiply_high(struct lowering *lowering, const struct node *node);
void generate_shift(struct lowering *lowering, const struct node *node);
void generate_unary(struct lowering *lowering, const struct node *node);
void generate_rounding(struct lowering *lowering, const struct node *node);
void generate_fused_multiply_add(struct lowering *lowering, const struct node *node);
void generate_bit_scan(struct lowering *lowering, const struct node *node);
void generate_convert(struct lowering *lowering, const struct node *node);

void generate_guard(struct lowering *lowering, const struct node *node);
void generate_branch(struct lowering *lowering, const struct node *node);
void generate_select(struct lowering *lowering, const struct node *node);
void generate_switch(struct lowering *lowering, const struct node *node);

void generate_load(struct lowering *lowering, const struct node *node);
void generate_store(struct lowering *lowering, const struct node *node);
void generate_atomic(struct lowering *lowering, const struct node *node);
void generate_vector_loop(struct lowering *lowering, const struct node *node);

void generate_new(struct lowering *lowering, const struct node *node);
void generate_new_array(struct lowering *lowering, const struct node *node);
void generate_is_subtype(struct lowering *lowering, const struct node *node);
void generate_monitor_enter(struct lowering *lowering, const struct node *node);
void generate_monitor_exit(struct lowering *lowering, const struct node *node);
// Returns the condition on which the thread must poll.
enum cc test_poll(struct assembler *as);
void generate_poll(struct lowering *lowering, const struct node *node);

// Where each input of a call goes, as a move's location. Returns how many stack slots they take.
uint32_t locate_arguments(const struct node *call, uint32_t *locations);
void generate_call(struct lowering *lowering, const struct node *node);
void generate_exception(struct lowering *lowering, const struct node *node);
// For IR_RETURN and IR_THROW.
void generate_exit(struct lowering *lowering, const struct node *node);

// With a method's arguments, and one more for IR_CALL_INDIRECT.
enum { MOST_CALL_INPUTS = 257 };
