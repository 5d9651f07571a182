// compilation.h: one run of the compiler: what to compile, its graph, and what the code relies on.
#pragma once

#include "jit/ir.h"

struct object;
struct thread;

enum { NORMAL_ENTRY = -1 };

// Until an agent first redefines a class, code lists only the classes that can be unloaded, and so
// that redefinition discards all code. Changes with the world stopped.
extern uint32_t redefinition_count;

// The code is valid only while these hold. They are checked again when it is installed.
struct assumption {
    enum {
        ASSUME_LEAF_CLASS,       // `class` has no subclass
        ASSUME_NOT_OVERRIDDEN,   // no subclass of `class` overrides `method`
        ASSUME_CALL_SITE_TARGET, // objects[holder] has the target objects[value]
    } kind;
    struct class *class;
    struct method *method;
    uint32_t holder, value;
};

// Code roots its constants in their owners, so that inlining a class does not keep it loaded.
struct object_constant {
    struct object **handle; // of `thread`, in the requester's handle scope
    struct class *owner;    // whose constant pool, statics or mirror led to it
};

// Where the nodes from `first_node` on came from.
struct origin {
    uint32_t first_node, bci;
    const struct method *method; // NULL for those that the passes made
};

struct compilation {
    // Filled in by the requester, who also frees `arena`. The rest starts as zero.
    struct thread *thread; // the one that compiles
    struct method *method;
    int32_t osr_bci;   // the loop header to enter at, with an empty stack; or NORMAL_ENTRY
    uint32_t failures; // how often the method's code has been discarded after a trap
    uint32_t redefinition_count; // when it began

    struct arena arena;
    struct graph graph;
    VECTOR(struct object_constant) objects;
    VECTOR(struct class *) classes; // mentioned by the code, and able to be unloaded
    VECTOR(struct assumption) assumptions;
    VECTOR(struct origin) origins; // only for -XX:+PrintEscapeAnalysis
    uint32_t inlined_bytes;
    const char *failure; // why the method cannot be compiled
};

// Translates the bytecode. Reads the heap, so `thread` is not in a safe region; it polls as it
// goes, and neither allocates, loads classes nor runs Java code. Returns false on failure.
bool compilation_build_graph(struct compilation *compilation);

// Optimizes the graph and readies it for the back end. Never touches the heap.
void compilation_optimize(struct compilation *compilation);
