#include "daemon/common/log-queue.h"

#include <poll.h>
#include <stdarg.h>

/* Even with every byte escaped, a line fits the one page that a writable pipe is sure to take. */
#define LINE_SIZE 960
#define LINES_MAX 64

static struct {
	struct {
		int priority;
		char text[LINE_SIZE];
	} lines[LINES_MAX];
	size_t first, count, dropped;
	bool held;
} queue;

static bool stderr_has_room(void)
{
	return poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, 0) > 0;
}

void log_queue_flush(void)
{
	for (; queue.count && !queue.held && stderr_has_room(); queue.count--) {
		log_line(queue.lines[queue.first].priority, "%s", queue.lines[queue.first].text);
		queue.first = (queue.first + 1) % ELEMENTS(queue.lines);
	}
	if (queue.dropped && !queue.held && stderr_has_room())
		log_warning("%zu messages were dropped while the log was not being read",
		            TAKE(queue.dropped, 0));
}

void log_queue_hold(bool hold)
{
	queue.held = hold;
	log_queue_flush();
}

void log_queued(int priority, const char *format, ...)
{
	log_queue_flush();
	if (queue.count == ELEMENTS(queue.lines)) {
		queue.dropped++;
		return;
	}
	size_t slot = (queue.first + queue.count++) % ELEMENTS(queue.lines);
	queue.lines[slot].priority = priority;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(queue.lines[slot].text, LINE_SIZE, format, arguments);
	va_end(arguments);
	log_queue_flush();
}
