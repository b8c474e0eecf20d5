#include "postmortem/dumps/native-waits.h"

#include "base/text.h"

/* A name must start with one of these, once the prefixes of glibc's aliases are gone. */
// clang-format off
static const struct native_wait waits[] = {
	{WAIT_MUTEX, true, "mutex=",
		STRINGS("pthread_mutex_timedlock", "pthread_mutex_clocklock")},
	{WAIT_MUTEX, false, "mutex=",
		STRINGS("pthread_mutex_lock", "lll_lock_wait", "NonPI::MutexLock")},
	{WAIT_RWLOCK, true, "rwlock=",
		STRINGS("pthread_rwlock_timed", "pthread_rwlock_clock")},
	{WAIT_RWLOCK, false, "rwlock=",
		STRINGS("pthread_rwlock_rdlock", "pthread_rwlock_wrlock")},
	{WAIT_CONDVAR, true, "cond=",
		STRINGS("pthread_cond_timedwait", "pthread_cond_clockwait")},
	{WAIT_CONDVAR, false, "cond=",
		STRINGS("pthread_cond_wait", "std::condition_variable::wait(")},
	{WAIT_SEMAPHORE, true, "sem=",
		STRINGS("sem_timedwait", "sem_clockwait")},
	{WAIT_SEMAPHORE, false, "sem=",
		STRINGS("sem_wait", "new_sem_wait")},
	{WAIT_BARRIER, false, "barrier=",
		STRINGS("pthread_barrier_wait")},
	{WAIT_ONCE, false, NULL,
		STRINGS("pthread_once", "cxa_guard_acquire")},
	{WAIT_JOIN, true, "threadid=",
		STRINGS("pthread_timedjoin_np", "pthread_clockjoin_np")},
	{WAIT_JOIN, false, "threadid=",
		STRINGS("pthread_join", "pthread_clockjoin_ex", "pthread_timedjoin_ex")},
	{WAIT_SLEEP, true, NULL,
		STRINGS("nanosleep", "clock_nanosleep", "usleep", "sleep", "pause")},
	{WAIT_CHILD, false, NULL,
		STRINGS("waitpid", "waitid", "wait4")},
	{WAIT_FILE_LOCK, false, NULL,
		STRINGS("flock", "lockf")},
	{WAIT_IO, false, NULL,
		STRINGS("epoll_wait", "epoll_pwait", "poll", "ppoll", "select", "pselect", "accept", "connect",
			"recv", "send", "read", "write", "ioctl", "sigwait", "sigtimedwait", "rt_sigtimedwait")},
	{WAIT_FUTEX, false, NULL,
		STRINGS("futex_")},
};
// clang-format on

/* "___pthread_mutex_lock", "__GI___libc_read" */
static const char *without_alias_prefixes(const char *name)
{
	while (true) {
		name += strspn(name, "_");
		const char *rest = starts_with(name, "GI_") ?: starts_with(name, "libc_");
		if (!rest)
			return name;
		name = rest;
	}
}

const struct native_wait *native_wait_in(const struct frame *frame)
{
	if (frame->kind != FRAME_NATIVE || frame->origin != ORIGIN_SYSTEM || !frame->function)
		return NULL;
	const char *name = without_alias_prefixes(frame->function);
	for (size_t i = 0; i < ELEMENTS(waits); i++)
		if (starts_with_any(name, waits[i].functions))
			return &waits[i];
	return NULL;
}

/* A thread that is in the very function that takes a lock has not had to wait for it. */
static bool only_takes_lock(const struct frame *frame, size_t depth)
{
	return !depth && contains(frame->function, "pthread_mutex_");
}

bool native_wait_decode(struct dump_thread *thread)
{
	/* One wait is built on another, and the outermost is the one that the program asked for. */
	const struct native_wait *found = NULL;
	for (size_t i = 0; i < thread->model.frames.count; i++) {
		const struct frame *frame = thread->model.frames.items[i];
		if (frame->signal_return || (frame->origin != ORIGIN_SYSTEM && (frame->function || i)))
			break;
		if (!only_takes_lock(frame, i))
			found = native_wait_in(frame) ?: found;
	}
	if (!found)
		return false;
	thread->wait = (struct wait){.kind = found->kind, .timed = found->timed};
	if (found->argument) {
		thread->wait.address = thread->native_wanted.id;
		thread->wait.object = thread->native_wanted.class;
	}
	return true;
}
