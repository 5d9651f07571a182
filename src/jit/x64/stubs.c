#include "jit/x64/stubs.h"

#include <cpuid.h>

#include "heap/access.h"
#include "heap/heap.h"
#include "interp/resume.h"
#include "jit/deoptimize.h"
#include "runtime/exception.h"
#include "runtime/monitor.h"
#include "runtime/vm.h"

struct stubs stubs;
struct cpu_features cpu;

// From the return address down to the lowest saved register.
enum { SAVE_AREA_BYTES = (-1 - LOWEST_SLOT) * SLOT_BYTES, MOST_ARGUMENT_SLOTS = 256 };

static const uint8_t kept_for_c_callers[] = {RBP, RBX, R12, R13, R14, R15};

static void slow_poll(struct thread *thread) {
    static uint64_t polls;
    if (vm.flags.ScavengeALot &&
        __atomic_add_fetch(&polls, 1, __ATOMIC_RELAXED) % vm.flags.ScavengeALotInterval == 0)
        heap_collect_young(&thread->mutator, GC_CAUSE_STRESS);
    thread_poll(thread);
}

static union slot poll_keeping_bits(struct thread *thread, union slot result) {
    slow_poll(thread);
    return result;
}

static struct object *poll_keeping_reference(struct thread *thread, struct object *result) {
    HANDLE_SCOPE(thread);
    struct handle *kept = handle_new(thread, result);
    slow_poll(thread);
    return kept->object;
}

static struct object *slow_new(struct thread *thread, uint32_t type_id) {
    return allocate_object(thread, type_id, type_classes[type_id]->instance_bytes);
}

static struct object *slow_new_array(struct thread *thread, uint32_t type_id, int32_t length) {
    return new_array(thread, type_classes[type_id], length);
}

static size_t slow_monitor_exit(struct thread *thread, struct object *object) {
    return monitor_exit(thread, object);
}

static void slow_monitor_wake(UNUSED struct thread *thread, struct object *object) {
    monitor_wake(object);
}

static size_t slow_is_subtype(UNUSED struct thread *thread, const struct class *class,
                              const struct class *super) {
    return class_is_subtype(class, super);
}

static void throw_for_interface_call(struct thread *thread, struct object *receiver,
                                     const struct method *method) {
    throw_not_implementor(thread, class_of(receiver), method->holder);
}

static void *const slow_functions[SLOW_PATH_COUNT] = {
    [SLOW_POLL] = slow_poll,
    [SLOW_NEW] = slow_new,
    [SLOW_NEW_ARRAY] = slow_new_array,
    [SLOW_MONITOR_ENTER] = monitor_enter,
    [SLOW_MONITOR_EXIT] = slow_monitor_exit,
    [SLOW_MONITOR_WAKE] = slow_monitor_wake,
    [SLOW_IS_SUBTYPE] = slow_is_subtype,
};

struct generator {
    struct assembler *as;
    struct label call_runtime, unwind, unwind_saved, save_and_call;
    VECTOR(struct stub_entry) entries;
};

struct stub_entry {
    const void **address;
    struct label label;
};

static void begin_stub(struct generator *generator, void *address) {
    asm_align(generator->as, 16, 15);
    ARENA_PUSH(generator->as->arena, &generator->entries,
               (struct stub_entry){address, asm_here(generator->as)});
}

static void move_stack(struct assembler *as, int32_t bytes) {
    asm_lea(as, RSP, at(RSP, bytes));
}

static void call_c(struct assembler *as, void *function) {
    asm_copy(as, W64, RDI, THREAD_REGISTER);
    if (function) asm_load_pointer(as, SCRATCH, function);
    asm_unary(as, X_CALL, W32, in_register(SCRATCH));
}

static void clear_exit(struct assembler *as) {
    asm_store_imm(as, W64, AT_THREAD(compiled_exit), 0);
}

static void jump_if_exception(struct assembler *as, struct label target) {
    asm_test_zero(as, W64, AT_THREAD(exception));
    asm_jump(as, CC_NOT_EQUAL, target);
}

// The stack pointer is back at the return address.
static void return_from_c(struct generator *generator) {
    jump_if_exception(generator->as, generator->unwind);
    clear_exit(generator->as);
    asm_ret(generator->as);
}

static void tail_call_runtime(struct generator *generator, void *function) {
    asm_load_pointer(generator->as, SCRATCH, function);
    asm_jump(generator->as, CC_ALWAYS, generator->call_runtime);
}

