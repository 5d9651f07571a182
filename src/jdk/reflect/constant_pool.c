// constant_pool.c: jdk.internal.reflect.ConstantPool, through which annotations are parsed.
//
// Its opaque `constantPoolOop` is the class's mirror, which the library passes back as `pool`.
#include "jdk/entry.h"
#include "jdk/reflect/member.h"
#include "jdk/reflect/values.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/resolve.h"
#include "runtime/string.h"

KNOWN_CLASS(pool_class, "jdk/internal/reflect/ConstantPool");
KNOWN_FIELD(pool_owner, "jdk/internal/reflect/ConstantPool", "constantPoolOop");

enum {
    METHOD_TAGS = TAG_BIT(CONSTANT_METHOD) | TAG_BIT(CONSTANT_INTERFACE_METHOD),
    MEMBER_TAGS = METHOD_TAGS | TAG_BIT(CONSTANT_FIELD),
    ANY_TAG = INT32_MAX,
};

// Enters the VM, declares `class`, and returns 0 unless entry `index` has one of the tags.
#define ENTER_POOL(tag_bits)                  \
    ENTER_VM(env);                            \
    struct class *class = class_of_ref(pool); \
    if (!check_constant(thread, class, index, tag_bits)) return 0

#define POOL_PARAMETERS JNIEnv *env, UNUSED jobject self, jobject pool, jint index

JVM_EXPORT jobject JVM_GetClassConstantPool(JNIEnv *env, jclass class) {
    ENTER_VM(env);
    if (class_of_ref(class)->traits & (CLASS_ARRAY | CLASS_PRIMITIVE)) return NULL;
    struct object *pool = new_instance(thread, pool_class(thread));
    if (pool) set_ref_field(pool, pool_owner(), object_of_ref(class));
    return local_ref(thread, pool);
}

JVM_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv *env, UNUSED jobject self, jobject pool) {
    ENTER_VM(env);
    return (jint)constant_count(class_of_ref(pool));
}

JVM_EXPORT jbyte JVM_ConstantPoolGetTagAt(POOL_PARAMETERS) {
    ENTER_POOL(ANY_TAG);
    return (jbyte)constant_tag(class, index);
}

static union slot number_at(JNIEnv *env, jobject pool, jint index, enum constant_tag tag) {
    ENTER_VM(env);
    const struct class *class = class_of_ref(pool);
    if (!check_constant(thread, class, index, TAG_BIT(tag))) return NO_RESULT;
    return (union slot){.bits = constant_number(class, index)};
}

JVM_EXPORT jint JVM_ConstantPoolGetIntAt(POOL_PARAMETERS) {
    return number_at(env, pool, index, CONSTANT_INTEGER).i;
}

JVM_EXPORT jlong JVM_ConstantPoolGetLongAt(POOL_PARAMETERS) {
    return number_at(env, pool, index, CONSTANT_LONG).j;
}

JVM_EXPORT jfloat JVM_ConstantPoolGetFloatAt(POOL_PARAMETERS) {
    return number_at(env, pool, index, CONSTANT_FLOAT).f;
}

JVM_EXPORT jdouble JVM_ConstantPoolGetDoubleAt(POOL_PARAMETERS) {
    return number_at(env, pool, index, CONSTANT_DOUBLE).d;
}

JVM_EXPORT jstring JVM_ConstantPoolGetStringAt(POOL_PARAMETERS) {
    ENTER_POOL(TAG_BIT(CONSTANT_STRING));
    return local_ref(thread, string_intern_symbol(thread, constant_symbol(class, index)));
}

JVM_EXPORT jstring JVM_ConstantPoolGetUTF8At(POOL_PARAMETERS) {
    ENTER_POOL(TAG_BIT(CONSTANT_UTF8));
    const struct symbol *text = constant_symbol(class, index);
    return local_ref(thread, string_from_utf8(thread, text->text, text->length));
}

static struct class *class_at(struct thread *thread, struct class *from, unsigned index,
                              bool load) {
    return load ? resolve_class(thread, from, index) : peek_class(from, index);
}

