#include "jit/method_state.h"

#include "interp/profile.h"

struct jit_method *jit_method_of(struct method *method) {
    struct prepared_method *prepared = method_prepare(method);
    struct jit_method *state = LOAD_ACQUIRE(&prepared->jit);
    if (state) return state;
    struct jit_method *made = class_alloc(method->holder, sizeof *made);
    return COMPARE_AND_SWAP(&prepared->jit, &state, made) ? made : state;
}
