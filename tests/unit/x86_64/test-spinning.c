#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "paths/spinning.h"

#define CODE 0x1000
#define WORD (CODE + 0x100)
#define STACK (CODE + 0x800)

/* Whether a thread that is caught at that offset, with 1 in each register and the word's address in rbx,
 * spins. */
static bool spins(const char *code, size_t size, size_t offset, uint8_t word)
{
	uint8_t page[MEMORY_PAGE] = {[WORD - CODE] = word};
	memcpy(page, code, size);
	struct memory_overlay memory = memory_overlay(NULL, CODE, page, sizeof(page));
	struct target target = {.memory = &memory.memory, .proc_fd = -1};
	memory_cache_init(&target.stable, target.memory);
	memory_cache_init(&target.recent, target.memory);
	struct snapshot snapshot = {&target, .modules = {&target}};

	struct registers registers = {0};
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		register_set(&registers, i, 1);
	register_set(&registers, CPU_RBX, WORD);
	register_set(&registers, CPU_SP, STACK);
	register_set(&registers, CPU_PC, CODE + offset);
	struct stack_frame frame = {&(struct native_site){.rule.function_start = CODE}};
	struct snapshot_thread thread = {.stack = {&frame, 1}, .kept = xcalloc(1, sizeof(*thread.kept))};
	kept_stack_add(thread.kept, 0, &registers)->caller_sp = STACK + 8;
	kept_stack_copy(thread.kept, target.memory);

	struct program program;
	struct spin_word found;
	program_init(&program, &snapshot);
	bool does_spin = thread_spins(&program, &thread, &found);
	if (does_spin) {
		assert_int_equal(found.address, WORD);
		assert_int_equal(found.exit, CODE + size - 1);
	}
	program_done(&program);
	kept_stack_free(thread.kept);
	memory_cache_done(&target.stable);
	memory_cache_done(&target.recent);
	return does_spin;
}

static void a_spin_is_found_at_each_of_its_instructions(void **state)
{
	/* Each takes two bytes. Only the low byte of rax is known on the way back. */
	static const char loop[] = "\x86\x03" /* xchg %al, (%rbx) */
				   "\xa8\x01" /* test $1, %al */
				   "\x74\x06" /* je to the end */
				   "\x0f\x31" /* rdtsc */
				   "\xb0\x01" /* mov $1, %al */
				   "\xeb\xf4" /* jmp to the start */
				   "\xc3";
	for (size_t offset = 0; offset < sizeof(loop) - 2; offset += 2) {
		assert_true(spins(loop, sizeof(loop) - 1, offset, 1));
		assert_false(spins(loop, sizeof(loop) - 1, offset, 0));
	}
}

static void a_loop_that_only_reads_is_no_lock(void **state)
{
	static const char loop[] = "\x80\x3b\x00" /* cmpb $0, (%rbx) */
				   "\x75\xfb"     /* jne to the start */
				   "\xc3";
	assert_false(spins(loop, sizeof(loop) - 1, 0, 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_spin_is_found_at_each_of_its_instructions),
		cmocka_unit_test(a_loop_that_only_reads_is_no_lock),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
