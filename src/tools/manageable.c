#include "tools/manageable.h"

#include <string.h>

#include "base/os.h"
#include "base/text.h"
#include "runtime/vm.h"

// Each of these is read afresh whenever it matters.
static const char *const manageable_names[] = {
    "HeapDumpOnOutOfMemoryError",         "HeapDumpPath", "MaxHeapFreeRatio", "MinHeapFreeRatio",
    "ShowCodeDetailsInExceptionMessages",
};

bool flag_is_manageable(const struct flag *flag) {
    for (size_t index = 0; index < COUNT_OF(manageable_names); index++)
        if (!strcmp(manageable_names[index], flag->name)) return true;
    return false;
}

// Tries the change on a copy, since other threads are reading the flags.
static bool is_acceptable(const struct flag *flag, const char *value, struct text *error) {
    struct flags trial = vm.flags;
    if (!flag_parse(&trial, flag, value, FLAG_ATTACH, error)) return false;
    if (trial.MinHeapFreeRatio <= trial.MaxHeapFreeRatio) return true;
    text_append(error, "MinHeapFreeRatio must be less than or equal to MaxHeapFreeRatio");
    return false;
}

bool flag_set_while_running(const char *name, const char *value, enum flag_origin origin,
                            struct text *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const struct flag *flag = flag_find(name);
    if (!flag) {
        text_printf(error, "flag %s does not exist", name);
        return false;
    }
    if (!flag_is_manageable(flag)) {
        text_printf(error, "flag '%s' cannot be changed", name);
        return false;
    }
    if (flag->type == FLAG_TYPE_bool)
        value = !strcmp(value, "1") ? "true" : !strcmp(value, "0") ? "false" : value;
    LOCK_SCOPE(&lock);
    if (!is_acceptable(flag, value, error)) return false;
    // A string is never freed: a reader may still be using the previous one.
    return flag_parse(&vm.flags, flag, flag->type == FLAG_TYPE_ccstr ? xstrdup(value) : value,
                      origin, error);
}
