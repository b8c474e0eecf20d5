/* The stacks of the text report. */
#include <inttypes.h>

#include "base/text.h"
#include "report/page.h"

#define FUNCTION_WIDTH_MAX 64
#define FRAME_INDENT 5
#define RECURSION_PERIOD_MAX 24
#define RECURSION_FRAMES_MIN 4 /* fewer are not worth a line that stands for them */
#define REGISTERS_A_LINE 4
#define TIDS_LISTED 8

struct stack {
	const struct thread *thread;
	struct frame_selection shown;
	struct map holds; /* from index_holds */
};

static const struct frame *frame_at(const struct stack *stack, size_t position)
{
	return stack->thread->frames.items[stack->shown.items[position]];
}

static const struct held_link *holds_at(const struct stack *stack, size_t position)
{
	return map_get(&stack->holds, stack->shown.items[position]);
}

struct recursion {
	size_t period, repeats; /* the frames of one round, and how many more rounds follow */
};

static struct recursion find_recursion(const struct stack *stack, size_t start)
{
	struct recursion best = {1, 0};
	for (size_t period = 1; period <= RECURSION_PERIOD_MAX; period++) {
		size_t end = start + period;
		while (end < stack->shown.count &&
		       frame_equal(frame_at(stack, end), frame_at(stack, end - period)) &&
		       !holds_at(stack, end))
			end++;
		size_t repeats = (end - start) / period - 1;
		if (repeats >= 2 && repeats * period >= RECURSION_FRAMES_MIN &&
		    repeats * period > best.repeats * best.period)
			best = (struct recursion){period, repeats};
	}
	return best;
}

static void print_held(struct page *page, const struct held_monitor *held)
{
	page_printf(page, STYLE_LOCK, "holds %s", held->object ?: "a monitor");
	if (held->address)
		page_printf(page, STYLE_FAINT, " <0x%" PRIx64 ">", held->address);
}

static const char *frame_letter(const struct frame *frame)
{
	if (frame->kind == FRAME_JAVA)
		return "  J  ";
	return frame->origin == ORIGIN_VM ? "  V  " : "  C  ";
}

static void print_frame(struct page *page, const struct stack *stack, size_t position, size_t width)
{
	const struct frame *frame = frame_at(stack, position);
	bool own = frame->origin == ORIGIN_APPLICATION;
	if (frame->signal_return && !page->outline.options->all) {
		page_put(page, STYLE_CAUTION,
		         "  -- a signal struck in the frame below; above is its handler");
		page_end_line(page);
		return;
	}
	page_put(page, STYLE_FAINT, frame_letter(frame));
	page_put(page, own ? STYLE_PLAIN : STYLE_FAINT, phrase_function(&page->outline, frame));

	const char *location = phrase_location(&page->outline, frame);
	if (*location) {
		page_pad(page, MAX(FRAME_INDENT + width, page->column) + 2);
		page_put(page, own ? STYLE_PLAIN : STYLE_FAINT, location);
	}
	if (frame->inlined && (frame->kind == FRAME_NATIVE || page->outline.options->all))
		page_put(page, STYLE_FAINT, " (inlined)");
	for (const struct held_link *link = holds_at(stack, position); link; link = link->next) {
		page_pad(page, page->column + 3);
		print_held(page, link->held);
	}
	page_end_line(page);
}

static void print_frames(struct page *page, const struct stack *stack)
{
	size_t width = 0;
	for (size_t i = 0; i < stack->shown.count; i++) {
		size_t own = text_width(phrase_function(&page->outline, frame_at(stack, i)));
		width = own > FUNCTION_WIDTH_MAX ? width : MAX(width, own);
	}
	for (size_t i = 0; i < stack->shown.count;) {
		struct recursion recursion =
			page->outline.options->all ? (struct recursion){1, 0} : find_recursion(stack, i);
		for (size_t j = 0; j < recursion.period; j++)
			print_frame(page, stack, i + j, width);
		i += recursion.period * (recursion.repeats + 1);
		if (!recursion.repeats)
			continue;
		page_pad(page, FRAME_INDENT);
		if (recursion.period == 1)
			page_printf(page, STYLE_FAINT, "... the frame above, %zu more times",
			            recursion.repeats);
		else
			page_printf(page, STYLE_FAINT, "... the %zu frames above, %zu more times",
			            recursion.period, recursion.repeats);
		page_end_line(page);
	}
}

static int compare_indexes(const void *left, const void *right)
{
	return COMPARE(*(const unsigned *)left, *(const unsigned *)right);
}

static bool is_on_a_frame(const struct stack *stack, const struct held_monitor *held)
{
	unsigned index = held->frame;
	return stack->shown.count &&
	       bsearch(&index, stack->shown.items, stack->shown.count, sizeof(index), compare_indexes);
}

static void print_stack(struct page *page, const struct stack *stack)
{
	const struct thread *thread = stack->thread;
	print_frames(page, stack);
	FOREACH (held, thread->holds)
		if (!is_on_a_frame(stack, held)) {
			page_pad(page, FRAME_INDENT);
			print_held(page, held);
			page_end_line(page);
		}
	if (thread->stack_note || !stack->shown.count) {
		page_pad(page, FRAME_INDENT);
		page_printf(page, STYLE_FAINT, "(%s)", thread->stack_note ?: "no stack is known");
		page_end_line(page);
	}
}

