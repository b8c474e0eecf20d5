jhang.service(8) "jhang"

# NAME

jhang.service - watch every JVM for hangs and crashes

# SYNOPSIS

*systemctl enable --now jhang*

*jhang watch* [_OPTION_...]

# DESCRIPTION

The service finds the JVMs on the machine as they start: other users', those in
containers, and those embedded in another program. It writes one journal entry
for each hang, one more when the hang ends, and one for each crash. The entries
show in *jhang list*, in *journalctl -t jhang*, and in *systemctl status* of the
unit that hung. *jhang-report*(5) describes them, and *jhang.conf*(5) the
settings.

Every interval, the daemon reads a few counters of each thread from _/proc_,
which the JVM does not feel. When a thread has been blocked in one place for the
threshold, a child process inspects the JVM. A thread that is found idle is left
alone until it has run again, or for 60 thresholds. So a hang is reported between
one threshold and, on a JVM with many threads coming to rest, a third more, plus
up to two intervals after it began. A JVM that is already hung when the daemon
starts is reported after one threshold.

Running threads are stopped for their stacks only once a wait has been seen to
last. The one exception is a thread that has run for a whole threshold with a
call of *pthread_spin_lock*(3) on a stack that does not change. Any other thread
that spins is found only when something queues behind it, or by *jhang dump*.

More threads queuing behind a known cause are no new hang; a stall that turns
into a deadlock is. A report's findings are the new hangs; those that were
reported before and go on are among its warnings.

A JVM is not judged while it is stopped by a signal, traced by a debugger,
attached to a Java debugger, in a frozen cgroup or writing a core, and the
threshold starts again afterwards.
Time in which the machine or the daemon was suspended does not count.

When a JVM ends, its _hs_err_ log is looked for at *-XX:ErrorFile*, in its working
directory and in its _/tmp_. A log counts if the JVM's user owns it and can read
it, if it is newer than the process, and if it names the process. The report
points to the core if *systemd-coredump*(8) keeps one. Any other end is no crash.

An entry that cannot be written is kept and tried again while the watch goes on.
Where no journald listens, entries go to standard error; one that was listening
gets a minute to come back.

# OPTIONS

*--pid=*_PID_
	Watch only this process, which need not be a JVM. May be repeated. It is an
	error if the process cannot be watched; if it ends, the daemon runs on.

*--config=*_FILE_
	Read _FILE_ and _FILE.d/\*.conf_ in place of the system's settings.

*--interval=*_SPAN_, *--threshold=*_SPAN_
	Override *Interval=* (default 5s) and *Threshold=* (default 30s).

*--output=*journal|stdout
	Where entries go. Default: journal. With stdout, hangs that an earlier run
	reported are reported again.

*--format=*text|json
	The format for stdout. In JSON each entry is one line. The end of a hang has
	the *id* of its report, no *findings*, and an object *recovered* with a
	*fingerprint* and a *summary*.

*--dry-run*
	Report as usual, but only log the actions that would follow.

*--check-config*
	Print the settings as they were understood, and exit. Fails if there is a
	warning.

# SIGNALS

*SIGHUP*
	Reload the settings. If they are broken, the old ones stay.

*SIGTERM*, *SIGINT*
	Exit with status 0, after up to 3 seconds for entries that are on their way.

# PRIVILEGES

The service runs as root, because journald files an entry under another unit only
for root. It keeps four capabilities:

*CAP_SYS_PTRACE*
	To read a JVM's memory, and to stop a running thread for its registers.

*CAP_DAC_READ_SEARCH*
	To read _/proc/PID/task/\*/syscall_, and the JVM's libraries.

*CAP_CHECKPOINT_RESTORE*
	To open a library that was deleted after loading.

*CAP_KILL*
	For *Action=*.

It has no network, and can write only to _/run/jhang_ and a private _/tmp_. A
program in *Exec=* has the same limits. To lift them, run *systemctl edit jhang*:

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
	The hangs that are reported and have not ended, so that a restart does not
	report them again. For other users than root it is _$XDG_RUNTIME_DIR/jhang_,
	or else _/tmp/jhang-UID_.

# LIMITS

It needs Linux 5.3 or later, with CONFIG_SCHED_INFO.

A hang in which every thread involved spins, and none blocks, is noticed only if
one of them is in *pthread_spin_lock*(3).

A crash is missed if it comes before the JVM is found, which takes up to 5
seconds, or leaves no _hs_err_ log. *abort*(3) in native code leaves none, as after
a failed assert or a double free. Its core tells the story:
*coredumpctl dump | jhang explain -*.

A Java debugger is recognised by HotSpot's JDWP agent. While one is attached, not
even a deadlock is reported; *jhang* _PID_ finds it.

The service, with its children, has 4 GiB of memory (*MemoryMax=*). A report on
stdout or for *Exec=* holds at most 16 MiB, and is cut as for the journal.

Each JVM takes four descriptors, and where the limit is above 512, up to half of
it goes to making samples cheaper. The limit must be at least 32.

# SEE ALSO

*jhang*(1), *jhang.conf*(5), *jhang-report*(5), *journalctl*(1)
