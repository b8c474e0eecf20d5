#include "config/load.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"

#define FILE_SIZE_MAX (4 * MIB)

static int parse_file(struct config *config, const char *path)
{
	/* Opening a FIFO must not wait for a writer, but reading from <(command) must. */
	_cleanup_(closep) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0 || fcntl(fd, F_SETFL, 0) < 0)
		return negative_errno();
	_cleanup_(freep) char *text = NULL;
	size_t size = 0;
	int r = read_all(fd, FILE_SIZE_MAX, &text, &size);
	if (r >= 0)
		config_parse(config, path, text, size);
	return r;
}

static bool parse_if_present(struct config *config, const char *path)
{
	int r = parse_file(config, path);
	if (r < 0 && r != -ENOENT)
		config_note_unreadable(config, path, r);
	return r != -ENOENT;
}

struct drop_in {
	const char *path;
	size_t rank; /* of its directory */
};

static int compare_drop_ins(const void *left, const void *right)
{
	const struct drop_in *a = left, *b = right;
	return strcmp(path_basename(a->path), path_basename(b->path)) ?: COMPARE(a->rank, b->rank);
}

/* In order of name. Of files with one name, only that in the first directory counts. */
static void parse_drop_ins(struct config *config, const char *const *directories)
{
	_cleanup_(vector_done) VECTOR(struct drop_in) files = {0};
	for (size_t rank = 0; directories[rank]; rank++) {
		_cleanup_(closedirp) DIR *directory = opendir(directories[rank]);
		if (!directory && errno != ENOENT && errno != ENOTDIR)
			config_note_unreadable(config, directories[rank], negative_errno());
		for (const struct dirent *entry; directory && (entry = readdir(directory));)
			if (entry->d_name[0] != '.' && ends_with(entry->d_name, ".conf"))
				VECTOR_ADD(&files,
				           (struct drop_in){arena_printf(&config->arena, "%s/%s",
				                                         directories[rank], entry->d_name),
				                            rank});
	}
	VECTOR_SORT(&files, compare_drop_ins);
	FOREACH (file, files)
		if (file == files.items || !streq(path_basename(file->path), path_basename(file[-1].path)))
			parse_if_present(config, file->path);
}

int config_load(struct config *config, const char *path, struct error *error)
{
	if (path) {
		int r = parse_file(config, path);
		if (r < 0)
			return error_set(error, r, "cannot read the configuration %s: %s", path,
			                 strerror(-r));
		parse_drop_ins(config, STRINGS(arena_printf(&config->arena, "%s.d", path)));
	} else {
		if (!parse_if_present(config, "/etc/jhang/jhang.conf"))
			parse_if_present(config, "/usr/local/etc/jhang/jhang.conf");
		parse_drop_ins(config, STRINGS("/etc/jhang/jhang.conf.d", "/usr/local/etc/jhang/jhang.conf.d",
		                               "/usr/lib/jhang/jhang.conf.d"));
	}
	config_check_sections(config);
	return 0;
}
