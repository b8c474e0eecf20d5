#include "postmortem/dumps/judge/main-thread.h"

#include "analysis/words.h"
#include "base/text.h"
#include "model/idle.h"

void main_thread_add_note(const struct analysis *analysis, const struct tid_set *told)
{
	struct report *report = analysis->report;
	struct arena *arena = &report->arena;
	FOREACH (thread, report->threads) {
		if (!streq(thread->name, "main") || thread->role != ROLE_JAVA || thread_is_idle(thread) ||
		    tid_set_has(told, thread->tid))
			continue;
		const char *summary = arena_printf(
			arena, "\"main\" is out of its event loop%s%s", word_place(arena, thread, 0),
			thread->wait ? arena_printf(arena, ", and waits (%s)", word_wait(arena, thread->wait))
				     : "");
		VECTOR_ADD(&report->notes,
		           (struct note){CAUSE_MAIN_THREAD,
		                         summary,
		                         {arena_copy(arena, &thread->tid, 1, sizeof(pid_t)), 1}});
		return;
	}
}
