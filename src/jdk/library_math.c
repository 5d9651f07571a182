// library_math.c: finding StrictMath's natives, so that compiled code can call them directly.
#include "jit/intrinsics/library_math.h"

#include "base/base.h"
#include "jdk/library.h"

void *library_math_function(const char *name) {
    AUTO_FREE char *symbol = xformat("Java_java_lang_StrictMath_%s", name);
    return libjava_find(symbol);
}
