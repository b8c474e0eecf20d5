#include "postmortem/dumps/read/header.h"

#include <ctype.h>

#include "base/text.h"
#include "base/timespan.h"
#include "postmortem/dumps/read/lock-line.h"
#include "postmortem/scan.h"

static const struct state_name {
	const char *name;
	enum dump_state state;
} state_names[] = {
	{"RUNNABLE", DUMP_RUNNABLE},
	{"BLOCKED", DUMP_BLOCKED},
	{"WAITING", DUMP_WAITING},
	{"TIMED_WAITING", DUMP_TIMED_WAITING},
	{"NEW", DUMP_STATE_UNKNOWN},
	{"TERMINATED", DUMP_STATE_UNKNOWN},
	/* ART's, and then Dalvik's. */
	{"Runnable", DUMP_RUNNABLE},
	{"Native", DUMP_RUNNABLE},
	{"Suspended", DUMP_RUNNABLE},
	{"Blocked", DUMP_BLOCKED},
	{"Waiting", DUMP_WAITING},
	{"TimedWaiting", DUMP_TIMED_WAITING},
	{"Sleeping", DUMP_TIMED_WAITING},
	{"NATIVE", DUMP_RUNNABLE},
	{"SUSPENDED", DUMP_RUNNABLE},
	{"MONITOR", DUMP_BLOCKED},
	{"WAIT", DUMP_WAITING},
	{"TIMED_WAIT", DUMP_TIMED_WAITING},
};

static const struct state_name *find_state(const char *text)
{
	for (size_t i = 0; i < ELEMENTS(state_names); i++) {
		const char *rest = starts_with(skip_spaces(text), state_names[i].name);
		if (rest && !isalpha((unsigned char)*rest) && *rest != '_')
			return &state_names[i];
	}
	return NULL;
}

bool state_parse(const char *text, struct dump_thread *thread)
{
	static const char *const java_names[] = {[DUMP_RUNNABLE] = "RUNNABLE",
	                                         [DUMP_BLOCKED] = "BLOCKED",
	                                         [DUMP_WAITING] = "WAITING",
	                                         [DUMP_TIMED_WAITING] = "TIMED_WAITING"};
	const struct state_name *found = find_state(text);
	if (found) {
		thread->state = found->state;
		thread->model.java_state = java_names[found->state];
	}
	return found;
}

/* "108.49ms". HotSpot writes these in the user's locale, which may have a decimal comma. */
static bool parse_time(const char *text, const char *unit, uint64_t unit_us, uint64_t *ret_us)
{
	uint64_t whole, hundredths;
	const char *point = scan_decimal(text, &whole);
	if (!point || (*point != '.' && *point != ','))
		return false;
	const char *end = scan_decimal(point + 1, &hundredths);
	if (!starts_with(end, unit) || end != point + 3 || whole > UINT32_MAX)
		return false;
	*ret_us = whole * unit_us + hundredths * unit_us / 100;
	return true;
}

static void parse_os_tid(const char *text, struct dump_thread *thread)
{
	uint64_t tid = 0;
	if (starts_with(text, "0x"))
		scan_hex(text, &tid);
	else
		scan_decimal(text, &tid);
	if (tid && tid <= INT32_MAX)
		thread->os_tid = (pid_t)tid;
}

static void parse_common_words(const char *words, struct dump_thread *thread)
{
	thread->model.daemon |= contains(words, " daemon");
	scan_id(scan_past(words, " prio="), &thread->model.priority);
}

/* "#12 [4242] daemon prio=5 cpu=0.49ms elapsed=17.17s tid=0x00007f00 nid=0xa503 waiting for monitor entry" */
static void parse_hotspot_words(const char *words, struct dump_thread *thread)
{
	/* A carrier of a virtual thread has no nid, but has the number in brackets. */
	const char *after_id = scan_decimal(scan_literal(words, "#"), &thread->model.java_id);
	parse_os_tid(scan_literal(after_id, "["), thread);
	parse_os_tid(scan_past(words, "nid="), thread);
	scan_hex(scan_past(words, " tid="), &thread->handle);
	thread->has_cpu |= parse_time(scan_past(words, "cpu="), "ms", MSEC, &thread->model.cpu_us);
	parse_time(scan_past(words, "elapsed="), "s", SEC, &thread->age_us);
	thread->says_object_wait |= contains(words, "in Object.wait()");
	/* Up to JDK 5 there is no line with the state. */
	if (contains(words, "waiting for monitor entry"))
		thread->state = DUMP_BLOCKED;
}

