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
	size_t count = 0;
	for (; labels[count] && count < thread->frames.count; count++)
		assert_string_equal(FRAME_LABEL(thread->frames.items[count]), labels[count]);
	assert_null(labels[count]);
	assert_int_equal(count, thread->frames.count);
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

#define NATIVE_FRAMES "Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)\n"
#define FAULT_AT(address) "siginfo: si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR), si_addr: " address "\n"

static struct parsed explain(const char *text)
{
	struct parsed parsed = parse(text);
	assert_int_equal(parsed.count, 1);
	crash_log_explain(&parsed.logs[0], &(struct symbol_options){.no_files = true}, NULL);
	return parsed;
}

static const struct thread *crashed_thread(const struct parsed *parsed)
{
	return &parsed->logs[0].report->threads.items[0];
}

static bool advises(const struct parsed *parsed, const char *part)
{
	return contains(parsed->logs[0].report->findings.items[0].advice, part);
}

static void the_stack_that_a_collector_was_scanning_stays_with_its_own_thread(void **state)
{
	_cleanup_(parsed_done) struct parsed parsed = explain(
		ERROR_LINE
		"Current thread (0x1):  GCTaskThread \"GC Thread#1\" [id=4260]\n" NATIVE_FRAMES
		"V  [libjvm.so+0x1161]  mark()+0x20\n"
		"JavaThread 0x2 (nid = 4243) was being processed\nJava frames:\nj  com.acme.Engine.nap()V+3\n"
		"Java Threads:\n0x2 JavaThread \"main\" [_thread_blocked, id=4243, stack(0x1,0x2)]\n");
	assert_stack(crashed_thread(&parsed), STRINGS("mark()"));
	assert_null(parsed.logs[0].crash->java_frame);
	assert_stack(report_thread(parsed.logs[0].report, 4243), STRINGS("com.acme.Engine.nap"));
}

static void a_lost_thread_name_is_taken_from_the_list(void **state)
{
	_cleanup_(parsed_done) struct parsed parsed = explain(
		ERROR_LINE
		"Current thread (0x1):\n[error occurred during error reporting (printing a (b)), id 0xb]\n"
		"Java Threads:\n=>0x1 JavaThread \"worker\" [_thread_in_native, id=4260, stack(0x1,0x2)]\n");
	assert_string_equal(crashed_thread(&parsed)->name, "worker");
	assert_int_equal(parsed.logs[0].report->threads.count, 1);
	assert_true(warns(parsed.logs[0].report, "while printing a (b), so"));
}

static void the_link_register_gives_the_caller_of_nowhere(void **state)
{
	for (int jumped = 0; jumped < 2; jumped++) {
		_cleanup_(freep) char *text = xasprintf(
			"#  SIGSEGV (0xb) at pc=0x0000000000024560, pid=1, tid=2\n"
			"# Java VM: OpenJDK 64-Bit Server VM (17, linux-aarch64)\n" NATIVE_FRAMES
			"C  0x0000000000024560\nC  [ld-musl-aarch64.so.1+0x60000]  dlopen+0x100\n" FAULT_AT(
				"0x%016x") "Registers:\nR30=0x00007f0000001300\n"
					   "Dynamic libraries:\n7f0000000000-7f0000004000 r-xp 00000000 08:01 1 /opt/libapp.so\n",
			jumped ? 0x24560 : 8);
		_cleanup_(parsed_done) struct parsed parsed = explain(text);
		assert_stack(crashed_thread(&parsed),
		             jumped ? STRINGS("0x24560", "libapp.so+0x1300", "dlopen")
		                    : STRINGS("0x24560", "dlopen"));
		assert_int_equal(advises(&parsed, "jumped to 0x24560"), jumped);
	}
}

static void check_stack(const char *text, const char *const *labels)
{
	_cleanup_(parsed_done) struct parsed parsed = explain(text);
	assert_stack(crashed_thread(&parsed), labels);
	assert_string_equal(FRAME_LABEL(parsed.logs[0].crash->frame), labels[0]);
}

