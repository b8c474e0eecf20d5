#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "arch/arch.h"
#include "arch/x86_64/instruction.h"

#define CODE 0x1000
#define STACK 0x8000
#define OWN_FP (STACK + 64)
/* The value of each word on the stack tells where it lies. */
#define WORD_AT(offset) (0x7000000 + (offset))

struct bytes {
	const char *data;
	size_t size;
};
#define BYTES(text) ((struct bytes){text, sizeof(text) - 1})

static void instructions_have_their_lengths(void **state)
{
	const struct bytes instructions[] = {
		BYTES("\x55"),                                     /* push %rbp */
		BYTES("\x89\x84\x24\x00\xc0\xfe\xff"),             /* mov %eax, -0x14000(%rsp) */
		BYTES("\x49\xba\x01\x02\x03\x04\x05\x06\x07\x08"), /* movabs $..., %r10 */
		BYTES("\x66\xc7\x40\x0c\x01\x00"),                 /* movw $1, 12(%rax) */
		BYTES("\x85\x05\x01\x02\x03\x04"),                 /* test %eax, ...(%rip) */
		BYTES("\xf7\xc1\x01\x00\x00\x00"),                 /* test $1, %ecx */
		BYTES("\xf7\xd9"),                                 /* neg %ecx */
		BYTES("\xf0\x48\x0f\xb1\x1e"),                     /* lock cmpxchg %rbx, (%rsi) */
		BYTES("\x66\x0f\x3a\x61\x07\x0d"),                 /* pcmpestri $13, (%rdi), %xmm0 */
		BYTES("\xc5\xf8\x77"),                             /* vzeroupper */
		BYTES("\xc4\xe3\x7d\x39\xc1\x01"),                 /* vextracti128 $1, %ymm0, %xmm1 */
		BYTES("\x62\xf1\xfe\x48\x6f\x44\x24\x01"),         /* vmovdqu64 64(%rsp), %zmm0 */
		BYTES("\xc4\xe1\xfb\x92\xd1"),                     /* kmovq %rcx, %k2 */
		BYTES("\x62\xf3\x7d\x48\x25\x44\x24\x01\x96"), /* vpternlogd $0x96, 64(%rsp), %zmm0, %zmm0 */
		BYTES("\x62\xf2\x7d\x48\xdc\xc1"),             /* vaesenc %zmm1, %zmm0, %zmm0 */
		BYTES("\x66\x66\x0f\x1f\x84\x00\x00\x00\x00\x00"), /* nop */
		BYTES("\x48\xc7\x04\x25\x01\x02\x03\x04\0\0\0\0"), /* movq $0, 0x4030201 */
	};
	for (size_t i = 0; i < ELEMENTS(instructions); i++) {
		char padded[32] = {0};
		memcpy(padded, instructions[i].data, instructions[i].size);
		struct memory_overlay code = memory_overlay(NULL, CODE, padded, sizeof(padded));
		struct instruction instruction;
		assert_true(instruction_read(&code.memory, CODE, &instruction));
		assert_int_equal(instruction.next - CODE, instructions[i].size);
	}
}

/* Runs from the first byte. The result's sp is counted from where it was, and is 0 if there is no caller. */
static struct position caller_of(struct bytes bytes, int64_t frame_size, bool dispatches)
{
	char padded[128] = {0};
	uint64_t words[32];
	memcpy(padded, bytes.data, bytes.size);
	for (size_t i = 0; i < ELEMENTS(words); i++)
		words[i] = WORD_AT(8 * i);
	struct memory_overlay code = memory_overlay(NULL, CODE, padded, sizeof(padded));
	struct memory_overlay stack = memory_overlay(NULL, STACK, words, sizeof(words));

	struct routine routine = {CODE, CODE + bytes.size, frame_size, dispatches};
	struct position position = {CODE, STACK, OWN_FP};
	if (!lookahead_to_caller(&code.memory, &stack.memory, &routine, &position))
		return (struct position){0};
	position.sp -= STACK;
	assert_int_equal(position.pc, WORD_AT(position.sp - 8));
	return position;
}

