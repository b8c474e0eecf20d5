/* What every scenario's native side shares. */
#pragma once

#include <jni.h>
#include <pthread.h>
#include <unistd.h>

#ifdef __cplusplus
#define SCENE_LINKAGE extern "C"
#else
#define SCENE_LINKAGE
#endif

/* Defines the body of `static native void NAME()` in class Main. */
#define NATIVE(name) SCENE_LINKAGE JNIEXPORT void JNICALL Java_Main_##name(JNIEnv *env, jclass main_class)

#define NOINLINE __attribute__((noinline))

static inline pthread_t start_thread(const char *name, void *(*body)(void *), void *argument)
{
	pthread_t thread;
	pthread_create(&thread, NULL, body, argument);
	pthread_setname_np(thread, name);
	return thread;
}

/* Returns once a second thread has called it too. */
static inline void meet(void)
{
	static int arrived;
	__atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < 2)
		usleep(1000);
}

static inline __attribute__((noreturn)) void rest(void)
{
	for (;;)
		pause();
}
