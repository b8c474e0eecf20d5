#include "scene.h"

static pthread_mutex_t listeners_lock = PTHREAD_MUTEX_INITIALIZER;

static NOINLINE void notify_listener(JNIEnv *env, jclass listener)
{
	jmethodID on_event = (*env)->GetStaticMethodID(env, listener, "onEvent", "()V");
	(*env)->CallStaticVoidMethod(env, listener, on_event); // @upcall
}

NATIVE(dispatch)
{
	pthread_mutex_lock(&listeners_lock);
	notify_listener(env, main_class);
}

NATIVE(release)
{
	pthread_mutex_lock(&listeners_lock);
}
