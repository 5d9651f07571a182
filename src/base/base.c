#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fatal_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "Tenure: fatal error at %s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

static void *allocated(void *block) {
    CHECK(block, "out of native memory");
    return block;
}

void *xmalloc(size_t bytes) {
    return allocated(malloc(MAX(bytes, 1)));
}

void *xcalloc(size_t count, size_t bytes) {
    return allocated(calloc(MAX(count, 1), MAX(bytes, 1)));
}

void *xrealloc(void *block, size_t bytes) {
    return allocated(realloc(block, MAX(bytes, 1)));
}

char *xstrdup(const char *text) {
    return allocated(strdup(text));
}

char *xformat(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}

void free_at_scope_exit(void *pointer_variable) {
    free(*(void **)pointer_variable);
}
