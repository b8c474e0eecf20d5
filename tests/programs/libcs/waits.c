/* No JVM: the waits of any C library. The first argument picks a scene, and a second has it run as pid 1.
 * Each thread is named after its function. */
#include "scene.h"

#include <assert.h>
#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#define THREAD(name)                          \
	static NOINLINE void name(void);      \
	static void *run_##name(void *unused) \
	{                                     \
		prctl(PR_SET_NAME, #name);    \
		name();                       \
		return NULL;                  \
	}                                     \
	static NOINLINE void name(void)
#define START(name) start(run_##name)

static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER, other = PTHREAD_MUTEX_INITIALIZER, checked;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER, gate_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t written = PTHREAD_RWLOCK_INITIALIZER, being_read = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static sem_t permits, has_begun;
static pthread_t joined;
static volatile int turn;

/* Its condition variable is not at its start, so only the right layout gives that address. */
static struct {
	char before[64];
	pthread_cond_t filled;
} queue = {.filled = PTHREAD_COND_INITIALIZER};
static pthread_cond_t gate = PTHREAD_COND_INITIALIZER;

/* Returns once the thread has called `begun`. */
static pthread_t start(void *(*body)(void *))
{
	pthread_t thread;
	pthread_create(&thread, NULL, body, NULL);
	sem_wait(&has_begun);
	return thread;
}

static void begun(void)
{
	sem_post(&has_begun);
}

static NOINLINE void stay(void)
{
	begun();
	pause();
}

#define HOLDER(name, take, release, lock) \
	THREAD(name)                      \
	{                                 \
		take(lock);               \
		stay();                   \
		release(lock);            \
	}
#define WAITER(name, take, release, lock) \
	THREAD(name)                      \
	{                                 \
		begun();                  \
		take(lock);               \
		release(lock);            \
	}

HOLDER(holds_plain, pthread_mutex_lock, pthread_mutex_unlock, &plain)
WAITER(wants_plain, pthread_mutex_lock, pthread_mutex_unlock, &plain)
HOLDER(holds_checked, pthread_mutex_lock, pthread_mutex_unlock, &checked)
WAITER(wants_checked, pthread_mutex_lock, pthread_mutex_unlock, &checked)
HOLDER(writes, pthread_rwlock_wrlock, pthread_rwlock_unlock, &written)
WAITER(second_writer, pthread_rwlock_wrlock, pthread_rwlock_unlock, &written)
WAITER(late_reader, pthread_rwlock_rdlock, pthread_rwlock_unlock, &written)
HOLDER(reads, pthread_rwlock_rdlock, pthread_rwlock_unlock, &being_read)
WAITER(late_writer, pthread_rwlock_wrlock, pthread_rwlock_unlock, &being_read)
HOLDER(holds_stream, flockfile, funlockfile, stderr)
WAITER(wants_permit, sem_wait, sem_post, &permits)

THREAD(prints)
{
	begun();
	fputs("late\n", stderr);
}

THREAD(consumes)
{
	pthread_mutex_lock(&queue_lock);
	begun();
	pthread_cond_wait(&queue.filled, &queue_lock);
	pthread_mutex_unlock(&queue_lock);
}

THREAD(arrives)
{
	begun();
	pthread_barrier_wait(&barrier);
}

THREAD(initialises)
{
	pthread_once(&once, stay);
}

THREAD(wants_once)
{
	begun();
	pthread_once(&once, stay);
}

THREAD(joins)
{
	begun();
	while (!__atomic_load_n(&joined, __ATOMIC_SEQ_CST))
		usleep(1000);
	pthread_join(joined, NULL);
}

/* It will take the mutex, and only then release it. */
THREAD(bystander)
{
	stay();
	pthread_mutex_lock(&plain);
	pthread_mutex_unlock(&plain);
}

static void all_waits(void)
{
	START(joins); /* first, so that its tid is 2 in a pid namespace of its own */
	__atomic_store_n(&joined, START(holds_plain), __ATOMIC_SEQ_CST);
	START(wants_plain);
	START(bystander);
	START(holds_checked);
	START(wants_checked);
	START(writes);
	START(second_writer);
	START(late_reader);
	START(reads);
	START(late_writer);
	START(holds_stream);
	START(prints);
	START(wants_permit);
	START(consumes);
	START(arrives);
	START(arrives);
	START(initialises);
	START(wants_once);
}

#define CROSSING(name, first, second)         \
	THREAD(name)                          \
	{                                     \
		pthread_mutex_lock(first);    \
		begun();                      \
		meet();                       \
		pthread_mutex_lock(second);   \
		pthread_mutex_unlock(second); \
		pthread_mutex_unlock(first);  \
	}
CROSSING(left, &plain, &other)
CROSSING(right, &other, &plain)
CROSSING(plain_first, &plain, &checked)
CROSSING(checked_first, &checked, &plain)

static void cycle(void)
{
	START(left);
	START(right);
}

static void mixed_cycle(void)
{
	START(plain_first);
	START(checked_first);
}

/* From relock.c, where that is linked in. */
__attribute__((weak)) void relock(pthread_mutex_t *mutex);

/* It has let go of the mutex that its code goes on to release. */
THREAD(lets_go)
{
	begun();
	pthread_mutex_lock(&checked);
	pthread_mutex_unlock(&checked);
	relock(&plain);
	pthread_mutex_unlock(&plain);
}

THREAD(keeps_plain)
{
	pthread_mutex_lock(&plain);
	stay();
}

THREAD(takes_both)
{
	pthread_mutex_lock(&checked);
	begun();
	pthread_mutex_lock(&plain);
	pthread_mutex_unlock(&plain);
	pthread_mutex_unlock(&checked);
}

static void relocked(void)
{
	START(keeps_plain);
	START(takes_both);
	START(lets_go);
}

THREAD(forgets)
{
	pthread_mutex_lock(&checked);
	begun();
}

static void abandoned(void)
{
	pthread_join(START(forgets), NULL);
	START(wants_checked);
}

static void inherit_priority(void)
{
	pthread_mutexattr_t inherits;
	pthread_mutexattr_init(&inherits);
	pthread_mutexattr_setprotocol(&inherits, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&plain, &inherits);
	pthread_mutex_init(&other, &inherits);
	pthread_mutex_init(&checked, &inherits);
}

static void inheriting_cycle(void)
{
	inherit_priority();
	cycle();
}

static void inheriting_abandoned(void)
{
	inherit_priority();
	abandoned();
}

THREAD(at_gate)
{
	pthread_mutex_lock(&gate_lock);
	begun();
	pthread_cond_wait(&gate, &gate_lock);
	pthread_mutex_unlock(&gate_lock);
}

THREAD(opens_gate)
{
	pthread_mutex_lock(&gate_lock);
	pthread_cond_broadcast(&gate);
	stay();
	pthread_mutex_unlock(&gate_lock);
}

/* A waiter's code goes on to release the mutex too, but only the thread that signalled holds it. */
static void broadcast(void)
{
	START(at_gate);
	START(at_gate);
	START(at_gate);
	START(opens_gate);
}

THREAD(waits_holding)
{
	pthread_mutex_lock(&plain);
	pthread_mutex_lock(&gate_lock);
	begun();
	pthread_cond_wait(&gate, &gate_lock);
	pthread_mutex_unlock(&gate_lock);
	pthread_mutex_unlock(&plain);
}

static void nested_wait(void)
{
	START(waits_holding);
	START(wants_plain);
}

THREAD(wakes_first)
{
	pthread_mutex_lock(&gate_lock);
	begun();
	pthread_cond_wait(&gate, &gate_lock);
	pthread_mutex_lock(&plain);
	pthread_mutex_unlock(&plain);
	pthread_mutex_unlock(&gate_lock);
}

static void init_checked(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t checks;
	pthread_mutexattr_init(&checks);
	pthread_mutexattr_settype(&checks, PTHREAD_MUTEX_ERRORCHECK);
	pthread_mutex_init(mutex, &checks);
}

/* musl lets its waiters go in the order in which they came. */
static void queue_at_gate(int between, bool checks)
{
	if (checks) {
		init_checked(&gate_lock);
		init_checked(&plain);
	}
	START(wakes_first);
	for (int i = 0; i < between; i++)
		START(at_gate);
	START(waits_holding);
	pthread_mutex_lock(&gate_lock);
	pthread_mutex_unlock(&gate_lock);
}

static void requeued(void)
{
	queue_at_gate(0, false);
	pthread_cond_broadcast(&gate);
}

static void requeued_checked(void)
{
	queue_at_gate(0, true);
	pthread_cond_broadcast(&gate);
}

static void behind_requeued(void)
{
	queue_at_gate(1, true);
	pthread_cond_broadcast(&gate);
}

/* The holder is not signalled, and so does not need the gate's lock yet. */
static void one_signalled(void)
{
	queue_at_gate(0, true);
	pthread_cond_signal(&gate);
}

static void none_signalled(void)
{
	queue_at_gate(1, true);
}

#ifdef __GLIBC__
THREAD(counts_memory)
{
	begun();
	malloc_stats();
}

THREAD(trims_memory)
{
	begun();
	while (usleep(1000) == 0)
		malloc_trim(0);
}

/* malloc_stats holds an arena's lock while it writes. */
static void allocator(void)
{
	int ends[2];
	assert(pipe2(ends, O_NONBLOCK) == 0);
	while (write(ends[1], "x", 1) == 1)
		continue;
	fcntl(ends[1], F_SETFL, 0);
	dup2(ends[1], STDERR_FILENO);
	START(trims_memory);
	START(trims_memory);
	START(counts_memory);
}
#endif

#ifdef __x86_64__
/* Like the code that starts a thread, it has no table, calls through a pointer, and is not seen to return. */
void dispatch(void (*handler)(void));
__asm__(".text\n"
        ".type dispatch, @function\n"
        "dispatch:\n"
        "push %rbx\n"
        "call *%rdi\n"
        "jmp *%rax\n"
        ".size dispatch, . - dispatch\n");

static void handle(void)
{
	stay();
	abort();
}

THREAD(dispatches)
{
	dispatch(handle);
	turn++;
}

static void dispatcher(void)
{
	START(dispatches);
}
#endif

static void on_abort(int number)
{
	stay();
}

THREAD(asserts)
{
	signal(SIGABRT, on_abort);
	assert(turn == 1);
}

static void aborts(void)
{
	START(asserts);
}

THREAD(takes_turns)
{
	begun();
	for (;;) {
		pthread_mutex_lock(&plain);
		pthread_mutex_lock(&checked);
		pthread_rwlock_wrlock(&written);
		usleep(20000);
		pthread_rwlock_unlock(&written);
		pthread_mutex_unlock(&checked);
		pthread_mutex_unlock(&plain);
		pthread_barrier_wait(&barrier);
	}
}

static void healthy(void)
{
	START(joins);
	__atomic_store_n(&joined, START(consumes), __ATOMIC_SEQ_CST);
	START(wants_permit);
	for (int i = 0; i < 3; i++)
		START(takes_turns);
}

static void inheriting_healthy(void)
{
	inherit_priority();
	healthy();
}

static const struct {
	const char *name;
	void (*set_up)(void);
} scenes[] = {
	{"all", all_waits},
	{"cycle", cycle},
	{"mixed-cycle", mixed_cycle},
	{"abandoned", abandoned},
	{"inheriting-cycle", inheriting_cycle},
	{"inheriting-abandoned", inheriting_abandoned},
	{"inheriting-healthy", inheriting_healthy},
	{"relocked", relocked},
	{"broadcast", broadcast},
	{"nested-wait", nested_wait},
	{"aborts", aborts},
	{"healthy", healthy},
	{"requeued", requeued},
	{"requeued-checked", requeued_checked},
	{"behind-requeued", behind_requeued},
	{"one-signalled", one_signalled},
	{"none-signalled", none_signalled},
#ifdef __GLIBC__
	{"allocator", allocator},
#endif
#ifdef __x86_64__
	{"dispatcher", dispatcher},
#endif
};

static void become_pid_1(void)
{
	assert(unshare(CLONE_NEWPID) == 0);
	if (fork() != 0)
		rest();
}

int main(int argc, char **argv)
{
	if (argc > 2)
		become_pid_1();
	init_checked(&checked);
	pthread_barrier_init(&barrier, NULL, 3);
	sem_init(&permits, 0, 0);
	sem_init(&has_begun, 0, 0);
	for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
		if (argc > 1 && strcmp(argv[1], scenes[i].name) == 0)
			scenes[i].set_up();
	assert(write(STDOUT_FILENO, "READY\n", 6) == 6); /* stdio would allocate */
	rest();
}
