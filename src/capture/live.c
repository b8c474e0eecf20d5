#include "capture/live.h"

#include <sys/resource.h>
#include <sys/uio.h>

#include "arch/syscalls.h"
#include "base/errand.h"
#include "base/file.h"
#include "base/text.h"
#include "base/timespan.h"
#include "capture/refusal.h"

/* Each library whose symbols are read takes one or two more. */
#define OPEN_FILES_MIN 16
/* How much of a sample's outer end must still be on the stack for the frames beyond it to be believed. */
#define SAMPLE_OVERLAP (4 * KIB)
/* A thread stops only once it gets a CPU, which on a busy machine takes a while. */
#define STOP_TIMEOUT_US (500 * MSEC)

/* Unlike process_vm_readv, this file reaches a device's memory, and a read there can act on the device. */
static ssize_t read_memory_file(struct live *live, uint64_t address, void *buffer, size_t size)
{
	const struct mapping *mapping = maps_find(&live->target.maps, address);
	if (mapping && starts_with(mapping->path, "/dev/") &&
	    !starts_with_any(mapping->path, STRINGS("/dev/zero", "/dev/shm/")))
		return -EFAULT;
	ssize_t got = pread(live->memory_fd, buffer, size, (off_t)address);
	return got > 0 || !size ? got : -EFAULT;
}

/* Returns how many bytes could be read before the first unmapped page. */
static ssize_t read_some(struct live *live, uint64_t address, void *buffer, size_t size)
{
	if (live->memory_fd >= 0)
		return read_memory_file(live, address, buffer, size);
	struct iovec local = {buffer, size}, remote = {(void *)(uintptr_t)address, size};
	ssize_t got = process_vm_readv(live->target.live_tid, &local, 1, &remote, 1, 0);
	return got < 0 ? negative_errno() : got;
}

static int read_exactly(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	ssize_t got = read_some((struct live *)memory, address, buffer, size);
	if (got < 0)
		return (int)got;
	return (size_t)got == size ? 0 : -EFAULT;
}

static size_t gather(struct memory *memory, const struct iovec *buffers, size_t buffer_count,
                     const struct iovec *ranges, size_t range_count)
{
	const struct live *live = (struct live *)memory;
	if (live->memory_fd >= 0 || !range_count)
		return 0;
	ssize_t got = process_vm_readv(live->target.live_tid, buffers, buffer_count, ranges, range_count, 0);
	return MAX(got, 0);
}

/* Only anonymous memory, where a needless read at worst swaps a page in, or unshares one that a fork left
 * shared. A file's server may be dead, and a read of a device's memory can move the page. */
static size_t size_ahead(struct memory *memory, uint64_t address)
{
	const struct mapping *mapping = maps_find(&((struct live *)memory)->target.maps, address);
	return mapping && !mapping->inode ? mapping->end - address : 0;
}

int live_refresh(struct live *live)
{
	struct target *target = &live->target;
	pid_t tid = proc_live_thread(target->proc_fd, target->pid);
	struct maps maps = {0};
	int r = tid < 0 ? tid : maps_read(target->proc_fd, tid, &maps);
	if (r < 0 || !maps.mappings.count) {
		maps_done(&maps);
		return r < 0 ? r : -ESRCH;
	}
	maps_done(&target->maps);
	target->maps = maps;
	target->live_tid = tid;
	return 0;
}

/* Yama and the file modes each guard something that the mappings do not need. */
static int check_access(struct live *live)
{
	struct task_syscall syscall;
	int r = task_read_syscall(live->target.proc_fd, live->target.live_tid, &syscall);
	if (r < 0)
		return r;
	uint8_t byte;
	r = read_exactly(&live->memory, live->target.maps.mappings.items[0].start, &byte, 1);
	/* Older releases of gVisor have only the file. */
	if (r == -ENOSYS)
		r = live->memory_fd = task_open_file(live->target.proc_fd, live->target.live_tid, "mem");
	return r == -EFAULT ? 0 : MIN(r, 0);
}

static void *list_early(void *context)
{
	struct live *live = context;
	proc_list_ids(live->target.proc_fd, "task", &live->early_tids);
	return NULL;
}

