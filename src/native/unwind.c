/* unw_step is not used: without a table it guesses from the frame pointer and invents frames silently.
 * Nor are libunwind-ptrace's own readers, which need a stopped thread and open the target's files by name. */
#include "native/unwind.h"

#include <libunwind-ptrace.h>

#include "arch/arch.h"
#include "native/signing-marks.h"

/* Exported, but declared in no public header. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
                                       unw_proc_info_t *info, int need_unwind_info, void *argument);

struct unwinder {
	unw_addr_space_t space;
	/* What the accessors serve during one call into libunwind. */
	const struct module *module;
	struct memory *memory;
	const struct registers *registers;
	struct signing_marks marks;
};

/* How libunwind's private record of a function's entry begins: with where its instructions are. */
struct parsed_entry {
	unw_word_t common_start, common_end, own_start, own_end;
};

static int find_proc_info(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info, int need_unwind_info,
                          void *argument)
{
	struct unwinder *unwinder = argument;
	const struct module *module = unwinder->module;
	/* Version 1, then the encodings that every linker uses for a sorted table of 32-bit pairs. */
	const uint32_t searchable = 0x3b031b01;
	if (!module || memory_u32(unwinder->memory, module->eh_frame_hdr) != searchable)
		return -UNW_ENOINFO;

	unw_dyn_info_t table = {
		.start_ip = module->start,
		.end_ip = module->end,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti.segbase = module->eh_frame_hdr,
		.u.rti.table_len = memory_u32(unwinder->memory, module->eh_frame_hdr + 8),
		.u.rti.table_data = module->eh_frame_hdr + 12,
	};
	int r = UNW_OBJ(dwarf_search_unwind_table)(space, ip, &table, info, need_unwind_info, argument);
	const struct parsed_entry *entry = info->unwind_info;
	if (r >= 0 && need_unwind_info && entry && CPU_ELF_MACHINE == EM_AARCH64)
		signing_marks_find(&unwinder->marks, unwinder->memory, entry->own_start, entry->own_end);
	return r;
}

static int no_dynamic_tables(unw_addr_space_t space, unw_word_t *address, void *argument)
{
	return -UNW_ENOINFO;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *argument)
{
	const struct unwinder *unwinder = argument;
	if (write || memory_read(unwinder->memory, address, value, sizeof(*value)) < 0)
		return -UNW_EINVAL;
	signing_marks_hide(&unwinder->marks, address, value, sizeof(*value));
	return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                           void *argument)
{
	const struct unwinder *unwinder = argument;
	if (write || number < 0 || number >= CPU_REGISTERS || !register_known(unwinder->registers, number))
		return -UNW_EBADREG;
	*value = unwinder->registers->value[number];
	return 0;
}

static int no_float_registers(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
                              void *argument)
{
	return -UNW_EBADREG;
}

struct unwinder *unwinder_new(void)
{
	unw_accessors_t accessors = {
		.find_proc_info = find_proc_info,
		.put_unwind_info = _UPT_put_unwind_info,
		.get_dyn_info_list_addr = no_dynamic_tables,
		.access_mem = access_memory,
		.access_reg = access_register,
		.access_fpreg = no_float_registers,
	};
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));
	unwinder->space = unw_create_addr_space(&accessors, 0);
	if (!unwinder->space)
		out_of_memory();
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	unw_destroy_addr_space(unwinder->space);
	free(unwinder->marks.items);
	free(unwinder);
}

struct rule_search {
	uint64_t address;
	struct arena *arena;
	struct unwind_rule rule;
};

/* libunwind's private record of a rule, as in 1.6 to 1.8. Its last two columns are about the frame's start.
 */
struct rule_state {
	unw_word_t return_register;
	char kinds[CPU_UNWIND_COLUMNS + 2];
	unw_word_t values[CPU_UNWIND_COLUMNS + 2];
};
#define KIND_IN_OTHER_REGISTER 3

/* libunwind uses these numbers as indexes unchecked, so a damaged table would crash the inspection. */
static bool names_unknown_register(const void *state, size_t size)
{
	const struct rule_state *rule = state;
	if (size != sizeof(*rule))
		return false;
	for (size_t i = 0; i < CPU_UNWIND_COLUMNS; i++)
		if (rule->kinds[i] == KIND_IN_OTHER_REGISTER && rule->values[i] >= CPU_UNWIND_COLUMNS)
			return true;
	return rule->return_register >= CPU_REGISTERS;
}

static int keep_covering_state(void *token, void *state, size_t size, unw_word_t start, unw_word_t end)
{
	struct rule_search *search = token;
	search->rule.function_start = search->rule.function_start ?: start;
	search->rule.function_end = end;
	if (search->address >= start && search->address < end && !names_unknown_register(state, size))
		search->rule.state = arena_copy(search->arena, state, 1, size);
	return 0;
}

struct unwind_rule unwinder_find_rule(struct unwinder *unwinder, struct memory *image,
                                      const struct module *module, uint64_t address, struct arena *arena)
{
	struct registers registers = registers_at(address, 0);
	struct rule_search search = {address, arena};
	unwinder->module = module;
	unwinder->memory = image;
	unwinder->registers = &registers;

	unw_cursor_t cursor;
	if (unw_init_remote(&cursor, unwinder->space, unwinder) >= 0)
		unw_reg_states_iterate(&cursor, keep_covering_state, &search);
	unwinder->registers = NULL;
	unwinder->marks.count = 0;
	return search.rule.state ? search.rule : (struct unwind_rule){0};
}

/* In an epilogue, the tables go on naming the slot that a register was restored from. A sample ends at the
 * stack pointer, and so lacks that slot. */
static bool was_popped(unw_cursor_t *cursor, enum cpu_register which, const struct registers *registers)
{
	unw_save_loc_t place;
	return register_known(registers, which) && unw_get_save_loc(cursor, which, &place) >= 0 &&
	       place.type == UNW_SLT_MEMORY && place.u.addr < registers->value[CPU_SP];
}

int unwinder_step(struct unwinder *unwinder, const struct unwind_rule *rule, struct memory *stack,
                  struct registers *registers)
{
	unwinder->memory = stack;
	unwinder->registers = registers;

	unw_cursor_t cursor;
	int r = unw_init_remote(&cursor, unwinder->space, unwinder);
	if (r >= 0)
		r = unw_apply_reg_state(&cursor, rule->state);
	if (r < 0)
		return r == -UNW_EBADREG ? -ENODATA : -EFAULT;
	if (r == 0)
		return 0;

	struct registers caller = {0};
	unw_word_t value;
	for (size_t i = 0; cpu_preserved_registers[i] != CPU_REGISTERS; i++) {
		enum cpu_register which = cpu_preserved_registers[i];
		enum cpu_register column = which == CPU_PC ? CPU_RETURN_COLUMN : which;
		if (unw_get_reg(&cursor, column, &value) >= 0)
			register_set(&caller, which, value);
		else if (was_popped(&cursor, column, registers))
			register_set(&caller, which, registers->value[column]);
	}
	caller.value[CPU_PC] = cpu_plain_address(caller.value[CPU_PC]);
	*registers = caller;
	return caller.value[CPU_PC] != 0;
}
