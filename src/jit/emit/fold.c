// fold.c: constant folding and algebraic identities.
//
// In normal form a constant is the second operand, and subtracting one is adding its negation.
// Floating point has no identities here: nearly all are wrong for a NaN or a negative zero.
#include "heap/object.h"
#include "jit/emit/emitter.h"

static int width_of(const struct node *node) {
    return node->type == IR_I32 ? 32 : 64;
}

static uint64_t unsigned_value(const struct node *constant) {
    return constant->type == IR_I32 ? (uint32_t)constant->bits : (uint64_t)constant->bits;
}

static struct node *emit_float(struct emitter *emitter, enum ir_type type, double value) {
    union slot slot = type == IR_F32 ? float_slot((float)value) : double_slot(value);
    return emit_constant(emitter, type, slot.j);
}

static double float_value(const struct node *constant) {
    union slot slot = {.j = constant->bits};
    return constant->type == IR_F32 ? slot.f : slot.d;
}

// A double has enough bits that rounding twice gives the right float.
static struct node *fold_floats(struct emitter *emitter, const struct node *node) {
    if (!is_constant(node->inputs[0]) || !is_constant(node->inputs[1])) return NULL;
    double a = float_value(node->inputs[0]), b = float_value(node->inputs[1]);
    switch (node->op) {
    case IR_ADD: return emit_float(emitter, node->type, a + b);
    case IR_SUB: return emit_float(emitter, node->type, a - b);
    case IR_MUL: return emit_float(emitter, node->type, a * b);
    default: return emit_float(emitter, node->type, a / b);
    }
}

static uint64_t evaluate(enum op op, const struct node *first, const struct node *second) {
    uint64_t a = unsigned_value(first), b = (uint64_t)second->bits;
    int width = width_of(first), count = (int)(b & (unsigned)(width - 1));
    switch (op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_MUL_HIGH: return (uint64_t)((__int128)first->bits * second->bits >> 64);
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return a << count;
    case IR_SHR: return (uint64_t)(first->bits >> count);
    case IR_USHR: return a >> count;
    default: return a >> count | a << (-count & (width - 1));
    }
}

// x << c | x >>> (width - c)
static struct node *fold_rotation(struct emitter *emitter, struct node *left, struct node *right) {
    if (left->op != IR_SHL || right->op != IR_USHR || left->inputs[0] != right->inputs[0])
        return NULL;
    const struct node *up = left->inputs[1], *down = right->inputs[1];
    bool opposite = is_constant(up) && is_constant(down)
                        ? (up->bits + down->bits) % width_of(left) == 0
                        : (up->op == IR_NEG && up->inputs[0] == down) ||
                              (down->op == IR_NEG && down->inputs[0] == up);
    return opposite ? emit_binary(emitter, IR_ROTATE_RIGHT, right->inputs[0], right->inputs[1])
                    : NULL;
}

static struct node *fold_variables(struct emitter *emitter, const struct node *node) {
    struct node *a = node->inputs[0], *b = node->inputs[1];
    if (a == b && (node->op == IR_AND || node->op == IR_OR)) return a;
    if (a == b && (node->op == IR_SUB || node->op == IR_XOR))
        return emit_constant(emitter, node->type, 0);
    if (node->op == IR_SUB && a->op == IR_ADD && a->inputs[0] == b) return a->inputs[1];
    if (node->op == IR_SUB && a->op == IR_ADD && a->inputs[1] == b) return a->inputs[0];
    if (node->op != IR_OR) return NULL;
    struct node *rotation = fold_rotation(emitter, a, b);
    return rotation ? rotation : fold_rotation(emitter, b, a);
}

static struct node *fold_mask(struct emitter *emitter, struct node *a, int64_t mask) {
    if (mask == -1) return a;
    if (mask < 0 || mask & (int64_t)((uint64_t)mask + 1)) return NULL;
    struct range range = range_of(emitter, a);
    return range.low >= 0 && range.high <= mask ? a : NULL;
}

