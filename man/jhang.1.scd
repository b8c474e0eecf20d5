jhang(1)

# NAME

jhang - find out why a JVM hangs, across Java, the VM and native code

# SYNOPSIS

*jhang* [*dump*] [_OPTION_...] _PID_...++
*jhang* [*dump*] [_OPTION_...] *--unit*|*--container*|*--pod*=_NAME_++
*jhang* [*dump*] [_OPTION_...] *--all-jvms*++
*jhang watch* [_OPTION_...]++
*jhang ps* [_OPTION_...]++
*jhang list* [_OPTION_...] [_MATCH_...]++
*jhang info* [_OPTION_...] [_MATCH_...]++
*jhang explain* [_OPTION_...] _FILE_...

# DESCRIPTION

*jhang* reads a process from outside, and reports what each thread waits for,
who holds it, and whether that is a deadlock, an abandoned lock, a stall or a
crash. Java frames and locks appear in one stack and one graph with the native
ones. It also finds hangs in pools, queues, the collector and loops. Any Linux
process works; HotSpot 8 to 27 gets the Java half.

It needs no agent, JVM flag or JDK tool, writes nothing into the process and
runs no code in it. It normally stops no thread. A blocked one is read where it
sleeps, and a running one is sampled with *perf_event_open*(2). Where that is
refused or not enough, *ptrace*(2) stops a thread that does nothing but compute,
for as long as it takes to copy its stack. Each report says how many threads were
sampled and how many stopped, and gives the longest pause. See *RUNNING THREADS*.

# COMMANDS

*dump* _PID_...
	Inspects each process now and prints a report. The word *dump* may be left
	out. A process that cannot be inspected does not stop the others.

*watch*
	Watches every JVM, and logs each hang or crash to the journal once. Its options
	are in *jhang.service*(8), and its settings in *jhang.conf*(5).

*ps*
	Lists the JVMs on this machine, those in containers included, with pid, user,
	unit, main class, version and number of threads. If any is in a container, a last
	column names it, as *jhang-containers*(7) describes; its user is then a number
	in the table.

*list* [_MATCH_...]
	Lists the reports in the journal, and the ends of hangs, the newest last. If any
	is about a container, a column before the summary names it. With *--merge*,
	*--directory* or *--file*, another names the host.

*info* [_MATCH_...]
	Shows the newest report in the journal that matches, and says if that hang
	has ended since.

*explain* _FILE_...
	Gives the same report from thread dumps, a core dump, an hs_err log, an Android
	tombstone or a saved JSON report: see *jhang-explain*(1).

Each report has an _id_ of its own. Each finding has a _fingerprint_, which is the
same for the same bug in another process or on another host.

A _MATCH_ is a pid, a unit, a main class, a container, a pod, a namespace,
*host=*_NAME_, or at least the first 4 characters of a report's id or fingerprint. A
number of up to 7 digits is always a pid. Of several, an entry has to fit only
one. In a unit's name, here and for *--unit*, ".service" may be left out. Every
name may hold the wildcards \* and ?.

Anyone can write to the journal, so *list* and *info* read only entries whose
sender had user id 0 or the reader's own. For an entry from another host that is
the id which that host recorded.

# OPTIONS

*-h*, *--help*
	Lists the commands, or after a command, its options.

*--version*
	Prints the version.

## Inspecting: dump

*-u*, *--unit*=_NAME_
	Inspects the JVMs of a systemd unit. May be repeated.

*--container*=_NAME_, *--pod*=_NAME_
	Inspects the JVMs of a container or a pod, which may be written as
	_namespace_/_pod_/_container_ and _namespace_/_pod_. Either may be repeated,
	but they cannot be combined.

*--all-jvms*
	Inspects every JVM on the machine.

*--window*=_SPAN_
	How long to observe. With 0 there is a single look, which finds no stalls. The
	default is 1s, and grows to 3s while a pool or a wait for a GPU stands still,
	since that may only be slow.

	A span is written as in *systemd.time*(7): 500ms, 2s,
	"1min 30s". A bare number means seconds.

*--config*[=_FILE_]
	Applies the Watch and Ignore rules of *jhang.conf*(5), from the system's files
	or from _FILE_ and _FILE.d/\*.conf_. No other setting counts. _FILE_ needs
	the equals sign.

*--no-stop*
	Never uses *ptrace*(2). A running thread that cannot be sampled has no stack.

*--ptrace*
	Never uses *perf_event_open*(2), and stops running threads instead.

*--journal*
	Also logs the report, with all threads, whatever *--thread* says. Where no
	journald listens, the entry goes to standard error. If journald drops it, a
	message says so and the exit status stays as it is.

