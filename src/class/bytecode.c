// bytecode.c: the opcode table, and the decoding that is too long to inline.
#include "class/bytecode.h"

#include "class/constant_pool.h"

const struct opcode_info opcode_table[256] = {
#define OPCODE(name, mnemonic, length, operands, results, traits) \
    {operands, results, sizeof(operands) - 1, sizeof(results) - 1, length, traits},
#include "class/bytecode.def"
#undef OPCODE
};

const char *opcode_name(unsigned opcode) {
    // Rows of characters need no relocation when the library is loaded, as pointers would.
    static const char names[][sizeof "invokeinterface"] = {
#define OPCODE(name, mnemonic, ...) mnemonic,
#include "class/bytecode.def"
#undef OPCODE
    };
    return opcode < OPCODE_COUNT ? names[opcode] : "<illegal>";
}

static uint64_t switch_length(const uint8_t *code, unsigned bci) {
    struct bytecode_switch cases = bytecode_switch_at(code, bci);
    return (uint64_t)(cases.cases - (code + bci)) +
           (uint64_t)cases.case_count * (cases.is_table ? 4 : 8);
}

unsigned bytecode_variable_length(const uint8_t *code, unsigned bci) {
    if (code[bci] == OP_WIDE) return code[bci + 1] == OP_IINC ? 6 : 4;
    ASSERT(opcode_has(code[bci], OPCODE_SWITCHES), "%u is not an opcode", code[bci]);
    return (unsigned)switch_length(code, bci);
}

static bool has_wide_form(unsigned opcode) {
    return opcode_has(opcode, OPCODE_LOADS | OPCODE_STORES) && opcode_table[opcode].length > 1;
}

unsigned bytecode_checked_length(const uint8_t *code, unsigned bci, unsigned code_length) {
    unsigned opcode = code[bci], room = code_length - bci;
    uint64_t length = opcode_table[opcode].length;
    if (opcode == OP_WIDE) {
        if (room < 2 || !has_wide_form(code[bci + 1])) return 0;
        length = bytecode_variable_length(code, bci);
    } else if (opcode_has(opcode, OPCODE_SWITCHES)) {
        size_t header = align_up(bci + 1, 4);
        if (header + (opcode == OP_TABLESWITCH ? 12 : 8) > code_length) return 0;
        if (opcode == OP_TABLESWITCH) {
            int64_t low = (int32_t)read_u4(code + header + 4);
            int64_t high = (int32_t)read_u4(code + header + 8);
            if (high < low || high - low > room) return 0;
        }
        length = switch_length(code, bci);
    }
    return length <= room ? (unsigned)length : 0;
}

static struct stack_effect effect_yielding(unsigned pops, char descriptor) {
    enum type type = type_of_descriptor(descriptor);
    return (struct stack_effect){(uint16_t)pops, (uint16_t)type_slots(type),
                                 type == TYPE_REFERENCE};
}

static char constant_descriptor(const struct class *class, unsigned index) {
    switch (constant_tag(class, index)) {
    case CONSTANT_INTEGER: return 'I';
    case CONSTANT_FLOAT: return 'F';
    case CONSTANT_LONG: return 'J';
    case CONSTANT_DOUBLE: return 'D';
    case CONSTANT_DYNAMIC: return constant_member(class, index).descriptor->text[0];
    default: return 'L';
    }
}

struct stack_effect bytecode_stack_effect(const struct method *method, unsigned bci) {
    enum opcode opcode = bytecode_opcode(method->code, bci);
    const struct opcode_info *info = &opcode_table[opcode];
    if (!(info->traits & OPCODE_VARIES))
        return (struct stack_effect){info->pops, info->pushes, info->results[0] == 'A'};
    if (opcode == OP_MULTIANEWARRAY) return effect_yielding(method->code[bci + 3], '[');

    unsigned index = bytecode_constant_index(method->code, bci);
    if (opcode <= OP_LDC2_W) return effect_yielding(0, constant_descriptor(method->holder, index));

    const struct symbol *descriptor = constant_member(method->holder, index).descriptor;
    unsigned pops = opcode != OP_GETSTATIC && opcode != OP_PUTSTATIC && opcode != OP_INVOKESTATIC &&
                    opcode != OP_INVOKEDYNAMIC;
    if (opcode == OP_GETSTATIC || opcode == OP_GETFIELD)
        return effect_yielding(pops, descriptor->text[0]);
    if (opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD)
        return effect_yielding(pops + type_slots(type_of_descriptor(descriptor->text[0])), 'V');
    FOR_EACH_PARAMETER(at, descriptor) pops += type_slots(type_of_descriptor(*at));
    return effect_yielding(pops, *descriptor_result(descriptor));
}
