#include "pools/executors/futures.h"

#include "base/hash.h"
#include "base/text.h"
#include "hotspot/references.h"
#include "locks/hotspot/java-owner.h"

#define STEPS_MAX (2 * MIB)
#define LIST_MAX (128 * KIB)
#define CAPTURED_ELEMENTS_MAX 64

/* How an object is related to the task that the walk began with, from the closest to the loosest. */
enum bond {
	BOND_NEEDS,     /* it is the task, is run by it, or depends on it */
	BOND_EXPECTS,   /* the same, but something else may end it first, such as a timeout */
	BOND_CAPTURED,  /* it is in one of the task's fields, or depends on what is */
	BOND_REACHABLE, /* more fields lie between them */
};

struct future_step {
	uint64_t object;
	enum bond bond;
	unsigned reach; /* how many more fields of any type may be followed */
	bool is_run;    /* it is the task, or a task that this one wraps */
	const char *captor;
};

void future_walk_done(struct future_walk *walk)
{
	tid_set_done(&walk->interruptible);
	map_done(&walk->visited);
	free(walk->pending.items);
}

static void add_step(struct future_walk *walk, struct future_step from, uint64_t object)
{
	from.object = object;
	if (object)
		VECTOR_ADD(&walk->pending, from);
}

/* Of several tasks that it needs, one that cannot start is likelier to be the trouble. */
static void note_need(struct future_walk *walk, struct awaited *awaited, struct task_place place)
{
	bool is_first = !task_place_is_set(awaited->needs);
	walk->found += is_first;
	if (is_first || (place.queued_in && place.queued_in->pool.is_full &&
	                 !(awaited->needs.queued_in && awaited->needs.queued_in->pool.is_full)))
		awaited->needs = place;
}

static void note(struct future_walk *walk, const struct future_step *step, uint64_t key,
                 struct task_place place)
{
	struct awaited *awaited = map_get(&walk->awaited->by_object, key);
	if (!awaited)
		return;
	if (step->bond <= BOND_EXPECTS) {
		note_need(walk, awaited, place);
		awaited->has_way_out |= step->bond == BOND_EXPECTS;
		return;
	}
	/* A task in the same queue is as stuck as the one that is needed. */
	awaited->has_way_out |= awaited->needs.queued_in != place.queued_in;
	if (step->bond == BOND_CAPTURED && !task_place_is_set(awaited->captured_by) &&
	    place.queued_in->pool.is_full) {
		awaited->captured_by = place;
		awaited->captor = step->captor;
	}
}

/* A stage with two sources is on the stack of the second by proxy. */
static uint64_t stage_itself(struct vm *vm, uint64_t stage)
{
	return field_object(vm, stage, "base") ?: stage;
}

static bool takes_either_source(struct vm *vm, uint64_t stage)
{
	return starts_with_any(object_class_name(vm, stage), STRINGS(CONCURRENT "CompletableFuture$Or",
	                                                             CONCURRENT "CompletableFuture$AnyOf"));
}

/* orTimeout and completeOnTimeout leave a stage that cancels their timer. */
static bool cancels_timer(struct vm *vm, uint64_t stage)
{
	return streq(object_class_name(vm, field_object(vm, stage, "fn")),
	             CONCURRENT "CompletableFuture$Canceller");
}

static void visit_completable(struct future_walk *walk, struct future_step step)
{
	struct vm *vm = walk->context->snapshot->vm;
	const char *class = CONCURRENT "CompletableFuture";
	if (object_reference(vm, step.object, class, "result"))
		return;

	_cleanup_(vector_done) struct address_vector stages = {0};
	uint64_t stage = object_reference(vm, step.object, class, "stack");
	for (; stage && stages.count < LIST_MAX; stage = field_object(vm, stage, "next")) {
		VECTOR_ADD(&stages, stage_itself(vm, stage));
		if (step.bond == BOND_NEEDS && cancels_timer(vm, stage))
			step.bond = BOND_EXPECTS;
	}
	walk->steps += stages.count;
	walk->cut_short |= stage != 0;
	step.is_run = false;
	FOREACH (each, stages)
		if (step.bond >= BOND_CAPTURED || !takes_either_source(vm, *each))
			add_step(walk, step, *each);
}