static void print_registers(struct page *page, const struct crash *crash)
{
	for (size_t i = 0; i < crash->registers.count; i++) {
		const struct named_register *named = &crash->registers.items[i];
		if (i == 0)
			page_end_line(page);
		page_printf(page, STYLE_FAINT, "  %6s ", named->name);
		page_printf(page, STYLE_PLAIN, "%016" PRIx64, named->value);
		if ((i + 1) % REGISTERS_A_LINE == 0 || i + 1 == crash->registers.count)
			page_end_line(page);
	}
}

static void print_tids(struct page *page, struct thread_set threads)
{
	size_t shown = outline_quota(&page->outline, threads.count, TIDS_LISTED);
	page_pad(page, FRAME_INDENT);
	page_put(page, STYLE_FAINT, "tids");
	for (size_t i = 0; i < shown; i++)
		page_printf(page, STYLE_FAINT, " %d", threads.items[i]->tid);
	page_put(page, STYLE_FAINT, shown < threads.count ? " ..." : "");
	page_end_line(page);
}

static const struct crash *crash_of(const struct thread_group *group)
{
	return group->standing == STANDING_AT_FAULT ? group->finding->crash : NULL;
}

void print_group_title(struct page *page, const struct thread_group *group)
{
	struct outline *outline = &page->outline;
	struct thread_set threads = group_members(group);
	const struct wait *wait = threads.items[0]->wait;
	enum style style = group->standing == STANDING_AT_FAULT ? STYLE_GRAVE : STYLE_STRONG;
	if (threads.count == 1)
		page_put(page, style, phrase_thread(outline, threads.items[0], true));
	else
		page_printf(page, style, "%zu %s%sthreads %s", threads.count, group->is_idle ? "idle " : "",
		            streq(threads.items[0]->state, STATE_UNMOUNTED) ? "virtual " : "",
		            phrase_names(outline, threads, 4));

	const char *activity = phrase_activity(outline, threads);
	if (crash_of(group))
		page_put(page, STYLE_PLAIN, wait ? " crashed, and now" : " crashed");
	if (activity && (wait || !crash_of(group)))
		page_printf(page, STYLE_LOCK, " %s", activity);
	/* Two objects of one class are told apart by this, here and where they are held. */
	if (wait && wait->owner_state != OWNER_UNKNOWN && wait->object && wait->address &&
	    wait->kind != WAIT_JOIN)
		page_printf(page, STYLE_FAINT, " <0x%" PRIx64 ">", wait->address);
	page_put(page, STYLE_PLAIN, phrase_ownership(outline, wait));
	if (wait && streq(threads.items[0]->state, "stopped"))
		page_put(page, STYLE_CAUTION, " [stopped]");
	const char *motion = group->is_idle ? NULL : phrase_motion(outline, threads.items[0]);
	if (motion)
		page_printf(page, STYLE_FAINT, " [%s]", motion);
	page_end_line(page);
}

void print_group_stack(struct page *page, const struct thread_group *group)
{
	struct stack stack = {group->members.items[0], group->shown};
	index_holds(stack.thread, &stack.holds);
	print_stack(page, &stack);
	map_done(&stack.holds);
	if (crash_of(group))
		print_registers(page, crash_of(group));
}

static void print_group(struct page *page, const struct thread_group *group)
{
	struct thread_set threads = group_members(group);
	page_end_line(page);
	print_group_title(page, group);
	if (threads.count > 1 && group->standing < STANDING_WAITING && threads.items[0]->tid > 0)
		print_tids(page, threads);
	print_group_stack(page, group);
}

static void print_section(struct page *page, const char *title)
{
	page_end_line(page);
	page_printf(page, STYLE_FAINT, "--- %s ---", title);
	page_end_line(page);
}

void print_threads(struct page *page)
{
	struct outline *outline = &page->outline;
	const struct render_options *options = outline->options;
	_cleanup_(vector_done) VECTOR(const struct thread *) housekeepers = {0};
	enum standing section = STANDING_AT_FAULT;
	FOREACH (entry, outline->groups) {
		const struct thread_group *group = *entry;
		if (options->brief && group->standing != STANDING_AT_FAULT)
			break;
		if (group->standing == STANDING_HOUSEKEEPING && !options->all && !options->thread) {
			FOREACH (member, group->members)
				VECTOR_ADD(&housekeepers, *member);
			continue;
		}
		enum standing own = MIN(group->standing, STANDING_ACTIVE);
		if (own != TAKE(section, own) && outline->report->findings.count)
			print_section(page, own == STANDING_BLOCKED ? "Blocked threads" : "Other threads");
		print_group(page, group);
	}
	if (!housekeepers.count)
		return;
	page_end_line(page);
	page_printf(page, STYLE_STRONG, "%s of the JVM's own",
	            text_count(&outline->arena, housekeepers.count, "idle thread"));
	page_put(page, STYLE_FAINT, " (--all shows their stacks)");
	page_end_line(page);
	page_pad(page, FRAME_INDENT);
	page_wrap(page, STYLE_FAINT,
	          phrase_names(outline, (struct thread_set){housekeepers.items, housekeepers.count}, 30));
}
