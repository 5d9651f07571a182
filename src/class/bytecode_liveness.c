// bytecode_liveness.c: which locals are live, by backward propagation over the blocks.
//
// Locals are independent of each other, so they are solved 64 at a time, and a set is one word.
// A block is revisited only when its set grows, which bounds the work by 64 times the edges.
#include "class/bytecode_flow.h"

#include <string.h>

// What a stretch of code does to one group of 64 locals.
struct usage {
    uint64_t read_first, written;
};

struct block_liveness {
    uint64_t at_exit, at_handlers;
};

struct bytecode_liveness {
    const struct bytecode_flow *flow;
    enum liveness_kind kind;
    struct block_liveness *solutions[]; // by group, then by block
};

// The blocks [first, end) lead to the block in whose list this is.
struct predecessors {
    struct predecessors *next;
    uint16_t first, end;
    bool by_exception;
};

struct solver_block {
    struct predecessors *predecessors;
    struct usage usage;
    uint64_t at_entry;
    bool queued;
};

struct solver {
    const struct bytecode_flow *flow;
    enum liveness_kind kind;
    struct solver_block *blocks;
    uint16_t *queue;
    unsigned queued_count;
};

static uint64_t bit_in_group(unsigned local, unsigned group) {
    return local / 64 == group ? bitmap_mask(local) : 0;
}

static struct usage usage_of(const struct method *method, enum liveness_kind kind, unsigned group,
                             unsigned start_bci, unsigned end_bci) {
    struct usage usage = {0};
    FOR_EACH_BCI (bci, method->code, start_bci, end_bci) {
        const struct opcode_info *info = &opcode_table[bytecode_opcode(method->code, bci)];
        if (!(info->traits & (OPCODE_LOADS | OPCODE_STORES))) continue;
        // A store kills only its first slot: verifiable code cannot load the second after it.
        uint64_t bit = bit_in_group(bytecode_local(method->code, bci), group);
        if (!(info->traits & OPCODE_LOADS))
            usage.written |= bit;
        else if (kind == LIVE_VALUES || info->results[0] == 'A')
            usage.read_first |= bit & ~usage.written;
    }
    return usage;
}

static uint64_t live_before(struct usage usage, struct block_liveness after) {
    return usage.read_first | (after.at_exit & ~usage.written) | after.at_handlers;
}

static void add_predecessors(struct arena *arena, struct solver_block *block, unsigned first,
                             unsigned end, bool by_exception) {
    struct predecessors *added = ARENA_NEW(arena, struct predecessors, 1);
    *added = (struct predecessors){block->predecessors, first, end, by_exception};
    block->predecessors = added;
}

static struct solver solver_new(struct arena *arena, const struct bytecode_flow *flow,
                                enum liveness_kind kind) {
    struct solver solver = {flow, kind, ARENA_NEW(arena, struct solver_block, flow->block_count),
                            ARENA_NEW(arena, uint16_t, flow->block_count), 0};
    for (unsigned from = 0; from < flow->block_count; from++) {
        const struct bytecode_block *block = &flow->blocks[from];
        for (unsigned i = 0; i < block->successor_count; i++)
            add_predecessors(arena, &solver.blocks[block->successors[i]], from, from + 1, false);
    }
    for (unsigned i = 0; i < flow->handler_count; i++) {
        const struct bytecode_handler *handler = &flow->handlers[i];
        add_predecessors(arena, &solver.blocks[handler->target_block], handler->first_block,
                         handler->end_block, true);
    }
    return solver;
}

static void update_entry(struct solver *solver, unsigned number, struct block_liveness after) {
    struct solver_block *block = &solver->blocks[number];
    uint64_t live = live_before(block->usage, after);
    if (live == block->at_entry) return;
    block->at_entry = live;
    if (!block->queued) solver->queue[solver->queued_count++] = (uint16_t)number;
    block->queued = true;
}

static void solve_group(struct solver *solver, unsigned group, struct block_liveness *solution) {
    const struct bytecode_flow *flow = solver->flow;
    for (unsigned i = 0; i < flow->block_count; i++) {
        solver->blocks[i].usage = usage_of(flow->method, solver->kind, group,
                                           flow->blocks[i].start_bci, flow->blocks[i].end_bci);
        solver->blocks[i].at_entry = 0;
        solution[i] = (struct block_liveness){0};
        update_entry(solver, i, solution[i]);
    }
    while (solver->queued_count) {
        struct solver_block *block = &solver->blocks[solver->queue[--solver->queued_count]];
        block->queued = false;
        for (const struct predecessors *from = block->predecessors; from; from = from->next) {
            for (unsigned i = from->first; i < from->end; i++) {
                if (from->by_exception)
                    solution[i].at_handlers |= block->at_entry;
                else
                    solution[i].at_exit |= block->at_entry;
                update_entry(solver, i, solution[i]);
            }
        }
    }
}

static bool is_object_constructor(const struct method *method) {
    return !method->holder->super && !strcmp(method->name->text, "<init>");
}

static uint64_t group_live_at(const struct bytecode_flow *flow, enum liveness_kind kind,
                              unsigned group, const struct block_liveness *solution, unsigned bci) {
    unsigned number = flow->block_of[bci];
    struct usage rest = usage_of(flow->method, kind, group, bci, flow->blocks[number].end_bci);
    return live_before(rest, solution[number]) |
           (is_object_constructor(flow->method) ? bit_in_group(0, group) : 0);
}

struct bytecode_liveness *bytecode_liveness_build(struct arena *arena,
                                                  const struct bytecode_flow *flow,
                                                  enum liveness_kind kind) {
    size_t groups = bitmap_words(flow->method->max_locals);
    struct bytecode_liveness *liveness =
        arena_alloc(arena, sizeof *liveness + groups * sizeof(struct block_liveness *));
    liveness->flow = flow;
    liveness->kind = kind;
    struct solver solver = solver_new(arena, flow, kind);
    for (unsigned group = 0; group < groups; group++) {
        liveness->solutions[group] = ARENA_NEW(arena, struct block_liveness, flow->block_count);
        solve_group(&solver, group, liveness->solutions[group]);
    }
    return liveness;
}

void bytecode_live_locals(const struct bytecode_liveness *liveness, unsigned bci, uint64_t *live) {
    const struct bytecode_flow *flow = liveness->flow;
    for (unsigned group = 0; group < bitmap_words(flow->method->max_locals); group++)
        live[group] = group_live_at(flow, liveness->kind, group, liveness->solutions[group], bci);
}

void bytecode_live_locals_once(struct arena *arena, const struct bytecode_flow *flow,
                               enum liveness_kind kind, unsigned bci, uint64_t *live) {
    struct solver solver = solver_new(arena, flow, kind);
    struct block_liveness *solution = ARENA_NEW(arena, struct block_liveness, flow->block_count);
    for (unsigned group = 0; group < bitmap_words(flow->method->max_locals); group++) {
        solve_group(&solver, group, solution);
        live[group] = group_live_at(flow, kind, group, solution, bci);
    }
}
