#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define NATIVE(type, name, ...) \
    JNIEXPORT type Java_JniFunctionsTest_##name(JNIEnv *env, jclass test, ##__VA_ARGS__)

#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _exit(1)))
#define EXPECT_THROWN(name) EXPECT(take_thrown(env, "java/lang/" #name))
#define SAME(first, second) JNI(IsSameObject, first, second)

#define SUBJECT "JniFunctionsTest$Subject"
#define BASE "JniFunctionsTest$Base"
#define OBJECT "Ljava/lang/Object;"

// X(name in JNI, C type, member of jvalue, descriptor, a value)
#define PRIMITIVES(X)                      \
    X(Boolean, jboolean, z, "Z", JNI_TRUE) \
    X(Byte, jbyte, b, "B", -2)             \
    X(Char, jchar, c, "C", 0xfffd)         \
    X(Short, jshort, s, "S", -4)           \
    X(Int, jint, i, "I", -5)               \
    X(Long, jlong, j, "J", -(6LL << 40))   \
    X(Float, jfloat, f, "F", 7.5f)         \
    X(Double, jdouble, d, "D", 8.5)

static int take_thrown(JNIEnv *env, const char *class_name) {
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    return thrown && SAME(JNI(GetObjectClass, thrown), JNI(FindClass, class_name));
}

static int has_text(JNIEnv *env, jstring string, const char *expected) {
    const char *text = JNI(GetStringUTFChars, string, NULL);
    int equal = strcmp(text, expected) == 0;
    JNI(ReleaseStringUTFChars, string, text);
    return equal;
}

static void collect(JNIEnv *env) {
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
}

NATIVE(void, table) {
    enum { RESERVED = 4 };
    void *const *entries = (void *const *)*env;
    for (size_t index = RESERVED; index < sizeof **env / sizeof(void *); index++)
        EXPECT(entries[index]);
    EXPECT(JNI(GetVersion) == JNI_VERSION_10);
}

NATIVE(void, classes, jbyteArray definition, jobject loader) {
    jclass subject = JNI(FindClass, SUBJECT), base = JNI(FindClass, BASE);
    jclass named = JNI(FindClass, "JniFunctionsTest$Named");
    EXPECT(SAME(JNI(GetSuperclass, subject), base) && !JNI(GetSuperclass, named));
    EXPECT(JNI(IsAssignableFrom, subject, named) && !JNI(IsAssignableFrom, base, subject));
    EXPECT(SAME(JNI(FindClass, "L" SUBJECT ";"), subject) && JNI(FindClass, "[[I"));
    EXPECT(JNI(IsInstanceOf, NULL, subject) && !JNI(IsInstanceOf, loader, subject));
    EXPECT(JNI(IsInstanceOf, JNI(GetModule, subject), JNI(FindClass, "java/lang/Module")));
    EXPECT(!JNI(FindClass, "absent/Class"));
    EXPECT_THROWN(NoClassDefFoundError);
    EXPECT(!JNI(FindClass, "java.lang.String"));
    EXPECT_THROWN(NoClassDefFoundError);
    EXPECT(!JNI(AllocObject, base));
    EXPECT_THROWN(InstantiationException);

    EXPECT(!JNI(GetMethodID, subject, "neverSeenBefore", "()V"));
    EXPECT_THROWN(NoSuchMethodError);
    EXPECT(!JNI(GetStaticMethodID, subject, "which", "()I"));
    EXPECT_THROWN(NoSuchMethodError);
    EXPECT(!JNI(GetMethodID, subject, "<init>", "()V"));
    EXPECT_THROWN(NoSuchMethodError);
    EXPECT(!JNI(GetFieldID, subject, "i", "J"));
    EXPECT_THROWN(NoSuchFieldError);
    EXPECT(!JNI(GetStaticFieldID, subject, "i", "I"));
    EXPECT_THROWN(NoSuchFieldError);

    jmethodID method = JNI(GetMethodID, subject, "which", "()I");
    jfieldID field = JNI(GetFieldID, subject, "i", "I");
    EXPECT(JNI(FromReflectedMethod, JNI(ToReflectedMethod, subject, method, JNI_FALSE)) == method);
    EXPECT(JNI(FromReflectedField, JNI(ToReflectedField, subject, field, JNI_FALSE)) == field);

    const char *name = "JniFunctionsTest$Defined";
    jbyte *bytes = JNI(GetByteArrayElements, definition, NULL);
    jsize length = JNI(GetArrayLength, definition);
    EXPECT(!JNI(DefineClass, name, loader, bytes, length / 2));
    EXPECT_THROWN(ClassFormatError);
    jclass defined = JNI(DefineClass, name, loader, bytes, length);
    EXPECT(defined && !SAME(defined, JNI(FindClass, name)));
    EXPECT(!JNI(DefineClass, NULL, loader, bytes, length));
    EXPECT_THROWN(LinkageError);
    JNI(ReleaseByteArrayElements, definition, bytes, JNI_ABORT);
}

