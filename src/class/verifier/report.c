// report.c: the text of a VerifyError, laid out as HotSpot's is, since programs match on it.
#include <string.h>

#include "class/verifier/checker.h"

static void print_type(struct text *text, const struct checker *checker, enum value_type type) {
    static const char names[][sizeof "uninitializedThis"] = {
        [VALUE_TOP] = "top",
        [VALUE_LONG] = "long",
        [VALUE_DOUBLE] = "double",
        [VALUE_LONG_HALF] = "long_2nd",
        [VALUE_DOUBLE_HALF] = "double_2nd",
        [VALUE_ANY_REFERENCE] = "reference type",
        [VALUE_ANY_SINGLE] = "category1 type",
        [VALUE_ANY_DOUBLE] = "category2 type",
        [VALUE_INT] = "integer",
        [VALUE_FLOAT] = "float",
        [VALUE_UNINITIALIZED_THIS] = "uninitializedThis",
    };
    if (type < VALUE_UNINITIALIZED) {
        text_append(text, names[type]);
    } else if (type < VALUE_NULL) {
        text_printf(text, "uninitialized %u", (unsigned)type - VALUE_UNINITIALIZED);
    } else if (type == VALUE_NULL) {
        text_append(text, "null");
    } else {
        // A frame may name one class thousands of times.
        enum { LONGEST_NAME_SHOWN = 1024 };
        const struct type_name *name = name_of(checker, type);
        text_printf(text, "'%.*s'", (int)MIN(name->length, LONGEST_NAME_SHOWN), name->text);
    }
}

static void print_witness(struct text *text, const struct checker *checker,
                          struct witness witness) {
    print_type(text, checker, witness.type);
    unsigned index = witness.index;
    switch (witness.source) {
    case FROM_LOCAL: text_printf(text, " (current frame, locals[%u])", index); break;
    case FROM_OPERAND: text_printf(text, " (current frame, stack[%u])", index); break;
    case FROM_MAP_LOCAL: text_printf(text, " (stack map, locals[%u])", index); break;
    case FROM_MAP_OPERAND: text_printf(text, " (stack map, stack[%u])", index); break;
    case FROM_CONSTANT: text_printf(text, " (constant pool %u)", index); break;
    case FROM_SIGNATURE: text_append(text, " (from method signature)"); break;
    default: break;
    }
}

static const char *plain_reason(enum fault_reason reason) {
    switch (reason) {
    case FAULT_FLAGS_MISMATCH:
        return "Current frame's flags are not assignable to stack map frame's.";
    case FAULT_DEPTH_MISMATCH: return "Current frame's stack size doesn't match stackmap.";
    case FAULT_STACK_OVERFLOW: return "Exceeded max stack size.";
    case FAULT_STACK_UNDERFLOW: return "Attempt to pop empty stack.";
    case FAULT_MISSING_FRAME: return "Expected stackmap frame at this location.";
    case FAULT_BAD_FRAME: return "Invalid stackmap specification.";
    default: return "Error exists in the bytecode";
    }
}

static void print_reason(struct text *text, const struct checker *checker,
                         const struct fault *fault) {
    text_append(text, "  Reason:\n    ");
    if (fault->reason == FAULT_WRONG_TYPE) {
        text_append(text, fault->expected.source ? "Type " : "Invalid type: ");
        print_witness(text, checker, fault->found);
        if (fault->expected.source) {
            text_append(text, " is not assignable to ");
            print_witness(text, checker, fault->expected);
        }
    } else if (fault->reason == FAULT_BAD_CONSTANT) {
        text_printf(text, "Constant pool index %u is invalid", fault->index);
    } else if (fault->reason == FAULT_BAD_LOCAL) {
        text_printf(text, "Local index %u is invalid", fault->index);
    } else {
        text_append(text, plain_reason(fault->reason));
    }
    text_append_char(text, '\n');
}

static void print_types(struct text *text, const struct checker *checker, const char *label,
                        const enum value_type *types, unsigned count) {
    text_printf(text, "    %s: {", label);
    for (unsigned i = 0; i < count; i++) {
        text_append(text, i ? ", " : " ");
        print_type(text, checker, types[i]);
    }
    text_append(text, " }\n");
}

static void print_frame(struct text *text, const struct checker *checker, const char *label,
                        const struct type_frame *frame) {
    if (!frame) return;
    text_printf(text, "  %s Frame:\n    bci: @%u\n    flags: {%s }\n", label, frame->bci,
                frame->this_uninitialized ? " flagThisUninit" : "");
    print_types(text, checker, "locals", frame->locals, frame->local_count);
    print_types(text, checker, "stack", frame->stack,
                frame == &checker->frame ? checker->operands_before : frame->stack_count);
}

