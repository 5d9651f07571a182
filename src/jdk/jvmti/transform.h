// transform.h: showing a class file to the agents, each of which may replace it.
//
// Agents that cannot retransform go first. A retransformation starts from what they left, and
// leaves them out.
#pragma once

#include "runtime/classes.h"

struct transformation {
    // Given by the caller.
    struct loader *loader;
    const char *name;        // may be NULL
    struct class *redefined; // NULL for a class that is being loaded
    struct handle *protection_domain;
    bool retransforms;
    struct bytes file; // becomes the result

    // Where the next retransformation is to start from, if not from the result.
    struct bytes retransform_input;
    uint8_t *buffers[2]; // what each of the two groups of agents allocated
};

// Returns whether an agent replaced the file. Throws nothing.
bool transformation_run(struct thread *thread, struct transformation *transformation);
void transformation_free(struct transformation *transformation);
#define AUTO_TRANSFORMATION __attribute__((cleanup(transformation_free))) struct transformation

// Transformed code calls its agent, so its module has to read the agent's. Throws nothing.
void module_admit_agents(struct thread *thread, struct module *module);

// The class_define_hook, once an agent has asked to see class files.
struct class *transform_and_define(struct thread *thread,
                                   const struct class_definition *definition);
