// identity.h: what the VM tells tools about how it was started. Both return malloc'ed text.
#pragma once

// The VM's options, with spaces between them.
char *joined_options(void);
// The class library's java.version, once it has booted. Reaches no safepoint.
char *library_version(void);
