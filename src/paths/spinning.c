#include "paths/spinning.h"

#include "base/text.h"
#include "paths/atomics.h"
#include "paths/thread-code.h"
#include "stack/query.h"

#define CALL_STEPS_MAX 500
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
	bool watches_flags;
	struct map *loop;               /* how often each instruction ran while memory was as it is */
	uint64_t exit;                  /* the first that runs only with the word as it is supposed to be */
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
		if (read->address != address)
			continue;
		trial->watches_flags |= !read->value.number;
		if (!read->value.number)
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
	return GO_ON;
}

static enum reaction visit_step(struct trial *trial, const struct emulation *cpu)
{
	uint64_t pc = cpu->pc;
	unsigned *runs;
	if (!trial->code.supposed.size) {
		MAP_RECALL(trial->loop, pc, runs);
		++*runs;
	} else if (!trial->exit && !map_get(trial->loop, pc) && !cpu->is_in_atomic) {
		/* The exit gets a breakpoint, and one inside an atomic change would make it fail for ever. */
		trial->exit = pc;
	}
	return trial->takes_word && trial->exit ? escape(trial) : GO_ON;
}

/* Those of the C++ and Rust libraries, which are linked into the application. */
static bool wraps_sleep(const char *function)
{
	return contains_any(function, STRINGS("11this_thread9sleep_for", "3std6thread5sleep",
	                                      "3std6thread9functions5sleep"));
}

static bool changes_nothing(const char *function)
{
	return wraps_sleep(function) ||
	       contains_any(function, STRINGS("sched_yield", "pthread_yield", "thrd_yield", "nanosleep",
	                                      "usleep", "__errno_location", "gettid", "pthread_self"));
}

static enum reaction visit(struct explorer *explorer, struct path *path, const struct event *event)
{
	struct trial *trial = (struct trial *)explorer;
	switch (event->kind) {
	case EVENT_STEP:
		return visit_step(trial, &path->cpu);
	case EVENT_WRITE:
		return visit_write(trial, path, &event->step->write);
	case EVENT_BRANCH:
		return depend_on(trial, event->step->condition.source);
	case EVENT_LOOP:
		return GO_ON;
	case EVENT_CALL:
		if (changes_nothing(event->callee->name))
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

/* What all trials of one thread start from. */
struct setting {
	struct thread_code code;
	size_t first; /* the kept frame that has the start */
	struct path start;
	struct map loop;
};

static void run_trial(struct trial *trial, struct setting *setting, struct emulated_store supposed)
{
	const struct thread_code *code = &setting->code;
	*trial = (struct trial){*code, code->explorer.around.load, .loop = &setting->loop};
	trial->code.explorer.around.load = load_and_note;
	trial->code.supposed = supposed;

	const struct kept_stack *kept = code->thread->kept;
	struct path path = setting->start;
	for (size_t i = setting->first; i < MIN(kept->frames.count, FRAMES_MAX); i++) {
		const struct kept_frame *frame = &kept->frames.items[i];
		if (i && frame->index != frame[-1].index + 1)
			break;
		if (i > setting->first)
			return_to(code, frame, &path);
		trial->frame = frame;
		explore(&trial->code.explorer, &path, frame->caller_sp);
		if (trial->escapes || !TAKE(trial->has_returned, false))
			return;
		path = trial->returned;
	}
	trial->escapes = true;
}

/* This sets the word's exit. */
static void suppose(struct trial *trial, struct setting *setting, struct spin_word *word, uint64_t value)
{
	run_trial(trial, setting, (struct emulated_store){word->address, word->size, value_of_number(value)});
	word->exit = trial->exit;
}

static bool adds(const struct write *write)
{
	return write->kind == WRITE_ADD;
}

/* A ticket lock has the next ticket beside the one that it serves. Its waiter has drawn one, and goes on at
 * one number between them, and at none after. One that waits for any change would. */
static bool waits_for_ticket(struct setting *setting, uint64_t function, struct spin_word *word,
                             uint64_t counter)
{
	struct program *program = setting->code.explorer.program;
	uint64_t next = memory_number(&program->snapshot->target->recent.memory, counter, word->size);
	if (next <= word->value || next - word->value > TICKETS_MAX ||
	    !code_changes_atomically(program, function, counter, adds))
		return false;
	struct trial trial;
	for (uint64_t ticket = next; ticket > word->value; ticket--) {
		suppose(&trial, setting, word, ticket);
		if (trial.escapes)
			return ticket != next;
	}
	return false;
}

/* `function` has the loop. */
static bool is_lock(struct setting *setting, uint64_t function, struct spin_word *word)
{
	struct trial trial;
	suppose(&trial, setting, word, 0);
	return trial.takes_word || waits_for_ticket(setting, function, word, word->address + word->size) ||
	       waits_for_ticket(setting, function, word, word->address - word->size);
}

static bool spins(struct setting *setting, struct spin_word *ret)
{
	const struct snapshot_thread *thread = setting->code.thread;
	struct trial trial;
	run_trial(&trial, setting, (struct emulated_store){0});
	*ret = trial.word;
	ret->has_other_exit = trial.watches_flags;
	if (trial.escapes || !ret->address)
		return false;
	/* The call that it is in must be part of the loop. One with a nap and a stop flag is how a worker
	 * polls. */
	const unsigned *runs = map_get(&setting->loop, setting->start.cpu.pc);
	if (((thread->waits || setting->first) && *runs < 2) || (thread->waits && trial.watches_flags))
		return false;
	return is_lock(setting, thread->stack.items[trial.frame->index].native->rule.function_start, ret);
}

/* A function that calls nothing keeps variables where no sample reaches, so they may be of another instant
 * than its registers. This supposes that its try has failed, or its sleep is over, and lets its caller call
 * it anew. */
static bool caller_spins(struct setting *setting, struct spin_word *ret)
{
	setting->first = 1;
	thread_code_start(&setting->code, &setting->code.thread->kept->frames.items[1], &setting->start);
	bool found = false;
	for (uint64_t result = 0; !found && result <= 1; result++) {
		setting->start.cpu.registers[CPU_RESULT] = value_of_number(result);
		found = spins(setting, ret);
		map_done(&setting->loop);
	}
	return found;
}

bool thread_spins(struct program *program, const struct snapshot_thread *thread, struct spin_word *ret)
{
	struct setting setting = {0};
	thread_code_init(&setting.code, program, thread);
	setting.code.explorer.trust = TRUST_MEMORY;
	setting.code.explorer.visit = visit;
	setting.code.explorer.call_steps = CALL_STEPS_MAX;
	setting.code.explorer.tells_steps = true;

	const struct kept_frame *innermost = thread->kept->frames.items;
	thread_code_start(&setting.code, innermost, &setting.start);
	bool found = false;
	for (unsigned guess = 0; !found && guess < (innermost->index ? 1 : FLAG_GUESSES); guess++) {
		emulation_guess_flags(&setting.start.cpu, guess);
		found = spins(&setting, ret);
		map_done(&setting.loop);
	}
	bool is_in_helper = thread->kept->frames.count > 1 && innermost[1].index == innermost->index + 1 &&
	                    (!innermost->index ||
	                     wraps_sleep(stack_frame_symbol(&thread->stack.items[innermost->index])));
	return found || (is_in_helper && caller_spins(&setting, ret));
}
