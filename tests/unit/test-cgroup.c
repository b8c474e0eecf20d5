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

static int make_tree(void **state)
{
	*state = mkdtemp(xstrdup("/tmp/jhang-test-XXXXXX"));
	return !*state;
}

static int remove_tree(void **state)
{
	_cleanup_(freep) char *root = *state;
	return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put_us(const char *root, const char *path)
{
	_cleanup_(freep) char *list = xasprintf("%d0\n%d\n", getpid(), getpid());
	put(root, path, list);
}

static bool find(const char *root, const char *own_text, const char *text, enum cgroup_hierarchy hierarchy,
                 struct cgroup *ret)
{
	return cgroup_find_root(root, own_text, hierarchy, ret) && cgroup_follow(ret, text);
}

static bool is_frozen(const char *root, const char *own_text, const char *text,
                      enum cgroup_hierarchy hierarchy)
{
	struct cgroup group;
	assert_true(find(root, own_text, text, hierarchy, &group));
	return cgroup_is_frozen(&group);
}

static void lines_are_split(void **state)
{
	char text[] = "4:cpu,cpuacct:/a:b\nnonsense\n0::/\n", *cursor = text;
	struct cgroup_line line;
	assert_true(cgroup_next_line(&cursor, &line));
	assert_string_equal(line.controllers, "cpu,cpuacct");
	assert_string_equal(line.path, "/a:b");
	assert_true(cgroup_next_line(&cursor, &line));
	assert_string_equal(line.controllers, "");
	assert_false(cgroup_next_line(&cursor, &line));
}

static void a_frozen_parent_freezes_its_children(void **state)
{
	const char *root = *state;
	put_us(root, "cgroup.procs");
	put(root, "cold.slice/cgroup.freeze", "1\n");
	put(root, "cold.slice/a.service/cgroup.freeze", "0\n");
	put(root, "warm.slice/cgroup.freeze", "0\n");
	assert_true(is_frozen(root, "0::/\n", "0::/cold.slice/a.service\n", CGROUP_V2));
	assert_false(is_frozen(root, "0::/\n", "0::/warm.slice\n", CGROUP_V2));
}

static void both_versions_may_be_mounted(void **state)
{
	const char *root = *state, *own = "6:freezer:/\n0::/\n";
	put_us(root, "unified/cgroup.procs");
	put_us(root, "freezer/cgroup.procs");
	put(root, "unified/box/cgroup.freeze", "1\n");
	put(root, "freezer/cold/freezer.state", "FREEZING\n");
	put(root, "freezer/warm/freezer.state", "THAWED\n");
	assert_true(is_frozen(root, own, "6:freezer:/cold\n0::/\n", CGROUP_V1_FREEZER));
	assert_false(is_frozen(root, own, "6:freezer:/warm\n0::/box\n", CGROUP_V1_FREEZER));
	assert_true(is_frozen(root, own, "6:freezer:/warm\n0::/box\n", CGROUP_V2));
}

static void paths_start_at_the_root_of_our_namespace(void **state)
{
	const char *root = *state;
	put(root, "cgroup.procs", "2\n");
	put_us(root, "pods/ours/jhang/cgroup.procs");
	put(root, "pods/theirs/app/cgroup.freeze", "1\n");
	put(root, "theirs/app/cgroup.freeze", "0\n");
	assert_true(is_frozen(root, "0::/\n", "0::/../../theirs/app\n", CGROUP_V2));
	assert_true(is_frozen(root, "0::/jhang\n", "0::/../theirs/app\n", CGROUP_V2));
	assert_false(is_frozen(root, "0::/\n", "0::/../../../theirs/app\n", CGROUP_V2));
}

static void no_path_leaves_the_mount(void **state)
{
	put_us(*state, "cgroup.procs");
	assert_false(find(*state, "0::/\n", "0::/../other\n", CGROUP_V2, &(struct cgroup){0}));
}

#define TREE_TEST(name) cmocka_unit_test_setup_teardown(name, make_tree, remove_tree)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_split),       TREE_TEST(a_frozen_parent_freezes_its_children),
		TREE_TEST(both_versions_may_be_mounted), TREE_TEST(paths_start_at_the_root_of_our_namespace),
		TREE_TEST(no_path_leaves_the_mount),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
