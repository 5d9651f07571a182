#include "jit/compiled_frame.h"

#include "heap/roots.h"
#include "runtime/classes.h"

static const void **original_pc_slot(const struct compiled_frame *frame) {
    return compiled_frame_caller_exit(frame) - 1;
}

// The hook is a call, so the return address is at either end of it.
bool compiled_frame_is_hooked(const struct compiled_frame *frame) {
    const uint8_t *hook = frame->code->entry + frame->code->hook_offset;
    const void *return_address = *compiled_frame_exit(frame);
    return return_address == hook || return_address == hook + CALL_BYTES;
}

// A frame at a trap is already on its way out, and may have no slot for its pc.
void compiled_frame_hook(const struct compiled_frame *frame) {
    if (compiled_frame_is_hooked(frame) || compiled_frame_site(frame)->flags & SITE_TRAP) return;
    *original_pc_slot(frame) = frame->pc;
    *compiled_frame_exit(frame) = frame->code->entry + frame->code->hook_offset;
}

bool compiled_frame_first(UNUSED const struct thread *thread, void *compiled_exit,
                          struct compiled_frame *frame) {
    const void **return_address = compiled_exit;
    struct compiled_code *code = code_cache_owner(&code_cache, *return_address);
    if (!code) return false;
    *frame = (struct compiled_frame){code, *return_address, (char *)(return_address + 1), 0};
    if (UNLIKELY(compiled_frame_is_hooked(frame))) frame->pc = *original_pc_slot(frame);
    return true;
}

bool compiled_frame_next(const struct thread *thread, struct compiled_frame *frame) {
    return compiled_frame_first(thread, compiled_frame_caller_exit(frame), frame);
}

const struct site *compiled_frame_site(const struct compiled_frame *frame) {
    uint32_t pc_offset = (const uint8_t *)frame->pc - frame->code->entry;
    const struct site *site = frame->code->sites;
    for (uint32_t count = frame->code->site_count; count > 1; count -= count / 2)
        if (site[count / 2].pc_offset <= pc_offset) site += count / 2;
    CHECK(site->pc_offset == pc_offset, "compiled code has no record of the pc %p", frame->pc);
    return site;
}

const void *compiled_frame_handler(const struct compiled_frame *frame, const struct site *site) {
    const struct compiled_code *code = frame->code;
    const uint8_t *details = code->data + site->details;
    return code->entry + code->handler_offsets[read_number(&details)];
}

static const uint8_t *site_references(const struct compiled_code *code, const struct site *site) {
    const uint8_t *details = code->data + site->details;
    if (site->flags & SITE_CAUGHT) read_number(&details);
    return details;
}

const uint8_t *site_virtual_objects(const struct compiled_code *code, const struct site *site) {
    const uint8_t *details = site_references(code, site);
    for (uint64_t left = read_number(&details); left; left--) read_number(&details);
    return details;
}

void compiled_frame_visit_roots(const struct compiled_frame *frame, struct root_visitor *visitor) {
    const struct compiled_code *code = frame->code;
    const uint8_t *references = site_references(code, compiled_frame_site(frame));
    for (uint64_t left = read_number(&references); left; left--) {
        int32_t slot = (int32_t)read_number(&references) + LOWEST_SLOT;
        visit_root(visitor, &compiled_frame_slot(frame, slot)->ref);
    }
    if (!visitor->keep_alive) return;
    for (uint32_t i = 0; i < code->class_count; i++) class_keep_alive(code->classes[i], visitor);
}

union slot compiled_frame_read(const struct compiled_frame *frame, struct location location) {
    switch (location.kind) {
    case LOCATED_BITS:
    case LOCATED_REFERENCE:
        return *compiled_frame_slot(frame, (int32_t)location.value + LOWEST_SLOT);
    case LOCATED_OBJECT: return ref_slot(*frame->code->objects[location.value].root);
    default: return (union slot){.bits = location.value};
    }
}

static bool find_scope(const struct compiled_frame *frame, unsigned depth, struct scope *scope) {
    for (uint32_t offset = compiled_frame_site(frame)->scope; offset; offset = scope->caller) {
        *scope = read_scope(frame->code->data + offset);
        if (!depth--) return true;
    }
    return false;
}

bool compiled_frame_scope(struct compiled_frame *frame, unsigned depth, struct method **method,
                          int *bci) {
    if (!depth) frame->scope = compiled_frame_site(frame)->scope;
    if (!frame->scope) return false;
    struct scope scope = read_scope(frame->code->data + frame->scope);
    frame->scope = scope.caller;
    *method = scope.method;
    *bci = (int)scope.bci;
    return true;
}

struct object *compiled_frame_local(const struct compiled_frame *frame, unsigned depth,
                                    unsigned local) {
    struct scope scope;
    if (compiled_frame_site(frame)->flags & SITE_TRAP || !find_scope(frame, depth, &scope))
        return NULL;
    for (unsigned next = 0; next < scope.local_count;) {
        struct location location = read_location(&scope.locations);
        next += location.kind == LOCATED_NOWHERE ? location.value : 1;
        if (next <= local) continue;
        bool is_object = location.kind == LOCATED_REFERENCE || location.kind == LOCATED_OBJECT;
        return is_object ? compiled_frame_read(frame, location).ref : NULL;
    }
    return NULL;
}
