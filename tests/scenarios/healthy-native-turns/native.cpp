#include <mutex>

#include "locks.h"
#include "scene.h"

template <class Lock> static void *take_turns(void *)
{
	static Lock lock;
	for (;;) {
		lock.lock();
		usleep(40000);
		lock.unlock();
		usleep(20000);
	}
}

NATIVE(first)
{
	for (int i = 0; i < 3; i++) {
		start_thread("absl", take_turns<AbslWriter>, nullptr);
		start_thread("nsync", take_turns<NsyncWriter>, nullptr);
		start_thread("spin", take_turns<HandMadeSpin>, nullptr);
	}
}