/* "Id=23 BLOCKED on Main$Account@1b2c", "id=23 in BLOCKED on lock=...", "Id=23 Group=main WAITING on ...",
 * "id=23 state=RUNNABLE", "- Thread t@23" */
static bool parse_mxbean_words(struct dump_set *set, const char *words, struct dump_thread *thread)
{
	if (scan_decimal(scan_past(words, "Thread t@"), &thread->model.java_id))
		return true;
	const char *rest =
		scan_decimal(scan_past(words, " Id=") ?: scan_past(words, " id="), &thread->model.java_id);
	if (!rest)
		return false;
	for (; *rest; rest += strcspn(rest, " =")) {
		rest += strspn(rest, " =");
		if (state_parse(rest, thread))
			break;
	}
	const char *lock = scan_past(rest, " on ");
	lock_parse(set, starts_with(lock, "lock=") ?: lock, &thread->wanted);
	return *rest;
}

/* "daemon prio=5 tid=9 Blocked", "prio=5 (not attached)", "sysTid=4242" */
static bool parse_android_words(const char *words, struct dump_thread *thread)
{
	parse_os_tid(scan_past(words, "sysTid="), thread);
	const char *state = scan_decimal(scan_past(words, " tid="), &thread->model.java_id);
	return state_parse(state, thread) || (state && contains(words, "prio=")) || thread->os_tid ||
	       contains(words, "(not attached)");
}

static bool has_hotspot_words(const char *words)
{
	return contains_any(words, STRINGS(" tid=0x", " nid=")) ||
	       (contains(words, "prio=") && scan_literal(words, "#"));
}

/* A name can hold quotes, but what follows it has none, except around the name of a lock's owner. */
static bool parse_quoted(struct dump_set *set, const char *line, struct header *ret)
{
	const char *name = line + 1, *owner = strstr(name, " owned by ");
	size_t length = owner && !contains(owner, " tid=0x") ? (size_t)(owner - name) : strlen(name);
	const char *quote = memrchr(name, '"', length);
	if (!quote)
		return false;
	const char *words = quote + 1;

	struct dump_thread *thread = &ret->thread;
	ret->is_bare = !*words;
	if (has_hotspot_words(words)) {
		parse_hotspot_words(words, thread);
		/* Programs that imitate jstack do not know these ids. */
		bool is_imitation = contains_any(words, STRINGS(" tid=0x0 nid=0x0 ", " nid=NA"));
		ret->format = is_imitation ? DUMP_MXBEAN : DUMP_HOTSPOT;
	} else if (ret->is_bare || parse_mxbean_words(set, words, thread)) {
		ret->format = DUMP_MXBEAN;
		lock_owner_parse(set, words, thread);
	} else if (parse_android_words(words, thread)) {
		ret->format = DUMP_ANDROID;
	} else {
		*thread = (struct dump_thread){0};
		ret->format = DUMP_MXBEAN;
		ret->is_bare = true;
	}
	parse_common_words(words, thread);
	thread->model.name = dump_set_text(set, name, quote);
	return true;
}

/* "#22 \"name\" virtual WAITING 2025-09-16T10:00:00Z" */
static bool parse_to_file(struct dump_set *set, const char *line, struct header *ret)
{
	const char *name = starts_with(scan_decimal(line + 1, &ret->thread.model.java_id), " \"");
	const char *quote = name ? strrchr(name, '"') : NULL;
	if (!quote)
		return false;
	const char *after_virtual = scan_literal(quote + 1, "virtual");
	ret->format = DUMP_TO_FILE;
	ret->thread.model.name = dump_set_text(set, name, quote);
	ret->thread.is_virtual = after_virtual;
	const char *state = after_virtual ?: quote + 1;
	return !*state || state_parse(state, &ret->thread);
}

