// constant_pool.c: constants and attributes, read from the class file where they lie.
#include "class/constant_pool.h"

#include "class/class_file.h"
#include "class/loader.h"

uint64_t constant_number(const struct class *class, unsigned index) {
    const uint8_t *data = constant_data(class, index);
    bool wide = data[-1] == CONSTANT_LONG || data[-1] == CONSTANT_DOUBLE;
    return wide ? (uint64_t)read_u4(data) << 32 | read_u4(data + 4) : read_u4(data);
}

static NOINLINE const struct symbol *intern_entry(const struct class *class, unsigned index) {
    const uint8_t *data = constant_data(class, index);
    const struct symbol *symbol = (class_can_unload(class) ? symbol_acquire : symbol_intern)(
        (const char *)data + 2, read_u2(data));
    void *earlier = NULL;
    if (!COMPARE_AND_SWAP(&class->constants->resolved[index], &earlier, (void *)symbol))
        symbol_release(symbol);
    return symbol;
}

const struct symbol *constant_symbol(const struct class *class, unsigned index) {
    const uint8_t *data = constant_data(class, index);
    if (data[-1] != CONSTANT_UTF8) {
        // A hidden class's own entry stands for it under the name that the VM gave it.
        if (LOAD_RELAXED(&class->constants->resolved[index]) == class) return class->name;
        index = read_u2(data);
    }
    const struct symbol *symbol = LOAD_ACQUIRE(&class->constants->resolved[index]);
    return LIKELY(symbol) ? symbol : intern_entry(class, index);
}

struct member_reference constant_member(const struct class *class, unsigned index) {
    const uint8_t *data = constant_data(class, index);
    const uint8_t *name_and_type = constant_data(class, read_u2(data + 2));
    return (struct member_reference){read_u2(data), constant_symbol(class, read_u2(name_and_type)),
                                     constant_symbol(class, read_u2(name_and_type + 2))};
}

const uint8_t *constant_bootstrap(const struct class *class, unsigned number) {
    return class->constants->bootstraps[number];
}

struct bytes attribute_find(const struct class *class, const uint8_t *table, const char *name) {
    if (!table ||
        (class->major_version < NEWEST_VERSION && !attribute_counts(name, class->major_version)))
        return (struct bytes){0};
    FOR_EACH_ATTRIBUTE (attribute, table) {
        if (constant_is(class, attribute.name_index, name)) return attribute.body;
    }
    return (struct bytes){0};
}

int method_line_number(const struct method *method, unsigned bci) {
    if (!method->code) return -1;
    int line = -1;
    unsigned best_start = 0;
    FOR_EACH_ATTRIBUTE (attribute, method_code_attributes(method)) {
        if (!constant_is(method->holder, attribute.name_index, "LineNumberTable")) continue;
        const uint8_t *end = attribute.body.data + attribute.body.length;
        for (const uint8_t *row = attribute.body.data + 2; row < end; row += 4) {
            unsigned start = read_u2(row);
            if (start == bci) return read_u2(row + 2);
            if (start > bci || start < best_start) continue;
            best_start = start;
            line = read_u2(row + 2);
        }
    }
    return line;
}

bool constant_names_class(const struct class *class, unsigned index, const struct symbol *name) {
    if (LOAD_RELAXED(&class->constants->resolved[index]) == class) return name == class->name;
    const uint8_t *text = constant_data(class, read_u2(constant_data(class, index)));
    return read_u2(text) == name->length && !memcmp(text + 2, name->text, name->length);
}

bool class_list_contains(const struct class *class, struct bytes list, const struct symbol *name) {
    for (uint32_t at = 2; at < list.length; at += 2)
        if (constant_names_class(class, read_u2(list.data + at), name)) return true;
    return false;
}

const struct symbol *class_source_file(const struct class *class) {
    const uint8_t *index = attribute_find(class, class->attributes, "SourceFile").data;
    return index ? constant_symbol(class, read_u2(index)) : NULL;
}
