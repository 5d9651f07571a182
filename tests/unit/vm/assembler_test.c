// Random instructions are encoded, then read back by Zydis's decoder, which shares no code with us.
#include <Zydis/Zydis.h>

#include "../unit.h"
#include "jit/x64/assembler.h"

enum { ROUNDS = 3000 };

static unsigned seed = 1;

static unsigned below(unsigned limit) {
    return (unsigned)rand_r(&seed) % limit;
}

static int32_t any_int32(void) {
    static const int32_t edges[] = {0, 1, -1, 127, 128, -128, -129, INT32_MAX, INT32_MIN};
    return below(2) ? edges[below(COUNT_OF(edges))] : rand_r(&seed) - RAND_MAX / 2;
}

static enum reg any_general(void) {
    return below(16);
}

static enum reg any_xmm(void) {
    return XMM0 + below(16);
}

static struct operand any_memory(void) {
    enum reg index = any_general();
    if (index == RSP || below(3) == 0) index = NO_REGISTER;
    return at_index(below(8) ? any_general() : NO_REGISTER, index,
                    index == NO_REGISTER ? 0 : below(4), any_int32());
}

static struct operand any_general_or_memory(void) {
    return below(2) ? in_register(any_general()) : any_memory();
}

static ZydisRegister named(enum reg reg, enum width width) {
    if (reg == NO_REGISTER) return ZYDIS_REGISTER_NONE;
    if (is_xmm(reg))
        return (width == W256 ? ZYDIS_REGISTER_YMM0 : ZYDIS_REGISTER_XMM0) + reg - XMM0;
    if (width == W8) return reg < RSP ? ZYDIS_REGISTER_AL + reg : ZYDIS_REGISTER_SPL + reg - RSP;
    return (width == W16   ? ZYDIS_REGISTER_AX
            : width == W32 ? ZYDIS_REGISTER_EAX
                           : ZYDIS_REGISTER_RAX) +
           reg;
}

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static struct decoded decode(const uint8_t *code, size_t bytes) {
    ZydisDecoder decoder;
    struct decoded decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    assert_true(ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, code, bytes, &decoded.instruction, decoded.operands)));
    return decoded;
}

static uint8_t *finish(struct assembler *as, uint32_t *bytes) {
    *bytes = asm_layout(as);
    uint8_t *code = arena_alloc(as->arena, *bytes);
    asm_write(as, code, code);
    return code;
}

// The assembler must hold this one instruction, and is left empty.
static struct decoded expect(struct assembler *as, ZydisMnemonic mnemonic) {
    uint32_t bytes;
    const uint8_t *code = finish(as, &bytes);
    struct decoded decoded = decode(code, bytes);
    assert_string_equal(ZydisMnemonicGetString(decoded.instruction.mnemonic),
                        ZydisMnemonicGetString(mnemonic));
    assert_int_equal(decoded.instruction.length, bytes);
    *as = (struct assembler){.arena = as->arena, .use_avx = as->use_avx};
    return decoded;
}

static void expect_operand(const ZydisDecodedOperand *found, struct operand wanted,
                           enum width width) {
    if (wanted.kind == OPERAND_REGISTER) {
        assert_int_equal(found->type, ZYDIS_OPERAND_TYPE_REGISTER);
        assert_int_equal(found->reg.value, named(wanted.base, width));
        return;
    }
    assert_int_equal(found->type, ZYDIS_OPERAND_TYPE_MEMORY);
    assert_int_equal(found->size, 8 << width);
    assert_int_equal(found->mem.base, named(wanted.base, W64));
    assert_int_equal(found->mem.index, named(wanted.index, W64));
    assert_int_equal(found->mem.disp.value, wanted.displacement);
    if (wanted.index != NO_REGISTER) assert_int_equal(found->mem.scale, 1 << wanted.scale_log2);
}

static void expect_two(struct assembler *as, ZydisMnemonic mnemonic, enum width width,
                       struct operand first, struct operand second) {
    struct decoded decoded = expect(as, mnemonic);
    expect_operand(&decoded.operands[0], first, width);
    expect_operand(&decoded.operands[1], second, width);
}

