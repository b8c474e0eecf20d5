#include "postmortem/callers.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/text.h"
#include "base/utf8.h"
#include "model/origin.h"
#include "postmortem/evidence.h"

/* In the order of their DWARF numbers. */
static const char *const register_names[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
                                             "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "rip"};
enum {
	SP = 7,
	PC = 16,
	REGISTER_COUNT,
};

struct state {
	uint64_t values[REGISTER_COUNT];
	bool known[REGISTER_COUNT];
};

static struct state state_at_fault(const struct crash *crash)
{
	struct state state = {0};
	FOREACH (named, crash->registers)
		for (size_t i = 0; i < REGISTER_COUNT; i++)
			if (streq(named->name, register_names[i])) {
				state.values[i] = named->value;
				state.known[i] = true;
			}
	return state;
}

static void restore(const struct crash_log *log, struct state *state, size_t number, uint64_t address)
{
	struct memory_overlay stack =
		memory_overlay(NULL, log->stack.address, log->stack.bytes, log->stack.size);
	state->known[number] =
		memory_read(&stack.memory, address, &state->values[number], sizeof(uint64_t)) >= 0;
}

/* Compilers use two rules: a frame starts at an offset from a register, and registers are saved in it. */
static bool apply_rules(const struct crash_log *log, Dwarf_Frame *rules, struct state *state)
{
	Dwarf_Op *ops, storage[3];
	size_t count;
	if (dwarf_frame_cfa(rules, &ops, &count) < 0 || count != 1 || ops->atom != DW_OP_bregx ||
	    ops->number >= REGISTER_COUNT || !state->known[ops->number])
		return false;
	uint64_t start = state->values[ops->number] + ops->number2;
	if (start <= state->values[SP])
		return false;

	state->known[PC] = false;
	for (int number = 0; number < REGISTER_COUNT; number++) {
		if (dwarf_frame_register(rules, number, storage, &ops, &count) < 0)
			return false;
		if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
			restore(log, state, number, start + ops[1].number);
		else if (count)
			state->known[number] = false;
	}
	state->values[SP] = start;
	state->known[SP] = true;
	return state->known[PC];
}

static bool step(const struct crash_log *log, const struct elf_file *file, const struct frame *frame,
                 struct state *state)
{
	Dwarf_CFI *table = file && !elf_file_is_debug_only(file) ? dwarf_getcfi_elf(file->elf) : NULL;
	if (!table)
		return false;
	_cleanup_(freep) Dwarf_Frame *rules = NULL;
	uint64_t address = frame->offset + evidence_bias(log, file) - frame->return_address;
	bool stepped = dwarf_cfi_addrframe(table, address, &rules) == 0 && apply_rules(log, rules, state);
	dwarf_cfi_end(table);
	return stepped;
}

/* A call through a bad pointer has only pushed its return address. */
static bool step_from_nowhere(const struct crash_log *log, struct state *state)
{
	if (!log->crash->has_fault_address || log->crash->fault_address != state->values[PC])
		return false;
	restore(log, state, PC, state->values[SP]);
	state->values[SP] += sizeof(uint64_t);
	return state->known[PC];
}

/* NULL outside the libraries' code: where Java made the call, or if the step went wrong. */
static const struct frame *caller_at(const struct crash_log *log, uint64_t address)
{
	const struct mapping *mapping = maps_find(&log->maps, address);
	if (!mapping || !mapping->executable || !starts_with(mapping->path, "/"))
		return NULL;
	while (mapping > log->maps.mappings.items && streq(mapping[-1].path, mapping->path))
		mapping--;
	if (mapping->file_offset)
		return NULL;
	struct frame frame = {
		.origin = module_origin(mapping->path),
		.module = utf8_repair_string(&log->report->arena, mapping->path),
		.offset = address - mapping->start,
		.has_offset = true,
		.return_address = true,
	};
	return arena_copy(&log->report->arena, &frame, 1, sizeof(frame));
}

void recover_callers(const struct crash_log *log, file_finder *find_file, void *context)
{
	if (log->machine != EM_X86_64 || !log->stack.size || !log->crash->frame)
		return;
	struct thread *thread = &log->report->threads.items[0];
	const struct frame **logged = thread->frames.items, **end = logged + thread->frames.count;
	struct state state = state_at_fault(log->crash);
	_cleanup_(vector_done) struct frame_vector frames = {0};

	const struct frame *frame = *VECTOR_ADD(&frames, *logged++);
	bool can_step = state.known[SP] && state.known[PC] && frame->kind == FRAME_NATIVE &&
	                (!frame->return_address || step_from_nowhere(log, &state));
	while (can_step && frames.count < LOG_FRAMES_MAX) {
		can_step = frame->module ? step(log, find_file(context, frame), frame, &state)
		                         : step_from_nowhere(log, &state);
		frame = can_step ? caller_at(log, state.values[PC]) : NULL;
		if (!frame)
			break;
		if (logged < end && (*logged)->offset == frame->offset &&
		    streq((*logged)->module, frame->module))
			frame = *logged++;
		VECTOR_ADD(&frames, frame);
	}
	while (logged < end)
		VECTOR_ADD(&frames, *logged++);
	ARENA_KEEP(&log->report->arena, thread->frames, frames);
}
