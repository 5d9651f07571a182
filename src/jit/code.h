// code.h: compiled methods, from installation until their memory is reused.
//
// Code is never patched. Retiring it only stops new entries. Invalidating it also hooks the return
// address of each of its frames, which is deoptimized when its callee returns. Retired code is
// freed once a walk of all stacks has found no frame of it.
#pragma once

#include "jit/code_cache.h"
#include "jit/compilation.h"
#include "jit/site.h"
#include "runtime/compiled.h"

// Guards the cache, the lists of code, the dependencies and the compile queue. Nobody reaches a
// safepoint while holding it.
extern pthread_mutex_t jit_lock;
extern struct code_cache code_cache;

struct code_object {
    struct object **root; // among the roots of `owner`
    struct class *owner;
};

// One block of malloc'ed memory holds this and all of its arrays.
struct compiled_code {
    const uint8_t *entry;
    struct method *method;
    int32_t osr_bci;
    uint32_t id;
    uint32_t code_bytes;
    uint32_t frame_bytes;    // without the return address
    uint32_t locks_at_entry; // that a loop entry takes over
    uint32_t hook_offset;    // of a call to stubs.deoptimize

    uint32_t site_count, object_count, class_count, assumption_count;
    struct site *sites; // in order of pc
    uint32_t *handler_offsets;
    uint8_t *data;
    struct code_object *objects;
    struct class **classes; // that it mentions and that can be unloaded
    struct assumption *assumptions;
    uintptr_t *dependency_keys; // for each assumption

    uint32_t hook_round;      // the one that its frames are hooked in, once it is invalid
    uint32_t interpret_count; // of its TRAP_INTERPRET traps
    bool retired, invalid, has_frames;
    struct compiled_code *next;            // in `all_code`
    struct compiled_code *next_loop_entry; // of the same method
};

extern struct compiled_code *all_code; // newest first

// The caller is running, and holds jit_lock.

// Makes the code the way into its method or loop. Fails if an assumption no longer holds.
bool code_install(struct compiled_code *code);
// For code that is in no list.
void code_free(struct compiled_code *code);
void code_retire(struct compiled_code *code, const char *why);
// Returns whether its frames have yet to be hooked, whoever invalidated it first.
bool code_invalidate(struct compiled_code *code, const char *why);

// The caller is running, and does not hold the lock. These stop the world.

void code_hook_invalid_frames(struct thread *thread);
// Does nothing unless enough has been retired to be worth a pause.
void code_reclaim(struct thread *thread);
// For a full cache: retires the older half of the code, and frees what it can.
void code_evict(struct thread *thread);
