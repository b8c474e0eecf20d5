#include "peers/blocked-child.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/utf8.h"
#include "peers/holders.h"
#include "peers/java-io.h"

/* What a pipe holds, unless it was resized. */
#define PIPE_CAPACITY (64 * KIB)

/* A thread of the child, or of a descendant, that sleeps on a pipe whose other end only the JVM has. */
struct blockage {
	const struct relative *process;
	const struct relative_thread *thread;
	int own_fd; /* the JVM's end */
};

static bool descends_from(const struct relative *member, const struct relative *ancestor)
{
	while (member && member != ancestor)
		member = member->parent;
	return member;
}

/* A full pipe is the surer sign, so a writer goes before a reader. */
static struct blockage find_blockage(struct offspring *offspring, const struct relative *child)
{
	struct blockage found = {0};
	FOREACH (member, offspring->members) {
		if ((*member)->eldest != child)
			continue;
		relative_read_threads(*member);
		FOREACH (thread, (*member)->threads) {
			const struct channel *pipe = &thread->pipe;
			if (!pipe->id || (found.thread && (found.thread->pipe.writes || !pipe->writes)) ||
			    offspring_holder_opposite(offspring, pipe))
				continue;
			const struct channel *own = offspring_target_opposite(offspring, pipe);
			if (own)
				found = (struct blockage){*member, thread, own->fd};
		}
	}
	return found;
}

/* A hash of how often the child and its descendants have run, or 0 if one is at work. A runtime such as
 * Java's or Go's has threads that wake for ever. Where a full pipe holds such a process, those do not count.
 */
static uint64_t mark_of_runs(const struct offspring *offspring, const struct blockage *blockage)
{
	uint64_t mark = hash_number(HASH_START, blockage->thread->pipe.id);
	FOREACH (member, offspring->members) {
		if ((*member)->eldest != blockage->process->eldest)
			continue;
		bool may_wake = blockage->thread->pipe.writes && (*member)->threads.count > 1 &&
		                descends_from(blockage->process, *member);
		FOREACH (thread, (*member)->threads) {
			if (thread->computes)
				return 0;
			if (!may_wake || thread == blockage->thread)
				mark = hash_number(hash_number(mark, thread->tid), thread->runs);
		}
	}
	return mark | 1;
}

/* Threads and processes are numbered from one counter, which seldom wraps between the two. */
static bool started_after(pid_t tid, const struct relative *child)
{
	return tid > child->pid;
}

/* A thread that drains the pipe slowly may leave it full for minutes. */
static const char *why_output_may_be_read(struct wait_context *context, const struct snapshot_thread *waiter,
                                          const struct blockage *blockage)
{
	const struct relative *child = blockage->process->eldest;
	struct holding others = others_hold(context, child, blockage->own_fd);
	if (others.stream)
		return "another thread has the stream";
	if (waiter->wait.timed && thread_holds_descriptor(context, waiter, blockage->own_fd))
		return "it has the stream, and its wait will time out";
	if (started_after(others.newest, child))
		return "a newer thread has the Process, and may have been started to serve it";
	if (others.process && relative_bytes_written(blockage->process) > PIPE_CAPACITY)
		return "another thread has the Process, and some output may have been read";
	return NULL;
}

/* A helper that idles between commands looks just like a child whose input was never closed. So this takes a
 * thread that seems to have the child all to itself. */
static const char *why_input_may_come(struct wait_context *context, const struct snapshot_thread *waiter,
                                      const struct awaited_child *awaited, int fd)
{
	const struct relative *child = awaited->child;
	if (!awaited->process)
		return "the thread is not in Process.waitFor";
	if (started_after(waiter->model.tid, child))
		return "the thread is newer than the child, and may only supervise it";
	struct holding others = others_hold(context, child, fd),
		       shared = thread_holds_in_fields(context, waiter, child, fd);
	if (others.stream || others.process || shared.stream || shared.process)
		return "another thread may have the Process or its stream";

	enum input_state input = java_process_input(context->snapshot->vm, awaited->process);
	if (input == INPUT_UNUSED || input == INPUT_UNFLUSHED)
		return NULL;
	if (waiter->wait.timed || !thread_holds_in_variables(context, waiter, child, fd).stream)
		return "whoever sent it input may send more";
	return NULL;
}

static bool has_pipe_as(const struct blockage *blockage, int fd)
{
	FOREACH (channel, blockage->process->channels)
		if (channel->fd == fd)
			return channel->id == blockage->thread->pipe.id;
	return false;
}

static const char *pipe_name(const struct blockage *blockage)
{
	bool is_error = has_pipe_as(blockage, STDERR_FILENO);
	if (has_pipe_as(blockage, STDOUT_FILENO))
		return is_error ? "its standard output and error" : "its standard output";
	if (is_error)
		return "its standard error";
	return has_pipe_as(blockage, STDIN_FILENO) ? "its standard input" : "a pipe";
}

static const char *describe(struct arena *arena, const struct blockage *blockage)
{
	const struct relative *process = blockage->process;
	const char *who = "which";
	if (process->parent)
		who = arena_printf(arena, "whose %s %s (%d)",
		                   process->parent->parent ? "descendant" : "child",
		                   utf8_repair_string(arena, process->name), process->pid);
	if (blockage->thread->pipe.writes)
		return arena_printf(arena,
		                    "%s is blocked writing to %s: the pipe is full, and no thread reads it",
		                    who, pipe_name(blockage));
	return arena_printf(arena,
	                    "%s is blocked reading %s: no thread writes to the pipe, and none has closed it",
	                    who, pipe_name(blockage));
}

struct sign blocked_child_sign(struct wait_context *context, const struct snapshot_thread *thread,
                               const struct awaited_child *awaited)
{
	struct offspring *offspring = kernel_offspring(context->snapshot->target, &context->kernel);
	if (offspring->is_cut)
		return (struct sign){0};
	struct blockage *blockage;
	if (!RECALL(context, "blocked children", awaited->child->pid, blockage))
		*blockage = find_blockage(offspring, awaited->child);
	uint64_t mark = blockage->thread ? mark_of_runs(offspring, blockage) : 0;
	if (!mark)
		return (struct sign){0};

	const char *doubt = blockage->thread->pipe.writes
	                            ? why_output_may_be_read(context, thread, blockage)
	                            : why_input_may_come(context, thread, awaited, blockage->own_fd);
	if (doubt) {
		log_debug("thread %d: process %d waits on a pipe to the JVM, but %s", thread->model.tid,
		          blockage->process->pid, doubt);
		return (struct sign){0};
	}
	return (struct sign){SIGN_BLOCKED_CHILD, mark, describe(&context->snapshot->report->arena, blockage)};
}
