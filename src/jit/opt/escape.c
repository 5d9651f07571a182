// escape.c: escape analysis.
//
// An object is local if it is only loaded from, stored into, locked, compared, or held by a frame
// state. Paths that were never taken are traps, so escaping there does not count. An object that is
// stored in a local one becomes local in the next round, once its holder is gone.
#include "jit/opt/escape.h"

#include "runtime/object.h"
#include "runtime/vm.h"

enum { MOST_ROUNDS = 8 };

struct analysis {
    struct graph *graph;
    VECTOR(struct local_object *) objects;
    struct local_object **object_of; // by node id; NULL once it has escaped
    bool reports;
};

static bool is_replaceable(const struct node *node) {
    if (!is_allocation(node) || !node->allocation->class) return false;
    if (node->op == IR_NEW) return true;
    const struct node *length = node->inputs[INPUT_LENGTH];
    return is_constant(length) && length->bits <= vm.flags.EliminateAllocationArraySizeLimit;
}

// On a path that cannot be taken, an access may be to anywhere.
static bool is_within(const struct node *allocation, struct access access) {
    if (allocation->op == IR_NEW)
        return (access.location == LOCATION_FINAL || access.location >= LOCATION_FIELD) &&
               (uint32_t)access.offset < allocation->allocation->class->instance_bytes;
    int64_t bytes = allocation->inputs[INPUT_LENGTH]->bits *
                    type_bytes(allocation->allocation->class->element_type);
    return access.location == LOCATION_ARRAY + access.memory &&
           access.memory == allocation->allocation->element &&
           access.offset >= ARRAY_ELEMENTS_OFFSET && access.offset < ARRAY_ELEMENTS_OFFSET + bytes;
}

static bool note_access(struct graph *graph, struct local_object *object, const struct node *node) {
    if (node->inputs[INPUT_INDEX] || node->flags & NODE_WEAK_REFERENT ||
        !is_within(object->allocation, node->access))
        return false;
    for (uint32_t i = 0; i < object->fields.count; i++)
        if (object->fields.items[i].offset == node->access.offset)
            return object->fields.items[i].memory == node->access.memory;
    ARENA_PUSH(graph->arena, &object->fields, node->access);
    return true;
}

// Returns why this use lets the object escape, or NULL.
static const char *note_use(struct graph *graph, struct local_object *object,
                            const struct node *user, uint32_t input) {
    switch (user->op) {
    case IR_LOAD:
    case IR_STORE:
        if (input != INPUT_BASE) return "stored";
        return note_access(graph, object, user) ? NULL : "accessed at an unknown place";
    case IR_MONITOR_ENTER:
    case IR_MONITOR_EXIT:
        object->is_locked = true;
        return vm.flags.EliminateLocks ? NULL : "locked";
    case IR_KEEP_ALIVE:
    case IR_GUARD:
    case IR_BRANCH: return NULL;
    case IR_SELECT: return input < 2 ? NULL : "merged with another value";
    case IR_PHI: return "merged with another value";
    case IR_RETURN: return "returned";
    case IR_THROW: return "thrown";
    case IR_CALL ... IR_CALL_LEAF: return "passed to a call";
    default: return "accessed atomically";
    }
}

static void print_place(const struct frame_state *state) {
    AUTO_FREE char *holder = class_external_name(state->method->holder);
    log_print_stdout(&vm.log, "%s::%s line %d", holder, state->method->name->text,
                     method_line_number(state->method, state->bci));
}

// `user` is where the object escapes, or NULL.
static void report(const struct node *allocation, const char *verdict, const struct node *user) {
    const struct class *class = allocation->allocation->class;
    AUTO_FREE char *name = class ? class_external_name(class) : xstrdup("array");
    log_print_stdout(&vm.log, "new %s at ", name);
    print_place(allocation->state);
    log_print_stdout(&vm.log, ": %s", verdict);
    if (user && user->state) {
        log_print_stdout(&vm.log, " at ");
        print_place(user->state);
    }
    log_print_stdout(&vm.log, "\n");
}

static void note_uses_by(struct analysis *analysis, const struct node *user) {
    for (uint32_t i = 0; i < user->input_count; i++) {
        const struct node *input = user->inputs[i];
        if (!input || !is_allocation(input) || !analysis->object_of[input->id]) continue;
        const char *reason = note_use(analysis->graph, analysis->object_of[input->id], user, i);
        if (!reason) continue;
        analysis->object_of[input->id] = NULL;
        if (!analysis->reports) continue;
        AUTO_FREE char *verdict = xformat("escapes, %s", reason);
        report(input, verdict, user);
    }
}

// Leaves the local objects in `objects`.
static void analyze(struct analysis *analysis) {
    struct graph *graph = analysis->graph;
    FOR_EACH_IN (block, graph->blocks) {
        FOR_EACH_IN (node, block->nodes) {
            if (analysis->reports && is_allocation(node) && !is_replaceable(node))
                report(node, "stays, since it is too long or of unknown length or class", NULL);
            if (!is_replaceable(node)) continue;
            struct local_object *object = ARENA_NEW(graph->arena, struct local_object, 1);
            object->allocation = node;
            ARENA_PUSH(graph->arena, &analysis->objects, object);
        }
    }
    if (!analysis->objects.count) return;
    AUTO_FREE struct local_object **object_of = xcalloc(graph->node_count, sizeof(void *));
    analysis->object_of = object_of;
    FOR_EACH_IN (object, analysis->objects) analysis->object_of[object->allocation->id] = object;
    FOR_EACH_IN (block, graph->blocks) {
        FOR_EACH_IN (phi, block->phis) note_uses_by(analysis, phi);
        FOR_EACH_IN (node, block->nodes) note_uses_by(analysis, node);
        note_uses_by(analysis, block->end);
    }
    uint32_t kept = 0;
    FOR_EACH_IN (object, analysis->objects)
        if (analysis->object_of[object->allocation->id] && kept < MOST_REPLACED_OBJECTS)
            analysis->objects.items[kept++] = object;
    analysis->objects.count = kept;
}

// Returns whether any object was replaced.
static bool run_round(struct graph *graph) {
    struct analysis analysis = {.graph = graph};
    analyze(&analysis);
    uint32_t count = 0;
    FOR_EACH_IN (object, analysis.objects) {
        if (object->is_locked && !elide_locks(graph, object->allocation, 0)) continue;
        if (!vm.flags.EliminateAllocations) continue;
        if (vm.flags.PrintEscapeAnalysis) report(object->allocation, "does not escape", NULL);
        analysis.objects.items[count++] = object;
    }
    if (count) replace_by_scalars(graph, analysis.objects.items, count);
    return count;
}

void remove_allocations(struct compilation *compilation) {
    struct graph *graph = &compilation->graph;
    for (int round = 0; round < MOST_ROUNDS && run_round(graph); round++) {
        simplify(compilation);
        remove_dead_code(compilation);
    }
    if (vm.flags.PrintEscapeAnalysis) analyze(&(struct analysis){.graph = graph, .reports = true});
}
