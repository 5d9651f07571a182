// Linking an instruction the first time that it runs: from a constant-pool index to a quick opcode.
#include "base/os.h"
#include "interp/prepared.h"
#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/method_handle.h"

struct instruction {
    struct thread *thread;
    struct method *method;
    unsigned bci, opcode, index;
    uint8_t *pc;
    void *site;
    bool provisional; // its class is being initialized, so other threads must still wait for that
};

static bool initialize(struct instruction *at, struct class *class) {
    if (!class_initialize(at->thread, class)) return false;
    at->provisional = !class_is_initialized(class);
    return true;
}

static unsigned link_field(struct instruction *at) {
    static const uint8_t getters[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = OP_GETFIELD_BYTE,
        [TYPE_BYTE] = OP_GETFIELD_BYTE,
        [TYPE_CHAR] = OP_GETFIELD_CHAR,
        [TYPE_SHORT] = OP_GETFIELD_SHORT,
        [TYPE_INT] = OP_GETFIELD_INT,
        [TYPE_FLOAT] = OP_GETFIELD_INT,
        [TYPE_LONG] = OP_GETFIELD_LONG,
        [TYPE_DOUBLE] = OP_GETFIELD_LONG,
        [TYPE_REFERENCE] = OP_GETFIELD_REFERENCE,
    };
    static const uint8_t setters[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = OP_PUTFIELD_BOOLEAN,
        [TYPE_BYTE] = OP_PUTFIELD_BYTE,
        [TYPE_CHAR] = OP_PUTFIELD_SHORT,
        [TYPE_SHORT] = OP_PUTFIELD_SHORT,
        [TYPE_INT] = OP_PUTFIELD_INT,
        [TYPE_FLOAT] = OP_PUTFIELD_INT,
        [TYPE_LONG] = OP_PUTFIELD_LONG,
        [TYPE_DOUBLE] = OP_PUTFIELD_LONG,
        [TYPE_REFERENCE] = OP_PUTFIELD_REFERENCE,
    };
    static const uint8_t static_getters[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = OP_GETSTATIC_BYTE,
        [TYPE_BYTE] = OP_GETSTATIC_BYTE,
        [TYPE_CHAR] = OP_FIELD_SLOWLY,
        [TYPE_SHORT] = OP_FIELD_SLOWLY,
        [TYPE_INT] = OP_GETSTATIC_INT,
        [TYPE_FLOAT] = OP_GETSTATIC_INT,
        [TYPE_LONG] = OP_GETSTATIC_LONG,
        [TYPE_DOUBLE] = OP_GETSTATIC_LONG,
        [TYPE_REFERENCE] = OP_GETSTATIC_REFERENCE,
    };

    const struct field *field = resolve_field(at->thread, at->method, at->index, at->opcode);
    if (!field || ((field->access & ACC_STATIC) && !initialize(at, field->holder))) return 0;
    if (at->opcode == OP_GETSTATIC) {
        *(struct static_site *)at->site =
            (struct static_site){field->holder->mirror, field->offset};
        return static_getters[field->type];
    }
    if (at->opcode == OP_PUTSTATIC || field->offset > UINT16_MAX ||
        (at->opcode == OP_PUTFIELD && (field->access & ACC_VOLATILE)))
        return OP_FIELD_SLOWLY;
    set_operand_u2(at->pc, (uint16_t)field->offset);
    if (at->opcode == OP_PUTFIELD) return setters[field->type];
    return field->traits & FIELD_REFERENT ? OP_GETFIELD_REFERENT : getters[field->type];
}

static unsigned link_constant(struct instruction *at) {
    struct class *class = at->method->holder;
    struct constant_site *site = at->site;
    enum constant_tag tag = constant_tag(class, at->index);
    const union slot *value = &site->number;
    if (tag >= CONSTANT_INTEGER && tag <= CONSTANT_DOUBLE) {
        site->number.bits = constant_number(class, at->index);
    } else {
        struct object **root = resolve_object_constant(at->thread, class, at->index);
        if (!root) return 0;
        if (bytecode_stack_effect(at->method, at->bci).pushes_reference)
            value = (const union slot *)root;
        else
            unbox(*root, &site->number);
    }
    STORE_RELEASE(&site->value, value);
    return at->opcode == OP_LDC     ? OP_LDC_LINKED
           : at->opcode == OP_LDC_W ? OP_LDC_W_LINKED
                                    : OP_LDC2_W_LINKED;
}

