#include "postmortem/dumps/read/lock-line.h"

#include "base/text.h"
#include "postmortem/scan.h"

/* jhsdb writes packages with slashes. */
static const char *class_name(struct dump_set *set, const char *start, const char *end)
{
	const char *name = dump_set_text(set, start, end);
	if (!contains(name, "/") || contains(name, "."))
		return name;
	_cleanup_(freep) char *dotted = xstrdup(name);
	for (char *at = dotted; (at = strchr(at, '/'));)
		*at = '.';
	return dump_set_text(set, dotted, strchr(dotted, '\0'));
}

static const char *parse_with_hash(struct dump_set *set, const char *text, struct dump_lock *ret)
{
	const char *at = memchr(text, '@', strcspn(text, " "));
	const char *rest = at && at[1] != ' ' ? scan_hex(at + 1, &ret->id) : NULL;
	if (!rest)
		return NULL;
	ret->class = class_name(set, text, at);
	return starts_with(rest, ">") ?: rest;
}

const char *lock_parse(struct dump_set *set, const char *text, struct dump_lock *ret)
{
	text = skip_spaces(text);
	if (!text)
		return NULL;
	const char *inside = starts_with(text, "<") ?: text;
	uint64_t id;
	const char *rest = scan_hex(inside, &id);
	if (inside == text ? !starts_with(text, "0x") || !rest : *(rest ?: "") != '>')
		return parse_with_hash(set, inside, ret);

	rest += strspn(rest, ">, ");
	const char *class = starts_with(rest, "(a ") ?: starts_with(rest, "a ");
	*ret = (struct dump_lock){id, class ? class_name(set, class, strchr(class, ')')) : NULL};
	return rest;
}

/* "\"name\" t@17", "\"name\" Id=17", "name Id=17" */
static void parse_named_owner(struct dump_set *set, const char *text, struct dump_thread *thread)
{
	const char *id = scan_past_last(text, " Id=") ?: scan_past_last(text, " id=") ?: scan_past_last(text, " t@");
	const char *end =
		scan_decimal(id, &thread->owner_id) ? memrchr(text, ' ', id - text) : strchr(text, '\0');
	if (*text == '"' && end > text + 1 && end[-1] == '"')
		thread->owner_name = dump_set_text(set, text + 1, end - 1);
	else
		thread->owner_name = dump_set_text(set, text, end);
}

void lock_owner_parse(struct dump_set *set, const char *text, struct dump_thread *thread)
{
	const char *named = scan_past(text, "owned by ");
	if (named) {
		parse_named_owner(set, named, thread);
		return;
	}
	static const char *const before_id[] = {"held by thread ",
	                                        "held by tid=", "held by threadid=", ", owner #"};
	for (size_t i = 0; i < ELEMENTS(before_id); i++)
		scan_decimal(scan_past(text, before_id[i]), &thread->owner_id);
}

const char *skip_bullet(const char *line)
{
	return skip_spaces(starts_with(line, "- ") ?: starts_with(line, "* ") ?: starts_with(line, "• "));
}

static const struct verb {
	const char *words;
	enum lock_line kind;
	bool enters;
} verbs[] = {
	{"locked ", LOCK_LINE_HOLD},
	{"Locked ", LOCK_LINE_HOLD},
	{"waiting to lock ", LOCK_LINE_WAIT, .enters = true},
	{"blocked on ", LOCK_LINE_WAIT, .enters = true},
	{"parking to wait for ", LOCK_LINE_WAIT},
	{"waiting to re-lock in wait() ", LOCK_LINE_WAIT},
	{"waiting on ", LOCK_LINE_WAIT},
	{"sleeping on ", LOCK_LINE_WAIT},
};

/* "<no object reference available>", "an unknown object" */
static bool says_object_is_unknown(const char *text)
{
	return starts_with_any(text, STRINGS("<no object", "an unknown", "<unknown", "<owner is", "<local"));
}

enum lock_line lock_line_parse(struct dump_set *set, const char *line, struct dump_thread *thread,
                               struct dump_lock *ret_held)
{
	const char *text = skip_bullet(line) ?: line, *rest;
	if ((rest = starts_with(text, "waiting on the Class initialization monitor for "))) {
		thread->wanted_class = class_name(set, rest, strchr(rest, '\0'));
		return LOCK_LINE_WAIT;
	}
	const struct verb *verb = verbs;
	while (verb < verbs + ELEMENTS(verbs) && !(rest = starts_with(text, verb->words)))
		verb++;
	if (!rest)
		return LOCK_LINE_NONE;

	struct dump_lock lock = {0};
	if (!lock_parse(set, rest, &lock) && !says_object_is_unknown(rest))
		return text == line ? LOCK_LINE_NONE : LOCK_LINE_DAMAGED;
	if (verb->kind == LOCK_LINE_HOLD) {
		*ret_held = lock;
		return LOCK_LINE_HOLD;
	}
	if (!thread->wanted.id) {
		thread->wanted = lock;
		thread->wants_to_enter = verb->enters;
	}
	lock_owner_parse(set, rest, thread);
	return LOCK_LINE_WAIT;
}
