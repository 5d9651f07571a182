// The fast paths of allocation, subtype tests, locking and polling.
#include "jit/x64/generate.h"
#include "runtime/vm.h"

// Beyond this, an array's size does not go in a displacement.
enum { LONGEST_CONSTANT_ARRAY = 1 << 20 };

static void call_slow_safepoint(struct lowering *lowering, const struct node *node,
                                enum slow_path path) {
    call_slow_path(lowering, path);
    record_site(lowering, node, SITE_SLOW_PATH);
}

// `object` holds the top of the buffer, and SCRATCH the end of the new object.
static struct label claim_from_buffer(struct assembler *as) {
    struct label full = asm_new_label(as);
    asm_alu(as, ALU_CMP, W64, in_register(SCRATCH), AT_THREAD(mutator.tlab_end));
    asm_jump(as, CC_ABOVE, full);
    asm_store(as, W64, AT_THREAD(mutator.tlab_top), SCRATCH);
    return full;
}

// The buffer is zeroed, so the other half of the header needs no store.
static void store_type_id(struct assembler *as, enum reg object, uint32_t type_id) {
    asm_store_imm(as, W32, at(object, TYPE_WORD_OFFSET), (int32_t)(type_id << TYPE_WORD_SHIFT));
}

void generate_new(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    const struct class *class = node->allocation->class;
    enum reg object = define_apart(lowering, node);
    asm_load(as, W64, object, AT_THREAD(mutator.tlab_top));
    asm_lea(as, SCRATCH, at(object, (int32_t) class->instance_bytes));
    struct label full = claim_from_buffer(as);
    store_type_id(as, object, class->type_id);
    struct label done = asm_here(as);

    begin_slow_path(lowering, full);
    asm_store_imm(as, W32, slow_argument(0), (int32_t) class->type_id);
    call_slow_safepoint(lowering, node, SLOW_NEW);
    asm_copy(as, W64, object, SCRATCH);
    end_slow_path(lowering, done);
}

// `reg` is NO_REGISTER for a constant.
static void store_int(struct assembler *as, struct operand to, const struct node *node,
                      enum reg reg) {
    if (reg == NO_REGISTER)
        asm_store_imm(as, W32, to, (int32_t)node->bits);
    else
        asm_store(as, W32, to, reg);
}

void generate_new_array(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    const struct node *type = node->inputs[INPUT_TYPE_ID], *length = node->inputs[INPUT_LENGTH];
    unsigned element_shift = memory_width(node->allocation->element);
    bool fixed = is_constant(length) && (uint64_t)length->bits <= LONGEST_CONSTANT_ARRAY;
    enum reg type_register = is_constant(type) ? NO_REGISTER : use_register(lowering, type);
    enum reg length_register = fixed ? NO_REGISTER : use_register(lowering, length);
    enum reg array = define_apart(lowering, node);

    asm_load(as, W64, array, AT_THREAD(mutator.tlab_top));
    if (fixed) {
        asm_lea(as, SCRATCH, at(array, (int32_t)array_bytes((int32_t)length->bits, element_shift)));
    } else {
        asm_lea(as, SCRATCH,
                at_index(array, length_register, element_shift,
                         ARRAY_ELEMENTS_OFFSET + OBJECT_ALIGNMENT - 1));
        asm_alu_imm(as, ALU_AND, W64, in_register(SCRATCH), -OBJECT_ALIGNMENT);
    }
    struct label full = claim_from_buffer(as);
    if (is_constant(type)) {
        store_type_id(as, array, (uint32_t)type->bits);
    } else {
        asm_imul_imm(as, W32, SCRATCH, in_register(type_register), 1 << TYPE_WORD_SHIFT);
        asm_store(as, W32, at(array, TYPE_WORD_OFFSET), SCRATCH);
    }
    store_int(as, at(array, ARRAY_LENGTH_OFFSET), length, length_register);
    struct label done = asm_here(as);

    begin_slow_path(lowering, full);
    store_int(as, slow_argument(0), type, type_register);
    store_int(as, slow_argument(1), length, length_register);
    call_slow_safepoint(lowering, node, SLOW_NEW_ARRAY);
    asm_copy(as, W64, array, SCRATCH);
    end_slow_path(lowering, done);
}

// One probe says yes to nearly all subtypes: of the interface table, or else of the display, which
// for a supertype that is not in it reads the next field, which is no class.
void generate_is_subtype(struct lowering *lowering, const struct node *node) {
    _Static_assert(offsetof(struct class, interface_table) ==
                       offsetof(struct class, display[NOT_IN_DISPLAY]),
                   "the field after the display is no class");
    struct assembler *as = &lowering->as;
    const struct class *known =
        is_constant(node->inputs[1]) ? (struct class *)node->inputs[1]->bits : NULL;
    bool probes_table = known && class_is_interface(known);
    enum reg class = use_register(lowering, node->inputs[0]);
    enum reg super = use_register(lowering, node->inputs[1]);
    enum reg result = define_apart(lowering, node);
    struct operand probed = AT_FIELD(SCRATCH, struct interface_entry, interface);
    if (probes_table) {
        probe_interface_table(as, class, known);
    } else {
        asm_op(as, X_MOVZX8, W32, SCRATCH, AT_FIELD(super, struct class, display_depth));
        probed = at_index(class, SCRATCH, 3, offsetof(struct class, display));
    }
    asm_load_imm(as, result, 1);
    asm_alu(as, ALU_CMP, W64, probed, in_register(super));

    struct label done = branch_to_slow_path(lowering, CC_NOT_EQUAL);
    if (probes_table) {
        asm_clear(as, result);
        asm_test_zero(as, W64, probed);
    } else {
        asm_alu(as, ALU_CMP, W64, in_register(class), in_register(super));
    }
    asm_jump(as, CC_EQUAL, done);
    asm_store(as, W64, slow_argument(0), class);
    asm_store(as, W64, slow_argument(1), super);
    call_slow_path(lowering, SLOW_IS_SUBTYPE);
    asm_copy(as, W32, result, SCRATCH);
    end_slow_path(lowering, done);
}

