/* The format of jstack's thread dumps. What jstack has no line for starts with "- ", like its own notes on
 * locks, which the programs that read these dumps pass over if they do not know them. */
#include <inttypes.h>
#include <time.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"
#include "model/idioms.h"
#include "report/formats.h"
#include "report/page.h"

#define ADDRESS "0x%016" PRIx64

static void put_line(struct page *page, const char *indent, const char *text)
{
	fputs(indent, page->out);
	fputs_printable(text, page->out);
	page_end_line(page);
}
#define line(page, indent, ...) put_line(page, indent, arena_printf(&(page)->outline.arena, __VA_ARGS__))

static const char *class_of(const char *object)
{
	return object ?: "java.lang.Object";
}

/* NULL for a wait that jstack says nothing of. */
static const char *java_wait_words(const struct thread *thread)
{
	const struct wait *wait = thread->wait;
	if (!wait || !wait->address)
		return NULL;
	bool joins_in_native_code =
		wait->kind == WAIT_JOIN && !contains(thread->java_state, "object monitor");
	return joins_in_native_code ? NULL : wait_traits(wait->kind)->jstack_words;
}

static void print_wait(struct page *page, const struct thread *thread)
{
	const struct wait *wait = thread->wait;
	const char *words = java_wait_words(thread);
	if (words)
		line(page, "\t", "- %s <" ADDRESS "> (a %s)", words, wait->address,
		     wait->kind == WAIT_JOIN ? "java.lang.Thread" : class_of(wait->object));
	else if (wait && wait->kind == WAIT_CLASS_INIT && wait->object)
		line(page, "\t", "- waiting on the Class initialization monitor for %s", wait->object);
	if (!wait || words || wait->kind == WAIT_SLEEP)
		return;
	const char *activity = phrase_activity(&page->outline, (struct thread_set){&thread, 1});
	line(page, "\t", "- %s%s", activity, phrase_ownership(&page->outline, wait));
}

static void print_frame(struct page *page, const struct frame *frame)
{
	const char *location = phrase_location(&page->outline, frame);
	if (frame->kind == FRAME_JAVA && frame->native_method)
		line(page, "\t", "at %s(Native Method)", FRAME_LABEL(frame));
	else if (frame->kind == FRAME_JAVA)
		line(page, "\t", "at %s(%s)", FRAME_LABEL(frame), *location ? location : "Unknown Source");
	else if (*location)
		line(page, "\t", "- native %s (%s)", phrase_function(&page->outline, frame), location);
	else
		line(page, "\t", "- native %s", phrase_function(&page->outline, frame));
}

static void print_holds(struct page *page, const struct held_link *link)
{
	for (; link; link = link->next)
		line(page, "\t", "- locked <" ADDRESS "> (a %s)", link->held->address,
		     class_of(link->held->object));
}

/* Readers expect every Java frame, and the wait just below the first. This is the text around the wait. */
struct stack_text {
	char *text;
	size_t size, wait_at;
};

static struct stack_text word_stack(struct page *page, const struct thread *thread)
{
	_cleanup_(freep) unsigned *indexes = xcalloc(thread->frames.count, sizeof(*indexes));
	struct frame_selection shown = {indexes};
	outline_select_frames(&page->outline, thread, &shown);
	_cleanup_(map_done) struct map holds = {0};
	index_holds(thread, &holds);

	struct stack_text stack = {0};
	FILE *out = TAKE(page->out, open_memstream(&stack.text, &stack.size));
	if (!page->out)
		out_of_memory();
	for (size_t i = 0, next_shown = 0; i < thread->frames.count; i++) {
		const struct frame *frame = thread->frames.items[i];
		if (next_shown < shown.count && shown.items[next_shown] == i)
			next_shown++;
		else if (frame->kind != FRAME_JAVA)
			continue;
		print_frame(page, frame);
		if (frame->kind == FRAME_JAVA && !stack.wait_at)
			stack.wait_at = ftell(page->out);
		print_holds(page, map_get(&holds, i));
	}
	stack.wait_at = stack.wait_at ?: (size_t)ftell(page->out);
	print_holds(page, map_get(&holds, -1));
	if (fclose(TAKE(page->out, out)) != 0)
		out_of_memory();
	return stack;
}

