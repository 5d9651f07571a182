#include "mock_client.h"

#include <regex.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "base/text.h"

static struct text output;
static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;

static void capture(UNUSED void *context, UNUSED int file, const char *text) {
    LOCK_SCOPE(&output_lock);
    text_append(&output, text);
}

bool mock_has_logged(const char *text) {
    LOCK_SCOPE(&output_lock);
    return strstr(text_string(&output), text);
}

bool mock_log_matches(const char *pattern) {
    regex_t regex;
    CHECK(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE) == 0, "bad pattern %s",
          pattern);
    LOCK_SCOPE(&output_lock);
    bool matches = regexec(&regex, text_string(&output), 0, NULL, 0) == 0;
    regfree(&regex);
    return matches;
}

void mock_forget_log(void) {
    LOCK_SCOPE(&output_lock);
    text_free(&output);
}

static void visit_thread_roots(struct mutator *mutator, struct root_visitor *visitor) {
    struct mock_thread *thread = CONTAINER_OF(mutator, struct mock_thread, mutator);
    for (int i = 0; i < MOCK_ROOTS; i++) visit_root(visitor, &thread->roots[i]);
}

static void root_set_died(void *context, struct root_set *set) {
    struct mock_heap *mock = context;
    mock->last_dead_set = set;
    mock->dead_sets++;
}

static void apply_option(struct mock_heap *mock, char *option) {
    AUTO_TEXT error = {0};
    if (strncmp(option, "log:", 4) == 0) {
        CHECK(log_configure(&mock->log, option + 4, &error), "%s", text_string(&error));
        return;
    }
    const struct flag *flag = flag_find(strsep(&option, "="));
    CHECK(flag && option, "a test gave an unknown flag, or no value");
    CHECK(flag_parse(&mock->flags, flag, option, FLAG_COMMAND_LINE, &error), "%s",
          text_string(&error));
}

struct layout mock_node_layout(void) {
    static const uint32_t offsets[] = {MOCK_SECOND, MOCK_FIRST};
    return (struct layout){.kind = LAYOUT_FIXED,
                           .instance_bytes = MOCK_NODE_BYTES,
                           .reference_offsets = offsets,
                           .reference_count = COUNT_OF(offsets)};
}

static struct layout layout_for(enum mock_type type) {
    static const uint32_t large[] = {MOCK_FIRST, MOCK_SECOND, MOCK_LARGE_FAR};
    static const uint32_t reference[] = {MOCK_FIRST, MOCK_SECOND, MOCK_REFERENT, MOCK_DISCOVERED,
                                         MOCK_NEXT};
    struct layout layout = mock_node_layout();
    switch (type) {
    case MOCK_NODE: return layout;
    case MOCK_BYTES: return (struct layout){.kind = LAYOUT_PRIMITIVE_ARRAY};
    case MOCK_ARRAY: return (struct layout){.kind = LAYOUT_REFERENCE_ARRAY};
    case MOCK_LARGE:
        layout.instance_bytes = MOCK_LARGE_BYTES;
        layout.reference_offsets = large;
        layout.reference_count = COUNT_OF(large);
        return layout;
    case MOCK_SIZED:
        layout.kind = LAYOUT_SIZED;
        layout.instance_bytes = MOCK_SIZED_BYTES;
        layout.total_bytes_offset = MOCK_SIZED_TOTAL;
        layout.trailing_count_offset = MOCK_SIZED_COUNT;
        layout.owner_offset = MOCK_SIZED_OWNER;
        return layout;
    default:
        return (struct layout){.kind = LAYOUT_SOFT_REFERENCE + (type - MOCK_SOFT),
                               .instance_bytes = MOCK_REFERENCE_BYTES,
                               .reference_offsets = reference,
                               .reference_count = COUNT_OF(reference),
                               .referent_offset = MOCK_REFERENT,
                               .discovered_offset = MOCK_DISCOVERED,
                               .next_offset = MOCK_NEXT,
                               .timestamp_offset = MOCK_TIMESTAMP};
    }
}

struct mock_heap *mock_try_open(const char *options, char **error) {
    struct mock_heap *mock = xcalloc(1, sizeof *mock);
    flags_init(&mock->flags);
    log_init(&mock->log);
    mock->log.console = capture;
    mock_forget_log();
    AUTO_FREE char *copy = xstrdup(options);
    for (char *rest = copy, *option; (option = strsep(&rest, " "));)
        if (*option) apply_option(mock, option);

    struct heap_client client = {
        .visit_thread_roots = visit_thread_roots, .root_set_died = root_set_died, .context = mock};
    mock->heap = heap_create(&mock->flags, &mock->log, &client, error);
    if (!mock->heap) {
        log_destroy(&mock->log);
        free(mock);
        return NULL;
    }
    for (enum mock_type type = 0; type < MOCK_TYPE_COUNT; type++) {
        struct layout layout = layout_for(type);
        mock->types[type] = layout_register(mock->heap, &layout);
    }
    mock_attach(mock, &mock->main);
    return mock;
}

struct mock_heap *mock_open(const char *options_format, ...) {
    AUTO_TEXT options = {0};
    va_list arguments;
    va_start(arguments, options_format);
    text_vprintf(&options, options_format, arguments);
    va_end(arguments);
    char *error;
    struct mock_heap *mock = mock_try_open(text_string(&options), &error);
    CHECK(mock, "%s: %s", text_string(&options), error);
    return mock;
}

void mock_close(struct mock_heap *mock) {
    mutator_detach(&mock->main.mutator);
    heap_destroy(mock->heap);
    log_destroy(&mock->log);
    free(mock);
}

void mock_attach(struct mock_heap *mock, struct mock_thread *thread) {
    *thread = (struct mock_thread){.mock = mock};
    mutator_attach(mock->heap, &thread->mutator);
}

struct object *mock_new(struct mock_thread *thread, enum mock_type type, int32_t length) {
    struct mutator *mutator = &thread->mutator;
    uint32_t id = thread->mock->types[type];
    if (type == MOCK_BYTES) return mutator_allocate_array(mutator, id, length, 0);
    if (type == MOCK_ARRAY)
        return mutator_allocate_array(mutator, id, length, mutator->format.bytes_log2);

    size_t bytes = layout_for(type).instance_bytes;
    if (type != MOCK_SIZED) return mutator_allocate(mutator, id, bytes);
    bytes = align_up(bytes + (size_t)length * mutator->format.bytes, OBJECT_ALIGNMENT);
    struct object *object = mutator_allocate(mutator, id, bytes);
    if (object) {
        *(int32_t *)object_field(object, MOCK_SIZED_TOTAL) = (int32_t)bytes;
        *(int32_t *)object_field(object, MOCK_SIZED_COUNT) = length;
    }
    return object;
}

struct object *mock_new_reference(struct mock_thread *thread, enum mock_type type, int referent) {
    struct object *reference = mock_new(thread, type, 0);
    if (!reference) return NULL;
    mock_set(thread, reference, MOCK_REFERENT, thread->roots[referent]);
    *(int64_t *)object_field(reference, MOCK_TIMESTAMP) = heap_soft_clock_ms(thread->mock->heap);
    return reference;
}
