// PATH.0, PATH.1 and so on may hold earlier parts of a run, or other runs, and copying them loses
// their dates. So they are chained by what they say: each part ends where the next one begins.

#include "report/log_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_BYTES (256 * KB)
#define PROGRESS_STEP_BYTES (32 * MB)

struct part {
    const char *path;
    double first, last; // collections' numbers, or else their times; NAN if it has no collection
    bool numbered;
};

static void show_progress(const char *path, int file, size_t done_bytes) {
    struct stat status;
    if (isatty(STDERR_FILENO) && fstat(file, &status) == 0)
        fprintf(stderr, "%s: %zu of %zu MB\r", path, done_bytes / MB, (size_t)status.st_size / MB);
}

static void take_line(struct parser *parser, char *line, char *end) {
    *end = '\0';
    // Truncating a file under a running VM leaves NULs before what it writes next.
    while (line < end && !*line) line++;
    parser_take_line(parser, line);
}

// A line longer than a block is taken in pieces.
static bool read_lines(const char *path, int file, size_t limit_bytes, struct parser *parser) {
    AUTO_FREE char *block = xmalloc(BLOCK_BYTES + 1);
    size_t held = 0, done_bytes = 0;
    ssize_t count = 0;
    while (done_bytes < limit_bytes && (count = read(file, block + held, BLOCK_BYTES - held)) > 0) {
        char *line = block, *end = block + held + count;
        for (char *at = block + held; (at = memchr(at, '\r', (size_t)(end - at)));) *at = '\n';
        for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
             line = newline + 1)
            take_line(parser, line, newline);
        held = (size_t)(end - line) % BLOCK_BYTES;
        if (line < end && !held) take_line(parser, line, end);
        memmove(block, line, held);
        done_bytes += (size_t)count;
        if (done_bytes % PROGRESS_STEP_BYTES < (size_t)count) show_progress(path, file, done_bytes);
    }
    if (count == 0) take_line(parser, block, block + held);
    if (done_bytes >= PROGRESS_STEP_BYTES && isatty(STDERR_FILENO)) fputs("\033[K", stderr);
    return count >= 0;
}

static bool read_file(const char *path, off_t offset, size_t limit_bytes, struct parser *parser) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    if (offset) lseek(file, offset, SEEK_SET);
    bool succeeded = read_lines(path, file, limit_bytes, parser);
    int error = errno;
    close(file);
    errno = error;
    return succeeded;
}

static void note_position(const struct event *event, void *argument) {
    struct part *part = argument;
    part->numbered |= !isnan(event->number);
    double position = part->numbered ? event->number : event->seconds;
    part->first = fmin(part->first, position);
    part->last = fmax(part->last, position);
}

// Reads only the file's two ends. A pipe is left for its one reading.
static struct part survey(const char *path) {
    struct part part = {path, NAN, NAN, false};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return part;
    struct parser parser = parser_start(note_position, &part);
    read_file(path, 0, BLOCK_BYTES, &parser);
    parser_finish(&parser);
    if (status.st_size > (off_t)BLOCK_BYTES)
        read_file(path, status.st_size - BLOCK_BYTES, BLOCK_BYTES, &parser);
    parser_finish(&parser);
    return part;
}

// Concurrent cycles let numbers overlap a little.
static bool precedes(const struct part *part, double next_first) {
    enum { SLACK = 8 };
    if (isnan(next_first)) return !isnan(part->last);
    return part->first < next_first &&
           (part->numbered ? fabs(part->last - next_first) <= SLACK : part->last <= next_first);
}

static void find_archives(const char *path, glob_t *found) {
    AUTO_TEXT pattern = {0};
    for (const char *next = path; *next; next++)
        text_printf(&pattern, *next == '/' ? "%c" : "\\%c", *next);
    text_append(&pattern, ".[0-9]*");
    glob(pattern.bytes, 0, NULL, found);
}

// Moves the run's parts to the front, latest first, and returns how many there are.
static size_t chain(struct part *parts, size_t count) {
    size_t chained = 1;
    for (double first = parts[0].first; chained < count; first = parts[chained++].first) {
        struct part *best = NULL;
        for (struct part *part = parts + chained; part < parts + count; part++)
            if (precedes(part, first) && (!best || part->last > best->last)) best = part;
        if (!best) break;
        struct part displaced = parts[chained];
        parts[chained] = *best;
        *best = displaced;
    }
    return chained;
}

bool log_files_read(const char *path, struct parser *parser, unsigned *file_count,
                    struct text *error) {
    __attribute__((cleanup(globfree))) glob_t archives = {0};
    find_archives(path, &archives);
    AUTO_FREE struct part *parts = xcalloc(1 + archives.gl_pathc, sizeof *parts);
    parts[0] = survey(path);
    for (size_t i = 0; i < archives.gl_pathc; i++) parts[1 + i] = survey(archives.gl_pathv[i]);
    size_t count = chain(parts, 1 + archives.gl_pathc);
    // JDK 8 numbers the current file too.
    size_t latest = count > 1 && access(path, F_OK) != 0;
    *file_count = (unsigned)(count - latest);
    while (count-- > latest) {
        if (read_file(parts[count].path, 0, SIZE_MAX, parser)) continue;
        text_printf(error, "cannot read %s: %m", parts[count].path);
        return false;
    }
    parser_finish(parser);
    return true;
}
