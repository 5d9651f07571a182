// builder.h: from bytecode to SSA in one pass, by running it on nodes in place of values.
//
// Each method being parsed has a scope, and inlining parses the callee in a nested one. Blocks are
// parsed in reverse postorder, so all the forward edges into a block are known before it starts.
//
// An instruction pops its operands, makes its checks, and pushes last. Popping leaves the values
// in place, so until the push a guard can still describe the frame before the instruction.
#pragma once

#include "interp/profile.h"
#include "jit/build/method_map.h"
#include "jit/compilation.h"
#include "jit/emit/emitter.h"

// A block that has not ended, and the values that it hands on.
struct edge {
    struct edge *next;
    struct block *block;
    uint32_t value_count;
    struct node *values[];
};

// Paths that will meet. A zeroed join is empty.
struct join {
    struct edge *first, *last;
    uint32_t count;
};

#define FOR_EACH_EDGE(each, join) for (struct edge *each = (join)->first; each; each = each->next)

// The state of one bytecode block.
struct place {
    struct join incoming;
    struct open_loop *loop; // while the loop that it heads is being parsed
    bool is_peeled;         // its first iteration has been parsed as straight code
};

struct scope {
    struct scope *caller;
    struct frame_state *caller_state;
    struct method *method;
    const struct prepared_method *prepared;
    const struct method_map *map;
    uint32_t inline_depth;
    float frequency; // estimated calls for each call of the root

    struct node **values; // as in a frame state
    uint32_t local_count, stack_count;

    uint32_t position; // of the current block in the map
    uint32_t bci, next_bci, stack_count_before;
    uint32_t next_forgetting_bci;     // see frames.c
    struct frame_state *state_before; // made when first needed

    struct place *places; // by position
    struct join *returns; // NULL for the root
    struct join throws;   // exceptions that no handler of this method catches
};

struct known_object {
    struct node *node;
    uint32_t stable_dimensions; // how many levels of an array's elements never change once set
};

struct builder {
    struct compilation *compilation;
    struct graph *graph;
    struct emitter *emitter;
    struct scope *scope;
    VECTOR(const struct method_map *) maps;
    VECTOR(struct known_object) objects; // beside compilation->objects
    uint64_t *live;                      // scratch, for any method's locals
    struct node *thread;
};

// A call, once its target is known as far as it can be.
struct invocation {
    struct method *method;
    struct node **arguments; // by slot
    float frequency;         // for each call of the root
    uint32_t count;          // in the profile
    struct join *results;
};

static inline enum ir_type ir_type_of(enum type type) {
    switch (type) {
    case TYPE_LONG: return IR_I64;
    case TYPE_FLOAT: return IR_F32;
    case TYPE_DOUBLE: return IR_F64;
    case TYPE_REFERENCE: return IR_REF;
    case TYPE_VOID: return IR_VOID;
    default: return IR_I32;
    }
}

static inline enum memory_type memory_type_of(enum type type) {
    static const uint8_t memories[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = MEMORY_I8, [TYPE_CHAR] = MEMORY_U16, [TYPE_FLOAT] = MEMORY_F32,
        [TYPE_DOUBLE] = MEMORY_F64, [TYPE_BYTE] = MEMORY_I8,  [TYPE_SHORT] = MEMORY_I16,
        [TYPE_INT] = MEMORY_I32,    [TYPE_LONG] = MEMORY_I64, [TYPE_REFERENCE] = MEMORY_REF,
    };
    return memories[type];
}

static inline void push(struct builder *builder, struct node *value) {
    struct scope *scope = builder->scope;
    scope->values[scope->local_count + scope->stack_count++] = value;
    if (ir_slot_count(value->type) == 2)
        scope->values[scope->local_count + scope->stack_count++] = NULL;
}

// Pops `slots` slots and returns the deepest.
static inline struct node **pop_slots(struct builder *builder, uint32_t slots) {
    struct scope *scope = builder->scope;
    scope->stack_count -= slots;
    return &scope->values[scope->local_count + scope->stack_count];
}

static inline struct node *pop(struct builder *builder, enum ir_type type) {
    return *pop_slots(builder, ir_slot_count(type));
}

static inline unsigned constant_index(const struct builder *builder) {
    return bytecode_constant_index(builder->scope->method->code, builder->scope->bci);
}

