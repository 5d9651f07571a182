// unified.c: the format of -Xlog:gc. A collection's details come first, and its summary line last.

#include "report/parser.h"
#include "report/scan.h"

// Prefers the uptime to the date.
static double decorated_seconds(const char *line, const char *message) {
    double seconds = NAN, number;
    for (const char *at = line; (at = memchr(at, '[', (size_t)(message - at)));) {
        at++;
        if (scan_date(&at, &seconds) || !scan_number(&at, &number)) continue;
        if (scan_word(&at, "s")) return number;
        if (scan_word(&at, "ms")) seconds = number / 1e3;
        if (scan_word(&at, "ns")) seconds = number / 1e9;
    }
    return seconds;
}

// NAME (WORDS)... [CHANGE] [TIMEms], where the last words in parentheses are the cause.
static void take_summary(struct parser *parser, enum event_kind kind, const char *line,
                         const char *at) {
    struct event *event = &parser->event;
    event->seconds = decorated_seconds(line, at);
    event->kind = kind;
    while (*at) {
        double number;
        if (scan_parentheses(&at, event->cause)) {
            if (!strcmp(event->cause, "Mixed")) event->kind = EVENT_MIXED;
        } else if (!scan_change(&at, &event->areas[AREA_HEAP])) {
            if (!scan_number(&at, &number))
                at++;
            else if (scan_word(&at, "ms"))
                event->pause_ms = number;
        }
    }
    // The same words, without figures, announce that a collection starts.
    if (!isnan(kind == EVENT_CYCLE ? event->areas[AREA_HEAP].after : event->pause_ms))
        parser_emit(parser);
}

static bool take_regions(struct parser *parser, const char *at) {
    bool young = scan_word(&at, "Eden") || scan_word(&at, "Survivor");
    if (!young && !scan_word(&at, "Old") && !scan_word(&at, "Humongous")) return false;
    double before, after;
    if (!scan_word(&at, " regions: ") || !scan_number(&at, &before) || !scan_word(&at, "->") ||
        !scan_number(&at, &after))
        return false;
    if (isnan(parser->region_bytes)) return true;
    struct occupancy *area = &parser->event.areas[young ? AREA_YOUNG : AREA_OLD];
    area->before = fmax(area->before, 0) + before * parser->region_bytes;
    area->after = fmax(area->after, 0) + after * parser->region_bytes;
    return true;
}

static void take_message(struct parser *parser, const char *line, const char *at) {
    enum area area;
    const char *collector = NULL;
    if (!scan_word(&at, "Y: ") && !scan_word(&at, "y: ")) scan_word(&at, "O: ");
    if (scan_word(&at, "Pause Young")) {
        take_summary(parser, EVENT_YOUNG, line, at);
    } else if (scan_word(&at, "Pause Full")) {
        take_summary(parser, EVENT_FULL, line, at);
    } else if (scan_word(&at, "Pause ")) {
        take_summary(parser, EVENT_CYCLE_PAUSE, line, at);
    } else if (scan_word(&at, "Garbage Collection") || scan_word(&at, "Major Collection") ||
               scan_word(&at, "Minor Collection")) {
        take_summary(parser, EVENT_CYCLE, line, at);
    } else if (scan_area(&at, &area, &collector)) {
        parser_name_collector(parser, collector);
        if (scan_word(&at, ": ")) scan_change(&at, &parser->event.areas[area]);
    } else if (scan_word(&at, "Promotion failed") || scan_word(&at, "To-space exhausted")) {
        parser->event.mishaps[PROMOTION_FAILED] = true;
    } else if (scan_word(&at, "Concurrent mode failure")) {
        parser->event.mishaps[CONCURRENT_MODE_FAILED] = true;
    } else if (!take_regions(parser, at)) {
        scan_age_line(at, &parser->event.ages);
    }
}

// What a message without a collection's number may say. Decorations tell it from other output.
static bool take_unnumbered(struct parser *parser, const char *line) {
    const char *at = *line == '[' && line[1] != 'G' ? strstr(line, "] ") : NULL;
    if (!at) return false;
    at += strlen("] ");
    if (scan_word(&at, "Using ")) {
        if (strstr(line, "[gc")) parser_name_collector(parser, at);
    } else if (scan_word(&at, "Heap Region Size: ") || scan_word(&at, "Heap region size: ")) {
        scan_size(&at, &parser->region_bytes);
    } else if (scan_word(&at, "Allocation Stall")) {
        take_summary(parser, EVENT_STALL, line, strrchr(at, ')') ?: at);
    } else {
        return false;
    }
    return true;
}

bool unified_take_line(struct parser *parser, const char *line) {
    const char *at = strstr(line, "GC(");
    double number;
    if (!at || !scan_word(&at, "GC(") || !scan_number(&at, &number) || !scan_word(&at, ") "))
        return take_unnumbered(parser, line);
    parser->event.number = number;
    take_message(parser, line, at);
    return true;
}
