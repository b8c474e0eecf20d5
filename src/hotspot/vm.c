#include "hotspot/vm.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"

#define FLAGS_MAX 10000
#define CODE_HEAPS_MAX 8

static uint64_t libjvm_export(const char *name, void *context)
{
	struct vm *vm = context;
	return module_export(vm->modules, vm->libjvm, name);
}

static void read_flags(struct vm *vm)
{
	const struct {
		const char *name;
		bool *value;
	} wanted[] = {
		{"UseCompressedOops", &vm->references.used},
		{"UseCompressedClassPointers", &vm->classes.used},
		{"UseCompactObjectHeaders", &vm->compact_headers},
		{"UseSerialGC", &vm->serial},
		{"UseParallelGC", &vm->parallel},
		{"UseG1GC", &vm->g1},
		{"UseShenandoahGC", &vm->shenandoah},
		{"UseZGC", &vm->zgc},
		{"ZGenerational", &vm->generational_zgc},
	};
	/* A flag goes away when its choice becomes the only one. */
	vm->classes.used = true;
	vm->generational_zgc = vm->major >= 21;

	uint64_t flag = vm_pointer(vm, 0, "JVMFlag::flags|Flag::flags"), size = vm_entry(vm, "JVMFlag|Flag");
	uint64_t count = vm_pointer(vm, 0, "JVMFlag::numFlags|Flag::numFlags");
	uint64_t name_at = vm_entry(vm, "JVMFlag::_name|Flag::_name");
	for (uint64_t i = 0; i < MIN(count, FLAGS_MAX); i++, flag += size) {
		char name[32];
		memory_string(vm->stable, memory_u64(vm->stable, flag + name_at), name, sizeof(name));
		for (size_t j = 0; j < ELEMENTS(wanted); j++)
			if (streq(name, wanted[j].name))
				*wanted[j].value = memory_u8(
					vm->stable, vm_pointer(vm, flag, "JVMFlag::_addr|Flag::_addr"));
	}
}

static void read_encodings(struct vm *vm)
{
	vm->references.base = vm_pointer(vm, 0, REFERENCES_BASE);
	vm->references.shift = 31 & vm_int(vm, 0, REFERENCES_SHIFT);
	vm->classes.base = vm_pointer(vm, 0, CLASSES_BASE);
	vm->classes.shift = 31 & vm_int(vm, 0, CLASSES_SHIFT);
}

static void add_code_heap(struct vm *vm, uint64_t heap)
{
	uint64_t memory = heap + vm_entry(vm, "CodeHeap::_memory"),
		 map = heap + vm_entry(vm, "CodeHeap::_segmap");
	struct code_heap found = {
		.start = vm_pointer(vm, memory, "VirtualSpace::_low"),
		.end = vm_pointer(vm, memory, "VirtualSpace::_high_boundary"),
		.segment_map = vm_pointer(vm, map, "VirtualSpace::_low"),
		.segment_shift = vm_int(vm, heap, "CodeHeap::_log2_segment_size") & 31,
	};
	if (found.start)
		VECTOR_ADD(&vm->code_heaps, found);
}

static void read_code_layout(struct vm *vm)
{
	uint64_t heaps = vm_pointer(vm, 0, "CodeCache::_heaps");
	uint64_t items = vm_pointer(vm, heaps, "GrowableArray<int>::_data");
	int count = vm_int(vm, heaps, "GrowableArrayBase::_len|GenericGrowableArray::_len");
	for (int i = 0; i < MIN(count, CODE_HEAPS_MAX); i++)
		add_code_heap(vm, memory_u64(vm->stable, items + 8 * i));
	add_code_heap(vm, vm_pointer(vm, 0, "CodeCache::_heap"));

	uint64_t interpreter = vm_pointer(vm, 0, "AbstractInterpreter::_code");
	vm->interpreter_start = vm_pointer(vm, interpreter, "StubQueue::_stub_buffer");
	vm->interpreter_end = vm->interpreter_start + vm_int(vm, interpreter, "StubQueue::_buffer_limit");
	vm->call_stub_return = vm_pointer(vm, 0, "StubRoutines::_call_stub_return_address");
}

static int read_major_version(struct vm *vm)
{
	/* JDK 8 numbers its VM 25. Unlike JDK 25, it calls its flags by their old name. */
	int number = vm_int(vm, 0, "Abstract_VM_Version::_vm_major_version");
	return number == 25 && vm_has(vm, "Flag|Flag::flags") ? 8 : number;
}

