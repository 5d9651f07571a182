// escape.c: escape analysis.
//
// An object is local if it is only loaded from, stored into, locked, compared, or held by a frame
// state. Paths that were never taken are traps, so escaping there does not count. An object that is
// stored in a local one becomes local in the next round, once its holder is gone.
#include "jit/opt/escape.h"

#include "base/text.h"
#include "runtime/object.h"
#include "runtime/vm.h"

// Merging and sinking search the graph for each object that they try.
enum { MOST_ROUNDS = 8, MOST_ATTEMPTS = 16 };

struct analysis {
    const struct compilation *compilation;
    struct graph *graph;
    VECTOR(struct local_object *) objects;
    struct local_object **object_of; // by node id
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
    ARENA_PUSH(graph->arena, &object->accesses, node);
    for (uint32_t i = 0; i < object->fields.count; i++)
        if (object->fields.items[i].offset == node->access.offset)
            return object->fields.items[i].memory == node->access.memory;
    ARENA_PUSH(graph->arena, &object->fields, node->access);
    return true;
}

const char *note_use(struct graph *graph, struct local_object *object, const struct node *user,
                     uint32_t input) {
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

static const struct origin *origin_of(const struct compilation *compilation,
                                      const struct node *node) {
    const struct origin *origin = compilation->origins.items + compilation->origins.count - 1;
    while (origin > compilation->origins.items && origin->first_node > node->id) origin--;
    return origin;
}

static void append_origin(struct text *line, const struct origin *origin) {
    if (!origin->method) return;
    AUTO_FREE char *holder = class_external_name(origin->method->holder);
    text_printf(line, " at %s::%s line %d", holder, origin->method->name->text,
                method_line_number(origin->method, origin->bci));
}

// `object` tells how the allocation escapes, or is NULL. The copies that sinking made are left out.
static void report(const struct compilation *compilation, const struct node *allocation,
                   const char *verdict, const struct local_object *object) {
    if (!vm.flags.PrintEscapeAnalysis || !origin_of(compilation, allocation)->method) return;
    const struct class *class = allocation->allocation->class;
    AUTO_FREE char *name = class ? class_external_name(class) : xstrdup("array");
    AUTO_TEXT line = {0};
    append_origin(&line, origin_of(compilation, allocation));
    text_printf(&line, ": %s", verdict);
    if (object) {
        text_printf(&line, ": %s", object->reason);
        append_origin(&line, origin_of(compilation, object->escapes_at));
    }
    log_print_stdout(&vm.log, "new %s%s\n", name, text_string(&line));
}

static void note_uses_by(struct analysis *analysis, const struct node *user) {
    for (uint32_t i = 0; i < user->input_count; i++) {
        const struct node *input = user->inputs[i];
        struct local_object *object =
            input && is_allocation(input) ? analysis->object_of[input->id] : NULL;
        const char *reason = object ? note_use(analysis->graph, object, user, i) : NULL;
        if (!reason) continue;
        if (!object->escapes.count) {
            object->reason = reason;
            object->escapes_at = user;
        }
        struct block *block = user->op == IR_PHI ? user->block->predecessors.items[i] : user->block;
        if (user->op == IR_STORE && i == INPUT_VALUE)
            ARENA_PUSH(analysis->graph->arena, &object->holders, user);
        object->escapes_beyond_phis |= user->op != IR_PHI;
        object->often_escapes |= block->frequency > input->block->frequency / 2;
        ARENA_PUSH(analysis->graph->arena, &object->escapes, block);
    }
}

static struct analysis analyze(struct compilation *compilation) {
    struct graph *graph = &compilation->graph;
    struct analysis analysis = {.compilation = compilation, .graph = graph};
    FOR_EACH_IN (block, graph->blocks) {
        FOR_EACH_IN (node, block->nodes) {
            if (!is_replaceable(node)) continue;
            struct local_object *object = ARENA_NEW(graph->arena, struct local_object, 1);
            object->allocation = node;
            ARENA_PUSH(graph->arena, &analysis.objects, object);
        }
    }
    if (!analysis.objects.count) return analysis;
    analysis.object_of = ARENA_NEW(graph->arena, struct local_object *, graph->node_count);
    FOR_EACH_IN (object, analysis.objects) analysis.object_of[object->allocation->id] = object;
    FOR_EACH_IN (block, graph->blocks) {
        FOR_EACH_IN (phi, block->phis) note_uses_by(&analysis, phi);
        FOR_EACH_IN (node, block->nodes) note_uses_by(&analysis, node);
        note_uses_by(&analysis, block->end);
    }
    return analysis;
}

static bool replace_local_objects(const struct analysis *analysis) {
    struct local_object *replaced[MOST_REPLACED_OBJECTS];
    uint32_t count = 0;
    FOR_EACH_IN (object, analysis->objects) {
        if (object->escapes.count || count == MOST_REPLACED_OBJECTS) continue;
        if (object->is_locked && !elide_locks(analysis->graph, object->allocation, 0)) continue;
        if (!vm.flags.EliminateAllocations) continue;
        report(analysis->compilation, object->allocation, "NoEscape", NULL);
        replaced[count++] = object;
    }
    if (count) replace_by_scalars(analysis->graph, replaced, count);
    return count;
}

// Whether the store sets a field of another member for good, and nothing reads that field.
static bool is_link_in_group(const struct analysis *analysis, const struct node *store) {
    const struct node *base = store->inputs[INPUT_BASE];
    const struct local_object *holder = is_allocation(base) ? analysis->object_of[base->id] : NULL;
    if (!holder || !holder->is_in_group || store->block != base->block) return false;
    FOR_EACH_IN (access, holder->accesses)
        if (access != store && access->access.offset == store->access.offset) return false;
    return true;
}

// Objects that only each other hold, in a cycle, have to go all at once.
static bool replace_a_group(const struct analysis *analysis) {
    FOR_EACH_IN (object, analysis->objects)
        object->is_in_group = !object->is_locked && object->escapes.count == object->holders.count;
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_IN (object, analysis->objects)
            FOR_EACH_IN (store, object->holders)
                if (object->is_in_group && !is_link_in_group(analysis, store)) {
                    object->is_in_group = false;
                    changed = true;
                }
    }
    struct local_object *group[MOST_REPLACED_OBJECTS];
    uint32_t count = 0;
    FOR_EACH_IN (object, analysis->objects) {
        if (!object->is_in_group) continue;
        if (count == MOST_REPLACED_OBJECTS || !vm.flags.EliminateAllocations) return false;
        group[count++] = object;
    }
    for (uint32_t i = 0; i < count; i++)
        report(analysis->compilation, group[i]->allocation, "NoEscape", NULL);
    if (count) replace_by_scalars(analysis->graph, group, count);
    return count;
}

