// types.c: the types that names, descriptors and constants stand for, and assignment among them.
#include <string.h>

#include "base/hash.h"
#include "class/verifier/checker.h"

static void resize_name_table(struct checker *checker, uint32_t capacity) {
    checker->name_table = ARENA_NEW(&checker->arena, enum value_type, capacity);
    checker->name_mask = capacity - 1;
    for (uint32_t number = 0; number < checker->names.count; number++) {
        uint32_t at = checker->names.items[number]->hash;
        while (checker->name_table[at & checker->name_mask]) at++;
        checker->name_table[at & checker->name_mask] = VALUE_NAMED + number;
    }
}

enum value_type type_named(struct checker *checker, const char *text, size_t length) {
    uint32_t hash = hash_bytes(text, length), at = hash;
    for (enum value_type type; (type = checker->name_table[at & checker->name_mask]); at++) {
        const struct type_name *name = name_of(checker, type);
        if (name->hash == hash && name->length == length && !memcmp(name->text, text, length))
            return type;
        checker->steps++;
    }
    struct type_name *name = ARENA_NEW(&checker->arena, struct type_name, 1);
    *name = (struct type_name){.text = text, .length = (uint32_t)length, .hash = hash};
    while (name->dimensions < length && text[name->dimensions] == '[') name->dimensions++;
    enum value_type type = VALUE_NAMED + checker->names.count;
    checker->name_table[at & checker->name_mask] = type;
    ARENA_PUSH(&checker->arena, &checker->names, name);
    if (checker->names.count > checker->name_mask / 2)
        resize_name_table(checker, (checker->name_mask + 1) * 4);
    return type;
}

static enum value_type type_of_symbol(struct checker *checker, const struct symbol *name) {
    return type_named(checker, name->text, name->length);
}

void types_start(struct checker *checker) {
    const struct class *class = checker->class;
    checker->constant_count = constant_count(class);
    checker->memos = ARENA_NEW(&checker->arena, union constant_memo, checker->constant_count);
    resize_name_table(checker, 64);
    TYPE_NAMED(checker, "java/lang/Object"); // VALUE_OBJECT
    TYPE_NAMED(checker, "java/lang/Throwable");
    checker->this_type = type_of_symbol(checker, class->name);
    name_of(checker, checker->this_type)->loaded = class_original(class);
    for (const struct class *super = class->super; super; super = super->super)
        name_of(checker, type_of_symbol(checker, super->name))->is_superclass = true;
}

// Reads the descriptor at *cursor, which ends by `end`, and moves past it.
static enum value_type parse_type(struct checker *checker, const char **cursor, const char *end) {
    const char *start = *cursor, *at = start;
    while (*at == '[') at++;
    if (*at == 'L') at = memchr(at, ';', (size_t)(end - at));
    *cursor = at + 1;
    switch (*start) {
    case '[': return type_named(checker, start, (size_t)(at + 1 - start));
    case 'L': return type_named(checker, start + 1, (size_t)(at - start - 1));
    case 'Z': return VALUE_BOOLEAN;
    case 'B': return VALUE_BYTE;
    case 'C': return VALUE_CHAR;
    case 'S': return VALUE_SHORT;
    case 'I': return VALUE_INT;
    case 'F': return VALUE_FLOAT;
    case 'J': return VALUE_LONG;
    case 'D': return VALUE_DOUBLE;
    default: return VALUE_TOP;
    }
}

// The same, but with the type that such a value has in a frame.
static enum value_type parse_value(struct checker *checker, const char **cursor, const char *end) {
    enum value_type type = parse_type(checker, cursor, end);
    return type >= VALUE_BOOLEAN && type <= VALUE_SHORT ? VALUE_INT : type;
}

enum value_type component_of(struct checker *checker, enum value_type array) {
    struct type_name *name = name_of(checker, array);
    const char *cursor = name->text + 1;
    if (!name->component) name->component = parse_type(checker, &cursor, name->text + name->length);
    return name->component;
}

enum value_type array_of(struct checker *checker, enum value_type component) {
    struct type_name *name = name_of(checker, component);
    if (name->array) return name->array;
    bool is_class = !name->dimensions;
    char *text = arena_alloc(&checker->arena, name->length + sizeof "[L;"), *end = text;
    *end++ = '[';
    if (is_class) *end++ = 'L';
    end = mempcpy(end, name->text, name->length);
    if (is_class) *end++ = ';';
    name->array = type_named(checker, text, (size_t)(end - text));
    // The text cannot be trusted to say: some loaders' classes may have a semicolon in their names.
    name_of(checker, name->array)->component = component;
    return name->array;
}

