#include "report/scan.h"

#include <time.h>

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool scan_number(const char **at, double *number) {
    enum { LONGEST_NUMBER = 24 };
    const char *next = *at;
    double digits = 0, scale = 1;
    for (; is_digit(*next); next++) digits = digits * 10 + (*next - '0');
    if (next == *at) return false;
    if ((*next == '.' || *next == ',') && is_digit(next[1]))
        for (next++; is_digit(*next); next++, scale *= 10) digits = digits * 10 + (*next - '0');
    if (next - *at > LONGEST_NUMBER) return false;
    *number = digits / scale;
    *at = next;
    return true;
}

const char *number_start(const char *line, const char *end) {
    while (end > line && (is_digit(end[-1]) || end[-1] == '.' || end[-1] == ',')) end--;
    while (*end == '.' || *end == ',') end++;
    return end;
}

bool scan_size(const char **at, double *bytes) {
    static const char units[] = "BKMGT";
    const char *next = *at, *unit;
    double number;
    if (!scan_number(&next, &number) || !*next || !(unit = strchr(units, *next))) return false;
    *bytes = number * (double)(UINT64_C(1) << 10 * (unit - units));
    *at = next + 1;
    return true;
}

static double scan_capacity(const char **at) {
    double bytes = NAN;
    if (scan_word(at, "(")) {
        scan_size(at, &bytes);
        *at += strcspn(*at, ") ");
        scan_word(at, ")");
    }
    return bytes;
}

bool scan_change(const char **at, struct occupancy *occupancy) {
    const char *next = *at;
    double before, after;
    if (!scan_size(&next, &before)) return false;
    scan_capacity(&next);
    if (!scan_word(&next, "->") || !scan_size(&next, &after)) return false;
    *occupancy = (struct occupancy){before, after, scan_capacity(&next)};
    *at = next;
    return true;
}

bool scan_date(const char **at, double *seconds) {
    struct tm fields = {0};
    double second;
    if (strspn(*at, "0123456789") != 4 || (*at)[4] != '-') return false;
    const char *next = strptime(*at, "%Y-%m-%dT%H:%M:", &fields);
    if (!next || !scan_number(&next, &second) || !(next = strptime(next, "%z", &fields)))
        return false;
    long zone_seconds = fields.tm_gmtoff;
    *seconds = (double)(timegm(&fields) - zone_seconds) + second;
    *at = next;
    return true;
}

bool scan_parentheses(const char **at, char name[LONGEST_NAME + 1]) {
    if (**at != '(') return false;
    const char *start = *at + 1, *end = start;
    for (int depth = 1; (depth += (*end == '(') - (*end == ')')); end++)
        if (!*end) return false;
    *(char *)mempcpy(name, start, MIN(end - start, LONGEST_NAME)) = '\0';
    *at = end + 1;
    return true;
}

bool scan_area(const char **at, enum area *area, const char **collector) {
    static const struct {
        const char *name;
        enum area area;
        const char *collector;
    } areas[] = {
        {"DefNew", AREA_YOUNG, NULL},
        {"ParNew", AREA_YOUNG, NULL},
        {"PSYoungGen", AREA_YOUNG, "Parallel"},
        {"Tenured", AREA_OLD, "Serial"},
        {"CMS", AREA_OLD, "CMS"},
        {"ParOldGen", AREA_OLD, "Parallel"},
        {"PSOldGen", AREA_OLD, "Parallel"},
        {"Metaspace", AREA_METASPACE, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        const char *next = *at;
        if (!scan_word(&next, areas[i].name) || *next == '-') continue;
        *at = next;
        *area = areas[i].area;
        if (areas[i].collector) *collector = areas[i].collector;
        return true;
    }
    return false;
}

static bool scan_number_after(const char **at, const char *label, double *number) {
    const char *found = strstr(*at, label);
    if (!found) return false;
    *at = found + strcspn(found, "0123456789");
    return scan_number(at, number);
}

bool scan_age_line(const char *line, struct age_table *ages) {
    double first, second;
    if (scan_word(&line, "Desired survivor size")) {
        if (scan_number_after(&line, "new threshold", &first) &&
            scan_number_after(&line, "(max", &second))
            *ages = (struct age_table){
                (int)fmin(first, OLDEST_AGE), (int)fmin(second, OLDEST_AGE), {0}};
        return true;
    }
    if (!scan_word(&line, "- age")) return false;
    if (scan_number_after(&line, "", &first) && scan_number_after(&line, ":", &second) &&
        first <= OLDEST_AGE)
        ages->bytes[(int)first] = second;
    return true;
}
