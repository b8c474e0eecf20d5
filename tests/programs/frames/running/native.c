#include "scene.h"

JNIEXPORT jint JNICALL Java_Main_nativeLeaf(JNIEnv *env, jclass main_class, jint n)
{
	return n + 1;
}

JNIEXPORT jint JNICALL Java_Main_nativeCaller(JNIEnv *env, jclass main_class, jint n)
{
	static jmethodID callback;
	callback = callback ?: (*env)->GetStaticMethodID(env, main_class, "calledBack", "(I)I");
	return (*env)->CallStaticIntMethod(env, main_class, callback, n);
}
