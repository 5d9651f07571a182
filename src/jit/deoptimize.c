// The frame is read in one go, with its references put in handles. Only then are the objects that
// were optimized away allocated, which may collect; after that nothing does until the interpreter
// has the new frames.
#include "jit/deoptimize.h"

#include "jit/code_log.h"
#include "jit/compiled_frame.h"
#include "jit/policy.h"
#include "jit/x64/stubs.h"
#include "runtime/exception.h"
#include "runtime/monitor.h"

struct saved_value {
    struct handle *handle; // NULL unless it is a reference
    union slot bits;
};

struct saved_field {
    uint32_t offset;
    enum memory_type memory;
    struct saved_value value;
};

struct saved_object {
    struct handle *handle;
    struct class *class;
    int32_t length;
    uint32_t field_count;
    struct saved_field *fields;
};

struct saved_scope {
    struct scope scope;
    struct saved_value *values;
    struct saved_scope *callee;
};

struct saved_frame {
    struct thread *thread;
    struct arena *arena;
    const struct compiled_frame *frame;
    uint32_t object_count, lock_count, held_lock_count;
    struct saved_object *objects;
    struct saved_value *locks;
    struct saved_scope *outermost;
};

static union slot restored(struct saved_value value) {
    return value.handle ? ref_slot(value.handle->object) : value.bits;
}

static struct saved_value save_slot(struct thread *thread, union slot slot, bool is_reference) {
    return (struct saved_value){is_reference ? handle_new(thread, slot.ref) : NULL, slot};
}

static struct saved_value save_value(const struct saved_frame *saved, struct location location) {
    if (location.kind == LOCATED_VIRTUAL)
        return (struct saved_value){.handle = saved->objects[location.value].handle};
    return save_slot(saved->thread, compiled_frame_read(saved->frame, location),
                     location.kind == LOCATED_REFERENCE || location.kind == LOCATED_OBJECT);
}

static void save_objects_and_locks(struct saved_frame *saved, const uint8_t *from) {
    saved->object_count = read_number(&from);
    saved->objects = ARENA_NEW(saved->arena, struct saved_object, saved->object_count);
    for (uint32_t i = 0; i < saved->object_count; i++)
        saved->objects[i].handle = handle_new(saved->thread, NULL);
    for (uint32_t i = 0; i < saved->object_count; i++) {
        struct saved_object *object = &saved->objects[i];
        object->class = (struct class *)read_number(&from);
        object->length = (int32_t)read_number(&from) - 1;
        object->field_count = read_number(&from);
        object->fields = ARENA_NEW(saved->arena, struct saved_field, object->field_count);
        for (uint32_t f = 0; f < object->field_count; f++) {
            object->fields[f].offset = read_number(&from);
            object->fields[f].memory = read_number(&from);
            object->fields[f].value = save_value(saved, read_location(&from));
        }
    }
    saved->lock_count = read_number(&from);
    saved->locks = ARENA_NEW(saved->arena, struct saved_value, saved->lock_count);
    for (uint32_t i = 0; i < saved->lock_count; i++)
        saved->locks[i] = save_value(saved, read_location(&from));
    saved->held_lock_count = (uint32_t)read_number(&from) + saved->frame->code->locks_at_entry;
}

static void save_scopes(struct saved_frame *saved, uint32_t offset) {
    for (; offset; offset = saved->outermost->scope.caller) {
        struct scope scope = read_scope(saved->frame->code->data + offset);
        uint32_t count = scope.local_count + scope.stack_count;
        struct saved_value *values = ARENA_NEW(saved->arena, struct saved_value, count);
        for (uint32_t i = 0; i < count;) {
            struct location location = read_location(&scope.locations);
            if (location.kind == LOCATED_NOWHERE)
                i += location.value;
            else
                values[i++] = save_value(saved, location);
        }
        struct saved_scope *caller = ARENA_NEW(saved->arena, struct saved_scope, 1);
        *caller = (struct saved_scope){scope, values, saved->outermost};
        saved->outermost = caller;
    }
}

static void store_field(struct object *object, const struct saved_field *field) {
    static const uint8_t types[] = {
        [MEMORY_I8] = TYPE_BYTE,   [MEMORY_U8] = TYPE_BYTE,    [MEMORY_I16] = TYPE_SHORT,
        [MEMORY_U16] = TYPE_CHAR,  [MEMORY_I32] = TYPE_INT,    [MEMORY_I64] = TYPE_LONG,
        [MEMORY_F32] = TYPE_FLOAT, [MEMORY_F64] = TYPE_DOUBLE, [MEMORY_REF] = TYPE_REFERENCE,
    };
    object_store(object, field->offset, types[field->memory], restored(field->value));
}

