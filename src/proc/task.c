#include "proc/task.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/missing.h"
#include "base/text.h"

/* From the kernel's sched.h. */
#define PF_EXITING 0x4
#define PF_FORKNOEXEC 0x40
#define PF_DUMPCORE 0x200
#define PF_SIGNALED 0x400

#define TICK_NS (10 * 1000 * 1000)

/* 16 or more for anything but a digit. */
static unsigned digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16;
}

/* Takes the next number on this line, and moves past it. Each thread has forty, on which strtoull would
 * spend a thirtieth of a dump. */
static bool next_number(const char **cursor, unsigned base, uint64_t *ret)
{
	const char *at = *cursor;
	if (!at)
		return false;
	while (*at == ' ' || *at == '\t')
		at++;
	bool is_negative = *at == '-';
	at += is_negative;
	if (base == 16 && at[0] == '0' && at[1] == 'x')
		at += 2;
	if (digit_value(*at) >= base)
		return false;

	uint64_t value = 0;
	for (; digit_value(*at) < base; at++)
		value = value * base + digit_value(*at);
	*cursor = at;
	*ret = is_negative ? -value : value;
	return true;
}

int task_parse_stat(const char *text, struct task_stat *ret)
{
	/* The name may itself hold spaces and parentheses. */
	const char *open = strchr(text, '('), *close = strrchr(text, ')');
	if (!open || !close || close < open || close[1] != ' ' || !close[2])
		return -EINVAL;

	enum {
		PARENT = 4,
		FLAGS = 9,
		USER_TIME = 14,
		SYSTEM_TIME = 15,
		THREADS = 20,
		START = 22,
		STACK = 28,
		EXIT_STATUS = 52
	};
	uint64_t fields[EXIT_STATUS + 1];
	const char *cursor = close + 3;
	for (int i = PARENT; i <= START; i++)
		if (!next_number(&cursor, 10, &fields[i]))
			return -EINVAL;
	int last = START, wanted = fields[FLAGS] & PF_EXITING ? EXIT_STATUS : STACK;
	while (last < wanted && next_number(&cursor, 10, &fields[last + 1]))
		last++;

	*ret = (struct task_stat){
		.state = close[2],
		.parent = fields[PARENT],
		.times = {fields[USER_TIME], fields[SYSTEM_TIME]},
		.forked = fields[FLAGS] & PF_FORKNOEXEC,
		.dies_by_signal = fields[FLAGS] & (PF_DUMPCORE | PF_SIGNALED),
		.exit_status = last == EXIT_STATUS ? (uint16_t)fields[EXIT_STATUS] : -ENODATA,
		.threads = fields[THREADS],
		.start_ticks = fields[START],
		.stack_start = last >= STACK ? fields[STACK] : 0,
	};
	memcpy(ret->name, open + 1, MIN((size_t)(close - open - 1), sizeof(ret->name) - 1));
	return 0;
}

int task_parse_schedstat(const char *text, struct task_schedstat *ret)
{
	bool whole = next_number(&text, 10, &ret->cpu_ns) && next_number(&text, 10, &ret->queued_ns) &&
	             next_number(&text, 10, &ret->runs);
	return whole ? 0 : -EINVAL;
}

int task_parse_syscall(const char *text, struct task_syscall *ret)
{
	*ret = (struct task_syscall){.number = SYSCALL_RUNNING};
	if (starts_with(text, "running"))
		return 0;

	uint64_t number;
	if (!next_number(&text, 10, &number))
		return -EINVAL;
	ret->number = (long)number < 0 ? SYSCALL_NONE : (long)number;
	for (size_t i = 0; ret->number >= 0 && i < ELEMENTS(ret->arguments); i++)
		if (!next_number(&text, 16, &ret->arguments[i]))
			return -EINVAL;
	return next_number(&text, 16, &ret->sp) && next_number(&text, 16, &ret->pc) ? 0 : -EINVAL;
}

/* The kernel escapes newlines in the name, so a key at the start of a line cannot be forged. */
static const char *after_key(const char *text, const char *key)
{
	const char *found = strstr(text, key);
	return found ? found + strlen(key) : NULL;
}

/* Returns how many numbers the line has, up to `size`. */
static size_t numbers_after(const char *text, const char *key, unsigned base, uint64_t *numbers, size_t size)
{
	const char *cursor = after_key(text, key);
	size_t count = 0;
	while (count < size && next_number(&cursor, base, &numbers[count]))
		count++;
	return count;
}

