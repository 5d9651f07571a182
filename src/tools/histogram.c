#include "tools/histogram.h"

#include <inttypes.h>
#include <string.h>

#include "heap/heap.h"
#include "heap/layout.h"
#include "runtime/classes.h"
#include "runtime/vm.h"
#include "tools/command.h"
#include "tools/heap_graph.h"

void histogram_add(struct histogram *histogram, const struct object *object, size_t bytes) {
    uint32_t type = object_type(object);
    if (UNLIKELY(type >= histogram->count)) {
        size_t count = 2 * (size_t)type;
        histogram->rows = xrealloc(histogram->rows, count * sizeof *histogram->rows);
        memset(histogram->rows + histogram->count, 0,
               (count - histogram->count) * sizeof *histogram->rows);
        histogram->count = count;
    }
    struct histogram_row *row = &histogram->rows[type];
    *row = (struct histogram_row){type_classes[type], row->instances + 1, row->bytes + bytes};
}

static int compare_rows(const void *first, const void *second) {
    const struct histogram_row *a = first, *b = second;
    if (a->bytes != b->bytes) return a->bytes > b->bytes ? -1 : 1;
    return strcmp(a->class->name->text, b->class->name->text);
}

void histogram_sort(struct histogram *histogram) {
    size_t kept = 0;
    for (size_t type = 0; type < histogram->count; type++)
        if (histogram->rows[type].instances) histogram->rows[kept++] = histogram->rows[type];
    histogram->count = kept;
    qsort(histogram->rows, kept, sizeof *histogram->rows, compare_rows);
}

static void print_class(const struct class *class, struct text *out) {
    AUTO_FREE char *name = class_external_name(class);
    text_append(out, name);
    const struct module *module = class_module(class);
    if (module->name)
        text_printf(out, " (%s%s%s)", module->name->text, module->version ? "@" : "",
                    module->version ?: "");
}

void histogram_print(const struct histogram *histogram, size_t most_rows, struct text *out) {
    text_append(out, " num     #instances         #bytes  class name (module)\n"
                     "-------------------------------------------------------\n");
    struct histogram_row total = {0};
    for (size_t i = 0; i < histogram->count; i++) {
        const struct histogram_row *row = &histogram->rows[i];
        total.instances += row->instances;
        total.bytes += row->bytes;
        if (i >= most_rows) continue;
        text_printf(out, "%4zu: %13" PRIu64 "  %13" PRIu64 "  ", i + 1, row->instances, row->bytes);
        print_class(row->class, out);
        text_append_char(out, '\n');
    }
    text_printf(out, "Total %13" PRIu64 "  %13" PRIu64 "\n", total.instances, total.bytes);
}

static void count_object(struct object *object, void *histogram) {
    histogram_add(histogram, object, object_bytes(vm.heap, object));
}

COMMAND(print_histogram, "GC.class_histogram", "Print the instances and bytes of each class.",
        .impact = "High: stops the program to walk the heap.",
        .options = COMMAND_OPTIONS({"-all", "Do not collect first.", OPTION_BOOLEAN,
                                    .default_value = "false"})) {
    struct histogram histogram = {0};
    graph_stop_world(thread, !command_boolean(call, "-all"), GC_CAUSE_HEAP_INSPECTION);
    heap_for_each_object(&thread->mutator, count_object, &histogram);
    histogram_sort(&histogram);
    histogram_print(&histogram, SIZE_MAX, call->out);
    world_resume(thread);
    free(histogram.rows);
}
