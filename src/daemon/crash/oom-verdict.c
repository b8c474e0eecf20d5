#include "daemon/crash/oom-verdict.h"

#include <signal.h>
#include <sys/stat.h>

#include "base/text.h"
#include "daemon/crash/journal-search.h"

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE 0xeffffffc

/* "Memory cgroup out of memory: Killed process 42 (java) total-vm:9kB, anon-rss:5kB, file-rss:2kB, ..." */
bool oom_parse_victim(const char *line, struct oom_victim *ret)
{
	*ret = (struct oom_victim){0};
	if (starts_with(line, "Memory cgroup out of memory"))
		ret->scope = OOM_SCOPE_CGROUP;
	else if (starts_with(line, "Out of memory"))
		ret->scope = OOM_SCOPE_MACHINE;
	/* Before Linux 5.1 the reason had a line of its own. */
	const char *deed = ret->scope && strchr(line, ':') ? strchr(line, ':') + 1 : line;
	const char *number = starts_with(deed, ret->scope ? " Killed process " : "Killed process ");
	if (!number)
		return false;
	ret->tid = (pid_t)strtol(number, NULL, 10);
	/* The name may hold anything, and ends at the last parenthesis. */
	for (const char *at = strrchr(line, ')'); at && (at = strstr(at, "-rss:"));) {
		at += strlen("-rss:");
		ret->resident += strtoull(at, NULL, 10) * KIB;
	}
	return true;
}

static bool has_the_kernels_pids(void)
{
	struct stat status;
	return stat("/proc/self/ns/pid", &status) == 0 && status.st_ino == FIRST_PID_NAMESPACE;
}

static bool find_victim(sd_journal *journal, const struct ending *ending, struct oom_victim *ret,
                        int *ret_others)
{
	_cleanup_(arena_done) struct arena arena = {0};
	bool found = false;
	*ret_others = 0;
	/* When a whole group is killed, the first victim is named again. The earlier line has its full size.
	 */
	for (sd_journal_seek_tail(journal); journal_step_back(journal, ending->alive_at);) {
		struct oom_victim victim;
		if (!oom_parse_victim(journal_text(journal, "MESSAGE", &arena), &victim))
			continue;
		if (victim.tid != ending->tid) {
			++*ret_others;
			continue;
		}
		*ret = victim;
		found = true;
	}
	return found;
}

/* Otherwise it says how many other victims the log names since the process was last seen alive. */
static bool log_names_it(const struct ending *ending, struct oom_victim *ret, int *ret_others)
{
	_cleanup_(sd_journal_closep) sd_journal *journal =
		has_the_kernels_pids() ? journal_search(STRINGS("_TRANSPORT=kernel")) : NULL;
	if (!journal || sd_journal_next(journal) <= 0)
		return false;
	for (uint64_t start = monotonic_us(); !find_victim(journal, ending, ret, ret_others);) {
		if (monotonic_us() - start >= JOURNAL_LAG_US)
			return false;
		sd_journal_wait(journal, JOURNAL_LAG_US / 4);
	}
	return true;
}

bool oom_verdict(const struct ending *ending, struct oom *ret)
{
	if ((ending->status >= 0 && ending->status != SIGKILL) || !ending->oom_kills || !ending->alive_at)
		return false;
	*ret = (struct oom){
		.limit = ending->memory_limit,
		.resident = ending->resident,
		.resident_age_us = ending->ended_at - ending->alive_at,
		.heap_age_us = ending->heap.max ? ending->ended_at - ending->heap.read_at : 0,
	};
	struct oom_victim victim = {0};
	int others = 0;
	if (!log_names_it(ending, &victim, &others)) {
		ret->probable = true;
		return ending->status == SIGKILL && ending->oom_kills > others;
	}
	ret->scope = victim.scope;
	if (victim.resident) {
		ret->resident = victim.resident;
		ret->resident_age_us = 0;
	}
	return true;
}
