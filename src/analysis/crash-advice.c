#include "analysis/crash-advice.h"

#include <inttypes.h>

#include "analysis/crash-advice-jvm.h"
#include "arch/machines.h"
#include "base/text.h"

/* HotSpot probes this far ahead of the stack pointer, and a frame's locals lie just behind it. */
#define STACK_PROBE_REACH (128 * KIB)
#define STACK_FRAME_REACH (4 * KIB)

static bool find_register(const struct crash *crash, bool (*is_wanted)(const char *name), uint64_t *ret)
{
	FOREACH (named, crash->registers)
		if (is_wanted(named->name)) {
			*ret = named->value;
			return true;
		}
	return false;
}

static const char *join(const struct crash_evidence *evidence, const char *first, const char *second)
{
	return text_join(&evidence->report->arena, first, " ", second);
}

static const char *sanitizer_report(const struct crash_evidence *evidence)
{
	if (!contains(evidence->crash->reason, "Sanitizer") &&
	    !crashed_in_function(evidence->stack,
	                         STRINGS("__asan_report", "__asan::Report", "__sanitizer::Die",
	                                 "__sanitizer::Abort", "__ubsan_handle", "__hwasan")))
		return NULL;
	return "A sanitizer stopped the process: its report, on standard error or in its log_path, names the bad access.";
}

static const char *sent_signal(const struct crash_evidence *evidence)
{
	const char *code = evidence->crash->code;
	/* Android's abort() queues the signal. */
	if (!streq(code, "SI_USER") && !(streq(code, "SI_QUEUE") && !evidence_is_signal(evidence, "SIGABRT")))
		return NULL;
	return "The signal was sent with kill(), not raised by a fault, so the stack shows only where the thread happened to be: find the sender.";
}

static bool is_next_to_stack_pointer(const struct crash_evidence *evidence)
{
	uint64_t sp, pc = 0, address = evidence->crash->fault_address;
	find_register(evidence->crash, names_the_pc, &pc);
	return evidence_has_address(evidence) && find_register(evidence->crash, names_the_sp, &sp) &&
	       address >= NEAR_NULL && address != pc &&
	       address - (sp - STACK_PROBE_REACH) < STACK_PROBE_REACH + STACK_FRAME_REACH;
}

static const char *stack_overflow(const struct crash_evidence *evidence)
{
	bool by_address = is_next_to_stack_pointer(evidence);
	if (!by_address && !starts_with(evidence->crash->reason, "stack overflow") &&
	    !evidence_is_signal(evidence, "EXCEPTION_STACK_OVERFLOW"))
		return NULL;
	return advise(
		evidence,
		"%s, so the stack overflowed: look for runaway recursion or a large local array, or give the thread a larger stack (-Xss for Java threads).",
		by_address ? "The address is next to the stack pointer"
			   : "The stack pointer is at the stack's end");
}

static const char *name_java_callers(const struct crash_evidence *evidence)
{
	const struct frame *called = crashed_java_caller(evidence->stack, NULL);
	if (!called)
		return NULL;
	const struct frame *caller =
		called->native_method ? crashed_java_caller(evidence->stack, called) : NULL;
	return advise(
		evidence,
		"The Java caller is %.200s%s%.200s: see whether a second close(), a finalizer or another thread gets there too.",
		FRAME_LABEL(called), caller ? ", from " : "", caller ? FRAME_LABEL(caller) : "");
}

static const char *blame_release(const struct crash_evidence *evidence, const char *premise)
{
	const char *finding = advise(
		evidence,
		"%s that object %swas probably released twice or used after its release: to see where it was freed, %s.",
		premise, evidence_is_near_null(evidence) ? "is null, or " : "", evidence->tool);
	return join(evidence, finding, name_java_callers(evidence));
}

/* For when the allocator says so too. */
static const char *confirm_release(const struct crash_evidence *evidence, const struct frame *release)
{
	return release ? blame_release(evidence,
	                               advise(evidence, "It crashed in releasing an object (%.100s), so",
	                                      release->function))
	               : NULL;
}

static const char *suspect_release(const struct crash_evidence *evidence)
{
	const struct frame *release = crashed_in_release(evidence->stack);
	return release ? blame_release(
				 evidence,
				 advise(evidence,
	                                "The name %.100s suggests that it was releasing an object. If so,",
	                                release->function))
	               : NULL;
}

static const char *wild_jump(const struct crash_evidence *evidence)
{
	uint64_t pc;
	if (!evidence_has_address(evidence) || !find_register(evidence->crash, names_the_pc, &pc) ||
	    pc != evidence->crash->fault_address)
		return NULL;
	const char *jump = advise(
		evidence,
		"The thread jumped to 0x%" PRIx64
		", where there is no code: look for a %s function pointer, an unresolved symbol (ldd -r) or an unloaded library.",
		pc, pc < NEAR_NULL ? "null" : "stale");
	return join(evidence, jump, suspect_release(evidence));
}

