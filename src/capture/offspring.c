#include "capture/offspring.h"

#include "arch/syscalls.h"
#include "base/log.h"
#include "base/text.h"
#include "base/timespan.h"
#include "proc/children.h"

#define MEMBERS_MAX 512
#define THREADS_MAX 512
#define DESCRIPTORS_MAX 256
#define TARGET_DESCRIPTORS_MAX 20000

/* A thread that only wakes to check the time has a CPU for microseconds. */
#define COMPUTING_TURN_NS (1000 * MSEC)

static void add_member(struct offspring *offspring, pid_t pid, const struct relative *parent)
{
	struct task_stat stat;
	struct task_status status;
	_cleanup_(closep) int proc_fd = proc_open(pid);
	if (task_read_stat(proc_fd, pid, &stat) < 0 ||
	    stat.parent != (parent ? parent->pid : offspring->target->pid))
		return;

	struct relative *member = ARENA_NEW(&offspring->arena, struct relative);
	*member = (struct relative){.pid = pid, .parent = parent, .eldest = parent ? parent->eldest : member};
	COPY_TEXT(member->name, stat.name);
	if (!parent && !offspring->target->nested)
		member->inner_pid = pid;
	else if (!parent && task_read_status(proc_fd, pid, &status) >= 0)
		member->inner_pid = status.namespace_tid;
	VECTOR_ADD(&offspring->members, member);
}

static void add_children(struct offspring *offspring, const struct relative *parent)
{
	pid_t pid = parent ? parent->pid : offspring->target->pid;
	_cleanup_(closep) int proc_fd = proc_open(pid);
	_cleanup_(vector_done) struct pid_vector children = {0};
	proc_list_children(proc_fd, pid, &children);
	FOREACH (child, children) {
		offspring->is_cut |= offspring->members.count == MEMBERS_MAX;
		if (!offspring->is_cut)
			add_member(offspring, *child, parent);
	}
}

void offspring_read(struct offspring *offspring, const struct target *target)
{
	offspring->target = target;
	add_children(offspring, NULL);
	for (size_t i = 0; i < offspring->members.count && !offspring->is_cut; i++)
		add_children(offspring, offspring->members.items[i]);
	if (offspring->is_cut)
		log_debug("it has more than %d descendants, so none is known to be blocked", MEMBERS_MAX);
}

void offspring_done(struct offspring *offspring)
{
	FOREACH (member, offspring->members) {
		free((*member)->threads.items);
		free((*member)->channels.items);
	}
	free(offspring->members.items);
	free(offspring->own_channels.items);
	arena_done(&offspring->arena);
}

static struct channel pipe_in_argument(int proc_fd, pid_t tid, const struct task_syscall *call,
                                       enum syscall_argument which)
{
	struct channel channel;
	bool is_pipe = which &&
	               channel_read(proc_fd, tid, (int)syscall_argument(call->arguments, which), &channel) &&
	               channel.kind == CHANNEL_PIPE;
	return is_pipe ? channel : (struct channel){0};
}

static struct channel awaited_pipe(int proc_fd, pid_t tid)
{
	struct task_syscall call;
	if (task_read_syscall(proc_fd, tid, &call) < 0)
		return (struct channel){0};
	const struct syscall_traits *traits = syscall_traits(call.number);
	struct channel first = pipe_in_argument(proc_fd, tid, &call, traits->fd),
		       second = pipe_in_argument(proc_fd, tid, &call, traits->second_fd);
	/* Between two pipes, it may wait for either. */
	if (first.id && second.id)
		return (struct channel){0};
	return first.id ? first : second;
}

void relative_read_threads(struct relative *relative)
{
	if (TAKE(relative->threads_read, true))
		return;
	_cleanup_(closep) int proc_fd = proc_open(relative->pid);
	_cleanup_(vector_done) struct pid_vector tids = {0};
	if (proc_list_some_ids(proc_fd, "task", THREADS_MAX + 1, &tids) < 0 || tids.count > THREADS_MAX)
		return;
	FOREACH (tid, tids) {
		struct task_stat stat;
		struct task_schedstat counts;
		if (task_read_stat(proc_fd, *tid, &stat) < 0 ||
		    task_read_schedstat(proc_fd, *tid, &counts) < 0)
			continue;
		struct relative_thread thread = {*tid, counts.runs};
		thread.computes = stat.state == 'R' &&
		                  (tids.count == 1 || counts.cpu_ns >= counts.runs * COMPUTING_TURN_NS);
		/* One that is stopped shows its call too, but the pipe is not what holds it. */
		if (stat.state == 'S')
			thread.pipe = awaited_pipe(proc_fd, *tid);
		VECTOR_ADD(&relative->threads, thread);
	}
}

uint64_t relative_bytes_written(const struct relative *relative)
{
	char text[256];
	_cleanup_(closep) int proc_fd = proc_open(relative->pid);
	return task_read_file(proc_fd, 0, "io", text, sizeof(text)) > 0 ? task_parse_written(text) : 0;
}

static const struct channel *find_opposite(const struct channel_vector *channels, const struct channel *pipe)
{
	FOREACH (channel, *channels)
		if (channels_are_opposite(channel, pipe))
			return channel;
	return NULL;
}

const struct relative *offspring_holder_opposite(struct offspring *offspring, const struct channel *pipe)
{
	FOREACH (each, offspring->members) {
		struct relative *member = *each;
		if (!TAKE(member->channels_read, true)) {
			_cleanup_(closep) int proc_fd = proc_open(member->pid);
			channels_list(proc_fd, member->pid, DESCRIPTORS_MAX, false, &member->channels);
		}
		if (find_opposite(&member->channels, pipe))
			return member;
	}
	return NULL;
}

const struct channel *offspring_target_opposite(struct offspring *offspring, const struct channel *pipe)
{
	const struct target *target = offspring->target;
	if (!TAKE(offspring->own_channels_read, true))
		channels_list(target->proc_fd, target->live_tid, TARGET_DESCRIPTORS_MAX, false,
		              &offspring->own_channels);
	return find_opposite(&offspring->own_channels, pipe);
}
