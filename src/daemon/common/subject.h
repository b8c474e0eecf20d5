/* Which process something is about, as flat data that passes between processes and into a state file. */
#pragma once

#include "model/report.h"

struct subject {
	pid_t pid, namespace_pid; /* subject_read leaves the second 0 if the kernel does not say */
	uint64_t start_ticks;
	uid_t uid;
	char exe[512], main_class[256], unit[256];
	char host[256], container[256], pod[256], namespace[64], container_id[CONTAINER_ID_LENGTH + 1];
};

/* It reads the command line, which can block: call it in a child. */
int subject_read(int proc_fd, pid_t pid, struct subject *ret);
/* Takes a newer reading of the same process, but keeps a container's names that it failed to find. */
void subject_update(struct subject *subject, const struct subject *fresh);
void subject_sanitise(struct subject *subject);

static inline bool subject_equal(const struct subject *a, const struct subject *b)
{
	return a->pid == b->pid && a->start_ticks == b->start_ticks;
}

/* Whether one may be the other after a restart. */
bool subject_same_program(const struct subject *a, const struct subject *b);

/* True also if there is no telling. */
bool subject_is_alive(const struct subject *subject);

/* In microseconds since boot, rounded down to a tick of the kernel's clock. */
uint64_t subject_started_at(const struct subject *subject);
/* False if the two may have come in either order, as they lie within one tick. */
bool subject_started_before(const struct subject *subject, uint64_t since_boot);

/* The strings stay the subject's. */
struct process_info subject_process(const struct subject *subject);

#define SUBJECT_LABEL_SIZE 1200
/* "4242 (com.acme.Server, shop.service)", or "7 (shop.jar, prod/shop-7d9f/app)" */
const char *subject_label(const struct subject *subject, char buffer[static SUBJECT_LABEL_SIZE]);
#define SUBJECT_LABEL(subject) subject_label(subject, (char[SUBJECT_LABEL_SIZE]){0})
