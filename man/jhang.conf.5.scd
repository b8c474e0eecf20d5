jhang.conf(5) "jhang"

# NAME

jhang.conf - settings of the jhang watchdog

# SYNOPSIS

_/etc/jhang/jhang.conf_++
_/etc/jhang/jhang.conf.d/\*.conf_

# DESCRIPTION

These files tell *jhang.service*(8) which JVMs to watch, which waits count as
stalls, and what to do after a report. None is needed: by default every JVM is
watched, and nothing is done but to report.

The main file is read first; where it is missing, _/usr/local/etc/jhang/jhang.conf_
stands in. The drop-ins follow in order of name, from _jhang.conf.d_ in
_/etc/jhang_, _/usr/local/etc/jhang_ and _/usr/lib/jhang_. Of drop-ins with one
name, only that in the first of these directories counts. With
*jhang watch --config=*_FILE_, only _FILE_ and _FILE.d/\*.conf_ are read.

*jhang watch --check-config* checks the files, and *systemctl reload jhang* applies
them.

# SYNTAX

A file has _Key_=_Value_ lines under section headers. Lines before the first
header belong to *[Watch]*. A line that starts with *#* or *;* is a comment, and
a line that ends with a backslash goes on in the next. Letter case in keys,
sections and keywords, spaces around *=*, CRLF and a byte order mark make no
difference. A file may have 4 MiB, and a line as much.

A later value replaces an earlier one, but rules, matches and *ActOn=* add up. An empty
value restores the default, or empties the list.

A _span_ is written as in *systemd.time*(7): *500ms*, *30s*, *1min 30s*. A bare
number means seconds. It must lie between 10ms and 365d. A key that takes one
may end in *Sec*, as in *ThresholdSec=*.

For *yes* and *no*, the words true, on, y and 1, and false, off, n and 0 will do.

A _pattern_ must match the whole name. *\** stands for any text and *?* for any
one character; nothing else is special. It may be put in quotes.

A bad line gives a warning with its file and line number, and the rest applies.
The exception is *Action=*, which is off while any line is ignored, since that
line may have been meant to spare a JVM.

On a reload, the old settings stay in force altogether if a file cannot be read,
has a bad value, a bad header or a line that is no assignment, or would turn
*Action=* off in that way. Lesser faults give only the warning: an unknown key or user,
a program that cannot be run, and what looks like a comment after a rule or a
program.

# SECTIONS

*[Watch]*
	Settings for every JVM.

*[JVM* _name_*]*
	Settings for the JVMs that match. They override *[Watch]*, wherever that
	stands, and earlier *[JVM]* sections. The name is optional; sections of
	one name are one section, so a drop-in can add to it.

A *[JVM]* section needs at least one of the following keys. Each takes a list,
separated by spaces or commas. A JVM matches if, for every key that is given,
one item matches. *jhang ps* shows the values.

*Unit=*_pattern_...
	The systemd unit. *.service* may be left out. A unit that a user started is
	named with that user's manager, as in user@1000.service/ide.service, so that
	it cannot pass for a service of the system.

*User=*_name_|_uid_...
	The real user, as the host sees it.

*MainClass=*_pattern_...
	The main class, _module_/_class_, or the jar's file name. It is unknown for
	a JVM that *java* did not start, or that was given an *@*_file_ of arguments.

*Host=*_pattern_...
	The host's name, so that one file can serve several.

*Container=*_pattern_..., *Pod=*_pattern_..., *Namespace=*_pattern_...
	The names of *jhang-containers*(7). The first two may be written as
	_namespace_/_pod_/_container_ and _namespace_/_pod_. A container also goes by
	its id, or the first 12 or more digits of that.

	While the node has no name for a JVM's container, these keys do not match it. If such
	a section might have matched and would have spared the JVM, *Action=* is off for
	that JVM, and the daemon says so.

# WATCHING

*Enabled=*yes|no
	Whether to watch. Default: yes. It does not apply to a process named with
	*--pid*.

*Interval=*_span_
	How often the daemon reads each thread's counters. It does so at least twice in
	a threshold. Default: 5s.

*Threshold=*_span_
	How long a wait must last before it is looked into. Default: 30s.
	*--interval* and *--threshold* override these two keys in every section.

*RateLimitBurst=*_count_, *RateLimitInterval=*_span_
	A hang that comes and goes in one process is reported at most _count_ times
	in any _span_. A process gets at most four times as many reports of one kind,
	each with any number of findings. A report that is held back follows when the
	limit allows; hangs that end before then are counted in the daemon's log.

	A JVM that is restarted only to crash again gets _count_ reports, and then one
	for each _span_ with the number of crashes; see *jhang.service*(8).

	The highest _count_ is 1000, and 0 turns both limits off. Default: 3 in 15min.