static void the_problematic_frame_is_on_the_stack_once(void **state)
{
	check_stack(ERROR_LINE "# C  [app.dll+0x2000]  call+0x1\n" NATIVE_FRAMES "C  0x00007f0000001161\n",
	            STRINGS("0x7f0000001161", "call"));
	check_stack(ERROR_LINE "# J 1 c2 a.B.hot()V (5 bytes)\n" NATIVE_FRAMES "C  0x00007f0000001161\n",
	            STRINGS("a.B.hot"));
	check_stack(ERROR_LINE "# C  [liba.so+0x1161]  top+0x1\n" NATIVE_FRAMES
	                       "...\nC  [liba.so+0x2000]  outer+0x1\n",
	            STRINGS("top", "outer"));
	check_stack(ERROR_LINE NATIVE_FRAMES "C  [liba.so+0x1161]  top+0x1\n" NATIVE_FRAMES
	                                     "C  [liba.so+0x1161]  top+0x1\nC  [liba.so+0x2000]  outer+0x1\n",
	            STRINGS("top", "outer"));
}

static void a_stack_without_its_first_frames_claims_none(void **state)
{
	const char *const *texts =
		STRINGS(ERROR_LINE NATIVE_FRAMES "[...]\nC  [liba.so+0x2000]  engine_free+0x1\n",
	                ERROR_LINE NATIVE_FRAMES
	                "C  [liba.so+0x2000]  engine_free+0x1\n" FAULT_AT("0x0000100000000000"),
	                "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x100000\n"
	                "#06 pc 00002000  /data/liba.so (engine_free+20)\n");
	for (; *texts; texts++) {
		_cleanup_(parsed_done) struct parsed parsed = explain(*texts);
		assert_null(parsed.logs[0].crash->frame);
		assert_stack(crashed_thread(&parsed), STRINGS("engine_free"));
		assert_true(warns(parsed.logs[0].report, "first frames of the stack are missing"));
		assert_false(advises(&parsed, "released"));
	}
}

static void a_symbol_that_is_far_away_names_no_frame(void **state)
{
	check_stack(ERROR_LINE "# C  [liba.so+0x101161]  near+0x2000\n", STRINGS("near"));
	check_stack(ERROR_LINE "# C  [liba.so+0x101161]  far+0x100000\n", STRINGS("liba.so+0x101161"));
	_cleanup_(parsed_done) struct parsed parsed =
		explain(ERROR_LINE "# C  [liba.so+0x101161]  long+0x10000\n");
	assert_true(warns(parsed.logs[0].report, "long+0x10000"));
}

static bool share_fingerprint(const char *a, const char *b)
{
	_cleanup_(parsed_done) struct parsed first = explain(a), second = explain(b);
	return streq(first.logs[0].report->findings.items[0].fingerprint,
	             second.logs[0].report->findings.items[0].fingerprint);
}

#define FAR_IN(library, name) ERROR_LINE "# C  [" library "+0x101161]  " name "+0x100000\n"
#define CALL_OF_NOWHERE(library, outer)                                                            \
	"#  SIGSEGV (0xb) at pc=0x0000000000024560, pid=1, tid=2\n"                                \
	"# Java VM: OpenJDK 64-Bit Server VM (17.0.9+9, mixed mode, linux-aarch64)\n"              \
	"Native frames: (J=compiled Java code)\nC  0x0000000000024560\nj  " outer "()V+0\n"        \
	"siginfo: si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR), si_addr: 0x0000000000024560\n" \
	"Registers:\nR30=0x00007f0000001200\nDynamic libraries:\n"                                 \
	"7f0000000000-7f0000004000 r-xp 00000000 08:01 1 /nowhere/" library "\n"

