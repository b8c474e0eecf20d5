#include "paths/holding.h"

#include <inttypes.h>

#include "base/log.h"
#include "paths/reach.h"
#include "paths/scout.h"
#include "paths/thread-code.h"

#define CALL_STEPS_MAX 3000
/* In bytes. Such a function is always followed, since it may hand out the lock or store to its word. */
#define SMALL_FUNCTION_MAX 200
/* The others mostly hold what an earlier call has left. */
#define ARGUMENTS_CHECKED 2

/* A path's phase counts the releases that it owes for what it has taken since it was copied. One more than
 * those shows that it held the lock then. Its noted value is the address of a lock that it has taken and that
 * may be this one. */
#define OWED_MAX 3
#define PHASE_RELEASED (OWED_MAX + 1)

/* What the paths from one frame do. */
struct search {
	struct thread_code code;
	const struct sought_lock *lock;
	bool releases, takes;
	bool returns; /* or leaves, without that release */
	bool is_lost, is_ambiguous;
	unsigned owed; /* the most, of those that return */
	struct map loop_phases;
	uint64_t function;
	/* Of the frame's own call that is being followed. */
	bool call_may_take_it;
	bool call_is_blind; /* its first argument is unknown */
};

static enum reaction owe(struct search *search, struct path *path)
{
	if (path->phase == PHASE_RELEASED)
		return END_PATH;
	/* Code that swaps a word tries again and again, and gets the lock once. */
	enum word_release word = search->lock->code->word;
	path->phase = word == WORD_CLEARED || word == WORD_SWAPPED_OUT ? 1 : MIN(path->phase + 1, OWED_MAX);
	return GO_ON;
}

static enum reaction take(struct search *search, struct path *path, struct value address)
{
	if (value_address(address) == search->lock->address) {
		search->takes |= path->phase != PHASE_RELEASED;
		return owe(search, path);
	}
	if (value_address(address) || (path->noted.width && value_equal(path->noted, address)))
		return GO_ON;
	return TAKE(path->noted, address).width ? owe(search, path) : GO_ON;
}

static enum reaction release(struct search *search, struct path *path, struct value address)
{
	bool is_sought = value_address(address) == search->lock->address;
	if (path->noted.width && (is_sought || value_equal(path->noted, address))) {
		path->noted = (struct value){0};
	} else if (is_sought && path->phase == PHASE_RELEASED) {
		return END_PATH;
	} else if (is_sought) {
		search->releases |= !path->phase;
		path->phase = path->phase ? path->phase - 1 : PHASE_RELEASED;
	}
	return GO_ON;
}

/* Whether one of those registers leads to the lock. */
static bool has_the_object(const struct sought_lock *lock, const struct emulation *cpu,
                           const enum cpu_register *registers, size_t count)
{
	for (size_t i = 0; i < count && registers[i] != CPU_REGISTERS; i++)
		if (points_to_object_of(value_address(cpu->registers[registers[i]]), lock->address))
			return true;
	return false;
}

static bool is_given_the_object(const struct search *search, const struct emulation *at_call)
{
	return has_the_object(search->lock, at_call, cpu_argument_registers, ARGUMENTS_CHECKED);
}

static bool may_take_it(const struct search *search, uint64_t function, bool has_object)
{
	struct reach reach = function_reach(search->code.explorer.program, function, search->lock);
	return reach.takes && (has_object || reach.names_it);
}

static enum reaction visit_call(struct search *search, const struct path *path, const struct event *event)
{
	struct program *program = search->code.explorer.program;
	uint64_t function = event->callee->address;
	if (event->callee->kind != CALLEE_APPLICATION)
		return GO_ON;
	if (!event->depth) {
		search->call_may_take_it =
			may_take_it(search, function, is_given_the_object(search, &path->cpu));
		search->call_is_blind = path->cpu.registers[cpu_argument_registers[0]].symbol;
	}
	struct reach reach = function_reach(program, function, search->lock);
	bool is_small = program_function_at(program, function).end - function <= SMALL_FUNCTION_MAX;
	return is_small || reach.takes || reach.releases ? GO_ON : SKIP_CALL;
}

/* A path that never returns shows only in this way that it may leave the release out. */
static void visit_loop(struct search *search, const struct path *path)
{
	struct {
		bool before_release, after_release;
	} * reached;
	MAP_RECALL(&search->loop_phases, path->cpu.pc, reached);
	reached->before_release |= path->phase != PHASE_RELEASED;
	reached->after_release |= path->phase == PHASE_RELEASED;
	search->is_ambiguous |= reached->before_release && reached->after_release;
}

