#include "daemon/crash/autopsy.h"

#include <sys/wait.h>

#include "analysis/crash.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "daemon/common/inspector.h"
#include "daemon/common/log-queue.h"
#include "daemon/crash/core-search.h"
#include "daemon/crash/oom-verdict.h"
#include "postmortem/explain.h"
#include "proc/maps.h"

/* More wait their turn, though a supervisor may clear a JVM's private /tmp meanwhile. */
#define AUTOPSIES_AT_ONCE 8

struct autopsy {
	struct autopsies *autopsies;
	struct subject subject;
	struct crash_site site;
	struct ending ending;
	struct inspector inspector;
};

/* A first try may have hung on the folder of the cores, so one without files leaves that alone too. */
static struct core_trace find_core(const struct autopsy *autopsy, const struct symbol_options *symbols,
                                   struct report *report)
{
	return core_search(&autopsy->subject, &autopsy->site, &autopsy->ending, symbols->no_files,
	                   &report->arena);
}

static void complete_report(const struct autopsy *autopsy, const char *path,
                            const struct symbol_options *symbols, struct report *report)
{
	struct process_info known = subject_process(&autopsy->subject), *process = &report->process;
	if (process->pid != known.pid)
		report_warn(
			report,
			"the JVM was process %d in its own pid namespace, and the thread ids are from there",
			process->pid);
	process->pid = known.pid;
	process->uid = known.uid;
	process->unit = known.unit;
	process->place = known.place;
	process->exe = known.exe ?: process->exe;
	process->main_class = known.main_class ?: process->main_class;

	struct crash *crash = report->findings.items[0].crash;
	crash->log_file = utf8_repair_string(&report->arena, path);
	crash->core_file = find_core(autopsy, symbols, report).file;
	/* Its advice was to keep cores. */
	if (crash->core_file)
		crash_describe(report, &report->findings.items[0]);
}

/* Replicas that share a folder have one pid, and so one name for their logs. A log has the memory map. */
static bool is_a_replicas_log(const struct autopsy *autopsy, const char *text, size_t size)
{
	static const char label[] = " [stack]\n";
	uint64_t stack = autopsy->site.stack_start;
	const char *line_end = memmem(text, size, label, strlen(label));
	const char *line = line_end ? memrchr(text, '\n', line_end - text) : NULL;
	if (!line || !stack || autopsy->subject.namespace_pid == autopsy->subject.pid)
		return false;
	_cleanup_(maps_done) struct maps logged = {0};
	maps_parse(arena_strndup(&logged.arena, line + 1, line_end + strlen(label) - (line + 1)), &logged);
	return logged.mappings.count && !maps_find(&logged, stack);
}

/* Without a report, `error` is described if that may hide a crash. */
static struct report *explain_log(const struct autopsy *autopsy, const char *path,
                                  const struct symbol_options *symbols, struct error *error)
{
	_cleanup_(closep) int fd = crash_site_open(&autopsy->site, path, error);
	if (fd < 0)
		return NULL;
	_cleanup_(freep) char *text = NULL;
	size_t size = 0;
	int r = read_all(fd, EXPLAIN_SIZE_MAX, &text, &size);
	if (r < 0) {
		error_describe(error, "%s was not read: %s", path, strerror(-r));
		return NULL;
	}
	if (is_a_replicas_log(autopsy, text, size))
		return NULL;
	_cleanup_(report_freep) struct report *report = NULL;
	if (explain_hs_err(text, size, symbols, &autopsy->site.view, &report, &(struct error){0}) < 0) {
		error_describe(error, "%s %s", path, size ? "is not understood as a crash log" : "is empty");
		return NULL;
	}
	/* Several JVMs may share one -XX:ErrorFile. */
	return report->process.pid == autopsy->subject.namespace_pid ? TAKE_PTR(report) : NULL;
}

static struct report *blank_report(const struct autopsy *autopsy)
{
	const struct heap_note *heap = &autopsy->ending.heap;
	struct report *report = report_new();
	struct process_info *process = &report->process;
	*process = subject_process(&autopsy->subject);
	process->heap_used = heap->used;
	process->heap_max = heap->max;
	if (*heap->jvm_version)
		process->jvm_version = utf8_repair_string(&report->arena, heap->jvm_version);
	if (*heap->main_class && !process->main_class)
		process->main_class = utf8_repair_string(&report->arena, heap->main_class);
	return report;
}

/* For a process that left no log. NULL unless it is known to have crashed, or been killed for memory. */
static struct report *explain_ending(const struct autopsy *autopsy, const struct symbol_options *symbols)
{
	const struct ending *ending = &autopsy->ending;
	_cleanup_(report_freep) struct report *report = blank_report(autopsy);
	struct oom oom;
	if (oom_verdict(ending, &oom)) {
		death_add_oom(report, &oom);
		return TAKE_PTR(report);
	}
	int signal = ending->status > 0 && WIFSIGNALED(ending->status) ? WTERMSIG(ending->status) : 0;
	if (ending->status >= 0 && !signal_is_crash(signal))
		return NULL;
	struct core_trace core = find_core(autopsy, symbols, report);
	signal = signal ?: core.signal;
	if (!signal_is_crash(signal))
		return NULL;
	death_add_crash(report, signal, ending->is_jvm, &core);
	return TAKE_PTR(report);
}

