#include "postmortem/hs-err-threads.h"

#include "base/text.h"
#include "postmortem/crash-log.h"
#include "postmortem/scan.h"

/* 'JavaThread "main" daemon [_thread_blocked, id=8, stack(...)]', or 'VMThread [stack: ...] [id=13]' */
void hs_err_parse_thread(struct arena *arena, const char *text, struct thread *thread)
{
	const char *name = scan_past(text, "\""), *rest = scan_past_last(name, "\"");
	if (!contains(rest ?: text, "[") || (name && !rest))
		return;
	thread->name = name ? copy_span(arena, name, rest - 1) : copy_until(arena, text, " ");
	bool is_java = scan_literal(text, "JavaThread") && !contains(thread->name, " CompilerThread");
	thread->role = is_java ? ROLE_JAVA : ROLE_VM;
	thread->daemon = scan_literal(rest, "daemon");
	pid_t tid;
	const char *end = scan_id(scan_past(rest ?: text, "id="), &tid);
	if (end && *end)
		thread->tid = tid;
}

void hs_err_parse_listed_thread(struct report *report, const char *line)
{
	uint64_t address;
	const char *current = starts_with(line, "=>");
	const char *text = scan_hex(starts_with(current ?: line, "0x"), &address);
	if (!text || report->threads.count >= LOG_THREADS_MAX)
		return;
	struct thread thread = {.stack_note = "the log has only the stack of the thread that crashed"};
	struct thread *crashed = &report->threads.items[0];
	hs_err_parse_thread(&report->arena, text, &thread);
	if (!thread.tid)
		return;
	if (!current && thread.tid != crashed->tid)
		VECTOR_ADD(&report->threads, thread);
	else if (!crashed->name)
		hs_err_parse_thread(&report->arena, text, crashed);
}
