// hprof_writer.h: the framing of an HPROF file: big-endian numbers, records and heap segments.
//
// Output is streamed, and never seeks, so it can be compressed or piped. A heap segment's length
// precedes it, so each is either one bufferful of whole sub-records, or one large sub-record.
#pragma once

#include <string.h>

#include "base/base.h"

#define HPROF_BUFFER_BYTES (256 * KB)
enum { HPROF_ID_BYTES = 8 };

struct hprof_writer {
    int file;
    struct gzFile_s *compressor; // NULL for plain output
    int error;                   // the errno of the first failure; what follows it is dropped
    uint8_t *next, *end;
    uint8_t *open_segment; // the header in the buffer that still lacks its length, or NULL
    uint8_t buffer[HPROF_BUFFER_BYTES];
};

// Takes over the file. Level 0 does not compress.
struct hprof_writer *hprof_open(int file, int compression_level);
// Closes the file and frees the writer. Returns 0 or an errno.
int hprof_close(struct hprof_writer *writer);

// Each must be followed by exactly `bytes` of content.
void hprof_begin_record(struct hprof_writer *writer, uint8_t tag, size_t bytes);
void hprof_begin_heap_record(struct hprof_writer *writer, uint8_t tag, size_t bytes);

void hprof_flush(struct hprof_writer *writer);
void hprof_put_bytes(struct hprof_writer *writer, const void *bytes, size_t length);

// Writes the low 1, 2, 4 or 8 bytes of `value`. The buffer ends in eight bytes of slack.
ALWAYS_INLINE void hprof_put(struct hprof_writer *writer, uint64_t value, unsigned bytes) {
    if (UNLIKELY(writer->next + bytes > writer->end)) hprof_flush(writer);
    uint64_t swapped = __builtin_bswap64(value << (64 - 8 * bytes));
    memcpy(writer->next, &swapped, sizeof swapped);
    writer->next += bytes;
}

ALWAYS_INLINE void hprof_put_id(struct hprof_writer *writer, const void *address) {
    hprof_put(writer, (uintptr_t)address, HPROF_ID_BYTES);
}
