/* What is inspected: a live process or a core file. Later stages cannot tell which. */
#pragma once

#include "arch/registers.h"
#include "base/map.h"
#include "base/memory.h"
#include "proc/maps.h"
#include "proc/task.h"
#include "proc/view.h"

struct target {
	pid_t pid;
	struct maps maps;
	struct memory *memory;
	/* Caches over `memory`. `stable` is for code and metadata and lasts for one look at the process;
	 * `recent` is for locks and Java objects and lasts for one look at a thread. */
	struct memory_cache stable, recent;

	/* A core file has none of these: proc_fd is -1, and the rest is zero. */
	int proc_fd;
	pid_t live_tid; /* a thread through which the process's /proc files can be read */
	bool nested;    /* it has a pid namespace of its own, and so its own thread ids */
	const struct view *view;
	struct map crosses_namespaces; /* a bool for each shared file that was asked about, by inode */
};

static inline bool target_is_live(const struct target *target)
{
	return target->proc_fd >= 0;
}

/* One thread at one instant. */
struct thread_copy {
	char name[64];
	char state; /* as in task_stat */
	struct task_syscall syscall;
	struct task_schedstat schedstat;
	struct task_times times;
	bool transfers; /* though running, it was glimpsed in a call that a stop would cut short */
	bool sampled;   /* it ran on after its stack was copied, so `record` is of a later instant */
	bool stack_cut; /* the stack is deeper than the sample, and the rest has changed since */
	struct registers registers; /* none is known if it ran and was neither sampled nor stopped */
	/* `stack` lies over `record`, which lies over the target's memory. Valid until the next copy. */
	struct memory_overlay stack, record;
};

/* What else a runtime knows about a thread. All may be 0. */
struct copy_hints {
	uint64_t stack_start, stack_end;
	uint64_t record_address; /* the runtime's own record of the thread, which must match the stack */
	size_t record_size;
};
