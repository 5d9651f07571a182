// old_verifier.c: running the JDK's libverify on a class, and the questions that it asks back.
//
// It checks each constant's tag before it asks for the constant, and every text that it is given
// is a symbol of the class, which outlives the verification.
#include <stdlib.h>
#include <string.h>

#include "class/constant_pool.h"
#include "class/module.h"
#include "class/verifier/verifier.h"
#include "jdk/entry.h"
#include "jdk/library.h"
#include "runtime/exception.h"
#include "runtime/known.h"

enum libverify_result { UNVERIFIABLE, VALID, OUT_OF_MEMORY, MALFORMED };

typedef jboolean (*libverify_entry)(JNIEnv *env, jclass class, char *message, jint message_bytes,
                                    jint major_version);

// libverify knows it by its mirror, which a version shares with its original.
static __thread struct class *class_in_verification;

static libverify_entry find_libverify(void) {
    KNOWN_CACHED(libverify_entry, jdk_library_find("verify", "VerifyClassForMajorVersion"));
}

struct verdict verifier_infer_types(struct thread *thread, struct class *class) {
    libverify_entry verify = find_libverify();
    CHECK(verify, "libverify has no VerifyClassForMajorVersion");
    jint message_bytes = class->name->length + 256;
    char *message = xcalloc(1, (size_t)message_bytes);

    struct jni_frame frame;
    jni_frame_open(thread, &frame);
    jclass mirror = local_class_ref(thread, class);
    struct class *outer = class_in_verification;
    class_in_verification = class;
    thread_enter_safe(thread);
    enum libverify_result result =
        verify(&thread->jni_env, mirror, message, message_bytes, class->major_version);
    thread_leave_safe(thread);
    class_in_verification = outer;
    jni_frame_close(thread, &frame);

    if (!thread->exception) {
        if (result == UNVERIFIABLE) return (struct verdict){VERDICT_UNVERIFIABLE, message};
        if (result == MALFORMED) return (struct verdict){VERDICT_MALFORMED, message};
        if (result == OUT_OF_MEMORY) throw_new(thread, JAVA_LANG(OutOfMemoryError), "%s", message);
    }
    free(message);
    return (struct verdict){thread->exception ? VERDICT_HOST_FAILED : VERDICT_VALID, NULL};
}

// Only the mirror is in the heap, so the rest of each answer is found outside the VM.
static const struct class *class_behind(JNIEnv *env, jclass mirror) {
    ENTER_VM(env);
    const struct class *class = class_of_ref(mirror);
    return class == class_original(class_in_verification) ? class_in_verification : class;
}

static const struct method *method_of(JNIEnv *env, jclass mirror, jint index) {
    return &class_behind(env, mirror)->methods[index];
}

JVM_EXPORT const char *JVM_GetClassNameUTF(JNIEnv *env, jclass class) {
    return class_behind(env, class)->name->text;
}

JVM_EXPORT void JVM_ReleaseUTF(UNUSED const char *text) {}

JVM_EXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass first, jclass second) {
    return class_same_package(class_behind(env, first), class_behind(env, second));
}

JVM_EXPORT jint JVM_GetClassFieldsCount(JNIEnv *env, jclass mirror) {
    const struct class *class = class_behind(env, mirror);
    uint32_t count = class->field_count;
    while (count && class->fields[count - 1].traits & FIELD_INJECTED) count--;
    return (jint)count;
}

JVM_EXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass class, jint index) {
    return class_behind(env, class)->fields[index].access;
}

JVM_EXPORT jint JVM_GetClassMethodsCount(JNIEnv *env, jclass class) {
    return class_behind(env, class)->method_count;
}

JVM_EXPORT const char *JVM_GetMethodIxNameUTF(JNIEnv *env, jclass class, jint index) {
    return method_of(env, class, index)->name->text;
}

JVM_EXPORT const char *JVM_GetMethodIxSignatureUTF(JNIEnv *env, jclass class, jint index) {
    return method_of(env, class, index)->descriptor->text;
}

JVM_EXPORT jint JVM_GetMethodIxModifiers(JNIEnv *env, jclass class, jint index) {
    return method_of(env, class, index)->access;
}

JVM_EXPORT jboolean JVM_IsConstructorIx(JNIEnv *env, jclass class, jint index) {
    return method_of(env, class, index)->name == SYMBOL("<init>");
}

