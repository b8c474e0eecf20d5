#include "analysis/crash-advice.h"

#include <inttypes.h>

#include "arch/machines.h"
#include "base/text.h"

/* The kernel maps nothing below this by default (vm.mmap_min_addr). */
#define NEAR_NULL (64 * KIB)
/* HotSpot probes this far ahead of the stack pointer, and a frame's locals lie just behind it. */
#define STACK_PROBE_REACH (128 * KIB)
#define STACK_FRAME_REACH (4 * KIB)

struct evidence {
	struct report *report;
	const struct crash *crash;
	const struct frame *const *stack;
	size_t depth;
	size_t leading; /* the platform's frames at the top, and the first of the application's */
	const char *tool;
};

#define advise(evidence, ...) arena_printf(&(evidence)->report->arena, __VA_ARGS__)

static bool find_register(const struct crash *crash, bool (*is_wanted)(const char *name), uint64_t *ret)
{
	FOREACH (named, crash->registers)
		if (is_wanted(named->name)) {
			*ret = named->value;
			return true;
		}
	return false;
}

static const char *leading_function(const struct evidence *evidence, const char *const *prefixes)
{
	for (size_t i = 0; i < evidence->leading; i++)
		if (starts_with_any(evidence->stack[i]->function, prefixes))
			return evidence->stack[i]->function;
	return NULL;
}

static bool has_module(const struct evidence *evidence, const char *const *prefixes)
{
	for (size_t i = 0; i < evidence->depth; i++)
		if (starts_with_any(path_basename(evidence->stack[i]->module), prefixes))
			return true;
	return false;
}

static bool is_signal(const struct evidence *evidence, const char *name)
{
	return streq(evidence->crash->signal, name);
}

/* A general protection fault reports address 0, whatever was touched. */
static bool knows_address(const struct evidence *evidence)
{
	return is_signal(evidence, "SIGSEGV") && evidence->crash->has_fault_address &&
	       !starts_with(evidence->crash->code, "SI_");
}

static bool is_near_null(const struct evidence *evidence)
{
	return knows_address(evidence) && evidence->crash->fault_address < NEAR_NULL;
}

static const char *sanitizer_report(const struct evidence *evidence)
{
	if (!contains(evidence->crash->reason, "Sanitizer") &&
	    !leading_function(evidence, STRINGS("__asan_report", "__asan::Report", "__sanitizer::Die",
	                                        "__sanitizer::Abort", "__ubsan_handle", "__hwasan")))
		return NULL;
	return "A sanitizer stopped the process: its report, on standard error or in its log_path, names the bad access.";
}

static const char *vm_check(const struct evidence *evidence)
{
	const char *reason = evidence->crash->reason;
	if (starts_with(reason, "Out of Memory"))
		return "The system refused the JVM memory: compare -Xmx and the number of threads with the host's or container's limits, and use -XX:NativeMemoryTracking=summary.";
	if (contains(reason, "OutOfMemory encountered"))
		return "The JVM ran out of Java memory and was told to crash on that: use -XX:+HeapDumpOnOutOfMemoryError to see what fills it.";
	if (starts_with(reason, "Internal Error"))
		return "One of the JVM's own checks failed: try the latest update of this JDK, and -Xcheck:jni if native code is loaded.";
	return NULL;
}

static const char *sent_signal(const struct evidence *evidence)
{
	const char *code = evidence->crash->code;
	/* Android's abort() queues the signal. */
	if (!streq(code, "SI_USER") && !(streq(code, "SI_QUEUE") && !is_signal(evidence, "SIGABRT")))
		return NULL;
	return "The signal was sent with kill(), not raised by a fault, so the stack shows only where the thread happened to be: find the sender.";
}

static bool is_next_to_stack_pointer(const struct evidence *evidence)
{
	uint64_t sp, pc = 0, address = evidence->crash->fault_address;
	find_register(evidence->crash, names_the_pc, &pc);
	return knows_address(evidence) && find_register(evidence->crash, names_the_sp, &sp) &&
	       address >= NEAR_NULL && address != pc &&
	       address - (sp - STACK_PROBE_REACH) < STACK_PROBE_REACH + STACK_FRAME_REACH;
}

static const char *stack_overflow(const struct evidence *evidence)
{
	bool by_address = is_next_to_stack_pointer(evidence);
	if (!by_address && !starts_with(evidence->crash->reason, "stack overflow"))
		return NULL;
	return advise(
		evidence,
		"%s, so the stack overflowed: look for runaway recursion or a large local array, or give the thread a larger stack (-Xss for Java threads).",
		by_address ? "The address is next to the stack pointer"
			   : "The stack pointer is at the stack's end");
}

