#include "daemon/discovery.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/child.h"
#include "base/file.h"
#include "base/hash.h"
#include "daemon/notice.h"
#include "daemon/target.h"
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
	bool changed, due, probing, is_jvm;
};

struct probe_result {
	bool is_jvm;
	struct subject subject;
	struct error_files error_files;
};

static int compare_pid(const void *key, const void *element)
{
	return COMPARE(*(const pid_t *)key, ((const struct candidate *)element)->pid);
}

static struct candidate *find_candidate(const struct manager *manager, pid_t pid)
{
	const struct candidate_list *list = &manager->discovery.candidates;
	return list->count ? bsearch(&pid, list->items, list->count, sizeof(*list->items), compare_pid)
	                   : NULL;
}

static bool is_pinned(const struct manager *manager)
{
	return manager->options->pids.count;
}

/* In a child, since these files wait for the target's memory map. */
static int probe(void *context, void *shared)
{
	const struct probe *slot = context;
	struct probe_result *result = shared;
	pid_t pid = slot->pid;
	_cleanup_(closep) int proc_fd = proc_open(pid);
	pid_t tid = proc_fd < 0 ? proc_fd : proc_live_thread(proc_fd, pid);
	int r = tid < 0 ? tid : proc_is_jvm(proc_fd, tid);
	if (r < 0)
		return EXIT_FAILURE;
	result->is_jvm = r > 0;
	if (!result->is_jvm && !is_pinned(slot->manager))
		return EXIT_SUCCESS;
	error_files_read(proc_fd, tid, &result->error_files);
	if (subject_read(proc_fd, pid, &result->subject) < 0)
		return EXIT_FAILURE;
	/* What was known of it must not give way to the blanks that a dying process shows. */
	return proc_is_exiting(proc_fd, tid) ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Returns whether the matter is settled. */
static bool adopt(struct manager *manager, pid_t pid, const struct probe_result *result)
{
	struct target *target = target_find(manager, pid);
	if (!result->is_jvm && !is_pinned(manager)) {
		if (target)
			target_retire(target, "the process has become another program");
		return true;
	}
	int r = target || is_pinned(manager) ? 0 : target_add(manager, &result->subject, &target);
	if (r < 0 && r != -ESRCH && !TAKE(manager->discovery.told_of_failure, true))
		notice(LOG_WARNING, "cannot watch %s: %s%s", SUBJECT_LABEL(&result->subject), strerror(-r),
		       r == -EMFILE ? "; raise LimitNOFILE= or ulimit -n" : "");
	if (!target || !subject_equal(&target->subject, &result->subject))
		return false;

	bool was_enabled = target->settings.enabled;
	target->subject = result->subject;
	target->site.error_files = result->error_files;
	target_configure(target);
	if (target->settings.enabled && !was_enabled)
		notice(LOG_INFO, "watching %s", SUBJECT_LABEL(&target->subject));
	return true;
}

static void start_probes(struct manager *manager);

static void on_probed(void *context, int status, void *shared)
{
	struct probe *slot = context;
	struct manager *manager = slot->manager;
	const struct probe_result *result = shared;
	pid_t pid = TAKE(slot->pid, 0);
	bool settled = status == EXIT_SUCCESS && adopt(manager, pid, result);
	struct candidate *candidate = find_candidate(manager, pid);
	if (candidate) {
		candidate->probing = false;
		candidate->is_jvm = settled && result->is_jvm;
		candidate->changed |= !settled;
	}
	start_probes(manager);
}

static struct probe *free_slot(struct manager *manager)
{
	for (size_t i = 0; i < ELEMENTS(manager->discovery.probes); i++)
		if (!manager->discovery.probes[i].pid)
			return &manager->discovery.probes[i];
	return NULL;
}

/* So that processes whose probes are slow cannot keep the others waiting for good. */
static struct candidate *longest_due(struct manager *manager)
{
	struct candidate *found = NULL;
	FOREACH (candidate, manager->discovery.candidates)
		if (candidate->due && !candidate->probing &&
		    (!found || candidate->probed_in < found->probed_in))
			found = candidate;
	return found;
}

static void start_probes(struct manager *manager)
{
	for (struct probe *slot; !manager->stopping && (slot = free_slot(manager));) {
		struct candidate *candidate = longest_due(manager);
		if (!candidate)
			return;
		*slot = (struct probe){manager, candidate->pid};
		struct worker_spec spec = {probe, on_probed, slot, sizeof(struct probe_result),
		                           .timeout_us = PROBE_TIMEOUT_US};
		if (!worker_start(&manager->workers, &spec)) {
			slot->pid = 0;
			return;
		}
		candidate->probing = true;
		candidate->due = candidate->changed = false;
		candidate->probed_in = manager->discovery.pass;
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

static void note_denial(struct manager *manager, int r)
{
	if ((r == -EACCES || r == -EPERM) && geteuid() != 0 && !TAKE(manager->discovery.told_of_denial, true))
		notice(LOG_INFO,
		       "other users' processes are out of reach; run as root to watch their JVMs too");
}

/* Returns whether the process is worth remembering. */
static bool glance(struct manager *manager, int root_fd, struct candidate *candidate)
{
	char path[32];
	struct stat status;
	snprintf(path, sizeof(path), "%d/task", candidate->pid);
	if (fstatat(root_fd, path, &status, 0) < 0)
		return false;
	nlink_t threads = status.st_nlink - 2;
	if (threads < JVM_THREADS_MIN && !target_find(manager, candidate->pid))
		return false;

	uint64_t image;
	int r = read_image(root_fd, candidate->pid, &image);
	note_denial(manager, r);
	if (image != candidate->image)
		*candidate = (struct candidate){candidate->pid, image, .changed = true,
		                                .probing = candidate->probing};
	/* A program that loads a JVM late gains threads. */
	candidate->changed |= threads != candidate->threads && !candidate->is_jvm;
	candidate->threads = threads;
	uint64_t waited = manager->discovery.pass - candidate->probed_in;
	candidate->due = waited >= (candidate->changed ? candidate->wait : STEADY_WAIT);
	return true;
}

static int compare_candidates(const void *a, const void *b)
{
	return compare_pid(&((const struct candidate *)a)->pid, b);
}

void discovery_pass(struct manager *manager)
{
	_cleanup_(closep) int root_fd = open("/proc", O_PATH | O_CLOEXEC);
	_cleanup_(vector_done) struct pid_vector pids = {0};
	if (root_fd < 0 || (!is_pinned(manager) && proc_list_ids(root_fd, ".", &pids) < 0))
		return;
	if (is_pinned(manager))
		FOREACH (target, manager->targets)
			VECTOR_ADD(&pids, (*target)->subject.pid);

	manager->discovery.pass++;
	struct candidate_list next = {0};
	FOREACH (pid, pids) {
		const struct candidate *known = find_candidate(manager, *pid);
		struct candidate candidate = known ? *known : (struct candidate){*pid};
		if (glance(manager, root_fd, &candidate))
			VECTOR_ADD(&next, candidate);
	}
	VECTOR_SORT(&next, compare_candidates);
	free(manager->discovery.candidates.items);
	manager->discovery.candidates = next;
	start_probes(manager);
}

void discovery_forget(struct manager *manager, pid_t pid)
{
	struct candidate *candidate = find_candidate(manager, pid);
	if (candidate)
		VECTOR_REMOVE(&manager->discovery.candidates, candidate);
}

struct check {
	pid_t pid;
	struct subject subject;
	struct error error;
};

static int check_process(void *context)
{
	struct check *check = context;
	_cleanup_(report_freep) struct report *report = NULL;
	if (inspect_identify(check->pid, &report, &check->error) < 0)
		return EXIT_FAILURE;
	/* A thread's id stands for its process. */
	_cleanup_(closep) int proc_fd = proc_open(report->process.pid);
	int r = proc_fd < 0 ? proc_fd : subject_read(proc_fd, report->process.pid, &check->subject);
	return r < 0 ? error_set(&check->error, EXIT_FAILURE, "cannot watch process %d: %s", check->pid,
	                         strerror(-r))
	             : EXIT_SUCCESS;
}

int discovery_pin(struct manager *manager, pid_t pid, struct error *error)
{
	struct check *shared =
		mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED)
		out_of_memory();
	shared->pid = pid;
	pid_t child = child_start(check_process, shared, INSPECT_MEMORY_CAP);
	int status = child < 0 ? child : child_wait(child, inspect_deadline_us(&(struct inspect_options){0}));
	struct check check = *shared;
	munmap(shared, sizeof(*shared));

	if (status == EXIT_FAILURE && *check.error.message)
		return error_set(error, -EINVAL, "%s", check.error.message);
	if (status != EXIT_SUCCESS)
		return error_set(error, -EIO,
		                 "cannot watch process %d: the child that looks at it failed: %s", pid,
		                 worker_failure(status));
	struct target *target = target_find(manager, check.subject.pid);
	int r = target ? 0 : target_add(manager, &check.subject, &target);
	if (r < 0)
		return error_set(error, r, "cannot watch process %d: %s", pid, strerror(-r));
	return 0;
}
