#include "postmortem/dumps/judge/caveats.h"

#include "base/text.h"
#include "postmortem/dumps/judge/owners.h"

#define BETTER_DUMP "\"jcmd PID Thread.print -l\""
#define LIVE_DUMP "\"jhang PID\""

/* What the last dump's threads show of the gaps in it. */
struct gaps {
	size_t ownerless_monitors, ownerless_locks, ownerless_classes, native_locks;
	bool has_frames, has_states, has_virtual_threads, has_holder_in_native_code;
};

static bool is_in_own_native_method(const struct dump_thread *thread)
{
	const struct frame *top = thread->model.frames.count ? thread->model.frames.items[0] : NULL;
	return top && top->native_method && top->origin == ORIGIN_APPLICATION && !thread->model.wait;
}

static void count_ownerless(struct gaps *gaps, const struct dump_thread *thread)
{
	const struct wait *wait = thread->model.wait;
	if (!wait_has(wait, TRAIT_LOCK) || thread->owner || thread->model.role == ROLE_VM)
		return;
	if (wait->kind == WAIT_MONITOR)
		gaps->ownerless_monitors++;
	else if (wait->kind == WAIT_JAVA_LOCK)
		gaps->ownerless_locks++;
	else if (wait->kind == WAIT_CLASS_INIT)
		gaps->ownerless_classes++;
	else
		gaps->native_locks++;
}

static struct gaps find_gaps(const struct dump *dump)
{
	struct gaps gaps = {0};
	FOREACH (each, dump->threads) {
		const struct dump_thread *thread = *each;
		count_ownerless(&gaps, thread);
		gaps.has_frames |= thread->model.frames.count > 0;
		gaps.has_states |= thread->state != DUMP_STATE_UNKNOWN;
		gaps.has_virtual_threads |=
			thread->is_carrier || starts_with(thread->model.name, "VirtualThread-un");
		gaps.has_holder_in_native_code |= thread->owner && is_in_own_native_method(thread->owner);
	}
	return gaps;
}

static bool has_initialiser(const struct dump *dump)
{
	FOREACH (thread, dump->threads)
		FOREACH (frame, (*thread)->model.frames)
			if (ends_with((*frame)->function, CLASS_INITIALISER))
				return true;
	return false;
}

static void warn_of_damage(struct report *report, const struct history *history)
{
	const struct dump *last = history_last(history);
	if (dump_is_cut_short(last))
		report_warn_partial(report,
		                    "the dump is cut short, so threads and the locks that they hold may be "
		                    "missing; give all of it");
	if (last->damaged_lines)
		report_warn_partial(
			report,
			"%s of the dump could not be read, as when a terminal or a web page has changed them, or another "
			"process's lines are mixed in; give the dump as the JVM wrote it",
			text_count(&report->arena, last->damaged_lines, "line"));
	if (history->dropped_last)
		report_warn(
			report,
			"the last dump is cut short or has only some threads, so the report is on the one "
			"before");
	if (history->dropped_copies)
		report_warn(report, "a dump was given more than once, and counts once");
	if (last->has_other_encoding)
		report_warn(report,
		            "some names are not in UTF-8; to see them whole, convert the file, as with "
		            "\"iconv -f latin1 -t utf-8\"");
}

static bool has_cycle_seen_once(const struct report *report)
{
	_cleanup_(tid_set_done) struct tid_set members = {0};
	FOREACH (finding, report->findings)
		for (size_t i = 0; finding->kind == FINDING_DEADLOCK && i < finding->threads.count; i++)
			tid_set_add(&members, finding->threads.items[i]);
	FOREACH (thread, report->threads)
		if (thread->still_dumps < 2 && tid_set_has(&members, thread->tid))
			return true;
	return false;
}

static void warn_of_format(struct report *report, const struct dump *dump, const struct gaps *gaps)
{
	if (dump->format == DUMP_TO_FILE && !gaps->has_states)
		report_warn_partial(report,
		                    "before JDK 25, Thread.dump_to_file gives no locks and no states, so it "
		                    "cannot show a deadlock; take " BETTER_DUMP " too, or run " LIVE_DUMP);
	else if (dump->format == DUMP_FORCED && !gaps->has_states)
		report_warn_partial(report,
		                    "jstack -F gives no names and no monitors; if the JVM does not answer "
		                    "a plain jstack, run " LIVE_DUMP);
	else if (dump->format == DUMP_NATIVE)
		report_warn_partial(
			report, "native stacks show neither Java's locks nor who holds a native one; give "
				"a dump from " BETTER_DUMP " with them, or run " LIVE_DUMP);
	else if (!dump_is_of_one_instant(dump) && has_cycle_seen_once(report))
		report_warn(report,
		            "Thread.dump_to_file reads one thread after another; a later dump would confirm "
		            "that the cycle lasts");
	if (gaps->has_virtual_threads && dump->format != DUMP_TO_FILE)
		report_warn_partial(
			report,
			"the JVM has virtual threads, and this kind of dump leaves out all that have "
			"no carrier; \"jcmd PID Thread.dump_to_file FILE\" and " LIVE_DUMP " show them");
	if ((dump->format == DUMP_MXBEAN || dump->format == DUMP_TO_FILE) && has_initialiser(dump))
		report_warn_partial(
			report,
			"a class's initialiser is running, and this kind of dump does not show who waits "
			"for one; take " BETTER_DUMP " too, or run " LIVE_DUMP);
	if (!gaps->has_frames)
		report_warn_partial(
			report, "no thread has a stack; if the dump has stacks, give it as the JVM wrote it");
	if (dump->fatal_signal)
		report_warn(
			report,
			"gdb says that the process ended by %s; for a report on that, give the core itself",
			dump->fatal_signal);
}

