#include "postmortem/dumps/read/other-layouts.h"

#include "base/text.h"
#include "postmortem/dumps/read/lock-line.h"
#include "postmortem/scan.h"

/* "Thread 12 (name):" */
static bool parse_hadoop(struct dump_set *set, const char *line, struct dump_thread *thread)
{
	const char *name =
		starts_with(scan_decimal(starts_with(line, "Thread "), &thread->model.java_id), " (");
	thread->model.name = ends_with(name, "):") ? dump_set_text(set, name, strrchr(name, ')')) : NULL;
	return thread->model.name;
}

/* "Thread [name=\"name\", id=12, state=BLOCKED, blockCnt=1, waitCnt=0]" */
static bool parse_ignite(struct dump_set *set, const char *line, struct dump_thread *thread)
{
	const char *name = starts_with(line, "Thread [name=\""), *id = scan_past_last(name, "\", id=");
	if (!state_parse(starts_with(scan_decimal(id, &thread->model.java_id), ", state="), thread))
		return false;
	thread->model.name = dump_set_text(set, name, id - strlen("\", id="));
	return true;
}

/* "name (blocked):tid=12 systid=4242 | waiting to lock <0x0a> (java.lang.Object) held by thread 5" */
static bool parse_crashlytics(struct dump_set *set, const char *line, struct dump_thread *thread)
{
	const char *close = strstr(line, "):tid="), *open = close ? memrchr(line, '(', close - line) : NULL;
	if (!open || open == line)
		return false;
	const char *rest = scan_decimal(close + strlen("):tid="), &thread->model.java_id);
	rest = scan_id(scan_literal(rest, "systid="), &thread->os_tid);
	if (!rest)
		return false;
	thread->model.name = dump_set_text(set, line, open - 1);
	if (starts_with(open, "(blocked"))
		state_parse("BLOCKED", thread);
	lock_line_parse(set, scan_literal(rest, "| ") ?: "", thread, &(struct dump_lock){0});
	return true;
}

bool other_header_parse(struct dump_set *set, const char *line, const char *next, struct header *ret)
{
	*ret = (struct header){.format = DUMP_MXBEAN};
	if (starts_with(line, "Thread "))
		return starts_with(next, "State: ") ? parse_hadoop(set, line, &ret->thread)
		                                    : parse_ignite(set, line, &ret->thread);
	ret->format = DUMP_ANDROID;
	return parse_crashlytics(set, line, &ret->thread);
}

static bool parse_hadoop_addition(struct dump_set *set, const char *line, struct dump_thread *thread)
{
	uint64_t count;
	if (scan_decimal(starts_with(line, "Blocked count: ") ?: starts_with(line, "Waited count: "),
	                 &count)) {
		thread->turns += count;
		thread->has_turns = true;
		return true;
	}
	return state_parse(starts_with(line, "State: "), thread) ||
	       lock_parse(set, starts_with(line, "Blocked on ") ?: starts_with(line, "Waiting on "),
	                  &thread->wanted) ||
	       scan_decimal(starts_with(line, "Blocked by "), &thread->owner_id) || streq(line, "Stack:");
}

bool other_addition_parse(struct dump_set *set, const char *line, struct dump_thread *thread)
{
	static const char release[] = " to release lock on ";
	const char *rest;
	/* Ignite's "Lock [object=L@1b2c, ownerName=name, ownerId=12]" */
	if ((rest = lock_parse(set, starts_with(line, "Lock [object="), &thread->wanted))) {
		scan_decimal(scan_past_last(rest, "ownerId="), &thread->owner_id);
		return true;
	}
	/* IntelliJ's "on L@1b2c owned by \"name\" Id=12" */
	if ((rest = lock_parse(set, starts_with(line, "on "), &thread->wanted))) {
		lock_owner_parse(set, rest, thread);
		return true;
	}
	/* Its debugger's "waiting for name@612 to release lock on <0x2bf> (a L)" */
	const char *owner = starts_with(line, "waiting for ");
	if (lock_parse(set, scan_past(owner, release), &thread->wanted)) {
		thread->owner_name = dump_set_text(set, owner, strstr(owner, release));
		return true;
	}
	return starts_with(line, "blocks ") || parse_hadoop_addition(set, line, thread);
}