static void a_fingerprint_outlasts_the_random_name_of_a_library(void **state)
{
	assert_true(share_fingerprint(FAR_IN("lib1.so", "far"), FAR_IN("lib2.so", "far")));
	assert_false(share_fingerprint(FAR_IN("lib1.so", "far"), FAR_IN("lib1.so", "other")));

	check_stack(CALL_OF_NOWHERE("lib1.so", "A.a"), STRINGS("0x24560", "lib1.so+0x1200", "A.a"));
	assert_true(share_fingerprint(CALL_OF_NOWHERE("lib1.so", "A.a"), CALL_OF_NOWHERE("lib2.so", "A.a")));
	assert_false(share_fingerprint(CALL_OF_NOWHERE("lib1.so", "A.a"), CALL_OF_NOWHERE("lib1.so", "A.b")));
}

static void the_flag_for_a_compiler_crash_has_wildcards_for_what_the_jvm_refuses(void **state)
{
	static const struct {
		const char *task, *advice;
	} cases[] = {
		{"3400 812 % !  4  a.B$C::lambda$run$0 @ 12", "exclude,a.B$C::lambda$run$0'"},
		{"3400 812  s b 4  b::<init>", "exclude,b::<init>'"},
		{"279  !   a.B.put([B)V", "exclude,a.B::put'"},
		{"3400 812 4 a.B$$Lambda$14/0x0000000800c03000::apply", "exclude,a.B$$Lambda*::apply'"},
		{"3400 812 4 a.Form$MH/0x0000000800c03000::invoke", "exclude,a.Form$MH*::invoke'"},
		{"3400 812 4 a.B::rises (at) noon", "on a.B::rises (at) noon, which"},
		{"3400 812 4 a.B::it's noon", "exclude,a.B::it*'"},
		{"3400 812 4 a.B$at noon$1::invoke", "exclude,a.B$at*::invoke'"},
	};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		_cleanup_(freep) char *text = xasprintf(
			ERROR_LINE
			"# V  [libjvm.so+0x1161]\n"
			"Current thread (0x1):  JavaThread \"C2 CompilerThread0\" [_thread_in_native, id=4260]\n"
			"Current CompileTask:\nC2:%s (96 bytes)\n",
			cases[i].task);
		_cleanup_(parsed_done) struct parsed parsed = explain(text);
		if (!advises(&parsed, cases[i].advice))
			fail_msg("no '%s' for: %s", cases[i].advice, cases[i].task);
	}
}

static void a_huge_prefix_counts_as_none(void **state)
{
	char line[600] = {0};
	memset(line, 'x', sizeof(line) - 1);
	assert_ptr_equal(skip_prefix(&(struct line_prefix){line, 512}, line), line + 512);
	assert_ptr_equal(skip_prefix(&(struct line_prefix){line, 513}, line), line);
}

static void windows_gives_its_address_in_each_form(void **state)
{
	const char *const *forms =
		STRINGS("EXCEPTION_ACCESS_VIOLATION (0xc0000005), writing address 0x00000018",
	                "ExceptionCode=0xc0000005, ExceptionInformation=0x00000008 0x00000018");
	for (; *forms; forms++) {
		_cleanup_(freep) char *text = xasprintf(
			"#  EXCEPTION_ACCESS_VIOLATION (0xc0000005) at pc=0x10001161, pid=1, tid=2\n"
			"# Java VM: OpenJDK Server VM (mixed mode windows-x86 )\nsiginfo: %s\n",
			*forms);
		_cleanup_(parsed_done) struct parsed parsed = explain(text);
		assert_true(advises(&parsed, "offset 24 of a null pointer"));
		assert_false(advises(&parsed, "ulimit"));
	}
}

static void an_invalid_signal_is_the_error_that_its_number_says(void **state)
{
	_cleanup_(parsed_done) struct parsed parsed = parse(
		"# Native memory allocation (mmap) failed to map 8 bytes\n"
		"#  INVALID (0xe0000002) at pc=0x0000000000000000, pid=1, tid=2\n#\nCurrent thread is native\n"
		"#  INVALID (0xe0000000) at pc=0x0000000000000000, pid=3, tid=4\n#  fatal error: no\n");
	assert_null(parsed.logs[0].crash->signal);
	assert_string_equal(parsed.logs[0].crash->reason,
	                    "Out of Memory Error: Native memory allocation (mmap) failed to map 8 bytes");
	assert_string_equal(parsed.logs[1].crash->reason, "Internal Error: fatal error: no");
}