## Symbols: dump, explain

Debug files are found by build id and debug link under /usr/lib/debug and beside
the binary; *jhang-explain*(1) has the order, under *FINDING SYMBOLS*.

*--debug-dir*=_DIR_
	Also looks for binaries and debug files in _DIR_. May be repeated.

*--sysroot*=_DIR_
	Looks for the target's files under _DIR_, such as an unpacked container image
	or Android's _symbols_ directory.

*--debuginfod*
	Asks the servers in *$DEBUGINFOD_URLS* for binaries and debug files by build
	id. It needs libdebuginfod. Without this option jhang uses no network.

*--runtime-lines*
	Gives source lines for libjvm and libc too. Their debug files are large, and
	can take seconds to read.

## Output: dump, info, explain

*--format*=*text*|*json*|*jstack*|*dot*|*html*
	See *FORMATS*. *ps* and *list* take *text* or *json*.

*--all*
	Folds no threads, hides no frames, and shortens no names or lists.

*--thread*=_TID_|_NAME_
	Shows the verdict and only these threads. _NAME_ may hold \* and ?. It is an
	error if there are none.

*--color*=*auto*|*always*|*never*
	By default text is coloured on a terminal, unless *$NO_COLOR* is set or
	*$TERM* is "dumb".

*--no-pager*
	Does not start a pager on a terminal. Also for *ps* and *list*.

## Searching the journal: list, info

*-S*, *--since*=_TIME_, *-U*, *--until*=_TIME_
	As for *journalctl*(1): "2026-12-25 09:30:00", its date or its time alone,
	now, today, yesterday, -2h, "10 min ago" or @1798191000. A time is local
	unless it ends in Z, UTC or an offset such as +01:00.

*-n*, *--lines*=_N_|*all*
	Only the newest _N_; *-1* means one. By default *list* shows all, *info* one.

*-m*, *--merge*
	Also reads the journals that other hosts sent.

*-D*, *--directory*=_DIR_, *--file*=_GLOB_
	Reads these journal files, not this host's. Give one of the two; *--file* may
	be repeated.

*--group*
	For *list*: one row for each fingerprint, with its count, its hosts, and the
	first and last time. An entry that stands for several crashes counts as that
	many.

*-r*, *--reverse*
	For *list*: the newest first.

*--no-legend*
	For *list* and *ps*: no column titles.

# RUNNING THREADS

A sample is a copy of a thread's registers and of up to 63 KiB of its stack, which
the kernel makes in a timer interrupt. No system call of the thread notices it.
The kernel refuses samples under the seccomp filters of most containers, in
gVisor, and where *kernel.perf_event_paranoid* is above 2 and jhang lacks
CAP_SYS_ADMIN, which is the default on Debian and Ubuntu.

A stop does what a signal does to a call that is under way: *sendfile*(2),
*splice*(2), *copy_file_range*(2), *getrandom*(2) and a large read or write return
short. So a stop is used only where samples are refused, with *--ptrace*, or for a
stack that is deeper than a sample and keeps changing. And the thread must first
be seen to use 20 ms of CPU in user mode and none in the kernel. That becomes
200 ms if it was seen in a transfer, or has spent over 5% of its life in the
kernel. A thread that gives neither a sample nor such a moment is listed without
a stack.

These risks remain with a stop, and *--no-stop* rules them out:

- A thread that computed for that long may begin a transfer in the microseconds
  between the last check and the stop. That one call can return short, and the
  report then warns that the thread was stopped as it left a transfer.
- A few calls that it may have begun fail with EINTR, such as *epoll_wait*(2).
  jhang restarts them, and Ctrl-C and Ctrl-Z wait for that. The EINTR can stay if
  jhang gets SIGKILL during the stop, if the thread takes over half a second to
  stop, or on AArch64 with musl or with glibc 2.41 or later: see
  *jhang-platforms*(7).

No thread stays stopped, and no signal is lost.

# FINDINGS

One cause gives one finding. Threads that queue behind it, directly or not, are
listed as blocked. *jhang-causes*(7) describes the hangs that lie in no lock, and
the notes. *jhang-native*(7) describes native locks that record no owner.

*deadlock*
	Waits form a cycle, and a second read showed that they all held at one instant.
	None of them can time out, and none is a reader that only a writer with a
	timeout holds up.

*abandoned*
	A lock's owner has ended, or never existed because the lock's memory is
	uninitialised or overwritten. An owner that is merely not recorded is unknown.

