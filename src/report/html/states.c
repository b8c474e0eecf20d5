#include "report/html/states.h"

#include "base/text.h"
#include "model/idle.h"

enum thread_state state_of(const struct outline *outline, const struct thread *thread)
{
	enum standing standing = outline_standing(outline, thread);
	if (standing == STANDING_AT_FAULT)
		return THREAD_AT_FAULT;
	if (standing == STANDING_BLOCKED)
		return THREAD_BLOCKED;
	if (standing == STANDING_HOUSEKEEPING)
		return THREAD_HOUSEKEEPING;
	if (thread_is_idle(thread))
		return THREAD_IDLE;
	if (thread->wait)
		return wait_has(thread->wait, TRAIT_LOCK) ? THREAD_BLOCKED : THREAD_WAITING;
	bool runs = thread->state ? streq(thread->state, "running") : standing == STANDING_ACTIVE;
	return runs ? THREAD_RUNNING : THREAD_OTHER;
}

const struct state_names *state_names(enum thread_state state)
{
	static const struct state_names names[THREAD_STATES] = {
		[THREAD_AT_FAULT] = {"fault", "At fault"}, [THREAD_BLOCKED] = {"blocked", "Blocked"},
		[THREAD_RUNNING] = {"running", "Running"}, [THREAD_WAITING] = {"waiting", "Waiting"},
		[THREAD_IDLE] = {"idle", "Idle"},          [THREAD_HOUSEKEEPING] = {"jvm", "JVM's own"},
		[THREAD_OTHER] = {"other", "Other"},
	};
	return &names[state];
}
