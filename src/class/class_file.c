// class_file.c: a class file's header, and the order in which the rest is checked.
#include <stdarg.h>
#include <stdlib.h>

#include "base/text.h"
#include "class/format_reader.h"

#define MAGIC 0xcafebabe

void reader_fail_as(struct reader *reader, const char *error_class, const char *format, ...) {
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    reader->file->error_class = error_class;
    reader->file->error = text_take(&message);
    longjmp(reader->failure, 1);
}

static int compare_keys(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

const uint64_t *find_duplicate(struct key_list *list) {
    if (list->keys.count < 2) return NULL;
    uint64_t *keys = list->keys.items;
    qsort(keys, list->keys.count, sizeof *keys, compare_keys);
    for (uint32_t i = 1; i < list->keys.count; i++)
        if (keys[i] == keys[i - 1]) return &keys[i];
    return NULL;
}

bool sorted_keys_contain(const struct key_list *list, uint64_t key) {
    return list->keys.count &&
           bsearch(&key, list->keys.items, list->keys.count, sizeof key, compare_keys);
}

#define UNSUPPORTED(reader, ...) \
    reader_fail_as(reader, "java/lang/UnsupportedClassVersionError", __VA_ARGS__)

static void check_version(struct reader *reader) {
    unsigned major = reader->file->major_version, minor = reader->file->minor_version;
    if (major < OLDEST_VERSION)
        UNSUPPORTED(reader,
                    "%s (class file version %u.%u) was compiled with an invalid major version",
                    reader->name, major, minor);
    if (major > NEWEST_VERSION)
        UNSUPPORTED(reader,
                    "%s has been compiled by a more recent version of the Java Runtime (class file "
                    "version %u.%u), this version of the Java Runtime only recognizes class file "
                    "versions up to %u.0",
                    reader->name, major, minor, NEWEST_VERSION);
    if (major < JAVA_12_VERSION || minor == 0) return;
    if (minor != PREVIEW_MINOR_VERSION)
        UNSUPPORTED(
            reader,
            "%s (class file version %u.%u) was compiled with an invalid non-zero minor version",
            reader->name, major, minor);
    if (major != NEWEST_VERSION)
        UNSUPPORTED(
            reader,
            "%s (class file version %u.%u) was compiled with preview features that are "
            "unsupported. This version of the Java Runtime only recognizes preview features "
            "for class file version %u.%u",
            reader->name, major, minor, NEWEST_VERSION, minor);
    if (!reader->file->preview_enabled)
        UNSUPPORTED(reader,
                    "Preview features are not enabled for %s (class file version %u.%u). Try "
                    "running with '--enable-preview'",
                    reader->name, major, minor);
}

// Finds every constant. This loop is most of the work of reading a trusted class.
static void index_constants(struct reader *reader) {
    enum { CONSTANT_MODULE = 19, CONSTANT_PACKAGE };
    static const struct {
        uint8_t bytes, since_version;
    } shapes[CONSTANT_PACKAGE + 1] = {
        [CONSTANT_INTEGER] = {4, 0},
        [CONSTANT_FLOAT] = {4, 0},
        [CONSTANT_LONG] = {8, 0},
        [CONSTANT_DOUBLE] = {8, 0},
        [CONSTANT_CLASS] = {2, 0},
        [CONSTANT_STRING] = {2, 0},
        [CONSTANT_FIELD] = {4, 0},
        [CONSTANT_METHOD] = {4, 0},
        [CONSTANT_INTERFACE_METHOD] = {4, 0},
        [CONSTANT_NAME_AND_TYPE] = {4, 0},
        [CONSTANT_METHOD_HANDLE] = {3, JAVA_7_VERSION},
        [CONSTANT_METHOD_TYPE] = {2, JAVA_7_VERSION},
        [CONSTANT_DYNAMIC] = {4, JAVA_11_VERSION},
        [CONSTANT_INVOKE_DYNAMIC] = {4, JAVA_7_VERSION},
    };
    struct class_file *file = reader->file;
    unsigned count = file->constant_count = (uint16_t)take_u2(reader);
    REQUIRE(reader, count >= 1, "Illegal constant pool size %u", count);
    uint32_t *offsets = file->offsets = xmalloc(count * sizeof *offsets);
    offsets[0] = 0;
    unsigned module_tag = 0;
    for (unsigned i = 1; i < count; i++) {
        offsets[i] = (uint32_t)(reader->at - file->start);
        unsigned tag = *take_bytes(reader, 1);
        if (tag == CONSTANT_UTF8) {
            take_bytes(reader, take_u2(reader));
            if (file->checks != FORMAT_TRUSTED) check_utf8(reader, i);
        } else if (LIKELY(tag < COUNT_OF(shapes) && shapes[tag].bytes)) {
            REQUIRE(reader, version_at_least(reader, shapes[tag].since_version),
                    "Class file version does not support constant tag %u", tag);
            if (shapes[tag].bytes == 8) {
                REQUIRE(reader, i + 1 < count, "Invalid constant pool entry %u", i);
                offsets[++i] = 0;
            }
            take_bytes(reader, shapes[tag].bytes);
        } else {
            REQUIRE(reader,
                    (tag == CONSTANT_MODULE || tag == CONSTANT_PACKAGE) &&
                        version_at_least(reader, JAVA_9_VERSION),
                    "Unknown constant tag %u", tag);
            take_u2(reader);
            if (!module_tag) module_tag = tag;
        }
    }
    // A module-info has such constants, and is refused for its flags instead.
    if (module_tag) {
        check_class_modifiers(reader, take_u2(reader) & ACC_MODULE);
        REQUIRE(reader, false, "Unknown constant tag %u", module_tag);
    }
}

unsigned check_class_modifiers(struct reader *reader, unsigned flags) {
    if (flags & ACC_MODULE && version_at_least(reader, JAVA_9_VERSION))
        reader_fail_as(reader, "java/lang/NoClassDefFoundError",
                       "%s is not a class because access_flag ACC_MODULE is set", reader->name);
    flags &= ~(unsigned)ACC_MODULE;
    bool interface = flags & ACC_INTERFACE, modern = version_at_least(reader, JAVA_5_VERSION);
    if (interface && !version_at_least(reader, JAVA_6_VERSION)) flags |= ACC_ABSTRACT;
    bool abstract = flags & ACC_ABSTRACT;
    if ((abstract && flags & ACC_FINAL) || (interface && !abstract) ||
        (modern && flags & (interface ? ACC_SUPER | ACC_ENUM : ACC_ANNOTATION)))
        FAIL(reader, "Illegal class modifiers in class %s: 0x%X", reader->name, flags);
    return flags;
}

static void read_own_name(struct reader *reader) {
    struct class_file *file = reader->file;
    file->this_index = (uint16_t)take_u2(reader);
    REQUIRE(reader, entry_is(reader, file->this_index, CONSTANT_CLASS),
            "Invalid this class index %u in constant pool", file->this_index);
    struct utf8 name = class_name_at(file, file->this_index);
    REQUIRE(reader, !utf8_starts_with(name, '['), "Bad class name");
    if (!file->expected_name) {
        char *copy = ARENA_NEW(&reader->scratch, char, name.length + 1);
        reader->name = memcpy(copy, name.text, (size_t)name.length);
    } else if (!file->hidden && !utf8_is(name, file->expected_name)) {
        reader_fail_as(reader, "java/lang/NoClassDefFoundError", "%s (wrong name: %.*s)",
                       file->expected_name, UTF8_ARGUMENTS(name));
    }
}

static void check_supertypes(struct reader *reader) {
    const struct class_file *file = reader->file;
    if (utf8_is(class_name_at(file, file->this_index), "java/lang/Object") && !file->super_index) {
        REQUIRE(reader, !file->interface_count, "java.lang.Object cannot implement an interface");
        return;
    }
    REQUIRE(reader, entry_is(reader, file->super_index, CONSTANT_CLASS),
            "Invalid superclass index %u", file->super_index);
    struct utf8 super = class_name_at(file, file->super_index);
    REQUIRE(reader, !utf8_starts_with(super, '['), "Bad superclass name");
    REQUIRE(reader, !(file->access & ACC_INTERFACE) || utf8_is(super, "java/lang/Object"),
            "Interfaces must have java.lang.Object as superclass");

    struct key_list names = {0};
    for (size_t i = 0; i < file->interface_count; i++) {
        unsigned index = class_file_interface(file, i);
        REQUIRE(reader, entry_is(reader, index, CONSTANT_CLASS),
                "Interface name has bad constant pool index %u", index);
        REQUIRE(reader, !utf8_starts_with(class_name_at(file, index), '['), "Bad interface name");
        ARENA_PUSH(&reader->scratch, &names.keys,
                   text_identity(reader, class_name_index(file, index)));
    }
    const uint64_t *twice = find_duplicate(&names);
    REQUIRE(reader, !twice, "Duplicate interface name \"%.*s\"",
            UTF8_ARGUMENTS(utf8_at(file, (unsigned)*twice)));
}

static void read_file(struct reader *reader) {
    struct class_file *file = reader->file;
    const uint8_t *header = take_bytes(reader, 8);
    REQUIRE(reader, read_u4(header) == MAGIC, "Incompatible magic value %u", read_u4(header));
    file->minor_version = read_u2(header + 4);
    file->major_version = read_u2(header + 6);
    check_version(reader);
    index_constants(reader);
    if (file->checks != FORMAT_TRUSTED) check_constants(reader);

    unsigned flags = take_u2(reader) & (RECOGNIZED_CLASS_FLAGS | ACC_MODULE);
    file->access = (uint16_t)check_class_modifiers(reader, flags);
    read_own_name(reader);
    file->super_index = (uint16_t)take_u2(reader);
    file->interface_count = (uint16_t)take_u2(reader);
    file->interfaces_offset = (uint32_t)(reader->at - file->start);
    take_bytes(reader, 2 * (size_t)file->interface_count);
    if (file->checks == FORMAT_TRUSTED) return;

    check_supertypes(reader);
    check_fields(reader);
    check_methods(reader);
    check_class_attributes(reader);
    if (reader->at != reader->end)
        FAIL(reader, "Extra bytes at the end of class file %s", reader->name);
}

// Apart from the reader's owner, so that the jump cannot clobber it.
static NOINLINE bool try_read_file(struct reader *reader) {
    if (setjmp(reader->failure)) return false;
    read_file(reader);
    return true;
}

bool class_file_read(struct class_file *file) {
    struct reader reader = {
        .file = file,
        .at = file->start,
        .end = file->start + file->length,
        .name = file->expected_name ? file->expected_name : "<Unknown>",
        .last_bootstrap_number = -1,
    };
    bool accepted = try_read_file(&reader);
    arena_free(&reader.scratch);
    return accepted;
}

void class_file_free(struct class_file *file) {
    free(file->offsets);
    free(file->error);
}

const struct symbol *class_file_acquire_name(const struct class_file *file, unsigned index) {
    struct utf8 name = class_name_at(file, index);
    return symbol_acquire(name.text, (size_t)name.length);
}
