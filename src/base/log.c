#include "base/log.h"

#include <limits.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/map.h"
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
	char message[LINE_MAX];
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

bool log_shows_debug(void)
{
	static int shows = -1;
	if (shows < 0)
		shows = equals_any(getenv("SYSTEMD_LOG_LEVEL"), STRINGS("debug", "7"));
	return shows;
}

static char debug_subject[32];

void log_debug_about(pid_t pid)
{
	snprintf(debug_subject, sizeof(debug_subject), "process %d: ", pid);
}

void log_debug_once(const char *format, ...)
{
	static struct map written;
	int saved_errno = errno;
	char message[LINE_MAX];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	uint64_t hash = hash_string(HASH_START, message);
	if (!map_get(&written, hash)) {
		map_put(&written, hash, &written);
		log_line(LOG_DEBUG, "debug: %s%s", debug_subject, message);
	}
	errno = saved_errno;
}

void error_describe(struct error *error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
}
