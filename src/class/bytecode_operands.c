// bytecode_operands.c: what is on the operand stack, by forward propagation over the blocks.
//
// Stacks are immutable lists that share their tails, so passing one to a successor costs nothing
// and merging two costs only as much as the part in which they differ.
//
// A subroutine may change the stack, so each ret must be matched with its callers. The old
// verifier has proved that every path to a ret agrees on its subroutine; therefore it is enough to
// follow return addresses through the locals along the first path that reaches each block.
#include "class/bytecode_flow.h"

#include "base/vector.h"

// The locals that have been given return addresses, the latest first.
struct return_local {
    const struct return_local *earlier;
    uint16_t local, subroutine_bci;
};

struct state {
    const struct bytecode_operand *stack;
    const struct return_local *returns;
};

struct block_state {
    struct state entry;
    const struct return_local *exit_returns;
    // Of a subroutine's first block: the blocks that end in a jsr to it, and in a ret from it.
    struct block_state *callers, *returners;
    struct block_state *next_in_list;
    bool reached, visited, queued;
};

struct analysis {
    struct arena *arena;
    const struct bytecode_flow *flow;
    struct block_state *blocks;
    VECTOR(struct block_state *) queue;
};

static const struct bytecode_operand *
push(struct arena *arena, const struct bytecode_operand *stack, struct bytecode_operand operand) {
    operand.below = stack;
    operand.depth = stack ? stack->depth + 1 : 1;
    struct bytecode_operand *top = ARENA_NEW(arena, struct bytecode_operand, 1);
    *top = operand;
    return top;
}

static const struct bytecode_operand *pop(const struct bytecode_operand *stack) {
    CHECK(stack, "an instruction pops an empty stack, in code that was not verified");
    return stack->below;
}

static unsigned subroutine_in(const struct return_local *returns, unsigned local) {
    while (returns && returns->local != local) returns = returns->earlier;
    return returns ? returns->subroutine_bci : ORIGIN_UNKNOWN;
}

static const struct return_local *store_return(struct arena *arena,
                                               const struct return_local *returns, unsigned local,
                                               unsigned subroutine_bci) {
    if (subroutine_in(returns, local) == subroutine_bci) return returns;
    struct return_local *latest = ARENA_NEW(arena, struct return_local, 1);
    *latest = (struct return_local){returns, local, subroutine_bci};
    return latest;
}

static const struct bytecode_operand *
shuffle(struct arena *arena, const struct bytecode_operand *stack, const struct opcode_info *info) {
    const struct bytecode_operand *operands[4];
    for (unsigned i = info->pops; i--; stack = pop(stack)) operands[i] = stack;
    for (const char *digit = info->results; *digit; digit++)
        stack = push(arena, stack, *operands[*digit - '0']);
    return stack;
}

static struct state run(const struct analysis *analysis, struct state state, unsigned start_bci,
                        unsigned end_bci) {
    struct arena *arena = analysis->arena;
    const struct method *method = analysis->flow->method;
    FOR_EACH_BCI (bci, method->code, start_bci, end_bci) {
        enum opcode opcode = bytecode_opcode(method->code, bci);
        if (opcode == OP_CHECKCAST) continue;
        if (opcode_has(opcode, OPCODE_SHUFFLES)) {
            state.stack = shuffle(arena, state.stack, &opcode_table[opcode]);
            continue;
        }
        struct stack_effect effect = bytecode_stack_effect(method, bci);
        struct bytecode_operand result = {.origin_bci = bci,
                                          .is_reference = effect.pushes_reference};
        if (opcode == OP_JSR || opcode == OP_JSR_W) {
            result.is_return_address = true;
            result.origin_bci = (uint16_t)bytecode_branch_target(method->code, bci);
        } else if (opcode_has(opcode, OPCODE_STORES) && effect.pops && state.stack &&
                   state.stack->is_return_address) {
            state.returns = store_return(arena, state.returns, bytecode_local(method->code, bci),
                                         state.stack->origin_bci);
        }
        for (unsigned i = 0; i < effect.pops; i++) state.stack = pop(state.stack);
        for (unsigned i = 0; i < effect.pushes; i++) state.stack = push(arena, state.stack, result);
    }
    return state;
}

static struct bytecode_operand merge_operands(struct bytecode_operand known,
                                              const struct bytecode_operand *other) {
    if (known.origin_bci != other->origin_bci) known.origin_bci = ORIGIN_UNKNOWN;
    known.is_reference &= other->is_reference;
    return known;
}

// Returns `known` itself if `other` adds nothing to it.
static const struct bytecode_operand *merge_stacks(struct arena *arena,
                                                   const struct bytecode_operand *known,
                                                   const struct bytecode_operand *other) {
    const struct bytecode_operand *unchanged = known;
    for (const struct bytecode_operand *a = known, *b = other; a != b && a && b;
         a = a->below, b = b->below) {
        struct bytecode_operand both = merge_operands(*a, b);
        if (both.origin_bci != a->origin_bci || both.is_reference != a->is_reference)
            unchanged = a->below;
    }
    const struct bytecode_operand *merged, **link = &merged;
    for (; known != unchanged; known = known->below, other = other->below) {
        struct bytecode_operand *copy = ARENA_NEW(arena, struct bytecode_operand, 1);
        *copy = merge_operands(*known, other);
        *link = copy;
        link = &copy->below;
    }
    *link = unchanged;
    return merged;
}

