#include "daemon/common/tally.h"

#include "base/text.h"
#include "base/timespan.h"

#define LAST_DEATHS_MAX 50

static struct count *find_count(struct counts *counts, const char *name)
{
	FOREACH (count, *counts)
		if (streq(count->name, name))
			return count;
	return VECTOR_ADD(counts, (struct count){name});
}

static void start_counts(struct counts *counts, const char *const *names)
{
	for (; *names; names++)
		find_count(counts, *names);
}

void tally_init(struct tally *tally)
{
	*tally = (struct tally){0};
	start_counts(&tally->reports, STRINGS("deadlock", "abandoned", "stall", "crash", "oom"));
	start_counts(&tally->deaths, STRINGS("crash", "oom", DEATH_BY_ACTION));
	start_counts(&tally->actions, STRINGS("abort", "kill"));
}

void tally_done(struct tally *tally)
{
	free(tally->reports.items);
	free(tally->deaths.items);
	free(tally->actions.items);
	free(tally->last_deaths.items);
}

void tally_count(struct counts *counts, const char *name)
{
	find_count(counts, name)->value++;
}

void tally_death(struct tally *tally, const char *kind, const struct subject *subject)
{
	tally_count(&tally->deaths, kind);
	struct last_death *outdated =
		tally->last_deaths.count >= LAST_DEATHS_MAX ? tally->last_deaths.items : NULL;
	FOREACH (death, tally->last_deaths)
		if (streq(death->kind, kind) && subject_same_program(&death->subject, subject))
			outdated = death;
	if (outdated)
		VECTOR_REMOVE(&tally->last_deaths, outdated);
	VECTOR_ADD(&tally->last_deaths, (struct last_death){kind, *subject, realtime_us()});
}
