#include "scene.h"

#include <mutex>

static std::mutex table_lock;

static NOINLINE __attribute__((cold)) int load()
{
	meet();
	std::lock_guard<std::mutex> held(table_lock);
	return getpid();
}

static NOINLINE int setting()
{
	static int value = load();
	return value;
}

NATIVE(first)
{
	setting();
}

NATIVE(second)
{
	std::lock_guard<std::mutex> held(table_lock);
	meet();
	setting();
}
