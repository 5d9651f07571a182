// inlining.c: which calls to inline.
//
// Every inlined byte is parsed, allocated and encoded again, and while that goes on the program is
// interpreted. So size is spent where the profile says that time is.
#include "jit/build/builder.h"
#include "jit/compile_command.h"
#include "runtime/classes.h"
#include "runtime/vm.h"

enum {
    TRIVIAL_BYTES = 10, // no more code than a call
    FORCED_DEPTH = 100,
    HOT_COUNT = 100,
    NODE_BUDGET = 5000,
};
static const float rare_frequency = 0.02f, hot_frequency = 0.4f;

struct decision {
    bool inlines;
    const char *reason;
};

#define INLINE(reason) ((struct decision){true, reason})
#define REFUSE(reason) ((struct decision){false, reason})

static unsigned count_scopes(const struct builder *builder, const struct method *only_of) {
    unsigned count = 0;
    for (const struct scope *scope = builder->scope; scope; scope = scope->caller)
        count += !only_of || scope->method == only_of;
    return count;
}

static struct decision decide_by_profile(struct builder *builder, const struct invocation *call) {
    const struct method *method = call->method;
    if (builder->graph->node_count > NODE_BUDGET) return REFUSE("the caller is too large");
    if (class_is_subtype(method->holder, core_classes.throwable) &&
        method->name == SYMBOL("<init>"))
        return REFUSE("makes an exception");
    if (vm.flags.UseInterpreter && method->prepared->invocations == 0)
        return REFUSE("never executed");
    if (call->frequency < rare_frequency) return REFUSE("rarely called");
    if (method->code_length <= vm.flags.MaxInlineSize) return INLINE("inline (small)");
    if (method->code_length > vm.flags.FreqInlineSize) return REFUSE("too large");
    if (call->frequency < hot_frequency || call->count < HOT_COUNT)
        return REFUSE("too large for a call that is not hot");
    return INLINE("inline (hot)");
}

static struct decision decide_inlining(struct builder *builder, const struct invocation *call) {
    struct method *method = call->method;
    if (method->kind != METHOD_BYTECODE) return REFUSE("native");
    if (!vm.flags.Inline) return REFUSE("inlining is off");
    if (method->traits & METHOD_DONT_INLINE) return REFUSE("annotated DontInline");
    if (compile_command_applies(COMMAND_DONT_INLINE, method))
        return REFUSE("disallowed by CompileCommand");
    if (LOAD_ACQUIRE(&method->holder->state) < CLASS_LINKED) return REFUSE("not verified yet");
    bool is_forced = method->traits & (METHOD_FORCE_INLINE | METHOD_LAMBDA_FORM) ||
                     compile_command_applies(COMMAND_INLINE, method);
    if (!is_forced && method->code_length > MAX(vm.flags.FreqInlineSize, vm.flags.MaxInlineSize))
        return REFUSE("too large");
    if (method_prepare(method)->traits & PREPARED_HAS_JSR) return REFUSE("has subroutines");
    if (builder->graph->node_count > vm.flags.MaxNodeLimit / 4)
        return REFUSE("the caller is too large");
    if (count_scopes(builder, NULL) > FORCED_DEPTH) return REFUSE("too deep");
    if (!(method->traits & METHOD_LAMBDA_FORM) && count_scopes(builder, method) > 1)
        return REFUSE("recursive");
    if (is_forced) return INLINE("inline (forced)");
    if (builder->scope->inline_depth >= vm.flags.MaxInlineLevel) return REFUSE("too deep");
    if (method->code_length <= MIN(TRIVIAL_BYTES, vm.flags.MaxInlineSize) && call->frequency > 0)
        return INLINE("inline (trivial)");
    return decide_by_profile(builder, call);
}

void report_call(const struct builder *builder, const struct method *method, const char *decision) {
    if (!vm.flags.PrintInlining) return;
    AUTO_FREE char *holder = class_external_name(method->holder);
    log_print_stdout(&vm.log, "%*s@ %u   %s::%s (%u bytes)   %s\n",
                     (int)(26 + 2 * count_scopes(builder, NULL)), "", builder->scope->bci, holder,
                     method->name->text, method->code_length, decision);
}

bool should_inline(struct builder *builder, const struct invocation *call) {
    struct decision decision = decide_inlining(builder, call);
    report_call(builder, call->method, decision.reason);
    return decision.inlines;
}