static bool replace_a_web(const struct analysis *analysis, int *attempts_left) {
    FOR_EACH_IN (object, analysis->objects) {
        if (!object->escapes.count || object->escapes_beyond_phis) continue;
        if (!vm.flags.EliminateAllocations || (*attempts_left)-- <= 0) break;
        if (!replace_merged_objects(analysis->graph, object->allocation)) continue;
        report(analysis->compilation, object->allocation,
               "NoEscape, like those that it is merged with", NULL);
        return true;
    }
    return false;
}

// One at a time, since a copy is a new use of whatever the object holds.
static bool sink_an_object(const struct analysis *analysis, int *attempts_left) {
    FOR_EACH_IN (object, analysis->objects) {
        if (!object->escapes.count || object->often_escapes || object->is_locked) continue;
        if (!vm.flags.EliminateAllocations || (*attempts_left)-- <= 0) break;
        if (!sink_allocation(analysis->graph, object)) continue;
        report(analysis->compilation, object->allocation, "a copy escapes on a rare path", object);
        return true;
    }
    return false;
}

static void report_remaining(struct compilation *compilation) {
    struct analysis analysis = analyze(compilation);
    FOR_EACH_IN (block, analysis.graph->blocks)
        FOR_EACH_IN (node, block->nodes)
            if (is_allocation(node) && !is_replaceable(node))
                report(compilation, node, "not analyzed: too long, or of unknown length or class",
                       NULL);
    FOR_EACH_IN (object, analysis.objects) {
        if (!object->escapes.count) continue;
        bool is_call = object->escapes_at->op >= IR_CALL && object->escapes_at->op <= IR_CALL_LEAF;
        report(compilation, object->allocation, is_call ? "ArgEscape" : "GlobalEscape", object);
    }
}

static void remove_checkpoints(struct graph *graph) {
    FOR_EACH_IN (block, graph->blocks) {
        uint32_t kept = 0;
        FOR_EACH_IN (node, block->nodes)
            if (node->op != IR_CHECKPOINT) block->nodes.items[kept++] = node;
        block->nodes.count = kept;
    }
}

void remove_allocations(struct compilation *compilation) {
    struct graph *graph = &compilation->graph;
    remove_dead_code(compilation);
    for (int rounds = 0, attempts_left = MOST_ATTEMPTS; rounds < MOST_ROUNDS;) {
        struct analysis analysis = analyze(compilation);
        if (replace_local_objects(&analysis) || replace_a_group(&analysis) ||
            replace_a_web(&analysis, &attempts_left)) {
            simplify(compilation);
            remove_dead_code(compilation);
            rounds++;
        } else if (!sink_an_object(&analysis, &attempts_left)) {
            break;
        }
    }
    if (vm.flags.PrintEscapeAnalysis) report_remaining(compilation);
    remove_checkpoints(graph);
}
