#include "base/flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"

const struct flag flag_table[FLAG_COUNT] = {
#define FLAG(type, name, value, min, max, doc) \
    {#name, doc, FLAG_TYPE_##type, offsetof(struct flags, name), min, max},
#include "base/flags_all.def"
};

static const struct {
    const char *name;
    long double min, max;
} types[] = {
    [FLAG_TYPE_bool] = {"bool", 0, 1},
    [FLAG_TYPE_int] = {"int", INT32_MIN, INT32_MAX},
    [FLAG_TYPE_uint] = {"uint", 0, UINT32_MAX},
    [FLAG_TYPE_intx] = {"intx", INT64_MIN, INT64_MAX},
    [FLAG_TYPE_uintx] = {"uintx", 0, UINT64_MAX},
    [FLAG_TYPE_size_t] = {"size_t", 0, SIZE_MAX},
    [FLAG_TYPE_uint64_t] = {"uint64_t", 0, UINT64_MAX},
    [FLAG_TYPE_double] = {"double", -HUGE_VAL, HUGE_VAL},
    [FLAG_TYPE_ccstr] = {"ccstr", 0, 0},
};

static const char *const origin_names[] = {
    [FLAG_DEFAULT] = "default",
    [FLAG_ERGONOMIC] = "ergonomic",
    [FLAG_CONFIG_FILE] = "config file",
    [FLAG_ENVIRONMENT] = "environment",
    [FLAG_COMMAND_LINE] = "command line",
    [FLAG_MANAGEMENT] = "management",
    [FLAG_ATTACH] = "attach",
};

void flags_init(struct flags *flags) {
    *flags = (struct flags){
#define FLAG(type, name, value, ...) .name = (value),
#include "base/flags_all.def"
    };
}

const struct flag *flag_find(const char *name) {
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (!strcmp(flag_table[i].name, name)) return &flag_table[i];
    return NULL;
}

const char *flag_type_name(const struct flag *flag) {
    return types[flag->type].name;
}

static bool parse_number(const struct flag *flag, const char *value, long double *number) {
    if (flag->type == FLAG_TYPE_bool) {
        *number = !strcmp(value, "true");
        return *number || !strcmp(value, "false");
    }
    if (flag->type == FLAG_TYPE_double) {
        double decimal;
        if (!parse_double(value, &decimal)) return false;
        *number = decimal;
        return true;
    }
    bool negative = value[0] == '-';
    uint64_t magnitude;
    if (!parse_size(value + negative, &magnitude)) return false;
    *number = negative ? -(long double)magnitude : magnitude;
    return true;
}

static void store_number(void *field, enum flag_type type, long double number) {
    switch (type) {
    case FLAG_TYPE_bool: *(bool *)field = number != 0; break;
    case FLAG_TYPE_int: *(int32_t *)field = (int32_t)number; break;
    case FLAG_TYPE_uint: *(uint32_t *)field = (uint32_t)number; break;
    case FLAG_TYPE_intx: *(int64_t *)field = (int64_t)number; break;
    case FLAG_TYPE_double: *(double *)field = (double)number; break;
    default: *(uint64_t *)field = (uint64_t)number; break;
    }
}

static bool check_range(const struct flag *flag, long double number, struct text *error) {
    bool bounded = flag->min != 0 || flag->max != 0;
    long double min = bounded ? flag->min : types[flag->type].min;
    long double max = bounded ? flag->max : types[flag->type].max;
    if (number >= min && number <= max) return true;
    int digits = flag->type == FLAG_TYPE_double ? 15 : 20;
    text_printf(error,
                "%s %s=%.*Lg is outside the allowed range [ %.20Lg ... %.20Lg ]; "
                "the nearest valid value is %.20Lg",
                flag_type_name(flag), flag->name, digits, number, min, max,
                number < min ? min : max);
    return false;
}

bool flag_parse(struct flags *flags, const struct flag *flag, const char *value,
                enum flag_origin origin, struct text *error) {
    void *field = (char *)flags + flag->offset;
    if (flag->type == FLAG_TYPE_ccstr) {
        *(const char **)field = *value ? value : NULL;
    } else {
        long double number;
        if (!parse_number(flag, value, &number)) {
            text_printf(error, "'%s' is not a valid %s for %s", value, flag_type_name(flag),
                        flag->name);
            return false;
        }
        if (!check_range(flag, number, error)) return false;
        store_number(field, flag->type, number);
    }
    flags->origins[flag - flag_table] = origin;
    return true;
}

long double flag_number(const struct flags *flags, const struct flag *flag) {
    const void *field = (const char *)flags + flag->offset;
    switch (flag->type) {
    case FLAG_TYPE_bool: return *(const bool *)field;
    case FLAG_TYPE_int: return *(const int32_t *)field;
    case FLAG_TYPE_uint: return *(const uint32_t *)field;
    case FLAG_TYPE_intx: return *(const int64_t *)field;
    case FLAG_TYPE_double: return *(const double *)field;
    default: return *(const uint64_t *)field;
    }
}

const char *flag_string(const struct flags *flags, const struct flag *flag) {
    return *(const char *const *)((const char *)flags + flag->offset);
}

void flag_print_value(const struct flags *flags, const struct flag *flag, struct text *out) {
    if (flag->type == FLAG_TYPE_ccstr)
        text_append(out, flag_string(flags, flag) ?: "");
    else if (flag->type == FLAG_TYPE_bool)
        text_append(out, flag_number(flags, flag) ? "true" : "false");
    else
        text_printf(out, "%.*Lf", flag->type == FLAG_TYPE_double ? 6 : 0, flag_number(flags, flag));
}

void flag_print_option(const struct flags *flags, const struct flag *flag, struct text *out) {
    if (flag->type == FLAG_TYPE_bool) {
        text_printf(out, "-XX:%c%s", flag_number(flags, flag) ? '+' : '-', flag->name);
    } else {
        text_printf(out, "-XX:%s=", flag->name);
        flag_print_value(flags, flag, out);
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(const struct flag *const *)a)->name, (*(const struct flag *const *)b)->name);
}

void flags_sort(const struct flag *sorted[FLAG_COUNT]) {
    for (size_t i = 0; i < FLAG_COUNT; i++) sorted[i] = &flag_table[i];
    qsort(sorted, FLAG_COUNT, sizeof(const struct flag *), compare_names);
}

void flags_print_table(const struct flags *flags, struct text *out) {
    const struct flag *sorted[FLAG_COUNT];
    flags_sort(sorted);
    text_append(out, "[Global flags]\n");
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        const struct flag *flag = sorted[i];
        AUTO_TEXT value = {0};
        flag_print_value(flags, flag, &value);
        text_printf(out, "%9s %-40s = %-30s %20s {%s}\n", flag_type_name(flag), flag->name,
                    text_string(&value), "{product}",
                    origin_names[flags->origins[flag - flag_table]]);
    }
}

void flags_print_changed(const struct flags *flags, struct text *out) {
    const struct flag *sorted[FLAG_COUNT];
    flags_sort(sorted);
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        if (flags->origins[sorted[i] - flag_table] == FLAG_DEFAULT) continue;
        flag_print_option(flags, sorted[i], out);
        text_append(out, " ");
    }
    text_append(out, "\n");
}
