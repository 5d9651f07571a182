#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "unit.h"

struct captured_log {
    struct log log;
    struct text streams[3];
};

static void capture(void *context, int file, const char *text) {
    text_append(&((struct captured_log *)context)->streams[file], text);
}

static void captured_log_free(struct captured_log *captured) {
    log_destroy(&captured->log);
    for (size_t i = 0; i < COUNT_OF(captured->streams); i++) text_free(&captured->streams[i]);
}

#define CAPTURED_LOG(name)                                                          \
    __attribute__((cleanup(captured_log_free))) struct captured_log captured = {0}; \
    struct log *name = &captured.log;                                               \
    log_init(name);                                                                 \
    name->console = capture;                                                        \
    name->console_context = &captured

#define STREAM(file) text_string(&captured.streams[file])

static void configure(struct log *log, const char *specification) {
    AUTO_TEXT error = {0};
    if (!log_configure(log, specification, &error)) fail_msg("%s", error.bytes);
}

static void refuse(struct log *log, const char *specification, const char *reason) {
    AUTO_TEXT error = {0};
    assert_false(log_configure(log, specification, &error));
    assert_contains(error.bytes, reason);
}

TEST(selections_choose_tag_sets_and_levels) {
    CAPTURED_LOG(log);
    assert_true(LOG_ENABLED(log, WARNING, GC) && !LOG_ENABLED(log, INFO, GC));
    configure(log, "gc");
    assert_true(LOG_ENABLED(log, INFO, GC) && !LOG_ENABLED(log, INFO, GC_HEAP));
    configure(log, "heap+gc*=debug,gc+heap+exit=off");
    assert_true(LOG_ENABLED(log, DEBUG, GC_ERGO_HEAP) && !LOG_ENABLED(log, TRACE, GC_HEAP));
    assert_true(!LOG_ENABLED(log, ERROR, GC_HEAP_EXIT) && !LOG_ENABLED(log, DEBUG, GC));
    configure(log, "disable");
    int evaluations = 0;
    LOG_ERROR(log, GC, "%d", evaluations++);
    assert_int_equal(evaluations, 0);
    assert_string_equal(STREAM(1), "");
}

TEST(each_line_is_decorated_and_aligned) {
    CAPTURED_LOG(log);
    configure(log, "gc*::tags,l");
    configure(log, "gc=debug:stderr:none");
    LOG_INFO(log, GC_HEAP, "a %s", "%n\n\nb");
    LOG_INFO(log, GC, "c");
    LOG_DEBUG(log, GC, "d");
    log_print(log, "plain");
    assert_string_equal(STREAM(1), "[info][gc,heap] a %n\n[info][gc,heap] \n[info][gc,heap] b\n"
                                   "[info][gc     ] c\nplain");
    assert_string_equal(STREAM(2), "c\nd\n");
}

TEST(a_bad_option_says_why_and_changes_nothing) {
    CAPTURED_LOG(log);
    refuse(log, "gc,gc+haep", "Invalid tag 'haep'. Did you mean 'heap'?");
    refuse(log, "gc=infos", "Invalid level 'infos'. Did you mean 'info'?");
    refuse(log, "gc::uptme", "Invalid decorator 'uptme'. Did you mean 'uptime'?");
    refuse(log, "gc+", "Invalid tag ''");
    refuse(log, "*", "Invalid tag ''");
    refuse(log, "gc:a.log::filecount=1001", "filecount=N up to 1000");
    refuse(log, "gc:absent/a.log", "'absent/a.log': No such file");
    assert_false(LOG_ENABLED(log, INFO, GC));
    configure(log, "gc+jni");
    assert_contains(STREAM(1), "[warning][logging] No tag set matches selection: gc+jni\n");
}

TEST(files_rotate) {
    CAPTURED_LOG(log);
    write_file("a: b.log", "earlier run\n");
    configure(log, "gc:file=\"a: b.log\":none:filecount=2,filesize=4");
    assert_file_equal("a: b.log.0", "earlier run\n");
    for (int line = 1; line <= 5; line++) LOG_INFO(log, GC, "%d", line);
    assert_file_equal("a: b.log.1", "1\n2\n");
    assert_file_equal("a: b.log.0", "3\n4\n");
    assert_file_equal("a: b.log", "5\n");
}

TEST(plain_output_goes_to_a_named_file) {
    CAPTURED_LOG(log);
    AUTO_TEXT error = {0};
    assert_true(log_redirect_plain(log, "gc-%p.log", (struct log_rotation){0}, &error));
    log_print(log, "[GC ");
    LOG_WARNING(log, GC, "elsewhere");
    log_print(log, "]\n");
    AUTO_FREE char *path = xformat("gc-%d.log", getpid());
    assert_file_equal(path, "[GC ]\n");
}

TEST(a_full_disk_is_reported_once) {
    CAPTURED_LOG(log);
    assert_int_equal(symlink("/dev/full", "full"), 0);
    configure(log, "gc:full");
    LOG_INFO(log, GC, "one");
    LOG_INFO(log, GC, "two");
    assert_string_equal(STREAM(2), "Could not write log file 'full': No space left on device\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selections_choose_tag_sets_and_levels),
        cmocka_unit_test(each_line_is_decorated_and_aligned),
        scratch_test(a_bad_option_says_why_and_changes_nothing),
        scratch_test(files_rotate),
        scratch_test(plain_output_goes_to_a_named_file),
        scratch_test(a_full_disk_is_reported_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
