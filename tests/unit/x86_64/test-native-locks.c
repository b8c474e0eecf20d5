/* The decoders of native waits, over made-up memory. */
#include <fcntl.h>
#include <pthread.h>

#include "locks/glibc/layout.h"
#include "locks/libcs.h"
#include "made-up-memory.h"
#include "stack/crash.h"

enum {
	WAITER = 2,
	OWNER = 7,
	GONE = 9,
};

#ifdef __GLIBC__
_Static_assert(sizeof(struct glibc_mutex) <= sizeof(pthread_mutex_t), "");
_Static_assert(offsetof(struct glibc_mutex, kind) == offsetof(pthread_mutex_t, __data.__kind), "");
_Static_assert(offsetof(struct glibc_rwlock, writer) == offsetof(pthread_rwlock_t, __data.__cur_writer), "");
_Static_assert(offsetof(struct glibc_rwlock, preference) == offsetof(pthread_rwlock_t, __data.__flags), "");
_Static_assert(FILE_LOCK_OFFSET == offsetof(FILE, _lock), "");
#endif

/* In a process that also has the thread OWNER. */
static struct puppet *add_waiter(struct world *world)
{
	call(add_thread(world, OWNER), ENGINE, "flush");
	return call(add_thread(world, WAITER), ENGINE, "query");
}

static struct puppet *wait_for_mutex(struct world *world, struct glibc_mutex mutex)
{
	uint64_t address = add_symbol(world, ENGINE, "engine_lock");
	poke_bytes(world, address, &mutex, sizeof(mutex));
	return sleep_on(add_waiter(world), "pthread_mutex_lock", address, mutex.word);
}

static void assert_mutex(struct glibc_mutex mutex, const char *wanted)
{
	WORLD(world);
	assert_waits(wait_for_mutex(world, mutex), wanted);
}

static void a_mutex_names_its_owner(void **state)
{
	assert_mutex((struct glibc_mutex){CONTENDED, .owner = OWNER, .users = 1}, "mutex engine_lock by 7");
	assert_mutex((struct glibc_mutex){CONTENDED, .owner = WAITER, .users = 1}, "mutex engine_lock by 2");
	assert_mutex((struct glibc_mutex){CONTENDED, .owner = GONE, .users = 1}, "mutex engine_lock ended");
	assert_mutex((struct glibc_mutex){FUTEX_WAITERS | OWNER, .users = 1, .kind = MUTEX_ROBUST},
	             "mutex engine_lock by 7");
}

/* glibc stores the owner just after it has won the word, and never in an elided mutex. */
static void a_mutex_without_an_owner_is_not_damaged(void **state)
{
	const int elided = 0x100, later_flag = 0x4000;
	assert_mutex((struct glibc_mutex){CONTENDED}, "mutex engine_lock");
	assert_mutex((struct glibc_mutex){CONTENDED, .kind = elided}, "mutex engine_lock");
	assert_mutex((struct glibc_mutex){CONTENDED, .owner = -5, .kind = later_flag}, "mutex engine_lock");
	assert_mutex((struct glibc_mutex){CONTENDED, .owner = -5}, "mutex engine_lock invalid");
	assert_mutex((struct glibc_mutex){CONTENDED, .owner = GONE}, "mutex engine_lock invalid");
}

/* The kernel writes the winner's tid into the word before the winner wakes. */
static void the_winner_of_an_inheriting_mutex_does_not_wait_for_itself(void **state)
{
	WORLD(world);
	struct puppet *waiter =
		wait_for_mutex(world, (struct glibc_mutex){OWNER, .kind = MUTEX_INHERITS_PRIORITY});
	waiter->syscall.arguments[1] = FUTEX_LOCK_PI_PRIVATE;
	assert_waits(waiter, "mutex engine_lock by 7");
	poke(world, waiter->syscall.arguments[0], uint32_t, WAITER);
	assert_waits(waiter, "mutex engine_lock");
}

static void the_owner_of_a_mutex_that_another_process_may_share_has_not_ended(void **state)
{
	WORLD(world);
	struct puppet *waiter =
		wait_for_mutex(world, (struct glibc_mutex){CONTENDED, .owner = GONE, .users = 1});
	waiter->syscall.arguments[1] = FUTEX_WAIT;
	assert_waits(waiter, "mutex engine_lock");
}

