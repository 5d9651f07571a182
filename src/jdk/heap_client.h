// heap_client.h: connects the heap library's callbacks to the parts of the VM that answer them.
#pragma once

#include "runtime/thread.h"

// Creates vm.heap, or fails to start.
void vm_heap_create(void);
// Loads what the callbacks write to. Runs no Java code.
bool vm_heap_load_classes(struct thread *thread);
