#include "daemon/store/state-1.h"

#define MAGIC UINT64_C(0x6a68616e67000001)

/* As jhang 0.1.0 wrote it, so it never changes. */
struct file {
	uint64_t magic;
	struct {
		pid_t pid, namespace_pid;
		uint64_t start_ticks;
		uid_t uid;
		char exe[512], main_class[256], unit[256];
	} subject;
	struct finding_brief finding;
	unsigned index;
	uint64_t began_at;
	pid_t causes[32];
};
_Static_assert(sizeof(struct file) == 1856, "struct finding_brief has changed; copy the old one here");

bool state_1_parse(const void *data, size_t size, struct subject *ret_subject, struct hang_record *ret_record)
{
	struct file file;
	if (size != sizeof(file))
		return false;
	memcpy(&file, data, size);

	*ret_subject = (struct subject){file.subject.pid, file.subject.namespace_pid,
	                                file.subject.start_ticks, file.subject.uid};
	memcpy(ret_subject->exe, file.subject.exe, sizeof(file.subject.exe));
	memcpy(ret_subject->main_class, file.subject.main_class, sizeof(file.subject.main_class));
	memcpy(ret_subject->unit, file.subject.unit, sizeof(file.subject.unit));
	*ret_record = (struct hang_record){file.finding, file.index, file.began_at};
	memcpy(ret_record->causes, file.causes, sizeof(file.causes));
	return file.magic == MAGIC;
}
