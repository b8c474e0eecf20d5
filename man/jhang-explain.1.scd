jhang-explain(1)

# NAME

jhang-explain - report on a thread dump, a crash log, a core dump or a saved report

# SYNOPSIS

*jhang explain* [_OPTION_...] _FILE_...

# DESCRIPTION

*jhang explain* prints the same kind of report as *jhang*(1) does for a live
process. It recognises each _FILE_ by its content. A _FILE_ of *-* is standard
input.

A crash report gives the signal, its code and address, the registers, the frame
that crashed, the Java call that led there, and a line of advice. It holds none
of the environment, program arguments or system properties in the input.

# INPUTS

*Thread dumps*
	From jstack, jcmd, SIGQUIT, ThreadMXBean, Spring's actuator, Android, gdb and
	eu-stack. Those of one process, in any of the files, make one report, which
	comes after the reports on other inputs. See *jhang-dumps*(7).

*hs_err logs*
	From HotSpot 8 to 27 on x86-64 and AArch64, whole or cut short, or only the
	summary that the JVM prints. Native and Java frames are merged into one
	stack. HotSpot skips the callers of code without frame pointers; for jhang's own CPU
	they are recovered from the binaries' unwind tables, as far as the log's
	copy of the stack reaches. The other threads are listed by name, since the
	log has no stacks for them, except for the one that a collector was scanning.
	Java frames have no lines. Logs from Windows and macOS are read without
	their libraries.

*Android tombstones*
	In text form: the file, or its lines as logcat or Android Studio shows them.
	Every thread in it is reported.

*Core dumps*
	From the kernel, *gcore*(1) or *coredumpctl dump*, on jhang's own CPU. They give the
	same mixed stacks and lock graph as a live process, except for most stalls,
	which take time to see; see *jhang-causes*(7). The JVM's and the libraries' files
	must be at hand; for a container, give its root as *--sysroot*.

	A core lacks what only the kernel knew: the names of threads that Java does
	not know, the files and peers behind descriptors, and lock owners in other
	processes. The report's time is the file's.

	A kernel core that is cut short has mostly lost the libraries' variables, and
	with them the Java frames. It gives the native frames that are left, from
	files matched by name. A cut core from *gcore* gives an error, since its list of
	threads comes last.

	A stack overflow in native code mostly ends the JVM without an hs_err log.
	Its core shows the overflow.

*JSON reports*
	As *jhang --format=json* writes them: one, one a line, or pretty-printed.
	Native frames that lack source lines get them by build id. The report keeps
	its id, time and fingerprints. The output of *jhang watch --format=json* may be given
	whole, as *kubectl logs* prints it: other lines are passed over, and the end of a hang
	is one line.

Dumps, logs and tombstones may stand in the middle of other text, indented or quoted
with *>*, behind the prefixes of a logger, with colour codes, CRLF or a byte
order mark, in UTF-8 or UTF-16. Each crash in a file gets its own report.

They are also taken out of these:

- JSON lines, as Docker, *journalctl -o json* and loggers write them, with the
  text in _log_, _MESSAGE_, _message_, _@message_, _msg_ or _textPayload_
- the CRI logs in _/var/log/pods_
- HTML pages, and text that was escaped for one
- quoted-printable mail

JSON lines that are newest first, as from *journalctl -r*, are turned round if
each has a time in *\_\_REALTIME\_TIMESTAMP*, _@timestamp_, _timestamp_ or _time_.
Any other reversed hs_err log gets a warning that names the cure.

Lines that a container runtime has split are joined. So are those that mail has
wrapped at spaces, in a crash log with a warning. An hs_err log that is wrapped in the middle of
words, or stands in other JSON, gets a warning that names the cure.

An input that is cut short gives what can be read, and a warning. If the first
frames of the stack are missing, no frame is said to have crashed. A compressed
file is not unpacked; the error names the command that does it.

# ADVICE

A crash gets the same advice from a log, a core or a live process, as far as
each has the evidence. Besides what the signal and its address say, these are
recognised:

*A library that failed while it was loaded*
	The dynamic linker's constructors, *dlopen*(3), JNI_OnLoad or Java's loading
	of a library is on the stack, with no Java code inside it. The advice names
	the library whose constructor or JNI_OnLoad was running, with "probably" if
	the log has lost the linker's frames. An allocator that the linker called is
	not blamed. An abort message, or other specific evidence, comes first.

