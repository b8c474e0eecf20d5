#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <ftw.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "proc/freezer.h"

static void put(const char *root, const char *path, const char *text)
{
	_cleanup_(freep) char *full = xasprintf("%s/%s", root, path);
	for (char *slash = full + strlen(root) + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(full, 0700);
	}
	_cleanup_(fclosep) FILE *file = fopen(full, "we");
	assert_non_null(file);
	fputs(text, file);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static void every_hierarchy_is_understood(void **state)
{
	char root[] = "/tmp/jhang-test-XXXXXX";
	assert_non_null(mkdtemp(root));
	put(root, "cold.slice/cgroup.freeze", "1\n");
	put(root, "cold.slice/a.service/cgroup.freeze", "0\n");
	put(root, "warm.slice/cgroup.freeze", "0\n");
	put(root, "unified/box/cgroup.freeze", "1\n");
	put(root, "freezer/cold/freezer.state", "FREEZING\n");
	put(root, "freezer/warm/freezer.state", "THAWED\n");

	assert_true(cgroup_is_frozen("0::/cold.slice/a.service\n", root));
	assert_false(cgroup_is_frozen("0::/warm.slice\n", root));
	assert_true(cgroup_is_frozen("6:freezer:/cold\n1:name=systemd:/\n0::/\n", root));
	assert_false(cgroup_is_frozen("6:freezer:/warm\n1:name=systemd:/\n0::/\n", root));
	assert_true(cgroup_is_frozen("6:freezer:/warm\n1:name=systemd:/box\n0::/box\n", root));
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_hierarchy_is_understood),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
