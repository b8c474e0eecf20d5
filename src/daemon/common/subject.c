#include "daemon/common/subject.h"

#include "base/text.h"
#include "base/timespan.h"
#include "proc/identity.h"

static void set_container(struct subject *subject, const struct placement *place)
{
	COPY_TEXT(subject->container, place->container);
	COPY_TEXT(subject->pod, place->pod);
	COPY_TEXT(subject->namespace, place->namespace);
}

int subject_read(int proc_fd, pid_t pid, struct subject *ret)
{
	_cleanup_(arena_done) struct arena arena = {0};
	struct process_info process = {0};
	struct task_stat stat;
	struct task_status status;
	int r;
	if ((r = task_read_stat(proc_fd, pid, &stat)) < 0 ||
	    (r = task_read_status(proc_fd, pid, &status)) < 0 ||
	    (r = proc_identify(proc_fd, pid, &arena, &process)) < 0)
		return r;
	*ret = (struct subject){pid, status.namespace_tid, stat.start_ticks, process.uid};
	COPY_TEXT(ret->exe, process.exe);
	COPY_TEXT(ret->main_class, process.main_class);
	COPY_TEXT(ret->unit, process.unit);
	struct placement place = proc_find_place(proc_fd, pid, &arena);
	COPY_TEXT(ret->host, place.host);
	COPY_TEXT(ret->container_id, place.container_id);
	set_container(ret, &place);
	return 0;
}

void subject_update(struct subject *subject, const struct subject *fresh)
{
	struct subject old = TAKE(*subject, *fresh);
	struct placement known = subject_process(&old).place, found = subject_process(fresh).place;
	if (known.container && !placement_lacks_name(&known) && placement_lacks_name(&found))
		set_container(subject, &known);
}

void subject_sanitise(struct subject *subject)
{
	TERMINATE(subject->exe);
	TERMINATE(subject->main_class);
	TERMINATE(subject->unit);
	TERMINATE(subject->host);
	TERMINATE(subject->container);
	TERMINATE(subject->pod);
	TERMINATE(subject->namespace);
	TERMINATE(subject->container_id);
}

bool subject_same_program(const struct subject *a, const struct subject *b)
{
	return a->uid == b->uid && streq(a->main_class, b->main_class) &&
	       same_text(unit_unless_container(a->unit), unit_unless_container(b->unit)) &&
	       streq(a->container, b->container) && streq(a->pod, b->pod) &&
	       streq(a->namespace, b->namespace);
}

bool subject_is_alive(const struct subject *subject)
{
	_cleanup_(closep) int proc_fd = proc_open(subject->pid);
	struct task_stat stat;
	int r = proc_fd < 0 ? proc_fd : task_read_stat(proc_fd, subject->pid, &stat);
	return r < 0 ? r != -ESRCH : stat.start_ticks == subject->start_ticks;
}

static uint64_t ticks_to_us(uint64_t ticks)
{
	return ticks * SEC / sysconf(_SC_CLK_TCK);
}

uint64_t subject_started_at(const struct subject *subject)
{
	return ticks_to_us(subject->start_ticks);
}

bool subject_started_before(const struct subject *subject, uint64_t since_boot)
{
	return ticks_to_us(subject->start_ticks + 1) <= since_boot;
}

static const char *if_known(const char *text)
{
	return *text ? text : NULL;
}

struct process_info subject_process(const struct subject *subject)
{
	return (struct process_info){
		.pid = subject->pid,
		.uid = subject->uid,
		.exe = if_known(subject->exe),
		.main_class = if_known(subject->main_class),
		.unit = if_known(subject->unit),
		.place = {if_known(subject->host), if_known(subject->container), if_known(subject->pod),
	                  if_known(subject->namespace), if_known(subject->container_id)},
	};
}

const char *subject_label(const struct subject *subject, char buffer[static SUBJECT_LABEL_SIZE])
{
	_cleanup_(arena_done) struct arena arena = {0};
	struct process_info process = subject_process(subject);
	const char *name = process.main_class ?: path_basename(process.exe);
	const char *where = placement_container_path(&arena, &process.place) ?: process.unit;
	snprintf(buffer, SUBJECT_LABEL_SIZE, "%d (%.255s%s%s)", subject->pid, name ?: "unknown",
	         where ? ", " : "", where ?: "");
	return buffer;
}