static inline bool next_is_in_block(const struct builder *builder) {
    const struct scope *scope = builder->scope;
    return scope->next_bci < scope->map->blocks[scope->position].code->end_bci;
}

static inline bool is_live(const struct builder *builder) {
    return emit_is_live(builder->emitter);
}

// scopes.c

// Gives up on the compilation; nothing more is emitted.
void fail(struct builder *builder, const char *reason);
void parse_root(struct builder *builder);
void parse_inlined(struct builder *builder, const struct invocation *call);
// Each of these ends the current path.
void go_to(struct builder *builder, unsigned bci);
void go_to_handler(struct builder *builder, unsigned block_number, struct node *exception);
void return_from_scope(struct builder *builder, struct node *result);

// frames.c

// Suspends the current path, if there is one.
void join_add(struct builder *builder, struct join *join, struct node *const *values,
              uint32_t count);
// `value` is NULL for none.
void join_add_value(struct builder *builder, struct join *join, struct node *value);
// Moves an edge to another join, after which its `next` is no longer valid.
void join_add_edge(struct join *join, struct edge *edge);
// Goes on where the paths meet, and empties the join. Returns their merged values, or NULL if there
// were no paths.
struct edge *join_merge(struct builder *builder, struct join *join);
// For a join of at most one value. With no paths, the result is a placeholder of `type`.
struct node *join_merge_value(struct builder *builder, struct join *join, enum ir_type type);

// Sets to NULL those of the current method's locals that are dead before the instruction at `bci`.
void drop_dead_locals(struct builder *builder, struct node **locals, unsigned bci);
struct frame_state *state_at(struct builder *builder, unsigned bci, uint32_t stack_count,
                             enum resume resume);
struct frame_state *state_before(struct builder *builder);
// While the current instruction runs, its operands having been popped.
struct frame_state *state_during(struct builder *builder);

// speculation.c

// A profile with fewer counts than this is no reason to rule anything out.
enum { ENOUGH_SAMPLES = 20 };

// Whether the profile has seen the current method run at all.
bool has_profile(const struct builder *builder);
// Whether a guard for this reason at the current instruction is likely to hold.
bool may_speculate(const struct builder *builder, enum trap_reason reason);
// Whether the current instruction, or many others in the method, have trapped for this reason.
bool has_failed(const struct builder *builder, enum trap_reason reason);
// These leave to the interpreter at the current instruction.
void guard(struct builder *builder, struct test test, enum trap_reason reason);
void trap(struct builder *builder, enum trap_reason reason);
enum trap_reason unresolved_reason(const struct builder *builder);
// Records the assumption, if it holds.
bool assume(struct builder *builder, struct assumption assumption);
// Keeps the class loaded for as long as the compilation or its code needs it.
void mention_class(struct builder *builder, struct class *class);
// The class of a profile entry, if it is still there and can be a `bound`.
struct class *profiled_class(struct builder *builder, uint32_t type_id, const struct class *bound);

// exceptions.c

