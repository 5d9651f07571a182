// graph_analysis.c: block order, dominators, loops and frequencies of a reducible graph.
//
// In reverse postorder the only edges that lead backward are the back edges of loops, so one pass
// finds the dominators. Frequencies follow Wu and Larus: the chance of going round each loop is
// found from the inside out, and gives its number of trips.
#include <string.h>

#include "jit/graph.h"

enum { UNSEEN = UINT32_MAX, SEEN = UINT32_MAX - 1 };
static const float most_trips = 1000, rare = 0.001f;

// The search takes the likelier successor last, which puts it directly after the branch.
static struct block *successor_in_search_order(const struct block *block, uint32_t index) {
    struct block **successors = block->successors.items;
    if (block->successors.count == 2 && successors[0]->probability < successors[1]->probability)
        return successors[index];
    return successors[block->successors.count - 1 - index];
}

static void absorb_sole_successors(struct graph *graph, struct block *block) {
    while (block->end->op == IR_JUMP) {
        struct block *next = block->successors.items[0];
        if (next->predecessors.count > 1 || next->phis.count) return;
        FOR_EACH_IN (node, next->nodes) block_append(graph, block, node);
        block_append(graph, block, next->end);
        block->successors = next->successors;
        FOR_EACH_IN (successor, block->successors)
            successor->predecessors.items[block_predecessor_index(successor, next)] = block;
    }
}

static void order_in_reverse_postorder(struct graph *graph) {
    uint32_t total = graph->blocks.count, first = total, depth = 0;
    struct visit {
        struct block *block;
        uint32_t next;
    } *stack = ARENA_NEW(graph->arena, struct visit, total);
    FOR_EACH_IN (block, graph->blocks) block->id = UNSEEN;
    stack[depth++] = (struct visit){graph->blocks.items[0], 0};
    while (depth) {
        struct visit *top = &stack[depth - 1];
        if (top->block->id == UNSEEN) absorb_sole_successors(graph, top->block);
        top->block->id = SEEN;
        if (top->next == top->block->successors.count) {
            graph->blocks.items[--first] = top->block;
            depth--;
            continue;
        }
        struct block *successor = successor_in_search_order(top->block, top->next++);
        if (successor->id == UNSEEN) stack[depth++] = (struct visit){successor, 0};
    }
    graph->blocks.count = total - first;
    memmove(graph->blocks.items, graph->blocks.items + first, (total - first) * sizeof(void *));
    for (uint32_t id = 0; id < graph->blocks.count; id++) graph->blocks.items[id]->id = id;
}

static void find_dominators(struct graph *graph) {
    FOR_EACH_IN (block, graph->blocks) {
        block->loop = NULL;
        block->dominator = NULL;
        for (uint32_t i = block->predecessors.count; i-- > 0;) {
            struct block *from = block->predecessors.items[i];
            if (from->id == UNSEEN)
                block_remove_predecessor(block, i);
            else if (from->id < block->id)
                block->dominator =
                    block->dominator ? common_dominator(block->dominator, from) : from;
        }
        block->dominator_depth = block->dominator ? block->dominator->dominator_depth + 1 : 0;
    }
}

static struct loop *outermost(struct loop *loop) {
    while (loop->parent) loop = loop->parent;
    return loop;
}

// Inner loops come first, and then count as their header alone. `end` holds the loop's size.
static void find_loops(struct graph *graph) {
    VECTOR(struct block *) pending = {0};
    for (uint32_t id = graph->blocks.count; id-- > 0;) {
        struct block *header = graph->blocks.items[id];
        FOR_EACH_IN (from, header->predecessors)
            if (from->id >= id) ARENA_PUSH(graph->arena, &pending, from);
        if (!pending.count) {
            header->entry_state = NULL;
            continue;
        }
        struct loop *loop = header->loop = ARENA_NEW(graph->arena, struct loop, 1);
        *loop = (struct loop){.header = header, .end = 1};
        while (pending.count) {
            struct block *block = VECTOR_POP(&pending);
            struct loop *inner = block->loop ? outermost(block->loop) : NULL;
            if (inner == loop) continue;
            if (inner) {
                inner->parent = loop;
                loop->has_inner_loop = true;
                loop->end += inner->end;
                ARENA_PUSH(graph->arena, &pending, loop_preheader(inner));
            } else {
                block->loop = loop;
                loop->end++;
                FOR_EACH_IN (from, block->predecessors) ARENA_PUSH(graph->arena, &pending, from);
            }
        }
    }
}

