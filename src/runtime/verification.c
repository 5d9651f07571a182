// verification.c: the VM as the verifier's host, and the choice between the two verifiers.
#include <stdlib.h>

#include "class/class_file.h"
#include "class/verifier/verifier.h"
#include "runtime/classes.h"
#include "runtime/exception.h"

// A few seconds' work.
#define STEP_LIMIT (UINT64_C(1) << 30)

struct vm_host {
    struct verifier_host host;
    struct thread *thread;
    struct loader *loader;
};

static const struct class *load(struct verifier_host *host, const char *text, size_t length) {
    struct vm_host *self = CONTAINER_OF(host, struct vm_host, host);
    AUTO_SYMBOL *name = symbol_acquire(text, length);
    return class_require(self->thread, self->loader, name);
}

static struct verdict run_verifier(struct thread *thread, struct class *class) {
    if (class->major_version < JAVA_6_VERSION) return verifier_infer_types(thread, class);
    struct vm_host host = {{load, STEP_LIMIT}, thread, class->loader};
    struct verdict verdict = verifier_check_types(&host.host, class);
    if (verdict.message && class->major_version == JAVA_6_VERSION) {
        // Its StackMapTable may be missing or wrong (JVMS 4.10). The first message is the better.
        struct verdict second_opinion = verifier_infer_types(thread, class);
        verdict.kind = second_opinion.kind;
        free(second_opinion.message);
    }
    return verdict;
}

bool class_verify(struct thread *thread, struct class *class) {
    struct verdict verdict = run_verifier(thread, class);
    if (verdict.kind == VERDICT_UNVERIFIABLE)
        throw_new(thread, JAVA_LANG(VerifyError), "%s", verdict.message);
    else if (verdict.kind == VERDICT_MALFORMED)
        throw_new(thread, JAVA_LANG(ClassFormatError), "%s", verdict.message);
    free(verdict.message);
    return verdict.kind == VERDICT_VALID;
}
