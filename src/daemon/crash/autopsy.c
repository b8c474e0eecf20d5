#include "daemon/crash/autopsy.h"

#include <fcntl.h>
#include <systemd/sd-journal.h>
#include <systemd/sd-messages.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "daemon/common/inspector.h"
#include "daemon/common/log-queue.h"
#include "postmortem/explain.h"

/* systemd-coredump compresses the core after the process is gone, and only then logs it. */
#define COREDUMP_PATIENCE_US (30 * SEC)
#define COREDUMP_DIRECTORY "/var/lib/systemd/coredump/"

/* More wait their turn, though a supervisor may clear a JVM's private /tmp meanwhile. */
#define AUTOPSIES_AT_ONCE 8

struct autopsy {
	struct autopsies *autopsies;
	struct subject subject;
	struct crash_site site;
	struct inspector inspector;
};

static bool cores_go_to_systemd(void)
{
	char pattern[256];
	return read_text_at(AT_FDCWD, "/proc/sys/kernel/core_pattern", pattern, sizeof(pattern)) > 0 &&
	       contains(pattern, "systemd-coredump");
}

/* The entry is sent under the uid of the process, or as root for a system user's. */
static bool await_coredump_entry(sd_journal *journal, const struct autopsy *autopsy)
{
	_cleanup_(freep) char *pid = xasprintf("COREDUMP_PID=%d", autopsy->subject.pid);
	_cleanup_(freep) char *uid = xasprintf("COREDUMP_UID=%u", autopsy->subject.uid);
	if (sd_journal_add_match(journal, "MESSAGE_ID=" SD_MESSAGE_COREDUMP_STR, 0) < 0 ||
	    sd_journal_add_match(journal, pid, 0) < 0 || sd_journal_add_match(journal, uid, 0) < 0)
		return false;
	for (uint64_t start = monotonic_us(); monotonic_us() - start < COREDUMP_PATIENCE_US;) {
		sd_journal_wait(journal, SEC);
		/* By the monotonic clock, which nobody sets. It fails for an entry from another boot. */
		uint64_t logged_at;
		if (sd_journal_seek_tail(journal) >= 0 && sd_journal_previous(journal) > 0 &&
		    sd_journal_get_monotonic_usec(journal, &logged_at, NULL) >= 0 &&
		    logged_at >= autopsy->site.found_at)
			return true;
	}
	return false;
}

static const char *find_core(const struct autopsy *autopsy, struct arena *arena)
{
	_cleanup_(sd_journal_closep) sd_journal *journal = NULL;
	const void *field;
	size_t size;
	if (sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY) < 0 || !await_coredump_entry(journal, autopsy) ||
	    sd_journal_get_data(journal, "COREDUMP_FILENAME", &field, &size) < 0)
		return NULL;
	/* Anybody can write such an entry, so it may point nowhere else. */
	const char *path = starts_with(utf8_repair(arena, field, size), "COREDUMP_FILENAME=");
	const char *name = starts_with(path, COREDUMP_DIRECTORY);
	return name && !strchr(name, '/') ? path : NULL;
}

static void complete_report(const struct autopsy *autopsy, const char *path, struct report *report)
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
	if (cores_go_to_systemd())
		crash->core_file = find_core(autopsy, &report->arena);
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
	_cleanup_(report_freep) struct report *report = NULL;
	if (explain_hs_err(text, size, symbols, &autopsy->site.view, &report, &(struct error){0}) < 0) {
		error_describe(error, "%s %s", path, size ? "is not understood as a crash log" : "is empty");
		return NULL;
	}
	/* Several JVMs may share one -XX:ErrorFile. */
	return report->process.pid == autopsy->subject.namespace_pid ? TAKE_PTR(report) : NULL;
}

static int make_report(void *context, const struct symbol_options *symbols, struct digest *digest,
                       struct report **ret)
{
	const struct autopsy *autopsy = context;
	struct error refusal = {0};
	for (size_t place = 0; place < CRASH_LOG_PLACES && !*ret; place++) {
		_cleanup_(freep) char *path = crash_site_path(&autopsy->site, &autopsy->subject, place);
		if (path && (*ret = explain_log(autopsy, path, symbols, &refusal)))
			complete_report(autopsy, path, *ret);
	}
	if (*ret)
		digest_describe(digest, *ret);
	else if (*refusal.message)
		return error_set(&digest->error, -EACCES, "%s", refusal.message);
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
		                                 .post_mortem = true};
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

void autopsy_start(struct autopsies *autopsies, const struct subject *subject, struct crash_site *site)
{
	if (site->view.root_fd < 0)
		return;
	lifetime_extend(&site->lifetime, moment_now());
	struct autopsy *autopsy = xcalloc(1, sizeof(*autopsy));
	*autopsy = (struct autopsy){autopsies, *subject, TAKE(*site, CRASH_SITE_EMPTY)};
	autopsy->inspector = (struct inspector){
		.make_report = make_report,
		.done = on_inspected,
		.context = autopsy,
		.timeout_us = inspect_deadline_us(&(struct inspect_options){0}) + COREDUMP_PATIENCE_US,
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
