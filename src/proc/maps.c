#include "proc/maps.h"

#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/text.h"
#include "proc/task.h"

/* vm.max_map_count is raised to millions for ZGC. */
#define MAPS_SIZE_MAX (512 * MIB)

void mapping_set_path(struct mapping *mapping, struct arena *arena, const char *text, size_t length)
{
	char *path = arena_strndup(arena, text, length);
	mapping->deleted = ends_with(path, " (deleted)");
	if (mapping->deleted)
		path[strlen(path) - strlen(" (deleted)")] = '\0';
	mapping->path = path;
}

/* Takes a number and the one character that must follow it. */
static bool take_number(const char **cursor, int base, char separator, uint64_t *ret)
{
	char *end;
	*ret = strtoull(*cursor, &end, base);
	if (end == *cursor || *end != separator)
		return false;
	*cursor = end + 1;
	return true;
}

/* 7f1c2a000000-7f1c2a021000 r-xp 00026000 fe:01 1835 /usr/lib/libc.so.6 (deleted) */
static bool parse_line(const char *line, const char *end, struct arena *arena, struct mapping *ret)
{
	uint64_t major, minor;
	if (!take_number(&line, 16, '-', &ret->start) || !take_number(&line, 16, ' ', &ret->end) ||
	    end - line < 5)
		return false;
	ret->readable = line[0] == 'r';
	ret->executable = line[2] == 'x';
	ret->shared = line[3] == 's';
	line += 5;
	if (!take_number(&line, 16, ' ', &ret->file_offset) || !take_number(&line, 16, ':', &major) ||
	    !take_number(&line, 16, ' ', &minor) || !take_number(&line, 10, ' ', &ret->inode) || line > end)
		return false;
	ret->device = makedev(major, minor);

	line += strspn(line, " ");
	if (line < end)
		mapping_set_path(ret, arena, line, end - line);
	return ret->start < ret->end;
}

void maps_parse(const char *text, struct maps *maps)
{
	uint64_t reached = 0;
	for (const char *end; *text; text = end + (*end == '\n')) {
		end = strchrnul(text, '\n');
		struct mapping mapping = {0};
		/* The file is read in pieces, so a range that changes meanwhile can appear twice. */
		if (parse_line(text, end, &maps->arena, &mapping) && mapping.end > reached) {
			uint64_t seen = reached - MIN(mapping.start, reached);
			mapping.start += seen;
			mapping.file_offset += mapping.inode ? seen : 0;
			reached = mapping.end;
			VECTOR_ADD(&maps->mappings, mapping);
		}
	}
}

int maps_read(int proc_fd, pid_t tid, struct maps *maps)
{
	_cleanup_(freep) char *text = NULL;
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, "maps");
	int r = fd < 0 ? fd : read_all(fd, MAPS_SIZE_MAX, &text, NULL);
	if (r >= 0)
		maps_parse(text, maps);
	return r;
}

void maps_done(struct maps *maps)
{
	free(maps->mappings.items);
	arena_done(&maps->arena);
	*maps = (struct maps){0};
}

static int compare_address(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct mapping *mapping = element;
	return address < mapping->start ? -1 : address >= mapping->end;
}

const struct mapping *maps_find(const struct maps *maps, uint64_t address)
{
	if (!maps->mappings.count)
		return NULL;
	return bsearch(&address, maps->mappings.items, maps->mappings.count, sizeof(struct mapping),
	               compare_address);
}

const struct mapping *maps_find_file(const struct maps *maps, const char *name)
{
	FOREACH (mapping, maps->mappings)
		if (streq(path_basename(mapping->path), name))
			return mapping;
	return NULL;
}
