// facts.c: what is known about values: their ranges, their classes, and how they compare.
//
// A test that has passed leaves a fact on its operands, which holds wherever the fact's block
// dominates. Reasoning never chains through a third variable. Loop-invariant motion relies on that:
// a check on invariant values can only have been removed because of another such check.
#include "jit/emit/emitter.h"

// A value that is tested all over a large method must not make each query slow.
enum { FACTS_SEARCHED = 32, RANGE_DEPTH = 3 };

struct fact {
    struct fact *next;
    const struct block *block;
    const struct node *other; // the value compared with; NULL in a fact about the class
    struct class *class;
    uint8_t condition;
    bool exact;
};

#define FOR_EACH_FACT(each, emitter, node)                                \
    for (                                                                 \
        struct {                                                          \
            const struct fact *fact;                                      \
            int left;                                                     \
        } each = {(node)->facts, FACTS_SEARCHED};                         \
        each.fact && each.left; each.fact = each.fact->next, each.left--) \
        if (dominates_here(emitter, each.fact->block))

// The ways in which two integers can compare, as signed and as unsigned.
enum {
    SAME = 1,
    LESS_BELOW = 2,
    LESS_ABOVE = 4,
    GREATER_BELOW = 8,
    GREATER_ABOVE = 16,
    LESS = LESS_BELOW | LESS_ABOVE,
    GREATER = GREATER_BELOW | GREATER_ABOVE,
    BELOW = LESS_BELOW | GREATER_BELOW,
    ABOVE = LESS_ABOVE | GREATER_ABOVE,
    ANY_ORDER = SAME | LESS | GREATER,
};

static const uint8_t orders_of[] = {
    [IF_EQ] = SAME,     [IF_NE] = LESS | GREATER,
    [IF_LT] = LESS,     [IF_GE] = SAME | GREATER,
    [IF_GT] = GREATER,  [IF_LE] = SAME | LESS,
    [IF_BELOW] = BELOW, [IF_ABOVE_EQ] = SAME | ABOVE,
    [IF_ABOVE] = ABOVE, [IF_BELOW_EQ] = SAME | BELOW,
};

static void add_fact(struct emitter *emitter, struct node *node, struct fact fact) {
    if (op_is(node->op, FLOATING) || fact.block == &emitter->nowhere) return;
    fact.next = node->facts;
    node->facts = ARENA_NEW(emitter->graph->arena, struct fact, 1);
    *node->facts = fact;
}

void learn_class(struct emitter *emitter, struct block *block, struct node *object,
                 struct class *class, bool exact) {
    add_fact(emitter, object, (struct fact){.block = block, .class = class, .exact = exact});
}

void learn_test(struct emitter *emitter, struct block *block, struct test test) {
    if (ir_is_float(test.a->type)) return;
    add_fact(emitter, test.a,
             (struct fact){.block = block, .other = test.b, .condition = test.condition});
    add_fact(emitter, test.b,
             (struct fact){
                 .block = block, .other = test.a, .condition = condition_swapped(test.condition)});
    if (test.a->op == IR_TYPE_ID && test.condition == IF_EQ && is_constant(test.b))
        learn_class(emitter, block, test.a->inputs[0], type_classes[test.b->bits], true);
}

// Ranges

static struct range full_range(enum ir_type type) {
    return type == IR_I32 ? (struct range){INT32_MIN, INT32_MAX}
                          : (struct range){INT64_MIN, INT64_MAX};
}

static struct range memory_range(enum memory_type memory) {
    switch (memory) {
    case MEMORY_I8: return (struct range){INT8_MIN, INT8_MAX};
    case MEMORY_U8: return (struct range){0, UINT8_MAX};
    case MEMORY_I16: return (struct range){INT16_MIN, INT16_MAX};
    case MEMORY_U16: return (struct range){0, UINT16_MAX};
    default: return full_range(memory_value_type(memory));
    }
}

static struct range range_at_depth(const struct emitter *emitter, const struct node *node,
                                   int depth);

