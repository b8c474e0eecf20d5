/* Deaths that leave no log: what the kernel's words mean, and what is said of them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <signal.h>
#include <sys/wait.h>

#include "analysis/death.h"
#include "base/text.h"
#include "daemon/crash/oom-verdict.h"
#include "daemon/watch/witness.h"
#include "journal/fit.h"
#include "journal/send.h"
#include "report/json-read.h"
#include "report/render.h"

#define SIZES "total-vm:900kB, anon-rss:100kB, file-rss:20kB, shmem-rss:3kB"

static void the_kernels_log_names_a_victim(void **state)
{
	struct oom_victim victim;
	assert_true(oom_parse_victim("Memory cgroup out of memory: Killed process 42 (x) -rss:9) " SIZES,
	                             &victim));
	assert_int_equal(victim.tid, 42);
	assert_int_equal(victim.scope, OOM_SCOPE_CGROUP);
	assert_int_equal(victim.resident, 123 * KIB);
	assert_true(oom_parse_victim(
		"Out of memory (oom_kill_allocating_task): Killed process 7 (java) " SIZES, &victim));
	assert_int_equal(victim.scope, OOM_SCOPE_MACHINE);
	assert_true(oom_parse_victim("Killed process 7 (java) " SIZES, &victim));
	assert_int_equal(victim.scope, OOM_SCOPE_UNKNOWN);

	assert_false(
		oom_parse_victim("Out of memory: Kill process 7 (java) score 9 or sacrifice child", &victim));
	assert_false(oom_parse_victim("audit: name=\"Out of memory: Killed process 7 (java)\"", &victim));
	assert_false(oom_parse_victim(NULL, &victim));
}

static bool is_oom(int status, int kills)
{
	struct ending ending = {status, kills, TID_MAX, .alive_at = monotonic_us(),
	                        .ended_at = monotonic_us()};
	return oom_verdict(&ending, &(struct oom){0});
}

static void a_count_needs_a_sigkill_beside_it(void **state)
{
	assert_true(is_oom(SIGKILL, 1));
	assert_false(is_oom(SIGKILL, 0));
	assert_false(is_oom(SIGKILL, -ENODATA));
	assert_false(is_oom(-ENODATA, 1));
	assert_false(is_oom(0, 1));
	assert_false(is_oom(W_EXITCODE(SIGKILL, 0), 1));
}

static struct report *killed(uint64_t heap_max_mib, struct oom oom)
{
	struct report *report = report_new();
	report->process = (struct process_info){
		.pid = 42, .main_class = "Shop", .heap_used = 50 * MIB, .heap_max = heap_max_mib * MIB};
	death_add_oom(report, &oom);
	return report;
}

static void assert_advice(uint64_t heap_max_mib, struct oom oom, const char *part)
{
	_cleanup_(report_freep) struct report *report = killed(heap_max_mib, oom);
	if (!contains(report->findings.items[0].advice, part))
		fail_msg("no \"%s\" in: %s", part, report->findings.items[0].advice);
}

static void the_advice_follows_the_figures(void **state)
{
	struct oom full = {.limit = 400 * MIB, .resident = 390 * MIB},
		   small = {.limit = 400 * MIB, .resident = 90 * MIB};
	assert_advice(400, full, "Lower -Xmx to 300 MiB or less");
	assert_advice(100, full, "at least 290 MiB lay outside");
	assert_advice(100, small, "well below the limit");
	assert_advice(0, full, "filled its limit");
	assert_advice(100, (struct oom){.resident = MIB}, "most likely the machine");
	full.scope = OOM_SCOPE_MACHINE;
	assert_advice(400, full, "The machine ran out");
}

static void a_saved_kill_is_still_one_in_every_format(void **state)
{
	struct oom oom = {true, OOM_SCOPE_CGROUP, 400 * MIB, 390 * MIB, 2 * SEC, 3 * SEC};
	_cleanup_(report_freep) struct report *report = killed(400, oom), *read = NULL;
	_cleanup_(freep) char *json =
		render_to_string(report, &(struct render_options){.format = FORMAT_JSON});
	assert_int_equal(report_from_json(json, strlen(json), &read, NULL, &(struct error){0}), 0);
	assert_string_equal(journal_report_key(read).kind, "oom");
	assert_int_equal(report_exit_status(read), EXIT_GRAVE);
	for (int format = FORMAT_TEXT; format <= FORMAT_HTML; format++) {
		_cleanup_(freep) char *text =
			render_to_string(read, &(struct render_options){.format = format});
		if (format == FORMAT_JSON)
			assert_string_equal(text, json);
		else
			assert_true(contains(text, "OOM KILL") && contains(text, "probably killed"));
	}
}

static bool share_fingerprint(struct process_info a, struct process_info b)
{
	_cleanup_(report_freep) struct report *first = report_new(), *second = report_new();
	first->process = a;
	second->process = b;
	death_add_crash(first, SIGABRT, true, &(struct core_trace){0});
	death_add_crash(second, SIGABRT, true, &(struct core_trace){0});
	return streq(first->findings.items[0].fingerprint, second->findings.items[0].fingerprint);
}

#define IN_UNIT(name) ((struct process_info){.main_class = "app.jar", .unit = (name)})
#define IN_POD(name, inner) \
	((struct process_info){.main_class = "app.jar", .place = {.pod = (name), .container = (inner)}})

static void a_fingerprint_names_the_program_and_not_the_run(void **state)
{
	assert_true(share_fingerprint(IN_UNIT("shop@1.service"), IN_UNIT("shop@2.service")));
	assert_true(share_fingerprint(IN_UNIT("session-1.scope"), IN_UNIT("session-2.scope")));
	assert_true(share_fingerprint(IN_POD("shop-1", "shop"), IN_POD("shop-2", "shop")));
	assert_false(share_fingerprint(IN_UNIT("shop.service"), IN_UNIT("bank.service")));
	assert_false(share_fingerprint(IN_POD("shop-1", "shop"), IN_POD("shop-1", "proxy")));
}

static void a_witness_leaves_a_living_process_alone(void **state)
{
	pid_t pid = fork();
	if (!pid)
		_exit(pause());
	_cleanup_(closep) int proc_fd = proc_open(pid);
	/* Some are stopped before they have begun to wait. */
	for (int i = 0; i < 100; i++) {
		struct witness *witness = witness_start(proc_fd, pid, -1);
		assert_non_null(witness);
		sleep_us(i);
		assert_int_equal(witness_stop(witness).status, -ENODATA);
	}
	int status;
	kill(pid, SIGTERM);
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_int_equal(status, SIGTERM);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_kernels_log_names_a_victim),
		cmocka_unit_test(a_count_needs_a_sigkill_beside_it),
		cmocka_unit_test(the_advice_follows_the_figures),
		cmocka_unit_test(a_saved_kill_is_still_one_in_every_format),
		cmocka_unit_test(a_fingerprint_names_the_program_and_not_the_run),
		cmocka_unit_test(a_witness_leaves_a_living_process_alone),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