static const char *damaged_heap(const struct crash_evidence *evidence)
{
	const char *reason = evidence->crash->reason;
	if (contains(reason, "stack smashing") || contains(reason, "stack corruption") ||
	    crashed_in_function(evidence->stack, STRINGS("__stack_chk_fail", "__chk_fail")))
		return advise(evidence, "A check found that a buffer was overrun: %s.", evidence->tool);
	const struct frame *release = crashed_in_release(evidence->stack);
	if (contains_any(reason, STRINGS("Use After Free", "use-after-free")))
		return confirm_release(evidence, release)
		               ?: advise(evidence, "Memory was used after it was freed: %s.", evidence->tool);
	if (!evidence_shows_damaged_heap(evidence))
		return NULL;
	/* free() is also where any other damage comes to light. */
	if (release && release->origin != ORIGIN_SYSTEM &&
	    contains_any(reason, STRINGS("double free", "invalid pointer", "invalid chunk state")))
		return confirm_release(evidence, release);
	return advise(
		evidence,
		"The allocator met a damaged heap, so the bug is an earlier overrun, double free or use after free, maybe in other code: %s.",
		evidence->tool);
}

/* When its signal has no effect, abort() runs an instruction that faults. */
static const char *failed_abort(const struct crash_evidence *evidence)
{
	if (evidence_is_signal(evidence, "SIGABRT") || !evidence->crash->frame ||
	    !equals_any(evidence->crash->frame->function, STRINGS("abort", "__GI_abort")))
		return NULL;
	return "Native code called abort(), which ends in this fault in the first process of a container: read the end of its standard error.";
}

static const char *uncaught_exception(const struct crash_evidence *evidence)
{
	if (!contains_any(evidence->crash->reason, STRINGS("uncaught", "terminate called")) &&
	    !evidence_is_signal(evidence, "EXCEPTION_UNCAUGHT_CXX_EXCEPTION") &&
	    !crashed_in_function(evidence->stack, STRINGS("__cxa_throw", "__cxa_rethrow", "std::__throw_")))
		return NULL;
	return "A C++ exception was not caught: catch it before it leaves a JNI function, a thread's entry point or a noexcept function.";
}

static const char *failed_lookup(const struct crash_evidence *evidence)
{
	const char *reason = evidence->crash->reason;
	if (!contains(reason, "pending exception") ||
	    !contains_any(reason, STRINGS("ClassNotFoundException", "NoClassDefFoundError",
	                                  "NoSuchMethodError", "NoSuchFieldError")))
		return NULL;
	return "A JNI lookup did not find the class or member that the abort message names, and the code went on with the exception pending: "
	       "check the name, that no shrinker such as ProGuard has removed it, and that this thread's class loader can see it.";
}

static const char *jni_misuse(const struct crash_evidence *evidence)
{
	if (contains(evidence->crash->reason, "JNI DETECTED ERROR"))
		return "The runtime's JNI checks found a wrong call: the abort message names it.";
	if (!crashed_in_function(evidence->stack, STRINGS("jni_", "checked_jni_", "JNIEnv_::")) ||
	    evidence_is_signal(evidence, "SIGABRT"))
		return NULL;
	return "The fault is inside a JNI call, which a null or stale reference, or another thread's JNIEnv, would cause: run with -Xcheck:jni.";
}

static const char *unsafe_access(const struct crash_evidence *evidence)
{
	if (!crashed_in_function(evidence->stack,
	                         STRINGS("Unsafe_", "sun.misc.Unsafe.", "jdk.internal.misc.Unsafe.")))
		return NULL;
	return "The fault is in a raw access through Unsafe: look for an off-heap or mapped buffer that is used out of bounds or after it was closed.";
}

/* Without a full stop. */
static const char *describe_near_null(const struct crash_evidence *evidence)
{
	uint64_t address = evidence->crash->fault_address;
	if (!address)
		return "The address is 0, so a null pointer was followed";
	return advise(evidence,
	              "The address is near null, which suggests a field at offset %" PRIu64
	              " of a null pointer",
	              address);
}

static const char *fault_in_release(const struct crash_evidence *evidence)
{
	const char *release = evidence_is_signal(evidence, "SIGSEGV") ? suspect_release(evidence) : NULL;
	if (release && evidence_is_near_null(evidence))
		return advise(evidence, "%s. %s", describe_near_null(evidence), release);
	return release;
}

static const char *bad_pointer(const struct crash_evidence *evidence)
{
	if (!evidence_is_signal(evidence, "SIGSEGV"))
		return NULL;
	bool near_null = evidence_is_near_null(evidence);
	const char *call = crashed_in_lock(evidence->stack);
	if (call)
		return advise(
			evidence,
			"The fault is inside a lock call (%.100s)%s, which suggests an object %sused after it was freed: %s.",
			call, near_null ? ", at a near-null address" : "",
			near_null ? "that is null, or was " : "", evidence->tool);
	if (near_null)
		return advise(evidence, "%s: find where it came from, or %s.", describe_near_null(evidence),
		              evidence->tool);
	return NULL;
}

