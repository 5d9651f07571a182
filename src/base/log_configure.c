// log_configure.c: the syntax of -Xlog. An option is checked whole before it changes any level.

#include <string.h>

#include "base/log_output.h"
#include "base/os.h"
#include "base/parse.h"
#include "base/text.h"

enum { UNSELECTED = UINT8_MAX, MOST_ARCHIVES = 1000 };

static const struct {
    const char *name, *short_name;
} decorators[] = {
#define X(id, name, short_name) {name, short_name},
    LOG_DECORATORS(X)
#undef X
};

// Every tag of HotSpot 17 is valid, whether or not a message here carries it.
static const char *const tag_names[] = {"add",
                                        "age",
                                        "alloc",
                                        "annotation",
                                        "arguments",
                                        "attach",
                                        "barrier",
                                        "biasedlocking",
                                        "blocks",
                                        "bot",
                                        "breakpoint",
                                        "bytecode",
                                        "cds",
                                        "census",
                                        "class",
                                        "classhisto",
                                        "cleanup",
                                        "codecache",
                                        "compaction",
                                        "compilation",
                                        "condy",
                                        "constantpool",
                                        "constraints",
                                        "container",
                                        "coops",
                                        "cpu",
                                        "cset",
                                        "data",
                                        "datacreation",
                                        "dcmd",
                                        "decoder",
                                        "defaultmethods",
                                        "director",
                                        "dump",
                                        "dynamic",
                                        "ergo",
                                        "event",
                                        "exceptions",
                                        "exit",
                                        "fingerprint",
                                        "free",
                                        "freelist",
                                        "gc",
                                        "handshake",
                                        "hashtables",
                                        "heap",
                                        "humongous",
                                        "ihop",
                                        "iklass",
                                        "indy",
                                        "init",
                                        "inlining",
                                        "install",
                                        "interpreter",
                                        "itables",
                                        "jfr",
                                        "jit",
                                        "jni",
                                        "jvmci",
                                        "jvmti",
                                        "lambda",
                                        "library",
                                        "liveness",
                                        "load",
                                        "loader",
                                        "logging",
                                        "malloc",
                                        "map",
                                        "mark",
                                        "marking",
                                        "membername",
                                        "memops",
                                        "metadata",
                                        "metaspace",
                                        "methodcomparator",
                                        "methodhandles",
                                        "mirror",
                                        "mmu",
                                        "module",
                                        "monitorinflation",
                                        "monitormismatch",
                                        "nestmates",
                                        "nmethod",
                                        "nmt",
                                        "normalize",
                                        "numa",
                                        "objecttagging",
                                        "obsolete",
                                        "oldobject",
                                        "oom",
                                        "oopmap",
                                        "oops",
                                        "oopstorage",
                                        "os",
                                        "owner",
                                        "pagesize",
                                        "parser",
                                        "patch",
                                        "path",
                                        "perf",
                                        "periodic",
                                        "phases",
                                        "plab",
                                        "placeholders",
                                        "preorder",
                                        "preview",
                                        "promotion",
                                        "protectiondomain",
                                        "ptrqueue",
                                        "purge",
                                        "record",
                                        "redefine",
                                        "ref",
                                        "refine",
                                        "region",
                                        "reloc",
                                        "remset",
                                        "resolve",
                                        "safepoint",
                                        "sampling",
                                        "scavenge",
                                        "sealed",
                                        "setting",
                                        "smr",
                                        "stackbarrier",
                                        "stackmap",
                                        "stacktrace",
                                        "stackwalk",
                                        "start",
                                        "startup",
                                        "startuptime",
                                        "state",
                                        "stats",
                                        "streaming",
                                        "stringdedup",
                                        "stringtable",
                                        "subclass",
                                        "survivor",
                                        "suspend",
                                        "sweep",
                                        "symboltable",
                                        "system",
                                        "table",
                                        "task",
                                        "thread",
                                        "throttle",
                                        "time",
                                        "timer",
                                        "tlab",
                                        "tracking",
                                        "trimnative",
                                        "unload",
                                        "unshareable",
                                        "update",
                                        "valuebasedclasses",
                                        "verification",
                                        "verify",
                                        "vmmutex",
                                        "vmoperation",
                                        "vmthread",
                                        "vtables",
                                        "vtablestubs",
                                        "workgang"};

