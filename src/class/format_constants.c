// format_constants.c: checks of the constant pool (JVMS 4.4). The first pass proves that entries
// refer to entries of the right kinds, so that the second may follow them.
#include "class/format_reader.h"

static void require_entry(struct reader *reader, unsigned index, enum constant_tag tag) {
    REQUIRE(reader, entry_is(reader, index, tag), "Invalid constant pool index %u", index);
}

static void check_handle_target(struct reader *reader, unsigned index, const uint8_t *data) {
    unsigned kind = data[0], target = read_u2(data + 1);
    REQUIRE(reader, target && target < reader->file->constant_count,
            "Invalid constant pool index %u", target);
    REQUIRE(reader, kind >= HANDLE_GET_FIELD && kind <= HANDLE_INVOKE_INTERFACE,
            "Bad method handle kind at constant pool index %u", index);
    const char *wanted = "a method";
    bool legal = entry_is(reader, target, CONSTANT_METHOD);
    if (kind <= HANDLE_PUT_STATIC) {
        wanted = "a field";
        legal = entry_is(reader, target, CONSTANT_FIELD);
    } else if (kind == HANDLE_INVOKE_INTERFACE) {
        wanted = "an interface method";
        legal = entry_is(reader, target, CONSTANT_INTERFACE_METHOD);
    } else if (kind == HANDLE_INVOKE_STATIC || kind == HANDLE_INVOKE_SPECIAL) {
        legal |= version_at_least(reader, JAVA_8_VERSION) &&
                 entry_is(reader, target, CONSTANT_INTERFACE_METHOD);
    }
    if (!legal)
        FAIL(reader, "Invalid constant pool index %u in class file %s (not %s)", target,
             reader->name, wanted);
}

static void check_references(struct reader *reader, unsigned index, const uint8_t *data) {
    switch (data[-1]) {
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE: require_entry(reader, read_u2(data), CONSTANT_UTF8); break;
    case CONSTANT_FIELD:
    case CONSTANT_METHOD:
    case CONSTANT_INTERFACE_METHOD:
        require_entry(reader, read_u2(data), CONSTANT_CLASS);
        require_entry(reader, read_u2(data + 2), CONSTANT_NAME_AND_TYPE);
        break;
    case CONSTANT_NAME_AND_TYPE:
        require_entry(reader, read_u2(data), CONSTANT_UTF8);
        require_entry(reader, read_u2(data + 2), CONSTANT_UTF8);
        break;
    case CONSTANT_METHOD_HANDLE: check_handle_target(reader, index, data); break;
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        require_entry(reader, read_u2(data + 2), CONSTANT_NAME_AND_TYPE);
        reader->last_bootstrap_number = MAX(reader->last_bootstrap_number, read_u2(data));
        break;
    default: break;
    }
}

static void check_name_and_type(struct reader *reader, const uint8_t *data, bool of_method) {
    unsigned name = read_u2(data), descriptor = read_u2(data + 2);
    for (size_t i = 0; i < 2; i++)
        if (!utf8_at(reader->file, read_u2(data + 2 * i)).length)
            FAIL(reader, "Illegal zero length constant pool entry at %d in class %s",
                 read_u2(data + 2 * i), reader->name);
    if (of_method) {
        check_method_name(reader, name);
        check_method_descriptor(reader, name, descriptor);
    } else {
        check_field_name(reader, name);
        check_field_descriptor(reader, name, descriptor);
    }
}

static const uint8_t *name_and_type_of(const struct reader *reader, const uint8_t *member) {
    return entry_data(reader->file, read_u2(member + 2));
}

static void check_handle_name(struct reader *reader, const uint8_t *data) {
    unsigned kind = data[0];
    if (kind <= HANDLE_PUT_STATIC) return;
    unsigned name = read_u2(name_and_type_of(reader, entry_data(reader->file, read_u2(data + 1))));
    bool constructor = utf8_is(utf8_at(reader->file, name), "<init>");
    if (kind == HANDLE_NEW_INVOKE_SPECIAL)
        REQUIRE(reader, constructor, "Bad constructor name at constant pool index %u", name);
    else
        REQUIRE(reader, !constructor, "Bad method name at constant pool index %u", name);
}

static void check_names(struct reader *reader, const uint8_t *data) {
    switch (data[-1]) {
    case CONSTANT_CLASS: check_class_name(reader, read_u2(data)); break;
    case CONSTANT_NAME_AND_TYPE:
        check_name_and_type(reader, data,
                            utf8_starts_with(utf8_at(reader->file, read_u2(data + 2)), '('));
        break;
    case CONSTANT_FIELD:
    case CONSTANT_DYNAMIC:
        check_name_and_type(reader, name_and_type_of(reader, data), false);
        break;
    case CONSTANT_INTERFACE_METHOD:
    case CONSTANT_INVOKE_DYNAMIC:
        check_name_and_type(reader, name_and_type_of(reader, data), true);
        break;
    case CONSTANT_METHOD: {
        unsigned index = read_u2(name_and_type_of(reader, data));
        struct utf8 name = utf8_at(reader->file, index);
        REQUIRE(reader, !utf8_starts_with(name, '<') || utf8_is(name, "<init>"),
                "Bad method name at constant pool index %u", index);
        check_name_and_type(reader, name_and_type_of(reader, data), true);
        break;
    }
    case CONSTANT_METHOD_HANDLE: check_handle_name(reader, data); break;
    case CONSTANT_METHOD_TYPE: check_method_descriptor(reader, 0, read_u2(data)); break;
    default: break;
    }
}

void check_constants(struct reader *reader) {
    const struct class_file *file = reader->file;
    reader->facts = ARENA_NEW(&reader->scratch, struct utf8_facts, file->constant_count);
    for (unsigned i = 1; i < file->constant_count; i++)
        if (file->offsets[i]) check_references(reader, i, entry_data(file, i));
    for (unsigned i = 1; i < file->constant_count; i++)
        if (file->offsets[i]) check_names(reader, entry_data(file, i));
}
