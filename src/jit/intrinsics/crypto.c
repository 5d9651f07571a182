// crypto.c: intrinsics for checksums, message digests and AES.
#include "jit/intrinsics/crypto_kernels.h"
#include "jit/intrinsics/intrinsics.h"

enum { SHA_BLOCK_BYTES = 64, AES_BLOCK_BYTES = 16 };

static struct node *widened(struct builder *builder, struct node *value) {
    return emit_unary(builder->emitter, IR_CONVERT, IR_I64, value);
}

// Checks that a byte array has `count` bytes from `index` on, and returns their offset in it.
static struct node *offset_in(struct builder *builder, struct node *array, struct node *index,
                              struct node *count) {
    require_range(builder, index, count, checked_length(builder, array));
    return emit_immediate(builder->emitter, IR_ADD, widened(builder, index), ARRAY_ELEMENTS_OFFSET);
}

static struct node *long_enough(struct builder *builder, struct node *array, int32_t length) {
    require(builder, checked_length(builder, array), IF_GE, emit_int(builder->emitter, length));
    return array;
}

// A field of the receiver, or a static one of its class.
static struct node *array_field(struct builder *builder, const struct invocation *call,
                                const struct symbol *name, int32_t least_length) {
    const struct field *field = class_declared_field(call->method->holder, name, NULL);
    CHECK(field, "%s has no field %s", call->method->holder->name->text, name->text);
    struct node *owner = field->access & ACC_STATIC ? NULL : call->arguments[0];
    return long_enough(builder, load_field(builder, owner, field), least_length);
}

// (crc, array or address, offset, count); for CRC32C the last is the end.
INTRINSIC(checksum) {
    if (!has_extension(variant)) return false;
    struct emitter *emitter = builder->emitter;
    bool is_crc32c = variant == EXTENSION_CRC32C;
    struct node *base = call->arguments[1],
                **rest = call->arguments + 1 + ir_slot_count(base->type);
    struct node *count = is_crc32c ? emit_binary(emitter, IR_SUB, rest[1], rest[0]) : rest[1];
    struct node *offset =
        base->type == IR_REF ? offset_in(builder, base, rest[0], count) : widened(builder, rest[0]);
    return give(builder, call,
                call_leaf(builder,
                          is_crc32c ? C_FUNCTION(kernel_crc32c, 0) : C_FUNCTION(kernel_crc32, 0),
                          IR_I32, NODES(call->arguments[0], base, offset, count)));
}

// (this, bytes, index). The variant is the number of ints in the digest.
INTRINSIC(sha) {
    if (!has_extension(EXTENSION_SHA)) return false;
    struct node *bytes = call->arguments[1],
                *state = array_field(builder, call, SYMBOL("state"), variant);
    struct node *offset =
        offset_in(builder, bytes, call->arguments[2], emit_int(builder->emitter, SHA_BLOCK_BYTES));
    if (variant == 5)
        call_leaf(builder, C_FUNCTION(kernel_sha1, elements_of(TYPE_INT)), IR_VOID,
                  NODES(state, bytes, offset));
    else
        call_leaf(
            builder, C_FUNCTION(kernel_sha256, elements_of(TYPE_INT)), IR_VOID,
            NODES(state, bytes, offset, array_field(builder, call, SYMBOL("ROUND_CONSTS"), 64)));
    return give(builder, call, NULL);
}

// (this, from, index, to, index). The variant says whether to decrypt.
INTRINSIC(aes) {
    if (!has_extension(EXTENSION_AES)) return false;
    struct node **slots = call->arguments, *block = emit_int(builder->emitter, AES_BLOCK_BYTES);
    struct node *keys = array_field(builder, call, SYMBOL("K"), 44);
    struct node *from = offset_in(builder, slots[1], slots[2], block),
                *to = offset_in(builder, slots[3], slots[4], block);
    uint32_t writes = elements_of(TYPE_BYTE);
    call_leaf(builder,
              variant ? C_FUNCTION(kernel_aes_decrypt, writes)
                      : C_FUNCTION(kernel_aes_encrypt, writes),
              IR_VOID, NODES(keys, slots[1], from, slots[3], to));
    return give(builder, call, NULL);
}

// (bytes, index, blocks, state, key)
INTRINSIC(ghash) {
    if (!has_extension(EXTENSION_CARRYLESS)) return false;
    struct node **slots = call->arguments;
    require(builder, slots[2], IF_BELOW_EQ,
            emit_int(builder->emitter, INT32_MAX / AES_BLOCK_BYTES));
    struct node *offset =
        offset_in(builder, slots[0], slots[1],
                  emit_immediate(builder->emitter, IR_MUL, slots[2], AES_BLOCK_BYTES));
    struct node *state = long_enough(builder, slots[3], 2),
                *key = long_enough(builder, slots[4], 2);
    call_leaf(builder, C_FUNCTION(kernel_ghash, elements_of(TYPE_LONG)), IR_VOID,
              NODES(state, key, slots[0], offset, slots[2]));
    return give(builder, call, NULL);
}
