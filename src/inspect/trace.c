#include "inspect/trace.h"

#include "base/hash.h"
#include "base/text.h"
#include "capture/kernel.h"
#include "locks/hotspot/unmounted-wait.h"

static uint64_t add_witness(uint64_t hash, const struct target *target, const struct snapshot_thread *thread)
{
	struct task_schedstat now;
	if (!hash || !thread || !kernel_thread_is_asleep(target, thread->model.tid) ||
	    task_read_schedstat(target->proc_fd, thread->model.tid, &now) < 0 || !now.runs)
		return 0;
	return hash_number(hash_number(hash_number(hash, thread->model.tid), now.runs), now.cpu_ns);
}

struct witnesses witnesses_read(struct snapshot *snapshot)
{
	if (!target_is_live(snapshot->target))
		return (struct witnesses){0};
	struct witnesses witnesses = {.carriers = HASH_START};
	FOREACH (java, snapshot->java_threads) {
		enum virtual_service service = java_thread_virtual_service(snapshot->vm, java);
		const struct snapshot_thread *thread = snapshot_find(snapshot, java->tid);
		if (service == SERVICE_CARRIER)
			witnesses.carriers = add_witness(witnesses.carriers, snapshot->target, thread);
		else if (service == SERVICE_UNBLOCKER)
			witnesses.unblocker = add_witness(HASH_START, snapshot->target, thread);
		witnesses.has_carriers |= service == SERVICE_CARRIER;
	}
	return witnesses;
}

static uint64_t if_same(uint64_t before, uint64_t after)
{
	return before == after ? after : 0;
}

struct witnesses witnesses_through(const struct witnesses *before, const struct witnesses *after)
{
	return (struct witnesses){if_same(before->carriers, after->carriers),
	                          if_same(before->unblocker, after->unblocker), after->has_carriers};
}

uint64_t trace_mark(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	return unmounted_mark(snapshot->vm, &thread->virtual->state, thread->virtual->request.node);
}

struct trace trace_read(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	const struct unmounted *state = &thread->virtual->state;
	return (struct trace){
		.status = state->status,
		.monitor = state->monitor,
		.mark = trace_mark(snapshot, thread),
		.shows_waking = unmounted_wait_shows_waking(snapshot->vm, thread),
		.needs_carrier = unmounted_has_default_scheduler(snapshot->vm, &snapshot->virtual.class,
	                                                         state->object),
		.collections = heap_collections(snapshot->vm),
		/* One that fails to enter a monitor goes back to sleep with the chunk that it had. */
		.age = state->status & JAVA_BLOCKED ? 0 : chunk_age(snapshot->vm, &state->chunk),
	};
}

/* Each of these, if it is not 0, is the same in two traces only if the thread has not run in between. */

static uint64_t carriers_evidence(const struct trace *trace)
{
	return trace->needs_carrier ? trace->witnesses.carriers : 0;
}

static uint64_t frames_evidence(const struct trace *trace)
{
	return trace->shows_waking ? trace->mark : 0;
}

static uint64_t unblocker_evidence(const struct trace *trace)
{
	uint64_t unblocker = trace->witnesses.unblocker;
	return unblocker && trace->status & JAVA_BLOCKED ? hash_number(unblocker, trace->monitor) : 0;
}

/* A young chunk is moved by each collection, and grows older by one. */
static uint64_t birth_evidence(const struct trace *trace)
{
	return trace->age
	               ? hash_number(hash_number(HASH_START, trace->collections - trace->age), trace->status)
	               : 0;
}

bool trace_shows_idle_carriers(const struct trace *before, const struct trace *now)
{
	return if_same(carriers_evidence(before), carriers_evidence(now));
}

bool trace_rules_out_running(const struct trace *before, const struct trace *now)
{
	return trace_shows_idle_carriers(before, now) ||
	       if_same(frames_evidence(before), frames_evidence(now)) ||
	       if_same(unblocker_evidence(before), unblocker_evidence(now)) ||
	       (before->status == now->status && now->age > now->collections - before->collections);
}

uint64_t trace_note(const struct trace *trace, pid_t tid, struct standstills *standstills)
{
	/* Between two inspections there is time for a carrier to start, work and end. */
	uint64_t carriers = trace->witnesses.has_carriers ? carriers_evidence(trace) : 0;
	const uint64_t evidence[] = {carriers, frames_evidence(trace), unblocker_evidence(trace),
	                             birth_evidence(trace)};
	uint64_t age_us = 0;
	for (size_t i = 0; i < ELEMENTS(evidence); i++) {
		uint64_t key = hash_string(hash_number(hash_number(HASH_START, tid), i), "unmounted");
		uint64_t found_us = evidence[i] ? standstill_note(standstills, key, evidence[i], 0) : 0;
		age_us = MAX(age_us, found_us);
	}
	return age_us;
}