static void a_lock_is_read_as_the_library_that_the_thread_sleeps_in_lays_it_out(void **state)
{
	WORLD(world);
	struct puppet *waiter =
		wait_for_mutex(world, (struct glibc_mutex){CONTENDED, .owner = OWNER, .users = 1});
	assert_int_equal(wait_of(call(waiter, "/lib/ld-musl-x86_64.so.1", "pthread_mutex_lock"))->owner, 0);
	assert_waits(call(waiter, LIBC, "syscall"), "futex engine_lock");
}

static void a_rwlock_names_its_writer_only_if_the_rest_agrees(void **state)
{
	WORLD(world);
	uint64_t lock = add_symbol(world, ENGINE, "table_lock");
	poke(world, lock, struct glibc_rwlock, RWLOCK_WRITER_HOLDS, .phase_word = 3, .writer_word = 3,
	     .writer = OWNER);
	struct puppet *reader = sleep_on(add_waiter(world), "pthread_rwlock_rdlock",
	                                 lock + offsetof(struct glibc_rwlock, phase_word), 3);
	struct puppet *writer = sleep_on(add_thread(world, 3), "pthread_rwlock_wrlock",
	                                 lock + offsetof(struct glibc_rwlock, writer_word), 3);
	assert_waits(reader, "rwlock table_lock by 7");
	assert_waits(writer, "rwlock table_lock by 7");

	poke(world, lock + offsetof(struct glibc_rwlock, zero), uint32_t, 1);
	assert_waits(reader, "rwlock table_lock");
}

static void both_words_of_a_condition_variable_are_one_object(void **state)
{
	WORLD(world);
	uint64_t condvar = allocate(world, sizeof(struct glibc_condvar)), words = condvar + 40;
	poke(world, condvar, struct glibc_condvar, .waits_begun = 12);
	struct puppet *first = sleep_on(add_waiter(world), "pthread_cond_wait", words, 0);
	struct puppet *second = sleep_on(add_thread(world, 3), "pthread_cond_timedwait", words + 4, 0);
	second->syscall.arguments[3] = allocate(world, sizeof(struct timespec));
	assert_waits(first, "condvar");
	assert_waits(second, "condvar timed");
	assert_int_equal(first->thread.wait.address, condvar);
	assert_int_equal(second->thread.wait.address, condvar);
	assert_int_equal(first->thread.wait_turn, 12);
}

static void a_waiters_arguments_show_that_a_vendor_has_moved_the_words(void **state)
{
	WORLD(world);
	uint64_t mutex = allocate(world, 128), condvar = mutex + 64;
	poke(world, mutex, struct glibc_mutex, .users = 1);
	struct puppet *waiter =
		sleep_on(add_waiter(world), "pthread_cond_wait", condvar + CONDVAR_MOVED_WORDS_OFFSET, 0);
	poke(world, waiter->sp, struct glibc_cancel_buffer, .condvar = condvar, .mutex = mutex);
	assert_int_equal(wait_of(waiter)->address, condvar);
}

static void semaphores_and_barriers_have_no_owner(void **state)
{
	WORLD(world);
	assert_waits(sleep_on(add_waiter(world), "sem_wait", add_symbol(world, ENGINE, "slots"), 0),
	             "semaphore slots");
	uint64_t word = add_symbol(world, ENGINE, "gate") + offsetof(struct glibc_barrier, word);
	assert_waits(sleep_on(add_thread(world, 3), "pthread_barrier_wait", word, 0), "barrier gate");
}

static uint64_t add_pthread(struct world *world, pid_t tid)
{
	uint64_t pthread = allocate(world, PTHREAD_SIZE_MAX), specific = pthread + PTHREAD_SPECIFIC_OFFSET;
	poke(world, specific, uint64_t, specific - PTHREAD_FIRST_BLOCK_SIZE);
	poke(world, pthread + PTHREAD_TID_OFFSET, pid_t, tid);
	return pthread;
}

