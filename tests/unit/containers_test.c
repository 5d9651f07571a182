// The table and the bitmap are checked against plain arrays; the rest at their edges.
#include <errno.h>

#include "base/bitmap.h"
#include "base/table.h"
#include "base/text.h"
#include "base/vector.h"
#include "unit.h"

TEST(table_agrees_with_an_array) {
    enum { KEYS = 300 };
    void *model[KEYS] = {0};
    AUTO_TABLE table = {0};
    assert_null(table_get(&table, 0));
    assert_null(table_remove(&table, 0));
    unsigned seed = 1;
    for (uintptr_t turn = 1; turn < 50000; turn++) {
        uintptr_t index = rand_r(&seed) % KEYS, key = index * 4096;
        assert_ptr_equal(table_get(&table, key), model[index]);
        void *value = rand_r(&seed) % 2 ? (void *)turn : NULL;
        assert_ptr_equal(value ? table_put(&table, key, value) : table_remove(&table, key),
                         model[index]);
        model[index] = value;
    }
    size_t listed = 0, present = 0;
    TABLE_FOR_EACH (entry, &table) {
        assert_ptr_equal(entry->value, model[entry->key / 4096]);
        listed++;
    }
    for (size_t index = 0; index < KEYS; index++) present += model[index] != NULL;
    assert_int_equal(listed, present);
    assert_int_equal(table.count, present);
}

TEST(bitmap_sets_and_finds_every_range) {
    enum { BITS = 192 };
    for (size_t from = 0; from <= BITS; from++) {
        for (size_t to = from; to <= BITS; to++) {
            uint64_t words[BITS / 64] = {0};
            bitmap_set_range(words, from, to);
            size_t expected = from;
            BITMAP_FOR_EACH (bit, words, BITS) assert_int_equal(bit, expected++);
            assert_int_equal(expected, to);
            assert_int_equal(bitmap_next_clear(words, from, BITS), to);
            assert_int_equal(bitmap_next_set(words, 0, from), from);
        }
    }
}

TEST(bitmap_union_reports_change) {
    uint64_t into[2] = {0}, from[2] = {0};
    assert_false(bitmap_test_and_set(from, 100));
    assert_true(bitmap_test_and_set(from, 100));
    assert_true(bitmap_union(into, from, 2));
    assert_false(bitmap_union(into, from, 2));
    bitmap_clear(into, 100);
    assert_false(bitmap_test(into, 100));
}

TEST(text_grows_at_every_length) {
    for (int width = 1; width < 200; width++) {
        AUTO_TEXT text = {0};
        text_append(&text, "<");
        text_printf(&text, "%*d", width, 7);
        text_append_char(&text, '>');
        assert_int_equal(strlen(text.bytes), width + 2);
        assert_string_equal(text.bytes + width, "7>");
        text_truncate(&text, 1);
        AUTO_FREE char *taken = text_take(&text);
        assert_string_equal(taken, "<");
        assert_string_equal(text_string(&text), "");
    }
}

TEST(text_reads_files_up_to_a_limit) {
    write_file("four", "1234");
    AUTO_TEXT text = {0};
    assert_true(text_append_file(&text, "four", 4));
    assert_string_equal(text.bytes, "1234");
    assert_false(text_append_file(&text, "four", 3));
    assert_int_equal(errno, EFBIG);
    assert_false(text_append_file(&text, ".", 4));
    assert_int_equal(errno, EISDIR);
}

TEST(arena_blocks_are_zeroed_and_apart) {
    AUTO_ARENA arena = {0};
    VECTOR(uint8_t *) blocks = {0};
    for (size_t i = 0; i < 200; i++) {
        uint8_t *block = arena_alloc(&arena, 1 + i * i * 3);
        assert_int_equal((uintptr_t)block % 8, 0);
        assert_int_equal(block[0] | block[i * i * 3], 0);
        memset(block, (int)i, 1 + i * i * 3);
        ARENA_PUSH(&arena, &blocks, block);
    }
    for (size_t i = 0; i < blocks.count; i++)
        assert_true(blocks.items[i][0] == i && blocks.items[i][i * i * 3] == i);
    assert_string_equal(arena_format(&arena, "%s-%d", "eight", 88), "eight-88");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_agrees_with_an_array),
        cmocka_unit_test(bitmap_sets_and_finds_every_range),
        cmocka_unit_test(bitmap_union_reports_change),
        cmocka_unit_test(text_grows_at_every_length),
        scratch_test(text_reads_files_up_to_a_limit),
        cmocka_unit_test(arena_blocks_are_zeroed_and_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
