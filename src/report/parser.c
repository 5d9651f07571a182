#include "report/parser.h"

#include <stdio.h>

struct parser parser_start(void (*emit)(const struct event *event, void *argument),
                           void *argument) {
    struct parser parser = {.emit = emit, .argument = argument, .region_bytes = NAN};
    parser_forget_event(&parser);
    return parser;
}

void parser_forget_event(struct parser *parser) {
    parser->event = (struct event){.number = NAN, .seconds = NAN, .pause_ms = NAN};
    for (enum area area = 0; area < AREAS; area++)
        parser->event.areas[area] = (struct occupancy){NAN, NAN, NAN};
}

void parser_name_collector(struct parser *parser, const char *name) {
    if (name && !*parser->collector)
        snprintf(parser->collector, sizeof parser->collector, "%s", name);
}

// The generations are in KB, where the unified format rounds the whole heap to MB.
void parser_emit(struct parser *parser) {
    struct occupancy *heap = &parser->event.areas[AREA_HEAP], *old = &parser->event.areas[AREA_OLD];
    struct occupancy young = parser->event.areas[AREA_YOUNG];
    if (isnan(old->after)) {
        *old = (struct occupancy){heap->before - young.before, heap->after - young.after,
                                  heap->capacity - young.capacity};
    } else if (!isnan(young.after + parser->event.number) && isnan(parser->region_bytes)) {
        heap->before = young.before + old->before;
        heap->after = young.after + old->after;
    }
    parser->emit(&parser->event, parser->argument);
    parser_forget_event(parser);
}

void parser_take_line(struct parser *parser, const char *line) {
    if (!unified_take_line(parser, line)) legacy_take_line(parser, line);
}

void parser_finish(struct parser *parser) {
    if (parser->awaiting_details) parser_emit(parser);
    parser->cut_records += parser->depth > 0;
    parser->awaiting_details = false;
    parser->depth = 0;
    parser_forget_event(parser);
}
