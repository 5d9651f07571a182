// A process has one VM, once, so these tests are the steps of its life and run in order.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define TEST(name) static void name(__attribute__((unused)) void **state)

static JavaVM *vm;
static JNIEnv *env;
static char console[1024];

static jint capture(__attribute__((unused)) FILE *stream, const char *format, va_list arguments) {
    size_t used = strlen(console);
    return vsnprintf(console + used, sizeof console - used, format, arguments);
}

static jint create(jint version, char *option) {
    JavaVMOption options[] = {{"vfprintf", capture}, {option, NULL}};
    JavaVMInitArgs arguments = {version, 2, options, JNI_FALSE};
    JavaVM *new_vm;
    JNIEnv *new_env;
    jint status = JNI_CreateJavaVM(&new_vm, (void **)&new_env, &arguments);
    if (status == JNI_OK) vm = new_vm, env = new_env;
    return status;
}

static jsize count_vms(void) {
    JavaVM *found = NULL;
    jsize count = -1;
    assert_int_equal(JNI_GetCreatedJavaVMs(&found, 1, &count), JNI_OK);
    if (count) assert_ptr_equal(found, vm);
    return count;
}

TEST(bad_arguments_leave_no_vm) {
    JavaVMInitArgs defaults = {.version = JNI_VERSION_10};
    assert_int_equal(JNI_GetDefaultJavaVMInitArgs(&defaults), JNI_OK);
    defaults.version = 0x7f0000;
    assert_int_equal(JNI_GetDefaultJavaVMInitArgs(&defaults), JNI_ERR);
    assert_int_equal(create(0x7f0000, "-Xint"), JNI_EVERSION);
    assert_true(create(JNI_VERSION_10, "-Xnonsense") < 0);
    assert_non_null(strstr(console, "Unrecognized option: -Xnonsense"));
    assert_int_equal(count_vms(), 0);
}

TEST(the_creating_thread_runs_java) {
    assert_int_equal(create(JNI_VERSION_10, "-Danswer=42"), JNI_OK);
    assert_int_equal(count_vms(), 1);
    jclass integer = JNI(FindClass, "java/lang/Integer");
    jmethodID get =
        JNI(GetStaticMethodID, integer, "getInteger", "(Ljava/lang/String;)Ljava/lang/Integer;");
    jobject answer = JNI(CallStaticObjectMethod, integer, get, JNI(NewStringUTF, "answer"));
    assert_int_equal(JNI(CallIntMethod, answer, JNI(GetMethodID, integer, "intValue", "()I")), 42);
}

TEST(there_is_no_second_vm) {
    assert_int_equal(create(JNI_VERSION_10, "-Xint"), JNI_EEXIST);
}

static pthread_barrier_t guest_attached;
static int guest_finished;

static void *stay_a_while(__attribute__((unused)) void *argument) {
    JNIEnv *env;
    jint status = (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
    pthread_barrier_wait(&guest_attached);
    if (status != JNI_OK) return NULL;
    jclass thread = JNI(FindClass, "java/lang/Thread");
    JNI(CallStaticVoidMethod, thread, JNI(GetStaticMethodID, thread, "sleep", "(J)V"), (jlong)100);
    __atomic_store_n(&guest_finished, !JNI(ExceptionCheck), __ATOMIC_RELEASE);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

TEST(destroying_waits_for_attached_threads) {
    pthread_t guest;
    pthread_barrier_init(&guest_attached, NULL, 2);
    assert_int_equal(pthread_create(&guest, NULL, stay_a_while, NULL), 0);
    pthread_barrier_wait(&guest_attached);
    assert_int_equal((*vm)->DestroyJavaVM(vm), JNI_OK);
    assert_true(__atomic_load_n(&guest_finished, __ATOMIC_ACQUIRE));
    assert_int_equal(pthread_join(guest, NULL), 0);
}

TEST(a_destroyed_vm_stays_gone) {
    void *unused;
    assert_int_equal(count_vms(), 0);
    assert_int_equal((*vm)->GetEnv(vm, &unused, JNI_VERSION_10), JNI_EDETACHED);
    assert_int_equal((*vm)->AttachCurrentThread(vm, &unused, NULL), JNI_ERR);
    assert_int_equal(create(JNI_VERSION_10, "-Xint"), JNI_ERR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments_leave_no_vm),
        cmocka_unit_test(the_creating_thread_runs_java),
        cmocka_unit_test(there_is_no_second_vm),
        cmocka_unit_test(destroying_waits_for_attached_threads),
        cmocka_unit_test(a_destroyed_vm_stays_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
