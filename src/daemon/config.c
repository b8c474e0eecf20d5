#include "daemon/config.h"

#include <ctype.h>
#include <fcntl.h>
#include <ini.h>
#include <stdarg.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "daemon/config-keys.h"

#define FILE_SIZE_MAX (4 * MIB)
#define WARNINGS_MAX 50

struct parser {
	struct config *config;
	const char *file;
	unsigned line;
	struct config_section *section; /* NULL below a bad header */
	bool assigned;
};

_printf_(3, 4) static void warn(struct parser *parser, bool broken, const char *format, ...)
{
	struct config *config = parser->config;
	config->broken |= broken;
	if (config->warnings.count >= WARNINGS_MAX)
		return;
	char text[1024];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	VECTOR_ADD(&config->warnings,
	           parser->line ? arena_printf(&config->arena, "%s:%u: %s", parser->file, parser->line, text)
	                        : arena_printf(&config->arena, "%s: %s", parser->file, text));
}

static char *trim(char *text)
{
	size_t length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t\f\v");
}

/* Sections of one name are one section, so that a drop-in can add to it. */
static struct config_section *open_section(struct parser *parser, const char *name)
{
	struct config *config = parser->config;
	if (!name && config->sections.count)
		return config->sections.items[0];
	if (name && *name)
		FOREACH (section, config->sections)
			if ((*section)->name && strcasecmp((*section)->name, name) == 0)
				return *section;
	struct config_section *section = ARENA_NEW(&config->arena, struct config_section);
	section->name = arena_strdup(&config->arena, name);
	section->where = arena_printf(&config->arena, "%s:%u", parser->file, MAX(parser->line, 1));
	return *VECTOR_ADD(&config->sections, section);
}

/* Not left to inih, which cuts long names and, below a bad header, goes on in the section before. */
static void parse_header(struct parser *parser, char *line)
{
	parser->section = NULL;
	char *rest = line + 1, *name = trim(strsep(&rest, "]"));
	if (!rest || !strchr("#;", *trim(rest)))
		warn(parser, true, "a section header must end with \"]\"; ignoring the section");
	else if (strcasecmp(name, "Watch") == 0)
		parser->section = open_section(parser, NULL);
	else if (strncasecmp(name, "JVM", 3) == 0 && strchr(" \t", name[3]))
		parser->section = open_section(parser, trim(name + 3));
	else
		warn(parser, true, "unknown section [%.100s], expected [Watch] or [JVM NAME]; ignoring it",
		     name);
}

static int on_assignment(void *context, const char *unused, const char *key, const char *value)
{
	struct parser *parser = context;
	struct error error;
	parser->assigned = true;
	int r = config_assign(parser->config, parser->section, key, value, &error);
	parser->config->has_unknown_key |= r == -ENOENT;
	if (r != 0)
		warn(parser, r == -EINVAL, "%s%s", error.message, r < 0 ? "; ignoring the line" : "");
	return 1;
}

/* A line at a time, since inih tells of the first bad line only. */
static void parse_line(struct parser *parser, char *line)
{
	if (*line == '[') {
		parse_header(parser, line);
		return;
	}
	if (!parser->section)
		return;
	ini_allow_inline_comments = ini_use_stack = ini_allow_realloc = false;
	ini_max_line = ini_initial_alloc = (int)strlen(line) + 3;
	parser->assigned = false;
	ini_parse_string(line, on_assignment, parser);
	if (!parser->assigned)
		warn(parser, true, "expected Key=Value, not \"%.100s\"; ignoring the line", line);
}

static char *next_line(char **rest, unsigned *number)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");
	*rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
	*end = '\0';
	++*number;
	/* Files that were joined have a byte order mark in the middle. */
	return trim(line + (starts_with(line, "\xef\xbb\xbf") ? 3 : 0));
}

static bool is_comment(const char *line)
{
	return *line == '#' || *line == ';';
}

/* A backslash at the end of a line stands for a space, and joins it with the next. */
static void join_continued(char *line, char **rest, unsigned *number)
{
	for (char *end = line + strlen(line); *rest && end > line && end[-1] == '\\';) {
		const char *more = next_line(rest, number);
		if (is_comment(more))
			continue;
		size_t length = strlen(more);
		end[-1] = ' ';
		memmove(end, more, length + 1);
		end += length;
	}
}

/* Returns NULL for what is no text. */
static char *decode(struct arena *arena, const char *text, size_t size)
{
	const uint8_t *bytes = (const uint8_t *)text;
	bool little = size >= 2 && bytes[0] == 0xff && bytes[1] == 0xfe;
	bool big = size >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff;
	if (!little && !big)
		return memchr(text, '\0', size) ? NULL : arena_strndup(arena, text, size);
	uint16_t *units = arena_alloc(arena, size / 2, sizeof(*units));
	for (size_t i = 0; i < size / 2; i++)
		units[i] = bytes[2 * i + big] | bytes[2 * i + little] << 8;
	return utf8_from_utf16(arena, units, size / 2);
}

