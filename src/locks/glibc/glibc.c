#include "locks/glibc/glibc.h"

#include "base/text.h"
#include "base/utf8.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/thread.h"
#include "locks/glibc/version.h"

/* Those that a function's name or a sure sign identifies come before those told by their layout alone. */
static futex_decoder *const decoders[] = {
	glibc_join,          glibc_rwlock, glibc_barrier, glibc_stdio_lock,      glibc_malloc_lock,
	glibc_internal_lock, glibc_mutex,  glibc_condvar, glibc_ownerless_mutex, glibc_semaphore,
	glibc_once,
};

/* Its parts have many names, so any that no other library claims is taken for one. */
static bool is_glibc(const struct module *module)
{
	return true;
}

/* The loader keeps its locks in one large variable, whose name would say little. */
static void name_loader_lock(struct futex_wait *futex)
{
	struct modules *modules = &futex->context->snapshot->modules;
	struct module *module = modules_find(modules, futex->wait->address);
	if (!module || !module->is_libc)
		return;
	const char *variable = module_symbol_at(modules, module, futex->wait->address).name;
	if (equals_any(variable, STRINGS("_rtld_global", "_rtld_local"))) {
		futex->wait->object = "loader lock";
		futex->wait->module = module->path;
	}
}

static void decode_futex(struct futex_wait *futex)
{
	for (size_t i = 0; i < ELEMENTS(decoders); i++)
		if (decoders[i](futex))
			break;
	if (!futex->wait->object)
		name_loader_lock(futex);
}

/* It keeps a pointer to the size of the text, followed by the text. */
static const char *abort_message(struct modules *modules, struct module *module)
{
	struct memory *memory = modules->target->memory;
	uint64_t record = memory_u64(memory, module_export(modules, module, "__abort_msg"));
	char text[512];
	if (memory_string(memory, record + sizeof(uint32_t), text, sizeof(text)) <= 0)
		return NULL;
	return utf8_repair(&modules->report->arena, text, strcspn(text, "\n"));
}

const struct libc glibc = {
	.is = is_glibc,
	.identify = glibc_identify,
	.decode_futex = decode_futex,
	.condvar_mutex = glibc_condvar_mutex,
	.thread_around = glibc_thread_around,
	.thread_tid = glibc_thread_tid,
	.abort_message = abort_message,
};
