#include "analysis/death.h"

#include <signal.h>

#include "analysis/fingerprint.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/timespan.h"

/* How much of a limit a heap can take and still leave room for the rest of a JVM. */
#define HEAP_SHARE_PERCENT 75
#define NEAR_LIMIT_PERCENT 80

#define say(report, ...) arena_printf(&(report)->arena, __VA_ARGS__)

static const struct crash_signal {
	int number;
	const char *name, *meaning;
	const char *in_jvm; /* why HotSpot may have left no log */
} crash_signals[] = {
	{SIGABRT, "SIGABRT",
         "Native code called abort(), as after a failed assert, a damaged malloc heap or an uncaught C++ exception, or a watchdog sent the signal.",
         "A JVM also ends so after a crash whose log it could not save, and then prints that log."},
	{SIGSEGV, "SIGSEGV", "Native code used a bad pointer.",
         "A JVM writes no log if a native stack overflowed, or a library replaced its signal handler."},
	{SIGBUS, "SIGBUS", "A mapped file was cut short, or its disk is full.",
         "A JVM writes no log if a library replaced its signal handler."},
	{SIGILL, "SIGILL", "Native code was built for a newer CPU, or reached a trap.",
         "A JVM writes no log if a library replaced its signal handler."},
	{SIGFPE, "SIGFPE", "Native code divided an integer by zero.",
         "A JVM writes no log if a library replaced its signal handler."},
	{SIGTRAP, "SIGTRAP",
         "Native code reached a breakpoint or a trap, as some libraries do when a check fails."},
	{SIGSYS, "SIGSYS",
         "A seccomp filter, such as SystemCallFilter=, forbade a system call; the kernel's log has its number."},
	{SIGXCPU, "SIGXCPU", "The process used up its limit on CPU time (ulimit -t, LimitCPU=)."},
	{SIGXFSZ, "SIGXFSZ", "A file outgrew the limit on its size (ulimit -f, LimitFSIZE=)."},
};

static const struct crash_signal *find_signal(int number)
{
	for (size_t i = 0; i < ELEMENTS(crash_signals); i++)
		if (crash_signals[i].number == number)
			return &crash_signals[i];
	return NULL;
}

bool signal_is_crash(int signal)
{
	return find_signal(signal);
}

/* A scope is named anew for each run. */
static const char *service_of(const struct process_info *process)
{
	return ends_with(process->unit, ".service") ? process->unit : NULL;
}

/* With no stack to tell one bug from another, it stands for this kind of death in this program. Many programs
 * are an app.jar, so a pod's container counts too, and a service without the name of its instance. */
static uint64_t hash_death(const struct process_info *process, const char *how)
{
	const char *service = path_basename(service_of(process)) ?: "";
	uint64_t hash = hash_string(hash_string(HASH_START, "death"), how);
	hash = hash_string(hash, process->main_class ?: path_basename(process->exe));
	if (process->place.pod)
		return hash_string(hash_string(hash, process->place.namespace), process->place.container);
	return hash_bytes(hash, service, strcspn(service, "@"));
}

static struct finding *add_finding(struct report *report, const char *signal)
{
	struct finding finding = {
		.kind = FINDING_CRASH,
		.fingerprint = fingerprint_text(&report->arena, hash_death(&report->process, signal)),
		.crash = ARENA_NEW(&report->arena, struct crash),
	};
	finding.crash->signal = signal;
	report->capture.source = SOURCE_EXIT;
	return VECTOR_ADD(&report->findings, finding);
}

static const char *where_stderr_is(struct report *report)
{
	const struct placement *place = &report->process.place;
	if (place->pod && place->namespace)
		return say(report, " (kubectl logs --previous -n %s %s)", place->namespace, place->pod);
	if (place->container)
		return ", in the container's log";
	const char *service = service_of(&report->process);
	return service && !contains(service, "/") ? say(report, " (journalctl -u %.80s)", service) : "";
}

static const char *core_advice(struct report *report, const struct core_trace *core)
{
	if (core->file && core->goes_to_systemd)
		return say(report, "For the stacks, run: coredumpctl dump %d | jhang explain -",
		           report->process.pid);
	if (core->file)
		return "For the stacks, run jhang explain on the core.";
	if (core->goes_to_systemd && core->dumped)
		return say(
			report,
			"If systemd-coredump has kept the core, this gives the stacks: coredumpctl dump %d | jhang explain -",
			report->process.pid);
	if (core->dumped)
		return say(report, "A core went to \"%.80s\" (kernel.core_pattern): run jhang explain on it.",
		           core->pattern ?: "");
	return "No core was found. Allow one (ulimit -c unlimited, LimitCORE=infinity), and jhang explain gets the stacks from it next time.";
}