static void enqueue(struct analysis *analysis, struct block_state *block) {
    if (!block->queued) ARENA_PUSH(analysis->arena, &analysis->queue, block);
    block->queued = true;
}

static void flow_into(struct analysis *analysis, unsigned number, struct state state) {
    struct block_state *block = &analysis->blocks[number];
    if (block->reached) {
        const struct bytecode_operand *known = block->entry.stack;
        block->entry.stack = merge_stacks(analysis->arena, known, state.stack);
        if (block->entry.stack == known) return;
    } else {
        block->entry = state;
        block->reached = true;
    }
    enqueue(analysis, block);
}

static void flow_into_handlers(struct analysis *analysis, unsigned number) {
    static const struct bytecode_operand exception = {NULL, 1, ORIGIN_UNKNOWN, true, false};
    struct state caught = {&exception, analysis->blocks[number].entry.returns};
    for (unsigned i = 0; i < analysis->flow->handler_count; i++) {
        const struct bytecode_handler *handler = &analysis->flow->handlers[i];
        if (bytecode_handler_covers(handler, number))
            flow_into(analysis, handler->target_block, caught);
    }
}

static void add_to_list(struct block_state **list, struct block_state *block) {
    block->next_in_list = *list;
    *list = block;
}

static void call_subroutine(struct analysis *analysis, struct block_state *caller, unsigned number,
                            struct state exit) {
    struct block_state *subroutine = &analysis->blocks[number];
    if (!caller->visited) {
        caller->exit_returns = exit.returns;
        add_to_list(&subroutine->callers, caller);
        for (struct block_state *each = subroutine->returners; each; each = each->next_in_list)
            enqueue(analysis, each);
    }
    flow_into(analysis, number, exit);
}

static void leave_subroutine(struct analysis *analysis, struct block_state *returner,
                             unsigned local, struct state exit) {
    unsigned start_bci = subroutine_in(exit.returns, local);
    CHECK(start_bci != ORIGIN_UNKNOWN, "a ret has no jsr, in code that was not verified");
    struct block_state *subroutine = &analysis->blocks[analysis->flow->block_of[start_bci]];
    if (!returner->visited) add_to_list(&subroutine->returners, returner);
    for (struct block_state *caller = subroutine->callers; caller; caller = caller->next_in_list) {
        unsigned next = (unsigned)(caller - analysis->blocks) + 1;
        if (next == analysis->flow->block_count) continue;
        // The caller's locals come back as they were, but for those that the subroutine stored.
        struct state resumed = {exit.stack, caller->exit_returns};
        for (const struct return_local *stored = exit.returns;
             stored && stored != subroutine->entry.returns; stored = stored->earlier)
            resumed.returns = store_return(analysis->arena, resumed.returns, stored->local,
                                           subroutine_in(exit.returns, stored->local));
        flow_into(analysis, next, resumed);
    }
}

static void visit(struct analysis *analysis, struct block_state *state) {
    unsigned number = (unsigned)(state - analysis->blocks);
    const struct bytecode_block *block = &analysis->flow->blocks[number];
    const uint8_t *code = analysis->flow->method->code;
    if (block->is_covered && !state->visited) flow_into_handlers(analysis, number);
    struct state exit = run(analysis, state->entry, block->start_bci, block->end_bci);
    enum opcode last = bytecode_opcode(code, block->last_bci);
    if (last == OP_RET) {
        leave_subroutine(analysis, state, bytecode_local(code, block->last_bci), exit);
    } else if (opcode_has(last, OPCODE_SUBROUTINE)) {
        call_subroutine(analysis, state, block->successors[0], exit);
    } else {
        for (unsigned i = 0; i < block->successor_count; i++)
            flow_into(analysis, block->successors[i], exit);
    }
    state->visited = true;
}

const struct bytecode_operand *
bytecode_operands_at(struct arena *arena, const struct bytecode_flow *flow, unsigned bci) {
    struct analysis analysis = {
        .arena = arena,
        .flow = flow,
        .blocks = ARENA_NEW(arena, struct block_state, flow->block_count),
    };
    flow_into(&analysis, 0, (struct state){0});
    while (analysis.queue.count) {
        struct block_state *block = VECTOR_POP(&analysis.queue);
        block->queued = false;
        visit(&analysis, block);
    }
    unsigned number = flow->block_of[bci];
    const struct block_state *block = &analysis.blocks[number];
    if (!block->reached) return NULL;
    return run(&analysis, block->entry, flow->blocks[number].start_bci, bci).stack;
}
