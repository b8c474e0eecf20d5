#include "postmortem/dumps/judge/join.h"

#include "base/text.h"
#include "hotspot/functions.h"
#include "postmortem/dumps/judge/owners.h"

/* "Java_a_b_Main_lock_1engine" is the code of a.b.Main.lock_engine. Only the method's name up to
 * its first "_" or "$" is compared, since those are escaped. */
static bool implements(const char *function, const char *method)
{
	const char *name = strrchr(method, '.') + 1;
	_cleanup_(freep) char *start = xasprintf("_%.*s", (int)strcspn(name, "_$"), name);
	return contains(function, start);
}

/* How many of the native frames lie inside the Java thread's native method. 0 if they are of another moment,
 * or only show the JVM carrying out a wait that the Java dump tells better. */
static size_t frames_inside(const struct dump_thread *native, const struct dump_thread *java)
{
	const struct frame *top = dump_thread_top_java_frame(java);
	if (!top)
		return native->model.frames.count;
	if (!top->native_method || java->model.wait)
		return 0;
	size_t count = 0;
	FOREACH (each, native->model.frames) {
		const struct frame *frame = *each;
		if (starts_with(frame->function, "Java_") && !frame->inlined)
			return implements(frame->function, top->function) ? count + 1 : 0;
		if (vm_function_waits_for_java(frame->function))
			return 0;
		/* A debugger can follow generated code no further. */
		if (count && !frame->function && !frame->module)
			break;
		count++;
	}
	return count;
}

static void add_native_frames(struct dump_set *set, struct dump_thread *java,
                              const struct dump_thread *native)
{
	size_t inner = frames_inside(native, java), outer = java->model.frames.count;
	if (!inner)
		return;
	const struct frame **frames = arena_alloc(&set->arena, inner + outer, sizeof(*frames));
	memcpy(frames, native->model.frames.items, inner * sizeof(*frames));
	for (size_t i = 0; i < outer; i++)
		frames[inner + i] = java->model.frames.items[i];
	java->model.frames.items = frames;
	java->model.frames.count += inner;
	java->joined_frames = inner;
	java->native_wanted = native->native_wanted;
	FOREACH (hold, java->holds)
		hold->frame += hold->frame >= 0 ? (int)inner : 0;
}

static void join(struct dump_set *set, struct dump *java, const struct dump *native)
{
	_cleanup_(map_done) struct map by_tid = {0};
	FOREACH (thread, java->threads)
		map_put(&by_tid, (*thread)->os_tid, *thread);
	FOREACH (each, native->threads) {
		struct dump_thread *thread = map_get(&by_tid, (*each)->os_tid);
		if (thread) {
			add_native_frames(set, thread, *each);
			thread->pthread = (*each)->pthread;
		} else {
			dump_add_thread(set, java, *each)->owner = NULL;
		}
	}
	java->pid = java->pid ?: native->pid;
	dump_find_owners(set, java);
}

/* The native history that has most of the dump's threads, or NULL. */
static struct history *fitting_history(const struct map *by_tid, const struct dump *java)
{
	struct history *first = NULL;
	size_t with_id = 0, shared = 0;
	FOREACH (thread, java->threads) {
		struct history *history = (*thread)->os_tid ? map_get(by_tid, (*thread)->os_tid) : NULL;
		first = first ?: history;
		with_id += (*thread)->os_tid != 0;
		shared += history && history == first;
	}
	return 2 * shared > with_id ? first : NULL;
}

void histories_join(struct histories *histories, struct dump_set *set)
{
	_cleanup_(map_done) struct map by_tid = {0};
	FOREACH (history, *histories)
		if (history_last(history)->format == DUMP_NATIVE)
			FOREACH (thread, history_last(history)->threads)
				map_put(&by_tid, (*thread)->os_tid, history);

	FOREACH (history, *histories) {
		struct dump *java = history_last(history);
		struct history *native = java->format == DUMP_HOTSPOT ? fitting_history(&by_tid, java) : NULL;
		if (!native || native->is_joined)
			continue;
		join(set, java, history_last(native));
		history->has_native_stacks = native->is_joined = true;
	}
}
