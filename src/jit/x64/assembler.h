// assembler.h: encodes x86-64 instructions.
//
// Bytes whose value depends on where things end up (jumps, alignment, displacements relative to
// the instruction pointer) are kept as items beside the buffer. Code may be added to numbered
// sections in any order. asm_layout strings them together, removes the jumps that it can, and gives
// the rest the shortest form that reaches. So a position is known only through a label, and only
// after layout; and code must not run off the end of a section.
#pragma once

#include "base/vector.h"

// clang-format off
enum reg {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7,
    XMM8, XMM9, XMM10, XMM11, XMM12, XMM13, XMM14, XMM15,
    REGISTER_COUNT, NO_REGISTER = REGISTER_COUNT
};

// The value is log2 of the size in bytes.
enum width { W8, W16, W32, W64, W128, W256 };

// Flipping the low bit negates a condition.
enum cc {
    CC_OVERFLOW, CC_NO_OVERFLOW, CC_BELOW, CC_ABOVE_EQUAL, CC_EQUAL, CC_NOT_EQUAL,
    CC_BELOW_EQUAL, CC_ABOVE, CC_SIGN, CC_NO_SIGN, CC_PARITY, CC_NO_PARITY,
    CC_LESS, CC_GREATER_EQUAL, CC_LESS_EQUAL, CC_GREATER, CC_ALWAYS
};

enum alu { ALU_ADD, ALU_OR, ALU_ADC, ALU_SBB, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP };
enum shift { SHIFT_ROR = 1, SHIFT_SHL = 4, SHIFT_SHR, SHIFT_SAR = 7 };
// clang-format on

// An encoding packs what the manual's opcode column says.
enum {
    MAP_0F = 1 << 8,
    MAP_0F38 = 2 << 8,
    MAP_0F3A = 3 << 8,
    PREFIX_66 = 1 << 10,
    PREFIX_F3 = 2 << 10,
    PREFIX_F2 = 3 << 10,
    DIGIT = 1 << 12,         // times the n of "/n"
    HAS_BYTE_FORM = 1 << 15, // clearing the opcode's low bit gives the 8-bit instruction
    BYTE_SOURCE = 1 << 16,   // the r/m operand is 8 bits whatever the width
    SYMMETRIC = 1 << 17,
};

// clang-format off
enum encoding {
    // asm_op
    X_LEA = 0x8d, X_MOVSXD = 0x63, X_IMUL = MAP_0F | 0xaf,
    X_MOVZX8 = MAP_0F | BYTE_SOURCE | 0xb6, X_MOVZX16 = MAP_0F | 0xb7,
    X_MOVSX8 = MAP_0F | BYTE_SOURCE | 0xbe, X_MOVSX16 = MAP_0F | 0xbf,
    X_TEST = HAS_BYTE_FORM | 0x85, X_XCHG = HAS_BYTE_FORM | 0x87,
    X_CMPXCHG = MAP_0F | HAS_BYTE_FORM | 0xb1, X_XADD = MAP_0F | HAS_BYTE_FORM | 0xc1,
    X_BSF = MAP_0F | 0xbc, X_BSR = MAP_0F | 0xbd, X_POPCNT = PREFIX_F3 | MAP_0F | 0xb8,
    X_TZCNT = PREFIX_F3 | X_BSF, X_LZCNT = PREFIX_F3 | X_BSR,
    X_CMOV = MAP_0F | 0x40, // plus a condition
    // asm_unary
    X_NOT = HAS_BYTE_FORM | 2 * DIGIT | 0xf7, X_NEG = HAS_BYTE_FORM | 3 * DIGIT | 0xf7,
    X_IMUL_WIDE = 5 * DIGIT | 0xf7, X_IDIV = 7 * DIGIT | 0xf7,
    X_CALL = 2 * DIGIT | 0xff, X_JMP = 4 * DIGIT | 0xff,
    X_SET = MAP_0F | BYTE_SOURCE | 0x90, // plus a condition
    // asm_op_imm8
    X_BTS = MAP_0F | 5 * DIGIT | 0xba,
    // asm_vex
    X_SHLX = PREFIX_66 | MAP_0F38 | 0xf7, X_SARX = PREFIX_F3 | MAP_0F38 | 0xf7,
    X_SHRX = PREFIX_F2 | MAP_0F38 | 0xf7, X_FMADD231S = PREFIX_66 | MAP_0F38 | 0xb9,
    // asm_sse. These take a prefix: F3 for a float, F2 for a double, none or 66 for vectors of them.
    X_FLOAD = MAP_0F | 0x10, X_FSTORE = MAP_0F | 0x11, X_FSQRT = MAP_0F | 0x51,
    X_FADD = MAP_0F | SYMMETRIC | 0x58, X_FMUL = MAP_0F | SYMMETRIC | 0x59, X_FSUB = MAP_0F | 0x5c,
    X_FDIV = MAP_0F | 0x5e,
    X_FCONVERT = MAP_0F | 0x5a, X_FROM_INTEGER = MAP_0F | 0x2a, X_TRUNCATE = MAP_0F | 0x2c,
    // asm_sse, complete.
    X_MOVAPS = MAP_0F | 0x28, X_UCOMISS = MAP_0F | 0x2e, X_UCOMISD = PREFIX_66 | X_UCOMISS,
    X_ANDPS = MAP_0F | SYMMETRIC | 0x54, X_XORPS = MAP_0F | SYMMETRIC | 0x57,
    X_MOVD_TO_XMM = PREFIX_66 | MAP_0F | 0x6e, X_MOVD_FROM_XMM = PREFIX_66 | MAP_0F | 0x7e,
    X_ROUNDSD = PREFIX_66 | MAP_0F3A | 0x0b,
};
// clang-format on

