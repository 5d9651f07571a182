// Where an interpreted or native frame keeps its locals, and which of its slots are references.
//
// A map is worked out the first time that a collection finds a frame at that bci. Dead locals are
// not in it, so they neither keep garbage alive nor need clearing when a frame is pushed.
#include "base/bitmap.h"
#include "class/bytecode_flow.h"
#include "heap/roots.h"
#include "interp/prepared.h"
#include "runtime/classes.h"

struct reference_map {
    struct reference_map *next;
    unsigned bci;
    uint64_t bits[]; // see bytecode_reference_map
};

static bool is_native(const struct frame *frame) {
    return frame->method->kind == METHOD_NATIVE;
}

static unsigned declared_locals(const struct frame *frame) {
    return is_native(frame) ? frame->method->argument_slots : frame->method->max_locals;
}

union slot *frame_locals(const struct frame *frame) {
    const struct method *method = frame->method;
    return (union slot *)frame -
           (is_native(frame) ? native_local_slots(method) : method->prepared->local_slots);
}

int frame_bci(const struct frame *frame) {
    return is_native(frame) ? NATIVE_BCI : (int)(frame->pc - frame->method->prepared->code);
}

void add_reference_arguments(const struct method *method, uint64_t *set) {
    unsigned slot = 0;
    if (!(method->access & ACC_STATIC)) bitmap_set(set, slot++);
    FOR_EACH_PARAMETER(at, method->descriptor) {
        enum type type = type_of_descriptor(*at);
        if (type == TYPE_REFERENCE) bitmap_set(set, slot);
        slot += type_slots(type);
    }
}

static const uint64_t *reference_map(const struct method *method, unsigned bci) {
    struct reference_map **maps = &method->prepared->maps, *map;
    for (map = LOAD_ACQUIRE(maps); map; map = map->next)
        if (map->bci == bci) return map->bits;
    size_t words = bitmap_words((size_t)method->max_locals + method->max_stack);
    map = class_alloc(method->holder, sizeof *map + words * sizeof *map->bits);
    map->bci = bci;
    bytecode_reference_map(method, bci, map->bits);
    map->next = LOAD_RELAXED(maps);
    while (!COMPARE_AND_SWAP(maps, &map->next, map)) {
    }
    return map->bits;
}

static void visit_slots(union slot *slots, unsigned count, const uint64_t *set, unsigned first_bit,
                        struct root_visitor *visitor) {
    for (unsigned i = 0; i < count; i++)
        if (bitmap_test(set, first_bit + i) && !(slots[i].bits & RETURN_ADDRESS_TAG))
            visit_root(visitor, &slots[i].ref);
}

void frame_visit_roots(struct frame *frame, struct root_visitor *visitor) {
    const struct method *method = frame->method;
    union slot *locals = frame_locals(frame);
    if (visitor->keep_alive) class_keep_alive(method->holder, visitor);
    if (method->access & ACC_SYNCHRONIZED) visit_root(visitor, &locals[declared_locals(frame)].ref);

    if (is_native(frame) || frame->resume == FRAME_ENTERING) {
        uint64_t arguments[MAX_ARGUMENT_SLOTS / 64] = {0};
        add_reference_arguments(method, arguments);
        visit_slots(locals, method->argument_slots, arguments, 0, visitor);
        return;
    }
    const uint64_t *map = reference_map(method, (unsigned)frame_bci(frame));
    bool tracked = method->prepared->traits & PREPARED_HAS_JSR;
    visit_slots(locals, method->max_locals, tracked ? tracked_references(method, locals) : map, 0,
                visitor);
    visit_slots(frame_operands(frame), frame->stack_slots, map, method->max_locals, visitor);
}
