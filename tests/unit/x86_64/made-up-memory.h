/* A process in a buffer: libraries with unwind tables, variables, and threads that have called functions. It
 * is read as a core file is, by the real stack walk and the real decoders. The code is x86-64's. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <dwarf.h>
#include <elf.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include "base/text.h"
#include "locks/waits.h"
#include "stack/take.h"

#define WORLD_START UINT64_C(0x7f0000000000)
#define WORLD_SIZE (2 * MIB)
#define LIBRARY_SIZE (64 * KIB)
#define FUNCTION_SIZE 256
#define STACK_SIZE (16 * KIB)
#define LIBC "/lib/libc.so.6"
#define ENGINE "/app/libengine.so"

/* The parts of a library, as offsets. */
enum {
	AT_TABLE_INDEX = 1 * KIB,
	AT_TABLES = 4 * KIB,
	AT_SYMBOLS = 16 * KIB,
	TABLE_ENTRY_SIZE = 32,
};

/* What a function's unwind table says. */
enum table {
	TABLE_PLAIN, /* it has FRAME_SIZE bytes of variables */
	TABLE_FRAME_POINTER,
	TABLE_OUTERMOST,
	TABLE_DAMAGED,
	TABLE_NONE,
};
#define FRAME_SIZE 56

struct world {
	struct memory_overlay memory;
	uint8_t *bytes;
	uint64_t next_free;
	struct symbol_options options;
	struct target target;
	struct snapshot snapshot;
	struct report *report;
};

struct puppet {
	struct snapshot_thread thread;
	struct world *world;
	uint64_t stack_start, sp, pc;
	struct registers others; /* as a sample would give them */
	struct task_syscall syscall;
};

static inline void poke_bytes(struct world *world, uint64_t address, const void *data, size_t size)
{
	assert_true(address >= WORLD_START && address + size <= WORLD_START + WORLD_SIZE);
	memcpy(world->bytes + (address - WORLD_START), data, size);
	memory_cache_forget(&world->target.stable);
	memory_cache_forget(&world->target.recent);
}
#define poke(world, address, type, ...) poke_bytes(world, address, &(type){__VA_ARGS__}, sizeof(type))

/* Zeroed, and in no mapping that has code. */
static inline uint64_t allocate(struct world *world, size_t size)
{
	return TAKE(world->next_free, world->next_free + roundup(size, 64));
}

static inline struct world *world_new(void)
{
	struct world *world = xcalloc(1, sizeof(*world));
	world->bytes = xcalloc(1, WORLD_SIZE);
	world->memory = memory_overlay(NULL, WORLD_START, world->bytes, WORLD_SIZE);
	world->next_free = WORLD_START;
	world->options.no_files = true;
	world->target = (struct target){.pid = 1, .memory = &world->memory.memory, .proc_fd = -1};
	memory_cache_init(&world->target.stable, world->target.memory);
	memory_cache_init(&world->target.recent, world->target.memory);
	world->report = report_new();
	snapshot_init(&world->snapshot, &world->target, &world->options, world->report);
	return world;
}

static inline void world_free(struct world *world)
{
	snapshot_done(&world->snapshot);
	report_free(world->report);
	memory_cache_done(&world->target.stable);
	memory_cache_done(&world->target.recent);
	maps_done(&world->target.maps);
	free(world->bytes);
	free(world);
}
DEFINE_CLEANUP(struct world *, world_free)
#define WORLD(name) _cleanup_(world_freep) struct world *name = world_new()

