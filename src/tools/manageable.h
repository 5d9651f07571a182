// manageable.h: the flags that may change while the VM runs.
#pragma once

#include "base/flags.h"

bool flag_is_manageable(const struct flag *flag);

// `value` is as on the command line; a bool also takes 1 and 0. On failure, appends the reason to
// `error` and changes nothing.
bool flag_set_while_running(const char *name, const char *value, enum flag_origin origin,
                            struct text *error);