// Each header reserves room for its whole loop; `end` then serves as the loop's next free place.
static void gather_loops(struct graph *graph) {
    struct block **ordered = ARENA_NEW(graph->arena, struct block *, graph->blocks.count);
    uint32_t next_outside = 0;
    graph->loops.count = 0;
    FOR_EACH_IN (block, graph->blocks) {
        struct loop *loop = block->loop;
        if (block_is_loop_header(block)) {
            uint32_t *next_in_parent = loop->parent ? &loop->parent->end : &next_outside;
            uint32_t size = loop->end;
            loop->end = *next_in_parent;
            *next_in_parent += size;
            loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
            ARENA_PUSH(graph->arena, &graph->loops, loop);
        }
        block->id = loop ? loop->end++ : next_outside++;
        ordered[block->id] = block;
    }
    memcpy(graph->blocks.items, ordered, graph->blocks.count * sizeof *ordered);
}

static float edge_frequency(const struct block *from, const struct block *to) {
    return from->successors.count > 1 ? from->frequency * to->probability : from->frequency;
}

static void spread_frequency(struct graph *graph, uint32_t first, uint32_t end,
                             const float *trips) {
    graph->blocks.items[first]->frequency = 1;
    for (uint32_t id = first + 1; id < end; id++) {
        struct block *block = graph->blocks.items[id];
        float frequency = 0;
        FOR_EACH_IN (from, block->predecessors)
            if (from->id < id) frequency += edge_frequency(from, block);
        if (block_is_loop_header(block)) frequency *= trips[id];
        block->frequency = MIN(MAX(frequency, 1e-20f), 1e20f);
    }
}

static void find_frequencies(struct graph *graph) {
    float *trips = ARENA_NEW(graph->arena, float, graph->blocks.count);
    for (uint32_t i = graph->loops.count; i-- > 0;) {
        struct block *header = graph->loops.items[i]->header;
        spread_frequency(graph, header->id, header->loop->end, trips);
        float leaving = 1;
        for (uint32_t edge = 1; edge < header->predecessors.count; edge++)
            leaving -= header->predecessors.items[edge]->frequency;
        trips[header->id] = 1 / MAX(leaving, 1 / most_trips);
    }
    spread_frequency(graph, 0, graph->blocks.count, trips);
    FOR_EACH_IN (block, graph->blocks) {
        struct loop *loop = block->loop;
        bool gives_up = block->end->op == IR_TRAP || block->end->op == IR_THROW;
        block->cold = block->id > 0 &&
                      (gives_up || block->frequency < rare * (loop ? loop->header->frequency : 1) ||
                       (loop && loop_preheader(loop)->cold));
    }
}

// A store into an object that the loop allocated cannot change what was known before the loop.
static void find_loop_writes(struct graph *graph) {
    FOR_EACH_IN (block, graph->blocks) {
        if (!block->loop) continue;
        FOR_EACH_IN (node, block->nodes) {
            uint32_t writes = node_writes(node);
            if (!writes) continue;
            struct node *base = node->op == IR_STORE ? node_resolved(node->inputs[0]) : NULL;
            const struct block *born = base && is_allocation(base) ? base->block : NULL;
            for (struct loop *loop = block->loop; loop && !loop_contains(loop, born);
                 loop = loop->parent)
                loop->writes |= writes;
        }
    }
}

void graph_analyze(struct graph *graph) {
    order_in_reverse_postorder(graph);
    find_dominators(graph);
    find_loops(graph);
    gather_loops(graph);
    find_frequencies(graph);
    find_loop_writes(graph);
}
