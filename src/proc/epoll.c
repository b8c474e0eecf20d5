#include "proc/epoll.h"

#include <sys/epoll.h>

#include "base/text.h"

/* The hexadecimal number after a label in the line, or 0. */
static uint64_t number_after(const char *line, size_t length, const char *label)
{
	const char *found = memmem(line, length, label, strlen(label));
	return found ? strtoull(found + strlen(label), NULL, 16) : 0;
}

/* A line is "tfd: 7 events: 19 data: 7 pos:0 ino:61af sdev:8". */
size_t epoll_count_unread(const char *text, const struct socket_table *sockets)
{
	size_t count = 0;
	for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
		size_t length = strcspn(line, "\n");
		if (!starts_with(line, "tfd:") || !(number_after(line, length, "events:") & EPOLLIN))
			continue;
		const struct socket_row *socket =
			socket_table_find(sockets, number_after(line, length, " ino:"));
		count += socket && socket->unread;
	}
	return count;
}