static bool refuse_word(const char *kind, const struct spelling *spelling, struct text *error) {
    text_printf(error, "Invalid %s '%s'.", kind, spelling->word);
    if (spelling->nearest) text_printf(error, " Did you mean '%s'?", spelling->nearest);
    return false;
}

static bool parse_word(const char *kind, const char *word, const char *const *names, size_t count,
                       size_t *index, struct text *error) {
    for (*index = 0; *index < count; ++*index)
        if (!strcasecmp(word, names[*index])) return true;
    struct spelling spelling = {.word = word};
    for (size_t i = 0; i < count; i++) spelling_offer(&spelling, names[i]);
    return refuse_word(kind, &spelling, error);
}

static bool set_has_tag(const char *set, const char *tag) {
    for (;; set++) {
        size_t length = strcspn(set, ",");
        if (length == strlen(tag) && !strncasecmp(set, tag, length)) return true;
        set += length;
        if (!*set) return false;
    }
}

static size_t count_tags(const char *set) {
    size_t count = 1;
    for (; *set; set++) count += *set == ',';
    return count;
}

// A selection is tag[+tag...][*][=level].
static bool parse_selection(struct log *log, const char *selection, uint8_t *levels,
                            struct text *error) {
    AUTO_FREE char *copy = xstrdup(selection);
    char *level_name = copy;
    char *tags = strsep(&level_name, "=");
    size_t level = LOG_LEVEL_INFO;
    if (level_name &&
        !parse_word("level", level_name, log_level_names, COUNT_OF(log_level_names), &level, error))
        return false;
    if (!strcasecmp(tags, "all")) {
        memset(levels, (int)level, LOG_TAGS_COUNT);
        return true;
    }
    size_t length = strlen(tags);
    bool wildcard = length && tags[length - 1] == '*';
    tags[length - wildcard] = '\0';

    size_t wanted = 0, found[LOG_TAGS_COUNT] = {0};
    for (const char *tag; (tag = strsep(&tags, "+")); wanted++) {
        size_t holders = 0, index;
        for (size_t set = 0; set < LOG_TAGS_COUNT; set++) {
            bool held = set_has_tag(log_tags_names[set], tag);
            found[set] += held;
            holders += held;
        }
        if (!holders && !parse_word("tag", tag, tag_names, COUNT_OF(tag_names), &index, error))
            return false;
    }
    bool matched = false;
    for (size_t set = 0; set < LOG_TAGS_COUNT; set++) {
        if (found[set] < wanted || (!wildcard && count_tags(log_tags_names[set]) > wanted))
            continue;
        levels[set] = (uint8_t)level;
        matched = true;
    }
    if (!matched && level != LOG_LEVEL_OFF)
        LOG_WARNING(log, LOGGING, "No tag set matches selection: %s", selection);
    return true;
}

static bool parse_decorators(char *list, unsigned *chosen, struct text *error) {
    *chosen = *list ? 0 : DEFAULT_DECORATORS;
    if (!*list || !strcasecmp(list, "none")) return true;
    for (const char *word; (word = strsep(&list, ","));) {
        struct spelling spelling = {.word = word};
        unsigned bit = 0;
        for (size_t i = 0; i < DECORATOR_COUNT; i++) {
            if (!strcasecmp(word, decorators[i].name) ||
                !strcasecmp(word, decorators[i].short_name))
                bit = 1U << i;
            spelling_offer(&spelling, decorators[i].name);
        }
        if (!bit) return refuse_word("decorator", &spelling, error);
        *chosen |= bit;
    }
    return true;
}

static bool parse_rotation(char *list, struct log_rotation *rotation, struct text *error) {
    *rotation = (struct log_rotation){.file_count = 5, .file_bytes = 20 * MB};
    if (!*list) return true;
    for (const char *option; (option = strsep(&list, ","));) {
        const char *count = skip_prefix(option, "filecount=");
        const char *size = skip_prefix(option, "filesize=");
        if (size && parse_size(size, &rotation->file_bytes)) continue;
        if (count && parse_size(count, &rotation->file_count) &&
            rotation->file_count <= MOST_ARCHIVES)
            continue;
        text_printf(error, "Invalid option '%s': use filesize=SIZE, or filecount=N up to %d.",
                    option, MOST_ARCHIVES);
        return false;
    }
    return true;
}

