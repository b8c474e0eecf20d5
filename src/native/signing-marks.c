#include "native/signing-marks.h"

#include <dwarf.h>

#define INSTRUCTIONS_SIZE_MAX (64 * KIB)
#define NEGATE_RA_STATE_WITH_PC 0x2c
#define NEGATE_RA_STATE 0x2d
/* The three commonest instructions are told by these bits, and have an operand in the others. */
#define SHORT_FORM 0xc0

/* For each instruction: a digit for a number of that size, 'n' for one of varying size, 'b' for a block. */
static const char *const operands[] = {
	[DW_CFA_set_loc] = "4",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "nn",
	[DW_CFA_restore_extended] = "n",
	[DW_CFA_undefined] = "n",
	[DW_CFA_same_value] = "n",
	[DW_CFA_register] = "nn",
	[DW_CFA_def_cfa] = "nn",
	[DW_CFA_def_cfa_register] = "n",
	[DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "nb",
	[DW_CFA_offset_extended_sf] = "nn",
	[DW_CFA_def_cfa_sf] = "nn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset] = "nn",
	[DW_CFA_val_offset_sf] = "nn",
	[DW_CFA_val_expression] = "nb",
	[DW_CFA_GNU_args_size] = "n",
};

static const char *operands_of(uint8_t opcode)
{
	if (opcode & SHORT_FORM)
		return (opcode & SHORT_FORM) == DW_CFA_offset ? "n" : "";
	return opcode < ELEMENTS(operands) && operands[opcode] ? operands[opcode] : "";
}

/* Seven bits to a byte, lowest first, and the eighth says that more follow. */
static uint32_t read_number(struct memory *memory, uint64_t *at)
{
	uint64_t number = 0;
	uint8_t byte = 0x80;
	for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
		byte = memory_u8(memory, (*at)++);
		number |= (uint64_t)(byte & 0x7f) << shift;
	}
	return (uint32_t)number;
}

void signing_marks_find(struct signing_marks *marks, struct memory *memory, uint64_t start, uint64_t end)
{
	marks->count = 0;
	for (uint64_t at = start; at < end && at - start < INSTRUCTIONS_SIZE_MAX;) {
		uint8_t opcode = memory_u8(memory, at++);
		if (opcode == NEGATE_RA_STATE || opcode == NEGATE_RA_STATE_WITH_PC)
			VECTOR_ADD(marks, at - 1);
		for (const char *operand = operands_of(opcode); *operand; operand++) {
			if (*operand != 'n' && *operand != 'b') {
				at += *operand - '0';
				continue;
			}
			uint32_t number = read_number(memory, &at);
			at += *operand == 'b' ? number : 0;
		}
	}
}

void signing_marks_hide(const struct signing_marks *marks, uint64_t address, void *bytes, size_t size)
{
	FOREACH (mark, *marks)
		if (*mark - address < size)
			((uint8_t *)bytes)[*mark - address] = DW_CFA_nop;
}
