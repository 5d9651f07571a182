// dictionary.h: which class a name means to each loader, and the constraints between loaders
// (JVMS 5.3.4).
//
// Any thread may call these, in or out of a safe region.
#pragma once

#include "class/loader.h"

struct class *dictionary_find(struct loader *loader, const struct symbol *name);

enum dictionary_outcome { DICTIONARY_RECORDED, DICTIONARY_DUPLICATE, DICTIONARY_VIOLATION };

// Records that `loader` has loaded `class`. If it cannot, *obstacle is the class that the name
// already means, or is constrained to mean.
enum dictionary_outcome dictionary_record(struct loader *loader, struct class *class,
                                          struct class **obstacle);

// Constrains two loaders to agree on every class that `descriptor` names. Returns NULL, or the
// place in the descriptor of a type on which they cannot.
const char *dictionary_constrain(struct loader *first, struct loader *second,
                                 const struct symbol *descriptor);

// The caller of these holds class_table_lock. The first is for a loader that has just died.
void dictionary_forget_dead(struct loader *loader);
void dictionary_free(struct loader *loader);
