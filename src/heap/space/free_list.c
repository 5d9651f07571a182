#include "heap/space/free_list.h"

#include "heap/shape.h"

// So that one filler covers a gap.
#define LARGEST_BYTES (8 * GB)

static unsigned class_of(size_t bytes) {
    unsigned power = 63 - (unsigned)__builtin_clzll(bytes);
    return 2 * (power - (unsigned)__builtin_ctz(FREE_LIST_SMALLEST_BYTES)) +
           (bytes >> (power - 1) & 1);
}

static void insert(struct free_list *list, struct range gap) {
    unsigned class = class_of(range_bytes(gap));
    VECTOR_PUSH(&list->classes[class], gap);
    list->nonempty_classes |= UINT64_C(1) << class;
    STORE_RELAXED(&list->bytes, list->bytes + range_bytes(gap));
}

static struct range remove_at(struct free_list *list, unsigned class, uint32_t index) {
    __auto_type gaps = &list->classes[class];
    struct range gap = gaps->items[index];
    gaps->items[index] = VECTOR_POP(gaps);
    if (!gaps->count) list->nonempty_classes &= ~(UINT64_C(1) << class);
    STORE_RELAXED(&list->bytes, list->bytes - range_bytes(gap));
    return gap;
}

void free_list_add(struct free_list *list, const struct card_table *cards, struct range gap) {
    while (gap.start < gap.end) {
        struct range piece = {gap.start, gap.start + MIN(range_bytes(gap), LARGEST_BYTES)};
        space_fill(cards, piece);
        if (range_bytes(piece) >= FREE_LIST_SMALLEST_BYTES) insert(list, piece);
        gap.start = piece.end;
    }
}

static struct range remove_fitting(struct free_list *list, size_t bytes) {
    enum { MOST_TRIED = 32 };
    if (bytes > LARGEST_BYTES) return (struct range){0};
    // Any gap of a higher class fits, and one of the size's own class may.
    unsigned own = class_of(MAX(bytes, (size_t)FREE_LIST_SMALLEST_BYTES));
    unsigned first_sure = own + (bytes > FREE_LIST_SMALLEST_BYTES);
    uint64_t sure = list->nonempty_classes >> first_sure;
    if (sure) {
        unsigned class = first_sure + (unsigned)__builtin_ctzll(sure);
        return remove_at(list, class, list->classes[class].count - 1);
    }
    uint32_t count = list->classes[own].count;
    for (uint32_t i = count; i > count - MIN(count, (uint32_t)MOST_TRIED); i--)
        if (range_bytes(list->classes[own].items[i - 1]) >= bytes)
            return remove_at(list, own, i - 1);
    return (struct range){0};
}

struct range free_list_claim(struct free_list *list, size_t least_bytes, size_t desired_bytes) {
    struct range gap = remove_fitting(list, least_bytes);
    if (range_bytes(gap) <= desired_bytes) return gap;
    struct range rest = {gap.start, gap.end - desired_bytes};
    filler_write(rest.start, range_bytes(rest));
    if (range_bytes(rest) >= FREE_LIST_SMALLEST_BYTES) insert(list, rest);
    return (struct range){rest.end, gap.end};
}

void free_list_clear(struct free_list *list) {
    for (int class = 0; class < FREE_LIST_CLASSES; class ++) VECTOR_FREE(&list->classes[class]);
    list->nonempty_classes = 0;
    STORE_RELAXED(&list->bytes, 0);
}