JVM_EXPORT jclass JVM_ConstantPoolGetClassAt(POOL_PARAMETERS) {
    ENTER_POOL(TAG_BIT(CONSTANT_CLASS));
    return local_class_ref(thread, class_at(thread, class, index, true));
}

JVM_EXPORT jclass JVM_ConstantPoolGetClassAtIfLoaded(POOL_PARAMETERS) {
    ENTER_POOL(TAG_BIT(CONSTANT_CLASS));
    return local_class_ref(thread, class_at(thread, class, index, false));
}

static jobject method_at(JNIEnv *env, jobject pool, jint index, bool load) {
    ENTER_POOL(METHOD_TAGS);
    struct member_reference member = constant_member(class, index);
    const struct class *holder = class_at(thread, class, member.class_index, load);
    if (!holder) return NULL;
    const struct method *method = class_declared_method(holder, member.name, member.descriptor);
    if (method) return local_ref(thread, reflect_method(thread, method));
    throw_new(thread, JAVA_LANG(RuntimeException), "Unable to look up method in target class");
    return NULL;
}

JVM_EXPORT jobject JVM_ConstantPoolGetMethodAt(POOL_PARAMETERS) {
    return method_at(env, pool, index, true);
}

JVM_EXPORT jobject JVM_ConstantPoolGetMethodAtIfLoaded(POOL_PARAMETERS) {
    return method_at(env, pool, index, false);
}

static jobject field_at(JNIEnv *env, jobject pool, jint index, bool load) {
    ENTER_POOL(TAG_BIT(CONSTANT_FIELD));
    struct member_reference member = constant_member(class, index);
    const struct class *holder = class_at(thread, class, member.class_index, load);
    if (!holder) return NULL;
    const struct field *field = class_find_field(holder, member.name, member.descriptor);
    if (field) return local_ref(thread, reflect_field(thread, field));
    throw_new(thread, JAVA_LANG(RuntimeException), "Unable to look up field in target class");
    return NULL;
}

JVM_EXPORT jobject JVM_ConstantPoolGetFieldAt(POOL_PARAMETERS) {
    return field_at(env, pool, index, true);
}

JVM_EXPORT jobject JVM_ConstantPoolGetFieldAtIfLoaded(POOL_PARAMETERS) {
    return field_at(env, pool, index, false);
}

static uint16_t name_and_type_index(const struct class *class, unsigned index) {
    return read_u2(constant_data(class, index) + 2);
}

JVM_EXPORT jint JVM_ConstantPoolGetClassRefIndexAt(POOL_PARAMETERS) {
    ENTER_POOL(MEMBER_TAGS);
    return constant_member(class, index).class_index;
}

JVM_EXPORT jint JVM_ConstantPoolGetNameAndTypeRefIndexAt(POOL_PARAMETERS) {
    ENTER_POOL(MEMBER_TAGS | TAG_BIT(CONSTANT_INVOKE_DYNAMIC));
    return name_and_type_index(class, index);
}

JVM_EXPORT jobjectArray JVM_ConstantPoolGetNameAndTypeRefInfoAt(POOL_PARAMETERS) {
    ENTER_POOL(TAG_BIT(CONSTANT_NAME_AND_TYPE));
    struct handle *info = handle_new(thread, new_array_of(thread, core_classes.string, 2));
    bool filled = deref(info) && fill_name_and_type(thread, info, 0, class, index);
    return filled ? local_ref(thread, deref(info)) : NULL;
}

JVM_EXPORT jobjectArray JVM_ConstantPoolGetMemberRefInfoAt(POOL_PARAMETERS) {
    ENTER_POOL(MEMBER_TAGS);
    const struct symbol *holder = constant_symbol(class, constant_member(class, index).class_index);
    struct handle *info = handle_new(thread, new_array_of(thread, core_classes.string, 3));
    bool filled = deref(info) &&
                  fill_element(thread, info, 0, string_intern_symbol(thread, holder)) &&
                  fill_name_and_type(thread, info, 1, class, name_and_type_index(class, index));
    return filled ? local_ref(thread, deref(info)) : NULL;
}
