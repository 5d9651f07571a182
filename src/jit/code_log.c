#include "jit/code_log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "base/text.h"
#include "jit/x64/disassembler.h"
#include "jit/x64/stubs.h"
#include "runtime/vm.h"

static void append_method(struct text *out, const struct method *method, int32_t osr_bci) {
    AUTO_FREE char *holder = class_external_name(method->holder);
    text_printf(out, "%s::%s", holder, method->name->text);
    if (osr_bci != NORMAL_ENTRY) text_printf(out, " @ %d", osr_bci);
}

// HotSpot's columns: milliseconds, id, then % for a loop entry, s for synchronized, ! for handlers.
static void print_compilation(const struct method *method, int32_t osr_bci, uint32_t id,
                              const char *event, const char *why) {
    if (!vm.flags.PrintCompilation) return;
    AUTO_TEXT line = {0};
    text_printf(&line, "%7d %4u %c%c%c       ", (int)(log_uptime_seconds(&vm.log) * 1000), id,
                osr_bci != NORMAL_ENTRY ? '%' : ' ', method->access & ACC_SYNCHRONIZED ? 's' : ' ',
                method_handler_count(method) ? '!' : ' ');
    append_method(&line, method, osr_bci);
    text_printf(&line, " (%u bytes)", method->code_length);
    if (event) text_printf(&line, "   %s: %s", event, why);
    log_print_stdout(&vm.log, "%s\n", text_string(&line));
}

void code_log_installed(const struct compiled_code *code) {
    print_compilation(code->method, code->osr_bci, code->id, NULL, NULL);
}

void code_log_retired(const struct compiled_code *code, const char *why) {
    print_compilation(code->method, code->osr_bci, code->id, "made not entrant", why);
}

void code_log_skipped(const struct compilation *compilation, uint32_t id, const char *why) {
    print_compilation(compilation->method, compilation->osr_bci, id, "COMPILE SKIPPED", why);
}

void code_log_deoptimized(const struct compiled_code *code, const struct scope *scope,
                          const char *why) {
    if (!vm.flags.TraceDeoptimization) return;
    AUTO_TEXT line = {0};
    append_method(&line, code->method, code->osr_bci);
    text_append(&line, " in ");
    append_method(&line, scope->method, NORMAL_ENTRY);
    log_print_stdout(&vm.log, "Deoptimized %u %s at bci %u, line %d: %s\n", code->id,
                     text_string(&line), scope->bci, method_line_number(scope->method, scope->bci),
                     why);
}

static void append_site(struct text *out, const struct compiled_code *code,
                        const struct site *site) {
    struct scope scope = read_scope(code->data + site->scope);
    text_printf(out, "  ; %s in ",
                site->flags & SITE_TRAP ? trap_reason_name(site->reason) : "call");
    append_method(out, scope.method, NORMAL_ENTRY);
    text_printf(out, " at bci %u", scope.bci);
}

void code_log_machine_code(const struct compiled_code *code) {
    AUTO_TEXT out = {0};
    append_method(&out, code->method, code->osr_bci);
    text_printf(&out, ": %u bytes of code at %p, with a frame of %u", code->code_bytes,
                (const void *)code->entry, code->frame_bytes);
    const struct site *site = code->sites, *sites_end = site + code->site_count;
    // Only constants and jump tables follow the hook.
    uint32_t end = code->hook_offset + CALL_BYTES;
    for (size_t offset = 0, length = 1; offset < end && length;) {
        const uint8_t *pc = code->entry + offset;
        text_printf(&out, "\n  %p  ", (const void *)pc);
        offset += length = disassemble(pc, end - offset, &out);
        if (site < sites_end && site->pc_offset == offset) append_site(&out, code, site++);
    }
    log_print_stdout(&vm.log, "%s\n", text_string(&out));
}

void code_log_write_perf_map(void) {
    AUTO_TEXT map = {0};
    text_printf(&map, "%lx %x stubs\n", (uintptr_t)stubs.start, stubs.bytes);
    pthread_mutex_lock(&jit_lock);
    for (const struct compiled_code *code = all_code; code; code = code->next) {
        text_printf(&map, "%lx %x ", (uintptr_t)code->entry, code->code_bytes);
        append_method(&map, code->method, code->osr_bci);
        text_append_char(&map, '\n');
    }
    pthread_mutex_unlock(&jit_lock);

    // Anyone can write to /tmp, so never open a file that is already there.
    AUTO_FREE char *path = xformat("/tmp/perf-%d.map", getpid());
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 || !os_write_all(file, map.bytes, map.length))
        log_print_stderr(&vm.log, "Could not write %s: %s\n", path, strerror(errno));
    if (file >= 0) close(file);
}
