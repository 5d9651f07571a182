// scopes.c: parsing a method block by block, with its loops, its lock and its ways out.
//
// A loop is opened when its header is parsed, and closed at the end of its range, where all back
// edges are joined into one. An edge back to a header that does not dominate it came into the loop
// from the side, as with on-stack replacement or irreducible bytecode. It waits at the header, and
// the range is parsed again from there, so the graph is always reducible.
#include <string.h>

#include "base/bitmap.h"
#include "jit/build/builder.h"
#include "runtime/classes.h"
#include "runtime/vm.h"

struct open_loop {
    struct block *header;
    struct node **phis; // by slot; NULL where the loop changes nothing
    struct join back_edges;
};

void fail(struct builder *builder, const char *reason) {
    if (!builder->compilation->failure) builder->compilation->failure = reason;
    emit_enter(builder->emitter, NULL);
}

static bool is_synchronized(const struct scope *scope) {
    return scope->method->access & ACC_SYNCHRONIZED;
}

static const struct method_map *map_of(struct builder *builder, const struct method *method) {
    FOR_EACH_IN (map, builder->maps)
        if (map->flow->method == method) return map;
    const struct method_map *map = method_map_build(builder->graph->arena, method);
    ARENA_PUSH(builder->graph->arena, &builder->maps, map);
    return map;
}

static void open_scope(struct builder *builder, struct scope *scope, struct method *method) {
    struct arena *arena = builder->graph->arena;
    scope->method = method;
    scope->prepared = method_prepare(method);
    scope->map = map_of(builder, method);
    scope->local_count = method->max_locals + is_synchronized(scope);
    scope->values = ARENA_NEW(arena, struct node *, scope->local_count + method->max_stack + 1);
    scope->places = ARENA_NEW(arena, struct place, scope->map->block_count);
    builder->scope = scope;
    mention_class(builder, method->holder);
}

// Ways out

static void unlock_scope(struct builder *builder) {
    const struct scope *scope = builder->scope;
    if (is_synchronized(scope))
        emit_unary(builder->emitter, IR_MONITOR_EXIT, IR_VOID,
                   scope->values[scope->method->max_locals]);
}

static void end_with(struct builder *builder, enum op op, struct node *value) {
    struct node *end = node_new(builder->graph, op, IR_VOID, value != NULL);
    if (value) end->inputs[0] = value;
    emit_end(builder->emitter, end);
}

void return_from_scope(struct builder *builder, struct node *result) {
    const struct scope *scope = builder->scope;
    if (result) result = narrow(builder, result, scope->method->result_type);
    unlock_scope(builder);
    if (scope->returns)
        join_add_value(builder, scope->returns, result);
    else
        end_with(builder, IR_RETURN, result);
}

// Edges

static void go_to_block(struct builder *builder, unsigned block_number, uint32_t stack_count) {
    if (!is_live(builder)) return;
    struct scope *scope = builder->scope;
    struct place *place = &scope->places[scope->map->position_of[block_number]];
    bool goes_round = place->loop && dominates_here(builder->emitter, place->loop->header);
    join_add(builder, goes_round ? &place->loop->back_edges : &place->incoming, scope->values,
             scope->local_count + stack_count);
}

void go_to(struct builder *builder, unsigned bci) {
    struct scope *scope = builder->scope;
    // Returning from here keeps a constant boolean on a path of its own; see push_results.
    if (scope->caller && scope->method->code[bci] == OP_IRETURN && !is_synchronized(scope))
        return_from_scope(builder, scope->values[scope->local_count + scope->stack_count - 1]);
    else
        go_to_block(builder, scope->map->flow->block_of[bci], scope->stack_count);
}

void go_to_handler(struct builder *builder, unsigned block_number, struct node *exception) {
    struct node **bottom = &builder->scope->values[builder->scope->local_count];
    struct node *operand = *bottom;
    *bottom = exception;
    go_to_block(builder, block_number, 1);
    *bottom = operand;
}

// Makes the paths that reach `bci` the current one. Returns whether there are any.
static bool arrive(struct builder *builder, struct join *paths, unsigned bci) {
    struct scope *scope = builder->scope;
    if (paths->count > 1) drop_dead_locals(builder, paths->first->values, bci);
    const struct edge *merged = join_merge(builder, paths);
    if (!merged) return false;
    memcpy(scope->values, merged->values, merged->value_count * sizeof *scope->values);
    scope->stack_count = merged->value_count - scope->local_count;
    return true;
}

// Loops

