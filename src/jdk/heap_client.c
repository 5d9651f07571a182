#include "jdk/heap_client.h"

#include "class/metaspace.h"
#include "heap/access.h"
#include "heap/heap.h"
#include "runtime/classes.h"
#include "runtime/compiled.h"
#include "runtime/known.h"
#include "runtime/native.h"
#include "runtime/roots.h"
#include "runtime/vm.h"

KNOWN_CLASS(soft_reference_class, "java/lang/ref/SoftReference");

static const struct field *soft_clock;

static void visit_global_roots(UNUSED void *context, struct root_visitor *visitor) {
    threads_visit_peers(visitor);
}

static void root_set_died(UNUSED void *context, struct root_set *set) {
    classes_root_set_died(set);
}

static void collection_finished(UNUSED void *context, bool unloading) {
    classes_collection_finished(unloading);
}

static void set_soft_clock(UNUSED void *context, int64_t now_ms) {
    if (soft_clock) field_store(NULL, soft_clock, long_slot(now_ms));
}

static void references_pending(UNUSED void *context) {
    reference_pending_notify();
}

static struct metaspace_usage report_metaspace(UNUSED void *context) {
    return metaspace_usage();
}

void vm_heap_create(void) {
    static const struct heap_client client = {
        .visit_thread_roots = thread_visit_roots,
        .visit_global_roots = visit_global_roots,
        .root_set_died = root_set_died,
        .collection_finished = collection_finished,
        .set_soft_clock = set_soft_clock,
        .references_pending = references_pending,
        .metaspace_usage = report_metaspace,
    };
    char *error = NULL;
    vm.heap = heap_create(&vm.flags, &vm.log, &client, &error);
    if (!vm.heap) vm_fail_to_start("%s", error);
    vm.ref_format = heap_ref_format(vm.heap);
    vm_roots = root_set_create(vm.heap, ROOTS_STRONG, NULL);
}

bool vm_heap_load_classes(struct thread *thread) {
    const struct class *class = soft_reference_class(thread);
    if (!class) return false;
    soft_clock = class_declared_field(class, SYMBOL("clock"), NULL);
    set_soft_clock(NULL, heap_soft_clock_ms(vm.heap));
    return true;
}
