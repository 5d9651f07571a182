// compilation.c: the order of the passes.
#include "jit/compilation.h"

#include "base/text.h"
#include "jit/build/builder.h"
#include "jit/opt/passes.h"
#include "runtime/vm.h"

bool compilation_build_graph(struct compilation *compilation) {
    struct graph *graph = &compilation->graph;
    graph->arena = &compilation->arena;
    struct emitter emitter;
    emitter_init(&emitter, graph);
    uint64_t live[(UINT16_MAX + 1) / 64];
    struct builder builder = {
        .compilation = compilation,
        .graph = graph,
        .emitter = &emitter,
        .live = live,
        .thread = node_new(graph, IR_THREAD, IR_I64, 0),
    };
    parse_root(&builder);
    ARENA_PUSH(graph->arena, &compilation->origins,
               (struct origin){.first_node = graph->node_count});
    return !compilation->failure;
}

static void after_pass(const struct compilation *compilation, const char *name) {
    if (vm.flags.PrintIR) {
        AUTO_FREE char *method = method_external_name(compilation->method);
        AUTO_TEXT text = {0};
        graph_print(&compilation->graph, &text);
        log_print_stdout(&vm.log, "%s after %s\n%s\n", method, name, text_string(&text));
    }
    if (vm.flags.VerifyIR) graph_verify(&compilation->graph, name);
}

#define RUN(pass) (pass(compilation), after_pass(compilation, #pass))

// A pass runs only if the builder made something for it to work on.
void compilation_optimize(struct compilation *compilation) {
    struct graph *graph = &compilation->graph;
    bool opened_loops = false, allocates = false, locks = false;
    FOR_EACH_IN (block, graph->blocks) {
        opened_loops |= block->entry_state != NULL;
        FOR_EACH_IN (node, block->nodes) {
            allocates |= is_allocation(node) || node->op == IR_CHECKPOINT;
            locks |= node->op == IR_MONITOR_ENTER;
        }
    }
    graph_analyze(graph);
    after_pass(compilation, "parse");
    if (opened_loops) RUN(simplify);
    if (allocates && vm.flags.DoEscapeAnalysis) RUN(remove_allocations);
    if (locks && vm.flags.EliminateLocks) RUN(remove_locks);
    if (graph->loops.count) RUN(optimize_loops);
    FOR_EACH_IN (loop, graph->loops) loop->header->entry_state = NULL;
    RUN(convert_diamonds);
    RUN(remove_dead_stores);
    if (allocates) RUN(remove_barriers);
    RUN(remove_dead_code);
}