static void open_loop(struct builder *builder, const struct mapped_block *block) {
    struct scope *scope = builder->scope;
    struct graph *graph = builder->graph;
    uint32_t slot_count = scope->local_count + scope->stack_count;
    struct open_loop *loop = ARENA_NEW(graph->arena, struct open_loop, 1);
    loop->phis = ARENA_NEW(graph->arena, struct node *, slot_count);
    loop->header = block_new(graph);
    loop->header->entry_state =
        state_at(builder, block->code->start_bci, scope->stack_count, RESUME_EXECUTE);
    emit_jump(builder->emitter, builder->emitter->block, loop->header);
    memory_merge(builder->emitter, loop->header, SHARED_LOCATIONS);
    emit_enter(builder->emitter, loop->header);
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        struct node *value = scope->values[slot];
        if (!value || (slot < scope->local_count && !bitmap_test(block->assigned, slot))) continue;
        struct node *phi = node_new(graph, IR_PHI, value->type, 2);
        phi->inputs[0] = value;
        phi->input_count = 1;
        block_add_phi(graph, loop->header, phi);
        scope->values[slot] = loop->phis[slot] = phi;
    }
    scope->places[scope->position].loop = loop;
}

// A check that failed before the loop may only mean that it was not going to run. So the first
// iteration goes ahead, and the loop is opened when its back edges come to the header from the
// side.
static bool peel_loop(struct scope *scope, const struct mapped_block *header) {
    struct place *place = &scope->places[scope->position];
    bool peels = !place->is_peeled &&
                 trap_count_at(scope->method, header->code->start_bci, TRAP_LOOP_PREDICATE);
    for (uint32_t inner = scope->position + 1; peels && inner <= header->loop_last; inner++)
        peels = !scope->map->blocks[inner].assigned;
    return place->is_peeled = peels;
}

static void close_loop(struct builder *builder, struct open_loop *loop, unsigned bci) {
    struct scope *scope = builder->scope;
    if (!arrive(builder, &loop->back_edges, bci)) return;
    emit_throwing(builder, node_new(builder->graph, IR_POLL, IR_VOID, 0),
                  state_at(builder, bci, scope->stack_count, RESUME_EXECUTE));
    for (uint32_t slot = 0; slot < scope->local_count + scope->stack_count; slot++) {
        struct node *phi = loop->phis[slot], *value = scope->values[slot];
        if (!phi) continue;
        if (!value || value->type != phi->type) return fail(builder, "a loop changes a type");
        phi->inputs[phi->input_count++] = value;
    }
    emit_jump(builder->emitter, builder->emitter->block, loop->header);
}

// Closes the loops that end at `last`, innermost first. Returns the next position to parse.
static uint32_t close_loops(struct builder *builder, uint32_t last) {
    struct scope *scope = builder->scope;
    for (uint32_t position = last + 1; position-- > 0;) {
        const struct mapped_block *block = &scope->map->blocks[position];
        struct place *place = &scope->places[position];
        if (!block->assigned || block->loop_last != last) continue;
        scope->position = position;
        if (place->loop) close_loop(builder, place->loop, block->code->start_bci);
        place->loop = NULL;
        if (place->incoming.count) return position;
    }
    return last + 1;
}

// Blocks

static bool holds_new_object(const struct scope *scope) {
    for (; scope; scope = scope->caller)
        for (uint32_t slot = 0; slot < scope->local_count + scope->stack_count; slot++)
            if (scope->values[slot] && is_allocation(scope->values[slot])) return true;
    return false;
}

// The less likely way out of a branch is where escape analysis may want to allocate.
static void offer_checkpoint(struct builder *builder, unsigned bci) {
    const struct block *block = builder->emitter->block;
    if (!vm.flags.DoEscapeAnalysis || block->probability >= 0.5f || block->nodes.count ||
        !holds_new_object(builder->scope))
        return;
    struct node *checkpoint = node_new(builder->graph, IR_CHECKPOINT, IR_VOID, 0);
    checkpoint->state = state_at(builder, bci, builder->scope->stack_count, RESUME_EXECUTE);
    emit(builder->emitter, checkpoint);
}

static void parse_block(struct builder *builder, const struct mapped_block *block) {
    struct scope *scope = builder->scope;
    if (!arrive(builder, &scope->places[scope->position].incoming, block->code->start_bci)) return;
    thread_poll(builder->compilation->thread);
    scope->next_forgetting_bci = 0;
    offer_checkpoint(builder, block->code->start_bci);
    if (block->assigned && !peel_loop(builder->scope, block)) open_loop(builder, block);
    for (unsigned bci = block->code->start_bci; is_live(builder); bci = scope->next_bci) {
        if (builder->graph->node_count > vm.flags.MaxNodeLimit)
            fail(builder, "too many nodes");
        else if (bci == block->code->end_bci)
            go_to(builder, bci);
        else
            parse_instruction(builder, bci);
    }
}

