/* The input is a thread's registers, and then memory that holds its code, its stack and a lock. */
#include "arch/arch.h"
#include "paths/holding.h"
#include "paths/spinning.h"
#include "stack/traced.h"

#define START 0x10000
/* Enough to reach every bound, and few enough for many runs a second. */
#define STEPS_MAX 30000

/* Each is an offset into that memory. */
struct header {
	uint8_t registers[CPU_REGISTERS];
	uint8_t function, frame_size, lock, release, known[2];
};

static void follow_thread(struct program *program, const struct header *header, struct memory *memory)
{
	struct registers registers = {.known = header->known[0] | header->known[1] << 8};
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		registers.value[i] = START + header->registers[i];
	registers.known |= 1U << CPU_PC | 1U << CPU_SP;

	const struct frame *call = &(struct frame){.function = "f"};
	struct native_site site = {.rule.function_start = START + header->function, .frames = {&call, 1}};
	struct stack_frame frames[3] = {{&site}, {&site}, {&site}};
	struct snapshot_thread thread = {.stack = {frames, ELEMENTS(frames)},
	                                 .kept = xcalloc(1, sizeof(*thread.kept))};
	for (size_t i = header->release & 1; i < ELEMENTS(frames); i++) {
		struct kept_frame *frame = kept_stack_add(thread.kept, i, &registers);
		frame->caller_sp = registers.value[CPU_SP] += header->frame_size;
	}
	kept_stack_copy(thread.kept, memory);

	struct lock_code code = {.word = WORD_CLEARED + header->release / 2 % 3};
	thread_holds_lock(program, &thread, &(struct sought_lock){&code, START + header->lock, 4}, 0);
	thread_spins(program, &thread, &(struct spin_word){0});
	kept_stack_free(thread.kept);
}

static void ask_small_questions(struct memory *memory, uint64_t pc, uint64_t end)
{
	uint64_t stops[4];
	struct routine routine = {START, end, 48};
	code_call_before(memory, pc, stops);
	code_locals_size(memory, pc);
	code_jumps_to(memory, pc, START);
	code_is_closed_loop(memory, pc, &(struct closed_loop){0});
	code_stops_ahead(memory, &routine, pc, stops, ELEMENTS(stops));
	lookahead_to_caller(memory, memory, &routine, &(struct position){pc, START, START});
}

static void trace_without_table(struct memory *memory, uint64_t function, uint64_t pc)
{
	_cleanup_(arena_done) struct arena arena = {0};
	struct registers registers = registers_at(pc, START);
	const struct traced_rule *rule = traced_rule_find(memory, pc, true, &arena)
	                                         ?: traced_rule_from_start(memory, function, pc, &arena);
	if (rule)
		traced_rule_step(rule, memory, memory, &registers);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct header header;
	uint8_t page[MEMORY_PAGE];
	if (size < sizeof(header))
		return 0;
	memcpy(&header, data, sizeof(header));
	/* It is no instruction, so a path that runs off the input ends at once. */
	memset(page, 0xff, sizeof(page));
	memcpy(page, data + sizeof(header), MIN(size - sizeof(header), sizeof(page)));
	struct memory_overlay buffer = memory_overlay(NULL, START, page, sizeof(page));
	struct target target = {.memory = &buffer.memory, .proc_fd = -1};
	memory_cache_init(&target.stable, target.memory);
	memory_cache_init(&target.recent, target.memory);

	struct snapshot snapshot = {&target, .modules = {&target}};
	struct program program;
	program_init(&program, &snapshot);
	program.steps_left = STEPS_MAX;
	follow_thread(&program, &header, target.memory);
	ask_small_questions(target.memory, START + header.registers[CPU_PC], START + size);
	trace_without_table(target.memory, START + header.function, START + header.registers[CPU_PC]);

	program_done(&program);
	memory_cache_done(&target.stable);
	memory_cache_done(&target.recent);
	return 0;
}
