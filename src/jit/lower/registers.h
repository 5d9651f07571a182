// registers.h: how the code for one node gets its registers.
//
// Each of these may emit loads and stores, on which later nodes rely. So a node asks for all that
// it needs before it emits a branch or sets the flags: fixed registers first, then inputs, then
// temporaries, then its result. What it has been given stays its own until finish_node.
#pragma once

#include "jit/lower/lowering.h"

// Empties a particular register.
void reserve_register(struct lowering *lowering, enum reg reg);

enum reg use_register(struct lowering *lowering, const struct node *node);
// A register, or the spill slot if the value is there and will not soon be needed again.
struct operand use_register_or_slot(struct lowering *lowering, const struct node *node);
// Copies an input into a register that the node already has.
void use_into(struct lowering *lowering, enum reg reg, const struct node *node);
// Whether the input is in a register that the node's result may take over.
bool dies_in_register(const struct lowering *lowering, const struct node *node);

enum reg take_temporary(struct lowering *lowering, enum ir_type type);

// The result may land on an input, so it must be written after the last of them is read.
enum reg define(struct lowering *lowering, const struct node *node);
// The result lands on no input.
enum reg define_apart(struct lowering *lowering, const struct node *node);
// The result starts as a copy of `input`, and lands on no other input.
enum reg define_over(struct lowering *lowering, const struct node *node, const struct node *input);
// `reg` holds no value that is still needed.
void define_in(struct lowering *lowering, const struct node *node, enum reg reg);
// Returns the slot, which the caller fills.
int32_t define_in_slot(struct lowering *lowering, const struct node *node);
// The register that the node's result would do best in, or NO_REGISTER.
enum reg preferred_register(const struct lowering *lowering, const struct node *node);

// Stores the values in these registers that outlive the node, moves its arguments, and leaves the
// registers empty.
void prepare_call(struct lowering *lowering, uint32_t clobbered, struct moves *arguments);

void finish_node(struct lowering *lowering);

// For the edges between blocks.

// Makes the block's `live` the current state.
void start_block(struct lowering *lowering, struct planned_block *plan);
enum reg choose_register(struct value *value, uint32_t available);

enum { NOT_IN_THIS_LOOP = 1 << 28, NEVER = 1 << 29 };
// How many positions from here to the next use that wants a register, counting around the loop.
uint32_t distance_to_use(const struct lowering *lowering, struct value *value);
