// vector.c: the Vector API's support class. The API runs its own scalar Java code.
#include "runtime/native.h"

#define VECTOR_SUPPORT "jdk/internal/vm/vector/VectorSupport"

enum { NO_VECTOR_LANES = -1 };

REGISTER_BUILTIN(VECTOR_SUPPORT, "registerNatives", NULL, builtin_nothing);

BUILTIN(max_lane_count, VECTOR_SUPPORT, "getMaxLaneCount", NULL) {
    return int_slot(NO_VECTOR_LANES);
}
