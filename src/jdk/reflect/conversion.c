// conversion.c: unboxing and widening.
#include "jdk/reflect/conversion.h"

#include "runtime/exception.h"

static bool throw_mismatch(struct thread *thread) {
    throw_new(thread, JAVA_LANG(IllegalArgumentException), "argument type mismatch");
    return false;
}

// A type widens to those of a higher rank, except that nothing widens to char.
static bool widens(enum type from, enum type to) {
    static const uint8_t ranks[TYPE_LIMIT] = {
        [TYPE_BYTE] = 1, [TYPE_SHORT] = 2, [TYPE_CHAR] = 2,   [TYPE_INT] = 3,
        [TYPE_LONG] = 4, [TYPE_FLOAT] = 5, [TYPE_DOUBLE] = 6,
    };
    return ranks[from] && ranks[from] < ranks[to] && to != TYPE_CHAR;
}

bool widen_primitive(struct thread *thread, enum type from, enum type to, union slot *value) {
    if (from == to) return true;
    if (!widens(from, to)) return throw_mismatch(thread);
    if (from == TYPE_FLOAT) {
        *value = double_slot(value->f);
        return true;
    }
    int64_t integer = from == TYPE_LONG ? value->j : value->i;
    *value = to == TYPE_DOUBLE  ? double_slot((double)integer)
             : to == TYPE_FLOAT ? float_slot((float)integer)
                                : long_slot(integer);
    return true;
}

bool convert_argument(struct thread *thread, struct object *object, const struct class *class,
                      union slot *value) {
    if (!class_is_primitive(class)) {
        *value = ref_slot(object);
        return !object || instance_of(object, class) || throw_mismatch(thread);
    }
    if (!object) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException), NULL);
        return false;
    }
    return widen_primitive(thread, unbox(object, value), class->element_type, value);
}
