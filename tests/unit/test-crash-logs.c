#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "postmortem/log-reader.h"
#include "postmortem/scan.h"

#define ERROR_LINE "#  SIGSEGV (0xb) at pc=0x00007f0000001161, pid=4242, tid=4260\n"

struct parsed {
	struct crash_log logs[4];
	size_t count;
};

static void parsed_done(struct parsed *parsed)
{
	for (size_t i = 0; i < parsed->count; i++)
		crash_log_done(&parsed->logs[i]);
}

static struct parsed parse_bytes(const char *bytes, size_t size)
{
	struct parsed parsed = {0};
	_cleanup_(freep) char *text = text_decode(bytes, size, &size);
	_cleanup_(vector_done) struct lines lines = {0};
	assert_int_equal(text_split(text, size, &lines), 0);
	for (size_t i = 0; i < lines.count && parsed.count < ELEMENTS(parsed.logs);) {
		i = crash_log_parse(&lines, i, &parsed.logs[parsed.count]);
		parsed.count += parsed.logs[parsed.count].report != NULL;
	}
	return parsed;
}

static struct parsed parse(const char *text)
{
	return parse_bytes(text, strlen(text));
}

static char *sample(const char *name)
{
	_cleanup_(freep) char *path = xasprintf("tests/fuzz/seeds/%s", name);
	char *text = NULL;
	assert_int_equal(read_file_at(AT_FDCWD, path, MIB, &text, NULL), 0);
	return text;
}

static char *with_prefix(const char *text, const char *format)
{
	char *result = xstrdup("");
	for (int number = 1; *text; number += 7) {
		char prefix[128];
		snprintf(prefix, sizeof(prefix), format, number);
		int length = (int)strcspn(text, "\n") + 1;
		_cleanup_(freep) char *before = result;
		result = xasprintf("%s%s%.*s", before, prefix, length, text);
		text += length;
	}
	return result;
}

static void assert_stack(const struct thread *thread, const char *const *labels)
{
	FOREACH (frame, thread->frames)
		assert_string_equal(FRAME_LABEL(*frame), *labels++ ?: "(no more frames)");
	assert_null(*labels);
}

static bool warns(const struct report *report, const char *part)
{
	FOREACH (warning, report->capture.warnings)
		if (contains(*warning, part))
			return true;
	return false;
}

static void assert_is_mixed_log(const struct crash_log *log)
{
	assert_string_equal(log->crash->signal, "SIGSEGV");
	assert_string_equal(log->crash->code, "SEGV_MAPERR");
	assert_int_equal(log->crash->fault_address, 8);
	assert_int_equal(log->report->threads.count, 3);
	assert_stack(&log->report->threads.items[0],
	             STRINGS("store::update(int)", "libstdc++.so.6.0.30+0xd44a3", "com.acme.Engine.put",
	                     "com.acme.Engine.loop", "StubRoutines::call_stub",
	                     "JavaCalls::call_helper(JavaValue*)", "0x7f0000abcdef", "com.acme.Engine.enter",
	                     "java.lang.Thread.run"));
	assert_string_equal(log->crash->frame->module, "/opt/shop lib/libengine.so.1.4");
	assert_int_equal(log->report->capture.warnings.count, 0);
}

static void hs_err_gives_the_process_threads_and_frames(void **state)
{
	_cleanup_(freep) char *text = sample("hs-err/mixed.log");
	_cleanup_(parsed_done) struct parsed parsed = parse(text);
	assert_int_equal(parsed.count, 1);
	const struct crash_log *log = &parsed.logs[0];
	assert_is_mixed_log(log);

	const struct report *report = log->report;
	assert_int_equal(report->process.pid, 4242);
	assert_string_equal(report->process.main_class, "shop.jar");
	assert_string_equal(report->process.jvm_version, "21.0.2");
	assert_string_equal(report->process.libc, "glibc 2.36");
	assert_int_equal(report->time_us, UINT64_C(1798191000000000));

	const struct thread *thread = &report->threads.items[0];
	assert_string_equal(thread->name, "a \"b\" id=1");
	assert_int_equal(thread->tid, 4260);
	assert_true(thread->daemon);
	assert_string_equal(report_thread(report, 4250)->name, "VMThread");

	const struct frame **frames = thread->frames.items;
	assert_ptr_equal(log->crash->frame, frames[0]);
	assert_false(frames[0]->return_address);
	assert_true(frames[1]->return_address);
	assert_true(frames[2]->native_method && !frames[3]->native_method && frames[7]->native_method);
	assert_string_equal(frames[5]->file, "javaCalls.cpp");
	assert_int_equal(frames[5]->line, 415);

	assert_int_equal(log->crash->registers.count, 5);
	assert_string_equal(log->crash->registers.items[2].name, "r8");
	assert_int_equal(log->crash->registers.items[2].value, 0xff);
	assert_int_equal(log->code_offset, 0x1151);
	assert_int_equal(log->code.size, 32);
}

