/* Which process something is about, as flat data that passes between processes and into a state file. */
#pragma once

#include "model/report.h"

struct subject {
	pid_t pid, namespace_pid;
	uint64_t start_ticks;
	uid_t uid;
	char exe[512], main_class[256], unit[256];
};

/* It reads the command line, which can block: call it in a child. */
int subject_read(int proc_fd, pid_t pid, struct subject *ret);
void subject_sanitise(struct subject *subject);

static inline bool subject_equal(const struct subject *a, const struct subject *b)
{
	return a->pid == b->pid && a->start_ticks == b->start_ticks;
}

/* The strings stay the subject's. */
struct process_info subject_process(const struct subject *subject);

/* "4242 (com.acme.Server, shop.service)" */
const char *subject_label(const struct subject *subject, char buffer[static 600]);
#define SUBJECT_LABEL(subject) subject_label(subject, (char[600]){0})
