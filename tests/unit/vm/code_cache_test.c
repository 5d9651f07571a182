#include <stdio.h>
#include <string.h>

#include "../unit.h"
#include "jit/code_cache.h"

TEST(written_code_runs_and_no_mapping_allows_both) {
    struct code_cache cache;
    assert_true(code_cache_init(&cache, 1 * MB));
    static const uint8_t return_42[] = {0xb8, 42, 0, 0, 0, 0xc3};
    const uint8_t *code = code_cache_allocate(&cache, sizeof return_42, NULL);
    memcpy(code_cache_writable(&cache, code), return_42, sizeof return_42);
    assert_int_equal(((int (*)(void))code)(), 42);

    FILE *maps = fopen("/proc/self/maps", "r");
    int views = 0;
    for (char line[512]; fgets(line, sizeof line, maps);) {
        const uint8_t *start = (const uint8_t *)strtoul(line, NULL, 16);
        if (start != cache.executable && start != cache.writable) continue;
        assert_memory_equal(strchr(line, ' ') + 1, start == cache.writable ? "rw-" : "r-x", 3);
        views++;
    }
    fclose(maps);
    assert_int_equal(views, 2);
    code_cache_destroy(&cache);
}

struct block {
    const uint8_t *code;
    size_t bytes;
};

static void expect_intact(const struct code_cache *cache, struct block *block, uint8_t fill) {
    for (size_t at = 0; at < block->bytes; at += at + 61 < block->bytes ? 61 : 1) {
        assert_ptr_equal(code_cache_owner(cache, block->code + at), block);
        assert_int_equal(block->code[at], fill);
    }
}

TEST(random_blocks_stay_apart_and_their_space_comes_back) {
    enum { BLOCKS = 200, CAPACITY = 256 * 1024 };
    struct code_cache cache;
    struct block blocks[BLOCKS] = {0};
    assert_true(code_cache_init(&cache, CAPACITY));
    unsigned seed = 1, refusals = 0;
    for (int turn = 0; turn < 20000; turn++) {
        uint8_t index = rand_r(&seed) % BLOCKS;
        struct block *block = &blocks[index];
        if (block->code) {
            expect_intact(&cache, block, index);
            code_cache_free(&cache, block->code, block->bytes);
            block->code = NULL;
            continue;
        }
        block->bytes = 1 + rand_r(&seed) % (turn % 2 ? 130 : 12000);
        block->code = code_cache_allocate(&cache, block->bytes, block);
        refusals += !block->code;
        if (!block->code) continue;
        assert_int_equal((uintptr_t)block->code % CODE_ALIGNMENT, 0);
        assert_true(code_cache_contains(&cache, block->code + block->bytes));
        memset(code_cache_writable(&cache, block->code), index, block->bytes);
    }
    assert_int_not_equal(refusals, 0);

    for (int i = 0; i < BLOCKS; i++)
        if (blocks[i].code) code_cache_free(&cache, blocks[i].code, blocks[i].bytes);
    assert_int_equal(cache.used_bytes, 0);
    assert_null(code_cache_allocate(&cache, CAPACITY, NULL));
    assert_non_null(code_cache_allocate(&cache, CAPACITY - 2 * CODE_ALIGNMENT, NULL));
    code_cache_destroy(&cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(written_code_runs_and_no_mapping_allows_both),
        cmocka_unit_test(random_blocks_stay_apart_and_their_space_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
