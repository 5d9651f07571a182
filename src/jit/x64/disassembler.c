#include "jit/x64/disassembler.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>

// The structures in the headers are those of one version of the library.
static __typeof__(ZydisDisassembleIntel) *load_zydis(struct text *error) {
    AUTO_FREE char *name = xformat("libZydis.so.%u.%u", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
                                   ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    void *library = dlopen(name, RTLD_LAZY);
    void *function = library ? dlsym(library, "ZydisDisassembleIntel") : NULL;
    if (!function) text_printf(error, "(disassembly needs Zydis: %s)", dlerror());
    return function;
}

size_t disassemble(const uint8_t *code, size_t bytes, struct text *out) {
    static __typeof__(ZydisDisassembleIntel) *loaded;
    __typeof__(loaded) decode = LOAD_ACQUIRE(&loaded);
    if (!decode) STORE_RELEASE(&loaded, decode = load_zydis(out));
    if (!decode) return 0;
    ZydisDisassembledInstruction instruction;
    bool valid = ZYAN_SUCCESS(
        decode(ZYDIS_MACHINE_MODE_LONG_64, (uintptr_t)code, code, bytes, &instruction));
    text_append(out, valid ? instruction.text : "(not an instruction)");
    return valid ? instruction.info.length : 0;
}
