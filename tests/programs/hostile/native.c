#include "scene.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>

/* An entry of HotSpot's gHotSpotVMStructs. */
struct vm_field {
	const char *type, *name, *field_type;
	int32_t is_static;
	uint64_t offset;
	void *address;
};

static NOINLINE void *lock_twice(void *unused)
{
	pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&own);
	pthread_mutex_lock(&own);
	return unused;
}

NATIVE(exit)
{
	_exit(0);
}

NATIVE(exec)
{
	execlp("sleep", "sleep", "3600", NULL);
}

NATIVE(forkOften)
{
	for (;; usleep(5000)) {
		pid_t child = fork();
		if (child == 0)
			_exit(0);
		waitpid(child, NULL, 0);
	}
}

NATIVE(crash)
{
	__builtin_trap();
}

NATIVE(deadlock)
{
	lock_twice(NULL);
}

NATIVE(startBadlyNamed)
{
	start_thread("c \033]0;x\a\xff\xc3)\n", lock_twice, NULL);
}

/* Makes every caller's frame, Java's too, a frame that is its own caller. */
NATIVE(corruptStack)
{
	void *volatile *frame = __builtin_frame_address(0);
	void *code = __builtin_return_address(0);
	for (int i = 0; i < 128; i += 2) {
		frame[i] = (void *)&frame[i];
		frame[i + 1] = code;
	}
	lock_twice(NULL);
}

static const struct vm_field *vm_field(const char *type, const char *name)
{
	const struct vm_field **table = dlsym(RTLD_DEFAULT, "gHotSpotVMStructs");
	for (const struct vm_field *field = *table; field->type; field++)
		if (strcmp(field->type, type) == 0 && strcmp(field->name, name) == 0)
			return field;
	return NULL;
}

/* A linked list becomes a ring. An array, which newer JDKs have, repeats one thread and claims no end. */
NATIVE(corruptThreadList)
{
	const struct vm_field *head = vm_field("Threads", "_thread_list");
	const struct vm_field *array = vm_field("ThreadsSMRSupport", "_java_thread_list");
	usleep(100000); /* the thread that started this one is still using the list */
	if (head) {
		char *first = *(char **)head->address;
		*(char **)(first + vm_field("JavaThread", "_next")->offset) = first;
	}
	if (array) {
		char *list = *(char **)array->address;
		void **threads = *(void ***)(list + vm_field("ThreadsList", "_threads")->offset);
		threads[1] = threads[2] = threads[0];
		*(uint32_t *)(list + vm_field("ThreadsList", "_length")->offset) = INT32_MAX;
	}
	lock_twice(NULL);
}
