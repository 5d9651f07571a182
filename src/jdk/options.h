// options.h: applying one option. Private to argument parsing.
#pragma once

#include "base/text.h"
#include "jdk/arguments.h"

enum { NUMBERED_MODULE_OPTIONS = 6 };

struct option_parser {
    struct arguments *arguments;
    struct flags *flags;
    struct log *log;
    const char *option;      // the one being applied; it lives as long as `arguments`
    enum flag_origin origin; // where that came from
    bool ignore_unrecognized;
    const char *gc_log_path; // from -Xloggc
    unsigned module_option_counts[NUMBERED_MODULE_OPTIONS];
    struct text error;
};

// The functions that return bool fail by returning false, with the reason in `error`.

bool option_apply(struct option_parser *parser);
// Settles what depends on several options.
bool options_finish(struct option_parser *parser);
bool option_fail(struct option_parser *parser, const char *format, ...) PRINTF_LIKE(2, 3);
void option_warn(struct option_parser *parser, const char *format, ...) PRINTF_LIKE(2, 3);

// properties.c
void properties_set_defaults(struct arguments *arguments);
// Applies what follows -D.
bool properties_define(struct option_parser *parser, const char *definition);
// Returns false if the option is none of the module system's.
bool properties_take_module_option(struct option_parser *parser);
void properties_derive_from_options(struct arguments *arguments, const struct flags *flags);

// hotspot_flags.c: the -XX flags of HotSpot 8 and 17. Those that Tenure lacks have no effect.
extern const char *const hotspot_flag_names[];
extern const size_t hotspot_flag_count;
