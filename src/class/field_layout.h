// field_layout.h: where fields go, and how the collector is told.
//
// Fields are placed largest first, by splitting 8-byte words in halves. So at most one gap of each
// size is ever open, a subclass fills its superclass's gaps, and no object has 8 bytes of padding.
#pragma once

#include "class/class.h"
#include "heap/layout.h"

struct instance_shape {
    struct layout layout;
    uint32_t gaps[3]; // the offset of the free piece of 1, 2 and 4 bytes, or 0
};

void field_layout_init(const struct heap *heap);

// The fields that the VM adds to some of the library's classes.
unsigned injected_field_count(const struct class *class);
void inject_fields(struct class *class, struct field *fields);

// `contended` keeps the fields on cache lines that no other object shares.
void lay_out_fields(struct class *class, bool contended);
struct layout class_heap_layout(const struct class *class);
