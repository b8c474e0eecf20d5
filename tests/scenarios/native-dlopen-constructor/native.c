#include "scene.h"

#include <dlfcn.h>

static void *probe_driver(void *unused)
{
	return dlopen("libm.so.6", RTLD_NOW);
}

__attribute__((constructor)) static void register_descriptors(void)
{
	pthread_join(start_thread("prober", probe_driver, NULL), NULL);
}
