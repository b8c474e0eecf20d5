/* The input is a library as it lies in a target's memory: its headers, exports and unwind table are read. */
#include "native/image.h"
#include "native/unwind.h"

#define START 0x10000
#define ADDRESSES 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct memory_overlay buffer = memory_overlay(NULL, START, data, size);
	_cleanup_(arena_done) struct arena arena = {0};
	struct module module = {.start = START};
	struct mapping whole = {START, START + size, .path = "library"};
	const struct maps maps = {.mappings = {.items = &whole, .count = 1}};
	if (!size || image_read_headers(&buffer.memory, &maps, &arena, &module) < 0)
		return 0;
	image_read_exports(&buffer.memory, &arena, &module);

	struct unwinder *unwinder = unwinder_new();
	for (size_t i = 0; i < MIN(module.exports.count, ADDRESSES); i++) {
		const struct symbol *symbol = &module.exports.items[i];
		uint64_t address = module.bias + symbol->address + symbol->size / 2;
		demangle(&arena, symbol->name);
		struct unwind_rule rule =
			unwinder_find_rule(unwinder, &buffer.memory, &module, address, &arena);
		struct registers registers = registers_at(address, START);
		if (rule.state)
			unwinder_step(unwinder, &rule, &buffer.memory, &registers);
	}
	unwinder_free(unwinder);
	free(module.exports.items);
	return 0;
}
