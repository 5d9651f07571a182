// Loads, stores and atomic operations. The barriers of heap/access.h are emitted here and nowhere
// else.
#include "heap/access.h"
#include "jit/x64/generate.h"
#include "runtime/vm.h"

static struct ref_format format(void) {
    return heap_ref_format(vm.heap);
}

enum width memory_width(enum memory_type memory) {
    static const uint8_t widths[] = {[MEMORY_I8] = W8,   [MEMORY_U8] = W8,   [MEMORY_I16] = W16,
                                     [MEMORY_U16] = W16, [MEMORY_I32] = W32, [MEMORY_I64] = W64,
                                     [MEMORY_F32] = W32, [MEMORY_F64] = W64, [MEMORY_ROOT] = W64};
    return memory == MEMORY_REF ? format().bytes_log2 : widths[memory];
}

struct operand use_address(struct lowering *lowering, const struct node *node) {
    const struct node *index = node->inputs[INPUT_INDEX];
    struct access access = node->access;
    struct operand address = at(use_register(lowering, node->inputs[INPUT_BASE]), access.offset);
    if (!index) return address;
    if (is_immediate(index) && fits_int32(access.offset + index->bits * (1 << access.scale))) {
        address.displacement = (int32_t)(access.offset + index->bits * (1 << access.scale));
    } else {
        address.index = use_register(lowering, index);
        address.scale_log2 = access.scale;
    }
    return address;
}

// `from` is memory, or a register that holds the same bits.
static void load_widened(struct assembler *as, enum memory_type memory, enum reg to,
                         struct operand from) {
    static const enum encoding extensions[] = {[MEMORY_I8] = X_MOVSX8,
                                               [MEMORY_U8] = X_MOVZX8,
                                               [MEMORY_I16] = X_MOVSX16,
                                               [MEMORY_U16] = X_MOVZX16};
    if (memory < MEMORY_I32)
        asm_op(as, extensions[memory], W32, to, from);
    else if (!is_register(from, to))
        asm_load(as, memory_width(memory), to, from);
    if (memory == MEMORY_REF && format().shift)
        asm_shift_imm(as, SHIFT_SHL, W64, in_register(to), format().shift);
}

static bool needs_encoding(enum memory_type memory) {
    return memory == MEMORY_REF && format().shift;
}

static void encode_in_place(struct assembler *as, enum memory_type memory, enum reg reg) {
    if (needs_encoding(memory)) asm_shift_imm(as, SHIFT_SHR, W64, in_register(reg), format().shift);
}

// While the heap is being marked, tells it of a reference: in a register, or in the heap.
static void keep_alive(struct lowering *lowering, struct operand reference) {
    struct assembler *as = &lowering->as;
    if (!heap_barriers(vm.heap).needs_satb) return;
    asm_test_zero(as, W8, AT_THREAD(mutator.satb_active));
    struct label done = branch_to_slow_path(lowering, CC_NOT_EQUAL);
    if (reference.kind == OPERAND_REGISTER)
        asm_load(as, W64, SCRATCH, reference);
    else
        load_widened(as, MEMORY_REF, SCRATCH, reference);
    asm_call_address(as, stubs.keep_alive);
    end_slow_path(lowering, done);
}

static bool has_barriers(const struct node *node) {
    return node->access.memory == MEMORY_REF && !(node->flags & NODE_NO_BARRIER);
}

static void mark_card(struct assembler *as, struct operand slot) {
    asm_lea(as, SCRATCH, slot);
    asm_shift_imm(as, SHIFT_SHR, W64, in_register(SCRATCH), CARD_SHIFT);
    asm_alu(as, ALU_ADD, W64, in_register(SCRATCH), AT_THREAD(mutator.card_base));
    asm_store_imm(as, W8, at(SCRATCH, 0), CARD_DIRTY);
    if (!heap_barriers(vm.heap).needs_summary) return;
    asm_shift_imm(as, SHIFT_SHR, W64, in_register(SCRATCH), SUMMARY_SHIFT);
    asm_alu(as, ALU_ADD, W64, in_register(SCRATCH), AT_THREAD(mutator.summary_base));
    asm_store_imm(as, W8, at(SCRATCH, 0), 1);
}

void generate_load(struct lowering *lowering, const struct node *node) {
    struct operand address = use_address(lowering, node);
    enum reg result = define(lowering, node);
    load_widened(&lowering->as, node->access.memory, result, address);
    if (node->flags & NODE_WEAK_REFERENT) keep_alive(lowering, in_register(result));
}

void generate_store(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    enum memory_type memory = node->access.memory;
    enum width width = memory_width(memory);
    const struct node *value = node->inputs[INPUT_VALUE];
    bool immediate = is_constant(value) && (width < W64 || fits_int32(value->bits));
    struct operand address = use_address(lowering, node);
    enum reg source = immediate ? NO_REGISTER : use_register(lowering, value);

    if (has_barriers(node)) keep_alive(lowering, address);
    if (immediate) return asm_store_imm(as, width, address, (int32_t)value->bits);
    if (needs_encoding(memory)) {
        asm_copy(as, W64, SCRATCH, source);
        encode_in_place(as, memory, source = SCRATCH);
    }
    asm_store(as, width, address, source);
    if (has_barriers(node)) mark_card(as, address);
}

void generate_atomic(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    enum memory_type memory = node->access.memory;
    bool compares = node->op == IR_COMPARE_AND_EXCHANGE;
    ASSERT(!ir_is_float(node->type), "atomic operations take the bits of a floating-point value");
    if (compares) reserve_register(lowering, RAX);
    struct operand address = use_address(lowering, node);
    enum reg value = take_temporary(lowering, IR_I64), old = compares ? RAX : value;
    use_into(lowering, value, node->inputs[INPUT_VALUE]);
    encode_in_place(as, memory, value);
    if (compares) {
        use_into(lowering, RAX, node->inputs[INPUT_EXPECTED]);
        encode_in_place(as, memory, RAX);
    }

    if (node->op != IR_SWAP) asm_lock(as);
    asm_op(as,
           compares              ? X_CMPXCHG
           : node->op == IR_SWAP ? X_XCHG
                                 : X_XADD,
           memory_width(memory), value, address);
    load_widened(as, memory, old, in_register(old));
    if (has_barriers(node)) {
        // Only now is it known what was overwritten. No safepoint comes in between.
        keep_alive(lowering, in_register(old));
        mark_card(as, address);
    }
    if (node->type != IR_VOID) define_in(lowering, node, old);
}
