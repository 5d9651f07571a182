// null_message.c: says what failed, and rebuilds the expression that was null from the origins of
// the operands. The wording is HotSpot's.
#include "class/null_message.h"

#include <stdlib.h>

#include "base/text.h"
#include "class/bytecode_flow.h"
#include "class/constant_pool.h"
#include "class/local_variables.h"

enum {
    LONGEST_CHAIN = 5,  // a.b.c.d.e
    MOST_OPERANDS = 64, // in the whole expression, whose indices may nest to any depth
};

struct describer {
    const struct method *method;
    const struct bytecode_flow *flow;
    uint64_t *stored_locals; // by block; see find_stored_locals
    unsigned operands_left;
    struct text text;
};

// Adds the first 64 locals that are stored to in [start_bci, end_bci).
static uint64_t add_stores(const struct method *method, uint64_t stored, unsigned start_bci,
                           unsigned end_bci) {
    FOR_EACH_BCI (bci, method->code, start_bci, end_bci) {
        const struct opcode_info *info = &opcode_table[bytecode_opcode(method->code, bci)];
        for (unsigned i = 0; info->traits & OPCODE_STORES && i < info->pops; i++) {
            unsigned local = bytecode_local(method->code, bci) + i;
            if (local < 64) stored |= bitmap_mask(local);
        }
    }
    return stored;
}

// A parameter is called one until it is overwritten. Like HotSpot, this follows only forward edges.
static void find_stored_locals(struct describer *describer, struct arena *arena) {
    const struct bytecode_flow *flow = describer->flow;
    uint64_t *stored = describer->stored_locals = ARENA_NEW(arena, uint64_t, flow->block_count);
    for (unsigned number = 0; number < flow->block_count; number++) {
        const struct bytecode_block *block = &flow->blocks[number];
        uint64_t after = add_stores(flow->method, stored[number], block->start_bci, block->end_bci);
        for (unsigned i = 0; i < block->successor_count; i++)
            if (block->successors[i] > number) stored[block->successors[i]] |= after;
    }
}

static bool may_be_overwritten(const struct describer *describer, unsigned local, unsigned bci) {
    unsigned number = describer->flow->block_of[bci];
    uint64_t stored = add_stores(describer->method, describer->stored_locals[number],
                                 describer->flow->blocks[number].start_bci, bci);
    return local >= 64 || stored & bitmap_mask(local);
}

static void print_local(struct describer *describer, unsigned load_bci, unsigned use_bci) {
    const struct method *method = describer->method;
    struct text *text = &describer->text;
    unsigned local = bytecode_local(method->code, load_bci);
    struct local_variables variables = method_local_variables(method);
    for (unsigned i = 0; i < variables.count; i++) {
        struct local_variable variable = local_variable_at(variables, i);
        if (variable.local == local && load_bci - variable.start_bci <= variable.length) {
            text_append(text, constant_symbol(method->holder, variable.name_index)->text);
            return;
        }
    }
    if (local >= method->argument_slots || may_be_overwritten(describer, local, use_bci)) {
        text_printf(text, "<local%u>", local);
        return;
    }
    unsigned slot = method->access & ACC_STATIC ? 0 : 1, number = 0;
    FOR_EACH_PARAMETER(at, method->descriptor) {
        if (slot <= local) number++;
        slot += type_slots(type_of_descriptor(*at));
    }
    if (number)
        text_printf(text, "<parameter%u>", number);
    else
        text_append(text, "this");
}

// Object and String lose their package; among parameters, so do the names that start with theirs.
static const char *shortened(const char *name, bool whole_name_only) {
    static const char *const common[] = {"java.lang.Object", "java.lang.String"};
    for (size_t i = 0; i < COUNT_OF(common); i++)
        if (!strncmp(name, common[i], strlen(common[i]) + whole_name_only))
            return name + strlen("java.lang.");
    return name;
}

static struct member_reference member_at(const struct method *method, unsigned bci) {
    return constant_member(method->holder, bytecode_constant_index(method->code, bci));
}

// Its class, its name and, for a method, its parameters.
static void print_member(struct describer *describer, unsigned bci) {
    struct text *text = &describer->text;
    struct member_reference member = member_at(describer->method, bci);
    AUTO_FREE char *holder =
        name_with_dots(constant_symbol(describer->method->holder, member.class_index)->text);
    text_printf(text, "%s.%s", shortened(holder, true), member.name->text);
    if (member.descriptor->text[0] != '(') return;
    text_append_char(text, '(');
    FOR_EACH_PARAMETER(at, member.descriptor) {
        AUTO_FREE char *type = type_external_name(at);
        text_printf(text, "%s%s", at == member.descriptor->text + 1 ? "" : ", ",
                    shortened(type, false));
    }
    text_append_char(text, ')');
}

