#include "hotspot/blobs.h"

/* A part of a blob, which is given by a pointer in some versions and by an offset in others. */
static uint64_t blob_part(struct vm *vm, uint64_t blob, const char *pointer, uint64_t base,
                          const char *offset)
{
	return vm_has(vm, pointer) ? vm_pointer(vm, blob, pointer) : base + vm_int(vm, blob, offset);
}

uint64_t blob_code_start(struct vm *vm, uint64_t blob)
{
	return blob_part(vm, blob, "CodeBlob::_code_begin", blob, "CodeBlob::_code_offset");
}

static uint64_t debug_data(struct vm *vm, uint64_t blob)
{
	return vm_pointer(vm, blob, "nmethod::_immutable_data") ?: blob;
}

static uint64_t scope_data(struct vm *vm, uint64_t blob)
{
	return blob_part(vm, blob, "CompiledMethod::_scopes_data_begin", debug_data(vm, blob),
	                 "nmethod::_scopes_data_offset");
}

static uint64_t metadata(struct vm *vm, uint64_t blob)
{
	if (vm_has(vm, "CodeBlob::_mutable_data"))
		return vm_pointer(vm, blob, "CodeBlob::_mutable_data") +
		       vm_int(vm, blob, "CodeBlob::_relocation_size");
	/* When the debug data first moved out of the blob, this offset became a short one from its data. */
	if (vm_has(vm, "nmethod::_immutable_data"))
		return blob + vm_int(vm, blob, "CodeBlob::_data_offset") +
		       vm_short(vm, blob, "nmethod::_metadata_offset");
	return blob + vm_int(vm, blob, "nmethod::_metadata_offset");
}

bool blob_is_deoptimisation_handler(struct vm *vm, uint64_t blob, uint64_t pc)
{
	return pc == blob_part(vm, blob, "CompiledMethod::_deopt_handler_begin", blob,
	                       DEOPTIMISATION_HANDLER) ||
	       pc == blob_part(vm, blob, "CompiledMethod::_deopt_mh_handler_begin", blob,
	                       DEOPTIMISATION_HANDLER_OF_HANDLES);
}

uint64_t blob_find_entry(struct vm *vm, uint64_t blob, uint64_t pc, bool approximate)
{
	uint64_t scopes = scope_data(vm, blob), size = vm_entry(vm, "PcDesc");
	uint64_t first = debug_data(vm, blob) + vm_int(vm, blob, "nmethod::_scopes_pcs_offset");
	uint64_t end = vm_has(vm, "nmethod::_immutable_data")
	                       ? scopes
	                       : blob + vm_int(vm, blob, "nmethod::_dependencies_offset");
	int64_t wanted = (int64_t)(pc - blob_code_start(vm, blob));
	if (!size || end <= first)
		return 0;

	uint64_t count = (end - first) / size, low = 0;
	for (uint64_t high = count; low < high;) {
		uint64_t middle = low + (high - low) / 2;
		if (vm_int(vm, first + middle * size, "PcDesc::_pc_offset") < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	uint64_t found = first + low * size;
	return low < count && (approximate || vm_int(vm, found, "PcDesc::_pc_offset") == wanted) ? found : 0;
}

uint64_t blob_record(struct vm *vm, uint64_t blob, uint64_t entry, const char *field)
{
	int offset = entry ? vm_int(vm, entry, field) : 0;
	return offset > 0 ? scope_data(vm, blob) + offset : 0;
}

struct scope blob_read_scope(struct vm *vm, uint64_t blob, uint64_t record)
{
	enum {
		CALLER,
		METHOD,
		BCI,
		LOCALS,
		EXPRESSIONS,
		MONITORS,
		NUMBERS
	};
	struct vm_stream stream = vm_stream_at(vm, record);
	uint32_t numbers[NUMBERS];
	for (int i = 0; i < NUMBERS; i++)
		numbers[i] = vm_stream_next(&stream);

	uint64_t scopes = scope_data(vm, blob);
	return (struct scope){
		.caller = numbers[CALLER] ? scopes + numbers[CALLER] : 0,
		.locals = numbers[LOCALS] ? scopes + numbers[LOCALS] : 0,
		.monitors = numbers[MONITORS] ? scopes + numbers[MONITORS] : 0,
		.method = memory_u64(vm->stable, metadata(vm, blob) + 8 * (numbers[METHOD] - UINT64_C(1))),
		.bci = (int)(numbers[BCI] - 1),
	};
}
