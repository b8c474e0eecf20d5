#include "model/idioms.h"

#include <ctype.h>

#include "base/text.h"

/* How a pattern is held against the function's name. */
enum match {
	NAME_IS,
	NAME_STARTS,
	NAME_HAS,
	NAME_HAS_NUMBERED, /* a digit follows the pattern */
	METHOD_STARTS,     /* a Java method's name, without its class */
	METHOD_HAS,
	PARKS_IN,      /* as NAME_IS, if it is the method that parks; only thread_find_frame can tell */
	MODULE_STARTS, /* the library's name instead */
};

struct row {
	enum frame_kind kind;
	enum match match;
	const char *const *patterns;
	const char *const *packages; /* if set, the name must start with one of these too */
};
#define ROWS(...) ((const struct row[]){__VA_ARGS__, {0}})

#define JAVA_IO_PACKAGES STRINGS("java.io.", "java.net.", "sun.nio.", "sun.security.ssl.")

// clang-format off
static const struct row *const idioms[] = {
	/* Generated classes are numbered by chance, and JNA's frames are alike in all its calls. A change to
	 * these rows would change stored fingerprints. */
	[IDIOM_LEFT_OUT_OF_FINGERPRINTS] = ROWS(
		{FRAME_NATIVE, MODULE_STARTS, STRINGS("libffi.", "libjnidispatch.", "jna")},
		{FRAME_JAVA, NAME_STARTS, STRINGS("com.sun.jna.")},
		{FRAME_JAVA, NAME_HAS,
			STRINGS("$$Lambda", "$Proxy", "CGLIB$$", "/0x", "+0x", "LambdaForm$")}),
	[IDIOM_GENERATED] = ROWS(
		{FRAME_JAVA, NAME_HAS,
			STRINGS("$$Lambda", "/0x", "+0x", "LambdaForm$", "GeneratedMethodAccessor",
				"GeneratedConstructorAccessor", "GeneratedSerializationConstructorAccessor")},
		/* "$Proxy12", but not a program's own "Pool$ProxyFactory". */
		{FRAME_JAVA, NAME_HAS_NUMBERED, STRINGS("$Proxy")},
		/* Byte Buddy, CGLIB and Javassist. */
		{FRAME_JAVA, NAME_HAS,
			STRINGS("$ByteBuddy$", "$HibernateProxy", "$MockitoMock$", "$auxiliary$", "$original$",
				"$accessor$", "CGLIB$", "$$EnhancerBy", "$$FastClassBy", "_$$_")}),
	[IDIOM_HIDDEN_BY_JDK] = ROWS(
		{FRAME_JAVA, NAME_HAS, STRINGS("$$Lambda$", "$$Lambda/")},
		{FRAME_JAVA, NAME_HAS, STRINGS(".LambdaForm$", "$Holder."), STRINGS("java.lang.invoke.")},
		{FRAME_JAVA, NAME_STARTS,
			STRINGS("java.lang.Thread.runWith", "jdk.internal.vm.Continuation.enter",
				"java.lang.VirtualThread$VThreadContinuation$")}),
	[IDIOM_CXX_LIBRARY] = ROWS(
		{FRAME_NATIVE, NAME_STARTS, STRINGS("std::", "__gthread")}),
	/* Such as __gnu_cxx::. */
	[IDIOM_CXX_EXTENSION] = ROWS(
		{FRAME_NATIVE, NAME_STARTS, STRINGS("__g")}),
	[IDIOM_INSIDE_LIBC_WAIT] = ROWS(
		{FRAME_NATIVE, NAME_HAS, STRINGS("futex_", "lll_", "syscall_cancel")}),
	[IDIOM_JAVA_LOCKING] = ROWS(
		{FRAME_JAVA, NAME_STARTS,
			STRINGS("java.util.concurrent.locks.", "jdk.internal.misc.", "sun.misc.")}),
	[IDIOM_PROGRAM_ENTRY] = ROWS(
		{FRAME_NATIVE, NAME_IS, STRINGS("_start")}),
	[IDIOM_WORKER] = ROWS(
		{FRAME_JAVA, NAME_STARTS,
			STRINGS("java.util.concurrent.ThreadPoolExecutor$Worker.run",
				"java.util.concurrent.ForkJoinWorkerThread.run",
				"org.apache.tomcat.util.threads.ThreadPoolExecutor$Worker.run")},
		{FRAME_JAVA, NAME_HAS, STRINGS(".QueuedThreadPool$Runner.")},
		{FRAME_JAVA, NAME_HAS_NUMBERED, STRINGS(".QueuedThreadPool$")}),
	[IDIOM_EVENT_LOOP] = ROWS(
		{FRAME_JAVA, NAME_HAS, STRINGS(".SingleThreadEventExecutor$")}),
	[IDIOM_CARRIES] = ROWS(
		{FRAME_JAVA, NAME_IS, STRINGS("java.lang.VirtualThread.runContinuation")}),
	[IDIOM_PINNED] = ROWS(
		{FRAME_JAVA, NAME_IS, STRINGS("java.lang.VirtualThread.parkOnCarrierThread")}),
	[IDIOM_SLEEPS_IN_VM] = ROWS(
		{FRAME_JAVA, NAME_IS,
			STRINGS("java.lang.ref.Reference.waitForReferencePendingList",
				"java.lang.VirtualThread.takeVirtualThreadListToUnblock",
				"dalvik.system.VMRuntime.runHeapTasks")}),
	[IDIOM_SLEEPS_FOR_CHILD] = ROWS(
		{FRAME_JAVA, METHOD_STARTS, STRINGS("waitForProcessExit"), STRINGS("java.lang.")}),
	[IDIOM_SLEEPS_ON_SOCKET] = ROWS(
		{FRAME_JAVA, NAME_IS,
			STRINGS("java.net.SocketInputStream.socketRead0", "java.net.SocketOutputStream.socketWrite0",
				"sun.nio.ch.SocketDispatcher.read0", "sun.nio.ch.SocketDispatcher.write0",
				"sun.nio.ch.Net.poll", "sun.nio.ch.Net.connect0", "sun.nio.ch.Net.pollConnect")},
		{FRAME_JAVA, METHOD_STARTS,
			STRINGS("socketConnect", "connect0", "waitForConnect", "lookupAllHostAddr"),
			STRINGS("java.net.")}),
	[IDIOM_SLEEPS_IN_IO] = ROWS(
		{FRAME_JAVA, METHOD_STARTS,
			STRINGS("read0", "readBytes", "write0", "writeBytes", "accept", "socketAccept", "receive0",
				"poll", "epollWait", "wait", "kevent0", "force0", "lock0"),
			STRINGS("java.io.File", "java.io.RandomAccessFile", "java.net.Plain", "java.net.DualStack",
				"sun.nio.ch.", "sun.nio.fs.")},
		{FRAME_JAVA, NAME_HAS,
			STRINGS(".epoll.Native.epollWait", "android.os.MessageQueue.nativePollOnce",
				"android.os.BinderProxy.transactNative")}),
	[IDIOM_AWAITS_TASK] = ROWS(
		{FRAME_JAVA, NAME_IS,
			STRINGS("java.util.concurrent.ThreadPoolExecutor.getTask",
				"java.util.concurrent.ForkJoinPool.awaitWork",
				"org.apache.tomcat.util.threads.ThreadPoolExecutor.getTask")},
		/* The first is JDK 11's. */
		{FRAME_JAVA, PARKS_IN,
			STRINGS("java.util.concurrent.ForkJoinPool.runWorker",
				"java.util.concurrent.DelayScheduler.loop")},
		/* Jetty and Netty, which programs also carry under packages of their own. */
		{FRAME_JAVA, NAME_HAS,
			STRINGS(".QueuedThreadPool$Runner.idleJobPoll", ".QueuedThreadPool.idleJobPoll",
				"$ReservedThread.reservedWait", "$ReservedThread.waitForTask",
				".ManagedSelector$SelectorProducer.select", "EventExecutor.takeTask",
				".NioEventLoop.select", ".NioIoHandler.select", ".EpollEventLoop.epoll",
				".EpollIoHandler.epoll", ".IoUringIoHandler.submitAndWait",
				".IOUringSubmissionQueue.submitAndWait", ".LocalIoHandler.run")}),
	[IDIOM_JAVA_INPUT] = ROWS(
		{FRAME_JAVA, METHOD_STARTS, STRINGS("read", "implRead"), JAVA_IO_PACKAGES},
		{FRAME_JAVA, METHOD_HAS, STRINGS("accept", "Accept", "receive", "Receive"), JAVA_IO_PACKAGES}),
	[IDIOM_OBJECT_WAIT] = ROWS(
		{FRAME_JAVA, NAME_STARTS, STRINGS("java.lang.Object.wait")}),
	[IDIOM_JAVA_JOIN] = ROWS(
		{FRAME_JAVA, NAME_IS, STRINGS("java.lang.Thread.join")}),
	[IDIOM_JAVA_EXIT] = ROWS(
		{FRAME_JAVA, NAME_IS,
			STRINGS("java.lang.Shutdown.exit", "java.lang.Shutdown.shutdown", "java.lang.Shutdown.halt")}),
	[IDIOM_AWAITS_ITEM] = ROWS(
		{FRAME_JAVA, METHOD_STARTS, STRINGS("take", "poll"), STRINGS("java.util.concurrent.")},
		{FRAME_JAVA, NAME_STARTS,
			STRINGS("java.util.TimerThread.mainLoop", "java.lang.ref.ReferenceQueue.remove",
				"java.lang.ref.Reference.waitForReferencePendingList",
				"java.lang.ref.Reference.tryHandlePending",
				"com.lmax.disruptor.ProcessingSequenceBarrier.waitFor")}),
	[IDIOM_AWAITS_EVENT] = ROWS(
		{FRAME_JAVA, METHOD_HAS, STRINGS("accept", "Accept"), JAVA_IO_PACKAGES},
		{FRAME_JAVA, NAME_STARTS,
			STRINGS("sun.nio.ch.SelectorImpl.select", "sun.nio.ch.Poller.poll", "sun.nio.ch.EPollPort$",
				"sun.nio.fs.LinuxWatchService.poll", "io.netty.channel.epoll.Native.epollWait",
				"android.os.MessageQueue.nativePollOnce")}),
	[IDIOM_ADDS_ITEM] = ROWS(
		{FRAME_JAVA, METHOD_STARTS, STRINGS("put", "offer"),
			STRINGS("java.util.concurrent.ArrayBlockingQueue.", "java.util.concurrent.LinkedBlockingQueue.",
				"java.util.concurrent.LinkedBlockingDeque.")}),
	[IDIOM_HANDS_OFF] = ROWS(
		{FRAME_JAVA, NAME_IS,
			STRINGS("java.util.concurrent.SynchronousQueue.put",
				"java.util.concurrent.LinkedTransferQueue.transfer")}),
	[IDIOM_AWAITS_RESULT] = ROWS(
		{FRAME_JAVA, NAME_IS,
			STRINGS("java.util.concurrent.FutureTask.awaitDone",
				"java.util.concurrent.CompletableFuture.waitingGet",
				"java.util.concurrent.CompletableFuture.timedGet",
				"java.util.concurrent.ForkJoinTask.get", "java.util.concurrent.ForkJoinTask.join",
				"java.util.concurrent.ForkJoinTask.invoke", "java.util.concurrent.CountDownLatch.await",
				"java.util.concurrent.CyclicBarrier.await", "java.util.concurrent.Semaphore.acquire",
				"java.util.concurrent.Semaphore.acquireUninterruptibly",
				"java.util.concurrent.SynchronousQueue.put")},
		{FRAME_JAVA, NAME_STARTS,
			STRINGS("io.netty.util.concurrent.DefaultPromise.await",
				"com.google.common.util.concurrent.AbstractFuture",
				"scala.concurrent.impl.Promise$DefaultPromise.")}),
	[IDIOM_LIBRARY_WAIT] = ROWS(
		{FRAME_JAVA, NAME_STARTS, STRINGS("com.lmax.disruptor.")},
		{FRAME_NATIVE, MODULE_STARTS, STRINGS("libnetty_")}),
	[IDIOM_PYTHON_INTERPRETER] = ROWS(
		{FRAME_NATIVE, NAME_STARTS, STRINGS("PyEval_EvalFrame", "_PyEval_EvalFrame")}),
	[IDIOM_VM_PERIODIC_TASKS] = ROWS(
		{FRAME_NATIVE, NAME_IS, STRINGS("WatcherThread::run()")}),
};
// clang-format on

