// Integer and floating-point arithmetic, and conversions.
#include "jit/x64/generate.h"

static enum encoding scalar(enum encoding op, enum ir_type type) {
    return op | (type == IR_F32 ? PREFIX_F3 : PREFIX_F2);
}

// The left operand is the one that gets overwritten, and only the right can be memory or a number.
static bool is_better_swapped(const struct lowering *lowering, const struct node *node) {
    const struct node *left = node->inputs[0], *right = node->inputs[1];
    if (!op_is(node->op, COMMUTES) || is_folded(lowering, right)) return false;
    if (is_folded(lowering, left)) return masked_width(node) == W64;
    if (is_constant(left) || is_constant(right)) return is_constant(left);
    if (!dies_in_register(lowering, right)) return false;
    return !dies_in_register(lowering, left) ||
           value_of(lowering, right)->place.reg == preferred_register(lowering, node);
}

static void generate_float_binary(struct lowering *lowering, const struct node *node,
                                  const struct node *left, const struct node *right) {
    enum encoding op = node->op == IR_ADD   ? X_FADD
                       : node->op == IR_SUB ? X_FSUB
                       : node->op == IR_MUL ? X_FMUL
                                            : X_FDIV;
    struct operand second = use_operand(lowering, right);
    enum reg first = cpu.avx ? use_register(lowering, left) : define_over(lowering, node, left);
    enum reg result = cpu.avx ? define(lowering, node) : first;
    asm_sse(&lowering->as, scalar(op, node->type), W128, result, first, second);
}

// An addition that need not overwrite an operand, and can take in a small shift.
static bool try_address_arithmetic(struct lowering *lowering, const struct node *node,
                                   const struct node *left, const struct node *right) {
    bool shifts = right->op == IR_SHL && is_folded(lowering, right);
    bool in_registers =
        !is_floating(left) && value_of(lowering, left)->place.reg != NO_REGISTER &&
        (is_immediate(right) ||
         (!is_floating(right) && value_of(lowering, right)->place.reg != NO_REGISTER));
    if (!shifts && (!in_registers || dies_in_register(lowering, left))) return false;

    struct operand sum = at(NO_REGISTER, 0);
    if (is_immediate(left))
        sum.displacement = (int32_t)left->bits;
    else
        sum.base = use_register(lowering, left);
    if (is_immediate(right))
        sum.displacement = (int32_t)right->bits;
    else
        sum.index = use_register(lowering, shifts ? right->inputs[0] : right);
    if (shifts) sum.scale_log2 = (uint8_t)right->inputs[1]->bits;
    asm_op(&lowering->as, X_LEA, width_of(node->type), define(lowering, node), sum);
    return true;
}

void generate_binary(struct lowering *lowering, const struct node *node) {
    static const uint8_t alu_ops[] = {[IR_ADD] = ALU_ADD,
                                      [IR_SUB] = ALU_SUB,
                                      [IR_AND] = ALU_AND,
                                      [IR_OR] = ALU_OR,
                                      [IR_XOR] = ALU_XOR};
    struct assembler *as = &lowering->as;
    enum width width = width_of(node->type);
    bool swapped = is_better_swapped(lowering, node);
    const struct node *left = node->inputs[swapped], *right = node->inputs[!swapped];
    if (ir_is_float(node->type)) return generate_float_binary(lowering, node, left, right);
    if (node->op == IR_ADD && try_address_arithmetic(lowering, node, left, right)) return;

    if (!is_immediate(right)) {
        struct operand source = use_operand(lowering, right);
        enum reg result = define_over(lowering, node, left);
        if (node->op == IR_MUL)
            asm_op(as, X_IMUL, width, result, source);
        else
            asm_alu(as, alu_ops[node->op], width, in_register(result), source);
    } else if (node->op == IR_MUL) {
        struct operand source = use_operand(lowering, left);
        asm_imul_imm(as, width, define(lowering, node), source, (int32_t)right->bits);
    } else if (!swapped && masked_width(node) != W64) {
        struct operand source = use_operand(lowering, left);
        asm_op(as, masked_width(node) == W8 ? X_MOVZX8 : X_MOVZX16, W32, define(lowering, node),
               source);
    } else {
        asm_alu_imm(as, alu_ops[node->op], width, in_register(define_over(lowering, node, left)),
                    (int32_t)right->bits);
    }
}