*A JNI lookup that failed*
	Android aborted with an exception pending for a missing class, method or field.

*An object that was released twice*
	The fault, or the allocator's abort for a double free, is in a destructor, or
	in a function or native method whose name has a word such as free, destroy,
	release or close. Event handlers such as onKeyRelease do not count. The advice
	names the Java caller, and says so if the name is the only evidence.

*No threads left*
	The JVM could not start one of its own. The advice names the limits on tasks.

*A compiler crash*
	The thread is a JIT compiler's. From an hs_err log, the advice has the flag
	that excludes the method, with a wildcard for a lambda's number, a hidden
	class's address, and characters that the JVM does not take, such as spaces.

*A jar that was replaced while open*
	The fault is in the native code that reads a jar's directory, as on JDK 8.

*An emulator*
	An hs_err log shows QEMU, Rosetta, FEX or Box64. It is blamed for a fault in
	the JVM or in Java code, and only mentioned for others.

# FINDING SYMBOLS

A binary is looked for at the path that the input gives (under *--sysroot*, if
there is one), and then in each *--debug-dir*. Its debug information is taken
from the first of these that has any:

. the binary itself
. _.build-id/xx/yyyy.debug_ under each *--debug-dir* and under _/usr/lib/debug_
. the file that its debug link names, beside it, in _.debug_ beside it, or under
  _/usr/lib/debug_
. a file at any depth under a *--debug-dir* that has the library's name, alone
  or with _.debug_, _.dbg_, _.debuginfo_, _.sym_ or _.unstripped_, or that has
  its build id under another name
. debuginfod, if *--debuginfod* is given

A file whose build id differs is not used, and a warning says so. With
*SYSTEMD_LOG_LEVEL=debug*, jhang lists each file that it tried, and why it was
passed over.

An hs_err log records no build ids, so a file is matched by name alone, and a
warning says that too. It is not used if its architecture, its size, the
instructions around the fault or the addresses of its functions contradict the
log. Where no file is found, function names are the log's own, and may be those
of the nearest exported symbol. Such a name gets a warning if the frame lies
64 KiB or more past the symbol. From 256 KiB it is dropped, though it still counts
for the fingerprint.

Names in _.gnu_debugdata_ are read, and so are sections that are compressed with
zlib or zstd. Split DWARF (_.dwo_ and _.dwp_ files) is not.

# OPTIONS

*--debug-dir*=_DIR_, *--sysroot*=_DIR_, *--debuginfod*, *--runtime-lines*
	Where symbols come from, as above and in *jhang*(1).

*--format*=_FORMAT_, *--all*, *--thread*=_TID_|_NAME_, *--color*=_WHEN_, *--no-pager*
	What is printed, as in *jhang*(1).

# LIMITS

Text and JSON files may have 256 MiB and 16 million lines. A line of a log is
read up to 1 MiB. A log's stacks are read up to 4,096 frames each, for 100,000
threads, and symbols are looked up in 256 modules a report. A core may have any
size. Reading one file, or all thread dumps together, may take 2 GiB of memory and 30
seconds, or 10 minutes with *--debuginfod*.

# EXIT STATUS

As in *jhang*(1): 0 if nothing was found, 1 if a file could not be read or is none
of the inputs above, 2 for a wrong command line, 3 for a stall and 4 for anything
graver. With several files or reports, the highest wins.

# ENVIRONMENT

Besides those of *jhang*(1):

*TMPDIR*
	Where input from a pipe is kept while it is read. The default is _/var/tmp_.

# EXAMPLES

Get source lines for a crash in a stripped library:

```
jhang explain --debug-dir=build/ hs_err_pid4242.log
```

Explain the last core that systemd-coredump kept:

```
coredumpctl dump java | jhang explain -
```

Explain the crashes on an Android device:

```
adb logcat -d -b crash | jhang explain --debug-dir=obj/ -
```

Take a report on a host without symbols, and read it where they are:

```
ssh shop jhang --format=json 4242 >hang.json
jhang explain --debug-dir=build/ hang.json
```

# SEE ALSO

*jhang*(1), *jhang-dumps*(7), *jhang-report*(5), *coredumpctl*(1), *debuginfod*(8)
