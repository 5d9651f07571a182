#include "jit/compile.h"

#include <string.h>

#include "base/os.h"
#include "base/text.h"
#include "heap/access.h"
#include "jit/code_log.h"
#include "jit/compile_command.h"
#include "jit/lower/lowering.h"
#include "jit/method_state.h"
#include "jit/statistics.h"
#include "runtime/classes.h"
#include "runtime/vm.h"

void keep_class_loaded(struct thread *thread, const struct class *class) {
    // The class may have come from a profile, which a concurrent marking does not trace.
    barrier_keep_alive(&thread->mutator, class_mirror(class));
    handle_new(thread, class_mirror(class));
}

static int compare_sites(const void *a, const void *b) {
    uint32_t first = ((const struct site *)a)->pc_offset,
             second = ((const struct site *)b)->pc_offset;
    return (first > second) - (first < second);
}

// Takes the next part of a block of memory, and fills it from `items` if there are any.
static void *carve(char **next, const void *items, size_t bytes) {
    void *part = *next;
    *next += bytes;
    return items ? memcpy(part, items, bytes) : part;
}

// All but the machine code, whose layout is fixed.
static struct compiled_code *describe_code(const struct lowering *lowering, uint32_t code_bytes) {
    const struct compilation *compilation = lowering->compilation;
    struct compiled_code header = {
        .method = compilation->method,
        .osr_bci = compilation->osr_bci,
        .code_bytes = code_bytes,
        .frame_bytes = lowering->frame_bytes,
        .locks_at_entry = (uint32_t)-lowering->least_lock_depth,
        .hook_offset = asm_label_offset(&lowering->as, lowering->hook),
        .site_count = lowering->sites.count,
        .object_count = compilation->objects.count,
        .class_count = compilation->classes.count,
        .assumption_count = compilation->assumptions.count,
    };
    size_t object_bytes = header.object_count * sizeof *header.objects;
    size_t class_bytes = header.class_count * sizeof *header.classes;
    size_t assumption_bytes = header.assumption_count * sizeof *header.assumptions;
    size_t key_bytes = header.assumption_count * sizeof *header.dependency_keys;
    size_t site_bytes = header.site_count * sizeof *header.sites;
    size_t handler_bytes = lowering->handlers.count * sizeof *header.handler_offsets;
    char *next = xmalloc(sizeof header + object_bytes + class_bytes + assumption_bytes + key_bytes +
                         site_bytes + handler_bytes + lowering->data.count);
    struct compiled_code *code = carve(&next, &header, sizeof header);
    code->objects = carve(&next, lowering->objects, object_bytes);
    code->classes = carve(&next, compilation->classes.items, class_bytes);
    code->assumptions = carve(&next, compilation->assumptions.items, assumption_bytes);
    code->dependency_keys = carve(&next, NULL, key_bytes);
    code->sites = carve(&next, NULL, site_bytes);
    code->handler_offsets = carve(&next, NULL, handler_bytes);
    code->data = carve(&next, lowering->data.items, lowering->data.count);

    for (uint32_t i = 0; i < code->site_count; i++) {
        code->sites[i] = lowering->sites.items[i].site;
        code->sites[i].pc_offset = asm_label_offset(&lowering->as, lowering->sites.items[i].label);
    }
    qsort(code->sites, code->site_count, sizeof *code->sites, compare_sites);
    for (uint32_t i = 0; i < lowering->handlers.count; i++)
        code->handler_offsets[i] = asm_label_offset(&lowering->as, lowering->handlers.items[i]);
    return code;
}

static bool take_space(struct compiled_code *code) {
    LOCK_SCOPE(&jit_lock);
    code->entry = code_cache_allocate(&code_cache, code->code_bytes, code);
    return code->entry;
}

static void print_code(const struct lowering *lowering, const struct compiled_code *code) {
    AUTO_TEXT graph = {0};
    graph_print(lowering->graph, &graph);
    log_print_stdout(&vm.log, "%s", text_string(&graph));
    code_log_machine_code(code);
}

// Takes `code` over, whatever the outcome.
static enum compile_outcome install(const struct lowering *lowering, struct compiled_code *code) {
    struct compilation *compilation = lowering->compilation;
    enum compile_outcome outcome = COMPILE_ABANDONED;
    if (lowering->data.count >= SITE_DATA_LIMIT ||
        code->code_bytes > code_cache.capacity_bytes / 4) {
        compilation->failure = "code too large";
        outcome = COMPILE_REFUSED;
    } else if (!take_space(code) && (code_evict(compilation->thread), !take_space(code))) {
        compilation->failure = "code cache full";
    } else {
        asm_write(&lowering->as, code_cache_writable(&code_cache, code->entry), code->entry);
        if (compile_command_applies(COMMAND_PRINT, code->method)) print_code(lowering, code);
    }

    LOCK_SCOPE(&jit_lock);
    if (compilation->redefinition_count != redefinition_count)
        compilation->failure = "a class was redefined";
    if (!compilation->failure && code_install(code)) return COMPILE_INSTALLED;
    if (!compilation->failure) compilation->failure = "an assumption no longer holds";
    code_free(code);
    return outcome;
}

static enum compile_outcome run_pipeline(struct compilation *compilation, uint32_t id) {
    if (compile_command_applies(COMMAND_EXCLUDE, compilation->method)) {
        compilation->failure = "excluded by CompileCommand";
        return COMPILE_REFUSED;
    }
    if (!compilation_build_graph(compilation)) return COMPILE_REFUSED;

    struct lowering lowering;
    thread_enter_safe(compilation->thread);
    compilation_optimize(compilation);
    bool planned = lowering_plan(&lowering, compilation);
    thread_leave_safe(compilation->thread);
    if (!planned) return COMPILE_REFUSED;

    lowering_generate(&lowering);
    for (uint32_t i = 0; i < compilation->assumptions.count; i++) {
        const struct assumption *assumption = &compilation->assumptions.items[i];
        if (assumption->kind != ASSUME_CALL_SITE_TARGET) continue;
        object_root(&lowering, assumption->holder);
        object_root(&lowering, assumption->value);
    }

    thread_enter_safe(compilation->thread);
    struct compiled_code *code = describe_code(&lowering, asm_layout(&lowering.as));
    thread_leave_safe(compilation->thread);
    code->id = id;
    return install(&lowering, code);
}

enum compile_outcome compile_method(struct thread *thread, struct method *method, int32_t osr_bci) {
    static uint32_t last_id;
    int64_t start_ns = os_monotonic_ns();
    struct compilation compilation = {.thread = thread,
                                      .method = method,
                                      .osr_bci = osr_bci,
                                      .redefinition_count = redefinition_count,
                                      .failures = LOAD_RELAXED(&jit_method_of(method)->failures)};
    uint32_t id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
    enum compile_outcome outcome = run_pipeline(&compilation, id);
    if (compilation.failure) code_log_skipped(&compilation, id, compilation.failure);
    arena_free(&compilation.arena);
    jit_count(outcome == COMPILE_INSTALLED ? &jit_counts.compiles : &jit_counts.bailouts, 1);
    jit_count(&jit_counts.total_ns, (uint64_t)(os_monotonic_ns() - start_ns));
    return outcome;
}
