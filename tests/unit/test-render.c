#include "report-fixture.h"

#include "base/utf8.h"
#include "report/short-names.h"

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;
	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static void the_verdict_comes_first(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	_cleanup_(freep) char *text = RENDER(report);
	assert_non_null(starts_with(
		text,
		"DEADLOCK in 4242 (com.acme.Server, JDK 17.0.15, shop.service): 2 threads, 3 more blocked, for at least 31s\n\n"
		"  \"querier\"  waits for mutex engine_lock (libengine.so), held by \"reporter\"\n"
		"  \"reporter\" waits for monitor com.acme.Session,         held by \"querier\"\n"));

	const char *at = text;
	for (const char *const *part = STRINGS(
		     "3 threads \"http-*\" wait for monitor", "SIGSEGV (SEGV_MAPERR) at address 0x0",
		     "decode (engine.cpp:71)", "near null", "IgnoreFrame=com.acme.Tree.walk",
		     "Warning: the debug file", "\n\"querier\" (4260)",
		     "Engine.java:42   holds com.acme.Session", "libstripped.so+0x1a35db4",
		     "\"decoder\" (4290) crashed", "rip 00007f3a44001310", "held by process 977 \"backup\"",
		     "tids 4270 4271 4272", "virtual \"request-7\" on \"ForkJoinPool-1-worker-1\"",
		     "\"loader\" (inferred)", "\"cruncher\" (4310) is running", "3 threads \"pool-worker-*\"",
		     "\"GC Thread#*\" x2, \"VM Thread\"", "glibc 2.36",
		     "77aa10f3c2d94be6a1085c3e9d7b6f4012ab34cd /app/libstripped.so");
	     *part; part++) {
		assert_has(at, *part);
		at = strstr(at, *part);
	}
	assert_lacks(text, "\033");
	assert_lacks(text, " \n");
}

static void plumbing_is_hidden_unless_all(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	_cleanup_(freep) char *text = RENDER(report), *all = RENDER(report, .all = true);
	for (const char *const *part =
	             STRINGS("JavaCalls", "start_thread", "ObjectMonitor", "pthread_cond_wait", "lll_lock",
	                     "VMThread::loop", "std::allocator", "\"pool-worker-2\"");
	     *part; part++) {
		assert_lacks(text, *part);
		assert_has(all, *part);
	}
	assert_has(text, "the 2 frames above, 3 more times");
	assert_int_equal(occurrences(text, "Tree.visit"), 1);
	assert_int_equal(occurrences(all, "Tree.visit"), 4);
}

static void vm_frames_stay_where_they_are_the_story(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	_cleanup_(freep) char *chosen = RENDER(report, .thread = "GC Thread#1");
	assert_has(chosen, "  V  GangWorker::loop()");
	assert_lacks(chosen, "pool-worker");

	report->findings.items[1].threads.items[0] = 4300;
	report->findings.items[2].threads.items[0] = 4243;
	_cleanup_(freep) char *text = RENDER(report);
	assert_has(text, "  V  Unsafe_Park");
	assert_has(text, "  V  VMThread::loop()");
}

static void a_brief_report_has_only_those_at_fault(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	_cleanup_(freep) char *text = RENDER(report, .brief = true);
	assert_has(text, "com.acme.Session.flush");
	assert_has(text, "77aa10f3c2d94be6a1085c3e9d7b6f4012ab34cd");
	assert_lacks(text, "com.acme.Session.read");
	assert_lacks(text, "pool-worker");
}

static void equal_stacks_fold_and_others_do_not(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	multiply(report, 4300, 997);
	/* One stack is equal but not shared, and one differs by a line. */
	for (int change = 0; change < 2; change++) {
		struct thread *thread = report_thread(report, 4301 + change);
		struct frame *frame = arena_copy(&report->arena, thread->frames.items[4], 1, sizeof(*frame));
		frame->line += change;
		thread->frames.items[4] = frame;
	}
	_cleanup_(freep) char *text = RENDER(report);
	assert_has(text, "999 threads \"pool-worker-*\"");
	assert_has(text, "\"pool-worker-2\" (4302)");
	assert_int_equal(occurrences(text, "Pool.take"), 2);
}

static void threads_without_names_fold_too(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	FOREACH (thread, report->threads)
		if (starts_with(thread->name, "pool-worker"))
			thread->name = NULL;
	_cleanup_(freep) char *text = RENDER(report);
	assert_has(text, "3 threads (no name)");
}

static void a_huge_hang_still_fits_one_screen(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	struct finding *finding = report->findings.items;
	struct tid_list *lists[] = {&finding->threads, &finding->blocked};
	report->findings.count = 1;
	for (size_t i = 0; i < ELEMENTS(lists); i++) {
		*lists[i] = (struct tid_list){arena_alloc(&report->arena, 300, sizeof(pid_t)), 300};
		FOREACH (tid, *lists[i]) {
			multiply(report, 4261, 1);
			struct thread *thread = &report->threads.items[report->threads.count - 1];
			struct wait *wait = arena_copy(&report->arena, thread->wait, 1, sizeof(*wait));
			wait->owner = thread->tid + 1;
			thread->wait = wait;
			*tid = thread->tid;
			report_warn(report, "warning %d", *tid);
		}
	}
	_cleanup_(freep) char *text = RENDER(report);
	*strstr(text, "\n\n\"") = '\0';
	assert_in_range(occurrences(text, "\n"), 10, 23);
	assert_has(text, "and 294 more threads");
	assert_has(text, "46 more warnings");
	assert_has(text, "held by \"reporter\" (10016)");
}