/* Threads that share their list of frames mostly show the same text, which is then worded once. */
static const struct stack_text *stack_text(struct page *page, const struct thread *thread)
{
	uint64_t key = hash_mix(outline_selection_key(&page->outline, thread),
	                        thread->holds.count ? (uintptr_t)thread : 0);
	struct stack_text *stack;
	if (MAP_RECALL(&page->outline.stack_texts, key, stack))
		return stack;
	*stack = word_stack(page, thread);
	free(TAKE(stack->text, arena_strdup(&page->outline.arena, stack->text)));
	return stack;
}

static void print_stack(struct page *page, const struct thread *thread)
{
	const struct stack_text *stack = stack_text(page, thread);
	fwrite(stack->text, 1, stack->wait_at, page->out);
	print_wait(page, thread);
	fwrite(stack->text + stack->wait_at, 1, stack->size - stack->wait_at, page->out);
	if (thread->stack_note)
		line(page, "\t", "- note: %s", thread->stack_note);
}

static const char *condition_of(const struct thread *thread)
{
	if (starts_with(thread->java_state, "BLOCKED"))
		return "waiting for monitor entry";
	if (contains(thread->java_state, "object monitor"))
		return "in Object.wait()";
	return starts_with(thread->java_state, "RUNNABLE") || !thread->wait ? "runnable"
	                                                                    : "waiting on condition";
}

/* jstack's tid is an address in the VM that only has to be unique, so the kernel's tid stands in for it. */
static void print_header(struct page *page, const struct thread *thread)
{
	const char *name = thread_runs_periodic_tasks(thread) ? "VM Periodic Task Thread" : thread->name;
	page_printf(page, STYLE_PLAIN, "\"%s\" ", name ?: "");
	if (thread->java_id)
		fprintf(page->out, "#%" PRIu64 " ", thread->java_id);
	if (thread->daemon)
		fputs("daemon ", page->out);
	if (thread->priority)
		fprintf(page->out, "prio=%d ", thread->priority);
	fprintf(page->out, "os_prio=0 tid=" ADDRESS " nid=0x%x %s%s\n", (uint64_t)thread->tid,
	        (unsigned)thread->tid, condition_of(thread),
	        thread->java_state ? "  [0x0000000000000000]" : "");
	if (thread->java_state)
		line(page, "   ", "java.lang.Thread.State: %s", thread->java_state);
	if (streq(thread->state, STATE_UNMOUNTED))
		put_line(page, "   ", "Unmounted virtual thread");
	if (thread->virtual_thread)
		line(page, "   ", "Carrying virtual thread \"%s\"", thread->virtual_thread);
}

/* The java.util.concurrent locks that a thread is known to own, because another waits for them. */
struct owned_lock {
	const struct wait *wait;
	struct owned_lock *next;
};

static void find_owned_locks(const struct report *report, struct map *by_owner)
{
	_cleanup_(map_done) struct map seen = {0};
	FOREACH (thread, report->threads) {
		const struct wait *wait = thread->wait;
		if (!wait || wait->kind != WAIT_JAVA_LOCK || wait->owner_state != OWNER_THREAD ||
		    map_get(&seen, wait->address))
			continue;
		struct owned_lock *lock = ARENA_NEW(&by_owner->arena, struct owned_lock);
		*lock = (struct owned_lock){wait, map_get(by_owner, wait->owner)};
		map_put(by_owner, wait->owner, lock);
		map_put(&seen, wait->address, lock);
	}
}

static void print_thread(struct page *page, const struct thread *thread, const struct owned_lock *locks)
{
	const struct render_options *options = page->outline.options;
	print_header(page, thread);
	if (options->all || options->thread ||
	    outline_standing(&page->outline, thread) != STANDING_HOUSEKEEPING)
		print_stack(page, thread);
	if (locks)
		fputs("\n   Locked ownable synchronizers:\n", page->out);
	for (; locks; locks = locks->next)
		line(page, "\t", "- <" ADDRESS "> (a %s)", locks->wait->address,
		     class_of(locks->wait->object));
	page_end_line(page);
}