static jobject new_through_list(JNIEnv *env, jclass class, jmethodID constructor, ...) {
    va_list list;
    va_start(list, constructor);
    jobject object = JNI(NewObjectV, class, constructor, list);
    va_end(list);
    return object;
}

NATIVE(void, calls) {
    jclass class = JNI(FindClass, SUBJECT), base = JNI(FindClass, BASE);
    jmethodID constructor = JNI(GetMethodID, class, "<init>", "(ZBCSIJFD" OBJECT ")V");
    jstring text = JNI(NewStringUTF, "!");
    jvalue values[] = {{.z = 1}, {.b = -2},   {.c = 'c'}, {.s = -4},  {.i = 5},
                       {.j = 6}, {.f = 7.5f}, {.d = 8.5}, {.l = text}};
    jobject made[] = {
        JNI(NewObject, class, constructor, 1, -2, 'c', -4, 5, 6LL, 7.5f, 8.5, text),
        new_through_list(env, class, constructor, 1, -2, 'c', -4, 5, 6LL, 7.5f, 8.5, text),
        JNI(NewObjectA, class, constructor, values),
    };
    jfieldID description = JNI(GetFieldID, class, "l", OBJECT);
    for (int form = 0; form < 3; form++)
        EXPECT(has_text(env, JNI(GetObjectField, made[form], description), "true-2c-4567.58.5!"));
    values[8].l = NULL;
    EXPECT(!JNI(NewObjectA, class, constructor, values));
    EXPECT_THROWN(IllegalArgumentException);

    jobject subject = made[0];
    jmethodID id;
#define CALL_EACH_WAY(Name, type, member, descriptor, value)                             \
    id = JNI(GetMethodID, class, "echo", "(" descriptor ")" descriptor);                 \
    EXPECT(JNI(Call##Name##Method, subject, id, (type)value) == value);                  \
    EXPECT(JNI(Call##Name##MethodA, subject, id, &(jvalue){.member = value}) == value);  \
    EXPECT(JNI(CallNonvirtual##Name##Method, subject, class, id, (type)value) == value); \
    id = JNI(GetStaticMethodID, class, "staticEcho", "(" descriptor ")" descriptor);     \
    EXPECT(JNI(CallStatic##Name##Method, class, id, (type)value) == value);
    PRIMITIVES(CALL_EACH_WAY)
    id = JNI(GetMethodID, class, "echo", "(" OBJECT ")" OBJECT);
    EXPECT(SAME(JNI(CallObjectMethod, subject, id, text), text));
    EXPECT(JNI(CallObjectMethod, subject, id, NULL) == NULL);

    id = JNI(GetMethodID, base, "which", "()I");
    EXPECT(JNI(CallIntMethod, subject, id) == 2);
    EXPECT(JNI(CallNonvirtualIntMethod, subject, base, id) == 1);
    JNI(CallIntMethod, NULL, id);
    EXPECT_THROWN(NullPointerException);
    id = JNI(GetMethodID, class, "name", "()Ljava/lang/String;");
    EXPECT(has_text(env, JNI(CallObjectMethod, subject, id), "default"));
    id = JNI(GetMethodID, JNI(FindClass, "java/lang/CharSequence"), "length", "()I");
    EXPECT(JNI(CallIntMethod, text, id) == 1);
}

NATIVE(jobject, fields) {
    jclass class = JNI(FindClass, SUBJECT);
    jobject subject = JNI(AllocObject, class);
    EXPECT(JNI(GetIntField, subject, JNI(GetFieldID, class, "inherited", "I")) == 0);
    jfieldID id;
#define SET_AND_GET(Name, type, member, descriptor, value)      \
    id = JNI(GetFieldID, class, #member, descriptor);           \
    JNI(Set##Name##Field, subject, id, value);                  \
    EXPECT(JNI(Get##Name##Field, subject, id) == value);        \
    id = JNI(GetStaticFieldID, class, "s" #member, descriptor); \
    JNI(SetStatic##Name##Field, class, id, value);              \
    EXPECT(JNI(GetStatic##Name##Field, class, id) == value);
    PRIMITIVES(SET_AND_GET)
    JNI(SetObjectField, subject, JNI(GetFieldID, class, "l", OBJECT), subject);
    id = JNI(GetStaticFieldID, class, "sl", OBJECT);
    JNI(SetStaticObjectField, class, id, subject);
    collect(env);
    return JNI(GetStaticObjectField, class, id);
}

NATIVE(void, arrays) {
#define ROUND_TRIP(Name, type, member, descriptor, value)               \
    {                                                                   \
        jarray array = JNI(New##Name##Array, 3);                        \
        type seen[3];                                                   \
        JNI(Set##Name##ArrayRegion, array, 1, 1, &(type){value});       \
        type *elements = JNI(Get##Name##ArrayElements, array, NULL);    \
        EXPECT(elements[0] == 0 && elements[1] == value);               \
        elements[2] = value;                                            \
        JNI(Release##Name##ArrayElements, array, elements, JNI_COMMIT); \
        elements[0] = value;                                            \
        JNI(Release##Name##ArrayElements, array, elements, JNI_ABORT);  \
        JNI(Get##Name##ArrayRegion, array, 0, 3, seen);                 \
        EXPECT(seen[0] == 0 && seen[1] == value && seen[2] == value);   \
    }
    PRIMITIVES(ROUND_TRIP)

    jintArray ints = JNI(NewIntArray, 3);
    static const jsize bad_regions[][2] = {{-1, 1}, {0, -1}, {2, 2}, {1, 0x7fffffff}};
    for (int index = 0; index < 4; index++) {
        JNI(GetIntArrayRegion, ints, bad_regions[index][0], bad_regions[index][1], NULL);
        EXPECT_THROWN(ArrayIndexOutOfBoundsException);
    }
    JNI(SetIntArrayRegion, ints, 3, 0, NULL);
    EXPECT(!JNI(ExceptionCheck) && JNI(GetIntArrayElements, JNI(NewIntArray, 0), NULL));
    EXPECT(!JNI(NewIntArray, -1));
    EXPECT_THROWN(NegativeArraySizeException);
    EXPECT(!JNI(NewLongArray, 100 << 20));
    EXPECT_THROWN(OutOfMemoryError);

    jstring text = JNI(NewStringUTF, "");
    jobjectArray strings = JNI(NewObjectArray, 2, JNI(GetObjectClass, text), text);
    JNI(SetObjectArrayElement, strings, 0, NULL);
    EXPECT(!JNI(GetObjectArrayElement, strings, 0));
    EXPECT(SAME(JNI(GetObjectArrayElement, strings, 1), text));
    JNI(SetObjectArrayElement, strings, 0, ints);
    EXPECT_THROWN(ArrayStoreException);
    JNI(GetObjectArrayElement, strings, 2);
    EXPECT_THROWN(ArrayIndexOutOfBoundsException);
}

NATIVE(jstring, strings, jstring text) {
    static const jchar units[] = {'a', 0, 0xe9, 0x20ac, 0xd83d, 0xde00};
    static const char encoded[] = "a\xc0\x80\xc3\xa9\xe2\x82\xac\xed\xa0\xbd\xed\xb8\x80";
    EXPECT(JNI(GetStringLength, text) == 6 && JNI(GetStringUTFLength, text) == strlen(encoded));
    EXPECT(has_text(env, text, encoded) && has_text(env, JNI(NewString, units, 6), encoded));
    const jchar *chars = JNI(GetStringChars, text, NULL);
    EXPECT(memcmp(chars, units, sizeof units) == 0);
    JNI(ReleaseStringChars, text, chars);
    jstring latin1 = JNI(NewString, units, 3);
    chars = JNI(GetStringCritical, latin1, NULL);
    EXPECT(memcmp(chars, units, 3 * sizeof(jchar)) == 0);
    JNI(ReleaseStringCritical, latin1, chars);

    jchar two_units[2];
    char two_encoded[8];
    JNI(GetStringRegion, text, 2, 2, two_units);
    JNI(GetStringUTFRegion, text, 2, 2, two_encoded);
    EXPECT(two_units[0] == 0xe9 && two_units[1] == 0x20ac && !strcmp(two_encoded, "é€"));
    JNI(GetStringRegion, text, 5, 2, two_units);
    EXPECT_THROWN(StringIndexOutOfBoundsException);
    return JNI(NewStringUTF, encoded);
}

static long resident_kb(void) {
    long size, resident;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fscanf(file, "%ld %ld", &size, &resident) == 2);
    fclose(file);
    return resident * 4;
}

NATIVE(void, references) {
    jstring local = JNI(NewStringUTF, "kept");
    jobject global = JNI(NewGlobalRef, local), weak = JNI(NewWeakGlobalRef, local);
    EXPECT(JNI(GetObjectRefType, local) == JNILocalRefType);
    EXPECT(JNI(GetObjectRefType, global) == JNIGlobalRefType);
    EXPECT(JNI(GetObjectRefType, weak) == JNIWeakGlobalRefType);
    EXPECT(!JNI(NewGlobalRef, NULL) && !JNI(NewLocalRef, NULL));
    JNI(DeleteLocalRef, local);
    collect(env);
    EXPECT(has_text(env, global, "kept") && SAME(weak, global));
    JNI(DeleteGlobalRef, global);
    collect(env);
    EXPECT(SAME(weak, NULL) && !JNI(NewLocalRef, weak));
    JNI(DeleteWeakGlobalRef, weak);

    EXPECT(JNI(PushLocalFrame, -1) < 0 && JNI(PushLocalFrame, 2000) == JNI_OK);
    weak = JNI(NewWeakGlobalRef, JNI(NewIntArray, 1));
    jarray arrays[1000];
    for (int index = 0; index < 1000; index++) arrays[index] = JNI(NewByteArray, index);
    collect(env);
    for (int index = 0; index < 1000; index++) EXPECT(JNI(GetArrayLength, arrays[index]) == index);
    EXPECT(!SAME(weak, NULL));
    jarray survivor = JNI(PopLocalFrame, arrays[999]);
    collect(env);
    EXPECT(SAME(weak, NULL) && JNI(GetArrayLength, survivor) == 999);

    // Deleting out of order must reuse slots: leaking them would take 16 MB.
    long before_kb = resident_kb();
    jobject previous = JNI(NewLocalRef, test);
    for (int round = 0; round < 2 << 20; round++) {
        jobject next = JNI(NewLocalRef, previous);
        JNI(DeleteLocalRef, previous);
        previous = next;
    }
    EXPECT(SAME(previous, test) && resident_kb() - before_kb < 8 << 10);

    // Neither of these may harm the caller.
    JNI(DeleteLocalRef, test);
    JNI(PushLocalFrame, 1);
}

NATIVE(void, exceptions) {
    jclass class = JNI(FindClass, "java/lang/IllegalStateException");
    EXPECT(!JNI(ExceptionCheck) && !JNI(ExceptionOccurred));
    EXPECT(JNI(ThrowNew, class, "described") == JNI_OK && JNI(ExceptionCheck));
    JNI(ExceptionDescribe);
    EXPECT(!JNI(ExceptionCheck));

    JNI(ThrowNew, class, "last");
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(DeleteLocalRef, class);
    EXPECT(JNI(ExceptionCheck));
    JNI(ExceptionClear);
    collect(env);
    EXPECT(JNI(Throw, thrown) == JNI_OK);
}

NATIVE(void, monitors, jobject lock) {
    EXPECT(JNI(MonitorEnter, lock) == JNI_OK && JNI(MonitorEnter, test) == JNI_OK);
    EXPECT(JNI(MonitorEnter, lock) == JNI_OK);
    collect(env);
    EXPECT(JNI(MonitorExit, lock) == JNI_OK && JNI(MonitorExit, lock) == JNI_OK);
    EXPECT(JNI(MonitorExit, lock) < 0);
    EXPECT_THROWN(IllegalMonitorStateException);
    EXPECT(JNI(MonitorExit, test) == JNI_OK);
}

NATIVE(jobject, buffers, jobject direct, jobject on_heap) {
    EXPECT(JNI(GetDirectBufferCapacity, direct) == 16);
    EXPECT(JNI(GetDirectBufferCapacity, on_heap) == -1 && !JNI(GetDirectBufferAddress, on_heap));
    return JNI(NewDirectByteBuffer, (char *)JNI(GetDirectBufferAddress, direct) + 4, 12);
}

NATIVE(void, fillCritically, jintArray array, jint value) {
    jsize length = JNI(GetArrayLength, array);
    jint *elements = JNI(GetPrimitiveArrayCritical, array, NULL);
    usleep(1000);
    for (jsize index = 0; index < length; index++) elements[index] = value;
    JNI(ReleasePrimitiveArrayCritical, array, elements, 0);
}

static JavaVM *vm;

static void *visit(void *group) {
    for (int daemon = 0; daemon < 2; daemon++) {
        JNIEnv *env, *again;
        JavaVMAttachArgs options = {JNI_VERSION_10, "guest", group};
        EXPECT((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) == JNI_EDETACHED);
        EXPECT((daemon ? (*vm)->AttachCurrentThreadAsDaemon
                       : (*vm)->AttachCurrentThread)(vm, (void **)&env, &options) == JNI_OK);
        EXPECT((*vm)->AttachCurrentThread(vm, (void **)&again, NULL) == JNI_OK && again == env);
        jclass test = JNI(FindClass, "JniFunctionsTest");
        JNI(CallStaticVoidMethod, test, JNI(GetStaticMethodID, test, "greet", "()V"));
        // Detaching releases it, or the next round would wait for ever.
        EXPECT(JNI(MonitorEnter, test) == JNI_OK);
        EXPECT((*vm)->DetachCurrentThread(vm) == JNI_OK);
    }
    return NULL;
}

NATIVE(void, attachThreads, jobject group) {
    void *unused;
    pthread_t visitor;
    EXPECT(JNI(GetJavaVM, &vm) == JNI_OK);
    EXPECT((*vm)->GetEnv(vm, &unused, 0x7f0000) == JNI_EVERSION);
    EXPECT((*vm)->DetachCurrentThread(vm) == JNI_ERR);
    EXPECT(pthread_create(&visitor, NULL, visit, JNI(NewGlobalRef, group)) == 0);
    pthread_join(visitor, NULL);
}