*crash*
	A thread took a fatal signal, and took the process with it or is stuck in a
	handler. A handler that could still return must have slept for half a second,
	or used 50 ms of CPU in that time.

*stall*
	One of the cases below lasted for the whole window, or for the threshold of
	*watch*. The report names the thread at the end of the chain, and the
	configuration line that would silence it.

The daemon also reports a kill for memory, as *OOM KILL*; see *jhang.service*(8).

A deadlock, an abandoned lock and a crash are given only on proof. A thread that is
ready to run can move, however long it has waited for a CPU. What cannot be proved
is a stall at most.

A stall is:

- a wait for something that has an owner, whatever the owner is doing;
- an untimed condvar, semaphore, barrier, future, futex or join wait in
  third-party native code that Java called;
- uninterruptible sleep in the kernel;
- a JVM that has begun to exit and does not get there;
- or one of the causes in *jhang-causes*(7) and *jhang-native*(7).

A stall's _progress_ tells slow from stuck, by the thread at the end of the chain:

*none*
	It did not run.

*spinning*
	It ran, but stayed in one place and moved no data.

*working*
	It moved data, or its callers changed. The kernel counts the data of *send*(2)
	and *recv*(2) for no thread, so that shows only if the thread blocks in those
	calls or in *poll*(2).

*starved*
	It is mostly ready to run, and gets under 5% of a CPU. A sleep, or a wait with
	no known owner for a lock, a signal or I/O, is *starved* too while any thread of
	the process is, since that thread may be the one to end it.

These are no findings: idle pools, event loops, threads that take turns to accept
from one socket or to read one of the JDK's streams while no input comes, waits of
Python code, I/O with nobody queued behind it, contention in which the waiters take
turns, a long computation that blocks nobody, and HotSpot's housekeeping. Nor is
Thread.join, Future.get or Process.waitFor on its own; *WatchFrame=* in
*jhang.conf*(5) opts these in. Some of them get a note.

A wall-clock profiler wakes every thread. jhang discounts those wakes, and then
finds no stall in a timed wait, a semaphore or a raw futex.

With no finding, the verdict is *NO HANG*. It is *NO DEADLOCK* after a single
look, which cannot show a stall, and *INCONCLUSIVE* if part of the process was
not understood; the warnings then say which.

# WAIT KINDS

A wait is named as the program sees it: a thread blocked on a Java monitor waits
for a monitor, not for the condvar that HotSpot builds it from. An owner marked
as inferred was deduced, not read from the lock.

*mutex*, *rwlock*, *spin*
	Native locks, those of the loader, stdio and malloc among them, and those of
	Abseil, nsync and Rust.

*condvar*, *semaphore*, *barrier*, *future*, *futex*
	Native waits, which record no owner.

*gil*, *gpu*
	CPython's global interpreter lock, and a call that waits for a GPU.

*once*
	pthread_once, std::call_once, or the guard of a C++ static.

*join*
	The end of a native or Java thread.

*monitor*, *object-wait*
	Entry to a synchronized block, and Object.wait.

*java-lock*, *park*
	A lock of java.util.concurrent, and any other LockSupport.park. A semaphore or a
	latch is shown with its count.

*class-init*
	A class that another thread is initialising.

*safepoint*, *jni-critical*
	The VM, stopping all threads or one in a handshake, or waiting for a JNI
	critical region to end.

*file-lock*, *child*, *io*
	A flock or fcntl lock; a child process, as in Process.waitFor; and a file, pipe
	or socket.

*sleep*, *kernel*
	A sleep that the program asked for, and one in the kernel.

# VIRTUAL THREADS

A mounted virtual thread is shown on its carrier: its frames come first, and then
the carrier's. The frames that it left in the heap when it last yielded are included.
If they were moving as they were read, a note says so.

An unmounted one is a thread of its own, whose tid is its Java id with a minus sign.
Up to 2,048 of those that wait for a lock, a future, a pool or a socket are followed
through the window, with their owners and any cycle. The rest are read once, so a
pool's count of waiters may be too low.

An unmounted thread has no kernel counters. It counts as not having run only if the carriers
slept, or its frames and its wait are provably the same. A cycle
of such threads is a deadlock if 16 further reads, with no collection in between,
find the same frames and owners. For monitors that is strong evidence, but no
strict proof.

# FORMATS

## text

The verdict comes first, with the notes. Then come the threads at fault, those
blocked behind them, and the rest, and last the versions and build ids that a bug report needs.
No format holds the environment, program arguments or -D values.

