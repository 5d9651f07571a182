#include "heap/space/space.h"

#include "base/os.h"
#include "heap/barrier/card_table.h"
#include "heap/shape.h"

void space_init(struct space *space, char *base, size_t committed_bytes, size_t reserved_bytes) {
    *space = (struct space){.base = base,
                            .top = base,
                            .end = base + committed_bytes,
                            .limit = base + reserved_bytes,
                            .untouched = base,
                            .faulted = base};
}

struct range space_claim(struct space *space, size_t least_bytes, size_t desired_bytes) {
    char *top = LOAD_RELAXED(&space->top);
    for (;;) {
        size_t room = (size_t)(LOAD_ACQUIRE(&space->end) - top);
        if (room < least_bytes) return (struct range){0};
        char *end = top + MIN(room, desired_bytes);
        if (COMPARE_AND_SWAP(&space->top, &top, end)) return (struct range){top, end};
    }
}

bool space_give_back(struct space *space, struct range unused) {
    return COMPARE_AND_SWAP(&space->top, &unused.end, unused.start);
}

void space_set_top(struct space *space, char *top) {
    space->untouched = MAX(space->untouched, space->top);
    STORE_RELAXED(&space->top, top);
}

void space_resize(struct space *space, size_t committed_bytes) {
    char *end = space->base + committed_bytes;
    ASSERT(end >= LOAD_RELAXED(&space->top) && end <= space->limit, "a size out of bounds");
    if (end < space->end) {
        os_discard(end, (size_t)(space->end - end));
        space->untouched = MIN(space->untouched, end);
        space->faulted = MIN(space->faulted, end);
    }
    STORE_RELEASE(&space->end, end);
}

void space_fill(const struct card_table *cards, struct range gap) {
    const size_t largest_bytes = array_bytes(INT32_MAX, 3);
    while (gap.start < gap.end) {
        size_t bytes = MIN(range_bytes(gap), largest_bytes);
        filler_write(gap.start, bytes);
        cards_record_object(cards, gap.start, bytes);
        gap.start += bytes;
    }
}
