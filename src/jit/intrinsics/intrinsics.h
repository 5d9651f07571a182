// intrinsics.h: library methods that the compiler builds itself, in place of a call.
//
// An intrinsic handles the usual case, and guards with TRAP_ARGUMENT against the rest. Once such a
// guard has failed, that site makes an ordinary call. So none has to throw, and all of them leave
// the last word to the library.
#pragma once

#include "jit/build/builder.h"

// Returns false, having emitted nothing, if the call is not to be an intrinsic.
bool invoke_intrinsic(struct builder *builder, const struct invocation *call);

// Turns a comparison of what getClass returns into one of type ids.
void compare_mirrors_by_type_id(struct builder *builder, struct test *test);

// `variant` comes from the method's row in intrinsics.def. Returns as invoke_intrinsic does.
#define INTRINSIC(name)                                                                         \
    bool intrinsic_##name(struct builder *builder UNUSED, const struct invocation *call UNUSED, \
                          int variant UNUSED)

// For a variant that holds two of `enum coder`.
#define CODERS(first, second) (CODER_##first | CODER_##second << 1)
#define FIRST_CODER(variant) ((variant)&1)
#define SECOND_CODER(variant) ((variant) >> 1)

#define CLASS(name)
#define METHOD(name, descriptor, handler, variant) INTRINSIC(handler);
#include "jit/intrinsics/intrinsics.def"
#undef CLASS
#undef METHOD

// Ends a path through an intrinsic. `result` is NULL for none.
static inline bool give(struct builder *builder, const struct invocation *call,
                        struct node *result) {
    join_add_value(builder, call->results, result);
    return true;
}

static inline void require(struct builder *builder, struct node *a, enum condition condition,
                           struct node *b) {
    guard(builder, test_of(a, condition, b), TRAP_ARGUMENT);
}

static inline void require_not_null(struct builder *builder, struct node *object) {
    require(builder, object, IF_NE, emit_null(builder->emitter));
}

static inline struct node *checked_length(struct builder *builder, struct node *array) {
    require_not_null(builder, array);
    return length_of(builder, array);
}

// As a set of locations.
static inline uint32_t elements_of(enum type type) {
    return 1u << element_access(type).location;
}

// For a case that is not rare enough to turn the intrinsic off.
void call_library_unless(struct builder *builder, const struct invocation *call, struct test test);

// That `count` elements from `index` on lie within `length`.
void require_range(struct builder *builder, struct node *index, struct node *count,
                   struct node *length);
