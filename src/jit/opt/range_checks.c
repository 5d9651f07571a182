// range_checks.c: a check on a loop's counter holds throughout if it holds at both ends.
//
// The ends are worked out as longs, so nothing wraps. Where the check at an end cannot be proved,
// it becomes a predicate, but only for a guard that every iteration makes.
#include "jit/opt/loops.h"

// node + constant, exactly.
struct bound {
    struct node *node;
    int64_t constant;
};

struct eliminator {
    struct emitter *emitter; // at the end of the preheader
    const struct loop *loop;
    const struct counted_loop *counted;
    bool may_predicate;
    struct bound low, high; // of the tested value, once the test has passed
    struct test needs[4];   // what must be checked before the guard in hand can go
    uint32_t need_count;
};

static struct node *widened(struct emitter *emitter, struct node *node) {
    return node->type == IR_I64 ? node : emit_unary(emitter, IR_CONVERT, IR_I64, node);
}

static struct node *bound_value(struct emitter *emitter, struct bound bound) {
    return emit_immediate(emitter, IR_ADD, widened(emitter, bound.node), bound.constant);
}

// Looks into `x + c` if that cannot wrap, so that `a.length - 1` is seen to be below `a.length`.
static struct bound bound_of(const struct emitter *emitter, struct node *node) {
    int32_t offset;
    struct node *base = without_offset(node, &offset);
    struct range range = range_of(emitter, base);
    bool wraps = range.low + offset < INT32_MIN || range.high + offset > INT32_MAX;
    return wraps ? (struct bound){node, 0} : (struct bound){base, offset};
}

// Returns false if it is sure to fail.
static bool need(struct eliminator *eliminator, struct bound value, enum condition condition,
                 struct node *other) {
    struct emitter *emitter = eliminator->emitter;
    struct bound limit = bound_of(emitter, other);
    struct test test =
        value.node == limit.node
            ? test_of(emit_long(emitter, value.constant), condition,
                      emit_long(emitter, limit.constant))
            : test_of(bound_value(emitter, value), condition, widened(emitter, other));
    enum answer answer = decide(emitter, &test);
    if (answer == ANSWER_UNKNOWN) eliminator->needs[eliminator->need_count++] = test;
    return answer != ANSWER_NO;
}

static bool need_no_wrapping(struct eliminator *eliminator) {
    struct emitter *emitter = eliminator->emitter;
    const struct counted_loop *counted = eliminator->counted;
    bool up = counts_up(counted);
    struct bound next = up ? eliminator->high : eliminator->low;
    next.node =
        emit_binary(emitter, IR_ADD, widened(emitter, next.node), widened(emitter, counted->step));
    return need(eliminator, (struct bound){counted->step, 0}, up ? IF_GT : IF_LT,
                emit_int(emitter, 0)) &&
           need(eliminator, next, up ? IF_LE : IF_GE,
                emit_int(emitter, up ? INT32_MAX : INT32_MIN));
}

// Splits `x * constant`, and returns x. The factor is small enough for the bounds to fit in longs.
static struct node *without_factor(struct node *node, int64_t *factor) {
    enum { LARGEST_FACTOR = 1 << 20 };
    *factor = 1;
    if ((node->op != IR_MUL && node->op != IR_SHL) || !is_constant(node->inputs[1])) return node;
    int64_t operand = node->inputs[1]->bits,
            value = node->op == IR_MUL ? operand : INT64_C(1) << (operand & 31);
    if (value < 1 || value > LARGEST_FACTOR) return node;
    *factor = value;
    return node->inputs[0];
}

// Matches `variable * factor + invariant`, with constants added anywhere, and finds its two ends.
static bool match_index(struct eliminator *eliminator, struct node *index, struct bound ends[2]) {
    struct emitter *emitter = eliminator->emitter;
    const struct node *variable = eliminator->counted->variable;
    int32_t outer, middle, inner;
    int64_t factor;
    struct node *sum = without_offset(index, &outer), *invariant = NULL;
    if (sum->op == IR_ADD) {
        bool is_first = is_invariant(eliminator->loop, sum->inputs[0]);
        invariant = sum->inputs[!is_first];
        sum = sum->inputs[is_first];
        if (!is_invariant(eliminator->loop, invariant)) return false;
    }
    if (without_offset(without_factor(without_offset(sum, &middle), &factor), &inner) != variable)
        return false;
    ends[0] = eliminator->low;
    ends[1] = eliminator->high;
    for (int i = 0; i < 2; i++) {
        ends[i].constant =
            (ends[i].constant + inner - eliminator->counted->offset) * factor + middle + outer;
        if (factor > 1)
            ends[i].node = emit_immediate(emitter, IR_MUL, widened(emitter, ends[i].node), factor);
        if (invariant)
            ends[i].node = emit_binary(emitter, IR_ADD, widened(emitter, ends[i].node),
                                       widened(emitter, invariant));
    }
    return true;
}