void live_list_threads(struct live *live, struct pid_vector *ret)
{
	if (live->early_tids.count)
		*ret = TAKE(live->early_tids, (struct pid_vector){0});
	else
		proc_list_ids(live->target.proc_fd, "task", ret);
}

int live_open(pid_t pid, bool will_list_threads, struct live **ret, struct error *error)
{
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < OPEN_FILES_MIN)
		return error_set(error, -EMFILE, "jhang needs at least %d open files; raise ulimit -n",
		                 OPEN_FILES_MIN);

	_cleanup_(live_closep) struct live *live = xcalloc(1, sizeof(*live));
	struct target *target = &live->target;
	live->memory = (struct memory){read_exactly, gather, size_ahead};
	live->view.root_fd = live->tasks_fd = live->memory_fd = -1;
	*target = (struct target){
		.pid = pid, .memory = &live->memory, .proc_fd = proc_open(pid), .view = &live->view};
	if (target->proc_fd < 0)
		return refusal_explain(-1, pid, target->proc_fd, error);

	int r = refusal_check_process(target->proc_fd, pid, error);
	if (r < 0)
		return r;
	struct errand listing = will_list_threads ? errand_start(list_early, live) : (struct errand){0};
	r = live_refresh(live);
	errand_finish(&listing);
	if (r >= 0)
		r = check_access(live);
	if (r < 0)
		return refusal_explain(target->proc_fd, pid, r, error);

	/* Without a view of its files there are still the symbols in its memory. */
	view_open(target->proc_fd, target->live_tid, &live->view);
	live->tasks_fd = proc_open_tasks(target->proc_fd);
	target->nested = task_is_nested(target->proc_fd, target->live_tid);
	memory_cache_init(&target->stable, target->memory);
	memory_cache_init(&target->recent, target->memory);
	live->room = xcalloc(1, COPY_ROOM);
	*ret = TAKE_PTR(live);
	return 0;
}

void live_close(struct live *live)
{
	free(live->early_tids.items);
	free(live->room);
	memory_cache_done(&live->target.stable);
	memory_cache_done(&live->target.recent);
	maps_done(&live->target.maps);
	map_done(&live->target.crosses_namespaces);
	view_done(&live->view);
	closep(&live->memory_fd);
	closep(&live->tasks_fd);
	closep(&live->target.proc_fd);
	free(live);
}

/* Returns how many bytes it could copy. */
static size_t copy_range(struct live *live, struct iovec range, uint8_t *buffer)
{
	ssize_t got = range.iov_len ? read_some(live, (uintptr_t)range.iov_base, buffer, range.iov_len) : 0;
	return MAX(got, 0);
}

static struct iovec record_range(const struct copy_hints *hints)
{
	return (struct iovec){(void *)(uintptr_t)hints->record_address,
	                      MIN(hints->record_size, RECORD_COPY_MAX)};
}

static size_t stack_size_above(const struct live *live, const struct copy_hints *hints, uint64_t sp)
{
	if (sp >= hints->stack_start && sp < hints->stack_end)
		return hints->stack_end - sp;
	const struct mapping *mapping = maps_find(&live->target.maps, sp);
	return mapping ? mapping->end - sp : STACK_COPY_MAX;
}

static struct iovec stack_range(const struct live *live, const struct copy_hints *hints, uint64_t sp)
{
	size_t size =
		sp > CPU_RED_ZONE ? MIN(stack_size_above(live, hints, sp) + CPU_RED_ZONE, STACK_COPY_MAX) : 0;
	return (struct iovec){(void *)(uintptr_t)(sp - CPU_RED_ZONE), size};
}

/* The record and the stack lie one after the other in the room. Returns their end. */
static uint8_t *lay_out(struct live *live, struct iovec record, struct iovec stack, uint8_t *room,
                        struct thread_copy *copy)
{
	copy->record =
		memory_overlay(&live->target.recent.memory, (uintptr_t)record.iov_base, room, record.iov_len);
	room += record.iov_len;
	copy->stack = memory_overlay(&copy->record.memory, (uintptr_t)stack.iov_base, room, stack.iov_len);
	return room + stack.iov_len;
}

