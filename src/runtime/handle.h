// handle.h: references that C code keeps across safepoints.
//
// A handle is the address of a root, so it is also a JNI local reference, and any root slot or
// argument slot can serve as one. A NULL handle stands for null, as does a handle to NULL.
#pragma once

#include "runtime/thread.h"

struct handle {
    struct object *object;
};

static inline struct object *deref(const struct handle *handle) {
    return handle ? handle->object : NULL;
}

static inline struct handle *root_handle(struct object **root) {
    return (struct handle *)root;
}

// Also starts a zeroed area, which must be done before its first scope opens.
void handle_area_grow(struct handle_area *area);
void handle_area_free(struct handle_area *area);
void handle_area_shrink(struct handle_area *area, const struct handle_chunk *to);

// Never returns NULL, and reaches no safepoint.
static inline struct handle *handle_new(struct thread *thread, struct object *object) {
    if (UNLIKELY(thread->handles.top == thread->handles.end)) handle_area_grow(&thread->handles);
    struct handle *handle = thread->handles.top++;
    handle->object = object;
    return handle;
}

struct handle_scope {
    struct handle_area *area;
    struct handle *top;
    struct handle_chunk *chunk;
};

static inline struct handle_scope handle_scope_open(struct thread *thread) {
    return (struct handle_scope){&thread->handles, thread->handles.top, thread->handles.chunk};
}

static inline void handle_scope_close(const struct handle_scope *scope) {
    if (UNLIKELY(scope->area->chunk != scope->chunk)) handle_area_shrink(scope->area, scope->chunk);
    scope->area->top = scope->top;
}

// Frees, at the end of the C block, every handle made from here on.
#define HANDLE_SCOPE(thread)                                                        \
    __attribute__((cleanup(handle_scope_close), unused)) struct handle_scope PASTE( \
        handle_scope_, __LINE__) = handle_scope_open(thread)

bool handle_area_contains(const struct handle_area *area, const struct handle *handle);
struct root_visitor;
void handle_area_visit(const struct handle_area *area, struct root_visitor *visitor);

// A root that lives until it is freed. The caller is running; neither reaches a safepoint.
struct handle *global_handle_new(struct object *object);
void global_handle_free(struct handle *handle);
