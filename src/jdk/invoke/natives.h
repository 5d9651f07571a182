// natives.h: MethodHandleNatives, the class through which the VM and java.lang.invoke talk.
#pragma once

#include "runtime/native.h"

#define HANDLE_NATIVES "java/lang/invoke/MethodHandleNatives"
#define HANDLE_NATIVE(function, name) BUILTIN(function, HANDLE_NATIVES, name, NULL)
