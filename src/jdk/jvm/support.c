// support.c: the C services that the JDK's libraries take from the VM. None enters it.
#include <pthread.h>
#include <stdio.h>

#include "jdk/arguments.h"
#include "jdk/entry.h"
#include "runtime/vm.h"

JVM_EXPORT void *JVM_RawMonitorCreate(void) {
    pthread_mutex_t *mutex = xmalloc(sizeof(pthread_mutex_t));
    pthread_mutex_init(mutex, NULL);
    return mutex;
}

JVM_EXPORT void JVM_RawMonitorDestroy(void *mutex) {
    pthread_mutex_destroy(mutex);
    free(mutex);
}

JVM_EXPORT jint JVM_RawMonitorEnter(void *mutex) {
    return pthread_mutex_lock(mutex);
}

JVM_EXPORT void JVM_RawMonitorExit(void *mutex) {
    pthread_mutex_unlock(mutex);
}

// Only Windows has separators to convert.
JVM_EXPORT char *JVM_NativePath(char *path) {
    return path;
}

// Unlike vsnprintf, returns -1 if the text was cut short.
JVM_EXPORT PRINTF_LIKE(3, 0) int jio_vsnprintf(char *buffer, size_t capacity, const char *format,
                                               va_list arguments) {
    if ((intptr_t)capacity <= 0) return -1;
    int length = vsnprintf(buffer, capacity, format, arguments);
    return (size_t)length < capacity ? length : -1;
}

JVM_EXPORT PRINTF_LIKE(3, 4) int jio_snprintf(char *buffer, size_t capacity, const char *format,
                                              ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(buffer, capacity, format, arguments);
    va_end(arguments);
    return length;
}

JVM_EXPORT PRINTF_LIKE(2, 0) int jio_vfprintf(FILE *stream, const char *format, va_list arguments) {
    if (vm.arguments->vfprintf_hook) return vm.arguments->vfprintf_hook(stream, format, arguments);
    return vfprintf(stream, format, arguments);
}

JVM_EXPORT PRINTF_LIKE(2, 3) int jio_fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vfprintf(stream, format, arguments);
    va_end(arguments);
    return length;
}
