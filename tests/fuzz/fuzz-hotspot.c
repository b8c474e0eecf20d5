/* The input is a JVM's memory from START. Its first words are libjvm's exported variables, in the order
 * in which they are asked for. */
#include "hotspot/stream.h"
#include "hotspot/tables.h"

#define START 0x100

static uint64_t next_export(const char *name, void *count)
{
	return START + sizeof(uint64_t) * (*(size_t *)count)++;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct memory_overlay buffer = memory_overlay(NULL, START, data, size);
	_cleanup_(vm_tables_done) struct vm_tables tables = {0};
	vm_tables_read(&tables, &buffer.memory, next_export, &(size_t){0});
	vm_tables_has_type(&tables, "Klass::_old|Klass::_name", "Symbol*");

	for (unsigned excluded = 0; excluded < 2; excluded++) {
		struct vm_stream numbers = {&buffer.memory, START, excluded}, lines = numbers;
		while (!numbers.failed)
			vm_stream_next(&numbers);
		int line = vm_stream_find_line(&lines, (int)size);
		if (line < 0 || line > UINT16_MAX)
			abort();
	}
	return 0;
}
