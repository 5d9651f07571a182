// background.h: the thread that runs a collector's concurrent phases, a short step at a time.
//
// It polls between steps as a mutator does, so a pause never sees a step half done and may take
// over, or abandon, whatever phase it finds. The thread is started by the first cycle.
#pragma once

#include "heap/state.h"

// In a pause, before deciding on a cycle. False if the system has no thread to give; then there is
// no cycle, and full collections do its work.
bool background_start(struct heap *heap);
// In a pause: there is work for collector->background_step.
void background_wake(struct heap *heap);
// A cycle has ended or been abandoned.
void background_finish_cycle(struct heap *heap);
// Waits, in a safe region, until the count of finished cycles differs from the one given.
void background_await_cycle(struct mutator *self, uint32_t finished_cycles);
void background_stop(struct heap *heap);
