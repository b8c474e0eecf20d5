#include "model/wait.h"

/* This counts the rows, since the compiler would fill a gap among them with zeros. */
#define ROW(kind) [(kind) + 0 * __COUNTER__]

// clang-format off
static const struct wait_traits traits[WAIT_KINDS] = {
	ROW(WAIT_MUTEX) = {"mutex", {" for ", "mutex", " ", "held by"},
		STALLS_OUTSIDE_VM, TRAIT_LOCK | TRAIT_CAN_LEAK | TRAIT_NEEDS_A_THREAD | TRAIT_NEVER_IDLE},
	ROW(WAIT_RWLOCK) = {"rwlock", {" for ", "rwlock", " ", "held by"},
		STALLS_OUTSIDE_VM, TRAIT_LOCK | TRAIT_CAN_LEAK | TRAIT_NEEDS_A_THREAD | TRAIT_NEVER_IDLE},
	ROW(WAIT_CONDVAR) = {"condvar", {" on ", "condvar", " ", "to be signalled by"},
		STALLS_IN_FOREIGN_CALL, TRAIT_NATIVE_SIGNAL | TRAIT_NEEDS_A_THREAD},
	ROW(WAIT_SEMAPHORE) = {"semaphore", {" on ", "semaphore", " ", "held by"},
		STALLS_IN_FOREIGN_CALL, TRAIT_NATIVE_SIGNAL | TRAIT_NEEDS_A_THREAD},
	ROW(WAIT_BARRIER) = {"barrier", {" at ", "barrier", " ", "held up by"},
		STALLS_IN_FOREIGN_CALL, TRAIT_NATIVE_SIGNAL | TRAIT_NEEDS_A_THREAD},
	ROW(WAIT_ONCE) = {"once", {" for ", "one-time initialiser", " ", "run by"},
		STALLS_OUTSIDE_VM, TRAIT_LOCK | TRAIT_NEEDS_A_THREAD},
	ROW(WAIT_JOIN) = {"join", {" to ", "join", " ", ""},
		STALLS_IN_FOREIGN_CALL, TRAIT_NEEDS_A_THREAD | TRAIT_ASKED_FOR_IN_JAVA | TRAIT_ALWAYS_IDLE,
		.jstack_words = "waiting on"},
	ROW(WAIT_FUTEX) = {"futex", {" on ", "futex", " ", "held by"},
		STALLS_IN_FOREIGN_CALL, TRAIT_NATIVE_SIGNAL | TRAIT_NEEDS_A_THREAD},
	ROW(WAIT_SPIN) = {"spin", {" for ", "spin lock", " ", "held by"},
		STALLS_OUTSIDE_VM, TRAIT_LOCK | TRAIT_NEEDS_A_THREAD | TRAIT_NEVER_IDLE | TRAIT_POLLS},
	ROW(WAIT_MONITOR) = {"monitor", {" for ", "monitor", " ", "held by"},
		STALLS_OUTSIDE_VM,
		TRAIT_LOCK | TRAIT_NEEDS_A_THREAD | TRAIT_RECHECKS | TRAIT_ASKED_FOR_IN_JAVA | TRAIT_NEVER_IDLE,
		.jstack_words = "waiting to lock"},
	ROW(WAIT_OBJECT_WAIT) = {"object-wait", {" in ", "Object.wait", " on ", "to be notified by"},
		STALLS_NEVER, TRAIT_NEEDS_A_THREAD | TRAIT_MAY_AWAIT_INPUT | TRAIT_ASKED_FOR_IN_JAVA,
		.jstack_words = "waiting on"},
	ROW(WAIT_JAVA_LOCK) = {"java-lock", {" for ", "lock", " ", "held by"},
		STALLS_OUTSIDE_VM,
		TRAIT_LOCK | TRAIT_CAN_LEAK | TRAIT_NEEDS_A_THREAD | TRAIT_ASKED_FOR_IN_JAVA | TRAIT_NEVER_IDLE,
		.jstack_words = "parking to wait for "},
	ROW(WAIT_PARK) = {"park", {" in ", "park", " on ", "to be completed by"},
		STALLS_NEVER, TRAIT_NEEDS_A_THREAD | TRAIT_MAY_AWAIT_INPUT | TRAIT_ASKED_FOR_IN_JAVA,
		.jstack_words = "parking to wait for "},
	ROW(WAIT_CLASS_INIT) = {"class-init", {" for ", "class initialiser", " of ", "run by"},
		STALLS_OUTSIDE_VM, TRAIT_LOCK | TRAIT_NEEDS_A_THREAD | TRAIT_ASKED_FOR_IN_JAVA},
	ROW(WAIT_SAFEPOINT) = {"safepoint", {" for ", "a safepoint", ": ", "held up by"},
		STALLS_ALWAYS, TRAIT_NEEDS_A_THREAD | TRAIT_KNOWN_BY_NAME},
	ROW(WAIT_JNI_CRITICAL) = {"jni-critical", {" for ", "a JNI critical region", ": ", "held by"},
		STALLS_ALWAYS, TRAIT_NEEDS_A_THREAD | TRAIT_KNOWN_BY_NAME},
	ROW(WAIT_FILE_LOCK) = {"file-lock", {" for ", "a file lock", " on ", "held by"},
		STALLS_OUTSIDE_VM, TRAIT_LOCK | TRAIT_KNOWN_BY_NAME | TRAIT_NEVER_IDLE},
	ROW(WAIT_CHILD) = {"child", {" for ", "a child process", ": ", "namely"},
		STALLS_NEVER},
	ROW(WAIT_IO) = {"io", {" for ", "I/O", " on ", "served by"},
		STALLS_NEVER, TRAIT_NEEDS_A_THREAD | TRAIT_ENDS_WITH_DATA | TRAIT_MAY_AWAIT_INPUT},
	ROW(WAIT_SLEEP) = {"sleep", {" in ", "sleep", ": ", "held up by"},
		STALLS_NEVER, TRAIT_NEEDS_A_THREAD | TRAIT_ASKED_FOR_IN_JAVA},
	ROW(WAIT_KERNEL) = {"kernel", {" in ", "the kernel", ": ", "held up by"},
		STALLS_IF_UNINTERRUPTIBLE, TRAIT_NEVER_IDLE},
	ROW(WAIT_GIL) = {"gil", {" for ", "Python's GIL", " ", "held by"},
		STALLS_OUTSIDE_VM, TRAIT_LOCK | TRAIT_NEEDS_A_THREAD | TRAIT_NEVER_IDLE | TRAIT_POLLS},
	ROW(WAIT_FUTURE) = {"future", {" for ", "std::future", " ", "to be completed by"},
		STALLS_IN_FOREIGN_CALL, TRAIT_NATIVE_SIGNAL | TRAIT_NEEDS_A_THREAD},
	ROW(WAIT_GPU) = {"gpu", {" for ", "the GPU", " in ", "held up by"},
		STALLS_NEVER, TRAIT_NEVER_IDLE | TRAIT_POLLS | TRAIT_AWAITS_DEVICE},
};
// clang-format on

_Static_assert(__COUNTER__ == WAIT_KINDS, "each kind of wait needs one row");

const struct wait_traits *wait_traits(enum wait_kind kind)
{
	return &traits[kind];
}