static void check_needs(struct vm *vm)
{
	const struct vm_kind kind = {
		.major = vm->major,
		.compact_headers = vm->compact_headers,
		.serial = vm->serial,
		.parallel = vm->parallel,
		.g1 = vm->g1,
		.shenandoah = vm->shenandoah,
		.generational_zgc = vm->zgc && vm->generational_zgc,
		.older_zgc = vm->zgc && !vm->generational_zgc,
	};
	vm_needs_check(&vm->tables, &kind, vm->report, vm->lost);
}

/* It has yet to generate the code that runs Java. */
static bool is_starting(struct vm *vm)
{
	return (!vm->call_stub_return && vm_has(vm, "StubRoutines::_call_stub_return_address")) ||
	       (!vm_pointer(vm, 0, "AbstractInterpreter::_code") && vm_has(vm, "AbstractInterpreter::_code"));
}

static bool read_vm(struct vm *vm)
{
	if (vm_tables_read(&vm->tables, vm->stable, libjvm_export, vm) < 0) {
		report_warn_partial(
			vm->report,
			"this JVM has no HotSpot tables (it may be OpenJ9, or still loading), since %s is missing or empty: " NATIVE_ONLY,
			vm->tables.missing_export ?: "gHotSpotVMStructs");
		return false;
	}
	vm->major = read_major_version(vm);
	vm->interpreter = interpreter_layout(vm->major);
	read_code_layout(vm);
	if (is_starting(vm)) {
		report_warn_partial(vm->report, "the JVM is still starting: " NATIVE_ONLY);
		return false;
	}
	read_flags(vm);
	read_encodings(vm);
	if (vm->major > VM_NEWEST_KNOWN)
		report_warn_partial(
			vm->report,
			"HotSpot %d is newer than jhang knows (%d): Java frames and locks that do not "
			"check out are left out. Look for a newer jhang",
			vm->major, VM_NEWEST_KNOWN);
	check_needs(vm);
	return !vm->lost[LOSS_THREADS];
}

struct vm *vm_open(struct modules *modules)
{
	struct module *libjvm = modules_find_named(modules, "libjvm.so");
	if (!libjvm) {
		if (maps_find_file(&modules->target->maps, "libjli.so"))
			report_warn_partial(modules->report,
			                    "no JVM is loaded or can be read yet: " NATIVE_ONLY);
		return NULL;
	}

	struct vm *vm = xcalloc(1, sizeof(*vm));
	*vm = (struct vm){modules, libjvm, modules->report, &modules->target->stable.memory,
	                  &modules->target->recent.memory};
	if (read_vm(vm))
		return vm;
	vm_close(vm);
	return NULL;
}

void vm_refresh(struct vm *vm)
{
	map_done(&vm->code_by_address);
	map_done(&vm->class_names);
	map_done(&vm->field_offsets);
	map_done(&vm->inherited_offsets);
	map_done(&vm->static_offsets);
	map_done(&vm->reference_fields);
	memset(vm->recent_fields, 0, sizeof(vm->recent_fields));
}

void vm_close(struct vm *vm)
{
	vm_refresh(vm);
	map_done(&vm->symbols);
	map_done(&vm->jdk_classes);
	vm_tables_done(&vm->tables);
	free(vm->code_heaps.items);
	arena_done(&vm->arena);
	free(vm);
}

/* A static string, up to the first of the `stops`. */
static const char *static_string(struct vm *vm, const char *name, const char *stops)
{
	char text[512];
	memory_string(vm->stable, vm_pointer(vm, 0, name), text, sizeof(text));
	size_t length = strcspn(text, stops);
	return length ? utf8_repair(&vm->report->arena, text, length) : NULL;
}

void vm_identify(struct vm *vm, struct process_info *process)
{
	/* "OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08), built on ..." */
	const char *about = static_string(vm, "Abstract_VM_Version::_s_internal_vm_info_string", "");
	const char *release = static_string(vm, "Abstract_VM_Version::_s_vm_release", "+");
	const char *eight = about && vm->major == 8 ? strstr(about, "(1.8.") : NULL;
	if (eight)
		process->jvm_version = arena_strndup(&vm->report->arena, eight + 1, strcspn(eight + 1, "-)"));
	else
		process->jvm_version = vm->major == 8 ? "1.8.0" : release;
	if (about && strstr(about, " ("))
		process->jvm_name = arena_strndup(&vm->report->arena, about, strstr(about, " (") - about);

	/* The program's arguments follow the first space, and may be secret. */
	if (!process->main_class)
		process->main_class = path_basename(static_string(vm, "Arguments::_java_command", " "));
}

uint64_t vm_variable(struct vm *vm, const char *mangled)
{
	uint64_t *address;
	if (!MAP_RECALL(&vm->symbols, hash_string(HASH_START, mangled), address))
		*address = module_variable(vm->modules, vm->libjvm, mangled);
	return *address;
}
