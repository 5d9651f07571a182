// An archive of one member, whole and then with each of its bytes damaged or cut off.
#include <stdio.h>
#include <zlib.h>

#include "../unit.h"
#include "base/text.h"
#include "jdk/jar.h"

static const char contents[] = "a class file, a class file, a class file";

static void put(struct text *out, uint64_t value, size_t bytes) {
    text_append_bytes(out, &value, bytes);
}

// From the version needed to the length of the extra field.
static void put_description(struct text *out, bool stored, size_t packed_bytes) {
    put(out, 20, 4);
    put(out, stored ? 0 : Z_DEFLATED, 6);
    put(out, crc32_z(0, (const uint8_t *)contents, sizeof contents), 4);
    put(out, packed_bytes, 4);
    put(out, sizeof contents, 4);
    put(out, strlen("A.class"), 4);
}

static struct text archive(const char *prefix, bool stored) {
    enum { ZLIB_HEADER = 2, ZLIB_TRAILER = 4 };
    uint8_t stream[100];
    uLongf stream_bytes = sizeof stream;
    assert_int_equal(compress(stream, &stream_bytes, (const uint8_t *)contents, sizeof contents),
                     Z_OK);
    size_t packed_bytes = stored ? sizeof contents : stream_bytes - ZLIB_HEADER - ZLIB_TRAILER;

    struct text out = {0};
    text_printf(&out, "%sPK\3\4", prefix);
    put_description(&out, stored, packed_bytes);
    text_append(&out, "A.class");
    text_append_bytes(&out, stored ? (const void *)contents : stream + ZLIB_HEADER, packed_bytes);
    size_t directory = out.length;
    text_append(&out, "PK\1\2\24\3");
    put_description(&out, stored, packed_bytes);
    put(&out, 0, 8);
    put(&out, 0, 6);
    text_append(&out, "A.class");
    size_t end = out.length;
    text_append(&out, "PK\5\6");
    put(&out, 0x0001000100000000, 8);
    put(&out, end - directory, 4);
    put(&out, directory - strlen(prefix), 6);
    return out;
}

// Returns whether the member could be read, in which case it must be right.
static bool reads(const char *bytes, size_t length) {
    FILE *file = tmpfile();
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    fflush(file);
    AUTO_FREE char *path = xformat("/proc/self/fd/%d", fileno(file));
    struct jar *jar = jar_open(path);
    fclose(file);
    if (!jar) return false;
    assert_null(jar_read(jar, "B.class").data);
    struct bytes member = jar_read(jar, "A.class");
    if (!member.data) return false;
    assert_int_equal(member.length, sizeof contents);
    assert_memory_equal(member.data, contents, sizeof contents);
    free((void *)member.data);
    return true;
}

TEST(members_are_right_or_absent) {
    for (int variant = 0; variant < 4; variant++) {
        AUTO_TEXT zip = archive(variant & 1 ? "#!/bin/sh\n" : "", variant & 2);
        assert_true(reads(zip.bytes, zip.length));
        for (size_t at = 0; at < zip.length; at++) {
            assert_false(reads(zip.bytes, at));
            zip.bytes[at] = (char)~zip.bytes[at];
            reads(zip.bytes, zip.length);
            zip.bytes[at] = (char)~zip.bytes[at];
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(members_are_right_or_absent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
