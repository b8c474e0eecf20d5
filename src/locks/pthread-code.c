#include "locks/pthread-code.h"

#include "base/text.h"

/* A thread that waits on a condition variable has let go of a mutex that its code goes on to release. */
const struct lock_code pthread_mutex_code = {
	STRINGS("pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_timedlock", "mtx_lock",
                "mtx_trylock", "mtx_timedlock"),
	STRINGS("pthread_mutex_unlock", "mtx_unlock"),
	STRINGS("pthread_cond_wait", "pthread_cond_timedwait", "cnd_wait", "cnd_timedwait"),
};

const struct lock_code pthread_rwlock_code = {
	STRINGS("_rwlock_rdlock", "_rwlock_wrlock", "pthread_rwlock_try", "pthread_rwlock_timed",
                "pthread_rwlock_clock"),
	STRINGS("pthread_rwlock_unlock"),
};