int task_parse_status(const char *text, struct task_status *ret)
{
	uint64_t tgid, tracer = 0, uids[4], gids[4], numbers[TASK_GROUPS_MAX];
	if (!numbers_after(text, "\nTgid:", 10, &tgid, 1) ||
	    numbers_after(text, "\nUid:", 10, uids, 4) != 4 ||
	    numbers_after(text, "\nGid:", 10, gids, 4) != 4)
		return -EINVAL;
	numbers_after(text, "\nTracerPid:", 10, &tracer, 1);
	*ret = (struct task_status){
		.tgid = tgid, .tracer = tracer, .uid = uids[0], .fs_uid = uids[3], .fs_gid = gids[3]};

	size_t levels = numbers_after(text, "\nNSpid:", 10, numbers, ELEMENTS(numbers));
	ret->namespace_tid = levels ? numbers[levels - 1] : 0;
	ret->nested = levels > 1;

	ret->group_count = numbers_after(text, "\nGroups:", 10, numbers, ELEMENTS(numbers));
	for (size_t i = 0; i < ret->group_count; i++)
		ret->groups[i] = numbers[i];
	numbers_after(text, "\nCapEff:", 16, &ret->capabilities, 1);
	numbers_after(text, "\nvoluntary_ctxt_switches:", 10, &ret->sleeps, 1);
	numbers_after(text, "\nnonvoluntary_ctxt_switches:", 10, &ret->preemptions, 1);
	uint64_t resident_kib = 0, pending = 0;
	numbers_after(text, "\nVmRSS:", 10, &resident_kib, 1);
	numbers_after(text, "\nShdPnd:", 16, &pending, 1);
	ret->resident = resident_kib * KIB;
	ret->has_sigkill = pending & (1U << (SIGKILL - 1));
	ret->tells_of_cores = contains(text, "\nCoreDumping:");
	ret->dumping_core = contains(text, "\nCoreDumping:\t1");
	return 0;
}

int task_parse_io(const char *text, uint64_t *ret)
{
	uint64_t in, out;
	if (!numbers_after(text, "rchar:", 10, &in, 1) || !numbers_after(text, "wchar:", 10, &out, 1))
		return -EINVAL;
	*ret = in + out;
	return 0;
}

uint64_t task_parse_written(const char *text)
{
	uint64_t bytes = 0;
	numbers_after(text, "wchar:", 10, &bytes, 1);
	return bytes;
}

static int gone_is_esrch(int result)
{
	return result == -ENOENT ? -ESRCH : result;
}

int proc_open(pid_t pid)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d", pid);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? gone_is_esrch(negative_errno()) : fd;
}

struct task_path {
	char text[96];
};

static struct task_path task_path(pid_t tid, const char *name)
{
	struct task_path path;
	if (tid)
		snprintf(path.text, sizeof(path.text), "task/%d/%s", tid, name);
	else
		snprintf(path.text, sizeof(path.text), "%s", name);
	return path;
}

static int open_below(int folder_fd, const char *path)
{
	int fd = openat(folder_fd, path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? gone_is_esrch(negative_errno()) : fd;
}

int task_open_file(int proc_fd, pid_t tid, const char *name)
{
	return open_below(proc_fd, task_path(tid, name).text);
}

int task_read_file(int proc_fd, pid_t tid, const char *name, char *buffer, size_t size)
{
	return gone_is_esrch(read_text_at(proc_fd, task_path(tid, name).text, buffer, size));
}

int task_read_link(int proc_fd, pid_t tid, const char *name, char *buffer, size_t size)
{
	return gone_is_esrch(read_link_at(proc_fd, task_path(tid, name).text, buffer, size));
}

int proc_open_tasks(int proc_fd)
{
	return task_open_file(proc_fd, 0, "task");
}

int task_open_listed(int tasks_fd, pid_t tid, const char *name)
{
	/* Written from the end, since snprintf would take a hundredth of a dump. */
	struct task_path path;
	size_t name_size = strlen(name) + 1;
	char *start = memcpy(path.text + sizeof(path.text) - name_size, name, name_size);
	*--start = '/';
	unsigned rest = tid;
	do
		*--start = (char)('0' + rest % 10);
	while (rest /= 10);
	return tasks_fd < 0 ? tasks_fd : open_below(tasks_fd, start);
}

static int reread(int fd, char *buffer, size_t size)
{
	return fd < 0 ? fd : gone_is_esrch(pread_text(fd, buffer, size));
}

int task_reread_stat(int fd, struct task_stat *ret)
{
	char text[1024];
	int r = reread(fd, text, sizeof(text));
	return r < 0 ? r : task_parse_stat(text, ret);
}

int task_read_stat(int proc_fd, pid_t tid, struct task_stat *ret)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, "stat");
	return task_reread_stat(fd, ret);
}

int task_read_status(int proc_fd, pid_t tid, struct task_status *ret)
{
	char text[16384];
	int r = task_read_file(proc_fd, tid, "status", text, sizeof(text));
	return r < 0 ? r : task_parse_status(text, ret);
}

