// instructions.c: one pass over a method's code, in order, applying each instruction's rule.
//
// The opcode table is the rule for every instruction whose operands have fixed types.
#include <string.h>

#include "class/verifier/checker.h"

static const uint8_t type_of_letter['j' + 1] = {
    ['I'] = VALUE_INT,           ['F'] = VALUE_FLOAT,  ['J'] = VALUE_LONG,
    ['j'] = VALUE_LONG_HALF,     ['D'] = VALUE_DOUBLE, ['d'] = VALUE_DOUBLE_HALF,
    ['A'] = VALUE_ANY_REFERENCE,
};

static enum value_type table_type(char letter) {
    return type_of_letter[(uint8_t)letter];
}

// As pop_value, but where both slots are wrong it blames the first, as HotSpot does here.
ALWAYS_INLINE enum value_type pop_computed(struct checker *checker, enum value_type expected) {
    struct type_frame *frame = &checker->frame;
    if (value_takes_two_slots(expected) && frame->stack_count) {
        bool first_is_right =
            frame->stack_count > 1 && frame->stack[frame->stack_count - 2] == expected;
        pop_slot(checker, first_is_right ? value_second_half(expected) : VALUE_TOP);
    }
    return pop_slot(checker, expected);
}

static void apply_table_rule(struct checker *checker, const struct opcode_info *info) {
    for (unsigned i = info->pops; i--;) {
        enum value_type type = table_type(info->operands[i]);
        if (!value_is_second_half(type)) pop_computed(checker, type);
    }
    if (info->pushes) push_value(checker, table_type(info->results[0]));
}

COLD _Noreturn static void reject_local_index(struct checker *checker, unsigned index,
                                              const char *message) {
    reject(checker, &(struct fault){FAULT_BAD_LOCAL, checker->frame.bci, .index = index}, "%s",
           message);
}

ALWAYS_INLINE enum value_type read_local_slot(struct checker *checker, unsigned index,
                                              enum value_type expected) {
    enum value_type found = checker->frame.locals[index];
    if (UNLIKELY(!is_assignable(checker, found, expected)))
        reject_type(checker, (struct witness){FROM_LOCAL, found, index}, by_rule(expected),
                    "Bad local variable type");
    return found;
}

ALWAYS_INLINE enum value_type read_local(struct checker *checker, unsigned index,
                                         enum value_type expected) {
    if (value_takes_two_slots(expected)) {
        // No local ever holds a first half without its second.
        if (UNLIKELY(index + 1 >= checker->frame.local_count))
            reject_local_index(checker, index, "get long/double overflows locals");
    } else if (UNLIKELY(index >= checker->method->max_locals)) {
        reject_local_index(checker, index, "Local variable table overflow");
    }
    return read_local_slot(checker, index, expected);
}

static void write_local(struct checker *checker, unsigned index, enum value_type type) {
    enum value_type *locals = checker->frame.locals;
    unsigned last = index + value_takes_two_slots(type);
    if (UNLIKELY(last >= checker->method->max_locals))
        reject_local_index(checker, index, "Local variable table overflow");
    if (locals[index] == type) return;
    if (value_is_second_half(locals[index])) locals[index - 1] = VALUE_TOP;
    if (value_takes_two_slots(locals[last])) locals[last + 1] = VALUE_TOP;
    locals[index] = type;
    if (last > index) locals[last] = value_second_half(type);
    checker->frame.local_count = MAX(checker->frame.local_count, last + 1);
    checker->locals_version++;
}

static bool is_baload_element(enum value_type element) {
    return element == VALUE_BYTE || element == VALUE_BOOLEAN;
}

