// member.c: Field, Method, Constructor, Parameter and RecordComponent objects.
//
// The first three are filled in without running a constructor, which would only store its
// arguments.
#include "jdk/reflect/member.h"

#include "jdk/entry.h"
#include "jdk/reflect/values.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/resolve.h"
#include "runtime/string.h"

#define FIELD_CLASS "java/lang/reflect/Field"
KNOWN_CLASS(field_class, FIELD_CLASS);
KNOWN_FIELD(field_holder, FIELD_CLASS, "clazz");
KNOWN_FIELD(field_slot, FIELD_CLASS, "slot");
KNOWN_FIELD(field_name, FIELD_CLASS, "name");
KNOWN_FIELD(field_type, FIELD_CLASS, "type");
KNOWN_FIELD(field_modifiers, FIELD_CLASS, "modifiers");
KNOWN_FIELD(field_trusted_final, FIELD_CLASS, "trustedFinal");
KNOWN_FIELD(field_signature, FIELD_CLASS, "signature");
KNOWN_FIELD(field_annotations, FIELD_CLASS, "annotations");

// Method and Constructor each declare these, at different offsets.
struct executable_fields {
    uint32_t (*holder)(void), (*slot)(void), (*modifiers)(void);
    uint32_t (*parameters)(void), (*exceptions)(void), (*signature)(void);
    uint32_t (*annotations)(void), (*parameter_annotations)(void);
};

