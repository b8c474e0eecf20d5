#include "daemon/notice.h"

#include <poll.h>
#include <stdarg.h>

/* Even with every byte escaped, a line fits the one page that a writable pipe is sure to take. */
#define NOTICE_SIZE 960

static struct {
	struct {
		int priority;
		char text[NOTICE_SIZE];
	} lines[64];
	size_t first, count, dropped;
	bool held;
} queue;

static bool stderr_has_room(void)
{
	return poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, 0) > 0;
}

void notices_flush(void)
{
	for (; queue.count && !queue.held && stderr_has_room(); queue.count--) {
		log_line(queue.lines[queue.first].priority, "%s", queue.lines[queue.first].text);
		queue.first = (queue.first + 1) % ELEMENTS(queue.lines);
	}
	if (queue.dropped && !queue.held && stderr_has_room())
		log_warning("%zu messages were dropped while the log was not being read",
		            TAKE(queue.dropped, 0));
}

void notices_hold(bool hold)
{
	queue.held = hold;
	notices_flush();
}

void notice(int priority, const char *format, ...)
{
	notices_flush();
	if (queue.count == ELEMENTS(queue.lines)) {
		queue.dropped++;
		return;
	}
	size_t slot = (queue.first + queue.count++) % ELEMENTS(queue.lines);
	queue.lines[slot].priority = priority;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(queue.lines[slot].text, NOTICE_SIZE, format, arguments);
	va_end(arguments);
	notices_flush();
}