// Leaves the emitter where exceptions leave the method, and returns the exception.
static struct node *parse_scope(struct builder *builder, unsigned entry_bci) {
    struct scope *scope = builder->scope;
    const struct method_map *map = scope->map;
    go_to_block(builder, map->flow->block_of[entry_bci], 0);
    uint32_t position = map->position_of[map->flow->block_of[entry_bci]];
    while (position < map->block_count && !builder->compilation->failure) {
        scope->position = position;
        parse_block(builder, &map->blocks[position]);
        position = map->blocks[position].ends_loop ? close_loops(builder, position) : position + 1;
    }
    const struct edge *thrown = join_merge(builder, &scope->throws);
    if (!thrown) return NULL;
    if (is_synchronized(scope)) scope->values[scope->method->max_locals] = thrown->values[1];
    unlock_scope(builder);
    return thrown->values[0];
}

static void lock_scope(struct builder *builder) {
    struct scope *scope = builder->scope;
    if (!is_synchronized(scope)) return;
    struct node *enter = node_new(builder->graph, IR_MONITOR_ENTER, IR_VOID, 1);
    enter->inputs[0] = scope->values[scope->method->max_locals] =
        scope->method->access & ACC_STATIC ? mirror_constant(builder, scope->method->holder)
                                           : scope->values[0];
    emit_throwing(builder, enter, state_at(builder, 0, 0, RESUME_EXECUTE));
}

void parse_inlined(struct builder *builder, const struct invocation *call) {
    struct scope scope = {
        .caller = builder->scope,
        .caller_state = state_during(builder),
        .inline_depth = builder->scope->inline_depth + !(call->method->traits & METHOD_LAMBDA_FORM),
        .frequency = call->frequency,
        .returns = call->results,
    };
    open_scope(builder, &scope, call->method);
    builder->compilation->inlined_bytes += call->method->code_length;
    memcpy(scope.values, call->arguments, call->method->argument_slots * sizeof *scope.values);
    lock_scope(builder);
    struct node *exception = parse_scope(builder, 0);
    builder->scope = scope.caller;
    if (exception) throw_in_scope(builder, exception);
}

// The root

static struct node *add_parameter(struct builder *builder, uint32_t slot, enum ir_type type) {
    struct node *parameter = node_new(builder->graph, IR_PARAMETER, type, 0);
    parameter->slot = slot;
    return builder->scope->values[slot] = emit(builder->emitter, parameter);
}

static void describe_receiver(struct node *receiver, const struct method *method) {
    receiver->ref = type_of_class(class_original(method->holder));
    receiver->ref.non_null = true;
}

static void add_arguments(struct builder *builder, const struct method *method) {
    uint32_t slot = 0;
    if (!(method->access & ACC_STATIC))
        describe_receiver(add_parameter(builder, slot++, IR_REF), method);
    FOR_EACH_PARAMETER(at, method->descriptor) {
        enum ir_type type = ir_type_of(type_of_descriptor(*at));
        add_parameter(builder, slot, type)->ref = declared_type(method->holder, at);
        slot += ir_slot_count(type);
    }
}

// A running frame's slots have no types, but the verifier has made sure that the way in which a
// live local is read next tells its type.
static void add_live_locals(struct builder *builder, const struct method *method, unsigned bci) {
    const struct method_map *map = builder->scope->map;
    bytecode_live_locals(map->liveness, bci, builder->live);
    BITMAP_FOR_EACH (local, builder->live, method->max_locals) {
        enum opcode read = method_map_next_read(map, bci, (unsigned)local);
        add_parameter(builder, (uint32_t)local, read == OP_IINC ? IR_I32 : result_type_of(read));
    }
    if (is_synchronized(builder->scope))
        add_parameter(builder, method->max_locals, IR_REF)->ref.non_null = true;
}

void parse_root(struct builder *builder) {
    struct method *method = builder->compilation->method;
    int32_t osr_bci = builder->compilation->osr_bci;
    if (method_prepare(method)->traits & PREPARED_HAS_JSR) return fail(builder, "has subroutines");
    if (method->kind == METHOD_REPLACED && osr_bci == NORMAL_ENTRY)
        return fail(builder, "replaced by an agent");
    if (class_original(method->holder) == core_classes.object && method->name == SYMBOL("<init>"))
        return fail(builder, "its callers register finalizers");
    struct scope scope = {.frequency = 1};
    open_scope(builder, &scope, method);
    emit_enter(builder->emitter, block_new(builder->graph));
    if (osr_bci == NORMAL_ENTRY) {
        add_arguments(builder, method);
        lock_scope(builder);
    } else {
        add_live_locals(builder, method, (unsigned)osr_bci);
    }
    struct node *exception = parse_scope(builder, osr_bci == NORMAL_ENTRY ? 0 : (unsigned)osr_bci);
    if (exception) end_with(builder, IR_THROW, exception);
    builder->scope = NULL;
}