/* From glibc 2.43 on, a joiner waits for a state, 2, to change. That is also a container's first thread. */
static void a_join_takes_its_owner_from_the_threads_record_and_not_from_the_word(void **state)
{
	WORLD(world);
	uint64_t pthread = add_pthread(world, OWNER), word = pthread + 1576;
	poke(world, word, uint32_t, WAITER);
	struct puppet *joiner = sleep_on(add_waiter(world), "pthread_join", word, WAITER);
	joiner->syscall.arguments[1] = FUTEX_WAIT_BITSET;
	assert_waits(joiner, "join by 7");
	poke(world, pthread + PTHREAD_SPECIFIC_OFFSET, uint64_t, 0);
	assert_waits(joiner, "join");
}

static void a_stdio_lock_names_its_stream_and_its_owner(void **state)
{
	WORLD(world);
	uint64_t lock = allocate(world, sizeof(struct glibc_stdio_lock)), pthread = add_pthread(world, OWNER);
	poke(world, lock, struct glibc_stdio_lock, CONTENDED, 1, pthread);
	poke(world, add_symbol(world, LIBC, "_IO_2_1_stderr_") + FILE_LOCK_OFFSET, uint64_t, lock);
	struct puppet *waiter =
		sleep_on(call(add_waiter(world), LIBC, "fputs"), "__lll_lock_wait_private", lock, CONTENDED);
	assert_waits(waiter, "mutex stdio lock of stderr by 7");
	poke(world, pthread + PTHREAD_TID_OFFSET, pid_t, 0);
	assert_waits(waiter, "mutex stdio lock of stderr ended");
}

static void the_loaders_lock_has_a_name(void **state)
{
	WORLD(world);
	uint64_t lock = add_symbol(world, "/lib64/ld-linux-x86-64.so.2", "_rtld_global") + 64;
	poke(world, lock, struct glibc_mutex, CONTENDED, 1, OWNER, 1, MUTEX_RECURSIVE);
	assert_waits(sleep_on(add_waiter(world), "pthread_mutex_lock", lock, CONTENDED),
	             "mutex loader lock by 7");
}

static void run_once_routine(struct world *world, pid_t tid, uint64_t control)
{
	struct puppet *runner = call(add_thread(world, tid), LIBC, "pthread_once");
	poke(world, runner->sp, uint64_t, control);
	call(runner, ENGINE, "initialise");
}

static void an_owner_is_inferred_only_if_one_stack_is_inside(void **state)
{
	WORLD(world);
	uint64_t control = add_symbol(world, ENGINE, "once");
	struct puppet *waiter = sleep_on(add_waiter(world), "pthread_once", control, ONCE_IN_PROGRESS);
	run_once_routine(world, 3, control + 4);
	assert_waits(waiter, "once once");
	run_once_routine(world, 4, control);
	assert_waits(waiter, "once once by 4 inferred");
	run_once_routine(world, 5, control);
	assert_waits(waiter, "once once");
}

static void system_calls_give_their_objects_and_time_limits(void **state)
{
	WORLD(world);
	struct puppet *thread = call(add_waiter(world), LIBC, "poll");
	uint64_t buffer = allocate(world, 64);
	assert_waits(thread, "nothing");
	block_in(thread, read, 5);
	assert_waits(thread, "io descriptor 5");
	block_in(thread, epoll_wait, 6, buffer, 1, -1);
	assert_waits(thread, "io descriptor 6");
	block_in(thread, wait4, 4242);
	assert_waits(thread, "child process 4242");
	block_in(thread, waitid, 0, 0);
	assert_waits(thread, "child");
	block_in(thread, fcntl, 8, F_SETLKW);
	assert_waits(thread, "file-lock descriptor 8");
	block_in(thread, fcntl, 8, F_GETFL);
	assert_waits(thread, "kernel");

	poke_bytes(world, buffer, "/run/fifo", sizeof("/run/fifo"));
	block_in(thread, openat, AT_FDCWD, buffer);
	assert_waits(thread, "io /run/fifo");
	block_in(thread, poll, 0, 0, 250);
	assert_waits(thread, "sleep timed");
	assert_int_equal(thread->thread.wait_limit_us, 250000);

	/* As a stop leaves a poll of one descriptor. */
	poke(world, buffer, int, 9);
	block_in(thread, restart_syscall, buffer, 1, -1);
	assert_waits(thread, "io descriptor 9");
}