static void visit_stage(struct future_walk *walk, struct future_step step)
{
	struct vm *vm = walk->context->snapshot->vm;
	bool is_run = TAKE(step.is_run, false);
	/* What the task needs was walked before. */
	if (!is_run || step.bond <= BOND_EXPECTS)
		add_step(walk, step, field_object(vm, step.object, "dep"));
	/* Its function may pass the result on to another future. */
	if (step.bond >= BOND_CAPTURED) {
		step.is_run = true;
		step.reach = MAX(step.reach, 1);
		add_step(walk, step, field_object(vm, step.object, "fn"));
	}
}

static void note_fork_join_waiters(struct future_walk *walk, const struct future_step *step,
                                   struct task_place place)
{
	struct vm *vm = walk->context->snapshot->vm;
	uint64_t node = object_reference(vm, step->object, CONCURRENT "ForkJoinTask", "aux");
	for (size_t i = 0; node && i < LIST_MAX && walk->steps < STEPS_MAX;
	     i++, walk->steps++, node = field_object(vm, node, "next"))
		note(walk, step, field_object(vm, node, "thread"), place);
}

static void follow_elements(struct future_walk *walk, struct future_step step)
{
	_cleanup_(vector_done) struct address_vector elements = {0};
	array_list_ring(walk->context->snapshot->vm, step.object, 0, CAPTURED_ELEMENTS_MAX, &elements);
	/* An array counts as part of the list that has it, so the reach stays. */
	step.bond = BOND_REACHABLE;
	step.is_run = false;
	FOREACH (element, elements)
		add_step(walk, step, *element);
}

static void follow_fields(struct future_walk *walk, const struct future_step *step)
{
	if (!step->is_run && !step->reach)
		return;
	struct vm *vm = walk->context->snapshot->vm;
	struct future_step captured = {.bond = step->is_run ? step->bond : BOND_REACHABLE,
	                               .reach = step->reach - 1,
	                               .captor = object_class_name(vm, step->object)};
	struct reference_fields fields = object_references(vm, step->object);
	FOREACH (field, fields) {
		bool is_wrapped = field->holds_task && step->is_run;
		uint64_t inner =
			is_wrapped || step->reach ? heap_reference_at(vm, step->object + field->offset) : 0;
		if (inner != step->object)
			add_step(walk, is_wrapped ? *step : captured, inner);
	}
}

/* One of Guava's futures that is derived from another is a listener of that one. */
static void follow_listeners(struct future_walk *walk, const struct future_step *step)
{
	struct vm *vm = walk->context->snapshot->vm;
	struct future_step derived = {.bond = MAX(step->bond, BOND_EXPECTS), .captor = step->captor};
	uint64_t node = field_object(vm, step->object, "listeners")
	                        ?: field_object(vm, step->object, "listenersField");
	for (size_t i = 0; node && i < LIST_MAX && walk->steps < STEPS_MAX; i++, walk->steps++) {
		add_step(walk, derived, field_object(vm, node, "task"));
		node = field_object(vm, node, "next");
	}
}

/* A periodic task is never done, and a thread may wait for one only to stay alive. */
static bool is_periodic(struct vm *vm, uint64_t task)
{
	return object_number(vm, task, CONCURRENT "ScheduledThreadPoolExecutor$ScheduledFutureTask", "period",
	                     8) ||
	       field_long(vm, task, "periodNanos") ||
	       object_number(vm, task, CONCURRENT "DelayScheduler$ScheduledForkJoinTask", "nextDelay", 8);
}

