#include "daemon/act/clearance.h"

#include "daemon/common/log-queue.h"
#include "daemon/common/timer.h"

/* Each holds a report in memory. */
#define WAITING_MAX 64
#define RETRY_US (2 * SEC)

/* NULL unless the process is still watched, and one of the report's hangs goes on. */
static struct watch *hung_watch(struct clearance *clearance, const struct pending_report *pending)
{
	struct watch *watch = watch_find(clearance->watches, pending->subject.pid);
	if (!watch || !subject_equal(&watch->subject, &pending->subject))
		return NULL;
	FOREACH (hang, pending->hangs)
		if (hangs_is_open(&watch->hangs, hang))
			return watch;
	return NULL;
}

/* Returns whether it has nothing more to wait for. */
static bool try_clear(struct clearance *clearance, const struct pending_report *pending)
{
	struct watch *watch = hung_watch(clearance, pending);
	if (!watch)
		return true;
	if (!pending->stored && resend_later(clearance->resender, pending, "there is room for it now") < 0)
		return false;
	FOREACH (hang, pending->hangs)
		hangs_mark_stored(&watch->hangs, &watch->tracker, hang);
	return true;
}

static int on_retry(sd_event_source *source, uint64_t when, void *context)
{
	struct clearance *clearance = context;
	for (size_t i = 0; i < clearance->waiting.count;) {
		struct pending_report *pending = &clearance->waiting.items[i];
		if (!try_clear(clearance, pending)) {
			i++;
			continue;
		}
		pending_report_done(pending);
		VECTOR_REMOVE(&clearance->waiting, pending);
	}
	if (clearance->waiting.count)
		timer_set(clearance->service->event, &clearance->timer, RETRY_US, on_retry, clearance);
	return 0;
}

/* NULL if it can. */
static const char *why_it_cannot_wait(const struct clearance *clearance, const struct pending_report *pending)
{
	if (clearance->waiting.count >= WAITING_MAX)
		return "too many others wait for room in the state directory";
	if (pending->report_fd >= service_fd_ceiling(clearance->service))
		return "descriptors are short; raise LimitNOFILE= or ulimit -n";
	return NULL;
}

void clearance_request(struct clearance *clearance, struct pending_report pending)
{
	if (try_clear(clearance, &pending)) {
		pending_report_done(&pending);
		return;
	}
	const char *obstacle = why_it_cannot_wait(clearance, &pending);
	if (obstacle) {
		log_queued(LOG_ERR, "giving up on storing the report on %s, so no Action= follows: %s",
		           SUBJECT_LABEL(&pending.subject), obstacle);
		pending_report_done(&pending);
		return;
	}
	VECTOR_ADD(&clearance->waiting, pending);
	timer_set(clearance->service->event, &clearance->timer, RETRY_US, on_retry, clearance);
}

void clearance_done(struct clearance *clearance)
{
	FOREACH (pending, clearance->waiting)
		pending_report_done(pending);
	free(clearance->waiting.items);
	sd_event_source_disable_unref(clearance->timer);
}
