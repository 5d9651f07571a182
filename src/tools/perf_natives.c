// perf_natives.c: jdk.internal.perf.Perf, through which Java code adds counters and reads those of
// other processes.
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/os.h"
#include "jdk/instance.h"
#include "runtime/exception.h"
#include "runtime/native.h"
#include "runtime/string.h"
#include "runtime/vm.h"
#include "tools/perf_data.h"

#define PERF "jdk/internal/perf/Perf"
#define BAD_ARGUMENT JAVA_LANG(IllegalArgumentException)

REGISTER_BUILTIN(PERF, "registerNatives", NULL, builtin_nothing);

BUILTIN(high_resolution_counter, PERF, "highResCounter", NULL) {
    return long_slot(os_monotonic_ns() - vm.start_ns);
}

BUILTIN(high_resolution_frequency, PERF, "highResFrequency", NULL) {
    return long_slot(NS_PER_SECOND);
}

enum { NAME = 1, VARIABILITY, UNITS, VALUE, CAPACITY };

static void *add_counter(struct thread *thread, const union slot *arguments, size_t string_bytes) {
    AUTO_FREE char *name = string_to_utf8(arguments[NAME].ref);
    int32_t units = arguments[UNITS].i, variability = arguments[VARIABILITY].i;
    if (!name) {
        throw_null_pointer(thread);
        return NULL;
    }
    bool valid = units >= PERF_NONE && units <= PERF_HERTZ && variability >= PERF_CONSTANT &&
                 variability <= PERF_VARIABLE &&
                 (!string_bytes || (units == PERF_STRING && variability != PERF_MONOTONIC));
    void *storage = valid ? perf_data_add(name, units, variability, string_bytes) : NULL;
    if (!storage)
        throw_new(thread, BAD_ARGUMENT, valid ? "Perf%s name already exists" : NULL,
                  string_bytes ? "ByteArray" : "Long");
    return storage;
}

BUILTIN(create_long, PERF, "createLong", NULL) {
    int64_t *counter = add_counter(thread, arguments, 0);
    if (!counter) return NO_RESULT;
    *counter = arguments[VALUE].j;
    return ref_slot(new_direct_buffer(thread, counter, sizeof *counter));
}

BUILTIN(create_byte_array, PERF, "createByteArray", NULL) {
    struct object *value = arguments[VALUE].ref;
    if (!value) {
        throw_null_pointer(thread);
        return NO_RESULT;
    }
    int32_t length = MIN(MAX(arguments[CAPACITY].i, array_length(value)), INT32_MAX - 1);
    char *bytes = add_counter(thread, arguments, (size_t)length + 1);
    if (!bytes) return NO_RESULT;
    memcpy(bytes, array_elements(value), (size_t)array_length(value));
    return ref_slot(new_direct_buffer(thread, bytes, length + 1));
}

BUILTIN(attach, PERF, "attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;") {
    enum { USER = 1, PID, MODE, READ_ONLY = 0 };
    if (arguments[PID].i == 0)
        return ref_slot(new_direct_buffer(thread, perf_data_block(), PERF_DATA_BYTES));
    if (arguments[MODE].i != READ_ONLY) {
        throw_new(thread, BAD_ARGUMENT, "Unsupported access mode");
        return NO_RESULT;
    }
    AUTO_FREE char *user = string_to_utf8(arguments[USER].ref);
    size_t bytes;
    void *block = perf_data_map(user, arguments[PID].i, &bytes);
    if (block) return ref_slot(new_direct_buffer(thread, block, (int32_t)bytes));
    if (errno == ENOENT || errno == EACCES)
        throw_new(thread, BAD_ARGUMENT,
                  errno == ENOENT ? "Process not found" : "Permission denied");
    else
        throw_new(thread, "java/io/IOException", "%s", strerror(errno));
    return NO_RESULT;
}

BUILTIN(detach, PERF, "detach", NULL) {
    struct object *buffer = arguments[1].ref;
    void *block = buffer ? direct_buffer_address(buffer) : NULL;
    if (block && block != perf_data_block()) munmap(block, (size_t)direct_buffer_capacity(buffer));
    return NO_RESULT;
}
