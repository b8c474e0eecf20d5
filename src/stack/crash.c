#include "stack/crash.h"

#include "arch/arch.h"
#include "base/hash.h"
#include "base/missing.h"
#include "base/text.h"
#include "hotspot/functions.h"
#include "stack/query.h"

/* A fault this near to the stack pointer is a stack overflow. */
#define STACK_GUARD_REACH (16 * MEMORY_PAGE)

/* How a thread crashed. `frame` is the signal's trampoline, or the function that began to end the process. */
struct evidence {
	const struct stack_frame *frame;
	int signal;
	const char *reason;
	struct signal_frame saved;
	bool has_info;
	bool may_return;        /* nothing but a handler's frame shows it */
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

static bool hit_protected_page(const struct snapshot *snapshot, const struct signal_frame *saved)
{
	if (info_matches_trap(saved))
		return saved->signal == SIGSEGV && saved->code == SEGV_ACCERR;
	/* The handler asked for no siginfo. Anonymous memory that is mapped faults for no other reason. */
	const struct mapping *mapping = maps_find(&snapshot->target->maps, saved->trap_address);
	return saved->page_fault && mapping && !mapping->path;
}

static bool reports_vm_error(const struct snapshot_thread *thread)
{
	return stack_find_native(thread, vm_functions_reporting_error);
}

/* Collectors and pagers protect memory to learn when it is touched. Nobody does that to a binary's constants,
 * or to the guard of a stack. */
static bool hit_watched_page(struct snapshot *snapshot, const struct signal_frame *saved)
{
	uint64_t sp = saved->registers.value[CPU_SP], address = saved->trap_address;
	return hit_protected_page(snapshot, saved) && !modules_find(&snapshot->modules, address) &&
	       MAX(sp, address) - MIN(sp, address) > STACK_GUARD_REACH;
}

/* HotSpot lets its generated code fault for null checks, safepoints and stack overflows. JDK 8 also protects
 * a page that its C++ code writes to, to order memory. */
static bool may_be_deliberate(struct snapshot *snapshot, const struct snapshot_thread *thread,
                              const struct signal_frame *saved)
{
	if (reports_vm_error(thread) || stack_find_native(thread, STRINGS("abort")))
		return false;
	if (target_is_live(snapshot->target) && hit_watched_page(snapshot, saved))
		return true;
	if (!snapshot->vm)
		return false;
	uint64_t pc = saved->registers.value[CPU_PC];
	return code_cache_holds(snapshot->vm, pc) ||
	       (hit_protected_page(snapshot, saved) &&
	        modules_find(&snapshot->modules, pc) == snapshot->vm->libjvm);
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
	if (signal_frame_read(snapshot->target->memory, stack_frame_base(thread, frame), &saved) < 0)
		return false;
	bool sent =
		saved.was_sent && (saved.code == SI_USER || saved.code == SI_TKILL || saved.code == SI_QUEUE);
	/* A string instruction that an interrupt paused looks like a fault, but then the siginfo says which.
	 */
	bool other_signal = saved.signal > 0 && saved.signal < NSIG && !is_fault(saved.signal) &&
	                    saved.signal != SIGABRT && saved.was_sent && saved.code != SI_USER;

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

/* By default UBSan prints its report and lets the program go on, and ASan can be built to. */
static bool is_recovering_sanitizer_function(const char *symbol)
{
	if (starts_with(symbol, "__ubsan_handle_"))
		return !contains_any(symbol, STRINGS("_abort", "_builtin_unreachable", "_missing_return"));
	return starts_with(symbol, "__asan_report_") && ends_with(symbol, "_noabort");
}

static bool has_given_up(const struct snapshot_thread *thread)
{
	return stack_find_native(thread, STRINGS("_ZN11__sanitizer3Die", "abort"));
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

static const char *vm_error_reason(const struct snapshot_thread *thread)
{
	const struct vm_error_cause *cause = vm_error_causes;
	while (cause->function && !stack_find_native(thread, STRINGS(cause->function)))
		cause++;
	return cause->reason;
}

/* The outermost sign of a crash is its cause: a handler may well crash again, or abort. */
static struct evidence find_evidence(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	struct evidence found = {0};
	bool ends_process = false;
	FOREACH (frame, thread->stack) {
		const char *symbol = stack_frame_symbol(frame);
		if (!frame->native)
			continue;
		if (frame->native->signal_return)
			find_in_signal_frame(snapshot, thread, frame, &found);
		else if (starts_with_any(symbol, vm_functions_reporting_error))
			found = (struct evidence){.frame = frame, .reason = vm_error_reason(thread)};
		else
			find_in_function(frame, &found);
		if (is_recovering_sanitizer_function(symbol) && !has_given_up(thread))
			found = (struct evidence){0};
		ends_process |= found.frame == frame && !frame->native->signal_return;
	}
	found.may_return = found.frame && !ends_process;
	return found;
}

bool crash_may_show_in_frames(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	FOREACH (frame, thread->stack)
		if (frame->native && frame->native->signal_return)
			return true;
	return find_evidence(snapshot, thread).frame;
}

static uint64_t hash_interrupted_stack(struct snapshot *snapshot, const struct snapshot_thread *thread,
                                       const struct signal_frame *saved)
{
	uint8_t bytes[MEMORY_PAGE];
	uint64_t sp = saved->registers.value[CPU_SP];
	uint64_t end = stack_frame_base(thread, &thread->stack.items[thread->stack.count - 1]);
	size_t size = end > sp ? MIN(end - sp, sizeof(bytes)) : 0;
	if (memory_read(snapshot->target->memory, sp, bytes, size) < 0)
		return 0;
	return hash_bytes(HASH_START, bytes, size);
}

struct crash_signs crash_signs(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	struct evidence found = find_evidence(snapshot, thread);
	if (!found.frame)
		return (struct crash_signs){0};
	uint64_t hash = hash_number(HASH_START, found.only_while_asleep ? thread->schedstat.runs : 0);
	return (struct crash_signs){
		/* With every register, so that a handler which is entered again and again does not count. */
		.mark = hash_bytes(hash_number(hash, stack_frame_base(thread, found.frame)),
	                           found.saved.registers.value, sizeof(found.saved.registers.value)),
		.may_return = found.may_return,
		.locals = found.may_return ? hash_interrupted_stack(snapshot, thread, &found.saved) : 0,
	};
}

static const char *signal_code_name(int signal, int code)
{
	static const char *const names[][10] = {
		[SIGSEGV] = {NULL, "SEGV_MAPERR", "SEGV_ACCERR", "SEGV_BNDERR", "SEGV_PKUERR"},
		[SIGBUS] = {NULL, "BUS_ADRALN", "BUS_ADRERR", "BUS_OBJERR", "BUS_MCEERR_AR", "BUS_MCEERR_AO"},
		[SIGILL] = {NULL, "ILL_ILLOPC", "ILL_ILLOPN", "ILL_ILLADR", "ILL_ILLTRP", "ILL_PRVOPC",
	                    "ILL_PRVREG", "ILL_COPROC", "ILL_BADSTK"},
		[SIGTRAP] = {NULL, "TRAP_BRKPT"},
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

/* A fault struck in the very next frame. An abort or a failed check is blamed on whoever asked for it. */
static const struct frame *frame_at_fault(const struct snapshot_thread *thread,
                                          const struct stack_frame *from, bool exact)
{
	for (const struct stack_frame *frame = from;
	     frame && frame < thread->stack.items + thread->stack.count; frame++) {
		const struct frame *call = stack_frame_calls(frame)->items[0];
		if (exact || (call->origin != ORIGIN_SYSTEM && !vm_function_passes_on_error(call->function)))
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
	crash->reason = found->reason;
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
	/* __builtin_trap raises SIGTRAP on AArch64. Profilers handle that one, so it counts only once it has
	 * killed. */
	bool is_crash = is_fault(info->si_signo) || info->si_signo == SIGABRT ||
	                (info->si_signo == SIGTRAP && info->si_code == TRAP_BRKPT);
	if (has_earlier_cause || !own_doing || !is_crash)
		return crash_read(snapshot, thread);

	found.signal = info->si_signo;
	found.saved = (struct signal_frame){
		.registers = thread->registers, .code = info->si_code, .address = (uintptr_t)info->si_addr};
	found.has_info = true;
	if (left_no_room_for_handler(snapshot, thread, info))
		found.reason = "stack overflow, with no room left for a signal handler";
	return describe(snapshot, thread, &found, found.frame ? found.frame + 1 : thread->stack.items);
}