// As runtime/monitor.h says, and with a shortcut for the lock that the thread took last.
void generate_monitor_enter(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    enum reg object = use_register(lowering, node->inputs[0]);
    enum reg top = take_temporary(lowering, IR_I64);
    struct label slow = asm_new_label(as), recursive = asm_new_label(as);
    asm_load(as, W64, top, AT_THREAD(lock_top));
    asm_alu(as, ALU_CMP, W64, in_register(top), AT_THREAD(lock_limit));
    asm_jump(as, CC_ABOVE_EQUAL, slow);
    asm_load(as, W64, SCRATCH, at(top, -SLOT_BYTES));
    asm_alu(as, ALU_XOR, W64, in_register(SCRATCH), in_register(object));
    asm_alu_imm(as, ALU_CMP, W64, in_register(SCRATCH), LOCK_RECURSIVE);
    asm_jump(as, CC_BELOW_EQUAL, recursive);
    asm_lock(as);
    asm_op_imm8(as, X_BTS, W32, at(object, 0), __builtin_ctzll(HEADER_LOCKED));
    asm_jump(as, CC_BELOW, slow);
    asm_store(as, W64, at(top, 0), object);
    struct label pushed = asm_here(as);
    asm_alu_imm(as, ALU_ADD, W64, in_register(top), SLOT_BYTES);
    asm_store(as, W64, AT_THREAD(lock_top), top);
    struct label done = asm_here(as);

    begin_slow_path(lowering, recursive);
    asm_lea(as, SCRATCH, at(object, LOCK_RECURSIVE));
    asm_store(as, W64, at(top, 0), SCRATCH);
    asm_jump(as, CC_ALWAYS, pushed);
    asm_bind(as, slow);
    asm_store(as, W64, slow_argument(0), object);
    call_slow_safepoint(lowering, node, SLOW_MONITOR_ENTER);
    end_slow_path(lowering, done);
}

void generate_monitor_exit(struct lowering *lowering, const struct node *node) {
    struct assembler *as = &lowering->as;
    enum reg object = use_register(lowering, node->inputs[0]);
    struct label not_on_top = asm_new_label(as), slow = asm_new_label(as);
    asm_load(as, W64, SCRATCH, AT_THREAD(lock_top));
    asm_alu_imm(as, ALU_SUB, W64, in_register(SCRATCH), SLOT_BYTES);
    asm_alu(as, ALU_CMP, W64, at(SCRATCH, 0), in_register(object));
    asm_jump(as, CC_NOT_EQUAL, not_on_top);
    asm_store(as, W64, AT_THREAD(lock_top), SCRATCH);
    asm_load_imm(as, SCRATCH, (uint32_t)-HEADER_LOCKED);
    asm_lock(as);
    asm_op(as, X_XADD, W32, SCRATCH, at(object, 0));
    asm_test_imm(as, W8, in_register(SCRATCH), HEADER_PARKED);

    struct label done = branch_to_slow_path(lowering, CC_NOT_EQUAL);
    asm_store(as, W64, slow_argument(0), object);
    call_slow_path(lowering, SLOW_MONITOR_WAKE);
    asm_jump(as, CC_ALWAYS, done);

    asm_bind(as, not_on_top);
    asm_load(as, W64, SCRATCH, at(SCRATCH, 0));
    asm_alu(as, ALU_SUB, W64, in_register(SCRATCH), in_register(object));
    asm_alu_imm(as, ALU_CMP, W64, in_register(SCRATCH), LOCK_RECURSIVE);
    asm_jump(as, CC_NOT_EQUAL, slow);
    asm_alu_imm(as, ALU_SUB, W64, AT_THREAD(lock_top), SLOT_BYTES);
    asm_jump(as, CC_ALWAYS, done);

    asm_bind(as, slow);
    asm_store(as, W64, slow_argument(0), object);
    call_slow_path(lowering, SLOW_MONITOR_EXIT);
    if (!node->state) return end_slow_path(lowering, done);
    asm_test_zero(as, W32, in_register(SCRATCH));
    asm_jump(as, CC_NOT_EQUAL, done);
    generate_trap(lowering, node, node->reason);
    end_slow_path(lowering, (struct label){0});
}

enum cc test_poll(struct assembler *as) {
    if (vm.flags.ScavengeALot) return CC_ALWAYS;
    asm_test_zero(as, W32, AT_THREAD(mutator.poll));
    return CC_NOT_EQUAL;
}

void generate_poll(struct lowering *lowering, const struct node *node) {
    struct label done = branch_to_slow_path(lowering, test_poll(&lowering->as));
    call_slow_safepoint(lowering, node, SLOW_POLL);
    end_slow_path(lowering, done);
}
