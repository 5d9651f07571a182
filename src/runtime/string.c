// Conversions between java.lang.String and UTF-8 or UTF-16.
//
// A string whose characters all fit in a byte must be stored as Latin-1: String.equals relies on
// it.
#include "runtime/string.h"

#include <string.h>

#include "runtime/classes.h"
#include "runtime/known.h"

enum coder { CODER_LATIN1, CODER_UTF16 };

KNOWN_FIELD(string_value, "java/lang/String", "value");
KNOWN_FIELD(string_coder, "java/lang/String", "coder");

struct string_contents string_contents(struct object *string) {
    struct object *value = ref_field(string, string_value());
    return (struct string_contents){array_elements(value), (size_t)array_length(value),
                                    FIELD(int8_t, string, string_coder()) == CODER_UTF16};
}

static uint16_t unit_at(struct string_contents contents, int32_t index) {
    return contents.utf16 ? ((const uint16_t *)contents.bytes)[index] : contents.bytes[index];
}

static struct object *wrap(struct thread *thread, struct object *value, enum coder coder) {
    if (!value) return NULL;
    HANDLE_SCOPE(thread);
    struct handle *kept = handle_new(thread, value);
    const struct class *class = core_classes.string;
    struct object *string = allocate_object(thread, class->type_id, class->instance_bytes);
    if (!string) return NULL;
    set_ref_field(string, string_value(), kept->object);
    FIELD(int8_t, string, string_coder()) = (int8_t)coder;
    return string;
}

struct object *string_from_utf16(struct thread *thread, const uint16_t *units, size_t count) {
    uint16_t all_bits = 0;
    for (size_t i = 0; i < count; i++) all_bits |= units[i];
    if (all_bits > UINT8_MAX)
        return wrap(thread, new_byte_array(thread, units, count * sizeof *units), CODER_UTF16);
    struct object *value = new_primitive_array(thread, TYPE_BYTE, (int32_t)MIN(count, INT32_MAX));
    for (size_t i = 0; value && i < count; i++) ELEMENTS(uint8_t, value)[i] = (uint8_t)units[i];
    return wrap(thread, value, CODER_LATIN1);
}

bool text_is_ascii(const char *text, size_t bytes) {
    uint8_t all_bits = 0;
    for (size_t i = 0; i < bytes; i++) all_bits |= (uint8_t)text[i];
    return all_bits < 0x80;
}

// Reads one character. A byte that starts no valid sequence stands for itself.
static uint32_t decode(const uint8_t **cursor, const uint8_t *end) {
    const uint8_t *at = (*cursor)++;
    int trailing = at[0] >= 0xf8 ? 0 : at[0] >= 0xf0 ? 3 : at[0] >= 0xe0 ? 2 : at[0] >= 0xc0;
    if (!trailing || end - at <= trailing) return at[0];
    uint32_t character = at[0] & (0x3fU >> trailing);
    for (int i = 1; i <= trailing; i++) {
        if ((at[i] & 0xc0) != 0x80) return at[0];
        character = character << 6 | (at[i] & 0x3f);
    }
    if (character > 0x10ffff) return at[0];
    *cursor += trailing;
    return character;
}

struct object *string_from_utf8(struct thread *thread, const char *text, size_t bytes) {
    if (text_is_ascii(text, bytes))
        return wrap(thread, new_byte_array(thread, text, bytes), CODER_LATIN1);
    AUTO_FREE uint16_t *units = xmalloc(bytes * sizeof *units);
    size_t count = 0;
    for (const uint8_t *at = (const uint8_t *)text, *end = at + bytes; at < end;) {
        uint32_t character = decode(&at, end);
        if (character > UINT16_MAX) {
            units[count++] = (uint16_t)(0xd800 + ((character - 0x10000) >> 10));
            character = 0xdc00 + (character & 0x3ff);
        }
        units[count++] = (uint16_t)character;
    }
    return string_from_utf16(thread, units, count);
}

struct object *string_from(struct thread *thread, const char *text) {
    return text ? string_from_utf8(thread, text, strlen(text)) : NULL;
}

int32_t string_length(struct object *string) {
    struct string_contents contents = string_contents(string);
    return (int32_t)(contents.length >> contents.utf16);
}

void string_get_utf16(struct object *string, int32_t start, int32_t count, uint16_t *units) {
    struct string_contents contents = string_contents(string);
    for (int32_t i = 0; i < count; i++) units[i] = unit_at(contents, start + i);
}

static unsigned encoded_length(uint16_t unit) {
    return unit != 0 && unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
}

size_t string_utf8_length(struct object *string, int32_t start, int32_t count) {
    struct string_contents contents = string_contents(string);
    size_t length = 0;
    for (int32_t i = 0; i < count; i++) length += encoded_length(unit_at(contents, start + i));
    return length;
}

void string_get_utf8(struct object *string, int32_t start, int32_t count, char *text) {
    static const uint8_t lead_bits[] = {0, 0xc0, 0xe0};
    struct string_contents contents = string_contents(string);
    for (int32_t i = 0; i < count; i++) {
        uint16_t unit = unit_at(contents, start + i);
        unsigned trailing = encoded_length(unit) - 1;
        *text++ = (char)(lead_bits[trailing] | unit >> 6 * trailing);
        while (trailing--) *text++ = (char)(0x80 | ((unit >> 6 * trailing) & 0x3f));
    }
    *text = '\0';
}

char *string_to_utf8(struct object *string) {
    if (!string) return NULL;
    int32_t count = string_length(string);
    char *text = xmalloc(string_utf8_length(string, 0, count) + 1);
    string_get_utf8(string, 0, count, text);
    return text;
}

const struct symbol *string_to_symbol(struct object *string) {
    if (!string || string_length(string) > SYMBOL_MAX_LENGTH) return NULL;
    AUTO_FREE char *text = string_to_utf8(string);
    size_t length = strlen(text);
    return length <= SYMBOL_MAX_LENGTH ? symbol_intern(text, length) : NULL;
}
