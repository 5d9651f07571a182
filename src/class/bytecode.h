// bytecode.h: the JVM's instructions, and how to decode them.
//
// Everything here reads the original bytecode, and all but bytecode_checked_length trusts it.
#pragma once

#include "class/class.h"

enum opcode {
#define OPCODE(name, ...) OP_##name,
#include "class/bytecode.def"
#undef OPCODE
    OPCODE_COUNT
};

enum opcode_trait {
    OPCODE_BRANCHES = 1 << 0, // has a target: see bytecode_branch_target
    OPCODE_SWITCHES = 1 << 1,
    OPCODE_RETURNS = 1 << 2,
    OPCODE_STOPS = 1 << 3, // never falls through
    OPCODE_SUBROUTINE = 1 << 4,
    OPCODE_LOADS = 1 << 5,  // reads a local: see bytecode_local
    OPCODE_STORES = 1 << 6, // writes one
    OPCODE_SHUFFLES = 1 << 7,
    OPCODE_INVOKES = 1 << 8,
    OPCODE_THROWS = 1 << 9,  // may throw, even where locks are balanced
    OPCODE_VARIES = 1 << 10, // the table has no stack effect: see bytecode_stack_effect
};

struct opcode_info {
    // One letter for each slot, deepest first: I, F, A, and Jj or Dd for the halves of a long or
    // double. A shuffle numbers its operands from 0, and lists its results by those digits.
    char operands[5], results[7];
    uint8_t pops, pushes; // in slots
    uint8_t length;       // 0 for wide and the switches
    uint16_t traits;      // enum opcode_trait
};

// Indexed by any byte; one that is no opcode has a zeroed row.
extern const struct opcode_info opcode_table[256];

const char *opcode_name(unsigned opcode);

static inline bool opcode_has(unsigned opcode, unsigned any_of_traits) {
    return opcode_table[opcode].traits & any_of_traits;
}

// The opcode at `bci`, or the one that a `wide` there modifies.
static inline enum opcode bytecode_opcode(const uint8_t *code, unsigned bci) {
    return code[bci] == OP_WIDE ? code[bci + 1] : code[bci];
}

unsigned bytecode_variable_length(const uint8_t *code, unsigned bci);

static inline unsigned bytecode_length(const uint8_t *code, unsigned bci) {
    unsigned length = opcode_table[code[bci]].length;
    return LIKELY(length) ? length : bytecode_variable_length(code, bci);
}

// Returns 0 if the instruction is malformed or runs past the end of the code.
unsigned bytecode_checked_length(const uint8_t *code, unsigned bci, unsigned code_length);

// Declares `bci`, which visits the instructions that start in [start, end).
#define FOR_EACH_BCI(bci, code, start, end) \
    for (unsigned bci = (start); bci < (end); bci += bytecode_length(code, bci))

// The local of a load, store, iinc or ret, in any form: iload_2, iload 2 or wide iload 2.
static inline unsigned bytecode_local(const uint8_t *code, unsigned bci) {
    unsigned opcode = code[bci];
    if (opcode >= OP_ILOAD_0 && opcode <= OP_ALOAD_3) return (opcode - OP_ILOAD_0) % 4;
    if (opcode >= OP_ISTORE_0 && opcode <= OP_ASTORE_3) return (opcode - OP_ISTORE_0) % 4;
    return opcode == OP_WIDE ? read_u2(code + bci + 2) : code[bci + 1];
}

// Of an iinc, wide or not.
static inline int bytecode_increment(const uint8_t *code, unsigned bci) {
    return code[bci] == OP_WIDE ? (int16_t)read_u2(code + bci + 4) : (int8_t)code[bci + 2];
}

// The constant-pool index of any instruction that has one.
static inline unsigned bytecode_constant_index(const uint8_t *code, unsigned bci) {
    return code[bci] == OP_LDC ? code[bci + 1] : read_u2(code + bci + 1);
}

// Targets wrap around, so an unverified one may be any number.
static inline unsigned bytecode_branch_target(const uint8_t *code, unsigned bci) {
    if (code[bci] == OP_GOTO_W || code[bci] == OP_JSR_W) return bci + read_u4(code + bci + 1);
    return bci + (unsigned)(int16_t)read_u2(code + bci + 1);
}

// Either kind of switch, as a list of cases in rising order of their keys.
struct bytecode_switch {
    const uint8_t *cases;
    uint32_t case_count;
    int32_t low; // a tableswitch's first key
    unsigned bci, default_target;
    bool is_table;
};

static inline struct bytecode_switch bytecode_switch_at(const uint8_t *code, unsigned bci) {
    const uint8_t *at = code + align_up(bci + 1, 4);
    bool is_table = code[bci] == OP_TABLESWITCH;
    return (struct bytecode_switch){
        .cases = at + (is_table ? 12 : 8),
        .case_count = is_table ? read_u4(at + 8) - read_u4(at + 4) + 1 : read_u4(at + 4),
        .low = is_table ? (int32_t)read_u4(at + 4) : 0,
        .bci = bci,
        .default_target = bci + read_u4(at),
        .is_table = is_table,
    };
}

static inline int32_t switch_key(const struct bytecode_switch *cases, unsigned index) {
    return (int32_t)(cases->is_table ? (uint32_t)cases->low + index
                                     : read_u4(cases->cases + (size_t)index * 8));
}

static inline unsigned switch_target(const struct bytecode_switch *cases, unsigned index) {
    size_t offset = cases->is_table ? (size_t)index * 4 : (size_t)index * 8 + 4;
    return cases->bci + read_u4(cases->cases + offset);
}

struct stack_effect {
    uint16_t pops, pushes; // in slots
    bool pushes_reference; // false for a shuffle
};

// Of any instruction. It resolves nothing and reaches no safepoint.
struct stack_effect bytecode_stack_effect(const struct method *method, unsigned bci);
