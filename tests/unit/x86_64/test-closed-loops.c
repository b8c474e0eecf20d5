/* Which machine code is a loop with no exit. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "arch/arch.h"

#define CODE 0x1000
#define NO_LOOP (-1)

#define POLL "\x4d\x8b\x57\x30\x41\x85\x02" /* mov 0x30(%r15), %r10; test %eax, (%r10) */
#define COUNT "\x48\xff\x43\x70"            /* incq 0x70(%rbx) */

/* The work of that body with a jump back to its start. */
static int work_of(const char *body, size_t size)
{
	uint8_t bytes[128] = {0};
	memcpy(bytes, body, size);
	bytes[size] = 0xeb;
	bytes[size + 1] = (uint8_t)(-size - 2);
	struct memory_overlay code = memory_overlay(NULL, CODE, bytes, sizeof(bytes));
	struct closed_loop loop;
	return code_is_closed_loop(&code.memory, CODE, &loop) ? (int)loop.work : NO_LOOP;
}

#define assert_work(body, work) assert_int_equal(work_of(body, sizeof(body) - 1), work)

static void a_poll_is_no_exit_and_no_work(void **state)
{
	assert_work("", LOOP_DOES_NOTHING);
	assert_work(POLL, LOOP_DOES_NOTHING);
	assert_work("\x85\x05\x01\x02\x03\x04", LOOP_DOES_NOTHING); /* test %eax, ...(%rip) */
}

static void counters_are_told_by_where_they_are_kept(void **state)
{
	assert_work("\xff\xc3" POLL, LOOP_CHANGES_REGISTERS); /* inc %ebx */
	assert_work(COUNT POLL, LOOP_CHANGES_ONE_VARIABLE);
	assert_work("\xf2\x0f\x58\xc1" POLL, LOOP_CHANGES_ONE_VARIABLE); /* addsd %xmm1, %xmm0 */
}

static void whatever_can_leave_the_loop_refutes_it(void **state)
{
	assert_work(POLL "\x75\x10", NO_LOOP);             /* jne */
	assert_work(POLL "\xe8\x00\x01\x00\x00", NO_LOOP); /* call */
	assert_work("\x0f\x05", NO_LOOP);                  /* syscall */
	assert_work("\xf7\xf9", NO_LOOP);                  /* idiv %ecx */
	assert_work("\xff\xe0", NO_LOOP);                  /* jmp *%rax */
}

static void so_does_work_that_others_may_read(void **state)
{
	assert_work(COUNT "\xf0\x83\x04\x24\x00" POLL, NO_LOOP); /* lock addl $0, (%rsp) */
	assert_work("\x48\x87\x03" POLL, NO_LOOP);               /* xchg %rax, (%rbx) */
	assert_work("\x89\x44\x8b\x10" POLL, NO_LOOP);           /* mov %eax, 16(%rbx,%rcx,4) */
	assert_work(COUNT "\x48\xff\x43\x78" POLL, NO_LOOP);     /* incq 0x78(%rbx) */
}

static void stops_are_found_on_both_sides_of_a_branch(void **state)
{
	/* jne 1f; call; ret; 1: test %eax, (%r10); jmp 1b */
	uint8_t bytes[64] = "\x75\x06\xe8\x00\x01\x00\x00\xc3\x41\x85\x02\xeb\xfb";
	struct memory_overlay code = memory_overlay(NULL, CODE, bytes, sizeof(bytes));
	uint64_t stops[4];
	assert_int_equal(code_stops_ahead(&code.memory, &(struct routine){CODE, CODE + 13}, CODE, stops, 4),
	                 2);
	assert_int_equal(stops[0], CODE + 8);
	assert_int_equal(stops[1], CODE + 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_poll_is_no_exit_and_no_work),
		cmocka_unit_test(counters_are_told_by_where_they_are_kept),
		cmocka_unit_test(whatever_can_leave_the_loop_refutes_it),
		cmocka_unit_test(so_does_work_that_others_may_read),
		cmocka_unit_test(stops_are_found_on_both_sides_of_a_branch),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