// Puts the left input in rax, frees rdx, and returns the right input.
static struct operand use_wide_operands(struct lowering *lowering, const struct node *node) {
    reserve_register(lowering, RAX);
    reserve_register(lowering, RDX);
    struct operand right = use_register_or_slot(lowering, node->inputs[1]);
    use_into(lowering, RAX, node->inputs[0]);
    return right;
}

void generate_multiply_high(struct lowering *lowering, const struct node *node) {
    asm_unary(&lowering->as, X_IMUL_WIDE, W64, use_wide_operands(lowering, node));
    define_in(lowering, node, RDX);
}

// The processor faults on MIN_VALUE / -1, so a divisor of -1 goes out of line.
void generate_division(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    enum width width = width_of(node->type);
    struct operand divisor = use_wide_operands(lowering, node);
    struct label by_minus_one = asm_new_label(as);
    asm_alu_imm(as, ALU_CMP, width, divisor, -1);
    asm_jump(as, CC_EQUAL, by_minus_one);
    asm_extend_rax(as, width);
    asm_unary(as, X_IDIV, width, divisor);
    struct label done = asm_here(as);
    begin_slow_path(lowering, by_minus_one);
    asm_unary(as, X_NEG, width, in_register(RAX));
    asm_clear(as, RDX);
    end_slow_path(lowering, done);
    define_in(lowering, node, node->op == IR_DIV ? RAX : RDX);
}

void generate_shift(struct lowering *lowering, const struct node *node) {
    static const uint8_t shifts[] = {[IR_SHL] = SHIFT_SHL,
                                     [IR_SHR] = SHIFT_SAR,
                                     [IR_USHR] = SHIFT_SHR,
                                     [IR_ROTATE_RIGHT] = SHIFT_ROR};
    struct assembler *as = &lowering->as;
    enum width width = width_of(node->type);
    const struct node *value = node->inputs[0], *count = node->inputs[1];
    if (is_constant(count)) {
        asm_shift_imm(as, shifts[node->op], width, in_register(define_over(lowering, node, value)),
                      count->bits & ((8 << width) - 1));
    } else if (cpu.bmi && node->op != IR_ROTATE_RIGHT) {
        enum encoding op = node->op == IR_SHL ? X_SHLX : node->op == IR_SHR ? X_SARX : X_SHRX;
        enum reg by = use_register(lowering, count);
        struct operand source = use_operand(lowering, value);
        asm_vex(as, op, width, define(lowering, node), by, source);
    } else {
        reserve_register(lowering, RCX);
        use_into(lowering, RCX, count);
        asm_shift_cl(as, shifts[node->op], width, in_register(define_over(lowering, node, value)));
    }
}

static void generate_sign_change(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    uint64_t sign = node->type == IR_F32 ? UINT64_C(1) << 31 : UINT64_C(1) << 63;
    enum reg source = use_register(lowering, node->inputs[0]);
    asm_load(as, W64, FLOAT_SCRATCH,
             constant_in_memory(lowering, node->op == IR_NEG ? sign : ~sign));
    asm_sse(as, node->op == IR_NEG ? X_XORPS : X_ANDPS, W128, define(lowering, node), source,
            in_register(FLOAT_SCRATCH));
}

void generate_unary(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    enum width width = width_of(node->type);
    const struct node *input = node->inputs[0];
    if (node->op == IR_ABS || (node->op == IR_NEG && ir_is_float(node->type)))
        return generate_sign_change(lowering, node);
    if (node->op == IR_NEG)
        return asm_unary(as, X_NEG, width, in_register(define_over(lowering, node, input)));
    if (node->op == IR_REVERSE_BYTES)
        return asm_bswap(as, width, define_over(lowering, node, input));

    enum reg source = use_register(lowering, input), result = define(lowering, node);
    if (node->op == IR_SQRT)
        asm_sse(as, scalar(X_FSQRT, node->type), W128, result, source, in_register(source));
    else if (node->op == IR_BIT_CAST)
        asm_copy(as, width, result, source);
    else
        asm_op(as, node->op == IR_EXTEND_BYTE ? X_MOVSX8 : X_MOVSX16, width, result,
               in_register(source));
}

