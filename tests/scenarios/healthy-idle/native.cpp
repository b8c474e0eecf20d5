#include "scene.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace runtime
{
struct Notification {
	std::mutex lock;
	std::condition_variable changed;
	bool done = false;

	NOINLINE void wait()
	{
		std::unique_lock<std::mutex> guard(lock);
		changed.wait(guard, [this] { return done; });
	}
};
} // namespace runtime

NATIVE(startPool)
{
	auto *work = new runtime::Notification;
	for (int i = 0; i < 8; i++)
		std::thread([=] {
			pthread_setname_np(pthread_self(), "pool-worker");
			work->wait();
		}).detach();
}