static void hs_err_is_read_behind_prefixes(void **state)
{
	_cleanup_(freep) char *text = sample("hs-err/mixed.log");
	const char *const *formats =
		STRINGS("\t", "> > ", "\r", "\xc2\xa0\xc2\xa0", "\033[31mshop_1  |\033[0m ",
	                "Dec 25 09:30:%d host java[4242]: ", "[ERROR] ", "%6d  ", "[%3d.5] host java[4242]: ",
	                "[%-3d] I/java(%3d): ", "hs_err.log:%d:", "2026-12-25T09:30:00.%dZ stdout F ");
	for (; *formats; formats++) {
		_cleanup_(freep) char *quoted = with_prefix(text, *formats);
		_cleanup_(freep) char *pasted = xasprintf("\xef\xbb\xbfIt died:\n%sAny idea?", quoted);
		_cleanup_(parsed_done) struct parsed parsed = parse(pasted);
		assert_int_equal(parsed.count, 1);
		assert_is_mixed_log(&parsed.logs[0]);
	}
}

static void utf16_is_read_in_either_order_with_or_without_a_mark(void **state)
{
	_cleanup_(freep) char *text = sample("hs-err/mixed.log");
	size_t size = 2 * strlen(text) + 2;
	for (int form = 0; form < 4; form++) {
		_cleanup_(freep) char *wide = xcalloc(size, 1);
		int low = form & 1, skip = form & 2;
		wide[low] = '\xff';
		wide[!low] = '\xfe';
		for (size_t i = 0; text[i]; i++)
			wide[2 + 2 * i + low] = text[i];
		_cleanup_(parsed_done) struct parsed parsed = parse_bytes(wide + skip, size - skip);
		assert_int_equal(parsed.count, 1);
		assert_is_mixed_log(&parsed.logs[0]);
	}
}

static void a_log_cut_anywhere_says_so_and_invents_nothing(void **state)
{
	_cleanup_(freep) char *text = sample("hs-err/mixed.log");
	for (const char *end = scan_past(text, "tid=4260"); end < strstr(text, "vm_info"); end++) {
		_cleanup_(parsed_done) struct parsed parsed = parse_bytes(text, end - text);
		assert_int_equal(parsed.count, 1);
		const struct crash_log *log = &parsed.logs[0];
		const struct thread *thread = &log->report->threads.items[0];
		assert_true(warns(log->report, "cut short"));
		assert_int_equal(thread->tid, 4260);
		assert_true(!log->crash->has_fault_address || log->crash->fault_address == 8);
		assert_true(!log->crash->frame || log->crash->frame->offset == 0x1161);
		assert_true(!thread->name || streq(thread->name, "a \"b\" id=1"));
	}
}

static void each_crash_in_a_file_is_read_once(void **state)
{
	_cleanup_(freep) char *log = sample("hs-err/mixed.log"), *tombstone = sample("tombstone/abort.txt");
	_cleanup_(freep) char *text = xasprintf("%s#\n%s%s%s%s", ERROR_LINE, log, tombstone, log, tombstone);
	_cleanup_(parsed_done) struct parsed parsed = parse(text);
	assert_int_equal(parsed.count, 4);
	assert_is_mixed_log(&parsed.logs[0]);
	assert_is_mixed_log(&parsed.logs[2]);
	assert_string_equal(parsed.logs[3].crash->signal, "SIGABRT");
}

static void errors_without_a_signal_keep_their_reason(void **state)
{
	_cleanup_(freep) char *memory = sample("hs-err/out-of-memory.log");
	_cleanup_(freep) char *text = xasprintf(
		"%s#  Internal Error (heap.cpp:12), pid=8, tid=9\n#  guarantee(x) failed: y\n#\n", memory);
	_cleanup_(parsed_done) struct parsed parsed = parse(text);
	assert_int_equal(parsed.count, 2);
	assert_true(contains(parsed.logs[0].crash->reason, "failed to map 65536 bytes"));
	assert_int_equal(parsed.logs[0].report->threads.items[0].tid, 0);
	assert_string_equal(parsed.logs[1].crash->reason,
	                    "Internal Error (heap.cpp:12): guarantee(x) failed: y");
	assert_null(parsed.logs[1].crash->signal);
	assert_null(parsed.logs[1].crash->frame);
}

static void an_ambiguous_time_zone_gives_no_time(void **state)
{
	_cleanup_(parsed_done) struct parsed parsed =
		parse(ERROR_LINE "Time: Fri Dec 25 09:30:00 2026 CST elapsed");
	assert_int_equal(parsed.logs[0].report->time_us, 0);
}