static struct node *fold_constant_operand(struct emitter *emitter, const struct node *node) {
    struct node *a = node->inputs[0], *b = node->inputs[1];
    if (is_constant(a))
        return emit_constant(emitter, node->type, (int64_t)evaluate(node->op, a, b));
    bool associates = op_is(node->op, COMMUTES) && node->op != IR_MUL_HIGH;
    if (associates && a->op == node->op && is_constant(a->inputs[1]))
        return emit_immediate(emitter, node->op, a->inputs[0],
                              (int64_t)evaluate(node->op, a->inputs[1], b));
    switch (node->op) {
    case IR_SUB: return emit_immediate(emitter, IR_ADD, a, (int64_t) - (uint64_t)b->bits);
    case IR_ADD:
    case IR_OR:
    case IR_XOR: return b->bits == 0 ? a : NULL;
    case IR_AND: return b->bits == 0 ? b : fold_mask(emitter, a, b->bits);
    case IR_MUL:
        if (b->bits == 0) return b;
        if (__builtin_popcountll(unsigned_value(b)) != 1) return NULL;
        return emit_immediate(emitter, IR_SHL, a, __builtin_ctzll(unsigned_value(b)));
    case IR_SHL ... IR_ROTATE_RIGHT: return b->bits % width_of(node) == 0 ? a : NULL;
    default: return NULL;
    }
}

static struct node *fold_binary(struct emitter *emitter, struct node *node) {
    if (ir_is_float(node->type)) return fold_floats(emitter, node);
    struct node *a = node->inputs[0];
    if (op_is(node->op, COMMUTES) && is_constant(a)) {
        node->inputs[0] = node->inputs[1];
        node->inputs[1] = a;
    }
    if (!is_constant(node->inputs[1])) return fold_variables(emitter, node);
    if (node->op == IR_DIV || node->op == IR_REM) return fold_division(emitter, node);
    return fold_constant_operand(emitter, node);
}

static struct node *fold_conversion(struct emitter *emitter, const struct node *node) {
    struct node *a = node->inputs[0];
    if (node->type == IR_I32 && a->type == IR_I64 && a->op == IR_CONVERT &&
        a->inputs[0]->type == IR_I32)
        return a->inputs[0];
    if (!is_constant(a)) return NULL;
    if (ir_is_float(a->type))
        return ir_is_float(node->type) ? emit_float(emitter, node->type, float_value(a)) : NULL;
    if (node->type == IR_F32) return emit_float(emitter, IR_F32, (float)a->bits);
    if (node->type == IR_F64) return emit_float(emitter, IR_F64, (double)a->bits);
    return emit_constant(emitter, node->type, a->bits);
}

static struct node *fold_extension(struct emitter *emitter, const struct node *node) {
    struct node *a = node->inputs[0];
    bool is_byte = node->op == IR_EXTEND_BYTE;
    if (is_constant(a)) return emit_int(emitter, is_byte ? (int8_t)a->bits : (int16_t)a->bits);
    struct range range = range_of(emitter, a);
    int64_t limit = is_byte ? INT8_MAX : INT16_MAX;
    return range.low >= -limit - 1 && range.high <= limit ? a : NULL;
}

static struct node *fold_constant_unary(struct emitter *emitter, const struct node *node) {
    const struct node *a = node->inputs[0];
    if (!is_constant(a)) return NULL;
    uint64_t value = unsigned_value(a);
    int width = width_of(a);
    switch (node->op) {
    case IR_NEG:
        return ir_is_float(node->type) ? emit_float(emitter, node->type, -float_value(a))
                                       : emit_constant(emitter, node->type, (int64_t)-value);
    case IR_BIT_COUNT: return emit_int(emitter, __builtin_popcountll(value));
    case IR_LEADING_ZEROS:
        return emit_int(emitter, value ? __builtin_clzll(value) - (64 - width) : width);
    case IR_TRAILING_ZEROS: return emit_int(emitter, value ? __builtin_ctzll(value) : width);
    default: return emit_constant(emitter, node->type, a->bits);
    }
}

static struct node *fold_select(struct emitter *emitter, struct node *node) {
    if (node->inputs[2] == node->inputs[3]) return node->inputs[2];
    struct test test = node_test(node);
    enum answer answer = decide(emitter, &test);
    if (answer != ANSWER_UNKNOWN) return node->inputs[answer == ANSWER_YES ? 2 : 3];
    node_set_test(node, test);
    return NULL;
}

