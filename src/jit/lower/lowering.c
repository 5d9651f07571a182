#include "jit/lower/lowering.h"

#include "jit/lower/registers.h"

enum { LOOP_ALIGNMENT = 16 };

bool lowering_plan(struct lowering *lowering, struct compilation *compilation) {
    struct arena *arena = &compilation->arena;
    struct graph *graph = &compilation->graph;
    *lowering = (struct lowering){
        .compilation = compilation,
        .graph = graph,
        .arena = arena,
        .as = {.arena = arena, .use_avx = cpu.avx},
        .values = ARENA_NEW(arena, struct value, graph->node_count),
        .blocks = ARENA_NEW(arena, struct planned_block, graph->blocks.count),
        .scopes = ARENA_NEW(arena, struct written_record, graph->state_count),
        .objects = ARENA_NEW(arena, struct code_object, compilation->objects.count),
    };
    order_blocks(lowering);
    if (!analyze_liveness(lowering)) compilation->failure = "too many live values";
    return !compilation->failure;
}

static void generate_block(struct lowering *lowering, struct planned_block *plan) {
    enter_block(lowering, plan);
    lowering->lock_depth = plan->lock_depth;
    asm_switch_section(&lowering->as, plan->section);
    if (plan->aligned) asm_align(&lowering->as, LOOP_ALIGNMENT, LOOP_ALIGNMENT - 1);
    asm_bind(&lowering->as, plan->label);
    if (plan == lowering->blocks) generate_parameters(lowering);

    FOR_EACH_IN (node, plan->block->nodes) {
        lowering->position += 2;
        if (node->op == IR_PARAMETER || value_of(lowering, node)->folded) continue;
        generate_node(lowering, node);
        finish_node(lowering);
        lowering->lock_depth += (node->op == IR_MONITOR_ENTER) - (node->op == IR_MONITOR_EXIT);
        lowering->least_lock_depth = MIN(lowering->least_lock_depth, lowering->lock_depth);
    }
    lowering->position += 2;
    generate_node(lowering, plan->block->end);
    leave_block(lowering);
    FOR_EACH_IN (successor, plan->block->successors)
        plan_of(lowering, successor)->lock_depth = lowering->lock_depth;
}

void lowering_generate(struct lowering *lowering) {
    for (uint32_t i = 0; i < lowering->graph->blocks.count; i++) {
        mutator_poll(&lowering->compilation->thread->mutator);
        generate_block(lowering, lowering->order[i]);
    }
    generate_frame(lowering);
}