*MetricsFile=*_path_
	Where to keep the metrics of *jhang-metrics*(5). It belongs in *[Watch]*, and
	*--metrics-file* overrides it. Default: none.

# RULES

Rules decide which waits are stalls. *jhang* _PID_ reads them only with *--config*.
Deadlocks, abandoned locks and crashes are reported whatever they say.
Each line takes one pattern, spaces included. A
stall's report prints the line that would silence it.

*IgnoreThread=*_pattern_
	Ignore the waits of threads with this name.

*IgnoreFrame=*_pattern_
	Ignore the waits of threads that have this frame on their stack. A frame is
	named as in a report: *com.acme.Cache.refresh*, *store::Shard::flush()*, or
	without symbols *libengine.so+0x1a35db4*.

*WatchThread=*_pattern_, *WatchFrame=*_pattern_
	Count as a stall a wait that would pass for idle, such as a native thread's
	on a condition variable, and whatever would only be a note:
	*WatchFrame=java.util.concurrent.FutureTask.get* finds a task that takes too
	long, and *WatchFrame=java.lang.ProcessImpl.waitFor* a child that does not
	end. A frame names the class that has the code, not an interface.

# ACTIONS

The program runs once the report is written. The signal comes after it, and only
if the report is known to be stored, as *jhang.service*(8) describes.
*jhang watch --dry-run* only logs both.

*Exec=*_path_ [_argument_...]
	Run a program for each report, with the JSON report on its standard input.
	The path must be absolute. There is no shell and nothing is expanded; quotes
	group words, and a backslash takes the next character as it is. Its output
	goes to the daemon's log. Up to 8 run at once.

	Its environment has *JHANG_KIND*, *JHANG_CAUSE*, *JHANG_PID*, *JHANG_ID*,
	*JHANG_FINGERPRINT*, *JHANG_SUMMARY*, *JHANG_UNIT*, *JHANG_MAIN_CLASS*,
	*JHANG_HOST*, *JHANG_CONTAINER*, *JHANG_POD* and *JHANG_NAMESPACE*, each empty if unknown.
	The JVM chooses some of this text, so a script must quote it. The program
	shares the service's sandbox; see *jhang.service*(8).

*ExecTimeout=*_span_
	When to end the program and its process group. Default: 30s.

*Action=*none|abort|kill
	End the JVM, so that its supervisor restarts it. *abort* sends SIGABRT, which
	leaves a core; *kill* sends SIGKILL. Default: none.

	It applies to deadlocks, abandoned locks and JVMs stuck in a crash. A finding
	that has a cause needs *ActOn=* as well, even if it is a deadlock, as
	*pool-starved* and *inferred-cycle* can be.

	Once the report is stored and *Exec=* has ended, the JVM is inspected again, and
	is ended only if it still hangs. Without a journal, storing needs room in
	_/run/jhang_; see *STORAGE* in *jhang.service*(8).

*ActOnStalls=*yes|no
	Whether *Action=* applies to stalls too. It never applies while a stall is
	*working* or *starved* of CPU; one that was must first be found stuck in two
	inspections in a row. Nor does it apply to a stall whose only waits are for the GIL,
	a hand-made spin lock, or, outside a call from Java, a barrier or a lock of Abseil,
	nsync or Rust. Default: no.

*ActOn=*_cause_...
	The causes of *jhang-causes*(7) and *jhang-native*(7) to which *Action=* applies,
	separated by spaces or commas, as in *ActOn=pool-starved gc-thrash*. They do not need
	*ActOnStalls=*, but are spared in the same way while *working* or *starved*. A cause
	that is not listed is acted on only under *ActOnStalls=*, and only if it also stalls a
	thread on a lock or one that a rule watches. Of the notes, only *busy* may be listed.
	Default: none.

*AbortTimeout=*_span_
	When to send SIGKILL to a JVM that has outlived SIGABRT and is not writing a
	core. The first process of a container never gets SIGABRT. Default: 30s.

# EXAMPLES

Restart one service when it deadlocks, and allow batch jobs long waits:

```
[JVM shop]
Unit=shop.service
Threshold=10s
Action=abort
ActOn=pool-starved inferred-cycle

[JVM batch]
User=batch
MainClass=com.acme.etl.*
Threshold=10min
IgnoreThread=nightly import
```

Watch Tomcat alone:

```
[Watch]
Enabled=no

[JVM]
Unit=tomcat*
Enabled=yes
```

# SEE ALSO

*jhang*(1), *jhang-causes*(7), *jhang-native*(7), *jhang.service*(8), *jhang-report*(5),
*jhang-metrics*(5)
