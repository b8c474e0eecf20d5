#include "base/log.h"

#include <stdarg.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/utf8.h"

static bool stderr_is_journal(void)
{
	struct stat status;
	char identity[64];
	if (fstat(STDERR_FILENO, &status) < 0)
		return false;
	snprintf(identity, sizeof(identity), "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
	return streq(getenv("JOURNAL_STREAM"), identity);
}

void log_line(int priority, const char *format, ...)
{
	char message[2048];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	_cleanup_(freep) char *line = printable(message);
	if (stderr_is_journal())
		fprintf(stderr, "<%d>%s\n", priority, line);
	else
		fprintf(stderr, "jhang: %s\n", line);
}

void error_describe(struct error *error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
}
