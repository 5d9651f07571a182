// array.c: java.lang.reflect.Array. The library's codes for primitive types are `enum type`'s.
#include "jdk/entry.h"
#include "jdk/reflect/conversion.h"
#include "runtime/exception.h"
#include "runtime/native.h"

enum { MAX_DIMENSIONS = 255 };

static bool throw_illegal(struct thread *thread, const char *message) {
    throw_new(thread, JAVA_LANG(IllegalArgumentException), "%s", message);
    return false;
}

// The checks reach a safepoint only when they fail.

static bool check_not_null(struct thread *thread, const struct object *object) {
    if (!object) throw_null_pointer(thread);
    return object != NULL;
}

static bool check_array(struct thread *thread, const struct object *array) {
    return check_not_null(thread, array) &&
           (class_is_array(class_of(array)) || throw_illegal(thread, "Argument is not an array"));
}

static bool check_primitive_array(struct thread *thread, const struct object *array) {
    return check_array(thread, array) &&
           (class_of(array)->element_type != TYPE_REFERENCE ||
            throw_illegal(thread, "Argument is not an array of primitive type"));
}

static bool check_index(struct thread *thread, const struct object *array, int32_t index) {
    if ((uint32_t)index < (uint32_t)array_length(array)) return true;
    throw_new(thread, JAVA_LANG(ArrayIndexOutOfBoundsException), NULL);
    return false;
}

static bool check_length(struct thread *thread, int32_t length) {
    if (length < 0) throw_new(thread, JAVA_LANG(NegativeArraySizeException), "%d", length);
    return length >= 0;
}

static size_t element_offset(enum type type, int32_t index) {
    return ARRAY_ELEMENTS_OFFSET + (size_t)index * type_bytes(type);
}

static int32_t checked_length(struct thread *thread, const struct object *array) {
    return check_array(thread, array) ? array_length(array) : 0;
}

JVM_EXPORT jint JVM_GetArrayLength(JNIEnv *env, jobject array) {
    ENTER_VM(env);
    return checked_length(thread, object_of_ref(array));
}

static struct object *load_boxed(struct thread *thread, struct object *array, int32_t index) {
    if (!check_array(thread, array) || !check_index(thread, array, index)) return NULL;
    enum type type = class_of(array)->element_type;
    return box(thread, type, object_load(array, element_offset(type, index), type));
}

JVM_EXPORT jobject JVM_GetArrayElement(JNIEnv *env, jobject array, jint index) {
    ENTER_VM(env);
    return local_ref(thread, load_boxed(thread, object_of_ref(array), index));
}

JVM_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv *env, jobject of, jint index, jint wanted) {
    ENTER_VM(env);
    struct object *array = object_of_ref(of);
    if (!check_primitive_array(thread, array) || !check_index(thread, array, index))
        return (jvalue){.j = 0};
    enum type type = class_of(array)->element_type;
    union slot value = object_load(array, element_offset(type, index), type);
    widen_primitive(thread, type, (enum type)wanted, &value);
    return (jvalue){.j = value.j};
}

static void store_primitive(struct thread *thread, struct object *array, int32_t index,
                            enum type given, union slot value) {
    enum type type = class_of(array)->element_type;
    if (check_index(thread, array, index) && widen_primitive(thread, given, type, &value))
        object_store(array, element_offset(type, index), type, value);
}

static void store_boxed(struct thread *thread, struct object *array, int32_t index,
                        struct object *element) {
    if (!check_array(thread, array)) return;
    const struct class *component = class_of(array)->component;
    if (!class_is_primitive(component)) {
        if (!check_index(thread, array, index)) return;
        if (!element || instance_of(element, component))
            set_ref_element(array, index, element);
        else
            throw_illegal(thread, "array element type mismatch");
    } else if (!element) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException), NULL);
    } else {
        union slot value;
        enum type type = unbox(element, &value);
        store_primitive(thread, array, index, type, value);
    }
}

JVM_EXPORT void JVM_SetArrayElement(JNIEnv *env, jobject array, jint index, jobject element) {
    ENTER_VM(env);
    store_boxed(thread, object_of_ref(array), index, object_of_ref(element));
}

static union slot slot_of_jvalue(enum type type, jvalue value) {
    switch (type) {
    case TYPE_BOOLEAN: return int_slot(value.z);
    case TYPE_BYTE: return int_slot(value.b);
    case TYPE_CHAR: return int_slot(value.c);
    case TYPE_SHORT: return int_slot(value.s);
    default: return long_slot(value.j);
    }
}

JVM_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv *env, jobject of, jint index, jvalue value,
                                             unsigned char given) {
    ENTER_VM(env);
    struct object *array = object_of_ref(of);
    if (check_primitive_array(thread, array))
        store_primitive(thread, array, index, given, slot_of_jvalue(given, value));
}

static struct object *new_reflected_array(struct thread *thread, struct object *component,
                                          int32_t length) {
    if (!check_not_null(thread, component) || !check_length(thread, length)) return NULL;
    return new_array_of(thread, mirror_class(component), length);
}

JVM_EXPORT jobject JVM_NewArray(JNIEnv *env, jclass component, jint length) {
    ENTER_VM(env);
    return local_ref(thread, new_reflected_array(thread, object_of_ref(component), length));
}

JVM_EXPORT jobject JVM_NewMultiArray(JNIEnv *env, jclass element, jintArray given_lengths) {
    ENTER_VM(env);
    struct object *given = object_of_ref(given_lengths);
    if (!check_not_null(thread, given) || !check_not_null(thread, object_of_ref(element)))
        return NULL;
    int32_t dimensions = array_length(given);
    if (dimensions < 1 || dimensions > MAX_DIMENSIONS) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException), NULL);
        return NULL;
    }
    union slot lengths[MAX_DIMENSIONS];
    for (int32_t i = 0; i < dimensions; i++) {
        lengths[i] = int_slot(ELEMENTS(int32_t, given)[i]);
        if (!check_length(thread, lengths[i].i)) return NULL;
    }
    struct class *class = class_of_ref(element);
    for (int32_t i = 0; class && i < dimensions; i++) class = class_array_of(thread, class);
    if (!class) return NULL;
    return local_ref(thread, new_multi_array(thread, class, (unsigned)dimensions, lengths));
}

// Collections, serializers and scripting languages call these often enough to skip JNI.

#define ARRAY "java/lang/reflect/Array"

BUILTIN(array_get_length, ARRAY, "getLength", NULL) {
    return int_slot(checked_length(thread, arguments[0].ref));
}

BUILTIN(array_get, ARRAY, "get", NULL) {
    return ref_slot(load_boxed(thread, arguments[0].ref, arguments[1].i));
}

BUILTIN(array_set, ARRAY, "set", NULL) {
    store_boxed(thread, arguments[0].ref, arguments[1].i, arguments[2].ref);
    return NO_RESULT;
}

BUILTIN(array_new, ARRAY, "newArray", NULL) {
    return ref_slot(new_reflected_array(thread, arguments[0].ref, arguments[1].i));
}
