// arithmetic.h: the operations whose Java rules differ from C's.
#pragma once

#include <math.h>

#include "base/base.h"

// The divisor is not zero.
static inline int32_t java_int_divide(int32_t a, int32_t b) {
    return b == -1 ? -a : a / b;
}

static inline int32_t java_int_remainder(int32_t a, int32_t b) {
    return b == -1 ? 0 : a % b;
}

static inline int64_t java_long_divide(int64_t a, int64_t b) {
    return b == -1 ? -a : a / b;
}

static inline int64_t java_long_remainder(int64_t a, int64_t b) {
    return b == -1 ? 0 : a % b;
}

// A float converts exactly to a double, so these serve for both.
static inline int32_t java_to_int(double value) {
    return isnan(value)       ? 0
           : value >= 0x1p31  ? INT32_MAX
           : value <= -0x1p31 ? INT32_MIN
                              : (int32_t)value;
}

static inline int64_t java_to_long(double value) {
    return isnan(value)       ? 0
           : value >= 0x1p63  ? INT64_MAX
           : value <= -0x1p63 ? INT64_MIN
                              : (int64_t)value;
}

static inline int32_t java_compare(double a, double b, int32_t if_unordered) {
    return a > b ? 1 : a < b ? -1 : a == b ? 0 : if_unordered;
}
