// boot.h: bringing the VM up through the JDK's start-up phases, and taking it down.
#pragma once

#include "runtime/thread.h"

// On JNI_OK the caller is the main thread, `current_thread`, and is running.
jint vm_create(const JavaVMInitArgs *init_args);
// Waits for the other threads that are not daemons, runs the shutdown hooks, and stops
// every daemon for good. `thread` is running, and is the VM's no longer.
void vm_destroy(struct thread *thread);
