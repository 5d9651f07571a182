// branches.c: conditional branches and switches. A way that was never taken becomes a trap.
#include "jit/build/builder.h"
#include "jit/intrinsics/intrinsics.h"

float chance_of_branch(const struct branch_site *site) {
    float taken = (float)site->taken, not_taken = (float)site->not_taken;
    return (taken + 0.1f) / (taken + not_taken + 0.2f);
}

static bool may_prune(const struct builder *builder, uint32_t count, uint64_t others) {
    return count == 0 && others >= ENOUGH_SAMPLES && may_speculate(builder, TRAP_UNREACHED) &&
           !(builder->scope->method->traits & METHOD_INJECTED_PROFILE);
}

// `bci` is that of the branch, which is past the current instruction if that is a comparison.
static void branch_on(struct builder *builder, struct test test, unsigned bci) {
    struct emitter *emitter = builder->emitter;
    const struct scope *scope = builder->scope;
    const struct branch_site site = *branch_site_at(scope->prepared, bci);
    unsigned target = bytecode_branch_target(scope->method->code, bci), next = bci + 3;
    // In a lambda form, a constant says more than a profile that all its users share.
    bool trust_profile = !(scope->method->traits & (METHOD_LAMBDA_FORM | METHOD_FORCE_INLINE)) ||
                         decide(emitter, &test) == ANSWER_UNKNOWN;
    if (trust_profile && may_prune(builder, site.taken, site.not_taken)) {
        guard(builder, test_negated(test), TRAP_UNREACHED);
        return go_to(builder, next);
    }
    if (trust_profile && may_prune(builder, site.not_taken, site.taken)) {
        guard(builder, test, TRAP_UNREACHED);
        return go_to(builder, target);
    }
    struct fork fork = emit_branch(emitter, test, chance_of_branch(&site));
    if (emit_enter(emitter, fork.yes)) go_to(builder, target);
    if (emit_enter(emitter, fork.no)) go_to(builder, next);
}

// The conditions are numbered in the order of the instructions.
void parse_if(struct builder *builder, enum opcode opcode) {
    struct emitter *emitter = builder->emitter;
    struct test test;
    if (opcode >= OP_IFNULL) {
        test = test_of(pop(builder, IR_REF), opcode - OP_IFNULL, emit_null(emitter));
    } else if (opcode <= OP_IFLE) {
        test = test_of(pop(builder, IR_I32), opcode - OP_IFEQ, emit_int(emitter, 0));
    } else {
        struct node **operands = pop_slots(builder, 2);
        test = test_of(operands[0], (opcode - OP_IF_ICMPEQ) % 6, operands[1]);
        if (opcode >= OP_IF_ACMPEQ) compare_mirrors_by_type_id(builder, &test);
    }
    branch_on(builder, test, builder->scope->bci);
}

void parse_compare(struct builder *builder, enum opcode opcode) {
    struct emitter *emitter = builder->emitter;
    const struct scope *scope = builder->scope;
    enum ir_type type = opcode == OP_LCMP ? IR_I64 : opcode <= OP_FCMPG ? IR_F32 : IR_F64;
    struct node *b = pop(builder, type), *a = pop(builder, type);
    bool nan_is_less = opcode == OP_FCMPL || opcode == OP_DCMPL;
    bool nan_is_greater = opcode == OP_FCMPG || opcode == OP_DCMPG;

    enum opcode next = scope->method->code[scope->next_bci];
    if (next >= OP_IFEQ && next <= OP_IFLE && next_is_in_block(builder)) {
        enum condition condition = next - OP_IFEQ;
        bool holds_if_less = condition == IF_NE || condition == IF_LT || condition == IF_LE;
        bool holds_if_greater = condition == IF_NE || condition == IF_GT || condition == IF_GE;
        bool if_unordered = (nan_is_less && holds_if_less) || (nan_is_greater && holds_if_greater);
        return branch_on(builder, (struct test){a, condition, b, if_unordered}, scope->next_bci);
    }
    struct node *is_greater = emit_boolean(emitter, (struct test){a, IF_GT, b, nan_is_greater});
    push(builder, emit_select(emitter, (struct test){a, IF_LT, b, nan_is_less},
                              emit_int(emitter, -1), is_greater));
}

