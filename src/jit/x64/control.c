// Comparisons, and the branches, guards and selections that they decide; and switches.
#include "jit/x64/generate.h"
#include "runtime/vm.h"

enum {
    FEWEST_TABLE_CASES = 5,
    MOST_TABLE_ENTRIES_PER_CASE = 8,
    MOST_LINEAR_CASES = 3,
};

// A comparison whose operands are in place, and which has yet to set the flags.
struct comparison {
    enum { COMPARE, COMPARE_IMMEDIATE, TEST, TEST_IMMEDIATE, COMPARE_FLOATS } kind;
    enum width width;
    struct operand left, right;
    int32_t immediate;
    enum cc cc;
    bool checks_order; // CC_EQUAL alone would count a NaN as equal
};

static struct comparison prepare_floats(struct lowering *lowering, const struct node *node) {
    const struct node *left = node->inputs[0], *right = node->inputs[1];
    // An unordered result sets the flags of both "below" and "equal". So ask a question that a NaN
    // answers with no, in terms of "above".
    bool negated = node->flags & NODE_TRUE_IF_UNORDERED;
    enum condition condition = negated ? condition_negated(node->condition) : node->condition;
    bool swapped = condition == IF_LT || condition == IF_LE;
    enum cc cc = condition == IF_EQ                         ? CC_EQUAL
                 : condition == IF_NE                       ? CC_NOT_EQUAL
                 : condition == IF_LT || condition == IF_GT ? CC_ABOVE
                                                            : CC_ABOVE_EQUAL;
    struct comparison comparison = {.kind = COMPARE_FLOATS,
                                    .width = width_of(left->type),
                                    .cc = negated ? cc_negate(cc) : cc,
                                    .checks_order = condition == IF_EQ};
    comparison.left = use_operand(lowering, swapped ? right : left);
    comparison.right = use_operand(lowering, swapped ? left : right);
    return comparison;
}

// Lets one operand stay in memory.
static void use_both(struct lowering *lowering, struct comparison *comparison,
                     const struct node *left, const struct node *right) {
    if (is_folded(lowering, left)) {
        comparison->left = use_operand(lowering, left);
        comparison->right = in_register(use_register(lowering, right));
    } else {
        comparison->left = in_register(use_register(lowering, left));
        comparison->right = use_operand(lowering, right);
    }
}

static struct comparison prepare_comparison(struct lowering *lowering, const struct node *node) {
    static const uint8_t codes[] = {[IF_EQ] = CC_EQUAL,    [IF_NE] = CC_NOT_EQUAL,
                                    [IF_LT] = CC_LESS,     [IF_GE] = CC_GREATER_EQUAL,
                                    [IF_GT] = CC_GREATER,  [IF_LE] = CC_LESS_EQUAL,
                                    [IF_BELOW] = CC_BELOW, [IF_ABOVE_EQ] = CC_ABOVE_EQUAL,
                                    [IF_ABOVE] = CC_ABOVE, [IF_BELOW_EQ] = CC_BELOW_EQUAL};
    if (ir_is_float(node->inputs[0]->type)) return prepare_floats(lowering, node);
    bool swapped = is_immediate(node->inputs[0]);
    const struct node *left = node->inputs[swapped], *right = node->inputs[!swapped];
    struct comparison comparison = {
        .width = width_of(left->type),
        .cc = codes[swapped ? condition_swapped(node->condition) : node->condition]};

    bool tests_bits = left->op == IR_AND && is_folded(lowering, left);
    if (tests_bits) {
        right = left->inputs[1];
        left = left->inputs[0];
    }
    if (is_immediate(right)) {
        comparison.kind = tests_bits ? TEST_IMMEDIATE : COMPARE_IMMEDIATE;
        comparison.left = use_operand(lowering, left);
        comparison.immediate = (int32_t)right->bits;
        if (is_folded(lowering, left)) comparison.width = memory_width(left->access.memory);
    } else {
        comparison.kind = tests_bits ? TEST : COMPARE;
        use_both(lowering, &comparison, left, right);
    }
    return comparison;
}

static void compare_floats(struct assembler *as, const struct comparison *comparison) {
    enum reg left = comparison->left.base;
    if (comparison->left.kind != OPERAND_REGISTER)
        asm_load(as, comparison->width, left = FLOAT_SCRATCH, comparison->left);
    asm_sse(as, comparison->width == W32 ? X_UCOMISS : X_UCOMISD, W128, left, NO_REGISTER,
            comparison->right);
    if (!comparison->checks_order) return;
    struct label ordered = asm_new_label(as);
    asm_jump(as, CC_NO_PARITY, ordered);
    asm_test_zero(as, W64, in_register(RSP)); // which is never zero
    asm_bind(as, ordered);
}

