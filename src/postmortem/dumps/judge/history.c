#include "postmortem/dumps/judge/history.h"

#include "base/hash.h"
#include "base/text.h"
#include "postmortem/dumps/judge/owners.h"

/* One that every HotSpot starts early, and that never ends. NULL if the dump lacks it. */
static const struct dump_thread *lasting_thread(const struct dump *dump)
{
	return dump_thread_named(dump, "Reference Handler");
}

static pid_t lowest_tid(const struct dump *dump)
{
	pid_t lowest = 0;
	FOREACH (thread, dump->threads)
		if ((*thread)->os_tid && (!lowest || (*thread)->os_tid < lowest))
			lowest = (*thread)->os_tid;
	return lowest;
}

/* What tells its process from another, or 0. In a container, a JVM that was restarted has the same ids as
 * before, but not the same addresses. */
static uint64_t process_mark(const struct dump *dump)
{
	const struct dump_thread *lasting = lasting_thread(dump);
	if (dump->format == DUMP_HOTSPOT)
		return lasting && lasting->handle ? hash_number(lasting->handle, lasting->os_tid) : 0;
	if (dump->format == DUMP_NATIVE)
		return lowest_tid(dump);
	return dump->pid;
}

static bool may_be_of_one_process(const struct dump *a, const struct dump *b)
{
	if (a->jvm_version && b->jvm_version && !streq(a->jvm_version, b->jvm_version))
		return false;
	_cleanup_(map_done) struct map threads = {0};
	FOREACH (thread, a->threads)
		map_put(&threads, dump_thread_key(*thread), *thread);
	FOREACH (thread, b->threads)
		if (map_get(&threads, dump_thread_key(*thread)))
			return true;
	return false;
}

/* A dump with no mark goes with the latest one of its format, if they have a thread in common. */
static struct history *history_for(struct histories *histories, struct map *places, const struct dump *dump)
{
	uint64_t format = hash_number(HASH_START, dump->format), mark = process_mark(dump);
	size_t *latest, *own;
	bool has_latest = MAP_RECALL(places, format, latest);
	if (!mark && has_latest && may_be_of_one_process(history_last(&histories->items[*latest]), dump))
		return &histories->items[*latest];
	if (!MAP_RECALL(places, hash_number(format, mark), own) || !mark) {
		*own = histories->count;
		VECTOR_ADD(histories, (struct history){0});
	}
	*latest = *own;
	return &histories->items[*own];
}

static int earliest_first(const void *left, const void *right)
{
	const struct dump *a = *(struct dump *const *)left, *b = *(struct dump *const *)right;
	return COMPARE(a->clock_us, b->clock_us) ?: COMPARE(a->number, b->number);
}

/* The JVM's uptime is finer than its date, and knows no summer time. */
static bool set_clocks(struct history *history)
{
	bool all_have_uptime = true, all_have_time = true;
	FOREACH (dump, history->dumps) {
		const struct dump_thread *lasting = lasting_thread(*dump);
		(*dump)->clock_us = lasting ? lasting->age_us : 0;
		all_have_uptime &= (*dump)->clock_us != 0;
		all_have_time &= (*dump)->time.us != 0;
	}
	FOREACH (dump, history->dumps)
		if (!all_have_uptime)
			(*dump)->clock_us = all_have_time ? (*dump)->time.us : 0;
	return all_have_uptime || all_have_time;
}

static bool is_copy_of(const struct dump *dump, const struct dump *other)
{
	if (dump->clock_us != other->clock_us || dump->threads.count != other->threads.count)
		return false;
	for (size_t i = 0; i < dump->threads.count; i++)
		if (!dump_thread_is_unchanged(dump->threads.items[i], other->threads.items[i]))
			return false;
	return true;
}

static void put_in_order(struct history *history)
{
	history->has_times = set_clocks(history);
	if (!history->has_times)
		return;
	struct dump_vector *dumps = &history->dumps;
	VECTOR_SORT(dumps, earliest_first);
	size_t kept = 1;
	for (size_t i = 1; i < dumps->count; i++)
		if (!is_copy_of(dumps->items[i], dumps->items[kept - 1]))
			dumps->items[kept++] = dumps->items[i];
	history->dropped_copies = TAKE(dumps->count, kept) - kept;
}

/* Programs follow a dump with a list of the threads that they find notable. */
static bool is_part_of_dump(const struct dump *dump, const struct dump *before)
{
	return (dump_is_cut_short(dump) && !dump_is_cut_short(before)) ||
	       (!dump->has_end && !lasting_thread(dump) && lasting_thread(before));
}

static void drop_last_if_partial(struct history *history)
{
	if (history->dumps.count < 2)
		return;
	const struct dump *last = history_last(history),
			  *before = history->dumps.items[history->dumps.count - 2];
	history->dropped_last = is_part_of_dump(last, before) &&
	                        (!dump_has_stuck_threads(last) || dump_has_stuck_threads(before));
	history->dumps.count -= history->dropped_last;
}

void histories_gather(struct histories *histories, const struct dump_set *set)
{
	_cleanup_(map_done) struct map places = {0};
	FOREACH (dump, set->dumps) {
		(*dump)->number = dump - set->dumps.items;
		struct history *history = history_for(histories, &places, *dump);
		VECTOR_ADD(&history->dumps, *dump);
	}
	FOREACH (history, *histories) {
		put_in_order(history);
		drop_last_if_partial(history);
		/* The one that was dropped may have been the only one with no time. */
		if (history->dropped_last && !history->has_times)
			put_in_order(history);
	}
}

void histories_done(struct histories *histories)
{
	FOREACH (history, *histories)
		free(history->dumps.items);
	free(histories->items);
}

uint64_t history_time_since(const struct history *history, size_t index)
{
	return history_last(history)->clock_us - history->dumps.items[index]->clock_us;
}
