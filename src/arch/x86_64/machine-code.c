/* The little that jhang reads of compiled code, by matching bytes. */
#include "arch/arch.h"

#define ENDBR64 "\xf3\x0f\x1e\xfa"

static bool code_is(struct memory *memory, uint64_t address, const char *bytes, size_t size)
{
	char found[16];
	return memory_read(memory, address, found, size) >= 0 && memcmp(found, bytes, size) == 0;
}
#define CODE_IS(memory, address, bytes) code_is(memory, address, bytes, sizeof(bytes) - 1)

/* What the 32-bit displacement that ends at `end` points to. */
static uint64_t relative_to(struct memory *memory, uint64_t end)
{
	return end + (int64_t)memory_i32(memory, end - 4);
}

static uint64_t follow_linkage_stub(struct memory *memory, uint64_t target)
{
	uint64_t at = target;
	if (CODE_IS(memory, at, ENDBR64))
		at += 4;
	if (CODE_IS(memory, at, "\xf2")) /* bnd */
		at++;
	return CODE_IS(memory, at, "\xff\x25") ? memory_u64(memory, relative_to(memory, at + 6)) : target;
}

/* The length of "call r/m64" from its opcode on, given the ModRM and SIB bytes. */
static size_t indirect_call_length(uint8_t modrm, uint8_t sib)
{
	static const size_t displacement[] = {0, 1, 4, 0};
	unsigned mode = modrm >> 6, base = modrm & 7;
	bool has_sib = mode != 3 && base == 4;
	bool absolute = mode == 0 && (has_sib ? sib & 7 : base) == 5;
	return 2 + has_sib + (absolute ? 4 : displacement[mode]);
}

enum call_kind code_call_before(struct memory *memory, uint64_t return_address, uint64_t *ret_target)
{
	uint8_t code[8] = {0}, *end = code + 7;
	*ret_target = 0;
	if (memory_read(memory, return_address - 7, code, 7) < 0)
		return CALL_NONE;

	uint64_t target = relative_to(memory, return_address);
	uint8_t byte;
	if (end[-5] == 0xe8 && memory_read(memory, target, &byte, 1) >= 0) {
		*ret_target = follow_linkage_stub(memory, target);
		return CALL_DIRECT;
	}
	if (end[-6] == 0xff && end[-5] == 0x15) {
		*ret_target = memory_u64(memory, target);
		return CALL_DIRECT;
	}
	for (const uint8_t *at = code; at <= end - 2; at++)
		if (at[0] == 0xff && (at[1] >> 3 & 7) == 2 &&
		    indirect_call_length(at[1], at[2]) == (size_t)(end - at))
			return CALL_INDIRECT;
	return CALL_NONE;
}

bool code_is_signal_return(struct memory *memory, uint64_t pc)
{
	/* mov $SYS_rt_sigreturn, %rax; syscall */
	return CODE_IS(memory, pc, "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05");
}

uint64_t code_locals_size(struct memory *memory, uint64_t start)
{
	for (uint64_t at = start; at < start + 64; at++) {
		int64_t size = 0;
		if (CODE_IS(memory, at, "\x48\x83\xec")) /* sub $imm8, %rsp */
			size = memory_u8(memory, at + 3) <= INT8_MAX ? memory_u8(memory, at + 3) : 0;
		else if (CODE_IS(memory, at, "\x48\x81\xec")) /* sub $imm32, %rsp */
			size = memory_i32(memory, at + 3);
		if (size > 0)
			return size;
	}
	return 0;
}

bool code_refers_to(struct memory *memory, uint64_t start, uint64_t end, uint64_t address)
{
	for (uint64_t at = start + 4; at <= end; at++) {
		uint64_t named = relative_to(memory, at);
		/* A library's shared variable is reached through its slot in the offset table. */
		if (named == address ||
		    (CODE_IS(memory, at - 6, "\x8b") && memory_u64(memory, named) == address))
			return true;
	}
	return false;
}

bool code_jumps_to(struct memory *memory, uint64_t start, uint64_t function)
{
	for (uint64_t at = start; start && at < start + 128; at++) {
		uint8_t opcode = memory_u8(memory, at);
		if ((opcode == 0xe9 &&
		     follow_linkage_stub(memory, relative_to(memory, at + 5)) == function) ||
		    (opcode == 0xeb && at + 2 + (int8_t)memory_u8(memory, at + 1) == function))
			return true;
	}
	return false;
}

uint64_t code_returned_address(struct memory *memory, uint64_t start)
{
	const uint64_t reach = 12, lea_length = 7;
	for (uint64_t at = start; at < start + reach; at++)
		if (CODE_IS(memory, at, "\x48\x8d\x05")) /* lea ...(%rip), %rax */
			return relative_to(memory, at + lea_length);
	return 0;
}
