#include "daemon/store/state.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <systemd/sd-id128.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "daemon/store/state-1.h"

/* "jhang", and a number to raise whenever struct saved_hang changes. */
#define STATE_MAGIC UINT64_C(0x6a68616e67000002)

/* Root shares the service's directory, so that a run by hand and the service know of each other's reports. */
char *state_default_path(void)
{
	if (geteuid() == 0)
		return xstrdup("/run/jhang");
	const char *runtime = getenv("XDG_RUNTIME_DIR");
	return runtime && *runtime ? xasprintf("%s/jhang", runtime) : xasprintf("/tmp/jhang-%u", geteuid());
}

int state_open(const char *path, struct state *ret, struct error *error)
{
	path = ret->path = path ? xstrdup(path) : state_default_path();
	mkdir(path, 0700);
	_cleanup_(closep) int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_set(error, negative_errno(), "cannot open %s: %s", path, strerror(errno));
	if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
		return error_set(error, -EPERM, "others can write to %s; give it to user %u, with mode 0700",
		                 path, geteuid());

	sd_id128_t boot = {0};
	sd_id128_get_boot(&boot);
	uintmax_t namespace = stat("/proc/self/ns/pid", &status) < 0 ? 0 : status.st_ino;
	snprintf(ret->prefix, sizeof(ret->prefix), SD_ID128_FORMAT_STR "-%ju-", SD_ID128_FORMAT_VAL(boot),
	         namespace);
	ret->dir_fd = TAKE_FD(fd);
	return 0;
}

void state_done(struct state *state)
{
	closep(&state->dir_fd);
	free(state->path);
}

/* The id is hashed because it comes from a child. */
static char *file_name(const struct state *state, const struct hang_record *record)
{
	uint64_t hash = hash_number(hash_string(HASH_START, record->finding.report_id), record->index);
	return xasprintf("%s%016jx", state->prefix, (uintmax_t)hash);
}

int state_save(const struct state *state, const struct subject *subject, const struct hang_record *record)
{
	if (state->dir_fd < 0)
		return 0;
	_cleanup_(freep) char *name = file_name(state, record);
	_cleanup_(closep) int fd =
		openat(state->dir_fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	struct saved_hang saved = {STATE_MAGIC, *subject, *record};
	return fd < 0 ? negative_errno() : write_all(fd, &saved, sizeof(saved));
}

void state_remove(const struct state *state, const struct hang_record *record)
{
	_cleanup_(freep) char *name = file_name(state, record);
	if (state->dir_fd >= 0)
		unlinkat(state->dir_fd, name, 0);
}

static bool load_file(int dir_fd, const char *name, struct saved_hang *ret)
{
	_cleanup_(freep) char *data = NULL;
	size_t size = 0;
	if (read_file_at(dir_fd, name, sizeof(*ret), &data, &size) < 0)
		return false;
	*ret = (struct saved_hang){0};
	if (size == sizeof(*ret))
		memcpy(ret, data, size);
	if (ret->magic != STATE_MAGIC && !state_1_parse(data, size, &ret->subject, &ret->record))
		return false;
	subject_sanitise(&ret->subject);
	finding_brief_sanitise(&ret->record.finding);
	TERMINATE(ret->record.cause);
	return true;
}

void state_load(const struct state *state, struct saved_hangs *ret)
{
	struct dirent **entries = NULL;
	int count = state->dir_fd < 0 ? 0 : scandirat(state->dir_fd, ".", &entries, NULL, NULL);
	for (int i = 0; i < count; i++) {
		_cleanup_(freep) struct dirent *entry = entries[i];
		if (!starts_with(entry->d_name, state->prefix))
			continue;
		struct saved_hang saved;
		if (load_file(state->dir_fd, entry->d_name, &saved))
			VECTOR_ADD(ret, saved);
		else
			unlinkat(state->dir_fd, entry->d_name, 0);
	}
	free(entries);
}
