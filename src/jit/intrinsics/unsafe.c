// unsafe.c: intrinsics for Unsafe's loads, stores and atomics.
//
// Var handles and method handles reach fields this way, with a constant offset. Where that names a
// field of a known class, the access is as good as the field's own instruction.
#include <string.h>

#include "jit/intrinsics/intrinsics.h"
#include "runtime/classes.h"

// The slots of the arguments, after the Unsafe itself.
enum { BASE_SLOT = 1, OFFSET_SLOT = 2, VALUE_SLOT = 4 };

static bool name_has(const struct invocation *call, const char *word) {
    return strstr(call->method->name->text, word);
}

// The type of the third parameter.
static enum type value_type(const struct invocation *call) {
    return type_of_descriptor(call->method->descriptor->text[sizeof "(Ljava/lang/Object;J" - 1]);
}

static const struct field *field_at(const struct class *class, int64_t offset, bool is_static) {
    FOR_EACH_FIELD (field, class)
        if (field->offset == offset && !(field->access & ACC_STATIC) == !is_static) return field;
    return class->super && !is_static ? field_at(class->super, offset, false) : NULL;
}

static const struct field *accessed_field(struct builder *builder, const struct invocation *call,
                                          enum type type) {
    const struct node *base = call->arguments[BASE_SLOT], *offset = call->arguments[OFFSET_SLOT];
    struct ref_type base_type = ref_type_of(builder->emitter, base);
    const struct class *mirrored = constant_class(builder, base);
    if (!is_constant(offset) || !base_type.class || !base_type.non_null) return NULL;
    const struct field *field = field_at(base_type.class, offset->bits, false);
    if (!field && mirrored) field = field_at(mirrored, offset->bits, true);
    return field && field->type == type ? field : NULL;
}

static struct node *unsafe_access(struct builder *builder, const struct invocation *call,
                                  enum op op, enum type type) {
    const struct field *field = accessed_field(builder, call, type);
    struct node *base = call->arguments[BASE_SLOT], *offset = call->arguments[OFFSET_SLOT];
    if (field) return access_new(builder->graph, op, base, NULL, field_access(field));
    struct access access = {0, 0, memory_type_of(type), LOCATION_ANY};
    if (is_constant(base)) return access_new(builder->graph, op, offset, NULL, access);
    return access_new(builder->graph, op, base, offset, access);
}

// A reference outside the heap has no barriers, and is left to the native method.
static void require_heap_for(struct builder *builder, const struct invocation *call,
                             enum type type) {
    if (type == TYPE_REFERENCE) require_not_null(builder, call->arguments[BASE_SLOT]);
}

static bool is_plain(const struct invocation *call) {
    return !name_has(call, "Volatile") && !name_has(call, "Acquire") && !name_has(call, "Opaque");
}

// Their size depends on the platform, or they have a further argument.
static bool is_composite(const struct invocation *call, uint32_t value_slots) {
    return name_has(call, "Address") || call->method->argument_slots != VALUE_SLOT + value_slots;
}

INTRINSIC(unsafe_get) {
    struct emitter *emitter = builder->emitter;
    enum type type = call->method->result_type;
    if (is_composite(call, 0)) return false;
    require_heap_for(builder, call, type);
    const struct field *field = accessed_field(builder, call, type);
    struct node *value = field ? fold_field(builder, call->arguments[BASE_SLOT], field) : NULL;
    if (value) return give(builder, call, value);

    struct node *load = unsafe_access(builder, call, IR_LOAD, type);
    if (!is_plain(call)) load->flags |= NODE_ORDERED;
    if (field ? field->traits & FIELD_REFERENT : type == TYPE_REFERENCE)
        load->flags |= NODE_WEAK_REFERENT;
    value = emit(emitter, load);
    if (type == TYPE_BOOLEAN)
        value = emit_boolean(emitter, test_of(value, IF_NE, emit_int(emitter, 0)));
    return give(builder, call, value);
}

INTRINSIC(unsafe_put) {
    enum type type = value_type(call);
    if (is_composite(call, type_slots(type))) return false;
    require_heap_for(builder, call, type);
    struct node *store = unsafe_access(builder, call, IR_STORE, type);
    store->inputs[INPUT_VALUE] = call->arguments[VALUE_SLOT];
    if (name_has(call, "Release")) emit_fence(builder->emitter, FENCE_RELEASE);
    emit(builder->emitter, store);
    if (name_has(call, "Volatile")) emit_fence(builder->emitter, FENCE_FULL);
    return give(builder, call, NULL);
}

// The library builds the narrow and floating-point atomics from these.
INTRINSIC(unsafe_atomic) {
    enum type type = value_type(call);
    if (type != TYPE_INT && type != TYPE_LONG && type != TYPE_REFERENCE) return false;
    require_heap_for(builder, call, type);
    struct node *atomic = unsafe_access(builder, call, variant, type);
    struct node *first = atomic->inputs[INPUT_VALUE] = call->arguments[VALUE_SLOT];
    if (variant == IR_COMPARE_AND_EXCHANGE) {
        atomic->inputs[INPUT_EXPECTED] = first;
        atomic->inputs[INPUT_VALUE] = call->arguments[VALUE_SLOT + type_slots(type)];
    }
    struct node *found = emit(builder->emitter, atomic);
    if (call->method->result_type != TYPE_BOOLEAN) return give(builder, call, found);
    return give(builder, call, emit_boolean(builder->emitter, test_of(found, IF_EQ, first)));
}

INTRINSIC(fence) {
    emit_fence(builder->emitter, variant);
    return give(builder, call, NULL);
}
