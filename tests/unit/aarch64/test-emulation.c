/* What instructions do on paper. */
#include "assembled.h"

#include <signal.h>
#include <sys/mman.h>

#include "../random-rounds.h"
#include "arch/aarch64/flags.h"
#include "arch/step.h"
#include "base/hash.h"

struct machine {
	struct page page;
	struct surroundings around;
	struct emulation cpu;
};

/* Only the word is a variable that another thread may change. */
static struct value load(const struct surroundings *around, uint64_t address, unsigned size)
{
	struct value value = value_of_number(memory_number(around->code, address, size));
	value.source = address / 8 == WORD / 8 ? address : 0;
	return value;
}

/* x19 points to the word, and the other registers are unknown. */
static void machine_init(struct machine *machine, struct assembled code, uint64_t word)
{
	machine->around = (struct surroundings){page_init(&machine->page, code, word), load, STACK + 256};
	struct registers registers = registers_at(CODE, STACK);
	register_set(&registers, CPU_X19, WORD);
	emulation_init(&machine->cpu, &registers, 0);
}

/* Runs to the first step that leads elsewhere or, if asked, writes. */
static struct step run(struct machine *machine, bool stops_at_write)
{
	struct step step;
	do
		step = emulation_step(&machine->cpu, &machine->around);
	while (step.kind == STEP_ON && !(stops_at_write && step.write.kind));
	return step;
}

#define UNKNOWN 0xdeadbeef

static uint64_t result_of(struct assembled code, uint64_t word)
{
	struct machine machine;
	machine_init(&machine, code, word);
	assert_int_equal(run(&machine, false).kind, STEP_RETURN);
	struct value result = machine.cpu.registers[CPU_X0];
	return value_is_known(result, 8) ? result.number : UNKNOWN;
}

#define assert_result(text, word, result) assert_int_equal(result_of(ASSEMBLE(text "; ret"), word), result)

static void addresses_are_followed(void **state)
{
	assert_result("adrp x0, .; and x0, x0, #0xfff; adr x1, .+16; add x0, x0, x1", 0, CODE + 24);
	assert_result("ldr x0, 1f; ret; 1: .quad 77", 0, 77);
	assert_result("mov w1, #-1; add x2, x19, #8; ldrsh x0, [x2, w1, sxtw #1]", UINT64_C(0xfffe) << 48,
	              -2);
	assert_result("ldp w1, w0, [x19]", UINT64_C(5) << 32 | 6, 5);
	assert_result("ldr x1, [x19], #16; mov x0, x19", 0, WORD + 16);
	assert_result("ldapr w0, [x19]", 9, 9);
}

static void the_stack_keeps_what_is_put_on_it(void **state)
{
	assert_result("paciasp; stp x30, x19, [sp, #-32]!; ldp x30, x0, [sp], #32; retaa", 0, WORD);
	assert_result("stp x30, x19, [sp, #-32]!; ldp x30, x0, [sp], #32; mov x0, sp", 0, STACK);
	assert_result("str x19, [sp, #24]; stp q0, q1, [sp]; ldr x0, [sp, #24]", 0, UNKNOWN);
	assert_result("str x19, [sp, #24]; st1 {v0.2d, v1.2d}, [sp]; ldr x0, [sp, #24]", 0, UNKNOWN);
}

static void what_is_not_followed_becomes_unknown(void **state)
{
	assert_result("mov x0, x19; fmov x0, d0", 0, UNKNOWN);
	assert_result("mov x0, x19; fmov d0, x0", 0, WORD);
	assert_result("mov x0, x19; mrs x0, tpidr_el0", 0, UNKNOWN);
	assert_result("cmp x19, x19; fcmp d0, d1; cset x0, eq", 0, UNKNOWN);
}

static void a_choice_that_another_thread_can_change_is_not_certain(void **state)
{
	assert_result("cmp x19, #0; csel x0, x19, xzr, ne", 1, WORD);
	assert_result("ldr w1, [x19]; cmp w1, #0; csel x0, x19, xzr, ne", 1, UNKNOWN);
	assert_result("ldp w1, w2, [x19]; cmp w1, #1; ccmp w2, #0, #0, eq; cset x0, eq", 1, UNKNOWN);

	struct machine machine;
	machine_init(&machine,
	             ASSEMBLE("ldr w1, [x19]; cmp w1, #0; ccmp x19, #0, #0, eq; cset w0, ne; tbnz w0, #0, ."),
	             1);
	struct value condition = run(&machine, false).condition;
	assert_true(value_equal(condition, value_of_number(1)));
	assert_int_equal(condition.source, WORD);
}

