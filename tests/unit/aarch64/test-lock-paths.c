/* What following AArch64 code shows of locks. */
#include "assembled.h"

#include "paths/atomics.h"
#include "paths/reach.h"
#include "paths/spinning.h"

#define INSTRUCTION(number) (CODE + (number)*CPU_INSTRUCTION_SIZE)

struct process {
	struct page page;
	struct target target;
	struct snapshot snapshot;
	struct program program;
};

static void process_init(struct process *process, struct assembled code, uint64_t word)
{
	struct target *target = &process->target;
	*target = (struct target){.memory = page_init(&process->page, code, word), .proc_fd = -1};
	memory_cache_init(&target->stable, target->memory);
	memory_cache_init(&target->recent, target->memory);
	process->snapshot = (struct snapshot){target, .modules = {target}};
	program_init(&process->program, &process->snapshot);
}

static void process_done(struct process *process)
{
	program_done(&process->program);
	memory_cache_done(&process->target.stable);
	memory_cache_done(&process->target.recent);
}

/* Each has 1, but for the word's address in x1 and x19. */
static struct registers registers_of_spinner(uint64_t pc)
{
	struct registers registers = registers_at(pc, STACK);
	for (enum cpu_register i = 0; i < CPU_SP; i++)
		register_set(&registers, i, i == CPU_X0 + 1 || i == CPU_X19 ? WORD : 1);
	return registers;
}

/* The exit of a thread that is caught at `pc`, or 0 if it does not spin. */
static uint64_t exit_of_spin(struct assembled code, uint64_t pc, uint64_t word)
{
	_cleanup_(process_done) struct process process;
	process_init(&process, code, word);
	struct registers registers = registers_of_spinner(pc);
	struct stack_frame frame = {&(struct native_site){.rule.function_start = CODE}};
	struct snapshot_thread thread = {.stack = {&frame, 1}, .kept = xcalloc(1, sizeof(*thread.kept))};
	kept_stack_add(thread.kept, 0, &registers)->caller_sp = STACK + 16;
	kept_stack_copy(thread.kept, process.target.memory);

	struct spin_word found;
	bool spins = thread_spins(&process.program, &thread, &found);
	kept_stack_free(thread.kept);
	if (!spins)
		return 0;
	assert_int_equal(found.address, WORD);
	assert_int_not_equal(found.exit, 0);
	return found.exit;
}

/* The loop is made of the first instructions, and is left for the next. */
static void assert_spins(struct assembled code, int instructions)
{
	for (int i = 0; i < instructions; i++) {
		assert_int_equal(exit_of_spin(code, INSTRUCTION(i), 1), INSTRUCTION(instructions));
		assert_int_equal(exit_of_spin(code, INSTRUCTION(i), 0), 0);
	}
}

static void a_spin_is_found_at_each_of_its_instructions(void **state)
{
	assert_spins(ASSEMBLE("1: yield; swpab w2, w0, [x19]; tbnz w0, #0, 1b; ret"), 3);
	assert_spins(ASSEMBLE("1: mov w0, #1; mov x1, x19; bl 7f; cbnz w0, 1b; ret" SWAP_HELPER), 4);
	assert_spins(ASSEMBLE("1: ldaxr w0, [x19]; stxr w3, w2, [x19]; cbnz w3, 1b; cbnz w0, 1b; ret"), 4);
}

/* A breakpoint on the store would keep the thread from ever getting the lock. */
static void the_exit_does_not_lie_between_an_exclusive_load_and_its_store(void **state)
{
	struct assembled code =
		ASSEMBLE("1: ldaxr w0, [x19]; cbnz w0, 1b; stxr w3, w2, [x19]; cbnz w3, 1b; ret");
	assert_int_equal(exit_of_spin(code, CODE, 1), INSTRUCTION(4));
}

static void a_loop_that_only_reads_or_that_has_a_second_exit_is_no_lock(void **state)
{
	assert_int_equal(exit_of_spin(ASSEMBLE("1: ldar w0, [x19]; cbnz w0, 1b; ret"), CODE, 1), 0);
	struct assembled counts = ASSEMBLE(
		"1: swpa w2, w0, [x19]; add x3, x3, #1; cmp w0, #0; ccmp x3, #31, #4, ne; b.ne 1b; ret");
	assert_int_equal(exit_of_spin(counts, CODE, 1), 0);
}

static void the_lock_is_found_after_it_has_left_the_first_argument(void **state)
{
	_cleanup_(process_done) struct process process;
	process_init(&process, ASSEMBLE("1: ldr w0, [x19]; cbnz w0, 1b; mov x1, x19; bl 7f; ret" SWAP_HELPER),
	             1);
	struct registers registers = registers_of_spinner(INSTRUCTION(1));
	assert_int_equal(code_next_atomic_variable(&process.snapshot, &registers), WORD);
	registers = registers_of_spinner(INSTRUCTION(4));
	assert_int_equal(code_next_atomic_variable(&process.snapshot, &registers), 0);
}

static void a_variable_is_named_by_code_that_lies_after_the_return(void **state)
{
	_cleanup_(process_done) struct process process;
	process_init(
		&process,
		ASSEMBLE("str x19, [sp, #-16]!; mov x19, #0x1000; cbz x0, 2f; 1: ldr x19, [sp], #16; ret; "
	                 "2: add x1, x19, #0x400; swpa w2, w0, [x1]; b 1b"),
		0);
	struct sought_lock lock = {&(struct lock_code){.word = WORD_CLEARED}, WORD, 4};
	struct reach reach = function_reach(&process.program, CODE, &lock);
	assert_true(reach.takes);
	assert_true(reach.names_it);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_spin_is_found_at_each_of_its_instructions),
		cmocka_unit_test(the_exit_does_not_lie_between_an_exclusive_load_and_its_store),
		cmocka_unit_test(a_loop_that_only_reads_or_that_has_a_second_exit_is_no_lock),
		cmocka_unit_test(the_lock_is_found_after_it_has_left_the_first_argument),
		cmocka_unit_test(a_variable_is_named_by_code_that_lies_after_the_return),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
