// The interpreter's loop: one threaded handler for each instruction of prepared code.
//
// `pc` and `sp` live in registers, and SAVE puts them in the frame before anything that can reach
// a safepoint. The reference map then describes the state before the instruction, so a handler
// changes no operand until it is past its last safepoint. Calls and returns between interpreted
// methods stay inside the loop.
#include "heap/access.h"
#include "interp/slow.h"
#include "runtime/arithmetic.h"
#include "runtime/call.h"
#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/monitor.h"

ALWAYS_INLINE void profile_type(struct type_profile *profile, uint32_t type_id) {
    if (LIKELY(profile->type_ids[0] == type_id)) {
        profile->counts[0]++;
    } else if (profile->type_ids[1] == type_id) {
        profile->counts[1]++;
    } else if (profile->type_ids[1]) {
        profile->others++;
    } else {
        unsigned row = profile->type_ids[0] != 0;
        profile->type_ids[row] = type_id;
        profile->counts[row] = 1;
    }
}

// `object` is not null.
ALWAYS_INLINE bool test_type(struct type_site *site, const struct object *object) {
    profile_type(&site->profile, object_type(object));
    bool passes = class_is_subtype(class_of(object), site->class);
    if (!passes) site->saw_failure = true;
    return passes;
}

// `pairs` holds keys and offsets. Returns the number of the case for `key`, or -1.
static inline int32_t find_case(const int32_t *pairs, int32_t count, int32_t key) {
    for (int32_t low = 0, high = count; low < high;) {
        int32_t middle = (low + high) / 2, found = pairs[(size_t)middle * 2];
        if (found == key) return middle;
        if (found < key)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

// clang-format off
#define HANDLER(name) op_##name:
#define DISPATCH() goto *handlers[LOAD_ACQUIRE(pc)]
#define NEXT(length) do { pc += (length); DISPATCH(); } while (0)
#define SAVE() (frame->pc = pc, frame->stack_slots = (uint16_t)(sp - frame_operands(frame)))
#define CHECK_EXCEPTION() do { if (UNLIKELY(thread->exception)) goto unwind; } while (0)
#define THROW(call) do { SAVE(); call; goto unwind; } while (0)
#define NULL_CHECK(object) do { if (UNLIKELY(!(object))) goto null_pointer; } while (0)
#define SITE(type) ((struct type *)site_of(prepared, pc))

// Replaces `pops` operand slots with a result of `pushes` slots.
#define RESULT(pops, pushes, value, length) { \
    sp[-(pops)] = (value); sp += (pushes) - (pops); NEXT(length); }

#define LOCAL_HANDLERS(suffix, index, length) \
    HANDLER(ILOAD##suffix) HANDLER(FLOAD##suffix) HANDLER(ALOAD##suffix) \
        RESULT(0, 1, locals[index], length) \
    HANDLER(LLOAD##suffix) HANDLER(DLOAD##suffix) RESULT(0, 2, locals[index], length) \
    HANDLER(ISTORE##suffix) HANDLER(FSTORE##suffix) HANDLER(ASTORE##suffix) \
        locals[index] = *--sp; NEXT(length); \
    HANDLER(LSTORE##suffix) HANDLER(DSTORE##suffix) locals[index] = *(sp -= 2); NEXT(length);

#define INT_OP(name, value) HANDLER(name) { \
    int32_t a = sp[-2].i, b = sp[-1].i; RESULT(2, 1, int_slot(value), 1) }
#define LONG_OP(name, value) HANDLER(name) { \
    int64_t a = sp[-4].j, b = sp[-2].j; RESULT(4, 2, long_slot(value), 1) }
#define LONG_SHIFT(name, value) HANDLER(name) { \
    int64_t a = sp[-3].j; int b = sp[-1].i & 63; RESULT(3, 2, long_slot(value), 1) }
#define FLOAT_OP(name, value) HANDLER(name) { \
    float a = sp[-2].f, b = sp[-1].f; RESULT(2, 1, float_slot(value), 1) }
#define DOUBLE_OP(name, value) HANDLER(name) { \
    double a = sp[-4].d, b = sp[-2].d; RESULT(4, 2, double_slot(value), 1) }
