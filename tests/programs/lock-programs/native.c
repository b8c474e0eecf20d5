/* The pthread locks of class Pthread. They are never freed: a thread may be stuck on one for good. */
#include <errno.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define METHOD(type, name, ...) \
	JNIEXPORT type JNICALL Java_Pthread_##name(JNIEnv *env, jclass class, ##__VA_ARGS__)
#define WAKE_SIGNAL (SIGRTMIN + 4)
#define REPEATS 10000
#define NS_PER_SECOND 1000000000L

/* As in Step.Patience. */
enum patience {
	UNTIMED,
	TIMED,
	TRY
};

struct lock {
	bool is_rwlock;
	pthread_mutex_t mutex;
	pthread_rwlock_t rwlock;
};

/* A thread's call to a locking function. */
struct call {
	atomic_bool under_way;
	struct timespec deadline;
};

static _Thread_local struct call own_call;

static void *pointer(jlong handle)
{
	return (void *)(intptr_t)handle;
}

static void on_wake(int signal)
{
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved)
{
	struct sigaction action = {.sa_handler = on_wake};
	sigaction(WAKE_SIGNAL, &action, NULL);
	return JNI_VERSION_1_8;
}

static void init_mutex(pthread_mutex_t *mutex, const char *kind)
{
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	if (strcmp(kind, "recursive-mutex") == 0)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
	else if (strcmp(kind, "errorcheck-mutex") == 0)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
	else if (strcmp(kind, "robust-mutex") == 0)
		pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	else if (strcmp(kind, "pi-mutex") == 0)
		pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	else if (strcmp(kind, "mutex") != 0)
		abort();
	if (pthread_mutex_init(mutex, &attributes) != 0)
		abort();
	pthread_mutexattr_destroy(&attributes);
}

METHOD(jlong, allocate, jstring java_kind)
{
	struct lock *lock = calloc(1, sizeof(*lock));
	const char *kind = (*env)->GetStringUTFChars(env, java_kind, NULL);
	if (!lock || !kind)
		abort();
	lock->is_rwlock = strcmp(kind, "rwlock") == 0;
	if (lock->is_rwlock)
		pthread_rwlock_init(&lock->rwlock, NULL);
	else
		init_mutex(&lock->mutex, kind);
	(*env)->ReleaseStringUTFChars(env, java_kind, kind);
	return (intptr_t)lock;
}

static int lock_mutex(pthread_mutex_t *mutex, enum patience patience)
{
	if (patience == TRY)
		return pthread_mutex_trylock(mutex);
	if (patience == TIMED)
		return pthread_mutex_timedlock(mutex, &own_call.deadline);
	return pthread_mutex_lock(mutex);
}

static int lock_to_read(pthread_rwlock_t *rwlock, enum patience patience)
{
	if (patience == TRY)
		return pthread_rwlock_tryrdlock(rwlock);
	if (patience == TIMED)
		return pthread_rwlock_timedrdlock(rwlock, &own_call.deadline);
	return pthread_rwlock_rdlock(rwlock);
}

static int lock_to_write(pthread_rwlock_t *rwlock, enum patience patience)
{
	if (patience == TRY)
		return pthread_rwlock_trywrlock(rwlock);
	if (patience == TIMED)
		return pthread_rwlock_timedwrlock(rwlock, &own_call.deadline);
	return pthread_rwlock_wrlock(rwlock);
}

static struct timespec from_now(long millis)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	long nanos = now.tv_nsec + millis * 1000000;
	return (struct timespec){.tv_sec = now.tv_sec + nanos / NS_PER_SECOND,
	                         .tv_nsec = nanos % NS_PER_SECOND};
}

METHOD(jboolean, lock, jlong handle, jboolean read, jint patience, jlong millis)
{
	struct lock *lock = pointer(handle);
	int error;
	own_call.deadline = from_now(millis);
	own_call.under_way = true;
	if (!lock->is_rwlock)
		error = lock_mutex(&lock->mutex, patience);
	else if (read)
		error = lock_to_read(&lock->rwlock, patience);
	else
		error = lock_to_write(&lock->rwlock, patience);
	own_call.under_way = false;
	if (error == EOWNERDEAD)
		error = pthread_mutex_consistent(&lock->mutex);
	return error == 0;
}

METHOD(void, unlock, jlong handle)
{
	struct lock *lock = pointer(handle);
	if (lock->is_rwlock)
		pthread_rwlock_unlock(&lock->rwlock);
	else
		pthread_mutex_unlock(&lock->mutex);
}

METHOD(void, lockRepeatedly, jlong handle)
{
	struct lock *lock = pointer(handle);
	for (int i = 0; i < REPEATS; i++) {
		pthread_mutex_lock(&lock->mutex);
		pthread_mutex_unlock(&lock->mutex);
	}
}

METHOD(jint, ownTid)
{
	return gettid();
}

METHOD(jlong, ownCall)
{
	return (intptr_t)&own_call;
}

METHOD(jboolean, isUnderWay, jlong handle)
{
	struct call *call = pointer(handle);
	return call->under_way;
}

/* A timed lock cannot be interrupted, but it reads its deadline again after a signal. */
METHOD(void, expire, jlong handle, jint tid)
{
	struct call *call = pointer(handle);
	call->deadline.tv_sec = 1;
	tgkill(getpid(), tid, WAKE_SIGNAL);
}
