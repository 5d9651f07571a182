// ir.h: the compiler's SSA form: a control-flow graph whose blocks hold arrays of nodes.
//
// Nodes run in the order in which their block lists them, so effects need no edges. There are no
// use lists: a pass sets `replacement`, and the next sweep over the graph redirects the uses. All
// of it lives in one arena. The graph is reducible and has no critical edges; graph_verify has the
// whole list of invariants.
#pragma once

#include "base/vector.h"
#include "interp/resume.h"
#include "jit/traps.h"

// Raw addresses are I64. A REF is a full pointer to the start of an object, or null.
enum ir_type { IR_VOID, IR_I32, IR_I64, IR_F32, IR_F64, IR_REF };

// The narrow integers are I32 once loaded.
enum memory_type {
    MEMORY_I8,
    MEMORY_U8,
    MEMORY_I16,
    MEMORY_U16,
    MEMORY_I32,
    MEMORY_I64,
    MEMORY_F32,
    MEMORY_F64,
    MEMORY_REF,  // a reference in the heap, compressed if the heap's are
    MEMORY_ROOT, // a full reference outside the heap, with no barrier
};

enum op {
#define OP(name, properties) IR_##name,
#include "jit/ops.def"
#undef OP
    IR_OP_COUNT
};

enum op_property {
    FLOATING = 1,
    PURE = 2, // the result depends on the inputs alone
    COMMUTES = 4,
    EFFECT = 8,     // stays even if its value is unused
    SAFEPOINT = 16, // has a state; may collect, throw, or find its code discarded
    END = 32,
};
extern const uint8_t op_properties[IR_OP_COUNT];

// Opposites differ in the lowest bit. The last four are unsigned.
enum condition {
    IF_EQ,
    IF_NE,
    IF_LT,
    IF_GE,
    IF_GT,
    IF_LE,
    IF_BELOW,
    IF_ABOVE_EQ,
    IF_ABOVE,
    IF_BELOW_EQ,
};

enum node_flag {
    NODE_TRUE_IF_UNORDERED = 1, // the outcome of a condition on a NaN, whatever the condition
    // What happens when a SAFEPOINT node throws. With neither flag, the frame is just popped.
    NODE_CAUGHT = 2,         // it is last in its block, which ends with CATCH
    NODE_TRAP_ON_THROW = 4,  // the interpreter takes over and looks for a handler (TRAP_EXCEPTION)
    NODE_NO_BARRIER = 8,     // a store into a new object, with no safepoint since it was allocated
    NODE_WEAK_REFERENT = 16, // a load that may be of Reference.referent
    NODE_ORDERED = 32,       // a load that is neither merged, moved nor dropped
    NODE_PURE_CALL = 64,     // a leaf call that is treated as a PURE node
    NODE_FLEETING =
        128, // a load of a referent that is not kept alive, so must not cross a safepoint
};

// FENCE_SPIN acquires, and tells the processor that the thread is waiting.
enum fence { FENCE_RELEASE, FENCE_ACQUIRE, FENCE_SPIN, FENCE_FULL };

// Accesses to different locations never overlap. A set of locations is a bit mask.
enum {
    LOCATION_IMMUTABLE,
    LOCATION_ANY,   // may overlap every mutable location
    LOCATION_FINAL, // fields that only a constructor writes, so no call changes them
    LOCATION_ARRAY, // plus the memory type of the elements
    LOCATION_FIELD = LOCATION_ARRAY + MEMORY_REF + 1, // plus a hash of the field
    LOCATION_COUNT = 32,
};

struct access {
    int32_t offset;
    uint8_t scale;  // 0 to 3
    uint8_t memory; // enum memory_type
    uint8_t location;
};

struct allocation {
    struct class *class; // NULL for an array whose type id is not a constant
    uint8_t element;     // enum memory_type, for arrays
};

struct call {
    struct method *method;
    void *function;
    const char *name; // of the function
    uint32_t writes;  // the locations that a leaf call may change
};

// Sorted by key; the ranges do not overlap.
struct switch_case {
    int32_t low, high;
    uint32_t successor;
};

struct switch_cases {
    uint32_t count;
    struct switch_case items[];
};

// A loop that the processor runs several iterations at a time. The count is not negative, and is a
// multiple of the number of lanes. Nothing in it can trap, and iterations are independent.
enum { MOST_VECTOR_STEPS = 12, MOST_VECTOR_ACCESSES = 4, NO_STEP = UINT8_MAX };

struct vector_loop {
    uint8_t memory; // of every lane: not a reference
    uint8_t summed; // the step whose lanes are added up over all iterations, or NO_STEP
    uint8_t step_count;
    struct vector_step {
        // PARAMETER: the node's input `a` in every lane.
        // LOAD, STORE: the array is input `a`, and the first index the next. `b` is the step
        // stored. SHL, SHR, USHR: step `a` by the number `b`. Otherwise arithmetic on steps `a` and
        // `b`.
        uint8_t op, a, b;
    } steps[MOST_VECTOR_STEPS];
};

// Defined by the back end. The number of lanes, or 0 if it cannot do `op` on such lanes.
uint32_t vector_lanes(enum op op, enum memory_type memory);
bool has_fused_multiply_add(void);

