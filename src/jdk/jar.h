// jar.h: reading the boot loader's jars, which are mapped and stay so.
//
// The JDK's libzip is not used, because it never returns from a damaged deflate stream.
#pragma once

#include "class/class.h"

struct jar;

// Returns NULL if the file is not a zip archive of less than 4 GB.
struct jar *jar_open(const char *path);
// Returns the malloc'ed contents, or no data if the member is absent or damaged. Any thread may
// call it.
struct bytes jar_read(const struct jar *jar, const char *name);
