// format_names.c: the grammar of names and descriptors (JVMS 4.2 and 4.3).
#include <ctype.h>

#include "base/hash.h"
#include "class/format_reader.h"

enum passed_check {
    PASSED_CLASS_NAME = 1,
    PASSED_FIELD_NAME = 2,
    PASSED_METHOD_NAME = 4,
    PASSED_FIELD_DESCRIPTOR = 8,
    PASSED_METHOD_DESCRIPTOR = 16,
    TOO_MANY_ARGUMENTS = 32,
};

// Marks the check as passed, since a failure never returns.
static bool passed_before(struct reader *reader, unsigned index, enum passed_check check) {
    bool passed = reader->facts[index].passed & check;
    reader->facts[index].passed |= check;
    return passed;
}

static bool is_continuation(const uint8_t *at, const uint8_t *end) {
    return at < end && (*at & 0xc0) == 0x80;
}

static bool is_modified_utf8(struct utf8 utf8, bool allow_overlong) {
    const uint8_t *at = (const uint8_t *)utf8.text, *end = at + utf8.length;
    // A byte is from 1 to 127 if neither it nor its predecessor has the top bit.
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        if ((word | (word - 0x0101010101010101)) & 0x8080808080808080) break;
    }
    while (at < end) {
        unsigned first = *at++;
        if (first && first < 0x80) continue;
        if (!is_continuation(at, end)) return false;
        if (first >> 5 == 6) {
            unsigned code = (first & 0x1f) << 6 | (*at++ & 0x3f);
            if (code && code < 0x80 && !allow_overlong) return false;
        } else if (first >> 4 == 14 && is_continuation(at + 1, end)) {
            if (first == 0xe0 && *at < 0xa0 && !allow_overlong) return false;
            at += 2;
        } else {
            return false;
        }
    }
    return true;
}

void check_utf8(struct reader *reader, unsigned index) {
    bool allow_overlong = !version_at_least(reader, JAVA_4_VERSION);
    REQUIRE(reader, is_modified_utf8(utf8_at(reader->file, index), allow_overlong),
            "Illegal UTF8 string in constant pool");
}

enum name_kind { CLASS_NAME, FIELD_NAME, METHOD_NAME };

// Before Java 5, names were Java identifiers. Every character beyond ASCII is taken as a letter.
static bool is_identifier(const char *text, const char *end, enum name_kind kind) {
    for (const char *at = text; at < end; at++) {
        uint8_t c = (uint8_t)*at;
        bool slash = c == '/' && kind == CLASS_NAME && (at == text || at[-1] != '/');
        bool letter = c >= 0x80 || isalpha(c) || c == '_' || c == '$';
        if (!slash && !letter && !(isdigit(c) && at != text)) return false;
    }
    return true;
}

static bool is_name(const struct reader *reader, const char *text, const char *end,
                    enum name_kind kind) {
    if (text == end) return false;
    if (!version_at_least(reader, JAVA_5_VERSION)) return is_identifier(text, end, kind);

    enum { SLASH = 1, EMPTY_SEGMENT = SLASH << 1, NEVER = 4, ANGLE = 8 };
    static const uint8_t classes[256] = {
        ['/'] = SLASH, ['.'] = NEVER, [';'] = NEVER, ['['] = NEVER, ['<'] = ANGLE, ['>'] = ANGLE};
    static const uint8_t forbidden[] = {[CLASS_NAME] = NEVER | EMPTY_SEGMENT,
                                        [FIELD_NAME] = NEVER | SLASH,
                                        [METHOD_NAME] = NEVER | SLASH | ANGLE};
    unsigned seen = 0, previous = SLASH;
    for (const char *at = text; at < end; at++) {
        unsigned current = classes[(uint8_t)*at];
        seen |= current | (current & previous & SLASH) << 1;
        previous = current;
    }
    return !((seen | (previous & SLASH) << 1) & forbidden[kind]);
}

// Returns the end of the field descriptor that starts at `at`, or NULL if there is none.
static const char *skip_field_type(struct reader *reader, const char *at, const char *end) {
    const char *start = at;
    while (at < end && *at == '[') at++;
    REQUIRE(reader, at - start <= MAX_ARRAY_DIMENSIONS,
            "Array type descriptor has more than 255 dimensions");
    if (at == end) return NULL;
    if (*at != 'L') return type_of_descriptor(*at) < TYPE_REFERENCE ? at + 1 : NULL;
    const char *semicolon = memchr(at, ';', (size_t)(end - at));
    if (!semicolon) return NULL;
    if (is_name(reader, at + 1, semicolon, CLASS_NAME)) return semicolon + 1;
    REQUIRE(reader, !version_at_least(reader, JAVA_5_VERSION),
            "Class name is empty or contains illegal character in descriptor");
    return NULL;
}

static bool accepts_any_name(const struct reader *reader) {
    return reader->file->checks == FORMAT_ANY_NAMES;
}