JVM_EXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv *env, jclass class, jint index) {
    return !method_of(env, class, index)->attributes;
}

JVM_EXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv *env, jclass class, jint index) {
    return method_of(env, class, index)->max_locals;
}

JVM_EXPORT jint JVM_GetMethodIxArgsSize(JNIEnv *env, jclass class, jint index) {
    return method_of(env, class, index)->argument_slots;
}

JVM_EXPORT jint JVM_GetMethodIxMaxStack(JNIEnv *env, jclass class, jint index) {
    return method_of(env, class, index)->max_stack;
}

JVM_EXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv *env, jclass class, jint index) {
    return method_of(env, class, index)->code_length;
}

JVM_EXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass class, jint index, uint8_t *code) {
    const struct method *method = method_of(env, class, index);
    memcpy(code, method->code, method->code_length);
}

JVM_EXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv *env, jclass class, jint index) {
    const struct method *method = method_of(env, class, index);
    return method->code ? (jint)method_handler_count(method) : 0;
}

struct exception_table_entry {
    jint start_pc, end_pc, handler_pc, catch_type;
};

JVM_EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass class, jint index, jint row,
                                                   struct exception_table_entry *entry) {
    struct exception_handler handler = method_handler(method_of(env, class, index), (unsigned)row);
    *entry = (struct exception_table_entry){handler.start_bci, handler.end_bci, handler.handler_bci,
                                            handler.class_index};
}

// A count and that many constant-pool indices, or NULL.
static const uint8_t *throws_clause(const struct method *method) {
    return attribute_find(method->holder, method->attributes, "Exceptions").data;
}

JVM_EXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv *env, jclass class, jint index) {
    const uint8_t *clause = throws_clause(method_of(env, class, index));
    return clause ? read_u2(clause) : 0;
}

JVM_EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass class, jint index,
                                                uint16_t *indices) {
    const uint8_t *clause = throws_clause(method_of(env, class, index));
    for (size_t i = 0; clause && i < read_u2(clause); i++) indices[i] = read_u2(clause + 2 + 2 * i);
}

JVM_EXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *env, jclass class) {
    return (jint)constant_count(class_behind(env, class));
}

JVM_EXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass mirror, uint8_t *tags) {
    const struct class *class = class_behind(env, mirror);
    for (unsigned i = 0; i < constant_count(class); i++) tags[i] = (uint8_t)constant_tag(class, i);
}

JVM_EXPORT const char *JVM_GetCPClassNameUTF(JNIEnv *env, jclass class, jint index) {
    return constant_symbol(class_behind(env, class), (unsigned)index)->text;
}

static struct member_reference member_of(JNIEnv *env, jclass class, jint index) {
    return constant_member(class_behind(env, class), (unsigned)index);
}

JVM_EXPORT const char *JVM_GetCPMethodNameUTF(JNIEnv *env, jclass class, jint index) {
    return member_of(env, class, index).name->text;
}

JVM_EXPORT const char *JVM_GetCPMethodSignatureUTF(JNIEnv *env, jclass class, jint index) {
    return member_of(env, class, index).descriptor->text;
}

JVM_EXPORT const char *JVM_GetCPMethodClassNameUTF(JNIEnv *env, jclass class, jint index) {
    return JVM_GetCPClassNameUTF(env, class, member_of(env, class, index).class_index);
}

// A field's constant is laid out as a method's is.
#define SAME_FOR_FIELDS(what)                                           \
    JVM_EXPORT const char *JVM_GetCPField##what(JNIEnv *, jclass, jint) \
        __attribute__((alias("JVM_GetCPMethod" #what)))
SAME_FOR_FIELDS(NameUTF);
SAME_FOR_FIELDS(SignatureUTF);
SAME_FOR_FIELDS(ClassNameUTF);

enum { NOT_DECLARED = -1 };

JVM_EXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass class, jint index, jclass holder) {
    struct member_reference member = member_of(env, class, index);
    const struct field *field =
        class_declared_field(class_behind(env, holder), member.name, member.descriptor);
    return field ? field->access : NOT_DECLARED;
}

JVM_EXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass class, jint index, jclass holder) {
    struct member_reference member = member_of(env, class, index);
    const struct method *method =
        class_declared_method(class_behind(env, holder), member.name, member.descriptor);
    return method ? method->access : NOT_DECLARED;
}
