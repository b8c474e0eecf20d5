/* Preloaded into a JVM, it gives the answer of a system that has no threads left. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

/* Only the launcher's thread starts. The real limit does not bind root, and counts a user's other processes.
 */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
	static int started;
	typeof(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
	return started++ ? EAGAIN : real(thread, attributes, run, argument);
}
