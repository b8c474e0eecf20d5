#include "locks/waits.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/utf8.h"
#include "locks/decoders.h"

/* The most specific first: a wait is named as the program sees it, not as the JVM or libc builds it. */
static const struct {
	wait_decoder *decode;
	bool needs_jvm;
} decoders[] = {
	{decode_kernel_sleep, false}, {decode_jni_critical, true}, {decode_safepoint, true},
	{decode_handshake, true},     {decode_class_init, true},   {decode_monitor, true},
	{decode_park, true},          {decode_sleep, true},        {decode_spin, false},
	{decode_futex, false},        {decode_file_lock, false},   {decode_system_call, false},
};

void wait_context_init(struct wait_context *context, struct snapshot *snapshot)
{
	*context = (struct wait_context){snapshot, &snapshot->target->recent.memory};
	memory_cache_forget(&snapshot->target->recent);
}

void wait_context_done(struct wait_context *context)
{
	socket_names_done(&context->sockets);
	free(context->initialising.items);
	map_done(&context->monitor_owners);
	arena_done(&context->arena);
}

void wait_decode(struct wait_context *context, struct snapshot_thread *thread)
{
	thread->waits = false;
	for (size_t i = 0; i < ELEMENTS(decoders) && !thread->waits; i++) {
		thread->wait = (struct wait){0};
		thread->lock_identity = thread->lock_epoch = thread->wait_turn = thread->wait_limit_us = 0;
		thread->waits = (context->snapshot->vm || !decoders[i].needs_jvm) &&
		                decoders[i].decode(context, thread);
	}
}

void wait_set_owner(struct wait *wait, const struct snapshot_thread *owner)
{
	wait->owner_state = owner ? OWNER_THREAD : OWNER_UNKNOWN;
	wait->owner = owner ? owner->model.tid : 0;
}

void wait_set_java_owner(struct wait_context *context, struct wait *wait, uint64_t thread_object)
{
	const uint32_t virtual_terminated = 99;
	struct vm *vm = context->snapshot->vm;
	bool is_virtual = object_is(vm, thread_object, VIRTUAL_THREAD_CLASS);
	uint64_t carrier =
		is_virtual ? object_reference(vm, thread_object, VIRTUAL_THREAD_CLASS, "carrierThread")
			   : thread_object;
	wait_set_owner(wait, snapshot_find_java(context->snapshot,
	                                        object_number(vm, carrier, THREAD_CLASS, "eetop", 8)));
	if (wait->owner)
		return;

	if (is_virtual
	            ? object_number(vm, thread_object, VIRTUAL_THREAD_CLASS, "state", 4) == virtual_terminated
	            : thread_object_status(vm, thread_object) == JAVA_TERMINATED)
		wait->owner_state = OWNER_ENDED;
	else if (is_virtual && !carrier)
		wait->owner_state = OWNER_UNMOUNTED;
	else
		return;
	wait->owner_name = thread_object_name(vm, thread_object);
}

void wait_set_process_owner(struct wait_context *context, struct wait *wait, pid_t pid)
{
	struct task_stat stat;
	_cleanup_(closep) int proc_fd = proc_open(pid);
	wait->owner_state = OWNER_PROCESS;
	wait->owner_pid = pid;
	if (task_read_stat(proc_fd, pid, &stat) >= 0)
		wait->owner_name = utf8_repair_string(&context->snapshot->report->arena, stat.name);
}

void wait_name_variable(struct wait_context *context, struct wait *wait)
{
	struct modules *modules = &context->snapshot->modules;
	struct arena *arena = &context->snapshot->report->arena;
	struct module *module = modules_find(modules, wait->address);
	if (!module)
		return;

	struct symbol symbol = module_symbol_at(modules, module, wait->address);
	wait->module = module->path;
	if (!symbol.name)
		return;
	if (streq(symbol.name, "_rtld_global") || streq(symbol.name, "_rtld_local"))
		wait->object = "loader lock";
	else if (symbol.address == wait->address)
		wait->object = demangle(arena, symbol.name);
	else
		wait->object = arena_printf(arena, "%s+0x%" PRIx64, demangle(arena, symbol.name),
		                            wait->address - symbol.address);
}