// `kind` is the opcode's distance from iaload or iastore. Returns the type of an element.
static enum value_type pop_index_and_array(struct checker *checker, enum opcode opcode,
                                           unsigned kind) {
    static const enum value_type elements[] = {VALUE_INT,  VALUE_LONG, VALUE_FLOAT, VALUE_DOUBLE,
                                               VALUE_NULL, VALUE_BYTE, VALUE_CHAR,  VALUE_SHORT};
    enum value_type wanted = elements[kind];
    pop_slot(checker, VALUE_INT);
    enum value_type array = pop_slot(checker, VALUE_ANY_REFERENCE);
    if (array == VALUE_NULL) return wanted;
    enum value_type element =
        value_is_array(checker, array) ? component_of(checker, array) : VALUE_TOP;
    struct witness expected = {0};
    if (wanted == VALUE_NULL) {
        if (element >= VALUE_NAMED) return element;
        expected = by_rule(VALUE_ANY_REFERENCE);
    } else if (wanted == VALUE_BYTE) {
        if (is_baload_element(element)) return element;
    } else {
        if (element == wanted) return element;
        expected = by_rule(type_named(checker, &"[I[J[F[D[L[B[C[S"[(size_t)kind * 2], 2));
    }
    reject_operand(checker, expected, "Bad type on operand stack in %s", opcode_name(opcode));
}

static void check_array_load(struct checker *checker, enum opcode opcode) {
    enum value_type element = pop_index_and_array(checker, opcode, opcode - OP_IALOAD);
    push_value(checker,
               opcode == OP_AALOAD ? element : table_type(opcode_table[opcode].results[0]));
}

static void check_array_store(struct checker *checker, enum opcode opcode) {
    pop_computed(checker, opcode == OP_AASTORE ? VALUE_OBJECT
                                               : table_type(opcode_table[opcode].operands[2]));
    pop_index_and_array(checker, opcode, opcode - OP_IASTORE);
}

// Pops one slot, or two that hold either one value or two whole ones.
static void pop_group(struct checker *checker, enum opcode opcode, unsigned slots) {
    if (slots == 2) {
        enum value_type top = pop_slot(checker, VALUE_TOP);
        if (value_is_second_half(top)) {
            pop_slot(checker, VALUE_ANY_DOUBLE);
            return;
        }
        if (!is_assignable(checker, top, VALUE_ANY_SINGLE))
            reject_operand(checker, (struct witness){0}, "Bad type on operand stack in %s",
                           opcode_name(opcode));
    }
    if (slots) pop_slot(checker, VALUE_ANY_SINGLE);
}

static void check_shuffle(struct checker *checker, enum opcode opcode) {
    const struct opcode_info *info = &opcode_table[opcode];
    // The slots that move together: those that are copied, or dropped, or the one that is swapped.
    unsigned moved = opcode == OP_SWAP ? 1 : (unsigned)abs(info->pushes - info->pops);
    pop_group(checker, opcode, moved);
    pop_group(checker, opcode, info->pops - moved);
    enum value_type operands[4];
    for (unsigned i = 0; i < info->pops; i++)
        operands[i] = checker->frame.stack[checker->frame.stack_count + i];
    for (const char *digit = info->results; *digit; digit++)
        push_slot(checker, operands[*digit - '0']);
}

static enum value_type loadable_type(struct checker *checker, enum constant_tag tag,
                                     unsigned index) {
    switch (tag) {
    case CONSTANT_INTEGER: return VALUE_INT;
    case CONSTANT_FLOAT: return VALUE_FLOAT;
    case CONSTANT_LONG: return VALUE_LONG;
    case CONSTANT_DOUBLE: return VALUE_DOUBLE;
    case CONSTANT_STRING: return TYPE_NAMED(checker, "java/lang/String");
    case CONSTANT_CLASS: return TYPE_NAMED(checker, "java/lang/Class");
    case CONSTANT_METHOD_HANDLE: return TYPE_NAMED(checker, "java/lang/invoke/MethodHandle");
    case CONSTANT_METHOD_TYPE: return TYPE_NAMED(checker, "java/lang/invoke/MethodType");
    default: return field_descriptor_type(checker, member_indices(checker, index).descriptor);
    }
}

