// bytecode_flow.h: what the collector and the JIT need to know of a method's control flow.
//
// These analyses read the original bytecode, which must be verifiable, and resolve nothing. Any
// thread may run them, even in a pause: they take no lock of the runtime's and reach no safepoint.
#pragma once

#include "base/arena.h"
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

// Sets of locals and operands are arrays of this many words, with slot i in bit i % 64 of word
// i / 64.
static inline size_t slot_set_words(size_t slots) {
    return (slots + 63) / 64;
}

static inline bool slot_set_has(const uint64_t *set, size_t slot) {
    return set[slot / 64] >> slot % 64 & 1;
}

static inline void slot_set_put(uint64_t *set, size_t slot, bool member) {
    set[slot / 64] = (set[slot / 64] & ~(UINT64_C(1) << slot % 64)) | (uint64_t)member << slot % 64;
}

// A local is live if some path reaches a load of it before a store, where any instruction may
// pass to a handler that covers it. A long or double is live in its first slot only. Local 0 is
// live throughout Object.<init>, whose return registers finalizers. It does not follow ret.
enum liveness_kind { LIVE_VALUES, LIVE_REFERENCES };
struct bytecode_liveness;

struct bytecode_liveness *bytecode_liveness_build(struct arena *arena,
                                                  const struct bytecode_flow *flow,
                                                  enum liveness_kind kind);
// Overwrites `live`, a set of max_locals slots, with the locals that are live before the
// instruction at `bci`. It takes time in proportion to the rest of the block.
void bytecode_live_locals(const struct bytecode_liveness *liveness, unsigned bci, uint64_t *live);

// Overwrites `bits`, a set of max_locals + max_stack slots, with the live reference locals and, at
// max_locals + i, each operand i that is a reference, before the instruction at `bci` runs. In a
// method with subroutines it leaves out the locals, and counts a return address as a reference.
void bytecode_reference_map(const struct method *method, unsigned bci, uint64_t *bits);
