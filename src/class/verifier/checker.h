// checker.h: the state and vocabulary that the parts of the type checker share.
//
// A verification type is a small integer, so that most checks are one comparison. Class names are
// numbered as they are met, straight from the class file, and no symbol is interned for them. The
// first fault ends everything by a longjmp, so no function here returns an error.
#pragma once

#include <setjmp.h>

#include "base/text.h"
#include "base/vector.h"
#include "class/bytecode.h"
#include "class/class_file.h"
#include "class/verifier/verifier.h"

// The order makes each category a range.
enum value_type {
    VALUE_TOP, // also the result of a void method
    VALUE_LONG,
    VALUE_DOUBLE,
    VALUE_LONG_HALF, // the second slot
    VALUE_DOUBLE_HALF,
    // The next three are only ever expected; the four after them are only elements of arrays.
    VALUE_ANY_REFERENCE,
    VALUE_ANY_SINGLE,
    VALUE_ANY_DOUBLE,
    VALUE_BOOLEAN,
    VALUE_BYTE,
    VALUE_CHAR,
    VALUE_SHORT,
    VALUE_INT,
    VALUE_FLOAT,
    VALUE_UNINITIALIZED_THIS,
    VALUE_UNINITIALIZED, // plus the bci of the `new`
    VALUE_NULL = VALUE_UNINITIALIZED + UINT16_MAX + 1,
    VALUE_NAMED, // plus the number of a name
    VALUE_OBJECT = VALUE_NAMED,
    VALUE_THROWABLE,
    VALUE_LIMIT = INT32_MAX,
};

static inline bool value_takes_two_slots(enum value_type type) {
    return type == VALUE_LONG || type == VALUE_DOUBLE;
}

static inline bool value_is_second_half(enum value_type type) {
    return type == VALUE_LONG_HALF || type == VALUE_DOUBLE_HALF;
}

static inline enum value_type value_second_half(enum value_type type) {
    return type == VALUE_LONG ? VALUE_LONG_HALF : VALUE_DOUBLE_HALF;
}

// A class or array type. Its text is not terminated.
struct type_name {
    const char *text;
    uint32_t length, hash;
    const struct class *loaded;
    enum value_type component, array; // VALUE_TOP until first needed
    uint8_t dimensions;
    bool is_superclass; // of the class being verified, by name
};

struct signature {
    enum value_type result;
    unsigned slot_count;
    enum value_type slots[];
};

// What has been worked out about one entry of the constant pool. It starts as zero.
union constant_memo {
    enum value_type type;              // of a Class, or a field descriptor
    const struct signature *signature; // of a method descriptor
    enum { ACCESS_UNKNOWN, ACCESS_OPEN, ACCESS_PROTECTED } access; // of a member
};

struct type_frame {
    enum value_type *locals, *stack;
    unsigned local_count, stack_count;
    unsigned bci;
    bool this_uninitialized;
};

// Frames share their locals as the StackMapTable does, so they take no more room than it.
struct map_local {
    const struct map_local *previous;
    enum value_type type;
    bool this_uninitialized; // here or in an earlier local
};

struct map_frame {
    struct type_frame frame; // without its `locals`
    const struct map_local *last_local;
    uint32_t matched_version; // of the current locals, when they last matched these
};

struct code_mark {
    uint16_t frame_number; // from 1; 0 where there is no frame
    bool starts_instruction, starts_handler_range;
};

struct checker {
    struct verifier_host *host;
    const struct class *class;
    struct arena arena;
    struct verdict verdict;
    jmp_buf finish;
    uint64_t steps;

    VECTOR(struct type_name *) names;
    enum value_type *name_table; // open-addressed
    uint32_t name_mask;
    union constant_memo *memos;
    unsigned constant_count;
    enum value_type this_type;

    // The rest describes one method.
    const struct method *method;
    struct arena method_arena;
    struct code_mark *marks; // by bci
    struct map_frame *map;
    unsigned map_count;
    enum value_type *map_locals; // room to spread out one frame's
    enum value_type result_type;

    struct type_frame frame;  // its locals from local_count on are VALUE_TOP
    unsigned operands_before; // the stack's depth before this instruction, which errors show
    uint32_t locals_version;  // changes whenever a local does
    // The version that was last checked against the handlers that cover this instruction, or 0.
    uint32_t handlers_version;
};

// report.c

enum fault_reason {
    FAULT_BAD_CODE,
    FAULT_WRONG_TYPE,
    FAULT_FLAGS_MISMATCH,
    FAULT_BAD_CONSTANT,
    FAULT_BAD_LOCAL,
    FAULT_DEPTH_MISMATCH,
    FAULT_STACK_OVERFLOW,
    FAULT_STACK_UNDERFLOW,
    FAULT_MISSING_FRAME,
    FAULT_BAD_FRAME,
};

// A type, and where it came from.
struct witness {
    enum {
        FROM_NOWHERE, // there is no such type
        FROM_RULE,
        FROM_LOCAL,
        FROM_OPERAND,
        FROM_MAP_LOCAL,
        FROM_MAP_OPERAND,
        FROM_CONSTANT,
        FROM_SIGNATURE,
    } source;
    enum value_type type;
    unsigned index;
};

struct fault {
    enum fault_reason reason;
    unsigned bci;
    unsigned index; // of a bad constant or local
    struct witness found, expected;
    const struct type_frame *frame, *map_frame; // to be shown, or NULL
};

static inline struct witness by_rule(enum value_type type) {
    return (struct witness){FROM_RULE, type, 0};
}

static inline struct witness by_constant(enum value_type type, unsigned index) {
    return (struct witness){FROM_CONSTANT, type, index};
}