// The instruction that pushed an operand of the one at `bci`, counting from the top.
static unsigned origin_of(const struct describer *describer, unsigned bci, unsigned from_top) {
    AUTO_ARENA arena = {0};
    const struct bytecode_operand *operand = bytecode_operands_at(&arena, describer->flow, bci);
    while (operand && from_top--) operand = operand->below;
    return operand ? operand->origin_bci : ORIGIN_UNKNOWN;
}

// Prints the expression behind an operand of the instruction at `use_bci`, if it can.
static bool print_operand(struct describer *describer, unsigned use_bci, unsigned from_top,
                          unsigned chain_left) {
    if (!chain_left || !describer->operands_left) return false;
    describer->operands_left--;
    unsigned bci = origin_of(describer, use_bci, from_top);
    if (bci == ORIGIN_UNKNOWN) return false;
    struct text *text = &describer->text;
    const uint8_t *code = describer->method->code;
    enum opcode opcode = bytecode_opcode(code, bci);
    switch (opcode) {
    case OP_ACONST_NULL: text_append(text, "null"); break;
    case OP_ICONST_M1 ... OP_ICONST_5: text_printf(text, "%d", (int)opcode - OP_ICONST_0); break;
    case OP_BIPUSH: text_printf(text, "%d", (int8_t)code[bci + 1]); break;
    case OP_SIPUSH: text_printf(text, "%d", (int16_t)read_u2(code + bci + 1)); break;
    case OP_ILOAD:
    case OP_ILOAD_0 ... OP_ILOAD_3:
    case OP_ALOAD:
    case OP_ALOAD_0 ... OP_ALOAD_3: print_local(describer, bci, use_bci); break;
    case OP_IALOAD:
    case OP_AALOAD:
        if (!print_operand(describer, bci, 1, chain_left - 1)) text_append(text, "<array>");
        text_append_char(text, '[');
        if (!print_operand(describer, bci, 0, chain_left)) text_append(text, "...");
        text_append_char(text, ']');
        break;
    case OP_GETFIELD:
        if (print_operand(describer, bci, 0, chain_left - 1)) text_append_char(text, '.');
        text_append(text, member_at(describer->method, bci).name->text);
        break;
    case OP_GETSTATIC:
    case OP_INVOKEVIRTUAL ... OP_INVOKEINTERFACE: print_member(describer, bci); break;
    default: return false;
    }
    return true;
}

static void print_cause(struct describer *describer, unsigned bci) {
    struct text *text = &describer->text;
    unsigned from_top = bytecode_stack_effect(describer->method, bci).pops - 1u;
    unsigned origin = origin_of(describer, bci, from_top);
    if (origin == ORIGIN_UNKNOWN) return;
    size_t without_cause = text->length;
    bool returned = opcode_has(describer->method->code[origin], OPCODE_INVOKES);
    text_append(text, returned ? " because the return value of \"" : " because \"");
    if (print_operand(describer, bci, from_top, LONGEST_CHAIN))
        text_append(text, "\" is null");
    else
        text_truncate(text, without_cause);
}

// The null is always the deepest operand of these instructions.
static bool print_action(struct describer *describer, unsigned bci) {
    static const char elements[][sizeof "byte/boolean"] = {
        "int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    struct text *text = &describer->text;
    enum opcode opcode = describer->method->code[bci];
    switch (opcode) {
    case OP_IALOAD ... OP_SALOAD:
        text_printf(text, "Cannot load from %s array", elements[opcode - OP_IALOAD]);
        return true;
    case OP_IASTORE ... OP_SASTORE:
        text_printf(text, "Cannot store to %s array", elements[opcode - OP_IASTORE]);
        return true;
    case OP_ARRAYLENGTH: text_append(text, "Cannot read the array length"); return true;
    case OP_ATHROW: text_append(text, "Cannot throw exception"); return true;
    case OP_MONITORENTER: text_append(text, "Cannot enter synchronized block"); return true;
    case OP_MONITOREXIT: text_append(text, "Cannot exit synchronized block"); return true;
    case OP_GETFIELD:
    case OP_PUTFIELD:
        text_printf(text, "Cannot %s field \"%s\"", opcode == OP_GETFIELD ? "read" : "assign",
                    member_at(describer->method, bci).name->text);
        return true;
    case OP_INVOKEVIRTUAL:
    case OP_INVOKESPECIAL:
    case OP_INVOKEINTERFACE:
        if (member_at(describer->method, bci).name == SYMBOL("<init>")) return false;
        text_append(text, "Cannot invoke \"");
        print_member(describer, bci);
        text_append_char(text, '"');
        return true;
    default: return false;
    }
}

char *null_pointer_message(const struct method *method, unsigned bci) {
    struct describer describer = {.method = method, .operands_left = MOST_OPERANDS};
    if (!print_action(&describer, bci)) return NULL;
    AUTO_ARENA arena = {0};
    describer.flow = bytecode_flow_build(&arena, method);
    find_stored_locals(&describer, &arena);
    print_cause(&describer, bci);
    return text_take(&describer.text);
}
