#include "analysis/busy.h"

#include "analysis/words.h"

size_t busy_call(const struct observed *thread)
{
	return thread->thread->frames.count -
	       MIN(thread->activity.lasting_calls, thread->thread->frames.count);
}

/* The outer frames of a deep match may be missing, but its sign shows that it is one call. */
static bool is_in_one_match(const struct activity *activity)
{
	return activity->last.sign.kind == SIGN_REGEX && activity->sign_samples > 1;
}

static bool stays_in_application_call(const struct observed *observed)
{
	const struct thread *thread = observed->thread;
	for (size_t i = busy_call(observed); i < thread->frames.count; i++)
		if (thread->frames.items[i]->origin == ORIGIN_APPLICATION)
			return true;
	/* Where the stack is cut short, nothing shows that it has returned. */
	return thread->stack_note;
}

bool thread_is_busy(const struct analysis *analysis, const struct observed *thread)
{
	const struct activity *activity = &thread->activity;
	bool awaits_gpu = wait_has(thread->thread->wait, TRAIT_AWAITS_DEVICE);
	return thread->thread->role != ROLE_VM && !awaits_gpu &&
	       activity->first.time_us < analysis->window_start_us && activity->samples > 1 &&
	       activity_is_busy(activity) && (is_in_one_match(activity) || stays_in_application_call(thread));
}

const char *summarise_busy(struct arena *arena, const struct observed_vector *threads)
{
	const struct observed *first = threads->items[0];
	const struct activity *activity = &first->activity;
	const struct sign *sign = &activity->last.sign;
	return arena_printf(arena, "%s ran without a break for %s, at %u%% of a CPU%s%s%s%s",
	                    word_threads(arena, threads, 2), word_span(arena, activity_span_us(activity)),
	                    activity_cpu_percent(activity), threads->count > 1 ? " each" : "",
	                    word_place(arena, first->thread, busy_call(first)),
	                    sign->kind == SIGN_REGEX ? ", matching " : "",
	                    sign->kind == SIGN_REGEX ? sign->text : "");
}