/* One system call serves for all, unless some part cannot be read. */
bool live_copy_memory(struct live *live, const struct wanted_memory *threads, size_t count, uint8_t *room)
{
	struct iovec ranges[2 * COPIES_AT_ONCE], all = {room};
	for (size_t i = 0; i < count; i++) {
		struct iovec *record = &ranges[2 * i], *stack = record + 1;
		*record = record_range(&threads[i].hints);
		*stack = stack_range(live, &threads[i].hints, threads[i].copy->registers.value[CPU_SP]);
		all.iov_len += record->iov_len + stack->iov_len;
	}
	bool has_all = gather(&live->memory, &all, 1, ranges, 2 * count) == all.iov_len;

	const uint8_t *wanted_end = room + all.iov_len;
	for (size_t i = 0; i < count; i++) {
		struct iovec record = ranges[2 * i], stack = ranges[2 * i + 1];
		if (!has_all) {
			record.iov_len = copy_range(live, record, room);
			stack.iov_len = copy_range(live, stack, room + record.iov_len);
		}
		room = lay_out(live, record, stack, room, threads[i].copy);
	}
	return room == wanted_end;
}

static void copy_memory(struct live *live, const struct copy_hints *hints, struct thread_copy *copy)
{
	live_copy_memory(live, &(struct wanted_memory){copy, *hints}, 1, live->room);
}

static int read_state(const struct live *live, pid_t tid, struct thread_copy *copy)
{
	struct task_stat stat;
	_cleanup_(closep) int stat_fd = task_open_listed(live->tasks_fd, tid, "stat");
	int r = task_reread_stat(stat_fd, &stat);
	if (r < 0)
		return r;
	if (stat.state == 'Z' || stat.state == 'X')
		return -ESRCH;

	memcpy(copy->name, stat.name, sizeof(copy->name));
	copy->times = stat.times;
	copy->transfers = copy->sampled = copy->stack_cut = false;
	/* The file `syscall` is read later, and has the last word on whether it runs. */
	copy->state = stat.state == 'R' ? 'S' : stat.state;
	return 0;
}

static int read_call(const struct live *live, pid_t tid, int schedstat_fd, struct thread_copy *copy)
{
	_cleanup_(closep) int syscall_fd = task_open_listed(live->tasks_fd, tid, "syscall");
	int r = task_reread_schedstat(live->target.proc_fd, tid, schedstat_fd, &copy->schedstat);
	if (r >= 0)
		r = task_reread_syscall(live->target.proc_fd, tid, syscall_fd, &copy->syscall);
	if (r < 0)
		return r;
	if (copy->syscall.number == SYSCALL_RUNNING)
		return -EBUSY;

	copy->transfers |= (syscall_traits(copy->syscall.number)->stop & STOP_CUTS_SHORT) != 0;
	copy->registers = copy->syscall.number == SYSCALL_UNTOLD
	                          ? (struct registers){0}
	                          : registers_at(copy->syscall.pc, copy->syscall.sp);
	return 0;
}

int live_copy_call(const struct live *live, pid_t tid, int schedstat_fd, struct thread_copy *ret)
{
	return read_state(live, tid, ret) ?: read_call(live, tid, schedstat_fd, ret);
}

/* The copy is of one instant if the thread was blocked in between and was not given a CPU meanwhile. */
static int try_copy(struct live *live, pid_t tid, int schedstat_fd, const struct copy_hints *hints,
                    struct thread_copy *copy)
{
	int r = read_call(live, tid, schedstat_fd, copy);
	if (r < 0)
		return r;
	copy_memory(live, hints, copy);
	uint64_t runs_before = copy->schedstat.runs;
	r = task_reread_schedstat(live->target.proc_fd, tid, schedstat_fd, &copy->schedstat);
	if (r < 0)
		return r;
	return copy->schedstat.runs == runs_before ? 0 : -EAGAIN;
}

