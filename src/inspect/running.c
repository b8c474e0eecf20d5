#include "inspect/running.h"

#include "inspect/stop.h"

#define RETRY_DELAY_US MSEC
/* How long to try to catch a thread asleep if its stack is not needed otherwise. */
#define BRIEF_PATIENCE_US (5 * MSEC)
/* On a busy machine, a thread that woke only to check waits this long for a CPU. */
#define SLEEPER_PATIENCE_US (200 * MSEC)
/* A thread is sampled, and stops, only on a CPU. This long is waited for it to get one. */
#define CPU_PATIENCE_US (500 * MSEC)
/* The same once the inspection's budget is spent, or if the thread has had no CPU since the last look. */
#define LEAST_PATIENCE_US (50 * MSEC)
/* A thread that has used this much of a CPU, with no sample or safe moment to stop, lives in the kernel. */
#define SAMPLE_CPU_US (20 * MSEC)
#define STOP_CPU_US (60 * MSEC)
/* A thread that is caught between two Java frames cannot be walked, and is somewhere else a moment later. */
#define COPIES_MAX 3
/* Each takes 68 KiB of the kernel's memory. */
#define REQUESTS_MAX 256
/* A thread that waits for a CPU is checked less and less often, but at least this often. */
#define RECHECK_MAX_US (50 * MSEC)

struct runner {
	struct inspected *thread;
	struct perf_request request;
	bool sampling;         /* else it is to be stopped, if that is allowed */
	unsigned copies;       /* taken in that way */
	bool has_stack;        /* from this look */
	uint64_t start_cpu_ns; /* when the wait for its next copy began */
	uint64_t cpu_ns, ran_at;
	uint64_t recheck_at; /* unless its sample comes first */
};

struct running_look {
	struct looker *looker;
	bool need_stacks;
	uint64_t start, limit_us;
	unsigned requests;
	uint64_t longest_wait_us; /* for a thread that was taken */
};

enum outcome {
	OUTCOME_AGAIN,
	OUTCOME_TAKEN,
	OUTCOME_GIVE_UP,
};

static void close_request(struct running_look *look, struct runner *runner)
{
	look->requests -= runner->request.ring != NULL;
	perf_request_close(&runner->request);
}

static void open_request(struct running_look *look, struct runner *runner)
{
	struct looker *looker = look->looker;
	struct snapshot_thread *thread = &runner->thread->thread;
	runner->start_cpu_ns = runner->cpu_ns;
	runner->ran_at = monotonic_us();
	if (look->requests >= REQUESTS_MAX)
		return;
	snapshot_expect_sample(&looker->inspection.snapshot, thread);
	int r = perf_request_open(thread->model.tid, &runner->request);
	look->requests += r >= 0;
	/* Another request will be closed soon, and make room. */
	if (r >= 0 || r == -ESRCH || (r == -ENOBUFS && look->requests))
		return;
	looker->may_sample = false;
	looker->sample_error = r;
}

static uint64_t cpu_used_us(const struct runner *runner)
{
	return (runner->cpu_ns - runner->start_cpu_ns) / 1000;
}

static enum outcome take_copy(struct running_look *look, struct runner *runner, struct thread_copy *copy)
{
	struct inspected *thread = runner->thread;
	runner->has_stack = true;
	runner->start_cpu_ns = runner->cpu_ns;
	bool whole = inspection_take(&look->looker->inspection, thread, copy);
	if (whole || !(thread->thread.java.address || copy->stack_cut))
		return OUTCOME_TAKEN;
	if (++runner->copies < COPIES_MAX)
		return OUTCOME_AGAIN;
	if (!copy->stack_cut)
		return OUTCOME_TAKEN;
	/* Only a stop gives the whole of a deep stack that keeps changing. */
	runner->sampling = false;
	runner->copies = 0;
	return look->looker->may_stop ? OUTCOME_AGAIN : OUTCOME_TAKEN;
}

static enum outcome try_sample(struct running_look *look, struct runner *runner,
                               const struct copy_hints *hints, struct thread_copy *copy)
{
	struct perf_sample sample;
	if (!runner->request.ring) {
		open_request(look, runner);
		return OUTCOME_AGAIN;
	}
	if (!perf_request_read(&runner->request, &sample))
		return cpu_used_us(runner) < SAMPLE_CPU_US ? OUTCOME_AGAIN : OUTCOME_GIVE_UP;
	live_copy_sampled(look->looker->live, &sample, hints, copy);
	close_request(look, runner);
	if (!TAKE(runner->thread->was_sampled, true))
		look->looker->inspection.snapshot.report->capture.threads_sampled++;
	return take_copy(look, runner, copy);
}

static void explain_refused_stop(struct looker *looker, pid_t tid)
{
	struct report *report = looker->inspection.snapshot.report;
	struct task_status status;
	if (task_read_status(looker->live->target.proc_fd, tid, &status) >= 0 && status.tracer)
		report_warn(report, "running threads lack frames, since process %d already traces them",
		            status.tracer);
	else
		report_warn(report, "running threads lack frames, since ptrace was refused");
}

static enum outcome try_stop(struct running_look *look, struct runner *runner, const struct copy_hints *hints,
                             struct thread_copy *copy)
{
	struct looker *looker = look->looker;
	struct inspected *thread = runner->thread;
	pid_t tid = thread->thread.model.tid;
	bool patient = cpu_used_us(runner) < STOP_CPU_US;
	if (!cpu_used_us(runner) || !stop_risk_is_low(&thread->stop_risk))
		return patient ? OUTCOME_AGAIN : OUTCOME_GIVE_UP;

