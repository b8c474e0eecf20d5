#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "proc/identity.h"

static void check_unit(const char *text, const char *expected)
{
	_cleanup_(arena_done) struct arena arena = {0};
	assert_string_equal(cgroup_parse_unit(text, &arena) ?: "(none)", expected);
}

static void units_come_from_cgroup_paths(void **state)
{
	check_unit("0::/system.slice/shop.service\n", "shop.service");
	check_unit("0::/system.slice/system-db.slice/db@1.service/payload\n", "db@1.service");
	check_unit("0::/user.slice/user-1000.slice/user@1000.service/app.slice/ide.service\n",
	           "user@1000.service/ide.service");
	check_unit("0::/user.slice/user-1000.slice/session-3.scope\n", "session-3.scope");
	check_unit("0::/system.slice/docker-ab12.scope/system.slice/inner.service\n", "docker-ab12.scope");
	check_unit("0::/system.slice/_cpu.service\n", "cpu.service");
	check_unit("4:cpu:/other.service\n1:name=systemd:/system.slice/old.service\n0::/\n", "old.service");
	check_unit("0::/docker/ab12\n", "(none)");
	check_unit("nonsense", "(none)");
}

/* Spaces stand for the NULs that end each argument. */
static void check_main(const char *words, const char *expected)
{
	_cleanup_(arena_done) struct arena arena = {0};
	char *text = arena_strdup(&arena, words);
	for (char *space = text; (space = strchr(space, ' '));)
		*space++ = '\0';
	assert_string_equal(cmdline_parse_main_class(text, strlen(words), &arena) ?: "(none)", expected);
}

static void main_class_follows_the_options(void **state)
{
	check_main("java -Dkey=secret -cp lib.jar com.acme.Main secret ", "com.acme.Main");
	check_main("java -jar -Xmx1g /opt/shop.jar secret ", "shop.jar");
	check_main("java --add-opens a/b=c -p mods -m shop/com.acme.Main secret ", "shop/com.acme.Main");
	check_main("java --module=shop/com.acme.Main secret ", "shop/com.acme.Main");
	check_main("java --source 21 /home/me/tool secret ", "tool");
}

static void main_class_is_never_a_value_or_an_argument(void **state)
{
	check_main("java @options secret ", "(none)");
	check_main("java -cp @options secret ", "(none)");
	check_main("java --future-option secret Main ", "(none)");
	check_main("java -cp secret ", "(none)");
	check_main("java Cut", "(none)");
	check_main("", "(none)");
}

static void this_process_is_no_jvm(void **state)
{
	_cleanup_(closep) int proc_fd = proc_open(getpid());
	assert_int_equal(proc_is_jvm(proc_fd, 0), 0);
}

static void a_process_without_memory_is_neither(void **state)
{
	pid_t child = fork();
	if (child == 0)
		_exit(0);
	assert_int_equal(waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);
	_cleanup_(closep) int proc_fd = proc_open(child);
	/* Without root, a zombie's files cannot even be opened. */
	assert_true(proc_is_jvm(proc_fd, child) < 0);
	waitpid(child, NULL, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(units_come_from_cgroup_paths),
		cmocka_unit_test(main_class_follows_the_options),
		cmocka_unit_test(main_class_is_never_a_value_or_an_argument),
		cmocka_unit_test(this_process_is_no_jvm),
		cmocka_unit_test(a_process_without_memory_is_neither),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