```
DEADLOCK in 4242 (Shop, JDK 17.0.15): 2 threads, for at least 1s

  "querier"  waits for mutex engine_lock (libengine.so), held by "reporter"
  "reporter" waits for monitor Session,                  held by "querier"

"querier" (4260) waits for mutex engine_lock (libengine.so) ...
  C  pthread_mutex_lock  libc.so.6
  C  Java_Engine_lock    engine.c:6
  J  Engine.lock         native method
  J  Engine.query        Engine.java:42   holds Session <0xffd19bf8>
```

*J* marks a Java frame, *C* a native one and *V* one of the JVM itself. A frame
without a symbol is shown as module+offset, as *addr2line*(1) takes it. Control
characters in a target's names are shown as escapes.

Unless *--all* is given, threads with equal stacks are folded into one with a
count, recursion is collapsed, long C++ names are shortened, and the JVM's own
frames are hidden where they have no part in a finding. Its own idle threads are
only named. Also hidden are the frames that Java's stack traces leave out, such as
those of the classes generated for lambdas and method handles.

A thread that is running compiled Java code is shown in the method that was
compiled, at a nearby line. Calls that were inlined at that very spot may be
missing. One that is caught between two frames is copied up to three times. If
no copy can be read, it has a note in place of its Java frames.

A thread is called idle only if it is known to wait for work: for a task, an item of
a queue, a connection or an event.

## json

One object a line, described in *jhang-report*(5).

## jstack

For thread-dump analysers and IDEs. Native frames and waits are extra lines that
start with "- ". No Java frame is hidden, but none names its module. Only
contended locks are listed as held. The JVM's own idle threads have no stack
unless *--all* is given. In a thread's header, tid and nid are both the kernel's
thread id, and os_prio is always 0.

## dot

The wait graph for *dot*(1). Threads at fault are red, blocked ones yellow, and
the arrow to an inferred owner is dashed. It has the threads of findings, the waiting
threads that a note or a lead names, and waits that have an owner. With *--thread*
it has the selected threads and all that they wait for.

## html

One page for all reports of the run, to attach to a ticket. It loads nothing, and
its Content-Security-Policy allows only its own style and script. It is never paged.
With *dump* and *explain*, its title is the gravest verdict, and it begins with the
errors of inputs that could not be read; if none could, there is no page.
Each report has, in this order:

. The verdict and the advice, with the notes and warnings.
. The graph of *dot*, in which a thread leads to its stack. Beyond 4 waiters in one
  place, or 12 threads in a cycle, one box stands for the rest. At most 8 separate
  chains are drawn.
. The pools: their size and limit, how many workers are idle or busy, how many of the
  busy are blocked, and what is queued. A saved report that has no key *pools*
  shows only the workers.
. The stacks, folded as in the text, and with the JVM's own threads.

