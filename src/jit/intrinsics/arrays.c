// arrays.c: intrinsics for arrays and strings: the checks are in the graph, the loops in kernels.c.
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/kernels.h"
#include "runtime/exception.h"

static struct class *primitive_array_class(struct builder *builder, const struct node *array) {
    struct class *class = ref_type_of(builder->emitter, array).class;
    return class && class_is_array(class) && class->element_type != TYPE_REFERENCE ? class : NULL;
}

static struct node *in_bytes(struct builder *builder, struct node *count, enum type type) {
    struct node *wide = emit_unary(builder->emitter, IR_CONVERT, IR_I64, count);
    return emit_immediate(builder->emitter, IR_SHL, wide, type_size_log2(type));
}

// Only a copy that fails reaches a safepoint, and such a copy can be run again. The interpreter
// does that, so that the exception's trace shows the native method.
static int32_t try_array_copy(struct thread *thread, struct object *from, int32_t from_index,
                              struct object *to, int32_t to_index, int32_t count) {
    array_copy(thread, from, from_index, to, to_index, count);
    return !exception_take(thread);
}

INTRINSIC(array_copy) {
    struct node *from = call->arguments[0], *from_index = call->arguments[1];
    struct node *to = call->arguments[2], *to_index = call->arguments[3],
                *count = call->arguments[4];
    struct class *class = primitive_array_class(builder, from);
    if (!class) class = primitive_array_class(builder, to);
    if (!class) {
        struct node *copied = call_runtime(builder, C_FUNCTION(try_array_copy, 0), IR_I32,
                                           state_before(builder), call->arguments, 5);
        require(builder, copied, IF_NE, emit_int(builder->emitter, 0));
        return give(builder, call, NULL);
    }
    require_not_null(builder, from);
    require_not_null(builder, to);
    check_cast(builder, from, class, TRAP_ARGUMENT);
    check_cast(builder, to, class, TRAP_ARGUMENT);
    require_range(builder, from_index, count, length_of(builder, from));
    require_range(builder, to_index, count, length_of(builder, to));
    enum type type = class->element_type;
    call_leaf(builder, C_FUNCTION(kernel_copy, elements_of(type)), IR_VOID,
              NODES(from, in_bytes(builder, from_index, type), to,
                    in_bytes(builder, to_index, type), in_bytes(builder, count, type)));
    return give(builder, call, NULL);
}

INTRINSIC(mismatch) {
    struct node **slots = call->arguments;
    return give(builder, call,
                call_leaf(builder, C_FUNCTION(kernel_mismatch, 0), IR_I32,
                          NODES(slots[0], slots[1], slots[3], slots[4], slots[6], slots[7])));
}

// For a leaf function that returns 0 or 1.
static bool give_truth(struct builder *builder, const struct invocation *call, struct node *value) {
    struct emitter *emitter = builder->emitter;
    return give(builder, call, emit_boolean(emitter, test_of(value, IF_NE, emit_int(emitter, 0))));
}

INTRINSIC(bytes_equal) {
    struct emitter *emitter = builder->emitter;
    struct node *a = call->arguments[0], *b = call->arguments[1];
    struct node *length = checked_length(builder, a);
    struct fork fork =
        emit_branch(emitter, test_of(length, IF_EQ, checked_length(builder, b)), 0.5f);
    emit_enter(emitter, fork.no);
    give(builder, call, emit_int(emitter, 0));
    emit_enter(emitter, fork.yes);
    return give_truth(builder, call,
                      call_leaf(builder, C_FUNCTION(kernel_equal, 0), IR_I32, NODES(a, b, length)));
}

// The variants of these hold the coders of the first string, and of the second.
INTRINSIC(compare) {
    struct node *a = call->arguments[0], *b = call->arguments[1];
    require_not_null(builder, a);
    require_not_null(builder, b);
    return give(builder, call,
                call_leaf(builder, C_FUNCTION(kernel_compare, 0), IR_I32,
                          NODES(a, emit_int(builder->emitter, FIRST_CODER(variant)), b,
                                emit_int(builder->emitter, SECOND_CODER(variant)))));
}

