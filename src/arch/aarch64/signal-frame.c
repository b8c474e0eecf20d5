#include <signal.h>

#include "arch/aarch64/instruction.h"
#include "arch/arch.h"
#include "arch/siginfo.h"

/* The start of what the kernel pushes. Records of several kinds follow it. */
struct kernel_signal_frame {
	siginfo_t info;
	uint64_t flags, link;
	stack_t stack;
	uint8_t mask[128];
	_Alignas(16) uint64_t fault_address;
	uint64_t registers[CPU_REGISTERS], state;
};

#define RECORDS_SIZE 4096
#define SYNDROME_RECORD 0x45535201

/* The CPU's account of a fault has its class in the top bits, and its reason in the lowest. */
enum fault_class {
	FAULT_FETCH = 0x20,
	FAULT_PC_ALIGNMENT = 0x22,
	FAULT_DATA = 0x24,
};
#define REASON_ALIGNMENT 0x21

/* udf, which is kept undefined for good. */
#define UNDEFINED_INSTRUCTION_MAX 0xffff

/* How far past its address the widest load or store reaches. */
#define ACCESS_SIZE_MAX 256

static uint64_t read_syndrome(struct memory *memory, uint64_t records)
{
	struct {
		uint32_t kind, size;
	} header;
	for (uint64_t at = records; at < records + RECORDS_SIZE &&
	                            memory_read(memory, at, &header, sizeof(header)) >= 0 && header.size;
	     at += header.size)
		if (header.kind == SYNDROME_RECORD)
			return memory_u64(memory, at + sizeof(header));
	return 0;
}

static uint64_t offset_of(const struct operand *offset, const struct registers *registers)
{
	if (operand_is_number(offset))
		return offset->number;
	uint64_t index = registers->value[offset->reg];
	if (offset->size == sizeof(uint32_t))
		index = offset->is_signed ? (uint64_t)(int32_t)index : (uint32_t)index;
	return index << offset->places;
}

static bool may_touch(const struct instruction *instruction, const struct registers *registers,
                      uint64_t address)
{
	const struct access *access = &instruction->access;
	if (!access->count)
		return instruction->operation == OP_UNKNOWN;
	uint64_t start = access->base == NO_REGISTER ? 0 : registers->value[access->base];
	if (access->write_back != WRITE_BACK_AFTER)
		start += offset_of(&access->offset, registers);
	return cpu_plain_address(address - start) < ACCESS_SIZE_MAX;
}

/* Every later signal's frame repeats the thread's last fault. So it counts only if the interrupted
 * instruction would cause it. */
static void find_trap(struct memory *memory, uint64_t syndrome, struct signal_frame *frame)
{
	enum fault_class class = syndrome >> 26 & 0x3f;
	uint64_t pc = frame->registers.value[CPU_PC];
	struct instruction instruction;
	bool has_code = instruction_read(memory, pc, &instruction);

	if (class == FAULT_PC_ALIGNMENT && pc % CPU_INSTRUCTION_SIZE) {
		frame->trap_signal = SIGBUS;
	} else if ((class == FAULT_FETCH && frame->trap_address == pc) ||
	           (class == FAULT_DATA && has_code &&
	            may_touch(&instruction, &frame->registers, frame->trap_address))) {
		frame->page_fault = (syndrome & 0x3f) != REASON_ALIGNMENT;
		frame->trap_signal = frame->page_fault ? SIGSEGV : SIGBUS;
	} else if ((frame->signal == SIGILL && frame->code > 0 && frame->address == pc) ||
	           (has_code && memory_u32(memory, pc) <= UNDEFINED_INSTRUCTION_MAX)) {
		frame->trap_signal = SIGILL;
	}
}

int signal_frame_read(struct memory *memory, uint64_t sp, struct signal_frame *ret)
{
	struct kernel_signal_frame frame;
	int r = memory_read(memory, sp, &frame, sizeof(frame));
	if (r < 0)
		return r;

	*ret = (struct signal_frame){
		.trap_address = frame.fault_address,
		.signal = frame.info.si_signo,
		.code = frame.info.si_code,
		.address = (uintptr_t)frame.info.si_addr,
		.was_sent = siginfo_says_sent(&frame.info),
	};
	for (int i = 0; i < CPU_REGISTERS; i++)
		register_set(&ret->registers, i, frame.registers[i]);
	find_trap(memory, read_syndrome(memory, sp + sizeof(frame)), ret);
	return 0;
}