void check_class_name(struct reader *reader, unsigned index) {
    if (passed_before(reader, index, PASSED_CLASS_NAME)) return;
    struct utf8 name = utf8_at(reader->file, index);
    const char *end = name.text + name.length;
    bool legal = utf8_starts_with(name, '[')
                     ? skip_field_type(reader, name.text, end) == end
                     : accepts_any_name(reader) || is_name(reader, name.text, end, CLASS_NAME);
    REQUIRE(reader, legal, "Illegal class name \"%.*s\"", UTF8_ARGUMENTS(name));
}

void check_field_name(struct reader *reader, unsigned index) {
    if (accepts_any_name(reader) || passed_before(reader, index, PASSED_FIELD_NAME)) return;
    struct utf8 name = utf8_at(reader->file, index);
    if (!is_name(reader, name.text, name.text + name.length, FIELD_NAME))
        FAIL(reader, "Illegal field name \"%.*s\" in class %s", UTF8_ARGUMENTS(name), reader->name);
}

void check_method_name(struct reader *reader, unsigned index) {
    if (accepts_any_name(reader) || passed_before(reader, index, PASSED_METHOD_NAME)) return;
    struct utf8 name = utf8_at(reader->file, index);
    if (utf8_is(name, "<init>") || utf8_is(name, "<clinit>")) return;
    if (!is_name(reader, name.text, name.text + name.length, METHOD_NAME))
        FAIL(reader, "Illegal method name \"%.*s\" in class %s", UTF8_ARGUMENTS(name),
             reader->name);
}

// A MethodType has no name, and passes 0.
static _Noreturn void fail_descriptor(struct reader *reader, const char *kind, unsigned name_index,
                                      unsigned index) {
    struct utf8 name = name_index ? utf8_at(reader->file, name_index) : (struct utf8){"", 0};
    FAIL(reader, "%s \"%.*s\" in class %s has illegal signature \"%.*s\"", kind,
         UTF8_ARGUMENTS(name), reader->name, UTF8_ARGUMENTS(utf8_at(reader->file, index)));
}

void check_field_descriptor(struct reader *reader, unsigned name_index, unsigned index) {
    if (passed_before(reader, index, PASSED_FIELD_DESCRIPTOR)) return;
    struct utf8 descriptor = utf8_at(reader->file, index);
    const char *end = descriptor.text + descriptor.length;
    if (skip_field_type(reader, descriptor.text, end) != end)
        fail_descriptor(reader, "Field", name_index, index);
}

// Returns the slots of the parameters, or -1 if this is no method descriptor.
static int parse_method_descriptor(struct reader *reader, struct utf8 descriptor) {
    if (!utf8_starts_with(descriptor, '(')) return -1;
    const char *at = descriptor.text + 1, *end = descriptor.text + descriptor.length;
    int slots = 0;
    for (const char *next; (next = skip_field_type(reader, at, end)); at = next)
        slots += (int)type_slots(type_of_descriptor(*at));
    if (end - at < 2 || *at++ != ')') return -1;
    return (*at == 'V' ? at + 1 : skip_field_type(reader, at, end)) == end ? slots : -1;
}

unsigned check_method_descriptor(struct reader *reader, unsigned name_index, unsigned index) {
    struct utf8 descriptor = utf8_at(reader->file, index);
    struct utf8_facts *facts = &reader->facts[index];
    if (!passed_before(reader, index, PASSED_METHOD_DESCRIPTOR)) {
        int slots = parse_method_descriptor(reader, descriptor);
        if (slots < 0) fail_descriptor(reader, "Method", name_index, index);
        facts->argument_slots = (uint8_t)slots;
        if (slots > UINT8_MAX) facts->passed |= TOO_MANY_ARGUMENTS;
    }
    if (name_index && utf8_starts_with(utf8_at(reader->file, name_index), '<')) {
        bool initializer = utf8_is(utf8_at(reader->file, name_index), "<clinit>");
        if (descriptor.text[descriptor.length - 1] != 'V' ||
            (initializer && version_at_least(reader, JAVA_7_VERSION) &&
             !utf8_is(descriptor, "()V")))
            fail_descriptor(reader, "Method", name_index, index);
    }
    return facts->passed & TOO_MANY_ARGUMENTS ? UINT8_MAX + 1 : facts->argument_slots;
}

unsigned text_identity(struct reader *reader, unsigned index) {
    struct utf8_facts *facts = &reader->facts[index];
    if (facts->first_equal) return facts->first_equal;
    uint32_t mask = UINT32_MAX >> __builtin_clz(2 * (uint32_t)reader->file->constant_count);
    if (!reader->distinct_texts)
        reader->distinct_texts = ARENA_NEW(&reader->scratch, uint16_t, mask + 1);
    struct utf8 utf8 = utf8_at(reader->file, index);
    for (uint32_t at = (uint32_t)hash_bytes(utf8.text, (size_t)utf8.length);; at++) {
        uint16_t *slot = &reader->distinct_texts[at & mask];
        if (!*slot) *slot = (uint16_t)index;
        struct utf8 other = utf8_at(reader->file, *slot);
        if (*slot == index ||
            (other.length == utf8.length && !memcmp(other.text, utf8.text, (size_t)utf8.length)))
            return facts->first_equal = *slot;
    }
}