static int estimate_schedstat(int proc_fd, pid_t tid, struct task_schedstat *ret)
{
	/* A switch is counted when a turn ends. In this order, no turn that has begun is missed. */
	struct task_stat stat;
	struct task_status status;
	int r;
	if ((r = task_read_stat(proc_fd, tid, &stat)) < 0 ||
	    (r = task_read_status(proc_fd, tid, &status)) < 0)
		return r;
	uint64_t turns = status.sleeps + status.preemptions;
	/* Each turn took some time, even if no tick fell into it. */
	*ret = (struct task_schedstat){.cpu_ns = (stat.times.user + stat.times.kernel) * TICK_NS + turns,
	                               .runs = turns ? turns + (stat.state == 'R') : 0};
	return 0;
}

int task_reread_schedstat(int proc_fd, pid_t tid, int fd, struct task_schedstat *ret)
{
	if (fd == -ESRCH)
		return estimate_schedstat(proc_fd, tid, ret);
	char text[96];
	int r = reread(fd, text, sizeof(text));
	if (r >= 0)
		r = task_parse_schedstat(text, ret);
	/* Some kernels have the file, and keep zeros in it unless delay accounting is on. */
	return r >= 0 && !ret->runs ? estimate_schedstat(proc_fd, tid, ret) : r;
}

int task_read_schedstat(int proc_fd, pid_t tid, struct task_schedstat *ret)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, "schedstat");
	return task_reread_schedstat(proc_fd, tid, fd, ret);
}

int task_reread_syscall(int proc_fd, pid_t tid, int fd, struct task_syscall *ret)
{
	char text[256];
	int r = reread(fd, text, sizeof(text));
	if (r != -ESRCH)
		return r < 0 ? r : task_parse_syscall(text, ret);
	/* Either the thread is gone, or the kernel has no such file. */
	struct task_stat stat;
	if ((r = task_read_stat(proc_fd, tid, &stat)) < 0)
		return r;
	*ret = (struct task_syscall){stat.state == 'R' ? SYSCALL_RUNNING : SYSCALL_UNTOLD};
	return 0;
}

int task_read_syscall(int proc_fd, pid_t tid, struct task_syscall *ret)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, "syscall");
	return task_reread_syscall(proc_fd, tid, fd, ret);
}

static int compare_pids(const void *a, const void *b)
{
	return COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

int proc_list_some_ids(int dir_fd, const char *path, size_t limit, struct pid_vector *ids)
{
	ids->count = 0;
	_cleanup_(closep) int fd = openat(dir_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return gone_is_esrch(negative_errno());

	/* A kernel without preemption keeps the CPU from the target for a whole call, which with readdir's
	 * buffer is a millisecond. */
	_Alignas(struct dirent64) char buffer[2 * KIB];
	for (ssize_t size; ids->count < limit && (size = getdents64(fd, buffer, sizeof(buffer))) > 0;)
		for (ssize_t at = 0; at < size && ids->count < limit;) {
			const struct dirent64 *entry = (const struct dirent64 *)(buffer + at);
			uint64_t id;
			if (parse_u64(entry->d_name, 10, &id) >= 0 && id <= INT32_MAX)
				VECTOR_ADD(ids, (pid_t)id);
			at += entry->d_reclen;
		}
	VECTOR_SORT(ids, compare_pids);
	return 0;
}

int proc_list_ids(int dir_fd, const char *path, struct pid_vector *ids)
{
	return proc_list_some_ids(dir_fd, path, SIZE_MAX, ids);
}

bool task_has_ended(int proc_fd, pid_t tid)
{
	struct task_stat stat;
	int r = task_read_stat(proc_fd, tid, &stat);
	return r == -ESRCH || (r >= 0 && (stat.state == 'Z' || stat.state == 'X'));
}

bool proc_has_ended(int proc_fd, pid_t pid)
{
	struct task_stat stat;
	int r = task_read_stat(proc_fd, pid, &stat);
	return r == -ESRCH || (r >= 0 && (stat.state == 'Z' || stat.state == 'X') && stat.threads <= 1);
}

bool task_is_dumping_core(const struct task_stat *stat, const struct task_status *status)
{
	return status->tells_of_cores ? status->dumping_core : stat->dies_by_signal;
}

bool task_is_nested(int proc_fd, pid_t tid)
{
	struct task_status status;
	if (task_read_status(proc_fd, tid, &status) >= 0 && status.namespace_tid)
		return status.nested;
	char own[64], other[64];
	return read_link_at(AT_FDCWD, "/proc/self/ns/pid", own, sizeof(own)) < 0 ||
	       task_read_link(proc_fd, tid, "ns/pid", other, sizeof(other)) < 0 || !streq(own, other);
}

uint64_t task_robust_list(pid_t tid)
{
	uint64_t list = 0, size;
	syscall(SYS_get_robust_list, tid, &list, &size);
	return list;
}

pid_t proc_live_thread(int proc_fd, pid_t pid)
{
	if (!task_has_ended(proc_fd, pid))
		return pid;
	_cleanup_(vector_done) struct pid_vector tids = {0};
	proc_list_ids(proc_fd, "task", &tids);
	FOREACH (tid, tids)
		if (!task_has_ended(proc_fd, *tid))
			return *tid;
	return -ESRCH;
}
