#include "capture/kernel.h"

#include <limits.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "proc/epoll.h"
#include "proc/file-locks.h"
#include "proc/freezer.h"
#include "proc/sharers.h"

void kernel_answers_done(struct kernel_answers *answers)
{
	socket_table_done(&answers->sockets.table);
	connection_reader_done(&answers->connections);
	offspring_done(&answers->offspring);
	map_done(&answers->file_holders);
}

const char *kernel_descriptor_name(const struct target *target, struct kernel_answers *answers, pid_t tid,
                                   int fd, struct arena *arena)
{
	char name[32], link[PATH_MAX];
	snprintf(name, sizeof(name), "fd/%d", fd);
	if (!target_is_live(target) || task_read_link(target->proc_fd, tid, name, link, sizeof(link)) < 0)
		return NULL;

	const char *inode = starts_with(link, "socket:[");
	const struct socket_row *socket =
		inode ? kernel_socket(target, answers, strtoull(inode, NULL, 10)) : NULL;
	return utf8_repair_string(arena,
	                          socket ? socket_row_name(socket, &answers->sockets.table.arena) : link);
}

bool kernel_channel(const struct target *target, int fd, struct channel *ret)
{
	return target_is_live(target) && fd >= 0 && channel_read(target->proc_fd, target->live_tid, fd, ret);
}

const struct socket_table *kernel_sockets(const struct target *target, struct kernel_answers *answers)
{
	if (target_is_live(target) && !TAKE(answers->sockets.has_internet, true))
		socket_table_read(&answers->sockets.table, target->proc_fd, target->live_tid,
		                  SOCKETS_INTERNET);
	return &answers->sockets.table;
}

/* Even an empty table of TCP takes the kernel milliseconds. A JVM that jstack has seen waits on a unix
 * socket. */
const struct socket_row *kernel_socket(const struct target *target, struct kernel_answers *answers,
                                       uint64_t inode)
{
	if (target_is_live(target) && !TAKE(answers->sockets.has_unix, true))
		socket_table_read(&answers->sockets.table, target->proc_fd, target->live_tid, SOCKETS_UNIX);
	return socket_table_find(&answers->sockets.table, inode)
	               ?: socket_table_find(kernel_sockets(target, answers), inode);
}

size_t kernel_unread_sockets(const struct target *target, struct kernel_answers *answers, int epoll_fd)
{
	const size_t size_max = 16 * MIB;
	if (!target_is_live(target))
		return 0;
	_cleanup_(freep) char *name = xasprintf("fdinfo/%d", epoll_fd), *text = NULL;
	_cleanup_(closep) int fd = task_open_file(target->proc_fd, target->live_tid, name);
	if (fd < 0 || read_all(fd, size_max, &text, NULL) < 0)
		return 0;
	return epoll_count_unread(text, kernel_sockets(target, answers));
}

bool kernel_connection(const struct target *target, struct kernel_answers *answers,
                       const struct channel *socket, struct connection *ret)
{
	return target_is_live(target) &&
	       connection_read(&answers->connections, target->proc_fd, target->pid, socket, ret);
}

void kernel_find_far_ends(const struct target *target, struct far_ends *ends)
{
	if (target_is_live(target))
		far_ends_find(ends, target->pid);
}

struct offspring *kernel_offspring(const struct target *target, struct kernel_answers *answers)
{
	if (target_is_live(target) && !answers->offspring.target)
		offspring_read(&answers->offspring, target);
	return &answers->offspring;
}

/* The kernel's list of locks has a line for each waiter, so those for one file share one read of it. */
pid_t kernel_file_lock_holder(const struct target *target, struct kernel_answers *answers, pid_t tid, int fd)
{
	uint64_t file = target_is_live(target) ? file_identity(target->proc_fd, tid, fd) : 0;
	if (!file)
		return 0;
	pid_t *holder;
	if (!MAP_RECALL(&answers->file_holders, file, holder))
		*holder = file_lock_holder(target->proc_fd, target->pid, tid, fd);
	return MAX(*holder, 0);
}

const char *kernel_wait_channel(const struct target *target, pid_t tid, struct arena *arena)
{
	char name[128];
	if (!target_is_live(target) ||
	    task_read_file(target->proc_fd, tid, "wchan", name, sizeof(name)) <= 0 || streq(name, "0"))
		return NULL;
	return utf8_repair_string(arena, name);
}

bool kernel_thread_is_asleep(const struct target *target, pid_t tid)
{
	struct task_stat stat;
	return target_is_live(target) && task_read_stat(target->proc_fd, tid, &stat) >= 0 &&
	       stat.state != 'R';
}

bool kernel_thread_has_ended(const struct target *target, pid_t tid)
{
	return target_is_live(target) && task_has_ended(target->proc_fd, tid);
}

int kernel_list_threads(const struct target *target, struct pid_vector *tids)
{
	return target_is_live(target) ? proc_list_ids(target->proc_fd, "task", tids) : -ENODATA;
}

pid_t kernel_inner_tid(const struct target *target, pid_t tid)
{
	if (!target->nested)
		return tid;
	struct task_status status;
	int r = task_read_status(target->proc_fd, tid, &status);
	return r < 0 ? r : status.namespace_tid;
}

uint64_t kernel_robust_list(const struct target *target, pid_t tid)
{
	return target_is_live(target) ? task_robust_list(tid) : 0;
}

bool kernel_forking_thread_lives(const struct target *target)
{
	struct task_stat first;
	return target_is_live(target) && task_read_stat(target->proc_fd, target->pid, &first) >= 0 &&
	       first.forked && first.state != 'Z';
}

bool kernel_shares_across_namespaces(struct target *target, const struct mapping *mapping)
{
	if (!target_is_live(target))
		return false;
	bool *answer;
	if (!MAP_RECALL(&target->crosses_namespaces, mapping->inode, answer))
		*answer = mapping_crosses_namespaces(target->proc_fd, target->live_tid, mapping);
	return *answer;
}

/* It may be a thread of any process, even one that /proc hides from us. */
pid_t kernel_find_sharer(const struct mapping *mapping, pid_t tid)
{
	struct task_status status;
	_cleanup_(closep) int proc_fd = proc_open(tid);
	bool visible = task_read_status(proc_fd, 0, &status) >= 0;
	if (visible && proc_live_thread(proc_fd, status.tgid) > 0)
		return status.tgid;
	bool is_gone = visible || (getpgid(tid) < 0 && errno == ESRCH);
	return is_gone && mapping_has_no_unseen_sharer(mapping) ? 0 : -ENODATA;
}

const char *kernel_process_name(pid_t pid, struct arena *arena)
{
	struct task_stat stat;
	_cleanup_(closep) int proc_fd = proc_open(pid);
	return task_read_stat(proc_fd, pid, &stat) < 0 ? NULL : utf8_repair_string(arena, stat.name);
}

bool kernel_process_is_stopped(pid_t pid)
{
	struct task_stat stat;
	_cleanup_(closep) int proc_fd = proc_open(pid);
	return task_read_stat(proc_fd, pid, &stat) >= 0 &&
	       (stat.state == 'T' || stat.state == 't' || proc_is_frozen(proc_fd, pid));
}
