jhang-platforms(7)

# NAME

jhang-platforms - what differs by CPU, C library, JDK and kernel

# DESCRIPTION

*jhang*(1) runs on Linux on x86-64 and AArch64. It inspects 64-bit processes, and
reads core files, of the CPU that it was built for. Everything else it learns from
the target, so one jhang serves containers of any distribution.

# WHAT IS TESTED

x86-64
	Every test, on Debian 12. It also builds on Debian 11 and 13.

AArch64
	In an emulated guest with no systemd: Debian 12 and 13, JDK 17 and 25, and pages
	of 4 and 16 KiB.

C libraries
	glibc 2.17, 2.28, 2.36, 2.41 and 2.43 with real JVMs. musl 1.2.3 with C programs,
	and no JVM.

HotSpot
	Most scenarios on 8, 11, 17, 21 and 25. Some on 8u112, 9, 10 and the rest of 20
	to 27. None on 12 to 16, 18 or 19.

Linux before 5.3
	Only by refusing the newer system calls on a later kernel.

gVisor
	Under runsc.

Containers
	In an emulated guest: Kubernetes 1.31 with containerd, cgroup v2 and AppArmor;
	Docker 20.10; and Podman 4.3. CRI-O and cgroup v1 only by their paths and files,
	and SELinux not at all.

The RPM
	It is built and inspected, but not installed on RHEL.

# AARCH64

Any page size will do, and return addresses may be signed.

The kernel does not show a blocked thread's link register. If the thread sleeps in
a function that calls no other, such as *syscall*(2), jhang finds the caller from
the code and the stack:

- If the caller has several such calls, its frame has no line, and no lock is
  inferred to be held by that frame.
- If the caller was itself called through a pointer, other than as a native method,
  the stack has a note that the frame may be wrong. If several functions fit, the
  native frames end there.

A call that a stop has failed with EINTR is restarted only if its first argument is
still at hand, since the result overwrites it. glibc keeps it up to 2.40. With
glibc 2.41 or later, with musl, and for a call that takes a signal mask, the EINTR stays
and the report warns of it. *jhang*(1) says how rarely a thread is stopped, and
*--no-stop* rules it out.

# C LIBRARIES

*glibc 2.17 to 2.43*
	The layout of each lock is chosen by the target's library. In a program that
	has glibc linked in, only mutexes whose owner is alive are recognised.

*musl*
	Waits are named as with glibc. A recursive or error-checking mutex records its
	owner, and a join its thread. The holders of a normal mutex and of an rwlock are
	inferred, as in *jhang-native*(7). Where that fails, as in a stripped static
	program, a cycle is a stall, and stacks end with a note. A barrier has no name,
	and a condition variable no leads.

	musl has no unwind tables, so jhang follows its code to each return.

With any other C library, the report has the stacks and a warning.

# JVMS

Java frames and locks need HotSpot 8 to 27. A later release is read as far as its
tables agree, with a warning. If the tables lack an entry that jhang needs, a warning
names it and what is lost, and the rest is reported. Without a finding, either is
*INCONCLUSIVE*. Another JVM gives its native stacks and locks, and a warning.

# KERNELS

jhang is written for Linux 3.10 and later. Without pidfds, which came in 5.3, the
daemon checks five times a second whether a JVM has ended. It then holds the pid with
ptrace while it sends a signal; if ptrace is refused, it sends none and says so. Before
4.7, the memory limit of an inspection does not cover mapped memory.

The unit is written for systemd 239 and later.

# GVISOR

Run jhang inside the sandbox. It finds deadlocks and abandoned locks there, but no
stalls: without a finding, the verdict is *INCONCLUSIVE*.

gVisor does not say where a thread sleeps, so sleeping threads lack native frames.
One is stopped, once, if its code proves that it has been in a call to a native lock
for half a second. A thread that gets its lock in the instant before that runs the
risks of a stop, as in *jhang*(1). Waits for native locks stay unknown with
*--no-stop*, on AArch64, and if a library uses *sigaltstack*(2), as AddressSanitizer
does.

# THE PORTABLE BINARY

It is linked statically, needs nothing of the host but _/proc_, and is also what the RPM holds.
It reads the names of users and groups only from _/etc/passwd_ and _/etc/group_, so
give others by number. It cannot load libdebuginfod, and so has no *--debuginfod*.

jhang itself has no licence yet. The binary holds code of glibc, elfutils, systemd,
acl and libiberty, which are under the LGPL. Whoever passes it on to others must add
the folder _usr/share/licenses/jhang_, and provide those libraries' sources and a way
to link jhang with changed ones. _NOTICE_ in that folder has the versions and the
terms.

# SEE ALSO

*jhang*(1), *jhang-native*(7), *jhang-explain*(1), *jhang.service*(8)
