// dependencies.h: finding the code whose assumptions a new class or call-site target breaks.
#pragma once

#include "jit/compilation.h"

struct compiled_code;

// For the kinds that concern classes. The caller is running, so that no class is unloaded.
bool assumption_holds(const struct assumption *assumption);

// The caller is running and holds jit_lock. Registering fails if an assumption no longer holds.
bool dependencies_register(struct compiled_code *code);
void dependencies_unregister(struct compiled_code *code);
