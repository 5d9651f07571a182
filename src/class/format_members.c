// format_members.c: checks of fields, methods and their code attributes (JVMS 4.5 to 4.7).
#include "class/format_reader.h"

enum { MAX_ARGUMENT_SLOTS = 255 };

struct member {
    unsigned flags, name, descriptor;
};

static struct member take_member(struct reader *reader, const char *kind, const char *adjective,
                                 struct key_list *all) {
    const uint8_t *at = take_bytes(reader, 6);
    struct member member = {read_u2(at), read_u2(at + 2), read_u2(at + 4)};
    REQUIRE(reader, entry_is(reader, member.name, CONSTANT_UTF8),
            "%s constant pool index %u for %s name", adjective, member.name, kind);
    REQUIRE(reader, entry_is(reader, member.descriptor, CONSTANT_UTF8),
            "%s constant pool index %u for %s signature", adjective, member.descriptor, kind);
    ARENA_PUSH(&reader->scratch, &all->keys,
               (uint64_t)text_identity(reader, member.name) << 16 |
                   text_identity(reader, member.descriptor));
    return member;
}

static void check_distinct(struct reader *reader, const char *kind, struct key_list *all) {
    const uint64_t *twice = find_duplicate(all);
    if (!twice) return;
    struct utf8 descriptor = utf8_at(reader->file, (uint16_t)*twice);
    char *dotted = ARENA_NEW(&reader->scratch, char, descriptor.length + 1);
    for (int i = 0; i < descriptor.length; i++)
        dotted[i] = descriptor.text[i] == '/' ? '.' : descriptor.text[i];
    REQUIRE(reader, false, "Duplicate %s name \"%.*s\" with signature \"%s\"", kind,
            UTF8_ARGUMENTS(utf8_at(reader->file, (unsigned)(*twice >> 16))), dotted);
}

static bool has_all(unsigned flags, unsigned wanted) {
    return (flags & wanted) == wanted;
}

static bool has_mixed_visibility(unsigned flags) {
    return __builtin_popcount(flags & ACC_VISIBILITY) > 1;
}

static bool are_field_flags_legal(const struct reader *reader, unsigned flags) {
    if (!(reader->file->access & ACC_INTERFACE))
        return !has_mixed_visibility(flags) && !has_all(flags, ACC_FINAL | ACC_VOLATILE);
    unsigned forbidden = ACC_PRIVATE | ACC_PROTECTED | ACC_VOLATILE | ACC_TRANSIENT;
    if (version_at_least(reader, JAVA_5_VERSION)) forbidden |= ACC_ENUM;
    return has_all(flags, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) && !(flags & forbidden);
}

static void check_constant_value(struct reader *reader, struct member field, unsigned index) {
    REQUIRE(reader, index && index < reader->file->constant_count,
            "Bad initial value index %u in ConstantValue attribute", index);
    struct utf8 descriptor = utf8_at(reader->file, field.descriptor);
    enum constant_tag tag = CONSTANT_INTEGER;
    switch (descriptor.text[0]) {
    case 'J': tag = CONSTANT_LONG; break;
    case 'F': tag = CONSTANT_FLOAT; break;
    case 'D': tag = CONSTANT_DOUBLE; break;
    case 'L':
        REQUIRE(reader,
                entry_is(reader, index, CONSTANT_STRING) &&
                    utf8_is(descriptor, "Ljava/lang/String;"),
                "Bad string initial value");
        return;
    default: REQUIRE(reader, descriptor.text[0] != '[', "Unable to set initial value %u", index);
    }
    REQUIRE(reader, entry_is(reader, index, tag), "Inconsistent constant value type");
}

void check_fields(struct reader *reader) {
    struct key_list all = {0};
    for (unsigned left = take_u2(reader); left; left--) {
        struct member field = take_member(reader, "field", "Invalid", &all);
        if (!are_field_flags_legal(reader, field.flags))
            FAIL(reader, "Illegal field modifiers in class %s: 0x%X", reader->name,
                 field.flags & RECOGNIZED_FIELD_FLAGS);
        check_field_name(reader, field.name);
        check_field_descriptor(reader, field.name, field.descriptor);
        bool has_value = false;
        for (struct attribute_table table = open_attributes(reader, IN_FIELD);
             next_attribute(reader, &table);) {
            if (table.kind != ATTRIBUTE_ConstantValue || !(field.flags & ACC_STATIC)) continue;
            REQUIRE(reader, !has_value, "Duplicate ConstantValue attribute");
            REQUIRE(reader, table.length == 2, "Invalid ConstantValue field attribute length %u",
                    table.length);
            check_constant_value(reader, field, take_u2(reader));
            has_value = true;
        }
    }
    check_distinct(reader, "field", &all);
}

