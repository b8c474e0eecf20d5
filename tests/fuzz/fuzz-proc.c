/* Every parser of a file under /proc gets the same text. */
#include "proc/container.h"
#include "proc/file-locks.h"
#include "proc/identity.h"
#include "proc/maps.h"
#include "proc/sockets.h"

static void parse_task_files(const char *text)
{
	uint64_t bytes;
	task_parse_stat(text, &(struct task_stat){0});
	task_parse_status(text, &(struct task_status){0});
	task_parse_syscall(text, &(struct task_syscall){0});
	task_parse_schedstat(text, &(struct task_schedstat){0});
	task_parse_io(text, &bytes);
}

static void parse_maps(const char *text)
{
	_cleanup_(maps_done) struct maps maps = {0};
	maps_parse(text, &maps);
	/* This holds only if the ranges are in order, apart and not empty. */
	FOREACH (mapping, maps.mappings)
		if (maps_find(&maps, mapping->start) != mapping ||
		    maps_find(&maps, mapping->end - 1) != mapping)
			abort();
}

static void parse_container(const char *text)
{
	_cleanup_(freep) char *copy = xstrdup(text);
	container_parse_cgroups(text, &(struct container){0});
	container_parse_mount(copy, &(struct container){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	_cleanup_(freep) char *text = memcpy(xcalloc(size + 1, 1), data, size);
	parse_task_files(text);
	parse_maps(text);
	parse_container(text);
	file_locks_parse_holder(text, 1835, 201);

	_cleanup_(socket_table_done) struct socket_table sockets = {0};
	cgroup_parse_unit(text, &sockets.arena);
	cmdline_parse_main_class((const char *)data, size, &sockets.arena);
	_cleanup_(freep) char *copy = xstrdup(text);
	socket_table_parse(&sockets, "unix", copy);
	socket_table_parse(&sockets, "tcp6", text);
	FOREACH (row, sockets.rows)
		socket_row_name(*row, &sockets.arena);
	return 0;
}
