// log_files.h: reading a log, with the files that rotation has split off it, in constant memory.
#pragma once

#include "base/text.h"
#include "report/parser.h"

// Feeds the parser every line of the run that `path` ends, and counts the files. On a terminal, a
// long read shows its progress. On failure, appends the reason to `error`.
bool log_files_read(const char *path, struct parser *parser, unsigned *file_count,
                    struct text *error);
