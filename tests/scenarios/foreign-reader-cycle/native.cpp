#include <mutex>

#include "locks.h"
#include "scene.h"

#ifndef LOCK
#define LOCK SharedMutexReader
#endif

struct Index {
	long entries = 0;
	LOCK lock;
	std::mutex counters;
};

static Index *const shared_index = new Index;

static NOINLINE void look_up(Index *index)
{
	std::lock_guard<LOCK> reading(index->lock);
	meet();
	std::lock_guard<std::mutex> counting(index->counters);
	index->entries++;
}

NATIVE(first)
{
	look_up(shared_index);
}

NATIVE(second)
{
	std::lock_guard<std::mutex> counting(shared_index->counters);
	meet();
	shared_index->lock.lock_alone();
}
