// image.h: the boot image, which holds the module graph that every plain start would build anew.
//
// The class library has hooks for taking its built-in loaders and boot layer from an archive. The
// image is a serial form of those objects and of the VM's module tables, so it serves every
// collector and both widths of reference. It holds nothing of the process that made it. Any doubt
// about an image means a plain start, which then writes a new one.
#pragma once

#include "runtime/object.h"

// CDS.initializeFromArchive: gives `holder` its object from the image, if it has one there.
void image_fill_holder(struct thread *thread, struct class *holder);
// CDS.defineArchivedModules, which the library calls only if it got its boot layer that way.
void image_define_modules(struct thread *thread);
// Called once the modules are defined. Writes an image if this start could have used one and did
// not. Under -Xshare:dump, writes it beside the VM and ends the process.
void image_refresh(void);
