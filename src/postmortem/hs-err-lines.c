#include "postmortem/hs-err-lines.h"

#include <ctype.h>

#include "base/text.h"
#include "postmortem/crash-log.h"
#include "postmortem/scan.h"

/* The narrowest that anybody wraps at, less the marks of quoting. */
#define WIDTH_MIN 50
#define PIECES_MAX 32
#define LINES_EXAMINED 200

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"

static const char *line_at(const struct hs_err_lines *lines, size_t index)
{
	return skip_prefix(&lines->prefix, lines->all->items[index]);
}

/* "Java frames:" or "vm_info:", but not a C++ name or a field in the middle of the siginfo. */
static bool starts_with_label(const char *line)
{
	const char *end = line + strspn(line, LETTERS "_ ");
	return *end == ':' && end[1] != ':' && !starts_with_any(line, STRINGS("si_", "address"));
}

/* A mapping, a row of a hex dump, or a thread in the list. */
static bool starts_with_address(const char *line)
{
	const char *end = scan_hex(line, &(uint64_t){0});
	if (!end || (size_t)(end - line) < strlen("00400000"))
		return false;
	return *end == '-' || *end == ':' || (*end == ' ' && isupper((unsigned char)end[1]));
}

static bool starts_a_line(const char *line)
{
	bool is_frame = *line && strchr("CVjJAv", *line) && (!line[1] || line[1] == ' ');
	bool is_register = isupper((unsigned char)*line) &&
	                   scan_literal(line + strspn(line, CAPITALS "0123456789"), "=0x");
	return is_frame || is_register || starts_with_label(line) || starts_with_address(line) ||
	       starts_with_any(line, STRINGS("#", "---", "=>", "...", "END.", "[error occurred",
	                                     "Current thread", "JavaThread 0x"));
}

/* Whether the next line is the rest of this one, had the log been wrapped. */
static bool goes_on(const struct hs_err_lines *lines, size_t index)
{
	if (index + 1 >= lines->all->count)
		return false;
	const char *next = line_at(lines, index + 1);
	/* These follow padding, which a wrap drops. */
	bool was_full = starts_with_any(next, STRINGS("[", "/", "daemon")) ||
	                strlen(lines->all->items[index]) + strcspn(next, " ") >= WIDTH_MIN;
	return was_full && !starts_a_line(next);
}

/* These are long, and in every log. */
static bool lacks_its_end(const char *line)
{
	if (starts_with(line, "Current thread ("))
		return !contains(scan_past(line, "id="), "]");
	return starts_with_any(line, STRINGS("# Java VM:", "Native frames: (")) && !ends_with(line, ")");
}

static enum wrapping find_wrapping(const struct hs_err_lines *lines, size_t start)
{
	size_t width = 0, broken = 0, at_width = 0;
	const char *first = line_at(lines, start);
	if (!contains(first, "tid=") && goes_on(lines, start) && contains(line_at(lines, start + 1), "id="))
		width = strlen(lines->all->items[start]);
	for (size_t i = start + 1; i < MIN(lines->all->count, start + LINES_EXAMINED); i++) {
		const char *line = line_at(lines, i);
		if ((*line == '#' && contains(line, ", pid=")) ||
		    contains_any(line, STRINGS("P R O C E S S", "Register to memory mapping:")))
			break;
		size_t length = strlen(lines->all->items[i]);
		if (!(width ? length >= WIDTH_MIN : lacks_its_end(line)) || !goes_on(lines, i))
			continue;
		width = width ?: length;
		broken++;
		/* A space at the end has been trimmed. */
		at_width += MAX(length, width) - MIN(length, width) <= 1;
	}
	if (!width)
		return NOT_WRAPPED;
	return broken > 2 && 3 * at_width > 2 * broken ? WRAPPED_IN_WORDS : WRAPPED_AT_SPACES;
}

/* The banner stands two lines above the error, and the version two below. */
bool hs_err_is_reversed(const struct lines *all, size_t start)
{
	return start >= 2 && start + 2 < all->count &&
	       contains(all->items[start + 2], "has been detected by") &&
	       contains(all->items[start - 2], "JRE version:");
}

struct hs_err_lines hs_err_lines_at(const struct lines *all, size_t start, const char *error,
                                    struct arena *arena)
{
	const char *line = all->items[start], *mark = memrchr(line, '#', error - line);
	struct hs_err_lines lines = {all, {line, mark ? mark - line : 0}, .arena = arena};
	/* What stands before this line alone is somebody's words. */
	if (start + 1 < all->count && *line_at(&lines, start + 1) != '#')
		lines.prefix.length = 0;
	lines.wrapping = find_wrapping(&lines, start);
	return lines;
}

const char *hs_err_take_line(const struct hs_err_lines *lines, size_t *index)
{
	size_t first = *index, last = first;
	while (lines->wrapping == WRAPPED_AT_SPACES && last - first < PIECES_MAX && goes_on(lines, last))
		last++;
	*index = last + 1;
	if (last == first)
		return line_at(lines, first);

	size_t size = 0;
	for (size_t i = first; i <= last; i++)
		size += strlen(line_at(lines, i)) + 1;
	char *joined = arena_alloc(lines->arena, size, 1), *end = joined;
	for (size_t i = first; i <= last; i++) {
		end = stpcpy(end, line_at(lines, i));
		*end++ = i < last ? ' ' : '\0';
	}
	return joined;
}

void hs_err_warn_of_wrapping(const struct hs_err_lines *lines, const char *error, struct report *report)
{
	if (lines->wrapping == WRAPPED_AT_SPACES)
		report_warn(report, REJOINED_WARNING);
	else if (lines->wrapping == WRAPPED_IN_WORDS)
		report_warn(
			report,
			"the log's lines were wrapped in the middle of words, so names and addresses are missing; get the original file");
	if (contains_any(error, STRINGS("\\n", "\"")))
		report_warn(
			report,
			"the log is quoted, as in JSON, in a form that jhang does not know, so parts may be missing or wrong; take it out first, as with jq -r");
	else if (contains_any(error, STRINGS("</", "<br", "&nbsp;")))
		report_warn(
			report,
			"the log is mixed with HTML, so parts may be missing or wrong; save it as plain text");
}
