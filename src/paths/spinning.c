#include "paths/spinning.h"

#include "base/text.h"
#include "paths/thread-code.h"

#define STEPS_MAX 2000
/* The thread may be caught in a function that its loop calls. */
#define FRAMES_MAX 8
#define TICKETS_MAX 16

/* One run of the thread's code. */
struct trial {
	struct thread_code code;
	struct value (*load)(const struct surroundings *, uint64_t, unsigned); /* the thread code's own */
	struct emulated_store last_reads[8];
	size_t read_count;

	struct spin_word
		word; /* the one variable, other than flags that are 0, that its branches depend on */
	bool escapes, takes_word;
	uint64_t exit;                  /* where the last branch on the supposed word led */
	const struct kept_frame *frame; /* the one that it is in */
	struct path returned;
	bool has_returned;
};

static struct value load_and_note(const struct surroundings *around, uint64_t address, unsigned size)
{
	struct trial *trial = (struct trial *)around;
	struct value value = trial->load(around, address, size);
	if (value.source)
		trial->last_reads[trial->read_count++ % ELEMENTS(trial->last_reads)] =
			(struct emulated_store){address, size, value};
	return value;
}

static enum reaction escape(struct trial *trial)
{
	trial->escapes = true;
	return END_ALL;
}

/* A loop that watches two busy variables waits for work, as for a queue's head to differ from its tail. */
static enum reaction depend_on(struct trial *trial, uint64_t address)
{
	for (size_t i = 0; address && i < ELEMENTS(trial->last_reads); i++) {
		const struct emulated_store *read = &trial->last_reads[i];
		if (read->address != address || !read->value.number)
			continue;
		if (trial->word.address && trial->word.address != address)
			return trial->code.supposed.size ? GO_ON : escape(trial);
		trial->word = (struct spin_word){address, read->value.number, read->size};
	}
	return GO_ON;
}

static enum reaction visit_write(struct trial *trial, const struct path *path, const struct write *write)
{
	uint64_t address = value_address(write->address);
	if (!write->may_change || emulation_is_on_stack(&path->cpu, &trial->code.explorer.around, address))
		return GO_ON;
	if (trial->takes_word || !write->is_atomic || !address || address != trial->code.supposed.address)
		return escape(trial);
	trial->takes_word = true;
	trial->exit = 0;
	return GO_ON;
}

static enum reaction visit_branch(struct trial *trial, const struct path *path, const struct step *step)
{
	uint64_t source = step->condition.source;
	if (!source || source != trial->code.supposed.address)
		return depend_on(trial, source);
	trial->exit = step->condition.number ? step->target.number : path->cpu.pc;
	return trial->takes_word ? escape(trial) : GO_ON;
}

static bool only_pauses(const char *function)
{
	return contains_any(function,
	                    STRINGS("sched_yield", "pthread_yield", "thrd_yield", "nanosleep", "usleep"));
}

static enum reaction visit(struct explorer *explorer, struct path *path, const struct event *event)
{
	struct trial *trial = (struct trial *)explorer;
	switch (event->kind) {
	case EVENT_WRITE:
		return visit_write(trial, path, &event->step->write);
	case EVENT_BRANCH:
		return visit_branch(trial, path, event->step);
	case EVENT_LOOP:
		return GO_ON;
	case EVENT_CALL:
		if (only_pauses(event->callee->name) || contains(event->callee->name, "__errno_location"))
			return SKIP_CALL;
		return event->callee->kind == CALLEE_APPLICATION ? GO_ON : escape(trial);
	case EVENT_RETURN:
		if (TAKE(trial->has_returned, true))
			emulation_join(&trial->returned.cpu, &path->cpu, path->cpu.pc);
		else
			trial->returned = *path;
		return END_PATH;
	default:
		return escape(trial);
	}
}

/* Goes on from a frame that has returned, in its caller. */
static void return_to(const struct thread_code *code, const struct kept_frame *caller, struct path *path)
{
	struct path own;
	thread_code_start(code, caller, &own);
	path->cpu.pc = own.cpu.pc;
	for (const enum cpu_register *kept = cpu_preserved_registers; *kept != CPU_REGISTERS; kept++)
		path->cpu.registers[*kept] = own.cpu.registers[*kept];
	emulation_drop_stores(&path->cpu, 0, own.cpu.registers[CPU_SP].number);
}