// Switches

enum { NO_TARGET = UINT16_MAX + 1 };

struct switch_way {
    unsigned target; // a bci, or NO_TARGET for a trap
    float count;
};

struct switch_plan {
    VECTOR(struct switch_way) ways; // the default first
    uint32_t *way_of_block;         // by bytecode block: its index in `ways`, plus one
    struct switch_cases *cases;
};

static uint32_t add_way(struct builder *builder, struct switch_plan *plan, unsigned target,
                        uint32_t count) {
    const struct bytecode_flow *flow = builder->scope->map->flow;
    uint32_t *way =
        &plan->way_of_block[target == NO_TARGET ? flow->block_count : flow->block_of[target]];
    if (!*way) {
        ARENA_PUSH(builder->graph->arena, &plan->ways, (struct switch_way){target, 0.1f});
        *way = plan->ways.count;
    }
    plan->ways.items[*way - 1].count += (float)count;
    return *way - 1;
}

static void add_case(struct switch_cases *cases, int32_t key, uint32_t way) {
    struct switch_case *last = cases->count ? &cases->items[cases->count - 1] : NULL;
    if (last && last->successor == way && last->high == key - 1)
        last->high = key;
    else if (way != 0)
        cases->items[cases->count++] = (struct switch_case){key, key, way};
}

// A large switch meets new cases for a long time, so only a well-used profile prunes it.
static struct switch_plan plan_switch(struct builder *builder, const struct bytecode_switch *code) {
    struct arena *arena = builder->graph->arena;
    const struct scope *scope = builder->scope;
    const struct switch_site *site = switch_site_at(scope->prepared, scope->bci);
    uint64_t total = site->default_count;
    for (unsigned i = 0; i < code->case_count; i++) total += site->counts[i];
    bool prunes = may_prune(builder, 0, total / (1 + code->case_count / 4));

    struct switch_plan plan = {
        .way_of_block = ARENA_NEW(arena, uint32_t, scope->map->flow->block_count + 1),
        .cases =
            arena_alloc(arena, sizeof *plan.cases + code->case_count * sizeof(struct switch_case)),
    };
    uint32_t count = site->default_count;
    add_way(builder, &plan, prunes && !count ? NO_TARGET : code->default_target, count);
    // A case that was never seen costs nothing where another leads to the same code.
    for (unsigned i = 0; i < code->case_count; i++)
        if (!prunes || site->counts[i])
            add_way(builder, &plan, switch_target(code, i), site->counts[i]);
    for (unsigned i = 0; i < code->case_count; i++) {
        unsigned target = switch_target(code, i);
        if (!plan.way_of_block[scope->map->flow->block_of[target]]) target = NO_TARGET;
        add_case(plan.cases, switch_key(code, i), add_way(builder, &plan, target, 0));
    }
    return plan;
}

static void take_way(struct builder *builder, unsigned target) {
    if (target == NO_TARGET)
        trap(builder, TRAP_UNREACHED);
    else
        go_to(builder, target);
}

void parse_switch(struct builder *builder) {
    struct emitter *emitter = builder->emitter;
    struct bytecode_switch code =
        bytecode_switch_at(builder->scope->method->code, builder->scope->bci);
    struct node *key = pop(builder, IR_I32);
    if (is_constant(key)) {
        unsigned i = 0;
        while (i < code.case_count && switch_key(&code, i) != key->bits) i++;
        return go_to(builder, i < code.case_count ? switch_target(&code, i) : code.default_target);
    }
    struct switch_plan plan = plan_switch(builder, &code);
    if (plan.ways.count == 1) return take_way(builder, plan.ways.items[0].target);

    struct node *end = node_new(builder->graph, IR_SWITCH, IR_VOID, 1);
    end->inputs[0] = key;
    end->cases = plan.cases;
    struct block *block = emit_end(emitter, end);
    float total = 0;
    for (uint32_t i = 0; i < plan.ways.count; i++) total += plan.ways.items[i].count;
    for (uint32_t i = 0; i < plan.ways.count; i++) {
        emit_enter(emitter, emit_successor(emitter, block, plan.ways.items[i].count / total));
        take_way(builder, plan.ways.items[i].target);
    }
}
