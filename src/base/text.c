#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Returns room for `extra` more bytes and the NUL.
static char *make_room(struct text *text, size_t extra) {
    if (text->length + extra >= text->capacity) {
        text->capacity = MAX(2 * text->capacity, text->length + extra + 64);
        text->bytes = xrealloc(text->bytes, text->capacity);
    }
    return text->bytes + text->length;
}

void text_append_bytes(struct text *text, const void *bytes, size_t length) {
    char *end = mempcpy(make_room(text, length), bytes, length);
    *end = '\0';
    text->length += length;
}

void text_append(struct text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_append_char(struct text *text, char character) {
    text_append_bytes(text, &character, 1);
}

void text_printf(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_vprintf(struct text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *end = make_room(text, 0);
    size_t room = text->capacity - text->length;
    int result = vsnprintf(end, room, format, arguments);
    CHECK(result >= 0, "cannot format \"%s\"", format);
    size_t length = (size_t)result;
    if (length >= room) vsnprintf(make_room(text, length), length + 1, format, again);
    text->length += length;
    va_end(again);
}

bool text_append_file(struct text *text, const char *path, size_t limit_bytes) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    char block[4096];
    size_t total = 0;
    ssize_t count;
    while ((count = TEMP_FAILURE_RETRY(read(file, block, sizeof block))) > 0) {
        total += (size_t)count;
        if (total > limit_bytes) break;
        text_append_bytes(text, block, (size_t)count);
    }
    int error = count > 0 ? EFBIG : errno;
    close(file);
    errno = error;
    return count == 0;
}

void text_truncate(struct text *text, size_t length) {
    if (length >= text->length) return;
    text->length = length;
    text->bytes[length] = '\0';
}

char *text_take(struct text *text) {
    char *string = text->bytes ? text->bytes : xstrdup("");
    *text = (struct text){0};
    return string;
}

void text_free(struct text *text) {
    free(text->bytes);
    *text = (struct text){0};
}
