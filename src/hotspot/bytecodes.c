#include "hotspot/bytecodes.h"

#include "hotspot/methods.h"

#define BRANCH_SIZE 3

enum {
	FIRST_IF = 0x99,
	LAST_IF = 0xa6,
	GOTO = 0xa7,
	FIRST_RETURN = 0xac,
	LAST_RETURN = 0xb1,
	IF_NULL = 0xc6,
	IF_NOT_NULL = 0xc7,
};

static bool is_if(uint8_t opcode)
{
	return (opcode >= FIRST_IF && opcode <= LAST_IF) || opcode == IF_NULL || opcode == IF_NOT_NULL;
}

static int target_of(const uint8_t *bytes, int branch)
{
	return branch + (int16_t)(bytes[branch + 1] << 8 | bytes[branch + 2]);
}

/* A while loop has a test that leads to just after a jump back over it. The two offsets must agree, so there
 * is no need to know where instructions begin. */
static bool has_while_loop(const uint8_t *bytes, int size)
{
	for (int test = 0; test + BRANCH_SIZE <= size; test++) {
		int jump = target_of(bytes, test) - BRANCH_SIZE;
		if (is_if(bytes[test]) && jump > test && jump + BRANCH_SIZE < size && bytes[jump] == GOTO &&
		    target_of(bytes, jump) <= test)
			return true;
	}
	return false;
}

bool code_was_meant_to_end(struct vm *vm, const struct java_code *code)
{
	uint64_t method = vm_pointer(vm, code->blob, "nmethod::_method|CompiledMethod::_method");
	uint64_t body = vm_pointer(vm, method, "Method::_constMethod");
	int size = vm_short(vm, body, "ConstMethod::_code_size");
	_cleanup_(freep) uint8_t *bytes = xcalloc(size + 1, 1);
	if (!size || memory_read(vm->stable, body + vm_entry(vm, "ConstMethod"), bytes, size) < 0)
		return false;
	return bytes[size - 1] >= FIRST_RETURN && bytes[size - 1] <= LAST_RETURN &&
	       has_while_loop(bytes, size);
}

bool interpreter_jumps_in_place(struct vm *vm, const struct registers *registers)
{
	uint64_t at = register_or_zero(registers, vm->interpreter.bytecode_register);
	uint64_t method = memory_u64(vm->recent, register_or_zero(registers, CPU_FP) +
	                                                 INT64_C(8) * vm->interpreter.method);
	uint8_t bytes[BRANCH_SIZE];
	return method_bci(vm, method, at) != BCI_UNKNOWN &&
	       memory_read(vm->stable, at, bytes, sizeof(bytes)) >= 0 && bytes[0] == GOTO &&
	       target_of(bytes, 0) == 0;
}
