jhang-native(7)

# NAME

jhang-native - hangs in native code whose locks record no owner

# DESCRIPTION

A pthread mutex of glibc's records its owner. Most other native locks do not, and many native
waits have none. This page says what *jhang*(1) can tell of them. It needs no debug
information, stops no blocked thread and writes nothing to the target.

# INFERRED HOLDERS

A thread holds a lock if every path from one of its frames releases that lock before
it takes it. jhang follows the machine code of each native frame, innermost first,
with the registers and variables that it can be sure of. An address on a stack proves
nothing.

The owner stays unknown if:

- the paths disagree;
- a frame further in may yet take the lock;
- more threads seem to hold the lock than its state allows;
- or its state counts a reader that was not found, and the readers that were found
  have all run, since those may come and go.

An owner that is found this way is marked as inferred in every format. jhang looks for
one only once a wait has lasted, or at once with *--window=0* and in a core. It does so
for these locks:

pthread_rwlock_t, std::shared_mutex
	Their readers. A writer is recorded.

musl's normal mutex and rwlock
	Their holders; see *jhang-platforms*(7).

pthread_spinlock_t, hand-made spin locks
	A hand-made lock must be released by storing 0 or clearing a bit.

absl::Mutex, nsync_mu
	Writers and readers. Their functions must have symbols.

Rust's Mutex and RwLock
	Since Rust 1.62. Without symbols a Mutex is shown as a futex, and still gets its
	holder, as does any lock of the same design: its waiter sleeps on a futex whose
	value is 2, and then tries an atomic swap.

# CAUSES

*inferred-cycle*
	A deadlock in which a holder, or the member that a barrier waits for, was
	inferred. A thread that spins counts once its lock has stayed the same
	for 0.4 s.

*lone-spin*
	A stall. A thread spins on a lock whose word does not change, no holder is found,
	and nobody waits behind it. A hand-made lock is known by its code: with memory as
	it is, no path leaves the loop or changes anything, and with the word at 0 the
	thread would take it atomically. Ticket locks count too, and the loop may yield, or
	nap for up to 10 ms. A loop that advances, has a deadline or polls for work is none,
	nor is one that gets its lock between two looks. If a flag can end the loop, a cycle
	through it is only a stall, and a loop that naps is left alone.

*gpu-wait*
	A stall. A thread has not returned from one call that waits for a GPU, whether the
	driver sleeps or spins. If a callback on one of the driver's threads waits for a
	lock that this thread holds, the summary names that circle. It is no proof, since
	nothing shows which stream the callback belongs to.

*exit-blocked*
	A stall. *main* has returned, and the only threads that are no daemons ended
	without calling DetachCurrentThread.

*Action=* applies to these through *ActOn=*, as *jhang.conf*(5) says. A core file can
show *exit-blocked*, and an *inferred-cycle* in which no thread spins.

# THE GPU

These calls are waits of the kind *gpu*:

CUDA's runtime
	cudaDeviceSynchronize, cudaThreadSynchronize, cudaStreamSynchronize,
	cudaEventSynchronize, and the forms of cudaMemcpy and cudaFree.

CUDA's driver
	cuCtxSynchronize, cuStreamSynchronize, cuEventSynchronize, and the forms of
	cuMemcpy and cuMemFree.

OpenCL
	clFinish, clWaitForEvents, and the forms of clEnqueueRead, clEnqueueWrite and
	clEnqueueMap.

CUDA is tested only against a stand-in for its driver, which has the same function
names and ways of waiting, and OpenCL with PoCL. No test uses a real GPU.

# WAITS THAT SPIN

A healthy thread can be in the same call or loop at every look. So jhang asks the kernel
for a hardware breakpoint at the wait's exit, through *perf_event_open*(2). It counts one
hit and sends no signal. The daemon keeps the breakpoint between inspections, and reports
a wait that has lasted for a threshold since it first saw it.

Without such a breakpoint, a spin is judged by its samples alone, and a thread that waits
for a GPU counts as not having returned if it has not run. If it spins in the driver,
*jhang dump* polls its stack for the whole window, which takes a CPU and can miss a
caller that does next to nothing between two calls. If jhang gets no CPU to itself, a
warning says that it cannot tell. The daemon does not poll.

# PYTHON

CPython's global interpreter lock is a wait of the kind *gil*, from 3.7 on, as under
JPype, Jep and PemJa. It has an owner, so a cycle through it is a plain deadlock. A GIL
that changes hands is healthy. Before 3.11 the owner is marked as inferred, since
Python records only its pthread_t, and a cycle is an *inferred-cycle*.

# FUTURES AND BARRIERS

A wait for a std::future has the kind *future*, and no owner.

An OpenMP barrier, of GNU's, LLVM's or Intel's runtime, is a *barrier* whose owners are
the members that have not arrived. They are told by their stacks, and are unknown while
more than one team is at work. A member that spins at the barrier counts as running.

# LEADS

Nobody holds a condition variable, a semaphore or a future, so a stall on one has no
culprit. Its finding has leads instead, which prove nothing:

- the mutex of a pthread condition variable, and who holds it;
- the other threads inside the library that asked for the wait, and what they do;
- or that there is none.

```
Lead:    its mutex queue_lock is held by "producer", which waits in
         Java_Main_second (io pipe:[81733], to this JVM, silent for at least 1s)
```

# LIMITS

- A holder is missed if no live frame will release the lock, as when one JNI call locks
  and a later one unlocks, or the lock was leaked.
- It is also missed if the lock's address is only in a register that no frame has saved.
  That is common for a lock on the heap whose holder calls *read*(2) directly. A core has
  all registers. _docs/performance.md_ in the source counts the misses.
- jhang takes Java code to leave the lock alone, and so too a call through a pointer that it
  does not know, unless that is given the lock's object.
- A frame with a *switch* between its call and the release is in doubt.
- The work for one look is bounded, at about a second. A later look goes on with it.
- A loop with no stop flag that naps for 10 ms or less, and swaps a flag that stays set, passes
  for a spin lock.
- A loop around *pthread_mutex_trylock*(3) or its kin, or around a lock call that times out,
  is no wait. Nor is *omp_set_lock* a lock.
- The daemon needs perf events to see a thread that spins on a hand-made lock or in a GPU
  driver. It takes about two thresholds to report those, or a wait for the GIL.
- The end of an OpenMP region shows as a bare futex if the compiler made the region a tail
  call.
- A GPU kernel that takes longer than the window, or the threshold, is a *gpu-wait*.
- A Python thread state that one thread makes for another names the wrong holder.

# SEE ALSO

*jhang*(1), *jhang-causes*(7), *jhang.conf*(5), *jhang-report*(5)
