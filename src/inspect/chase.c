#include "inspect/chase.h"

#define ROUND_US MSEC
/* How long to try for a thread that does sleep now and then. */
#define PATIENCE_US (50 * MSEC)
#define UNSTOPPED_PATIENCE_US (5 * MSEC)
/* On a busy machine, a thread that woke only to check waits this long for a CPU. */
#define SLEEPER_PATIENCE_US (200 * MSEC)
/* A thread that is stopped between two Java frames cannot be walked, and is somewhere else a moment later. */
#define STOPS_MAX 3

struct quarry {
	struct surveyed *thread;
	uint64_t sleeps, cpu_ns; /* when it was last seen to have slept */
	unsigned stops;
	bool seen, transfers;
};

struct chase {
	struct looker *looker;
	bool may_stop;
	bool impatient, last_round;
};

/* A thread that has used a CPU since it last slept is not about to sleep in the middle of a call. One that
 * was only woken may be half-way through a write, which a stop would cut short. */
static bool is_safe_to_stop(const struct chase *chase, struct quarry *quarry, const struct thread_copy *copy,
                            pid_t *ret_tracer)
{
	struct task_status status;
	if (task_read_status(chase->looker->live->target.proc_fd, quarry->thread->thread.model.tid, &status) <
	    0)
		return false;
	*ret_tracer = status.tracer;
	bool ran = quarry->seen && copy->schedstat.cpu_ns != quarry->cpu_ns;
	bool first = !TAKE(quarry->seen, true), slept = first || status.sleeps != quarry->sleeps;
	if (slept) {
		quarry->sleeps = status.sleeps;
		quarry->cpu_ns = copy->schedstat.cpu_ns;
	}
	/* One that an earlier look found in a transfer has left it only if it no longer sleeps at all. */
	bool streams = quarry->thread->has_transferred;
	quarry->transfers |= copy->transfers || (streams && slept && !first);
	return ran && !quarry->transfers && (chase->impatient || (!slept && !streams));
}

static void explain_failed_stop(struct report *report, int error, pid_t tracer)
{
	if (error == -EPERM && tracer)
		report_warn(report, "running threads lack frames, since process %d already traces them",
		            tracer);
	else if (error == -EPERM)
		report_warn(report, "running threads lack frames, since ptrace was refused");
}

/* Returns true once the thread is taken or gone. */
static bool try_to_take(const struct chase *chase, struct quarry *quarry)
{
	struct looker *looker = chase->looker;
	struct surveyed *thread = quarry->thread;
	pid_t tid = thread->thread.model.tid, tracer = 0;
	struct thread_copy copy;
	struct copy_hints hints = snapshot_hints(&looker->survey.snapshot, &thread->thread);
	int r = live_copy_blocked(looker->live, tid, &hints, &copy);

	if (r == -EBUSY && (chase->may_stop || thread->may_spin) && !chase->last_round &&
	    is_safe_to_stop(chase, quarry, &copy, &tracer)) {
		r = live_copy_running(looker->live, tid, &hints, &copy);
		thread->was_stopped |= r >= 0;
		if (r >= 0)
			return survey_take(&looker->survey, thread, &copy) || !thread->thread.java.address ||
			       ++quarry->stops >= STOPS_MAX;
		/* Another jhang lets go within a moment. */
		if (r == -EPERM && !chase->impatient)
			return false;
		explain_failed_stop(looker->survey.snapshot.report, r, tracer);
		r = r == -ESRCH ? r : 0;
	}

	if (r == -EBUSY && !chase->last_round && !(chase->impatient && quarry->transfers))
		return false;
	thread->gone = r < 0 && r != -EBUSY;
	/* A stack from an earlier stop is better than none. */
	if (!thread->gone && (copy.registers.known || !quarry->stops))
		survey_take(&looker->survey, thread, &copy);
	return true;
}

static uint64_t patience_without_stop(const struct surveyed *thread)
{
	return surveyed_is_known_sleeper(thread) ? SLEEPER_PATIENCE_US : UNSTOPPED_PATIENCE_US;
}

void chase_running(struct looker *looker, const struct surveyed_vector *threads, bool may_stop)
{
	_cleanup_(vector_done) VECTOR(struct quarry) left = {0};
	bool stops_any = may_stop;
	FOREACH (thread, *threads) {
		VECTOR_ADD(&left, (struct quarry){*thread});
		stops_any |= (*thread)->may_spin;
	}

	uint64_t start = monotonic_us();
	uint64_t limit = MAX(looker->stop_budget_us, PATIENCE_US);
	struct chase chase = {looker, may_stop};
	while (left.count) {
		size_t kept = 0;
		FOREACH (quarry, left) {
			uint64_t spent = monotonic_us() - start;
			chase.impatient = spent >= PATIENCE_US;
			chase.last_round = spent >= (may_stop || quarry->thread->may_spin
			                                     ? limit
			                                     : patience_without_stop(quarry->thread));
			if (!try_to_take(&chase, quarry))
				left.items[kept++] = *quarry;
		}
		left.count = kept;
		if (kept)
			sleep_us(ROUND_US);
	}
	if (stops_any)
		looker->stop_budget_us -= MIN(monotonic_us() - start, looker->stop_budget_us);
}
