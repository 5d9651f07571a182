// fold_division.c: dividing by a constant without dividing (Granlund and Montgomery, 1994).
//
// With 2^(l-1) < d < 2^l and m = floor(2^(N+l-1) / d) + 1, the quotient of an N-bit x is
// floor(x * m / 2^(N+l-1)), plus one if x is negative.
#include "jit/emit/emitter.h"

static struct node *divide_by_power_of_two(struct emitter *emitter, struct node *x, int log2,
                                           int width, bool may_be_negative) {
    if (may_be_negative && log2 > 0) {
        struct node *sign = emit_immediate(emitter, IR_SHR, x, width - 1);
        x = emit_binary(emitter, IR_ADD, x, emit_immediate(emitter, IR_USHR, sign, width - log2));
    }
    return emit_immediate(emitter, IR_SHR, x, log2);
}

static struct node *divide(struct emitter *emitter, struct node *x, uint64_t divisor,
                           bool may_be_negative) {
    int width = x->type == IR_I32 ? 32 : 64;
    if (__builtin_popcountll(divisor) == 1)
        return divide_by_power_of_two(emitter, x, __builtin_ctzll(divisor), width, may_be_negative);
    int shift = 63 - __builtin_clzll(divisor);
    int64_t multiplier = (int64_t)(((unsigned __int128)1 << (width + shift)) / divisor + 1);
    struct node *quotient;
    if (width == 32) {
        struct node *wide = emit_unary(emitter, IR_CONVERT, IR_I64, x);
        struct node *product = emit_immediate(emitter, IR_MUL, wide, multiplier);
        quotient = emit_unary(emitter, IR_CONVERT, IR_I32,
                              emit_immediate(emitter, IR_SHR, product, 32 + shift));
    } else {
        // The multiplier's top bit is set, so as a signed number it is 2^64 too small.
        struct node *high = emit_immediate(emitter, IR_MUL_HIGH, x, multiplier);
        quotient = emit_immediate(emitter, IR_SHR, emit_binary(emitter, IR_ADD, high, x), shift);
    }
    if (!may_be_negative) return quotient;
    return emit_binary(emitter, IR_SUB, quotient, emit_immediate(emitter, IR_SHR, x, width - 1));
}

struct node *fold_division(struct emitter *emitter, struct node *node) {
    struct node *x = node->inputs[0];
    int64_t divisor = node->inputs[1]->bits;
    if (divisor == 0) return NULL;
    uint64_t magnitude = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
    bool may_be_negative = range_of(emitter, x).low < 0;
    if (node->op == IR_REM && !may_be_negative && __builtin_popcountll(magnitude) == 1)
        return emit_immediate(emitter, IR_AND, x, (int64_t)(magnitude - 1));
    struct node *quotient = divide(emitter, x, magnitude, may_be_negative);
    if (node->op == IR_DIV)
        return divisor < 0 ? emit_unary(emitter, IR_NEG, node->type, quotient) : quotient;
    return emit_binary(emitter, IR_SUB, x,
                       emit_immediate(emitter, IR_MUL, quotient, (int64_t)magnitude));
}