static const char *wild_jump(const struct evidence *evidence)
{
	uint64_t pc;
	if (!knows_address(evidence) || !find_register(evidence->crash, names_the_pc, &pc) ||
	    pc != evidence->crash->fault_address)
		return NULL;
	return advise(
		evidence,
		"The thread jumped to 0x%" PRIx64
		", where there is no code: look for a %s function pointer, an unresolved symbol (ldd -r) or an unloaded library.",
		pc, pc < NEAR_NULL ? "null" : "stale");
}

static const char *damaged_heap(const struct evidence *evidence)
{
	const char *reason = evidence->crash->reason;
	if (contains(reason, "stack smashing") || contains(reason, "stack corruption") ||
	    leading_function(evidence, STRINGS("__stack_chk_fail", "__chk_fail")))
		return advise(evidence, "A check found that a buffer was overrun: %s.", evidence->tool);
	if (contains_any(reason, STRINGS("Use After Free", "use-after-free")))
		return advise(evidence, "Memory was used after it was freed: %s.", evidence->tool);
	if (!contains_any(reason, STRINGS("double free", "free(): ", "malloc(): ", "realloc(): ",
	                                  "corrupted ", "munmap_chunk", "Scudo ERROR")) &&
	    !leading_function(evidence, STRINGS("malloc_printerr", "_int_malloc", "malloc_consolidate")))
		return NULL;
	return advise(
		evidence,
		"The allocator met a damaged heap, so the bug is an earlier overrun, double free or use after free, maybe in other code: %s.",
		evidence->tool);
}

/* When its signal has no effect, abort() runs an instruction that faults. */
static const char *failed_abort(const struct evidence *evidence)
{
	if (is_signal(evidence, "SIGABRT") || !evidence->depth ||
	    !equals_any(evidence->stack[0]->function, STRINGS("abort", "__GI_abort")))
		return NULL;
	return "Native code called abort(), which ends in this fault in the first process of a container: read the end of its standard error.";
}

static const char *uncaught_exception(const struct evidence *evidence)
{
	if (!contains_any(evidence->crash->reason, STRINGS("uncaught", "terminate called")) &&
	    !leading_function(evidence, STRINGS("__cxa_throw", "__cxa_rethrow", "std::__throw_")))
		return NULL;
	return "A C++ exception was not caught: catch it before it leaves a JNI function, a thread's entry point or a noexcept function.";
}

static const char *jni_misuse(const struct evidence *evidence)
{
	if (contains(evidence->crash->reason, "JNI DETECTED ERROR"))
		return "The runtime's JNI checks found a wrong call: the abort message names it.";
	if (!leading_function(evidence, STRINGS("jni_", "checked_jni_", "JNIEnv_::")) ||
	    is_signal(evidence, "SIGABRT"))
		return NULL;
	return "The fault is inside a JNI call, which a null or stale reference, or another thread's JNIEnv, would cause: run with -Xcheck:jni.";
}

static const char *unsafe_access(const struct evidence *evidence)
{
	if (!leading_function(evidence, STRINGS("Unsafe_", "sun.misc.Unsafe.", "jdk.internal.misc.Unsafe.")))
		return NULL;
	return "The fault is in a raw access through Unsafe: look for an off-heap or mapped buffer that is used out of bounds or after it was closed.";
}

static const char *lock_or_release_call(const struct evidence *evidence)
{
	const char *call =
		leading_function(evidence, STRINGS("pthread_mutex_", "__pthread_mutex_", "___pthread_mutex_",
	                                           "pthread_rwlock_", "pthread_spin_", "pthread_cond_",
	                                           "std::mutex::", "std::_Sp_counted_base", "operator delete",
	                                           "_int_free", "__libc_free"));
	for (size_t i = 0; !call && i < evidence->leading; i++) {
		const char *name = evidence->stack[i]->function;
		if (equals_any(name, STRINGS("free", "cfree")) || ends_with(name, "_release") ||
		    ends_with(name, "_unref") ||
		    contains_any(name, STRINGS("::~", "::Release(", "::release(", "::Unref(", "::unref(",
		                               "::Lock(", "::lock(", "::Unlock(", "::unlock(")))
			call = name;
	}
	return call;
}

