// compiled_frame.h: reading a compiled frame by the record of its return address.
#pragma once

#include "jit/code.h"

static inline union slot *compiled_frame_slot(const struct compiled_frame *frame, int32_t slot) {
    return (union slot *)frame->sp + slot;
}

// The `compiled_exit` that leads to this frame, and the one that leads to its caller.
static inline const void **compiled_frame_exit(const struct compiled_frame *frame) {
    return (const void **)frame->sp - 1;
}

static inline const void **compiled_frame_caller_exit(const struct compiled_frame *frame) {
    return (const void **)(frame->sp + frame->code->frame_bytes);
}

const struct site *compiled_frame_site(const struct compiled_frame *frame);

// Makes the frame deoptimize when its callee returns. Its thread is stopped.
void compiled_frame_hook(const struct compiled_frame *frame);
bool compiled_frame_is_hooked(const struct compiled_frame *frame);

// For a SITE_CAUGHT site.
const void *compiled_frame_handler(const struct compiled_frame *frame, const struct site *site);
// The part of the site's details that begins with the object count.
const uint8_t *site_virtual_objects(const struct compiled_code *code, const struct site *site);
// For any location but a virtual or a dead one.
union slot compiled_frame_read(const struct compiled_frame *frame, struct location location);
