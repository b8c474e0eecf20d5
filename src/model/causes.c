#include "model/causes.h"

// clang-format off
static const struct cause_traits traits[CAUSE_KINDS] = {
	[CAUSE_POOL_STARVED] = {"pool-starved", "a pool waits for its own queue",
		"Run the awaited tasks in another pool, or chain them instead of waiting for them. "
		"More workers only put this off."},
	[CAUSE_POOL_SATURATED] = {"pool-saturated", "a pool completes no task",
		"Check what the workers wait for, and give that call a timeout. "
		"More workers would get stuck in the same place."},
	[CAUSE_RESOURCE_EXHAUSTED] = {"resource-exhausted", "a pool has nothing left to lend",
		"If the holders are shown, check what they wait for and give that a timeout. "
		"If not, look for a path that does not close or return what it borrowed."},
	[CAUSE_QUEUE_FULL] = {"queue-full", "a full queue does not move",
		"Check what the consumer waits for, or whether it has ended. "
		"For a log, let the appender drop events when its queue is full."},
	[CAUSE_CARRIERS_PINNED] = {"carriers-pinned", "virtual threads have no carrier",
		"Do not block in a class initialiser, under a native call or, before JDK 24, inside synchronized. "
		"Until that is fixed, raise jdk.virtualThreadScheduler.parallelism."},
	[CAUSE_GC_THRASH] = {"gc-thrash", "the heap is full, and the JVM only collects",
		"See what fills it with \"jcmd PID GC.class_histogram\" or a heap dump, then restart. "
		"Fix the leak, or raise -Xmx."},
	[CAUSE_ENDLESS_LOOP] = {"endless-loop", "a loop has no exit",
		"Only a restart ends it. Look for data that threads share with no lock: "
		"use a concurrent map, or make the flag volatile."},
	[CAUSE_CHILD_BLOCKED] = {"child-blocked", "a child process waits for this JVM",
		"Read the child's output and error streams, and close its input, before waitFor. "
		"Or redirect them with ProcessBuilder."},
	[CAUSE_LONE_SPIN] = {"lone-spin", "a thread spins on a lock that stays held",
		"No thread is seen to be about to release it. "
		"Look for a path that takes the lock and returns, or ends its thread, without releasing it."},
	[CAUSE_GPU_WAIT] = {"gpu-wait", "a call that waits for the GPU does not return",
		"Check the GPU and the kernel's log, and look for a GPU kernel that does not end or an event that is "
		"never set. If its work takes this long, use a longer --window or Threshold=."},
	[CAUSE_EXIT_BLOCKED] = {"exit-blocked", "the JVM waits to exit for a thread that has ended",
		"Call DetachCurrentThread before that thread ends, or attach it with AttachCurrentThreadAsDaemon. "
		"SIGTERM still ends the JVM."},
	[CAUSE_INFERRED_CYCLE] = {"inferred-cycle", "threads wait in a cycle",
		"No lock records an owner that is marked as inferred, so check it against that thread's stack. "
		"Take locks in one order, and hold none across a barrier, a join or a call back into Java."},
	[CAUSE_BUSY] = {"busy", "a thread computes without a break",
		"If it should have finished, check its input. A longer --window, or a later dump, shows whether it moves on."},
	[CAUSE_LONG_WAIT] = {"long-wait", "a task waits for an answer",
		"If that should have come, check whoever must give it, and give the wait a timeout."},
	[CAUSE_EXIT_HELD] = {"exit-held", "idle threads keep the JVM alive",
		"If it should have exited, shut their pool down, or make them daemon threads."},
	[CAUSE_BACKLOG] = {"backlog", "connections are not accepted",
		"Check the thread that should accept them, and the server's limit on connections."},
	[CAUSE_CONTENDED] = {"contended", "threads queue for a lock",
		"Check what its owner does while it holds the lock, and move slow calls out from under it."},
	[CAUSE_MAIN_THREAD] = {"main-thread", "an Android app's main thread is not free for events",
		"Move that work, or that wait, to another thread."},
};
// clang-format on

const struct cause_traits *cause_traits(enum cause_kind kind)
{
	return &traits[kind];
}
