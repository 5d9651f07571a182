// The two orders of blocks: the one in which they are scanned, and the one in which they lie.
#include <string.h>

#include "jit/lower/lowering.h"

static bool is_back_edge(const struct block *from, const struct block *to) {
    return to->id <= from->id;
}

// Every block must be scanned after one of its predecessors.
static bool must_defer(const struct lowering *lowering, const struct block *block) {
    if (block->id == 0) return false;
    FOR_EACH_IN (predecessor, block->predecessors)
        if (!is_back_edge(predecessor, block) && !plan_of(lowering, predecessor)->deferred)
            return block->cold;
    return true;
}

static void choose_scan_order(struct lowering *lowering) {
    uint32_t count = 0;
    lowering->order =
        ARENA_NEW(lowering->arena, struct planned_block *, lowering->graph->blocks.count);
    FOR_EACH_IN (block, lowering->graph->blocks) {
        struct planned_block *plan = plan_of(lowering, block);
        plan->block = block;
        plan->label = asm_new_label(&lowering->as);
        plan->deferred = must_defer(lowering, block);
        if (!plan->deferred) lowering->order[count++] = plan;
    }
    FOR_EACH_IN (block, lowering->graph->blocks)
        if (plan_of(lowering, block)->deferred) lowering->order[count++] = plan_of(lowering, block);
}

// The likeliest successor, unless it has a likelier predecessor still to be placed.
static struct planned_block *fall_through(const struct lowering *lowering,
                                          const struct planned_block *from) {
    struct planned_block *best = NULL;
    FOR_EACH_IN (successor, from->block->successors) {
        struct planned_block *plan = plan_of(lowering, successor);
        if (plan->section || plan->deferred != from->deferred) continue;
        if (!best || successor->frequency > best->block->frequency) best = plan;
    }
    if (!best) return NULL;
    FOR_EACH_IN (rival, best->block->predecessors) {
        const struct planned_block *plan = plan_of(lowering, rival);
        if (!plan->section && !plan->deferred && !is_back_edge(rival, best->block) &&
            rival->frequency > from->block->frequency)
            return NULL;
    }
    return best;
}

static bool may_leave_loop(const struct block *block, const struct loop *loop) {
    return block->end->op == IR_BRANCH && !(loop_contains(loop, block->successors.items[0]) &&
                                            loop_contains(loop, block->successors.items[1]));
}

// `layout[last]` has just been placed, and jumps back. If the loop's test is in its header, the
// header goes to the bottom, where one branch both tests and repeats.
static void close_loop(struct planned_block **layout, uint32_t last, struct planned_block *header) {
    uint32_t first = header->section - 1;
    const struct block *latch = layout[last]->block;
    const struct loop *loop = header->block->loop;
    for (uint32_t i = first; i <= last; i++)
        if (!loop_contains(loop, layout[i]->block)) return;
    bool tests_at_bottom = !latch->nodes.count && latch->predecessors.items[0] != header->block &&
                           may_leave_loop(latch->predecessors.items[0], loop);
    if (may_leave_loop(header->block, loop) && !tests_at_bottom && last > first) {
        memmove(layout + first, layout + first + 1, (last - first) * sizeof *layout);
        layout[last] = header;
        for (uint32_t i = first; i <= last; i++) layout[i]->section = i + 1;
    }
    layout[first]->aligned = true;
}

static void choose_layout(struct lowering *lowering) {
    uint32_t block_count = lowering->graph->blocks.count, placed = 0;
    struct planned_block **layout = ARENA_NEW(lowering->arena, struct planned_block *, block_count);
    for (uint32_t i = 0; i < block_count; i++) {
        struct planned_block *plan = lowering->order[i];
        while (plan && !plan->section) {
            layout[placed] = plan;
            plan->section = ++placed;
            const struct block *block = plan->block;
            if (block->end->op == IR_JUMP && !plan->deferred) {
                struct planned_block *target = plan_of(lowering, block->successors.items[0]);
                if (is_back_edge(block, target->block) && target->section &&
                    !target->block->loop->has_inner_loop && !target->closed) {
                    close_loop(layout, placed - 1, target);
                    target->closed = true;
                }
            }
            plan = fall_through(lowering, layout[placed - 1]);
        }
    }
}

void order_blocks(struct lowering *lowering) {
    choose_scan_order(lowering);
    choose_layout(lowering);
}
