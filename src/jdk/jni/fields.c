// fields.c: reading and writing fields.
#include "jdk/jni/functions.h"

// A static field ignores `holder`.
static jvalue get_field(JNIEnv *env, jobject holder, jfieldID id) {
    ENTER_VM(env);
    const struct field *field = field_of_id(id);
    return jvalue_of_slot(thread, field->type, field_load(object_of_ref(holder), field));
}

static void set_field(JNIEnv *env, jobject holder, jfieldID id, jvalue value) {
    ENTER_VM(env);
    const struct field *field = field_of_id(id);
    field_store(object_of_ref(holder), field, slot_of_jvalue(field->type, value));
}

#define DEFINE_ACCESSORS(Name, c_type, member, type)                                       \
    static c_type Get##Name##Field(JNIEnv *env, jobject holder, jfieldID id) {             \
        return get_field(env, holder, id).member;                                          \
    }                                                                                      \
    static void Set##Name##Field(JNIEnv *env, jobject holder, jfieldID id, c_type value) { \
        set_field(env, holder, id, (jvalue){.member = value});                             \
    }

FOR_EACH_JNI_TYPE(DEFINE_ACCESSORS)

#define INSTALL_ACCESSORS(Name, ...)                           \
    table->GetStatic##Name##Field = INSTALL(Get##Name##Field); \
    table->SetStatic##Name##Field = INSTALL(Set##Name##Field);

void jni_install_fields(struct JNINativeInterface_ *table) {
    FOR_EACH_JNI_TYPE(INSTALL_ACCESSORS)
}