struct label {
    uint32_t id; // 0 is no label
};

enum operand_kind { OPERAND_REGISTER, OPERAND_MEMORY, OPERAND_LABEL, OPERAND_ADDRESS };

struct operand {
    uint8_t kind;
    uint8_t base; // or the register itself
    uint8_t index;
    uint8_t scale_log2;
    int32_t displacement; // or a label's id, or an index into `addresses`
};

struct assembler {
    struct arena *arena;
    bool use_avx;
    uint32_t section, last_section;
    uint32_t itemized_bytes; // those before here belong to items
    uint32_t label_count;
    uint32_t *label_items; // after layout: by label, the index of its item
    VECTOR(uint8_t) bytes;
    VECTOR(struct asm_item) items;
    VECTOR(const void *) addresses;
};

static inline bool is_xmm(enum reg reg) {
    return reg >= XMM0;
}

static inline enum cc cc_negate(enum cc cc) {
    return (enum cc)(cc ^ 1);
}

static inline bool fits_int8(int64_t value) {
    return value == (int8_t)value;
}

static inline bool fits_int32(int64_t value) {
    return value == (int32_t)value;
}

static inline struct operand in_register(enum reg reg) {
    return (struct operand){OPERAND_REGISTER, reg, NO_REGISTER, 0, 0};
}

// Either register may be NO_REGISTER.
static inline struct operand at_index(enum reg base, enum reg index, unsigned scale_log2,
                                      int32_t displacement) {
    return (struct operand){OPERAND_MEMORY, base, index, scale_log2, displacement};
}

static inline struct operand at(enum reg base, int32_t displacement) {
    return at_index(base, NO_REGISTER, 0, displacement);
}

static inline struct operand at_label(struct label label) {
    return (struct operand){OPERAND_LABEL, NO_REGISTER, NO_REGISTER, 0, (int32_t)label.id};
}

static inline bool is_register(struct operand operand, enum reg reg) {
    return operand.kind == OPERAND_REGISTER && operand.base == reg;
}

// Here and below, an `address` must lie within 2 GB of where the code will run.
struct operand at_address(struct assembler *as, const void *address);

void asm_switch_section(struct assembler *as, uint32_t section);

static inline struct label asm_new_label(struct assembler *as) {
    return (struct label){++as->label_count};
}

void asm_bind(struct assembler *as, struct label label);
// A bound label that counts as reachable even if no instruction names it.
struct label asm_here(struct assembler *as);
// Pads with no-ops, unless that would take more than `max_padding_bytes`.
void asm_align(struct assembler *as, unsigned alignment, unsigned max_padding_bytes);
void asm_data(struct assembler *as, const void *data, size_t bytes);
// Emits the distance from `base` to `target` as 32 bits.
void asm_distance(struct assembler *as, struct label base, struct label target);

