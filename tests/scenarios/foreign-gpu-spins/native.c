/* KERNEL_MS is how long each kernel takes. With CALLBACK, one wants the mutex that the waiter holds. */
#include <dlfcn.h>
#include <stdlib.h>

#include "scene.h"

static pthread_mutex_t buffers = PTHREAD_MUTEX_INITIALIZER;

static void recycle(void)
{
	pthread_mutex_lock(&buffers);
	pthread_mutex_unlock(&buffers);
}

NATIVE(first)
{
	void *driver = dlopen("./libdriver-stand-in.so", RTLD_NOW);
	void (*launch)(long) = dlsym(driver, "cuLaunchKernel");
	void (*call_back)(void (*)(void)) = dlsym(driver, "cuLaunchHostFunc");
	void (*synchronise)(void) = dlsym(driver, "cuStreamSynchronize");
	pthread_mutex_lock(&buffers);
	if (getenv("CALLBACK"))
		call_back(recycle);
	for (long milliseconds = strtol(getenv("KERNEL_MS") ?: "1", NULL, 10);;) {
		launch(milliseconds);
		synchronise(); // @wait
	}
}

NATIVE(second)
{
	usleep(400000);
	recycle();
}
