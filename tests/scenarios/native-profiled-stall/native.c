#include "scene.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>

static pthread_mutex_t db_lock = PTHREAD_MUTEX_INITIALIZER, flush_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t flushed = PTHREAD_COND_INITIALIZER;

static void take_sample(int signal)
{
}

static void *signal_everyone(void *unused)
{
	for (DIR *tasks; (tasks = opendir("/proc/self/task")); usleep(25000)) {
		for (struct dirent *task; (task = readdir(tasks));)
			if (task->d_name[0] != '.')
				syscall(SYS_tgkill, getpid(), strtol(task->d_name, NULL, 10), SIGPROF);
		closedir(tasks);
	}
	return NULL;
}

NATIVE(first)
{
	sigaction(SIGPROF, &(struct sigaction){.sa_handler = take_sample, .sa_flags = SA_RESTART}, NULL);
	start_thread("profiler", signal_everyone, NULL);
	pthread_mutex_lock(&db_lock);
	meet();
	pthread_mutex_lock(&flush_lock);
	for (;;)
		pthread_cond_wait(&flushed, &flush_lock);
}

NATIVE(second)
{
	meet();
	pthread_mutex_lock(&db_lock);
}