static bool has_numbered(const char *name, const char *const *patterns)
{
	for (; name && *patterns; patterns++) {
		const char *found = strstr(name, *patterns);
		if (found && isdigit((unsigned char)found[strlen(*patterns)]))
			return true;
	}
	return false;
}

static const char *method_name(const struct frame *frame)
{
	const char *dot = frame->function ? strrchr(frame->function, '.') : NULL;
	return dot ? dot + 1 : NULL;
}

static bool matches(const struct row *row, const struct frame *frame)
{
	if (frame->kind != row->kind || (row->packages && !starts_with_any(frame->function, row->packages)))
		return false;
	switch (row->match) {
	case NAME_IS:
		return equals_any(frame->function, row->patterns);
	case NAME_STARTS:
		return starts_with_any(frame->function, row->patterns);
	case NAME_HAS:
		return contains_any(frame->function, row->patterns);
	case NAME_HAS_NUMBERED:
		return has_numbered(frame->function, row->patterns);
	case METHOD_STARTS:
		return starts_with_any(method_name(frame), row->patterns);
	case METHOD_HAS:
		return contains_any(method_name(frame), row->patterns);
	case PARKS_IN:
		return false;
	case MODULE_STARTS:
		return starts_with_any(path_basename(frame->module), row->patterns);
	}
	return false;
}