// `writes` is a set of locations, or PURE_FUNCTION if the result depends on the arguments alone.
enum { PURE_FUNCTION = 1u << LOCATION_IMMUTABLE };
#define C_FUNCTION(function, writes) \
    (&(const struct call){NULL, (void *)function, #function, writes})
#define NODES(...) \
    (struct node *const[]){__VA_ARGS__}, COUNT_OF(((struct node *const[]){__VA_ARGS__}))

// Emits a SAFEPOINT node, with whatever must happen if it throws.
struct node *emit_throwing(struct builder *builder, struct node *node, struct frame_state *state);
struct node *call_runtime(struct builder *builder, const struct call *function, enum ir_type type,
                          struct frame_state *state, struct node *const *arguments, size_t count);
struct node *call_leaf(struct builder *builder, const struct call *function, enum ir_type type,
                       struct node *const *arguments, size_t count);
// Unless the test holds, the instruction throws what `thrower` does with these arguments.
void check(struct builder *builder, struct test test, enum trap_reason reason,
           const struct call *thrower, struct node *const *arguments, size_t count);
void check_not_null(struct builder *builder, struct node *object);
// Sends the exception to the current method's handlers, or out of it.
void throw_in_scope(struct builder *builder, struct node *exception);

// constants.c

struct node *object_constant(struct builder *builder, struct object *object, struct class *owner);
struct node *mirror_constant(struct builder *builder, struct class *class);
// NULL unless the node is a constant object. Valid until the next block is parsed.
struct object *constant_object(const struct builder *builder, const struct node *node);
// NULL unless the node is a constant java.lang.Class.
struct class *constant_class(const struct builder *builder, const struct node *node);
// Each returns the value if it can never change, or NULL.
struct node *fold_field(struct builder *builder, struct node *base, const struct field *field);
struct node *fold_element(struct builder *builder, struct node *array, struct node *index,
                          enum type type);
// Whether only constructors write it, whatever reflection is asked to do.
bool is_trusted_final(const struct field *field);
void parse_ldc(struct builder *builder);

// objects.c

// Ends the path if the class cannot be used yet.
void require_initialized(struct builder *builder, struct class *class);
struct access field_access(const struct field *field);
struct access element_access(enum type type);
// `object` is NULL for a static field.
struct node *load_field(struct builder *builder, struct node *object, const struct field *field);
// What storing or returning `value` as a `type` makes of it.
struct node *narrow(struct builder *builder, struct node *value, enum type type);
struct node *length_of(struct builder *builder, struct node *array);
struct node *allocate_instance(struct builder *builder, struct class *class);
// The length is not negative.
struct node *allocate_array(struct builder *builder, struct node *type_id, enum type element,
                            struct node *length);
void parse_field_access(struct builder *builder, enum opcode opcode);
void parse_array_load(struct builder *builder, enum opcode opcode);
void parse_array_store(struct builder *builder, enum opcode opcode);
void parse_new(struct builder *builder);
void parse_new_array(struct builder *builder, enum opcode opcode);
void parse_new_multi_array(struct builder *builder);

// types.c

// What the verifier guarantees of a value with this descriptor, as `from` resolves it.
struct ref_type declared_type(const struct class *from, const char *descriptor);
struct ref_type type_of_class(struct class *class);
struct node *type_id_of(struct builder *builder, struct node *object);
// The `struct class *` of an object that is not null.
struct node *class_pointer_of(struct builder *builder, struct node *object);
#define CLASS_MEMBER(builder, class_pointer, member, memory) \
    load_metadata(builder, class_pointer, offsetof(struct class, member), memory)
struct node *load_metadata(struct builder *builder, struct node *address, size_t offset,
                           enum memory_type memory);
// May make it an assumption.
bool has_no_subtypes(struct builder *builder, struct class *class);
struct test subtype_test(struct builder *builder, struct node *sub, struct node *super);
// These two are for an object that is not null.
struct test exact_class_test(struct builder *builder, struct node *object,
                             const struct class *class);
struct test instance_test(struct builder *builder, struct node *object, struct class *class);
void check_cast(struct builder *builder, struct node *object, struct class *class,
                enum trap_reason reason);
// Adds a path to `results` for each answer.
void test_instance(struct builder *builder, struct node *object, struct class *class,
                   struct join *results, float probability);
void check_array_store(struct builder *builder, struct node *array, struct node *value);
void parse_type_check(struct builder *builder, enum opcode opcode);

// bytecodes.c

enum ir_type result_type_of(enum opcode opcode);
void parse_instruction(struct builder *builder, unsigned bci);
// Ends the current instruction, whose result arrives along several paths.
void push_results(struct builder *builder, struct join *results, enum ir_type type);

// branches.c

float chance_of_branch(const struct branch_site *site);
void parse_if(struct builder *builder, enum opcode opcode);
void parse_compare(struct builder *builder, enum opcode opcode);
void parse_switch(struct builder *builder);

// calls.c

void parse_invoke(struct builder *builder, enum opcode opcode);
// Runs exactly call->method: as an intrinsic, inlined, or with a call.
void invoke_exact(struct builder *builder, const struct invocation *call);
// Selects the method by the receiver, which is not null. `profile` may be NULL.
void invoke_virtual(struct builder *builder, const struct invocation *call,
                    const struct type_profile *profile);
// Emits a call node on the first `slots` arguments, and `extra` unless it is NULL.
struct node *emit_call(struct builder *builder, enum op op, const struct invocation *call,
                       uint32_t slots, struct node *extra);

// method_handles.c

// For a method whose kind is one of the method-handle primitives.
void invoke_primitive(struct builder *builder, const struct invocation *call);

// inlining.c

bool should_inline(struct builder *builder, const struct invocation *call);
// For -XX:+PrintInlining.
void report_call(const struct builder *builder, const struct method *method, const char *decision);
