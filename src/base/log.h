// log.h: HotSpot's unified logging (-Xlog), and plain output for the formats of JDK 8.
//
// A message has a tag set and a level. Each output says, per tag set, down to which level it
// listens, and how it decorates a line. `levels` holds the most that any output wants, so a
// message that nobody wants costs one load and a branch. Any thread may log at any time.
#pragma once

#include <pthread.h>

#include "base/base.h"

struct text;

enum log_level {
    LOG_LEVEL_OFF,
    LOG_LEVEL_ERROR,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_INFO,
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_TRACE,
};

enum log_tags {
#define TAGS(name, text) LOG_TAGS_##name,
#include "base/log_tags.def"
    LOG_TAGS_COUNT
};

struct log_rotation {
    uint64_t file_count; // of archived files; 0 never rotates
    uint64_t file_bytes; // 0 rotates only at start
};

struct log {
    uint8_t levels[LOG_TAGS_COUNT]; // enum log_level
    int64_t start_ns;               // on the monotonic clock: uptime counts from here
    pthread_mutex_t lock;           // guards the outputs
    struct log_output *outputs;
    struct log_output *plain; // where log_print writes
    // If set, takes all that would go to the standard output (1) or error (2).
    void (*console)(void *context, int file, const char *text);
    void *console_context;
};

// Starts with warnings and errors on the standard output.
void log_init(struct log *log);
void log_destroy(struct log *log);

// Applies what follows "-Xlog:", which is [selections][:[output][:[decorators][:options]]] or
// "disable". On failure, appends the reason to `error`.
bool log_configure(struct log *log, const char *specification, struct text *error);
// Sends plain output to a file instead of the standard output (-Xloggc).
bool log_redirect_plain(struct log *log, const char *path, struct log_rotation rotation,
                        struct text *error);
// The text of -Xlog:help.
void log_describe(struct text *out);

// As in LOG_INFO(log, GC_HEAP, "Tenured: %zuK", used). Each line of the message is decorated;
// give no final newline. The arguments are evaluated only if the message is wanted.
#define LOG_ENABLED(log, level, tags) \
    UNLIKELY(LOAD_RELAXED(&(log)->levels[LOG_TAGS_##tags]) >= LOG_LEVEL_##level)
#define LOG_AT(log, level, tags, ...)                        \
    (UNLIKELY(LOAD_RELAXED(&(log)->levels[tags]) >= (level)) \
         ? log_write(log, level, tags, __VA_ARGS__)          \
         : (void)0)
#define LOG_ERROR(log, tags, ...) LOG_AT(log, LOG_LEVEL_ERROR, LOG_TAGS_##tags, __VA_ARGS__)
#define LOG_WARNING(log, tags, ...) LOG_AT(log, LOG_LEVEL_WARNING, LOG_TAGS_##tags, __VA_ARGS__)
#define LOG_INFO(log, tags, ...) LOG_AT(log, LOG_LEVEL_INFO, LOG_TAGS_##tags, __VA_ARGS__)
#define LOG_DEBUG(log, tags, ...) LOG_AT(log, LOG_LEVEL_DEBUG, LOG_TAGS_##tags, __VA_ARGS__)
#define LOG_TRACE(log, tags, ...) LOG_AT(log, LOG_LEVEL_TRACE, LOG_TAGS_##tags, __VA_ARGS__)

void log_write(struct log *log, enum log_level level, enum log_tags tags, const char *format, ...)
    PRINTF_LIKE(4, 5);

// These write exactly the given text, undecorated and at once.
// To the plain GC log: the standard output, unless redirected.
void log_print(struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);
void log_print_stdout(struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);
void log_print_stderr(struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);

double log_uptime_seconds(const struct log *log);
// Appends the local time as 2024-05-01T12:00:00.000+0200.
void log_append_date(struct text *out);
// Replaces %p by the process id and %t by the time. The caller frees the result.
char *log_expand_file_name(const char *name);