static void check_ldc(struct checker *checker, unsigned index, bool two_slots) {
    unsigned tags = two_slots ? 1 << CONSTANT_LONG | 1 << CONSTANT_DOUBLE
                              : 1 << CONSTANT_INTEGER | 1 << CONSTANT_FLOAT | 1 << CONSTANT_STRING |
                                    1 << CONSTANT_CLASS | 1 << CONSTANT_METHOD_HANDLE |
                                    1 << CONSTANT_METHOD_TYPE;
    enum constant_tag tag = require_constant(checker, index, tags | 1 << CONSTANT_DYNAMIC);
    enum value_type type = loadable_type(checker, tag, index);
    if (value_takes_two_slots(type) != two_slots) require_constant(checker, index, tags);
    push_value(checker, type);
}

static void check_switch(struct checker *checker, const uint8_t *code, unsigned bci) {
    if (checker->class->major_version < JAVA_7_VERSION)
        for (unsigned at = bci + 1; at % 4; at++)
            if (code[at])
                reject_code(checker, "Nonzero padding byte in lookupswitch or tableswitch");
    pop_slot(checker, VALUE_INT);
    struct bytecode_switch cases = bytecode_switch_at(code, bci);
    for (unsigned i = 1; i < cases.case_count; i++)
        if (switch_key(&cases, i - 1) >= switch_key(&cases, i))
            reject_code(checker, "Bad lookupswitch instruction");
    stack_map_check_jump(checker, cases.default_target);
    for (unsigned i = 0; i < cases.case_count; i++)
        stack_map_check_jump(checker, switch_target(&cases, i));
}

static void check_value_return(struct checker *checker, const struct opcode_info *info) {
    enum value_type found = pop_value(checker, table_type(info->operands[0]));
    struct witness expected = {FROM_SIGNATURE, checker->result_type, 0};
    if (expected.type == VALUE_TOP)
        reject_operand(checker, expected, "Method does not expect a return value");
    if (!is_assignable(checker, found, expected.type))
        reject_operand(checker, expected, "Bad return type");
}

static void check_void_return(struct checker *checker) {
    if (checker->result_type != VALUE_TOP) reject_code(checker, "Method expects a return value");
    if (checker->frame.this_uninitialized && !strcmp(checker->method->name->text, "<init>"))
        reject_code(checker, "Constructor must call super() or this() before return");
}

static void check_new_primitive_array(struct checker *checker, unsigned element) {
    if (element < TYPE_BOOLEAN || element > TYPE_LONG)
        reject_code(checker, "Illegal newarray instruction");
    pop_slot(checker, VALUE_INT);
    const char *name = &"[Z[C[F[D[B[S[I[J"[(size_t)(element - TYPE_BOOLEAN) * 2];
    push_slot(checker, type_named(checker, name, 2));
}

// The instructions whose operand is a Class constant.
static void check_class_use(struct checker *checker, const uint8_t *at) {
    unsigned index = read_u2(at + 1);
    enum value_type type = class_constant_type(checker, index);
    switch (*at) {
    case OP_NEW:
        if (value_is_array(checker, type))
            reject_type(checker, by_constant(type, index), (struct witness){0},
                        "Illegal new instruction");
        type = VALUE_UNINITIALIZED + checker->frame.bci;
        break;
    case OP_ANEWARRAY:
        pop_slot(checker, VALUE_INT);
        if (name_of(checker, type)->dimensions >= MAX_ARRAY_DIMENSIONS)
            reject_code(checker,
                        "Illegal anewarray instruction, array has more than 255 dimensions");
        type = array_of(checker, type);
        break;
    case OP_MULTIANEWARRAY:
        if (!value_is_array(checker, type))
            reject_type(checker, by_constant(type, index), (struct witness){0},
                        "Illegal constant pool index in multianewarray instruction");
        if (!at[3] || at[3] > name_of(checker, type)->dimensions)
            reject_code(checker, "Illegal dimension in multianewarray instruction: %u", at[3]);
        for (unsigned i = 0; i < at[3]; i++) pop_slot(checker, VALUE_INT);
        break;
    default:
        pop_slot(checker, VALUE_OBJECT);
        if (*at == OP_INSTANCEOF) type = VALUE_INT;
    }
    push_slot(checker, type);
}