static void nothing_found_is_qualified(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	report->findings.count = 0;
	_cleanup_(freep) char *partial = RENDER(report);
	assert_non_null(starts_with(partial, "INCONCLUSIVE in 4242"));

	report->capture.partial = false;
	_cleanup_(freep) char *clean = RENDER(report);
	assert_non_null(starts_with(clean, "NO HANG in 4242"));

	report->capture.window_us = 0;
	_cleanup_(freep) char *glance = RENDER(report);
	assert_non_null(starts_with(glance, "NO DEADLOCK in 4242"));
	assert_has(glance, "(--window=0) cannot show a stall");
}

static void each_owner_has_its_words(void **state)
{
	static const struct {
		struct wait wait;
		const char *words;
	} cases[] = {
		{{WAIT_MUTEX, .owner_state = OWNER_ENDED, .owner = 7}, "held by thread 7, which has ended"},
		{{WAIT_MUTEX, .address = 16, .owner_state = OWNER_INVALID},
	         "mutex 0x10, which is uninitialised or overwritten"},
		{{WAIT_JAVA_LOCK, .owner_state = OWNER_UNMOUNTED, .owner_name = "v"},
	         "unmounted virtual thread \"v\""},
		{{WAIT_JOIN, .owner_state = OWNER_THREAD, .owner = 4310}, "waits to join \"cruncher\""},
		{{WAIT_CLASS_INIT, "Foo", .owner_state = OWNER_THREAD, .owner = 4310},
	         "initialiser of Foo, run by \"cruncher\""},
	};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		_cleanup_(report_freep) struct report *report = fixture();
		report_thread(report, 4280)->wait = &cases[i].wait;
		_cleanup_(freep) char *text = RENDER(report);
		assert_has(text, cases[i].words);
	}
}

static void long_cpp_names_are_shortened(void **state)
{
	static const char *const cases[][2] = {
		{"store::Shard::rebalance(std::vector<int>&)", "store::Shard::rebalance(std::vector<int>&)"},
		{"std::ostream& std::operator<< <std::char_traits<char> >(std::ostream&, char)",
	         "std::ostream& std::operator<< <...>(std::ostream&, char)"},
		{"(anonymous namespace)::Queue<store::Row>::operator()(store::Row const&, unsigned long) const",
	         "(anonymous namespace)::Queue<...>::operator()(...) const"},
		{"std::unique_ptr<store::Shard, std::default_delete<store::Shard> >::operator->() const",
	         "std::unique_ptr<...>::operator->() const"},
		{"a_name_whose_brackets_do_not_pair_up<and_which_is_long_enough_to_shorten",
	         "a_name_whose_brackets_do_not_pair_up<and_which_is_long_enough_to_shorten"},
	};
	_cleanup_(arena_done) struct arena arena = {0};
	for (size_t i = 0; i < ELEMENTS(cases); i++)
		assert_string_equal(shorten_function(&arena, cases[i][0]), cases[i][1]);
}

static void colour_changes_nothing_else(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	_cleanup_(freep) char *plain = RENDER(report), *coloured = RENDER(report, .colour = true);
	assert_non_null(starts_with(coloured, "\033[1;31mDEADLOCK\033[0m"));
	for (char *code = coloured; (code = strchr(code, '\033'));)
		memmove(code, strchr(code, 'm') + 1, strlen(strchr(code, 'm')));
	assert_string_equal(coloured, plain);
}

static void hostile_text_stays_text(void **state)
{
	_cleanup_(report_freep) struct report *report = hostile_fixture();
	for (int variant = 0; variant < 8; variant++) {
		_cleanup_(freep) char *text =
			RENDER(report, .format = variant / 2, .all = variant % 2, .note = HOSTILE);
		assert_lacks(text, "\nDEADLOCK");
		assert_lacks(text, "\xff");
		assert_lacks(text, "\xed\xa0");
		for (const char *at = text, *end = text + strlen(text); at < end;) {
			uint32_t c;
			at += utf8_decode(at, end - at, &c);
			assert_true(c == '\n' || c == '\t' || !unicode_is_unprintable(c));
		}
	}
}