/* Lines copied from a web page or a chat bring these along. */
static void replace_no_break_spaces(char *text)
{
	char *out = text;
	for (; *text; text++) {
		bool found = starts_with(text, "\xc2\xa0");
		text += found;
		*out++ = found ? ' ' : *text;
	}
	*out = '\0';
}

void config_parse(struct config *config, const char *file, const char *text, size_t size)
{
	_cleanup_(arena_done) struct arena scratch = {0};
	struct parser parser = {config, file};
	/* So a rule pasted into an empty file needs no header. */
	parser.section = open_section(&parser, NULL);
	char *rest = decode(&scratch, text, size);
	if (rest)
		replace_no_break_spaces(rest);
	else
		warn(&parser, true, "not a text file; save it as UTF-8");

	for (unsigned number = 0; rest;) {
		char *line = next_line(&rest, &number);
		if (!*line || is_comment(line))
			continue;
		parser.line = number;
		join_continued(line, &rest, &number);
		parse_line(&parser, line);
	}
}

static int parse_file(struct config *config, const char *path)
{
	_cleanup_(closep) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	_cleanup_(freep) char *text = NULL;
	size_t size = 0;
	/* Opening a FIFO must not wait for a writer, but reading from <(command) must. */
	int r = fd < 0 || fcntl(fd, F_SETFL, 0) < 0 ? negative_errno()
	                                            : read_all(fd, FILE_SIZE_MAX, &text, &size);
	if (r >= 0)
		config_parse(config, path, text, size);
	return r;
}

static bool parse_if_present(struct config *config, const char *path)
{
	int r = parse_file(config, path);
	if (r < 0 && r != -ENOENT)
		warn(&(struct parser){config, path}, true, "cannot read it: %s", strerror(-r));
	return r != -ENOENT;
}

struct drop_in {
	const char *path;
	size_t rank;
};

static int compare_drop_ins(const void *left, const void *right)
{
	const struct drop_in *a = left, *b = right;
	return strcmp(path_basename(a->path), path_basename(b->path)) ?: COMPARE(a->rank, b->rank);
}

/* In order of name. Of files with one name, only that in the first directory counts. */
static void parse_drop_ins(struct config *config, const char *const *directories)
{
	_cleanup_(vector_done) VECTOR(struct drop_in) files = {0};
	for (size_t rank = 0; directories[rank]; rank++) {
		_cleanup_(closedirp) DIR *directory = opendir(directories[rank]);
		if (!directory && errno != ENOENT && errno != ENOTDIR)
			warn(&(struct parser){config, directories[rank]}, true, "cannot read it: %s",
			     strerror(errno));
		for (const struct dirent *entry; directory && (entry = readdir(directory));)
			if (entry->d_name[0] != '.' && ends_with(entry->d_name, ".conf"))
				VECTOR_ADD(&files,
				           (struct drop_in){arena_printf(&config->arena, "%s/%s",
				                                         directories[rank], entry->d_name),
				                            rank});
	}
	VECTOR_SORT(&files, compare_drop_ins);
	FOREACH (file, files)
		if (file == files.items || !streq(path_basename(file->path), path_basename(file[-1].path)))
			parse_if_present(config, file->path);
}

int config_load(struct config *config, const char *path, struct error *error)
{
	if (path) {
		int r = parse_file(config, path);
		if (r < 0)
			return error_set(error, r, "cannot read the configuration %s: %s", path,
			                 strerror(-r));
		parse_drop_ins(config, STRINGS(arena_printf(&config->arena, "%s.d", path)));
	} else {
		if (!parse_if_present(config, "/etc/jhang/jhang.conf"))
			parse_if_present(config, "/usr/local/etc/jhang/jhang.conf");
		parse_drop_ins(config, STRINGS("/etc/jhang/jhang.conf.d", "/usr/local/etc/jhang/jhang.conf.d",
		                               "/usr/lib/jhang/jhang.conf.d"));
	}
	FOREACH (section, config->sections) {
		struct parser *place = &(struct parser){config, (*section)->where};
		if ((*section)->name && !config_section_selects(*section))
			warn(place, false,
			     "this section has no Unit=, User= or MainClass=, so it applies to no JVM");
		if (config_withholds_action(config) && config_section_acts(*section))
			warn(place, true,
			     "this section's Action= is off until the ignored lines are corrected");
	}
	return 0;
}

void config_done(struct config *config)
{
	FOREACH (section, config->sections)
		free((*section)->assignments.items);
	free(config->sections.items);
	free(config->warnings.items);
	arena_done(&config->arena);
	*config = (struct config){0};
}