static struct node *string_length(struct builder *builder, struct node *value, enum coder coder) {
    return emit_immediate(builder->emitter, IR_SHR, checked_length(builder, value), coder);
}

// (value, char, from, end)
INTRINSIC(index_of_char) {
    struct node **slots = call->arguments;
    enum coder coder = FIRST_CODER(variant);
    require(builder, slots[1], IF_BELOW_EQ,
            emit_int(builder->emitter, coder ? UINT16_MAX : UINT8_MAX));
    require(builder, slots[3], IF_BELOW_EQ, string_length(builder, slots[0], coder));
    require(builder, slots[2], IF_BELOW_EQ, slots[3]);
    return give(builder, call,
                call_leaf(builder,
                          coder ? C_FUNCTION(kernel_find_char, 0) : C_FUNCTION(kernel_find_byte, 0),
                          IR_I32, slots, 4));
}

// (value, its count, wanted, its count, from)
INTRINSIC(index_of) {
    struct node **slots = call->arguments, *zero = emit_int(builder->emitter, 0);
    require(builder, slots[1], IF_BELOW_EQ, string_length(builder, slots[0], FIRST_CODER(variant)));
    require(builder, slots[3], IF_LE, string_length(builder, slots[2], SECOND_CODER(variant)));
    require(builder, slots[3], IF_GT, zero);
    require(builder, slots[4], IF_GE, zero);
    if (FIRST_CODER(variant) == CODER_LATIN1)
        return give(builder, call,
                    call_leaf(builder, C_FUNCTION(kernel_find_bytes, 0), IR_I32, slots, 5));
    return give(builder, call,
                call_leaf(builder, C_FUNCTION(kernel_find_chars, 0), IR_I32,
                          NODES(slots[0], slots[1], slots[2], slots[3], slots[4],
                                emit_int(builder->emitter, SECOND_CODER(variant)))));
}

// (bytes, offset, count)
INTRINSIC(has_negatives) {
    struct node **slots = call->arguments;
    require_range(builder, slots[1], slots[2], checked_length(builder, slots[0]));
    return give_truth(builder, call,
                      call_leaf(builder, C_FUNCTION(kernel_has_negatives, 0), IR_I32, slots, 3));
}

// This and compress take what arraycopy does. The variant is the type of the array of chars.
INTRINSIC(inflate) {
    struct node **slots = call->arguments;
    require_range(builder, slots[1], slots[4], checked_length(builder, slots[0]));
    require_range(builder, slots[3], slots[4],
                  string_length(builder, slots[2], variant == TYPE_BYTE));
    call_leaf(builder, C_FUNCTION(kernel_inflate, elements_of(variant)), IR_VOID, slots, 5);
    return give(builder, call, NULL);
}

INTRINSIC(compress) {
    struct emitter *emitter = builder->emitter;
    struct node **slots = call->arguments, *zero = emit_int(emitter, 0);
    require_range(builder, slots[1], slots[4],
                  string_length(builder, slots[0], variant == TYPE_BYTE));
    require_range(builder, slots[3], slots[4], checked_length(builder, slots[2]));
    struct node *fits =
        call_leaf(builder, C_FUNCTION(kernel_compress, elements_of(TYPE_BYTE)), IR_I32, slots, 5);
    return give(builder, call, emit_select(emitter, test_of(fits, IF_NE, zero), slots[4], zero));
}

// The library checks bounds before it uses these two, and relies on their not doing so.
static const struct access char_in_bytes = {ARRAY_ELEMENTS_OFFSET, 1, MEMORY_U16,
                                            LOCATION_ARRAY + MEMORY_I8};

INTRINSIC(get_char) {
    require_not_null(builder, call->arguments[0]);
    struct access unchecked = char_in_bytes;
    unchecked.location = LOCATION_ANY;
    return give(builder, call,
                emit_load(builder->emitter, call->arguments[0], call->arguments[1], unchecked));
}

INTRINSIC(put_char) {
    require_not_null(builder, call->arguments[0]);
    emit_store(builder->emitter, call->arguments[0], call->arguments[1], char_in_bytes,
               call->arguments[2]);
    return give(builder, call, NULL);
}
