// cms.h: concurrent mark and sweep of the generational heap's old space.
#pragma once

#include "heap/collector/generational.h"
#include "heap/trace/concurrent_mark.h"
#include "heap/trace/evacuate.h"

struct cms *cms_create(struct generational *generations);
void cms_destroy(struct cms *cms);

// The gaps below old's top, swept or not. Any thread may call these three.
size_t cms_free_bytes(const struct cms *cms);
struct range cms_claim(struct cms *cms, size_t least_bytes, size_t desired_bytes);
bool cms_give_back(struct cms *cms, struct range unused);

bool cms_is_running(const struct cms *cms);
// NULL if no cycle should start now.
const char *cms_reason_to_start(struct cms *cms, bool old_grew);

// In a pause.
void cms_prepare_evacuation(struct cms *cms, struct evacuation *evacuation,
                            struct carded_range *old);
// Right after a young collection.
void cms_start(struct cms *cms, const char *reason);
// Before a full collection, which leaves no gaps. Returns what the plain log says of the cycle.
const char *cms_abandon(struct cms *cms, const struct gc_event *full);
// Whether the sweep is going to free this object.
bool cms_is_condemned(const struct cms *cms, const void *object);

bool cms_step(struct cms *cms);
