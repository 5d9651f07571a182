// heap_dump.h: writing the heap as an HPROF file that only its owner can read.
#pragma once

#include "base/text.h"
#include "runtime/thread.h"

struct heap_dump_request {
    const char *path;
    bool collect_first;
    bool overwrite;
    int compression_level; // of gzip, from 1 to 9; 0 for none
};

// Appends a sentence that says what was written, or else what failed. Throws nothing.
bool heap_dump(struct thread *thread, struct heap_dump_request request, struct text *outcome);
