/* A HotSpot in such a buffer, with the tables of an old version and no compressed pointers. */
#pragma once

#include "hotspot/declared-fields.h"
#include "made-up-memory.h"

#define LIBJVM "/jdk/lib/server/libjvm.so"
#define LOCKS "java.util.concurrent.locks."
#define RECORD_SIZE 512
#define OBJECT_HEADER 16
#define POOL_HEADER 64
#define BEING_INITIALISED 3

#define VM_FIELD(world, base, name) ((base) + vm_entry((world)->snapshot.vm, name))
#define vm_poke(world, base, name, value) poke(world, VM_FIELD(world, base, name), uint64_t, value)
#define vm_peek(world, base, name) memory_u64((world)->target.memory, VM_FIELD(world, base, name))

static inline void add_tables(struct world *world, struct vm_tables *tables)
{
	/* Each gets a word of its own, whichever structure it is in. */
	const char *const *fields = STRINGS(
		"Klass::_name", "Klass::_super", "Klass::_layout_helper", "InstanceKlass::_constants",
		"InstanceKlass::_fields", "InstanceKlass::_java_fields_count", "ConstantPool::_pool_holder",
		"Method::_constMethod", "Method::_access_flags", "ConstMethod::_constants",
		"ConstMethod::_name_index", "ConstMethod::_code_size", "ObjectMonitor::_object",
		"ObjectMonitor::_owner", "OSThread::_thread_id", "JavaThread::_osthread", "JavaThread::_next",
		"JavaThread::_stack_base", "JavaThread::_stack_size", "JavaThread::_threadObj",
		"JavaThread::_thread_state", "JavaThread::_current_pending_monitor",
		"JavaThread::_current_waiting_monitor", "JavaFrameAnchor::_last_Java_sp",
		"JavaFrameAnchor::_last_Java_fp", "JavaFrameAnchor::_last_Java_pc",
		"JavaThread::_is_method_handle_return", "Klass::_subklass", "Klass::_next_sibling",
		"Klass::_java_mirror", "InstanceKlass::_init_state", "InstanceKlass::_init_thread");
	for (size_t i = 0; fields[i]; i++)
		vm_tables_add(tables, fields[i], 8 * i, NULL);
	vm_tables_add(tables, "InstanceKlass::being_initialized", BEING_INITIALISED, NULL);
	vm_tables_add(tables, "Symbol::_length", 0, NULL);
	vm_tables_add(tables, "Symbol::_body", 2, NULL);
	vm_tables_add(tables, "JavaThread::_anchor", 0, NULL);
	vm_tables_add(tables, "JavaCallWrapper::_anchor", 0, NULL);
	vm_tables_add(tables, "ConstMethod", RECORD_SIZE, NULL);
	vm_tables_add(tables, "ConstantPool", POOL_HEADER, NULL);
	vm_tables_add(tables, "Threads::_thread_list", allocate(world, 8), NULL);
}

static inline uint64_t add_vm_symbol(struct world *world, const char *text)
{
	uint64_t symbol = allocate(world, 2 + strlen(text));
	poke(world, symbol, uint16_t, strlen(text));
	poke_bytes(world, symbol + 2, text, strlen(text));
	return symbol;
}

/* The names have the indexes from 1 on. */
static inline uint64_t add_constant_pool(struct world *world, uint64_t klass, const char *const *names)
{
	uint64_t pool = allocate(world, RECORD_SIZE);
	vm_poke(world, pool, "ConstantPool::_pool_holder", klass);
	for (size_t i = 0; names[i]; i++)
		poke(world, pool + POOL_HEADER + 8 * (i + 1), uint64_t, add_vm_symbol(world, names[i]));
	return pool;
}

/* Each field takes a word. `super` may be 0. */
static inline uint64_t add_class(struct world *world, const char *name, uint64_t super,
                                 const char *const *fields)
{
	uint64_t klass = allocate(world, RECORD_SIZE), list = allocate(world, RECORD_SIZE), count = 0;
	uint64_t size = super ? vm_peek(world, super, "Klass::_layout_helper") : OBJECT_HEADER;
	for (; fields[count]; count++, size += 8)
		poke(world, list + 4 + 12 * count, uint16_t[6], [1] = count + 1, [4] = size << 2);
	vm_poke(world, klass, "Klass::_name", add_vm_symbol(world, name));
	vm_poke(world, klass, "Klass::_super", super);
	vm_poke(world, klass, "Klass::_layout_helper", size);
	vm_poke(world, klass, "InstanceKlass::_constants", add_constant_pool(world, klass, fields));
	vm_poke(world, klass, "InstanceKlass::_fields", list);
	vm_poke(world, klass, "InstanceKlass::_java_fields_count", count);
	return klass;
}
#define NO_FIELDS ((const char *const[]){NULL})

static inline uint64_t add_object(struct world *world, uint64_t klass)
{
	uint64_t object = allocate(world, vm_peek(world, klass, "Klass::_layout_helper"));
	poke(world, object + 8, uint64_t, klass);
	return object;
}

