#include "daemon/autopsy.h"

#include <fcntl.h>
#include <systemd/sd-journal.h>
#include <systemd/sd-messages.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "daemon/examination.h"
#include "daemon/notice.h"
#include "daemon/outbox.h"
#include "postmortem/explain.h"

/* systemd-coredump compresses the core after the process is gone, and only then logs it. */
#define COREDUMP_PATIENCE_US (30 * SEC)
#define COREDUMP_DIRECTORY "/var/lib/systemd/coredump/"

/* More wait their turn, though a supervisor may clear a JVM's private /tmp meanwhile. */
#define AUTOPSIES_AT_ONCE 8

struct autopsy {
	struct manager *manager;
	struct subject subject;
	struct crash_site site;
	struct examination examination;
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
		if (sd_journal_seek_realtime_usec(journal, autopsy->site.started_at) >= 0 &&
		    sd_journal_next(journal) > 0)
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
	process->exe = known.exe ?: process->exe;
	process->main_class = known.main_class ?: process->main_class;

	struct crash *crash = report->findings.items[0].crash;
	crash->log_file = utf8_repair_string(&report->arena, path);
	if (cores_go_to_systemd())
		crash->core_file = find_core(autopsy, &report->arena);
}

static struct report *explain_log(const struct autopsy *autopsy, const char *path,
                                  const struct symbol_options *symbols)
{
	_cleanup_(closep) int fd = crash_site_open(&autopsy->site, path);
	_cleanup_(freep) char *text = NULL;
	_cleanup_(report_freep) struct report *report = NULL;
	size_t size = 0;
	if (fd < 0 || read_all(fd, EXPLAIN_SIZE_MAX, &text, &size) < 0 ||
	    explain_hs_err(text, size, symbols, &autopsy->site.view, &report, &(struct error){0}) < 0)
		return NULL;
	/* Several JVMs may share one -XX:ErrorFile. */
	return report->process.pid == autopsy->subject.namespace_pid ? TAKE_PTR(report) : NULL;
}

static int examine(void *context, const struct symbol_options *symbols, struct verdict *verdict,
                   struct report **ret)
{
	const struct autopsy *autopsy = context;
	for (size_t place = 0; place < CRASH_LOG_PLACES && !*ret; place++) {
		_cleanup_(freep) char *path = crash_site_path(&autopsy->site, &autopsy->subject, place);
		if (path && (*ret = explain_log(autopsy, path, symbols)))
			complete_report(autopsy, path, *ret);
	}
	if (*ret)
		verdict_describe(verdict, *ret);
	return 0;
}

static void autopsy_free(struct autopsy *autopsy)
{
	examination_end(&autopsy->examination);
	crash_site_close(&autopsy->site);
	free(autopsy);
}

static void conclude(struct autopsy *autopsy, const struct verdict *verdict, const char *failure)
{
	struct manager *manager = autopsy->manager;
	if (!verdict) {
		notice(LOG_WARNING, "cannot tell whether %s crashed: %s", SUBJECT_LABEL(&autopsy->subject),
		       failure);
	} else if (verdict->findings.count && outbox_is_full(manager)) {
		notice(LOG_CRIT, "no room for the report on %s: %s", SUBJECT_LABEL(&autopsy->subject),
		       verdict->findings.items[0].brief.summary);
	} else if (verdict->findings.count) {
		struct dispatch dispatch = {autopsy->subject,
		                            .report_fd = TAKE_FD(autopsy->examination.report_fd),
		                            .post_mortem = true};
		VECTOR_ADD(&dispatch.hangs, (struct hang_record){verdict->findings.items[0].brief});
		outbox_add_report(manager, dispatch);
	}
	VECTOR_REMOVE_VALUE(&manager->autopsies, autopsy);
	autopsy_free(autopsy);
}

/* Those that run are always at the front. */
static void advance(struct manager *manager)
{
	for (size_t i = 0; i < MIN(manager->autopsies.count, AUTOPSIES_AT_ONCE);) {
		struct autopsy *autopsy = manager->autopsies.items[i];
		int r = autopsy->examination.worker
		                ? 0
		                : examination_start(&autopsy->examination, &manager->workers);
		if (r < 0)
			conclude(autopsy, NULL, strerror(-r));
		else
			i++;
	}
}

static void on_examined(void *context, const struct verdict *verdict, const char *failure)
{
	struct autopsy *autopsy = context;
	struct manager *manager = autopsy->manager;
	conclude(autopsy, verdict, failure);
	advance(manager);
}

void autopsy_start(struct manager *manager, const struct subject *subject, struct crash_site *site)
{
	if (site->view.root_fd < 0)
		return;
	struct autopsy *autopsy = xcalloc(1, sizeof(*autopsy));
	*autopsy = (struct autopsy){manager, *subject, TAKE(*site, CRASH_SITE_EMPTY)};
	autopsy->examination = (struct examination){
		.examine = examine,
		.done = on_examined,
		.context = autopsy,
		.timeout_us = inspect_deadline_us(&(struct inspect_options){0}) + COREDUMP_PATIENCE_US,
		.keep_fds = {autopsy->site.view.root_fd},
		.report_fd = -1,
	};
	VECTOR_ADD(&manager->autopsies, autopsy);
	advance(manager);
}

void autopsies_done(struct manager *manager)
{
	FOREACH (autopsy, manager->autopsies)
		autopsy_free(*autopsy);
	free(manager->autopsies.items);
}