static void assert_caller(struct position position, uint64_t sp, uint64_t fp)
{
	assert_int_equal(position.sp, sp);
	assert_int_equal(position.fp, fp);
}

#define PUSH_FP "\x55"
#define POP_FP "\x5d"
#define POP_RAX "\x58"
#define PUSH_RAX "\x50"
#define GROW_32 "\x48\x83\xec\x20"
#define SHRINK_32 "\x48\x83\xc4\x20"
#define SAVE_FP_AT_24 "\x48\x89\x6c\x24\x18"
#define SHRINK_24 "\x48\x83\xc4\x18"
#define CLEAR_FP "\x33\xed"
#define LOSE_SP "\x49\x8b\xe4" /* mov %r12, %rsp */
#define CALL "\xe8\x00\x01\x00\x00"
#define POLL "\x41\x85\x02"
#define TAIL_CALL "\xe9\x00\x01\x00\x00"
#define COMPUTED_JUMP "\xff\x63\x40"
#define LEAVE "\xc9"
#define RETURN "\xc3"
#define HALT "\xf4"

static void the_caller_is_found_from_each_part_of_a_method(void **state)
{
	assert_caller(caller_of(BYTES(PUSH_FP GROW_32 CLEAR_FP CALL SHRINK_32 POP_FP RETURN), 48, false), 8,
	              OWN_FP);
	assert_caller(caller_of(BYTES(GROW_32 SAVE_FP_AT_24 CLEAR_FP SHRINK_24 POP_FP RETURN), 40, false), 8,
	              OWN_FP);
	assert_caller(caller_of(BYTES(CALL SHRINK_32 POP_FP RETURN), 48, false), 48, WORD_AT(32));
	assert_caller(caller_of(BYTES(POP_RAX SHRINK_32 POP_FP RETURN), 48, false), 56, WORD_AT(40));
	assert_caller(caller_of(BYTES(POP_FP POLL RETURN), 48, false), 16, WORD_AT(0));
	assert_caller(caller_of(BYTES(TAIL_CALL), 48, false), 8, OWN_FP);
}

static void stubs_need_no_frame_size(void **state)
{
	assert_caller(caller_of(BYTES(LOSE_SP LEAVE RETURN), 0, false), 80, WORD_AT(64));
	assert_caller(caller_of(BYTES(COMPUTED_JUMP), 0, true), 8, OWN_FP);
	assert_caller(caller_of(BYTES("\x74\x01" HALT POP_RAX RETURN), 0, false), 16, OWN_FP);
}

static void an_endless_loop_has_its_whole_frame_where_it_polls(void **state)
{
	assert_caller(caller_of(BYTES(POP_RAX POLL "\xeb\xfb"), 48, false), 56, WORD_AT(40));
}

static void code_after_a_call_that_never_returns_is_not_believed(void **state)
{
	assert_caller(caller_of(BYTES(CALL TAIL_CALL), 48, false), 48, WORD_AT(32));
}

static void nothing_is_guessed(void **state)
{
	assert_caller(caller_of(BYTES(CALL LOSE_SP RETURN), 48, false), 0, 0);
	assert_caller(caller_of(BYTES(PUSH_RAX RETURN), 0, false), 0, 0);
	assert_caller(caller_of(BYTES(COMPUTED_JUMP), 48, false), 0, 0);
	assert_caller(caller_of(BYTES("\xeb\xfe"), 48, false), 0, 0);
	assert_caller(caller_of(BYTES(HALT RETURN), 0, false), 0, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(instructions_have_their_lengths),
		cmocka_unit_test(the_caller_is_found_from_each_part_of_a_method),
		cmocka_unit_test(stubs_need_no_frame_size),
		cmocka_unit_test(an_endless_loop_has_its_whole_frame_where_it_polls),
		cmocka_unit_test(code_after_a_call_that_never_returns_is_not_believed),
		cmocka_unit_test(nothing_is_guessed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
