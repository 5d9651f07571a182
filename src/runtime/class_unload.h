// class_unload.h: keeping Metaspace within its limits; classes.h declares the rest of unloading.
#pragma once

#include "runtime/classes.h"

// Before a class is built: collects if Metaspace would pass its threshold, and throws
// OutOfMemoryError if it would still pass its limit.
bool metaspace_make_room(struct thread *thread, size_t bytes);
