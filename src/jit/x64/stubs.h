// stubs.h: the fixed routines through which compiled code is entered, and calls the runtime.
//
// A stub that calls C first points `thread->compiled_exit` at its own return address, and unwinds
// instead of returning if C left an exception.
#pragma once

#include "jit/code_cache.h"
#include "jit/x64/target.h"
#include "runtime/compiled.h"

// Slow paths take their arguments from slow_argument_slot, keep every register but SCRATCH, and
// leave their result in it.
enum slow_path {
    SLOW_POLL,
    SLOW_NEW,           // type id
    SLOW_NEW_ARRAY,     // type id, length
    SLOW_MONITOR_ENTER, // object
    // These reach no safepoint.
    SLOW_MONITOR_EXIT, // object: whether the thread held it
    SLOW_MONITOR_WAKE, // object
    SLOW_IS_SUBTYPE,   // class, supertype
    SLOW_PATH_COUNT
};

typedef union slot entry_stub(struct thread *thread, struct method *method,
                              const union slot *arguments, const void *entry);

struct stubs {
    const uint8_t *start;
    uint32_t bytes;
    entry_stub *enter, *enter_with_stack_arguments;
    const void *call_runtime;   // SCRATCH is a C function that takes a thread and the arguments
    const void *call_interface; // METHOD_REGISTER is the interface's method
    const void *slow_paths[SLOW_PATH_COUNT];
    const void *keep_alive; // like a slow path, for the reference or null in SCRATCH
    // Jumped to with only the return address left of the frame.
    const void *poll_on_return[2]; // by whether the result is a reference
    const void *unwind;
    // Called by a failed guard and by a return hook; never returns.
    const void *deoptimize;
    // Where deoptimization goes on, with a `struct resumption` on top of the return address.
    const void *resume, *leave_loop_entry;
};

struct resumption {
    union slot result;
    struct frame *base;
};

extern struct stubs stubs;

// Turns the index in SCRATCH into the address of that entry of the class's interface table.
static inline void locate_interface_entry(struct assembler *as, enum reg class) {
    _Static_assert(sizeof(struct interface_entry) == 1 << 4, "entries are found by a shift");
    asm_shift_imm(as, SHIFT_SHL, W32, in_register(SCRATCH), 4);
    asm_alu(as, ALU_ADD, W64, in_register(SCRATCH), AT_FIELD(class, struct class, interface_table));
}

// Leaves in SCRATCH the address of the first entry at which `class` may list the interface.
static inline void probe_interface_table(struct assembler *as, enum reg class,
                                         const struct class *interface) {
    asm_load(as, W32, SCRATCH, AT_FIELD(class, struct class, interface_mask));
    asm_alu_imm(as, ALU_AND, W32, in_register(SCRATCH), (int32_t)interface->type_id);
    locate_interface_entry(as, class);
}

void stubs_generate(struct code_cache *cache);
