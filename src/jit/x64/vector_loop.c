// Array loops in 256-bit AVX2 registers. Each access has a pointer to the end of its range, and one
// negative offset counts up to zero for all of them.
#include "jit/x64/generate.h"

enum { VECTOR_BYTES = 32, INTEGER = PREFIX_66 | MAP_0F, INTEGER_0F38 = PREFIX_66 | MAP_0F38 };

enum {
    X_VEXTRACTI128 = PREFIX_66 | MAP_0F3A | 0x39,
    X_VPSHUFD = INTEGER | 0x70,
};

// By the width of a lane; 0 where there is no instruction.
static const uint32_t integer_encodings[IR_OP_COUNT][W64 + 1] = {
    [IR_PARAMETER] = {INTEGER_0F38 | 0x78, INTEGER_0F38 | 0x79, INTEGER_0F38 | 0x58,
                      INTEGER_0F38 | 0x59},
    [IR_ADD] = {INTEGER | 0xfc, INTEGER | 0xfd, INTEGER | 0xfe, INTEGER | 0xd4},
    [IR_SUB] = {INTEGER | 0xf8, INTEGER | 0xf9, INTEGER | 0xfa, INTEGER | 0xfb},
    [IR_MUL] = {0, INTEGER | 0xd5, INTEGER_0F38 | 0x40, 0},
    [IR_AND] = {INTEGER | 0xdb, INTEGER | 0xdb, INTEGER | 0xdb, INTEGER | 0xdb},
    [IR_OR] = {INTEGER | 0xeb, INTEGER | 0xeb, INTEGER | 0xeb, INTEGER | 0xeb},
    [IR_XOR] = {INTEGER | 0xef, INTEGER | 0xef, INTEGER | 0xef, INTEGER | 0xef},
    [IR_SHL] = {0, 0, INTEGER | 6 * DIGIT | 0x72, INTEGER | 6 * DIGIT | 0x73},
    [IR_SHR] = {0, 0, INTEGER | 4 * DIGIT | 0x72, 0},
    [IR_USHR] = {0, 0, INTEGER | 2 * DIGIT | 0x72, INTEGER | 2 * DIGIT | 0x73},
};

static const uint32_t float_encodings[IR_OP_COUNT] = {
    [IR_ADD] = X_FADD, [IR_SUB] = X_FSUB, [IR_MUL] = X_FMUL, [IR_DIV] = X_FDIV};

static enum encoding encoding_for(enum op op, enum memory_type memory) {
    if (op == IR_LOAD) return X_FLOAD;
    if (op == IR_STORE) return X_FSTORE;
    if (op == IR_PARAMETER || !ir_is_float(memory_value_type(memory)))
        return integer_encodings[op][memory_width(memory)];
    return float_encodings[op] && memory == MEMORY_F64 ? PREFIX_66 | float_encodings[op]
                                                       : float_encodings[op];
}

uint32_t vector_lanes(enum op op, enum memory_type memory) {
    return cpu.avx2 && encoding_for(op, memory) ? VECTOR_BYTES >> memory_width(memory) : 0;
}

struct vector_code {
    const struct vector_loop *plan;
    enum reg offset, sum;
    enum reg vectors[MOST_VECTOR_STEPS], ends[MOST_VECTOR_STEPS];
};

// `offset` holds the length of the range in bytes.
static void prepare_step(struct lowering *lowering, const struct node *node,
                         struct vector_code *code, uint32_t index) {
    struct assembler *as = &lowering->as;
    struct vector_step step = code->plan->steps[index];
    if (step.op != IR_STORE) code->vectors[index] = take_temporary(lowering, IR_F64);
    if (step.op == IR_PARAMETER) {
        enum reg vector = code->vectors[index];
        use_into(lowering, vector, node->inputs[step.a]);
        asm_vex(as, encoding_for(step.op, code->plan->memory), W256, vector, NO_REGISTER,
                in_register(vector));
    } else if (step.op == IR_LOAD || step.op == IR_STORE) {
        enum reg end = code->ends[index] = take_temporary(lowering, IR_I64);
        use_into(lowering, end, node->inputs[step.a]);
        use_into(lowering, SCRATCH, node->inputs[step.a + 1]);
        asm_lea(as, end,
                at_index(end, SCRATCH, memory_width(code->plan->memory), ARRAY_ELEMENTS_OFFSET));
        asm_alu(as, ALU_ADD, W64, in_register(end), in_register(code->offset));
    }
}

