// A breadth-first search from the roots, which finds a shortest path to every object but does not
// store it. Paths that pass through the same fields and classes share one chain of steps, and each
// step sums the objects that end there. So the search needs a bit for each 8 bytes of heap, its
// frontier, and a number of steps that follows the program's shape and not its size.

#include "tools/retainers.h"

#include <inttypes.h>

#include "base/bitmap.h"
#include "class/loader.h"
#include "heap/access.h"
#include "heap/layout.h"
#include "runtime/classes.h"
#include "runtime/vm.h"
#include "tools/command.h"
#include "tools/heap_graph.h"
#include "tools/histogram.h"

enum {
    SHOWN_CLASSES = 10,
    SHOWN_PATHS = 3,
    LONGEST_CYCLE = 8,    // of steps that a list or tree may repeat, to be folded into one round
    MOST_STEPS = 1 << 19, // past this, objects count toward their classes but no path
    CHUNK_SHIFT = 22,     // the bitmap is allocated for 4 MB of heap at a time
};

struct step {
    struct step *parent;       // NULL for a root
    const struct field *field; // NULL for a root, an array's element, or an instance's class
    const struct class *class; // of the objects that it leads to
    enum root_source source;
    const struct method *method; // of a frame's root
    uint64_t objects, bytes;
    bool repeats;
    struct step *same_hash;
    struct step *recent_child; // a cache in front of the table
};

struct pending {
    struct object *object;
    struct step *step;
};

struct frontier {
    VECTOR(struct pending) all;
};

struct search {
    struct arena arena;
    struct table seen;  // a bitmap for each chunk
    struct table steps; // chains of them, by hash
    VECTOR(struct step *) all_steps;
    struct frontier next;
    struct histogram histogram;
};

static bool seen_before(struct search *search, const struct object *object) {
    enum { CHUNK_BITS = (1 << CHUNK_SHIFT) / OBJECT_ALIGNMENT };
    uintptr_t chunk = (uintptr_t)object >> CHUNK_SHIFT;
    uint64_t *bits = table_get(&search->seen, chunk);
    if (!bits) {
        bits = ARENA_NEW(&search->arena, uint64_t, bitmap_words(CHUNK_BITS));
        table_put(&search->seen, chunk, bits);
    }
    return bitmap_test_and_set(bits, (uintptr_t)object / OBJECT_ALIGNMENT % CHUNK_BITS);
}

static bool same_step(const struct step *a, const struct step *b) {
    return a->parent == b->parent && a->field == b->field && a->class == b->class &&
           a->source == b->source && a->method == b->method;
}

// Returns NULL once there are too many.
static struct step *intern_step(struct search *search, const struct step *wanted) {
    uintptr_t hash = (uintptr_t)wanted->parent * 31 * 31 + (uintptr_t)wanted->field * 31 +
                     (uintptr_t)wanted->class + (uintptr_t)wanted->method;
    for (struct step *step = table_get(&search->steps, hash); step; step = step->same_hash)
        if (same_step(step, wanted)) return step;
    if (search->all_steps.count == MOST_STEPS) return NULL;
    struct step *step = ARENA_NEW(&search->arena, struct step, 1);
    *step = *wanted;
    step->same_hash = table_put(&search->steps, hash, step);
    ARENA_PUSH(&search->arena, &search->all_steps, step);
    return step;
}

// A step back to a class that the path has just been through, as from a node to the next, lands on
// that earlier step. Arrays and the library's containers recur without being one structure, so
// those fold only when nothing but arrays lies between.
static struct step *earlier_round(struct step *parent, const struct class *class) {
    bool in_library = class_is_array(class) || class->loader == boot_loader;
    struct step *step = parent;
    for (int length = 0; length < LONGEST_CYCLE && step->parent; length++, step = step->parent) {
        if (step->class == class) return step;
        if (in_library && !class_is_array(step->class)) break;
    }
    return NULL;
}

static struct step *step_from(struct search *search, struct step *parent, const struct field *field,
                              const struct class *class) {
    if (!parent) return NULL;
    struct step *step = parent->recent_child;
    if (step && step->field == field && step->class == class) return step;
    if ((step = earlier_round(parent, class))) {
        step->repeats = true;
        return step;
    }
    return parent->recent_child = intern_step(
               search, &(struct step){.parent = parent, .field = field, .class = class});
}

static void count(struct search *search, struct object *object, struct step *step) {
    size_t bytes = object_bytes(vm.heap, object);
    histogram_add(&search->histogram, object, bytes);
    if (step) {
        step->objects++;
        step->bytes += bytes;
    }
    const struct class *class = class_of(object);
    if (!class_is_array(class) || class->element_type == TYPE_REFERENCE)
        VECTOR_PUSH(&search->next.all, (struct pending){object, step});
}

static void reach_root(const struct graph_root *root, void *search) {
    if (seen_before(search, root->object)) return;
    struct step step = {
        .class = class_of(root->object), .source = root->source, .method = root->method};
    count(search, root->object, intern_step(search, &step));
}

static void reach_class_root(const struct graph_root *root, void *search) {
    if (root->source == ROOT_CLASS) reach_root(root, search);
}

