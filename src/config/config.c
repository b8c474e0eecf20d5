#include "config/config.h"

#include <stdarg.h>

#include "config/section.h"
#include "config/syntax.h"

#define WARNINGS_MAX 50

struct parser {
	struct config *config;
	const char *file;
	unsigned line;                  /* 0 for what concerns the whole file */
	struct config_section *section; /* NULL below a bad header */
};

enum severity {
	DOUBTFUL,
	BROKEN, /* something that was meant to apply does not */
};

_printf_(3, 4) static void warn(struct parser *parser, enum severity severity, const char *format, ...)
{
	struct config *config = parser->config;
	config->broken |= severity == BROKEN;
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

/* What follows "JVM" in a header, or NULL if it is the header of something else. */
static const char *jvm_section_name(char *header)
{
	const size_t length = strlen("JVM");
	if (strncasecmp(header, "JVM", length) != 0)
		return NULL;
	char *rest = header + length;
	return !*rest || *rest == ' ' || *rest == '\t' ? trim_spaces(rest) : NULL;
}

/* The lines below a bad header are passed over, since the section before may be for other JVMs. */
static void parse_header(struct parser *parser, char *line)
{
	parser->section = NULL;
	char *header = split_header(line);
	if (!header) {
		warn(parser, BROKEN, "a section header must end with \"]\"; ignoring the section");
		return;
	}
	const char *name = jvm_section_name(header);
	if (name || strcasecmp(header, "Watch") == 0)
		parser->section = open_section(parser, name);
	else
		warn(parser, BROKEN, "unknown section [%.100s], expected [Watch] or [JVM NAME]; ignoring it",
		     header);
}

static void parse_assignment(struct parser *parser, char *line)
{
	char *key, *value;
	if (!split_assignment(line, &key, &value)) {
		warn(parser, BROKEN, "expected Key=Value, not \"%.100s\"; ignoring the line", line);
		return;
	}
	struct error error;
	int r = section_assign(parser->section, key, value, &parser->config->arena, &error);
	parser->config->has_unknown_key |= r == -ENOENT;
	if (r < 0)
		warn(parser, r == -EINVAL ? BROKEN : DOUBTFUL, "%s; ignoring the line", error.message);
	else if (r == ASSIGNED_WITH_WARNING)
		warn(parser, DOUBTFUL, "%s", error.message);
}

void config_parse(struct config *config, const char *file, const char *text, size_t size)
{
	struct parser parser = {config, file};
	/* So a rule pasted into an empty file needs no header. */
	parser.section = open_section(&parser, NULL);
	_cleanup_(line_reader_done) struct line_reader reader;
	if (line_reader_start(&reader, text, size) < 0)
		warn(&parser, BROKEN, "not a text file; save it as UTF-8");

	for (char *line; (line = line_reader_next(&reader, &parser.line));) {
		if (*line == '[')
			parse_header(&parser, line);
		else if (parser.section)
			parse_assignment(&parser, line);
	}
}

void config_note_unreadable(struct config *config, const char *path, int error)
{
	warn(&(struct parser){config, path}, BROKEN, "cannot read it: %s", strerror(-error));
}

void config_check_sections(struct config *config)
{
	FOREACH (section, config->sections) {
		struct parser *place = &(struct parser){config, (*section)->where};
		if ((*section)->name && !section_has_selector(*section))
			warn(place, DOUBTFUL,
			     "this section has no match such as Unit=, User=, MainClass= or Pod=, so it applies to no JVM");
		if (config_withholds_action(config) && section_has_action(*section))
			warn(place, BROKEN,
			     "this section's Action= is off until the ignored lines are corrected");
	}
}

struct settings config_settings(const struct config *config, const struct process_info *process)
{
	struct settings settings = default_settings;
	/* [Watch] is always the first section, so the others override it. */
	FOREACH (section, config->sections)
		section_apply(*section, process, &settings);
	FOREACH (section, config->sections)
		settings.spared_for_no_name |=
			settings.action != ACTION_NONE && section_may_spare(*section, process);
	if (config_withholds_action(config) || settings.spared_for_no_name)
		settings.action = ACTION_NONE;
	settings.threshold_us = config->forced_threshold_us ?: settings.threshold_us;
	settings.interval_us = config->forced_interval_us ?: settings.interval_us;
	/* Two samples that happen to agree are not yet stillness. */
	settings.interval_us = MIN(settings.interval_us, MAX(settings.threshold_us / 2, SPAN_MIN_US));
	return settings;
}

void config_print(const struct config *config, FILE *out)
{
	FOREACH (section, config->sections)
		section_print(*section, out);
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
