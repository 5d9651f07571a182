// method_map.h: the order in which to parse a method's blocks, and where its loops are.
#pragma once

#include "class/bytecode_flow.h"

enum { UNREACHABLE_BLOCK = UINT16_MAX };

// A loop is a range of the order that starts at its header and holds all of its blocks, and
// perhaps some others. Ranges nest.
struct mapped_block {
    const struct bytecode_block *code;
    uint64_t *assigned; // for a loop header, the locals stored in the loop; otherwise NULL
    uint16_t loop_last; // for a loop header, the last position of its range
    bool ends_loop;
};

struct method_map {
    const struct bytecode_flow *flow;
    const struct bytecode_liveness *liveness;
    struct mapped_block *blocks; // the reachable ones, in reverse postorder
    uint16_t *position_of;       // by the flow's block number
    uint32_t block_count;
};

struct method_map *method_map_build(struct arena *arena, const struct method *method);

// The load or iinc that reads a local which is live at `bci`, or OP_NOP if there is none.
enum opcode method_map_next_read(const struct method_map *map, unsigned bci, unsigned local);
