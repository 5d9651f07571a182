#include "jdk/jni/functions.h"

struct JNINativeInterface_ jni_functions;

void jni_init(void) {
    jni_references_init();
    jni_install_arrays(&jni_functions);
    jni_install_calls(&jni_functions);
    jni_install_classes(&jni_functions);
    jni_install_exceptions(&jni_functions);
    jni_install_fields(&jni_functions);
    jni_install_invocation(&jni_functions);
    jni_install_natives(&jni_functions);
    jni_install_objects(&jni_functions);
    jni_install_references(&jni_functions);
    jni_install_strings(&jni_functions);
}