/* The code changes the word once, and then returns. */
static void check_change(struct assembled code, enum write_kind kind, uint32_t operand, bool may_change)
{
	struct machine machine;
	machine_init(&machine, code, 1);
	struct step step;
	do
		step = run(&machine, true);
	while (step.kind == STEP_BRANCH);
	assert_true(step.write.is_atomic);
	assert_int_equal(step.write.kind, kind);
	assert_int_equal(step.write.size, 4);
	assert_int_equal(value_address(step.write.address), WORD);
	assert_int_equal(step.write.operand.symbol, 0);
	assert_int_equal((uint32_t)step.write.operand.number, operand);
	assert_int_equal(step.write.may_change, may_change);
	assert_int_equal(step.kind ?: run(&machine, true).kind, STEP_RETURN);
	assert_int_equal(machine.cpu.registers[CPU_X0].number, 1);
	assert_false(machine.cpu.is_in_atomic);
}

#define assert_change(text, ...) check_change(ASSEMBLE("mov w1, #1; " text "; ret"), __VA_ARGS__)
#define EXCLUSIVE(work, stored) "1: ldaxr w0, [x19]; " work "; stlxr w3, " stored ", [x19]; cbnz w3, 1b"

static void each_form_of_an_atomic_change_is_one_write(void **state)
{
	assert_change("swpa w1, w0, [x19]", WRITE_SWAP, 1, false);
	assert_change(EXCLUSIVE("", "w1"), WRITE_SWAP, 1, false);
	assert_change("swpl wzr, w0, [x19]", WRITE_SWAP, 0, true);
	assert_change(EXCLUSIVE("", "wzr"), WRITE_SWAP, 0, true);

	assert_change("neg w1, w1; ldaddl w1, w0, [x19]", WRITE_ADD, -1, true);
	assert_change(EXCLUSIVE("sub w2, w0, #1", "w2"), WRITE_ADD, -1, true);
	assert_change(EXCLUSIVE("add w2, w1, w0", "w2"), WRITE_ADD, 1, true);

	assert_change("ldclr w1, w0, [x19]", WRITE_CLEAR_BITS, ~1, true);
	assert_change(EXCLUSIVE("bic w2, w0, w1", "w2"), WRITE_CLEAR_BITS, ~1, true);
	assert_change("ldseta w1, w0, [x19]", WRITE_SET_BITS, 1, false);
	assert_change(EXCLUSIVE("orr w2, w0, #1", "w2"), WRITE_SET_BITS, 1, false);
	assert_change(EXCLUSIVE("eor w2, w0, #1", "w2"), WRITE_OTHER, 0, true);

	assert_change("mov w0, #0; mov w1, #2; casa w0, w1, [x19]", WRITE_COMPARE_AND_SWAP, 2, false);
	assert_change("mov w0, #1; casl w0, wzr, [x19]", WRITE_COMPARE_AND_SWAP, 0, true);
	assert_change(EXCLUSIVE("cmp w0, w1; b.ne .+64", "wzr"), WRITE_COMPARE_AND_SWAP, 0, true);
}

static void so_is_a_call_of_an_atomic_helper(void **state)
{
	assert_change("mov w0, #0; mov x1, x19; bl 7f; ret" SWAP_HELPER, WRITE_SWAP, 0, true);
	assert_change("mov w0, #2; mov x1, x19; b 7f" SWAP_HELPER, WRITE_SWAP, 2, true);
}

static void a_function_that_does_more_is_no_atomic_helper(void **state)
{
	struct machine machine;
	machine_init(&machine, ASSEMBLE("bl 7f; ret" HELPER("swp w0, w0, [x1]; str xzr, [x19]", "nop")), 0);
	assert_int_equal(run(&machine, true).kind, STEP_CALL);
}

static void a_signed_pointer_leads_to_its_function(void **state)
{
	struct machine machine;
	machine_init(&machine, ASSEMBLE("ldr x1, [x19]; blraa x1, x2"), UINT64_C(0x35) << 48 | CODE);
	struct step step = run(&machine, true);
	assert_int_equal(step.kind, STEP_CALL);
	assert_int_equal(value_address(step.target), CODE);
}

static sigjmp_buf refused;

static void on_refusal(int signal)
{
	siglongjmp(refused, 1);
}

