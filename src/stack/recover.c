#include "stack/recover.h"

#include "arch/arch.h"

#define WORD sizeof(uint64_t)
#define STACK_ALIGNMENT 16
/* How far up the stack to look for a saved frame pointer, and how far above the variables it mostly is. */
#define SCAN_MAX (128 * KIB)
#define NEARBY 64
#define RETURN_SLOT_MAX 128

bool recover_is_code(const struct snapshot *snapshot, uint64_t address)
{
	const struct mapping *mapping = maps_find(&snapshot->target->maps, address);
	return (mapping && mapping->executable) || (snapshot->vm && code_cache_holds(snapshot->vm, address));
}

enum call_kind recover_call_before(struct snapshot *snapshot, uint64_t address, uint64_t *ret_target)
{
	return recover_is_code(snapshot, address)
	               ? code_call_before(&snapshot->target->stable.memory, address, ret_target)
	               : CALL_NONE;
}

bool recover_leads_to(struct snapshot *snapshot, uint64_t called, uint64_t function)
{
	return called == function || code_jumps_to(&snapshot->target->stable.memory, called, function);
}

/* Whether a call of that kind, to that address, can have entered a function that keeps a frame pointer. */
static bool may_have_entered(struct snapshot *snapshot, enum call_kind call, uint64_t called,
                             uint64_t function, bool is_compiled)
{
	if (call == CALL_INDIRECT)
		return is_compiled;
	return call == CALL_DIRECT && recover_leads_to(snapshot, called, function);
}

/* Memory in which each word holds its own address. */
static int read_addresses(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	memcpy(buffer, &address, MIN(size, sizeof(address)));
	return 0;
}

uint64_t recover_return_slot(struct snapshot *snapshot, const struct unwind_rule *rule,
                             struct registers registers)
{
	int r = unwinder_step(snapshot->unwinder, rule, &(struct memory){read_addresses}, &registers);
	return r > 0 ? registers.value[CPU_PC] : 0;
}

/* How far above the frame pointer the return address is: one word, but for assembly such as libffi's. */
static uint64_t return_slot(struct snapshot *snapshot, const struct native_site *site, struct registers probe)
{
	uint64_t fp = probe.value[CPU_SP];
	register_set(&probe, CPU_FP, fp);
	uint64_t slot = recover_return_slot(snapshot, &site->rule, probe) - fp;
	return slot < RETURN_SLOT_MAX ? slot : WORD;
}

bool recover_frame_pointer(struct snapshot *snapshot, const struct native_site *site, struct memory *stack,
                           struct registers *registers)
{
	if (register_known(registers, CPU_FP))
		return false;
	/* Return addresses of earlier calls linger among the function's variables, so start above those. */
	uint64_t function = site->rule.function_start, sp = registers->value[CPU_SP];
	uint64_t start =
		roundup(sp + code_locals_size(&snapshot->target->stable.memory, function), STACK_ALIGNMENT);
	uint64_t slot = return_slot(snapshot, site, *registers);
	bool is_compiled = slot == WORD;
	uint64_t step = is_compiled ? STACK_ALIGNMENT : WORD;

	uint64_t saved[2], called = 0;
	for (uint64_t fp = start;
	     fp < start + SCAN_MAX && memory_read(stack, fp + slot - WORD, saved, sizeof(saved)) >= 0;
	     fp += step) {
		enum call_kind call = recover_call_before(snapshot, cpu_plain_address(saved[1]), &called);
		if (may_have_entered(snapshot, call, called, function, is_compiled)) {
			register_set(registers, CPU_FP, fp);
			return true;
		}
		/* Past a return address that is not this function's lie other frames. */
		if (is_compiled && call == CALL_DIRECT && fp - start < NEARBY && saved[0] > fp &&
		    saved[0] - fp < SCAN_MAX)
			break;
	}
	return false;
}