// One end must pass the test, and the other must not wrap.
static bool need_test(struct eliminator *eliminator, struct test test, const struct bound ends[2]) {
    struct emitter *emitter = eliminator->emitter;
    if (test.condition == IF_GT || test.condition == IF_GE)
        return need(eliminator, ends[0], test.condition, test.b) &&
               need(eliminator, ends[1], IF_LE, emit_int(emitter, INT32_MAX));
    bool is_unsigned = test.condition == IF_BELOW;
    return need(eliminator, ends[0], IF_GE, emit_int(emitter, is_unsigned ? 0 : INT32_MIN)) &&
           need(eliminator, ends[1], is_unsigned ? IF_LT : test.condition, test.b);
}

static bool try_to_remove(struct eliminator *eliminator, const struct node *guard) {
    const struct loop *loop = eliminator->loop;
    struct test test = node_test(guard);
    if (is_invariant(loop, test.a))
        test = test_of(test.b, condition_swapped(test.condition), test.a);
    struct bound ends[2];
    eliminator->need_count = 0;
    if (test.a->type != IR_I32 || test.condition < IF_LT || test.condition > IF_BELOW ||
        !is_invariant(loop, test.b) || !match_index(eliminator, test.a, ends) ||
        !need_test(eliminator, test, ends) || !need_no_wrapping(eliminator))
        return false;
    if (eliminator->need_count &&
        !(eliminator->may_predicate && runs_every_iteration(loop, guard->block)))
        return false;
    for (uint32_t i = 0; i < eliminator->need_count; i++) {
        // The earlier predicates may have settled it.
        if (decide(eliminator->emitter, &eliminator->needs[i]) == ANSWER_NO) return false;
        emit_guard(eliminator->emitter, eliminator->needs[i], predicate_reason(loop),
                   loop->header->entry_state);
    }
    return true;
}

// With a longer step the counter may stop short of the limit, and `a[i + 1]` may depend on that.
static struct bound last_value(struct emitter *emitter, struct bound first, struct bound limit,
                               const struct node *step) {
    if (!is_constant(step) || step->bits == 1 || step->bits == -1) return limit;
    struct node *start = bound_value(emitter, first);
    limit.constant += step->bits;
    struct node *distance = emit_binary(emitter, IR_SUB, bound_value(emitter, limit), start);
    struct node *trips = emit_immediate(emitter, IR_DIV, distance, step->bits);
    return (struct bound){
        emit_binary(emitter, IR_ADD, start, emit_immediate(emitter, IR_MUL, trips, step->bits)),
        -step->bits};
}

void remove_range_checks(struct emitter *emitter, const struct loop *loop,
                         const struct counted_loop *counted, bool may_predicate) {
    emit_enter(emitter, loop_preheader(loop));
    struct bound first = bound_of(
        emitter, emit_immediate(emitter, IR_ADD, counted->variable->inputs[0], counted->offset));
    struct bound limit = bound_of(emitter, counted->limit);
    limit.constant += (counted->condition == IF_GT) - (counted->condition == IF_LT);
    struct bound last = last_value(emitter, first, limit, counted->step);
    struct eliminator eliminator = {
        .emitter = emitter,
        .loop = loop,
        .counted = counted,
        .may_predicate = may_predicate,
        .low = counts_up(counted) ? first : last,
        .high = counts_up(counted) ? last : first,
    };
    for (uint32_t id = counted->body->id; id < loop->end; id++) {
        struct block *block = emitter->graph->blocks.items[id];
        bool is_after_test = counted->test->block != block && block_dominates(counted->body, block);
        uint32_t kept = 0;
        FOR_EACH_IN (node, block->nodes) {
            if (node->op != IR_GUARD || !is_after_test || !try_to_remove(&eliminator, node))
                block->nodes.items[kept++] = node;
            is_after_test |= node == counted->test;
        }
        block->nodes.count = kept;
    }
}