static void an_abort_has_the_message_that_glibc_kept(void **state)
{
	WORLD(world);
	const char message[] = "free(): double free detected\n";
	uint64_t record = allocate(world, 64);
	poke_bytes(world, record + 4, message, sizeof(message));
	poke(world, add_symbol(world, LIBC, "__abort_msg"), uint64_t, record);
	struct puppet *thread = call(add_waiter(world), LIBC, "abort");
	walk(thread);
	struct crash *crash = crash_read(&world->snapshot, &thread->thread);
	libc_explain_abort(&world->snapshot, &thread->thread, crash);
	assert_string_equal(crash->reason, "free(): double free detected");
	assert_string_equal(crash->frame->function, "query");
}

static void the_allocators_lock_is_held_by_the_thread_that_is_held_up_inside_it(void **state)
{
	WORLD(world);
	struct puppet *waiter = sleep_on(call(add_waiter(world), LIBC, "malloc"), "__lll_lock_wait_private",
	                                 allocate(world, 16), CONTENDED);
	assert_waits(waiter, "mutex malloc arena lock");
	block_in(call(call(add_thread(world, 3), LIBC, "malloc_stats"), LIBC, "write"), write, 2);
	assert_waits(waiter, "mutex malloc arena lock by 3 inferred");
}

static void a_static_guard_is_held_by_the_thread_that_came_back_from_acquiring_it(void **state)
{
	WORLD(world);
	const char *cxx = "/lib/libstdc++.so.6";
	uint64_t guard = add_symbol(world, ENGINE, "guard");
	struct puppet *runner = call(add_thread(world, 3), ENGINE, "instance");
	/* lea guard(%rip), %rdi */
	poke(world, runner->pc, uint8_t[3], 0x48, 0x8d, 0x3d);
	poke(world, runner->pc + 3, uint32_t, guard - (runner->pc + 7));
	struct puppet *waiter = call(call(add_waiter(world), ENGINE, "instance"), cxx, "__cxa_guard_acquire");
	assert_waits(sleep_on(waiter, "syscall", guard, 1), "once guard");
	call(runner, ENGINE, "construct");
	assert_waits(waiter, "once guard by 3 inferred");
}

static void a_spinner_waits_for_the_lock_in_its_first_argument(void **state)
{
	WORLD(world);
	struct puppet *spinner = call(add_waiter(world), LIBC, "pthread_spin_lock");
	poke(world, spinner->pc, uint8_t[4], 0xf0, 0xff, 0x0f, 0xc3); /* lock decl (%rdi); ret */
	assert_waits(spinner, "nothing");
	register_set(&spinner->others, CPU_FIRST_ARGUMENT, add_symbol(world, ENGINE, "ring_lock"));
	assert_waits(spinner, "spin ring_lock");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mutex_names_its_owner),
		cmocka_unit_test(a_mutex_without_an_owner_is_not_damaged),
		cmocka_unit_test(the_winner_of_an_inheriting_mutex_does_not_wait_for_itself),
		cmocka_unit_test(the_owner_of_a_mutex_that_another_process_may_share_has_not_ended),
		cmocka_unit_test(a_lock_is_read_as_the_library_that_the_thread_sleeps_in_lays_it_out),
		cmocka_unit_test(a_waiters_arguments_show_that_a_vendor_has_moved_the_words),
		cmocka_unit_test(a_rwlock_names_its_writer_only_if_the_rest_agrees),
		cmocka_unit_test(both_words_of_a_condition_variable_are_one_object),
		cmocka_unit_test(semaphores_and_barriers_have_no_owner),
		cmocka_unit_test(a_join_takes_its_owner_from_the_threads_record_and_not_from_the_word),
		cmocka_unit_test(a_stdio_lock_names_its_stream_and_its_owner),
		cmocka_unit_test(the_loaders_lock_has_a_name),
		cmocka_unit_test(an_owner_is_inferred_only_if_one_stack_is_inside),
		cmocka_unit_test(system_calls_give_their_objects_and_time_limits),
		cmocka_unit_test(an_abort_has_the_message_that_glibc_kept),
		cmocka_unit_test(the_allocators_lock_is_held_by_the_thread_that_is_held_up_inside_it),
		cmocka_unit_test(a_static_guard_is_held_by_the_thread_that_came_back_from_acquiring_it),
		cmocka_unit_test(a_spinner_waits_for_the_lock_in_its_first_argument),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
