// exceptions.c: checks that throw, calls that may, and finding handlers.
//
// Until an exception has been seen, none of this costs any code: a failed check or a throwing call
// traps, and the interpreter does the rest. Afterwards the path is part of the graph.
#include <string.h>

#include "jit/build/builder.h"
#include "runtime/exception.h"

static unsigned current_block_number(const struct scope *scope) {
    return scope->map->flow->block_of[scope->map->blocks[scope->position].code->start_bci];
}

// Returns NODE_CAUGHT, NODE_TRAP_ON_THROW, or 0 if no method here has anything to do.
static enum node_flag way_to_unwind(const struct builder *builder, bool is_call) {
    bool has_work = false, has_caught = false;
    for (const struct scope *scope = builder->scope; scope; scope = scope->caller) {
        bool is_covered = scope->map->blocks[scope->position].code->is_covered;
        has_work |= is_covered || scope->method->access & ACC_SYNCHRONIZED;
        has_caught |= is_covered && scope->prepared->caught > 0;
    }
    if (!has_work) return 0;
    bool expected = is_call && (has_caught || !may_speculate(builder, TRAP_EXCEPTION));
    return expected ? NODE_CAUGHT : NODE_TRAP_ON_THROW;
}

struct node *emit_throwing(struct builder *builder, struct node *node, struct frame_state *state) {
    struct emitter *emitter = builder->emitter;
    if (!is_live(builder)) return node;
    node->state = state;
    node->flags |= way_to_unwind(builder, node->op >= IR_CALL && node->op <= IR_CALL_RUNTIME);
    emit(emitter, node);
    if (!(node->flags & NODE_CAUGHT)) return node;

    const float chance_of_throwing = 0.0001f;
    struct block *block = emit_end(emitter, node_new(builder->graph, IR_CATCH, IR_VOID, 0));
    struct block *returned = emit_successor(emitter, block, 1 - chance_of_throwing);
    emit_enter(emitter, emit_successor(emitter, block, chance_of_throwing));
    struct node *exception = emit(emitter, node_new(builder->graph, IR_EXCEPTION, IR_REF, 0));
    exception->ref.non_null = true;
    throw_in_scope(builder, exception);
    emit_enter(emitter, returned);
    return node;
}

static struct node *call_new(struct builder *builder, enum op op, const struct call *function,
                             enum ir_type type, struct node *const *arguments, size_t count) {
    struct node *node = node_new(builder->graph, op, type, (uint32_t)count);
    struct call *call = ARENA_NEW(builder->graph->arena, struct call, 1);
    *call = *function;
    node->call = call;
    if (count) memcpy(node->inputs, arguments, count * sizeof *arguments);
    return node;
}

struct node *call_runtime(struct builder *builder, const struct call *function, enum ir_type type,
                          struct frame_state *state, struct node *const *arguments, size_t count) {
    return emit_throwing(
        builder, call_new(builder, IR_CALL_RUNTIME, function, type, arguments, count), state);
}

struct node *call_leaf(struct builder *builder, const struct call *function, enum ir_type type,
                       struct node *const *arguments, size_t count) {
    struct node *node = call_new(builder, IR_CALL_LEAF, function, type, arguments, count);
    if (function->writes == PURE_FUNCTION) node->flags = NODE_PURE_CALL;
    return emit(builder->emitter, node);
}

void check(struct builder *builder, struct test test, enum trap_reason reason,
           const struct call *thrower, struct node *const *arguments, size_t count) {
    if (!is_live(builder) || decide(builder->emitter, &test) == ANSWER_YES) return;
    if (!has_failed(builder, reason))
        return emit_guard(builder->emitter, test, reason, state_before(builder));
    struct fork fork = emit_branch(builder->emitter, test, 0.9999f);
    if (emit_enter(builder->emitter, fork.no)) {
        call_runtime(builder, thrower, IR_VOID, state_before(builder), arguments, count);
        trap(builder, TRAP_INTERPRET);
    }
    emit_enter(builder->emitter, fork.yes);
}

void check_not_null(struct builder *builder, struct node *object) {
    if (object->ref.non_null) return;
    check(builder, test_of(object, IF_NE, emit_null(builder->emitter)), TRAP_NULL_CHECK,
          C_FUNCTION(throw_null_pointer, 0), NULL, 0);
}

static void rethrow(struct thread *thread, struct object *exception) {
    thread->exception = exception;
}

// For a handler whose class is not loaded yet: the interpreter loads it as it searches.
static void throw_in_interpreter(struct builder *builder, struct node *exception) {
    struct node *call =
        call_new(builder, IR_CALL_RUNTIME, C_FUNCTION(rethrow, 0), IR_VOID, NODES(exception));
    struct node *end = node_new(builder->graph, IR_TRAP, IR_VOID, 0);
    call->state = end->state = state_at(builder, builder->scope->bci, 0, RESUME_EXECUTE);
    call->flags = NODE_TRAP_ON_THROW;
    end->reason = TRAP_INTERPRET;
    emit(builder->emitter, call);
    emit_end(builder->emitter, end);
}

void throw_in_scope(struct builder *builder, struct node *exception) {
    struct scope *scope = builder->scope;
    const struct bytecode_flow *flow = scope->map->flow;
    for (unsigned i = 0; i < flow->handler_count && is_live(builder); i++) {
        const struct bytecode_handler *handler = &flow->handlers[i];
        if (!bytecode_handler_covers(handler, current_block_number(scope))) continue;
        if (!handler->class_index) return go_to_handler(builder, handler->target_block, exception);
        struct class *class = peek_class(scope->method->holder, handler->class_index);
        if (!class) return throw_in_interpreter(builder, exception);
        struct fork fork =
            emit_branch(builder->emitter, instance_test(builder, exception, class), 0.7f);
        if (emit_enter(builder->emitter, fork.yes)) {
            learn_class(builder->emitter, fork.yes, exception, class, false);
            go_to_handler(builder, handler->target_block, exception);
        }
        emit_enter(builder->emitter, fork.no);
    }
    struct node *leaving[] = {exception, scope->values[scope->method->max_locals]};
    join_add(builder, &scope->throws, leaving, scope->method->access & ACC_SYNCHRONIZED ? 2 : 1);
}
