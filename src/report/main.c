// main.c: tenure-report, which turns GC logs into one self-contained page, or into JSON.

#include <err.h>
#include <getopt.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "report/figures.h"
#include "report/log_files.h"

enum { BAD_USAGE = 2 };

// From assets.S.
extern const char page_html[], page_script[], chart_library[];

static const char usage[] =
    "Usage: tenure-report LOG... (-o PAGE.html | --json [-o FILE])\n"
    "Reads the GC logs of Tenure or HotSpot 8 or 17, and shows their runs side by side.\n"
    "The rotated parts of a run (LOG.0, LOG.1, ...) are found by themselves.\n";

static void add_run(const char *path, struct text *runs) {
    struct summary *summary = summary_new();
    struct parser parser = parser_start(summary_add, summary);
    unsigned file_count;
    AUTO_TEXT error = {0};
    if (!log_files_read(path, &parser, &file_count, &error)) errx(EXIT_FAILURE, "%s", error.bytes);
    if (!summary->events && *parser.collector) errx(EXIT_FAILURE, "%s records no collection", path);
    if (!summary->events)
        errx(EXIT_FAILURE,
             "%s is not a GC log: it needs lines from -Xlog:gc or -XX:+PrintGC, uncompressed and "
             "in UTF-8",
             path);
    figures_print(path, file_count, &parser, summary, runs);
    summary_free(summary);
}

static bool same_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static void write_output(const char *path, bool as_json, const char *runs) {
    FILE *out = path ? fopen(path, "we") : stdout;
    if (!out) err(EXIT_FAILURE, "cannot create %s", path);
    if (as_json)
        fprintf(out, "%s\n", runs);
    else
        fprintf(out,
                "%s<script id=\"runs\" "
                "type=\"application/json\">%s</script>\n<script>%s</script>\n<script>%s</script>\n",
                page_html, runs, chart_library, page_script);
    if (ferror(out) | fclose(out)) err(EXIT_FAILURE, "cannot write %s", path ?: "the output");
}

int main(int count, char **arguments) {
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    setlocale(LC_CTYPE, "C.UTF-8");
    const char *output = NULL;
    bool as_json = false, valid = true;
    for (int option; (option = getopt_long(count, arguments, "o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o': output = optarg; break;
        case 'j': as_json = true; break;
        case 'h': fputs(usage, stdout); return EXIT_SUCCESS;
        default: valid = false;
        }
    }
    if (!valid || optind == count || (!output && !as_json)) {
        fputs(usage, stderr);
        return BAD_USAGE;
    }
    AUTO_TEXT runs = {0};
    text_append_char(&runs, '[');
    for (int i = optind; i < count; i++) {
        if (output && same_file(output, arguments[i]))
            errx(BAD_USAGE, "the output would replace the log %s", output);
        add_run(arguments[i], &runs);
    }
    text_append_char(&runs, ']');
    write_output(output, as_json, runs.bytes);
    return EXIT_SUCCESS;
}
