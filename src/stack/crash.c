#include "stack/crash.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "stack/query.h"
#include "stack/walk.h"

#define VM_ERROR_FUNCTIONS STRINGS("_ZN7VMError14report_and_die", "_ZN7VMError6report")

/* How a thread crashed. `frame` is the signal's trampoline, or the function that began to end the process. */
struct evidence {
	const struct stack_frame *frame;
	int signal;
	const char *reason;
	struct signal_frame saved;
	bool has_info;
	bool only_while_asleep; /* once the thread has run, this may be another fault */
};

static bool is_fault(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
}

/* The siginfo is believed only where it agrees with what the kernel saves for every handler. */
static bool info_matches_trap(const struct signal_frame *saved)
{
	if (saved->page_fault)
		return (saved->signal == SIGSEGV || saved->signal == SIGBUS) && saved->code > 0 &&
		       saved->address == saved->trap_address;
	return saved->signal == saved->trap_signal && saved->code > 0;
}

static bool reports_vm_error(const struct snapshot_thread *thread)
{
	return stack_find_native(thread, VM_ERROR_FUNCTIONS);
}

/* HotSpot lets its own code fault for null checks, safepoints and stack overflows, and deals with it. */
static bool may_be_deliberate(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                              const struct signal_frame *saved)
{
	return snapshot->vm && code_cache_holds(snapshot->vm, saved->registers.value[CPU_PC]) &&
	       !reports_vm_error(thread) && !stack_find_native(thread, STRINGS("abort"));
}

/* A loop can take one such fault again and again with equal registers, so a handler that runs proves nothing.
 * Nor does one that sleeps in HotSpot's ordinary handling, which only symbols tell from its error report. */
static bool sleeps_in_unknown_handler(const struct snapshot_thread *thread,
                                      const struct stack_frame *trampoline)
{
	for (const struct stack_frame *frame = thread->stack.items;
	     thread->state == 'S' && frame < trampoline; frame++) {
		const struct frame *call = stack_frame_calls(frame)->items[0];
		if (call->origin == ORIGIN_APPLICATION || (call->origin == ORIGIN_VM && !call->function))
			return true;
	}
	return false;
}

static bool find_in_signal_frame(struct snapshot *snapshot, const struct snapshot_thread *thread,
                                 const struct stack_frame *frame, struct evidence *ret)
{
	struct signal_frame saved;
	if (signal_frame_read(snapshot->target->memory, frame->base, &saved) < 0)
		return false;
	bool sent = saved.code == SI_USER || saved.code == SI_TKILL || saved.code == SI_QUEUE;
	/* A string instruction that an interrupt paused looks like a fault, but then the siginfo says which.
	 */
	bool other_signal = saved.signal > 0 && saved.signal < NSIG && !is_fault(saved.signal) &&
	                    saved.signal != SIGABRT && (saved.code < 0 || saved.code == SI_KERNEL);

	struct evidence found = {.frame = frame, .saved = saved};
	if (saved.trap_signal && !other_signal) {
		found.has_info = info_matches_trap(&saved);
		found.signal = found.has_info ? saved.signal : saved.trap_signal;
	} else if (sent && (is_fault(saved.signal) || saved.signal == SIGABRT)) {
		found.has_info = true;
		found.signal = saved.signal;
	}
	found.only_while_asleep = may_be_deliberate(snapshot, thread, &saved);
	if (!found.signal || (found.only_while_asleep && !sleeps_in_unknown_handler(thread, frame)))
		return false;
	*ret = found;
	return true;
}

