#include <stdbool.h>

#include "scene.h"

static JavaVM *vm;
static bool thread_stays;

static void *listen_for_events(void *unused)
{
	JNIEnv *env;
	(*vm)->AttachCurrentThread(vm, (void **)&env, &(JavaVMAttachArgs){JNI_VERSION_1_6, "listener"});
	/* A line on standard input ends it. */
	if (thread_stays && read(STDIN_FILENO, &(char){0}, 1) <= 0)
		rest();
	return NULL;
}

JNIEXPORT void JNICALL Java_Main_startAttachedThread(JNIEnv *env, jclass main_class, jboolean stays)
{
	thread_stays = stays;
	(*env)->GetJavaVM(env, &vm);
	pthread_detach(start_thread("listener", listen_for_events, NULL));
}