#define REJECTS(format_at) COLD _Noreturn PRINTF_LIKE(format_at, format_at + 1)

REJECTS(3) void reject(struct checker *checker, const struct fault *fault, const char *format, ...);
// These blame the current instruction; the second, the operand that it has just popped.
REJECTS(2) void reject_code(struct checker *checker, const char *format, ...);
REJECTS(3)
void reject_operand(struct checker *checker, struct witness expected, const char *format, ...);
REJECTS(4)
void reject_type(struct checker *checker, struct witness found, struct witness expected,
                 const char *format, ...);
// These give a ClassFormatError; the second does not name the method.
REJECTS(2) void reject_format(struct checker *checker, const char *format, ...);
COLD _Noreturn void reject_map_format(struct checker *checker, const char *problem);
COLD _Noreturn void checker_finish(struct checker *checker, enum verdict_kind kind, char *message);
// The name of the class being verified, as Java prints it.
const char *checked_class_name(struct checker *checker);

static inline void count_steps(struct checker *checker, unsigned steps) {
    checker->steps += steps;
    if (UNLIKELY(checker->steps > checker->host->step_limit))
        reject_code(checker, "Method is too complex to verify");
}

// types.c

void types_start(struct checker *checker);
enum value_type type_named(struct checker *checker, const char *text, size_t length);
#define TYPE_NAMED(checker, literal) type_named(checker, literal, sizeof(literal) - 1)

static inline struct type_name *name_of(const struct checker *checker, enum value_type type) {
    return checker->names.items[type - VALUE_NAMED];
}

static inline bool value_is_array(const struct checker *checker, enum value_type type) {
    return type >= VALUE_NAMED && name_of(checker, type)->dimensions;
}

enum value_type component_of(struct checker *checker, enum value_type array);
enum value_type array_of(struct checker *checker, enum value_type component);
const struct class *load_type(struct checker *checker, enum value_type type);

struct bytes constant_text(const struct checker *checker, unsigned utf8_index);

// The constants that a member, Dynamic or InvokeDynamic constant leads to.
struct member_indices {
    uint16_t holder, name, descriptor;
};

static inline struct member_indices member_indices(const struct checker *checker, unsigned index) {
    const uint8_t *member = constant_data(checker->class, index);
    const uint8_t *name_and_type = constant_data(checker->class, read_u2(member + 2));
    return (struct member_indices){read_u2(member), read_u2(name_and_type),
                                   read_u2(name_and_type + 2)};
}

// Rejects an index that is not of one of `tags`, a set of 1 << tag.
enum constant_tag require_constant(struct checker *checker, unsigned index, unsigned tags);
enum value_type class_constant_type(struct checker *checker, unsigned index);
enum value_type field_descriptor_type(struct checker *checker, unsigned utf8_index);
const struct signature *parse_signature(struct checker *checker, struct arena *arena,
                                        struct bytes descriptor);

// Any class counts as an instance of an interface, but `for_protected` says that Object does not.
bool is_assignable_slow(struct checker *checker, enum value_type from, enum value_type to,
                        bool for_protected);

static inline bool is_assignable(struct checker *checker, enum value_type from,
                                 enum value_type to) {
    if (from == to) return true;
    if (to == VALUE_ANY_REFERENCE) return from >= VALUE_UNINITIALIZED_THIS;
    return is_assignable_slow(checker, from, to, false);
}

// stack_map.c

struct bytes stack_map_attribute(const struct checker *checker);
// Reads the method's frames, starting from the current one.
void stack_map_read(struct checker *checker);
void stack_map_print(struct text *text, struct bytes attribute);
// Makes `target` the current frame, checking it first if the last instruction falls into it.
void stack_map_enter(struct checker *checker, struct map_frame *target, bool fell_through);
void stack_map_check_jump(struct checker *checker, unsigned target_bci);
void stack_map_check_handlers(struct checker *checker, bool this_uninitialized);

// instructions.c and members.c

void check_instructions(struct checker *checker);
void check_field_access(struct checker *checker, enum opcode opcode);
void check_invocation(struct checker *checker, enum opcode opcode);

COLD _Noreturn void reject_stack_depth(struct checker *checker, enum fault_reason reason,
                                       const struct type_frame *frame);

static inline void push_slot(struct checker *checker, enum value_type type) {
    struct type_frame *frame = &checker->frame;
    if (UNLIKELY(frame->stack_count == checker->method->max_stack))
        reject_stack_depth(checker, FAULT_STACK_OVERFLOW, frame);
    frame->stack[frame->stack_count++] = type;
}

// Returns the type that was there. VALUE_TOP accepts any.
static inline enum value_type pop_slot(struct checker *checker, enum value_type expected) {
    struct type_frame *frame = &checker->frame;
    if (UNLIKELY(!frame->stack_count)) reject_stack_depth(checker, FAULT_STACK_UNDERFLOW, frame);
    enum value_type found = frame->stack[--frame->stack_count];
    if (UNLIKELY(!is_assignable(checker, found, expected)))
        reject_operand(checker, by_rule(expected), "Bad type on operand stack");
    return found;
}

static inline void push_value(struct checker *checker, enum value_type type) {
    push_slot(checker, type);
    if (value_takes_two_slots(type)) push_slot(checker, value_second_half(type));
}

static inline enum value_type pop_value(struct checker *checker, enum value_type expected) {
    if (value_takes_two_slots(expected)) pop_slot(checker, value_second_half(expected));
    return pop_slot(checker, expected);
}

// Checks the handlers that cover this instruction, unless nothing has changed since that was done.
static inline void check_handlers(struct checker *checker) {
    if (checker->handlers_version != checker->locals_version)
        stack_map_check_handlers(checker, checker->frame.this_uninitialized);
}
