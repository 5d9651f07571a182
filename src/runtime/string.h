// string.h: java.lang.String, and the table of interned strings.
#pragma once

#include "runtime/object.h"

// From modified or standard UTF-8.
struct object *string_from_utf8(struct thread *thread, const char *text, size_t bytes);
// NULL text gives null.
struct object *string_from(struct thread *thread, const char *text);
struct object *string_from_utf16(struct thread *thread, const uint16_t *units, size_t count);

struct object *string_intern(struct thread *thread, struct object *string);
struct object *string_intern_symbol(struct thread *thread, const struct symbol *symbol);

// The rest reach no safepoint.

// A view of the characters, valid until the next one.
struct string_contents {
    const uint8_t *bytes;
    size_t length; // in bytes
    bool utf16;    // if not, Latin-1
};

struct string_contents string_contents(struct object *string);
bool text_is_ascii(const char *text, size_t bytes);
int32_t string_length(struct object *string);
void string_get_utf16(struct object *string, int32_t start, int32_t count, uint16_t *units);
// The length in modified UTF-8, and the conversion, which adds a NUL.
size_t string_utf8_length(struct object *string, int32_t start, int32_t count);
void string_get_utf8(struct object *string, int32_t start, int32_t count, char *text);
// Malloc'ed modified UTF-8; NULL for null.
char *string_to_utf8(struct object *string);
// NULL for null, or for a string that is too long to be a symbol.
const struct symbol *string_to_symbol(struct object *string);

void string_table_init(void);
