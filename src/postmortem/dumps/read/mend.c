#include "postmortem/dumps/read/mend.h"

#include "base/text.h"
#include "postmortem/dumps/read/header.h"
#include "postmortem/dumps/read/lock-line.h"
#include "postmortem/dumps/read/native-frame.h"
#include "postmortem/scan.h"

/* This keeps the time linear. */
#define CONTINUATIONS_MAX 16

const char *line_ahead(const struct line_cursor *cursor, size_t distance)
{
	size_t index = cursor->next - 1 + distance;
	if (index >= cursor->lines->count)
		return "";
	const char *line = cursor->lines->items[index];
	if (!cursor->prefix.length)
		return line;
	line = skip_prefix(&cursor->prefix, line);
	/* This is how rsyslog writes a tab. */
	while (starts_with(line, "#011"))
		line = skip_spaces(line + strlen("#011"));
	return line;
}

static bool has_open_parenthesis(const char *line)
{
	int depth = 0;
	for (; *line; line++)
		depth += (*line == '(') - (*line == ')');
	return depth > 0;
}

static bool ends_with_any(const char *line, const char *const *endings)
{
	for (; *endings; endings++)
		if (ends_with(line, *endings))
			return true;
	return false;
}

/* eu-stack puts the source on a line of its own. */
static bool is_source_line(const char *line)
{
	const char *colon = strchr(line, ':');
	return colon && colon[1] && !strchr(line, ' ') && !colon[strspn(colon, ":0123456789")];
}

/* What to put between a native frame and the next line, or NULL if that is not part of it. */
static const char *joint_in_native_frame(const char *line, const char *next)
{
	if (*next == '#' || starts_with_any(next, STRINGS("Thread ", "TID ")))
		return NULL;
	if (is_source_line(next) && !ends_with(line, " at"))
		return " at ";
	bool is_android = starts_with(skip_frame_number(line), "pc ");
	bool goes_on = has_open_parenthesis(line) || ends_with_any(line, STRINGS(" in", " at", " from")) ||
	               starts_with_any(next, STRINGS("at ", "from ", "("));
	return goes_on && !is_android ? " " : NULL;
}

static bool has_open_quote(const char *line)
{
	bool is_open = false;
	for (; *line; line++)
		is_open ^= *line == '"';
	return is_open;
}

static bool java_line_goes_on(const char *line, const char *next)
{
	if (starts_with_any(next, STRINGS("at ", "- ", STATE_LINE)) || streq(next, "at"))
		return false;
	if (streq(line, "at"))
		return true;
	if (starts_with(line, "at "))
		return has_open_parenthesis(line);
	bool is_header = *line == '"';
	if (!is_header && !skip_bullet(line) && !starts_with_any(line, STRINGS("waiting ", "which is held ")))
		return false;
	if (ends_with(line, " owned by") || starts_with(next, "by \""))
		return true;
	if (*next == '"')
		return false;
	/* A name may have one quote too many, but then the header's other words are there. */
	if (has_open_quote(line) && !contains(line, " tid="))
		return true;
	return starts_with_any(next, STRINGS("(a ", "owned by ", "held by ", "t@")) ||
	       (is_header && header_goes_on_with(next)) ||
	       ends_with_any(line, STRINGS(" on", " for", " lock", " held", " by", " thread")) ||
	       (!is_header && has_open_parenthesis(line));
}

/* What to put between the two, or NULL if they are two lines. */
static const char *joint_between(const char *line, const char *next)
{
	const char *native = skip_frame_number(line);
	if (native)
		return *native == '"' ? NULL : joint_in_native_frame(line, next);
	return java_line_goes_on(line, next) ? " " : NULL;
}

static const char *keep(struct line_cursor *cursor, char *line)
{
	free(cursor->mended);
	return cursor->mended = line;
}

static char *with_straight_quotes(const char *line)
{
	char *copy = xstrdup(line), *out = copy;
	while (*line) {
		const char *rest = starts_with(line, "“") ?: starts_with(line, "”");
		*out++ = (char)(rest ? '"' : *line);
		line = rest ?: line + 1;
	}
	*out = '\0';
	return copy;
}

const char *line_mended(struct line_cursor *cursor, const char *line)
{
	if (line_is_java_frame(line))
		return line;
	for (size_t count = 0; count < CONTINUATIONS_MAX; count++) {
		const char *next = line_ahead(cursor, 1), *joint = *next ? joint_between(line, next) : NULL;
		if (!joint)
			break;
		line = keep(cursor, xasprintf("%s%s%s", line, joint, next));
		cursor->next++;
	}
	if (starts_with(line, "“") || (contains(line, "“") && !contains(line, "\"")))
		line = keep(cursor, with_straight_quotes(line));
	return line;
}
