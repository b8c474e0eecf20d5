/* Copies many blocked threads. That is mostly the kernel's work, so a second thread does it ahead of the one
 * that walks the copies. */
#pragma once

#include "capture/live.h"

struct copy_order {
	pid_t tid;
	struct copy_hints hints;
};

struct copy_result {
	int status; /* as from live_copy_call; or -EAGAIN if the caller must copy the thread itself */
	uint64_t time_us;
	struct thread_copy copy;
	pid_t tid;
	int schedstat_fd;
};

/* Until the copier is freed, the orders must stay as they are, and the mappings must not be read again. */
struct copier *copier_new(struct live *live, const struct copy_order *orders, size_t count);
void copier_free(struct copier *copier);
DEFINE_CLEANUP(struct copier *, copier_free)

/* The result of each order in turn, valid until the next call. All of the target's recent memory is newer
 * than the copy. */
struct copy_result *copier_next(struct copier *copier);
/* Whether its thread has run or ended since its copy began. The copy may then be torn, and what was read
 * beyond it may be of another wait or another thread. Ask this after each walk. */
bool copier_is_outdated(const struct copier *copier, const struct copy_result *result);
