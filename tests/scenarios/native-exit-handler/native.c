#include "scene.h"

#include <stdlib.h>

static pthread_mutex_t sink_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t logger;

static void *write_logs(void *unused)
{
	pthread_mutex_lock(&sink_lock);
	return unused;
}

static void stop_logger(void)
{
	pthread_join(logger, NULL);
}

NATIVE(quit)
{
	pthread_mutex_lock(&sink_lock);
	logger = start_thread("logger", write_logs, NULL);
	atexit(stop_logger);
	exit(1);
}
