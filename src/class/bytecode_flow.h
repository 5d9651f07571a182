// bytecode_flow.h: what the collector and the JIT need to know of a method's control flow.
//
// These analyses read the original bytecode, which must be verifiable, and resolve nothing. Any
// thread may run them, even in a pause: they take no lock of the runtime's and reach no safepoint.
#pragma once

#include "base/arena.h"
#include "base/bitmap.h"
#include "class/bytecode.h"

// Blocks also end where a handler's range starts or ends, so the same handlers cover all of one.
struct bytecode_block {
    // Block numbers. A conditional branch or jsr: the target, then the next block. A switch: one
    // for each case, in order and with repeats, then the default. A ret has none.
    uint16_t *successors;
    uint16_t successor_count;
    uint16_t start_bci, last_bci, end_bci;
    bool is_covered; // by some handler
    bool is_handler;
};

// A row of the exception table, in block numbers.
struct bytecode_handler {
    uint16_t first_block, end_block;
    uint16_t target_block;
    uint16_t class_index; // 0 catches everything
};

struct bytecode_flow {
    const struct method *method;
    struct bytecode_block *blocks; // in bci order, with the unreachable ones
    struct bytecode_handler *handlers;
    uint16_t *block_of; // the block of each instruction, by bci
    unsigned block_count, handler_count;
    bool has_subroutines; // jsr or ret
};

struct bytecode_flow *bytecode_flow_build(struct arena *arena, const struct method *method);

static inline bool bytecode_handler_covers(const struct bytecode_handler *handler, unsigned block) {
    return handler->first_block <= block && block < handler->end_block;
}

// A local is live if some path reaches a load of it before a store, where any instruction may
// pass to a handler that covers it. A long or double is live in its first slot only. Local 0 is
// live throughout Object.<init>, whose return registers finalizers. It does not follow ret.
enum liveness_kind { LIVE_VALUES, LIVE_REFERENCES };
struct bytecode_liveness;

struct bytecode_liveness *bytecode_liveness_build(struct arena *arena,
                                                  const struct bytecode_flow *flow,
                                                  enum liveness_kind kind);
// Overwrites `live`, a bitmap of max_locals slots, with the locals that are live before the
// instruction at `bci`. It takes time in proportion to the rest of the block.
void bytecode_live_locals(const struct bytecode_liveness *liveness, unsigned bci, uint64_t *live);
// The same for a single question, in memory that does not grow with the number of locals.
void bytecode_live_locals_once(struct arena *arena, const struct bytecode_flow *flow,
                               enum liveness_kind kind, unsigned bci, uint64_t *live);

// A slot of the operand stack, which is a list from the top down. NULL is the empty stack.
struct bytecode_operand {
    const struct bytecode_operand *below;
    uint32_t depth; // of the stack that it tops
    // The instruction that pushed it, looking through shuffles and casts; for a return address,
    // the subroutine's first instruction.
    uint16_t origin_bci;
    bool is_reference; // on every path
    bool is_return_address;
};

// For a caught exception, and for an operand whose origin depends on the path.
enum { ORIGIN_UNKNOWN = UINT16_MAX };

// The stack before the instruction at `bci` runs. Empty if that is unreachable.
const struct bytecode_operand *bytecode_operands_at(struct arena *arena,
                                                    const struct bytecode_flow *flow, unsigned bci);

// Overwrites `bits`, a bitmap of max_locals + max_stack slots, with the live reference locals and,
// at max_locals + i, each operand i that is a reference, before the instruction at `bci` runs. In a
// method with subroutines it leaves out the locals, and counts a return address as a reference.
void bytecode_reference_map(const struct method *method, unsigned bci, uint64_t *bits);
