// target.h: how compiled code uses the registers and the stack of x86-64.
//
// A frame has a fixed size, and is addressed in 8-byte slots from its stack pointer:
//
//     | return address      |
//     | original pc         |  where the callee would have returned, once the frame is hooked
//     | spill slots         |
//     | outgoing arguments  |  slot 0
//     | callee's return     |  slot -1
//     | slow-path arguments |  only while a slow path or a trap is in a stub
//     | saved registers     |
#pragma once

#include "heap/object.h"
#include "jit/x64/assembler.h"

// The allocator never hands these three out. SCRATCH also brings back a slow path's result.
#define THREAD_REGISTER R15
#define SCRATCH R11
#define FLOAT_SCRATCH XMM15

#define METHOD_REGISTER R10
#define RESULT_REGISTER RAX

#define REGISTER_BIT(reg) (UINT32_C(1) << (reg))
#define GENERAL_REGISTERS \
    (0xffffu & ~(REGISTER_BIT(RSP) | REGISTER_BIT(THREAD_REGISTER) | REGISTER_BIT(SCRATCH)))
#define FLOAT_REGISTERS (0xffff0000u & ~REGISTER_BIT(FLOAT_SCRATCH))
#define ALL_REGISTERS (GENERAL_REGISTERS | FLOAT_REGISTERS)
#define BUSIEST_ARGUMENT_REGISTERS \
    (REGISTER_BIT(RSI) | REGISTER_BIT(RDX) | REGISTER_BIT(RCX) | REGISTER_BIT(R8))
#define REGISTERS_KEPT_BY_C                                                          \
    (REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | REGISTER_BIT(R12) | REGISTER_BIT(R13) | \
     REGISTER_BIT(R14))

// Declares `reg`, which is each member of a set of registers in turn.
#define FOR_EACH_REGISTER(reg, set)                                                       \
    for (uint32_t reg, PASTE(reg, _left) = (set);                                         \
         PASTE(reg, _left) && ((reg) = (uint32_t)__builtin_ctz(PASTE(reg, _left)), true); \
         PASTE(reg, _left) &= PASTE(reg, _left) - 1)

enum {
    SLOT_BYTES = 8,
    STACK_ALIGNMENT = 16,
    ARGUMENT_REGISTER_COUNT = 8,
    C_ARGUMENT_REGISTER_COUNT = 6,
    SLOW_ARGUMENT_COUNT = 2,
    LOWEST_SLOT = -1 - SLOW_ARGUMENT_COUNT - REGISTER_COUNT,
    CALL_BYTES = 5,
};

// The first five are where C wants the arguments that follow a thread.
static inline enum reg argument_register(unsigned slot) {
    static const uint8_t registers[ARGUMENT_REGISTER_COUNT] = {RSI, RDX, RCX, R8,
                                                               R9,  RDI, RBX, RBP};
    return registers[slot];
}

static inline enum reg c_argument_register(unsigned index) {
    return index ? argument_register(index - 1) : RDI;
}

static inline int32_t slow_argument_slot(unsigned index) {
    return -2 - (int32_t)index;
}

static inline int32_t saved_register_slot(enum reg reg) {
    return LOWEST_SLOT + (int32_t)reg;
}

static inline struct operand at_slot(int32_t slot) {
    return at(RSP, slot * SLOT_BYTES);
}

#define AT_THREAD(field) at(THREAD_REGISTER, offsetof(struct thread, field))
#define AT_FIELD(base, type, field) at(base, offsetof(type, field))

// The upper half of an object's header.
enum { TYPE_WORD_OFFSET = 4, TYPE_WORD_SHIFT = HEADER_TYPE_SHIFT - 32 };

static inline void load_type_id(struct assembler *as, enum reg type_id, enum reg object) {
    asm_load(as, W32, type_id, at(object, TYPE_WORD_OFFSET));
    asm_shift_imm(as, SHIFT_SHR, W32, in_register(type_id), TYPE_WORD_SHIFT);
}

// What this processor has beyond the first x86-64. Set by stubs_generate.
struct cpu_features {
    bool baseline; // POPCNT and SSE4.2, without which nothing is compiled
    bool avx, avx2, fma;
    bool bmi; // LZCNT, BMI1 and BMI2
};

extern struct cpu_features cpu;
