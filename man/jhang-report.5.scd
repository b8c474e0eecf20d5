jhang-report(5)

# NAME

jhang-report - the JSON report and the journal entries of jhang

# DESCRIPTION

*jhang*(1) prints a report with *--format=json* as one object on one line. It is
valid UTF-8, with control characters and direction controls written as \\u
escapes.

Addresses are strings such as "0x7f3a1c004e80", and spans are numbers of
microseconds. Pids and tids are as jhang sees them, not as a container does. An
unknown value is null or absent, never a guess, and an absent flag is false.
*findings*, *notes*, *threads*, *blocked*, *frames* and *warnings* are always arrays.

Keys and values may be added within a schema, so ignore those you do not know.
jhang reads such a report, and refuses one of a higher schema.

# THE REPORT

*schema*
	1.

*id*, *time*
	The 32 hex digits that name the report in the journal, and when it was made,
	as in "2026-12-25T09:30:00.123Z".

*process*, *capture*, *findings*, *notes*, *threads*
	As below. The gravest finding comes first.

*pools*
	As below, only if a pool was read.

*oom*
	As below, only in the report on a kill for memory.

*recovered*
	Only in the line that *jhang watch --format=json* writes when a hang ends: an
	object with that hang's *fingerprint* and a *summary*. The line has the *id* of
	the hang's report, no *capture*, and empty *findings*.

## process

*pid*, *uid*, *exe*, *unit*
	The process, its user, its executable and its systemd unit. A unit of a
	user's own is named as in user@1000.service/ide.service.

*host*, *container*, *pod*, *namespace*
	Where it runs, as *jhang-containers*(7) describes. A container without a name has the
	first 12 digits of its id. A report from a core or a log has none of these.

*main_class*
	The main class, module or jar.

*jvm_name*, *jvm_version*, *libc*
	The runtimes and their versions.

*heap_used*, *heap_max*
	The Java heap, in bytes, garbage included.

## capture

*source*
	"live", "core", "hs_err", "tombstone" or "thread_dump"; or "exit" for a death
	that left no log, whose report has no threads.

*dumps*, *file*, *history*
	How many saved thread dumps it is made from, the file of the last, and a line on
	what stood still and what moved over them. See *jhang-dumps*(7).

*window_us*, *duration_us*
	How long the process was observed, and how long the whole inspection took.

*threads_stopped*, *longest_pause_us*
	How many threads were stopped, and the longest that one was.

*threads_sampled*
	How many running threads had their stack sampled with *perf_event_open*(2),
	without a stop.

*threads_omitted*
	How many threads were left out to fit the journal. See *A CUT REPORT*.

*partial*
	Something was not understood, so an empty *findings* does not mean healthy.

*warnings*
	Whatever could not be read, and why.

## A finding

*kind*
	"deadlock", "abandoned", "stall" or "crash".

*cause*
	For a finding that is not about a plain lock: one of those in *jhang-causes*(7)
	and *jhang-native*(7).

*summary*, *advice*
	One line each, for a person.

*threads*
	The tids at fault: a deadlock's cycle, in which each waits for the next; those
	that wait for an abandoned lock; the end of a stall's chain; or the thread
	that crashed. *jhang-causes*(7) and *jhang-native*(7) say who is at fault for each
	cause.

*blocked*
	The tids that queue behind those, directly or not.

*leads*
	For a stall on a native wait that has no owner: where to look next. Each has a
	*summary* for a person, and up to 16 *threads*. A lead is no proof.

*duration_us*
	It has lasted at least this long.

*count*
	How many crashes with this fingerprint it stands for, if more than one.

*fingerprint*
	16 hex digits that are the same for the same bug in another process or on another
	host. Of a stack, only the innermost three frames of the application's count, or
	without any, the JDK's.

*progress*
	For a stall: "none", "spinning", "working", or "starved", as under *FINDINGS* in
	*jhang*(1).

*ignore_rule*
	For a stall: the line for *jhang.conf*(5) that would silence it, in later runs
	too. It names no generated class, and has wildcards for the random parts of a
	name. It is absent if it would match every thread, and for *gc-thrash*.

A crash adds:

*signal*, *code*, *fault_address*
	As in "SIGSEGV", "SEGV_MAPERR" and "0x0". A failed check in the VM has no
	signal.

*reason*
	An abort message, a failed check or an uncaught exception.

*frame*, *java_frame*
	The frame in which it struck, and the Java call that led there.

*registers*
	An object from lower-case names to addresses.

*log_file*, *core_file*
	Where the hs_err log and the core are.