static void reach(struct search *search, struct step *parent, const struct field *field,
                  struct object *object) {
    if (object && !seen_before(search, object))
        count(search, object, step_from(search, parent, field, class_of(object)));
}

static void follow_fields(struct search *search, struct pending from, const struct class *class,
                          bool statics) {
    FOR_EACH_FIELD (field, class) {
        if (field->type == TYPE_REFERENCE && !!(field->access & ACC_STATIC) == statics &&
            !(field->traits & FIELD_REFERENT))
            reach(search, from.step, field,
                  ref_read(vm.ref_format, object_field(from.object, field->offset)));
    }
}

static void follow(struct search *search, struct pending from) {
    const struct class *class = class_of(from.object),
                       *mirrored = graph_mirrored_class(from.object);
    if (class_is_array(class)) {
        const char *slot = array_elements(from.object);
        for (int32_t i = 0; i < array_length(from.object); i++, slot += vm.ref_format.bytes)
            reach(search, from.step, NULL, ref_read(vm.ref_format, slot));
        return;
    }
    for (const struct class *holder = class; holder; holder = holder->super)
        follow_fields(search, from, holder, false);
    if (mirrored) follow_fields(search, from, mirrored, true);
    if (class_can_unload(class)) reach(search, from.step, NULL, class_mirror(class));
}

static void explore(struct search *search) {
    while (search->next.all.count) {
        struct frontier current = search->next;
        search->next = (struct frontier){0};
        for (uint32_t i = 0; i < current.all.count; i++) follow(search, current.all.items[i]);
        VECTOR_FREE(&current.all);
    }
}

// The report

static void print_type(const struct class *class, struct text *out) {
    AUTO_FREE char *name =
        class_is_array(class) ? type_external_name(class->name->text) : class_external_name(class);
    text_append(out, name);
}

static void print_root(const struct step *step, struct text *out) {
    static const char *const sources[] = {
        [ROOT_CLASS] = "a loaded class",
        [ROOT_FRAME] = "a local variable of ",
        [ROOT_THREAD] = "a live thread",
        [ROOT_MONITOR] = "a held lock",
        [ROOT_JNI_LOCAL] = "a local reference of native code",
        [ROOT_GLOBAL] = "a global reference of native code",
        [ROOT_CONSTANT] = "a class's constant",
    };
    text_append(out, sources[step->source]);
    if (!step->method) return;
    print_type(step->method->holder, out);
    text_printf(out, ".%s", step->method->name->text);
}

static void print_path(const struct step *step, struct text *out) {
    bool is_static = step->field && step->field->access & ACC_STATIC;
    if (step->parent && !(is_static && !step->parent->parent && step->parent->source == ROOT_CLASS))
        print_path(step->parent, out);
    text_append(out, "    ");
    if (!step->parent) {
        print_root(step, out);
    } else if (is_static) {
        text_append(out, "static ");
        print_type(step->field->holder, out);
        text_printf(out, ".%s", step->field->name->text);
    } else if (step->field) {
        text_printf(out, ".%s", step->field->name->text);
    } else {
        text_append(out, class_is_array(step->parent->class) ? "[]" : "its class");
    }
    text_append(out, " -> ");
    print_type(step->class, out);
    text_printf(out, " (%" PRIu64 "%s)\n", step->objects,
                step->repeats ? ", linked to each other" : "");
}

static void print_heaviest_path(const struct search *search, const struct histogram_row *row,
                                struct text *out) {
    const struct step *heaviest = NULL;
    for (uint32_t i = 0; i < search->all_steps.count; i++) {
        const struct step *step = search->all_steps.items[i];
        if (step->class == row->class && (!heaviest || step->bytes > heaviest->bytes))
            heaviest = step;
    }
    if (!heaviest) return;
    text_printf(out, "\n%" PRIu64 "%% of the bytes in ", heaviest->bytes * 100 / row->bytes);
    print_type(row->class, out);
    text_append(out, " are held through:\n");
    print_path(heaviest, out);
}

void retainers_print(struct thread *thread, struct text *out) {
    struct search search = {0};
    world_stop(thread);
    // A static field says more of a leak than the local that happens to be adding to it.
    graph_for_each_root(reach_class_root, &search);
    explore(&search);
    graph_for_each_root(reach_root, &search);
    explore(&search);
    histogram_sort(&search.histogram);
    text_append(out, "The classes that take the most of the heap:\n");
    histogram_print(&search.histogram, SHOWN_CLASSES, out);
    for (size_t i = 0; i < MIN(search.histogram.count, SHOWN_PATHS); i++)
        if (search.histogram.rows[i].bytes >= search.histogram.rows[0].bytes / 10)
            print_heaviest_path(&search, &search.histogram.rows[i], out);
    world_resume(thread);

    free(search.histogram.rows);
    table_free(&search.seen);
    table_free(&search.steps);
    arena_free(&search.arena);
}

COMMAND(print_retainers, "GC.retainers",
        "Print what takes the most of the heap, and the paths that hold it.",
        .impact = "High: stops the program to walk the heap.") {
    retainers_print(thread, call->out);
}
