jhang.service(8) "jhang"

# NAME

jhang.service - watch every JVM for hangs and crashes

# SYNOPSIS

*systemctl enable --now jhang*

*jhang watch* [_OPTION_...]

# DESCRIPTION

The service finds the JVMs on the machine as they start: other users', those in
containers, and those embedded in another program. It writes one journal entry for
each hang, one more when the hang ends, and one for each crash or kill for memory.
The entries show in *jhang list*, in *journalctl -t jhang*, and in *systemctl
status* of the unit that hung. *jhang-report*(5) describes them, and *jhang.conf*(5)
the settings.

Every interval, the daemon reads a few counters of each thread from _/proc_,
which the JVM does not feel. When a thread has been blocked in one place for the
threshold, a child process inspects the JVM. A thread that is found idle is left
alone until it has run again, or for 60 thresholds.

So a hang is reported one threshold after it began, plus up to two intervals. On a
JVM in which many threads keep coming to rest, that can take another third of a
threshold. A JVM that is already hung when the daemon starts is reported after one
threshold.

A pool, the collector or a virtual thread can hang although no thread has newly
come to rest. So a JVM in which threads move, a pool is full or virtual threads exist is
also _surveyed_, that is, inspected with no suspect: once a threshold, or if that is
costly, once in up to four. What a
survey finds standing still is reported if it is the same a threshold later. A pool
that was reported has recovered only once it moves, or nothing waits for it.

A running thread is stopped only once a hang has been seen to last, or if it has run
for a whole threshold with a call of *pthread_spin_lock*(3) on a stack that does not
change. Any other thread that has run for that long is only sampled, to see whether
its loop has an exit, spins on a lock or waits for a GPU.

More threads queuing behind a known cause are no new hang; a stall that turns
into a deadlock is. A report's findings are the new hangs; those that were
reported before and go on are among its warnings, which name three and count the
rest.

A JVM is not judged while it is stopped by a signal, traced by a debugger,
attached to a Java debugger, in a frozen cgroup or writing a core, and the
threshold starts again afterwards.
Time in which the machine or the daemon was suspended does not count.

# CRASHES

When a JVM ends, its _hs_err_ log is looked for at *-XX:ErrorFile*, in its working
directory and in its _/tmp_. A log counts if it was written while the process lived,
even across a step of the clock; if it names the process, and in a container shows
its stack's address; and if the JVM's user owns it and may read it, by its mode and
*acl*(5).

Without a log, the way that it ended decides:

SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGXCPU, SIGXFSZ
	A crash, as after *abort*(3) in native code. The report has no stacks: it names
	the signal, what that usually means, and where to look. Its fingerprint stands
	for that signal in that main class, and its service or its pod's container.

SIGKILL from the kernel's OOM killer
	An entry with *JHANG_KIND=oom*. It has the cgroup's limit, the last known heap
	and resident size, and how old each is. The resident size is read at every
	interval. The heap is read when the JVM is found, at each inspection, and when
	the resident size has changed by a tenth and 8 MiB.

An exit with any status, any other signal, or *Action=*
	No entry. That includes a SIGKILL from a person, a stop timeout or
	*systemd-oomd*(8), and *-XX:+ExitOnOutOfMemoryError*.

A kill for memory is certain if the kernel's log in the journal names the process.
Otherwise the entry says "probably", and needs a death by SIGKILL, a rise of
_oom_kill_ in the process's cgroup since it was last seen alive, and no other
victim in that log to account for the rise.

A report points to the core if *systemd-coredump*(8) keeps one, or if a core with
the process's pid lies where _kernel.core_pattern_ says. A JVM that was reported as
stuck in a crash gets no second report when it dies, unless it leaves a log of
another signal.

If a new log is there but is refused or not understood, the daemon logs "cannot tell
whether ... crashed", with the path and the reason. It logs that too if the first
process of a container exits with 127 and leaves no log. A JVM does so after a crash
if it can write nowhere, but so may any program. Neither case makes an entry or
counts as a death, so no alert follows: give the JVM a writable _/tmp_. The daemon
logs that a crash "may be missed" if it cannot open a JVM's root, or may not read a file
of its options.

A crash or a kill for memory is a repeat if an earlier one had the same fingerprint,
user, main class, unit, pod and container, and the JVM started after that. Past
*RateLimitBurst=* crashes, repeats are only counted. At the end of each
*RateLimitInterval=*, and when the daemon stops, the last of them is reported with
their number in *JHANG_COUNT*. *Exec=* runs once for that entry. After an interval
with none to count, crashes are reported one by one again.

# STORAGE

journald drops entries in silence when it is full, over its rate limit, or told to
by *MaxLevelStore=* or *Storage=*, so each entry is read back.
A report that is not found there is kept as
_/run/jhang/reports/ID.json_. *jhang list* and *jhang info* mention such reports,
and *jhang explain* prints them. They are sent again at growing intervals of up to
15 minutes, by the next daemon too, and removed once the journal has them.

A report is _stored_ once it is read back, kept, or written to
stdout. *Action=* waits for that. At most 100 reports or 64 MiB are
kept, and none is removed to make room for another. If neither the journal nor that
directory has room, the daemon logs the summary, spares the JVM and tries again. If 64
reports already wait for room, or descriptors are short, it logs that it gives up, and
no *Action=* follows for that hang.

Where no journald listens, entries go to standard error, which does not count as
stored. Every report is then kept, and you must remove them to make room; on such
a host, prefer *--output=stdout*. A journald that was listening gets a minute to
come back.

# OPTIONS

