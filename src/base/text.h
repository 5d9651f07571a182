// text.h: a growable string. A zeroed text is empty; once written to, it always ends in a NUL.
#pragma once

#include <stdarg.h>

#include "base/base.h"

struct text {
    char *bytes;
    size_t length;
    size_t capacity;
};

void text_append_bytes(struct text *text, const void *bytes, size_t length);
void text_append(struct text *text, const char *string);
void text_append_char(struct text *text, char character);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Appends a whole file. Returns false, with errno set, if it is unreadable or over `limit_bytes`.
bool text_append_file(struct text *text, const char *path, size_t limit_bytes);

void text_truncate(struct text *text, size_t length);

// Never NULL. Valid until the text changes.
static inline const char *text_string(const struct text *text) {
    return text->bytes ? text->bytes : "";
}

// Returns the string for the caller to free, and leaves the text empty.
char *text_take(struct text *text) __attribute__((returns_nonnull));

void text_free(struct text *text);
#define AUTO_TEXT __attribute__((cleanup(text_free))) struct text
