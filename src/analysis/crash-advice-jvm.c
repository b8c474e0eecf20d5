#include "analysis/crash-advice-jvm.h"

#include <ctype.h>

#include "base/text.h"

static bool is_failed_check(const struct crash_evidence *evidence)
{
	return starts_with(evidence->crash->reason, "Internal Error");
}

static bool is_fault_in_vm(const struct crash_evidence *evidence)
{
	const struct frame *top = evidence->crash->frame;
	return evidence_is_signal(evidence, "SIGSEGV") && top &&
	       (top->kind == FRAME_JAVA || frame_is_in_vm(top));
}

const char *advise_on_no_threads_left(const struct crash_evidence *evidence)
{
	const char *reason = evidence->crash->reason;
	bool could_not_start =
		contains(strstr(reason ?: "", "Cannot create "), "thread") ||
		contains_any(reason,
	                     STRINGS("unable to create native thread", "unable to create new native thread",
	                             "thread constructor failed", "pthread_create failed"));
	if (!could_not_start &&
	    !(starts_with(reason, "Out of Memory") &&
	      crashed_in_function(evidence->stack,
	                          STRINGS("WorkerManager::add_workers", "GCTaskThread::GCTaskThread"))))
		return NULL;
	if (evidence->crash->other_system || evidence->report->capture.source == SOURCE_TOMBSTONE)
		return "A thread could not be started: look for a leak of threads, and for a lack of memory for their stacks.";
	return "A thread could not be started, which is mostly a limit on tasks and not a lack of memory: compare the number of threads with ulimit -u, the cgroup's pids.max and the unit's TasksMax. "
	       "If it happens at every start in a container, an old seccomp profile may refuse clone3.";
}

const char *advise_on_out_of_memory(const struct crash_evidence *evidence)
{
	const char *reason = evidence->crash->reason;
	if (starts_with(reason, "Out of Memory"))
		return "The system refused the JVM memory: compare -Xmx and the number of threads with the host's or container's limits, and use -XX:NativeMemoryTracking=summary.";
	if (contains(reason, "OutOfMemory encountered"))
		return "The JVM ran out of Java memory and was told to crash on that: use -XX:+HeapDumpOnOutOfMemoryError to see what fills it.";
	return NULL;
}

/* Emulators get memory ordering and code that changes itself wrong, and the JVM leans on both. */
const char *advise_on_emulator(const struct crash_evidence *evidence)
{
	bool is_raw_access = crashed_in_function(evidence->stack, STRINGS("Unsafe_", "jni_"));
	if (!evidence->crash->emulator || is_raw_access ||
	    !(is_failed_check(evidence) || is_fault_in_vm(evidence) ||
	      evidence_is_signal(evidence, "SIGILL")))
		return NULL;
	return advise(
		evidence,
		"The JVM ran under an emulator (%s), which is the likeliest cause: use a JDK or an image that is built for the host's own CPU.",
		evidence->crash->emulator);
}

/* The start of a name that -XX:CompileCommand can parse, and that is the same in the next run. A hidden class
 * has its address after a slash, and a lambda's has a serial number before that. */
static int stable_length(const char *name, const char *end)
{
	if (equals_any(name, STRINGS("<init>", "<clinit>")))
		return (int)strlen(name);
	const char *at = name, *lambda = strstr(name, "$$Lambda");
	if (lambda)
		end = MIN(end, lambda + strlen("$$Lambda"));
	while (at < end && (isalnum((unsigned char)*at) || !isascii(*at) || strchr("$_-.", *at)))
		at++;
	return (int)(at - name);
}

/* NULL if it would not be limited to a class. */
static const char *pattern_of_method(const struct crash_evidence *evidence, const char *method)
{
	const char *class_end = method ? strstr(method, "::") ?: strrchr(method, '.') : NULL;
	if (!class_end)
		return NULL;
	const char *name = starts_with(class_end, "::") ?: class_end + 1;
	int class_length = stable_length(method, class_end), length = stable_length(name, strchr(name, '\0'));
	if (!class_length || !*name)
		return NULL;
	return advise(evidence, "%.*s%s::%.*s%s", class_length, method,
	              method + class_length < class_end ? "*" : "", length, name, name[length] ? "*" : "");
}

/* A file that changes under the JVM, or a heap that others have damaged, strikes any of its threads. */
const char *advise_on_compiler_bug(const struct crash_evidence *evidence)
{
	const char *method = evidence->crash->compiled_method;
	if (evidence_is_signal(evidence, "SIGBUS") || evidence_shows_damaged_heap(evidence) ||
	    !crashed_in_compiler(evidence->stack))
		return NULL;
	const char *pattern = pattern_of_method(evidence, method);
	if (!pattern)
		return "The JIT compiler crashed, which is a bug in the JVM: try the latest update of this JDK. Until then, -XX:CompileCommand=exclude takes the method that a whole hs_err log names under \"Current CompileTask\".";
	return advise(
		evidence,
		"The JIT compiler crashed on %s, which is a bug in the JVM: run with '-XX:CompileCommand=exclude,%s' to get past it, and try the latest update of this JDK.",
		method, pattern);
}

const char *advise_on_vm_check(const struct crash_evidence *evidence)
{
	if (!is_failed_check(evidence))
		return NULL;
	return "One of the JVM's own checks failed: try the latest update of this JDK, and -Xcheck:jni if native code is loaded.";
}

const char *advise_on_replaced_jar(const struct crash_evidence *evidence)
{
	if (!(evidence_is_signal(evidence, "SIGBUS") || evidence_is_signal(evidence, "SIGSEGV")) ||
	    evidence_is_near_null(evidence) || !crashed_in_jar(evidence->stack))
		return NULL;
	return "The fault is in reading a jar or zip file that is mapped, so it was probably overwritten or truncated while the JVM had it open: "
	       "replace such a file by renaming a new one over it, or stop the JVM first. On JDK 8, -Dsun.zip.disableMemoryMapping=true avoids the crash.";
}

const char *advise_on_fault_in_vm(const struct crash_evidence *evidence)
{
	if (!is_fault_in_vm(evidence))
		return NULL;
	return advise(
		evidence,
		"The fault is in %s%s, so either native code or Unsafe damaged its memory, or the JVM has a bug: run with -Xcheck:jni, and try the latest update of this JDK.",
		evidence->crash->frame->kind == FRAME_JAVA ? "Java code" : "the JVM itself",
		evidence_is_near_null(evidence) ? ", at a near-null address" : "");
}
