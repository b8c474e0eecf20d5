/* Keeps the file of MetricsFile= up to date. A child writes it, since a disk can hang too. */
#pragma once

#include "daemon/watch/watch.h"

struct metrics_file {
	struct service *service;
	const struct watch_list *watches;

	/* The rest is metrics-file.c's. */
	char *path, *outdated_path; /* the second is to be removed */
	struct worker *writer;
	uint64_t not_before; /* CLOCK_MONOTONIC */
	int failure;         /* the writer's last status, so that each is logged once */
};
void metrics_file_done(struct metrics_file *file);

/* Call at every pass, with the path that is configured now, or NULL. */
void metrics_file_update(struct metrics_file *file, const char *path);
/* Whether it could be written. This waits, and leaves the file as it is. */
int metrics_file_check(const struct metrics_file *file, const char *path, struct error *error);
