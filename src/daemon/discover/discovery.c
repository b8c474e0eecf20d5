#include "daemon/discover/discovery.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "daemon/common/log-queue.h"
#include "proc/identity.h"

/* No JVM has fewer: it starts a VM thread, a reference handler and a finalizer before any program. */
#define JVM_THREADS_MIN 4
#define PROBE_TIMEOUT_US (10 * SEC)
/* In passes: the longest wait for a process whose threads come and go, and for one that shows no change. */
#define RESTLESS_WAIT_MAX 8
#define STEADY_WAIT 120

struct candidate {
	pid_t pid;
	uint64_t image; /* changes with exec, and with a new process under the pid */
	nlink_t threads;
	uint64_t probed_in; /* a pass */
	unsigned wait;      /* before a change in its threads is worth another probe */
	bool changed;       /* since the last probe */
	bool due, probing, is_jvm;
};

static int compare_pid(const void *key, const void *element)
{
	return COMPARE(*(const pid_t *)key, ((const struct candidate *)element)->pid);
}

static struct candidate *find_candidate(const struct discovery *discovery, pid_t pid)
{
	const struct candidate_list *list = &discovery->candidates;
	return list->count ? bsearch(&pid, list->items, list->count, sizeof(*list->items), compare_pid)
	                   : NULL;
}

static int probe_in_child(void *context, void *answer)
{
	const struct probe_slot *slot = context;
	bool describe_any = service_is_pinned(slot->discovery->service);
	return probe_process(slot->pid, describe_any, answer) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void start_probes(struct discovery *discovery);

static void on_probe_done(void *context, int status, void *answer)
{
	struct probe_slot *slot = context;
	struct discovery *discovery = slot->discovery;
	const struct probe_result *result = answer;
	pid_t pid = TAKE(slot->pid, 0);
	bool settled = status == EXIT_SUCCESS && discovery->on_probed(discovery->context, pid, result);
	struct candidate *candidate = find_candidate(discovery, pid);
	if (candidate) {
		candidate->probing = false;
		candidate->is_jvm = settled && result->is_jvm;
		candidate->changed |= !settled || result->awaits_name;
	}
	start_probes(discovery);
}

static struct probe_slot *free_slot(struct discovery *discovery)
{
	for (size_t i = 0; i < ELEMENTS(discovery->slots); i++)
		if (!discovery->slots[i].pid)
			return &discovery->slots[i];
	return NULL;
}

/* So that processes whose probes are slow cannot keep the others waiting for good. */
static struct candidate *longest_due(struct discovery *discovery)
{
	struct candidate *found = NULL;
	FOREACH (candidate, discovery->candidates)
		if (candidate->due && !candidate->probing &&
		    (!found || candidate->probed_in < found->probed_in))
			found = candidate;
	return found;
}

static void start_probes(struct discovery *discovery)
{
	for (struct probe_slot *slot; !discovery->service->stopping && (slot = free_slot(discovery));) {
		struct candidate *candidate = longest_due(discovery);
		if (!candidate)
			return;
		*slot = (struct probe_slot){discovery, candidate->pid};
		struct worker_spec spec = {probe_in_child, on_probe_done, slot, sizeof(struct probe_result),
		                           .timeout_us = PROBE_TIMEOUT_US};
		if (!worker_start(&discovery->service->workers, &spec)) {
			slot->pid = 0;
			return;
		}
		candidate->probing = true;
		candidate->due = candidate->changed = false;
		candidate->probed_in = discovery->pass;
		candidate->wait = MIN(candidate->wait + 1, RESTLESS_WAIT_MAX);
	}
}

/* The auxiliary vector holds addresses that are drawn anew at each exec, and the kernel keeps its own copy.
 * The executable's name stands in where they are not. */
static int read_image(int root_fd, pid_t pid, uint64_t *ret)
{
	char path[32], text[PATH_MAX];
	snprintf(path, sizeof(path), "%d/auxv", pid);
	int size = read_text_at(root_fd, path, text, sizeof(text));
	*ret = hash_bytes(HASH_START, text, MAX(size, 0));
	snprintf(path, sizeof(path), "%d/exe", pid);
	read_link_at(root_fd, path, text, sizeof(text));
	*ret = hash_string(*ret, text);
	return size;
}

static void note_denial(struct discovery *discovery, int r)
{
	if ((r == -EACCES || r == -EPERM) && geteuid() != 0 && !TAKE(discovery->told_of_denial, true))
		log_queued(LOG_INFO,
		           "other users' processes are out of reach; run as root to watch their JVMs too");
}

/* Returns whether the process is worth remembering. */
static bool glance(struct discovery *discovery, const struct pid_vector *watched, int root_fd,
                   struct candidate *candidate)
{
	char path[32];
	struct stat status;
	snprintf(path, sizeof(path), "%d/task", candidate->pid);
	if (fstatat(root_fd, path, &status, 0) < 0)
		return false;
	/* The directory has a link for each thread, besides "." and its own name. */
	nlink_t threads = status.st_nlink - 2;
	if (threads < JVM_THREADS_MIN &&
	    !tid_list_has(&(struct tid_list){watched->items, watched->count}, candidate->pid))
		return false;

	uint64_t image;
	int r = read_image(root_fd, candidate->pid, &image);
	note_denial(discovery, r);
	if (image != candidate->image)
		*candidate = (struct candidate){candidate->pid, image, .changed = true,
		                                .probing = candidate->probing};
	/* A program that loads a JVM late gains threads. */
	candidate->changed |= threads != candidate->threads && !candidate->is_jvm;
	candidate->threads = threads;
	uint64_t waited = discovery->pass - candidate->probed_in;
	candidate->due = waited >= (candidate->changed ? candidate->wait : STEADY_WAIT);
	return true;
}

static int compare_candidates(const void *a, const void *b)
{
	return compare_pid(&((const struct candidate *)a)->pid, b);
}

void discovery_pass(struct discovery *discovery, const struct pid_vector *watched)
{
	_cleanup_(closep) int root_fd = open("/proc", O_PATH | O_CLOEXEC);
	_cleanup_(vector_done) struct pid_vector all = {0};
	bool pinned = service_is_pinned(discovery->service);
	if (root_fd < 0 || (!pinned && proc_list_ids(root_fd, ".", &all) < 0))
		return;
	const struct pid_vector *pids = pinned ? watched : &all;

	discovery->pass++;
	struct candidate_list next = {0};
	FOREACH (pid, *pids) {
		const struct candidate *known = find_candidate(discovery, *pid);
		struct candidate candidate = known ? *known : (struct candidate){*pid};
		if (glance(discovery, watched, root_fd, &candidate))
			VECTOR_ADD(&next, candidate);
	}
	VECTOR_SORT(&next, compare_candidates);
	free(discovery->candidates.items);
	discovery->candidates = next;
	start_probes(discovery);
}

void discovery_forget(struct discovery *discovery, pid_t pid)
{
	struct candidate *candidate = find_candidate(discovery, pid);
	if (candidate)
		VECTOR_REMOVE(&discovery->candidates, candidate);
}

void discovery_done(struct discovery *discovery)
{
	free(discovery->candidates.items);
}
