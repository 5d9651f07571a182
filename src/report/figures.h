// figures.h: a run's summary as JSON, which is both the output of --json and the page's data.
#pragma once

#include "base/text.h"
#include "report/parser.h"
#include "report/summary.h"

// The text has no '<', so it can stand inside a script element. An unknown figure is null.
void figures_print(const char *path, unsigned file_count, const struct parser *parser,
                   const struct summary *summary, struct text *out);
