#include "proc/rights.h"

#include <acl/libacl.h>
#include <linux/capability.h>
#include <sys/stat.h>

DEFINE_CLEANUP(acl_t, acl_free)

static bool in_group(const struct task_status *user, gid_t group)
{
	for (size_t i = 0; i < user->group_count; i++)
		if (user->groups[i] == group)
			return true;
	return user->fs_gid == group;
}

static bool entry_grants(acl_entry_t entry, int right)
{
	acl_permset_t rights;
	return acl_get_permset(entry, &rights) == 0 &&
	       acl_get_perm(rights, right == R_OK ? ACL_READ : ACL_EXECUTE) > 0;
}

/* The user or group that the entry names. */
static id_t entry_id(acl_entry_t entry)
{
	id_t *qualifier = acl_get_qualifier(entry);
	if (!qualifier)
		out_of_memory();
	id_t id = *qualifier;
	acl_free(qualifier);
	return id;
}

/* As in acl(5), for anyone but the owner. The mode's group bits are the list's mask. */
static bool list_grants(acl_t list, const struct stat *file, const struct task_status *user, int right)
{
	bool mask_allows = file->st_mode >> 3 & right, in_a_group = false, a_group_grants = false;
	acl_entry_t entry;
	for (int which = ACL_FIRST_ENTRY; acl_get_entry(list, which, &entry) > 0; which = ACL_NEXT_ENTRY) {
		acl_tag_t tag;
		if (acl_get_tag_type(entry, &tag) < 0)
			return false;
		if (tag == ACL_USER && entry_id(entry) == user->fs_uid)
			return mask_allows && entry_grants(entry, right);
		if ((tag == ACL_GROUP_OBJ && in_group(user, file->st_gid)) ||
		    (tag == ACL_GROUP && in_group(user, entry_id(entry)))) {
			in_a_group = true;
			a_group_grants |= entry_grants(entry, right);
		}
	}
	return in_a_group ? mask_allows && a_group_grants : file->st_mode & right;
}

static bool mode_grants(const struct stat *file, const struct task_status *user, int right)
{
	return file->st_mode >> (in_group(user, file->st_gid) ? 3 : 0) & right;
}

bool user_has_right(const struct task_status *user, int fd, int right)
{
	struct stat file;
	if (fstat(fd, &file) < 0)
		return false;
	if (user->fs_uid == 0 && user->capabilities & (1 << CAP_DAC_OVERRIDE | 1 << CAP_DAC_READ_SEARCH))
		return true;
	if (file.st_uid == user->fs_uid)
		return file.st_mode >> 6 & right;
	/* Linux does not look at a list whose mask is empty. */
	if (!(file.st_mode & S_IRWXG))
		return mode_grants(&file, user, right);

	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	_cleanup_(acl_freep) acl_t list = acl_get_file(path, ACL_TYPE_ACCESS);
	if (!list)
		return (errno == ENOTSUP || errno == ENOSYS) && mode_grants(&file, user, right);
	return list_grants(list, &file, user, right);
}