static void find_in_function(const struct stack_frame *frame, struct evidence *found)
{
	const char *symbol = stack_frame_symbol(frame);
	const char *reason = NULL;
	if (starts_with_any(symbol,
	                    STRINGS("_ZSt9terminatev", "_ZSt11__terminate", "_ZN10__cxxabiv111__terminate")))
		reason = "uncaught C++ exception";
	else if (starts_with_any(symbol, STRINGS("__asan_report_", "__ubsan_handle_",
	                                         "_ZN6__asan19ScopedInErrorReport", "_ZN11__sanitizer3Die")))
		reason = "sanitizer report";
	else if (!(streq(symbol, "abort") && stack_frame_in_libc(frame)))
		return;
	/* The signal frame of the abort that this led to has the registers. */
	if (found->signal != SIGABRT)
		*found = (struct evidence){.signal = SIGABRT};
	found->frame = frame;
	found->reason = reason ?: found->reason;
}

/* In the words of an hs_err log. */
static const char *vm_error_reason(const struct snapshot_thread *thread)
{
	return stack_find_native(thread, STRINGS("_Z25report_java_out_of_memory")) ? "OutOfMemory encountered"
	       : stack_find_native(thread, STRINGS("_Z23report_vm_out_of_memory")) ? "Out of Memory Error"
	                                                                           : "Internal Error";
}

/* The outermost sign of a crash is its cause: a handler may well crash again, or abort. */
static struct evidence find_evidence(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	struct evidence found = {0};
	FOREACH (frame, thread->stack) {
		if (!frame->native)
			continue;
		if (frame->native->signal_return)
			find_in_signal_frame(snapshot, thread, frame, &found);
		else if (starts_with_any(stack_frame_symbol(frame), VM_ERROR_FUNCTIONS))
			found = (struct evidence){.frame = frame, .reason = vm_error_reason(thread)};
		else
			find_in_function(frame, &found);
	}
	return found;
}

uint64_t crash_mark(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	struct evidence found = find_evidence(snapshot, thread);
	if (!found.frame)
		return 0;
	uint64_t hash = hash_number(HASH_START, found.only_while_asleep ? thread->schedstat.runs : 0);
	/* With every register, so that a handler which is entered again and again does not count. */
	return hash_bytes(hash_number(hash, found.frame->base), found.saved.registers.value,
	                  sizeof(found.saved.registers.value));
}

static const char *signal_code_name(int signal, int code)
{
	static const char *const names[][10] = {
		[SIGSEGV] = {NULL, "SEGV_MAPERR", "SEGV_ACCERR", "SEGV_BNDERR", "SEGV_PKUERR"},
		[SIGBUS] = {NULL, "BUS_ADRALN", "BUS_ADRERR", "BUS_OBJERR", "BUS_MCEERR_AR", "BUS_MCEERR_AO"},
		[SIGILL] = {NULL, "ILL_ILLOPC", "ILL_ILLOPN", "ILL_ILLADR", "ILL_ILLTRP", "ILL_PRVOPC",
	                    "ILL_PRVREG", "ILL_COPROC", "ILL_BADSTK"},
		[SIGFPE] = {NULL, "FPE_INTDIV", "FPE_INTOVF", "FPE_FLTDIV", "FPE_FLTOVF", "FPE_FLTUND",
	                    "FPE_FLTRES", "FPE_FLTINV", "FPE_FLTSUB"},
	};
	switch (code) {
	case SI_USER:
		return "SI_USER";
	case SI_KERNEL:
		return "SI_KERNEL";
	case SI_QUEUE:
		return "SI_QUEUE";
	case SI_TKILL:
		return "SI_TKILL";
	default:
		return (size_t)signal < ELEMENTS(names) && (size_t)code < ELEMENTS(*names)
		               ? names[signal][code]
		               : NULL;
	}
}

/* What glibc printed before it aborted: a failed assert, or a damaged heap. */
static const char *abort_message(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	FOREACH (frame, thread->stack) {
		if (!streq(stack_frame_symbol(frame), "abort"))
			continue;
		struct memory *memory = snapshot->target->memory;
		uint64_t record = memory_u64(
			memory, module_export(&snapshot->modules, frame->native->module, "__abort_msg"));
		char text[512];
		if (memory_string(memory, record + sizeof(unsigned), text, sizeof(text)) > 0)
			return utf8_repair(&snapshot->report->arena, text, strcspn(text, "\n"));
	}
	return NULL;
}

