// lowering.h: turning a finished graph into machine code, in one pass that also allocates
// registers.
//
// The allocator is a linear scan in the manner of second-chance binpacking (Traub, Holloway and
// Smith): it walks the blocks once, hot ones first, and always knows where each live value is: in a
// register, in its spill slot, or in both. A value is stored only where it must leave its register,
// and loaded only where it is needed, so a call on a rare path costs the common one nothing. Where
// paths meet, the frequent ones decide the places and the others conform.
//
// Positions number the nodes in that walk, two apart. A node at p reads its inputs at p. Its state
// is read at p + 1, so that it outlives the node, and its result exists from p + 1.
#pragma once

#include "jit/code.h"
#include "jit/graph.h"

struct use {
    struct use *next;
    struct planned_block *block;
    uint32_t position;
    bool wants_register;
};

// Names an entry of some block's `live`. Block 0 has none, which ends a chain.
struct live_link {
    uint32_t block, index;
};

// Where a value is. At least one of the two holds, unless it is a constant.
struct place {
    uint8_t reg; // or NO_REGISTER
    bool stored;
};

struct value {
    struct node *node;
    struct use *uses;          // in order; the scan drops those that it has passed
    struct value *web;         // toward the representative of the values that phis join
    struct value *next_in_web; // in a ring
    struct live_link last_live;
    uint32_t defined_at, defined_until; // its life in its own block
    uint32_t dies_at;                   // in the current block
    uint32_t previous_use;              // the last that was passed and wanted a register
    uint32_t slot;                      // 1 + an index into `slots`; 0 until there is one
    uint8_t hint, web_register;
    struct place place;
    bool folded; // its only user computes it
};

struct live {
    struct value *value;
    struct live_link previous; // of the same value
    uint32_t dies_at;          // the block's `end` if it lives on
    struct place place;        // on entry
};

struct planned_block {
    struct block *block;
    uint32_t start, end;
    uint32_t loop_end;   // of a header: where the scan leaves the loop
    uint32_t first_call; // in `calls`, at or after `start`
    int32_t lock_depth;  // on entry
    uint32_t section;
    struct label label;
    bool deferred; // scanned after all the others
    bool closed;   // of a header: layout has reached a jump back to it
    bool aligned;
    bool entered;             // the places in `live` are settled
    VECTOR(struct live) live; // its phis, then the values that come from before it
    struct place *exit;       // once it has ended in a jump: for each of the successor's `live`
};

struct call_position {
    uint32_t position;
    float frequency;
};

struct pending_site {
    struct label label;
    struct site site;
};

// A record in the code's data, which later sites may share.
struct written_record {
    uint32_t offset, bytes;
    uint32_t epoch;
};

struct lowering {
    struct compilation *compilation;
    struct graph *graph;
    struct arena *arena;
    struct assembler as;

    struct value *values;         // by node id
    struct planned_block *blocks; // by block id
    struct planned_block **order; // of the scan
    VECTOR(struct call_position) calls;
    uint32_t position_count, live_count;

    // The scan.
    struct planned_block *block;
    uint32_t position;
    struct value *occupants[REGISTER_COUNT];
    uint32_t occupied, pinned;         // sets of registers; the pinned ones are the current node's
    VECTOR(struct value *) references; // that are or were live in this block
    uint32_t epoch;                    // changes whenever a site would find a value elsewhere
    int32_t lock_depth;                // locks taken less locks released, since the entry
    int32_t least_lock_depth;
    struct move *moves;
    struct move_traffic *traffic; // by location
    uint32_t move_capacity, traffic_capacity;

    // The frame.
    VECTOR(uint64_t *) slots; // for each, the positions at which it is taken
    uint32_t outgoing_slots;
    bool calls_java, has_safepoint;
    VECTOR(struct planned_block *) exits; // that return or throw
    uint32_t frame_bytes;
    struct label hook;