static void generate_entry(struct assembler *as, int32_t stack_slots) {
    int32_t frame_bytes = (stack_slots + 1) * SLOT_BYTES;
    for (size_t i = 0; i < COUNT_OF(kept_for_c_callers); i++) asm_push(as, kept_for_c_callers[i]);
    move_stack(as, -frame_bytes);
    asm_copy(as, W64, THREAD_REGISTER, RDI);
    asm_copy(as, W64, METHOD_REGISTER, RSI);
    asm_copy(as, W64, RAX, RDX);
    asm_copy(as, W64, SCRATCH, RCX);
    if (stack_slots) {
        asm_op(as, X_MOVZX16, W32, RCX, AT_FIELD(METHOD_REGISTER, struct method, argument_slots));
        struct label next_slot = asm_here(as);
        asm_load(as, W64, RDX, at_index(RAX, RCX, 3, -SLOT_BYTES));
        asm_store(as, W64, at_index(RSP, RCX, 3, -(ARGUMENT_REGISTER_COUNT + 1) * SLOT_BYTES), RDX);
        asm_alu_imm(as, ALU_SUB, W32, in_register(RCX), 1);
        asm_alu_imm(as, ALU_CMP, W32, in_register(RCX), ARGUMENT_REGISTER_COUNT);
        asm_jump(as, CC_ABOVE, next_slot);
    }
    for (int slot = 0; slot < ARGUMENT_REGISTER_COUNT; slot++)
        asm_load(as, W64, argument_register(slot), at(RAX, slot * SLOT_BYTES));
    asm_unary(as, X_CALL, W32, in_register(SCRATCH));
    move_stack(as, frame_bytes);
    for (size_t i = COUNT_OF(kept_for_c_callers); i--;) asm_pop(as, kept_for_c_callers[i]);
    asm_ret(as);
}

static void generate_bridge(struct generator *generator) {
    struct assembler *as = generator->as;
    int32_t frame_bytes = (ARGUMENT_REGISTER_COUNT + 1) * SLOT_BYTES;
    asm_store(as, W64, AT_THREAD(compiled_exit), RSP);
    move_stack(as, -frame_bytes);
    for (int slot = 0; slot < ARGUMENT_REGISTER_COUNT; slot++)
        asm_store(as, W64, at_slot(slot), argument_register(slot));
    asm_copy(as, W64, RSI, METHOD_REGISTER);
    asm_copy(as, W64, RDX, RSP);
    asm_load_imm(as, RCX, ARGUMENT_REGISTER_COUNT);
    asm_lea(as, R8, at(RSP, frame_bytes + SLOT_BYTES));
    call_c(as, interp_enter);
    move_stack(as, frame_bytes);
    return_from_c(generator);
}

static void generate_call_runtime(struct generator *generator) {
    struct assembler *as = generator->as;
    asm_bind(as, generator->call_runtime);
    asm_store(as, W64, AT_THREAD(compiled_exit), RSP);
    move_stack(as, -SLOT_BYTES);
    call_c(as, NULL);
    move_stack(as, SLOT_BYTES);
    return_from_c(generator);
}

// class_find_interface, for the class in `class` and the interface in `interface`. Leaves the
// entry in SCRATCH.
static void find_interface(struct assembler *as, enum reg class, enum reg interface, enum reg index,
                           struct label missing) {
    struct label found = asm_new_label(as);
    struct operand entry_interface = AT_FIELD(SCRATCH, struct interface_entry, interface);
    asm_load(as, W32, index, AT_FIELD(interface, struct class, type_id));
    struct label probe = asm_here(as);
    asm_load(as, W32, SCRATCH, AT_FIELD(class, struct class, interface_mask));
    asm_alu(as, ALU_AND, W32, in_register(SCRATCH), in_register(index));
    locate_interface_entry(as, class);
    asm_alu(as, ALU_CMP, W64, entry_interface, in_register(interface));
    asm_jump(as, CC_EQUAL, found);
    asm_alu_imm(as, ALU_ADD, W32, in_register(index), 1);
    asm_test_zero(as, W64, entry_interface);
    asm_jump(as, CC_NOT_EQUAL, probe);
    asm_jump(as, CC_ALWAYS, missing);
    asm_bind(as, found);
}

