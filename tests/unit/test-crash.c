#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/crash.h"
#include "base/text.h"
#include "model/origin.h"

#define SP UINT64_C(0x7f0000100000)
#define PC UINT64_C(0x7f0000001161)
#define WILD UINT64_C(0x100000000010)

#define FAULT(address)                              \
	((struct crash){.signal = "SIGSEGV",        \
	                .code = "SEGV_MAPERR",      \
	                .fault_address = (address), \
	                .has_fault_address = true})
#define ABORT(message) ((struct crash){.signal = "SIGABRT", .code = "SI_TKILL", .reason = (message)})
#define IN_APPLICATION STRINGS("libapp.so", "work", "", "com.acme.Engine.put")

/* The stack is pairs of a module, or "" for Java, and a function. */
static struct report *crashed(struct crash crash, const char *const *stack)
{
	struct report *report = report_new();
	struct arena *arena = &report->arena;
	struct thread thread = {
		.tid = 7, .name = "worker", .frames.items = arena_alloc(arena, 8, sizeof(void *))};
	for (; *stack; stack += 2) {
		struct frame frame = {FRAME_JAVA, java_origin(stack[1]), stack[1]};
		if (*stack[0])
			frame = (struct frame){FRAME_NATIVE, module_origin(stack[0]), stack[1], stack[0]};
		thread.frames.items[thread.frames.count++] = arena_copy(arena, &frame, 1, sizeof(frame));
	}
	VECTOR_ADD(&report->threads, thread);

	const struct named_register registers[] = {{"rsp", SP}, {"rip", PC}};
	crash.registers.items = arena_copy(arena, registers, 1, sizeof(registers));
	crash.registers.count = ELEMENTS(registers);
	crash.frame = thread.frames.items[0];
	struct finding finding = {
		.kind = FINDING_CRASH,
		.threads = {&report->threads.items[0].tid, 1},
		.crash = arena_copy(arena, &crash, 1, sizeof(crash)),
	};
	crash_describe(report, VECTOR_ADD(&report->findings, finding));
	return report;
}

static void check_advice(struct crash crash, const char *const *stack, const char *wanted,
                         const char *unwanted)
{
	_cleanup_(report_freep) struct report *report = crashed(crash, stack);
	const char *advice = report->findings.items[0].advice;
	if (!contains(advice, wanted) || contains(advice, unwanted))
		fail_msg("wanted '%s' and not '%s' in: %s", wanted, unwanted, advice);
}

static void advice_follows_from_the_address(void **state)
{
	check_advice(FAULT(0x18), IN_APPLICATION, "offset 24 of a null pointer", "freed");
	check_advice(FAULT(SP - 8), IN_APPLICATION, "stack overflowed", "null");
	check_advice(FAULT(PC), IN_APPLICATION, "function pointer", "null");
	check_advice(FAULT(WILD), IN_APPLICATION, "ASan", "null");

	struct crash protection_fault = FAULT(0);
	protection_fault.code = "SI_KERNEL";
	check_advice(protection_fault, IN_APPLICATION, "ASan", "null");
	check_advice((struct crash){"SIGSEGV", "SI_USER"}, IN_APPLICATION, "sender", "ASan");
}

static void advice_follows_from_the_innermost_frames(void **state)
{
	check_advice(FAULT(WILD), STRINGS("libc.so.6", "pthread_mutex_lock", "libapp.so", "work"), "freed",
	             "null");
	check_advice(FAULT(WILD), STRINGS("libapp.so", "Buffer::Unref()"), "freed", "null");
	check_advice(FAULT(WILD), STRINGS("libapp.so", "work", "libapp.so", "Buffer::Unref()"), "ASan",
	             "freed");
	check_advice(FAULT(0), STRINGS("libjvm.so", "jni_GetArrayLength"), "-Xcheck:jni", "ASan");
	check_advice(FAULT(WILD), STRINGS("libapp.so", "work", "libcudart.so.12", "launch"),
	             "compute-sanitizer", "null");
	check_advice(FAULT(8), IN_APPLICATION, "null", "compute-sanitizer");
}

static void advice_follows_from_the_reason_for_an_abort(void **state)
{
	check_advice(ABORT("double free or corruption (out)"), IN_APPLICATION, "damaged heap", "null");
	check_advice(ABORT("AddressSanitizer: heap-buffer-overflow"), IN_APPLICATION, "its report",
	             "Valgrind");
	check_advice(ABORT(NULL), STRINGS("libc.so.6", "abort", "libstdc++.so.6", "__cxa_throw"),
	             "not caught", "ASan");
	check_advice(ABORT(NULL), IN_APPLICATION, "standard error", "ASan");
}

static void the_summary_names_the_code_that_is_to_blame(void **state)
{
	_cleanup_(report_freep) struct report *fault =
		crashed(FAULT(8), STRINGS("libapp.so", "work", "", "java.lang.System.load", "",
	                                  "com.acme.Engine.<clinit>"));
	assert_string_equal(
		fault->findings.items[0].summary,
		"SIGSEGV at 0x8 in \"worker\", in work (libapp.so), called from com.acme.Engine.<clinit>");

	_cleanup_(report_freep) struct report *aborted =
		crashed(ABORT("no disk\nat all"), STRINGS("libc.so.6", "abort", "libapp.so", "save"));
	assert_string_equal(aborted->findings.items[0].summary,
	                    "SIGABRT in \"worker\", in save (libapp.so): no disk");
}

static bool same_bug(struct report *first, struct report *second)
{
	bool same = streq(first->findings.items[0].fingerprint, second->findings.items[0].fingerprint);
	report_free(first);
	report_free(second);
	return same;
}

static void the_fingerprint_tells_bugs_apart_but_not_runs(void **state)
{
	assert_true(same_bug(crashed(FAULT(8), IN_APPLICATION), crashed(FAULT(WILD), IN_APPLICATION)));
	assert_false(
		same_bug(crashed(FAULT(8), IN_APPLICATION), crashed(FAULT(8), STRINGS("libapp.so", "save"))));
	assert_false(same_bug(crashed(FAULT(8), STRINGS("libjvm.so", "mark")),
	                      crashed(FAULT(8), STRINGS("libjvm.so", "compile"))));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(advice_follows_from_the_address),
		cmocka_unit_test(advice_follows_from_the_innermost_frames),
		cmocka_unit_test(advice_follows_from_the_reason_for_an_abort),
		cmocka_unit_test(the_summary_names_the_code_that_is_to_blame),
		cmocka_unit_test(the_fingerprint_tells_bugs_apart_but_not_runs),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