/* Whether it has died of the crash in which it was reported to be stuck. A handler mostly ends in abort(), so
 * only a log of another signal shows another crash. */
static bool was_told(const struct autopsy *autopsy, const struct report *report)
{
	const struct finding_brief *hang = &autopsy->ending.hang;
	const struct crash *crash = report->findings.items[0].crash;
	return hang->kind == FINDING_CRASH && !report->oom &&
	       (!crash->log_file || !crash->signal || starts_with(hang->summary, crash->signal));
}

/* The kernel drops the SIGABRT of such a process, and glibc's abort() then gives up with this status. */
static bool may_have_aborted(const struct autopsy *autopsy)
{
	return autopsy->subject.namespace_pid == 1 && autopsy->ending.status == W_EXITCODE(127, 0);
}

static int make_report(void *context, const struct symbol_options *symbols, struct digest *digest,
                       struct report **ret)
{
	const struct autopsy *autopsy = context;
	struct error refusal = {0};
	for (size_t place = 0; place < CRASH_LOG_PLACES && !*ret; place++) {
		_cleanup_(freep) char *path = crash_site_path(&autopsy->site, &autopsy->subject, place);
		if (path && (*ret = explain_log(autopsy, path, symbols, &refusal)))
			complete_report(autopsy, path, symbols, *ret);
	}
	if (!*ret && (*ret = explain_ending(autopsy, symbols)) && *refusal.message)
		report_warn(*ret, "%s", refusal.message);
	if (!*ret && !*refusal.message && may_have_aborted(autopsy))
		error_describe(
			&refusal,
			"it exited with 127, as the first process of a container does after a crash whose log it cannot save. "
			"That log would be on its standard output; give it a writable /tmp or -XX:ErrorFile");
	if (!*ret)
		return *refusal.message ? error_set(&digest->error, -EACCES, "%s", refusal.message) : 0;
	if (was_told(autopsy, *ret)) {
		report_free(TAKE_PTR(*ret));
		return 0;
	}
	const struct finding_brief *hang = &autopsy->ending.hang;
	if (*hang->report_id)
		report_warn(*ret, "it was hung when it ended (jhang info %.12s): %s", hang->report_id,
		            hang->summary);
	digest_describe(digest, *ret);
	return 0;
}

static void autopsy_free(struct autopsy *autopsy)
{
	inspector_end(&autopsy->inspector);
	crash_site_close(&autopsy->site);
	free(autopsy);
}

static void conclude(struct autopsy *autopsy, const struct digest *digest, const char *failure)
{
	struct autopsies *autopsies = autopsy->autopsies;
	if (!digest) {
		log_queued(LOG_WARNING, "cannot tell whether %s crashed: %s",
		           SUBJECT_LABEL(&autopsy->subject), failure);
	} else if (digest->findings.count) {
		struct pending_report pending = {autopsy->subject,
		                                 .report_fd = TAKE_FD(autopsy->inspector.report_fd),
		                                 .post_mortem = true, .oom = digest->oom};
		VECTOR_ADD(&pending.hangs, (struct hang_record){digest->findings.items[0].brief});
		autopsies->on_crash(autopsies->context, pending, autopsy->site.lifetime.last_seen.since_boot);
	}
	VECTOR_REMOVE_VALUE(&autopsies->queue, autopsy);
	autopsy_free(autopsy);
}

static void advance(struct autopsies *autopsies)
{
	for (size_t i = 0; i < MIN(autopsies->queue.count, AUTOPSIES_AT_ONCE);) {
		struct autopsy *autopsy = autopsies->queue.items[i];
		int r = 0;
		if (!autopsy->inspector.worker)
			r = inspector_start(&autopsy->inspector, &autopsies->service->workers);
		if (r < 0)
			conclude(autopsy, NULL, strerror(-r));
		else
			i++;
	}
}

static void on_inspected(void *context, const struct digest *digest, const char *failure)
{
	struct autopsy *autopsy = context;
	struct autopsies *autopsies = autopsy->autopsies;
	conclude(autopsy, digest, failure);
	advance(autopsies);
}

void autopsy_start(struct autopsies *autopsies, const struct subject *subject, struct crash_site *site,
                   const struct ending *ending)
{
	if (ending->status < 0 && log_shows_debug())
		log_queued(LOG_DEBUG, "the kernel did not tell how %s ended", SUBJECT_LABEL(subject));
	lifetime_extend(&site->lifetime, moment_now());
	struct autopsy *autopsy = xcalloc(1, sizeof(*autopsy));
	*autopsy = (struct autopsy){autopsies, *subject, TAKE(*site, CRASH_SITE_EMPTY), *ending};
	autopsy->inspector = (struct inspector){
		.make_report = make_report,
		.done = on_inspected,
		.context = autopsy,
		.timeout_us = inspect_deadline_us(&(struct inspect_options){0}) + CORE_PATIENCE_US,
		.keep_fds = {autopsy->site.view.root_fd},
		.report_fd = -1,
	};
	VECTOR_ADD(&autopsies->queue, autopsy);
	advance(autopsies);
}

void autopsies_done(struct autopsies *autopsies)
{
	while (autopsies->queue.count)
		conclude(autopsies->queue.items[0], NULL, "the daemon is stopping");
	free(autopsies->queue.items);
}