static inline void write_library_headers(struct world *world, uint64_t start)
{
	poke(world, start, Elf64_Ehdr, {ELFMAG0, 'E', 'L', 'F', ELFCLASS64}, .e_phoff = sizeof(Elf64_Ehdr),
	     .e_phnum = 2);
	uint64_t segments = start + sizeof(Elf64_Ehdr);
	poke(world, segments, Elf64_Phdr, PT_LOAD, .p_memsz = LIBRARY_SIZE);
	poke(world, segments + sizeof(Elf64_Phdr), Elf64_Phdr, PT_GNU_EH_FRAME, .p_vaddr = AT_TABLE_INDEX);

	// clang-format off
	const uint8_t index[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4};
	const uint8_t common[TABLE_ENTRY_SIZE] = {
		TABLE_ENTRY_SIZE - 4, 0, 0, 0, 0, 0, 0, 0,
		1, 'z', 'R', 0, 1, 0x78 /* -8 */, CPU_PC, 1, DW_EH_PE_absptr,
		DW_CFA_def_cfa, CPU_SP, 8, DW_CFA_offset | CPU_PC, 1,
	};
	// clang-format on
	poke_bytes(world, start + AT_TABLE_INDEX, index, sizeof(index));
	poke_bytes(world, start + AT_TABLES, common, sizeof(common));
}

/* Loads it, unless it is there. */
static inline struct module *library(struct world *world, const char *path)
{
	struct module *module = modules_find_named(&world->snapshot.modules, path_basename(path));
	if (module)
		return module;
	uint64_t start = allocate(world, LIBRARY_SIZE);
	write_library_headers(world, start);
	VECTOR_ADD(&world->target.maps.mappings, (struct mapping){start, start + LIBRARY_SIZE, .path = path,
	                                                          .readable = true, .executable = true});
	/* A refresh that found the layout changed would forget the made-up symbols of the other libraries. */
	struct modules noticing = {&world->target};
	modules_refresh(&noticing);
	world->snapshot.modules.layout = noticing.layout;

	module = modules_find(&world->snapshot.modules, start);
	module->exports_read = true;
	return module;
}

/* Room for a function or a variable. */
static inline uint64_t add_symbol(struct world *world, const char *path, const char *name)
{
	struct module *module = library(world, path);
	uint64_t offset = AT_SYMBOLS + FUNCTION_SIZE * module->exports.count;
	VECTOR_ADD(&module->exports, (struct symbol){name, offset, FUNCTION_SIZE});
	return module->start + offset;
}

static inline uint64_t add_function(struct world *world, const char *path, const char *name, enum table table)
{
	static const uint8_t rules[][7] = {
		[TABLE_PLAIN] = {DW_CFA_def_cfa_offset, FRAME_SIZE + 8},
		[TABLE_FRAME_POINTER] = {DW_CFA_def_cfa, CPU_FP, 16, DW_CFA_offset | CPU_FP, 2},
		[TABLE_OUTERMOST] = {DW_CFA_undefined, CPU_PC},
		[TABLE_DAMAGED] = {DW_CFA_register, CPU_FP, 0xff, 0xff, 0xff, 0xff, 0x0f},
	};
	uint64_t function = add_symbol(world, path, name);
	if (table == TABLE_NONE)
		return function;

	uint64_t index = library(world, path)->eh_frame_hdr, tables = index - AT_TABLE_INDEX + AT_TABLES;
	uint64_t count = memory_u32(world->target.memory, index + 8);
	uint64_t entry = tables + TABLE_ENTRY_SIZE * (count + 1);
	poke(world, index + 8, uint32_t, count + 1);
	poke(world, index + 12 + 8 * count, uint32_t[2], function - index, entry - index);
	poke(world, entry, uint32_t[2], TABLE_ENTRY_SIZE - 4, entry + 4 - tables);
	poke(world, entry + 8, uint64_t[2], function, FUNCTION_SIZE);
	poke_bytes(world, entry + 25, rules[table], sizeof(rules[table]));
	return function;
}

static inline uint64_t function(struct world *world, const char *path, const char *name)
{
	return module_export(&world->snapshot.modules, library(world, path), name)
	               ?: add_function(world, path, name, TABLE_PLAIN);
}

static inline void push(struct puppet *puppet, uint64_t word)
{
	puppet->sp -= sizeof(word);
	poke(puppet->world, puppet->sp, uint64_t, word);
}