*compiled_method*, *emulator*, *other_system*
	From an hs_err log: the method on which a compiler crashed, the emulator that the
	JVM ran under, and the operating system if it is not Linux.

## oom

The kernel killed the process for memory. The report has one finding, a crash with
the signal "SIGKILL", which holds the *summary*, *advice*, *fingerprint* and
*count*. The heap in *process* is the last that was read.

*probable*
	The kernel counted such a kill in the cgroup just as SIGKILL ended the process,
	but its log, which names the victim, could not be read.

*scope*
	What ran out, if that log says: "cgroup" or "machine".

*limit*
	The lowest memory limit of the cgroup and those above it, in bytes.

*resident*
	The last known resident size, in bytes.

*resident_age_us*, *heap_age_us*
	How long before the end each was read. The first is absent if the size is the
	kernel's own, from the moment of the kill.

## A note

*cause*, *summary*, *threads*
	One of the notes in *jhang-causes*(7) or *jhang-dumps*(7), a line for a person,
	and the tids that it is about.

## A pool

The figures of the last reading, for up to 200 pools. Those that something waits for
come first, then the larger ones. A pool that lends, or a queue, is found only through
a thread that waits for it.

*kind*
	"executor"; "carriers" for the scheduler of virtual threads; "resources" for a
	pool that lends; or "queue".

*type*, *name*
	As in "HikariCP" and "orders". A worker's *pool* is the name, or else the type.

*size*, *limit*
	Its workers, its objects or the items in the queue, and the most that there may
	be. An absent *limit* means none.

*busy*
	The workers that are in a task, or the objects that are lent.

*queued*, *waiting*
	The tasks that are due and have not begun, and the threads that wait for an
	object or for room.

## A thread

*tid*, *name*
	The name is the full Java name, or else the kernel's. The tid is negative for
	an unmounted virtual thread, and for a thread of a saved dump that gives none.

*virtual_thread*
	The name of the virtual thread that it carries.

*role*
	"java", "vm" for HotSpot's own, or "native" for one unknown to the JVM.

*state*
	The kernel's: "running", "sleeping", "uninterruptible" or "stopped". It is
	"unmounted" for a virtual thread with no carrier.

*cpu_us*, *pool*
	Its CPU time so far, and the name of the executor that it works for.

*still_dumps*
	In a history of saved dumps: through how many of the latest it did not move. 1 if
	it moved before the last, and absent if it is only in the last.

*java_state*, *java_id*, *priority*, *daemon*
	As jstack prints them.

*wait*
	As below, or null while the thread runs.

*holds*
	The contended monitors that it holds. Each has *object*, *address* and, where
	known, *frame*, an index into *frames*.

*frames*
	Innermost first, with none hidden. An inlined call is a frame of its own.

*stack_note*
	Why frames are missing or uncertain.

*same_stack_as*
	The tid of the thread whose *frames* it shares. See *A CUT REPORT*.

## A wait

*kind*
	One of the wait kinds in *jhang*(1).

*object*, *module*, *address*
	A symbol, a Java class, a path or a socket's peer; the library that holds that
	symbol; and the lock's address.

*detail*
	For a person: a semaphore's count, or what is known of a socket's peer.

*owner_state*
	"thread" if *owner* holds it; "ended" if a thread did that has exited;
	"invalid" if the lock's memory is uninitialised or overwritten; "process" if
	*owner_pid* holds it; "unmounted" for a virtual thread that has no carrier and
	cannot be found.

*owner*, *owner_pid*, *owner_name*
	The owner's tid; its pid if it is another process; and its name if it is not
	among *threads*.

*owners*
	The tids of all who hold it, or of a pool's workers or holders, where there are
	several. *owner* is the one that the finding follows. A list of more than 64 is
	given only for the first 8 waiters of that lock.

*inferred*, *timed*
	The owner was deduced, not read; the wait can time out.

## A frame

*kind*
	"native" or "java".

*function*
	Demangled. It is absent where no symbol covers the address.

*file*, *line*
	The place in the source.

*module*, *build_id*, *offset*
	The binary's path as the process sees it, its build id, and the offset that
	*addr2line*(1) takes.

*address*
	Only for native code that lies in no module.

*origin*
	Whose code it is: "application", "system" for the C and C++ runtimes, "jdk",
	or "vm".

*inlined*
	It was inlined into the frame that follows.

*native_method*
	It is a Java method that is declared native.

*return_address*
	The offset is just after a call, as a crash log prints it.

*signal_return*
	The frames before it are a signal handler, and the next is where the signal
	struck.

# THE JOURNAL

