// elf_symbols.h: names for code addresses, static functions included, which dladdr does not know.
#pragma once

#include "base/base.h"

// Copies the name of the function that lies at `offset` from the start of the loaded library or
// position-independent program. Allocates nothing, so a signal handler may call it.
bool elf_function_at(const char *path, size_t offset, char *name, size_t name_bytes);