int live_copy_blocked(struct live *live, pid_t tid, const struct copy_hints *hints, struct thread_copy *ret)
{
	memory_cache_forget(&live->target.recent);
	_cleanup_(closep) int schedstat_fd = task_open_listed(live->tasks_fd, tid, "schedstat");
	int r = read_state(live, tid, ret) ?: -EAGAIN;
	for (int attempt = 0; attempt < 3 && r == -EAGAIN; attempt++)
		r = try_copy(live, tid, schedstat_fd, hints, ret);
	if (r != -EAGAIN && r != -EBUSY)
		return r;

	ret->state = 'R';
	ret->syscall = (struct task_syscall){.number = SYSCALL_RUNNING};
	ret->registers = (struct registers){0};
	copy_memory(live, hints, ret);
	return -EBUSY;
}

static int read_outside_fence(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	const struct stack_fence *fence = (struct stack_fence *)memory;
	if (address < fence->end && address + size > fence->start)
		return -EFAULT;
	return memory_read(fence->below, address, buffer, size);
}

/* Adds what lies beyond a sample to the copy of its stack, and returns the copy's new size. */
static size_t extend_sample(struct live *live, const struct perf_sample *sample, uint8_t *stack,
                            size_t wanted)
{
	if (sample->stack_size < SAMPLE_OVERLAP)
		return sample->stack_size;
	size_t from = sample->stack_size - SAMPLE_OVERLAP;
	ssize_t got = read_some(live, sample->registers.value[CPU_SP] + from, stack + from,
	                        MIN(wanted, STACK_COPY_MAX) - from);
	bool agrees = got >= (ssize_t)SAMPLE_OVERLAP &&
	              memcmp(stack + from, (const char *)sample->stack + from, SAMPLE_OVERLAP) == 0;
	return agrees ? from + got : sample->stack_size;
}

void live_copy_sampled(struct live *live, const struct perf_sample *sample, const struct copy_hints *hints,
                       struct thread_copy *copy)
{
	uint64_t sp = sample->registers.value[CPU_SP];
	size_t depth = stack_size_above(live, hints, sp), size = sample->stack_size;
	uint8_t *stack = live->room + RECORD_COPY_MAX;
	if (size < depth)
		size = extend_sample(live, sample, stack, depth);
	memcpy(stack, sample->stack, sample->stack_size);

	copy->sampled = true;
	copy->stack_cut = size < depth && size == sample->stack_size;
	copy->registers = sample->registers;
	copy->record = memory_overlay(&live->target.recent.memory, hints->record_address, live->room,
	                              copy_range(live, record_range(hints), live->room));
	live->fence = (struct stack_fence){{read_outside_fence},
	                                   &copy->record.memory,
	                                   sp - CPU_RED_ZONE,
	                                   copy->stack_cut ? sp + depth : sp};
	copy->stack = memory_overlay(&live->fence.memory, sp, stack, MIN(size, depth));
}

void live_copy_saved(struct live *live, const struct saved_thread *saved, const struct copy_hints *hints,
                     struct thread_copy *copy)
{
	copy->registers = saved->registers;
	copy->syscall = (struct task_syscall){saved->call, .sp = saved->registers.value[CPU_SP],
	                                      .pc = saved->registers.value[CPU_PC]};
	memcpy(copy->syscall.arguments, saved->arguments, sizeof(saved->arguments));
	copy_memory(live, hints, copy);
}

struct stop {
	struct live *live;
	const struct copy_hints *hints;
	struct thread_copy *copy;
};

static void copy_while_stopped(const struct registers *registers, void *context)
{
	struct stop *stop = context;
	stop->copy->registers = *registers;
	copy_memory(stop->live, stop->hints, stop->copy);
}

int live_copy_stopped(struct live *live, pid_t tid, const struct copy_hints *hints, struct thread_copy *copy,
                      struct stop_effect *ret_effect)
{
	int r = tracer_visit(tid, STOP_TIMEOUT_US, copy_while_stopped, &(struct stop){live, hints, copy},
	                     ret_effect);
	live->longest_pause_us = MAX(live->longest_pause_us, ret_effect->pause_us);
	return r;
}
