#include "scene.h"

#include <signal.h>

static pthread_t volunteer;
static volatile sig_atomic_t awake;

NATIVE(volunteer)
{
	volunteer = pthread_self();
}

/* From outside, this is a thread that was unparked and has yet to get back to Java, as for want of a CPU. */
static void stay_runnable(int signal)
{
	for (;;)
		awake = 1;
}

NATIVE(keepVolunteerAwake)
{
	signal(SIGUSR1, stay_runnable);
	pthread_kill(volunteer, SIGUSR1);
	while (!awake)
		usleep(1000);
}
