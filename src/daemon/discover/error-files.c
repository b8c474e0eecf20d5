#include "daemon/discover/error-files.h"

#include <ctype.h>

#include "base/file.h"
#include "base/quotes.h"
#include "base/text.h"

#define OPTIONS_SIZE_MAX (8 * MIB)

#define FOREACH_ARGUMENT(argument, text, size) \
	for (const char *argument = (text); argument < (text) + (size); argument += strlen(argument) + 1)

void error_files_parse(struct error_files *files, const char *arguments, size_t size)
{
	FOREACH_ARGUMENT(argument, arguments, size)
	{
		const char *pattern = starts_with(argument, "-XX:ErrorFile=");
		if (!pattern || streq(pattern, files->patterns[0]))
			continue;
		memmove(files->patterns + 1, files->patterns,
		        sizeof(files->patterns) - sizeof(files->patterns[0]));
		COPY_TEXT(files->patterns[0], pattern);
	}
}

/* In place, to NUL-separated arguments, as the JVM does it: at white space outside quotes. Returns the size.
 */
static size_t split_options(char *text)
{
	char *out = text, quote = 0;
	for (const char *in = text; *in; in++)
		if (!follow_quotes(&quote, *in))
			*out++ = !quote && isspace((unsigned char)*in) ? '\0' : *in;
	*out = '\0';
	return out - text;
}

static void read_arguments(struct crash_site *site, const char *arguments, size_t size)
{
	FOREACH_ARGUMENT(argument, arguments, size)
	{
		const char *name = starts_with(argument, "@") ?: starts_with(argument, "-XX:VMOptionsFile=");
		if (!name)
			continue;
		_cleanup_(freep) char *path = crash_site_absolute_path(site, name), *text = NULL;
		_cleanup_(closep) int fd = view_open_file(&site->view, path);
		if (fd == -EACCES)
			COPY_TEXT(site->error_files.refused, path);
		if (fd >= 0 && read_all(fd, OPTIONS_SIZE_MAX, &text, NULL) >= 0)
			error_files_parse(&site->error_files, text, split_options(text));
	}
	error_files_parse(&site->error_files, arguments, size);
}

static size_t read_strings(int proc_fd, pid_t tid, const char *name, char **ret)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, name);
	size_t size = 0;
	return fd < 0 || read_all(fd, OPTIONS_SIZE_MAX, ret, &size) < 0 ? 0 : size;
}

void error_files_read(int proc_fd, pid_t tid, struct error_files *files)
{
	_cleanup_(crash_site_close) struct crash_site site = CRASH_SITE_EMPTY;
	crash_site_update(&site, proc_fd, tid, &site.view.user, INT_MAX);

	_cleanup_(freep) char *command = NULL, *environment = NULL;
	size_t size = read_strings(proc_fd, tid, "cmdline", &command);
	if (size)
		read_arguments(&site, command, size);
	size = read_strings(proc_fd, tid, "environ", &environment);
	FOREACH_ARGUMENT(variable, environment ?: "", size)
	{
		if (!starts_with_any(variable,
		                     STRINGS("JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS=")))
			continue;
		_cleanup_(freep) char *options = xstrdup(strchr(variable, '=') + 1);
		read_arguments(&site, options, split_options(options));
	}
	*files = site.error_files;
}
