#include "base/log_output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/os.h"
#include "base/text.h"

struct log_output *log_output_for_stream(const char *name, int file) {
    struct log_output *output = xcalloc(1, sizeof *output);
    output->name = xstrdup(name);
    output->file = file;
    output->decorators = DEFAULT_DECORATORS;
    return output;
}

char *log_expand_file_name(const char *name) {
    struct text path = {0};
    for (const char *next = name; *next; next++) {
        if (next[0] == '%' && next[1] == 'p') {
            text_printf(&path, "%d", getpid());
            next++;
        } else if (next[0] == '%' && next[1] == 't') {
            time_t now = time(NULL);
            char stamp[32];
            strftime(stamp, sizeof stamp, "%Y-%m-%d_%H-%M-%S", localtime_r(&now, &(struct tm){0}));
            text_append(&path, stamp);
            next++;
        } else {
            text_append_char(&path, *next);
        }
    }
    return text_take(&path);
}

static char *archive_path(const struct log_output *output, uint64_t number) {
    int digits = snprintf(NULL, 0, "%" PRIu64, output->rotation.file_count - 1);
    return xformat("%s.%0*" PRIu64, output->path, digits, number);
}

// Returns the first archive that does not exist, or else the oldest.
static uint64_t archive_to_replace(const struct log_output *output) {
    uint64_t oldest = 0;
    int64_t oldest_ns = INT64_MAX;
    for (uint64_t number = 0; number < output->rotation.file_count; number++) {
        AUTO_FREE char *path = archive_path(output, number);
        struct stat status;
        if (stat(path, &status) != 0) return number;
        int64_t modified_ns = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
        if (modified_ns < oldest_ns) {
            oldest = number;
            oldest_ns = modified_ns;
        }
    }
    return oldest;
}

// Archives the file if there is one, and starts it afresh.
static bool start_file(struct log_output *output) {
    if (output->rotation.file_count) {
        AUTO_FREE char *archive = archive_path(output, output->next_archive);
        if (rename(output->path, archive) == 0)
            output->next_archive = (output->next_archive + 1) % output->rotation.file_count;
        else if (errno != ENOENT)
            return false;
    }
    int file = open(output->path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0) return false;
    if (output->file >= 0) close(output->file);
    output->file = file;
    output->written_bytes = 0;
    return true;
}

struct log_output *log_output_open(const char *name, struct log_rotation rotation,
                                   struct text *error) {
    struct log_output *output = log_output_for_stream(name, -1);
    output->path = log_expand_file_name(name);
    struct stat status;
    // A pipe, a device or a link such as /dev/stdout must keep its name.
    bool special = lstat(output->path, &status) == 0 && !S_ISREG(status.st_mode);
    if (!special) output->rotation = rotation;
    output->next_archive = archive_to_replace(output);
    if (start_file(output)) return output;
    text_printf(error, "Error opening log file '%s': %m", output->path);
    log_output_close(output);
    return NULL;
}

void log_console_write(const struct log *log, int file, const struct text *text) {
    if (log->console)
        log->console(log->console_context, file, text_string(text));
    else
        os_write_all(file, text->bytes, text->length);
}

static bool write_and_rotate(struct log_output *output, const struct text *text) {
    if (!os_write_all(output->file, text->bytes, text->length)) return false;
    output->written_bytes += text->length;
    struct log_rotation rotation = output->rotation;
    bool full =
        rotation.file_count && rotation.file_bytes && output->written_bytes >= rotation.file_bytes;
    bool at_line_end = text->length && text->bytes[text->length - 1] == '\n';
    return !full || !at_line_end || start_file(output);
}

void log_output_write(const struct log *log, struct log_output *output, const struct text *text) {
    if (!output->path) {
        log_console_write(log, output->file, text);
    } else if (!write_and_rotate(output, text) && !output->failed) {
        output->failed = true;
        AUTO_TEXT complaint = {0};
        text_printf(&complaint, "Could not write log file '%s': %m\n", output->path);
        log_console_write(log, STDERR_FILENO, &complaint);
    }
}

void log_output_close(struct log_output *output) {
    if (output->path && output->file >= 0) close(output->file);
    free(output->name);
    free(output->path);
    free(output);
}
