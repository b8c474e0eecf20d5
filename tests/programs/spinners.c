/* Usage: spinners NAME...
 * Starts a thread for each of the named loops. None of them ever ends. */
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "scene.h"

#define LOOP(name) static void *name(void *unused)

/* These spin on a lock. */

static atomic_int word = 1;

static NOINLINE bool try_lock(atomic_int *lock)
{
	int released = 0;
	return atomic_compare_exchange_strong(lock, &released, 1);
}

LOOP(through_call)
{
	while (!try_lock(&word))
		continue;
	return NULL;
}

LOOP(on_flag)
{
	static atomic_flag flag;
	atomic_flag_test_and_set(&flag);
	while (atomic_flag_test_and_set(&flag))
		sched_yield();
	return NULL;
}

LOOP(on_bit)
{
	static atomic_long bits = 0x41;
	while (atomic_fetch_or(&bits, 1) & 1)
		continue;
	return NULL;
}

LOOP(backs_off)
{
	static atomic_int lock = 1;
	for (unsigned tries = 0; atomic_exchange(&lock, 1); tries++) {
		for (volatile unsigned i = 0; i < tries % 64; i++)
			continue;
		if (tries > 100)
			sched_yield();
	}
	return NULL;
}

LOOP(naps)
{
	static atomic_int lock = 1;
	while (atomic_exchange(&lock, 1))
		usleep(500);
	return NULL;
}

LOOP(has_ticket)
{
	static struct {
		atomic_uint next, serving;
	} lock = {8, 7};
	unsigned ticket = atomic_fetch_add(&lock.next, 1);
	while (atomic_load(&lock.serving) != ticket)
		continue;
	return NULL;
}

/* These do not. */

LOOP(polls_flag)
{
	static atomic_bool running = true;
	while (atomic_load(&running))
		continue;
	return NULL;
}

LOOP(awaits_work)
{
	static atomic_int has_work;
	while (!atomic_exchange(&has_work, 0))
		continue;
	return NULL;
}

LOOP(awaits_round)
{
	static struct {
		atomic_uint round, workers;
	} pool = {3, 8};
	unsigned last = atomic_load(&pool.round);
	while (atomic_load(&pool.round) == last)
		continue;
	return NULL;
}

LOOP(awaits_state)
{
	static struct {
		atomic_int state, workers;
	} pool = {1, 4};
	while (atomic_load(&pool.state) != 2)
		usleep(1000);
	return NULL;
}

/* It is caught spinning at nearly every look, and gets the lock in each of the hog's pauses. */
static atomic_int hogged, turns;

static void *hog(void *unused)
{
	for (;;) {
		while (!try_lock(&hogged))
			continue;
		usleep(100000);
		int before = turns;
		atomic_store(&hogged, 0);
		while (turns == before)
			sched_yield();
	}
	return NULL;
}

LOOP(beside_hog)
{
	start_thread("hog", hog, NULL);
	for (;;) {
		while (!try_lock(&hogged))
			continue;
		turns++;
		atomic_store(&hogged, 0);
	}
	return NULL;
}

LOOP(will_lock)
{
	sleep(100000);
	while (!try_lock(&word))
		continue;
	return NULL;
}

LOOP(flushes)
{
	static volatile atomic_bool stop, saved = true;
	while (!atomic_load(&stop)) {
		usleep(1000);
		if (!atomic_exchange(&saved, true))
			fflush(stdout);
	}
	return NULL;
}

LOOP(has_deadline)
{
	for (time_t end = time(NULL) + 100000; !try_lock(&word) && time(NULL) < end;)
		continue;
	return NULL;
}

LOOP(counts_tries)
{
	for (long tries = 0; tries < 1L << 50 && atomic_exchange(&word, 1); tries++)
		continue;
	return NULL;
}

LOOP(relocks)
{
	static atomic_int lock;
	static volatile long done;
	for (;;) {
		while (!try_lock(&lock))
			continue;
		done++;
		atomic_store(&lock, 0);
	}
	return NULL;
}

#define ROW(name)           \
	{                   \
#name, name \
	}
static const struct {
	const char *name;
	void *(*body)(void *);
} loops[] = {
	ROW(through_call), ROW(on_flag),      ROW(on_bit),       ROW(backs_off),
	ROW(naps),         ROW(has_ticket),   ROW(polls_flag),   ROW(awaits_work),
	ROW(awaits_round), ROW(has_deadline), ROW(counts_tries), ROW(relocks),
	ROW(awaits_state), ROW(beside_hog),   ROW(will_lock),    ROW(flushes),
};

int main(int count, char **names)
{
	for (int i = 1; i < count; i++)
		for (size_t j = 0; j < sizeof(loops) / sizeof(*loops); j++)
			if (strcmp(names[i], loops[j].name) == 0)
				start_thread(names[i], loops[j].body, NULL);
	usleep(100000);
	puts("READY");
	fflush(stdout);
	rest();
}
