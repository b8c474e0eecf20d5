/* Whether a method has a further use for a variable. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "hotspot/instructions.h"

#define CODE(...) ((struct bytecodes){(uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

enum {
	NOP = 0,
	BIPUSH = 16,
	ALOAD = 25,
	ALOAD_1 = 43,
	ASTORE_1 = 76,
	IFEQ = 153,
	GOTO = 167,
	TABLESWITCH = 170,
	RETURN = 177,
	WIDE = 196,
	BREAKPOINT = 202,
	FAST_ALOAD_0 = 220,
	FAST_LOOKUPSWITCH = 228,
};

static void variable_is_done_with_after_its_last_load(void **state)
{
	struct bytecodes code = CODE(ALOAD_1, BIPUSH, ALOAD_1, FAST_ALOAD_0, WIDE, ALOAD, 1, 0, RETURN);
	assert_true(bytecodes_will_load(&code, 0, 1));
	assert_false(bytecodes_will_load(&code, 1, 1));
	assert_true(bytecodes_will_load(&code, 1, 0));
	assert_true(bytecodes_will_load(&code, 1, 256));
}

static void loop_needs_a_variable_unless_it_stores_first(void **state)
{
	struct bytecodes keeps = CODE(NOP, ALOAD_1, NOP, GOTO, 0xff, 0xfd);
	struct bytecodes stores = CODE(ASTORE_1, ALOAD_1, NOP, GOTO, 0xff, 0xfd);
	assert_true(bytecodes_will_load(&keeps, 2, 1));
	assert_false(bytecodes_will_load(&stores, 2, 1));
}

static void branches_and_handlers_are_followed(void **state)
{
	struct bytecodes branch = CODE(IFEQ, 0, 4, RETURN, ALOAD_1, RETURN);
	struct bytecodes table = CODE(TABLESWITCH, 0, 0, 0, 0, 0, 0, 20, 0, 0, 0, 7, 0, 0, 0, 7, 0, 0, 0, 21,
	                              RETURN, ALOAD_1, RETURN);
	struct bytecodes lookup = CODE(FAST_LOOKUPSWITCH, 0, 0, 0, 0, 0, 0, 20, 0, 0, 0, 1, 0, 0, 0, 7, 0, 0,
	                               0, 21, RETURN, ALOAD_1, RETURN);
	const struct bytecodes *each[] = {&branch, &table, &lookup};
	for (size_t i = 0; i < ELEMENTS(each); i++) {
		assert_true(bytecodes_will_load(each[i], 0, 1));
		assert_false(bytecodes_will_load(each[i], 0, 2));
	}

	struct bytecodes endless = CODE(GOTO, 0, 0, ALOAD_1, RETURN);
	assert_false(bytecodes_will_load(&endless, 0, 1));
	endless.handlers.items = &(struct handler){.start = 0, .end = 3, .target = 3};
	endless.handlers.count = 1;
	assert_true(bytecodes_will_load(&endless, 0, 1));
}

static void damaged_code_leaves_doubt(void **state)
{
	assert_true(bytecodes_will_load(&CODE(BREAKPOINT, RETURN), 0, 1));
	assert_true(bytecodes_will_load(&CODE(GOTO, 0x80, 0), 0, 1));
	assert_true(bytecodes_will_load(&CODE(NOP, BIPUSH), 0, 1));
	assert_true(bytecodes_will_load(&CODE(TABLESWITCH, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x7f), 0, 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(variable_is_done_with_after_its_last_load),
		cmocka_unit_test(loop_needs_a_variable_unless_it_stores_first),
		cmocka_unit_test(branches_and_handlers_are_followed),
		cmocka_unit_test(damaged_code_leaves_doubt),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
