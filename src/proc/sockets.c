#include "proc/sockets.h"

#include <arpa/inet.h>

#include "base/file.h"
#include "base/text.h"
#include "proc/task.h"

#define TABLE_SIZE_MAX (256 * MIB)

struct endpoint {
	char text[INET6_ADDRSTRLEN + 8];
	uint64_t port;
};

/* "0100007F:1F90": the address as 32-bit words in the machine's byte order, then the port. */
static bool parse_endpoint(const char *field, struct endpoint *ret)
{
	size_t digits = strcspn(field, ":");
	if ((digits != 8 && digits != 32) || !field[digits] ||
	    parse_u64(field + digits + 1, 16, &ret->port) < 0)
		return false;

	struct in6_addr address = {0};
	for (size_t i = 0; i < digits / 8; i++) {
		char word[9] = "";
		uint64_t value;
		if (parse_u64(memcpy(word, field + 8 * i, 8), 16, &value) < 0)
			return false;
		address.s6_addr32[i] = value;
	}

	char host[INET6_ADDRSTRLEN];
	bool mapped = digits == 32 && IN6_IS_ADDR_V4MAPPED(&address), v6 = digits == 32 && !mapped;
	inet_ntop(v6 ? AF_INET6 : AF_INET, &address.s6_addr32[mapped ? 3 : 0], host, sizeof(host));
	snprintf(ret->text, sizeof(ret->text), v6 ? "[%s]:%u" : "%s:%u", host, (uint16_t)ret->port);
	return true;
}

static void parse_line(struct socket_names *names, const char *table, char *line)
{
	enum {
		LOCAL = 1,
		REMOTE = 2,
		UNIX_INODE = 6,
		UNIX_PATH = 7,
		INET_INODE = 9
	};
	const char *fields[INET_INODE + 1] = {0};
	char *rest;
	bool is_unix = streq(table, "unix");
	/* A path is the rest of its line, spaces included. */
	for (size_t i = 0; i < ELEMENTS(fields); i++)
		fields[i] = strtok_r(i ? NULL : line, is_unix && i == UNIX_PATH ? "" : " ", &rest);

	uint64_t inode;
	struct endpoint local, remote;
	if (parse_u64(fields[is_unix ? UNIX_INODE : INET_INODE], 10, &inode) < 0 || !inode)
		return;
	if (is_unix && fields[UNIX_PATH])
		map_put(&names->by_inode, inode, arena_printf(&names->arena, "unix %s", fields[UNIX_PATH]));
	else if (is_unix)
		map_put(&names->by_inode, inode,
		        arena_printf(&names->arena, "unix socket:[%s]", fields[UNIX_INODE]));
	else if (parse_endpoint(fields[LOCAL], &local) && parse_endpoint(fields[REMOTE], &remote))
		map_put(&names->by_inode, inode,
		        arena_printf(&names->arena, "%.3s %s%s", table, remote.port ? "" : "listening on ",
		                     remote.port ? remote.text : local.text));
}

void socket_names_parse(struct socket_names *names, const char *table, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));)
		parse_line(names, table, line);
}

const char *socket_names_get(struct socket_names *names, int proc_fd, pid_t tid, uint64_t inode)
{
	static const char *const tables[] = {"net/tcp", "net/tcp6", "net/udp", "net/udp6", "net/unix"};
	for (size_t i = 0; !names->loaded && i < ELEMENTS(tables); i++) {
		_cleanup_(freep) char *text = NULL;
		_cleanup_(closep) int fd = task_open_file(proc_fd, tid, tables[i]);
		if (fd >= 0 && read_all(fd, TABLE_SIZE_MAX, &text, NULL) >= 0)
			socket_names_parse(names, path_basename(tables[i]), text);
	}
	names->loaded = true;
	return map_get(&names->by_inode, inode);
}

void socket_names_done(struct socket_names *names)
{
	map_done(&names->by_inode);
	arena_done(&names->arena);
	names->loaded = false;
}
