// log_output.h: one destination of the log: a standard stream, or a file that rotates.
//
// Private to the log, whose lock guards every output.
#pragma once

#include "base/log.h"

// In the order in which they are printed: name, short name.
#define LOG_DECORATORS(X)              \
    X(TIME, "time", "t")               \
    X(UTC_TIME, "utctime", "utc")      \
    X(UPTIME, "uptime", "u")           \
    X(TIME_MS, "timemillis", "tm")     \
    X(UPTIME_MS, "uptimemillis", "um") \
    X(TIME_NS, "timenanos", "tn")      \
    X(UPTIME_NS, "uptimenanos", "un")  \
    X(HOSTNAME, "hostname", "hn")      \
    X(PID, "pid", "p")                 \
    X(TID, "tid", "ti")                \
    X(LEVEL, "level", "l")             \
    X(TAGS, "tags", "tg")

enum log_decorator {
#define X(id, name, short_name) DECORATOR_##id,
    LOG_DECORATORS(X)
#undef X
        DECORATOR_COUNT
};

enum {
    DEFAULT_DECORATORS = 1 << DECORATOR_UPTIME | 1 << DECORATOR_LEVEL | 1 << DECORATOR_TAGS,
};

struct log_output {
    struct log_output *next;
    char *name; // as the user wrote it
    char *path; // NULL for a standard stream
    int file;
    bool failed; // a write failed, and that has been reported

    struct log_rotation rotation;
    uint64_t next_archive;
    uint64_t written_bytes;

    uint8_t levels[LOG_TAGS_COUNT];
    unsigned decorators;         // a bit for each enum log_decorator
    int widths[DECORATOR_COUNT]; // the widest so far, to keep columns aligned
};

extern const char *const log_level_names[LOG_LEVEL_TRACE + 1];
extern const char *const log_tags_names[LOG_TAGS_COUNT];

struct log_output *log_output_for_stream(const char *name, int file);
// In `name`, %p stands for the process id and %t for the time. Returns NULL after adding to
// `error`.
struct log_output *log_output_open(const char *name, struct log_rotation rotation,
                                   struct text *error);
void log_output_write(const struct log *log, struct log_output *output, const struct text *text);
void log_output_close(struct log_output *output);

// Writes to the standard output or error, or to the embedder's replacement for them.
void log_console_write(const struct log *log, int file, const struct text *text);
