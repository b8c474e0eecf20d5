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
static struct report *crashed_in(const char *name, struct crash crash, const char *const *stack)
{
	struct report *report = report_new();
	struct arena *arena = &report->arena;
	struct thread thread = {
		.tid = 7, .name = name, .frames.items = arena_alloc(arena, 8, sizeof(void *))};
	for (; *stack; stack += 2) {
		struct frame frame = {FRAME_JAVA, java_origin(stack[1]), stack[1]};
		frame.native_method = contains(stack[1], ".native");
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

static struct report *crashed(struct crash crash, const char *const *stack)
{
	return crashed_in("worker", crash, stack);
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
	check_advice(FAULT(WILD), STRINGS("libapp.so", "Buffer::Unref()"), "released twice", "null");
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

static void a_fault_in_a_release_function_suggests_a_second_release(void **state)
{
	const char *const *releasing =
		STRINGS("nativeRelease", "releaseContext", "release_key", "engine_free", "free_engine",
	                "EVP_MD_CTX_destroy", "TF_DeleteSession", "SSLFree", "sqlite3_close_v2",
	                "Engine::~Engine()", "Pool<Slot<int> >::release(Slot*)",
	                "(anonymous namespace)::dispose(void*)", "core::ptr::drop_in_place<engine::Engine>",
	                "Java_com_acme_Engine_nativeDestroy__J", "Java_com_acme_engineJNI_delete_1Engine");
	for (; *releasing; releasing++)
		check_advice(FAULT(WILD), STRINGS("libapp.so", *releasing, "", "com.acme.Engine.stop"),
		             "released twice or used after its release", "null");

	const char *const *others = STRINGS(
		"freeze", "carefree_walk", "freetype_init", "get_free_block", "free_space", "lock_free_push",
		"is_closed", "release_notes", "FreeList::pop()", "run(void (*)(Free*))",
		"apply<Destroy>(int)", "Java_org_free_Engine_put", "Java_org_acme_Store_delete",
		"Java_P_onKeyRelease", "on_release", "Pad::mouseReleaseEvent(Event*)",
		"cv::morph_close(cv::Mat&)", "deleteRow", "undestroyable");
	for (; *others; others++)
		check_advice(FAULT(WILD), STRINGS("libapp.so", *others), "does not say why", "released");
}

static void advice_on_a_release_names_the_java_caller(void **state)
{
	const char *const *stripped = STRINGS("libapp.so", "step", "", "com.acme.Engine.nativeDestroy", "",
	                                      "com.acme.Engine.close");
	check_advice(FAULT(WILD), stripped, "com.acme.Engine.nativeDestroy, from com.acme.Engine.close",
	             "null");
	check_advice(FAULT(8), stripped, "is null, or was probably released twice", "It crashed in");
	check_advice(FAULT(8), stripped, "offset 8 of a null pointer. The name", "It crashed in");
	check_advice(ABORT("double free"), stripped, "It crashed in releasing", "suggests");
	check_advice(FAULT(PC), stripped, "released twice", "null");
	check_advice(ABORT("free(): double free detected in tcache 2"), stripped, "released twice",
	             "overrun");
	check_advice(ABORT("free(): invalid next size (fast)"), stripped, "damaged heap", "released");
	check_advice(ABORT("no disk"), stripped, "on purpose", "released");
	check_advice(
		FAULT(WILD),
		STRINGS("libapp.so", "step", "", "com.acme.Engine.nativeFlush", "", "com.acme.Engine.close"),
		"does not say why", "released");
}

static void a_crash_under_the_linker_names_the_library_that_was_loading(void **state)
{
	check_advice(ABORT(NULL),
	             STRINGS("libc.so.6", "abort", "libproto.so", "check", "/opt/libapp.so", "init",
	                     "ld-linux-x86-64.so.2", "call_init", "libc.so.6", "dlopen", "libouter.so",
	                     "init"),
	             "libapp.so failed while it was being loaded, in a constructor", "libproto");
	check_advice(
		ABORT(NULL),
		STRINGS("libapp.so", "init", "/system/bin/linker64", "__dl__ZN6soinfo17call_constructorsEv"),
		"libapp.so failed while it was being loaded", "linker");
	check_advice(FAULT(8), STRINGS("libapp.so", "init", "", "jdk.internal.loader.NativeLibraries.load"),
	             "probably libapp.so", "constructor");
	check_advice(FAULT(WILD),
	             STRINGS("ld-linux-x86-64.so.2", "_dl_relocate_object", "libc.so.6", "dlopen"),
	             "A library failed", "ld-linux");

	check_advice(ABORT(NULL), STRINGS("libapp.so", "fini", "ld-linux-x86-64.so.2", "_dl_fini"), "aborted",
	             "loaded");
	check_advice(ABORT(NULL),
	             STRINGS("libapp.so", "check", "libapp.so", "call_init", "libapp.so", "dlopen_all"),
	             "aborted", "loaded");
	check_advice(FAULT(8),
	             STRINGS("libapp.so", "work", "", "com.acme.Engine.put", "libother.so", "JNI_OnLoad"),
	             "null", "loaded");
}

static void an_allocator_that_the_linker_calls_is_not_being_loaded(void **state)
{
	const char *linker = "ld-linux-x86-64.so.2";
	check_advice(FAULT(8),
	             STRINGS("libjemalloc.so.2", "malloc", linker, "_dl_map_object", "libc.so.6", "dlopen"),
	             "null", "loaded");
	check_advice(FAULT(8),
	             STRINGS("libapp.so", "resolve", linker, "_dl_relocate_object", "libc.so.6", "dlopen"),
	             "A library failed", "libapp");
	check_advice(FAULT(8),
	             STRINGS("libjemalloc.so.2", "malloc", "libapp.so", "init", linker, "call_init"),
	             "libapp.so failed while it was being loaded, in a constructor", "jemalloc");
}

static void specific_evidence_comes_before_advice_on_a_load(void **state)
{
	const char *const *loading = STRINGS("libc.so", "abort", "libapp.so", "JNI_OnLoad");
	check_advice(ABORT("No pending exception expected: java.lang.ClassNotFoundException: Pier"), loading,
	             "can see it. The library libapp.so failed", "on purpose");
	check_advice(ABORT("no disk"), loading, "C library. The library libapp.so failed", "lookup");
	check_advice(ABORT(NULL), loading, "is loaded. The process was aborted", "lookup");
}

static void only_a_fault_in_reading_a_jar_blames_its_replacement(void **state)
{
	const char *const *reading = STRINGS("libc.so.6", "memcpy", "libzip.so", "ZIP_GetEntry2");
	check_advice(FAULT(WILD), reading, "overwritten", "ASan");
	check_advice(FAULT(8), reading, "null", "jar");
	check_advice(FAULT(WILD),
	             STRINGS("libzip.so", "fill_window", "", "java.util.zip.Deflater.deflateBytes"), "ASan",
	             "jar");
	check_advice(FAULT(WILD), STRINGS("", "java.util.zip.ZipFile.getEntry"), "Java code", "jar");
}

static void a_thread_that_cannot_start_is_no_lack_of_memory(void **state)
{
	const char *const *in_vm = STRINGS("libjvm.so", "report_vm_out_of_memory");
	check_advice((struct crash){.reason = "Out of Memory Error (a.cpp:1): Cannot create GC thread."},
	             in_vm, "pids.max", "-Xmx");
	check_advice((struct crash){.reason = "Out of Memory Error (thread.cpp:1): failed to map 8 bytes"},
	             in_vm, "-Xmx", "pids.max");
}

static bool blames_compiler(const char *thread, struct crash crash, const char *const *stack)
{
	_cleanup_(report_freep) struct report *report = crashed_in(thread, crash, stack);
	return contains(report->findings.items[0].advice, "CompileCommand=exclude");
}

static void the_compiler_is_blamed_only_for_its_own_faults(void **state)
{
	const char *const *in_vm = STRINGS("libjvm.so", "Node::dominates");
	const char *compiler = "C2 CompilerThread0";
	assert_true(blames_compiler(compiler, FAULT(8), in_vm));
	assert_false(blames_compiler("worker", FAULT(8), in_vm));
	assert_false(blames_compiler(compiler, FAULT(8), STRINGS("libagent.so", "on_compiled")));
	assert_false(blames_compiler(compiler, (struct crash){.reason = "Out of Memory Error"}, in_vm));
	assert_false(blames_compiler(compiler, (struct crash){.signal = "SIGBUS"}, in_vm));
	assert_false(blames_compiler(compiler, ABORT("free(): invalid pointer"), in_vm));
}

static void an_emulator_is_blamed_for_the_jvm_but_not_for_a_library(void **state)
{
	struct crash emulated = FAULT(8);
	emulated.emulator = "QEMU";
	check_advice(emulated, STRINGS("libjvm.so", "mark"), "likeliest cause", "-Xcheck:jni");
	check_advice(emulated, IN_APPLICATION, "null pointer", "likeliest cause");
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
		cmocka_unit_test(a_fault_in_a_release_function_suggests_a_second_release),
		cmocka_unit_test(advice_on_a_release_names_the_java_caller),
		cmocka_unit_test(a_crash_under_the_linker_names_the_library_that_was_loading),
		cmocka_unit_test(an_allocator_that_the_linker_calls_is_not_being_loaded),
		cmocka_unit_test(specific_evidence_comes_before_advice_on_a_load),
		cmocka_unit_test(only_a_fault_in_reading_a_jar_blames_its_replacement),
		cmocka_unit_test(a_thread_that_cannot_start_is_no_lack_of_memory),
		cmocka_unit_test(the_compiler_is_blamed_only_for_its_own_faults),
		cmocka_unit_test(an_emulator_is_blamed_for_the_jvm_but_not_for_a_library),
		cmocka_unit_test(the_summary_names_the_code_that_is_to_blame),
		cmocka_unit_test(the_fingerprint_tells_bugs_apart_but_not_runs),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
