#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/acl.h>
#include <sys/fsuid.h>

#include "base/missing.h"
#include "proc/rights.h"

static const struct task_status user = {.fs_uid = 1001, .fs_gid = 2001, .groups = {2002}, .group_count = 1};

static bool kernel_grants(const char *path, int right)
{
	setfsgid(user.fs_gid);
	setfsuid(user.fs_uid);
	/* Before glibc 2.33, faccessat works AT_EACCESS out for itself. */
	bool granted = syscall(SYS_faccessat2, AT_FDCWD, path, right, AT_EACCESS) == 0;
	setfsuid(0);
	setfsgid(0);
	return granted;
}

static const char *any_rights(unsigned *seed)
{
	static const char *const choices[] = {"---", "r--", "--x", "r-x", "-w-"};
	return choices[rand_r(seed) % ELEMENTS(choices)];
}

static int set_any_list(int fd, unsigned *seed)
{
	static const char *const optional[] = {"u:1001", "u:1002", "g:2001", "g:2002", "g:2003"};
	static const char *const required[] = {"u:", "g:", "m:", "o:"};
	char text[256];
	size_t length = 0;
	for (size_t i = 0; i < ELEMENTS(optional); i++)
		if (rand_r(seed) % 3 == 0)
			length += snprintf(text + length, 16, "%s:%s\n", optional[i], any_rights(seed));
	for (size_t i = 0; i < ELEMENTS(required); i++)
		length += snprintf(text + length, 16, "%s:%s\n", required[i], any_rights(seed));
	acl_t list = acl_from_text(text);
	assert_non_null(list);
	int r = acl_set_fd(fd, list) < 0 ? negative_errno() : 0;
	acl_free(list);
	return r;
}

static void access_lists_are_judged_as_the_kernel_judges_them(void **state)
{
	if (setgroups(user.group_count, user.groups) < 0)
		skip();
	char path[] = "/tmp/jhang-rights-XXXXXX";
	_cleanup_(closep) int fd = mkstemp(path);
	unsigned seed = 1, granted = 0, wrong = 0;
	int r = 0;
	for (int round = 0; round < 5000 && r == 0; round++) {
		uid_t owner = rand_r(&seed) % 8 ? 0 : user.fs_uid;
		r = fchown(fd, owner, 2001 + rand_r(&seed) % 4) ?: set_any_list(fd, &seed);
		int right = round % 2 ? R_OK : X_OK;
		bool expected = kernel_grants(path, right);
		granted += expected;
		wrong += user_has_right(&user, fd, right) != expected;
	}
	unlink(path);
	if (r == -ENOTSUP)
		skip();
	assert_int_equal(r, 0);
	assert_int_equal(wrong, 0);
	assert_in_range(granted, 1000, 4000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(access_lists_are_judged_as_the_kernel_judges_them),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