static void note_runner(struct future_walk *walk, uint64_t task)
{
	uint64_t runner =
		object_reference(walk->context->snapshot->vm, task, CONCURRENT "FutureTask", "runner");
	const struct snapshot_thread *thread = thread_of_object(walk->context, runner);
	if (thread)
		tid_set_add(&walk->interruptible, thread->model.tid);
}

static void visit_future(struct future_walk *walk, struct future_step step, enum part part,
                         struct task_place place)
{
	struct vm *vm = walk->context->snapshot->vm;
	/* Its parts complete it, and any of them may do so early. */
	if (part == PART_FORK_JOIN_TASK && object_is(vm, step.object, CONCURRENT "CountedCompleter")) {
		step.bond = MAX(step.bond, BOND_EXPECTS);
		struct future_step whole = {.bond = step.bond};
		add_step(walk, whole, field_object(vm, step.object, "completer"));
	}
	if (!is_periodic(vm, step.object)) {
		note(walk, &step, step.object, place);
		if (part == PART_FORK_JOIN_TASK)
			note_fork_join_waiters(walk, &step, place);
	}
	if (part == PART_FUTURE_TASK && step.bond >= BOND_CAPTURED)
		note_runner(walk, step.object);
	follow_fields(walk, &step);
	if (part != PART_PROMISE)
		return;
	follow_listeners(walk, &step);
	/* Netty's and Guava's tasks do not declare what they run as a task. */
	if (step.is_run)
		add_step(walk, step, field_object(vm, step.object, "task"));
}

static void visit(struct future_walk *walk, struct future_step step, struct task_place place)
{
	struct vm *vm = walk->context->snapshot->vm;
	enum part part = part_of(walk->context, step.object);
	switch (part) {
	case PART_FUTURE_TASK:
	case PART_FORK_JOIN_TASK:
	case PART_PROMISE:
		visit_future(walk, step, part, place);
		break;
	case PART_COMPLETABLE_FUTURE:
		visit_completable(walk, step);
		break;
	case PART_STAGE:
		visit_stage(walk, step);
		break;
	case PART_LATCH:
		add_step(walk, step, field_object(vm, step.object, "sync"));
		break;
	case PART_SIGNALLER:
	case PART_LATCH_STATE:
		note(walk, &step, step.object, place);
		break;
	case PART_OTHER:
		if (step.reach && starts_with(object_class_name(vm, step.object), "[L"))
			follow_elements(walk, step);
		else
			follow_fields(walk, &step);
		break;
	case PART_INFRASTRUCTURE:
		break;
	}
}

static bool is_new(struct future_walk *walk, const struct future_step *step, struct task_place place)
{
	uint64_t key = hash_number(hash_number(HASH_START, step->object),
	                           (uintptr_t)place.queued_in ?: (uint64_t)place.runner);
	key = hash_byte(hash_byte(hash_byte(key, step->bond), step->reach), step->is_run);
	bool *visited;
	return !MAP_RECALL(&walk->visited, key, visited);
}

static void walk_from(struct future_walk *walk, struct future_step first, struct task_place place)
{
	/* Most walks end within a few steps, and cost less if nothing is kept of them. */
	const size_t steps_unrecorded = 4;
	walk->pending.count = 0;
	add_step(walk, first, first.object);
	for (size_t steps = 0; walk->pending.count && walk->steps < STEPS_MAX; steps++, walk->steps++) {
		struct future_step step = walk->pending.items[--walk->pending.count];
		if (steps < steps_unrecorded || is_new(walk, &step, place))
			visit(walk, step, place);
	}
	walk->cut_short |= walk->pending.count > 0;
}

void walk_to_dependents(struct future_walk *walk, uint64_t task, struct task_place place)
{
	walk_from(walk, (struct future_step){task, BOND_NEEDS, 0, place.queued_in != NULL}, place);
}

void walk_to_captured(struct future_walk *walk, uint64_t task, struct executor *executor, unsigned reach)
{
	walk_from(walk, (struct future_step){task, BOND_CAPTURED, reach, true},
	          (struct task_place){executor});
}