// What is known of a reference.
struct ref_type {
    struct class *class; // the object is an instance of it; NULL if nothing is known
    bool exact;          // and not of a subclass
    bool non_null;
};

struct node {
    uint8_t op;        // enum op
    uint8_t type;      // enum ir_type
    uint8_t condition; // enum condition
    uint8_t flags;     // enum node_flag
    uint32_t id;       // below graph.node_count
    uint32_t input_count;
    uint32_t use_count; // 1 for each node that uses it and 2 for each state, in a finished graph
    struct node **inputs;
    struct block *block;
    struct frame_state *state;
    union {
        int64_t bits;
        uint32_t object;
        uint32_t slot;
        struct node *boxed; // for a phi that the builder knows to be a box: what it holds
        enum trap_reason reason;
        enum fence fence;
        struct access access;
        const struct allocation *allocation;
        const struct call *call;
        const struct switch_cases *cases;
        const struct vector_loop *vector_loop;
    };

    // The rest is of no concern to the back end.
    struct node *replacement;
    struct fact *facts;  // what holds for the value in parts of the graph
    struct ref_type ref; // what holds everywhere
};

// An object whose allocation was removed. Deoptimization builds it; unlisted fields are zero.
struct virtual_object {
    struct node *identity; // the IR_VIRTUAL that stands for it, also in fields, so cycles work
    struct class *class;
    int32_t length; // -1 for an instance
    uint32_t field_count;
    struct virtual_field {
        int32_t offset;
        uint8_t memory; // enum memory_type
        struct node *value;
    } * fields;
};

// The interpreter frames that a point in compiled code stands for, innermost first. States are
// shared between nodes, and callers between states; a caller always has RESUME_RETURN. With
// RESUME_EXECUTE the result of the node, if any, is dropped.
struct frame_state {
    struct frame_state *caller;
    struct method *method;
    uint32_t id;    // below graph.state_count
    uint32_t sweep; // the last one that visited it
    uint16_t bci;
    uint8_t resume;       // enum resume
    uint32_t local_count; // max_locals, plus one for the lock of a synchronized method
    uint32_t stack_count;

    // These describe the whole chain, and count only in the state that a node points to.
    uint32_t object_count, lock_count;
    struct virtual_object *objects;
    struct node **locks; // elided: deoptimization enters each once, in order, and none can block

    // Locals, then the stack. NULL for a dead slot and for the upper slot of a long or a double.
    struct node *values[];
};

struct loop {
    struct block *header; // predecessor 0 enters the loop; the others are back edges
    struct loop *parent;
    uint32_t depth;  // 1 if outermost
    uint32_t end;    // its blocks are those from header->id up to here, exclusive
    uint32_t writes; // the locations that may change in it, in objects older than it
    bool has_inner_loop;
};

struct block {
    uint32_t id;     // its index in graph.blocks
    float frequency; // expected runs for each entry to the method
    bool cold;       // so rare that it belongs out of line
    VECTOR(struct node *) phis, nodes;
    struct node *end;
    VECTOR(struct block *) predecessors, successors;
    struct loop *loop; // the innermost one, or NULL
    struct block *dominator;
    uint32_t dominator_depth;

    // For a loop header: the state before the first iteration.
    struct frame_state *entry_state;
    float probability;           // that a predecessor with several successors comes here
    struct known_memory *memory; // the emitter's
};

// `blocks` is in reverse postorder, with the entry first and each loop's blocks together.
struct graph {
    struct arena *arena;
    VECTOR(struct block *) blocks;
    VECTOR(struct loop *) loops; // outer before inner
    uint32_t node_count, state_count, sweep;
    struct node **constants; // an open-addressed table
    uint32_t constant_count, constant_capacity;
};

static inline bool op_is(enum op op, enum op_property property) {
    return op_properties[op] & property;
}

static inline bool ir_is_float(enum ir_type type) {
    return type == IR_F32 || type == IR_F64;
}

// The number of interpreter or argument slots that a value takes.
static inline uint32_t ir_slot_count(enum ir_type type) {
    return type == IR_VOID ? 0 : type == IR_I64 || type == IR_F64 ? 2 : 1;
}

static inline enum ir_type memory_value_type(enum memory_type memory) {
    static const uint8_t types[] = {IR_I32, IR_I32, IR_I32, IR_I32, IR_I32,
                                    IR_I64, IR_F32, IR_F64, IR_REF, IR_REF};
    return types[memory];
}

// For floating point, NODE_TRUE_IF_UNORDERED must be flipped as well.
static inline enum condition condition_negated(enum condition condition) {
    return condition ^ 1;
}

// The same test with its operands exchanged.
static inline enum condition condition_swapped(enum condition condition) {
    static const uint8_t swapped[] = {IF_EQ, IF_NE,    IF_GT,       IF_LE,    IF_LT,
                                      IF_GE, IF_ABOVE, IF_BELOW_EQ, IF_BELOW, IF_ABOVE_EQ};
    return swapped[condition];
}

static inline uint32_t state_value_count(const struct frame_state *state) {
    return state->local_count + state->stack_count;
}

// A node in no block, whose inputs are all NULL.
struct node *node_new(struct graph *graph, enum op op, enum ir_type type, uint32_t input_count);

const char *op_name(enum op op);