// Fixes every position. Returns the size of the code in bytes.
uint32_t asm_layout(struct assembler *as);
uint32_t asm_label_offset(const struct assembler *as, struct label label);
// Writes the code, as it must be to run at `runs_at`, which has every alignment asked for.
void asm_write(const struct assembler *as, uint8_t *buffer, const uint8_t *runs_at);

void asm_jump(struct assembler *as, enum cc cc, struct label target);
void asm_jump_address(struct assembler *as, const void *address);
void asm_call_address(struct assembler *as, const void *address);

void asm_op(struct assembler *as, enum encoding op, enum width width, enum reg reg,
            struct operand rm);
void asm_unary(struct assembler *as, enum encoding op, enum width width, struct operand rm);
void asm_op_imm8(struct assembler *as, enum encoding op, enum width width, struct operand rm,
                 uint8_t immediate);
// At most one of two operands is in memory.
void asm_alu(struct assembler *as, enum alu op, enum width width, struct operand destination,
             struct operand source);
void asm_alu_imm(struct assembler *as, enum alu op, enum width width, struct operand destination,
                 int32_t immediate);
void asm_test_imm(struct assembler *as, enum width width, struct operand rm, int32_t immediate);
void asm_imul_imm(struct assembler *as, enum width width, enum reg destination,
                  struct operand source, int32_t immediate);
void asm_shift_imm(struct assembler *as, enum shift op, enum width width, struct operand rm,
                   unsigned count);
void asm_shift_cl(struct assembler *as, enum shift op, enum width width, struct operand rm);
void asm_bswap(struct assembler *as, enum width width, enum reg reg);
// Sign-extends rax into rdx.
void asm_extend_rax(struct assembler *as, enum width width);

// Moves between any two of general registers, vector registers and memory. Keeps the flags.
void asm_move(struct assembler *as, enum width width, struct operand destination,
              struct operand source);
// Keeps the flags.
void asm_load_imm(struct assembler *as, enum reg destination, int64_t immediate);
void asm_store_imm(struct assembler *as, enum width width, struct operand destination,
                   int32_t immediate);

// `width` is W64 to set the W bit, and W256 to set the L bit. `first` may be NO_REGISTER.
void asm_vex(struct assembler *as, enum encoding op, enum width width, enum reg reg, enum reg first,
             struct operand rm);
// The AVX form if it is in use; otherwise the SSE form, after a copy of `first` to `reg`, which
// may then be the same register as `rm` only if the operation commutes or `first` is too.
void asm_sse(struct assembler *as, enum encoding op, enum width width, enum reg reg, enum reg first,
             struct operand rm);
void asm_sse_imm8(struct assembler *as, enum encoding op, enum width width, enum reg reg,
                  enum reg first, struct operand rm, uint8_t immediate);

void asm_push(struct assembler *as, enum reg reg);
void asm_pop(struct assembler *as, enum reg reg);
// Makes the next instruction atomic.
void asm_lock(struct assembler *as);
void asm_ret(struct assembler *as);
void asm_trap(struct assembler *as);
void asm_pause(struct assembler *as);
void asm_vzeroupper(struct assembler *as);

static inline void asm_load(struct assembler *as, enum width width, enum reg destination,
                            struct operand source) {
    asm_move(as, width, in_register(destination), source);
}

static inline void asm_store(struct assembler *as, enum width width, struct operand destination,
                             enum reg source) {
    asm_move(as, width, destination, in_register(source));
}

// Emits nothing if the registers are the same.
static inline void asm_copy(struct assembler *as, enum width width, enum reg destination,
                            enum reg source) {
    if (destination != source) asm_load(as, width, destination, in_register(source));
}

static inline void asm_load_pointer(struct assembler *as, enum reg destination,
                                    const void *pointer) {
    asm_load_imm(as, destination, (intptr_t)pointer);
}

static inline void asm_lea(struct assembler *as, enum reg destination, struct operand address) {
    asm_op(as, X_LEA, W64, destination, address);
}

// Changes the flags.
static inline void asm_clear(struct assembler *as, enum reg reg) {
    asm_alu(as, ALU_XOR, W32, in_register(reg), in_register(reg));
}

static inline void asm_test_zero(struct assembler *as, enum width width, struct operand value) {
    if (value.kind == OPERAND_REGISTER)
        asm_op(as, X_TEST, width, value.base, value);
    else
        asm_alu_imm(as, ALU_CMP, width, value, 0);
}