*--pid=*_PID_
	Watch only this process, which need not be a JVM. May be repeated. It is an
	error if the process cannot be watched; if it ends, the daemon runs on.

*--config=*_FILE_
	Read _FILE_ and _FILE.d/\*.conf_ in place of the system's settings.

*--interval=*_SPAN_, *--threshold=*_SPAN_
	Override *Interval=* (default 5s) and *Threshold=* (default 30s).

*--output=*journal|stdout|both
	Where entries go. Default: journal. With both, an entry is stored once it is on
	stdout. If a journald listens, it then gets a copy, which is not read back.

*--format=*text|json
	The format for stdout. Default: text. In JSON each entry is one line, as in
	*jhang-report*(5).

*--state-dir=*_DIR_
	The state directory, in place of the one under *FILES*. It must be the daemon's
	user's, and closed to others' writes. Without this option, a daemon that writes to
	stdout keeps no state, and reports the hangs of an earlier run again.

*--metrics-file=*_FILE_
	Overrides *MetricsFile=*; see *jhang-metrics*(5).

*--dry-run*
	Report as usual, but only log the actions that would follow.

*--no-stop*, *--ptrace*
	Choose how the stack of a running thread is taken, as in *jhang*(1).

*--check-config*
	Print the settings that the files make, as they were understood, and exit.
	Defaults are not printed. Fails if there is a warning.

# SIGNALS

*SIGHUP*
	Reload the settings. If they are broken, the old ones stay.

*SIGTERM*, *SIGINT*
	Exit with status 0, after up to 3 seconds for entries that are on their way.

# ENVIRONMENT

*SYSTEMD_LOG_LEVEL* and *JHANG_HOST* work as in *jhang*(1). To have each inspection
log what it passed over, add Environment=SYSTEMD_LOG_LEVEL=debug with *systemctl edit
jhang*, and restart the service.

# PRIVILEGES

The service runs as root, because journald files an entry under another unit only
for root. It keeps four capabilities:

*CAP_SYS_PTRACE*
	To read a JVM's memory, to ask a socket how long it has been silent, and to sample
	or stop a running thread.

*CAP_DAC_READ_SEARCH*
	To read _/proc/PID/task/\*/syscall_, and the JVM's libraries.

*CAP_CHECKPOINT_RESTORE*
	To open a library that was deleted after loading.

*CAP_KILL*
	For *Action=*.

Debian's and Ubuntu's kernels refuse samples to the service while
*kernel.perf_event_paranoid* is above 2, as it is by default. It then stops running
threads, with the risk that *jhang*(1) states under *RUNNING THREADS*. To have
samples, set that to 2. To rule out stops, add *--no-stop* to *ExecStart=*.

It has no network, and can write only to _/run/jhang_, a private _/tmp_ and the
folders of *jhang-metrics*(5). A program in *Exec=* has the same limits. To lift
them, run *systemctl edit jhang*:

```
[Service]
# To write to /var/lib/jhang:
StateDirectory=jhang
# To reach the network:
PrivateNetwork=no
IPAddressDeny=
RestrictAddressFamilies=AF_INET AF_INET6
```

Run by hand by another user, *jhang watch* sees that user's JVMs, as far as Yama's
_ptrace_scope_ allows.

# FILES

_/run/jhang_
	The state directory. It lists the hangs that are reported and have not ended,
	so that a restart does not report them again. For other users than root it is
	_$XDG_RUNTIME_DIR/jhang_, or else _/tmp/jhang-UID_.

_/run/jhang/reports_
	Reports that the journal is not known to have. A reboot loses them. For a user
	who may not read the journal, every report stays here until it is removed.

# LIMITS

*jhang-platforms*(7) has what it needs of the kernel and of systemd.

A hang in which every thread involved spins, and none blocks, is noticed only if
one of them spins on a lock or in a GPU driver, as in *jhang-native*(7), or as an
*endless-loop* of *jhang-causes*(7). Except in *pthread_spin_lock*(3), that needs perf
events.

A death is missed if it comes before the JVM is found, which takes up to 5
seconds.

Before Linux 6.15, the kernel forgets how a process ended once its parent has
reaped it. The daemon reads that while the process's memory is being freed, and
can be too late if it gets no CPU in those milliseconds. If the daemon runs under a
real-time scheduling policy it does not try, since the JVM would inherit that priority.
In either case a death with no log is reported only if the kernel's log or
*systemd-coredump*(8) tells of it.

Where the kernel's log is not in the journal, or the daemon has a pid namespace of
its own, a kill for memory needs Linux 4.13 and the memory controller. A plain
SIGKILL is then taken for a probable one if another process of the cgroup was
killed for memory just before: within a quarter of a second, or with cgroup v1,
within the interval.

Crashes that were only counted so far are lost if the daemon is killed. A container
that gets a new name at each restart has an entry for each crash.

One JVM can have 16,384 findings at a time. The daemon says so if there are more.

A Java debugger is recognised by HotSpot's JDWP agent. While one is attached, not
even a deadlock is reported; *jhang* _PID_ finds it.

The service, with its children, has 4 GiB of memory (*MemoryMax=*). A report on
stdout or for *Exec=* holds at most 16 MiB, and is cut as for the journal.

Each JVM takes four or five descriptors and a sleeping thread. Where the limit on
descriptors is above 512, up to half of it goes to keeping the threads' files in
_/proc_ open, which makes each interval cheaper. The
limit must be at least 32.

# SEE ALSO

*jhang*(1), *jhang.conf*(5), *jhang-report*(5), *jhang-metrics*(5),
*jhang-containers*(7), *journalctl*(1)
