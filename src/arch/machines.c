#include "arch/machines.h"

#include <elf.h>

#include "base/text.h"

/* A name that begins with another comes first. */
static const struct machine machines[] = {
	{EM_X86_64, STRINGS("amd64", "x86_64"), "rip", "rsp", 1, 4 * KIB},
	{EM_386, STRINGS("x86"), "eip", "esp", 1, 64 * KIB},
	{EM_AARCH64, STRINGS("aarch64", "arm64"), "pc", "sp", 4, 64 * KIB, "r30"},
	{EM_ARM, STRINGS("arm"), "pc", "sp", 1, 64 * KIB, "lr"},
};

const struct machine unknown_machine = {EM_NONE, NULL, "pc", "sp", 1, 64 * KIB};

const struct machine *machine_named(const char *name)
{
	for (size_t i = 0; i < ELEMENTS(machines); i++)
		if (starts_with_any(name, machines[i].names))
			return &machines[i];
	return NULL;
}

bool names_the_pc(const char *name)
{
	for (size_t i = 0; i < ELEMENTS(machines); i++)
		if (streq(name, machines[i].pc))
			return true;
	return false;
}

bool names_the_sp(const char *name)
{
	for (size_t i = 0; i < ELEMENTS(machines); i++)
		if (streq(name, machines[i].sp))
			return true;
	return false;
}

bool names_a_register(const char *name)
{
	const char *number = starts_with(name, "r") ?: starts_with(name, "x");
	if (number && *number && !number[strspn(number, "0123456789")])
		return true;
	return names_the_pc(name) || names_the_sp(name) ||
	       equals_any(name, STRINGS("sl", "fp", "ip", "lr", "pst", "pstate", "cpsr")) ||
	       equals_any(name, STRINGS("rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp")) ||
	       equals_any(name, STRINGS("eax", "ebx", "ecx", "edx", "esi", "edi", "ebp"));
}
