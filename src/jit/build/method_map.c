// method_map.c: a depth-first search of the bytecode's blocks, through handlers too.
#include "jit/build/method_map.h"

#include "base/bitmap.h"
#include "base/vector.h"

enum { NO_SUCCESSOR = -1, NOT_COVERED = -2 };

// Handlers come first, and a branch's target before its next block, so that the reverse postorder
// stays close to the order of the source and loop ranges are tight.
static int successor_at(const struct bytecode_flow *flow, unsigned number, unsigned index) {
    const struct bytecode_block *block = &flow->blocks[number];
    unsigned handlers = block->is_covered ? flow->handler_count : 0;
    if (index < handlers)
        return bytecode_handler_covers(&flow->handlers[index], number)
                   ? flow->handlers[index].target_block
                   : NOT_COVERED;
    return index - handlers < block->successor_count ? block->successors[index - handlers]
                                                     : NO_SUCCESSOR;
}

static void order_blocks(struct arena *arena, struct method_map *map) {
    const struct bytecode_flow *flow = map->flow;
    struct visit {
        uint32_t block, next;
    } *stack = ARENA_NEW(arena, struct visit, flow->block_count);
    struct mapped_block *blocks = ARENA_NEW(arena, struct mapped_block, flow->block_count);
    unsigned depth = 1, first = flow->block_count;
    for (unsigned number = 1; number < flow->block_count; number++)
        map->position_of[number] = UNREACHABLE_BLOCK;
    while (depth) {
        struct visit *top = &stack[depth - 1];
        int successor = successor_at(flow, top->block, top->next++);
        if (successor == NO_SUCCESSOR) {
            blocks[--first].code = &flow->blocks[top->block];
            depth--;
        } else if (successor != NOT_COVERED && map->position_of[successor] == UNREACHABLE_BLOCK) {
            map->position_of[successor] = 0;
            stack[depth++] = (struct visit){(uint32_t)successor, 0};
        }
    }
    map->blocks = blocks + first;
    map->block_count = flow->block_count - first;
    for (unsigned position = 0; position < map->block_count; position++)
        map->position_of[map->blocks[position].code - flow->blocks] = (uint16_t)position;
}

static void note_stores(const struct method *method, const struct bytecode_block *block,
                        uint64_t *assigned) {
    FOR_EACH_BCI (bci, method->code, block->start_bci, block->end_bci) {
        if (opcode_has(bytecode_opcode(method->code, bci), OPCODE_STORES))
            bitmap_set(assigned, bytecode_local(method->code, bci));
    }
}

static void close_loop_range(struct method_map *map, unsigned position) {
    const struct method *method = map->flow->method;
    struct mapped_block *header = &map->blocks[position];
    note_stores(method, header->code, header->assigned);
    for (unsigned inside = position + 1; inside <= header->loop_last; inside++) {
        const struct mapped_block *block = &map->blocks[inside];
        if (!block->assigned) {
            note_stores(method, block->code, header->assigned);
            continue;
        }
        bitmap_union(header->assigned, block->assigned, bitmap_words(method->max_locals));
        header->loop_last = MAX(header->loop_last, block->loop_last);
        inside = block->loop_last;
    }
    map->blocks[header->loop_last].ends_loop = true;
}

// Going backward, all the edges back to a block have been seen by the time it is reached.
static void find_loops(struct arena *arena, struct method_map *map) {
    for (unsigned position = map->block_count; position-- > 0;) {
        unsigned number = (unsigned)(map->blocks[position].code - map->flow->blocks);
        int successor;
        for (unsigned i = 0; (successor = successor_at(map->flow, number, i)) != NO_SUCCESSOR;
             i++) {
            if (successor == NOT_COVERED || map->position_of[successor] > position) continue;
            struct mapped_block *header = &map->blocks[map->position_of[successor]];
            if (header->assigned) continue;
            header->assigned =
                ARENA_NEW(arena, uint64_t, bitmap_words(map->flow->method->max_locals + 1u));
            header->loop_last = (uint16_t)position;
        }
        if (map->blocks[position].assigned) close_loop_range(map, position);
    }
}

struct method_map *method_map_build(struct arena *arena, const struct method *method) {
    struct method_map *map = ARENA_NEW(arena, struct method_map, 1);
    map->flow = bytecode_flow_build(arena, method);
    map->liveness = bytecode_liveness_build(arena, map->flow, LIVE_VALUES);
    map->position_of = ARENA_NEW(arena, uint16_t, map->flow->block_count);
    order_blocks(arena, map);
    find_loops(arena, map);
    return map;
}

// The first instruction of the block that touches the local, or OP_NOP.
static enum opcode first_access(const uint8_t *code, const struct bytecode_block *block,
                                unsigned local) {
    FOR_EACH_BCI (bci, code, block->start_bci, block->end_bci) {
        enum opcode opcode = bytecode_opcode(code, bci);
        if (opcode_has(opcode, OPCODE_LOADS | OPCODE_STORES) && bytecode_local(code, bci) == local)
            return opcode;
    }
    return OP_NOP;
}

enum opcode method_map_next_read(const struct method_map *map, unsigned bci, unsigned local) {
    const struct bytecode_flow *flow = map->flow;
    AUTO_ARENA scratch = {0};
    uint64_t *seen = ARENA_NEW(&scratch, uint64_t, bitmap_words(flow->block_count));
    VECTOR(unsigned) pending = {0};
    ARENA_PUSH(&scratch, &pending, flow->block_of[bci]);
    while (pending.count) {
        unsigned number = VECTOR_POP(&pending);
        if (bitmap_test_and_set(seen, number)) continue;
        const struct bytecode_block *block = &flow->blocks[number];
        enum opcode access = first_access(flow->method->code, block, local);
        if (opcode_has(access, OPCODE_LOADS)) return access;
        // A store hides the old value from the next blocks, but not from the handlers.
        unsigned handlers = block->is_covered ? flow->handler_count : 0;
        unsigned end = handlers + (access == OP_NOP ? block->successor_count : 0);
        for (unsigned i = 0; i < end; i++) {
            int successor = successor_at(flow, number, i);
            if (successor >= 0) ARENA_PUSH(&scratch, &pending, (unsigned)successor);
        }
    }
    return OP_NOP;
}