void death_add_crash(struct report *report, int signal, bool is_jvm, const struct core_trace *core)
{
	const struct crash_signal *known = find_signal(signal);
	struct finding *finding = add_finding(report, known->name);
	finding->crash->core_file = core->file;
	finding->summary =
		say(report, "%s ended the process%s%s", known->name,
	            is_jvm ? ", and no hs_err log was found" : "", core->file ? "; it left a core" : "");
	const char *meaning = is_jvm && known->in_jvm ? say(report, "%s %s", known->meaning, known->in_jvm)
	                                              : known->meaning;
	finding->advice = say(report, "%s Read the end of its standard error and output%s. %s", meaning,
	                      where_stderr_is(report), core_advice(report, core));
}

static const char *in_mib(struct report *report, uint64_t bytes)
{
	return say(report, "%ju MiB", (uintmax_t)(bytes / MIB));
}

static const char *age(struct report *report, uint64_t age_us)
{
	return age_us ? say(report, "%s before", timespan_format(MAX(age_us, MSEC)).text) : "at the kill";
}

static const char *oom_summary(struct report *report, const struct oom *oom)
{
	const struct process_info *process = &report->process;
	const char *text =
		say(report, "%skilled for memory%s: %s resident (%s)", oom->probable ? "probably " : "",
	            oom->scope == OOM_SCOPE_MACHINE ? ", as the machine ran out" : "",
	            in_mib(report, oom->resident), age(report, oom->resident_age_us));
	if (oom->limit)
		text = say(report, "%s, cgroup limit %s", text, in_mib(report, oom->limit));
	if (process->heap_used)
		text = say(report, "%s, heap %ju of at most %s (%s)", text,
		           (uintmax_t)howmany(process->heap_used, MIB), in_mib(report, process->heap_max),
		           age(report, oom->heap_age_us));
	else if (process->heap_max)
		text = say(report, "%s, heap at most %s", text, in_mib(report, process->heap_max));
	return text;
}

static const char *oom_advice(struct report *report, const struct oom *oom)
{
	static const char *const native_hint =
		"look at direct buffers, threads and native libraries, with -XX:NativeMemoryTracking=summary";
	uint64_t heap_max = report->process.heap_max, heap_share = oom->limit / 100 * HEAP_SHARE_PERCENT;
	if (oom->scope == OOM_SCOPE_MACHINE || (!oom->limit && oom->scope != OOM_SCOPE_CGROUP))
		return say(
			report,
			"%s ran out of memory, and the process that the kernel chose need not be the one that grew. Its log (journalctl -k) lists them all. Give each a limit, so that together they fit.",
			oom->scope ? "The machine" : "Its cgroup has no limit, so most likely the machine");
	if (!oom->limit)
		return "Its cgroup reached its limit: see the kernel's log (journalctl -k), and raise MemoryMax= or the container's limit.";
	if (heap_max > heap_share + MIB)
		return say(
			report,
			"The heap may grow to %s, and the limit of %s must also hold threads, code and native memory. Lower -Xmx to %s or less, or raise the limit to %s or more.",
			in_mib(report, heap_max), in_mib(report, oom->limit), in_mib(report, heap_share),
			in_mib(report, heap_max / HEAP_SHARE_PERCENT * 100));
	if (oom->resident < oom->limit / 100 * NEAR_LIMIT_PERCENT)
		return say(
			report,
			"The process was well below the limit of %s. Other processes or tmpfs files under that limit took the rest%s. The kernel's log (journalctl -k) says what was in use.",
			in_mib(report, oom->limit),
			oom->scope ? "" : ", or it grew fast after it was measured, or the machine ran out");
	if (!heap_max)
		return say(report, "The process filled its limit of %s: raise that, or look for a leak.",
		           in_mib(report, oom->limit));
	return say(
		report,
		"The heap fits the limit, and at least %s lay outside it. Raise the limit, and if that part keeps growing, %s.",
		in_mib(report, oom->resident - MIN(heap_max, oom->resident)), native_hint);
}

void death_add_oom(struct report *report, const struct oom *oom)
{
	report->oom = arena_copy(&report->arena, oom, 1, sizeof(*oom));
	struct finding *finding = add_finding(report, "SIGKILL");
	finding->summary = oom_summary(report, oom);
	finding->advice = oom_advice(report, oom);
	if (oom->probable)
		report_warn(
			report,
			"SIGKILL ended the process just as the kernel killed one in its cgroup for memory. "
			"The kernel's log (dmesg) names the victim, but jhang could not find it there");
}
