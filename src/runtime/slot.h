// slot.h: one local, operand, argument or result.
//
// A long or double takes two slots, and its value is in the first. Types narrower than int are
// widened to int. The upper half of a slot that holds a 32-bit value is undefined.
#pragma once

#include "base/base.h"

struct object;

union slot {
    uint64_t bits;
    int32_t i;
    int64_t j;
    float f;
    double d;
    struct object *ref;
};

#define NO_RESULT ((union slot){0})

// These write all eight bytes, so that copying the slot does not stall on a partial store.
static inline union slot int_slot(int32_t value) {
    return (union slot){.bits = (uint32_t)value};
}

static inline union slot float_slot(float value) {
    return int_slot((union slot){.f = value}.i);
}

static inline union slot long_slot(int64_t value) {
    return (union slot){.j = value};
}

static inline union slot double_slot(double value) {
    return (union slot){.d = value};
}

static inline union slot ref_slot(struct object *value) {
    return (union slot){.ref = value};
}
