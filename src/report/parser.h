// parser.h: from a log's lines to events.
//
// It reads the unified format (-Xlog:gc) and JDK 8's (-XX:+PrintGC), at any level of detail, and
// ignores whatever else is on or between their lines.
#pragma once

#include "report/event.h"

enum { DEEPEST_BRACKET = 8 };

struct parser {
    void (*emit)(const struct event *event, void *argument);
    void *argument;
    char collector[LONGEST_NAME + 1]; // empty until the log tells
    uint64_t cut_records;             // that began and never ended
    struct event event;               // the one being gathered

    double region_bytes; // G1's, in the unified format

    // JDK 8's format nests brackets over several lines, and adds details after the last one.
    int depth;
    enum area bracket_areas[DEEPEST_BRACKET]; // AREAS in a bracket that is about none
    bool awaiting_details;
};

struct parser parser_start(void (*emit)(const struct event *event, void *argument), void *argument);
void parser_take_line(struct parser *parser, const char *line);
void parser_finish(struct parser *parser);

// Between parser.c and the two formats.

// Returns false if the line is not in that format.
bool unified_take_line(struct parser *parser, const char *line);
void legacy_take_line(struct parser *parser, const char *line);
void parser_emit(struct parser *parser);
void parser_forget_event(struct parser *parser);
void parser_name_collector(struct parser *parser, const char *name);
