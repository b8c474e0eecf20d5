#include "proc/cgroup-memory.h"

#include "base/file.h"
#include "base/text.h"

/* Version 1 has no word for "none", and gives the highest number instead. */
#define NO_LIMIT (UINT64_C(1) << 62)

bool cgroup_find_memory(const char *text, struct cgroup *ret)
{
	if (cgroup_find(text, CGROUP_V1_MEMORY, ret))
		return true;
	if (!cgroup_find(text, CGROUP_V2, ret))
		return false;
	/* A group that lacks the controller is charged to the nearest that has it. */
	char limit[32];
	while (cgroup_read_file(ret, "memory.max", limit, sizeof(limit)) < 0)
		if (!cgroup_go_up(ret))
			return false;
	return true;
}

uint64_t cgroup_memory_limit(const struct cgroup *group)
{
	const char *name = group->hierarchy == CGROUP_V2 ? "memory.max" : "memory.limit_in_bytes";
	struct cgroup above = *group;
	uint64_t lowest = NO_LIMIT;
	do {
		char text[32];
		if (cgroup_read_file(&above, name, text, sizeof(text)) > 0 && !starts_with(text, "max"))
			lowest = MIN(lowest, strtoull(text, NULL, 10));
	} while (cgroup_go_up(&above));
	return lowest < NO_LIMIT ? lowest : 0;
}

int cgroup_open_oom_kills(const struct cgroup *group)
{
	if (group->hierarchy != CGROUP_V2)
		return cgroup_open_file(group, "memory.oom_control");
	/* This one leaves out the groups below. It came with Linux 5.2. */
	int fd = cgroup_open_file(group, "memory.events.local");
	return fd == -ENOENT ? cgroup_open_file(group, "memory.events") : fd;
}

int cgroup_read_oom_kills(int fd)
{
	static const char key[] = "\noom_kill ";
	char text[512];
	const char *line = pread_text(fd, text, sizeof(text)) > 0 ? strstr(text, key) : NULL;
	return line ? (int)(strtoul(line + strlen(key), NULL, 10) & INT_MAX) : -ENODATA;
}
