#include "daemon/watch/vigil.h"

#include <signal.h>

#include "base/hash.h"
#include "daemon/common/timer.h"
#include "proc/cgroup-memory.h"
#include "proc/exit-status.h"
#include "proc/identity.h"

/* A healthy cgroup whose page cache fills its limit sends a hundred notices a second. */
#define REST_US (250 * MSEC)

/* In this order. The kernel counts a kill and sends its signal under a lock that reading the status takes,
 * so if no SIGKILL is on its way, every kill so far was another process's. */
static void look(struct vigil *vigil)
{
	uint64_t now = monotonic_us();
	int kills = cgroup_read_oom_kills(vigil->oom_kills_fd);
	if (kills >= 0)
		vigil->kills = kills;
	struct task_status status;
	if (task_read_status(vigil->proc_fd, vigil->tid, &status) < 0)
		return;
	vigil->has_sigkill |= status.has_sigkill;
	/* Without a size, it is on its way out. */
	if (vigil->has_sigkill || !status.resident)
		return;
	vigil->kills_of_others = vigil->kills;
	vigil->alive_at = now;
	vigil->resident = status.resident;
	if (vigil->oom_kills_fd >= 0)
		vigil->memory_limit = cgroup_memory_limit(&vigil->cgroup);
}

static int on_rested(sd_event_source *source, uint64_t when, void *context)
{
	struct vigil *vigil = context;
	sd_event_source_set_enabled(vigil->notices, SD_EVENT_ONESHOT);
	return 0;
}

static int on_notice(sd_event_source *source, int fd, uint32_t events, void *context)
{
	struct vigil *vigil = context;
	look(vigil);
	timer_set(vigil->service->event, &vigil->rest, REST_US, on_rested, vigil);
	return 0;
}

static void open_cgroup(struct vigil *vigil, const char *text)
{
	_cleanup_(closep) int fd =
		cgroup_find_memory(text, &vigil->cgroup) ? cgroup_open_oom_kills(&vigil->cgroup) : -1;
	/* When descriptors are short, they are better spent on watching one more process. */
	if (fd < 0 || fd >= service_fd_ceiling(vigil->service) / 4 * 3)
		return;
	vigil->oom_kills_fd = TAKE_FD(fd);
	vigil->kills = vigil->kills_of_others = cgroup_read_oom_kills(vigil->oom_kills_fd);
	if (sd_event_add_io(vigil->service->event, &vigil->notices, vigil->oom_kills_fd, EPOLLPRI, on_notice,
	                    vigil) >= 0)
		sd_event_source_set_enabled(vigil->notices, SD_EVENT_ONESHOT);
}

void vigil_keep(struct vigil *vigil, struct service *service, int proc_fd, pid_t tid, const char *cgroup_text)
{
	uint64_t hash = hash_string(HASH_START, cgroup_text);
	/* With cgroup v1, a thread that exits seems to have moved to the top. */
	if (hash != vigil->cgroup_hash && !proc_is_exiting(proc_fd, tid)) {
		vigil_done(vigil);
		vigil->service = service;
		vigil->proc_fd = proc_fd;
		vigil->cgroup_hash = hash;
		open_cgroup(vigil, cgroup_text);
	}
	if (!vigil->service)
		return;
	if (!vigil->witness ||
	    (witness_needs_other_thread(vigil->witness) && !proc_is_exiting(proc_fd, tid))) {
		witness_stop(vigil->witness);
		vigil->tid = tid;
		vigil->witness = witness_start(proc_fd, tid, vigil->oom_kills_fd);
	}
	look(vigil);
}

static int find_status(const struct vigil *vigil, int pidfd, const struct testimony *testimony)
{
	/* A zombie's goes first, since the pidfd's comes only when that goes. */
	int zombies = proc_exit_status(vigil->proc_fd), reaped = pidfd_exit_status(pidfd);
	if (reaped >= 0)
		return reaped;
	/* A first thread that exited long ago may have left its 0 there. */
	int status = zombies > 0 ? zombies : MAX(zombies, testimony->status);
	return status < 0 && vigil->has_sigkill ? SIGKILL : status;
}

struct ending vigil_conclude(struct vigil *vigil, int pidfd)
{
	struct ending ending = {-ENODATA, -ENODATA, .ended_at = monotonic_us()};
	if (!vigil->service)
		return ending;
	struct testimony testimony = witness_stop(TAKE_PTR(vigil->witness));
	ending.status = find_status(vigil, pidfd, &testimony);
	ending.tid = vigil->tid;
	ending.alive_at = vigil->alive_at;
	ending.resident = vigil->resident;
	ending.memory_limit = vigil->memory_limit;

	/* The witness's count is the nearest to the end, and has the fewest kills of others in it. */
	int kills = testimony.status > 0 ? testimony.oom_kills : -ENODATA;
	if (kills < 0)
		kills = cgroup_read_oom_kills(vigil->oom_kills_fd);
	if (kills < 0 && vigil->kills > vigil->kills_of_others)
		kills = vigil->kills;
	if (kills >= 0)
		ending.oom_kills = MAX(kills - vigil->kills_of_others, 0);
	return ending;
}

void vigil_done(struct vigil *vigil)
{
	witness_stop(vigil->witness);
	sd_event_source_disable_unref(vigil->notices);
	sd_event_source_disable_unref(vigil->rest);
	closep(&vigil->oom_kills_fd);
	*vigil = VIGIL_EMPTY;
}
