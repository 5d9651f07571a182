// image_file.h: where images are kept, and how one is known to be safe, whole and current.
#pragma once

#include "base/text.h"

enum image_place {
    IMAGE_BESIDE_VM, // made when Tenure is built or installed
    IMAGE_IN_CACHE,  // the user's own, made when that one is missing or out of date
};

// Malloc'ed. NULL if the user has no home.
char *image_path(enum image_place place);

struct image_file {
    const uint32_t *contents; // NULL if the file is missing or unfit
    void *mapping;
    size_t bytes;
};

struct image_file image_file_open(enum image_place place);
void image_file_close(struct image_file *file);
// Replaces the file in one step. On failure, returns false with errno set.
bool image_file_write(enum image_place place, const struct text *contents);
