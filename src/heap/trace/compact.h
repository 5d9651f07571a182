// compact.h: the one compactor: slides marked objects toward the start of a list of spaces.
#pragma once

#include "heap/space/space.h"

struct heap;

struct compacted_space {
    struct space *space; // its top is updated, and may then exceed its end but not its limit
    bool pinned;         // holds one object, which stays and may reach beyond the limit
};

// The spaces are in address order and hold every marked object. Updates all roots and references,
// records the objects' new starts, and leaves the livemap clear. Cards are the caller's.
void compact_spaces(struct heap *heap, const struct compacted_space *spaces, size_t count);