/* Writes a call at the first free place in the function that it is in, and makes it. */
static inline void call_address(struct puppet *puppet, uint64_t address)
{
	const uint8_t call = 0xe8, spacing = 8, length = 5;
	uint64_t site = puppet->pc;
	while (memory_u8(puppet->world->target.memory, site))
		site += spacing;
	poke(puppet->world, site, uint8_t, call);
	poke(puppet->world, site + 1, uint32_t, address - (site + length));
	push(puppet, site + length);
	puppet->sp -= FRAME_SIZE;
	puppet->pc = address + 2 * spacing;
}

static inline struct puppet *call(struct puppet *puppet, const char *path, const char *name)
{
	call_address(puppet, function(puppet->world, path, name));
	return puppet;
}

/* A running thread that has only just begun. */
static inline struct puppet *add_thread(struct world *world, pid_t tid)
{
	struct puppet *puppet = ARENA_NEW(&world->snapshot.arena, struct puppet);
	uint64_t start = module_export(&world->snapshot.modules, library(world, LIBC), "start_thread");
	puppet->world = world;
	puppet->stack_start = allocate(world, STACK_SIZE);
	puppet->sp = puppet->stack_start + STACK_SIZE - 64;
	puppet->pc = (start ?: add_function(world, LIBC, "start_thread", TABLE_OUTERMOST)) + 16;
	puppet->syscall.number = SYSCALL_RUNNING;
	snapshot_add(&world->snapshot, &puppet->thread, tid, tid);
	return puppet;
}

#define block_in(puppet, call, ...) ((puppet)->syscall = (struct task_syscall){SYS_##call, {__VA_ARGS__}})

/* In that function of libc, it sleeps on the word, with no time limit. */
static inline struct puppet *sleep_on(struct puppet *puppet, const char *name, uint64_t word,
                                      uint32_t expected)
{
	block_in(call(puppet, LIBC, name), futex, word, FUTEX_WAIT_PRIVATE, expected);
	return puppet;
}

/* As /proc does for a blocked thread, this gives only the stack and instruction pointers. */
static inline bool walk(struct puppet *puppet)
{
	struct thread_copy copy = {
		.state = puppet->syscall.number == SYSCALL_RUNNING ? 'R' : 'S',
		.syscall = puppet->syscall,
		.registers = puppet->others,
		.stack = memory_overlay(puppet->world->target.memory, 0, NULL, 0),
	};
	register_set(&copy.registers, CPU_PC, puppet->pc);
	register_set(&copy.registers, CPU_SP, puppet->sp);
	copy.syscall.sp = puppet->sp;
	return snapshot_take(&puppet->world->snapshot, &puppet->thread, &copy);
}

/* One look at every thread. Returns the wait of this one, or NULL. */
static inline const struct wait *wait_of(struct puppet *puppet)
{
	struct snapshot *snapshot = &puppet->world->snapshot;
	FOREACH (thread, snapshot->threads)
		walk((struct puppet *)*thread);
	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, snapshot, 0);
	FOREACH (thread, snapshot->threads)
		wait_decode(&context, *thread);
	return puppet->thread.waits ? &puppet->thread.wait : NULL;
}

/* Its wait, as in "mutex engine_lock by 7", with "ended", "timed" and the like where they apply. */
static inline const char *waiting(struct puppet *puppet)
{
	static const char *const states[] = {"", " by", " ended", " invalid", " process", " unmounted"};
	struct arena *arena = &puppet->world->report->arena;
	const struct wait *wait = wait_of(puppet);
	if (!wait)
		return "nothing";
	return arena_printf(arena, "%s%s%s%s%s%s%s", wait_traits(wait->kind)->name, wait->object ? " " : "",
	                    wait->object ?: "", states[wait->owner_state],
	                    wait->owner ? arena_printf(arena, " %d", wait->owner) : "",
	                    wait->inferred ? " inferred" : "", wait->timed ? " timed" : "");
}
#define assert_waits(puppet, wanted) assert_string_equal(waiting(puppet), wanted)
