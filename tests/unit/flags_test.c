// Run with UPDATE_DOCS=1, from the repository's root, this rewrites the table in docs/flags.md.
#include "base/flags.h"
#include "base/parse.h"
#include "base/text.h"
#include "unit.h"

static void accepts(struct flags *flags, const char *name, const char *value) {
    AUTO_TEXT error = {0};
    if (!flag_parse(flags, flag_find(name), value, FLAG_COMMAND_LINE, &error))
        fail_msg("%s", error.bytes);
}

static void refuses(const char *name, const char *value, const char *reason) {
    struct flags flags;
    flags_init(&flags);
    const struct flag *flag = flag_find(name);
    long double before = flag_number(&flags, flag);
    AUTO_TEXT error = {0};
    assert_false(flag_parse(&flags, flag, value, FLAG_COMMAND_LINE, &error));
    assert_contains(error.bytes, reason);
    assert_true(flag_number(&flags, flag) == before &&
                flags.origins[flag - flag_table] == FLAG_DEFAULT);
}

TEST(values_of_each_type_parse_and_print) {
    struct flags flags;
    flags_init(&flags);
    accepts(&flags, "MaxHeapSize", "3G");
    accepts(&flags, "NewSize", "0x10k");
    accepts(&flags, "NewRatio", "010");
    accepts(&flags, "MaxRAM", "18446744073709551615");
    accepts(&flags, "ActiveProcessorCount", "-1");
    accepts(&flags, "MaxRAMPercentage", "12.5");
    accepts(&flags, "UseTLAB", "false");
    accepts(&flags, "HeapDumpPath", "a b");
    assert_int_equal(flags.MaxHeapSize, 3 * GB);
    AUTO_TEXT line = {0};
    flags_print_changed(&flags, &line);
    assert_string_equal(
        line.bytes, "-XX:ActiveProcessorCount=-1 -XX:HeapDumpPath=a b -XX:MaxHeapSize=3221225472 "
                    "-XX:MaxRAM=18446744073709551615 -XX:MaxRAMPercentage=12.500000 "
                    "-XX:NewRatio=10 -XX:NewSize=16384 -XX:-UseTLAB \n");
}

TEST(bad_values_are_refused) {
    const char *const malformed[] = {
        "", "k", "1kb", "1.5g", " 1", "+1", "0x", "16777216t", "18446744073709551616"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        refuses("MaxHeapSize", malformed[i], "is not a valid size_t");
    refuses("MaxHeapSize", "-1", "nearest valid value is 0");
    refuses("MaxTenuringThreshold", "17", "[ 0 ... 16 ]; the nearest valid value is 16");
    refuses("MaxTenuringThreshold", "1k", "MaxTenuringThreshold=1024 is outside");
    refuses("MaxRAMPercentage", "nan", "is not a valid double");
    refuses("MaxRAMPercentage", "100.5", "nearest valid value is 100");
    refuses("UseTLAB", "yes", "is not a valid bool");
}

TEST(ergonomics_do_not_hide_that_a_flag_was_given) {
    struct flags flags;
    flags_init(&flags);
    accepts(&flags, "NewSize", "1000");
    FLAG_SET_ERGONOMIC(&flags, NewSize, 1024);
    FLAG_SET_ERGONOMIC(&flags, MaxNewSize, 2048);
    assert_true(flags.NewSize == 1024 && FLAG_IS_GIVEN(&flags, NewSize));
    assert_true(!FLAG_IS_GIVEN(&flags, MaxNewSize) && !FLAG_IS_DEFAULT(&flags, MaxNewSize));
}

TEST(every_default_is_in_range) {
    struct flags flags;
    flags_init(&flags);
    for (const struct flag *flag = flag_table; flag < flag_table + FLAG_COUNT; flag++) {
        AUTO_TEXT value = {0};
        flag_print_value(&flags, flag, &value);
        accepts(&flags, flag->name, text_string(&value));
    }
}

static const char *nearest_flag(const char *word) {
    struct spelling spelling = {.word = word};
    for (size_t i = 0; i < FLAG_COUNT; i++) spelling_offer(&spelling, flag_table[i].name);
    return spelling.nearest;
}

TEST(misspellings_find_the_nearest_name) {
    assert_string_equal(nearest_flag("maxheapsize"), "MaxHeapSize");
    assert_string_equal(nearest_flag("SurviverRation"), "SurvivorRatio");
    assert_null(nearest_flag("Zzzzzzzz"));
}

static void print_number(long double number, struct text *out) {
    if (number >= INT64_MAX)
        text_append(out, "no limit");
    else if (number >= MB && (uint64_t)number % MB == 0)
        text_printf(out, "%.0Lfm", number / MB);
    else
        text_printf(out, "%.12Lg", number);
}

static void print_row(const struct flags *flags, const struct flag *flag, struct text *out) {
    static const char *const default_sources[] = {
#define FLAG(type, name, value, ...) #value,
#include "base/flags_all.def"
    };
    text_printf(out, "| `%s` | ", flag->name);
    if (!strcmp(default_sources[flag - flag_table], "TENURE_ASSERTS"))
        text_append(out, "true with assertions");
    else if (flag->type == FLAG_TYPE_bool || flag->type == FLAG_TYPE_ccstr)
        flag_print_value(flags, flag, out);
    else
        print_number(flag_number(flags, flag), out);
    text_append(out, " | ");
    if (flag->min || flag->max) {
        print_number(flag->min, out);
        text_append(out, " to ");
        print_number(flag->max, out);
    }
    text_printf(out, " | %s |\n", flag->doc);
}

TEST(the_manual_lists_every_flag) {
    static const char heading[] = "| Flag | Default | Range | Meaning |\n|---|---|---|---|\n";
    AUTO_TEXT page = {0};
    assert_true(text_append_file(&page, "docs/flags.md", MB));
    assert_contains(page.bytes, heading);
    text_truncate(&page, (size_t)(strstr(page.bytes, heading) - page.bytes) + strlen(heading));
    struct flags flags;
    flags_init(&flags);
    for (size_t i = 0; i < FLAG_COUNT; i++) print_row(&flags, &flag_table[i], &page);
    if (getenv("UPDATE_DOCS")) write_file("docs/flags.md", page.bytes);

    AUTO_TEXT current = {0};
    text_append_file(&current, "docs/flags.md", MB);
    if (strcmp(current.bytes, page.bytes) != 0) fail_msg("docs/flags.md is stale: run `make docs`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_of_each_type_parse_and_print),
        cmocka_unit_test(bad_values_are_refused),
        cmocka_unit_test(ergonomics_do_not_hide_that_a_flag_was_given),
        cmocka_unit_test(every_default_is_in_range),
        cmocka_unit_test(misspellings_find_the_nearest_name),
        cmocka_unit_test(the_manual_lists_every_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