The search looks for one phrase, in any case, in names, tids, frames, locks and
pools. It also takes a thread's header, a nid in hex, an address, a lock's line or a
frame as a thread dump has them. Frames that only *--all* shows are not searched.
The key */* goes to the search box, and the buttons beside it filter by state. Only
the search, the filters and the index of several reports need JavaScript.
The page follows the system's light or dark scheme, and prints the stacks
that the filters let through, unfolded.

# EXIT STATUS

For *dump* and *explain*; with several processes or files, the highest wins:

*0*
	Nothing was found: the verdict is NO HANG, or INCONCLUSIVE. In JSON, *partial*
	tells them apart.

*1*
	A process or file could not be inspected, or the output could not be written.

*2*
	The command line is wrong.

*3*
	A stall.

*4*
	A deadlock, an abandoned lock or a crash.

The other commands give 0, or 1 if they fail, or 2 for a wrong command line. *list*
and *info* fail if nothing matches; what the reports say makes no difference.

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, turns colour off.

*SYSTEMD_LOG_LEVEL*
	If "debug" or 7, any command also says on standard error why it passed over
	a debug file, an owner or a frame. Attach that to a bug report, with the
	JSON report:

	SYSTEMD_LOG_LEVEL=debug jhang --format=json PID >report.json 2>debug.log

	It holds paths, thread ids, addresses and the names of functions and
	classes. Its wording may change. Other values have no effect.

*SYSTEMD_PAGER*, *PAGER*
	The pager; the default is *less*(1), then *more*(1). An empty value or "cat"
	means none. Under *sudo*(8) only less is used, in its secure mode.

*SYSTEMD_LESS*
	The options for less; the default is FRXMK.

*DEBUGINFOD_URLS*
	The servers for *--debuginfod*.

*JHANG_HOST*
	The host's name in reports, in place of the kernel's.

# LIMITS

- *jhang-platforms*(7) has the limits of each CPU, C library, JDK and kernel.
- With *-Djdk.trackAllThreads=false* the JDK lists only some unmounted virtual
  threads, and a warning says so. While carriers are busy, a collection that moves
  an unmounted thread can hide its stall for that window.
- Since JDK 23 the owner of a monitor is often known only by its object's address.
  While ZGC or Shenandoah moves that object, or a pause that moves it lasts over
  half a second, a look can lack the owner.
- The JSON of 100,000 virtual threads takes about 300 MB, which is more than
  *jhang explain* reads. A report in the journal is cut to fit; see *jhang-report*(5).
- A dump of more than about a hundred threads keeps two CPUs busy while it reads
  them. *taskset*(1) confines it to one.
- Each process is inspected in a child that has 2 GiB of memory and the window
  plus 30 seconds, or 10 minutes with *--debuginfod*. If the child dies or runs
  out of time, a second one tries without reading any binary or debug file.
- *deadlock* and *abandoned* say that the threads cannot free themselves. jhang
  cannot know that a signal handler will jump out of a wait, that another thread
  will interrupt or cancel one of them, or that another thread or process will
  release a lock that it does not hold. If a program relies on that, set
  *Threshold=* above the time that it takes.
- Another thread may release a lock that a program builds on
  AbstractQueuedSynchronizer. So if its owner has ended, or takes it again, that is
  a stall. A cycle of several threads through such a lock is a deadlock, as it is
  for jstack.
- In a process that has forked without exec, an owner that is not found may be the
  thread that forked, and counts as unknown.
- A thread in *Object.wait* or *Condition.await* needs the lock back only once it
  is woken. Until then, a cycle through that lock shows as a stall.
- A cycle through a native lock whose holder cannot be inferred shows as a stall. So
  does a ReentrantReadWriteLock that was abandoned by a reader other than its first
  or, without virtual threads, its latest.
- When the kernel refuses to lock a priority-inheriting mutex because that would
  deadlock, libc blocks the thread for good and forgets which mutex it was. jhang
  looks for it in the caller's code and, with glibc, on the stack. If it finds only
  a mutex that the thread holds, the thread is said to wait for itself. If it finds
  none, that is a stall.
- Collectors and pagers protect memory on purpose, to learn when it is touched. So
  a thread in the handler of a fault on protected memory has crashed only if it
  sleeps in one call for half a second. A crash handler that polls there is missed,
  and a pager that sleeps longer in one call is called a crash.
- Any other fault is called a crash if its handler recovers only after half a
  second. So is a loop that spends nearly all its time in the handler of one fault,
  which it repeats with no change to its registers or its stack.
- A process-shared mutex names its owner by a thread id. If its memory is shared
  between pid namespaces, the owner is unknown and a hang shows as a stall.

# DIAGNOSTICS

Errors go to standard error, one line each.

*"no permission to inspect process"*
	The message says whether the cause is another user, a missing CAP_SYS_PTRACE
	or Yama's kernel.yama.ptrace_scope. Run jhang as root. With ptrace_scope 3
	nobody can inspect any process until the next boot.

*A zombie, or no such process*
	It has ended. If it crashed, try *jhang list*, or *jhang explain* on its
	hs_err file. Give a container's process by its pid on the host.

*"the journal holds no reports"*
	The daemon's entries can be read by root and by the group systemd-journal.
	Those from other hosts need *--merge*.

*"gave up on process"*
	Both attempts ran out of time. A process that is stuck in the kernel, or a
	dead network file system, can block whoever reads it.

# EXAMPLES

Inspect a service, draw its wait graph, and make a page for a ticket:

```
jhang --unit=shop
jhang --unit=shop --format=dot | dot -Tsvg >shop.svg
jhang --unit=shop --format=html >shop.html
```

Take a report from a host without symbols to a machine that has them:

```
jhang info shop --format=json >report.json
jhang explain --debug-dir=build report.json
```

On a host that collects journals with *systemd-journal-remote*(8), see which bugs
the fleet has, and then the newest report on one of them:

```
jhang list --merge --group --since=yesterday
jhang info --merge 9d2f4e6a1c9e7a5b
```

# SEE ALSO

*jhang-causes*(7), *jhang-native*(7), *jhang-platforms*(7), *jhang-explain*(1),
*jhang-dumps*(7), *jhang-report*(5), *jhang.conf*(5), *jhang.service*(8),
*jhang-containers*(7), *jhang-metrics*(5), *journalctl*(1), *coredumpctl*(1),
*jstack*(1)