static void expect_immediate(struct assembler *as, ZydisMnemonic mnemonic, enum width width,
                             struct operand first, int64_t immediate) {
    struct decoded decoded = expect(as, mnemonic);
    expect_operand(&decoded.operands[0], first, width);
    uint64_t mask = UINT64_MAX >> (64 - (8 << width));
    assert_int_equal(decoded.operands[1].imm.value.u & mask, (uint64_t)immediate & mask);
}

TEST(integer_operations_of_every_width) {
    static const ZydisMnemonic alu[] = {ZYDIS_MNEMONIC_ADD, ZYDIS_MNEMONIC_OR,  ZYDIS_MNEMONIC_ADC,
                                        ZYDIS_MNEMONIC_SBB, ZYDIS_MNEMONIC_AND, ZYDIS_MNEMONIC_SUB,
                                        ZYDIS_MNEMONIC_XOR, ZYDIS_MNEMONIC_CMP};
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_ARENA arena = {0};
        struct assembler as = {.arena = &arena};
        enum width width = below(4);
        enum alu op = below(COUNT_OF(alu));
        struct operand rm = any_general_or_memory(), reg = in_register(any_general());
        int32_t immediate = any_int32();

        asm_alu(&as, op, width, rm, reg);
        expect_two(&as, alu[op], width, rm, reg);
        asm_alu(&as, op, width, reg, rm);
        expect_two(&as, alu[op], width, reg, rm);
        asm_move(&as, width, rm, reg);
        expect_two(&as, ZYDIS_MNEMONIC_MOV, width, rm, reg);
        asm_move(&as, width, reg, rm);
        expect_two(&as, ZYDIS_MNEMONIC_MOV, width, reg, rm);
        asm_op(&as, X_CMPXCHG, width, reg.base, rm);
        expect_two(&as, ZYDIS_MNEMONIC_CMPXCHG, width, rm, reg);
        asm_alu_imm(&as, op, width, rm, immediate);
        expect_immediate(&as, alu[op], width, rm, immediate);
        asm_store_imm(&as, width, rm, immediate);
        expect_immediate(&as, ZYDIS_MNEMONIC_MOV, width, rm, immediate);
        asm_test_imm(&as, width, rm, immediate);
        expect_immediate(&as, ZYDIS_MNEMONIC_TEST, width, rm, immediate);
        asm_shift_imm(&as, SHIFT_SAR, width, rm, 5);
        expect_immediate(&as, ZYDIS_MNEMONIC_SAR, width, rm, 5);
    }
}

TEST(prefixes_and_byte_registers) {
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_ARENA arena = {0};
        struct assembler as = {.arena = &arena};
        enum width width = W32 + below(2);
        struct operand rm = any_general_or_memory(), reg = in_register(any_general());

        asm_op(&as, X_LZCNT, width, reg.base, rm);
        expect_two(&as, ZYDIS_MNEMONIC_LZCNT, width, reg, rm);
        asm_op(&as, X_CMOV + CC_GREATER, width, reg.base, rm);
        expect_two(&as, ZYDIS_MNEMONIC_CMOVNLE, width, reg, rm);
        asm_op(&as, X_MOVSX8, width, reg.base, rm);
        struct decoded decoded = expect(&as, ZYDIS_MNEMONIC_MOVSX);
        expect_operand(&decoded.operands[0], reg, width);
        expect_operand(&decoded.operands[1], rm, W8);
        asm_unary(&as, X_SET + CC_BELOW, W32, rm);
        decoded = expect(&as, ZYDIS_MNEMONIC_SETB);
        expect_operand(&decoded.operands[0], rm, W8);

        enum reg count = any_general();
        asm_vex(&as, X_SARX, width, reg.base, count, rm);
        decoded = expect(&as, ZYDIS_MNEMONIC_SARX);
        expect_operand(&decoded.operands[0], reg, width);
        expect_operand(&decoded.operands[1], rm, width);
        expect_operand(&decoded.operands[2], in_register(count), width);
    }
}