#define DIVISION(name, pops, member, make, function) HANDLER(name) \
    if (UNLIKELY(!sp[-(pops) / 2].member)) THROW(throw_divide_by_zero(thread)); \
    RESULT(pops, (pops) / 2, make(function(sp[-(pops)].member, sp[-(pops) / 2].member)), 1)

// Declares `array` and `index`, from beneath a value of `value_slots`.
#define ELEMENT(value_slots) \
    struct object *array = sp[-2 - (value_slots)].ref; \
    int32_t index = sp[-1 - (value_slots)].i; \
    NULL_CHECK(array); \
    if (UNLIKELY((uint32_t)index >= (uint32_t)array_length(array))) \
        THROW(throw_array_index(thread, index, array_length(array)))
#define ARRAY_LOAD(type, slots, make) { \
    ELEMENT(0); RESULT(2, slots, make(ELEMENTS(type, array)[index]), 1) }
#define ARRAY_STORE(type, slots, value) { \
    ELEMENT(slots); ELEMENTS(type, array)[index] = (type)(value); sp -= 2 + (slots); NEXT(1); }

// Every load acquires and every store releases, so only volatile stores need more.
#define LOAD(type, address) LOAD_ACQUIRE((type *)(address))
#define GETFIELD(slots, value) { \
    NULL_CHECK(sp[-1].ref); \
    void *address = object_field(sp[-1].ref, operand_u2(pc)); \
    RESULT(1, slots, value, 3) }
#define LOAD_0_GETFIELD(value) { \
    if (UNLIKELY(!locals[0].ref)) goto op_ALOAD_0; \
    void *address = object_field(locals[0].ref, operand_u2(pc + 1)); \
    RESULT(0, 1, value, 4) }
#define PUTFIELD(slots, store) { \
    NULL_CHECK(sp[-1 - (slots)].ref); \
    void *address = object_field(sp[-1 - (slots)].ref, operand_u2(pc)); \
    store; sp -= 1 + (slots); NEXT(3); }
#define GETSTATIC(slots, value) { \
    void *address = object_field(*SITE(static_site)->mirror, SITE(static_site)->offset); \
    RESULT(0, slots, value, 3) }

#define JUMP(offset) do { \
    int32_t distance = (offset); \
    pc += distance; \
    if (distance <= 0 && UNLIKELY(--prepared->countdown < 0 || LOAD_RELAXED(&mutator->poll))) \
        goto loop_event; \
    DISPATCH(); } while (0)
#define BRANCH(name, pops, condition) HANDLER(name) { \
    struct branch_site *site = SITE(branch_site); \
    sp -= (pops); \
    if (condition) { site->taken++; JUMP(site->offset); } \
    site->not_taken++; NEXT(3); }

// Declares `site`, and counts the call.
#define CALL_SITE() \
    struct call_site *site = SITE(call_site); \
    site->count++; \
    arguments = sp - site->argument_slots
#define INVOKE(method) do { \
    callee = (method); \
    frame->pc = pc; \
    frame->stack_slots = (uint16_t)(arguments - frame_operands(frame)); \
    frame->resume = site->resume; \
    goto call; } while (0)
#define CHECK_IMPLEMENTS(condition, interface) do { \
    if (UNLIKELY(!(condition))) \
        THROW(throw_not_implementor(thread, class_of(arguments->ref), interface)); } while (0)

