// class_build.h: from an accepted class file to a struct class, in two steps.
//
// The mirror is allocated between them: the first says how large it is, and the second needs the
// roots that only a mirror can keep alive.
#pragma once

#include "class/class_file.h"
#include "class/loader.h"

struct heap;

// Called once, before any class is built. `entry` is the first value of every method's.
void class_model_init(struct heap *heap, const void *entry);
extern const void *first_method_entry;

// `outline` has the name, loader, group, package, flags, traits and supertypes. The file's bytes
// must live as long as the class. `privileged` honours the JDK's annotations for the VM.
struct class *class_build(const struct class *outline, const struct class_file *file,
                          bool privileged);
// An array class, whose component's supertypes already have theirs. `object` is java.lang.Object.
struct class *class_build_array(struct class *component, struct class *object,
                                struct class **interfaces);
struct class *class_build_primitive(enum type type, const struct class *object);

// Gives the class its type id and its dispatch tables. False if there are no ids left.
bool class_complete(struct class *class);

// Releases what a class holds outside its group's arena: symbols and its type id.
void class_discard(struct class *class);