static void each_form_of_the_version_is_read(void **state)
{
	const char *const *pairs = STRINGS("7.0_25-b15", "1.7.0_25", " (8.0_402-b06) (build )", "1.8.0_402",
	                                   "Java(TM) SE (Vendor-1) (17.0.9+9) (build )", "17.0.9");
	for (; *pairs; pairs += 2) {
		_cleanup_(freep) char *text = xasprintf(ERROR_LINE "# JRE version: %s\n", pairs[0]);
		_cleanup_(parsed_done) struct parsed parsed = parse(text);
		assert_string_equal(parsed.logs[0].report->process.jvm_version, pairs[1]);
	}
}

static void an_emulator_is_known_by_its_file_or_its_cpu(void **state)
{
#define MAPPED "Dynamic libraries:\n00200000-00400000 r-xp 00000000 08:01 1 "
	const char *const *pairs = STRINGS(
		MAPPED "/usr/bin/qemu-x86_64-static", "QEMU", MAPPED "/run/rosetta/rosetta", "Rosetta",
		"Host: VirtualApple @ 2.50GHz, 4 cores", "Rosetta", MAPPED "/opt/rosetta/qemu-client.so",
		"none", "Host: QEMU Virtual CPU version 2.5+", "none");
	for (; *pairs; pairs += 2) {
		_cleanup_(freep) char *text = xasprintf(ERROR_LINE "%s\n", pairs[0]);
		_cleanup_(parsed_done) struct parsed parsed = parse(text);
		assert_string_equal(parsed.logs[0].crash->emulator ?: "none", pairs[1]);
	}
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

static void a_tombstone_that_mail_has_wrapped_is_joined_again(void **state)
{
	_cleanup_(parsed_done) struct parsed parsed = explain(
		"pid: 1, tid: 2, name: Render Thread  >>>\ncom.acme.app <<<\n"
		"signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr\n0x18\n"
		"#00 pc 00001000\n/data/liba.so\n(put(int,\nlong)+20) (BuildId:\n4e5f)\n#01 pc 00002000  /data/liba.so\nstack:\n");
	assert_string_equal(crashed_thread(&parsed)->name, "Render Thread");
	assert_int_equal(parsed.logs[0].crash->fault_address, 0x18);
	assert_stack(crashed_thread(&parsed), STRINGS("put(int, long)", "liba.so+0x2000"));
	assert_true(warns(parsed.logs[0].report, "wrapped"));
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
		cmocka_unit_test(the_stack_that_a_collector_was_scanning_stays_with_its_own_thread),
		cmocka_unit_test(a_lost_thread_name_is_taken_from_the_list),
		cmocka_unit_test(the_link_register_gives_the_caller_of_nowhere),
		cmocka_unit_test(the_problematic_frame_is_on_the_stack_once),
		cmocka_unit_test(a_stack_without_its_first_frames_claims_none),
		cmocka_unit_test(a_symbol_that_is_far_away_names_no_frame),
		cmocka_unit_test(a_fingerprint_outlasts_the_random_name_of_a_library),
		cmocka_unit_test(the_flag_for_a_compiler_crash_has_wildcards_for_what_the_jvm_refuses),
		cmocka_unit_test(a_huge_prefix_counts_as_none),
		cmocka_unit_test(windows_gives_its_address_in_each_form),
		cmocka_unit_test(an_invalid_signal_is_the_error_that_its_number_says),
		cmocka_unit_test(each_form_of_the_version_is_read),
		cmocka_unit_test(an_emulator_is_known_by_its_file_or_its_cpu),
		cmocka_unit_test(a_tombstone_gives_every_thread_and_skips_the_device_log),
		cmocka_unit_test(a_tombstone_is_read_in_each_logcat_format),
		cmocka_unit_test(a_tombstone_that_mail_has_wrapped_is_joined_again),
		cmocka_unit_test(a_tombstone_cut_in_its_stack_says_so),
		cmocka_unit_test(talk_about_crashes_is_no_crash),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