static void print_cycle_member(struct page *page, const struct thread *thread)
{
	const struct wait *wait = thread->wait;
	const struct thread *owner = outline_thread(&page->outline, wait->owner);
	line(page, "", "\"%s\":", thread->name ?: "");
	if (wait->kind == WAIT_MONITOR)
		line(page, "  ", "waiting to lock monitor " ADDRESS " (object " ADDRESS ", a %s),",
		     wait->address, wait->address, class_of(wait->object));
	else if (wait->kind == WAIT_JAVA_LOCK)
		line(page, "  ", "waiting for ownable synchronizer " ADDRESS ", (a %s),", wait->address,
		     class_of(wait->object));
	else
		line(page, "  ", "waiting %s %s,", wait->kind == WAIT_JOIN ? "to" : "for",
		     phrase_awaited(&page->outline, wait));
	line(page, "  ", "which is held by \"%s\"", (owner ? owner->name : wait->owner_name) ?: "");
	page_end_line(page);
}

static void print_deadlock(struct page *page, const struct finding *finding)
{
	struct thread_set cycle = outline_threads(&page->outline, &finding->threads);
	fputs("\nFound one Java-level deadlock:\n=============================\n", page->out);
	FOREACH (thread, cycle)
		if ((*thread)->wait)
			print_cycle_member(page, *thread);
	fputs("Java stack information for the threads listed above:\n"
	      "===================================================\n",
	      page->out);
	FOREACH (thread, cycle) {
		line(page, "", "\"%s\":", (*thread)->name ?: "");
		print_stack(page, *thread);
	}
}

static void print_findings(struct page *page)
{
	const struct report *report = page->outline.report;
	size_t deadlocks = 0;
	FOREACH (finding, report->findings)
		if (finding->kind == FINDING_DEADLOCK) {
			print_deadlock(page, finding);
			deadlocks++;
		}
	if (deadlocks)
		fprintf(page->out, "\nFound %s.\n\n",
		        text_count(&page->outline.arena, deadlocks, "deadlock"));

	FOREACH (finding, report->findings)
		if (finding->kind != FINDING_DEADLOCK)
			line(page, "jhang: ", "%s: %s", phrase_verdict_word(report, finding),
			     finding->summary ?: "");
	FOREACH (warning, report->capture.warnings)
		line(page, "jhang: ", "warning: %s", *warning);
}

/* jstack's order. Some readers take the periodic thread for the end of the list. */
enum section {
	SECTION_JAVA,
	SECTION_OTHER,
	SECTION_LAST,
	SECTIONS,
};

static enum section section_of(const struct thread *thread)
{
	if (thread->java_state)
		return SECTION_JAVA;
	return thread_runs_periodic_tasks(thread) ? SECTION_LAST : SECTION_OTHER;
}

void render_jstack(const struct report *report, const struct render_options *options, FILE *out)
{
	struct page page = {.outline = outline_of(report, options), .out = out};
	_cleanup_(map_done) struct map locks_by_owner = {0};
	find_owned_locks(report, &locks_by_owner);

	char date[64] = "";
	struct tm parts;
	if (localtime_r(&(time_t){report->time_us / SEC}, &parts))
		strftime(date, sizeof(date), "%F %T", &parts);
	put_line(&page, "", date);
	line(&page, "", "Full thread dump %s (%s):", report->process.jvm_name ?: "Unknown VM",
	     report->process.jvm_version ?: "unknown version");
	page_end_line(&page);
	for (enum section section = 0; section < SECTIONS; section++)
		FOREACH (thread, report->threads)
			if (section_of(thread) == section && render_selects(thread, options))
				print_thread(&page, thread, map_get(&locks_by_owner, thread->tid));
	print_findings(&page);
	outline_done(&page.outline);
}