static const char *bad_pointer(const struct evidence *evidence)
{
	if (!is_signal(evidence, "SIGSEGV"))
		return NULL;
	uint64_t address = evidence->crash->fault_address;
	bool near_null = is_near_null(evidence);
	const char *call = lock_or_release_call(evidence);
	if (call)
		return advise(
			evidence,
			"The fault is inside a lock or release call (%.100s)%s, which suggests an object %sused after it was freed: %s.",
			call, near_null ? ", at a near-null address" : "",
			near_null ? "that is null, or was " : "", evidence->tool);
	if (near_null && !address)
		return advise(
			evidence,
			"The address is 0, so a null pointer was followed: find where it came from, or %s.",
			evidence->tool);
	if (near_null)
		return advise(evidence,
		              "The address is near null, which suggests a field at offset %" PRIu64
		              " of a null pointer: find where it came from, or %s.",
		              address, evidence->tool);
	return NULL;
}

static const char *fault_in_vm(const struct evidence *evidence)
{
	const struct frame *top = evidence->crash->frame;
	if (!is_signal(evidence, "SIGSEGV") || !top || (top->kind != FRAME_JAVA && top->origin != ORIGIN_VM))
		return NULL;
	return advise(
		evidence,
		"The fault is in %s%s, so either native code or Unsafe damaged its memory, or the JVM has a bug: run with -Xcheck:jni, and try the latest update of this JDK.",
		top->kind == FRAME_JAVA ? "Java code" : "the JVM itself",
		is_near_null(evidence) ? ", at a near-null address" : "");
}

static const char *by_signal(const struct evidence *evidence)
{
	const struct crash *crash = evidence->crash;
	if (is_signal(evidence, "SIGABRT"))
		return crash->reason
		               ? "The code aborted on purpose: start from its message, and the innermost frame outside the C library."
		               : "The process was aborted: look for a message on its standard error just before.";
	if (is_signal(evidence, "SIGBUS"))
		return streq(crash->code, "BUS_ADRALN")
		               ? "The access was not aligned: check the pointer casts in this frame, or run it under UBSan."
		               : "SIGBUS mostly means that a mapped file could not be read or written: look for a library or data file that was overwritten or truncated, and for a full disk or /dev/shm.";
	if (is_signal(evidence, "SIGILL"))
		return "The CPU refused an instruction: either the code was built for a newer CPU, or it reached a trap that the compiler put there; disassemble this offset.";
	if (is_signal(evidence, "SIGFPE") && streq(crash->code, "FPE_INTDIV"))
		return "An integer was divided by zero, or the lowest integer by -1: check the divisor in this frame.";
	if (is_signal(evidence, "SIGSEGV"))
		return advise(
			evidence,
			"The pointer was not valid for this access, and the evidence does not say why: %s.",
			evidence->tool);
	return NULL;
}

static size_t count_leading(const struct frame *const *stack, size_t depth)
{
	size_t count = 0;
	/* Code that the VM called, Java code above all, is not what the VM's frames below it were doing. */
	while (count < depth && stack[count]->origin != ORIGIN_APPLICATION &&
	       stack[count]->kind != FRAME_JAVA)
		count++;
	return MIN(count + 1, depth);
}

static const char *join(const struct evidence *evidence, const char *first, const char *second)
{
	return first ? advise(evidence, "%s %s", first, second) : second;
}

const char *crash_advice(struct report *report, const struct crash *crash, const struct frame *const *stack,
                         size_t depth)
{
	/* The most specific evidence comes first. */
	static const char *(*const rules[])(const struct evidence *) = {
		sanitizer_report, vm_check,           sent_signal,  stack_overflow, wild_jump,
		damaged_heap,     uncaught_exception, failed_abort, jni_misuse,     unsafe_access,
		fault_in_vm,      bad_pointer,        by_signal,
	};
	struct evidence evidence = {report, crash, stack, depth, count_leading(stack, depth)};
	enum report_source source = report->capture.source;
	evidence.tool =
		source == SOURCE_TOMBSTONE ? "run it with HWASan or ASan" : "run it under ASan or Valgrind";
	const char *advice = NULL;
	for (size_t i = 0; !advice && i < ELEMENTS(rules); i++)
		advice = rules[i](&evidence);

	if (has_module(&evidence,
	               STRINGS("libcuda", "libcublas", "libcudnn", "libcufft", "libcusolver", "libcusparse",
	                       "libcurand", "libnccl", "libnvinfer", "libtorch_cuda")))
		return join(&evidence, advice, "A CUDA library is on the stack: try compute-sanitizer.");
	if (source == SOURCE_HS_ERR && !crash->core_file && !starts_with(crash->reason, "Out of Memory"))
		return join(&evidence, advice,
		            "Keep cores (ulimit -c unlimited): jhang explain gets whole stacks from one.");
	return advice;
}