// R12 to R14 carry no arguments, and are dead at a call.
static void generate_call_interface(struct generator *generator) {
    struct assembler *as = generator->as;
    struct label missing = asm_new_label(as);
    load_type_id(as, RAX, argument_register(0));
    asm_load_pointer(as, SCRATCH, &type_classes);
    asm_load(as, W64, SCRATCH, at(SCRATCH, 0));
    asm_load(as, W64, RAX, at_index(SCRATCH, RAX, 3, 0));
    asm_load(as, W64, R12, AT_FIELD(METHOD_REGISTER, struct method, holder));
    find_interface(as, RAX, R12, R13, missing);
    asm_load(as, W32, RAX, AT_FIELD(METHOD_REGISTER, struct method, vtable_index));
    asm_load(as, W64, SCRATCH, AT_FIELD(SCRATCH, struct interface_entry, methods));
    asm_load(as, W64, METHOD_REGISTER, at_index(SCRATCH, RAX, 3, 0));
    asm_unary(as, X_JMP, W32, AT_FIELD(METHOD_REGISTER, struct method, entry));
    asm_bind(as, missing);
    asm_copy(as, W64, argument_register(1), METHOD_REGISTER);
    tail_call_runtime(generator, throw_for_interface_call);
}

// In a stub, the slots of the calling frame are one higher.
static struct operand slow_argument_in_stub(unsigned index) {
    return at_slot(slow_argument_slot(index) + 1);
}

static void generate_keep_alive(struct generator *generator) {
    _Static_assert(offsetof(struct thread, mutator) == 0, "a thread is passed as its mutator");
    struct assembler *as = generator->as;
    struct label is_null = asm_new_label(as);
    asm_test_zero(as, W64, in_register(SCRATCH));
    asm_jump(as, CC_EQUAL, is_null);
    asm_store(as, W64, slow_argument_in_stub(0), SCRATCH);
    asm_load_pointer(as, SCRATCH, mutator_satb_enqueue);
    asm_jump(as, CC_ALWAYS, generator->save_and_call);
    asm_bind(as, is_null);
    asm_ret(as);
}

// Answers for interfaces without saving every register, and otherwise falls through.
static void generate_interface_test(struct assembler *as) {
    static const uint8_t borrowed[] = {RAX, RCX, RDX};
    struct label missing = asm_new_label(as), done = asm_new_label(as), other = asm_new_label(as);
    struct operand class = slow_argument_in_stub(0), super = slow_argument_in_stub(1);
    asm_load(as, W64, SCRATCH, super);
    asm_test_imm(as, W32, AT_FIELD(SCRATCH, struct class, access), ACC_INTERFACE);
    asm_jump(as, CC_EQUAL, other);
    for (unsigned i = 0; i < COUNT_OF(borrowed); i++)
        asm_store(as, W64, slow_argument_in_stub(SLOW_ARGUMENT_COUNT + i), borrowed[i]);
    asm_load(as, W64, RAX, class);
    asm_copy(as, W64, RCX, SCRATCH);
    find_interface(as, RAX, RCX, RDX, missing);
    asm_load_imm(as, SCRATCH, 1);
    asm_bind(as, done);
    for (unsigned i = 0; i < COUNT_OF(borrowed); i++)
        asm_load(as, W64, borrowed[i], slow_argument_in_stub(SLOW_ARGUMENT_COUNT + i));
    asm_ret(as);
    asm_bind(as, missing);
    asm_clear(as, SCRATCH);
    asm_jump(as, CC_ALWAYS, done);
    asm_bind(as, other);
}

// Here and below, `area` points at the lowest slot.
static struct operand in_save_area(enum reg area, int32_t slot) {
    return at(area, (slot - LOWEST_SLOT) * SLOT_BYTES);
}

static void open_save_area(struct assembler *as, uint32_t registers) {
    asm_store(as, W64, AT_THREAD(compiled_exit), RSP);
    move_stack(as, -SAVE_AREA_BYTES);
    FOR_EACH_REGISTER (reg, registers)
        asm_store(as, W64, in_save_area(RSP, saved_register_slot(reg)), reg);
}

// A frame that makes no calls does not align the stack.
static void align_stack(struct assembler *as) {
    asm_alu_imm(as, ALU_AND, W64, in_register(RSP), -STACK_ALIGNMENT);
}

static void generate_save_and_call(struct generator *generator) {
    struct assembler *as = generator->as;
    asm_bind(as, generator->save_and_call);
    open_save_area(as, ALL_REGISTERS);
    for (unsigned i = 0; i < SLOW_ARGUMENT_COUNT; i++)
        asm_load(as, W64, argument_register(i), in_save_area(RSP, slow_argument_slot(i)));
    asm_copy(as, W64, RBX, RSP);
    align_stack(as);
    call_c(as, NULL);
    jump_if_exception(as, generator->unwind_saved);
    asm_copy(as, W64, SCRATCH, RAX);
    asm_copy(as, W64, RSP, RBX);
    FOR_EACH_REGISTER (reg, ALL_REGISTERS)
        asm_load(as, W64, reg, in_save_area(RSP, saved_register_slot(reg)));
    move_stack(as, SAVE_AREA_BYTES);
    clear_exit(as);
    asm_ret(as);
}