static struct range range_of_operation(const struct emitter *emitter, const struct node *node,
                                       int depth) {
#define INPUT(index) range_at_depth(emitter, node->inputs[index], depth - 1)
    struct range full = full_range(node->type), a, b;
    int shift_mask = node->type == IR_I32 ? 31 : 63;
    switch (node->op) {
    case IR_LOAD:
        return is_array_length(node) ? (struct range){0, INT32_MAX}
                                     : memory_range(node->access.memory);
    case IR_EXTEND_BYTE: return memory_range(MEMORY_I8);
    case IR_EXTEND_SHORT: return memory_range(MEMORY_I16);
    case IR_BIT_COUNT ... IR_TRAILING_ZEROS: return (struct range){0, 64};
    case IR_IS_SUBTYPE: return (struct range){0, 1};
    default: break;
    }
    if (depth == 0) return full;
    switch (node->op) {
    case IR_ADD:
        a = INPUT(0), b = INPUT(1);
        if (__builtin_add_overflow(a.low, b.low, &a.low) ||
            __builtin_add_overflow(a.high, b.high, &a.high))
            return full;
        return a.low < full.low || a.high > full.high ? full : a;
    case IR_AND:
        a = INPUT(0), b = INPUT(1);
        if (a.low < 0 && b.low < 0) return full;
        return (struct range){0,
                              MIN(a.low < 0 ? full.high : a.high, b.low < 0 ? full.high : b.high)};
    case IR_SHR:
    case IR_USHR: {
        if (!is_constant(node->inputs[1])) return full;
        int count = (int)node->inputs[1]->bits & shift_mask;
        a = INPUT(0);
        if (node->op == IR_SHR || a.low >= 0 || count == 0)
            return (struct range){a.low >> count, a.high >> count};
        return (struct range){0, full.high >> (count - 1)};
    }
    case IR_SELECT:
        a = INPUT(2), b = INPUT(3);
        return (struct range){MIN(a.low, b.low), MAX(a.high, b.high)};
    case IR_CONVERT:
        if (ir_is_float(node->inputs[0]->type)) return full;
        a = INPUT(0);
        return a.low < full.low || a.high > full.high ? full : a;
    default: return full;
    }
#undef INPUT
}

static struct range range_after_test(struct range range, enum condition condition, int64_t bound) {
    bool is_unsigned = condition >= IF_BELOW;
    if (is_unsigned && bound < 0) return range;
    unsigned orders = orders_of[condition];
    if (is_unsigned && (range.low >= 0 || !(orders & ABOVE))) {
        range.low = MAX(range.low, 0);
        orders &= SAME | LESS_BELOW | GREATER_ABOVE;
    }
    if (!(orders & LESS)) range.low = MAX(range.low, bound);
    if (!(orders & GREATER)) range.high = MIN(range.high, bound);
    if (!(orders & SAME) && range.low < range.high) {
        if (range.low == bound) range.low++;
        if (range.high == bound) range.high--;
    }
    return range;
}

static struct range range_at_depth(const struct emitter *emitter, const struct node *node,
                                   int depth) {
    if (is_constant(node)) return (struct range){node->bits, node->bits};
    struct range range = range_of_operation(emitter, node, depth);
    FOR_EACH_FACT (each, emitter, node) {
        if (is_constant(each.fact->other))
            range = range_after_test(range, each.fact->condition, each.fact->other->bits);
    }
    return range;
}

struct range range_of(const struct emitter *emitter, const struct node *node) {
    return range_at_depth(emitter, node, RANGE_DEPTH);
}

// Classes

struct ref_type ref_type_of(const struct emitter *emitter, const struct node *node) {
    struct ref_type type = node->ref;
    FOR_EACH_FACT (each, emitter, node) {
        const struct fact *fact = each.fact;
        if (fact->other) {
            type.non_null |= fact->condition == IF_NE && is_constant(fact->other);
        } else if (!type.exact &&
                   (fact->exact || !type.class || class_is_subtype(fact->class, type.class))) {
            type.class = fact->class;
            type.exact = fact->exact;
        }
    }
    return type;
}

static bool is_plain_class(const struct class *class) {
    return !class_is_interface(class) && !class_is_array(class);
}

enum answer decide_instance(const struct emitter *emitter, const struct node *object,
                            const struct class *class) {
    if (!class->super && is_plain_class(class) && !class_is_primitive(class)) return ANSWER_YES;
    struct ref_type type = ref_type_of(emitter, object);
    if (!type.class) return ANSWER_UNKNOWN;
    if (class_is_subtype(type.class, class)) return ANSWER_YES;
    if (type.exact || (is_plain_class(type.class) && is_plain_class(class) &&
                       !class_is_subtype(class, type.class)))
        return ANSWER_NO;
    FOR_EACH_FACT (each, emitter, object) {
        if (!each.fact->other && class_is_subtype(each.fact->class, class)) return ANSWER_YES;
    }
    return ANSWER_UNKNOWN;
}

static struct ref_type ref_type_union(struct ref_type a, struct ref_type b) {
    struct ref_type both = {b.class ? a.class : NULL, a.exact && b.exact && a.class == b.class,
                            a.non_null && b.non_null};
    while (both.class && !class_is_subtype(b.class, both.class)) both.class = both.class->super;
    return both;
}

