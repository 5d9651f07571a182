// retainers.h: what fills the heap, and what keeps it there.
#pragma once

#include "base/text.h"
#include "runtime/thread.h"

// Appends the classes that take the most memory, and for the first few, the path of fields that
// holds most of it. Gives names and sizes, never values. Stops the world, allocates nothing in the
// heap, and takes time linear in what is strongly reachable.
void retainers_print(struct thread *thread, struct text *out);