static bool are_method_flags_legal(const struct reader *reader, unsigned flags, bool constructor) {
    bool modern = version_at_least(reader, JAVA_5_VERSION);
    unsigned strict = version_at_least(reader, JAVA_17_VERSION) ? 0 : ACC_STRICT;
    unsigned never_abstract = ACC_PRIVATE | ACC_STATIC | ACC_FINAL | ACC_NATIVE |
                              (modern ? ACC_SYNCHRONIZED | strict : 0);
    if (flags & ACC_ABSTRACT && flags & never_abstract &&
        (modern || !(reader->file->access & ACC_INTERFACE)))
        return false;
    if (!(reader->file->access & ACC_INTERFACE)) {
        unsigned never_constructor = ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE |
                                     ACC_ABSTRACT | (modern ? ACC_BRIDGE : 0);
        return !has_mixed_visibility(flags) && !(constructor && flags & never_constructor);
    }
    if (version_at_least(reader, JAVA_8_VERSION))
        return __builtin_popcount(flags & (ACC_PUBLIC | ACC_PRIVATE)) == 1 &&
               !(flags & (ACC_NATIVE | ACC_PROTECTED | ACC_FINAL | ACC_SYNCHRONIZED));
    return has_all(flags, ACC_PUBLIC | ACC_ABSTRACT) &&
           !(flags & (ACC_STATIC | ACC_FINAL | ACC_NATIVE | (modern ? ACC_PROTECTED : 0)));
}

struct code {
    unsigned max_locals;
    uint32_t length;
    struct key_list variables, generic_variables; // from the two local-variable tables
};

static void check_handlers(struct reader *reader, const struct code *code) {
    for (unsigned left = take_u2(reader); left; left--) {
        const uint8_t *row = take_bytes(reader, 8);
        unsigned catch_type = read_u2(row + 6);
        REQUIRE(reader, read_u2(row) < read_u2(row + 2) && read_u2(row + 2) <= code->length,
                "Illegal exception table range");
        REQUIRE(reader, read_u2(row + 4) < code->length, "Illegal exception table handler");
        REQUIRE(reader, !catch_type || entry_is(reader, catch_type, CONSTANT_CLASS),
                "Catch type in exception table has bad constant type");
    }
}

static void check_line_numbers(struct reader *reader, const struct code *code, uint32_t length) {
    unsigned count = take_u2(reader);
    REQUIRE(reader, length == 2 + 4 * count, "LineNumberTable attribute has wrong length");
    while (count--)
        REQUIRE(reader, read_u2(take_bytes(reader, 4)) < code->length,
                "Invalid pc in LineNumberTable");
}

static void check_variables(struct reader *reader, struct code *code, uint32_t length,
                            bool generic) {
    const char *table = generic ? "LocalVariableTypeTable" : "LocalVariableTable";
    unsigned count = take_u2(reader);
    REQUIRE(reader, length == 2 + 10 * count, "%s has wrong length", table);
    while (count--) {
        const uint8_t *row = take_bytes(reader, 10);
        unsigned start = read_u2(row), span = read_u2(row + 2), name = read_u2(row + 4);
        unsigned descriptor = read_u2(row + 6), local = read_u2(row + 8), slots = 1;
        REQUIRE(reader, start < code->length, "Invalid start_pc %u in %s", start, table);
        REQUIRE(reader, start + span <= code->length, "Invalid length %u in %s", span, table);
        REQUIRE(reader, entry_is(reader, name, CONSTANT_UTF8),
                "Name index %u in %s has bad constant type", name, table);
        REQUIRE(reader, entry_is(reader, descriptor, CONSTANT_UTF8),
                "Signature index %u in %s has bad constant type", descriptor, table);
        check_field_name(reader, name);
        if (!generic) {
            check_field_descriptor(reader, name, descriptor);
            slots = type_slots(type_of_descriptor(utf8_at(reader->file, descriptor).text[0]));
        }
        REQUIRE(reader, local + slots <= code->max_locals, "Invalid index %u in %s", local, table);
        ARENA_PUSH(&reader->scratch,
                   generic ? &code->generic_variables.keys : &code->variables.keys,
                   (uint64_t)read_u4(row) << 32 | local << 16 | name);
    }
}