    // What the runtime will read.
    VECTOR(struct pending_site) sites;
    VECTOR(struct label) handlers;
    VECTOR(uint8_t) data;
    struct written_record *scopes; // by state id
    struct written_record details;
    struct code_object *objects; // by index in the compilation; rooted once used
};

// The prologue is section 0, and the blocks follow it.
static inline uint32_t slow_section(const struct lowering *lowering) {
    return lowering->graph->blocks.count + 1;
}

static inline uint32_t data_section(const struct lowering *lowering) {
    return slow_section(lowering) + 1;
}

static inline struct value *value_of(const struct lowering *lowering, const struct node *node) {
    return &lowering->values[node->id];
}

static inline struct planned_block *plan_of(const struct lowering *lowering,
                                            const struct block *block) {
    return &lowering->blocks[block->id];
}

static inline struct planned_block *successor_of(const struct lowering *lowering, uint32_t index) {
    return plan_of(lowering, lowering->block->block->successors.items[index]);
}

static inline bool is_floating(const struct node *node) {
    return !node->block;
}

static inline bool is_call(const struct node *node) {
    return node->op >= IR_CALL && node->op <= IR_CALL_LEAF;
}

static inline enum width width_of(enum ir_type type) {
    return type == IR_I32 || type == IR_F32 ? W32 : W64;
}

static inline uint32_t registers_for(enum ir_type type) {
    return ir_is_float(type) ? FLOAT_REGISTERS : GENERAL_REGISTERS;
}

static inline bool is_in_web(const struct value *value) {
    return value->next_in_web != value;
}

static inline struct value *web_of(struct value *value) {
    while (value->web != value) value = value->web = value->web->web;
    return value;
}

// Orders the blocks and finds where each value is live. Never touches the heap. Returns false, with
// the compilation's failure set, if that takes too much memory.
bool lowering_plan(struct lowering *lowering, struct compilation *compilation);
// Leaves the code in `as`, ready for layout. The thread is running, and polls.
void lowering_generate(struct lowering *lowering);

void order_blocks(struct lowering *lowering);
bool analyze_liveness(struct lowering *lowering);

// The slot of the frame in which the value is stored, if it ever is.
int32_t spill_slot(struct lowering *lowering, struct value *value);

// Settles where the block's values are on entry, and makes the scanned predecessors agree.
void enter_block(struct lowering *lowering, struct planned_block *plan);
// Passes the places on to the successors. For a jump, also emits it, now or later.
void leave_block(struct lowering *lowering);

// A register, or REGISTER_COUNT plus a slot.
struct move {
    uint32_t to, from;
    const struct node *constant; // the source, if not NULL
    enum width width;
};

struct moves {
    struct move *items;
    uint32_t count;
};

static inline uint32_t slot_location(int32_t slot) {
    return REGISTER_COUNT + (uint32_t)slot;
}

// An empty list with this much room, which lasts until the next call.
struct moves move_buffer(struct lowering *lowering, uint32_t capacity);
// `place` is where `node` is.
void add_move(struct lowering *lowering, struct moves *moves, uint32_t to, const struct node *node,
              struct place place);
// As if all at once.
void generate_moves(struct lowering *lowering, struct moves *moves);

// Describes the frame as it is now, for the return address that was just emitted.
void record_site(struct lowering *lowering, const struct node *node, enum site_flag flags);
void record_trap(struct lowering *lowering, const struct node *node, enum trap_reason reason);
// Gives an object of the compilation a root that lasts as long as the code.
struct object **object_root(struct lowering *lowering, uint32_t index);

// The rest is the processor's.

// Marks the nodes of the block that are to be `folded`, and sets `hint`s and `outgoing_slots`.
void select_instructions(struct lowering *lowering, struct block *block);
void generate_parameters(struct lowering *lowering);
void generate_node(struct lowering *lowering, struct node *node);
// May change the flags, and SCRATCH.
void generate_constant(struct lowering *lowering, struct operand to, const struct node *constant);
// The prologue, the epilogues and the hook, once the frame's size is known.
void generate_frame(struct lowering *lowering);
