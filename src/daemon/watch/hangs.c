#include "daemon/watch/hangs.h"

#include "base/hash.h"
#include "base/text.h"

/* A hang whose fingerprint keeps changing is bounded too: a kind gets this many bursts of reports in all. */
#define BURSTS_PER_KIND 4

/* Slow work can look stuck for the length of one window. */
#define LOOKS_TO_CONVICT 2

/* How often a hang whose threads have run, but not moved, must be missed to be over. */
#define MISSES_TO_END 2
#define MISSES_TO_END_INTERMITTENT 3

enum motion {
	MOTION_NONE,
	MOTION_RAN, /* perhaps only to check, perhaps to come back to the same place */
	MOTION_MOVED,
};

static enum motion motion_of(const struct hang *hang, const struct hangs *hangs,
                             const struct tracker *tracker)
{
	size_t left = 0;
	bool ran = hang->members == 0 || hang->misses;
	FOREACH (thread, tracker->threads) {
		left += thread->hang == hang->serial;
		ran |= thread->hang == hang->serial && thread->ran_at > hangs->checked_at;
	}
	if (left < hang->members)
		return MOTION_MOVED;
	return ran ? MOTION_RAN : MOTION_NONE;
}

/* A stall on a lock is one whatever cause is found behind it. */
static bool is_chosen_for_action(const struct hang *hang, const struct settings *settings)
{
	if (!hang->cause && hang->record.finding.kind != FINDING_STALL)
		return true;
	return (hang->cause && settings->act_on & UINT64_C(1) << hang->cause) ||
	       (hang->has_plain_stall && settings->act_on_stalls);
}

static bool awaits_action(const struct hang *hang, const struct settings *settings)
{
	bool is_in_doubt = hang->record.finding.kind == FINDING_STALL && hang->doubts;
	return settings->action != ACTION_NONE && hang->stored && !hang->acted_on && !hang->absorbed_by &&
	       !is_in_doubt && is_chosen_for_action(hang, settings);
}

bool hangs_need_look(const struct hangs *hangs, const struct tracker *tracker,
                     const struct settings *settings)
{
	bool due = tracker->now - hangs->checked_at > tracker_backoff(tracker, hangs->rechecks);
	FOREACH (hang, hangs->open) {
		enum motion motion = hang->absorbed_by ? MOTION_NONE : motion_of(hang, hangs, tracker);
		bool doomed = awaits_action(hang, settings) && (due || hangs->checked_at <= hang->stored_at);
		if (motion == MOTION_MOVED || doomed ||
		    (due && (motion == MOTION_RAN || !hang->announced || hang->doubts)))
			return true;
	}
	return false;
}

static struct hang *add_hang(struct hangs *hangs)
{
	return VECTOR_ADD(&hangs->open, (struct hang){.serial = ++hangs->last_serial});
}

void hangs_restore(struct hangs *hangs, const struct hang_record *record)
{
	struct hang *hang = add_hang(hangs);
	hang->record = *record;
	hang->announced = hang->stored = true;
	hang->doubts = progress_may_resume(record->finding.progress) ? LOOKS_TO_CONVICT : 0;
}

static bool has_cause_among(const struct hang *hang, struct tid_list tids)
{
	for (size_t i = 0; i < HANG_CAUSES_MAX && hang->record.causes[i]; i++)
		if (tid_list_has(&tids, hang->record.causes[i]))
			return true;
	return false;
}

struct hang *hangs_find(struct hangs *hangs, const struct digest *digest,
                        const struct digest_finding *finding)
{
	struct hang *alike = NULL;
	FOREACH (hang, hangs->open) {
		const struct finding_brief *known = &hang->record.finding;
		if (known->kind != finding->brief.kind)
			continue;
		if (has_cause_among(hang, digest_tids(digest, finding->threads)))
			return hang;
		if (*known->fingerprint && streq(known->fingerprint, finding->brief.fingerprint))
			alike = hang;
	}
	return alike;
}

