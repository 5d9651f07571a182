// unsafe.h: faults in Unsafe's accesses to native memory.
#pragma once

#define UNSAFE "jdk/internal/misc/Unsafe"

// For the SIGBUS handler. If the calling thread was in such an access, as to a mapped file that has
// since been cut short, this does not return: the access throws InternalError instead.
void unsafe_recover_from_fault(void);