	int r = stop_and_copy(looker, thread, hints, copy, &(struct saved_thread){0});
	if (r >= 0)
		return take_copy(look, runner, copy);
	/* Another jhang lets go within a moment. */
	if (r == -ESRCH || (r == -EPERM && patient))
		return OUTCOME_AGAIN;
	if (r == -EPERM)
		explain_refused_stop(looker, tid);
	return OUTCOME_GIVE_UP;
}

static bool wants_stack(const struct running_look *look, const struct runner *runner)
{
	return look->need_stacks || runner->thread->may_spin ||
	       (runner->thread->may_loop && runner->sampling);
}

static enum outcome try_running(struct running_look *look, struct runner *runner,
                                const struct copy_hints *hints, struct thread_copy *copy)
{
	const struct looker *looker = look->looker;
	const struct inspected *thread = runner->thread;
	uint64_t now = monotonic_us(), spent = now - look->start;
	runner->sampling &= looker->may_sample || runner->request.ring;
	if (!wants_stack(look, runner) || !(runner->sampling || looker->may_stop)) {
		uint64_t patience =
			inspected_is_known_sleeper(thread) ? SLEEPER_PATIENCE_US : BRIEF_PATIENCE_US;
		return spent < patience ? OUTCOME_AGAIN : OUTCOME_GIVE_UP;
	}

	uint64_t idle_us = now - runner->ran_at;
	enum outcome outcome = runner->sampling ? try_sample(look, runner, hints, copy)
	                                        : try_stop(look, runner, hints, copy);
	const struct sample *last = &thread->observed.activity.last;
	bool starved = last->runnable && last->cpu_ns == runner->cpu_ns;
	/* Among hundreds that compete, the waits of the others show how long a turn can take to come. */
	uint64_t patience = starved ? LEAST_PATIENCE_US : CPU_PATIENCE_US + 2 * look->longest_wait_us;
	if (outcome == OUTCOME_AGAIN && !copy->registers.known &&
	    (spent >= look->limit_us || idle_us >= patience))
		return OUTCOME_GIVE_UP;
	if (outcome == OUTCOME_TAKEN)
		look->longest_wait_us = spent;
	runner->recheck_at = now + MIN(idle_us, RECHECK_MAX_US);
	return outcome;
}

static void follow_cpu_time(struct runner *runner, const struct thread_copy *copy)
{
	if (!runner->ran_at)
		runner->start_cpu_ns = copy->schedstat.cpu_ns;
	if (!runner->ran_at || copy->schedstat.cpu_ns != runner->cpu_ns)
		runner->ran_at = monotonic_us();
	runner->cpu_ns = copy->schedstat.cpu_ns;
	stop_risk_note(&runner->thread->stop_risk, copy);
}

static const char *why_not_copied(const struct running_look *look, const struct runner *runner)
{
	if (!wants_stack(look, runner))
		return "this look does not need its stack";
	if (runner->sampling)
		return "no sample came: it was in the kernel, or had no CPU";
	return look->looker->may_stop ? "no moment was safe for a stop" : "it may not be stopped";
}

/* Reading /proc for hundreds of threads would take the very CPU that they wait for. */
static bool is_worth_a_try(const struct runner *runner, uint64_t now)
{
	return !runner->request.ring || now >= runner->recheck_at ||
	       perf_request_read(&runner->request, &(struct perf_sample){0});
}

/* Returns true once the thread is taken or gone. */
static bool try_to_take(struct running_look *look, struct runner *runner)
{
	struct looker *looker = look->looker;
	struct inspected *thread = runner->thread;
	struct thread_copy copy;
	struct copy_hints hints = snapshot_hints(&looker->inspection.snapshot, &thread->thread);
	int r = live_copy_blocked(looker->live, thread->thread.model.tid, &hints, &copy);
	if (r >= 0)
		inspection_take(&looker->inspection, thread, &copy);
	if (r != -EBUSY) {
		thread->gone = r < 0;
		return true;
	}

	follow_cpu_time(runner, &copy);
	enum outcome outcome = try_running(look, runner, &hints, &copy);
	/* A stack from an earlier try is better than none. */
	if (outcome == OUTCOME_GIVE_UP && !runner->has_stack) {
		log_debug("thread %d: it kept running, and %s", thread->thread.model.tid,
		          why_not_copied(look, runner));
		inspection_take(&looker->inspection, thread, &copy);
		thread->awaited_in_vain = monotonic_us() - runner->ran_at >= LEAST_PATIENCE_US;
	}
	return outcome != OUTCOME_AGAIN;
}

void look_at_running(struct looker *looker, const struct inspected_vector *threads, bool need_stacks)
{
	_cleanup_(vector_done) VECTOR(struct runner) left = {0};
	bool needs_any_stack = need_stacks;
	FOREACH (thread, *threads) {
		VECTOR_ADD(&left, (struct runner){*thread, .sampling = true});
		needs_any_stack |= (*thread)->may_spin || (*thread)->may_loop;
	}

	struct running_look look = {looker, need_stacks, monotonic_us(),
	                            MAX(looker->running_budget_us, LEAST_PATIENCE_US)};
	while (left.count) {
		size_t kept = 0;
		sleep_us(RETRY_DELAY_US);
		uint64_t now = monotonic_us();
		FOREACH (runner, left) {
			if (is_worth_a_try(runner, now) && try_to_take(&look, runner))
				close_request(&look, runner);
			else
				left.items[kept++] = *runner;
		}
		left.count = kept;
	}
	if (needs_any_stack)
		looker->running_budget_us -= MIN(monotonic_us() - look.start, looker->running_budget_us);
}
