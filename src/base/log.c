#include "base/log.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/log_output.h"
#include "base/os.h"
#include "base/text.h"

const char *const log_level_names[] = {"off", "error", "warning", "info", "debug", "trace"};

const char *const log_tags_names[] = {
#define TAGS(name, text) text,
#include "base/log_tags.def"
};

void log_init(struct log *log) {
    *log = (struct log){.start_ns = os_monotonic_ns(), .lock = PTHREAD_MUTEX_INITIALIZER};
    log->outputs = log_output_for_stream("stdout", STDOUT_FILENO);
    log->outputs->next = log_output_for_stream("stderr", STDERR_FILENO);
    memset(log->outputs->levels, LOG_LEVEL_WARNING, LOG_TAGS_COUNT);
    memset(log->levels, LOG_LEVEL_WARNING, LOG_TAGS_COUNT);
    log->plain = log->outputs;
}

void log_destroy(struct log *log) {
    for (struct log_output *output = log->outputs, *next; output; output = next) {
        next = output->next;
        log_output_close(output);
    }
    *log = (struct log){0};
}

double log_uptime_seconds(const struct log *log) {
    return (double)(os_monotonic_ns() - log->start_ns) / NS_PER_SECOND;
}

static void append_date(struct text *out, struct tm *(*convert)(const time_t *, struct tm *)) {
    int64_t now_ms = os_realtime_ns() / NS_PER_MS;
    time_t seconds = now_ms / 1000;
    struct tm fields;
    convert(&seconds, &fields);
    char date[32], zone[8];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &fields);
    strftime(zone, sizeof zone, "%z", &fields);
    text_printf(out, "%s.%03d%s", date, (int)(now_ms % 1000), zone);
}

void log_append_date(struct text *out) {
    append_date(out, localtime_r);
}

static void append_decoration(const struct log *log, enum log_decorator decorator,
                              enum log_level level, enum log_tags tags, struct text *out) {
    int64_t now_ns = os_monotonic_ns();
    int64_t uptime_ms = (now_ns - log->start_ns) / NS_PER_MS;
    char host[HOST_NAME_MAX + 1];
    switch (decorator) {
    case DECORATOR_TIME: append_date(out, localtime_r); break;
    case DECORATOR_UTC_TIME: append_date(out, gmtime_r); break;
    case DECORATOR_UPTIME:
        text_printf(out, "%" PRId64 ".%03" PRId64 "s", uptime_ms / 1000, uptime_ms % 1000);
        break;
    case DECORATOR_TIME_MS: text_printf(out, "%" PRId64 "ms", os_realtime_ns() / NS_PER_MS); break;
    case DECORATOR_UPTIME_MS: text_printf(out, "%" PRId64 "ms", uptime_ms); break;
    case DECORATOR_TIME_NS: text_printf(out, "%" PRId64 "ns", now_ns); break;
    case DECORATOR_UPTIME_NS: text_printf(out, "%" PRId64 "ns", now_ns - log->start_ns); break;
    case DECORATOR_HOSTNAME: text_append(out, gethostname(host, sizeof host) ? "" : host); break;
    case DECORATOR_PID: text_printf(out, "%d", getpid()); break;
    case DECORATOR_TID: text_printf(out, "%d", gettid()); break;
    case DECORATOR_LEVEL: text_append(out, log_level_names[level]); break;
    default: text_append(out, log_tags_names[tags]); break;
    }
}

static void write_decorated(const struct log *log, struct log_output *output, enum log_level level,
                            enum log_tags tags, const char *message) {
    AUTO_TEXT prefix = {0};
    for (enum log_decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
        if (!(output->decorators & 1U << decorator)) continue;
        text_append_char(&prefix, '[');
        size_t start = prefix.length;
        append_decoration(log, decorator, level, tags, &prefix);
        int width = (int)(prefix.length - start);
        output->widths[decorator] = MAX(output->widths[decorator], width);
        text_printf(&prefix, "%*s]", output->widths[decorator] - width, "");
    }
    if (prefix.length) text_append_char(&prefix, ' ');

    AUTO_TEXT lines = {0};
    do {
        size_t length = strcspn(message, "\n");
        text_printf(&lines, "%s%.*s\n", text_string(&prefix), (int)length, message);
        message += length + (message[length] != '\0');
    } while (*message);
    log_output_write(log, output, &lines);
}

// Declares `message`, formatted from the enclosing function's arguments.
#define FORMAT_MESSAGE(format)                 \
    AUTO_TEXT message = {0};                   \
    va_list arguments;                         \
    va_start(arguments, format);               \
    text_vprintf(&message, format, arguments); \
    va_end(arguments)

void log_write(struct log *log, enum log_level level, enum log_tags tags, const char *format, ...) {
    FORMAT_MESSAGE(format);
    LOCK_SCOPE(&log->lock);
    for (struct log_output *output = log->outputs; output; output = output->next)
        if (output->levels[tags] >= level)
            write_decorated(log, output, level, tags, text_string(&message));
}

void log_print(struct log *log, const char *format, ...) {
    FORMAT_MESSAGE(format);
    LOCK_SCOPE(&log->lock);
    log_output_write(log, log->plain, &message);
}

void log_print_stdout(struct log *log, const char *format, ...) {
    FORMAT_MESSAGE(format);
    log_console_write(log, STDOUT_FILENO, &message);
}

void log_print_stderr(struct log *log, const char *format, ...) {
    FORMAT_MESSAGE(format);
    log_console_write(log, STDERR_FILENO, &message);
}
