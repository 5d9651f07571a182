// flags.h: every -XX flag, as a field of one struct under HotSpot's name.
//
// A flag is one row of a flags_*.def table: FLAG(type, Name, default, min, max, "doc"). The type
// is HotSpot's name for it, and min and max are 0, 0 when it has no range. The struct, the parser,
// PrintFlagsFinal and docs/flags.md all derive from those rows. A flag gets a row only when it
// does what it says.
#pragma once

#include "base/base.h"

struct text;

// `bool` is itself a macro, so a row's type may arrive here as either of its spellings.
#define FLAG_FIELD_bool bool
#define FLAG_FIELD__Bool bool
#define FLAG_FIELD_int int32_t
#define FLAG_FIELD_uint uint32_t
#define FLAG_FIELD_intx int64_t
#define FLAG_FIELD_uintx uint64_t
#define FLAG_FIELD_size_t size_t
#define FLAG_FIELD_uint64_t uint64_t
#define FLAG_FIELD_double double
#define FLAG_FIELD_ccstr const char *

enum flag_id {
#define FLAG(type, name, ...) FLAG_ID_##name,
#include "base/flags_all.def"
    FLAG_COUNT
};

enum flag_origin {
    FLAG_DEFAULT,
    FLAG_ERGONOMIC,
    FLAG_CONFIG_FILE,
    FLAG_ENVIRONMENT,
    FLAG_COMMAND_LINE,
    FLAG_MANAGEMENT,
    FLAG_ATTACH,
};

struct flags {
#define FLAG(type, name, ...) FLAG_FIELD_##type name;
#include "base/flags_all.def"
    uint8_t origins[FLAG_COUNT]; // enum flag_origin
};

#define FLAG_ORIGIN(flags, name) ((enum flag_origin)(flags)->origins[FLAG_ID_##name])
#define FLAG_IS_DEFAULT(flags, name) (FLAG_ORIGIN(flags, name) == FLAG_DEFAULT)
// True if the user gave the value, by whatever route.
#define FLAG_IS_GIVEN(flags, name) (FLAG_ORIGIN(flags, name) > FLAG_ERGONOMIC)

#define FLAG_SET(flags, name, value, origin) \
    ((void)((flags)->name = (value), (flags)->origins[FLAG_ID_##name] = (origin)))
// Adjusting a value that the user gave (by rounding it, say) leaves it given.
#define FLAG_SET_ERGONOMIC(flags, name, value) \
    FLAG_SET(flags, name, value, MAX(FLAG_ORIGIN(flags, name), FLAG_ERGONOMIC))

enum flag_type {
    FLAG_TYPE_bool,
    FLAG_TYPE_int,
    FLAG_TYPE_uint,
    FLAG_TYPE_intx,
    FLAG_TYPE_uintx,
    FLAG_TYPE_size_t,
    FLAG_TYPE_uint64_t,
    FLAG_TYPE_double,
    FLAG_TYPE_ccstr,
};

// A row of the tables, for code that handles flags by name.
struct flag {
    const char *name;
    const char *doc;
    enum flag_type type;
    uint32_t offset;      // in struct flags
    long double min, max; // its 64-bit mantissa holds every integer flag exactly
};

extern const struct flag flag_table[FLAG_COUNT];

// Gives every flag its default.
void flags_init(struct flags *flags);

// Returns NULL if no flag has that name.
const struct flag *flag_find(const char *name);
const char *flag_type_name(const struct flag *flag);

// Sets a flag from text: true or false, a number with an optional k, m, g or t, or any string,
// which must outlive `flags`. On failure, appends the reason to `error` and changes nothing.
bool flag_parse(struct flags *flags, const struct flag *flag, const char *value,
                enum flag_origin origin, struct text *error);

// The value of a flag that is not a ccstr (a bool is 0 or 1), and of one that is.
long double flag_number(const struct flags *flags, const struct flag *flag);
const char *flag_string(const struct flags *flags, const struct flag *flag);

void flag_print_value(const struct flags *flags, const struct flag *flag, struct text *out);
// Appends the option that would set the current value: -XX:+Name or -XX:Name=value.
void flag_print_option(const struct flags *flags, const struct flag *flag, struct text *out);

// Fills `sorted` with every flag, in order of name.
void flags_sort(const struct flag *sorted[FLAG_COUNT]);
// The table of PrintFlagsFinal.
void flags_print_table(const struct flags *flags, struct text *out);
// The options for all flags that are not at their defaults, on one line.
void flags_print_changed(const struct flags *flags, struct text *out);