static void jstack_has_the_lines_that_analysers_read(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	_cleanup_(freep) char *text = RENDER(report, .format = FORMAT_JSTACK);
	assert_has(text, "\nFull thread dump OpenJDK 64-Bit Server VM (17.0.15):\n\n");
	assert_has(
		text,
		"\n\n\"http-9\" #30 daemon prio=5 os_prio=0 tid=0x00000000000010ae nid=0x10ae waiting for monitor entry"
		"  [0x0000000000000000]\n"
		"   java.lang.Thread.State: BLOCKED (on object monitor)\n"
		"\tat com.acme.Session.read(Session.java:30)\n"
		"\t- waiting to lock <0x00007f3a1c004e80> (a com.acme.Session)\n"
		"\tat java.lang.Thread.run(Thread.java:840)\n\n");
	assert_has(
		text,
		"\tat com.acme.Engine.query(Engine.java:42)\n\t- locked <0x00007f3a1c004e80> (a com.acme.Session)\n");
	assert_has(
		text,
		"\t- native Java_com_acme_Engine_lock (engine.cpp:6)\n\tat com.acme.Engine.lock(Native Method)\n");
	assert_has(
		text,
		"\t- parking to wait for  <0x00000000f5e01a28> (a java.util.concurrent.locks.ReentrantLock)\n");
	assert_has(text, "   Locked ownable synchronizers:\n\t- <0x00000000f5e01a28>");
	assert_has(text, "Found one Java-level deadlock:\n=============================\n\"querier\":\n");
	assert_has(text, "a com.acme.Session),\n  which is held by \"querier\"\n");
	assert_has(text, "\nFound 1 deadlock.\n");
	assert_int_equal(occurrences(text, " nid="), report->threads.count);
}

static void direction_controls_are_escaped_in_every_format(void **state)
{
	static const uint16_t controls[] = {0x061c, 0x200e, 0x200f, 0x202a, 0x202b, 0x202c,
	                                    0x202d, 0x202e, 0x2066, 0x2067, 0x2068, 0x2069,
	                                    0x206a, 0x206b, 0x206c, 0x206d, 0x206e, 0x206f};
	/* Arabic and Hebrew letters, and the joiners that Persian and emoji need. */
	static const uint16_t harmless[] = {0x061b, 0x0627, 0x05d0, 0x200c, 0x200d, 0x2010, 0x202f, 0x2070};
	_cleanup_(report_freep) struct report *report = fixture();
	const char *words = utf8_from_utf16(&report->arena, harmless, ELEMENTS(harmless));
	for (size_t i = 0; i < ELEMENTS(controls); i++) {
		const char *raw = utf8_from_utf16(&report->arena, &controls[i], 1);
		const char *escaped = arena_printf(&report->arena, "\\u%04x%s", controls[i], words);
		report_thread(report, 4260)->name = arena_printf(&report->arena, "%s%s", raw, words);
		for (enum report_format format = FORMAT_TEXT; format <= FORMAT_HTML; format++) {
			_cleanup_(freep) char *text = RENDER(report, .format = format);
			assert_lacks(text, raw);
			assert_has(text, escaped);
		}
	}
}

static void only_a_thread_that_waits_for_work_is_called_idle(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	struct frame *caller = (struct frame *)report_thread(report, 4300)->frames.items[1];
	_cleanup_(freep) char *unknown = RENDER(report, .format = FORMAT_TEXT);
	assert_lacks(unknown, "idle threads \"pool-worker-*\"");
	caller->function = "java.util.concurrent.ThreadPoolExecutor.getTask";
	caller->kind = FRAME_JAVA;
	_cleanup_(freep) char *known = RENDER(report, .format = FORMAT_TEXT);
	assert_has(known, "3 idle threads \"pool-worker-*\"");
}

static void notes_follow_the_verdict_and_stay_text(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	report->findings.count = 0;
	report->capture.partial = false;
	VECTOR_ADD(&report->notes, (struct note){CAUSE_BUSY, "it \033[2J matches"});
	_cleanup_(freep) char *text = RENDER(report, .format = FORMAT_TEXT);
	assert_has(text, "; see 1 note below\n\nNote (busy): it ");
	assert_has(text, "matches\n  Advice: ");
	assert_lacks(text, "\033");
	assert_int_equal(report_exit_status(report), EXIT_NOTHING_FOUND);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(direction_controls_are_escaped_in_every_format),
		cmocka_unit_test(the_verdict_comes_first),
		cmocka_unit_test(plumbing_is_hidden_unless_all),
		cmocka_unit_test(vm_frames_stay_where_they_are_the_story),
		cmocka_unit_test(a_brief_report_has_only_those_at_fault),
		cmocka_unit_test(equal_stacks_fold_and_others_do_not),
		cmocka_unit_test(threads_without_names_fold_too),
		cmocka_unit_test(a_huge_hang_still_fits_one_screen),
		cmocka_unit_test(nothing_found_is_qualified),
		cmocka_unit_test(each_owner_has_its_words),
		cmocka_unit_test(long_cpp_names_are_shortened),
		cmocka_unit_test(colour_changes_nothing_else),
		cmocka_unit_test(hostile_text_stays_text),
		cmocka_unit_test(jstack_has_the_lines_that_analysers_read),
		cmocka_unit_test(only_a_thread_that_waits_for_work_is_called_idle),
		cmocka_unit_test(notes_follow_the_verdict_and_stay_text),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
