/* Usage: holders LOCK BLOCK...
 * For each way to block, threads named holder-N each hold a lock for which waiter-N waits. Threads named
 * bystander use one more lock, which waiter-leaked waits for and nobody is left to release. */
#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "locks.h"
#include "scene.h"

static int silent[2];
static std::mutex taken, guarded;
static std::condition_variable unsignalled;
static std::atomic<int> arrivals;
static int expected;
static volatile bool never;

/* Each way to block leaves other registers known. */
enum Block {
	READ,
	SLEEP,
	MUTEX,
	CONDVAR
};

template <Block way> static inline __attribute__((always_inline)) void block()
{
	char byte;
	arrivals++;
	if (way == READ) {
		never = read(silent[0], &byte, 1) > 0;
	} else if (way == SLEEP) {
		sleep(100000);
	} else if (way == MUTEX) {
		std::lock_guard<std::mutex> lock(taken);
	} else {
		std::unique_lock<std::mutex> lock(guarded);
		unsignalled.wait(lock);
	}
}

template <class Lock> struct Object {
	volatile long uses = 0;
	Lock lock, neighbour;
	virtual void enter()
	{
		lock.lock();
	}
	virtual ~Object() = default;
};

template <class Lock, Block way> struct Cast {
	using Thing = Object<Lock>;
	using Role = void (*)(Thing *);
	static inline Thing global;

	static NOINLINE void blocks()
	{
		block<way>();
	}
	static NOINLINE void takes(Thing *thing)
	{
		thing->lock.lock();
	}
	static NOINLINE void releases(Thing *thing)
	{
		thing->lock.unlock();
	}

	/* Holders */

	static void holds_global(Thing *)
	{
		global.lock.lock();
		block<way>();
		global.lock.unlock();
	}

	static void holds_by_guard(Thing *thing)
	{
		std::lock_guard<Lock> guard(thing->lock);
		block<way>();
		thing->uses = 1;
	}

	static void holds_around_call(Thing *thing)
	{
		std::lock_guard<Lock> guard(thing->lock);
		blocks();
	}

	static void holds_through_wrappers(Thing *thing)
	{
		takes(thing);
		block<way>();
		releases(thing);
	}

	static void holds_if_needed(Thing *thing)
	{
		std::unique_lock<Lock> guard(thing->lock, std::defer_lock);
		if (!never)
			guard.lock();
		blocks();
	}

	static void holds_in_loop(Thing *thing)
	{
		for (;;) {
			std::lock_guard<Lock> guard(thing->lock);
			do
				block<way>();
			while (thing->uses);
		}
	}

	static void holds_and_works(Thing *thing)
	{
		std::lock_guard<Lock> guard(thing->lock);
		blocks();
		std::map<std::string, long> counts;
		for (long i = 0; i < thing->uses; i++)
			counts["key " + std::to_string(i % 9)]++;
		std::vector<std::pair<std::string, long>> sorted(counts.begin(), counts.end());
		std::sort(sorted.rbegin(), sorted.rend());
		thing->uses = sorted.empty() ? 0 : sorted[0].second;
	}

	/* Bystanders */

	static void has_used_it(Thing *thing)
	{
		thing->lock.lock();
		thing->lock.unlock();
		block<way>();
		thing->uses = 1;
	}

	static void will_use_it(Thing *thing)
	{
		block<way>();
		std::lock_guard<Lock> guard(thing->lock);
	}

	static void did_not_need_it(Thing *thing)
	{
		std::unique_lock<Lock> guard(thing->lock, std::defer_lock);
		if (never)
			guard.lock();
		block<way>();
	}

	static NOINLINE void drops_it(Thing *thing)
	{
		thing->lock.unlock();
		block<way>();
		thing->lock.lock();
	}

	static void callee_drops_it(Thing *thing)
	{
		std::lock_guard<Lock> guard(thing->lock);
		drops_it(thing);
	}

	static NOINLINE void unlocks_guard(std::unique_lock<Lock> *guard)
	{
		guard->unlock();
		block<way>();
	}

	static void callee_unlocks_its_guard(Thing *thing)
	{
		std::unique_lock<Lock> guard(thing->lock);
		unlocks_guard(&guard);
	}

	static NOINLINE void takes_it_later(Thing *thing)
	{
		block<way>();
		thing->lock.lock();
	}

	static void callee_will_take_it(Thing *thing)
	{
		takes_it_later(thing);
		thing->lock.unlock();
	}

	static void wrapper_will_take_it(Thing *thing)
	{
		blocks();
		takes(thing);
		thing->lock.unlock();
	}

	static void virtual_call_will_take_it(Thing *thing)
	{
		blocks();
		thing->enter();
		thing->lock.unlock();
	}

	static void holds_its_neighbour(Thing *thing)
	{
		static std::atomic<bool> is_taken;
		Thing *own = is_taken.exchange(true) || way != READ ? new Thing : thing;
		std::lock_guard<Lock> guard(own->neighbour);
		block<way>();
		thing->uses = 1;
	}

	static void never_returns(Thing *thing)
	{
		for (;;) {
			bool is_needed = never;
			if (is_needed)
				thing->lock.lock();
			block<way>();
			if (is_needed)
				thing->lock.unlock();
		}
	}

	static NOINLINE void takes_by_table(Thing *thing, int mode)
	{
		switch (mode) {
#define CASE(number)                           \
	case number:                           \
		thing->lock.lock();            \
		thing->uses = number * number; \
		never = false;                 \
		break
			CASE(0);
			CASE(1);
			CASE(2);
			CASE(3);
			CASE(4);
			CASE(5);
			CASE(6);
		default:
			__builtin_unreachable();
		}
	}

	static void switch_will_take_it(Thing *thing)
	{
		blocks();
		takes_by_table(thing, arrivals % 7);
		thing->lock.unlock();
	}

	static inline Thing *volatile current;

	template <int depth> static NOINLINE void takes_current()
	{
		if constexpr (depth)
			takes_current<depth - 1>();
		else
			current->lock.lock();
		never = false;
	}

	static void deep_call_will_take_it(Thing *thing)
	{
		current = thing;
		blocks();
		takes_current<20>();
		thing->lock.unlock();
	}

	static NOINLINE void receives(volatile char *order)
	{
		block<way>();
		*order = never ? 'u' : 'q';
	}

	/* Its buffer still has the last order. */
	static void obeys_orders(Thing *thing)
	{
		volatile char order = 'u';
		receives(&order);
		if (order == 'u')
			thing->lock.unlock();
	}

	static void awaits_condition(Thing *thing)
	{
		static std::condition_variable_any changed;
		std::unique_lock<Lock> guard(thing->lock);
		arrivals++;
		changed.wait(guard);
	}

	static constexpr Role holders[] = {holds_global,           holds_by_guard,  holds_around_call,
	                                   holds_through_wrappers, holds_if_needed, holds_in_loop,
	                                   holds_and_works};
	static constexpr Role bystanders[] = {
		has_used_it,
		will_use_it,
		did_not_need_it,
		callee_drops_it,
		callee_unlocks_its_guard,
		callee_will_take_it,
		wrapper_will_take_it,
		virtual_call_will_take_it,
		holds_its_neighbour,
		never_returns,
		awaits_condition,
		switch_will_take_it,
		obeys_orders,
		deep_call_will_take_it,
	};
};

