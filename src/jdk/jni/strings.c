// strings.c: making and reading strings. Native code always gets a copy: most strings are stored
// as Latin-1, which is neither of JNI's encodings.
#include "jdk/jni/functions.h"
#include "runtime/exception.h"
#include "runtime/string.h"

static jstring NewString(JNIEnv *env, const jchar *units, jsize length) {
    ENTER_VM(env);
    return local_ref(thread, string_from_utf16(thread, units, (size_t)length));
}

static jstring NewStringUTF(JNIEnv *env, const char *text) {
    ENTER_VM(env);
    return local_ref(thread, string_from(thread, text));
}

static jsize GetStringLength(JNIEnv *env, jstring string) {
    ENTER_VM(env);
    return string_length(object_of_ref(string));
}

static jsize GetStringUTFLength(JNIEnv *env, jstring ref) {
    ENTER_VM(env);
    struct object *string = object_of_ref(ref);
    size_t bytes = string_utf8_length(string, 0, string_length(string));
    return (jsize)MIN(bytes, INT32_MAX);
}

static const jchar *GetStringChars(JNIEnv *env, jstring ref, jboolean *is_copy) {
    ENTER_VM(env);
    struct object *string = object_of_ref(ref);
    jsize length = string_length(string);
    jchar *units = malloc(((size_t)length + 1) * sizeof(jchar));
    if (!units) return NULL;
    string_get_utf16(string, 0, length, units);
    units[length] = 0; // not promised, but HotSpot does it and programs rely on it
    report_copy(is_copy, true);
    return units;
}

static const char *GetStringUTFChars(JNIEnv *env, jstring string, jboolean *is_copy) {
    ENTER_VM(env);
    report_copy(is_copy, true);
    return string_to_utf8(object_of_ref(string));
}

static void ReleaseStringChars(UNUSED JNIEnv *env, UNUSED jstring string, const jchar *units) {
    free((void *)units);
}

static void ReleaseStringUTFChars(UNUSED JNIEnv *env, UNUSED jstring string, const char *text) {
    free((void *)text);
}

static bool check_region(struct thread *thread, jstring string, jsize start, jsize count) {
    if (region_fits(start, count, string_length(object_of_ref(string)))) return true;
    throw_new(thread, JAVA_LANG(StringIndexOutOfBoundsException), NULL);
    return false;
}

static void GetStringRegion(JNIEnv *env, jstring string, jsize start, jsize count, jchar *units) {
    ENTER_VM(env);
    if (check_region(thread, string, start, count) && count)
        string_get_utf16(object_of_ref(string), start, count, units);
}

static void GetStringUTFRegion(JNIEnv *env, jstring string, jsize start, jsize count, char *text) {
    ENTER_VM(env);
    if (check_region(thread, string, start, count) && text)
        string_get_utf8(object_of_ref(string), start, count, text);
}

void jni_install_strings(struct JNINativeInterface_ *table) {
    INSTALL(NewString);
    INSTALL(NewStringUTF);
    INSTALL(GetStringLength);
    INSTALL(GetStringUTFLength);
    table->GetStringCritical = INSTALL(GetStringChars);
    table->ReleaseStringCritical = INSTALL(ReleaseStringChars);
    INSTALL(GetStringUTFChars);
    INSTALL(ReleaseStringUTFChars);
    INSTALL(GetStringRegion);
    INSTALL(GetStringUTFRegion);
}