#define KNOWN_EXECUTABLE(kind, class_name)                                          \
    KNOWN_CLASS(kind##_class, class_name);                                          \
    KNOWN_FIELD(kind##_holder, class_name, "clazz");                                \
    KNOWN_FIELD(kind##_slot, class_name, "slot");                                   \
    KNOWN_FIELD(kind##_modifiers, class_name, "modifiers");                         \
    KNOWN_FIELD(kind##_parameters, class_name, "parameterTypes");                   \
    KNOWN_FIELD(kind##_exceptions, class_name, "exceptionTypes");                   \
    KNOWN_FIELD(kind##_signature, class_name, "signature");                         \
    KNOWN_FIELD(kind##_annotations, class_name, "annotations");                     \
    KNOWN_FIELD(kind##_parameter_annotations, class_name, "parameterAnnotations");  \
    static const struct executable_fields kind##_fields = {                         \
        kind##_holder,     kind##_slot,      kind##_modifiers,   kind##_parameters, \
        kind##_exceptions, kind##_signature, kind##_annotations, kind##_parameter_annotations}

#define METHOD_CLASS "java/lang/reflect/Method"
KNOWN_EXECUTABLE(constructor, "java/lang/reflect/Constructor");
KNOWN_EXECUTABLE(method, METHOD_CLASS);
KNOWN_FIELD(method_name, METHOD_CLASS, "name");
KNOWN_FIELD(method_result, METHOD_CLASS, "returnType");
KNOWN_FIELD(method_default, METHOD_CLASS, "annotationDefault");

#define PARAMETER_CLASS "java/lang/reflect/Parameter"
KNOWN_CLASS(parameter_class, PARAMETER_CLASS);
KNOWN_METHOD(parameter_constructor, PARAMETER_CLASS, "<init>",
             "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V");

#define COMPONENT_CLASS "java/lang/reflect/RecordComponent"
KNOWN_CLASS(component_class, COMPONENT_CLASS);
KNOWN_FIELD(component_holder, COMPONENT_CLASS, "clazz");
KNOWN_FIELD(component_name, COMPONENT_CLASS, "name");
KNOWN_FIELD(component_type, COMPONENT_CLASS, "type");
KNOWN_FIELD(component_accessor, COMPONENT_CLASS, "accessor");
KNOWN_FIELD(component_signature, COMPONENT_CLASS, "signature");
KNOWN_FIELD(component_annotations, COMPONENT_CLASS, "annotations");
KNOWN_FIELD(component_type_annotations, COMPONENT_CLASS, "typeAnnotations");

#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define TYPE_ANNOTATIONS "RuntimeVisibleTypeAnnotations"

struct object *reflect_field(struct thread *thread, const struct field *field) {
    HANDLE_SCOPE(thread);
    const struct class *holder = field->holder;
    struct handle *result = handle_new(thread, new_instance(thread, field_class(thread)));
    if (!deref(result)) return NULL;
    set_ref_field(deref(result), field_holder(), class_mirror(holder));
    FIELD(int32_t, deref(result), field_slot()) = (int32_t)(field - holder->fields);
    FIELD(int32_t, deref(result), field_modifiers()) = field->access & FIELD_MODIFIERS;
    FIELD(bool, deref(result), field_trusted_final()) = field_is_trusted_final(field);
    bool filled =
        fill_field(thread, result, field_name(), string_intern_symbol(thread, field->name)) &&
        fill_field(thread, result, field_type(),
                   descriptor_mirror(thread, holder, field->descriptor->text)) &&
        fill_field(thread, result, field_signature(),
                   attribute_string(thread, holder, field->attributes, "Signature")) &&
        fill_field(thread, result, field_annotations(),
                   attribute_bytes(thread, holder, field->attributes, ANNOTATIONS));
    return filled ? deref(result) : NULL;
}

struct field *reflected_field(struct object *field) {
    const struct class *holder = mirror_class(ref_field(field, field_holder()));
    return &holder->fields[FIELD(int32_t, field, field_slot())];
}

static struct object *exception_mirrors(struct thread *thread, const struct method *method) {
    HANDLE_SCOPE(thread);
    struct index_list list = attribute_indices(method->holder, method->attributes, "Exceptions");
    struct handle *array =
        handle_new(thread, new_array_of(thread, core_classes.class, (int32_t)list.count));
    for (unsigned i = 0; i < list.count && !thread->exception; i++)
        fill_element(thread, array, (int32_t)i,
                     mirror_or_null(resolve_class(thread, method->holder, index_list_at(list, i))));
    return thread->exception ? NULL : deref(array);
}

static bool fill_executable(struct thread *thread, struct handle *result,
                            const struct executable_fields *fields, const struct method *method) {
    const struct class *holder = method->holder;
    set_ref_field(deref(result), fields->holder(), class_mirror(holder));
    FIELD(int32_t, deref(result), fields->slot()) = (int32_t)(method - holder->methods);
    FIELD(int32_t, deref(result), fields->modifiers()) = method->access & METHOD_MODIFIERS;
    return fill_field(thread, result, fields->parameters(),
                      parameter_mirrors(thread, holder, method->descriptor)) &&
           fill_field(thread, result, fields->exceptions(), exception_mirrors(thread, method)) &&
           fill_field(thread, result, fields->signature(),
                      attribute_string(thread, holder, method->attributes, "Signature")) &&
           fill_field(thread, result, fields->annotations(),
                      attribute_bytes(thread, holder, method->attributes, ANNOTATIONS)) &&
           fill_field(thread, result, fields->parameter_annotations(),
                      attribute_bytes(thread, holder, method->attributes,
                                      "RuntimeVisibleParameterAnnotations"));
}

static struct object *new_constructor(struct thread *thread, const struct method *method) {
    HANDLE_SCOPE(thread);
    struct handle *result = handle_new(thread, new_instance(thread, constructor_class(thread)));
    bool filled = deref(result) && fill_executable(thread, result, &constructor_fields, method);
    return filled ? deref(result) : NULL;
}

static struct object *new_method(struct thread *thread, const struct method *method) {
    HANDLE_SCOPE(thread);
    const struct class *holder = method->holder;
    struct handle *result = handle_new(thread, new_instance(thread, method_class(thread)));
    bool filled =
        deref(result) && fill_executable(thread, result, &method_fields, method) &&
        fill_field(thread, result, method_name(), string_intern_symbol(thread, method->name)) &&
        fill_field(thread, result, method_result(),
                   descriptor_mirror(thread, holder, descriptor_result(method->descriptor))) &&
        fill_field(thread, result, method_default(),
                   attribute_bytes(thread, holder, method->attributes, "AnnotationDefault"));
    return filled ? deref(result) : NULL;
}

struct object *reflect_method(struct thread *thread, const struct method *method) {
    return method_is_initializer(method) ? new_constructor(thread, method)
                                         : new_method(thread, method);
}

static const struct executable_fields *fields_of(const struct object *executable) {
    bool is_method = class_of(executable)->name == SYMBOL(METHOD_CLASS);
    return is_method ? &method_fields : &constructor_fields;
}

struct object *reflected_parameter_types(struct object *executable) {
    return ref_field(executable, fields_of(executable)->parameters());
}

struct method *reflected_method(struct object *executable) {
    const struct executable_fields *fields = fields_of(executable);
    const struct class *holder = mirror_class(ref_field(executable, fields->holder()));
    return &holder->methods[FIELD(int32_t, executable, fields->slot())];
}

// Declared members

static bool field_is_listed(const struct field *field, bool public_only) {
    return !(field->traits & FIELD_INJECTED) && (!public_only || (field->access & ACC_PUBLIC));
}

JVM_EXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv *env, jclass of, jboolean public_only) {
    ENTER_VM(env);
    struct class *class = class_of_ref(of);
    if (!class_link(thread, class)) return NULL;
    int32_t count = 0;
    for (uint32_t i = 0; i < class->field_count; i++)
        count += field_is_listed(&class->fields[i], public_only);
    struct handle *array = handle_new(thread, new_array_of(thread, field_class(thread), count));
    for (int32_t i = 0, next = 0; next < count && !thread->exception; i++)
        if (field_is_listed(&class->fields[i], public_only))
            fill_element(thread, array, next++, reflect_field(thread, &class->fields[i]));
    return local_ref(thread, deref(array));
}

static bool method_is_listed(const struct method *method, bool constructors, bool public_only) {
    if ((method->traits & METHOD_INJECTED) || (public_only && !(method->access & ACC_PUBLIC)))
        return false;
    return constructors ? method->name == SYMBOL("<init>") : !method_is_initializer(method);
}

static jobjectArray declared_executables(JNIEnv *env, jclass of, bool constructors,
                                         bool public_only) {
    ENTER_VM(env);
    struct class *class = class_of_ref(of);
    if (!class_link(thread, class)) return NULL;
    int32_t count = 0;
    for (unsigned i = 0; i < class->method_count; i++)
        count += method_is_listed(&class->methods[i], constructors, public_only);
    struct class *kind = constructors ? constructor_class(thread) : method_class(thread);
    struct handle *array = handle_new(thread, new_array_of(thread, kind, count));
    for (int32_t i = 0, next = 0; next < count && !thread->exception; i++)
        if (method_is_listed(&class->methods[i], constructors, public_only))
            fill_element(thread, array, next++, reflect_method(thread, &class->methods[i]));
    return local_ref(thread, deref(array));
}

JVM_EXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv *env, jclass of, jboolean public_only) {
    return declared_executables(env, of, false, public_only);
}

JVM_EXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv *env, jclass of,
                                                         jboolean public_only) {
    return declared_executables(env, of, true, public_only);
}

JVM_EXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv *env, jobject reflected) {
    ENTER_VM(env);
    const struct field *field = reflected_field(object_of_ref(reflected));
    return local_ref(thread,
                     attribute_bytes(thread, field->holder, field->attributes, TYPE_ANNOTATIONS));
}

JVM_EXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv *env, jobject reflected) {
    ENTER_VM(env);
    const struct method *method = reflected_method(object_of_ref(reflected));
    return local_ref(thread,
                     attribute_bytes(thread, method->holder, method->attributes, TYPE_ANNOTATIONS));
}

// Parameters

// `entry` is a u2 name and u2 flags. The JVMS leaves checking the name to reflection.
static struct object *new_parameter(struct thread *thread, struct handle *executable,
                                    const struct class *holder, const uint8_t *entry,
                                    int32_t position) {
    HANDLE_SCOPE(thread);
    struct handle *name = NULL;
    unsigned name_index = read_u2(entry);
    if (name_index) {
        if (!check_constant(thread, holder, name_index, TAG_BIT(CONSTANT_UTF8))) return NULL;
        name =
            handle_new(thread, string_intern_symbol(thread, constant_symbol(holder, name_index)));
        if (!deref(name)) return NULL;
    }
    return CONSTRUCT(thread, parameter_constructor(thread), ref_slot(deref(name)),
                     int_slot(read_u2(entry + 2)), ref_slot(deref(executable)), int_slot(position));
}

JVM_EXPORT jobjectArray JVM_GetMethodParameters(JNIEnv *env, jobject reflected) {
    ENTER_VM(env);
    struct handle *executable = handle_of_ref(thread, reflected);
    const struct method *method = reflected_method(deref(executable));
    struct bytes body = attribute_find(method->holder, method->attributes, "MethodParameters");
    if (!body.data) return NULL;
    int32_t count = body.data[0];
    struct handle *array = handle_new(thread, new_array_of(thread, parameter_class(thread), count));
    const uint8_t *entry = body.data + 1;
    for (int32_t i = 0; i < count && !thread->exception; i++, entry += 4)
        fill_element(thread, array, i, new_parameter(thread, executable, method->holder, entry, i));
    return local_ref(thread, deref(array));
}

// Records

static struct object *new_accessor(struct thread *thread, const struct class *record,
                                   const struct symbol *name, const struct symbol *type) {
    AUTO_FREE char *descriptor = xformat("()%s", type->text);
    const struct symbol *known = symbol_find(descriptor, type->length + 2u);
    const struct method *accessor = known ? class_find_method(record, name, known) : NULL;
    return accessor ? new_method(thread, accessor) : NULL;
}

// `entry` is a u2 name, a u2 descriptor and a table of attributes.
static struct object *new_component(struct thread *thread, const struct class *record,
                                    const uint8_t *entry) {
    HANDLE_SCOPE(thread);
    const struct symbol *name = constant_symbol(record, read_u2(entry));
    const struct symbol *type = constant_symbol(record, read_u2(entry + 2));
    const uint8_t *attributes = entry + 4;
    struct handle *result = handle_new(thread, new_instance(thread, component_class(thread)));
    bool filled =
        deref(result) && fill_field(thread, result, component_holder(), class_mirror(record)) &&
        fill_field(thread, result, component_name(), string_intern_symbol(thread, name)) &&
        fill_field(thread, result, component_type(),
                   descriptor_mirror(thread, record, type->text)) &&
        fill_field(thread, result, component_accessor(),
                   new_accessor(thread, record, name, type)) &&
        fill_field(thread, result, component_signature(),
                   attribute_string(thread, record, attributes, "Signature")) &&
        fill_field(thread, result, component_annotations(),
                   attribute_bytes(thread, record, attributes, ANNOTATIONS)) &&
        fill_field(thread, result, component_type_annotations(),
                   attribute_bytes(thread, record, attributes, TYPE_ANNOTATIONS));
    return filled ? deref(result) : NULL;
}

JVM_EXPORT jobjectArray JVM_GetRecordComponents(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    const struct class *record = class_of_ref(of);
    if (!(record->traits & CLASS_RECORD)) return NULL;
    const uint8_t *body = attribute_find(record, record->attributes, "Record").data;
    int32_t count = read_u2(body);
    struct handle *array = handle_new(thread, new_array_of(thread, component_class(thread), count));
    const uint8_t *entry = body + 2;
    for (int32_t i = 0; i < count && !thread->exception; i++, entry = attributes_end(entry + 4))
        fill_element(thread, array, i, new_component(thread, record, entry));
    return local_ref(thread, deref(array));
}