static void check_array_length(struct checker *checker) {
    enum value_type array = pop_slot(checker, VALUE_ANY_REFERENCE);
    if (array != VALUE_NULL && !value_is_array(checker, array))
        reject_operand(checker, (struct witness){0}, "Bad type on operand stack in arraylength");
    push_slot(checker, VALUE_INT);
}

ALWAYS_INLINE void check_instruction(struct checker *checker, const uint8_t *code, unsigned bci,
                                     enum opcode opcode) {
    const struct opcode_info *info = &opcode_table[opcode];
    switch (opcode) {
    case OP_ACONST_NULL: push_slot(checker, VALUE_NULL); break;
    case OP_LDC ... OP_LDC2_W:
        check_ldc(checker, bytecode_constant_index(code, bci), opcode == OP_LDC2_W);
        break;
    case OP_ILOAD ... OP_ALOAD_3:
        push_value(checker,
                   read_local(checker, bytecode_local(code, bci), table_type(info->results[0])));
        break;
    case OP_ISTORE ... OP_ASTORE_3:
        // A handler sees the locals as they were before the store.
        check_handlers(checker);
        write_local(checker, bytecode_local(code, bci),
                    pop_computed(checker, table_type(info->operands[0])));
        return;
    case OP_IINC: read_local(checker, bytecode_local(code, bci), VALUE_INT); break;
    case OP_IALOAD ... OP_SALOAD: check_array_load(checker, opcode); break;
    case OP_IASTORE ... OP_SASTORE: check_array_store(checker, opcode); break;
    case OP_POP ... OP_SWAP: check_shuffle(checker, opcode); break;
    case OP_TABLESWITCH:
    case OP_LOOKUPSWITCH: check_switch(checker, code, bci); break;
    case OP_IRETURN ... OP_ARETURN: check_value_return(checker, info); break;
    case OP_RETURN: check_void_return(checker); break;
    case OP_GETSTATIC ... OP_PUTFIELD: check_field_access(checker, opcode); break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: check_invocation(checker, opcode); break;
    case OP_NEW:
    case OP_ANEWARRAY:
    case OP_MULTIANEWARRAY:
    case OP_CHECKCAST:
    case OP_INSTANCEOF: check_class_use(checker, code + bci); break;
    case OP_NEWARRAY: check_new_primitive_array(checker, code[bci + 1]); break;
    case OP_ARRAYLENGTH: check_array_length(checker); break;
    case OP_ATHROW: pop_slot(checker, VALUE_THROWABLE); break;
    case OP_JSR:
    case OP_JSR_W:
    case OP_RET: reject_code(checker, "Bad instruction: %02x", opcode);
    default:
        apply_table_rule(checker, info);
        if (info->traits & OPCODE_BRANCHES)
            stack_map_check_jump(checker, bytecode_branch_target(code, bci));
    }
    check_handlers(checker);
}

void check_instructions(struct checker *checker) {
    const uint8_t *code = checker->method->code;
    unsigned code_length = checker->method->code_length;
    bool falls_through = true;
    FOR_EACH_BCI (bci, code, 0, code_length) {
        checker->frame.bci = bci;
        checker->operands_before = checker->frame.stack_count;
        struct code_mark mark = checker->marks[bci];
        if (mark.frame_number) {
            stack_map_enter(checker, &checker->map[mark.frame_number - 1], falls_through);
        } else if (UNLIKELY(!falls_through)) {
            bool more_frames =
                checker->map_count && checker->map[checker->map_count - 1].frame.bci > bci;
            reject(checker,
                   &(struct fault){more_frames ? FAULT_MISSING_FRAME : FAULT_BAD_CODE, .bci = bci},
                   "Expecting a stack map frame");
        }
        if (mark.starts_handler_range) checker->handlers_version = 0;
        enum opcode opcode = bytecode_opcode(code, bci);
        check_instruction(checker, code, bci, opcode);
        falls_through = !opcode_has(opcode, OPCODE_STOPS);
    }
    checker->frame.bci = code_length;
    if (falls_through) reject_code(checker, "Control flow falls through code end");
}