static const char *why_locks_lack_owners(const struct dump *dump)
{
	if (dump->format == DUMP_ANDROID)
		return "Android does not record it";
	if (dump->format == DUMP_TO_FILE || (dump->format == DUMP_HOTSPOT && !dump->lists_synchronizers))
		return "take the dump with " BETTER_DUMP ", or run " LIVE_DUMP;
	return "readers may hold it, or a thread that has ended, or nobody just then; " LIVE_DUMP " can tell";
}

static void warn_of_owners(struct report *report, const struct history *history, const struct gaps *gaps)
{
	const struct dump *dump = history_last(history);
	if (gaps->ownerless_locks)
		report_warn_partial(report,
		                    "a java.util.concurrent lock is wanted whose owner is not shown: %s",
		                    why_locks_lack_owners(dump));
	if (gaps->ownerless_monitors)
		report_warn_partial(report,
		                    "a monitor is wanted whose owner is not shown: it may just have been "
		                    "released, or its owner may be missing from the dump");
	if (gaps->ownerless_classes)
		report_warn_partial(
			report, "a thread waits for a class's initialiser, and the dump does not show who "
				"runs that; " LIVE_DUMP " does");
	if (gaps->native_locks && dump->format != DUMP_NATIVE)
		report_warn_partial(report,
		                    "a native lock is wanted, and no stack shows who holds one, so a cycle "
		                    "through it stays hidden%s",
		                    dump->format == DUMP_ANDROID ? ""
		                                                 : "; " LIVE_DUMP
		                                                   " reads the owner, as does a core");
	if (gaps->has_holder_in_native_code && !history->has_native_stacks)
		report_warn_partial(
			report,
			"a lock's owner is in native code, where a Java dump cannot see what it waits "
			"for; give the output of \"eu-stack -p PID\" with it, or run " LIVE_DUMP);
}

static void warn_of_pools(struct report *report)
{
	FOREACH (note, report->notes)
		if (cause_is_of_pool(note->cause))
			report_warn_partial(
				report,
				"a dump shows neither what a pool has queued nor who holds what it has "
				"lent, so it cannot tell a stuck pool from a busy one; " LIVE_DUMP " can");
}

static void warn_of_past_deadlock(struct report *report, const struct history *history)
{
	/* Its note says why it is no deadlock. */
	if (dump_has_stuck_threads(history_last(history))) {
		report->capture.partial |= !report->findings.count;
		return;
	}
	for (size_t i = history->dumps.count - 1; i-- > 0;)
		if (dump_has_stuck_threads(history->dumps.items[i])) {
			report_warn_partial(
				report,
				"dump %zu of %zu has a cycle of waits that the last does not have; give "
				"that dump alone to see it",
				i + 1, history->dumps.count);
			return;
		}
}

static void warn_of_no_window(struct report *report, const struct history *history)
{
	const char *cure = "take three, 5s apart, and give them together; or run " LIVE_DUMP
			   ", which also sees native locks, the queues of pools and the collector";
	if (history_last(history)->format == DUMP_ANDROID)
		cure = "compare it with other traces of the same ANR";
	if (history->dumps.count == 1)
		report_warn(report, "one dump cannot tell a short wait from a stall: %s", cure);
	else if (!history->has_times)
		report_warn(
			report,
			"not every dump gives its time, so they were taken in the order given, and no wait "
			"is called a stall; put a line such as \"2025-01-31 12:00:00\" above each");
	else
		report_warn(report, "the dumps are too few or too close to show a stall: %s", cure);
}

void caveats_add(struct report *report, const struct history *history, bool has_window, bool has_java_beside)
{
	const struct dump *last = history_last(history);
	struct gaps gaps = find_gaps(last);
	warn_of_damage(report, history);
	if (last->format == DUMP_NATIVE && has_java_beside)
		report_warn(
			report,
			"these stacks fit no Java dump: to be joined, both must have the kernel's thread ids, "
			"from one process, and be taken inside its container if it has one");
	warn_of_format(report, last, &gaps);
	warn_of_owners(report, history, &gaps);
	if (report_exit_status(report) == EXIT_GRAVE)
		return;
	warn_of_pools(report);
	warn_of_past_deadlock(report, history);
	if (!has_window && last->format != DUMP_NATIVE)
		warn_of_no_window(report, history);
}