// `function` returns a `struct continuation`, which C does in rax and rdx.
static void continue_as_told(struct assembler *as,
                             struct continuation (*function)(struct thread *)) {
    align_stack(as);
    call_c(as, function);
    clear_exit(as);
    asm_copy(as, W64, RSP, RAX);
    asm_unary(as, X_JMP, W32, in_register(RDX));
}

static void generate_stubs(struct generator *generator) {
    struct assembler *as = generator->as;
    begin_stub(generator, &stubs.enter);
    generate_entry(as, 0);
    begin_stub(generator, &stubs.enter_with_stack_arguments);
    generate_entry(as, MOST_ARGUMENT_SLOTS - ARGUMENT_REGISTER_COUNT);
    begin_stub(generator, &interpreter_bridge);
    generate_bridge(generator);
    begin_stub(generator, &stubs.call_runtime);
    generate_call_runtime(generator);
    begin_stub(generator, &stubs.call_interface);
    generate_call_interface(generator);

    for (int path = 0; path < SLOW_PATH_COUNT; path++) {
        begin_stub(generator, &stubs.slow_paths[path]);
        if (path == SLOW_IS_SUBTYPE) generate_interface_test(as);
        asm_load_pointer(as, SCRATCH, slow_functions[path]);
        asm_jump(as, CC_ALWAYS, generator->save_and_call);
    }
    begin_stub(generator, &stubs.keep_alive);
    generate_keep_alive(generator);
    generate_save_and_call(generator);

    for (int is_reference = 0; is_reference < 2; is_reference++) {
        begin_stub(generator, &stubs.poll_on_return[is_reference]);
        asm_copy(as, W64, argument_register(0), RESULT_REGISTER);
        tail_call_runtime(generator, is_reference ? (void *)poll_keeping_reference
                                                  : (void *)poll_keeping_bits);
    }

    begin_stub(generator, &stubs.unwind);
    asm_bind(as, generator->unwind);
    open_save_area(as, 0);
    asm_bind(as, generator->unwind_saved);
    continue_as_told(as, unwind_compiled_frames);

    begin_stub(generator, &stubs.deoptimize);
    open_save_area(as, ALL_REGISTERS | REGISTER_BIT(SCRATCH));
    continue_as_told(as, deoptimize_top_frame);

    begin_stub(generator, &replacement_bridge);
    asm_load(as, W64, METHOD_REGISTER, AT_FIELD(METHOD_REGISTER, struct method, replacement));
    asm_unary(as, X_JMP, W32, AT_FIELD(METHOD_REGISTER, struct method, entry));

    begin_stub(generator, &stubs.resume);
    asm_pop(as, argument_register(1));
    asm_pop(as, argument_register(0));
    tail_call_runtime(generator, interp_resume);

    begin_stub(generator, &stubs.leave_loop_entry);
    asm_pop(as, RESULT_REGISTER);
    move_stack(as, SLOT_BYTES);
    asm_ret(as);
}

static bool cpu_has_lzcnt(void) {
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && ecx & bit_LZCNT;
}

void stubs_generate(struct code_cache *cache) {
    cpu = (struct cpu_features){
        .avx = vm.flags.UseAVX >= 1 && __builtin_cpu_supports("avx"),
        .avx2 = vm.flags.UseAVX >= 2 && __builtin_cpu_supports("avx2"),
        .baseline = __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("sse4.2"),
        .fma = vm.flags.UseAVX >= 1 && __builtin_cpu_supports("fma"),
        .bmi = vm.flags.UseBMI2Instructions && __builtin_cpu_supports("bmi") &&
               __builtin_cpu_supports("bmi2") && cpu_has_lzcnt(),
    };
    AUTO_ARENA arena = {0};
    struct assembler as = {.arena = &arena, .use_avx = cpu.avx};
    struct generator generator = {.as = &as};
    generator.call_runtime = asm_new_label(&as);
    generator.unwind = asm_new_label(&as);
    generator.unwind_saved = asm_new_label(&as);
    generator.save_and_call = asm_new_label(&as);
    generate_stubs(&generator);

    stubs.bytes = asm_layout(&as);
    stubs.start = code_cache_allocate(cache, stubs.bytes, NULL);
    asm_write(&as, code_cache_writable(cache, stubs.start), stubs.start);
    for (uint32_t i = 0; i < generator.entries.count; i++) {
        const struct stub_entry *entry = &generator.entries.items[i];
        *entry->address = stubs.start + asm_label_offset(&as, entry->label);
    }
}
