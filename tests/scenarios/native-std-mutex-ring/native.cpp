#include "scene.h"

#include <atomic>
#include <mutex>
#include <string>
#include <thread>

namespace store
{
constexpr int shard_count = 5;
static std::atomic<int> holding;

struct Shard {
	std::mutex lock;

	NOINLINE void rebalance(Shard &next)
	{
		std::lock_guard<std::mutex> own(lock);
		for (++holding; holding < shard_count;)
			usleep(1000);
		std::lock_guard<std::mutex> other(next.lock); // @next
	}
};
} // namespace store

NATIVE(open)
{
	auto *shards = new store::Shard[store::shard_count];
	for (int i = 0; i < store::shard_count; i++)
		std::thread([=] {
			pthread_setname_np(pthread_self(), ("shard-" + std::to_string(i)).c_str());
			shards[i].rebalance(shards[(i + 1) % store::shard_count]);
		}).detach();
}
