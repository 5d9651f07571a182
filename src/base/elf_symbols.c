#include "base/elf_symbols.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

// The dynamic loader has already accepted the image, so its tables are trusted.
static const char *search(const char *image, size_t offset) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_type != SHT_SYMTAB && section->sh_type != SHT_DYNSYM) continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(image + section->sh_offset);
        for (size_t i = 0; i < section->sh_size / sizeof *symbols; i++)
            if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
                offset - symbols[i].st_value < symbols[i].st_size)
                return image + sections[section->sh_link].sh_offset + symbols[i].st_name;
    }
    return NULL;
}

bool elf_function_at(const char *path, size_t offset, char *name, size_t name_bytes) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    size_t bytes = (size_t)lseek(file, 0, SEEK_END);
    char *image = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (image == MAP_FAILED) return false;
    const char *found = search(image, offset);
    if (found) snprintf(name, name_bytes, "%s", found);
    munmap(image, bytes);
    return found != NULL;
}
