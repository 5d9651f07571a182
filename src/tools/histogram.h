// histogram.h: how many instances and bytes each class has.
#pragma once

#include "base/text.h"
#include "runtime/object.h"

struct histogram_row {
    const struct class *class;
    uint64_t instances, bytes;
};

// A zeroed histogram is empty. Until it is sorted, its rows are indexed by type id.
struct histogram {
    struct histogram_row *rows;
    size_t count;
};

void histogram_add(struct histogram *histogram, const struct object *object, size_t bytes);
// Drops the empty rows and puts the largest first. Nothing may be added afterwards.
void histogram_sort(struct histogram *histogram);
// As jmap -histo does. The total is of all rows, however many are shown.
void histogram_print(const struct histogram *histogram, size_t most_rows, struct text *out);