static inline void set_field(struct world *world, uint64_t object, const char *field, uint64_t value)
{
	struct vm *vm = world->snapshot.vm;
	uint64_t klass = object_class(vm, object);
	while (klass && !class_field_offset(vm, klass, field))
		klass = vm_peek(world, klass, "Klass::_super");
	assert_true(klass);
	poke(world, object + class_field_offset(vm, klass, field), uint64_t, value);
}

static inline struct world *jvm_new(void)
{
	struct world *world = world_new();
	struct vm *vm = world->snapshot.vm = xcalloc(1, sizeof(*vm));
	*vm = (struct vm){&world->snapshot.modules,
	                  library(world, LIBJVM),
	                  world->report,
	                  &world->target.stable.memory,
	                  &world->target.recent.memory,
	                  .major = 11,
	                  .interpreter = interpreter_layout(11)};
	add_tables(world, &vm->tables);
	vm->interpreter_start = allocate(world, 2 * KIB);
	vm->interpreter_end = vm->call_stub_return = vm->interpreter_start + KIB;
	VECTOR_ADD(&vm->code_heaps, (struct code_heap){vm->interpreter_start, vm->interpreter_end + KIB});
	return world;
}
#define JVM(name) _cleanup_(world_freep) struct world *name = jvm_new()

static inline uint64_t record_of(const struct puppet *puppet)
{
	const struct java_thread *java =
		map_get(&puppet->world->snapshot.java_by_tid, puppet->thread.inner_tid);
	return java->address;
}

static inline uint64_t thread_object_of(const struct puppet *puppet)
{
	return vm_peek(puppet->world, record_of(puppet), "JavaThread::_threadObj");
}

static inline uint64_t add_thread_object(struct world *world, uint32_t status)
{
	uint64_t object = add_object(
		world, add_class(world, THREAD_CLASS, add_class(world, "java/lang/Object", 0, NO_FIELDS),
	                         STRINGS("eetop", "threadStatus", "parkBlocker", "threadLocals")));
	set_field(world, object, "threadStatus", status);
	return object;
}

static inline struct puppet *add_java_thread(struct world *world, pid_t tid, uint32_t status)
{
	struct puppet *puppet = add_thread(world, tid);
	uint64_t record = allocate(world, RECORD_SIZE), object = add_thread_object(world, status);
	set_field(world, object, "eetop", record);
	vm_poke(world, record, "JavaThread::_threadObj", object);
	vm_poke(world, record, "JavaThread::_osthread", record);
	vm_poke(world, record, "OSThread::_thread_id", tid);
	vm_poke(world, record, "JavaThread::_stack_base", puppet->stack_start + STACK_SIZE);
	vm_poke(world, record, "JavaThread::_stack_size", STACK_SIZE);
	vm_poke(world, record, "JavaThread::_thread_state", VM_THREAD_BLOCKED);
	vm_poke(world, record, "JavaThread::_next", vm_peek(world, 0, "Threads::_thread_list"));
	vm_poke(world, 0, "Threads::_thread_list", record);
	snapshot_refresh(&world->snapshot);
	return puppet;
}

/* Has the VM call into Java, where the interpreter runs each method from the one before it, and the last
 * calls native code. Call it once every Java thread is there. */
static inline void run_java(struct puppet *puppet, const char *class, const char *const *methods)
{
	static const struct java_code entry = {.kind = CODE_ENTRY};
	const uint64_t frame_words = 12;
	struct world *world = puppet->world;
	struct vm *vm = world->snapshot.vm;
	const struct interpreter_layout *slots = &vm->interpreter;
	map_put(&vm->code_by_address, vm->call_stub_return, (void *)&entry);

	call(puppet, LIBJVM, "call_helper");
	push(puppet, puppet->pc);
	push(puppet, 0);
	uint64_t fp = puppet->sp, return_address = vm->call_stub_return;
	poke(world, fp + INT64_C(8) * slots->call_wrapper, uint64_t, allocate(world, RECORD_SIZE));
	puppet->sp -= 8 * frame_words;

	uint64_t pool = add_constant_pool(world, add_class(world, class, 0, NO_FIELDS), methods);
	for (size_t i = 0; methods[i]; i++) {
		uint64_t method = allocate(world, RECORD_SIZE), caller_sp = puppet->sp;
		vm_poke(world, method, "Method::_constMethod", method);
		vm_poke(world, method, "ConstMethod::_constants", pool);
		vm_poke(world, method, "ConstMethod::_name_index", i + 1);
		vm_poke(world, method, "ConstMethod::_code_size", 1);
		push(puppet, TAKE(return_address, vm->interpreter_start + 64));
		push(puppet, fp);
		fp = puppet->sp;
		poke(world, fp + INT64_C(8) * slots->caller_sp, uint64_t, caller_sp);
		poke(world, fp + INT64_C(8) * slots->method, uint64_t, method);
		poke(world, fp + INT64_C(8) * slots->bytecode, uint64_t, method + RECORD_SIZE);
		poke(world, fp + INT64_C(8) * slots->monitors, uint64_t, fp + INT64_C(8) * slots->monitors);
		puppet->sp -= 8 * frame_words;
	}
	vm_poke(world, record_of(puppet), "JavaFrameAnchor::_last_Java_sp", puppet->sp);
	vm_poke(world, record_of(puppet), "JavaFrameAnchor::_last_Java_fp", fp);
	puppet->pc = vm->interpreter_start + 128;
}
