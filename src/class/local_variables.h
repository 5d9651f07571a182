// local_variables.h: a method's LocalVariableTable, whose format the parser has checked.
#pragma once

#include "class/class.h"

struct local_variables {
    const uint8_t *rows;
    unsigned count;
};

struct local_variable {
    uint16_t start_bci, length;
    uint16_t name_index, local;
};

static inline struct local_variables method_local_variables(const struct method *method) {
    struct bytes table =
        attribute_find(method->holder, method_code_attributes(method), "LocalVariableTable");
    if (!table.data) return (struct local_variables){0};
    return (struct local_variables){table.data + 2, read_u2(table.data)};
}

static inline struct local_variable local_variable_at(struct local_variables variables,
                                                      unsigned index) {
    const uint8_t *row = variables.rows + (size_t)index * 10;
    return (struct local_variable){read_u2(row), read_u2(row + 2), read_u2(row + 4),
                                   read_u2(row + 8)};
}
