#include "hotspot/symbols.h"

bool symbol_read(struct vm *vm, uint64_t symbol, char text[static SYMBOL_SIZE])
{
	size_t length = vm_short(vm, symbol, "Symbol::_length");
	if (!length || length >= SYMBOL_SIZE ||
	    memory_read(vm->stable, symbol + vm_entry(vm, "Symbol::_body"), text, length) < 0)
		return false;
	text[length] = '\0';
	return strlen(text) == length;
}

uint64_t constants_of_class(struct vm *vm, uint64_t klass)
{
	return vm_pointer(vm, klass, "InstanceKlass::_constants");
}

uint64_t constants_of_method(struct vm *vm, uint64_t method)
{
	return vm_pointer(vm, vm_pointer(vm, method, "Method::_constMethod"), "ConstMethod::_constants");
}

uint64_t constant_entry(struct vm *vm, uint64_t pool, uint32_t index)
{
	return memory_u64(vm->stable, pool + vm_entry(vm, "ConstantPool") + UINT64_C(8) * index);
}

uint64_t constant_symbol(struct vm *vm, uint64_t pool, uint32_t index)
{
	/* JDK 8 tags some entries in their lowest bit. */
	return constant_entry(vm, pool, index) & ~UINT64_C(1);
}

bool constant_read(struct vm *vm, uint64_t pool, uint32_t index, char text[static SYMBOL_SIZE])
{
	return index && symbol_read(vm, constant_symbol(vm, pool, index), text);
}