static void visit_end(struct search *search, const struct path *path, enum event_kind kind)
{
	if (path->phase == PHASE_RELEASED)
		return;
	search->returns |= kind != EVENT_LOST;
	search->is_lost |= kind == EVENT_LOST;
	search->owed = MAX(search->owed, MIN(path->phase + (path->noted.width != 0), OWED_MAX));
}

static enum reaction visit(struct explorer *explorer, struct path *path, const struct event *event)
{
	struct search *search = (struct search *)explorer;
	struct lock_use use = lock_use_in(search->lock, path, event);
	/* A callee that was given what is known would know this lock's address too. */
	bool is_elsewhere = event->depth && !search->call_is_blind && !value_address(use.address);
	if (use.kind == USE_OTHER || (use.kind && is_elsewhere))
		return SKIP_CALL;
	if (use.kind == USE_TAKES)
		return take(search, path, use.address) ?: SKIP_CALL;
	if (use.kind == USE_RELEASES)
		return release(search, path, use.address) ?: SKIP_CALL;

	switch (event->kind) {
	case EVENT_CALL:
		return visit_call(search, path, event);
	case EVENT_UNSEEN_CALL:
		if (event->callee->kind == CALLEE_APPLICATION ? search->call_may_take_it
		                                              : is_given_the_object(search, &path->cpu))
			return owe(search, path);
		break;
	case EVENT_LOOP:
		if (!event->depth)
			visit_loop(search, path);
		break;
	case EVENT_LOST:
		if (event->depth)
			return search->call_may_take_it ? owe(search, path) : GO_ON;
		if (may_take_it(
			    search, search->function,
			    has_the_object(search->lock, &path->cpu, cpu_preserved_registers, CPU_REGISTERS)))
			owe(search, path);
		visit_end(search, path, event->kind);
		break;
	case EVENT_RETURN:
	case EVENT_LEAVE:
		visit_end(search, path, event->kind);
		break;
	default:
		break;
	}
	return GO_ON;
}

enum frame_verdict {
	FRAME_HOLDS,
	FRAME_PASSES, /* it returns without showing anything, so its caller decides */
	FRAME_IN_DOUBT,
};

static enum frame_verdict judge(const struct search *search)
{
	if (!search->releases)
		return search->returns || search->is_lost ? FRAME_PASSES : FRAME_IN_DOUBT;
	/* Where it also takes the lock, a path that skips the taking and not the release may be no real one.
	 */
	bool is_certain = !search->returns && !search->is_lost && !search->is_ambiguous && !search->takes;
	return is_certain ? FRAME_HOLDS : FRAME_IN_DOUBT;
}

/* `owed` is as the frame's callees leave it, and then as the frame does. */
static enum frame_verdict judge_frame(const struct thread_code *code, const struct kept_frame *frame,
                                      const struct sought_lock *lock, unsigned *owed)
{
	struct path start;
	thread_code_start(code, frame, &start);
	start.phase = *owed;
	/* A callee may yet change a variable, so those decide only where the paths disagree without them. */
	for (enum trust trust = TRUST_NOTHING; trust <= TRUST_THREAD; trust++) {
		struct search search = {*code, lock};
		search.code.explorer.trust = trust;
		search.function = code->thread->stack.items[frame->index].native->rule.function_start;
		explore(&search.code.explorer, &start, frame->caller_sp);
		map_done(&search.loop_phases);
		enum frame_verdict verdict = judge(&search);
		if (verdict != FRAME_IN_DOUBT) {
			*owed = search.owed;
			return code->explorer.program->steps_left ? verdict : FRAME_IN_DOUBT;
		}
	}
	return FRAME_IN_DOUBT;
}

bool thread_holds_lock(struct program *program, const struct snapshot_thread *thread,
                       const struct sought_lock *lock, uint64_t awaited)
{
	const struct kept_frame *last = scout_for_release(program, thread, lock);
	if (!last)
		return false;
	struct thread_code code;
	thread_code_init(&code, program, thread);
	code.explorer.visit = visit;
	code.explorer.call_steps = CALL_STEPS_MAX;
	code.lock = lock->address;

	size_t family_frames = lock_code_frames(lock->code, thread);
	unsigned owed = awaited ? awaited == lock->address : family_frames > 0;
	for (const struct kept_frame *frame = thread->kept->frames.items; frame <= last; frame++) {
		if (frame->index < family_frames)
			continue;
		enum frame_verdict verdict = judge_frame(&code, frame, lock, &owed);
		if (verdict == FRAME_PASSES)
			continue;
		log_debug("thread %d: %s %s release the lock at 0x%" PRIx64, thread->model.tid,
		          FRAME_LABEL(stack_frame_calls(&thread->stack.items[frame->index])->items[0]),
		          verdict == FRAME_HOLDS ? "must" : "need not", lock->address);
		return verdict == FRAME_HOLDS;
	}
	return false;
}
