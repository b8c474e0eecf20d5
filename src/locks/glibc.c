/* glibc's synchronisation objects on x86-64. Their layouts are part of its ABI, since static initialisers
 * are compiled into programs; what is private to it is checked before it is believed. */
#include <linux/futex.h>
#include <pthread.h>
#include <stddef.h>

#include "base/text.h"
#include "locks/futex.h"
#include "locks/libc.h"
#include "proc/sharers.h"
#include "stack/query.h"

#define TID_MAX (4 * 1024 * 1024)
#define CONTENDED 2

enum mutex_kind {
	MUTEX_ROBUST = 0x10,
	MUTEX_INHERITS_PRIORITY = 0x20,
	MUTEX_PROTECTS_PRIORITY = 0x40,
	MUTEX_KNOWN_BITS = 0x3f3,
};

/* A thread that started after the list was made is not in the snapshot, and has not ended. */
static bool has_unlisted_thread(const struct target *target, pid_t inner_tid)
{
	struct task_stat stat;
	if (!target_is_live(target))
		return false;
	if (!target->nested)
		return task_read_stat(target->proc_fd, inner_tid, &stat) >= 0 && stat.state != 'Z' &&
		       stat.state != 'X';
	/* Its tid here is unknown. The second read, which an abandoned lock needs, lists the threads again.
	 */
	return false;
}

/* In shared memory the owner may be a thread of any process. */
static void set_foreign_owner(struct futex_wait *futex, pid_t tid)
{
	struct task_status status;
	_cleanup_(closep) int proc_fd = proc_open(tid);
	if (futex->context->snapshot->target->nested)
		return;
	if (task_read_status(proc_fd, 0, &status) >= 0 && proc_live_thread(proc_fd, status.tgid) > 0)
		wait_set_process_owner(futex->context, futex->wait, status.tgid);
	else
		futex->wait->owner_state = OWNER_ENDED;
}

static bool crosses_namespaces(struct snapshot *snapshot, const struct mapping *mapping)
{
	const struct target *target = snapshot->target;
	if (!mapping || !mapping->shared || !target_is_live(target))
		return false;
	bool *answer = map_get(&snapshot->crosses_namespaces, mapping->inode);
	if (!answer) {
		answer = ARENA_NEW(&snapshot->arena, bool);
		*answer = mapping_crosses_namespaces(target->proc_fd, target->live_tid, mapping);
		map_put(&snapshot->crosses_namespaces, mapping->inode, answer);
	}
	return *answer;
}

static void set_owner_by_tid(struct futex_wait *futex, uint32_t tid)
{
	struct snapshot *snapshot = futex->context->snapshot;
	const struct mapping *mapping = maps_find(&snapshot->target->maps, futex->word);
	if (crosses_namespaces(snapshot, mapping))
		return;
	wait_set_owner(futex->wait, snapshot_find(snapshot, (pid_t)tid));
	if (futex->wait->owner || !tid || has_unlisted_thread(snapshot->target, (pid_t)tid))
		return;

	/* Two reads must agree on which thread it is that cannot be found. */
	futex->thread->lock_epoch = mapping && mapping->shared ? 0 : tid;
	if (tid > TID_MAX)
		futex->wait->owner_state = OWNER_INVALID;
	else if (!target_is_live(snapshot->target))
		/* A core does not say which memory was shared. */
		futex->wait->owner_state = futex->process_private ? OWNER_ENDED : OWNER_UNKNOWN;
	else if (mapping && mapping->shared)
		set_foreign_owner(futex, (pid_t)tid);
	else
		futex->wait->owner_state = OWNER_ENDED;
}

static bool read_mutex(struct futex_wait *futex, uint64_t address, struct __pthread_mutex_s *ret)
{
	return memory_read(futex->context->memory, address, ret, sizeof(*ret)) >= 0 &&
	       !(ret->__kind & ~MUTEX_KNOWN_BITS);
}

static uint32_t mutex_owner(const struct __pthread_mutex_s *mutex)
{
	return mutex->__kind & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY) ? mutex->__lock & FUTEX_TID_MASK
	                                                                : mutex->__owner;
}

