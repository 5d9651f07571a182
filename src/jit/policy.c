// The interpreter counts a method's entries and backward branches down, and reports each time the
// count runs out. Reports go on while the method waits in the queue, and rank it there.
#include "jit/policy.h"

#include "base/os.h"
#include "interp/profile.h"
#include "jit/compile_queue.h"
#include "jit/method_state.h"
#include "runtime/vm.h"

enum {
    REPORT_INTERVAL_TICKS = 500,
    // After a discard, enough runs to link the sites that the code lacked and to profile them.
    REPROFILE_TICKS = 200,
    EAGER_REPROFILE_TICKS = 4,
    MOST_INTERPRET_TRAPS = 2000,
    MOST_FRUITLESS_RETIREMENTS = 3,
    MOST_DOUBLINGS = 12,
    // What a loop entry may use before it calls anything, since it does not check the stack.
    LOOP_ENTRY_STACK_BYTES = 4096,
};

// A program whose hot code outgrows the cache must not spend its time compiling it over and over.
// So each time that the cache fills doubles the thresholds, for a while.
static const int64_t CACHE_PRESSURE_NS = 60 * NS_PER_SECOND;
static int64_t pressure_ends_ns;

static uint32_t cache_pressure(void) {
    int64_t end_ns = LOAD_RELAXED(&pressure_ends_ns),
            left_ns = end_ns ? end_ns - os_monotonic_ns() : 0;
    return left_ns > 0 ? (uint32_t)(left_ns / CACHE_PRESSURE_NS) + 1 : 0;
}

static int32_t doubled(int64_t ticks, uint32_t times) {
    return (int32_t)MIN(ticks << MIN(times, MOST_DOUBLINGS), INT32_MAX);
}

int32_t jit_first_countdown(void) {
    if (!vm.flags.UseCompiler) return INT32_MAX;
    if (!vm.flags.UseInterpreter) return 0;
    return doubled(vm.flags.CompileThreshold - 1, cache_pressure());
}

void policy_cache_filled(void) {
    uint32_t pressure = MIN(cache_pressure() + 1, MOST_DOUBLINGS);
    STORE_RELAXED(&pressure_ends_ns, os_monotonic_ns() + pressure * CACHE_PRESSURE_NS);
}

void policy_code_retired(struct method *method) {
    struct jit_method *state = jit_method_of(method);
    int64_t ticks = vm.flags.UseInterpreter ? REPROFILE_TICKS : EAGER_REPROFILE_TICKS;
    method->prepared->countdown = doubled(ticks, state->retirements++ / 2 + cache_pressure());
}

void policy_speculation_failed(struct compiled_code *code, enum trap_reason reason) {
    LOCK_SCOPE(&jit_lock);
    if (!code->retired) jit_method_of(code->method)->failures++;
    code_retire(code, trap_reason_name(reason));
}

void policy_code_gave_up(struct compiled_code *code) {
    if (__atomic_add_fetch(&code->interpret_count, 1, __ATOMIC_RELAXED) != MOST_INTERPRET_TRAPS)
        return;
    LOCK_SCOPE(&jit_lock);
    struct jit_method *state = jit_method_of(code->method);
    if (state->fruitless_retirements == MOST_FRUITLESS_RETIREMENTS) return;
    state->fruitless_retirements++;
    code_retire(code, "keeps returning to the interpreter");
}

// Returns NULL if the method will never be compiled.
static struct jit_method *take_report(struct method *method) {
    struct prepared_method *prepared = method->prepared;
    struct jit_method *state = vm.flags.UseCompiler ? jit_method_of(method) : NULL;
    if (!state || prepared->traits & PREPARED_HAS_JSR ||
        (LOAD_RELAXED(&state->refused) && LOAD_RELAXED(&state->loop_refused))) {
        prepared->countdown = INT32_MAX;
        return NULL;
    }
    prepared->countdown = REPORT_INTERVAL_TICKS;
    state->reports++;
    return state;
}

static void request_entry(struct thread *thread, struct method *method) {
    if (!LOAD_RELAXED(&method->compiled)) compile_queue_add(thread, method, NORMAL_ENTRY);
}

void jit_method_is_hot(struct thread *thread, struct method *method) {
    if (take_report(method)) request_entry(thread, method);
}

// Takes no lock: code is freed only while the world is stopped.
static struct compiled_code *find_loop_entry(const struct jit_method *state, unsigned bci) {
    struct compiled_code *code = LOAD_ACQUIRE(&state->loop_entries);
    while (code && code->osr_bci != (int32_t)bci) code = LOAD_ACQUIRE(&code->next_loop_entry);
    return code;
}

// Short runs end by themselves, and the next one gets the method's own code.
static bool has_looped_long(struct jit_method *state, const struct prepared_method *prepared) {
    if (state->invocations_seen != prepared->invocations) state->loop_ticks = 0;
    state->invocations_seen = prepared->invocations;
    state->loop_ticks += REPORT_INTERVAL_TICKS;
    return state->loop_ticks >= vm.flags.BackEdgeThreshold;
}

struct compiled_code *jit_loop_is_hot(struct thread *thread, struct method *method, unsigned bci) {
    struct jit_method *state = take_report(method);
    if (!state) return NULL;
    if (method->prepared->invocations > 1) request_entry(thread, method);
    if (!vm.flags.UseOnStackReplacement || thread->frame->stack_slots) return NULL;

    if (!find_loop_entry(state, bci) && has_looped_long(state, method->prepared)) {
        state->loop_ticks = 0;
        compile_queue_add(thread, method, (int32_t)bci);
    }
    struct compiled_code *code = find_loop_entry(state, bci);
    if (!code) return NULL;
    char *lowest_sp =
        (char *)__builtin_frame_address(0) - code->frame_bytes - LOOP_ENTRY_STACK_BYTES;
    return lowest_sp > thread->stack_limit ? code : NULL;
}
