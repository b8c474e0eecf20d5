jhang-dumps(7)

# NAME

jhang-dumps - how jhang explains saved thread dumps

# DESCRIPTION

*jhang explain* reads the thread dumps that other tools have written, builds the
same wait graph as for a live process, and prints the same report. Nothing leaves
the machine.

```
jhang explain threads.txt
kubectl logs shop | jhang explain -
jhang explain --format=html dump-1 dump-2 dump-3 >hang.html
```

While the JVM lives, *jhang* _PID_ sees more. Where it cannot be run, this takes
the most useful dumps:

```
for i in 1 2 3; do jcmd PID Thread.print -l; sleep 5; done >threads.txt
```

# FORMATS

*jstack*, *jcmd Thread.print*, *SIGQUIT*
	From HotSpot 1.4 on. The owners of java.util.concurrent locks are listed only
	with *-l*, or for a cycle that the JVM itself has found. Virtual threads with
	no carrier are left out.

*jhsdb jstack*, *jstack -F*
	*jstack -F* has no thread names and no monitors, except in a cycle that it has found.

*jcmd Thread.dump_to_file*, as text or JSON
	It has the virtual threads. It has states and monitors from JDK 25 on, and
	the owners of java.util.concurrent locks in 27.

*ThreadMXBean*
	ThreadInfo's own text, and that of Spring's actuator, VisualVM, JConsole,
	IntelliJ, Hadoop and Ignite; and the actuator's JSON, with or without HTTP
	headers. These do not show who waits for a class's initialiser.

*Android ANR traces*
	From ART and Dalvik, also as the Play Console and Crashlytics show them. Each
	process in the file gets a report.

*gdb*'s "thread apply all bt", *pstack*, *eu-stack*
	These show who waits for a native lock, but not who holds it. A pstack that is
	not a script around gdb is not read.

A dump may be saved or pasted in any of the ways that *jhang-explain*(1) lists, with
a program's log lines around it and within it, wrapped at spaces, or with curled
quotes. An excerpt will do, even the JVM's section on deadlocks alone. A dump that
is cut short, or has lines that cannot be read, gets a warning. So do names that are
not in UTF-8 or UTF-16. JRockit's dumps and OpenJ9's javacore files are refused. Where
the lines of two JVMs are mixed, pick out those of one.

# VERDICTS

*DEADLOCK*
	A cycle of waits with no timeout, through monitors, java.util.concurrent locks
	and class initialisers. It is found from who holds and who wants each lock.
	The JVM's own section only adds owners: it misses some cycles, and lists
	threads that are only behind one, or that will time out.

	A cycle through a java.util.concurrent lock does not count if that section lists
	it without stacks, since only a stack shows whether a wait has a timeout. Nor does
	it count in a single Thread.dump_to_file, which reads the threads at different
	moments. A cycle of monitors counts there, with a warning.

*STALL*
	Only from a history, as below.

*INCONCLUSIVE*
	The dump lacks what could show a hang: a lock's owner, the virtual threads, a
	pool's queue, or its own end. The warnings say which, and how to get it.

*NO HANG*
	Nothing was found in a history.

*NO DEADLOCK*
	Nothing was found, in dumps that cannot show a stall, such as a single one.

# NOTES

Notes change no exit status.

*contended*
	Threads queue behind an owner, which comes first in the note's *threads*; or
	for a lock whose owner is not shown; or in a cycle that is not certain. In a
	history, it says whether the lock changed hands.

*pool-starved*, *pool-saturated*, *carriers-pinned*
	Every worker of a pool waits for a future; or none is idle and most wait for
	an answer or a lock, or an event loop waits; or no carrier is free. Workers
	are one pool if their names differ only in the last number. These are not
	findings, since a dump does not show whether work is queued.

*resource-exhausted*, *queue-full*
	Threads wait for one of the pools in *jhang-causes*(7) to lend, or for room in
	one of the JDK's queues.

*main-thread*
	In an Android trace, the main thread is out of its event loop.

*busy*, *long-wait*, *exit-held*
	As in *jhang-causes*(7). The first two take a history, and *busy* takes the
	CPU times of JDK 11 or later.

# HISTORIES

The dumps of one process in one format are a history, whether they are in one file
or in several. They are put in order by their times, and one that is given twice
counts once. The report is on the last, or on the one before if the last is cut
short. It says which threads stood still and which moved, and marks each stack.

A thread has moved if its stack, its name, its CPU time or its count of waits has
changed. A wait is a stall if the waiter stood still behind one owner through the
last three dumps, and for at least 2 seconds. If there are only two dumps, they will
do as long as they have CPU times or counts of waits.

Where dumps have neither, as jstack's up to JDK 8, threads that take turns can be in
the same places by chance. A stall then needs odds of 100 to 1 against that: three
dumps for nine waiters, or eight for one. With less, the verdict is INCONCLUSIVE.

Dumps that give no time are taken in the order given, and show no stall. For
ThreadInfo's text, a line such as "2025-01-31 12:00:00" above each gives the time;
for the actuator's JSON, the header that *curl -i* saves.

Processes are told apart by their pids, or by the addresses in HotSpot's dumps, so
a JVM that was restarted gets a report of its own. ThreadMXBean's formats have
neither: give the dumps of one JVM at a time.

# NATIVE STACKS

A native dump is joined with a dump of jstack's kind that has the same thread ids.
A Java thread in a native method then gets its native frames and its native wait,
and the threads that Java does not know are added. For a container, take both
inside it, since the ids differ outside.

```
jstack -l PID >java.txt; eu-stack -p PID >native.txt
jhang explain java.txt native.txt
```

# LIMITS

No dump says which thread a join or a future waits for, or who holds a read lock or
a native lock. A deadlock through one of those shows as a queue behind that waiter,
as does a lock whose owner has ended.

A thread that has been woken and gets no CPU looks as if it is still parked.

Time and memory grow in line with the input, up to the limits on a file in
*jhang-explain*(1). All dumps together may have a million threads, and each thread
65,536 frames.

# SEE ALSO

*jhang*(1), *jhang-explain*(1), *jhang-causes*(7), *jhang-report*(5)
