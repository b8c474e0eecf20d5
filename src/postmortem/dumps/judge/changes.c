#include "postmortem/dumps/judge/changes.h"

#include "analysis/words.h"
#include "model/idle.h"
#include "postmortem/dumps/judge/motion.h"

struct changes {
	struct observed_vector still, stopped, moved, started;
	size_t idle, ended;
};

static void changes_done(struct changes *changes)
{
	free(changes->still.items);
	free(changes->stopped.items);
	free(changes->moved.items);
	free(changes->started.items);
}

static bool runs_application(const struct thread *thread)
{
	FOREACH (frame, thread->frames)
		if ((*frame)->origin == ORIGIN_APPLICATION)
			return true;
	return false;
}

static void count(struct changes *changes, const struct analysis *analysis, const struct history *history)
{
	changes->ended = history->dumps.items[history->dumps.count - 2]->threads.count;
	FOREACH (each, analysis->threads) {
		const struct thread *thread = (*each)->thread;
		changes->ended -= dump_thread_of(*each)->earlier != NULL;
		if (thread->role == ROLE_VM || thread_is_idle(thread) || !runs_application(thread))
			changes->idle++;
		else if (!thread->still_dumps)
			VECTOR_ADD(&changes->started, *each);
		else if (thread->still_dumps == 1)
			VECTOR_ADD(&changes->moved, *each);
		else if (thread->still_dumps < history->dumps.count)
			VECTOR_ADD(&changes->stopped, *each);
		else
			VECTOR_ADD(&changes->still, *each);
	}
}

static const char *with_part(struct arena *arena, const char *text, const char *label,
                             const struct observed_vector *threads)
{
	return threads->count
	               ? arena_printf(arena, "%s%s: %s. ", text, label, word_threads(arena, threads, 2))
	               : text;
}

const char *changes_describe(const struct analysis *analysis, const struct history *history)
{
	if (history->dumps.count < 2)
		return NULL;
	struct arena *arena = &analysis->report->arena;
	_cleanup_(changes_done) struct changes changes = {0};
	count(&changes, analysis, history);

	const char *text = with_part(arena, "", "Stood still throughout", &changes.still);
	text = with_part(arena, text, "Stood still in the last dumps", &changes.stopped);
	text = with_part(arena, text, "Moved", &changes.moved);
	text = with_part(arena, text, "Only in the last dump", &changes.started);
	if (changes.ended)
		text = arena_printf(arena, "%sGone from it: %zu. ", text, changes.ended);
	return arena_printf(arena, "%sIdle, or the JVM's own: %zu.", text, changes.idle);
}
