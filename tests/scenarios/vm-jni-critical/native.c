#include "scene.h"

static pthread_mutex_t engine_lock = PTHREAD_MUTEX_INITIALIZER;

NATIVE(lockEngine)
{
	pthread_mutex_lock(&engine_lock); // @engine
}

JNIEXPORT void JNICALL Java_Main_compress(JNIEnv *env, jclass main_class, jbyteArray input)
{
	(*env)->GetPrimitiveArrayCritical(env, input, NULL);
	pthread_mutex_lock(&engine_lock);
}