static void fold_address(struct node *node) {
    const struct node *index = node->inputs[INPUT_INDEX];
    int32_t offset;
    if (!index || !is_constant(index) ||
        __builtin_mul_overflow(index->bits, 1 << node->access.scale, &offset) ||
        __builtin_add_overflow(offset, node->access.offset, &offset))
        return;
    node->inputs[INPUT_INDEX] = NULL;
    node->access.offset = offset;
    node->access.scale = 0;
}

// An immutable load from a constant address reads the VM's metadata.
static struct node *fold_load(struct emitter *emitter, const struct node *node) {
    struct node *base = node->inputs[INPUT_BASE];
    if (node->access.location != LOCATION_IMMUTABLE || node->inputs[INPUT_INDEX]) return NULL;
    if (base->op == IR_NEW_ARRAY) return base->inputs[INPUT_LENGTH];
    if (base->type != IR_I64 || !is_constant(base) || base->bits == 0) return NULL;
    const char *address = (const char *)(intptr_t)base->bits + node->access.offset;
    switch (node->access.memory) {
    case MEMORY_U16: return emit_int(emitter, *(const uint16_t *)address);
    case MEMORY_I32: return emit_int(emitter, *(const int32_t *)address);
    case MEMORY_I64: return emit_long(emitter, *(const int64_t *)address);
    default: return NULL;
    }
}

// A store keeps only the low bits, so narrowing its value first is wasted.
static void fold_stored_value(struct node *node) {
    struct node *value = node->inputs[INPUT_VALUE];
    if (node->access.memory > MEMORY_U16) return;
    bool is_byte = node->access.memory <= MEMORY_U8;
    int64_t mask = is_byte ? UINT8_MAX : UINT16_MAX;
    if (value->op == IR_EXTEND_SHORT || (value->op == IR_EXTEND_BYTE && is_byte) ||
        (value->op == IR_AND && is_constant_of(value->inputs[1], mask)))
        node->inputs[INPUT_VALUE] = value->inputs[0];
}

static struct node *fold_type_id(struct emitter *emitter, const struct node *node) {
    struct node *object = node->inputs[0];
    if (object->op == IR_NEW_ARRAY) return object->inputs[INPUT_TYPE_ID];
    struct ref_type type = ref_type_of(emitter, object);
    return type.exact ? emit_int(emitter, (int32_t)type.class->type_id) : NULL;
}

static struct node *fold_subtype(struct emitter *emitter, const struct node *node) {
    const struct node *sub = node->inputs[0], *super = node->inputs[1];
    if (sub == super) return emit_int(emitter, 1);
    if (!is_constant(sub) || !is_constant(super) || !sub->bits || !super->bits) return NULL;
    return emit_int(emitter, class_is_subtype((const struct class *)(intptr_t)sub->bits,
                                              (const struct class *)(intptr_t)super->bits));
}

struct node *fold(struct emitter *emitter, struct node *node) {
    switch (node->op) {
    case IR_ADD ... IR_REM:
    case IR_AND ... IR_ROTATE_RIGHT: return fold_binary(emitter, node);
    case IR_NEG:
    case IR_BIT_COUNT ... IR_TRAILING_ZEROS:
    case IR_BIT_CAST: return fold_constant_unary(emitter, node);
    case IR_EXTEND_BYTE:
    case IR_EXTEND_SHORT: return fold_extension(emitter, node);
    case IR_CONVERT: return fold_conversion(emitter, node);
    case IR_SELECT: return fold_select(emitter, node);
    case IR_TYPE_ID: return fold_type_id(emitter, node);
    case IR_IS_SUBTYPE: return fold_subtype(emitter, node);
    case IR_LOAD: fold_address(node); return fold_load(emitter, node);
    case IR_STORE: fold_stored_value(node); FALLTHROUGH;
    case IR_SWAP ... IR_COMPARE_AND_EXCHANGE: fold_address(node); return NULL;
    default: return NULL;
    }
}
