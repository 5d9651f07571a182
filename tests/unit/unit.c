#include "unit.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

int scratch_enter(void **state) {
    *state = getcwd(NULL, 0);
    AUTO_FREE char *folder = xformat("%s/tenure-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *position) {
    return remove(path);
}

int scratch_leave(void **state) {
    AUTO_FREE char *folder = getcwd(NULL, 0);
    AUTO_FREE char *previous = *state;
    return chdir(previous) ?: nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *path, const char *contents) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        AUTO_FREE char *folder = strndup(path, (size_t)(slash - path));
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(contents, file);
    assert_int_equal(fclose(file), 0);
}

void assert_file_equal(const char *path, const char *expected) {
    AUTO_TEXT contents = {0};
    assert_true(text_append_file(&contents, path, MB));
    assert_string_equal(text_string(&contents), expected);
}
