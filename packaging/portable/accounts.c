/* Users and groups from /etc/passwd and /etc/group alone. For any other source in nsswitch.conf, glibc would
 * load a module of the host's, and with it a second C library, which crashes. */
#include <grp.h>
#include <pwd.h>

#include "base/macros.h"

struct passwd *__wrap_getpwuid(uid_t uid)
{
	_cleanup_(fclosep) FILE *file = fopen("/etc/passwd", "re");
	for (struct passwd *user; file && (user = fgetpwent(file));)
		/* A line that starts with + or - refers to NIS, and its empty uid reads as 0. */
		if (user->pw_uid == uid && !strchr("+-", *user->pw_name))
			return user;
	return NULL;
}

struct passwd *__wrap_getpwnam(const char *name)
{
	_cleanup_(fclosep) FILE *file = fopen("/etc/passwd", "re");
	for (struct passwd *user; file && (user = fgetpwent(file));)
		if (strcmp(user->pw_name, name) == 0 && !strchr("+-", *name))
			return user;
	return NULL;
}

struct group *__wrap_getgrnam(const char *name)
{
	_cleanup_(fclosep) FILE *file = fopen("/etc/group", "re");
	for (struct group *group; file && (group = fgetgrent(file));)
		if (strcmp(group->gr_name, name) == 0)
			return group;
	return NULL;
}