template <class Thing> static void start(const std::string &name, void (*role)(Thing *), Thing *thing)
{
	std::thread thread(role, thing);
	pthread_setname_np(thread.native_handle(), name.c_str());
	thread.detach();
	for (expected++; arrivals < expected;)
		usleep(100);
}

template <class Lock> static void waits(Object<Lock> *thing)
{
	arrivals++;
	thing->lock.lock_alone();
	thing->lock.unlock();
}

template <class Lock, Block way> static void cast(Object<Lock> *leaked, std::vector<Object<Lock> *> *held)
{
	using Roles = Cast<Lock, way>;
	for (auto role : Roles::bystanders)
		start("bystander", role, leaked);
	for (auto role : Roles::holders) {
		held->push_back(role == Roles::holds_global ? &Roles::global : new Object<Lock>);
		start("holder-" + std::to_string(held->size()), role, held->back());
	}
}

template <class Lock> static void stage(char **ways)
{
	auto *leaked = new Object<Lock>;
	std::vector<Object<Lock> *> held;
	for (; *ways; ways++) {
		std::string way = *ways;
		auto *start_all = way == "read"    ? cast<Lock, READ>
		                  : way == "sleep" ? cast<Lock, SLEEP>
		                  : way == "mutex" ? cast<Lock, MUTEX>
		                                   : cast<Lock, CONDVAR>;
		start_all(leaked, &held);
	}
	leaked->lock.lock();
	start("waiter-leaked", waits<Lock>, leaked);
	for (size_t i = 0; i < held.size(); i++)
		start("waiter-" + std::to_string(i + 1), waits<Lock>, held[i]);
}

int main(int count, char **arguments)
{
	if (count < 3 || pipe(silent) < 0)
		return 1;
	taken.lock();
	std::string lock = arguments[1];
#define STAGE(type)        \
	if (lock == #type) \
	stage<type>(arguments + 2)
	STAGE(PthreadReader);
	STAGE(SharedMutexReader);
	STAGE(PthreadSpin);
	STAGE(HandMadeSpin);
	STAGE(AbslWriter);
	STAGE(AbslReader);
	STAGE(NsyncWriter);
	usleep(100000);
	puts("READY");
	fflush(stdout);
	rest();
}
