// signals.h: signals that Java code handles, and SIGQUIT.
#pragma once

#include "runtime/thread.h"

// For boot: starts the Signal Dispatcher thread, unless -Xrs says to leave signals alone.
void signals_start(struct thread *thread);
