#include "base/cgroup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

// Returns the number in the file's given column; INFINITY for "max", -1 or no such file.
static double read_limit(const char *directory, const char *name, int column) {
    AUTO_FREE char *path = xformat("%s/%s", directory, name);
    AUTO_TEXT contents = {0};
    if (!text_append_file(&contents, path, KB)) return INFINITY;
    const char *field = text_string(&contents);
    while (column--) field = strchrnul(field, ' ');
    long long limit = strtoll(field, NULL, 10);
    return limit > 0 ? (double)limit : INFINITY;
}

static double memory_limit_in(const char *directory, bool unified) {
    return read_limit(directory, unified ? "memory.max" : "memory.limit_in_bytes", 0);
}

static double cpu_limit_in(const char *directory, bool unified) {
    double quota = read_limit(directory, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (isinf(quota)) return quota;
    return quota / read_limit(directory, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
}

static bool lists(const char *controllers, const char *controller) {
    AUTO_FREE char *list = xformat(",%s,", controllers);
    AUTO_FREE char *item = xformat(",%s,", controller);
    return strstr(list, item) != NULL;
}

// A container may mount its own group as the hierarchy's top; walking up finds that too.
static double tightest_limit(const char *root, const char *controller,
                             double (*limit_in)(const char *directory, bool unified)) {
    AUTO_FREE char *path = xformat("%s/proc/self/cgroup", root);
    AUTO_TEXT lines = {0};
    text_append_file(&lines, path, 64 * KB);
    double limit = INFINITY;
    for (char *rest = lines.bytes, *group; (group = strsep(&rest, "\n"));) {
        strsep(&group, ":"); // a line is hierarchy:controllers:group
        const char *controllers = strsep(&group, ":");
        if (!group) continue;
        bool unified = !*controllers;
        if (!unified && !lists(controllers, controller)) continue;
        if (!strcmp(group, "/")) *group = '\0';
        for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
            *end = '\0';
            AUTO_FREE char *directory = xformat("%s/sys/fs/cgroup/%s%s", root, controllers, group);
            limit = fmin(limit, limit_in(directory, unified));
        }
    }
    return limit;
}

double cgroup_memory_limit(const char *root) {
    return tightest_limit(root, "memory", memory_limit_in);
}

double cgroup_cpu_limit(const char *root) {
    return tightest_limit(root, "cpu", cpu_limit_in);
}
