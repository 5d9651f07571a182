// verifier.h: bytecode verification, as linking asks for it.
#pragma once

#include "class/class.h"

// Verifies the class's methods, unless the flags or its origin exempt it. It may load classes and
// run their loaders. Throws VerifyError, ClassFormatError, or what loading threw.
bool class_verify(struct thread *thread, struct class *class);