static void generate_step(struct assembler *as, const struct vector_code *code, uint32_t index) {
    struct vector_step step = code->plan->steps[index];
    enum encoding op = encoding_for(step.op, code->plan->memory);
    const enum reg *vectors = code->vectors;
    if (step.op == IR_LOAD || step.op == IR_STORE)
        asm_vex(as, op, W256, vectors[step.op == IR_LOAD ? index : step.b], NO_REGISTER,
                at_index(code->ends[index], code->offset, 0, 0));
    else if (step.op >= IR_SHL && step.op <= IR_USHR)
        asm_sse_imm8(as, op, W256, NO_REGISTER, vectors[index], in_register(vectors[step.a]),
                     step.b);
    else if (step.op != IR_PARAMETER)
        asm_vex(as, op, W256, vectors[index], vectors[step.a], in_register(vectors[step.b]));
}

// Folds the vector in half until one lane is left.
static void add_up_lanes(struct assembler *as, enum memory_type memory, enum reg sum) {
    enum { SWAP_HALVES = 0x4e, SWAP_NEIGHBOURS = 0xb1 };
    enum encoding add = encoding_for(IR_ADD, memory);
    struct operand other = in_register(FLOAT_SCRATCH);
    asm_sse_imm8(as, (enum encoding)X_VEXTRACTI128, W256, sum, NO_REGISTER, other, 1);
    asm_vex(as, add, W128, sum, sum, other);
    for (int fold = 0; fold < (memory == MEMORY_I32 ? 2 : 1); fold++) {
        asm_sse_imm8(as, (enum encoding)X_VPSHUFD, W128, FLOAT_SCRATCH, NO_REGISTER,
                     in_register(sum), fold ? SWAP_NEIGHBOURS : SWAP_HALVES);
        asm_vex(as, add, W128, sum, sum, other);
    }
}

void generate_vector_loop(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    const struct vector_loop *plan = node->vector_loop;
    bool sums = plan->summed != NO_STEP;
    struct vector_code code = {.plan = plan, .offset = take_temporary(lowering, IR_I64)};
    use_into(lowering, code.offset, node->inputs[0]);
    asm_shift_imm(as, SHIFT_SHL, W64, in_register(code.offset), memory_width(plan->memory));
    for (uint32_t i = 0; i < plan->step_count; i++) prepare_step(lowering, node, &code, i);
    if (sums) {
        code.sum = take_temporary(lowering, IR_F64);
        asm_vex(as, X_XORPS, W128, code.sum, code.sum, in_register(code.sum));
    }

    struct label done = asm_new_label(as);
    asm_unary(as, X_NEG, W64, in_register(code.offset));
    asm_jump(as, CC_EQUAL, done);
    asm_align(as, VECTOR_BYTES, VECTOR_BYTES - 1);
    struct label again = asm_here(as);
    for (uint32_t i = 0; i < plan->step_count; i++) generate_step(as, &code, i);
    if (sums)
        asm_vex(as, encoding_for(IR_ADD, plan->memory), W256, code.sum, code.sum,
                in_register(code.vectors[plan->summed]));
    asm_alu_imm(as, ALU_ADD, W64, in_register(code.offset), VECTOR_BYTES);
    asm_jump(as, CC_NOT_EQUAL, again);
    asm_bind(as, done);

    if (sums) {
        add_up_lanes(as, plan->memory, code.sum);
        asm_copy(as, width_of(node->type), code.offset, code.sum);
        define_in(lowering, node, code.offset);
    }
    // C code without AVX would otherwise pay for the upper halves.
    asm_vzeroupper(as);
}