void learn_phi_types(struct emitter *emitter, struct block *block) {
    FOR_EACH_IN (phi, block->phis) {
        if (phi->type != IR_REF) continue;
        bool is_first = true, may_be_null = false;
        struct ref_type merged = {0};
        for (uint32_t i = 0; i < phi->input_count; i++) {
            may_be_null |= is_constant(phi->inputs[i]);
            if (is_constant(phi->inputs[i])) continue;
            emit_enter(emitter, block->predecessors.items[i]);
            struct ref_type type = ref_type_of(emitter, phi->inputs[i]);
            merged = is_first ? type : ref_type_union(merged, type);
            is_first = false;
        }
        merged.non_null &= !may_be_null;
        phi->ref = merged;
    }
}

// Tests

static unsigned orders_of_ranges(struct range a, struct range b) {
    unsigned orders = ANY_ORDER;
    if (a.high < b.low || a.low > b.high) orders &= ~SAME;
    if (a.high <= b.low) orders &= ~GREATER;
    if (a.low >= b.high) orders &= ~LESS;
    // The signed and unsigned orders differ exactly when the signs do.
    if (a.low >= 0 || b.high < 0) orders &= ~LESS_ABOVE;
    if (b.low >= 0 || a.high < 0) orders &= ~GREATER_BELOW;
    if ((a.high < 0 && b.low >= 0) || (a.low >= 0 && b.high < 0))
        orders &= ~(LESS_BELOW | GREATER_ABOVE);
    return orders;
}

static bool references_differ(const struct emitter *emitter, const struct node *a,
                              const struct node *b) {
    if (is_constant(b)) return ref_type_of(emitter, a).non_null;
    return (a->op == IR_OBJECT || is_allocation(a)) && (b->op == IR_OBJECT || is_allocation(b));
}

static unsigned possible_orders(const struct emitter *emitter, const struct node *a,
                                const struct node *b) {
    if (a == b) return SAME;
    unsigned orders = ANY_ORDER;
    if (a->type != IR_REF)
        orders = orders_of_ranges(range_of(emitter, a), range_of(emitter, b));
    else if (references_differ(emitter, a, b))
        return orders & ~SAME;
    FOR_EACH_FACT (each, emitter, a) {
        if (each.fact->other == b) orders &= orders_of[each.fact->condition];
    }
    return orders;
}

static enum answer decide_floats(const struct test *test) {
    if (!is_constant(test->a) || !is_constant(test->b)) return ANSWER_UNKNOWN;
    union slot first = {.j = test->a->bits}, second = {.j = test->b->bits};
    double a = test->a->type == IR_F32 ? first.f : first.d;
    double b = test->a->type == IR_F32 ? second.f : second.d;
    if (__builtin_isunordered(a, b)) return test->if_unordered;
    return (orders_of[test->condition] & (a < b ? LESS : a > b ? GREATER : SAME)) != 0;
}

static enum answer decide_orders(unsigned possible, enum condition condition) {
    if (!(possible & orders_of[condition])) return ANSWER_NO;
    return possible & ~orders_of[condition] ? ANSWER_UNKNOWN : ANSWER_YES;
}

// A test of `c ? x : y` whose outcome differs for x and y is a test of c.
static bool look_through_select(const struct emitter *emitter, struct test *test) {
    const struct node *select = test->a;
    if (select->op != IR_SELECT || !is_constant(test->b) ||
        (select->inputs[0]->flags | select->inputs[1]->flags) & NODE_FLEETING)
        return false;
    enum answer if_true =
        decide_orders(possible_orders(emitter, select->inputs[2], test->b), test->condition);
    enum answer if_false =
        decide_orders(possible_orders(emitter, select->inputs[3], test->b), test->condition);
    if (if_true == ANSWER_UNKNOWN || if_false == ANSWER_UNKNOWN || if_true == if_false)
        return false;
    *test = if_true == ANSWER_YES ? node_test(select) : test_negated(node_test(select));
    return true;
}

enum answer decide(struct emitter *emitter, struct test *test) {
    do {
        if (op_is(test->a->op, FLOATING) && !is_constant(test->b))
            *test = (struct test){test->b, condition_swapped(test->condition), test->a,
                                  test->if_unordered};
        if (ir_is_float(test->a->type)) return decide_floats(test);
    } while (look_through_select(emitter, test));
    return decide_orders(possible_orders(emitter, test->a, test->b), test->condition);
}