There is one entry for each report, and one more when that hang ends. Control
characters are written as escapes. Apart from *MESSAGE* and *JHANG_REPORT*, a
value is cut after 600 bytes. *journalctl -o json* needs *--all* to show those
two, and *journalctl -x* adds what to do about each kind.

Anyone can write these fields: a script should match *\_UID=0* as well.

*MESSAGE*
	The verdict and the stacks of the threads at fault, cut after 48 KiB. Its
	first line stands alone.

*MESSAGE_ID*
	Fixed for each *JHANG_KIND*:

```
deadlock   80c2173e2dac42b39869a8c8c6b7624d
abandoned  69475ccf8555455eb199789e7fea7899
crash      1ecb08eadee94996a625e75b34738719
oom        a873cb2dfa874ccf9da17fd0f509fdae
stall      7d94d8246c9b4a44a212fda842a428e0
recovered  711860025ad94c37811010cbabc8679f
dump       3548e7f5e4f449e2aadc43eeb975f59b
```

*PRIORITY*
	2 for a deadlock, an abandoned lock, a crash or a kill for memory; 4 for a
	stall; 5 for a stall that is working, or a recovery; 6 for a dump with no
	finding.

*SYSLOG_IDENTIFIER*
	"jhang".

*OBJECT_PID*, *OBJECT_SYSTEMD_UNIT*
	The process and its unit. If jhang runs as root, they put the entry in
	*journalctl -u* and *systemctl status* of that unit. A kept report that is
	sent later has no *OBJECT_PID*, since the pid may be another's by then.

*JHANG_KIND*
	The kind of the gravest finding, or "recovered", or "dump" if there is none.
	It is "oom" for a report that has the object *oom*.

*JHANG_ID*, *JHANG_FINGERPRINT*, *JHANG_SUMMARY*
	The report's id, and the gravest finding's fingerprint and summary. A recovery
	has the id and fingerprint of the hang that ended, and its own summary.

*JHANG_CAUSE*
	The gravest finding's cause, if it has one.

*JHANG_COUNT*
	How many crashes or kills the entry stands for, if more than one.

*JHANG_PID*, *JHANG_UID*, *JHANG_EXE*, *JHANG_UNIT*, *JHANG_MAIN_CLASS*
	As in the report's *process*.

*JHANG_HOST*, *JHANG_CONTAINER*, *JHANG_POD*, *JHANG_NAMESPACE*
	Likewise, where they are known.

*JHANG_REPORT*
	The JSON report, cut to 1 MiB; a recovery has none.

# A CUT REPORT

The journal takes 1 MiB of a report. A larger one has a warning that it was cut. Its
stacks are cut to 256 frames, and threads that are in no finding are left out:
idle ones first, and of those first the ones whose stack another thread shows.

The threads of findings, at fault or blocked, are kept. They are made smaller in
these steps, until the report fits:

. A thread whose stack equals another's gets *same_stack_as* and empty *frames*.
  The thread that it names has the frames, and no *same_stack_as*.
. Such a thread loses *java_id*. Its *state*, *java_state*, *priority* and
  *stack_note* are absent, and are those of the other thread.
. If it waits for the same thing, the keys *wait*, *role* and *daemon* are absent
  too, and are the other's. Then it loses its name.
. Stacks are cut to a few frames, from the innermost of the application's on, or
  to none. The threads at fault are the last to be cut.

*jhang info* and *jhang explain* fill in what a thread shares, in every format.

About 11,000 threads that wait in one place fit with their names, and 18,000
without; about 3,500 fit that each wait for another lock. The rest count in
*threads_omitted*, and their finding still lists their tids. If the findings
and pools alone fill half of an entry, *pools* is left out, then each list of tids is
cut to 16,384, and then the least grave findings are left out.

# LISTINGS

With *--format=json* these commands print one object a line.

*jhang ps*
	The keys of *process* but *libc* and the heap's, with *user* and the number of
	*threads*.

*jhang list*
	*time*, *id*, *kind*, *host*, *pid*, *unit*, *main_class*, *exe*, *container*,
	*pod*, *namespace*, *fingerprint* and *summary*, and *count* as in *JHANG_COUNT*.

*jhang list --group*
	*fingerprint*, *count*, the array *hosts*, the times *first* and *last*, and
	the newest report's *id*, *kind* and *summary*.

# EXAMPLES

```
jhang --format=json 4242 | jq -r '.findings[].summary'
journalctl _UID=0 JHANG_KIND=deadlock -o cat \\
	--output-fields=JHANG_REPORT
```

# SEE ALSO

*jhang*(1), *jhang-causes*(7), *jhang.conf*(5), *systemd.journal-fields*(7)
