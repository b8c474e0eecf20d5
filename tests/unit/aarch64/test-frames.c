/* What a walk asks of the code and of the kernel's signal frames. */
#include "assembled.h"

#include <dwarf.h>
#include <signal.h>
#include <sys/ucontext.h>

#include "arch/arch.h"
#include "native/signing-marks.h"

#define CALLER 0x7000
#define CALLER_FP 0x8000
#define SIGNATURE UINT64_C(0x3a000000000000)

static struct position caller_of(struct assembled code, struct position position, int64_t frame_size)
{
	struct page page;
	struct memory *memory = page_init(&page, code, 0);
	const uint64_t record[] = {CALLER_FP, CALLER | SIGNATURE};
	if (!position.link)
		memcpy(page.bytes + STACK - CODE + 32, record, sizeof(record));
	struct routine routine = {CODE, CODE + (code.end - code.start), frame_size};
	return lookahead_to_caller(memory, memory, &routine, &position) ? position : (struct position){0};
}

static void assert_is_caller(struct position found, uint64_t sp)
{
	assert_int_equal(found.pc, CALLER);
	assert_int_equal(found.fp, CALLER_FP);
	assert_int_equal(found.sp, sp);
}

static void the_caller_is_found_before_inside_and_without_an_epilogue(void **state)
{
	struct assembled method = ASSEMBLE(
		"sub sp, sp, 48; stp x29, x30, [sp, 32]; bl 1f; ldp x29, x30, [sp, 32]; add sp, sp, 48; ret; 1:");
	assert_is_caller(caller_of(method, (struct position){CODE, STACK, CALLER_FP, CALLER}, 48), STACK);
	assert_is_caller(caller_of(method, (struct position){CODE + 8, STACK}, 48), STACK + 48);

	struct assembled endless = ASSEMBLE("1: ldr x8, [x28]; ldr wzr, [x8]; b 1b");
	assert_is_caller(caller_of(endless, (struct position){CODE, STACK}, 48), STACK + 48);
}

static void a_link_that_a_call_has_overwritten_names_no_caller(void **state)
{
	struct assembled strays = ASSEMBLE("bl 1f; ret; 1:");
	assert_int_equal(caller_of(strays, (struct position){CODE, STACK, CALLER_FP, CALLER}, 0).pc, 0);
}

static void a_call_is_followed_through_a_stub_and_a_veneer(void **state)
{
	struct page page;
	struct memory *memory = page_init(&page,
	                                  ASSEMBLE("0: bl 1f; bl 2f; blr x1; nop; "
	                                           "1: hint 34; adr x16, 0b; ldr x17, [x16, 0x400]; br x17; "
	                                           "2: adr x16, 1b; br x16"),
	                                  CALLER);
	uint64_t target;
	for (uint64_t after = CODE + 4; after <= CODE + 8; after += 4) {
		assert_int_equal(code_call_before(memory, after, &target), CALL_DIRECT);
		assert_int_equal(target, CALLER);
	}
	assert_int_equal(code_call_before(memory, CODE + 12, &target), CALL_INDIRECT);
	assert_int_equal(code_call_before(memory, CODE + 16, &target), CALL_NONE);
}

static int trap_at(uint64_t pc, uint64_t fault_address)
{
	static struct {
		siginfo_t info;
		ucontext_t context;
	} frame;
	const uint64_t last_fault[] = {UINT64_C(16) << 32 | 0x45535201, 0x92000007};
	frame.context.uc_mcontext = (mcontext_t){fault_address, {[1] = 0x100}, .pc = pc};
	memcpy(frame.context.uc_mcontext.__reserved, last_fault, sizeof(last_fault));

	struct page page;
	struct memory *code = page_init(&page, ASSEMBLE("ldr x0, [x1, 8]; add x0, x0, 1"), 0);
	struct memory_overlay memory = memory_overlay(code, CALLER, &frame, sizeof(frame));
	struct signal_frame found;
	assert_int_equal(signal_frame_read(&memory.memory, CALLER, &found), 0);
	assert_int_equal(found.registers.value[CPU_PC], pc);
	return found.trap_signal;
}

static void an_earlier_fault_is_not_taken_for_this_signal(void **state)
{
	assert_int_equal(trap_at(CODE, 0x108), SIGSEGV);
	assert_int_equal(trap_at(CODE, 0x9000), 0);
	assert_int_equal(trap_at(CODE + 4, 0x108), 0);
}

static void only_the_marks_of_signing_are_hidden_in_a_table(void **state)
{
	const uint8_t mark = 0x2d;
	// clang-format off
	uint8_t table[] = {mark, DW_CFA_advance_loc1, mark, DW_CFA_def_cfa_offset, 0x80, mark,
	                   DW_CFA_expression, 1, 1, mark, DW_CFA_offset | 30, mark, mark};
	// clang-format on
	uint8_t wanted[sizeof(table)];
	memcpy(wanted, table, sizeof(table));
	wanted[0] = wanted[sizeof(table) - 1] = DW_CFA_nop;

	_cleanup_(vector_done) struct signing_marks marks = {0};
	struct memory_overlay memory = memory_overlay(NULL, CODE, table, sizeof(table));
	signing_marks_find(&marks, &memory.memory, CODE, CODE + sizeof(table));
	signing_marks_hide(&marks, CODE, table, sizeof(table));
	assert_memory_equal(table, wanted, sizeof(table));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_caller_is_found_before_inside_and_without_an_epilogue),
		cmocka_unit_test(a_link_that_a_call_has_overwritten_names_no_caller),
		cmocka_unit_test(a_call_is_followed_through_a_stub_and_a_veneer),
		cmocka_unit_test(an_earlier_fault_is_not_taken_for_this_signal),
		cmocka_unit_test(only_the_marks_of_signing_are_hidden_in_a_table),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
