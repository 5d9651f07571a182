// legacy.c: the format of JDK 8's -XX:+PrintGC.
//
// A record is one outer bracket, which ends in the pause's length. Inner brackets name generations,
// and other output may break into it at any point.

#include "report/parser.h"
#include "report/scan.h"

// Returns the bracket that opens a pause's record, or NULL.
static const char *find_record(const char *line) {
    static const char *const openings[] = {"[GC (",      "[Full GC",    "[GC pause",
                                           "[GC remark", "[GC cleanup", "[GC--"};
    for (const char *at = line; (at = strchr(at, '[')); at++)
        for (size_t i = 0; i < COUNT_OF(openings); i++)
            if (scan_word(&(const char *){at}, openings[i])) return at;
    return NULL;
}

// A record may follow "DATE: " and then "UPTIME: ".
static double stamped_seconds(const char *line, const char *record) {
    enum { DATE_LENGTH = sizeof "2024-05-01T12:00:00.000+0200" - 1 };
    double seconds = NAN;
    if (record - line < 3 || strncmp(record - 2, ": ", 2) != 0) return seconds;
    const char *end = record - 2, *date = end - MIN(end - line, DATE_LENGTH),
               *uptime = number_start(line, end);
    if (!scan_date(&date, &seconds)) scan_number(&uptime, &seconds);
    return seconds;
}

static void open_record(struct parser *parser, const char *line, const char *at) {
    parser_finish(parser);
    struct event *event = &parser->event;
    event->seconds = stamped_seconds(line, at);
    event->kind = scan_word(&at, "[Full GC") ? EVENT_FULL : EVENT_YOUNG;
    if (scan_word(&at, "[GC remark") || scan_word(&at, "[GC cleanup"))
        event->kind = EVENT_CYCLE_PAUSE;
    if (scan_word(&at, "[GC pause")) parser_name_collector(parser, "G1");
    at += strcspn(at, "(,");
    scan_parentheses(&at, event->cause);
    if (scan_word(&at, " (mixed)")) event->kind = EVENT_MIXED;
    if (scan_word(&(const char *){event->cause}, "CMS ")) {
        event->kind = EVENT_CYCLE_PAUSE;
        parser_name_collector(parser, "CMS");
    }
}

static void open_bracket(struct parser *parser, const char **at) {
    enum area area = parser->depth ? AREAS : AREA_HEAP;
    const char *collector = NULL;
    scan_area(at, &area, &collector);
    parser_name_collector(parser, collector);
    // A young collection that could not promote goes on to the old generation in the same record.
    if (area == AREA_OLD) parser->event.kind = EVENT_FULL;
    parser->bracket_areas[parser->depth++] = area;
}

static void take_record_text(struct parser *parser, const char *at) {
    struct event *event = &parser->event;
    struct occupancy ignored;
    double number;
    do {
        enum area area = parser->depth ? parser->bracket_areas[parser->depth - 1] : AREAS;
        if (scan_word(&at, "[")) {
            if (parser->depth == DEEPEST_BRACKET) return parser_finish(parser);
            open_bracket(parser, &at);
        } else if (scan_word(&at, "]")) {
            parser->depth--;
        } else if (scan_change(&at, area == AREAS ? &ignored : &event->areas[area])) {
            continue;
        } else if (scan_number(&at, &number)) {
            if (area == AREA_HEAP && scan_word(&at, " secs")) event->pause_ms = number * 1e3;
        } else if (scan_word(&at, "(promotion failed") || scan_word(&at, "(to-space") ||
                   scan_word(&at, "--")) {
            event->mishaps[PROMOTION_FAILED] = true;
        } else if (scan_word(&at, "(concurrent mode failure")) {
            event->mishaps[CONCURRENT_MODE_FAILED] = true;
        } else if (*at) {
            at++;
        }
    } while (*at && parser->depth);
    if (parser->depth) return;
    parser->awaiting_details = !isnan(event->pause_ms);
    parser->cut_records += !parser->awaiting_details;
}

static struct occupancy change_after(const char *line, const char *label) {
    struct occupancy change = {NAN, NAN, NAN};
    const char *at = strstr(line, label);
    if (at && scan_word(&at, label)) scan_change(&at, &change);
    return change;
}

static void take_g1_details(struct event *event, const char *line) {
    struct occupancy eden = change_after(line, "[Eden: "),
                     survivors = change_after(line, "Survivors: ");
    event->areas[AREA_YOUNG] =
        (struct occupancy){eden.before + survivors.before, eden.after + survivors.after,
                           eden.capacity + survivors.after};
    event->areas[AREA_HEAP] = change_after(line, "Heap: ");
    event->areas[AREA_METASPACE] = change_after(line, "[Metaspace: ");
}

void legacy_take_line(struct parser *parser, const char *line) {
    const char *record = find_record(line);
    if (record) open_record(parser, line, record);
    if (record || (parser->depth && !scan_age_line(line, &parser->event.ages)))
        take_record_text(parser, record ?: line);
    else if (parser->awaiting_details && strstr(line, "[Eden: "))
        take_g1_details(&parser->event, line);
}
