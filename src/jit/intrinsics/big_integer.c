// big_integer.c: BigInteger's multiplications, on 64-bit limbs.
//
// The library keeps a magnitude as ints, most significant first. Copying it into limbs, least
// significant first, takes linear time and makes the quadratic part four times smaller.
#include <string.h>

#include "jit/intrinsics/intrinsics.h"
#include "runtime/classes.h"

// The library splits larger squares, and leaves larger moduli to plain multiplication.
enum { MOST_INTS = 512, MOST_LIMBS = MOST_INTS / 2 };

static int32_t to_limbs(uint64_t *limbs, const struct object *array, int32_t count) {
    const uint32_t *last = ELEMENTS(uint32_t, array) + count - 1;
    for (int32_t i = 0; i < count; i += 2)
        limbs[i / 2] = last[-i] | (i + 1 < count ? (uint64_t)last[-i - 1] << 32 : 0);
    return (count + 1) / 2;
}

static void from_limbs(struct object *array, int32_t count, const uint64_t *limbs) {
    uint32_t *last = ELEMENTS(uint32_t, array) + count - 1;
    for (int32_t i = 0; i < count; i++) last[-i] = (uint32_t)(limbs[i / 2] >> i % 2 * 32);
}

// Adds a * factor to the `count` limbs of the sum, and returns the carry.
static uint64_t add_product(uint64_t *sum, const uint64_t *a, int32_t count, uint64_t factor) {
    uint64_t carry = 0;
    for (int32_t i = 0; i < count; i++) {
        unsigned __int128 limb = (unsigned __int128)a[i] * factor + sum[i] + carry;
        sum[i] = (uint64_t)limb;
        carry = (uint64_t)(limb >> 64);
    }
    return carry;
}

static void multiply_limbs(uint64_t *product, const struct object *x, int32_t x_count,
                           const struct object *y, int32_t y_count) {
    uint64_t a[MOST_LIMBS], b[MOST_LIMBS];
    int32_t a_count = to_limbs(a, x, x_count), b_count = to_limbs(b, y, y_count);
    memset(product, 0, (size_t)a_count * sizeof *product);
    for (int32_t i = 0; i < b_count; i++)
        product[a_count + i] = add_product(product + i, a, a_count, b[i]);
}

static void multiply(const struct object *x, int32_t x_count, const struct object *y,
                     int32_t y_count, struct object *result) {
    uint64_t product[2 * MOST_LIMBS];
    multiply_limbs(product, x, x_count, y, y_count);
    from_limbs(result, x_count + y_count, product);
}

// x * y / 2^(32 count) modulo n, where `inverse` is -1 / n modulo 2^64 and `count` is even.
static void multiply_montgomery(const struct object *x, const struct object *y,
                                const struct object *n, int32_t count, uint64_t inverse,
                                struct object *result) {
    uint64_t product[2 * MOST_LIMBS], modulus[MOST_LIMBS], overflow = 0;
    multiply_limbs(product, x, count, y, count);
    int32_t limbs = to_limbs(modulus, n, count);
    uint64_t *upper = product + limbs;
    for (int32_t i = 0; i < limbs; i++) {
        uint64_t carry = add_product(product + i, modulus, limbs, product[i] * inverse);
        unsigned __int128 limb = (unsigned __int128)upper[i] + carry + overflow;
        upper[i] = (uint64_t)limb;
        overflow = (uint64_t)(limb >> 64);
    }
    // It is now below 2n. The lower half is free to hold the difference.
    uint64_t borrow = 0;
    for (int32_t i = 0; i < limbs; i++) {
        unsigned __int128 limb = (unsigned __int128)upper[i] - modulus[i] - borrow;
        product[i] = (uint64_t)limb;
        borrow = (uint64_t)(limb >> 127);
    }
    from_limbs(result, count, borrow > overflow ? upper : product);
}

static void require_ints(struct builder *builder, struct node *array, struct node *count) {
    require(builder, count, IF_GT, emit_int(builder->emitter, 0));
    require(builder, count, IF_LE, checked_length(builder, array));
}

// The array for a result: the one that the caller offers, if there is one and it is long enough.
static struct node *result_array(struct builder *builder, struct node *offered,
                                 struct node *count) {
    struct emitter *emitter = builder->emitter;
    struct join arrays = {0}, unfit = {0};
    struct fork fork = emit_branch(emitter, test_of(offered, IF_EQ, emit_null(emitter)), 0.5f);
    emit_enter(emitter, fork.yes);
    join_add_value(builder, &unfit, NULL);
    emit_enter(emitter, fork.no);
    fork = emit_branch(emitter, test_of(length_of(builder, offered), IF_LT, count), 0.1f);
    emit_enter(emitter, fork.no);
    join_add_value(builder, &arrays, offered);
    emit_enter(emitter, fork.yes);
    join_add_value(builder, &unfit, NULL);
    join_merge(builder, &unfit);
    struct node *type_id =
        emit_int(emitter, (int32_t)core_classes.primitive_arrays[TYPE_INT]->type_id);
    join_add_value(builder, &arrays, allocate_array(builder, type_id, TYPE_INT, count));
    return join_merge_value(builder, &arrays, IR_REF);
}

// (x, count, y, count, result), or for a square (x, count, result, its length).
INTRINSIC(big_multiply) {
    struct emitter *emitter = builder->emitter;
    struct node **x = call->arguments, **y = variant ? x : x + 2;
    for (struct node **operand = x; operand <= y; operand += 2) {
        require_ints(builder, operand[0], operand[1]);
        call_library_unless(builder, call,
                            test_of(operand[1], IF_LE, emit_int(emitter, MOST_INTS)));
    }
    struct node *result = result_array(builder, y[2], emit_binary(emitter, IR_ADD, x[1], y[1]));
    call_leaf(builder, C_FUNCTION(multiply, elements_of(TYPE_INT)), IR_VOID,
              NODES(x[0], x[1], y[0], y[1], result));
    return give(builder, call, result);
}

// (x, y, n, count, inverse, result), with no y for a square.
INTRINSIC(montgomery_multiply) {
    struct emitter *emitter = builder->emitter;
    struct node *x = call->arguments[0], **rest = call->arguments + !variant;
    struct node *y = rest[0], *n = rest[1], *count = rest[2], *inverse = rest[3], *result = rest[5];
    require(builder, count, IF_LE, emit_int(emitter, MOST_INTS));
    require(builder, emit_immediate(emitter, IR_AND, count, 1), IF_EQ, emit_int(emitter, 0));
    struct node *arrays[] = {x, y, n, result};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) require_ints(builder, arrays[i], count);
    call_leaf(builder, C_FUNCTION(multiply_montgomery, elements_of(TYPE_INT)), IR_VOID,
              NODES(x, y, n, count, inverse, result));
    return give(builder, call, result);
}