static void print_code(struct text *text, const struct method *method) {
    enum { ROW_BYTES = 16 };
    text_append(text, "  Bytecode:\n");
    for (unsigned at = 0; at < align_up(method->code_length + 1, ROW_BYTES); at++) {
        if (at % ROW_BYTES == 0) text_printf(text, "    %07x:", at);
        if (at % 2 == 0) text_append_char(text, ' ');
        if (at < method->code_length)
            text_printf(text, "%02x", method->code[at]);
        else
            text_append(text, "  ");
        if (at % ROW_BYTES == ROW_BYTES - 1) text_append_char(text, '\n');
    }
}

static void print_tables(struct text *text, const struct checker *checker) {
    for (unsigned i = 0; i < method_handler_count(checker->method); i++) {
        struct exception_handler handler = method_handler(checker->method, i);
        if (i == 0) text_append(text, "  Exception Handler Table:\n");
        text_printf(text, "    bci [%u, %u] => handler: %u\n", handler.start_bci, handler.end_bci,
                    handler.handler_bci);
    }
    struct bytes stack_map = stack_map_attribute(checker);
    if (!stack_map.length) return;
    text_append(text, "  Stackmap Table:\n");
    stack_map_print(text, stack_map);
}

static char *describe(const struct checker *checker, const struct fault *fault, const char *format,
                      va_list arguments) PRINTF_LIKE(3, 0);

static char *describe(const struct checker *checker, const struct fault *fault, const char *format,
                      va_list arguments) {
    const struct method *method = checker->method;
    struct text text = {0};
    text_vprintf(&text, format, arguments);
    text_printf(
        &text, "\nException Details:\n  Location:\n    %s.%s%s @%u: %s\n",
        checker->class->name->text, method->name->text, method->descriptor->text, fault->bci,
        fault->bci < method->code_length ? opcode_name(method->code[fault->bci]) : "<invalid>");
    print_reason(&text, checker, fault);
    print_frame(&text, checker, "Current", fault->frame);
    print_frame(&text, checker, "Stackmap", fault->map_frame);
    print_code(&text, method);
    print_tables(&text, checker);
    return text_take(&text);
}

// The body of a function whose last named parameter is `format`.
#define REJECT_WITH(fault)                                       \
    va_list arguments;                                           \
    va_start(arguments, format);                                 \
    char *message = describe(checker, fault, format, arguments); \
    va_end(arguments);                                           \
    checker_finish(checker, VERDICT_UNVERIFIABLE, message)

void reject(struct checker *checker, const struct fault *fault, const char *format, ...) {
    REJECT_WITH(fault);
}

void reject_code(struct checker *checker, const char *format, ...) {
    struct fault fault = {FAULT_BAD_CODE, .bci = checker->frame.bci};
    REJECT_WITH(&fault);
}

static struct fault type_fault(const struct checker *checker, struct witness found,
                               struct witness expected) {
    bool in_frame = found.source == FROM_LOCAL || found.source == FROM_OPERAND;
    return (struct fault){FAULT_WRONG_TYPE, checker->frame.bci, .found = found,
                          .expected = expected, .frame = in_frame ? &checker->frame : NULL};
}

void reject_type(struct checker *checker, struct witness found, struct witness expected,
                 const char *format, ...) {
    struct fault fault = type_fault(checker, found, expected);
    REJECT_WITH(&fault);
}

void reject_operand(struct checker *checker, struct witness expected, const char *format, ...) {
    unsigned index = checker->frame.stack_count;
    struct witness found = {FROM_OPERAND, checker->frame.stack[index], index};
    struct fault fault = type_fault(checker, found, expected);
    REJECT_WITH(&fault);
}

void reject_stack_depth(struct checker *checker, enum fault_reason reason,
                        const struct type_frame *frame) {
    reject(checker, &(struct fault){reason, frame->bci, .frame = frame}, "Operand stack %s",
           reason == FAULT_STACK_OVERFLOW ? "overflow" : "underflow");
}

void reject_format(struct checker *checker, const char *format, ...) {
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    char *method_name = method_external_name(checker->method);
    text_printf(&text, " in method '%s'", method_name);
    free(method_name);
    checker_finish(checker, VERDICT_MALFORMED, text_take(&text));
}

void reject_map_format(struct checker *checker, const char *problem) {
    checker_finish(checker, VERDICT_MALFORMED, xformat("StackMapTable format error: %s", problem));
}

const char *checked_class_name(struct checker *checker) {
    AUTO_FREE char *name = class_external_name(checker->class);
    size_t bytes = strlen(name) + 1;
    return memcpy(arena_alloc(&checker->arena, bytes), name, bytes);
}
