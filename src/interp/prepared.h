// prepared.h: the encoding of prepared code, which only the interpreter reads.
//
// An instruction that has a site keeps the site's number in place of its operand, in native order.
// Linking fills in the site and then stores the quick opcode. Threads may race to do so, and one
// that sees the old opcode takes the operands from the original bytecode.
#pragma once

#include <string.h>

#include "class/bytecode.h"
#include "interp/profile.h"
#include "runtime/frame.h"

enum quick_opcode {
    BEFORE_QUICK_OPCODES = OPCODE_COUNT - 1,
#define QUICK(name) OP_##name,
#include "interp/quick.def"
#undef QUICK
    QUICK_OPCODE_LIMIT
};

_Static_assert(QUICK_OPCODE_LIMIT <= 256, "an opcode is one byte");

// No instruction needs more units than it has bytes, so a site's number fits in 16 bits.
enum { SITE_UNIT_BYTES = 16 };

// `value` points at a root slot, or at `number`.
struct constant_site {
    const union slot *value;
    union slot number;
};

struct static_site {
    struct object **mirror;
    uint32_t offset;
};

// new and anewarray.
struct allocation_site {
    struct class *class;
};

static inline uint16_t operand_u2(const uint8_t *pc) {
    uint16_t operand;
    memcpy(&operand, pc + 1, sizeof operand);
    return operand;
}

static inline void set_operand_u2(uint8_t *pc, uint16_t operand) {
    memcpy(pc + 1, &operand, sizeof operand);
}

static inline void *numbered_site(const struct prepared_method *prepared, size_t number) {
    return (char *)prepared->sites + number * SITE_UNIT_BYTES;
}

// For all but ldc, whose number is one byte, and the switches.
static inline void *site_of(const struct prepared_method *prepared, const uint8_t *pc) {
    return numbered_site(prepared, operand_u2(pc));
}

// A switch's operands are aligned 32-bit words in native order. The site's number is in the first,
// in place of the default offset.
static inline int32_t *switch_operands(const uint8_t *pc) {
    return (int32_t *)align_up((uintptr_t)pc + 1, 4);
}

// `frame.resume` says what to do when the frame gets a result: how many slots of it to push, and
// how far to step. Zero runs the instruction at pc.
enum {
    RESUME_LENGTH_MASK = 15,
    RESUME_SLOTS_SHIFT = 4,
    FRAME_ENTERING = 0x100, // the method has yet to start: all its arguments are live
};

static inline uint8_t resume_after(const struct method *method, unsigned bci,
                                   struct stack_effect effect) {
    return (uint8_t)(bytecode_length(method->code, bci) | effect.pushes << RESUME_SLOTS_SHIFT);
}

enum {
    MAX_ARGUMENT_SLOTS = 256,
    RETURN_ADDRESS_TAG = 1, // jsr pushes twice the bci plus this, which no reference has
};

static inline unsigned native_local_slots(const struct method *method) {
    return method->argument_slots + !!(method->access & ACC_SYNCHRONIZED);
}

// The extra locals, after max_locals and the lock object.

// PREPARED_HAS_MONITORS: how many more locks the frame has taken than released.
static inline union slot *lock_balance(const struct method *method, union slot *locals) {
    return &locals[method->max_locals + !!(method->access & ACC_SYNCHRONIZED)];
}

// PREPARED_HAS_JSR: the set of locals that hold references, since liveness cannot follow `ret`.
static inline uint64_t *tracked_references(const struct method *method, union slot *locals) {
    return &lock_balance(method, locals)[1].bits;
}

// Puts the method's reference arguments in the set, whose other members stay as they are.
void add_reference_arguments(const struct method *method, uint64_t *set);

// Resolves the instruction at `bci` of the top frame's method, and returns the quick opcode that
// runs it; the code gets that opcode unless a class is still being initialized. Returns 0 if it
// throws.
unsigned link_instruction(struct thread *thread, struct method *method, unsigned bci);
// Settles an OP_LOAD_0_GETFIELD, if its getfield has been linked.
void fuse_with_getfield(uint8_t *pc);
