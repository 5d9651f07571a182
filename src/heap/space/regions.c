#include "heap/space/regions.h"

#include "base/bitmap.h"

void regions_init(struct regions *regions, struct range heap, unsigned shift) {
    size_t count = range_bytes(heap) >> shift;
    *regions = (struct regions){.all = xcalloc(count, sizeof(struct region)),
                                .count = count,
                                .base = heap.start,
                                .shift = shift,
                                .counts[REGION_UNCOMMITTED] = count,
                                .free = xcalloc(bitmap_words(count), sizeof(uint64_t))};
}

void regions_destroy(struct regions *regions) {
    for (size_t i = 0; i < regions->bound; i++) remembered_set_clear(&regions->all[i].remembered);
    free(regions->all);
    free(regions->free);
}

void region_set_kind(struct regions *regions, struct region *region, enum region_kind kind) {
    size_t index = (size_t)(region - regions->all), bytes = region_bytes(regions);
    if (region->kind == REGION_UNCOMMITTED) {
        space_init(&region->space, regions->base + index * bytes, bytes, bytes);
        regions->bound = MAX(regions->bound, index + 1);
    }
    if (kind <= REGION_FREE) {
        space_set_top(&region->space, region->space.base);
        remembered_set_clear(&region->remembered);
        region->tracked = region->fresh = region->unreached = false;
        region->marked_top = region->rebuilt_top = NULL;
    }
    if (kind == REGION_UNCOMMITTED) space_resize(&region->space, 0);
    (kind == REGION_FREE ? bitmap_set : bitmap_clear)(regions->free, index);
    STORE_RELAXED(&regions->counts[region->kind], regions->counts[region->kind] - 1);
    STORE_RELAXED(&regions->counts[kind], regions->counts[kind] + 1);
    region->kind = kind;
}

struct region *regions_lowest_free(const struct regions *regions, size_t skipped) {
    BITMAP_FOR_EACH (index, regions->free, regions->bound)
        if (!skipped--) return &regions->all[index];
    return NULL;
}

struct region *regions_highest_free(const struct regions *regions, size_t skipped) {
    for (size_t word = bitmap_words(regions->bound); word-- > 0;) {
        for (uint64_t bits = regions->free[word]; bits; skipped--) {
            size_t index = word * 64 + 63 - (size_t)__builtin_clzll(bits);
            if (!skipped) return &regions->all[index];
            bits ^= bitmap_mask(index);
        }
    }
    return NULL;
}

struct region *regions_lowest_uncommitted(const struct regions *regions) {
    if (!regions->counts[REGION_UNCOMMITTED]) return NULL;
    struct region *region = regions->all;
    if (regions_committed(regions) == regions->bound) return region + regions->bound;
    while (region->kind != REGION_UNCOMMITTED) region++;
    return region;
}

static struct region *find_run(const struct regions *regions, size_t count, size_t end,
                               enum region_kind lowest_kind) {
    for (size_t i = 0, run = 0; i < end; i++) {
        enum region_kind kind = regions->all[i].kind;
        run = kind >= lowest_kind && kind <= REGION_FREE ? run + 1 : 0;
        if (run == count) return &regions->all[i + 1 - count];
    }
    return NULL;
}

struct region *regions_find_run(const struct regions *regions, size_t count) {
    struct region *first = find_run(regions, count, regions->bound, REGION_FREE);
    return first ? first : find_run(regions, count, regions->count, REGION_UNCOMMITTED);
}
