#include <condition_variable>
#include <mutex>

#include "scene.h"

static std::mutex queue_lock;
static std::condition_variable filled;

static NOINLINE void *idle(void *)
{
	rest();
}

NATIVE(first)
{
	start_thread("helper", idle, nullptr);
	start_thread("helper", idle, nullptr);
	std::unique_lock<std::mutex> lock(queue_lock);
	meet();
	filled.wait(lock, [] { return false; });
}

NATIVE(second)
{
	int ends[2];
	char item;
	meet();
	std::lock_guard<std::mutex> lock(queue_lock);
	if (pipe(ends) == 0 && read(ends[0], &item, 1) > 0)
		filled.notify_one();
}