static void assert_is_abort_tombstone(const struct crash_log *log)
{
	const struct report *report = log->report;
	assert_string_equal(log->crash->signal, "SIGABRT");
	assert_string_equal(log->crash->code, "SI_QUEUE");
	assert_false(log->crash->has_fault_address);
	assert_true(ends_with(log->crash->reason, "std::system_error: it's locked"));
	assert_int_equal(log->crash->registers.count, 8);
	assert_string_equal(report->process.exe, "com.acme.app");
	assert_int_equal(report->process.uid, 10123);
	assert_int_equal(report->time_us, UINT64_C(1798191000000000));

	const struct thread *thread = &report->threads.items[0];
	assert_string_equal(thread->name, "Render Thread");
	assert_stack(thread, STRINGS("abort", "store::operator+(int (*)(), int)", "libglue.so+0x12a0",
	                             "com.acme.Engine.put", "0x7b2d000040"));
	assert_string_equal(thread->frames.items[1]->build_id, "4e5f6a7b");
	assert_false(thread->frames.items[1]->return_address);
	assert_int_equal(thread->frames.items[3]->kind, FRAME_JAVA);
}

static void a_tombstone_gives_every_thread_and_skips_the_device_log(void **state)
{
	_cleanup_(freep) char *text = sample("tombstone/abort.txt");
	_cleanup_(parsed_done) struct parsed parsed = parse(text);
	assert_int_equal(parsed.count, 1);
	assert_is_abort_tombstone(&parsed.logs[0]);
	assert_stack(report_thread(parsed.logs[0].report, 4242), STRINGS("__epoll_pwait"));
}

static void a_tombstone_is_read_in_each_logcat_format(void **state)
{
	_cleanup_(freep) char *text = sample("tombstone/abort.txt");
	*strstr(text, "--------- tail") = '\0';
	const char *const *formats =
		STRINGS("12-25 10:30:00.%03d  5000  5000 F DEBUG   : ", "F/DEBUG   ( 5000): ", "A/DEBUG: ",
	                "2026-12-25 10:30:00.%03d  5000-5000  DEBUG   crash_dump64   A  ",
	                "I/ActivityManager( 600): uid: 1000 Cause: none\nF/DEBUG   ( 5000): ");
	for (; *formats; formats++) {
		_cleanup_(freep) char *logged = with_prefix(text, *formats);
		_cleanup_(freep) char *twice = xasprintf(
			"F/libc: Fatal signal 6 (SIGABRT), code -1, fault addr 0x0 in tid 4260\n%s%s", logged,
			logged);
		_cleanup_(parsed_done) struct parsed parsed = parse(twice);
		assert_int_equal(parsed.count, 2);
		assert_is_abort_tombstone(&parsed.logs[0]);
		assert_is_abort_tombstone(&parsed.logs[1]);
	}
}

static void a_tombstone_cut_in_its_stack_says_so(void **state)
{
	_cleanup_(freep) char *text = sample("tombstone/abort.txt");
	for (const char *end = scan_past(text, "(SIGABRT), code -1 (SI_QUEUE), fault addr");
	     end < strstr(text, "#04"); end++) {
		_cleanup_(parsed_done) struct parsed parsed = parse_bytes(text, end - text);
		assert_int_equal(parsed.count, 1);
		assert_true(warns(parsed.logs[0].report, "cut short"));
	}
}

static void talk_about_crashes_is_no_crash(void **state)
{
	_cleanup_(parsed_done) struct parsed parsed =
		parse("*** *** *** *** *** *** ***\nWe saw an Internal Error (again) and a SIGSEGV (0xb).\n"
	              "[error occurred during error reporting (x), id 0xb, SIGSEGV (0xb) at pc=0x1]\n");
	assert_int_equal(parsed.count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hs_err_gives_the_process_threads_and_frames),
		cmocka_unit_test(hs_err_is_read_behind_prefixes),
		cmocka_unit_test(utf16_is_read_in_either_order_with_or_without_a_mark),
		cmocka_unit_test(a_log_cut_anywhere_says_so_and_invents_nothing),
		cmocka_unit_test(each_crash_in_a_file_is_read_once),
		cmocka_unit_test(errors_without_a_signal_keep_their_reason),
		cmocka_unit_test(an_ambiguous_time_zone_gives_no_time),
		cmocka_unit_test(a_tombstone_gives_every_thread_and_skips_the_device_log),
		cmocka_unit_test(a_tombstone_is_read_in_each_logcat_format),
		cmocka_unit_test(a_tombstone_cut_in_its_stack_says_so),
		cmocka_unit_test(talk_about_crashes_is_no_crash),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