TEST(constants_take_the_shortest_form) {
    static const struct {
        int64_t value;
        enum width width;
        unsigned bytes;
    } cases[] = {
        {0, W32, 5},         {UINT32_MAX, W32, 5},        {-1, W64, 7},
        {INT32_MIN, W64, 7}, {INT64_C(1) << 32, W64, 10}, {INT32_MIN - INT64_C(1), W64, 10}};
    AUTO_ARENA arena = {0};
    struct assembler as = {.arena = &arena};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        asm_load_imm(&as, RBX, cases[i].value);
        assert_int_equal(as.bytes.count, cases[i].bytes);
        expect_immediate(&as, ZYDIS_MNEMONIC_MOV, cases[i].width, in_register(RBX), cases[i].value);
    }
}

TEST(floating_point_with_and_without_avx) {
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_ARENA arena = {0};
        bool avx = below(2);
        struct assembler as = {.arena = &arena, .use_avx = avx};
        struct operand xmm = in_register(any_xmm()), general = in_register(any_general());
        struct operand first = avx ? in_register(any_xmm()) : xmm, memory = any_memory();
        struct operand rm = below(2) ? in_register(any_xmm()) : memory;

        asm_sse(&as, PREFIX_F2 | X_FDIV, W128, xmm.base, first.base, rm);
        struct decoded decoded = expect(&as, avx ? ZYDIS_MNEMONIC_VDIVSD : ZYDIS_MNEMONIC_DIVSD);
        expect_operand(&decoded.operands[0], xmm, W64);
        expect_operand(&decoded.operands[avx], first, W64);
        expect_operand(&decoded.operands[avx + 1], rm, W64);
        asm_move(&as, W32, memory, xmm);
        expect_two(&as, avx ? ZYDIS_MNEMONIC_VMOVSS : ZYDIS_MNEMONIC_MOVSS, W32, memory, xmm);
        asm_move(&as, W64, general, xmm);
        expect_two(&as, avx ? ZYDIS_MNEMONIC_VMOVQ : ZYDIS_MNEMONIC_MOVQ, W64, general, xmm);
        asm_move(&as, W32, xmm, general);
        expect_two(&as, avx ? ZYDIS_MNEMONIC_VMOVD : ZYDIS_MNEMONIC_MOVD, W32, xmm, general);
        if (!avx) continue;
        asm_move(&as, W256, xmm, memory);
        expect_two(&as, ZYDIS_MNEMONIC_VMOVUPS, W256, xmm, memory);
    }
}

TEST(relative_addresses_allow_for_a_following_immediate) {
    AUTO_ARENA arena = {0};
    struct assembler as = {.arena = &arena};
    struct label data = asm_new_label(&as);
    asm_alu_imm(&as, ALU_CMP, W32, at_label(data), 1000);
    asm_align(&as, 32, 31);
    asm_bind(&as, data);
    uint32_t bytes;
    const uint8_t *code = finish(&as, &bytes);
    struct decoded decoded = decode(code, bytes);
    assert_int_equal(decoded.instruction.length + decoded.operands[0].mem.disp.value, 32);
    for (uint32_t at = decoded.instruction.length; at < bytes; at += decoded.instruction.length) {
        decoded = decode(code + at, bytes - at);
        assert_int_equal(decoded.instruction.mnemonic, ZYDIS_MNEMONIC_NOP);
    }
}

enum { BLOCKS = 40 };

// A block that is not empty announces itself by loading its number. Then it branches on ZF.
struct model_block {
    bool empty;
    unsigned if_equal, otherwise;
};

// The next block that announces itself, or BLOCKS for an endless chain of empty ones.
static unsigned model_step(const struct model_block *blocks, unsigned from, bool equal) {
    for (unsigned steps = 0; steps < BLOCKS; steps++) {
        from = equal ? blocks[from].if_equal : blocks[from].otherwise;
        if (!blocks[from].empty) return from;
    }
    return BLOCKS;
}