/* "Thread 20 (Thread 0x7f7e00bfe6c0 (LWP 8193) \"querier\"):", "Thread 2 (LWP 8193):", and through gdbserver
 * "Thread 2 (Thread 8145.8193):" */
static bool parse_gdb(struct dump_set *set, const char *rest, struct header *ret)
{
	struct dump_thread *thread = &ret->thread;
	const char *remote = starts_with(scan_decimal(starts_with(rest, " (Thread "), &(uint64_t){0}), ".");
	const char *id = scan_past(rest, "(LWP ") ?: starts_with(rest, " (process ") ?: remote;
	const char *name = scan_past(scan_id(id, &thread->os_tid), " \"");
	if (!thread->os_tid || !ends_with(rest, "):"))
		return false;
	ret->format = DUMP_NATIVE;
	scan_hex(scan_past(rest, "Thread 0x"), &thread->pthread);
	thread->model.name = name ? dump_set_text(set, name, strrchr(name, '"')) : NULL;
	return true;
}

bool header_parse(struct dump_set *set, const char *line, struct header *ret)
{
	if (!strchr("\"#T", *line))
		return false;
	*ret = (struct header){0};
	if (*line == '"')
		return parse_quoted(set, line, ret);
	if (*line == '#')
		return parse_to_file(set, line, ret);

	pid_t number = 0;
	const char *rest = scan_id(starts_with(line, "Thread ") ?: starts_with(line, "TID "), &number);
	if (starts_with(rest, " ("))
		return parse_gdb(set, rest, ret);
	ret->thread.os_tid = number;
	/* The state that jstack -F gives is the VM's, in which every thread that waits is BLOCKED. */
	ret->format = starts_with(line, "TID ") ? DUMP_NATIVE : DUMP_FORCED;
	return ret->format == DUMP_NATIVE ? streq(rest, ":") : starts_with(rest, ": (state = ") != NULL;
}

bool header_goes_on_with(const char *line)
{
	return find_state(line) ||
	       starts_with_any(line,
	                       STRINGS("daemon ", "prio=", "os_prio=", "cpu=", "elapsed=", "allocated=",
	                               "defined_classes=", "tid=", "nid=", "Id=", "t@", "on ", "owned "));
}

static bool ends_in_owned_by(const char *start, const char *end)
{
	const size_t length = strlen("owned by ");
	return (size_t)(end - start) >= length && starts_with(end - length, "owned by ");
}

const char *header_find(const char *line)
{
	const char *quote = strchr(line, '"');
	if (quote && !ends_in_owned_by(line, quote) &&
	    contains_any(quote, STRINGS(" tid=", " Id=", "\" id=", "\" - Thread t@")))
		return quote;
	return contains(line, "(LWP ") ? strstr(line, "Thread ") : NULL;
}

/* "| sysTid=28957 nice=-20", "| state=S schedstat=( 6825503 402209 26 ) utm=0" */
static void parse_android_addition(const char *line, struct dump_thread *thread)
{
	parse_os_tid(scan_past(line, "sysTid="), thread);
	uint64_t cpu_ns = 0;
	if (scan_decimal(scan_past(line, "schedstat=("), &cpu_ns) && cpu_ns) {
		thread->model.cpu_us = cpu_ns / 1000;
		thread->has_cpu = true;
	}
}

bool header_parse_addition(struct dump_set *set, const char *line, struct dump_thread *thread)
{
	const char *state = starts_with(line, STATE_LINE);
	if (state) {
		if (state_parse(state, thread))
			thread->model.java_state = dump_set_text(set, state, strchr(state, '\0'));
	} else if (starts_with(line, "| ")) {
		parse_android_addition(line, thread);
	} else if (starts_with(line, "Carrying virtual thread")) {
		thread->is_carrier = true;
	} else {
		return starts_with(line, "JavaThread state: ");
	}
	return true;
}