// Cuts off the text up to the next colon, and drops the quotes that can protect one.
static char *next_field(char **rest) {
    char *field = *rest, *kept = field;
    for (bool quoted = false; **rest && (quoted || **rest != ':'); ++*rest) {
        if (**rest == '"')
            quoted = !quoted;
        else
            *kept++ = **rest;
    }
    if (**rest) ++*rest;
    *kept = '\0';
    return field;
}

static struct log_output *find_or_open(struct log *log, const char *name, bool is_file,
                                       struct log_rotation rotation, struct text *error) {
    struct log_output **link = &log->outputs;
    for (; *link; link = &(*link)->next)
        if (!strcmp((*link)->name, name) && (!is_file || (*link)->path)) return *link;
    return *link = log_output_open(name, rotation, error);
}

static void publish_levels(struct log *log) {
    for (size_t set = 0; set < LOG_TAGS_COUNT; set++) {
        uint8_t level = LOG_LEVEL_OFF;
        for (const struct log_output *output = log->outputs; output; output = output->next)
            level = MAX(level, output->levels[set]);
        STORE_RELAXED(&log->levels[set], level);
    }
}

static void disable(struct log *log) {
    LOCK_SCOPE(&log->lock);
    for (struct log_output *output = log->outputs; output; output = output->next)
        memset(output->levels, LOG_LEVEL_OFF, LOG_TAGS_COUNT);
    publish_levels(log);
}

bool log_configure(struct log *log, const char *specification, struct text *error) {
    if (!strcmp(specification, "disable")) {
        disable(log);
        return true;
    }
    AUTO_FREE char *copy = xstrdup(specification);
    char *rest = copy;
    char *selections = next_field(&rest);
    const char *name = next_field(&rest);
    uint8_t levels[LOG_TAGS_COUNT];
    memset(levels, *selections ? UNSELECTED : LOG_LEVEL_INFO, sizeof levels);
    for (const char *selection; (selection = strsep(&selections, ","));)
        if (*selection && !parse_selection(log, selection, levels, error)) return false;
    unsigned chosen_decorators;
    struct log_rotation rotation;
    if (!parse_decorators(next_field(&rest), &chosen_decorators, error) ||
        !parse_rotation(rest, &rotation, error))
        return false;

    LOCK_SCOPE(&log->lock);
    const char *file = skip_prefix(name, "file=");
    struct log_output *output =
        find_or_open(log, file ?: (*name ? name : "stdout"), file != NULL, rotation, error);
    if (!output) return false;
    output->decorators = chosen_decorators;
    for (size_t set = 0; set < LOG_TAGS_COUNT; set++)
        if (levels[set] != UNSELECTED) output->levels[set] = levels[set];
    publish_levels(log);
    return true;
}

bool log_redirect_plain(struct log *log, const char *path, struct log_rotation rotation,
                        struct text *error) {
    LOCK_SCOPE(&log->lock);
    struct log_output *output = find_or_open(log, path, true, rotation, error);
    if (output) log->plain = output;
    return output != NULL;
}

void log_describe(struct text *out) {
    text_append(out, "Usage: -Xlog[:[selections][:[output][:[decorators][:options]]]]\n"
                     "       -Xlog:disable\n\n"
                     "selections  a list of tag[+tag...][*][=level], or all[=level]; * also takes\n"
                     "            the tag sets that have more tags\n"
                     "output      stdout (the default), stderr or file=PATH, where %p is the\n"
                     "            process id and %t the time\n"
                     "options     filecount=N (5) and filesize=SIZE (20m) rotate a file\n\n"
                     "Levels (info is the default):");
    for (size_t i = 0; i < COUNT_OF(log_level_names); i++)
        text_printf(out, " %s", log_level_names[i]);
    text_append(out, "\n\nDecorators (uptime,level,tags by default, or none):\n");
    for (size_t i = 0; i < DECORATOR_COUNT; i++)
        text_printf(out, "  %s (%s)\n", decorators[i].name, decorators[i].short_name);
    text_append(out, "\nTag sets:\n");
    for (size_t set = 0; set < LOG_TAGS_COUNT; set++) {
        text_append(out, "  ");
        for (const char *next = log_tags_names[set]; *next; next++)
            text_append_char(out, (char)(*next == ',' ? '+' : *next));
        text_append_char(out, '\n');
    }
}