/* A fault struck in the very next frame. An abort or a failed check is blamed on whoever asked for it. */
static const struct frame *frame_at_fault(const struct snapshot_thread *thread,
                                          const struct stack_frame *from, bool exact)
{
	for (const struct stack_frame *frame = from;
	     frame && frame < thread->stack.items + thread->stack.count; frame++) {
		const struct frame *call = stack_frame_calls(frame)->items[0];
		if (exact || (call->origin != ORIGIN_SYSTEM && !starts_with(call->function, "report_")))
			return call;
	}
	return NULL;
}

static struct crash *describe(struct snapshot *snapshot, const struct snapshot_thread *thread,
                              const struct evidence *found, const struct stack_frame *struck)
{
	struct arena *arena = &snapshot->report->arena;
	struct crash *crash = ARENA_NEW(arena, struct crash);
	const struct signal_frame *saved = &found->saved;
	crash->frame = frame_at_fault(thread, struck, is_fault(found->signal));
	crash->reason = (found->signal == SIGABRT ? abort_message(snapshot, thread) : NULL) ?: found->reason;
	if (found->signal)
		crash->signal = arena_printf(arena, "SIG%s", sigabbrev_np(found->signal));
	if (found->has_info)
		crash->code = signal_code_name(found->signal, saved->code);
	crash->has_fault_address =
		is_fault(found->signal) &&
		(found->has_info ? saved->code > 0 && saved->code != SI_KERNEL : saved->page_fault);
	if (crash->has_fault_address)
		crash->fault_address = found->has_info ? saved->address : saved->trap_address;

	if (saved->registers.known) {
		crash->registers.items = arena_alloc(arena, CPU_REGISTERS, sizeof(*crash->registers.items));
		crash->registers.count = CPU_REGISTERS;
		for (int i = 0; i < CPU_REGISTERS; i++)
			crash->registers.items[i] =
				(struct named_register){cpu_register_names[i], saved->registers.value[i]};
	}
	return crash;
}

struct crash *crash_read(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	struct evidence found = find_evidence(snapshot, thread);
	return found.frame ? describe(snapshot, thread, &found, found.frame + 1) : NULL;
}

/* If the kernel cannot push a handler's frame, it ends the process with a SIGSEGV that has no address. */
static bool left_no_room_for_handler(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                                     const siginfo_t *info)
{
	if (info->si_signo != SIGSEGV || info->si_code != SI_KERNEL)
		return false;
	uint64_t sp = thread->registers.value[CPU_SP];
	const struct mapping *at = maps_find(&snapshot->target->maps, sp);
	const struct mapping *below = maps_find(&snapshot->target->maps, sp - MEMORY_PAGE);
	return (at && !at->readable) || (below && !below->readable);
}

struct crash *crash_from_signal(struct snapshot *snapshot, const struct snapshot_thread *thread,
                                const siginfo_t *info)
{
	bool own_doing = info->si_code > 0 || info->si_pid == snapshot->target->pid;
	struct evidence found = find_evidence(snapshot, thread);
	bool has_earlier_cause =
		found.frame && (found.signal != info->si_signo || found.saved.registers.known);
	if (has_earlier_cause || !own_doing || !(is_fault(info->si_signo) || info->si_signo == SIGABRT))
		return crash_read(snapshot, thread);

	found.signal = info->si_signo;
	found.saved = (struct signal_frame){
		.registers = thread->registers, .code = info->si_code, .address = (uintptr_t)info->si_addr};
	found.has_info = true;
	if (left_no_room_for_handler(snapshot, thread, info))
		found.reason = "stack overflow, with no room left for a signal handler";
	return describe(snapshot, thread, &found, found.frame ? found.frame + 1 : thread->stack.items);
}
