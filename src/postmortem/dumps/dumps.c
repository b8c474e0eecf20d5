#include "postmortem/dumps/dumps.h"

#include "base/text.h"
#include "base/utf8.h"
#include "postmortem/dumps/judge/join.h"
#include "postmortem/dumps/judge/owners.h"
#include "postmortem/dumps/judge/verdict.h"
#include "postmortem/dumps/read/json.h"
#include "postmortem/dumps/read/text.h"

#define JROCKIT_BANNER "===== FULL THREAD DUMP ====="

int dumps_read(struct dump_set *set, const char *file, char *text, size_t size, struct lines *lines)
{
	/* Enough of it is like HotSpot's to be misread. */
	bool is_jrockit = contains(text, JROCKIT_BANNER);
	size_t first = set->dumps.count;
	dumps_read_json(set, text, size);
	int r = text_split(text, size, lines);
	if (r >= 0 && !is_jrockit)
		dumps_read_text(set, lines);
	file = utf8_repair_string(&set->arena, file);
	for (size_t i = first; i < set->dumps.count; i++)
		set->dumps.items[i]->file = file;
	return r;
}

int dumps_explain(struct dump_set *set, void (*emit)(void *context, struct report *report), void *context,
                  struct error *error)
{
	if (dump_set_is_full(set))
		return error_set(error, -E2BIG,
		                 "the dumps have more than %d threads in all; give fewer of them",
		                 DUMP_THREADS_MAX);
	bool has_java = false;
	FOREACH (dump, set->dumps) {
		dump_find_owners(set, *dump);
		has_java |= (*dump)->format != DUMP_NATIVE && (*dump)->format != DUMP_ANDROID;
	}
	_cleanup_(histories_done) struct histories histories = {0};
	histories_gather(&histories, set);
	histories_join(&histories, set);
	FOREACH (history, histories) {
		if (history->is_joined)
			continue;
		_cleanup_(report_freep) struct report *report = history_report(history, has_java);
		emit(context, report);
	}
	return 0;
}

const char *dumps_why_none(const char *text)
{
	if (contains(text, JROCKIT_BANNER))
		return "is a dump from JRockit, which jhang does not read";
	if (contains(text, "3XMTHREADINFO"))
		return "is a javacore from OpenJ9, which jhang does not read; take a dump with \"jcmd PID Thread.print\"";
	if (contains_any(text, STRINGS("\"threadContainers\"", "\"threadState\"", "\"threads\":[{")))
		return "starts like a thread dump in JSON, but has no whole thread; give all of it, as it was written";
	if (contains_any(text, STRINGS("java.lang.Thread.State: ", " nid=", "\\\"threadState\\\"")))
		return "has the words of a thread dump, but not its lines; if its line breaks were lost or escaped, "
		       "give the file as the JVM wrote it";
	if (contains(text, "Full thread dump"))
		return "has the first line of a thread dump, and no threads; give all of it";
	if (contains_any(text, STRINGS("AttachNotSupportedException", "Unable to open socket file")))
		return "holds jstack's error and no dump; \"jhang PID\" needs no answer from the JVM";
	return NULL;
}
