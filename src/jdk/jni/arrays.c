// arrays.c: making arrays, and reaching their elements.
//
// Get...ArrayElements always copies. Only a critical section sees the array itself, and it holds
// collections off until it ends.
#include <string.h>

#include "jdk/jni/functions.h"
#include "runtime/exception.h"

static jsize GetArrayLength(JNIEnv *env, jarray array) {
    ENTER_VM(env);
    return array_length(object_of_ref(array));
}

static jobjectArray NewObjectArray(JNIEnv *env, jsize length, jclass component, jobject initial) {
    ENTER_VM(env);
    struct class *class = class_of_ref(component);
    if (!class_initialize(thread, class)) return NULL;
    struct object *array = new_array_of(thread, class, length);
    struct object *element = object_of_ref(initial);
    if (array && element)
        for (jsize index = 0; index < length; index++) set_ref_element(array, index, element);
    return local_ref(thread, array);
}

static bool check_index(struct thread *thread, const struct object *array, jsize index) {
    jsize length = array_length(array);
    if (region_fits(index, 1, length)) return true;
    throw_array_index(thread, index, length);
    return false;
}

static jobject GetObjectArrayElement(JNIEnv *env, jobjectArray ref, jsize index) {
    ENTER_VM(env);
    struct object *array = object_of_ref(ref);
    return check_index(thread, array, index) ? local_ref(thread, ref_element(array, index)) : NULL;
}

static void SetObjectArrayElement(JNIEnv *env, jobjectArray ref, jsize index, jobject value) {
    ENTER_VM(env);
    struct object *array = object_of_ref(ref), *element = object_of_ref(value);
    if (!check_index(thread, array, index)) return;
    if (element && !instance_of(element, class_of(array)->component))
        throw_array_store(thread, class_of(element));
    else
        set_ref_element(array, index, element);
}

static jarray new_of_type(JNIEnv *env, enum type type, jsize length) {
    ENTER_VM(env);
    return local_ref(thread, new_primitive_array(thread, type, length));
}

// The address of the elements from `start`, or NULL with an exception.
static char *region(struct thread *thread, jarray ref, jsize start, jsize count,
                    size_t element_bytes) {
    struct object *array = object_of_ref(ref);
    jsize length = array_length(array);
    if (region_fits(start, count, length))
        return ELEMENTS(char, array) + (size_t)start * element_bytes;
    if (count < 0)
        throw_new(thread, JAVA_LANG(ArrayIndexOutOfBoundsException), "Length %d is negative",
                  count);
    else
        throw_new(thread, JAVA_LANG(ArrayIndexOutOfBoundsException),
                  "Array region %d..%lld out of bounds for length %d", start,
                  (long long)start + count, length);
    return NULL;
}

static void get_region(JNIEnv *env, jarray array, jsize start, jsize count, void *buffer,
                       size_t element_bytes) {
    ENTER_VM(env);
    const char *elements = region(thread, array, start, count, element_bytes);
    if (elements && count) memcpy(buffer, elements, (size_t)count * element_bytes);
}

static void set_region(JNIEnv *env, jarray array, jsize start, jsize count, const void *buffer,
                       size_t element_bytes) {
    ENTER_VM(env);
    char *elements = region(thread, array, start, count, element_bytes);
    if (elements && count) memcpy(elements, buffer, (size_t)count * element_bytes);
}

static void *get_elements(JNIEnv *env, jarray array, jboolean *is_copy, size_t element_bytes) {
    jsize length = GetArrayLength(env, array);
    void *copy = malloc(MAX((size_t)length * element_bytes, 1));
    if (!copy) return NULL;
    get_region(env, array, 0, length, copy, element_bytes);
    report_copy(is_copy, true);
    return copy;
}

static void release_elements(JNIEnv *env, jarray array, void *copy, jint mode,
                             size_t element_bytes) {
    if (mode != JNI_ABORT)
        set_region(env, array, 0, GetArrayLength(env, array), copy, element_bytes);
    if (mode != JNI_COMMIT) free(copy);
}

#define DEFINE_ARRAY_FUNCTIONS(Name, c_type, member, type)                                         \
    static jarray New##Name##Array(JNIEnv *env, jsize length) {                                    \
        return new_of_type(env, type, length);                                                     \
    }                                                                                              \
    static c_type *Get##Name##ArrayElements(JNIEnv *env, jarray array, jboolean *is_copy) {        \
        return get_elements(env, array, is_copy, sizeof(c_type));                                  \
    }                                                                                              \
    static void Release##Name##ArrayElements(JNIEnv *env, jarray array, c_type *copy, jint mode) { \
        release_elements(env, array, copy, mode, sizeof(c_type));                                  \
    }                                                                                              \
    static void Get##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count,        \
                                       c_type *buffer) {                                           \
        get_region(env, array, start, count, buffer, sizeof(c_type));                              \
    }                                                                                              \
    static void Set##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count,        \
                                       const c_type *buffer) {                                     \
        set_region(env, array, start, count, buffer, sizeof(c_type));                              \
    }

FOR_EACH_JNI_PRIMITIVE(DEFINE_ARRAY_FUNCTIONS)

static void *GetPrimitiveArrayCritical(JNIEnv *env, jarray array, jboolean *is_copy) {
    ENTER_VM(env);
    mutator_enter_critical(&thread->mutator);
    report_copy(is_copy, false);
    return array_elements(object_of_ref(array));
}

static void ReleasePrimitiveArrayCritical(JNIEnv *env, UNUSED jarray array, UNUSED void *elements,
                                          UNUSED jint mode) {
    ENTER_VM(env);
    mutator_leave_critical(&thread->mutator);
}

#define INSTALL_ARRAY_FUNCTIONS(Name, ...) \
    INSTALL(New##Name##Array);             \
    INSTALL(Get##Name##ArrayElements);     \
    INSTALL(Release##Name##ArrayElements); \
    INSTALL(Get##Name##ArrayRegion);       \
    INSTALL(Set##Name##ArrayRegion);

void jni_install_arrays(struct JNINativeInterface_ *table) {
    INSTALL(GetArrayLength);
    INSTALL(NewObjectArray);
    INSTALL(GetObjectArrayElement);
    INSTALL(SetObjectArrayElement);
    INSTALL(GetPrimitiveArrayCritical);
    INSTALL(ReleasePrimitiveArrayCritical);
    FOR_EACH_JNI_PRIMITIVE(INSTALL_ARRAY_FUNCTIONS)
}