static bool may_announce(struct hangs *hangs, const struct finding_brief *finding,
                         const struct settings *settings, uint64_t now)
{
	if (settings->rate_burst == 0)
		return true;
	struct announcement next = {now, hash_string(HASH_START, finding->fingerprint), finding->kind};
	size_t kept = 0, earlier_reports = 0, alike = 0;
	uint64_t counted_at = UINT64_MAX;
	FOREACH (past, hangs->recent) {
		if (now - past->at >= settings->rate_interval_us)
			continue;
		/* The findings of one report share their time, and count once however many they are. */
		if (past->kind == next.kind && past->at != now && past->at != TAKE(counted_at, past->at))
			earlier_reports++;
		alike += past->kind == next.kind && past->fingerprint == next.fingerprint;
		hangs->recent.items[kept++] = *past;
	}
	hangs->recent.count = kept;
	if (alike >= settings->rate_burst || earlier_reports >= BURSTS_PER_KIND * settings->rate_burst)
		return false;
	VECTOR_ADD(&hangs->recent, next);
	return true;
}

static void note_finding(struct hang *hang, const struct digest *digest, const struct digest_finding *finding)
{
	struct tid_list causes = digest_tids(digest, finding->threads);
	for (size_t i = 0; !hang->seen && i < HANG_CAUSES_MAX; i++)
		hang->record.causes[i] = i < causes.count ? causes.items[i] : 0;
	if (!hang->announced) {
		hang->record.finding = finding->brief;
		hang->record.index = finding - digest->findings.items;
		COPY_TEXT(hang->record.cause, cause_traits(finding->cause)->name);
	}
	if (progress_may_resume(finding->brief.progress))
		hang->doubts = LOOKS_TO_CONVICT;
	else if (hang->doubts && !hang->seen)
		hang->doubts--;
	hang->seen = true;
	hang->cause = finding->cause;
	hang->has_plain_stall = finding->has_plain_stall;
	hang->absorbed_by = 0;
	hang->misses = 0;
}

/* The serial of the hang that the digest shows this one's causes to be part of, or 0. */
static unsigned find_absorber(struct hangs *hangs, const struct hang *hang, const struct digest *digest)
{
	FOREACH (finding, digest->findings) {
		if (!has_cause_among(hang, digest_tids(digest, finding->threads)) &&
		    !has_cause_among(hang, digest_tids(digest, finding->blocked)))
			continue;
		const struct hang *other = hangs_find(hangs, digest, finding);
		if (other)
			return other->serial;
	}
	return 0;
}

/* One inspection can miss a hang, as in the middle of a collection, so its threads must bear the end out. */
static bool has_ended(struct hang *hang, const struct hangs *hangs, const struct tracker *tracker)
{
	if (hang->announced && cause_shows_now_and_then(hang->cause))
		return ++hang->misses >= MISSES_TO_END_INTERMITTENT;
	enum motion motion = motion_of(hang, hangs, tracker);
	hang->misses += motion == MOTION_RAN;
	return !hang->announced || motion == MOTION_MOVED || hang->misses >= MISSES_TO_END;
}

/* Whether that hang goes on though the digest lacks it. */
static bool lingers(const struct hangs *hangs, unsigned serial)
{
	FOREACH (hang, hangs->open)
		if (hang->serial == serial)
			return !hang->seen && !hang->over;
	return false;
}

/* A stall that has turned into a deadlock has not recovered: it ends when that does. */
static void mark_ended(struct hangs *hangs, const struct tracker *tracker, const struct digest *digest)
{
	FOREACH (hang, hangs->open)
		if (!hang->seen && !hang->absorbed_by && !find_absorber(hangs, hang, digest))
			hang->over = has_ended(hang, hangs, tracker);
	FOREACH (hang, hangs->open) {
		unsigned absorber = hang->seen ? 0 : find_absorber(hangs, hang, digest);
		if (absorber)
			hang->absorbed_by = absorber;
		else if (hang->absorbed_by)
			hang->over = !lingers(hangs, hang->absorbed_by);
	}
}

