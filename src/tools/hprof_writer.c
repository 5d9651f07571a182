#include "tools/hprof_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/os.h"

// A record's header is its tag, a time that nobody reads, and its length.
enum { HEAP_SEGMENT = 0x1c, HEADER_BYTES = 1 + 4 + 4 };

struct hprof_writer *hprof_open(int file, int compression_level) {
    struct hprof_writer *writer = xcalloc(1, sizeof *writer);
    writer->file = file;
    writer->next = writer->buffer;
    writer->end = writer->buffer + HPROF_BUFFER_BYTES - sizeof(uint64_t);
    if (compression_level) {
        writer->compressor = gzdopen(file, (char[]){'w', (char)('0' + compression_level), '\0'});
        if (!writer->compressor) writer->error = ENOMEM;
    }
    hprof_put_bytes(writer, "JAVA PROFILE 1.0.2", sizeof "JAVA PROFILE 1.0.2");
    hprof_put(writer, HPROF_ID_BYTES, 4);
    hprof_put(writer, os_realtime_ns() / NS_PER_MS, 8);
    return writer;
}

static void close_segment(struct hprof_writer *writer) {
    if (!writer->open_segment) return;
    uint8_t *content = writer->open_segment + HEADER_BYTES;
    uint32_t length = __builtin_bswap32((uint32_t)(writer->next - content));
    memcpy(content - sizeof length, &length, sizeof length);
    writer->open_segment = NULL;
}

void hprof_flush(struct hprof_writer *writer) {
    close_segment(writer);
    size_t length = (size_t)(writer->next - writer->buffer);
    writer->next = writer->buffer;
    if (writer->error) return;
    bool written = writer->compressor
                       ? gzwrite(writer->compressor, writer->buffer, length) == (int)length
                       : os_write_all(writer->file, writer->buffer, length);
    if (!written) writer->error = errno;
}

int hprof_close(struct hprof_writer *writer) {
    hprof_flush(writer);
    bool closed =
        writer->compressor ? gzclose(writer->compressor) == Z_OK : close(writer->file) == 0;
    int error = writer->error ?: (closed ? 0 : errno);
    free(writer);
    return error;
}

void hprof_put_bytes(struct hprof_writer *writer, const void *bytes, size_t length) {
    for (const uint8_t *from = bytes; length;) {
        if (writer->next == writer->end) hprof_flush(writer);
        size_t piece = MIN(length, (size_t)(writer->end - writer->next));
        writer->next = mempcpy(writer->next, from, piece);
        from += piece;
        length -= piece;
    }
}

void hprof_begin_record(struct hprof_writer *writer, uint8_t tag, size_t bytes) {
    close_segment(writer);
    hprof_put(writer, tag, 1);
    hprof_put(writer, 0, 4);
    hprof_put(writer, bytes, 4);
}

void hprof_begin_heap_record(struct hprof_writer *writer, uint8_t tag, size_t bytes) {
    bytes += sizeof tag;
    if (UNLIKELY(!writer->open_segment || bytes > (size_t)(writer->end - writer->next))) {
        hprof_flush(writer);
        hprof_begin_record(writer, HEAP_SEGMENT, bytes);
        if (bytes <= (size_t)(writer->end - writer->next)) writer->open_segment = writer->buffer;
    }
    hprof_put(writer, tag, 1);
}
