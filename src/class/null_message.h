// null_message.h: what a NullPointerException says of the instruction that threw it (JEP 358).
#pragma once

#include "class/class.h"

// Returns malloc'ed modified UTF-8, or NULL if the instruction at `bci` cannot have met a null, as
// when the program made the exception itself. Reaches no safepoint.
char *null_pointer_message(const struct method *method, unsigned bci);
