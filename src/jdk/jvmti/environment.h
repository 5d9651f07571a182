// environment.h: the part of JVMTI that the JDK's libinstrument uses.
//
// Environments are only ever appended to their list, and are never freed, so any thread may walk it
// with no lock. Each other function of the interface returns JVMTI_ERROR_NOT_AVAILABLE.
#pragma once

#include <jvmti.h>

#include "jdk/entry.h"

struct environment {
    jvmtiEnv functions; // first: a jvmtiEnv * is the address of this
    struct environment *next;
    void *storage;
    pthread_key_t thread_storage;
    jvmtiCapabilities capabilities;
    jvmtiEventVMInit vm_init;
    jvmtiEventClassFileLoadHook load_hook;
    bool vm_init_enabled, load_hook_enabled;
};

extern struct environment *first_environment;
#define FOR_EACH_ENVIRONMENT(each)                                          \
    for (struct environment *each = LOAD_ACQUIRE(&first_environment); each; \
         each = LOAD_ACQUIRE(&each->next))

// JVMTI_PHASE_ONLOAD while the command line's agents are being loaded, and otherwise live.
extern jvmtiPhase jvmti_phase;

// JavaVM.GetEnv, for a version that is not one of JNI's.
jint jvmti_get_environment(void **result, jint version);

#define INSTALL_JVMTI(function) (table->function = function)
void jvmti_install_classes(struct jvmtiInterface_1_ *table);
void jvmti_install_redefinition(struct jvmtiInterface_1_ *table);

// Takes the thread's exception, and returns the error that stands for it.
jvmtiError jvmti_error_for_exception(struct thread *thread);
