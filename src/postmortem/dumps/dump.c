#include "postmortem/dumps/dump.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"

void dump_set_done(struct dump_set *set)
{
	FOREACH (dump, set->dumps)
		free((*dump)->threads.items);
	free(set->dumps.items);
	map_done(&set->native_frames);
	map_done(&set->frame_lines);
	map_done(&set->texts);
	map_done(&set->stacks);
	arena_done(&set->arena);
}

struct dump *dump_set_add(struct dump_set *set, const struct dump *model)
{
	return *VECTOR_ADD(&set->dumps, arena_copy(&set->arena, model, 1, sizeof(*model)));
}

struct dump_thread *dump_add_thread(struct dump_set *set, struct dump *dump, const struct dump_thread *model)
{
	set->thread_count++;
	return *VECTOR_ADD(&dump->threads, arena_copy(&set->arena, model, 1, sizeof(*model)));
}

void dump_set_stack(struct dump_set *set, struct thread *thread, const struct frame **frames, size_t count)
{
	const struct frame ***kept;
	if (!MAP_RECALL(&set->stacks, hash_mix_bytes(frames, count * sizeof(*frames)), kept))
		*kept = arena_copy(&set->arena, frames, count, sizeof(*frames));
	thread->frames.items = *kept;
	thread->frames.count = count;
}

const char *dump_set_text(struct dump_set *set, const char *start, const char *end)
{
	if (!start || !end || end < start)
		return NULL;
	const char **text;
	if (!MAP_RECALL(&set->texts, hash_mix_bytes(start, end - start), text))
		*text = utf8_repair(&set->arena, start, end - start);
	return *text;
}

uint64_t dump_thread_identity(const struct dump_thread *thread)
{
	if (!thread->model.java_id && !thread->os_tid)
		return 0;
	return hash_number(hash_number(HASH_START, thread->model.java_id), thread->os_tid);
}

uint64_t dump_thread_key(const struct dump_thread *thread)
{
	return dump_thread_identity(thread) ?: hash_string(HASH_START, thread->model.name);
}

const struct frame *dump_thread_top_java_frame(const struct dump_thread *thread)
{
	FOREACH (frame, thread->model.frames)
		if ((*frame)->kind == FRAME_JAVA)
			return *frame;
	return NULL;
}

bool dump_thread_hides_timeout(const struct dump_thread *thread)
{
	return !thread->state && !thread->model.frames.count && thread->wait.kind == WAIT_JAVA_LOCK;
}

/* Equal frames and equal texts are kept once, so their addresses tell. A server may rename a thread for each
 * request. */
bool dump_thread_has_same_stack(const struct dump_thread *a, const struct dump_thread *b)
{
	size_t count = a->model.frames.count - a->joined_frames;
	if (a->model.name != b->model.name || a->state != b->state ||
	    count != b->model.frames.count - b->joined_frames)
		return false;
	for (size_t i = 0; i < count; i++)
		if (a->model.frames.items[a->joined_frames + i] !=
		    b->model.frames.items[b->joined_frames + i])
			return false;
	return true;
}

bool dump_thread_is_unchanged(const struct dump_thread *a, const struct dump_thread *b)
{
	return dump_thread_has_same_stack(a, b) && a->model.cpu_us == b->model.cpu_us && a->turns == b->turns;
}

const struct dump_thread *dump_thread_named(const struct dump *dump, const char *name)
{
	FOREACH (thread, dump->threads)
		if (streq((*thread)->model.name, name))
			return *thread;
	return NULL;
}

bool dump_is_cut_short(const struct dump *dump)
{
	if (dump->format != DUMP_HOTSPOT || dump->has_end)
		return dump->has_start && !dump->has_end;
	/* Old JDKs mark no end, but all list this one after the Java threads. */
	return !dump_thread_named(dump, "VM Thread");
}

bool dump_is_of_one_instant(const struct dump *dump)
{
	return dump->format != DUMP_TO_FILE;
}
