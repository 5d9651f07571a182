// library_math.h: StrictMath's native functions, which the JDK layer finds for the compiler.
#pragma once

// The JNI function of the method with this name. It uses neither its JNIEnv nor its class.
void *library_math_function(const char *name);