static enum cc set_flags(struct assembler *as, const struct comparison *comparison) {
    enum width width = comparison->width;
    struct operand left = comparison->left, right = comparison->right;
    switch (comparison->kind) {
    case COMPARE: asm_alu(as, ALU_CMP, width, left, right); break;
    case COMPARE_IMMEDIATE:
        if (comparison->immediate)
            asm_alu_imm(as, ALU_CMP, width, left, comparison->immediate);
        else
            asm_test_zero(as, width, left);
        break;
    case TEST:
        if (left.kind == OPERAND_REGISTER)
            asm_op(as, X_TEST, width, left.base, right);
        else
            asm_op(as, X_TEST, width, right.base, left);
        break;
    case TEST_IMMEDIATE:
        asm_test_imm(as, (uint32_t)comparison->immediate <= INT8_MAX ? W8 : width, left,
                     comparison->immediate);
        break;
    case COMPARE_FLOATS: compare_floats(as, comparison); break;
    }
    return comparison->cc;
}

static void trap_if(struct lowering *lowering, enum cc cc, const struct node *node,
                    enum trap_reason reason) {
    struct label failed = asm_new_label(&lowering->as);
    asm_jump(&lowering->as, cc, failed);
    begin_slow_path(lowering, failed);
    generate_trap(lowering, node, reason);
    end_slow_path(lowering, (struct label){0});
}

static void trap_now_and_then(struct lowering *lowering, const struct node *node) {
    static int32_t guards_until_trap;
    struct assembler *as = &lowering->as;
    asm_load_pointer(as, SCRATCH, &guards_until_trap);
    asm_alu_imm(as, ALU_SUB, W32, at(SCRATCH, 0), 1);
    branch_to_slow_path(lowering, CC_SIGN);
    asm_store_imm(as, W32, at(SCRATCH, 0), (int32_t)vm.flags.DeoptimizeALotInterval - 1);
    generate_trap(lowering, node, TRAP_INTERPRET);
    end_slow_path(lowering, (struct label){0});
}

void generate_guard(struct lowering *lowering, const struct node *node) {
    struct comparison comparison = prepare_comparison(lowering, node);
    trap_if(lowering, cc_negate(set_flags(&lowering->as, &comparison)), node, node->reason);
    // An intrinsic's call may be run again only if it refused, and so did nothing.
    bool follows_effect = node->reason == TRAP_ARGUMENT && is_call(node->inputs[0]);
    if (vm.flags.DeoptimizeALot && !follows_effect) trap_now_and_then(lowering, node);
}

void generate_branch(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    struct comparison comparison = prepare_comparison(lowering, node);
    enum cc cc = set_flags(as, &comparison);
    // If neither successor comes next, the likelier one takes a single jump.
    bool likelier =
        successor_of(lowering, 1)->block->frequency > successor_of(lowering, 0)->block->frequency;
    asm_jump(as, likelier ? cc_negate(cc) : cc, successor_of(lowering, likelier)->label);
    asm_jump(as, CC_ALWAYS, successor_of(lowering, !likelier)->label);
}

void generate_select(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    const struct node *if_true = node->inputs[2], *if_false = node->inputs[3];
    struct comparison comparison = prepare_comparison(lowering, node);
    bool is_truth = is_constant_of(if_true, 1) && is_constant_of(if_false, 0);
    if (is_truth || (is_constant_of(if_true, 0) && is_constant_of(if_false, 1))) {
        enum reg result = define_apart(lowering, node);
        asm_clear(as, result);
        enum cc cc = set_flags(as, &comparison);
        asm_unary(as, X_SET + (is_truth ? cc : cc_negate(cc)), W32, in_register(result));
        return;
    }
    // The result starts as one choice, which leaves what the comparison reads as it was.
    bool starts_true = dies_in_register(lowering, if_true) && !dies_in_register(lowering, if_false);
    struct operand other = use_register_or_slot(lowering, starts_true ? if_false : if_true);
    enum reg result = define_over(lowering, node, starts_true ? if_true : if_false);
    enum cc cc = set_flags(as, &comparison);
    asm_op(as, X_CMOV + (starts_true ? cc_negate(cc) : cc), width_of(node->type), result, other);
}