static void release_threads(struct tracker *tracker, struct hang *hang)
{
	FOREACH (thread, tracker->threads)
		if (thread->hang == hang->serial) {
			thread->hang = 0;
			/* It may hang here again, so this is no place to write off as idle. */
			thread->nominated = false;
			thread->judged_at = 0;
		}
	hang->members = 0;
}

/* Only threads that are still: the moves of an owner that works say nothing about those who wait for it. */
static void claim_threads(struct tracker *tracker, struct hang *hang, struct tid_list tids)
{
	FOREACH (tid, tids) {
		struct tracked_thread *thread = tracker_find(tracker, *tid);
		if (thread && !thread->hang && thread->site && thread->still_since < tracker->nominated_at) {
			thread->hang = hang->serial;
			hang->members++;
		}
	}
}

static void retire_ended(struct hangs *hangs, struct tracker *tracker, struct hang_news *news)
{
	size_t kept = 0;
	FOREACH (hang, hangs->open) {
		if (hang->over || hang->seen || hang->absorbed_by)
			release_threads(tracker, hang);
		if (!hang->over)
			hangs->open.items[kept++] = *hang;
		else if (hang->announced)
			VECTOR_ADD(&news->ended, hang->record);
		else
			news->unreported++;
	}
	hangs->open.count = kept;
}

struct hang_news hangs_update(struct hangs *hangs, struct tracker *tracker, const struct digest *digest,
                              const struct settings *settings, uint64_t now)
{
	struct hang_news news = {0};
	FOREACH (hang, hangs->open)
		hang->seen = false;
	FOREACH (finding, digest->findings) {
		struct hang *hang = hangs_find(hangs, digest, finding);
		bool is_new = !hang;
		if (is_new) {
			hang = add_hang(hangs);
			hang->record.began_at = now - MIN(finding->brief.duration_us, now);
		}
		note_finding(hang, digest, finding);
		if (!hang->announced &&
		    (hang->announced = may_announce(hangs, &finding->brief, settings, now)))
			VECTOR_ADD(&news.begun, hang->record);
		news.held_back += is_new && !hang->announced;
	}

	mark_ended(hangs, tracker, digest);
	retire_ended(hangs, tracker, &news);
	FOREACH (finding, digest->findings) {
		struct hang *hang = hangs_find(hangs, digest, finding);
		if (!hang)
			continue;
		claim_threads(tracker, hang, digest_tids(digest, finding->threads));
		claim_threads(tracker, hang, digest_tids(digest, finding->blocked));
	}

	bool in_doubt = false;
	FOREACH (hang, hangs->open)
		in_doubt |= (hang->misses || hang->doubts) && !hang->absorbed_by;
	hangs->rechecks = news.begun.count || news.held_back || in_doubt ? 0 : hangs->rechecks + 1;
	hangs->checked_at = tracker->nominated_at;
	return news;
}

static bool same_record(const struct hang_record *a, const struct hang_record *b)
{
	return a->index == b->index && streq(a->finding.report_id, b->finding.report_id);
}

bool hangs_is_open(const struct hangs *hangs, const struct hang_record *record)
{
	FOREACH (hang, hangs->open)
		if (same_record(&hang->record, record))
			return true;
	return false;
}

void hangs_mark_stored(struct hangs *hangs, const struct tracker *tracker, const struct hang_record *record)
{
	FOREACH (hang, hangs->open)
		if (same_record(&hang->record, record)) {
			hang->stored = true;
			hang->stored_at = tracker->now;
		}
}

const struct hang *hangs_take_fatal(struct hangs *hangs, const struct settings *settings)
{
	FOREACH (hang, hangs->open)
		if (awaits_action(hang, settings) && hang->seen && hangs->checked_at > hang->stored_at) {
			hang->acted_on = true;
			return hang;
		}
	return NULL;
}

void hang_news_done(struct hang_news *news)
{
	free(news->begun.items);
	free(news->ended.items);
}

void hangs_done(struct hangs *hangs)
{
	free(hangs->open.items);
	free(hangs->recent.items);
	*hangs = (struct hangs){0};
}
