// graph_print.c: the IR as text, one node to a line.
#include <inttypes.h>

#include "base/text.h"
#include "jit/graph.h"

const char *op_name(enum op op) {
    static const char *const names[] = {
#define OP(name, properties) #name,
#include "jit/ops.def"
#undef OP
    };
    return names[op];
}

static void print_value(struct text *out, const struct node *node) {
    if (!node)
        text_append(out, " _");
    else if (node->op == IR_OBJECT)
        text_printf(out, " object%u", node->object);
    else if (node->op == IR_THREAD)
        text_append(out, " thread");
    else if (!is_constant(node))
        text_printf(out, " v%u", node->id);
    else if (node->type == IR_REF)
        text_append(out, " null");
    else if (ir_is_float(node->type)) {
        union slot value = {.j = node->bits};
        text_printf(out, " %#g", node->type == IR_F32 ? value.f : value.d);
    } else
        text_printf(out, " %" PRId64, node->bits);
}

static void print_method(struct text *out, const struct method *method) {
    text_printf(out, "%s.%s", method->holder->name->text, method->name->text);
}

// Callers are shared by many nodes, so only their places are shown.
static void print_state(struct text *out, const struct frame_state *state) {
    text_printf(out, "  {%s@%u", state->method->name->text, state->bci);
    for (uint32_t i = 0; i < state_value_count(state); i++) {
        if (i == state->local_count) text_append(out, " |");
        print_value(out, state->values[i]);
    }
    for (const struct frame_state *caller = state->caller; caller; caller = caller->caller)
        text_printf(out, " <%u", caller->bci);
    for (uint32_t i = 0; i < state->object_count; i++) {
        const struct virtual_object *object = &state->objects[i];
        text_printf(out, "; v%u = %s", object->identity->id, object->class->name->text);
        for (uint32_t field = 0; field < object->field_count; field++)
            print_value(out, object->fields[field].value);
    }
    if (state->lock_count) text_append(out, "; locked");
    for (uint32_t i = 0; i < state->lock_count; i++) print_value(out, state->locks[i]);
    text_append_char(out, '}');
}

static void print_details(struct text *out, const struct node *node) {
    static const char *const conditions[] = {"==", "!=", "<",   ">=", ">",
                                             "<=", "u<", "u>=", "u>", "u<="};
    static const char *const memories[] = {"i8",  "u8",  "i16", "u16", "i32",
                                           "i64", "f32", "f64", "ref", "root"};
    switch (node->op) {
    case IR_PARAMETER: text_printf(out, " %u", node->slot); break;
    case IR_GUARD: text_printf(out, " %s", trap_reason_name(node->reason)); FALLTHROUGH;
    case IR_BRANCH:
    case IR_SELECT:
        text_printf(out, " %s%s", conditions[node->condition],
                    node->flags & NODE_TRUE_IF_UNORDERED ? "?" : "");
        break;
    case IR_TRAP: text_printf(out, " %s", trap_reason_name(node->reason)); break;
    case IR_LOAD ... IR_COMPARE_AND_EXCHANGE:
        text_printf(out, " %s%+d", memories[node->access.memory], node->access.offset);
        if (node->flags & NODE_ORDERED) text_append(out, " ordered");
        if (node->flags & NODE_NO_BARRIER) text_append(out, " no_barrier");
        break;
    case IR_NEW:
    case IR_NEW_ARRAY:
        if (node->allocation->class) text_printf(out, " %s", node->allocation->class->name->text);
        break;
    case IR_CALL ... IR_CALL_INTERFACE:
        text_append_char(out, ' ');
        print_method(out, node->call->method);
        break;
    case IR_CALL_RUNTIME:
    case IR_CALL_LEAF: text_printf(out, " %s", node->call->name); break;
    default: break;
    }
}

static void print_node(struct text *out, const struct node *node) {
    static const char *const types[] = {"", "i32", "i64", "f32", "f64", "ref"};
    text_append(out, "    ");
    if (node->type != IR_VOID) text_printf(out, "v%u %s = ", node->id, types[node->type]);
    text_append(out, op_name(node->op));
    print_details(out, node);
    for (uint32_t i = 0; i < node->input_count; i++) print_value(out, node->inputs[i]);
    if (op_is(node->op, END))
        FOR_EACH_IN (successor, node->block->successors) text_printf(out, " b%u", successor->id);
    if (node->state) print_state(out, node->state);
    text_append_char(out, '\n');
}

void graph_print(const struct graph *graph, struct text *out) {
    FOR_EACH_IN (block, graph->blocks) {
        text_printf(out, "  b%u: frequency %.3g%s", block->id, block->frequency,
                    block->cold ? ", cold" : "");
        if (block->loop)
            text_printf(out, ", loop b%u depth %u", block->loop->header->id, block->loop->depth);
        if (block->predecessors.count) text_append(out, ", from");
        FOR_EACH_IN (from, block->predecessors) text_printf(out, " b%u", from->id);
        text_append_char(out, '\n');
        FOR_EACH_IN (phi, block->phis) print_node(out, phi);
        FOR_EACH_IN (node, block->nodes) print_node(out, node);
        print_node(out, block->end);
    }
}
