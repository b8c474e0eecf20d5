#include "journal/send.h"

/* Or each entry would carry the name of this file, as if the hang were here. */
#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/utf8.h"
#include "journal/fit.h"
#include "journal/kinds.h"
#include "report/phrases.h"

#define MESSAGE_MAX (48 * KIB)
/* 'journalctl -o json' shows a field of 4096 bytes as null. */
#define SHORT_FIELD_MAX 600

struct entry {
	VECTOR(struct iovec) fields;
	struct arena arena;
	bool late;
};

static void entry_done(struct entry *entry)
{
	free(entry->fields.items);
	arena_done(&entry->arena);
}

static void add_verbatim(struct entry *entry, const char *name, const char *value)
{
	char *field = arena_printf(&entry->arena, "%s=%s", name, value);
	VECTOR_ADD(&entry->fields, (struct iovec){field, strlen(field)});
}

/* A target's text, or NULL. */
static void add_text(struct entry *entry, const char *name, const char *text)
{
	if (!text)
		return;
	_cleanup_(freep) char *value = printable(text_clip(&entry->arena, text, SHORT_FIELD_MAX));
	add_verbatim(entry, name, value);
}

static void add_number(struct entry *entry, const char *name, unsigned number)
{
	add_verbatim(entry, name, arena_printf(&entry->arena, "%u", number));
}

static void add_common(struct entry *entry, const char *kind, int priority,
                       const struct process_info *process)
{
	add_verbatim(entry, "MESSAGE_ID", entry_message_id(kind));
	add_number(entry, "PRIORITY", priority);
	add_verbatim(entry, "SYSLOG_IDENTIFIER", "jhang");
	add_verbatim(entry, "JHANG_KIND", kind);
	if (process->pid && !entry->late)
		add_number(entry, "OBJECT_PID", process->pid);
	if (process->pid)
		add_number(entry, "JHANG_PID", process->pid);
	if (process->uid != UID_UNKNOWN)
		add_number(entry, "JHANG_UID", process->uid);
	add_text(entry, "JHANG_EXE", process->exe);
	add_text(entry, "JHANG_UNIT", process->unit);
	add_text(entry, "JHANG_HOST", process->place.host);
	add_text(entry, "JHANG_CONTAINER", process->place.container);
	add_text(entry, "JHANG_POD", process->place.pod);
	add_text(entry, "JHANG_NAMESPACE", process->place.namespace);
	add_text(entry, "JHANG_MAIN_CLASS", process->main_class);
	/* journald finds the unit by OBJECT_PID only while the process lives. From root, this field also puts
	 * the entry in 'journalctl -u', after a crash or when the report was followed by a kill. */
	if (!contains(process->unit, "/"))
		add_text(entry, "OBJECT_SYSTEMD_UNIT", process->unit);
}

/* Says why if it returns false. */
static bool send_entry(const struct entry *entry)
{
	if (!journal_is_available()) {
		log_warning("no journald is listening, so this entry goes to stderr");
		return false;
	}
	int r = sd_journal_sendv(entry->fields.items, (int)entry->fields.count);
	if (r < 0)
		log_warning("journald did not take this entry (%s), so it goes to stderr", strerror(-r));
	return r >= 0;
}

static int write_to_stderr(const char *text)
{
	return fprintf(stderr, "%s\n", text) < 0 || fflush(stderr) != 0 ? negative_errno() : SENT_TO_STDERR;
}

static int priority_of(const struct report *report)
{
	int priority = LOG_INFO;
	FOREACH (finding, report->findings) {
		int stall = finding->progress == PROGRESS_WORKING ? LOG_NOTICE : LOG_WARNING;
		priority = MIN(priority, finding->kind == FINDING_STALL ? stall : LOG_CRIT);
	}
	return priority;
}

static void add_message(struct entry *entry, const struct report *report, size_t omitted)
{
	_cleanup_(freep) char *brief = render_to_string(report, &(struct render_options){.brief = true});
	const char *message = text_clip(&entry->arena, brief, MESSAGE_MAX);
	const char *cut =
		omitted ? arena_printf(&entry->arena, " (%zu threads were left out of it to fit the journal)",
	                               omitted)
			: "";
	if (report->id)
		message = arena_printf(&entry->arena, "%s\n\nFor the whole report%s: jhang info %.12s",
		                       message, cut, report->id);
	add_verbatim(entry, "MESSAGE", message);
}

struct entry_key journal_report_key(const struct report *report)
{
	if (!report->findings.count)
		return (struct entry_key){report->id, KIND_DUMP};
	const struct finding *gravest = report->findings.items;
	return (struct entry_key){report->id, entry_kind_name(gravest->kind, report->oom),
	                          gravest->fingerprint};
}

static void add_report(struct entry *entry, const struct report *report)
{
	const struct finding *gravest = report->findings.count ? report->findings.items : NULL;
	const char *nothing =
		report->capture.partial ? "no hang found, but not everything could be read" : "no hang found";
	struct entry_key key = journal_report_key(report);
	size_t omitted;
	_cleanup_(freep) char *json = report_json_within(report, JOURNAL_REPORT_MAX, &omitted);

	add_message(entry, report, omitted);
	add_common(entry, key.kind, priority_of(report), &report->process);
	add_text(entry, "JHANG_ID", key.id);
	add_text(entry, "JHANG_FINGERPRINT", key.fingerprint);
	add_text(entry, "JHANG_CAUSE", gravest ? cause_traits(gravest->cause)->name : NULL);
	add_text(entry, "JHANG_SUMMARY", gravest ? gravest->summary : nothing);
	if (gravest && gravest->count > 1)
		add_number(entry, "JHANG_COUNT", gravest->count);
	add_verbatim(entry, "JHANG_REPORT", json);
}

int journal_resend_report(const struct report *report)
{
	_cleanup_(entry_done) struct entry entry = {.late = true};
	add_report(&entry, report);
	return sd_journal_sendv(entry.fields.items, (int)entry.fields.count);
}

int journal_send_report(const struct report *report)
{
	_cleanup_(entry_done) struct entry entry = {0};
	add_report(&entry, report);
	if (send_entry(&entry))
		return SENT_TO_JOURNALD;

	/* There is no 'jhang info' to turn to, so all of it is printed. */
	_cleanup_(freep) char *text = render_to_string(report, &(struct render_options){0});
	return write_to_stderr(text);
}

struct entry_key journal_recovery_key(const struct recovery *recovery)
{
	return (struct entry_key){recovery->report_id, KIND_RECOVERED, recovery->fingerprint};
}

int journal_send_recovery(const struct recovery *recovery)
{
	_cleanup_(entry_done) struct entry entry = {0};
	_cleanup_(freep) char *message =
		printable(phrase_recovery(&entry.arena, &recovery->process, recovery->summary));

	add_verbatim(&entry, "MESSAGE", message);
	add_common(&entry, KIND_RECOVERED, LOG_NOTICE, &recovery->process);
	add_text(&entry, "JHANG_ID", recovery->report_id);
	add_text(&entry, "JHANG_FINGERPRINT", recovery->fingerprint);
	add_text(&entry, "JHANG_SUMMARY", recovery->summary);
	return send_entry(&entry) ? SENT_TO_JOURNALD : write_to_stderr(message);
}
