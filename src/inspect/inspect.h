/* A process or a core file in, a report out. These calls trace the target and parse its files, so make them
 * in a child process (base/child.h) with INSPECT_MEMORY_CAP and inspect_deadline_us(). If that child dies,
 * the cause is most likely one of the target's files: try again with symbols.no_files. */
#pragma once

#include "analysis/activity.h"
#include "analysis/standstills.h"
#include "base/log.h"
#include "base/timespan.h"
#include "model/report.h"
#include "model/rule.h"
#include "native/binary.h"
#include "proc/task.h"

#define INSPECT_MEMORY_CAP (2048 * MIB)

/* Lets a short window stand for a watcher's long threshold. */
struct inspect_history {
	VECTOR(struct thread_age) threads; /* by ascending tid; one left out is new */
	uint64_t threshold_us;
	/* Filled in: threads in a wait that could become a finding without their running again. */
	struct pid_vector undecided;
	/* The watcher fills in the earlier ones, and the inspection notes its own. */
	struct standstills standstills;
	/* Filled in: a hang could form with no thread seen to move, so the watcher must keep coming back. */
	bool needs_surveys;
};

/* How to get the stack of a thread that keeps running. */
enum capture_method {
	CAPTURE_SAMPLE_OR_STOP, /* with a perf event, and with ptrace where that fails */
	CAPTURE_SAMPLE_ONLY,
	CAPTURE_STOP_ONLY,
};

/* Rules that depend on which program the process runs. */
struct rule_source {
	const struct rule_list *(*rules_for)(struct rule_source *source, const struct process_info *process);
};

struct inspect_options {
	uint64_t window_us;
	/* How far the window may grow while a pool stands still that may only be slow; 0 if it may not. */
	uint64_t longest_window_us;
	enum capture_method method;
	struct symbol_options symbols;
	const struct placement *place; /* if the caller knows it; its strings must outlast the report */
	const struct rule_list *rules;
	/* If set, it replaces `rules` once the process is known. */
	struct rule_source *rule_source;
	/* With a history, the nominated and surveyed threads are looked at first, and if nothing that matters
	 * shows, the report has no findings and no threads. No thread is stopped before a hang has been seen
	 * to last, and a finding must be older than the threshold. */
	struct inspect_history *history;
};

static inline uint64_t inspect_deadline_us(const struct inspect_options *options)
{
	return MAX(options->window_us, options->longest_window_us) +
	       (options->symbols.debuginfod ? 10 * MINUTE : 30 * SEC);
}

int inspect_process(pid_t pid, const struct inspect_options *options, struct report **ret,
                    struct error *error);

/* The same checks and errors, but only report->process is filled in, without its place. No thread is looked
 * at. */
int inspect_identify(pid_t pid, struct report **ret, struct error *error);

/* The same, with the size of the heap. */
int inspect_heap_size(pid_t pid, struct report **ret);

/* The pid by which the process knows itself, or a negative error. */
pid_t inspect_inner_pid(pid_t pid);

/* `fd` is a seekable ELF core file. */
int inspect_core(int fd, const struct inspect_options *options, struct report **ret, struct error *error);
