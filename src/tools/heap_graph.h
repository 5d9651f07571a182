// heap_graph.h: the heap as Java sees it: roots that say what they are, and named references.
//
// The world is stopped, and nothing here reaches a safepoint.
#pragma once

#include "class/class.h"
#include "heap/heap.h"
#include "runtime/thread.h"

enum root_source {
    ROOT_CLASS,     // the mirror of a class that is never unloaded
    ROOT_FRAME,     // a local or an operand
    ROOT_THREAD,    // a live java.lang.Thread
    ROOT_MONITOR,   // an object that a thread has locked
    ROOT_JNI_LOCAL, // or a handle of the VM's own code
    ROOT_GLOBAL,    // a JNI global reference, or a global handle of the VM's
    ROOT_CONSTANT,  // of a class that is never unloaded
};

struct graph_root {
    enum root_source source;
    struct object *object;
    const struct thread *thread; // if the root belongs to one
    const struct method *method; // ROOT_FRAME: the method, and its depth from the innermost at 0
    uint32_t depth;
};

void graph_for_each_root(void (*visit)(const struct graph_root *root, void *argument),
                         void *argument);

// The one safepoint here. After a collection, a walk of every object is a linear scan.
void graph_stop_world(struct thread *thread, bool collect_first, enum gc_cause cause);

// The class that `object` stands for, or NULL if it is not a mirror.
struct class *graph_mirrored_class(struct object *object);
