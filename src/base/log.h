/* Messages on stderr, and errors that carry their explanation up to whoever prints them. */
#pragma once

#include <syslog.h>

#include "base/macros.h"

/* One printable line: "jhang: ...", or "<priority>..." where stderr is a service's journal stream. */
void log_line(int priority, const char *format, ...) _printf_(2, 3);
#define log_error(...) log_line(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LOG_INFO, __VA_ARGS__)

/* Says why something was passed over, if $SYSTEMD_LOG_LEVEL is "debug". Each line is written once, however
 * many threads and looks repeat it. Otherwise the arguments are not even evaluated. */
#define log_debug(...) (log_shows_debug() ? log_debug_once(__VA_ARGS__) : (void)0)
/* Later lines name this process. */
void log_debug_about(pid_t pid);
bool log_shows_debug(void);
void log_debug_once(const char *format, ...) _printf_(1, 2);

/* The cause and the cure, in a user's words. */
struct error {
	char message[1024];
};

void error_describe(struct error *error, const char *format, ...) _printf_(2, 3);
/* return error_set(error, -ENOENT, "..."); */
#define error_set(error, code, ...)                 \
	({                                          \
		int code_ = (code);                 \
		error_describe(error, __VA_ARGS__); \
		code_;                              \
	})