static unsigned machine_step(const uint8_t *code, uint32_t bytes, uint32_t at, bool equal) {
    for (unsigned jumps = 0; jumps < 2 * BLOCKS;) {
        assert_in_range(at, 0, bytes - 1);
        struct decoded decoded = decode(code + at, bytes - at);
        ZydisMnemonic mnemonic = decoded.instruction.mnemonic;
        if (mnemonic == ZYDIS_MNEMONIC_MOV) return (unsigned)decoded.operands[1].imm.value.u;
        at += decoded.instruction.length;
        if (mnemonic != ZYDIS_MNEMONIC_JMP &&
            mnemonic != (equal ? ZYDIS_MNEMONIC_JZ : ZYDIS_MNEMONIC_JNZ))
            continue;
        at += (int32_t)decoded.operands[0].imm.value.s;
        jumps++;
    }
    return BLOCKS;
}

TEST(layout_keeps_the_flow_of_random_graphs) {
    for (int round = 0; round < 300; round++) {
        AUTO_ARENA arena = {0};
        struct assembler as = {.arena = &arena};
        struct model_block blocks[BLOCKS];
        struct label starts[BLOCKS], announced[BLOCKS];
        for (unsigned i = 0; i < BLOCKS; i++) starts[i] = asm_new_label(&as);
        for (unsigned i = BLOCKS; i--;) {
            unsigned otherwise = below(2) ? (i + 1 + below(2)) % BLOCKS : below(BLOCKS);
            blocks[i] = (struct model_block){i && below(3) == 0, otherwise, otherwise};
            asm_switch_section(&as, i);
            if (below(8) == 0) asm_align(&as, 16, 15);
            asm_bind(&as, starts[i]);
            if (!blocks[i].empty) {
                asm_load_imm(&as, RAX, i);
                announced[i] = asm_here(&as);
                for (unsigned filler = below(12); filler; filler--) asm_pause(&as);
                blocks[i].if_equal = (i + 1 + below(4) * below(BLOCKS)) % BLOCKS;
                asm_jump(&as, CC_EQUAL, starts[blocks[i].if_equal]);
            }
            asm_jump(&as, CC_ALWAYS, starts[otherwise]);
        }
        uint32_t bytes;
        const uint8_t *code = finish(&as, &bytes);
        for (unsigned i = 0; i < BLOCKS; i++)
            for (int equal = 0; equal < 2 && !blocks[i].empty; equal++)
                assert_int_equal(
                    machine_step(code, bytes, asm_label_offset(&as, announced[i]), equal),
                    model_step(blocks, i, equal));
    }
}

TEST(a_branch_around_an_empty_block_is_one_short_jump) {
    AUTO_ARENA arena = {0};
    struct assembler as = {.arena = &arena};
    struct label next = asm_new_label(&as), empty = asm_new_label(&as), far = asm_new_label(&as);
    asm_jump(&as, CC_LESS, next);
    asm_jump(&as, CC_ALWAYS, empty);
    asm_switch_section(&as, 2);
    asm_bind(&as, next);
    asm_ret(&as);
    asm_bind(&as, far);
    asm_trap(&as);
    asm_switch_section(&as, 1);
    asm_bind(&as, empty);
    asm_jump(&as, CC_ALWAYS, far);
    uint32_t bytes;
    const uint8_t *code = finish(&as, &bytes);
    assert_int_equal(bytes, 5);
    assert_memory_equal(code, "\x7d\x01\xc3\x0f\x0b", 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_operations_of_every_width),
        cmocka_unit_test(prefixes_and_byte_registers),
        cmocka_unit_test(constants_take_the_shortest_form),
        cmocka_unit_test(floating_point_with_and_without_avx),
        cmocka_unit_test(relative_addresses_allow_for_a_following_immediate),
        cmocka_unit_test(layout_keeps_the_flow_of_random_graphs),
        cmocka_unit_test(a_branch_around_an_empty_block_is_one_short_jump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