void generate_rounding(struct lowering *lowering, const struct node *node) {
    enum { TO_NEAREST_EVEN, DOWNWARD, UPWARD };
    uint8_t mode = node->op == IR_FLOOR ? DOWNWARD : node->op == IR_CEIL ? UPWARD : TO_NEAREST_EVEN;
    enum reg source = use_register(lowering, node->inputs[0]);
    asm_sse_imm8(&lowering->as, X_ROUNDSD, W128, define(lowering, node), source,
                 in_register(source), mode);
}

bool has_fused_multiply_add(void) {
    return cpu.fma;
}

void generate_fused_multiply_add(struct lowering *lowering, const struct node *node) {
    enum reg left = use_register(lowering, node->inputs[0]);
    struct operand right = use_operand(lowering, node->inputs[1]);
    asm_vex(&lowering->as, X_FMADD231S, width_of(node->type),
            define_over(lowering, node, node->inputs[2]), left, right);
}

void generate_bit_scan(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    enum width width = width_of(node->inputs[0]->type);
    bool leading = node->op == IR_LEADING_ZEROS;
    struct operand source = use_operand(lowering, node->inputs[0]);
    enum reg result = define(lowering, node);
    if (node->op == IR_BIT_COUNT) return asm_op(as, X_POPCNT, width, result, source);
    if (cpu.bmi) return asm_op(as, leading ? X_LZCNT : X_TZCNT, width, result, source);

    // BSR gives the index of the top bit, which the XOR subtracts from the highest index.
    int bits = 8 << width;
    asm_load_imm(as, SCRATCH, leading ? 2 * bits - 1 : bits);
    asm_op(as, leading ? X_BSR : X_BSF, width, result, source);
    asm_op(as, X_CMOV + CC_EQUAL, W32, result, in_register(SCRATCH));
    if (leading) asm_alu_imm(as, ALU_XOR, W32, in_register(result), bits - 1);
}

// The processor gives MIN_VALUE for all that does not fit; Java wants 0 for NaN, and saturation.
static void generate_truncation(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    enum width width = width_of(node->type);
    enum ir_type from = node->inputs[0]->type;
    enum reg source = use_register(lowering, node->inputs[0]), result = define(lowering, node);
    asm_sse(as, scalar(X_TRUNCATE, from), width, result, NO_REGISTER, in_register(source));
    asm_alu_imm(as, ALU_CMP, width, in_register(result), 1);
    struct label done = branch_to_slow_path(lowering, CC_OVERFLOW);
    struct label not_a_number = asm_new_label(as);
    asm_sse(as, from == IR_F32 ? X_UCOMISS : X_UCOMISD, W128, source, NO_REGISTER,
            constant_in_memory(lowering, 0));
    asm_jump(as, CC_PARITY, not_a_number);
    asm_jump(as, CC_BELOW, done);
    asm_unary(as, X_NOT, width, in_register(result));
    asm_jump(as, CC_ALWAYS, done);
    asm_bind(as, not_a_number);
    asm_clear(as, result);
    end_slow_path(lowering, done);
}

void generate_convert(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    const struct node *input = node->inputs[0];
    if (ir_is_float(input->type) && !ir_is_float(node->type))
        return generate_truncation(lowering, node);
    struct operand source = ir_is_float(input->type) ? in_register(use_register(lowering, input))
                                                     : use_operand(lowering, input);
    enum reg result = define(lowering, node);
    if (ir_is_float(input->type)) {
        asm_sse(as, scalar(X_FCONVERT, input->type), W128, result, source.base, source);
    } else if (ir_is_float(node->type)) {
        // Clearing it first ends the wait for the register's old value.
        asm_sse(as, X_XORPS, W128, result, result, in_register(result));
        asm_sse(as, scalar(X_FROM_INTEGER, node->type), width_of(input->type), result, result,
                source);
    } else if (node->type == IR_I64) {
        asm_op(as, X_MOVSXD, W64, result, source);
    } else {
        asm_load(as, W32, result, source);
    }
}
