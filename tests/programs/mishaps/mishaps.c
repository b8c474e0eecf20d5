/* The native half of Mishaps.java. A macro makes it fail while it is loaded. */
#include <jni.h>
#include <stdlib.h>
#include <sys/mman.h>

struct session {
	volatile int users;
};

static struct session *volatile no_session;

#ifdef ABORT_IN_CONSTRUCTOR
__attribute__((constructor)) static void register_types(void)
{
	abort();
}
#endif

#ifdef FAULT_IN_CONSTRUCTOR
__attribute__((constructor)) static void register_types(void)
{
	no_session->users = 1;
}
#endif

#ifdef FAULT_IN_ONLOAD
JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved)
{
	no_session->users = 1;
	return JNI_VERSION_1_8;
}
#endif

JNIEXPORT jlong Java_Mishaps_open(JNIEnv *env, jclass owner)
{
	return (jlong)mmap(NULL, sizeof(struct session), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
	                   -1, 0);
}

JNIEXPORT void Java_Mishaps_use(JNIEnv *env, jclass owner, jlong session)
{
	((struct session *)session)->users++;
}

/* The page stays reserved, so that nothing else can take its place and hide the second call. */
JNIEXPORT void Java_Mishaps_destroy(JNIEnv *env, jclass owner, jlong session)
{
	((struct session *)session)->users = 0;
	mprotect((void *)session, sizeof(struct session), PROT_NONE);
}

JNIEXPORT jlong Java_Mishaps_allocate(JNIEnv *env, jclass owner)
{
	return (jlong)malloc(1000);
}

JNIEXPORT void Java_Mishaps_dispose(JNIEnv *env, jclass owner, jlong block)
{
	free((void *)block);
	no_session = NULL; /* keeps this frame on the stack */
}
