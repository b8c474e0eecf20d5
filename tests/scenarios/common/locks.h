/* Native locks that record no owner, each behind lock() and unlock(). */
#pragma once

#include <absl/synchronization/mutex.h>
#include <atomic>
#include <nsync.h>
#include <pthread.h>
#include <shared_mutex>

/* A reader's lock() is shared, and it takes a writer's lock_alone() to wait for it. */
struct PthreadReader {
	pthread_rwlock_t inner = PTHREAD_RWLOCK_INITIALIZER;
	void lock()
	{
		pthread_rwlock_rdlock(&inner);
	}
	bool try_lock()
	{
		return pthread_rwlock_tryrdlock(&inner) == 0;
	}
	void unlock()
	{
		pthread_rwlock_unlock(&inner);
	}
	void lock_alone()
	{
		pthread_rwlock_wrlock(&inner);
	}
};

struct SharedMutexReader {
	std::shared_mutex inner;
	void lock()
	{
		inner.lock_shared();
	}
	bool try_lock()
	{
		return inner.try_lock_shared();
	}
	void unlock()
	{
		inner.unlock_shared();
	}
	void lock_alone()
	{
		inner.lock();
	}
};

struct PthreadSpin {
	pthread_spinlock_t inner;
	PthreadSpin()
	{
		pthread_spin_init(&inner, PTHREAD_PROCESS_PRIVATE);
	}
	void lock()
	{
		pthread_spin_lock(&inner);
	}
	bool try_lock()
	{
		return pthread_spin_trylock(&inner) == 0;
	}
	void unlock()
	{
		pthread_spin_unlock(&inner);
	}
	void lock_alone()
	{
		lock();
	}
};

struct HandMadeSpin {
	std::atomic<bool> inner{false};
	void lock()
	{
		while (!try_lock())
			continue;
	}
	bool try_lock()
	{
		return !inner.exchange(true, std::memory_order_acquire);
	}
	void unlock()
	{
		inner.store(false, std::memory_order_release);
	}
	void lock_alone()
	{
		lock();
	}
};

struct AbslWriter {
	absl::Mutex inner;
	void lock()
	{
		inner.Lock();
	}
	bool try_lock()
	{
		return inner.TryLock();
	}
	void unlock()
	{
		inner.Unlock();
	}
	void lock_alone()
	{
		lock();
	}
};

struct AbslReader {
	absl::Mutex inner;
	void lock()
	{
		inner.ReaderLock();
	}
	bool try_lock()
	{
		return inner.ReaderTryLock();
	}
	void unlock()
	{
		inner.ReaderUnlock();
	}
	void lock_alone()
	{
		inner.Lock();
	}
};

struct NsyncWriter {
	nsync::nsync_mu inner = NSYNC_MU_INIT;
	void lock()
	{
		nsync::nsync_mu_lock(&inner);
	}
	bool try_lock()
	{
		return nsync::nsync_mu_trylock(&inner);
	}
	void unlock()
	{
		nsync::nsync_mu_unlock(&inner);
	}
	void lock_alone()
	{
		lock();
	}
};