#define MUTEX_FUNCTIONS \
	STRINGS("mutex_lock", "mutex_timedlock", "mutex_clocklock", "mtx_lock", "mtx_timedlock")

bool glibc_mutex(struct futex_wait *futex)
{
	struct __pthread_mutex_s mutex;
	if (!read_mutex(futex, futex->word, &mutex))
		return false;

	bool held = mutex.__owner > 0 && mutex.__owner <= TID_MAX && mutex.__nusers > 0;
	/* A condition variable's own wait is another command, so this one is for the mutex that it retakes.
	 */
	bool fits = futex->command == FUTEX_WAIT || !futex_is_in(futex, STRINGS("cond_", "cnd_", "sem_"));
	if (!(futex->command == FUTEX_LOCK_PI || futex->command == FUTEX_LOCK_PI2 ||
	      (mutex.__kind & MUTEX_ROBUST && futex->expected & FUTEX_WAITERS) ||
	      (mutex.__kind & MUTEX_PROTECTS_PRIORITY && (futex->expected & 3) == CONTENDED && held &&
	       fits) ||
	      (futex->expected == CONTENDED && held && fits)))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	set_owner_by_tid(futex, mutex_owner(&mutex));
	return true;
}

/* When the kernel refuses a priority-inheriting lock that would deadlock, glibc sleeps on a dummy word. The
 * mutex is then the one held mutex of that kind that its frames point to. */
static void find_refused_mutex(struct futex_wait *futex)
{
	const struct snapshot_thread *thread = futex->thread;
	uint64_t end = 0, found = 0;
	FOREACH (frame, thread->stack) {
		end = frame->base;
		if (!stack_frame_in_libc(frame))
			break;
	}

	struct __pthread_mutex_s mutex;
	uint32_t owner = 0;
	for (uint64_t at = thread->syscall.sp; at < MIN(end, futex->word); at += 8) {
		uint64_t pointer = memory_u64(futex->context->memory, at);
		if (pointer == found || !read_mutex(futex, pointer, &mutex) ||
		    !(mutex.__kind & MUTEX_INHERITS_PRIORITY) || mutex.__owner <= 0 ||
		    (uint32_t)mutex.__owner != mutex_owner(&mutex))
			continue;
		if (found)
			return;
		found = pointer;
		owner = mutex.__owner;
	}
	futex->wait->address = futex->word = found;
	futex->wait->inferred = found != 0;
	set_owner_by_tid(futex, owner);
}

/* In a mutex function, on something that is no properly held mutex. */
bool glibc_broken_mutex(struct futex_wait *futex)
{
	if (!futex_is_in(futex, MUTEX_FUNCTIONS))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	if (futex->expected == 0) {
		find_refused_mutex(futex);
		return true;
	}

	struct __pthread_mutex_s mutex = {0};
	if (!read_mutex(futex, futex->word, &mutex)) {
		futex->wait->owner_state = OWNER_INVALID;
	} else if (mutex.__owner) {
		set_owner_by_tid(futex, mutex.__owner);
		if (futex->wait->owner_state == OWNER_ENDED && !mutex.__nusers)
			futex->wait->owner_state = OWNER_INVALID;
	} else {
		/* A sound mutex has no owner for an instant as it changes hands, so only time can prove this.
		 */
		futex->wait->owner_state = OWNER_INVALID;
		futex->wait->inferred = true;
	}
	return true;
}

bool glibc_rwlock(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_rwlock_")))
		return false;

	/* A writer behind a writer waits on its own word, and all others on the one that tells the phase. */
	const uint32_t in_write_phase = 3, writer_holds = 3;
	bool writer = futex_is_in(futex, STRINGS("wrlock"));
	uint64_t lock = futex->word;
	if (futex->word % 8)
		lock -= offsetof(struct __pthread_rwlock_arch_t, __writers_futex);
	else if (writer || futex->expected == in_write_phase)
		lock -= offsetof(struct __pthread_rwlock_arch_t, __wrphase_futex);

	struct __pthread_rwlock_arch_t rwlock;
	futex->wait->kind = WAIT_RWLOCK;
	futex->wait->address = lock;
	if (memory_read(futex->context->memory, lock, &rwlock, sizeof(rwlock)) >= 0 &&
	    (rwlock.__readers & writer_holds) == writer_holds)
		set_owner_by_tid(futex, rwlock.__cur_writer);
	return true;
}