// NOLINTNEXTLINE(readability-function-size, readability-function-cognitive-complexity)
union slot interpret(struct thread *thread, const struct frame *base, struct method *callee,
                     union slot *arguments, union slot result) {
    static const void *const handlers[QUICK_OPCODE_LIMIT] = {
#define OPCODE(name, ...) &&op_##name,
#include "class/bytecode.def"
#undef OPCODE
#define QUICK(name) &&op_##name,
#include "interp/quick.def"
#undef QUICK
    };
    struct mutator *const mutator = &thread->mutator;
    struct frame *frame;
    struct prepared_method *prepared;
    const uint8_t *pc;
    union slot *locals, *sp;
    if (!callee) goto returned;

call: // `callee`, with `arguments` on top of thread->frame
    if (UNLIKELY(arguments > thread->frame_limit)) {
        result = call_past_limit(thread, callee, arguments);
        goto returned;
    }
    if (LOAD_RELAXED(&callee->compiled)) {
    call_compiled:
        result = compiled_call(thread, callee, arguments);
        goto returned;
    }
    if (UNLIKELY(callee->kind != METHOD_BYTECODE)) {
        union slot outcome = NO_RESULT;
        callee = call_without_bytecode(thread, callee, arguments, &outcome);
        if (callee) goto call;
        result = outcome;
        goto returned;
    }
    prepared = LOAD_ACQUIRE(&callee->prepared);
    if (UNLIKELY(!prepared)) prepared = method_prepare(callee);
    locals = arguments;
    frame = frame_push(thread, callee, locals + prepared->local_slots);
    frame->resume = 0;
    prepared->invocations++;
    if (UNLIKELY(--prepared->countdown < 0 || (prepared->traits | LOAD_RELAXED(&mutator->poll)))) {
        enum entry entry = frame_enter(thread, frame);
        if (entry == ENTRY_COMPILED) goto call_compiled;
        if (entry == ENTRY_FAILED) goto returned;
    }
    sp = frame_operands(frame);
    pc = prepared->code;
    DISPATCH();

returned: // `result` or an exception, to thread->frame
    frame = thread->frame;
    if (UNLIKELY(thread->exception)) goto unwind_top;
resume:
    if (UNLIKELY(frame == base)) return result;
    prepared = frame->method->prepared;
    locals = (union slot *)frame - prepared->local_slots;
    sp = frame_top(frame);
    *sp = result;
    sp += frame->resume >> RESUME_SLOTS_SHIFT;
    pc = frame->pc;
    NEXT(frame->resume & RESUME_LENGTH_MASK);

null_pointer:
    THROW(throw_null_pointer(thread));
unwind: // the pending exception, from the saved pc
    frame = thread->frame;
unwind_top:
    for (; frame != base; thread->frame = frame = frame_caller(frame)) {
        frame->stack_slots = 0;
        prepared = frame->method->prepared;
        int handler = exception_find_handler(thread, frame->method, (unsigned)frame_bci(frame));
        if (handler >= 0) {
            prepared->caught++;
            locals = frame_locals(frame);
            sp = frame_operands(frame);
            sp++->ref = exception_take(thread);
            pc = prepared->code + handler;
            DISPATCH();
        }
        if (prepared->traits) frame_unlock(thread, frame);
    }
    return NO_RESULT;

loop_event: // at the target of a backward branch
    SAVE();
    thread_poll(thread);
    CHECK_EXCEPTION();
    if (prepared->countdown < 0) {
        struct compiled_code *code = jit_loop_is_hot(thread, frame->method, (unsigned)frame_bci(frame));
        if (code && !frame->stack_slots) {
            thread->frame = frame_caller(frame);
            result = compiled_enter_osr(thread, code, locals);
            goto returned;
        }
    }
    DISPATCH();

    // Instructions that are not yet linked. A null passes a type check with no linking.
    HANDLER(CHECKCAST) if (!sp[-1].ref) goto op_CHECKCAST_LINKED; goto link;
    HANDLER(INSTANCEOF) if (!sp[-1].ref) goto op_INSTANCEOF_LINKED; goto link;
    HANDLER(LDC) HANDLER(LDC_W) HANDLER(LDC2_W) HANDLER(NEW) HANDLER(ANEWARRAY)
    HANDLER(GETSTATIC) HANDLER(PUTSTATIC) HANDLER(GETFIELD) HANDLER(PUTFIELD)
    HANDLER(INVOKEVIRTUAL) HANDLER(INVOKESPECIAL) HANDLER(INVOKESTATIC)
    HANDLER(INVOKEINTERFACE) HANDLER(INVOKEDYNAMIC)
    link: {
        SAVE();
        unsigned quick = link_instruction(thread, frame->method, (unsigned)(pc - prepared->code));
        if (!quick) goto unwind;
        goto *handlers[quick];
    }

    // Constants
    HANDLER(NOP) NEXT(1);
    HANDLER(ACONST_NULL) HANDLER(ICONST_0) HANDLER(FCONST_0) RESULT(0, 1, NO_RESULT, 1)
    HANDLER(ICONST_M1) HANDLER(ICONST_1) HANDLER(ICONST_2) HANDLER(ICONST_3) HANDLER(ICONST_4)
    HANDLER(ICONST_5) RESULT(0, 1, int_slot(*pc - OP_ICONST_0), 1)
    HANDLER(LCONST_0) HANDLER(LCONST_1) RESULT(0, 2, long_slot(*pc - OP_LCONST_0), 1)
    HANDLER(FCONST_1) HANDLER(FCONST_2) RESULT(0, 1, float_slot((float)(*pc - OP_FCONST_0)), 1)
    HANDLER(DCONST_0) HANDLER(DCONST_1) RESULT(0, 2, double_slot(*pc - OP_DCONST_0), 1)
    HANDLER(BIPUSH) RESULT(0, 1, int_slot((int8_t)pc[1]), 2)
    HANDLER(SIPUSH) RESULT(0, 1, int_slot((int16_t)read_u2(pc + 1)), 3)
    HANDLER(LDC_LINKED)
        RESULT(0, 1, *((struct constant_site *)numbered_site(prepared, pc[1]))->value, 2)
    HANDLER(LDC_W_LINKED) RESULT(0, 1, *SITE(constant_site)->value, 3)
    HANDLER(LDC2_W_LINKED) RESULT(0, 2, SITE(constant_site)->number, 3)

    // Locals
    LOCAL_HANDLERS(, pc[1], 2)
    LOCAL_HANDLERS(_0, 0, 1)
    LOCAL_HANDLERS(_1, 1, 1)
    LOCAL_HANDLERS(_2, 2, 1)
    LOCAL_HANDLERS(_3, 3, 1)
    HANDLER(IINC) locals[pc[1]] = int_slot(locals[pc[1]].i + (int8_t)pc[2]); NEXT(3);
    HANDLER(WIDE)
        if (pc[1] == OP_RET) JUMP((int32_t)(prepared->code + locals[read_u2(pc + 2)].i / 2 - pc));
    HANDLER(STORE_TRACKING)
        SAVE();
        sp = access_local(frame);
        NEXT(bytecode_length(frame->method->code, (unsigned)(pc - prepared->code)));

    // The operand stack
    HANDLER(POP) sp--; NEXT(1);
    HANDLER(POP2) sp -= 2; NEXT(1);
    HANDLER(DUP) RESULT(0, 1, sp[-1], 1)
    HANDLER(DUP_X1) sp[0] = sp[-1]; sp[-1] = sp[-2]; sp[-2] = sp[0]; sp++; NEXT(1);
    HANDLER(DUP2) sp[0] = sp[-2]; sp[1] = sp[-1]; sp += 2; NEXT(1);
    HANDLER(DUP_X2) HANDLER(DUP2_X1) HANDLER(DUP2_X2) HANDLER(SWAP)
        sp = shuffle_operands(sp, &opcode_table[*pc]);
        NEXT(1);

    // Arithmetic
    INT_OP(IADD, a + b) INT_OP(ISUB, a - b) INT_OP(IMUL, a * b)
    INT_OP(IAND, a & b) INT_OP(IOR, a | b) INT_OP(IXOR, a ^ b)
    INT_OP(ISHL, (int32_t)((uint32_t)a << (b & 31))) INT_OP(ISHR, a >> (b & 31))
    INT_OP(IUSHR, (int32_t)((uint32_t)a >> (b & 31)))
    LONG_OP(LADD, a + b) LONG_OP(LSUB, a - b) LONG_OP(LMUL, a * b)
    LONG_OP(LAND, a & b) LONG_OP(LOR, a | b) LONG_OP(LXOR, a ^ b)
    LONG_SHIFT(LSHL, (int64_t)((uint64_t)a << b)) LONG_SHIFT(LSHR, a >> b)
    LONG_SHIFT(LUSHR, (int64_t)((uint64_t)a >> b))
    FLOAT_OP(FADD, a + b) FLOAT_OP(FSUB, a - b) FLOAT_OP(FMUL, a * b) FLOAT_OP(FDIV, a / b)
    FLOAT_OP(FREM, fmodf(a, b))
    DOUBLE_OP(DADD, a + b) DOUBLE_OP(DSUB, a - b) DOUBLE_OP(DMUL, a * b) DOUBLE_OP(DDIV, a / b)
    DOUBLE_OP(DREM, fmod(a, b))
    DIVISION(IDIV, 2, i, int_slot, java_int_divide)
    DIVISION(IREM, 2, i, int_slot, java_int_remainder)
    DIVISION(LDIV, 4, j, long_slot, java_long_divide)
    DIVISION(LREM, 4, j, long_slot, java_long_remainder)
    HANDLER(INEG) RESULT(1, 1, int_slot(-sp[-1].i), 1)
    HANDLER(LNEG) RESULT(2, 2, long_slot(-sp[-2].j), 1)
    HANDLER(FNEG) RESULT(1, 1, float_slot(-sp[-1].f), 1)
    HANDLER(DNEG) RESULT(2, 2, double_slot(-sp[-2].d), 1)
    HANDLER(LCMP) RESULT(4, 1, int_slot((sp[-4].j > sp[-2].j) - (sp[-4].j < sp[-2].j)), 1)
    HANDLER(FCMPL) RESULT(2, 1, int_slot(java_compare(sp[-2].f, sp[-1].f, -1)), 1)
    HANDLER(FCMPG) RESULT(2, 1, int_slot(java_compare(sp[-2].f, sp[-1].f, 1)), 1)
    HANDLER(DCMPL) RESULT(4, 1, int_slot(java_compare(sp[-4].d, sp[-2].d, -1)), 1)
    HANDLER(DCMPG) RESULT(4, 1, int_slot(java_compare(sp[-4].d, sp[-2].d, 1)), 1)

    // Conversions
    HANDLER(I2L) RESULT(1, 2, long_slot(sp[-1].i), 1)
    HANDLER(I2F) RESULT(1, 1, float_slot((float)sp[-1].i), 1)
    HANDLER(I2D) RESULT(1, 2, double_slot(sp[-1].i), 1)
    HANDLER(L2I) sp--; NEXT(1);
    HANDLER(L2F) RESULT(2, 1, float_slot((float)sp[-2].j), 1)
    HANDLER(L2D) RESULT(2, 2, double_slot((double)sp[-2].j), 1)
    HANDLER(F2I) RESULT(1, 1, int_slot(java_to_int(sp[-1].f)), 1)
    HANDLER(F2L) RESULT(1, 2, long_slot(java_to_long(sp[-1].f)), 1)
    HANDLER(F2D) RESULT(1, 2, double_slot(sp[-1].f), 1)
    HANDLER(D2I) RESULT(2, 1, int_slot(java_to_int(sp[-2].d)), 1)
    HANDLER(D2L) RESULT(2, 2, long_slot(java_to_long(sp[-2].d)), 1)
    HANDLER(D2F) RESULT(2, 1, float_slot((float)sp[-2].d), 1)
    HANDLER(I2B) RESULT(1, 1, int_slot((int8_t)sp[-1].i), 1)
    HANDLER(I2C) RESULT(1, 1, int_slot((uint16_t)sp[-1].i), 1)
    HANDLER(I2S) RESULT(1, 1, int_slot((int16_t)sp[-1].i), 1)

    // Branches
    BRANCH(IFEQ, 1, sp[0].i == 0) BRANCH(IFNE, 1, sp[0].i != 0)
    BRANCH(IFLT, 1, sp[0].i < 0) BRANCH(IFGE, 1, sp[0].i >= 0)
    BRANCH(IFGT, 1, sp[0].i > 0) BRANCH(IFLE, 1, sp[0].i <= 0)
    BRANCH(IF_ICMPEQ, 2, sp[0].i == sp[1].i) BRANCH(IF_ICMPNE, 2, sp[0].i != sp[1].i)
    BRANCH(IF_ICMPLT, 2, sp[0].i < sp[1].i) BRANCH(IF_ICMPGE, 2, sp[0].i >= sp[1].i)
    BRANCH(IF_ICMPGT, 2, sp[0].i > sp[1].i) BRANCH(IF_ICMPLE, 2, sp[0].i <= sp[1].i)
    BRANCH(IF_ACMPEQ, 2, sp[0].ref == sp[1].ref) BRANCH(IF_ACMPNE, 2, sp[0].ref != sp[1].ref)
    BRANCH(IFNULL, 1, !sp[0].ref) BRANCH(IFNONNULL, 1, sp[0].ref)
    BRANCH(GOTO, 0, true)
    HANDLER(JSR_W)
        *sp++ = int_slot((int32_t)(pc + 5 - prepared->code) * 2 + RETURN_ADDRESS_TAG);
    HANDLER(GOTO_W) JUMP((int32_t)read_u4(pc + 1));
    HANDLER(JSR)
        *sp++ = int_slot((int32_t)(pc + 3 - prepared->code) * 2 + RETURN_ADDRESS_TAG);
        JUMP((int16_t)read_u2(pc + 1));
    HANDLER(RET) JUMP((int32_t)(prepared->code + locals[pc[1]].i / 2 - pc));
    HANDLER(TABLESWITCH) {
        const int32_t *operands = switch_operands(pc); // site, low, high, offsets
        struct switch_site *site = numbered_site(prepared, (size_t)operands[0]);
        uint32_t number = (uint32_t)((--sp)->i - operands[1]);
        if (number > (uint32_t)(operands[2] - operands[1])) {
            site->default_count++;
            JUMP(site->default_offset);
        }
        site->counts[number]++;
        JUMP(operands[3 + number]);
    }
    HANDLER(LOOKUPSWITCH) {
        const int32_t *operands = switch_operands(pc); // site, count, pairs
        struct switch_site *site = numbered_site(prepared, (size_t)operands[0]);
        int32_t number = find_case(operands + 2, operands[1], (--sp)->i);
        if (number < 0) {
            site->default_count++;
            JUMP(site->default_offset);
        }
        site->counts[number]++;
        JUMP(operands[3 + 2 * number]);
    }

    // Arrays
    HANDLER(ARRAYLENGTH) NULL_CHECK(sp[-1].ref); RESULT(1, 1, int_slot(array_length(sp[-1].ref)), 1)
    HANDLER(BALOAD) ARRAY_LOAD(int8_t, 1, int_slot)
    HANDLER(CALOAD) ARRAY_LOAD(uint16_t, 1, int_slot)
    HANDLER(SALOAD) ARRAY_LOAD(int16_t, 1, int_slot)
    HANDLER(IALOAD) HANDLER(FALOAD) ARRAY_LOAD(int32_t, 1, int_slot)
    HANDLER(LALOAD) HANDLER(DALOAD) ARRAY_LOAD(int64_t, 2, long_slot)
    HANDLER(AALOAD) {
        ELEMENT(0);
        RESULT(2, 1, ref_slot(ref_load(mutator, array_slot(mutator, array, index))), 1)
    }
    HANDLER(BASTORE)
        ARRAY_STORE(int8_t, 1, class_of(array)->element_type == TYPE_BOOLEAN ? sp[-1].i & 1 : sp[-1].i)
    HANDLER(CASTORE) HANDLER(SASTORE) ARRAY_STORE(int16_t, 1, sp[-1].i)
    HANDLER(IASTORE) HANDLER(FASTORE) ARRAY_STORE(int32_t, 1, sp[-1].i)
    HANDLER(LASTORE) HANDLER(DASTORE) ARRAY_STORE(int64_t, 2, sp[-2].j)
    HANDLER(AASTORE) {
        ELEMENT(1);
        struct object *value = sp[-1].ref;
        if (value && UNLIKELY(!class_is_subtype(class_of(value), class_of(array)->component)))
            THROW(throw_array_store(thread, class_of(value)));
        ref_store(mutator, array_slot(mutator, array, index), value);
        sp -= 3;
        NEXT(1);
    }

    // Fields
    HANDLER(GETFIELD_BYTE) GETFIELD(1, int_slot(LOAD(int8_t, address)))
    HANDLER(GETFIELD_CHAR) GETFIELD(1, int_slot(LOAD(uint16_t, address)))
    HANDLER(GETFIELD_SHORT) GETFIELD(1, int_slot(LOAD(int16_t, address)))
    HANDLER(GETFIELD_INT) GETFIELD(1, int_slot(LOAD(int32_t, address)))
    HANDLER(GETFIELD_LONG) GETFIELD(2, long_slot(LOAD(int64_t, address)))
    HANDLER(GETFIELD_REFERENCE) GETFIELD(1, ref_slot(ref_load(mutator, address)))
    HANDLER(GETFIELD_REFERENT) GETFIELD(1, ref_slot(ref_load_referent(mutator, address)))
    HANDLER(LOAD_0_GETFIELD_INT) LOAD_0_GETFIELD(int_slot(LOAD(int32_t, address)))
    HANDLER(LOAD_0_GETFIELD_REFERENCE) LOAD_0_GETFIELD(ref_slot(ref_load(mutator, address)))
    HANDLER(LOAD_0_GETFIELD) fuse_with_getfield((uint8_t *)pc); goto op_ALOAD_0;
    HANDLER(PUTFIELD_BOOLEAN) PUTFIELD(1, STORE_RELEASE((int8_t *)address, sp[-1].i & 1))
    HANDLER(PUTFIELD_BYTE) PUTFIELD(1, STORE_RELEASE((int8_t *)address, (int8_t)sp[-1].i))
    HANDLER(PUTFIELD_SHORT) PUTFIELD(1, STORE_RELEASE((int16_t *)address, (int16_t)sp[-1].i))
    HANDLER(PUTFIELD_INT) PUTFIELD(1, STORE_RELEASE((int32_t *)address, sp[-1].i))
    HANDLER(PUTFIELD_LONG) PUTFIELD(2, STORE_RELEASE((int64_t *)address, sp[-2].j))
    HANDLER(PUTFIELD_REFERENCE) PUTFIELD(1, ref_store(mutator, address, sp[-1].ref))
    HANDLER(GETSTATIC_BYTE) GETSTATIC(1, int_slot(LOAD(int8_t, address)))
    HANDLER(GETSTATIC_INT) GETSTATIC(1, int_slot(LOAD(int32_t, address)))
    HANDLER(GETSTATIC_LONG) GETSTATIC(2, long_slot(LOAD(int64_t, address)))
    HANDLER(GETSTATIC_REFERENCE) GETSTATIC(1, ref_slot(ref_load(mutator, address)))
    HANDLER(FIELD_SLOWLY) SAVE(); sp = access_field(thread, frame); CHECK_EXCEPTION(); NEXT(3);

    // Objects
    HANDLER(NEW_LINKED) {
        const struct class *class = SITE(allocation_site)->class;
        struct object *object = mutator_try_allocate(mutator, class->type_id, class->instance_bytes);
        if (UNLIKELY(!object)) {
            SAVE();
            if (!(object = allocate_object(thread, class->type_id, class->instance_bytes))) goto unwind;
        }
        RESULT(0, 1, ref_slot(object), 3)
    }
    HANDLER(NEWARRAY)
        SAVE();
        if (!(sp[-1].ref = new_primitive_array(thread, pc[1], sp[-1].i))) goto unwind;
        NEXT(2);
    HANDLER(ANEWARRAY_LINKED)
        SAVE();
        if (!(sp[-1].ref = new_array(thread, SITE(allocation_site)->class, sp[-1].i))) goto unwind;
        NEXT(3);
    HANDLER(MULTIANEWARRAY) SAVE(); sp = allocate_multi_array(thread, frame); CHECK_EXCEPTION(); NEXT(4);
    HANDLER(CHECKCAST_LINKED)
        if (!sp[-1].ref)
            SITE(type_site)->saw_null = true;
        else if (UNLIKELY(!test_type(SITE(type_site), sp[-1].ref)))
            THROW(throw_class_cast(thread, class_of(sp[-1].ref), SITE(type_site)->class));
        NEXT(3);
    HANDLER(INSTANCEOF_LINKED)
        if (!sp[-1].ref) SITE(type_site)->saw_null = true;
        RESULT(1, 1, int_slot(sp[-1].ref && test_type(SITE(type_site), sp[-1].ref)), 3)
    HANDLER(ATHROW) NULL_CHECK(sp[-1].ref); THROW(thread->exception = sp[-1].ref);
    HANDLER(MONITORENTER)
        NULL_CHECK(sp[-1].ref);
        SAVE();
        monitor_enter(thread, (--sp)->ref);
        CHECK_EXCEPTION();
        lock_balance(frame->method, locals)->j++;
        NEXT(1);
    HANDLER(MONITOREXIT)
        NULL_CHECK(sp[-1].ref);
        if (UNLIKELY(!monitor_exit(thread, sp[-1].ref))) THROW(throw_not_owner(thread));
        lock_balance(frame->method, locals)->j--;
        sp--;
        NEXT(1);

    // Calls
    HANDLER(CALL_STATIC) { CALL_SITE(); INVOKE(site->method); }
    HANDLER(CALL_OBJECT_INIT)
        if (UNLIKELY(class_of(sp[-1].ref)->traits & CLASS_FINALIZABLE)) goto op_CALL_DIRECT;
        SITE(call_site)->count++;
        sp--;
        NEXT(3);
    HANDLER(CALL_DIRECT) { CALL_SITE(); NULL_CHECK(arguments->ref); INVOKE(site->method); }
    HANDLER(CALL_VIRTUAL) {
        CALL_SITE();
        NULL_CHECK(arguments->ref);
        uint32_t type_id = object_type(arguments->ref);
        profile_type(&site->receivers, type_id);
        INVOKE(type_vtables[type_id][site->method->vtable_index]);
    }
    HANDLER(CALL_INTERFACE) {
        CALL_SITE();
        NULL_CHECK(arguments->ref);
        const struct class *class = class_of(arguments->ref);
        profile_type(&site->receivers, class->type_id);
        if (site->special)
            CHECK_IMPLEMENTS(class_find_interface(class, site->special->receiver_check),
                             site->special->receiver_check);
        const struct interface_entry *entry = class_find_interface(class, site->method->holder);
        CHECK_IMPLEMENTS(entry, site->method->holder);
        INVOKE(entry->methods[site->method->vtable_index]);
    }
    HANDLER(CALL_CHECKED) {
        const struct call_site *site = SITE(call_site);
        arguments = sp - site->argument_slots;
        NULL_CHECK(arguments->ref);
        if (UNLIKELY(!instance_of(arguments->ref, site->special->receiver_check)))
            THROW(throw_wrong_receiver(thread, frame, arguments->ref, site->special->receiver_check));
        if (site->dispatch == DISPATCH_VIRTUAL) goto op_CALL_VIRTUAL;
        goto op_CALL_DIRECT;
    }
    HANDLER(CALL_APPENDING) {
        CALL_SITE();
        if (site->dispatch != DISPATCH_STATIC) NULL_CHECK(arguments->ref);
        sp->ref = *site->special->appendix;
        INVOKE(site->method);
    }

    // Returns
    HANDLER(RETURN_SLOWLY)
        SAVE();
        result = frame_finish(thread, frame);
        thread->frame = frame_caller(frame);
        goto returned;
    HANDLER(IRETURN_BOOLEAN) result = int_slot(sp[-1].i & 1); goto pop_frame;
    HANDLER(LRETURN) HANDLER(DRETURN) result = sp[-2]; goto pop_frame;
    HANDLER(RETURN) result = NO_RESULT; goto pop_frame;
    HANDLER(IRETURN) HANDLER(FRETURN) HANDLER(ARETURN) result = sp[-1];
    pop_frame:
        thread->frame = frame = frame_caller(frame);
        goto resume;
}
// clang-format on