static void check_variables_agree(struct reader *reader, struct code *code) {
    const struct class_file *file = reader->file;
    if (!code->variables.keys.count || !version_at_least(reader, JAVA_5_VERSION)) return;
    const uint64_t *twice = find_duplicate(&code->variables);
    REQUIRE(reader, !twice, "Duplicated LocalVariableTable attribute entry for '%.*s'",
            UTF8_ARGUMENTS(utf8_at(file, (uint16_t)*twice)));
    for (uint32_t i = 0; i < code->generic_variables.keys.count; i++) {
        uint64_t key = code->generic_variables.keys.items[i];
        if (!sorted_keys_contain(&code->variables, key))
            FAIL(reader, "LVTT entry for '%.*s' in class file %s does not match any LVT entry",
                 UTF8_ARGUMENTS(utf8_at(file, (uint16_t)key)), reader->name);
    }
    twice = find_duplicate(&code->generic_variables);
    REQUIRE(reader, !twice, "Duplicated LocalVariableTypeTable attribute entry for '%.*s'",
            UTF8_ARGUMENTS(utf8_at(file, (uint16_t)*twice)));
}

static void check_code(struct reader *reader, unsigned argument_slots) {
    const uint8_t *header = take_bytes(reader, 8);
    struct code code = {.max_locals = read_u2(header + 2), .length = read_u4(header + 4)};
    REQUIRE(reader, argument_slots <= code.max_locals, "Arguments can't fit into locals");
    REQUIRE(reader, code.length && code.length <= UINT16_MAX, "Invalid method Code length %u",
            code.length);
    take_bytes(reader, code.length);
    check_handlers(reader, &code);
    for (struct attribute_table table = open_attributes(reader, IN_CODE);
         next_attribute(reader, &table);) {
        if (table.kind == ATTRIBUTE_LineNumberTable)
            check_line_numbers(reader, &code, table.length);
        else if (table.kind == ATTRIBUTE_LocalVariableTable ||
                 table.kind == ATTRIBUTE_LocalVariableTypeTable)
            check_variables(reader, &code, table.length,
                            table.kind == ATTRIBUTE_LocalVariableTypeTable);
    }
    check_variables_agree(reader, &code);
}

static void check_method_attributes(struct reader *reader, unsigned flags,
                                    unsigned argument_slots) {
    bool needs_code = !(flags & (ACC_NATIVE | ACC_ABSTRACT));
    struct attribute_table table = open_attributes(reader, IN_METHOD);
    while (next_attribute(reader, &table)) {
        if (table.kind == ATTRIBUTE_Code) {
            REQUIRE(reader, needs_code, "Code attribute in native or abstract methods");
            check_code(reader, argument_slots);
            REQUIRE(reader, attribute_is_consumed(reader, &table), "Code segment has wrong length");
        } else if (table.kind == ATTRIBUTE_Exceptions) {
            for (unsigned left = take_u2(reader); left; left--) {
                unsigned index = take_u2(reader);
                REQUIRE(reader, entry_is(reader, index, CONSTANT_CLASS),
                        "Exception name has bad type at constant pool %u", index);
            }
            REQUIRE(reader, attribute_is_consumed(reader, &table),
                    "Exceptions attribute has wrong length");
        } else if (table.kind == ATTRIBUTE_MethodParameters) {
            if (table.length != 1 + 4 * (uint32_t)*take_bytes(reader, 1))
                FAIL(reader, "Invalid MethodParameters method attribute length %u in class file",
                     table.length);
        }
    }
    REQUIRE(reader, !needs_code || attribute_was_seen(&table, ATTRIBUTE_Code),
            "Absent Code attribute in method that is not native or abstract");
}

void check_methods(struct reader *reader) {
    struct key_list all = {0};
    for (unsigned left = take_u2(reader); left; left--) {
        struct member method = take_member(reader, "method", "Illegal", &all);
        check_method_name(reader, method.name);
        struct utf8 name = utf8_at(reader->file, method.name);
        bool constructor = utf8_is(name, "<init>");
        if (utf8_is(name, "<clinit>")) {
            REQUIRE(reader, method.flags & ACC_STATIC || !version_at_least(reader, JAVA_7_VERSION),
                    "Method <clinit> is not static");
            method.flags = ACC_STATIC;
        } else if (!are_method_flags_legal(reader, method.flags, constructor)) {
            FAIL(reader, "Method %.*s in class %s has illegal modifiers: 0x%X",
                 UTF8_ARGUMENTS(name), reader->name, method.flags);
        }
        if (constructor && reader->file->access & ACC_INTERFACE)
            FAIL(reader, "Interface cannot have a method named <init>, class file %s",
                 reader->name);
        unsigned slots = check_method_descriptor(reader, method.name, method.descriptor) +
                         !(method.flags & ACC_STATIC);
        REQUIRE(reader, slots <= MAX_ARGUMENT_SLOTS, "Too many arguments in method signature");
        check_method_attributes(reader, method.flags, slots);
    }
    check_distinct(reader, "method", &all);
}
