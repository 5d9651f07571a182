// checker.c: type-checking a class, method by method.
#include "class/verifier/checker.h"

#include <string.h>

#include "class/local_variables.h"

static void mark_instructions(struct checker *checker) {
    const struct method *method = checker->method;
    checker->marks = ARENA_NEW(&checker->method_arena, struct code_mark, method->code_length);
    for (unsigned bci = 0, length; bci < method->code_length; bci += length) {
        checker->marks[bci].starts_instruction = true;
        length = opcode_table[method->code[bci]].length;
        if (LIKELY(length && bci + length <= method->code_length)) continue;
        length = bytecode_checked_length(method->code, bci, method->code_length);
        if (!length)
            reject(checker, &(struct fault){FAULT_BAD_CODE, .bci = bci}, "Bad instruction");
    }
}

static bool starts_instruction(const struct checker *checker, unsigned bci) {
    return bci < checker->method->code_length && checker->marks[bci].starts_instruction;
}

static bool ends_instruction(const struct checker *checker, unsigned bci) {
    return bci == checker->method->code_length || starts_instruction(checker, bci);
}

static void check_exception_table(struct checker *checker) {
    for (unsigned i = 0; i < method_handler_count(checker->method); i++) {
        struct exception_handler handler = method_handler(checker->method, i);
        if (!starts_instruction(checker, handler.start_bci))
            reject_format(checker, "Illegal exception table start_pc %u", handler.start_bci);
        if (!ends_instruction(checker, handler.end_bci))
            reject_format(checker, "Illegal exception table end_pc %u", handler.end_bci);
        if (!starts_instruction(checker, handler.handler_bci))
            reject_format(checker, "Illegal exception table handler_pc %u", handler.handler_bci);
        checker->marks[handler.start_bci].starts_handler_range = true;
        if (!handler.class_index) continue;
        enum value_type caught = class_constant_type(checker, handler.class_index);
        if (!is_assignable(checker, caught, VALUE_THROWABLE))
            reject(checker,
                   &(struct fault){FAULT_WRONG_TYPE, handler.handler_bci,
                                   .found = by_constant(caught, handler.class_index),
                                   .expected = by_rule(VALUE_THROWABLE)},
                   "Catch type is not a subclass of Throwable in exception handler %u",
                   handler.handler_bci);
    }
}

static void check_local_variable_table(struct checker *checker) {
    struct local_variables variables = method_local_variables(checker->method);
    for (unsigned i = 0; i < variables.count; i++) {
        struct local_variable variable = local_variable_at(variables, i);
        if (!starts_instruction(checker, variable.start_bci))
            reject_format(checker, "Illegal local variable table start_pc %u", variable.start_bci);
        if (!ends_instruction(checker, variable.start_bci + variable.length))
            reject_format(checker, "Illegal local variable table length %u", variable.length);
    }
}

static void set_entry_frame(struct checker *checker) {
    const struct method *method = checker->method;
    struct type_frame *frame = &checker->frame;
    memset(frame->locals, VALUE_TOP, frame->local_count * sizeof *frame->locals);
    *frame = (struct type_frame){.locals = frame->locals, .stack = frame->stack};
    checker->operands_before = 0;
    checker->locals_version = checker->handlers_version = 1;
    if (!(method->access & ACC_STATIC)) {
        frame->this_uninitialized = checker->class->super && !strcmp(method->name->text, "<init>");
        frame->locals[frame->local_count++] =
            frame->this_uninitialized ? VALUE_UNINITIALIZED_THIS : checker->this_type;
    }
    struct bytes descriptor = {(const uint8_t *)method->descriptor->text,
                               method->descriptor->length};
    const struct signature *signature =
        parse_signature(checker, &checker->method_arena, descriptor);
    for (unsigned i = 0; i < signature->slot_count; i++)
        frame->locals[frame->local_count++] = signature->slots[i];
    checker->result_type = signature->result;
}

// Makes frames with room for any of the class's methods.
static void allocate_frames(struct checker *checker) {
    unsigned max_locals = 0, max_stack = 0;
    for (unsigned i = 0; i < checker->class->method_count; i++) {
        const struct method *method = &checker->class->methods[i];
        max_locals = MAX(max_locals, method->max_locals);
        max_stack = MAX(max_stack, method->max_stack);
    }
    checker->frame.locals = ARENA_NEW(&checker->arena, enum value_type, max_locals);
    checker->map_locals = ARENA_NEW(&checker->arena, enum value_type, max_locals);
    checker->frame.stack = ARENA_NEW(&checker->arena, enum value_type, max_stack);
}

static void check_class(struct checker *checker) {
    enum { SCRATCH_KEPT_BYTES = 64 * 1024 };
    types_start(checker);
    allocate_frames(checker);
    for (unsigned i = 0; i < checker->class->method_count; i++) {
        checker->method = &checker->class->methods[i];
        if (checker->method->kind != METHOD_BYTECODE) continue;
        set_entry_frame(checker);
        mark_instructions(checker);
        check_exception_table(checker);
        check_local_variable_table(checker);
        stack_map_read(checker);
        check_instructions(checker);
        if (checker->method_arena.reserved_bytes > SCRATCH_KEPT_BYTES)
            arena_free(&checker->method_arena);
    }
}

void checker_finish(struct checker *checker, enum verdict_kind kind, char *message) {
    checker->verdict = (struct verdict){kind, message};
    longjmp(checker->finish, 1);
}

// On its own, so that no local changes between the setjmp and the longjmp.
NOINLINE static void check_until_fault(struct checker *checker) {
    if (!setjmp(checker->finish)) check_class(checker);
}

struct verdict verifier_check_types(struct verifier_host *host, const struct class *class) {
    struct checker checker = {.host = host, .class = class};
    check_until_fault(&checker);
    arena_free(&checker.method_arena);
    arena_free(&checker.arena);
    return checker.verdict;
}
