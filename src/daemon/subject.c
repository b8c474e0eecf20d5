#include "daemon/subject.h"

#include "base/text.h"
#include "proc/identity.h"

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
	*ret = (struct subject){pid, status.namespace_tid ?: pid, stat.start_ticks, process.uid};
	COPY_TEXT(ret->exe, process.exe);
	COPY_TEXT(ret->main_class, process.main_class);
	COPY_TEXT(ret->unit, process.unit);
	return 0;
}

void subject_sanitise(struct subject *subject)
{
	subject->exe[sizeof(subject->exe) - 1] = '\0';
	subject->main_class[sizeof(subject->main_class) - 1] = '\0';
	subject->unit[sizeof(subject->unit) - 1] = '\0';
}

struct process_info subject_process(const struct subject *subject)
{
	return (struct process_info){
		.pid = subject->pid,
		.uid = subject->uid,
		.exe = *subject->exe ? subject->exe : NULL,
		.main_class = *subject->main_class ? subject->main_class : NULL,
		.unit = *subject->unit ? subject->unit : NULL,
	};
}

const char *subject_label(const struct subject *subject, char buffer[static 600])
{
	const char *name = *subject->main_class ? subject->main_class : path_basename(subject->exe);
	snprintf(buffer, 600, "%d (%.255s%s%s)", subject->pid, *name ? name : "unknown",
	         *subject->unit ? ", " : "", subject->unit);
	return buffer;
}
