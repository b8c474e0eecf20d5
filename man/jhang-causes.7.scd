jhang-causes(7)

# NAME

jhang-causes - hangs in pools, queues, the collector, loops and child processes

# DESCRIPTION

A finding of *jhang*(1) that is not about a plain lock has a _cause_. What deserves
a look but may be healthy is a _note_. Both are read from the JVM's heap and from
the kernel, with no agent and no configuration. *jhang-native*(7) has the causes that lie
in native code: *inferred-cycle*, *lone-spin*, *gpu-wait* and *exit-blocked*.

One outage is one finding, and its cause is the one nearest the root. A server's
pool behind a connection pool behind a silent socket is *resource-exhausted*: the
socket's readers are at fault, the rest are blocked, and the summary names both
pools. If a pool's workers wait for a lock, the finding is a plain stall on that
lock, and has no cause.

A cause is judged by progress, never by an unchanged stack. A library is known by
its classes and fields, and a version in which they differ is passed over. If a
collection moves the heap during a read, that read is repeated.

The causes here are stalls, except where *pool-starved* is a deadlock. A core file can
show that deadlock, *endless-loop* and *gc-thrash*.

# POOLS AND QUEUES

*pool-starved*
	Every worker of some executors waits for a task that is queued in them. It is
	a stall if a wait can time out, a pool can grow, a scheduled task or another
	pool's can reach the future, or the link is only inferred, as for a latch that
	a queued lambda has captured. Otherwise it is a deadlock.

*pool-saturated*
	Work is queued or overdue, every worker is inside a task, and none has
	completed one, computed or moved data. To sleep and retry is no work, and
	gives the progress *spinning*. An event loop is a pool of one, whose unread
	sockets count as queued work. Executors that wait for one peer, or in one place,
	are one finding.

*resource-exhausted*
	Threads wait for a connection or another object, none is free, and none has
	come back. The waiters may time out and return. The holders are at fault, or
	the waiters if none is found, which points to a leak. A holder has the object,
	or the library's wrapper of it, in a variable, or is stuck making a new one.
	There is no finding while half of the holders run.

*queue-full*
	Producers wait for room in a queue that has not moved. Its consumer is at
	fault: a thread whose code takes from that very queue, or a ring's slowest
	handler. If none is found, the producers are. There is no finding if the
	consumer is idle. Nor is there one for a single daemon thread that fills a queue
	with no name, since a prefetcher looks like that. A hand-off, as through a
	SynchronousQueue, counts only if it has no timeout and its consumer is known.

*carriers-pinned*
	Virtual threads are ready, and every carrier is pinned and has not moved.

Except for *carriers-pinned*, none of these is reported if the threads wait for a
child process. Where jhang cannot tell whom they wait for, none is reported while any
thread computes without a break, since it may be that one. That applies to a future or a latch that leads
to no thread, and to a pool or a queue whose holder or consumer was not found.

jhang reads these kinds, and no others:

Executors
	ThreadPoolExecutor and its scheduled kind, ForkJoinPool, Timer, Tomcat's
	executor, Jetty's QueuedThreadPool and Netty's event loops.

Futures
	FutureTask, CompletableFuture and its stages, ForkJoinTask, Netty's promises
	and Guava's futures. A wait leads to the thread that runs the task, or to the
	workers of the pool in which it is queued. A cycle through a CompletableFuture or a
	ForkJoinTask, with no starved pool in it, is only a stall.

Lenders
	HikariCP, Commons Pool 2 (under DBCP and Jedis), Tomcat JDBC, c3p0, and Apache
	HttpClient 4 and 5.

Queues
	ArrayBlockingQueue, LinkedBlockingQueue, LinkedBlockingDeque, SynchronousQueue,
	LinkedTransferQueue and the Disruptor's ring, as under the asynchronous logging
	of Logback and Log4j 2.

# OTHER CAUSES

*gc-thrash*
	The room for lasting objects is at least 85% full at every look, a collection
	frees under a tenth of it, and full collections follow one another. Pauses take
	90% of the time, or half of it with 90% of the process's CPU. Under ZGC and
	Shenandoah the collector takes 90% of the CPU while a thread waits for memory.
	The summary has the heap's figures and the count of OutOfMemoryErrors.

*endless-loop*
	A thread follows a ring in a HashMap, a TreeMap or a table like them, as a race
	leaves it. Or its compiled loop has no branch, call or fence, as when it waits
	for a flag that is not volatile. Several samples must agree.

*child-blocked*
	A thread waits for a child, or reads from it or writes to it, while the child
	or a descendant is blocked on another pipe that only this JVM could serve, and
	has not run. There is no finding if another thread has that stream. A child that
	waits for input counts only in *waitFor*, and only if nothing else can reach the
	Process.

# NOTES

Notes are printed under the verdict. They change no exit status and make no journal
entry. *WatchThread=* and *WatchFrame=* in *jhang.conf*(5) turn one into a stall, and
the Ignore rules hide it.

*busy*
	A thread ran without a break, inside one call, for the whole window. For a
	regular expression the note has the pattern and the input's length. If a rule
	turns it into a stall, that has the cause *busy*.

*long-wait*
	A thread waited for the whole window for a future, a latch, a semaphore, a
	hand-off or a socket.

*exit-held*
	*main* has returned, and only idle non-daemon threads keep the JVM alive.

*backlog*
	Connections waited on a listening TCP socket, and none was accepted.

# PEERS

A wait for a socket or a pipe names the process at the other end if that is local,
says how long it has been silent, and tells whether the peer has not accepted, does
not read or gives no answer:

```
tcp 127.0.0.1:5432 (to postgres (812), silent for 42s, no answer)
```

The time comes from a copy of the socket, made with *pidfd_getfd*(2) and closed at
once. jhang makes no copy if that would move the socket into another cgroup's network
class. Without one, and for pipes and Unix sockets, the report gives the thread's time
asleep, as "silent for at least".

# LIMITS

- jhang cannot know that another thread will cancel, complete or run a future, as a
  timer that is not the JDK's may, or will enlarge a pool. *pool-starved* is a
  deadlock all the same.
- Tasks that each wait for longer than the window, or the daemon's threshold, look
  like a dead backend. So does a queue or a pipe that is drained less often than that.
- Tasks that sleep in a loop, at under 1% of a CPU, look like retries.
- A pool that rejects work instead of queueing it gets only the note *long-wait*.
- A connection that is kept only in a ThreadLocal or a collection has no known holder.
- A collection that moves a lender, or the head of a queue, restarts its clock.
- G1 thrash that is made of young collections alone is missed, and so is thrash under
  the ZGC of JDK 11.
- A race that keeps changing a tree's links shows no ring, and is only *busy*. The
  daemon needs perf events to see any loop.
- Selectors and UDP sockets have no peer. A TCP peer in another network namespace has
  no name, and for a Unix socket the process is the one that listened.
- The search for a peer covers about 20,000 descriptors, that for a backlog as many
  sockets, and that for a blocked child 512 descendants.

# SEE ALSO

*jhang*(1), *jhang-native*(7), *jhang.conf*(5), *jhang-report*(5), *jhang.service*(8)
