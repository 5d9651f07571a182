// format_attributes.c: attribute tables, and the checks of a class's own attributes (JVMS 4.7).
#include "class/format_reader.h"

static const struct {
    const char *name;
    uint8_t name_length, places, since_version;
    bool unique;
} known_attributes[] = {
#define ATTRIBUTE(name, places, since_version, unique) \
    {#name, sizeof #name - 1, places, since_version, unique},
#include "class/attributes.def"
};

// How each place is named in the messages that they all share.
static const struct wording {
    const char *before_bad_name, *owner, *in_duplicate;
} wordings[] = {
    [IN_CLASS] = {"Attribute name has bad constant pool index", "classfile", ""},
    [IN_FIELD] = {"Invalid field attribute index", "field", " for field"},
    [IN_METHOD] = {"Invalid method attribute name index", "method", " for method"},
    [IN_CODE] = {"Invalid code attribute name index", "code", ""},
    [IN_COMPONENT] = {"Invalid Record attribute name index", "Record", " for Record component"},
};

static enum attribute_kind classify(const struct reader *reader, struct utf8 name,
                                    enum attribute_place place) {
    for (unsigned kind = 0; kind < ATTRIBUTE_UNKNOWN; kind++)
        if (known_attributes[kind].name_length == name.length &&
            known_attributes[kind].places & place &&
            version_at_least(reader, known_attributes[kind].since_version) &&
            !memcmp(known_attributes[kind].name, name.text, (size_t)name.length))
            return kind;
    return ATTRIBUTE_UNKNOWN;
}

static void check_signature(struct reader *reader, const struct attribute_table *table) {
    switch (table->length == 2 ? 0 : table->place) {
    case IN_CLASS:
        REQUIRE(reader, false, "Wrong Signature attribute length %u", table->length);
        break;
    case IN_FIELD:
        REQUIRE(reader, false, "Wrong size %u for field's Signature attribute", table->length);
        break;
    case IN_METHOD:
        REQUIRE(reader, false, "Invalid Signature attribute length %u", table->length);
        break;
    case IN_COMPONENT:
        REQUIRE(reader, false, "Invalid Signature attribute length %u in Record component",
                table->length);
        break;
    default: break;
    }
    unsigned index = take_u2(reader);
    if (table->place == IN_CLASS)
        REQUIRE(reader, entry_is(reader, index, CONSTANT_UTF8),
                "Invalid constant pool index %u in Signature attribute", index);
    else
        REQUIRE(reader, entry_is(reader, index, CONSTANT_UTF8),
                "Invalid Signature attribute at constant pool index %u", index);
}

struct attribute_table open_attributes(struct reader *reader, enum attribute_place place) {
    unsigned count = take_u2(reader);
    return (struct attribute_table){.place = place, .left = count, .body = reader->at};
}

bool next_attribute(struct reader *reader, struct attribute_table *table) {
    reader->at = table->body;
    take_bytes(reader, table->length);
    if (!table->left) return false;
    table->left--;

    const struct wording *wording = &wordings[table->place];
    unsigned name_index = take_u2(reader);
    table->length = take_u4(reader);
    table->body = reader->at;
    REQUIRE(reader, entry_is(reader, name_index, CONSTANT_UTF8), "%s %u", wording->before_bad_name,
            name_index);
    table->kind = classify(reader, utf8_at(reader->file, name_index), table->place);
    if (table->kind == ATTRIBUTE_UNKNOWN) return true;

    const char *name = known_attributes[table->kind].name;
    bool names_owner = table->kind >= ATTRIBUTE_Signature;
    REQUIRE(reader,
            !known_attributes[table->kind].unique || !attribute_was_seen(table, table->kind),
            "Multiple %s attributes%s", name, names_owner ? wording->in_duplicate : "");
    table->seen |= UINT64_C(1) << table->kind;
    if (table->kind == ATTRIBUTE_Synthetic || table->kind == ATTRIBUTE_Deprecated)
        REQUIRE(reader, !table->length, "Invalid %s %s attribute length %u", name, wording->owner,
                table->length);
    if (table->kind == ATTRIBUTE_Signature) check_signature(reader, table);
    return true;
}

static void check_inner_classes(struct reader *reader, const struct attribute_table *table) {
    struct key_list rows = {0};
    for (unsigned left = take_u2(reader); left; left--) {
        const uint8_t *row = take_bytes(reader, 8);
        unsigned inner = read_u2(row), outer = read_u2(row + 2), name = read_u2(row + 4);
        REQUIRE(reader, entry_is(reader, inner, CONSTANT_CLASS),
                "inner_class_info_index %u has bad constant type", inner);
        REQUIRE(reader, !outer || entry_is(reader, outer, CONSTANT_CLASS),
                "outer_class_info_index %u has bad constant type", outer);
        REQUIRE(reader, !outer || !utf8_starts_with(class_name_at(reader->file, outer), '['),
                "Outer class is an array class");
        REQUIRE(reader, !name || entry_is(reader, name, CONSTANT_UTF8),
                "inner_name_index %u has bad constant type", name);
        REQUIRE(reader, inner != outer, "Class is both outer and inner class");
        unsigned recognized =
            RECOGNIZED_CLASS_FLAGS | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_MODULE;
        unsigned flags = check_class_modifiers(reader, read_u2(row + 6) & recognized);
        ARENA_PUSH(&reader->scratch, &rows.keys, (uint64_t)read_u4(row) << 32 | name << 16 | flags);
    }
    if (!version_at_least(reader, JAVA_5_VERSION)) return;
    REQUIRE(reader, !find_duplicate(&rows), "Duplicate entry in InnerClasses attribute");
    REQUIRE(reader, attribute_is_consumed(reader, table), "Wrong InnerClasses attribute length");
}

static void check_enclosing_method(struct reader *reader, uint32_t length) {
    REQUIRE(reader, length == 4, "Wrong EnclosingMethod attribute length %u", length);
    unsigned class = take_u2(reader), method = take_u2(reader);
    REQUIRE(reader, class, "Invalid class index in EnclosingMethod attribute");
    REQUIRE(reader, entry_is(reader, class, CONSTANT_CLASS),
            "Invalid or out-of-bounds class index in EnclosingMethod attribute");
    REQUIRE(reader, !method || entry_is(reader, method, CONSTANT_NAME_AND_TYPE),
            "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

static bool is_loadable(const struct reader *reader, unsigned index) {
    static const enum constant_tag tags[] = {
        CONSTANT_METHOD_TYPE, CONSTANT_METHOD_HANDLE, CONSTANT_STRING,
        CONSTANT_CLASS,       CONSTANT_INTEGER,       CONSTANT_FLOAT,
        CONSTANT_LONG,        CONSTANT_DOUBLE,        CONSTANT_DYNAMIC};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (entry_is(reader, index, tags[i])) return true;
    return false;
}

static void check_bootstrap_methods(struct reader *reader, const struct attribute_table *table) {
    REQUIRE(reader, table->length >= 2, "Invalid BootstrapMethods attribute length %u",
            table->length);
    const uint8_t *end = take_bytes(reader, table->length) + table->length;
    reader->at = table->body;
    unsigned count = take_u2(reader);
    REQUIRE(reader, reader->last_bootstrap_number < (int)count, "Short length on BootstrapMethods");
    while (count--) {
        unsigned method = take_u2(reader), arguments = take_u2(reader);
        REQUIRE(reader, entry_is(reader, method, CONSTANT_METHOD_HANDLE),
                "bootstrap_method_index %u has bad constant type", method);
        REQUIRE(reader, 2 * (ptrdiff_t)arguments <= end - reader->at,
                "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
        while (arguments--) {
            unsigned argument = take_u2(reader);
            REQUIRE(reader, is_loadable(reader, argument),
                    "argument_index %u has bad constant type", argument);
        }
    }
    REQUIRE(reader, reader->at == end, "Bad length on BootstrapMethods");
}

static void check_class_list(struct reader *reader, const struct attribute_table *table,
                             const char *member) {
    for (unsigned left = take_u2(reader); left; left--) {
        unsigned index = take_u2(reader);
        REQUIRE(reader, entry_is(reader, index, CONSTANT_CLASS),
                "%s class_info_index %u has bad constant type", member, index);
    }
    REQUIRE(reader, attribute_is_consumed(reader, table), "Wrong %s attribute length",
            known_attributes[table->kind].name);
}

static void check_record(struct reader *reader, const struct attribute_table *table) {
    for (unsigned left = take_u2(reader); left; left--) {
        unsigned name = take_u2(reader), descriptor = take_u2(reader);
        REQUIRE(reader, entry_is(reader, name, CONSTANT_UTF8),
                "Invalid constant pool index %u for name in Record attribute", name);
        check_field_name(reader, name);
        REQUIRE(reader, entry_is(reader, descriptor, CONSTANT_UTF8),
                "Invalid constant pool index %u for descriptor in Record attribute", descriptor);
        check_field_descriptor(reader, name, descriptor);
        struct attribute_table own = open_attributes(reader, IN_COMPONENT);
        while (next_attribute(reader, &own)) {
        }
    }
    REQUIRE(reader, attribute_is_consumed(reader, table), "Record attribute has wrong length");
}

static void check_class_attribute(struct reader *reader, const struct attribute_table *table) {
    unsigned index;
    switch (table->kind) {
    case ATTRIBUTE_SourceFile:
        REQUIRE(reader, table->length == 2, "Wrong SourceFile attribute length");
        index = take_u2(reader);
        REQUIRE(reader, entry_is(reader, index, CONSTANT_UTF8),
                "Invalid SourceFile attribute at constant pool index %u", index);
        break;
    case ATTRIBUTE_InnerClasses: check_inner_classes(reader, table); break;
    case ATTRIBUTE_EnclosingMethod: check_enclosing_method(reader, table->length); break;
    case ATTRIBUTE_BootstrapMethods: check_bootstrap_methods(reader, table); break;
    case ATTRIBUTE_NestHost:
        REQUIRE(reader, !attribute_was_seen(table, ATTRIBUTE_NestMembers),
                "Conflicting NestMembers and NestHost attributes");
        REQUIRE(reader, table->length == 2, "Wrong NestHost attribute length");
        index = take_u2(reader);
        REQUIRE(reader, entry_is(reader, index, CONSTANT_CLASS),
                "Nest-host class_info_index %u has bad constant type", index);
        break;
    case ATTRIBUTE_NestMembers:
        REQUIRE(reader, !attribute_was_seen(table, ATTRIBUTE_NestHost),
                "Conflicting NestHost and NestMembers attributes");
        check_class_list(reader, table, "Nest member");
        break;
    case ATTRIBUTE_Record: check_record(reader, table); break;
    case ATTRIBUTE_PermittedSubclasses:
        if (reader->file->access & ACC_FINAL)
            FAIL(reader, "PermittedSubclasses attribute in final class file %s", reader->name);
        check_class_list(reader, table, "Permitted subclass");
        break;
    default: break;
    }
}

void check_class_attributes(struct reader *reader) {
    struct attribute_table table = open_attributes(reader, IN_CLASS);
    while (next_attribute(reader, &table)) check_class_attribute(reader, &table);
    REQUIRE(reader,
            reader->last_bootstrap_number < 0 ||
                attribute_was_seen(&table, ATTRIBUTE_BootstrapMethods),
            "Missing BootstrapMethods attribute");
}

bool attribute_counts(const char *name, unsigned major_version) {
    for (unsigned kind = 0; kind < ATTRIBUTE_UNKNOWN; kind++)
        if (!strcmp(known_attributes[kind].name, name))
            return major_version >= known_attributes[kind].since_version;
    return true;
}