/* Sets the kind, and the address of an object whose futex word is at most `offset` bytes into it. */
static bool is_ownerless(struct futex_wait *futex, enum wait_kind kind, uint64_t offset)
{
	uint64_t variable = modules_symbol_at(&futex->context->snapshot->modules, futex->word).address;
	futex->wait->kind = kind;
	futex->wait->address = MAX(futex->word - offset, variable);
	return true;
}

bool glibc_condvar(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_cond_", "cnd_wait", "cnd_timedwait")))
		return false;
	/* Waiters alternate between the two words at its end, and its first word counts them. */
	is_ownerless(futex, WAIT_CONDVAR, 40 + futex->word % 8);
	futex->thread->wait_turn = memory_u64(futex->context->memory, futex->wait->address);
	return true;
}

bool glibc_barrier(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_barrier_wait")))
		return false;
	futex->thread->wait_turn = (uint64_t)futex->expected + 1;
	return is_ownerless(futex, WAIT_BARRIER, 4);
}

bool glibc_semaphore(struct futex_wait *futex)
{
	uint32_t waiters = memory_u32(futex->context->memory, futex->word + 4);
	bool fits = futex->command == FUTEX_WAIT_BITSET && futex->expected == 0 && waiters > 0 &&
	            waiters <= TID_MAX;
	return (fits || futex_is_in(futex, STRINGS("sem_wait", "sem_timedwait", "sem_clockwait"))) &&
	       is_ownerless(futex, WAIT_SEMAPHORE, 0);
}

bool glibc_join(struct futex_wait *futex)
{
	/* The kernel wakes the joiner through the word that holds the tid, and never as a private futex. */
	const struct snapshot_thread *joined =
		snapshot_find(futex->context->snapshot, (pid_t)futex->expected);
	bool fits = joined && !futex->process_private &&
	            memory_u32(futex->context->memory, futex->word) == futex->expected;
	if (!fits && !futex_is_in(futex, STRINGS("pthread_join", "join_np", "thrd_join")))
		return false;
	futex->wait->kind = WAIT_JOIN;
	wait_set_owner(futex->wait, fits ? joined : NULL);
	return true;
}

bool glibc_is_private_lock(const struct futex_wait *futex)
{
	return futex->command == FUTEX_WAIT && futex->expected == CONTENDED &&
	       futex_is_in(futex, STRINGS("lll_lock_wait_private"));
}

bool glibc_stdio_lock(struct futex_wait *futex)
{
	struct modules *modules = &futex->context->snapshot->modules;
	struct memory *memory = futex->context->memory;
	/* A word, a depth and the owner's pthread_t. */
	pid_t tid = glibc_is_private_lock(futex)
	                    ? libc_thread_tid(modules, memory_u64(memory, futex->word + 8))
	                    : -ENOENT;
	if (tid < 0)
		return false;

	static const char *const streams[][2] = {
		{"_IO_2_1_stdin_", "stdio lock of stdin"},
		{"_IO_2_1_stdout_", "stdio lock of stdout"},
		{"_IO_2_1_stderr_", "stdio lock of stderr"},
	};
	futex->wait->kind = WAIT_MUTEX;
	futex->wait->object = "stdio lock";
	for (size_t i = 0; i < ELEMENTS(streams); i++)
		if (memory_u64(memory, module_export(modules, futex->libc, streams[i][0]) +
		                               offsetof(FILE, _lock)) == futex->word)
			futex->wait->object = streams[i][1];
	set_owner_by_tid(futex, tid);
	if (tid == 0)
		futex->wait->owner_state = OWNER_ENDED;
	return true;
}

bool glibc_internal_lock(struct futex_wait *futex)
{
	if (!glibc_is_private_lock(futex))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	return true;
}
