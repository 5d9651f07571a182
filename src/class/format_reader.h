// format_reader.h: what the parts of the class-file checker share.
//
// A failed check does not return: it jumps back to class_file_read, which frees the reader's
// arena. Messages are HotSpot's, because programs and tests match them.
#pragma once

#include <setjmp.h>

#include "base/vector.h"
#include "class/class_file.h"

struct reader {
    struct class_file *file;
    const uint8_t *at, *end;
    const char *name; // for messages
    struct arena scratch;
    // Per Utf8 entry: the checks that it has passed, so that none is made twice, and the first
    // entry with the same text.
    struct utf8_facts {
        uint8_t passed, argument_slots;
        uint16_t first_equal;
    } * facts;
    uint16_t *distinct_texts;  // a hash table of those first entries
    int last_bootstrap_number; // that a constant uses, or -1
    jmp_buf failure;
};

_Noreturn void reader_fail_as(struct reader *reader, const char *error_class, const char *format,
                              ...) PRINTF_LIKE(3, 4);
#define FAIL(reader, ...) reader_fail_as(reader, "java/lang/ClassFormatError", __VA_ARGS__)
// Most messages end by naming the file.
#define REQUIRE(reader, condition, format, ...) \
    (LIKELY(condition) ? (void)0                \
                       : FAIL(reader, format " in class file %s", ##__VA_ARGS__, (reader)->name))

static inline const uint8_t *take_bytes(struct reader *reader, size_t count) {
    if (UNLIKELY(count > (size_t)(reader->end - reader->at))) FAIL(reader, "Truncated class file");
    reader->at += count;
    return reader->at - count;
}

static inline unsigned take_u2(struct reader *reader) {
    return read_u2(take_bytes(reader, 2));
}

static inline uint32_t take_u4(struct reader *reader) {
    return read_u4(take_bytes(reader, 4));
}

static inline bool version_at_least(const struct reader *reader, unsigned major_version) {
    return reader->file->major_version >= major_version;
}

static inline bool entry_is(const struct reader *reader, unsigned index, enum constant_tag tag) {
    const struct class_file *file = reader->file;
    return index < file->constant_count && file->offsets[index] &&
           file->start[file->offsets[index]] == tag;
}

static inline const uint8_t *entry_data(const struct class_file *file, unsigned index) {
    return file->start + file->offsets[index] + 1;
}

struct utf8 {
    const char *text;
    int length;
};

// The arguments of a "%.*s".
#define UTF8_ARGUMENTS(utf8) (utf8).length, (utf8).text

static inline struct utf8 utf8_at(const struct class_file *file, unsigned index) {
    const uint8_t *data = entry_data(file, index);
    return (struct utf8){(const char *)data + 2, read_u2(data)};
}

static inline unsigned class_name_index(const struct class_file *file, unsigned class_index) {
    return read_u2(entry_data(file, class_index));
}

static inline struct utf8 class_name_at(const struct class_file *file, unsigned class_index) {
    return utf8_at(file, class_name_index(file, class_index));
}

static inline bool utf8_is(struct utf8 utf8, const char *text) {
    return (size_t)utf8.length == strlen(text) && !memcmp(utf8.text, text, strlen(text));
}

static inline bool utf8_starts_with(struct utf8 utf8, char first) {
    return utf8.length && utf8.text[0] == first;
}

// format_names.c. Indices are of Utf8 entries.
void check_utf8(struct reader *reader, unsigned index);
void check_class_name(struct reader *reader, unsigned index);
void check_field_name(struct reader *reader, unsigned index);
void check_method_name(struct reader *reader, unsigned index);
void check_field_descriptor(struct reader *reader, unsigned name_index, unsigned index);
// Returns the slots that the parameters take, or 255 and more for too many.
unsigned check_method_descriptor(struct reader *reader, unsigned name_index, unsigned index);
// The same number for entries with the same text.
unsigned text_identity(struct reader *reader, unsigned index);

// format_constants.c
void check_constants(struct reader *reader);

// format_members.c
void check_fields(struct reader *reader);
void check_methods(struct reader *reader);

// format_attributes.c
enum attribute_kind {
#define ATTRIBUTE(name, ...) ATTRIBUTE_##name,
#include "class/attributes.def"
    ATTRIBUTE_UNKNOWN,
};

enum attribute_place { IN_CLASS = 1, IN_FIELD = 2, IN_METHOD = 4, IN_CODE = 8, IN_COMPONENT = 16 };

struct attribute_table {
    enum attribute_place place;
    unsigned left;
    uint64_t seen; // a bit for each attribute_kind
    enum attribute_kind kind;
    uint32_t length;
    const uint8_t *body;
};

struct attribute_table open_attributes(struct reader *reader, enum attribute_place place);
// Leaves the reader at the body of the next attribute, having made the checks that are common to
// all places. The caller need not read the body.
bool next_attribute(struct reader *reader, struct attribute_table *table);
void check_class_attributes(struct reader *reader);

static inline bool attribute_was_seen(const struct attribute_table *table,
                                      enum attribute_kind kind) {
    return table->seen >> kind & 1;
}

// Whether the reader has consumed exactly the attribute's body.
static inline bool attribute_is_consumed(const struct reader *reader,
                                         const struct attribute_table *table) {
    return (size_t)(reader->at - table->body) == table->length;
}

// class_file.c
// Returns the flags that count, of the class or of an entry in its InnerClasses.
unsigned check_class_modifiers(struct reader *reader, unsigned flags);

// Keys that must all differ.
struct key_list {
    VECTOR(uint64_t) keys;
};

// Sorts the keys, and returns one that occurs twice, or NULL.
const uint64_t *find_duplicate(struct key_list *list);
bool sorted_keys_contain(const struct key_list *list, uint64_t key);