bool frame_is(const struct frame *frame, enum idiom idiom)
{
	for (const struct row *row = idioms[idiom]; row->patterns; row++)
		if (matches(row, frame))
			return true;
	return false;
}

/* The method that called the JDK's code for parking, or NULL. */
static const struct frame *parking_method(const struct thread *thread)
{
	bool parks = false;
	FOREACH (frame, thread->frames) {
		if ((*frame)->kind != FRAME_JAVA)
			continue;
		if (!frame_is(*frame, IDIOM_JAVA_LOCKING))
			return parks ? *frame : NULL;
		parks = true;
	}
	return NULL;
}

const struct frame *thread_find_frame(const struct thread *thread, enum idiom idiom)
{
	for (const struct row *row = idioms[idiom]; row->patterns; row++) {
		const struct frame *frame = row->match == PARKS_IN ? parking_method(thread) : NULL;
		if (frame && equals_any(frame->function, row->patterns))
			return frame;
	}
	FOREACH (frame, thread->frames)
		if (frame_is(*frame, idiom))
			return *frame;
	return NULL;
}

/* The kernel's name for it is cut short, and on some builds of JDK 8 is only "java". */
bool thread_runs_periodic_tasks(const struct thread *thread)
{
	return thread->role == ROLE_VM &&
	       (thread_find_frame(thread, IDIOM_VM_PERIODIC_TASKS) || streq(thread->name, "VM Periodic Tas"));
}

/* The kernel's name for it is cut short. */
bool thread_serves_debugger(const struct thread *thread)
{
	return starts_with(thread->name, "JDWP Command Re");
}

bool thread_awaits_end_of_jvm(const struct thread *thread)
{
	return streq(thread->name, EXIT_WAITER_NAME) && thread->wait &&
	       !thread_find_frame(thread, IDIOM_JAVA_EXIT);
}