static void run_trial(struct trial *trial, const struct thread_code *code, const struct path *start)
{
	*trial = (struct trial){*code, code->explorer.around.load};
	trial->code.explorer.around.load = load_and_note;
	trial->code.explorer.steps_left = STEPS_MAX;

	const struct kept_stack *kept = code->thread->kept;
	struct path path = *start;
	for (size_t i = 0; i < MIN(kept->frames.count, FRAMES_MAX); i++) {
		const struct kept_frame *frame = &kept->frames.items[i];
		if (i && frame->index != frame[-1].index + 1)
			break;
		if (i)
			return_to(code, frame, &path);
		trial->frame = frame;
		explore(&trial->code.explorer, &path, frame->caller_sp);
		if (trial->escapes || !TAKE(trial->has_returned, false))
			return;
		path = trial->returned;
	}
	trial->escapes = true;
}

static void suppose(struct trial *trial, struct thread_code code, const struct path *start,
                    const struct spin_word *word, uint64_t value)
{
	code.supposed = (struct emulated_store){word->address, word->size, value_of_number(value)};
	run_trial(trial, &code, start);
}

struct draw {
	struct thread_code code;
	uint64_t counter;
	bool is_made;
};

static enum reaction visit_for_draw(struct explorer *explorer, struct path *path, const struct event *event)
{
	struct draw *draw = (struct draw *)explorer;
	const struct write *write = event->kind == EVENT_WRITE ? &event->step->write : NULL;
	if (write && write->is_atomic && write->kind == WRITE_ADD)
		draw->is_made = !value_address(write->address) || write->address.number == draw->counter;
	return draw->is_made ? END_ALL : GO_ON;
}

/* Whether the frame's function adds to what may be that counter. */
static bool draws_ticket(const struct thread_code *code, const struct kept_frame *frame, uint64_t counter)
{
	struct draw draw = {*code, counter};
	draw.code.explorer.trust = TRUST_NOTHING;
	draw.code.explorer.visit = visit_for_draw;
	draw.code.explorer.steps_left = STEPS_MAX;
	struct registers on_entry = {0};
	struct path path = {0};
	register_set(&on_entry, CPU_PC, code->thread->stack.items[frame->index].native->rule.function_start);
	emulation_init(&path.cpu, &on_entry, 0);
	explore(&draw.code.explorer, &path, 0);
	return draw.is_made;
}

/* A ticket lock has the next ticket beside the one that it serves. Its waiter goes on at one number between
 * them, and at none after. One that waits for any change would. */
static bool waits_for_ticket(const struct thread_code *code, const struct path *start,
                             const struct kept_frame *frame, struct spin_word *word, uint64_t counter)
{
	struct memory *memory = &code->explorer.program->snapshot->target->recent.memory;
	uint64_t next = memory_number(memory, counter, word->size);
	if (next <= word->value || next - word->value > TICKETS_MAX || !draws_ticket(code, frame, counter))
		return false;
	struct trial trial;
	for (uint64_t ticket = next; ticket > word->value; ticket--) {
		suppose(&trial, *code, start, word, ticket);
		word->exit = trial.exit;
		if (trial.escapes)
			return ticket != next;
	}
	return false;
}

/* `frame` has the loop. This sets the word's exit. */
static bool is_lock(const struct thread_code *code, const struct path *start, const struct kept_frame *frame,
                    struct spin_word *word)
{
	struct trial trial;
	suppose(&trial, *code, start, word, 0);
	word->exit = trial.exit;
	return trial.takes_word || waits_for_ticket(code, start, frame, word, word->address + word->size) ||
	       waits_for_ticket(code, start, frame, word, word->address - word->size);
}

bool thread_spins(struct program *program, const struct snapshot_thread *thread, struct spin_word *ret)
{
	struct thread_code code;
	thread_code_init(&code, program, thread);
	code.explorer.trust = TRUST_MEMORY;
	code.explorer.visit = visit;

	const struct kept_frame *innermost = thread->kept->frames.items;
	struct path start;
	thread_code_start(&code, innermost, &start);
	for (unsigned guess = 0; guess < (innermost->index ? 1 : FLAG_GUESSES); guess++) {
		struct trial trial;
		emulation_guess_flags(&start.cpu, guess);
		run_trial(&trial, &code, &start);
		*ret = trial.word;
		if (!trial.escapes && ret->address && is_lock(&code, &start, trial.frame, ret))
			return true;
	}
	return false;
}