/* Runs it with x0 to x3 and the flags. Returns false if the CPU has no such instruction. */
static bool run_on_cpu(uint32_t *page, uint32_t word, uint64_t state[static 5])
{
	struct assembled frame =
		ASSEMBLE("mov x9, x0; ldp x0, x1, [x9]; ldp x2, x3, [x9, #16]; ldr x8, [x9, #32]; "
	                 "msr nzcv, x8; nop; mrs x8, nzcv; "
	                 "stp x0, x1, [x9]; stp x2, x3, [x9, #16]; str x8, [x9, #32]; ret");
	memcpy(page, frame.start, frame.end - frame.start);
	page[5] = word;
	__builtin___clear_cache((char *)page, (char *)page + (frame.end - frame.start));
	if (sigsetjmp(refused, true))
		return false;
	((void (*)(uint64_t *))page)(state);
	return true;
}

static uint64_t next_random(uint64_t *seed)
{
	*seed = hash_number(*seed, *seed >> 32);
	return *seed ^ *seed >> 29;
}

/* Some work on registers, which writes one of x0 to x3 and mostly reads those. */
static uint32_t random_integer_work(uint64_t *seed)
{
	static const struct {
		uint32_t fixed, varying;
	} kinds[] = {
		{0x11000000, 0xe07ffc63}, /* add with a number */
		{0x12000000, 0xe1fffc63}, /* logic with a number, and bit fields */
		{0x12800000, 0xe07fffe3}, /* movz and its kin */
		{0x0a000000, 0xe1e3fc63}, /* logic and add with a register */
		{0x0b200000, 0xe003ec63}, /* add with an extended register */
		{0x3a400000, 0xc003f86f}, /* ccmp */
		{0x1a800000, 0xc003f463}, /* csel */
		{0x1a9f03e0, 0xc000f403}, /* cset */
		{0x1ac02000, 0x80030c63}, /* shifts */
		{0x1b000000, 0x80a38c63}, /* madd */
	};
	size_t kind = next_random(seed) % ELEMENTS(kinds);
	return kinds[kind].fixed | (next_random(seed) & kinds[kind].varying);
}

static uint64_t random_operand(uint64_t *seed)
{
	static const uint64_t edges[] = {0,         1,         UINT64_MAX, INT64_MAX,
	                                 INT64_MIN, INT32_MAX, 1U << 31,   UINT32_MAX};
	return next_random(seed) % 2 ? edges[next_random(seed) % ELEMENTS(edges)] : next_random(seed);
}

/* Returns whether all is known. */
static bool compare_with_cpu(uint32_t *page, uint32_t word, uint64_t *seed)
{
	const unsigned nzcv_place = 28;
	struct machine machine;
	machine_init(&machine, (struct assembled){(uint8_t *)&word, (uint8_t *)(&word + 1)}, 0);
	uint64_t real[5] = {[4] = next_random(seed) % 16 << nzcv_place};
	machine.cpu.flags = value_of_number(flags_of_nzcv(real[4] >> nzcv_place));
	for (int i = 0; i < 4; i++)
		machine.cpu.registers[i] = value_of_number(real[i] = random_operand(seed));
	if (!run_on_cpu(page, word, real))
		return false;
	real[4] = flags_of_nzcv(real[4] >> nzcv_place);

	emulation_step(&machine.cpu, &machine.around);
	bool is_all_known = true;
	for (int i = 0; i < 5; i++) {
		struct value value = i < 4 ? machine.cpu.registers[i] : machine.cpu.flags;
		is_all_known &= !value.symbol;
		if (!value.symbol && value.number != real[i])
			fail_msg("%08x gives %lx in place %d, and not %lx", word, real[i], i, value.number);
	}
	return is_all_known;
}

static void integer_work_comes_out_as_on_the_cpu(void **state)
{
	uint32_t *page = mmap(NULL, MEMORY_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
	                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_true(page != MAP_FAILED);
	signal(SIGILL, on_refusal);
	uint64_t seed = random_seed();
	int rounds = random_rounds(4000, 300000), known = 0;
	for (int i = 0; i < rounds; i++)
		known += compare_with_cpu(page, random_integer_work(&seed), &seed);
	assert_true(known > rounds / 2);
	munmap(page, MEMORY_PAGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_are_followed),
		cmocka_unit_test(the_stack_keeps_what_is_put_on_it),
		cmocka_unit_test(what_is_not_followed_becomes_unknown),
		cmocka_unit_test(a_choice_that_another_thread_can_change_is_not_certain),
		cmocka_unit_test(each_form_of_an_atomic_change_is_one_write),
		cmocka_unit_test(so_is_a_call_of_an_atomic_helper),
		cmocka_unit_test(a_function_that_does_more_is_no_atomic_helper),
		cmocka_unit_test(a_signed_pointer_leads_to_its_function),
		cmocka_unit_test(integer_work_comes_out_as_on_the_cpu),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
