/* An ELF core file as a target. */
#pragma once

#include <libelf.h>
#include <signal.h>

#include "arch/arch.h"
#include "base/log.h"
#include "capture/target.h"

struct core_thread {
	pid_t tid;
	struct saved_thread saved;
};

/* Memory that the core holds, or that a file can stand in for. */
struct core_segment {
	uint64_t start, end, file_offset;
	int fd; /* -1 for what is lost */
	bool is_stand_in;
};

struct core {
	struct memory memory;
	struct target target;
	VECTOR(struct core_thread) threads; /* the one that took the signal comes first */
	VECTOR(struct core_segment) segments, stand_ins;
	char name[17];    /* of the first thread; a core has no other's */
	uint64_t time_us; /* the file's, since a core records none */
	const char *exe;
	uid_t uid;
	siginfo_t signal; /* what ended the process; si_signo is 0 or SIGSTOP if nothing did */
	bool truncated;
};

/* The descriptor stays the caller's, and must stay open. */
int core_open(int fd, struct core **ret, struct error *error);
void core_close(struct core *core);
DEFINE_CLEANUP(struct core *, core_close)

/* Most cores leave out the code of libraries. This reads a mapping's missing pages from `fd`, which it takes.
 */
void core_add_file(struct core *core, const char *path, int fd);

/* Whether the core itself has that memory. */
bool core_holds(const struct core *core, uint64_t address);

void core_copy_thread(struct core *core, const struct core_thread *thread, struct thread_copy *ret);
