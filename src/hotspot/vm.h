/* A HotSpot JVM, seen from outside. Code paths are chosen by which table entries exist. An offset that is in
 * no table is marked "fixed", and holds for JDK 8 to VM_NEWEST_KNOWN. */
#pragma once

#include "hotspot/cpu.h"
#include "hotspot/needs.h"
#include "hotspot/stream.h"
#include "hotspot/tables.h"
#include "native/modules.h"

#define VM_NEWEST_KNOWN 27
#define RECENT_FIELDS 509

struct narrow_encoding {
	bool used;
	uint64_t base;
	unsigned shift;
};

struct code_heap {
	uint64_t start, end, segment_map;
	unsigned segment_shift;
};

struct vm {
	struct modules *modules;
	struct module *libjvm;
	struct report *report;
	struct memory *stable, *recent; /* as in struct target */
	struct vm_tables tables;
	int major;
	bool lost[VM_LOSSES];
	struct interpreter_layout interpreter;

	struct narrow_encoding references, classes;
	bool compact_headers, serial, parallel, g1, shenandoah, zgc, generational_zgc;
	const struct zgc_layout *zgc_layout; /* read when it is first needed */

	VECTOR(struct code_heap) code_heaps;
	uint64_t interpreter_start, interpreter_end, call_stub_return;

	struct map class_names, code_by_address, symbols, jdk_classes;
	struct map field_offsets, inherited_offsets, static_offsets, reference_fields;
	/* Some of `field_offsets`, found by where a caller keeps the names, which spares hashing them. */
	const struct known_field *recent_fields[RECENT_FIELDS];
	struct arena arena;
};

/* NULL if the target is no HotSpot that can be read; if it is some kind of JVM, the report then says why. */
struct vm *vm_open(struct modules *modules);
void vm_close(struct vm *vm);

/* Forgets what is known of code and classes, which the JVM may have thrown away since. */
void vm_refresh(struct vm *vm);

/* Fills in the JVM's name, version and main class. */
void vm_identify(struct vm *vm, struct process_info *process);

static inline uint64_t vm_entry(const struct vm *vm, const char *names)
{
	return vm_tables_get(&vm->tables, names);
}

static inline bool vm_has(const struct vm *vm, const char *names)
{
	return vm_entry(vm, names) != VM_ABSENT;
}

/* Fields of structures that do not change once made. For a static field, `base` is 0. */
#define vm_pointer(vm, base, names) memory_u64((vm)->stable, (base) + vm_entry(vm, names))
#define vm_int(vm, base, names) memory_i32((vm)->stable, (base) + vm_entry(vm, names))
#define vm_short(vm, base, names) memory_u16((vm)->stable, (base) + vm_entry(vm, names))
/* A pointer that does change. */
#define vm_current(vm, base, names) memory_u64((vm)->recent, (base) + vm_entry(vm, names))

static inline struct vm_stream vm_stream_at(const struct vm *vm, uint64_t address)
{
	return (struct vm_stream){vm->stable, address, vm->major >= 20, false};
}

/* The address of a variable that only libjvm's symbol table names, or 0. */
uint64_t vm_variable(struct vm *vm, const char *mangled);