// Returns false, with an exception, if the heap or the lock stack is full.
static bool rebuild_objects_and_locks(const struct saved_frame *saved) {
    struct thread *thread = saved->thread;
    for (uint32_t i = 0; i < saved->object_count; i++) {
        const struct saved_object *object = &saved->objects[i];
        struct class *class = object->class;
        object->handle->object =
            object->length < 0 ? allocate_object(thread, class->type_id, class->instance_bytes)
                               : new_array(thread, class, object->length);
        if (thread->exception) return false;
    }
    for (uint32_t i = 0; i < saved->object_count; i++) {
        const struct saved_object *object = &saved->objects[i];
        for (uint32_t f = 0; f < object->field_count; f++)
            store_field(object->handle->object, &object->fields[f]);
    }
    if (thread->lock_top + saved->lock_count > thread->lock_limit) {
        throw_stack_overflow(thread);
        return false;
    }
    for (uint32_t i = 0; i < saved->lock_count; i++)
        monitor_enter(thread, restored(saved->locks[i]).ref);
    return true;
}

static void push_frames(const struct saved_frame *saved) {
    for (const struct saved_scope *each = saved->outermost; each; each = each->callee) {
        const struct scope *scope = &each->scope;
        struct frame *frame = interp_push_frame(saved->thread, scope->method, scope->bci,
                                                scope->stack_count, scope->resume);
        union slot *locals = frame_locals(frame), *operands = frame_operands(frame);
        for (uint32_t i = 0; i < scope->local_count; i++) locals[i] = restored(each->values[i]);
        for (uint32_t i = 0; i < scope->stack_count; i++)
            operands[i] = restored(each->values[scope->local_count + i]);
    }
}

// A frame that cannot be rebuilt is dropped, and its handlers with it.
static struct continuation abandon(struct thread *thread, const struct compiled_frame *frame,
                                   uint32_t held_lock_count) {
    for (; held_lock_count && thread->lock_top > thread->lock_base; held_lock_count--)
        monitor_exit(thread, lock_entry_object(thread->lock_top[-1]));
    return (struct continuation){compiled_frame_caller_exit(frame), stubs.unwind};
}

// The frame is the top one. An exception may be pending, and stays so.
static struct continuation deoptimize(struct thread *thread, const struct compiled_frame *frame,
                                      const struct site *site, union slot result) {
    HANDLE_SCOPE(thread);
    AUTO_ARENA arena = {0};
    struct saved_value saved_result =
        save_slot(thread, result, site->flags & SITE_RETURNS_REFERENCE);
    struct handle *exception = handle_new(thread, exception_take(thread));
    struct saved_frame saved = {.thread = thread, .arena = &arena, .frame = frame};
    save_objects_and_locks(&saved, site_virtual_objects(frame->code, site));
    save_scopes(&saved, site->scope);
    if (!rebuild_objects_and_locks(&saved)) return abandon(thread, frame, saved.held_lock_count);

    // This overwrites the top of the dead frame, or for a tiny one the stub's return address.
    struct resumption *resumption = (struct resumption *)compiled_frame_caller_exit(frame) - 1;
    *resumption = (struct resumption){restored(saved_result), thread->frame};
    push_frames(&saved);
    thread->exception = exception->object;
    bool is_loop_entry = frame->code->osr_bci != NORMAL_ENTRY;
    return (struct continuation){resumption, is_loop_entry ? stubs.leave_loop_entry : stubs.resume};
}

static void note_trap(const struct compiled_frame *frame, const struct site *site,
                      enum trap_reason reason) {
    struct scope scope = read_scope(frame->code->data + site->scope);
    code_log_deoptimized(frame->code, &scope, trap_reason_name(reason));
    if (reason == TRAP_INTERPRET) return policy_code_gave_up(frame->code);
    trap_record(scope.method, scope.bci, reason);
    policy_speculation_failed(frame->code, reason);
}

static void note_invalidation(const struct compiled_frame *frame, const struct site *site) {
    struct scope scope = read_scope(frame->code->data + site->scope);
    code_log_deoptimized(frame->code, &scope, "invalidated");
}

struct continuation deoptimize_top_frame(struct thread *thread) {
    struct compiled_frame frame;
    compiled_frame_first(thread, thread->compiled_exit, &frame);
    const struct site *site = compiled_frame_site(&frame);
    if (site->flags & SITE_TRAP)
        note_trap(&frame, site, site->reason);
    else
        note_invalidation(&frame, site);
    enum reg result = site->flags & SITE_SLOW_PATH ? SCRATCH : RESULT_REGISTER;
    return deoptimize(thread, &frame, site,
                      *compiled_frame_slot(&frame, saved_register_slot(result)));
}

struct continuation unwind_compiled_frames(struct thread *thread) {
    struct compiled_frame frame;
    while (compiled_frame_first(thread, thread->compiled_exit, &frame)) {
        const struct site *site = compiled_frame_site(&frame);
        if (!(site->flags & (SITE_CAUGHT | SITE_TRAP_ON_THROW))) {
            thread->compiled_exit = compiled_frame_caller_exit(&frame);
            continue;
        }
        if (compiled_frame_is_hooked(&frame))
            note_invalidation(&frame, site);
        else if (site->flags & SITE_TRAP_ON_THROW)
            note_trap(&frame, site, TRAP_EXCEPTION);
        else
            return (struct continuation){frame.sp, compiled_frame_handler(&frame, site)};
        return deoptimize(thread, &frame, site, NO_RESULT);
    }
    const void **return_address = thread->compiled_exit;
    return (struct continuation){return_address + 1, *return_address};
}