static const char *by_signal(const struct crash_evidence *evidence)
{
	const struct crash *crash = evidence->crash;
	if (evidence_is_signal(evidence, "SIGABRT"))
		return crash->reason
		               ? "The code aborted on purpose: start from its message, and the innermost frame outside the C library."
		               : "The process was aborted: look for a message on its standard error just before.";
	if (evidence_is_signal(evidence, "SIGBUS"))
		return streq(crash->code, "BUS_ADRALN")
		               ? "The access was not aligned: check the pointer casts in this frame, or run it under UBSan."
		               : "SIGBUS mostly means that a mapped file could not be read or written: look for a library or data file that was overwritten or truncated, and for a full disk or /dev/shm.";
	if (evidence_is_signal(evidence, "SIGILL"))
		return "The CPU refused an instruction: either the code was built for a newer CPU, or it reached a trap that the compiler put there; disassemble this offset.";
	if ((evidence_is_signal(evidence, "SIGFPE") && streq(crash->code, "FPE_INTDIV")) ||
	    evidence_is_signal(evidence, "EXCEPTION_INT_DIVIDE_BY_ZERO"))
		return "An integer was divided by zero, or the lowest integer by -1: check the divisor in this frame.";
	if (evidence_is_signal(evidence, "SIGSEGV"))
		return advise(
			evidence,
			"The pointer was not valid for this access, and the evidence does not say why: %s.",
			evidence->tool);
	return NULL;
}

static const char *failed_load(const struct crash_evidence *evidence)
{
	static const char cure[] =
		"check that it is built for this system, and that no other copy of it, or of a library that it bundles, is loaded.";
	struct library_load load;
	if (!evidence->crash->signal || sent_signal(evidence) || !crashed_in_load(evidence->stack, &load))
		return NULL;
	const char *file = path_basename(load.module);
	if (file && load.stage)
		return advise(evidence, "The library %s failed while it was being loaded, in %s: %s", file,
		              load.stage, cure);
	if (file)
		return advise(evidence, "A library, probably %s, failed while it was being loaded: %s", file,
		              cure);
	return advise(evidence, "A library failed while it was being loaded: %s", cure);
}

static const char *next_tool(const struct crash_evidence *evidence)
{
	const struct crash *crash = evidence->crash;
	if (crashed_through_module(evidence->stack, STRINGS("libcuda", "libcublas", "libcudnn", "libcufft",
	                                                    "libcusolver", "libcusparse", "libcurand",
	                                                    "libnccl", "libnvinfer", "libtorch_cuda")))
		return "A CUDA library is on the stack: try compute-sanitizer.";
	if (starts_with(crash->reason, "Out of Memory") || advise_on_emulator(evidence))
		return NULL;
	if (crash->emulator)
		return advise(evidence, "The JVM ran under an emulator (%s): see whether it crashes without.",
		              crash->emulator);
	bool is_from_linux = !crash->other_system && !starts_with(crash->signal, "EXCEPTION_");
	if (evidence->report->capture.source == SOURCE_HS_ERR && is_from_linux && !crash->core_file)
		return "Keep cores (ulimit -c unlimited): jhang explain gets whole stacks from one.";
	return NULL;
}

const char *crash_advice(struct report *report, const struct crash *crash, const struct crashed_stack *stack)
{
	/* The most specific evidence comes first. */
	static const char *(*const rules[])(const struct crash_evidence *) = {
		sanitizer_report,
		advise_on_no_threads_left,
		advise_on_out_of_memory,
		sent_signal,
		advise_on_emulator,
		advise_on_compiler_bug,
		advise_on_vm_check,
		stack_overflow,
		wild_jump,
		damaged_heap,
		uncaught_exception,
		failed_abort,
		advise_on_replaced_jar,
		failed_lookup,
		jni_misuse,
		unsafe_access,
		advise_on_fault_in_vm,
		fault_in_release,
	};
	struct crash_evidence evidence = {report, crash, stack, "run it under ASan or Valgrind"};
	if (report->capture.source == SOURCE_TOMBSTONE)
		evidence.tool = "run it with HWASan or ASan";
	else if (crash->other_system)
		evidence.tool = "run it under ASan";
	const char *advice = NULL;
	for (size_t i = 0; !advice && i < ELEMENTS(rules); i++)
		advice = rules[i](&evidence);
	const char *general = advice ? NULL : bad_pointer(&evidence) ?: by_signal(&evidence);
	/* A load says less than a message or a rule above, but more than a signal and its address. */
	const char *load = failed_load(&evidence);
	advice = advice || crash->reason ? join(&evidence, advice ?: general, load)
	                                 : join(&evidence, load, general);
	return join(&evidence, advice, next_tool(&evidence));
}
