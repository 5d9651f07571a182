#include "report/figures.h"

#include <string.h>
#include <wchar.h>

#include "report/findings.h"

static const char *const kind_names[] = {"young", "mixed", "full", "cycle", "stall"};
static const char *const area_names[] = {"heap", "young", "old", "metaspace"};

// Starts a value. `key` is NULL in an array.
static void put_key(struct text *out, const char *key) {
    if (out->length && !strchr("[{", out->bytes[out->length - 1])) text_append_char(out, ',');
    if (key) text_printf(out, "\"%s\":", key);
}

static void put_opening(struct text *out, const char *key, char bracket) {
    put_key(out, key);
    text_append_char(out, bracket);
}

static void put_number(struct text *out, const char *key, double number) {
    put_key(out, key);
    if (isfinite(number))
        text_printf(out, "%.15g", number);
    else
        text_append(out, "null");
}

static void put_string(struct text *out, const char *key, const char *string) {
    put_opening(out, key, '"');
    while (*string) {
        wchar_t character;
        size_t length = mbrtowc(&character, string, strlen(string), &(mbstate_t){0});
        bool valid = length <= strlen(string) && character <= 0x10ffff;
        if (!valid)
            text_append(out, "\\ufffd");
        else if (character < ' ' || character == '"' || character == '\\' || character == '<')
            text_printf(out, "\\u%04x", (unsigned)character);
        else
            text_append_bytes(out, string, length);
        string += valid ? length : 1;
    }
    text_append_char(out, '"');
}

static void put_pauses(struct text *out, const char *key, const struct pause_statistics *pauses) {
    put_opening(out, key, '{');
    put_number(out, "count", (double)pauses->count);
    put_number(out, "total_ms", pauses->total_ms);
    put_number(out, "p50_ms", pause_percentile(pauses, 50));
    put_number(out, "p90_ms", pause_percentile(pauses, 90));
    put_number(out, "p99_ms", pause_percentile(pauses, 99));
    put_number(out, "max_ms", pause_percentile(pauses, 100));
    text_append_char(out, '}');
}

static void put_causes(struct text *out, const struct summary *summary) {
    put_opening(out, "causes", '[');
    for (size_t i = 0; i < MOST_CAUSES && summary->causes[i].count; i++) {
        put_opening(out, NULL, '{');
        put_string(out, "name", summary->causes[i].name);
        put_number(out, "count", (double)summary->causes[i].count);
        text_append_char(out, '}');
    }
    text_append_char(out, ']');
}

static void put_ages(struct text *out, const struct age_table *ages) {
    if (!ages->max_threshold) return put_number(out, "ages", NAN);
    put_opening(out, "ages", '{');
    put_number(out, "threshold", ages->threshold);
    put_number(out, "max_threshold", ages->max_threshold);
    put_opening(out, "bytes", '[');
    for (int age = 1; age <= ages->max_threshold; age++) put_number(out, NULL, ages->bytes[age]);
    text_append(out, "]}");
}

static void put_findings(struct text *out, const struct summary *summary) {
    AUTO_ARENA arena = {0};
    struct findings findings = findings_of(summary, &arena);
    put_opening(out, "findings", '[');
    for (uint32_t i = 0; i < findings.all.count; i++) {
        put_opening(out, NULL, '{');
        put_string(out, "title", findings.all.items[i].title);
        put_string(out, "evidence", findings.all.items[i].evidence);
        put_string(out, "advice", findings.all.items[i].advice);
        text_append_char(out, '}');
    }
    text_append_char(out, ']');
}

static void put_point(struct text *out, const struct point *point) {
    put_opening(out, NULL, '{');
    put_number(out, "at", point->position);
    for (enum area area = 0; area < AREAS; area++) {
        struct occupancy occupancy = point->areas[area];
        if (isnan(occupancy.after)) continue;
        put_opening(out, area_names[area], '{');
        put_number(out, "before", occupancy.before);
        put_number(out, "after", occupancy.after);
        put_number(out, "capacity", occupancy.capacity);
        text_append_char(out, '}');
    }
    put_number(out, "allocated_bytes", point->allocated_bytes);
    put_number(out, "promoted_bytes", point->promoted_bytes);
    put_opening(out, "pause_ms", '{');
    for (size_t kind = 0; kind < COUNT_OF(kind_names); kind++)
        if (!isnan(point->longest_pause_ms[kind]))
            put_number(out, kind_names[kind], point->longest_pause_ms[kind]);
    text_append(out, "}}");
}

void figures_print(const char *path, unsigned file_count, const struct parser *parser,
                   const struct summary *summary, struct text *out) {
    put_opening(out, NULL, '{');
    put_string(out, "log", path);
    put_number(out, "files", file_count);
    put_string(out, "collector", parser->collector);
    put_number(out, "events", (double)summary->events);
    put_number(out, "cut_records", (double)parser->cut_records);
    put_number(out, "seconds", summary_seconds(summary));
    put_number(out, "allocated_bytes", summary->allocated_bytes);
    put_number(out, "promoted_bytes", summary->promoted_bytes);
    put_opening(out, "pauses", '{');
    put_pauses(out, "all", &summary->all_pauses);
    for (size_t kind = 0; kind < COUNT_OF(kind_names); kind++)
        if (summary->pauses[kind].count) put_pauses(out, kind_names[kind], &summary->pauses[kind]);
    text_append_char(out, '}');
    put_causes(out, summary);
    put_ages(out, &summary->last_ages);
    put_findings(out, summary);
    put_opening(out, "timeline", '[');
    for (size_t i = 0; i < summary->point_count; i++) put_point(out, &summary->points[i]);
    text_append(out, "]}");
}
