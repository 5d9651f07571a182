// full.h: a full collection: the marker, then the compactor, with their lines in the log.
#pragma once

#include "heap/pause.h"
#include "heap/trace/compact.h"

// After this the livemap says what is live.
void full_mark(struct heap *heap, const struct gc_event *event, bool clear_all_soft);
void full_compact(struct heap *heap, const struct gc_event *event,
                  const struct compacted_space *spaces, size_t count);