static unsigned link_class(struct instruction *at) {
    struct class *class = resolve_class(at->thread, at->method->holder, at->index);
    if (class && at->opcode == OP_ANEWARRAY) class = class_array_of(at->thread, class);
    if (!class) return 0;
    if (at->opcode == OP_CHECKCAST || at->opcode == OP_INSTANCEOF) {
        STORE_RELEASE(&((struct type_site *)at->site)->class, class);
        return at->opcode == OP_CHECKCAST ? OP_CHECKCAST_LINKED : OP_INSTANCEOF_LINKED;
    }
    ((struct allocation_site *)at->site)->class = class;
    if (at->opcode == OP_ANEWARRAY) return OP_ANEWARRAY_LINKED;
    return check_instantiable(at->thread, class) && initialize(at, class) ? OP_NEW_LINKED : 0;
}

// The first outcome is the one that all threads get. A target with no method is a failure, and its
// appendix is the error.
static void publish_call(const struct instruction *at, struct call_target target) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    LOCK_SCOPE(&lock);
    struct call_site *site = at->site;
    if (site->method || site->special) return;
    struct stack_effect effect = bytecode_stack_effect(at->method, at->bci);
    site->argument_slots = effect.pops;
    site->dispatch = (uint8_t)target.dispatch;
    site->resume = resume_after(at->method, at->bci, effect);
    if (target.appendix || target.receiver_check) {
        struct call_target *special = class_alloc(at->method->holder, sizeof *special);
        *special = target;
        STORE_RELEASE(&site->special, special);
    }
    STORE_RELEASE(&site->method, target.method);
}

static bool resolve_dynamic_call(const struct instruction *at) {
    struct thread *thread = at->thread;
    const struct call_site *site = at->site;
    const struct call_target *outcome = LOAD_ACQUIRE(&site->special);
    if (!outcome || outcome->method) {
        struct call_target target = {0};
        if (!link_invoke_dynamic(thread, at->method->holder, at->index, &target)) {
            if (!exception_is(thread->exception, JAVA_LANG(LinkageError))) return false;
            struct object **error = class_add_root(at->method->holder, exception_take(thread));
            target = (struct call_target){.appendix = error};
        }
        publish_call(at, target);
    }
    if (!site->method) thread->exception = *site->special->appendix;
    return site->method;
}

static bool resolve_site(const struct instruction *at) {
    if (at->opcode == OP_INVOKEDYNAMIC) return resolve_dynamic_call(at);
    struct call_target target;
    if (!resolve_call(at->thread, at->method->holder, at->index, at->opcode, &target)) return false;
    publish_call(at, target);
    return true;
}

static unsigned link_call(struct instruction *at) {
    const struct call_site *site = at->site;
    if (!LOAD_ACQUIRE(&site->method) && !resolve_site(at)) return 0;
    const struct method *callee = site->method;
    if (site->special && site->special->appendix) return OP_CALL_APPENDING;
    if (site->dispatch == DISPATCH_STATIC)
        return initialize(at, callee->holder) ? OP_CALL_STATIC : 0;
    if (site->dispatch == DISPATCH_INTERFACE) return OP_CALL_INTERFACE;
    if (site->special) return OP_CALL_CHECKED;
    if (site->dispatch == DISPATCH_VIRTUAL) return OP_CALL_VIRTUAL;
    bool is_object_init = callee->holder == core_classes.object && callee->name == SYMBOL("<init>");
    return is_object_init ? OP_CALL_OBJECT_INIT : OP_CALL_DIRECT;
}

unsigned link_instruction(struct thread *thread, struct method *method, unsigned bci) {
    uint8_t *pc = method->prepared->code + bci;
    unsigned opcode = method->code[bci];
    struct instruction at = {
        .thread = thread,
        .method = method,
        .bci = bci,
        .opcode = opcode,
        .index = bytecode_constant_index(method->code, bci),
        .pc = pc,
        .site = numbered_site(method->prepared, opcode == OP_LDC ? pc[1] : operand_u2(pc)),
    };
    unsigned quick;
    if (opcode_has(opcode, OPCODE_INVOKES))
        quick = link_call(&at);
    else if (opcode >= OP_GETSTATIC && opcode <= OP_PUTFIELD)
        quick = link_field(&at);
    else if (opcode >= OP_LDC && opcode <= OP_LDC2_W)
        quick = link_constant(&at);
    else
        quick = link_class(&at);
    if (quick && !at.provisional) STORE_RELEASE(pc, (uint8_t)quick);
    return quick;
}

void fuse_with_getfield(uint8_t *pc) {
    switch (LOAD_ACQUIRE(pc + 1)) {
    case OP_GETFIELD: break;
    case OP_GETFIELD_INT: STORE_RELEASE(pc, OP_LOAD_0_GETFIELD_INT); break;
    case OP_GETFIELD_REFERENCE: STORE_RELEASE(pc, OP_LOAD_0_GETFIELD_REFERENCE); break;
    default: STORE_RELEASE(pc, OP_ALOAD_0); break;
    }
}