const struct class *load_type(struct checker *checker, enum value_type type) {
    struct type_name *name = name_of(checker, type);
    if (!name->loaded) name->loaded = checker->host->load(checker->host, name->text, name->length);
    if (!name->loaded) checker_finish(checker, VERDICT_HOST_FAILED, NULL);
    return name->loaded;
}

struct bytes constant_text(const struct checker *checker, unsigned utf8_index) {
    const uint8_t *data = constant_data(checker->class, utf8_index);
    return (struct bytes){data + 2, read_u2(data)};
}

enum constant_tag require_constant(struct checker *checker, unsigned index, unsigned tags) {
    enum constant_tag tag = constant_tag(checker->class, index);
    if (LIKELY(tags >> tag & 1)) return tag;
    struct fault fault = {FAULT_BAD_CONSTANT, checker->frame.bci, .index = index};
    bool exists = index > 0 && index < checker->constant_count;
    reject(checker, &fault, "Illegal %s %u in class %s",
           exists ? "type at constant pool entry" : "constant pool index", index,
           checked_class_name(checker));
}

enum value_type class_constant_type(struct checker *checker, unsigned index) {
    const struct class *class = checker->class;
    require_constant(checker, index, 1 << CONSTANT_CLASS);
    union constant_memo *memo = &checker->memos[index];
    if (memo->type) return memo->type;
    // A hidden class's name is not the one in its class file.
    if (class->traits & CLASS_HIDDEN)
        return memo->type = type_of_symbol(checker, constant_symbol(class, index));
    struct bytes name = constant_text(checker, read_u2(constant_data(class, index)));
    return memo->type = type_named(checker, (const char *)name.data, name.length);
}

enum value_type field_descriptor_type(struct checker *checker, unsigned utf8_index) {
    union constant_memo *memo = &checker->memos[utf8_index];
    if (memo->type) return memo->type;
    struct bytes descriptor = constant_text(checker, utf8_index);
    const char *cursor = (const char *)descriptor.data;
    return memo->type = parse_value(checker, &cursor, cursor + descriptor.length);
}

const struct signature *parse_signature(struct checker *checker, struct arena *arena,
                                        struct bytes descriptor) {
    const char *cursor = (const char *)descriptor.data + 1, *end = cursor - 1 + descriptor.length;
    size_t slot_count = 0;
    for (const char *at = cursor; *at != ')'; at++) {
        slot_count += type_slots(type_of_descriptor(*at));
        while (*at == '[') at++;
        if (*at == 'L') at = memchr(at, ';', (size_t)(end - at));
    }
    struct signature *signature =
        arena_alloc(arena, sizeof *signature + slot_count * sizeof(enum value_type));
    while (*cursor != ')') {
        enum value_type type = parse_value(checker, &cursor, end);
        signature->slots[signature->slot_count++] = type;
        if (value_takes_two_slots(type))
            signature->slots[signature->slot_count++] = value_second_half(type);
    }
    cursor++;
    signature->result = parse_value(checker, &cursor, end);
    return signature;
}

static bool is_array_interface(struct checker *checker, enum value_type type) {
    return type == TYPE_NAMED(checker, "java/lang/Cloneable") ||
           type == TYPE_NAMED(checker, "java/io/Serializable");
}

bool is_assignable_slow(struct checker *checker, enum value_type from, enum value_type to,
                        bool for_protected) {
    if (to == VALUE_TOP || from == to) return true;
    if (to == VALUE_ANY_SINGLE) return from >= VALUE_INT;
    if (to == VALUE_ANY_DOUBLE) return value_takes_two_slots(from);
    if (to < VALUE_NAMED || from < VALUE_NULL) return false;
    if (from == VALUE_NULL || to == VALUE_OBJECT) return true;

    bool from_array = value_is_array(checker, from);
    if (value_is_array(checker, to)) {
        count_steps(checker, 1);
        return from_array && is_assignable_slow(checker, component_of(checker, from),
                                                component_of(checker, to), for_protected);
    }
    const struct class *target = load_type(checker, to);
    if (class_is_interface(target)) {
        if (from_array) return is_array_interface(checker, to);
        return !for_protected || from != VALUE_OBJECT;
    }
    return !from_array && class_is_subtype(load_type(checker, from), target);
}