struct switch_code {
    struct lowering *lowering;
    enum reg key, temporary;
    struct label otherwise;
};

// Leaves key - low in SCRATCH, and the flags of its comparison with high - low.
static void compare_with_range(const struct switch_code *code, int32_t low, int32_t high) {
    struct assembler *as = &code->lowering->as;
    asm_op(as, X_LEA, W32, SCRATCH, at(code->key, (int32_t)(0 - (uint32_t)low)));
    asm_alu_imm(as, ALU_CMP, W32, in_register(SCRATCH), (int32_t)((uint32_t)high - (uint32_t)low));
}

static void test_case(const struct switch_code *code, const struct switch_case *tested) {
    struct assembler *as = &code->lowering->as;
    if (tested->low == tested->high)
        asm_alu_imm(as, ALU_CMP, W32, in_register(code->key), tested->low);
    else
        compare_with_range(code, tested->low, tested->high);
    asm_jump(as, tested->low == tested->high ? CC_EQUAL : CC_BELOW_EQUAL,
             successor_of(code->lowering, tested->successor)->label);
}

static void generate_table(const struct switch_code *code, const struct switch_case *cases,
                           uint32_t count) {
    struct lowering *lowering = code->lowering;
    struct assembler *as = &lowering->as;
    struct label table = asm_new_label(as);
    compare_with_range(code, cases[0].low, cases[count - 1].high);
    asm_jump(as, CC_ABOVE, code->otherwise);
    asm_lea(as, code->temporary, at_label(table));
    asm_op(as, X_MOVSXD, W64, SCRATCH, at_index(code->temporary, SCRATCH, 2, 0));
    asm_alu(as, ALU_ADD, W64, in_register(SCRATCH), in_register(code->temporary));
    asm_unary(as, X_JMP, W32, in_register(SCRATCH));

    asm_switch_section(as, data_section(lowering));
    asm_align(as, 4, 3);
    asm_bind(as, table);
    int64_t key = cases[0].low;
    for (uint32_t i = 0; i < count; i++)
        for (; key <= cases[i].high; key++)
            asm_distance(as, table,
                         key < cases[i].low ? code->otherwise
                                            : successor_of(lowering, cases[i].successor)->label);
    asm_switch_section(as, lowering->block->section);
}

static void search_cases(const struct switch_code *code, const struct switch_case *cases,
                         uint32_t count) {
    struct assembler *as = &code->lowering->as;
    if (count <= MOST_LINEAR_CASES) {
        for (uint32_t i = 0; i < count; i++) test_case(code, &cases[i]);
        asm_jump(as, CC_ALWAYS, code->otherwise);
    } else if (count >= FEWEST_TABLE_CASES && (int64_t)cases[count - 1].high - cases[0].low <
                                                  (int64_t)count * MOST_TABLE_ENTRIES_PER_CASE) {
        generate_table(code, cases, count);
    } else {
        struct label upper_half = asm_new_label(as);
        asm_alu_imm(as, ALU_CMP, W32, in_register(code->key), cases[count / 2].low);
        asm_jump(as, CC_GREATER_EQUAL, upper_half);
        search_cases(code, cases, count / 2);
        asm_bind(as, upper_half);
        search_cases(code, cases + count / 2, count - count / 2);
    }
}

// A case that is taken more often than not gets a test of its own, ahead of the search.
static void test_dominant_case(const struct switch_code *code, const struct switch_cases *cases) {
    const struct switch_case *dominant = NULL;
    for (uint32_t i = 0; i < cases->count; i++) {
        const struct block *target = successor_of(code->lowering, cases->items[i].successor)->block;
        if (2 * target->frequency <= code->lowering->block->block->frequency) continue;
        // The profile does not say which of a target's ranges it is.
        if (dominant) return;
        dominant = &cases->items[i];
    }
    if (dominant && (dominant != cases->items || cases->count > MOST_LINEAR_CASES))
        test_case(code, dominant);
}

void generate_switch(struct lowering *lowering, const struct node *node) {
    const struct switch_cases *cases = node->cases;
    struct switch_code code = {lowering, use_register(lowering, node->inputs[0]), NO_REGISTER,
                               successor_of(lowering, 0)->label};
    if (cases->count >= FEWEST_TABLE_CASES) code.temporary = take_temporary(lowering, IR_I64);
    if (cases->count > 1) test_dominant_case(&code, cases);
    search_cases(&code, cases->items, cases->count);
}
