// instance.h: objects that both JNI and the built-in natives make.
#pragma once

#include "runtime/object.h"

// Allocates without running a constructor, with the exceptions of reflection and not of `new`.
struct object *instance_without_constructor(struct thread *thread, struct class *class);

// A ByteBuffer over memory that it does not own.
struct object *new_direct_buffer(struct thread *thread, void *address, int32_t capacity);
void *direct_buffer_address(struct object *buffer);
int32_t direct_buffer_capacity(struct object *buffer);
