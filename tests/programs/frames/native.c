#include "scene.h"

JNIEXPORT void JNICALL Java_Main_viaNative(JNIEnv *env, jclass main_class, jobject end)
{
	jmethodID reach = (*env)->GetStaticMethodID(env, main_class, "reach", "(LScene$Body;)V");
	(*env)->CallStaticVoidMethod(env, main_class, reach, end);
}

NATIVE(rest)
{
	rest();
}
